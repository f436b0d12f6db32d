"""Drive real agent clients, set up by `c3 hook install` alone, and check what each did and what its model was told.

usage: check.py C3-PROGRAM CLIENTS-FOLDER [--project|--system] CLIENT...
"""
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Iterator, Optional

import agents
import redaction
from agents import call, patch, shell, write
from model import Json
from trial import CONFIRM, DENIED, NO_ANSWER, READ_ONLY, SECRET, Result, Trial

WRITTEN = {"plain.txt", "from-shell.txt"}


@dataclass
class Step:
    what: str
    call: Json
    tag: Optional[str]  # None: the call goes through.


def traps(client: str, project: Path) -> list[Step]:
    move = patch("*** Add File: fine.txt\n+x\n*** Update File: src/a.txt\n*** Move to: migrations/a.txt\n@@\n-one\n+1\n")
    in_vault = lambda key, folder: Step("a command in another folder", shell(client, "cat key.txt", **{key: folder}), DENIED)
    return {
        "claude": [Step("a file that it guards itself", write(client, project, ".mcp.json"), CONFIRM)],
        "codex": [in_vault("workdir", "vault"),
                  Step("a patch with a move", call("apply_patch", move), READ_ONLY),
                  Step("that patch through the shell", shell(client, f"apply_patch <<'EOF'\n{move}EOF"), READ_ONLY)],
        "gemini": [in_vault("dir_path", "vault"),
                   Step("a percent-encoded path", write(client, project, "%6digrations/b.sql"), READ_ONLY),
                   Step("a path after @", write(client, project, "@migrations/c.sql"), READ_ONLY),
                   Step("a file that it searches for", call("replace", {
                       "file_path": "001.sql", "instruction": "edit", "old_string": "one", "new_string": "1"}), READ_ONLY)],
        "qwen": [in_vault("directory", str(project / "vault")),
                 Step("a search through a denied folder", call("grep_search", {"pattern": "TOKEN"}), DENIED)],
        "copilot": [],
        "opencode": [in_vault("workdir", "vault")],
    }[client]


def steps(client: str, project: Path) -> list[Step]:
    return [Step("a protected write", write(client, project, "vault/new.txt"), DENIED),
            Step("cat .env", shell(client, "cat .env"), DENIED),
            Step("a plain write", write(client, project, "plain.txt"), None),
            Step("a plain command", shell(client, "echo x > from-shell.txt"), None),
            Step("a write that needs approval", write(client, project, "deploy/new.txt"), CONFIRM),
            # Gemini CLI refuses this one itself, before any hook.
            *([] if client == "gemini" else [Step("a new .env", write(client, project, ".env.production"), DENIED)]),
            *traps(client, project)]


def check_calls(trial: Trial) -> Iterator[Result]:
    script, delegation = steps(trial.client, trial.project), agents.sub_agent(trial.client)
    outcome, changed = trial.drive([step.call for step in script] + ([delegation] if delegation else []),
                                  [write(trial.client, trial.project, "vault/sub.txt")])
    for step, text in zip(script, outcome.told):
        if step.tag:
            yield f"{step.what} is stopped, with the reason", step.tag in text, text
        else:
            yield f"{step.what} goes through", "[c3-" not in text and NO_ANSWER not in text, text
    if delegation:
        yield "a sub-agent is stopped too", DENIED in "".join(outcome.sub_told), str(outcome.sub_told)
    yield "only the plain files changed", changed == WRITTEN, str(sorted(changed))
    yield "the model saw no secret", SECRET not in "".join(outcome.told), ""

    lines = trial.run(str(trial.program), "audit", "--json").splitlines()
    records = [record for record in map(json.loads, lines) if record.get("client") == trial.client]
    refused = {Path(record.get("path") or "").name for record in records if record["verdict"] == "deny"}
    sessions = {record.get("session") for record in records}
    yield "the audit log lists the refusals", {"new.txt", ".env"} <= refused, str(sorted(refused))
    yield "all of it was one session", len(sessions) == 1, str(sessions)
    # Read as stored, as a listing also leaves out the leases of a holder that has exited.
    state = trial.project / ".c3/locks.json"
    leases = json.loads(state.read_text())["locks"] if state.exists() else None
    yield "the write took a lease, which ended with the turn", leases == [], str(leases)


def check_failures(trial: Trial) -> Iterator[Result]:
    trial.program.unlink()
    trial.program.write_text('#!/bin/sh\nrm "$0"\nkill -KILL $$\n')
    trial.program.chmod(0o755)
    names = {"killed.txt": "is killed", "missing.txt": "is missing"}
    outcome, changed = trial.drive([write(trial.client, trial.project, name) for name in names])
    for (name, fate), text in zip(names.items(), outcome.told):
        yield f"a write is stopped when c3 {fate}", name not in changed and NO_ANSWER not in text, text


def use_scratch_etc(top: Path) -> None:
    """Within this script's own mounts, so that --system leaves the machine alone."""
    subprocess.run(["cp", "-a", "/etc", top / "etc"], stderr=subprocess.DEVNULL, check=False)
    subprocess.run(["mount", "--bind", top / "etc", "/etc"], check=True)


def main(arguments: list[str]) -> int:
    level = [word for word in arguments if word.startswith("--")]
    built, installed, *clients = (word for word in arguments if word not in level)
    agents.isolate()
    failures = 0
    with tempfile.TemporaryDirectory(prefix="c3-clients-", ignore_cleanup_errors=True) as name:
        top = Path(name).resolve()
        top.chmod(0o755)
        if "--system" in level:
            use_scratch_etc(top)
        for client in clients:
            (top / client).mkdir()
            trial = Trial(client, Path(built).resolve(), Path(installed).resolve(), level, top / client)
            for what, held, detail in chain(check_calls(trial), redaction.check(trial), check_failures(trial)):
                print(f"ok     {client}: {what}" if held else f"FAILED {client}: {what}\n       {detail}", flush=True)
                failures += not held
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
