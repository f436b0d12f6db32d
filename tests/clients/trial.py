"""One real client in a scratch project, with c3's hooks installed."""
import json
import shutil
import subprocess
from pathlib import Path
from typing import Optional, Sequence

import agents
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
NO_ANSWER = "(no answer)"
Result = tuple[str, bool, str]  # What was checked, whether it held, and what to show if not.


def snapshot(project: Path) -> dict[str, bytes]:
    """Without the folders in which git, c3 and the clients keep their own state."""
    names = (path.relative_to(project) for path in project.rglob("*") if path.is_file())
    return {str(name): (project / name).read_bytes() for name in names
            if len(name.parts) == 1 or not name.parts[0].startswith(".")}


class Trial:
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

    def drive(self, calls: list[Json], sub_calls: Optional[list[Json]] = None, flags: Sequence[str] = (),
              prompt: str = agents.PROMPT) -> tuple[agents.Run, set[str]]:
        """What the model was told, with a stand-in for each answer that never came, and the files that changed."""
        before = snapshot(self.project)
        outcome = agents.run(self.client, self.installed, self.project, self.home, calls, sub_calls, flags=flags,
                             user=self.user, prompt=prompt)
        after = snapshot(self.project)
        outcome.told += [f"{NO_ANSWER}\n{outcome.output[-2000:]}"] * (len(calls) - len(outcome.told))
        return outcome, {name for name in {*before, *after} if before.get(name) != after.get(name)}
