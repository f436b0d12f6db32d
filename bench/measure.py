"""What the benchmarks share: a scratch home, interleaved timing, and rows that compare with a target."""
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

BUILD = Path(__file__).resolve().parent.parent / "build"
C3 = str(BUILD / "c3")
RELEASE = "0fb9207b6b59db96e191a78d57e0f4396c2fbeba"  # The commit of the first release.


@dataclass
class Row:
    what: str
    value: float
    unit: str
    limit: float
    note: str = ""

    def __str__(self) -> str:
        outcome = "met" if self.value <= self.limit else "MISSED"
        return f"{self.what:<72} {self.value:>7.2f}{self.unit:<3} target {self.limit:g}{self.unit:<3} {outcome:<6} {self.note}"


def install(peer: str) -> str:
    """The folder that holds it, at the version of tests/clients/versions."""
    return subprocess.check_output([BUILD.parent / "scripts/install-clients", peer], text=True).strip()


def build_release() -> Optional[str]:
    """The first release's c3, built from git's history. A tarball or a shallow clone does not have it."""
    folder = BUILD / "release"
    if not folder.exists():
        archive = subprocess.run(["git", "-C", BUILD.parent, "archive", RELEASE], capture_output=True, check=False)
        if archive.returncode != 0:
            return None
        folder.mkdir()
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    subprocess.run([folder / "scripts/build", "build"], check=True)
    return str(folder / "build/c3")


class Scratch:
    """A home with the project `app`, removed at the end of a `with` block."""

    def __init__(self) -> None:
        self.top = Path(tempfile.mkdtemp(prefix="c3-bench-")).resolve()
        self.home = self.top / "home"
        self.project = self.home / "app"
        self.project.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "PATH": "/usr/local/bin:/usr/bin:/bin", "LC_ALL": "C.UTF-8",
                    "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.top}/no-bus", "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(["git", "init", "-q"], cwd=self.project, env=self.env, check=True)

    def __enter__(self) -> "Scratch":
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.top)

    def write(self, name: str, content: str = "x\n") -> Path:
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    def prepare_srt(self, installed: str) -> None:
        """srt leaves files in TMPDIR at each start. In /tmp they would stay, and slow every later start of `mount`."""
        (self.top / "tmp").mkdir()
        self.env |= {"PATH": f"{installed}/bin:{self.env['PATH']}", "TMPDIR": str(self.top / "tmp")}

    def fill(self, count: int) -> None:
        """Empty source files, twenty to a folder."""
        for number in range(count // 20):
            folder = self.project / f"packages/package{number // 50}/src/module{number % 50}"
            folder.mkdir(parents=True)
            for index in range(20):
                os.close(os.open(folder / f"component{index}.ts", os.O_CREAT | os.O_WRONLY))


@dataclass
class Command:
    scratch: Scratch
    argv: list[str]
    stdin: Optional[Path] = None
    status: int = 0  # Any other ends the benchmark: a failing command is often a fast one.
    before: Optional[Callable[[], object]] = None  # Not timed.

    def run(self) -> tuple[float, resource.struct_rusage]:
        if self.before:
            self.before()
        os.chdir(self.scratch.project)
        files = [(os.POSIX_SPAWN_OPEN, 0, str(self.stdin or os.devnull), os.O_RDONLY, 0),
                 *((os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2))]
        program = shutil.which(self.argv[0], path=self.scratch.env["PATH"]) or self.argv[0]
        started = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(program, self.argv, self.scratch.env, file_actions=files), 0)
        elapsed = time.perf_counter() - started
        os.chdir(BUILD)
        if os.waitstatus_to_exitcode(status) != self.status:
            raise SystemExit(f"{self.argv[:6]} ended with {os.waitstatus_to_exitcode(status)}, not {self.status}")
        return elapsed, usage


def medians(commands: list[Command], rounds: int) -> list[float]:
    """Seconds for each command. They take turns, so that a busy spell slows all alike."""
    times = [[command.run()[0] for command in commands] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times)]


def ratio(what: str, command: Command, baseline: Command, limit: float, rounds: int) -> Row:
    measured, reference = medians([command, baseline], rounds)
    return Row(what, measured / reference, "x", limit, f"{measured * 1000:.2f} ms against {reference * 1000:.2f} ms")


def compile_command(scratch: Scratch) -> list[str]:
    """Copies c3's sources into the project. The command compiles its policy engine."""
    for folder in ("src", "include"):
        shutil.copytree(BUILD.parent / folder, scratch.project / folder)
    flags = subprocess.check_output(["pkg-config", "--cflags", "json-glib-1.0"], text=True).split()
    files = sorted(str(path.relative_to(scratch.project)) for path in (scratch.project / "src/policy").rglob("*.c"))
    return ["cc", "-O2", "-g", "-D_GNU_SOURCE", "-Isrc", "-Iinclude", f"-I{BUILD}", *flags, "-c", *files]


def compile_ratio(backend: str, limit: float) -> Row:
    """In a whole `c3 run` and natively."""
    with Scratch() as scratch:
        argv = compile_command(scratch)
        return ratio(f"{backend}: compile {sum(word.endswith('.c') for word in argv)} of c3's files, against native",
                     Command(scratch, [C3, "run", "--backend", backend, "--", *argv]), Command(scratch, argv), limit, 5)


def times_faster(what: str, own: float, peer: float, least: float) -> Row:
    return Row(what, 100 * own / peer, "%", round(100 / least, 2),
               f"{peer / own:.0f}x faster: {own * 1000:.1f} ms against {peer * 1000:.0f} ms")


def peak_memory(what: str, command: Command, limit_mb: float) -> Row:
    """Through GNU time: a child of this script would start out with the script's own peak."""
    report = command.scratch.top / "peak"
    Command(command.scratch, ["time", "-q", "-o", str(report), "-f", "%M", *command.argv], command.stdin,
            command.status, command.before).run()
    return Row(what, int(report.read_text()) / 1024, " MB", limit_mb)
