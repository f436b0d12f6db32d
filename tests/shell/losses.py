#!/usr/bin/env python3
"""Let an agent run destructive commands under hooks, in checkouts with random uncommitted work.

c3 must foresee just the files that each command really changes, and `c3 undo` must bring the tree back.

usage: losses.py C3 SEED COUNT
"""
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HISTORY = r"""
put() { for name; do mkdir -p "$(dirname "$name")"; echo "$name $version" >"$name"; done; }
commit() { git add -A; git commit -qm "$version"; }
git init -q --template= -b main; git config user.name Dev; git config user.email dev@example.invalid
printf '%s\n' '*.log' /data/ /.c3/ >.gitignore
version=1; put a.txt b.txt 'c d.txt' gone.txt src/main.c src/util.c src/lib/deep.c docs/guide.md; ln -s a.txt link; commit
git switch -qc other
version=2; put a.txt new.txt src/lib/more.c notes/plan.md; rm -r docs; commit
git switch -q main
version=3; put b.txt src/late.c; rm gone.txt; chmod +x src/util.c; commit
"""
TRACKED = ["a.txt", "b.txt", "'c d.txt'", "src/main.c", "src/util.c", "src/late.c", "src/lib/deep.c", "docs/guide.md"]
OTHERS = ["new.txt", "gone.txt", "src/draft.c", "notes/plan.md", "notes/deep/x.md", "debug.log", "notes/run.log",
          "src/lib/cc.log", "data/rows.csv"]
# Each has its file in $f.
WORK_ON_TRACKED = [
    'echo edit >>"$f"', 'echo edit >>"$f"', 'sed -i y/123/789/ "$f"', 'echo staged >>"$f"; git add "$f"',
    'echo staged >>"$f"; git add "$f"; echo edit >>"$f"', 'rm "$f"', 'git rm -qf "$f"', 'git rm -qf --cached "$f"',
    'chmod a+x "$f"', 'touch "$f"', 'ln -sf nowhere "$f"', 'rm "$f"; mkdir "$f"; echo work >"$f/in"',
    'git mv "$f" "$f.moved"',
]
WORK_ON_OTHERS = ['echo work >"$f"', 'echo work >"$f"', 'echo work >"$f"; chmod 600 "$f"', 'ln -s nowhere "$f"',
                  'echo work >"$f"; git add -f "$f"', 'echo work >"$f"; git add -fN "$f"']
CHOICES = {
    "rev": ["HEAD", "HEAD~", "other"],
    "paths": [".", "src", "'*.txt'", "src/lib docs", ". ':!src'", "b.txt"],
}
COMMANDS = [
    "git reset --hard", "git reset --hard {rev}", "git -C src reset --hard {rev}", "git checkout -f",
    "git checkout -f {rev}", "git switch -f other", "git switch --discard-changes -c fresh {rev}",
    "git checkout -- {paths}", "git checkout {rev} -- {paths}", "git restore {paths}", "git restore -SW {paths}",
    "git restore -s {rev} {paths}", "cd src && git checkout .", "git clean -f", "git clean -fd", "git clean -fdx",
    "git clean -fX", "git clean -fdX", "git clean -fdx -e '*.md'", "git clean -fx -- {paths}", "git stash",
    "git stash -u", "git stash -a", "git stash -k", "git stash push -u -- {paths}", "git reset --hard && git clean -fd",
    "git reset && git checkout . && git clean -fd", "git add -A && git reset --hard", "git rm -rf {paths}",
    "rm -rf src notes", "find src -name '*.c' -delete",
]
# With these, c3 may foresee too much: a file that `git rm --cached` has let go, or a folder that git leaves whole.
ROUGH = ("&& git", "stash -u", "stash -a", "stash push -u", "clean -fX", "git rm")

Tree = dict[str, tuple[int, bytes]]


def snapshot(app: Path) -> Tree:
    paths = [path for path in app.rglob("*") if path.relative_to(app).parts[0] not in (".git", ".c3")]
    return {str(path.relative_to(app)): (path.lstat().st_mode,
                                         bytes(path.readlink()) if path.is_symlink() else path.read_bytes())
            for path in paths if path.is_symlink() or not path.is_dir()}


def differing(one: Tree, other: Tree) -> set[str]:
    return {name for name in one | other if one.get(name) != other.get(name)}


def run(home: Path, *argv: str, text: str = "") -> subprocess.CompletedProcess[str]:
    environment = {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(argv, cwd=home / "app", env=environment, input=text, capture_output=True, text=True,
                          check=False)


def is_within(name: str, places: set[str]) -> bool:
    return any(name == place or name.startswith(place + "/") for place in places)


def play(c3: str, home: Path, command: str) -> tuple[bool, list[str]]:
    """Whether the command changed a file, and what went wrong."""
    def hook(event: str) -> subprocess.CompletedProcess[str]:
        return run(home, c3, "hook", "claude", text=json.dumps({
            "hook_event_name": event, "session_id": "one", "cwd": str(app), "tool_name": "Bash", "tool_use_id": "call",
            "tool_input": {"command": command}, "tool_response": {}}))

    app = home / "app"
    before = snapshot(app)
    accesses = json.loads(run(home, c3, "access", "check", "--json", "--command", command).stdout)["accesses"]
    foreseen = {os.path.relpath(access["file"], app) for access in accesses if access["op"] != "read"}
    answer = hook("PreToolUse")
    if answer.returncode != 0 or answer.stdout or answer.stderr:
        return False, [f"the hook said {answer.stdout}{answer.stderr}"]
    has_worked = run(home, "sh", "-c", command).returncode == 0
    hook("PostToolUse")
    changed = differing(before, snapshot(app))
    undo = run(home, c3, "undo", "--session", "one", "--yes")

    problems = [f"missed {name}" for name in changed if not is_within(name, foreseen)]
    if has_worked and not any(part in command for part in ROUGH):
        problems += [f"wrongly foresaw {name}" for name in before.keys() - changed if is_within(name, foreseen)]
    problems += [f"did not bring back {name}" for name in differing(before, snapshot(app))]
    return bool(changed), problems + ([f"undo said {undo.stderr}"] if changed and undo.returncode != 0 else [])


def main(c3: str, seed: int, count: int) -> int:
    chance = random.Random(seed)
    n_wrong = n_changing = 0
    with tempfile.TemporaryDirectory() as scratch:
        original, home = Path(scratch).resolve() / "original", Path(scratch).resolve() / "home"
        (original / "app").mkdir(parents=True)
        run(original, "sh", "-ec", HISTORY).check_returncode()
        for index in range(count):
            work = [f"f={name}; {chance.choice(WORK_ON_TRACKED)}" for name in chance.sample(TRACKED, 3)]
            work += [f'f={name}; mkdir -p "$(dirname $f)"; {chance.choice(WORK_ON_OTHERS)}'
                     for name in chance.sample(OTHERS, 4)]
            command = COMMANDS[index % len(COMMANDS)].format(**{key: chance.choice(CHOICES[key]) for key in CHOICES})
            shutil.copytree(original, home, symlinks=True)
            run(home, "sh", "-ec", "\n".join(work)).check_returncode()
            has_changed, problems = play(c3, home, command)
            shutil.rmtree(home)
            n_changing += has_changed
            n_wrong += bool(problems)
            if problems:
                print(f"{command}: {'; '.join(sorted(problems))}", *work, sep="\n    ", flush=True)
    print(f"{count} commands, {n_changing} changed a file, {n_wrong} went wrong")
    return 1 if n_wrong or n_changing < count / 2 else 0


if __name__ == "__main__":
    sys.exit(main(os.path.abspath(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
