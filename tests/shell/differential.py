#!/usr/bin/env python3
"""Run generated, harmless commands for real in a scratch tree, and compare what they touch with c3's prediction.

strace tells which dummy files a command opens and reads, and a snapshot which it changes. c3 must refuse the command
under a rule on a file that it reads or changes, and allow it under rules on all that it leaves alone.

usage: differential.py C3 SEED COUNT
"""
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple

TRACKED = ["README.md", "a.txt", "b.txt", "data.json", ".hidden", "with space.txt", "src/main.c", "src/util.c",
           "src/util.h", "src/lib/deep.c", "src/lib/.local.c", "docs/guide.md", "docs/api/index.md", ".config/tool.ini"]
UNTRACKED = ["new.txt", "src/draft.c", "notes/todo.md", "debug.log", "out/app.o", "out/keep.txt", "src/lib/gen.c",
             "docs/skip.md", "docs/keep.log"]
MODIFIED = ["b.txt", "src/util.c"]
FIXED = {".gitignore": "*.log\n/out/\n", "src/.gitignore": "gen.*\n", "docs/.gitignore": "!keep.log\n",
         ".ignore": "skip.md\n", "list": "a.txt\nsrc/main.c\n"}
LINKS = {"link.txt": "docs/guide.md", "src/docs-link": "../docs/api"}
FILES = TRACKED + UNTRACKED
FOLDERS = [".", "src", "docs", "src/lib", "./src/", "docs/api", "notes", "out"]
PROBES_PER_KIND = 3
CALLS = "openat,read,pread64,mmap,copy_file_range"

