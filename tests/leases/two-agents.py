"""Run a real agent client twice at once on one file, and check that the second is told who holds it.

usage: two-agents.py C3-PROGRAM CLIENTS-FOLDER CLIENT...
"""
import json
import shlex
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "clients"))

import agents
from agents import shell, write
from trial import Result, Trial

HELD = "[c3-lock:held]"


def check(trial: Trial) -> Iterator[Result]:
    client, project, c3 = trial.client, trial.project, str(trial.program)
    (project / "wait.sh").write_text("touch waiting; while [ ! -e done ]; do sleep 0.1; done\n")
    first_calls = [write(client, project, "shared.txt"),
                   shell(client, f"{shlex.quote(c3)} locks acquire named.txt --intent 'Asked for by name'"),
                   write(client, project, "named.txt"), shell(client, "echo own >> shared.txt"), shell(client, "sh wait.sh")]
    second_calls = [write(client, project, "shared.txt"), shell(client, "echo x > named.txt"), write(client, project, "free.txt")]

    with ThreadPoolExecutor() as pool:
        first = pool.submit(trial.drive, first_calls)
        while not (project / "waiting").exists() and not first.done():
            time.sleep(0.1)
        leases = {lease["path"]: lease for lease in json.loads(trial.run(c3, "locks", "list", "--json"))["locks"]}
        # Some clients will not write over a file that they have not read.
        (project / "shared.txt").unlink(missing_ok=True)
        second, changed = trial.drive(second_calls)
        (project / "done").touch()
        told = "".join(first.result()[0].told)

    holder = leases.get("shared.txt", {}).get("session_id", "(nobody)")
    yield "the first is not blocked by its own edits or shell", "[c3-" not in told and len(leases) == 2, f"{told} {leases}"
    yield "the second is told who holds the file", HELD in second.told[0] and holder in second.told[0], second.told[0]
    yield "its shell is told why", HELD in second.told[1] and "Asked for by name" in second.told[1], second.told[1]
    yield "it changed only the free file", changed == {"free.txt"}, str(changed)
    left = json.loads(trial.run(c3, "locks", "list", "--json"))["locks"]
    yield "no lease outlives the two", left == [], str(left)


def main(built: str, installed: str, *clients: str) -> int:
    agents.isolate()
    failures = 0
    for client in clients:
        with tempfile.TemporaryDirectory(prefix="c3-leases-", ignore_cleanup_errors=True) as top:
            trial = Trial(client, Path(built).resolve(), Path(installed).resolve(), [], Path(top).resolve())
            for what, held, detail in check(trial):
                print(f"ok     {client}: {what}" if held else f"FAILED {client}: {what}\n       {detail}", flush=True)
                failures += not held
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
