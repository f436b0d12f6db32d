"""What saving for `c3 undo` adds to a hook call and to a build, and an undo against a plain copy."""
import json
import shutil
import subprocess
from functools import partial
from typing import Iterator

from bench_hooks import ROUNDS, captured, hook
from measure import C3, Command, Row, Scratch, compile_command, medians, ratio

BROKER = [C3, "run", "--quiet", "--backend", "broker", "--"]
FILES = 10_000
DELETE = "rm -r src"
MODIFY = "for file in src/*/*/*; do echo more >>$file; done"
# What the files are, what the run does to them, and whether git holds them.
CASES = [("deleted files", DELETE, False), ("modified files", MODIFY, False),
         ("deleted files that git holds", DELETE, True), ("modified files that git holds", MODIFY, True)]


def switch_off(scratch: Scratch) -> None:
    scratch.write("../.c3/config.json", json.dumps({"undo": {"enabled": False}}))


def call(scratch: Scratch, *argv: str) -> None:
    subprocess.run(argv, cwd=scratch.project, env=scratch.env, check=True, stdout=subprocess.DEVNULL)


def fill(scratch: Scratch, folder: str, count: int) -> None:
    """No two are alike."""
    for number in range(count):
        scratch.write(f"{folder}/part{number // 1000}/module{number // 20}/file{number}.c", f"int value{number};\n" * 100)


def edit(scratch: Scratch) -> Command:
    file = scratch.write("src/main.c", "int value;\n" * 1000)
    return hook(scratch, "claude", {**captured(scratch, "claude", "Write"), "tool_input": {"file_path": str(file)}})


def saving_rows() -> Iterator[Row]:
    with Scratch() as saving, Scratch() as plain:
        switch_off(plain)
        saving.write("../.c3/config.json", json.dumps({"undo": {"enabled": True}}))
        yield ratio("undo: the hook call of an edit, against one that saves nothing", edit(saving), edit(plain), 1.15, ROUNDS)
    with Scratch() as saving, Scratch() as plain:
        switch_off(plain)
        builds = [Command(scratch, [*BROKER, *compile_command(scratch)]) for scratch in (saving, plain)]
        yield ratio("undo: a build in a run, against one that saves nothing", builds[0], builds[1], 1.1, 5)
    with Scratch() as scratch:
        fill(scratch, "node_modules", FILES)
        command = {"command": "rm -rf node_modules"}
        hook(scratch, "claude", {**captured(scratch, "claude", "Bash"), "tool_input": command}).run()
        call(scratch, *BROKER, "sh", "-c", command["command"])
        stored = sum(file.stat().st_size for file in scratch.home.glob(".c3/undo/*/*"))
        yield Row("undo: saved for `rm -rf node_modules`, by a hook and a run", stored, " B", 0)


def undoing(scratch: Scratch, count: int, change: str = DELETE, is_committed: bool = False) -> Command:
    def run_change() -> None:
        shutil.rmtree(scratch.home / ".c3/undo", ignore_errors=True)
        call(scratch, *BROKER, "sh", "-c", change)

    fill(scratch, "src", count)
    if is_committed:
        call(scratch, "git", "add", "src")
        call(scratch, "git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", "-c", "gc.auto=0", "commit", "-qm", "a")
        call(scratch, "git", "repack", "-adq")
    return Command(scratch, [C3, "undo", "--yes"], before=run_change)


def undoing_rows() -> Iterator[Row]:
    for what, change, is_committed in CASES:
        with Scratch() as changed, Scratch() as copied:
            fill(copied, "src", FILES)
            copy = Command(copied, ["cp", "-a", "src", "copy"], before=partial(call, copied, "rm", "-rf", "copy"))
            yield ratio(f"undo: {FILES:,} {what}, against `cp -a`", undoing(changed, FILES, change, is_committed), copy, 2, 3)


def rows(scale: int) -> Iterator[Row]:
    if scale > 1:
        with Scratch() as usual, Scratch() as other:
            large, small = medians([undoing(other, FILES * scale), undoing(usual, FILES)], 3)
        yield Row(f"undo: {FILES * scale:,} files against {FILES:,}", large / small, "x", 1.3 * scale,
                  f"{large * 1000:.0f} ms against {small * 1000:.0f} ms")
        return
    yield from undoing_rows()
    yield from saving_rows()
