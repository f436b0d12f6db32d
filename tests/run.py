#!/usr/bin/env python3
"""Run the test suites side by side, and end with the line "N passed, N failed".

usage: run.py BUILD-FOLDER [SUITE...]
"""
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

SUITE_TIMEOUT_S = 600


def run_suite(suite: dict[str, Any]) -> Counter[str]:
    started = time.monotonic()
    try:
        run = subprocess.run(suite["cmd"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                             stderr=subprocess.STDOUT, timeout=SUITE_TIMEOUT_S, check=False)
        output, succeeded = run.stdout, run.returncode == 0
    except subprocess.TimeoutExpired as timeout:
        output, succeeded = (timeout.stdout or b"") + b"\ntimed out\n", False

    text = output.decode(errors="replace")
    counts = Counter(re.findall(r"^\[ +(OK|FAILED|SKIPPED) +\] .* \(\d+ ms\)$", text, re.MULTILINE))
    if not succeeded or not counts:
        # A crash or a leak fails the suite without failing any one test.
        counts["FAILED"] = max(counts["FAILED"], 1)
    if counts["FAILED"] or counts["SKIPPED"]:
        print(re.sub(r"^\[ RUN +\] .*\n\[ +OK \] .*\n", "", text, flags=re.MULTILINE))
    print(f"{suite['name']}: {counts['OK']} ok, {counts['FAILED']} not, {time.monotonic() - started:.0f} s", flush=True)
    return counts


def main(folder: str, names: list[str]) -> int:
    suites = json.loads(Path(folder, "meson-info/intro-tests.json").read_text())
    unknown = set(names) - {suite["name"] for suite in suites}
    if unknown:
        sys.exit(f"No suite {', '.join(sorted(unknown))}. There are: {', '.join(s['name'] for s in suites)}")
    # One more than the cores, as several suites mostly wait.
    with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
        total = sum(pool.map(run_suite, [s for s in suites if not names or s["name"] in names]), Counter[str]())
    skipped = f", {total['SKIPPED']} skipped" if total["SKIPPED"] else ""
    print(f"{total['OK']} passed, {total['FAILED']} failed{skipped}")
    return 1 if total["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
