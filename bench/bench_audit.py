"""Listing the end of a long audit log, beside the end of a short one."""
import hashlib
import json
from typing import Iterator

from measure import C3, Command, Row, Scratch, peak_memory, ratio

RECORDS_IN_A_SEGMENT = 80_000  # About the 32 MiB at which c3 starts a new one.


def fill(scratch: Scratch, count: int) -> None:
    """Writes the format of docs/audit.md. `audit verify` vouches for it below."""
    folder = scratch.home / ".c3/audit"
    folder.mkdir(parents=True)
    members = json.dumps({"time": "2026-01-31T12:00:00.000Z", "event": "access", "verdict": "deny", "op": "read",
                          "path": "/home/me/app/.env", "rule": "**/.env*", "scope": "builtin",
                          "project": "/home/me/app", "client": "claude", "session": "s" * 36, "tool": "Read",
                          "detail": None}, separators=(",", ":"))[1:-1]
    previous = "0" * 64
    for first in range(1, count + 1, RECORDS_IN_A_SEGMENT):
        with open(folder / f"bench-{first:012}.jsonl", "w", encoding="utf-8") as segment:
            for seq in range(first, min(first + RECORDS_IN_A_SEGMENT, count + 1)):
                start = f'{{"v":1,"seq":{seq},{members},"prev":"{previous}"'
                previous = hashlib.sha256(start.encode()).hexdigest()
                segment.write(f'{start},"hash":"{previous}"}}\n')


def rows(scale: int) -> Iterator[Row]:
    with Scratch() as short, Scratch() as long:
        fill(short, 1000)
        count = 1_000_000 * scale
        fill(long, count)
        last = [C3, "audit", "--limit", "50"]
        yield ratio(f"audit: the last 50 of {count:,} records, against of 1,000", Command(long, last),
                    Command(short, last), 2, rounds=100)
        if scale == 1:
            yield peak_memory(f"audit: peak memory to verify {count:,} records", Command(long, [C3, "audit", "verify"]), 10)
