"""What the broker adds to ordinary work, beside landstrip, and its memory over a million calls.

Each time is that of a whole `c3 run`, start and end included.
"""
import json
import shutil
import subprocess
from typing import Iterator

from measure import C3, Command, Row, Scratch, compile_ratio, install, medians, peak_memory, ratio

BROKER = [C3, "run", "--backend", "broker", "--"]
# In memory, as a disk takes far longer over these calls than the broker does.
MILLION_CALLS = """
import os, tempfile
top = tempfile.mkdtemp(dir="/dev/shm")
for i in range(200_000):
    folder = f"{top}/d{i}"
    os.mkdir(folder)
    os.close(os.open(f"{folder}/f", os.O_WRONLY | os.O_CREAT))
    os.close(os.open(f"{folder}/f", os.O_RDONLY))
    os.unlink(f"{folder}/f")
    os.rmdir(folder)
os.rmdir(top)
"""


def prepare_landstrip(scratch: Scratch) -> list[str]:
    """It gets c3's job: write only the project, hide its .env, and let no other such file be made."""
    scratch.write(".env")
    policy = scratch.top / "landstrip.json"
    policy.write_text(json.dumps({"network": {"allowNetwork": True}, "filesystem": {
        "allowWrite": [".", "/dev/null"], "denyRead": [".env"], "denyWrite": ["**/.env*"]}}))
    launcher = [f"{install('landstrip')}/node_modules/@landstrip/landstrip-linux-x64/bin/landstrip", "run", "-p", str(policy), "--"]
    for words in (launcher, BROKER):
        Command(scratch, [*words, "cat", ".env"], status=1).run()
        Command(scratch, [*words, "touch", ".env.new"], status=1).run()
    return launcher


def start_row(scale: int) -> Row:
    with Scratch() as scratch:
        for number in range(50 * scale):
            scratch.write(f"src/file{number}.c")
        return ratio(f"broker: start on {50 * scale} files, against landstrip", Command(scratch, [*BROKER, "true"]),
                     Command(scratch, [*prepare_landstrip(scratch), "true"]), 2.5, 200)


def against_native(what: str, scratch: Scratch, argv: list[str], limit: float, rounds: int, status: int = 0) -> Row:
    own, peer, native = medians([Command(scratch, [*launcher, *argv], status=status)
                                 for launcher in (BROKER, prepare_landstrip(scratch), [])], rounds)
    return Row(f"broker: {what}, against native", own / native, "x", limit,
               f"{own * 1000:.0f} ms against {native * 1000:.0f} ms; landstrip {peer / native:.2f}x")


def tree_rows(scale: int) -> Iterator[Row]:
    with Scratch() as scratch:
        for copy in range(scale):
            shutil.copytree("/usr/include", scratch.project / f"include/{copy}", symlinks=True)
        for command in (["add", "-A"], ["commit", "-qm", "Headers"], ["status", "--short"]):
            subprocess.run(["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0",
                            *command], cwd=scratch.project, env=scratch.env, check=True)
        count = sum(path.is_file() for path in (scratch.project / "include").rglob("*"))
        # landstrip keeps git from listing the folder that holds .env, so there it would not do the same work.
        yield ratio(f"broker: git status of {count:,} headers, against native", Command(scratch, [*BROKER, "git", "status"]),
                    Command(scratch, ["git", "status"]), 1.5, 40 // scale)
        yield against_native(f"rg over {count:,} headers", scratch, ["rg", "no_such_name", "include"], 2.5, 30 // scale, status=1)
        if scale == 1:
            yield against_native("copy and delete them, with undo on", scratch,
                                 ["sh", "-c", "cp -r include/0 include/copy && rm -rf include/copy"], 2.5, 7)


def rows(scale: int) -> Iterator[Row]:
    yield start_row(scale)
    yield from tree_rows(scale)
    if scale > 1:
        return
    yield compile_ratio("broker", 1.15)
    with Scratch() as scratch:
        yield peak_memory("broker: peak memory over a million calls, each on a new path",
                          Command(scratch, [*BROKER, "python3", "-S", "-c", MILLION_CALLS]), 30)
