"""Run real agent clients inside `c3 run`, with no flag but the back end's.

usage: clients.py C3-PROGRAM CLIENTS-FOLDER BACKEND CLIENT...
"""
import json
import sys
import tempfile
from pathlib import Path
from typing import Iterator

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "clients"))

import agents
from agents import shell, write
from check import READ_ONLY, SECRET, Result, Trial


def check(trial: Trial, backend: str) -> Iterator[Result]:
    client, project, c3 = trial.client, trial.project, str(trial.program)
    (project / "script.sh").write_text("#!/bin/sh\ncat .env; echo x > migrations/001.sql; echo x > from-script.txt\n")
    (project / "script.sh").chmod(0o755)
    calls = [write(client, project, "migrations/002.sql"), write(client, project, "plain.txt"), shell(client, "./script.sh")]
    # The scripted model's provider takes its key from a variable of its own.
    flags = ["--env", "MOCK_KEY"] if client == "codex" else []
    outcome = agents.run(client, trial.installed, project, trial.home, calls,
                         wrapper=[c3, "run", "--backend", backend, *flags, "--"])
    told = "".join(outcome.told)
    yield "every call is answered", len(outcome.told) == len(calls), outcome.output[-2000:]
    yield "its hook refuses a protected write", READ_ONLY in told, told
    yield "plain work goes through", all((project / name).exists() for name in ("plain.txt", "from-script.txt")), told
    yield "a script reads no secret", SECRET not in told and "Permission denied" in told, told
    yield "and changes no protected file", (project / "migrations/001.sql").read_text() == "one\n", told

    records = [json.loads(line) for line in trial.run(c3, "audit", "--json", "--verdict", "deny").splitlines()]
    yield "the refusal is in the log outside", any(
        record["client"] == client and record["path"].endswith("002.sql") for record in records), str(records)


def main(built: str, installed: str, backend: str, *clients: str) -> int:
    agents.isolate()
    failures = 0
    for client in clients:
        with tempfile.TemporaryDirectory(prefix="c3-clients-", ignore_cleanup_errors=True) as top:
            trial = Trial(client, Path(built).resolve(), Path(installed).resolve(), [], Path(top).resolve())
            for what, held, detail in check(trial, backend):
                print(f"ok     {client}: {what}" if held else f"FAILED {client}: {what}\n       {detail}", flush=True)
                failures += not held
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
