"""A hook call: against a program that does nothing, with many rules, from client to client, and after a call."""
import json
import re
import subprocess
from pathlib import Path
from typing import Any, Iterator, Optional

from bench_secrets import write_env
from measure import C3, Command, Row, Scratch, medians, peak_memory, ratio

ROUNDS = 600
HERE = Path(__file__).resolve().parent
PAYLOADS = HERE.parent / "tests/hooks/payloads"
# The same job in each client's own words: `echo x > out.txt`, and writing new.txt.
COMMANDS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "qwen": "run_shell_command",
            "copilot": "bash", "opencode": "bash"}
WRITES = {"claude": "Write", "codex": "apply_patch", "gemini": "write_file", "qwen": "write_file",
          "copilot": "create", "opencode": "write"}


def empty_program(scratch: Scratch) -> Command:
    libraries = re.findall(r"NEEDED.*\[(.*)\]", subprocess.check_output(["readelf", "-d", C3], text=True))
    program = str(scratch.top / "empty")
    subprocess.run(["cc", "-O2", HERE / "empty.c", "-o", program, "-Wl,--no-as-needed",
                    *(f"-l:{name}" for name in libraries)], check=True)
    return Command(scratch, [program])


def captured(scratch: Scratch, client: str, name: str) -> dict[str, Any]:
    """All as one session, so that no client is refused for another's lease."""
    text = (PAYLOADS / client / f"{name}.json").read_text().replace("/home/dev", str(scratch.home))
    return json.loads(re.sub(r'("session_?id"):"[^"]*"', r'\1:"bench"', text, flags=re.IGNORECASE))


def hook(scratch: Scratch, client: str, payload: dict[str, Any], status: int = 0) -> Command:
    file = scratch.top / f"payload-{len(list(scratch.top.iterdir()))}"
    file.write_text(json.dumps(payload))
    return Command(scratch, [C3, "hook", client], file, status)


def claude_call(scratch: Scratch, tool: str, arguments: dict[str, str], status: int = 0,
                cwd: Optional[Path] = None) -> Command:
    return hook(scratch, "claude", {"session_id": "bench", "cwd": str(cwd or scratch.project),
                                    "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}, status)


def set_rules(scratch: Scratch, count: int) -> None:
    shapes = ["area{}/**", "*.ext{}", "src/part{}/*.gen.c", "**/cache{}/**", "docs/{{a,b}}{}.md"]
    globs = [shapes[i % len(shapes)].format(i) for i in range(count)]
    scratch.write("src/a.txt")
    scratch.write(".c3/config.json", json.dumps({"access": {"deny": globs[::2], "read_only": globs[1::2]}}, indent=2))


def usual_calls(scratch: Scratch) -> dict[str, Command]:
    write = captured(scratch, "claude", "Write")
    return {"an allowed read": hook(scratch, "claude", captured(scratch, "claude", "Read")),
            "a refused write, logged": hook(scratch, "claude", {**write, "tool_input": {"file_path": ".env"}}, 2),
            "an allowed write, logged and leased": hook(scratch, "claude", write),
            "a shell command that writes, logged": hook(scratch, "claude", captured(scratch, "claude", "Bash"))}


def redacting_calls(scratch: Scratch, scale: int) -> tuple[Command, Command, Command]:
    """Before a test run, after it with 30 KB of output, and after it with a secret in that output."""
    secret = write_env(scratch, 10)
    scratch.write("../.aws/credentials", "[default]\naws_secret_access_key = wJalrXUtn7FEMIK7MDENGbPxRfi0CYdummy\n")
    lines = "".join(f"ok {i} - parses the header of message {i} (3 ms)\n" for i in range(1000 * scale))[:30000 * scale]
    before = {**captured(scratch, "claude", "Bash"), "tool_input": {"command": "npm test"}}
    after = [hook(scratch, "claude", {**before, "hook_event_name": "PostToolUse",
                                      "tool_response": {"stdout": text, "stderr": ""}}) for text in (lines, lines + secret)]
    for command, is_redacted in zip(after, (False, True)):
        reply = subprocess.run(command.argv, input=command.stdin and command.stdin.read_bytes(), env=scratch.env,
                               capture_output=True, check=True).stdout
        if (b"c3mask" in reply) != is_redacted or secret.encode() in reply:
            raise SystemExit(f"the hook after a call answered {reply[:200]!r}")
    return hook(scratch, "claude", before), after[0], after[1]


def redaction_rows(scale: int) -> Iterator[Row]:
    with Scratch() as scratch:
        scratch.fill(100 * scale)
        before, clean, leaking = redacting_calls(scratch, scale)
        what = f"hook: after a call with {30 * scale} KB of output and {100 * scale:,} files"
        yield ratio(f"{what}, against the hook before it", clean, before, 1.5 * scale, ROUNDS // scale)
        yield ratio(f"{what}, which holds a secret and is logged", leaking, before, 1.5 * scale, ROUNDS // scale)


def slowest_client(scratch: Scratch, what: str, names: dict[str, str], cursor_tool: str) -> Row:
    payloads = {client: captured(scratch, client, name) for client, name in names.items()}
    payloads["cursor"] = {**payloads["claude"], "cursor_version": "2", "tool_name": cursor_tool,
                          "hook_event_name": "preToolUse"}
    times = dict(zip(payloads, medians([hook(scratch, *pair) for pair in payloads.items()], ROUNDS // 2)))
    reference = times.pop("claude")
    slowest = max(times, key=lambda client: times[client])
    return Row(f"hook: the slowest client against Claude Code, {what}", times[slowest] / reference, "x", 1.1, slowest)


def rows(scale: int) -> Iterator[Row]:
    yield from redaction_rows(scale)
    with Scratch() as few, Scratch() as many:
        set_rules(few, 10)
        set_rules(many, 1000 * scale)
        empty = empty_program(few)
        write = captured(few, "claude", "Write")
        yield ratio(f"hook: {1000 * scale:,} rules against 10", hook(many, "claude", captured(many, "claude", "Write")),
                    hook(few, "claude", write), 2 * scale, ROUNDS // scale)
        if scale > 1:
            return
        for what, call in usual_calls(few).items():
            yield ratio(f"hook: {what}, against an empty program", call, empty, 1.25, ROUNDS)
        yield peak_memory("hook: peak memory of an allowed write", hook(few, "claude", write), 10)
        yield slowest_client(few, "for a write", WRITES, "Write")
        yield slowest_client(few, "for a command", COMMANDS, "Shell")
