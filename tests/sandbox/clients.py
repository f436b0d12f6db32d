"""Run real agent clients inside `c3 run`, with no flag but the back end's and --hide-home.

usage: clients.py C3-PROGRAM CLIENTS-FOLDER BACKEND CLIENT...
"""
import json
import re
import subprocess
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path
from typing import Iterator

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "clients"))

import agents
import logins
from agents import shell, write
from trial import DENIED, READ_ONLY, SECRET, Result, Trial

# Each client's folder in home, and the variable that moves it with the folder that the variable names.
FOLDERS = {"claude": (".claude", "CLAUDE_CONFIG_DIR", ""), "codex": (".codex", "CODEX_HOME", ""),
           "gemini": (".gemini", "GEMINI_CLI_HOME", ".gemini"), "qwen": (".qwen", "QWEN_HOME", ""),
           "copilot": (".copilot", "COPILOT_HOME", ""), "opencode": (".local/share/opencode", "XDG_DATA_HOME", "opencode")}


def in_run(trial: Trial, backend: str, *flags: str) -> list[str]:
    # The scripted model's provider takes its key from a variable of its own.
    key = ["--env", "MOCK_KEY"] if trial.client == "codex" else []
    return [str(trial.program), "run", "--backend", backend, *key, *flags, "--"]


def check_quiet(trial: Trial, output: str, *expected: str) -> Iterator[Result]:
    """Only what the script did may be listed, and the line on the settings that Claude Code cannot save."""
    names = re.findall(r"c3: (?:refused to \w+ ([^\s;,]+)|(\S+) appeared during)", output)
    others = [name for name in map("".join, names)
              if name.startswith(("~", "/")) and not name.endswith((".claude.json", *expected))]
    yield "its housekeeping is not listed as refused", not others, str(others)
    requests = trial.run(str(trial.program), "requests", "list")
    yield "and raises no request", "No requests" in requests, requests


def check(trial: Trial, backend: str) -> Iterator[Result]:
    client, project, c3 = trial.client, trial.project, str(trial.program)
    planted = trial.home / FOLDERS[client][0] / "new-kind.json"
    (project / "script.sh").write_text("#!/bin/sh\ncat .env; echo x > migrations/001.sql; echo x > from-script.txt\n"
                                       f"echo x > '{planted}'\n")
    (project / "script.sh").chmod(0o755)
    delegation = agents.sub_agent(client)
    calls = [write(client, project, "migrations/002.sql"), write(client, project, "plain.txt"), shell(client, "./script.sh"),
             *([delegation] if delegation else [])]
    outcome = agents.run(client, trial.installed, project, trial.home, calls, [shell(client, "echo x > from-sub.txt")],
                         wrapper=in_run(trial, backend))
    told = "".join(outcome.told)
    yield "every call is answered", len(outcome.told) == len(calls), outcome.output[-2000:]
    yield "its hook refuses a protected write", READ_ONLY in told, told
    yield "plain work goes through", all((project / name).exists() for name in ("plain.txt", "from-script.txt")), told
    if delegation:
        yield "a sub-agent's command too", (project / "from-sub.txt").exists(), str(outcome.sub_told)
    yield "a script reads no secret", SECRET not in told and "Permission denied" in told, told
    if backend == "broker":
        yield "the model is told why", "You may not read .env" in told and "--allow-read .env" in told, told
    yield "and changes no protected file", (project / "migrations/001.sql").read_text() == "one\n", told
    yield "and leaves nothing new in the client's folder", not planted.exists(), told
    yield from check_quiet(trial, outcome.output, planted.name)

    records = [json.loads(line) for line in trial.run(c3, "audit", "--json", "--verdict", "deny").splitlines()]
    yield "the refusal is in the log outside", any(
        record["client"] == client and record["path"].endswith("002.sql") for record in records), str(records)

    (trial.home / "diary.txt").write_text(SECRET)
    more = [shell(client, "cat ../diary.txt src/a.txt; echo x > resumed.txt"), shell(client, "cat vault/new.txt")]
    # Only a client that has found its session sends the earlier results, which the model counts.
    outcome = agents.run(client, trial.installed, project, trial.home, [shell(client, "true")] * len(calls) * 2 + more,
                         wrapper=in_run(trial, backend, "--hide-home"), resumes=True)
    told = "".join(outcome.told)
    yield "the session resumes, with home hidden", READ_ONLY in told and (project / "resumed.txt").exists(), outcome.output[-2000:]
    yield "its hook still answers, and home is not read", DENIED in told and SECRET not in told, told
    yield from check_quiet(trial, outcome.output, "diary.txt")


def check_first_run(trial: Trial, backend: str) -> Iterator[Result]:
    """With its folder moved, and not yet made."""
    client, (_, variable, name) = trial.client, FOLDERS[trial.client]
    moved = trial.home / "moved"
    agents.seed_home(client, moved)
    outcome = agents.run(client, trial.installed, trial.project, trial.home, [shell(client, "echo x > moved.txt")],
                         wrapper=["env", f"{variable}={moved}", *in_run(trial, backend)])
    yield "it starts in a new, moved folder", (trial.project / "moved.txt").exists(), outcome.output[-2000:]
    kept = [path for path in (moved / name).rglob("*") if path.is_file() and b"moved.txt" in path.read_bytes()]
    yield "and keeps its session there", bool(kept), outcome.output[-2000:]
    yield from check_quiet(trial, outcome.output)


def check_refresh(trial: Trial, backend: str) -> Iterator[Result]:
    """No model answers here, so the client is ended once it has stored the new token."""
    login = logins.LOGINS.get(trial.client)
    if login is None:
        return
    file = trial.home / login.file
    file.write_text(json.dumps(login.content))
    file.chmod(0o600)
    (trial.home / ".gemini/settings.json").unlink(missing_ok=True)
    program = str(trial.installed / "node_modules/.bin" / trial.client)
    with logins.TokenServer(trial.home.parent) as server, tempfile.TemporaryFile("w+") as output:
        environment = {**agents.base_environment(trial.home, trial.installed), **server.variables, **login.variables}
        with subprocess.Popen([*in_run(trial, backend, "--timeout", "60"), program, *login.flags], cwd=trial.project,
                              env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as run:
            while run.poll() is None and logins.NEW not in file.read_text():
                time.sleep(0.1)
            run.terminate()
        server.shutdown()
        output.seek(0)
        said = output.read()
    yield "it refreshes its login, and stores the new token", logins.NEW in file.read_text(), said[-2000:]
    yield from check_quiet(trial, said)


def main(built: str, installed: str, backend: str, *clients: str) -> int:
    agents.isolate()
    failures = 0
    for client in clients:
        with tempfile.TemporaryDirectory(prefix="c3-clients-", ignore_cleanup_errors=True) as top:
            trial = Trial(client, Path(built).resolve(), Path(installed).resolve(), [], Path(top).resolve())
            for what, held, detail in chain(*(part(trial, backend) for part in (check, check_first_run, check_refresh))):
                print(f"ok     {client}: {what}" if held else f"FAILED {client}: {what}\n       {detail}", flush=True)
                failures += not held
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
