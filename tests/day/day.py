"""Plays a day's work on a small web shop, natively or under `c3 run`, and records all that came of it.

Each play starts from a new home with empty caches, at the same path and with the same key and dates. So two plays make
the same files and even the same commits.
"""
import difflib
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Optional, Sequence

import registry

HERE = Path(__file__).resolve().parent
REGISTRIES = {"node": registry.npm, "python": registry.pip, "go": registry.go, "java": registry.maven}
STEPS = ("install", "build", "check", "serve", "format", "commit", "branch", "temporary_worktree",
         "add_worktree", "use_worktree", "remove_worktree", "check")
FLAGS = ("--with", "ssh-agent")
MODULES = 100
STEP_TIMEOUT_S = 500
SECRET = "dummy-5f1c9a7e30b2d846"
ENV_FILE = f"LOG_LEVEL=info\nDATABASE_URL=postgres://shop:{SECRET}@db.example.test/shop\nAPI_KEY={SECRET}\n"
GIT_STATE = (["for-each-ref"], ["symbolic-ref", "HEAD"], ["status", "--short"], ["ls-files", "--stage"], ["stash", "list"],
             ["worktree", "list"], ["config", "--local", "--list"], ["fsck", "--no-dangling"])
DURATION = re.compile(r"\d[\d.:]* ?(ms|s|m)\b( \(\d:\d\d:\d\d\))?")
# These hold times, so only their names and modes are compared.
TIMED_FILES = re.compile(r"\.pyc$|\.whl$|/surefire-reports/|/maven-status/|/shop-1\.0\.dist-info/RECORD$")


@dataclass
class Play:
    results: dict[str, str] = field(default_factory=dict)  # What must be the same in each play.
    problems: list[str] = field(default_factory=list)  # A step that failed, a refusal, or a secret in the run.
    seconds: dict[str, float] = field(default_factory=dict)


def differences(native: Play, confined: Play) -> list[str]:
    """Empty if both plays went well and came to the same."""
    found = [f"natively, {each}" for each in native.problems] + [f"in the run, {each}" for each in confined.problems]
    for name in {**native.results, **confined.results}:
        before, after = (play.results.get(name, "").splitlines() for play in (native, confined))
        if lines := list(difflib.unified_diff(before, after, "native", "run", n=0, lineterm="")):
            found.append("\n".join([f"{name} differs:", *lines[:20]]))
    return found


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def expand(template: Path, project: Path, modules: int) -> None:
    """A file with "item0" in its path stands for one of each module, and so does such a line of any other file."""
    def numbered(text: str) -> list[str]:
        return [re.sub("(?<=[Ii]tem)0", str(number), text) for number in range(modules if "item0" in text.lower() else 1)]

    for file in registry.files_in(template):
        names, text = numbered(str(file.relative_to(template))), file.read_text()
        if len(names) > 1:
            texts = numbered(text)
        else:
            texts = ["".join(copy for line in text.splitlines(keepends=True) for copy in numbered(line))]
        for name, content in zip(names, texts, strict=True):
            write(project / name, content)
            shutil.copymode(file, project / name)


def list_tree(project: Path) -> str:
    lines = []
    for path in sorted(project.rglob("*")):
        name = path.relative_to(project)
        if name.parts[0] == ".git" and name.parts[1:2] != ("hooks",):
            continue
        content = ""
        if path.is_symlink():
            content = os.readlink(path)
        elif path.is_file() and not TIMED_FILES.search(str(path)):
            content = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        lines.append(f"{name} {path.lstat().st_mode:o} {content}")
    return "\n".join(lines)


