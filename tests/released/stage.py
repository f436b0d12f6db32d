"""A made-up machine inside bubblewrap, on which a release is recorded and later replayed.

Hashes in the stored files cover paths, so both need the same ones. The stage has its own user, host name, home, /etc and
keyring, and no network.
"""
import json
import os
import pty
import re
import stat
import subprocess
import sys
import time
from pathlib import Path
from typing import IO, Any

HOME = "/home/dev"
PROJECT = f"{HOME}/app"
FIXTURES = Path("/opt/fixtures")
ENVIRONMENT = {
    "HOME": HOME, "PATH": "/opt/c3/bin:/usr/bin:/bin", "LC_ALL": "C.UTF-8", "G_DEBUG": "fatal-criticals",
    "G_SLICE": "always-malloc", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/run/keyring/bus",
    # A sanitizer's usual status, 1, would pass for a refusal.
    "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "halt_on_error=1:exitcode=99",
}
# With no service folders, so the bus starts nothing by itself.
BUS_CONFIG = f"""<busconfig><type>session</type><listen>{ENVIRONMENT["DBUS_SESSION_BUS_ADDRESS"]}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
# The stores whose entries expire. No hash covers their times.
EXPIRING = re.compile(r"/requests\.json$|/locks\.json$|/\.c3/run/labels/")
EPOCH_SECONDS = re.compile(r"(?<=[\":=])\d{10}(?=[\",.}\s])")

Json = Any


def command(build: Path, fixtures: Path, script: str, is_recording: bool = False) -> list[str]:
    """The command line that runs a script of this folder on the stage, with the c3 of `build`."""
    words = ["bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--unshare-net", "--unshare-uts", "--hostname",
             "devbox", "--die-with-parent", "--clearenv", "--dev", "/dev", "--dir", "/var/tmp", "--dir", "/tmp",
             # A fresh /proc would be partly covered, and the mount back end could then not start.
             "--bind", "/proc", "/proc", "--dir", PROJECT, "--chdir", PROJECT,
             "--ro-bind", str(Path(__file__).resolve().parent), "/opt/tests",
             "--bind" if is_recording else "--ro-bind", str(fixtures), str(FIXTURES)]
    for path in map(Path, ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")):
        words += ["--symlink", os.readlink(path), str(path)] if path.is_symlink() else ["--ro-bind-try", str(path), str(path)]
    for folder, files in ("bin", build.glob("c3*")), ("lib", build.glob("src/policy/libc3guard.so*")):
        for file in filter(Path.is_file, files):
            words += ["--ro-bind", str(file), f"/opt/c3/{folder}/{file.name}"]
    for name, value in ENVIRONMENT.items():
        words += ["--setenv", name, value]
    return [*words, "/usr/bin/python3", "-B", f"/opt/tests/{script}"]


def write(name: str, text: str, mode: int = 0o644) -> None:
    path = Path(PROJECT, os.path.expanduser(name))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def start_daemon(line: str) -> IO[bytes]:
    """It ends with this process, however that ends. Returns its output."""
    return subprocess.Popen(f"HOME=/run/keyring exec setpriv --pdeathsig KILL {line}", shell=True, stdout=subprocess.PIPE,
                            stderr=subprocess.DEVNULL).stdout


def boot() -> None:
    """Makes the user, and runs a private bus with an unlocked keyring."""
    if os.uname().nodename != "devbox" or os.path.exists("/etc/passwd"):
        sys.exit("This runs only on the stage.")
    os.umask(0o022)
    write("/etc/passwd", f"dev:x:1000:1000::{HOME}:/bin/sh\n")
    write("/etc/machine-id", "1" * 32 + "\n")
    write("/run/keyring/bus.conf", BUS_CONFIG)
    write("/run/keyring/password", "test")
    for scope in "system", "global":
        os.mknod(f"/run/{scope}.sock", stat.S_IFSOCK | 0o600)  # For the configs to grant.
    start_daemon("dbus-daemon --nofork --print-address --config-file=/run/keyring/bus.conf").readline()
    start_daemon("gnome-keyring-daemon --foreground --unlock --components=secrets </run/keyring/password")
    subprocess.run(["gdbus", "wait", "--session", "--timeout=30", "org.freedesktop.secrets"], check=True)


def run(step: Json) -> subprocess.CompletedProcess[str]:
    """Runs a step's command line. Its `input` comes through a pipe, and what is `typed` through a terminal."""
    options = {"shell": True, "stdout": subprocess.PIPE, "encoding": "utf-8", "timeout": 120}
    if "typed" not in step:
        return subprocess.run(step["run"], input=step.get("input", ""), stderr=subprocess.PIPE, check=False, **options)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{step['typed']}\n".encode())
    done = subprocess.run(step["run"], stdin=terminal, stderr=terminal, check=False, **options)
    os.close(terminal)
    done.stderr = os.read(keyboard, 1 << 16).decode(errors="replace")
    os.close(keyboard)
    return done


def read_keyring() -> list[Json]:
    listing = subprocess.run("secret-tool search --all xdg:schema c3.Attestation.1 2>&1", shell=True, check=True,
                             stdout=subprocess.PIPE, encoding="utf-8").stdout
    return [dict(re.findall(r"^(label|secret|attribute\.\S+) = (.*)$", item, re.MULTILINE))
            for item in re.split(r"^\[.*\]$", listing, flags=re.MULTILINE)[1:]]


def save() -> Json:
    """All that is in the home, in /etc/c3 and in the keyring, as it would be found after a reboot."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    paths = sorted(path for top in (HOME, "/etc/c3") for path in Path(top).rglob("*") if path.is_file())
    files = {}
    for path in paths:
        text = path.read_text().replace(boot, "00000000-0000-4000-8000-000000000000")
        files[str(path)] = {"mode": f"{path.stat().st_mode & 0o777:o}", "lines": text.split("\n")}
    return {"time": int(time.time()), "files": files, "keyring": read_keyring()}


def restore(stored: Json) -> None:
    """Puts back what save() took, with each time of expiry moved as if that had been just now."""
    elapsed = int(time.time()) - stored["time"]

    def moved(text: str) -> str:
        return EPOCH_SECONDS.sub(lambda match: str(int(match[0]) + elapsed), text)

    for name, file in stored["files"].items():
        text = "\n".join(file["lines"])
        write(name, moved(text) if EXPIRING.search(name) else text, int(file["mode"], 8))
    for item in json.loads(moved(json.dumps(stored["keyring"]))):
        attributes = [word for key, value in item.items() if "." in key for word in (key.partition(".")[2], value)]
        subprocess.run(["secret-tool", "store", "--label", item["label"], "xdg:schema", "c3.Attestation.1", *attributes],
                       input=item["secret"].encode(), check=True)
