"""What real clients send to their model when a tool, a prompt or an import would hand it a secret."""
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

import agents
from agents import call, shell, write
from model import Json
from trial import DENIED, NO_ANSWER, SECRET, Result, Trial

VALUE = SECRET.split("=")[1]
STAND_IN = "c3mask"
FILES = {
    "show.sh": "echo ran-$((6 * 7)); cat .env; exit ${1:-0}\n",
    # In one piece, as on a busy machine OpenCode's file may lack the later ones.
    "large.sh": 'echo "$(sh show.sh; seq 5000; sh show.sh; seq 40000; sh show.sh)"\n',
    "binary.sh": "printf 'a\\1b\\377\\n%s\\n' \"$(sh show.sh)\"\n",
    "notes.txt": f"ran-42 {VALUE}\n",
    "src/uses.c": 'getenv ("TOKEN");\n',
}
SERVER = Path(__file__).with_name("leaky-server.py")
SEARCH_TOOLS = {"claude": "Grep", "gemini": "grep_search", "copilot": "grep", "opencode": "grep"}
INSTRUCTIONS = {"claude": "CLAUDE.md", "gemini": "GEMINI.md", "qwen": "QWEN.md"}


def read(client: str, path: Path, line: int = 0) -> Json:
    """With @line, only a few lines from there on."""
    part = {"offset": line, "limit": 30} if line else {}
    return {"claude": call("Read", {"file_path": str(path), **part}),
            "codex": shell(client, f"cat {path}"),
            "gemini": call("read_file", {"file_path": str(path), **(part and {"start_line": line, "end_line": line + 30})}),
            "qwen": call("read_file", {"file_path": str(path), **part}),
            "copilot": call("view", {"path": str(path), **(part and {"view_range": [line, line + 30]})}),
            "opencode": call("read", {"filePath": str(path), **part})}[client]


def mcp_call(client: str, **arguments: bool) -> Json:
    if client == "codex":
        return {**call("show", arguments), "namespace": "mcp__leaky"}
    return call({"gemini": "mcp_leaky_", "copilot": "leaky-", "opencode": "leaky_"}.get(client, "mcp__leaky__") + "show",
                arguments)


def add_server(trial: Trial) -> None:
    command = [sys.executable, str(SERVER), str(trial.project / ".env")]
    if trial.client == "opencode":
        settings = trial.home / ".config/opencode/opencode.json"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(json.dumps({"mcp": {"leaky": {"type": "local", "command": command}}}))
        return
    words = {"claude": ["--scope", "user", "leaky", "--"], "gemini": ["--scope", "user", "leaky"],
             "qwen": ["--scope", "user", "leaky"]}.get(trial.client, ["leaky", "--"])
    trial.run(str(trial.installed / "node_modules/.bin" / trial.client), "mcp", "add", *words, *command)


def sent(outcome: agents.Run) -> str:
    return json.dumps(outcome.requests)


def logged(trial: Trial, op: str) -> int:
    records = map(json.loads, trial.run(str(trial.program), "audit", "--json").splitlines())
    return sum(record["op"] == op and record["detail"] == "TOKEN" for record in records)


