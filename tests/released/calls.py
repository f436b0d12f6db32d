"""Steps: command lines, and the calls that clients make to hooks and to the MCP server."""
import json
import shlex
from pathlib import Path
from typing import NamedTuple

from stage import HOME, PROJECT, Json


class Client(NamedTuple):
    user_file: str
    project_file: str
    read_tool: str
    write_tool: str
    path_key: str
    event: str = "PreToolUse"


CLIENTS = {
    "claude": Client(".claude/settings.json", ".claude/settings.json", "Read", "Write", "file_path"),
    "codex": Client(".codex/hooks.json", ".codex/hooks.json", "view_image", "mcp__files__write", "path"),
    "gemini": Client(".gemini/settings.json", ".gemini/settings.json", "read_file", "write_file", "file_path", "BeforeTool"),
    "qwen": Client(".qwen/settings.json", ".qwen/settings.json", "read_file", "write_file", "file_path"),
    "copilot": Client(".copilot/hooks/c3.json", ".github/hooks/c3.json", "view", "create", "path", "preToolUse"),
    "opencode": Client(".config/opencode/plugins/c3.js", ".opencode/plugins/c3.js", "read", "write", "filePath"),
    "cursor": Client(".cursor/hooks.json", ".cursor/hooks.json", "Read", "Write", "file_path", "preToolUse"),
}
# Calls the plugin on standard input's tool call, as OpenCode does.
PLUGIN_HOST = ('const call = JSON.parse(fs.readFileSync(0)); import("data:text/javascript;base64," + '
               'fs.readFileSync(process.argv[1], "base64")).then((plugin) => plugin.C3(call))'
               '.then((hooks) => hooks["tool.execute.before"](call.input, call.output))'
               '.catch((error) => { console.error(error.message); process.exit(2); })')


def step(run: str, status: int = 0, **more: Json) -> Json:
    """`status` is what the release must end with. stage.run() and answers.answer() read the other members."""
    return {"run": run, "status": status, **more}


def payload(name: str, tool: str, arguments: Json, session: str) -> str:
    call = {"session_id": session, "cwd": PROJECT, "hook_event_name": CLIENTS[name].event, "tool_name": tool, "tool_input": arguments}
    return json.dumps({
        "copilot": {"sessionId": session, "cwd": PROJECT, "toolName": tool, "toolArgs": arguments},
        "opencode": {"directory": PROJECT, "input": {"tool": tool, "sessionID": session}, "output": {"args": arguments}},
        "cursor": {**call, "conversation_id": session, "cursor_version": "2", "workspace_roots": [PROJECT]},
    }.get(name, call))


def hook(name: str, op: str, path: str, status: int, session: str = "newcomer", run: str = "") -> Json:
    client = CLIENTS[name]
    tool = client.read_tool if op == "read" else client.write_tool
    return step(run or f"c3 hook {name}", status, input=payload(name, tool, {client.path_key: path}, session))


def shell_hook(text: str, status: int, session: str) -> Json:
    return step("c3 hook codex", status, input=payload("codex", "Bash", {"command": text}, session))


def registered_command(name: str, level: str) -> str:
    """What the client runs before a tool call, by its settings."""
    client = CLIENTS[name]
    file = Path(HOME, client.user_file) if level == "user" else Path(PROJECT, client.project_file)
    if name == "opencode":
        return shlex.join(["node", "-e", PLUGIN_HOST, str(file)])
    entry = json.loads(file.read_text())["hooks"][client.event][-1]
    entry = entry.get("hooks", [entry])[0]
    return entry.get("command") or entry["bash"]


def mcp(*requests: tuple[str, Json], loose: tuple[str, ...] = ()) -> Json:
    """One conversation with the server. A name without a slash is that of a tool."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    calls = [("initialize", hello), *((name, given) if "/" in name else ("tools/call", {"name": name, "arguments": given})
                                      for name, given in requests)]
    lines = [json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"
             for number, (method, params) in enumerate(calls)]
    return step("c3 mcp", input="".join(lines), needs_sandbox=True, loose=loose)
