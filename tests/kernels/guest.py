"""Debian's kernels, and a QEMU guest that runs a shell script on one of them."""
import lzma
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build-kernels"
# What the guest needs to mount its root and its disk.
BOOT_MODULES = ("virtio_pci", "virtio_blk", "9pnet_virtio", "9p", "crc32c_generic", "ext4")
DISK_BYTES = 8 << 30
# The emulated clock counts instructions, so the tests' deadlines hardly depend on how slow or busy the host is.
EMULATION = [("-accel", "tcg"), ("-icount", "shift=0")]
# Work of the kernel's that no test depends on, and that is slow to emulate.
THRIFT = "mitigations=off cryptomgr.notests norandmaps init_on_alloc=0 transparent_hugepage=never"
BOOT_TIMEOUT_S = 60
LAST_LINE = re.compile(r"job ended with (\d+)$")


def output_of(*argv: str | Path, cwd: Path = ROOT) -> str:
    env = os.environ | {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "LC_ALL": "C"}
    run = subprocess.run(argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"{shlex.join(map(str, argv))} failed:\n{run.stderr}")
    return run.stdout


def fetch_kernel(version: str) -> Path:
    """Unpacks the current package of a version such as 6.1, unless that is done. Its folder is named like `uname -r`."""
    offered = output_of("apt-cache", "depends", r"^linux-image-([0-9.]+-)?amd64$")
    releases = re.findall(r"Depends: linux-image-(\S+)", offered)
    release = next((name for name in releases if name.startswith(version + ".")), None)
    if release is None:
        sys.exit(f"This machine's package sources have no Linux {version}, only {', '.join(releases)}. "
                 "Those of Debian 12 have 6.1 and 6.12.")
    kernel = FOLDER / release
    if not kernel.exists():
        print(f"Fetching Linux {release}", file=sys.stderr)
        FOLDER.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as name:
            draft = Path(name)
            output_of("apt-get", "download", f"linux-image-{release}", cwd=draft)
            output_of("dpkg-deb", "--extract", next(draft.glob("*.deb")), draft / "tree")
            if not (draft / "tree/lib").exists():
                (draft / "tree/lib").symlink_to("usr/lib")
            output_of("depmod", "--basedir", draft / "tree", release)
            (draft / "tree").rename(kernel)
    return kernel


def make_initramfs(kernel: Path, job: str, scratch: Path) -> Path:
    tree = scratch / "tree"
    (tree / "modules").mkdir(parents=True)
    steps = output_of("modprobe", "--dirname", kernel, "--set-version", kernel.name, "--config", os.devnull,
                      "--show-depends", "--all", *BOOT_MODULES)
    for position, module in enumerate(dict.fromkeys(re.findall(r"^insmod (.*\.ko(?:\.xz)?)", steps, re.MULTILINE))):
        content = Path(module).read_bytes()
        (tree / f"modules/{position:02}.ko").write_bytes(lzma.decompress(content) if module.endswith(".xz") else content)
    shutil.copy("/bin/busybox", tree)
    shutil.copy(Path(__file__).with_name("init"), tree)
    # With the caller's id, the guest's user can read the checkout whatever its mode.
    settings = {"checkout": ROOT, "kernel": kernel, "uid": os.getuid() or 1000}
    (tree / "settings").write_text("".join(f"{name}={shlex.quote(str(value))}\n" for name, value in settings.items()))
    (tree / "job").write_text(job)
    (tree / "job").chmod(0o644)
    output_of("sh", "-c", "find . | busybox cpio -o -H newc >../initramfs", cwd=tree)
    return scratch / "initramfs"


class Guest:
    """One boot. The guest has no network device, and can write only to a disk that is thrown away."""

    def __init__(self, kernel: Path, job: str, emulates: bool) -> None:
        self.kernel = kernel
        self.job = job
        self.emulates = emulates
        self.console = FOLDER / f"{kernel.name}.console"
        self.status: int | None = None  # The job's, once it has ended.

    def qemu_argv(self, scratch: Path) -> list[str]:
        with (scratch / "disk").open("wb") as disk:
            disk.truncate(DISK_BYTES)
        output_of("mke2fs", "-q", "-t", "ext4", "-E", "lazy_journal_init", scratch / "disk")
        shared = "security_model=none,readonly=on,multidevs=remap"
        options = [
            *(EMULATION if self.emulates else [("-accel", "kvm"), ("-accel", "tcg")]),
            ("-smp", "1"), ("-m", "3G"), ("-display", "none"), ("-nic", "none"),
            ("-kernel", self.kernel / f"boot/vmlinuz-{self.kernel.name}"),
            ("-initrd", make_initramfs(self.kernel, self.job, scratch)),
            ("-append", f"console=ttyS0 panic=-1 {THRIFT}"),
            ("-drive", f"file={scratch}/disk,format=raw,if=virtio,cache=unsafe"),
            ("-virtfs", f"local,path=/,mount_tag=root,{shared}"),
            ("-virtfs", f"local,path={ROOT},mount_tag=checkout,{shared}"),
            ("-serial", f"file:{self.console}"), ("-serial", "stdio"),
        ]
        return ["qemu-system-x86_64", "-nodefaults", "-no-reboot", *(str(word) for pair in options for word in pair)]

    def stop_if_silent(self, qemu: subprocess.Popen[str]) -> None:
        """Inside a virtual machine, KVM may open and yet run nothing."""
        if not self.emulates and self.console.stat().st_size == 0:
            print(f"The kernel has printed nothing in {BOOT_TIMEOUT_S} seconds. Try --emulate.", file=sys.stderr)
            qemu.kill()

    def lines(self) -> Iterator[str]:
        """Boots, and yields the job's output as it comes."""
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch, \
             subprocess.Popen(self.qemu_argv(Path(scratch)), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              text=True, errors="replace") as qemu:
            watchdog = threading.Timer(BOOT_TIMEOUT_S, self.stop_if_silent, [qemu])
            watchdog.start()
            try:
                for line in qemu.stdout or ():
                    if end := LAST_LINE.search(line):
                        self.status = int(end[1])
                    else:
                        yield line
            finally:
                watchdog.cancel()
                qemu.kill()
        if self.status is None:
            print(f"The guest stopped before its job had ended. Its console is in {self.console}.", file=sys.stderr)
