"""What the broker adds to ordinary work, and its memory over a million calls. bench_sandbox.py measures its start.

Each ratio is of a whole `c3 run`, start and end included, to the same command run natively.
"""
import shutil
import subprocess
from typing import Iterator

from measure import C3, Command, Row, Scratch, compile_ratio, peak_memory, ratio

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


def against_native(what: str, scratch: Scratch, argv: list[str], limit: float, rounds: int, status: int = 0) -> Row:
    return ratio(what, Command(scratch, [*BROKER, *argv], status=status), Command(scratch, argv, status=status),
                 limit, rounds)


def tree_rows(scale: int) -> Iterator[Row]:
    with Scratch() as scratch:
        for copy in range(scale):
            shutil.copytree("/usr/include", scratch.project / f"include/{copy}", symlinks=True)
        for command in (["add", "-A"], ["commit", "-qm", "Headers"], ["status", "--short"]):
            subprocess.run(["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0",
                            *command], cwd=scratch.project, env=scratch.env, check=True)
        count = sum(path.is_file() for path in (scratch.project / "include").rglob("*"))
        yield against_native(f"broker: git status of {count:,} headers, against native", scratch, ["git", "status"], 1.5, 40 // scale)
        yield against_native(f"broker: rg over {count:,} headers, against native", scratch,
                             ["rg", "no_such_name", "."], 2.5, 40 // scale, status=1)


def rows(scale: int) -> Iterator[Row]:
    yield from tree_rows(scale)
    if scale > 1:
        return
    yield compile_ratio("broker", 1.15)
    with Scratch() as scratch:
        yield peak_memory("broker: peak memory over a million calls, each on a new path",
                          Command(scratch, [*BROKER, "python3", "-S", "-c", MILLION_CALLS]), 30)
