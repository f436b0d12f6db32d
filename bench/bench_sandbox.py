"""The start of `c3 run` beside Anthropic's sandbox-runtime, planning a large tree, a compile, an image, and the supervisor's memory."""
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Iterator

from measure import C3, Command, Row, Scratch, compile_ratio, install, medians, ratio, times_faster

CALL = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": ".env"}})


def inside(backend: str, *argv: str) -> list[str]:
    return [C3, "run", "--backend", backend, "--", *argv]


def start_rows(scale: int) -> Iterator[Row]:
    """Both get the same job: write only the project, hide its .env, and reach one host through a proxy."""
    installed = install("srt")
    with Scratch() as scratch:
        for name in (".env", *(f"src/file{i}.c" for i in range(50 * scale))):
            scratch.write(name)
        scratch.prepare_srt(installed)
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
            yield times_faster(f"{backend}: start on {50 * scale} files, as a share of srt's", seconds, peer, times)


def planning_row(scale: int) -> Row:
    with Scratch() as scratch:
        scratch.fill(100_000 * scale)
        for number in range(10):
            scratch.write(f"packages/package{number}/src/module0/.env")
        subprocess.run(["git", "add", "--", ".", ":!*.env"], cwd=scratch.project, env=scratch.env, check=True)
        plan = Command(scratch, [C3, "plan", "--backend", "mount", "--json"])
        shown = subprocess.run(plan.argv, cwd=scratch.project, env=scratch.env, capture_output=True, check=True)
        if len(json.loads(shown.stdout)["hidden"]) != 10:
            raise SystemExit("the plan does not hide the 10 .env files")
        return ratio(f"mount: c3 plan of {100_000 * scale:,} tracked files, against find", plan,
                     Command(scratch, ["find", "."]), 1, 30 // scale)


def image_row() -> Row:
    """The image has the top folders of a Debian system, which are what a start has to mount."""
    with Scratch() as scratch:
        scratch.write(".env")
        tree, image = scratch.top / "tree", f"{scratch.top}/layout:a"
        for name in "boot dev etc home media mnt opt proc root run srv sys tmp usr/bin var/lib var/log var/tmp".split():
            (tree / name).mkdir(parents=True)
        shutil.copy(shutil.which("busybox") or "busybox", tree / "usr/bin/true")
        for words in (["init", "--layout", f"{scratch.top}/layout"], ["new", "--image", image],
                      ["insert", "--rootless", "--image", image, str(tree), "/"]):
            subprocess.run(["umoci", *words], check=True)
        command = Command(scratch, [C3, "run", "--image", f"oci:{image}", "--", "true"])
        command.run()
        return ratio("mount: start in a cached image, against none", command, Command(scratch, inside("mount", "true")), 2, 40)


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


def rows(scale: int) -> Iterator[Row]:
    yield from start_rows(scale)
    yield planning_row(scale)
    if scale == 1:
        yield compile_ratio("mount", 1.05)
        yield image_row()
        yield memory_row()