# {NAME} is a choice from the list of that name, and {NAME*} is up to three. "{{}}" is a literal pair of braces.
GRAMMAR = {
    "file": [*map(shlex.quote, FILES), "./a.txt", "src/../b.txt", '"$PWD"/README.md', "~/app/data.json"],
    "read": ["{file}", "{file}", "{file} {file}", "link.txt", "*.txt", "src/*.[ch]", "src/{{main,util}}.c", "*/*.md",
             ".h*", "docs/*/*", "$(cat list)", "$(ls src/*.c)", "$(find docs -name '*.md')", "?.txt"],
    "dir": FOLDERS,
    "sub": FOLDERS[1:],
    "name": ["'*.c'", "'*.md'", "'*.txt'", "'.*'", "'util.*'", "a.txt", "'*.log'", "'[a-d]*'"],
    "folder": ["lib", "src", "docs", "api", "out", ".config"],
    "reader": ["cat", "cat -n", "head -n 2", "head -2", "tail -n1", "wc -l", "sort -r", "sort -k 1 -t :", "nl -b a",
               "cut -d: -f1", "md5sum", "sha256sum", "tac", "od -A n -c", "paste -d ,", "grep -c word", "fold -w 9",
               "grep -e a.txt -e word", "sed -n -e 1p", "sed s/a.txt/x/", "awk -F: '{{print $1}}'", "rg -m 1 word",
               "perl -ne print", "jq -R .", "cksum", "rev", "ls -l", "stat -c %s", "du -k", "echo", "realpath"],
    "wrapper": ["", "", "", "env A=1 ", "timeout 9 ", "nice -n 1 ", "command ", "LC_ALL=C ", "stdbuf -o L "],
    "grep": ["--include={name}", "--exclude={name}", "--exclude {name}", "--exclude-dir={folder}", "-n", "-i", "-A 1"],
    "rg": ["--hidden", "-u", "-uu", "--no-ignore", "--no-ignore-vcs", "-g {name}", "-g '!'{name}", "-g '!{folder}'",
           "-g 'src/**'", "-g '!**/lib/**'", "-g '*.{{c,h}}'", "-t c", "-tmd", "-T md", "-L", "--max-depth 2", "-C 1"],
    "fd": ["-H", "-I", "-u", "-e c", "-e md", "-E {folder}", "-d 2"],
    "test": ["-name {name}", "! -name {name}", "-iname '*.MD'", "-path '*/lib/*'", "-not -path './src/*'", "-size -2",
             "\\( -name {name} -o -name {name} \\)", "-newer a.txt", "-regex '.*\\.[ch]'", "-mtime +1"],
    "find": ["find {dir} -type f {test*}", "find {dir} -maxdepth 2 -type f {test}", "find -L {sub} -type f {test}",
             "find {dir} -name {folder} -prune -o -type f {test}"],
    "safe-find": ["find {sub} -type f {test*}", "find . -name .git -prune -o -type f {test}"],
    "pathspec": ["", ".", "src", "docs", "'*.c'", "'*.md'", "src/lib docs", ". ':!src'", "':(glob)src/*.c'"],
    "new": ["fresh.txt", "src/fresh.c", "out/result", '"docs/new file.md"'],
    "target": ["{file}", "{new}"],
    "simple": [
        "{wrapper}{reader} {read}", "{wrapper}{reader} {read}", "{reader} {read} > {new}", "wc -c < {file}",
        "for f in {read}; do {reader} \"$f\"; done", "f={file}; {reader} \"$f\"", "set -- {read}; cat \"$@\"",
        "show() {{ {reader} \"$1\"; }}; show {file}", "(cd src && {reader} *.c)", "cd docs; cat ../a.txt guide.md",
        "echo \"$({reader} {read})\"", "diff {file} {file}", "cmp {file} <(cat {file})", "xargs {reader} < list",
        "while read -r f; do cat \"$f\"; done < list", "ls *.txt | grep -v space | xargs {reader}",
        "bash -c 'cat \"$1\"' _ {file}", "for f in src/*; do case $f in *.c) cat $f;; esac; done",
        "for f in *; do [ -f \"$f\" ] && head -1 \"$f\"; done", "f=src/util.c; cat ${{f%.c}}.h",
        "python3 -c 'import sys; open(sys.argv[1]).read()' {file}", "dd if={file} of={new}",
        "python3 -c \"from pathlib import Path; [p.read_text() for p in Path('src').glob('*.c')]\"",
        "perl -e 'open(F, \">>\", \"a.txt\"); print F 1'", "ln -s {file} alias; cat alias",
    ],
    "search": [
        "grep -r {grep*} word {dir}", "grep -R {grep*} word {sub}", "grep -rn word {sub} {file} {grep*}",
        "rg {rg*} word", "rg {rg*} word {dir}", "cd src && rg {rg*} word", "rg --files {rg*} {sub} | xargs -d '\\n' cat",
        "ag word {dir}", "ag --hidden word {sub}", "ag -u word {sub}", "ag --ignore {name} word {sub}",
        "ag -a --ignore {name} word {sub}", "ag -U --ignore-dir {folder} word", "diff -rN {sub} .config -x {name}",
        "fdfind {fd*} -t f . {sub} -x cat", "{find} -exec cat {{}} +", "{find} -exec head -1 {{}} \\;",
        "{find} -print0 | xargs -0 -r wc -l", "{find} -print | while IFS= read -r f; do cat \"$f\"; done",
    ],
    "change": [
        "echo x >> {target}", "echo x | tee {target} {target}", "sed -i s/word/x/ {file} {file}", "touch {target}",
        "rm -f {read}", "rm -r {sub}", "mv {file} {new}", "mv {file} notes/", "mv {sub} moved", "cp {file} {new}",
        "cp -r {sub} copy", "cp -rL src copy", "cp -a docs/. notes", "cp -t out src/*.c a.txt", "chmod 600 {file}",
        "chmod -R o-r {sub}", "truncate -s 0 {file}", "sort -o {target} {file}", "perl -pi -e s/word/x/ {file}",
        "{safe-find} -exec rm {{}} +", "find {sub} -type f {test} -delete", "gzip {file}", "install -m 600 {file} {new}",
        "grep -rl main.c src docs | xargs sed -i s/word/x/", "ln -sf a.txt {new}",
    ],
    "archive": [
        "tar czf ../x.tgz {sub} {file}", "tar -cf ../x.tar --exclude={name} {sub}", "tar cf ../x.tar --exclude {folder} .",
        "tar -C src -cf ../x.tar lib main.c", "tar chf ../x.tar src", "tar cf ../x.tar -T list", "zip -qr ../x.zip {sub}",
        "zip -qr ../x.zip src docs -x {name} 'src/lib/*'", "zip -qry ../x.zip src -i {name}", "rsync -a {sub} ../to/",
        "rsync -a --exclude {name} --exclude={folder}/ src docs ../to", "rsync -aL src/ ../to",
        "rsync -r --include='*/' --include={name} --exclude='*' {sub} ../to/", "rsync -a --exclude /lib src/ ../to",
    ],
    "git": [
        "git grep word -- {pathspec}", "git grep --untracked word -- {pathspec}", "cd src && git grep -n word",
        "git add -A -- {pathspec}", "git add -u -- {pathspec}", "git add -f {sub}", "git diff -- {pathspec}",
        "git clean -fq -- {pathspec}", "git clean -fdq -- {pathspec}", "git clean -fdxq -- {pathspec}", "git clean -fdXq",
        "git rm -rfq src/lib docs", "git rm -fq '*.c'", "git mv a.txt docs", "git checkout -q -- .", "git restore src",
        "git ls-files -z -- {pathspec} | xargs -0 -r cat", "git ls-files -oz --exclude-standard | xargs -0 cat",
    ],
    "command": ["{simple}", "{simple}", "{search}", "{search}", "{change}", "{archive}", "{git}"],
}


def generate(symbol: str, chance: random.Random) -> str:
    def fill(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0][0]
        return " ".join(generate(match[1], chance) for _ in range(chance.randint(0, 3) if match[2] else 1))
    return re.sub(r"\{\{|\}\}|\{([a-z-]+)(\*?)\}", fill, chance.choice(GRAMMAR[symbol]))


def environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin", "LC_ALL": "C", "GIT_CONFIG_NOSYSTEM": "1"}


def make_tree(home: Path) -> None:
    app = home / "app"

    def put(name: str, text: str, time: int) -> None:
        (app / name).parent.mkdir(parents=True, exist_ok=True)
        (app / name).write_text(text)
        os.utime(app / name, (time, time))

    for index, name in enumerate(FILES):
        put(name, f"word {name}\n", 1_600_000_000 + index)
    for name, text in FIXED.items():
        put(name, text, 1_600_000_000)
    for name, target in LINKS.items():
        (app / name).symlink_to(target)
    # Otherwise git opens every file of a copied tree, to see whether it has changed.
    for words in (["init", "-q", "--template="], ["config", "core.checkStat", "minimal"],
                  ["config", "core.trustCtime", "false"], ["add", *TRACKED, *FIXED, *LINKS],
                  ["-c", "user.name=Dev", "-c", "user.email=dev@example.invalid", "commit", "-qm", "Start"]):
        subprocess.run(["git", *words], cwd=app, env=environment(home), check=True)
    for name in MODIFIED:
        put(name, f"word {name}, changed\n", 1_600_001_000)


def snapshot(app: Path) -> dict[str, tuple[int, int, int]]:
    paths = [Path(folder, name) for folder, _, names in os.walk(app) if "/.git" not in folder for name in names]
    return {str(path.relative_to(app)): (path.lstat().st_mode, path.lstat().st_size, path.lstat().st_mtime_ns)
            for path in paths if not path.is_symlink()}


class Touched(NamedTuple):
    opened: set[str]
    read: set[str]  # grep opens a file before it holds its name against --include.
    changed: set[str]


def observe(command: str, original: Path, home: Path) -> Touched:
    shutil.copytree(original, home, symlinks=True)
    app, log = home / "app", home / "trace"
    before = snapshot(app)
    subprocess.run(["strace", "-ff", "-qq", "-y", "-z", "-e", f"trace={CALLS}", "-o", log, "bash", "-c", command],
                   cwd=app, env=environment(home), stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=False)
    after = snapshot(app)
    # One log for each process, as the lines of a shared one break into each other.
    inside, trace = re.escape(str(app)), "".join(part.read_text() for part in home.glob("trace.*"))
    shutil.rmtree(home)
    opened = re.findall(rf"(?m)^(?!.*O_PATH).*O_RD.* = \d+<{inside}/(.*)>$", trace)
    read = re.findall(rf"(?m)^(?!openat)\w+\((?:NULL, .*?)?\d+<{inside}/(.*?)>", trace)
    return Touched(set(opened) & set(FILES), set(read) & set(FILES),
                   {name for name in before | after if before.get(name) != after.get(name)})


def compare(command: str, touched: Touched, allows: Callable[[str, dict[str, list[str]]], bool],
            chance: random.Random) -> list[str]:
    opened, read, changed = touched

    def some(names: set[str]) -> list[str]:
        return chance.sample(sorted(names), min(len(names), PROBES_PER_KIND))

    differences = [f"missed the read of {name}" for name in some(read) if allows(command, {"deny": [name]})]
    differences += [f"missed the change of {name}" for name in some(changed) if allows(command, {"read_only": [name]})]
    untouched = {"deny": sorted(set(FILES) - opened - changed), "read_only": sorted(opened - changed)}
    if not allows(command, untouched):
        differences += [f"wrongly refused under {kind} {name}" for kind, names in untouched.items() for name in names
                        if not allows(command, {kind: [name]})] or ["wrongly refused"]
    return differences


def main(c3: str, seed: int, count: int) -> int:
    chance = random.Random(seed)
    commands: dict[str, None] = {}
    while len(commands) < count:
        commands[generate("command", chance)] = None

    n_different = n_touching = 0
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve() / "judged"
        make_tree(home)
        (home / ".c3").mkdir()

        def allows(command: str, rules: dict[str, list[str]]) -> bool:
            access = {kind: [f"~/app/{name}" for name in names] for kind, names in rules.items()}
            (home / ".c3/config.json").write_text(json.dumps({"access": access}))
            check = subprocess.run([c3, "access", "check", "--json", "--command", command], cwd=home / "app",
                                   env=environment(home), capture_output=True, check=False)
            if check.returncode not in (0, 1, 3) or check.stderr:
                sys.exit(f"c3 failed on {command}: {check.stdout!r} {check.stderr!r}")
            return check.returncode == 0

        for command in commands:
            touched = observe(command, home, home.parent / "real")
            differences = compare(command, touched, allows, chance)
            n_touching += bool(touched.read | touched.changed)
            n_different += bool(differences)
            if differences:
                print(f"{command}\n    {'; '.join(differences)}", flush=True)
    print(f"{count} commands, {n_touching} touched a dummy file, {n_different} differed from the prediction")
    return 1 if n_different or n_touching < count / 2 else 0


if __name__ == "__main__":
    sys.exit(main(os.path.abspath(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
