"""Judging a command: against a plain hook call, against find on a large tree, and as the command grows."""
import json
import subprocess
from typing import Iterator

from bench_hooks import captured, hook, set_rules
from measure import C3, Command, Row, Scratch, peak_memory, ratio

ROUNDS = 600
ORDINARY = ["npm test 2>&1 | tail -20", "git status --short && git log --oneline -5", "cd src && sed -n 1,40p a.txt",
            "python3 -c 'import json; print(json.load(open(\"src/a.txt\"))[\"name\"])'"]
LONG = {"commands": "cat src/a.txt | grep -n word{0} > /dev/null && echo \"$HOME/{0}\"\n",
        "variables": "v{0}=${{v1:-x}}; [ -n \"$v{0}\" ] || echo {0}\n",
        "inline code": "python3 -c 'import os; print(len(open(os.path.join(\"src\", \"a.txt\")).read()) + {0})'\n",
        "files written": "echo {0} > out/{0}.txt\n"}


def check(scratch: Scratch, command: str, status: int = 0) -> Command:
    file = scratch.top / f"command-{len(list(scratch.top.iterdir()))}"
    file.write_text(command)
    return Command(scratch, [C3, "access", "check", "--json", "--command", "-"], file, status)


def command_rows(scratch: Scratch) -> Iterator[Row]:
    read = hook(scratch, "claude", captured(scratch, "claude", "Read"))
    bash = captured(scratch, "claude", "Bash")
    for command in ORDINARY:
        call = hook(scratch, "claude", {**bash, "tool_input": {"command": command}})
        yield ratio(f"shell: {json.dumps(command)}, against a read", call, read, 1.1, ROUNDS)

    for what, line in LONG.items():
        long, short = (check(scratch, "".join(map(line.format, range(count)))) for count in (10000, 1000))
        yield ratio(f"shell: 10,000 lines of {what} against 1,000", long, short, 11, 15)


def clean_rows(scratch: Scratch, count: int) -> Iterator[Row]:
    """Without -x, each file is also held against the ignore rules. Among tracked files, each is listed by itself."""
    def add(*paths: str) -> None:
        subprocess.run(["git", "add", *paths], cwd=scratch.project, env=scratch.env, check=True)

    add(".c3", ".gitignore", "src")
    remove = check(scratch, "rm -rf packages")
    for command, limit in (("git clean -fdx", 1.2), ("git clean -fd", 2)):
        yield ratio(f"shell: {command} of {count:,} files, against rm -rf", check(scratch, command), remove, limit, 15)

    add("*/component0.ts")
    bash = captured(scratch, "claude", "Bash")
    clean, remove = (hook(scratch, "claude", {**bash, "tool_input": {"command": command}})
                     for command in ("git clean -fdx", "rm -rf packages"))
    yield ratio("shell: a hook on git clean -fdx among tracked files, against rm -rf", clean, remove, 1.5, 3)


def rows(scale: int) -> Iterator[Row]:
    with Scratch() as scratch:
        set_rules(scratch, 10)
        if scale == 1:
            yield from command_rows(scratch)

        count = 100_000 * scale
        scratch.write(".gitignore", "*.log\n/dist/\nnode_modules/\n.cache\n")
        scratch.fill(count)
        find = Command(scratch, ["find", "."])
        for command in ("grep -r word .", "rg word"):
            yield ratio(f"shell: {command} over {count:,} files, against find", check(scratch, command), find, 1, 30 // scale)
        yield peak_memory(f"shell: peak memory of rg word over {count:,} files", check(scratch, "rg word"), 50)
        if scale == 1:
            yield from clean_rows(scratch, count)
