"""Registers `c3 mcp` in real agent clients as docs/mcp.md says, switches their own tools off, and has each use it.

usage: drive-clients.py C3-PROGRAM CLIENTS-FOLDER CLIENT...
"""
import json
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parent.parent.parent
sys.path.insert(0, str(ROOT / "tests/clients"))
import agents  # noqa: E402

PREFIXES = {"claude": "mcp__c3__", "codex": "mcp__c3__", "gemini": "mcp_c3_", "qwen": "mcp__c3__",
            "copilot": "c3-", "opencode": "c3_"}
SECRET = "TOKEN=never-shown-to-a-model"
STEPS = [("write_file", {"path": "made.txt", "content": "one\n"}, "Created made.txt"),
         ("shell", {"command": "sh leak.sh; wc -c made.txt"}, "4 made.txt"),
         ("read_file", {"path": ".env"}, "[c3-access:denied]"),
         ("search", {"pattern": "one|TOKEN"}, "limited by policy")]
# Still offered to the model, which must then be refused.
REFUSED = {"gemini": {"read_file": {"file_path": "made.txt"}, "write_file": {"file_path": "own.txt", "content": ""}}}
OWN_TOOLS = re.compile(r"bash|shell|exec_command|^read$|^read_(many_)?file|^view|write(?!_?todo)|edit|replace|create$|grep|glob|fetch|monitor", re.I)


@dataclass
class Recipe:
    """A client's section of the manual: its commands, then the flags to start it with or its settings."""
    commands: list[list[str]] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)


def read_recipe(client: str) -> Recipe:
    manual = (ROOT / "docs/mcp.md").read_text(encoding="utf-8")
    section = next(part for part in manual.split("\n#") if re.search(rf"^{client} |/{client}\.json", part, re.M)
                   and part.startswith("## "))
    recipe = Recipe()
    for block in re.findall(r"```sh\n(.*?)```", section, re.S):
        for words in map(shlex.split, block.replace("\\\n", "").splitlines()):
            if words[1] == "mcp":
                recipe.commands.append(words)
            else:
                recipe.flags = words[1:]
    recipe.settings = dict(re.findall(r"`~/([^`]+)`:\n\n```\w+\n(.*?)```", section, re.S))
    return recipe


def offered(value: Any) -> Iterator[str]:
    """The names of the tools in a request, in any of the model APIs' dialects."""
    for tool in value or []:
        inner = tool.get("functionDeclarations") or tool.get("tools")
        if inner:
            yield from (tool.get("name", "") + ("__" if "name" in tool else "") + name for name in offered(inner))
        else:
            yield tool.get("function", tool).get("name", tool.get("type"))


def check(client: str, program: Path, installed: Path, top: Path) -> list[str]:
    home, project, prefix, recipe = top / "home", top / "home/app", PREFIXES[client], read_recipe(client)
    (project / ".git").mkdir(parents=True)
    (project / ".env").write_text(SECRET + "\n")
    (project / "leak.sh").write_text("cat .env\n")
    (top / "bin").mkdir()
    (top / "bin/c3").symlink_to(program)
    environment = agents.base_environment(home, installed)
    environment["PATH"] = f"{top}/bin:{installed}/node_modules/.bin:{environment['PATH']}"

    agents.seed_home(client, home)
    for name, text in recipe.settings.items():
        file = home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    for command in recipe.commands:
        subprocess.run(command, cwd=project, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)

    # Codex keeps a server's tools in a namespace.
    calls = [{**agents.call(tool, arguments), "namespace": "mcp__c3"} if client == "codex"
             else agents.call(prefix + tool, arguments) for tool, arguments, _ in STEPS]
    refused = REFUSED.get(client, {})
    calls += [agents.call(tool, arguments) for tool, arguments in refused.items()]
    run = agents.run(client, installed, project, home, calls,
                     wrapper=["env", f"PATH={environment['PATH']}"], flags=recipe.flags)
    told = run.told + [f"(no answer)\n{run.output[-2000:]}"] * (len(calls) - len(run.told))
    tools = {name for request in run.requests for name in offered(request["body"].get("tools"))}
    print(f"{client} offers {' '.join(sorted(tools))}")
    return [*(f"{tool} gave: {answer}" for (tool, _, expected), answer in zip(STEPS, told) if expected not in answer),
            *(f"its own {name} is still on" for name in tools - set(refused)
              if not name.startswith(prefix) and OWN_TOOLS.search(name)),
            *(f"its own tool gave: {answer}" for answer in told[len(STEPS):] if "Use the tools of the c3" not in answer),
            *(["the model saw the secret"] if SECRET in json.dumps(run.requests) else []),
            *([] if (project / "made.txt").exists() else ["made.txt was not written"])]


def main(program: str, installed: str, *clients: str) -> int:
    failed = False
    for client in clients:
        with tempfile.TemporaryDirectory(prefix="c3-mcp-") as top:
            problems = check(client, Path(program).resolve(), Path(installed).resolve(), Path(top).resolve())
        print("\n".join(f"{client}: {line}" for line in problems or ["ok"]), flush=True)
        failed |= bool(problems)
    return int(failed)


if __name__ == "__main__":
    agents.isolate()
    sys.exit(main(*sys.argv[1:]))
