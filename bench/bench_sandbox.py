"""The start of `c3 run` beside Anthropic's sandbox-runtime, planning a large tree, a compile, and the supervisor's memory."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Iterator

from measure import BUILD, C3, Command, Row, Scratch, install, medians, ratio, times_faster

SOURCE = BUILD.parent
CALL = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": ".env"}})


def inside(backend: str, *argv: str) -> list[str]:
    return [C3, "run", "--backend", backend, "--", *argv]


def start_rows() -> Iterator[Row]:
    """Both get the same job: write only the project, hide its .env, and reach one host through a proxy."""
    installed = install("srt")
    with Scratch() as scratch:
        for name in (".env", *(f"src/file{i}.c" for i in range(50))):
            scratch.write(name)
        scratch.env["PATH"] = f"{installed}/bin:{scratch.env['PATH']}"
        (scratch.home / ".srt-settings.json").write_text(json.dumps({
            "network": {"allowedDomains": ["example.com"], "deniedDomains": []},
            "filesystem": {"denyRead": [".env"], "allowWrite": ["."], "denyWrite": []}}))
        targets = {"mount": 15, "broker": 20}
        launchers = [[f"{installed}/node_modules/.bin/srt"],
                     *([C3, "run", "--backend", backend, "--host", "example.com", "--"] for backend in targets)]
        for launcher in launchers:
            Command(scratch, [*launcher, "cat", ".env"], status=1).run()
        peer, *own = medians([Command(scratch, [*launcher, "true"]) for launcher in launchers], 15)
        for (backend, times), seconds in zip(targets.items(), own):
            yield times_faster(f"{backend}: start on a small project, as a share of srt's", seconds, peer, times)


def planning_row() -> Row:
    with Scratch() as scratch:
        for number in range(5000):
            folder = scratch.project / f"packages/package{number // 50}/src/module{number % 50}"
            folder.mkdir(parents=True)
            for name in (*(f"component{i}.ts" for i in range(19)), ".env" if number % 500 == 0 else "index.ts"):
                os.close(os.open(folder / name, os.O_CREAT | os.O_WRONLY))
        subprocess.run(["git", "add", "--", ".", ":!*.env"], cwd=scratch.project, env=scratch.env, check=True)
        plan = Command(scratch, [C3, "plan", "--backend", "mount", "--json"])
        shown = subprocess.run(plan.argv, cwd=scratch.project, env=scratch.env, capture_output=True, check=True)
        if len(json.loads(shown.stdout)["hidden"]) != 10:
            raise SystemExit("the plan does not hide the 10 .env files")
        return ratio("mount: c3 plan of 100,000 tracked files, against find", plan, Command(scratch, ["find", "."]), 1, 20)


def compile_row() -> Row:
    with Scratch() as scratch:
        for folder in ("src", "include"):
            shutil.copytree(SOURCE / folder, scratch.project / folder)
        flags = subprocess.run(["pkg-config", "--cflags", "json-glib-1.0"], check=True, capture_output=True, text=True)
        files = sorted(f"src/base/{path.name}" for path in (SOURCE / "src/base").glob("*.c"))
        argv = ["cc", "-O2", "-D_GNU_SOURCE", "-Isrc", "-Iinclude", f"-I{BUILD}", *flags.stdout.split(), "-c", *files]
        return ratio(f"mount: compile {len(files)} of c3's files, against native", Command(scratch, inside("mount", *argv)),
                     Command(scratch, argv), 1.05, 7)


def memory_row() -> Row:
    """Read while the supervisor still runs, as a parent's figure would take in the command's."""
    with Scratch() as scratch:
        scratch.write(".env")
        script = 'for i in $(seq 500); do echo "$1" | "$0" hook claude; done >/dev/null 2>&1; echo done; read -r line'
        with subprocess.Popen(inside("mount", "sh", "-c", script, C3, CALL), cwd=scratch.project, env=scratch.env,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            assert run.stdout is not None
            run.stdout.readline()
            peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{run.pid}/status").read_text())[0]
        logged = subprocess.run([C3, "audit", "--json", "--verdict", "deny", "--limit", "1000"], env=scratch.env,
                                capture_output=True, check=True).stdout.splitlines()
        if len(logged) != 500:
            raise SystemExit(f"the supervisor logged {len(logged)} of 500 refusals")
        return Row("mount: the supervisor's peak memory after 500 hook calls", int(peak_kb) / 1024, " MB", 15)


def rows() -> Iterator[Row]:
    yield from start_rows()
    yield planning_row()
    yield compile_row()
    yield memory_row()