@dataclass
class Day:
    c3: Path
    language: str
    modules: int
    home: Path
    home_files: dict[str, str]
    env: dict[str, str]

    @property
    def project(self) -> Path:
        return self.home / "shop"

    def call(self, *argv: object) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([str(word) for word in argv], cwd=self.project, env=self.env, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace", timeout=STEP_TIMEOUT_S, check=False)

    def must(self, *argv: object) -> str:
        run = self.call(*argv)
        if run.returncode != 0:
            raise SystemExit(f"{argv} ended with {run.returncode}:\n{run.stdout}{run.stderr}")
        return run.stdout

    def set_up(self) -> None:
        """What a person does once, outside any run."""
        if self.home.exists():
            subprocess.run(["chmod", "-R", "u+w", self.home], check=True)  # Go's cache is read-only.
            shutil.rmtree(self.home)
        for name, text in self.home_files.items():
            write(self.home / name, text)
        expand(HERE / "projects" / self.language, self.project, self.modules)
        write(self.project / "README.md", "# Shop\n")
        write(self.project / ".env", ENV_FILE)
        write(self.project / ".env.example", "LOG_LEVEL=info\nDATABASE_URL=\nAPI_KEY=\n")
        with (self.project / ".gitignore").open("a") as ignored:
            ignored.write("/.env\n/.claude/worktrees/\n")
        self.must("git", "init", "-b", "main")
        self.must(self.c3, "init", "--yes")
        self.must("git", "add", "-A")
        self.must("git", "commit", "-m", "Start the shop")
        self.must(HERE / "steps.sh", self.language, "set_up_hooks")

    def play(self, flags: Optional[Sequence[str]], steps: Sequence[str] = STEPS) -> Play:
        """Natively if `flags` is None. Otherwise each step is a run of its own, with those flags."""
        self.set_up()
        prefix = [] if flags is None else [self.c3, "run", *flags, "--"]
        play = Play()
        for number, step in enumerate(steps, 1):
            name = f"step {number} ({step})"
            started = time.perf_counter()
            run = self.call(*prefix, HERE / "steps.sh", self.language, step)
            play.seconds[name] = time.perf_counter() - started
            play.results[name] = f"status {run.returncode}\n" + DURATION.sub("TIME", run.stdout)
            if run.returncode != 0:
                play.problems.append(f"{name} ended with {run.returncode}:\n{run.stdout[-2000:]}")
            if "refused" in run.stderr:
                play.problems.append(f"{name} met refusals:\n{run.stderr}")
        if flags is not None and SECRET in self.call(*prefix, "cat", ".env").stdout:
            play.problems.append("the secret can be read")
        play.results["the tree"] = list_tree(self.project)
        play.results["git's state"] = "".join(self.must("git", *command) for command in GIT_STATE)
        return play


@contextmanager
def prepare(c3: Path, language: str, modules: int = MODULES) -> Iterator[Day]:
    """Starts the registry and an SSH agent, which serve any number of plays."""
    with ExitStack() as stack:
        # The home is not in the temporary folder, where a run may write more. A socket needs a short path.
        top = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="day-", dir=c3.parent)))
        socket = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="c3-day-")), "agent")
        env = {"HOME": str(top / "home"), "PATH": "/usr/local/bin:/usr/bin:/bin", "LC_ALL": "C.UTF-8",
               "DBUS_SESSION_BUS_ADDRESS": f"unix:path={top}/no-bus", "SSH_AUTH_SOCK": str(socket),
               "GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_DATE": "2030-01-01T09:00Z", "GIT_COMMITTER_DATE": "2030-01-01T09:00Z"}

        agent = stack.enter_context(subprocess.Popen(["ssh-agent", "-D", "-a", socket], env=env, stdout=subprocess.PIPE))
        stack.callback(agent.terminate)
        assert agent.stdout is not None
        agent.stdout.readline()  # It listens by now.
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "day", "-f", top / "key"], env=env, check=True)
        subprocess.run(["ssh-add", "-q", top / "key"], env=env, check=True)
        public_key = (top / "key.pub").read_text()

        (top / "registry").mkdir()
        home_files = REGISTRIES[language](top / "registry", stack.enter_context(registry.serve(top / "registry")))
        home_files[".ssh/id_ed25519.pub"] = public_key
        home_files[".config/git/signers"] = f"day@example.test {public_key}"
        home_files[".gitconfig"] = ("[user]\nname = Day\nemail = day@example.test\nsigningKey = ~/.ssh/id_ed25519.pub\n"
                                    "[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n"
                                    '[gpg "ssh"]\nallowedSignersFile = ~/.config/git/signers\n')
        yield Day(c3, language, modules, top / "home", home_files, env)
