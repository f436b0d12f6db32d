"""What saving for `c3 undo` adds to a hook call and to a build, and an undo against a plain copy."""
import json
import shutil
import subprocess
from typing import Iterator

from bench_hooks import ROUNDS, captured, hook
from measure import C3, Command, Row, Scratch, compile_command, medians, ratio

BROKER = [C3, "run", "--backend", "broker", "--"]
FILES = 10_000


def switch_off(scratch: Scratch) -> None:
    scratch.write("../.c3/config.json", json.dumps({"undo": {"enabled": False}}))


def call(scratch: Scratch, *argv: str) -> None:
    subprocess.run(argv, cwd=scratch.project, env=scratch.env, check=True, stdout=subprocess.DEVNULL)


def fill(scratch: Scratch, folder: str, count: int) -> None:
    """No two are alike, and git has none of them."""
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


def undoing(scratch: Scratch, count: int) -> Command:
    def delete() -> None:
        shutil.rmtree(scratch.home / ".c3/undo", ignore_errors=True)
        call(scratch, *BROKER, "rm", "-r", "src")

    fill(scratch, "src", count)
    return Command(scratch, [C3, "undo", "--yes"], before=delete)


def rows(scale: int) -> Iterator[Row]:
    with Scratch() as usual, Scratch() as other:
        undo = undoing(usual, FILES)
        if scale > 1:
            large, small = medians([undoing(other, FILES * scale), undo], 3)
            yield Row(f"undo: {FILES * scale:,} files against {FILES:,}", large / small, "x", 1.3 * scale,
                      f"{large * 1000:.0f} ms against {small * 1000:.0f} ms")
            return
        fill(other, "src", FILES)
        copy = Command(other, ["cp", "-a", "src", "copy"], before=lambda: call(other, "rm", "-rf", "copy"))
        yield ratio(f"undo: {FILES:,} deleted files, against `cp -a`", undo, copy, 2, 5)
    yield from saving_rows()