def check_outputs(trial: Trial) -> Iterator[Result]:
    client = trial.client
    steps = {"a script's output": shell(client, "sh show.sh"),
             "binary output": shell(client, "sh binary.sh"),
             "an open file with a secret": read(client, trial.project / "notes.txt"),
             "an MCP tool's output": mcp_call(client),
             # These two spill nothing that is redacted: the middle of the output is dropped.
             **({} if client in ("codex", "gemini") else {
                 "a search of a spilled output": shell(client, "grep -A1 ran-42 <spilled>"),
                 "a read of a spilled output": read(client, Path("<spilled>"), 4990)}),
             **({} if client == "claude" else {"a failed command's output": shell(client, "sh show.sh 3")})}
    script = [shell(client, "sh large.sh"), *steps.values()]
    search = SEARCH_TOOLS.get(client)
    if search:
        script.append(call(search, {"pattern": "TOKEN", **({"output_mode": "content"} if client in ("claude", "copilot") else {})}))
    script.append(write(client, trial.project, "src/" + INSTRUCTIONS.get(client, "AGENTS.md"), "@../.env\n"))
    outcome, _ = trial.drive(script, flags=["--tools", "Bash,Read,Write,Grep"] if client == "claude" else [])

    for what, text in zip(steps, outcome.told[1:]):
        yield f"{what} is redacted", "ran-42" in text and STAND_IN in text and VALUE not in text, text
    yield "a large output is still cut", "20000\\n20001" not in sent(outcome).replace("\\\\", "\\"), ""
    if search:
        text = outcome.told[-2]
        yield "a search is narrowed", "getenv" in text and "[c3-" not in text and "key.txt" not in text, text
    yield "an import of .env is refused", DENIED in outcome.told[-1], outcome.told[-1]
    yield "the model is briefed", "c3 secrets list" in json.dumps(outcome.requests[0:3]), ""
    yield "no request held the secret", VALUE not in sent(outcome), str([text[:300] for text in outcome.told if VALUE in text])
    yield "the audit log names the key", logged(trial, "redact") >= len(steps), str(logged(trial, "redact"))


def check_failed_calls(trial: Trial) -> Iterator[Result]:
    """Where a client lets no hook replace the output."""
    if trial.client == "claude":
        for what, step in {"command": shell("claude", "sh show.sh 3"), "MCP call": mcp_call("claude", fails=True)}.items():
            before = logged(trial, "stop")
            outcome, _ = trial.drive([step], flags=["--output-format", "stream-json", "--verbose"])
            yield (f"a failed {what} with a secret ends the turn",
                   VALUE not in sent(outcome) and NO_ANSWER in outcome.told[0] and logged(trial, "stop") == before + 1
                   and "rotate the secret" in outcome.output, outcome.told[0])
    elif trial.client in ("gemini", "qwen"):
        outcome, _ = trial.drive([mcp_call(trial.client, fails=True)])
        yield "an MCP error is redacted", STAND_IN in outcome.told[0] and VALUE not in sent(outcome), outcome.told[0]
    elif trial.client == "copilot":
        outcome, _ = trial.drive([mcp_call("copilot", fails=True)])
        yield "an MCP error with a secret is logged", logged(trial, "expose") == 1, outcome.told[0]


def check_prompts(trial: Trial) -> Iterator[Result]:
    outcome, _ = trial.drive([], prompt=f"{agents.PROMPT} and explain @.env please")
    yield ("a prompt that mentions .env is not sent",
           not re.search(f"explain @|{VALUE}", sent(outcome)), outcome.output[-2000:])


def check_broken_hook(trial: Trial) -> Iterator[Result]:
    """A c3 that decides, and is killed after each call."""
    real = trial.program.with_name("real")
    trial.program.rename(real)
    trial.program.write_text(f'#!/bin/sh\n[ "$3" = wait ] || kill -KILL $$\nexec "$(dirname "$0")/real" "$@"\n')
    trial.program.chmod(0o755)
    steps = {"a command": shell(trial.client, "sh show.sh"), "a read": read(trial.client, trial.project / "notes.txt"),
             "an MCP tool": mcp_call(trial.client)}
    outcome, _ = trial.drive(list(steps.values()))
    real.replace(trial.program)
    for what, text in zip(steps, outcome.told):
        yield f"the output of {what} is withheld when c3 is killed", "ran-42" not in text and NO_ANSWER not in text, text
    yield "the model is told why", DENIED in sent(outcome) and VALUE not in sent(outcome), str(outcome.told)


def check(trial: Trial) -> Iterator[Result]:
    for name, content in FILES.items():
        (trial.project / name).write_text(content)
    subprocess.run(["git", "add", "-f", ".env", "vault", "src"], cwd=trial.project, check=True)
    add_server(trial)
    for part in (check_outputs, check_failed_calls, check_prompts, check_broken_hook):
        yield from part(trial)
