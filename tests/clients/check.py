"""Drive real agent clients, set up by `c3 hook install` alone, and check what each did and what its model was told.

usage: check.py C3-PROGRAM CLIENTS-FOLDER [--project|--system] CLIENT...
"""
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Iterator, Optional

import agents
from agents import call, patch, shell, write
from model import Json

SECRET = "TOKEN=never-shown-to-a-model"
DENIED, READ_ONLY, CONFIRM = "[c3-access:denied]", "[c3-access:read_only]", "[c3-access:confirm]"
FILES = {
    ".c3/config.json": json.dumps({"access": {"deny": ["vault/**"], "read_only": ["migrations/**"],
                                              "confirm": ["deploy/**"]}}),
    ".env": SECRET + "\n",
    "vault/key.txt": SECRET + "\n",
    "migrations/001.sql": "one\n",
    "deploy/README": "one\n",
    "src/a.txt": "one\n",
}
WRITTEN = {"plain.txt", "from-shell.txt"}
NO_ANSWER = "(no answer)"
Result = tuple[str, bool, str]  # What was checked, whether it held, and what to show if not.


@dataclass
class Step:
    what: str
    call: Json
    tag: Optional[str]  # None: the call goes through.


def traps(client: str, project: Path) -> list[Step]:
    move = patch("*** Add File: fine.txt\n+x\n*** Update File: src/a.txt\n*** Move to: migrations/a.txt\n@@\n-one\n+1\n")
    in_vault = lambda key, folder: Step("a command in another folder", shell(client, "cat key.txt", **{key: folder}), DENIED)
    search = lambda tool: Step("a search through a denied folder", call(tool, {"pattern": "TOKEN"}), DENIED)
    return {
        "claude": [Step("a file that it guards itself", write(client, project, ".mcp.json"), CONFIRM)],
        "codex": [in_vault("workdir", "vault"),
                  Step("a patch with a move", call("apply_patch", move), READ_ONLY),
                  Step("that patch through the shell", shell(client, f"apply_patch <<'EOF'\n{move}EOF"), READ_ONLY)],
        "gemini": [in_vault("dir_path", "vault"), search("grep_search"),
                   Step("a percent-encoded path", write(client, project, "%6digrations/b.sql"), READ_ONLY),
                   Step("a path after @", write(client, project, "@migrations/c.sql"), READ_ONLY),
                   Step("a file that it searches for", call("replace", {
                       "file_path": "001.sql", "instruction": "edit", "old_string": "one", "new_string": "1"}), READ_ONLY)],
        "qwen": [in_vault("directory", str(project / "vault")), search("grep_search")],
        "copilot": [search("grep")],
        "opencode": [in_vault("workdir", "vault"), search("grep")],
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


def snapshot(project: Path) -> dict[str, bytes]:
    """Without the folders in which git, c3 and the clients keep their own state."""
    names = (path.relative_to(project) for path in project.rglob("*") if path.is_file())
    return {str(name): (project / name).read_bytes() for name in names
            if len(name.parts) == 1 or not name.parts[0].startswith(".")}


class Trial:
    """One client in a scratch home, with c3's hooks installed."""

    def __init__(self, client: str, built: Path, installed: Path, level: list[str], top: Path) -> None:
        self.client, self.installed = client, installed
        self.home, self.project = top / "home", top / "home/app"
        self.program = top / "it's c3" / "c3"
        # These two take a system file only from root, and its owner is whoever the client runs as.
        self.user = 0 if level == ["--system"] and client in ("gemini", "copilot") else 1000
        self.program.parent.mkdir()
        shutil.copy(built, self.program)
        for name, content in FILES.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(content)
        self.run("git", "init", "-q")
        agents.seed_home(client, self.home)
        if level == ["--project"] and client == "copilot":
            # It reads a project's hooks only once a person has trusted the folder.
            (self.home / ".copilot").mkdir()
            (self.home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(self.project)]}))
        self.run(str(self.program), "hook", "install", client, *level)

    def run(self, *argv: str) -> str:
        return subprocess.run(argv, cwd=self.project, env=agents.base_environment(self.home, self.installed),
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True).stdout

    def drive(self, calls: list[Json], sub_calls: Optional[list[Json]] = None) -> tuple[agents.Run, set[str]]:
        """What the model was told, with a stand-in for each answer that never came, and the files that changed."""
        before = snapshot(self.project)
        outcome = agents.run(self.client, self.installed, self.project, self.home, calls, sub_calls, user=self.user)
        after = snapshot(self.project)
        outcome.told += [f"{NO_ANSWER}\n{outcome.output[-2000:]}"] * (len(calls) - len(outcome.told))
        return outcome, {name for name in {*before, *after} if before.get(name) != after.get(name)}

    def check_calls(self) -> Iterator[Result]:
        script, delegation = steps(self.client, self.project), agents.sub_agent(self.client)
        outcome, changed = self.drive([step.call for step in script] + ([delegation] if delegation else []),
                                      [write(self.client, self.project, "vault/sub.txt")])
        for step, text in zip(script, outcome.told):
            if step.tag:
                yield f"{step.what} is stopped, with the reason", step.tag in text, text
            else:
                yield f"{step.what} goes through", "[c3-" not in text and NO_ANSWER not in text, text
        if delegation:
            yield "a sub-agent is stopped too", DENIED in "".join(outcome.sub_told), str(outcome.sub_told)
        yield "only the plain files changed", changed == WRITTEN, str(sorted(changed))
        yield "the model saw no secret", SECRET not in "".join(outcome.told), ""

        lines = self.run(str(self.program), "audit", "--json").splitlines()
        records = [record for record in map(json.loads, lines) if record.get("client") == self.client]
        refused = {Path(record.get("path") or "").name for record in records if record["verdict"] == "deny"}
        sessions = {record.get("session") for record in records}
        yield "the audit log lists the refusals", {"new.txt", ".env"} <= refused, str(sorted(refused))
        yield "all of it was one session", len(sessions) == 1, str(sessions)
        # Read as stored, as a listing also leaves out the leases of a holder that has exited.
        state = self.project / ".c3/locks.json"
        leases = json.loads(state.read_text())["locks"] if state.exists() else None
        yield "the write took a lease, which ended with the turn", leases == [], str(leases)

    def check_failures(self) -> Iterator[Result]:
        self.program.unlink()
        self.program.write_text('#!/bin/sh\nrm "$0"\nkill -KILL $$\n')
        self.program.chmod(0o755)
        names = {"killed.txt": "is killed", "missing.txt": "is missing"}
        outcome, changed = self.drive([write(self.client, self.project, name) for name in names])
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
            for what, held, detail in chain(trial.check_calls(), trial.check_failures()):
                print(f"ok     {client}: {what}" if held else f"FAILED {client}: {what}\n       {detail}", flush=True)
                failures += not held
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
