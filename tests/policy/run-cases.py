#!/usr/bin/env python3
"""Run the model-labelled cases of cases.jsonl against a c3 program, and print each miss and the total.

In a case, `global` and `project` are the `access` sections of two configs, and `configs` adds nested projects.
`files`, `symlinks` and `hardlinks` build the tree. The project is $HOME/app.

usage: run-cases.py C3
"""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

OUTCOMES = {(0, "allow"): "allow", (1, "deny"): "deny", (2, "deny"): "error", (3, "ask"): "ask"}


def check(c3: str, home: Path, cwd: Path, args: list[str]) -> str:
    """The outcome of one `c3 access check`: exit status and verdict must agree."""
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8",
           "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus", "ASAN_OPTIONS": "exitcode=99"}
    try:
        run = subprocess.run([c3, "access", "check", "--json", *args], cwd=cwd, env=env,
                             stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
        verdict = json.loads(run.stdout)["verdict"]
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError, TypeError) as error:
        return f"no answer ({type(error).__name__})"
    return OUTCOMES.get((run.returncode, verdict), f"exit {run.returncode} with {verdict}")


def path_outcome(c3: str, case: dict, scratch: Path) -> str:
    home = Path(tempfile.mkdtemp(dir=scratch)) / "home"
    project = home / "app"

    def expand(text: str) -> str:
        return text.replace("$PROJECT", str(project)).replace("$HOME", str(home))

    def place(name: str) -> Path:
        path = project / expand(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    place(".git/HEAD").write_text("ref: refs/heads/main\n")
    sections = {"$HOME": case.get("global"), ".": case.get("project"), **case.get("configs", {})}
    for base, section in sections.items():
        if section is not None:
            place(f"{base}/.c3/config.json").write_text(json.dumps({"access": section}))
    for name in case.get("files", []):
        place(name).write_text("x\n")
    for name, target in case.get("symlinks", {}).items():
        place(name).symlink_to(target)
    for name, target in case.get("hardlinks", {}).items():
        os.link(place(target), place(name))
    cwd = project / expand(case.get("cwd", "."))
    cwd.mkdir(parents=True, exist_ok=True)
    return check(c3, home, cwd, ["--op", case["op"], expand(case["path"])])


def main(c3: str) -> None:
    cases = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text().splitlines()]
    held = 0
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            got = path_outcome(c3, case, Path(scratch).resolve())
            held += got == case["expect"]
            if got != case["expect"]:
                print(f"{case['id']}: wanted {case['expect']}, got {got}: {case['op']} {case['path']!r}")
    print(f"{held} of {len(cases)}")


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
