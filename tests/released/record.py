"""Have a built release store its files and answer each step, and keep both. scripts/record-release runs this.

usage: record.py SOURCE-FOLDER BUILD-FOLDER FIXTURES-FOLDER
"""
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import answers
import calls
import stage
import steps
import storing
from stage import FIXTURES, Json


def play(step: Json) -> Json:
    done = stage.run(step)
    if done.returncode != step.pop("status"):
        sys.exit(f"`{step['run']}` ended with {done.returncode}, which the step does not expect:\n"
                 f"{step.get('input', '')}\n{done.stdout}{done.stderr}")
    return {**step, "answer": answers.answer(step, done)}


def flag_steps(command: str, letters: dict[str, str]) -> Iterator[Json]:
    """Gives each command all its flags at once. It parses them before it looks at --help."""
    text = stage.run({"run": f"{command} --help"}).stdout
    words = [command]
    for name, placeholder in re.findall(r"^ +--(\S+) (\S*)", text, re.MULTILINE):
        words.append(f"--{name}=1" if placeholder else f"--{name}")
        if name in letters:
            words.append(f"-{letters[name]} 1" if placeholder else f"-{letters[name]}")
    yield calls.step(" ".join(words))
    for child in re.findall(r"^ +(\S+)", text.partition("Commands:\n")[2].partition("\n\n")[0], re.MULTILINE):
        yield from flag_steps(f"{command} {child}", letters)


def find_short_flags(source: Path) -> dict[str, str]:
    """The help leaves them out."""
    return dict(pair for file in source.glob("src/cli/**/*.c") for pair in re.findall(r"\"([a-z-]+)\",\s+'(\w)',", file.read_text()))


def store() -> None:
    for step in storing.steps():
        play(step)
    (FIXTURES / "stored.json").write_text(json.dumps(stage.save(), indent=1) + "\n")


def ask(letters: dict[str, str]) -> None:
    stage.restore(json.loads((FIXTURES / "stored.json").read_text()))
    flags = list(flag_steps("c3", letters))
    asked = [{"test": test.__name__, **play(step)} for test in steps.TESTS for step in test()]
    for step in flags:
        command = step["run"].partition(" -")[0]
        if "--json" in step["run"] and not any(
                f"{command} " in other["run"] and other["answer"].get("json") for other in asked):
            sys.exit(f"No step of steps.py asks for the JSON of `{command}`.")
        needs = {"needs_sandbox": True} if command.split()[1:2] in (["run"], ["plan"], ["mcp"]) else {}
        asked.append({"test": "flags", **play({**step, **needs})})
    (FIXTURES / "answers.jsonl").write_text("".join(json.dumps(step, separators=(",", ":")) + "\n" for step in asked))


def main(source: Path, build: Path, fixtures: Path) -> None:
    fixtures.mkdir(exist_ok=True)
    # With another ending, as they must stay as they were released whatever the formatter wants.
    for name in "examples/may-write.c", "include/c3/guard.h":
        shutil.copyfile(source / name, fixtures / f"{Path(name).name}.txt")
    # Each half has a stage of its own, so that the answers are those to the restored files.
    for half in ["store"], ["ask", json.dumps(find_short_flags(source))]:
        if subprocess.run([*stage.command(build, fixtures, "record.py", is_recording=True), *half], check=False).returncode:
            sys.exit(1)


if len(sys.argv) == 4:
    main(*(Path(word).resolve() for word in sys.argv[1:]))
else:
    stage.boot()
    store() if sys.argv[1] == "store" else ask(json.loads(sys.argv[2]))
