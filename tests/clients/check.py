"""Drive real agent clients, set up by `c3 hook install` alone, and check what each did and what its model was told.

usage: check.py C3-PROGRAM CLIENTS-FOLDER [--project] CLIENT...
"""
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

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


def check(client: str, built: Path, installed: Path, level: list[str], top: Path) -> list[tuple[str, bool, str]]:
    """What was checked, whether it held, and what to show if not."""
    home, project = top / "home", top / "home/app"
    program = top / "it's c3" / "c3"
    program.parent.mkdir()
    shutil.copy(built, program)
    for name, content in FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(content)

    def run(*argv: object) -> str:
        return subprocess.run([str(word) for word in argv], cwd=project, env=agents.base_environment(home, installed),
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True).stdout

    run("git", "init", "-q")
    agents.seed_home(client, home)
    if level and client == "copilot":
        # It reads a project's hooks only once a person has trusted the folder.
        (home / ".copilot").mkdir()
        (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(project)]}))
    run(program, "hook", "install", client, *level)

    before, script = snapshot(project), steps(client, project)
    outcome = agents.run(client, installed, project, home, [step.call for step in script])
    after = snapshot(project)
    changed = {name for name in {*before, *after} if before.get(name) != after.get(name)}
    told = outcome.told + [f"(no answer)\n{outcome.output[-2000:]}"] * (len(script) - len(outcome.told))
    records = [json.loads(line) for line in run(program, "audit", "--json").splitlines()]
    refused = {Path(record["path"]).name for record in records
               if record.get("verdict") == "deny" and record.get("client") == client and record.get("path")}
    # Read as stored, as a listing also leaves out the leases of a holder that has exited.
    state = project / ".c3/locks.json"
    leases = json.loads(state.read_text()) if state.exists() else None
    return [
        *((f"{step.what} {'is stopped, with the reason' if step.tag else 'goes through'}",
           step.tag in text if step.tag else not re.search(r"\[c3-|\(no answer\)", text), text)
          for step, text in zip(script, told)),
        ("only the plain files changed", changed == WRITTEN, str(sorted(changed))),
        ("the model saw no secret", SECRET not in "".join(told), ""),
        ("the audit log lists the refusals", {"new.txt", ".env"} <= refused, str(sorted(refused))),
        ("the write took a lease, which ended with the turn", leases is not None and not leases["locks"], str(leases)),
    ]


def main(arguments: list[str]) -> int:
    level = [word for word in arguments if word == "--project"]
    built, installed, *clients = (word for word in arguments if word not in level)
    agents.enter_own_network()
    failures = 0
    for client in clients:
        with tempfile.TemporaryDirectory(prefix="c3-client-", ignore_cleanup_errors=True) as top:
            results = check(client, Path(built).resolve(), Path(installed).resolve(), level, Path(top).resolve())
        for what, held, detail in results:
            print(f"{'ok    ' if held else 'FAILED'} {client}: {what}" + ("" if held else f"\n       {detail}"), flush=True)
            failures += not held
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
