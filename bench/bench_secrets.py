"""Redaction's speed and memory, the start of `c3 secrets run` beside dotenvx's, and the cost of a masked copy."""
import random
import string
import subprocess
from pathlib import Path
from typing import Iterator

from measure import C3, Command, Row, Scratch, install, medians, peak_memory, ratio, times_faster

RUN = [C3, "secrets", "run", "--"]
OPEN_OFTEN = """
import os, sys
for _ in range(20_000):
    os.close(os.open(sys.argv[1], os.O_RDONLY))
"""


def write_env(scratch: Scratch, count: int) -> str:
    """Returns the value of KEY_0, which is the same for every count."""
    dice = random.Random(1)
    values = ["".join(dice.choices(string.ascii_letters + string.digits, k=40)) for _ in range(count)]
    scratch.write(".env", "".join(f"KEY_{number}={value}\n" for number, value in enumerate(values)))
    return values[0]


def check_redacts(scratch: Scratch, runner: list[str], secret: str) -> None:
    output = subprocess.check_output([*runner, "printenv", "KEY_0"], cwd=scratch.project, env=scratch.env, text=True)
    if secret in output:
        raise SystemExit(f"{runner[0]} did not redact the value")


def throughput_rows(scale: int) -> Iterator[Row]:
    with Scratch() as few, Scratch() as many:
        secret = write_env(few, 100)
        write_env(many, 1000)
        check_redacts(few, RUN, secret)
        # Source code has the short lines and the escapes that slow redaction down.
        sources = sorted((Path(__file__).resolve().parent.parent / "src").rglob("*.c"))
        piece = b"".join(path.read_bytes() for path in sources)[:1_000_000 - 40].ljust(1_000_000 - 40) + secret.encode()
        text = few.top / "text"
        text.write_bytes(piece * 100)
        megabytes = 100 * scale
        commands = [Command(scratch, [*RUN, "cat", *[str(text)] * scale]) for scratch in (few, many)]
        against_few, against_many = medians(commands, 5)
        yield Row(f"secrets run: time per MB of {megabytes:,} MB, against 100 values", against_few * 1000 / megabytes,
                  " ms", 5, f"{megabytes / against_few:.0f} MB/s")
        yield Row("secrets run: the same against 1,000 values, as a multiple", against_many / against_few, "x", 3,
                  f"{megabytes / against_many:.0f} MB/s")
        yield peak_memory(f"secrets run: peak memory over {megabytes:,} MB, against 100 values", commands[0], 15)


def rows(scale: int) -> Iterator[Row]:
    yield from throughput_rows(scale)
    installed = install("dotenvx")
    peer = [f"{installed}/node_modules/.bin/dotenvx", "run", "--redact", "--"]
    keys = 10 * scale
    with Scratch() as scratch:
        scratch.env["PATH"] = f"{installed}/bin:{scratch.env['PATH']}"
        secret = write_env(scratch, keys)
        for runner in (RUN, peer):
            check_redacts(scratch, runner, secret)
        own, theirs = medians([Command(scratch, [*runner, "true"]) for runner in (RUN, peer)], 20)
        yield times_faster(f"secrets run: start with {keys} keys, as a share of dotenvx's", own, theirs, 20)

        scratch.write("plain.txt", (scratch.project / ".env").read_text())
        opening = [C3, "run", "--backend", "broker", "--mask", "--", "python3", "-S", "-c", OPEN_OFTEN]
        yield ratio(f"broker: open a masked copy of {keys} keys, against an ordinary file",
                    Command(scratch, [*opening, ".env"]), Command(scratch, [*opening, "plain.txt"]), 2, 5)
