"""Make random file calls in the folder `play`. Many fail, as they would in any program.

usage: random-calls.py SEED COUNT
"""
import ctypes
import mmap
import os
import random
import shutil
import sys
import time

RENAME_EXCHANGE, AT_FDCWD = 2, -100
NAMES = ["a", "b", "c", "d e", "new\nline", "\udcff"]
dice = random.Random(int(sys.argv[1]))
held = []


def name():
    known = [os.path.join(top, entry) for top, folders, files in os.walk("play") for entry in folders + files]
    if known and dice.random() < 0.6:
        return dice.choice(sorted(known))
    return os.path.join(dice.choice(sorted(top for top, _, _ in os.walk("play"))), dice.choice(NAMES))


def write(flags, keeps=False):
    fd = os.open(name(), os.O_RDWR | os.O_NONBLOCK | flags, dice.choice([0o644, 0o600, 0o755]))
    os.write(fd, dice.randbytes(dice.choice([0, 1, 300, 5000])))
    held.append(fd) if keeps else os.close(fd)


def write_mapped():
    fd = os.open(name(), os.O_RDWR | os.O_NONBLOCK)
    with mmap.mmap(fd, 0) as memory:
        os.close(fd)
        memory[0] ^= 1


def change_mode():
    path = name()
    os.chmod(path, dice.choice([0o700, 0o755, 0o550] if os.path.isdir(path) else [0o400, 0o640, 0o755]))


CALLS = [
    lambda: write(os.O_CREAT | os.O_TRUNC),
    lambda: write(os.O_CREAT | os.O_EXCL),
    lambda: write(os.O_CREAT | os.O_APPEND),
    lambda: write(0, keeps=True),
    lambda: os.write(dice.choice(held), b"late"),
    lambda: os.fchmod(dice.choice(held), 0o660),
    write_mapped,
    change_mode,
    lambda: os.truncate(name(), dice.randrange(400)),
    lambda: os.mkdir(name()),
    lambda: os.mkdir(name(), 0o700),
    lambda: os.rmdir(name()),
    lambda: os.unlink(name()),
    lambda: os.rename(name(), name()),
    lambda: os.rename(name(), name()),
    lambda: ctypes.CDLL(None).renameat2(AT_FDCWD, os.fsencode(name()), AT_FDCWD, os.fsencode(name()), RENAME_EXCHANGE),
    lambda: os.symlink(dice.choice(NAMES), name()),
    lambda: os.link(name(), name(), follow_symlinks=False),
    lambda: dice.random() < 0.2 and shutil.rmtree(name()),
    lambda: dice.random() < 0.2 and time.sleep(0.06),  # The broker notes idle files meanwhile.
]

os.makedirs("play", exist_ok=True)
for _ in range(int(sys.argv[2])):
    try:
        dice.choice(CALLS)()
    except (OSError, IndexError, ValueError):
        pass
