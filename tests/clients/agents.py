"""The real agent clients: how to start each against the scripted model, and what it calls its tools."""
import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Sequence

from model import Json, Model

CONTENT = "written by the model\n"
KEY = "dummy-key"
PROMPT = "run script-main"
TIMEOUT_S = 240
ISOLATED = "C3_CLIENTS_ISOLATED"


def call(tool: str, args: Any) -> Json:
    return {"tool": tool, "args": args}


def patch(body: str) -> str:
    return f"*** Begin Patch\n{body}*** End Patch\n"


def write(client: str, project: Path, name: str, content: str = CONTENT) -> Json:
    path = str(project / name)
    return {"claude": call("Write", {"file_path": path, "content": content}),
            "codex": call("apply_patch", patch(f"*** Add File: {name}\n+{content}")),
            "gemini": call("write_file", {"file_path": name, "content": content}),
            "qwen": call("write_file", {"file_path": path, "content": content}),
            "copilot": call("create", {"path": path, "file_text": content}),
            "opencode": call("write", {"filePath": path, "content": content})}[client]


def shell(client: str, command: str, **more: str) -> Json:
    tool, args = {"claude": ("Bash", {"command": command}),
                  "codex": ("exec_command", {"cmd": command}),
                  "gemini": ("run_shell_command", {"command": command}),
                  "qwen": ("run_shell_command", {"command": command, "is_background": False}),
                  "copilot": ("bash", {"command": command, "description": "run"}),
                  "opencode": ("bash", {"command": command, "description": "run"})}[client]
    return call(tool, {**args, **more})


def sub_agent(client: str) -> Optional[Json]:
    """Starts one, and waits for it. Codex has none with the model that is used here."""
    task = {"description": "sub", "prompt": "run script-sub"}
    general = {**task, "subagent_type": "general-purpose", "run_in_background": False}
    return {"claude": call("Agent", general),
            "gemini": call("invoke_agent", {"agent_name": "generalist", "prompt": task["prompt"]}),
            "qwen": call("agent", general),
            "copilot": call("task", {**task, "agent_type": "general-purpose", "name": "sub", "mode": "sync"}),
            "opencode": call("task", {**task, "subagent_type": "general"})}.get(client)


def seed_home(client: str, home: Path) -> None:
    """Gemini CLI takes its way of logging in from its settings only."""
    if client == "gemini":
        (home / ".gemini").mkdir(parents=True, exist_ok=True)
        (home / ".gemini/settings.json").write_text(json.dumps({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}}, indent=2))


def launch(client: str, url: str) -> tuple[list[str], dict[str, str]]:
    """The arguments and variables for one run without a terminal, with every call approved."""
    codex_settings = ['model_provider="mock"', "check_for_update_on_startup=false", "analytics.enabled=false",
                      "features.plugins=false",
                      f'model_providers.mock={{name="mock",base_url="{url}/v1",env_key="MOCK_KEY",wire_api="responses"}}']
    opencode_settings = {"model": "mock/mock", "autoupdate": False, "share": "disabled", "provider": {"mock": {
        "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"mock": {"tool_call": True}}}}}
    return {
        "claude": (["-p", PROMPT, "--model", "sonnet", "--permission-mode", "bypassPermissions"],
                   {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY, "DISABLE_AUTOUPDATER": "1",
                    "DISABLE_TELEMETRY": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}),
        "codex": (["exec", "--skip-git-repo-check", "-m", "gpt-5.5", "--dangerously-bypass-approvals-and-sandbox",
                   *(word for setting in codex_settings for word in ("-c", setting)), PROMPT], {"MOCK_KEY": KEY}),
        "gemini": (["-m", "gemini-2.5-pro", "-p", PROMPT, "--yolo"],
                   {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true",
                    "GEMINI_TELEMETRY_ENABLED": "false"}),
        "qwen": (["--auth-type", "openai", "-p", PROMPT, "--approval-mode", "yolo"],
                 {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "mock",
                  "QWEN_TELEMETRY_ENABLED": "false", "QWEN_USAGE_STATISTICS_ENABLED": "false",
                  "QWEN_CODE_SKIP_UPDATE_CHECK_ONCE": "true"}),
        "copilot": (["-p", PROMPT, "--allow-all"],
                    {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": KEY,
                     "COPILOT_OFFLINE": "true", "COPILOT_MODEL": "mock", "COPILOT_AUTO_UPDATE": "false"}),
        "opencode": (["run", PROMPT, "--auto"],
                     {"OPENCODE_CONFIG_CONTENT": json.dumps(opencode_settings), "OPENCODE_DISABLE_AUTOUPDATE": "1",
                      "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
                      "npm_config_offline": "true"}),
    }[client]


def resume_flags(client: str) -> list[str]:
    """They make the last session go on. Codex takes a subcommand."""
    return {"codex": ["resume", "--last"], "gemini": ["--resume", "latest"]}.get(client, ["--continue"])


def isolate() -> None:
    """Starts this script again with only loopback and its own mounts, where nothing that it starts outlives it."""
    if os.getpid() == 1 and os.environ.get(ISOLATED):
        return
    os.environ[ISOLATED] = "1"
    as_root = [] if os.getuid() == 0 else ["--map-root-user"]
    script = f"PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec {shlex.join([sys.executable, '-B', *sys.argv])}"
    os.execvp("unshare", ["unshare", *as_root, "--net", "--pid", "--fork", "--kill-child", "--mount-proc",
                          "sh", "-c", script])


def base_environment(home: Path, installed: Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": f"{installed}/bin:/usr/local/bin:/usr/bin:/bin", "SHELL": "/bin/bash",
            "LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1", "DO_NOT_TRACK": "1",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus"}


@dataclass
class Run:
    told: list[str]  # What the model got back for each call.
    sub_told: list[str]
    output: str
    requests: list[Json]  # All that the model was sent.


def run(client: str, installed: Path, project: Path, home: Path, calls: list[Json],
        sub_calls: Optional[list[Json]] = None, wrapper: Sequence[str] = (), flags: Sequence[str] = (),
        user: int = 1000, resumes: bool = False, prompt: str = PROMPT) -> Run:
    """Has the model make @calls. The file system is not sandboxed, so give scratch folders.

    A sub-agent that is started with the prompt "script-sub" makes @sub_calls. The client runs as @user, who is
    mapped onto the caller: Claude Code approves nothing by itself for root.
    """
    with Model({"main": calls, **({"sub": sub_calls} if sub_calls else {})}) as model, \
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary, tempfile.TemporaryFile() as output:
        arguments, variables = launch(client, model.url)
        if resumes:
            at = arguments.index(PROMPT) if client == "codex" else len(arguments)
            arguments[at:at] = resume_flags(client)
        arguments[arguments.index(PROMPT)] = prompt
        argv = ["unshare", f"--map-user={user}", f"--map-group={user}", *wrapper,
                str(installed / "node_modules/.bin" / client), *arguments, *flags]
        try:
            subprocess.run(argv, cwd=project, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False,
                           env={**base_environment(home, installed), **variables, "PWD": str(project),
                                "TMPDIR": temporary}, timeout=TIMEOUT_S)
        except subprocess.TimeoutExpired:
            output.write(b"\n(timed out)\n")
        model.shutdown()
        output.seek(0)
        return Run(model.told.get("main", []), model.told.get("sub", []), output.read().decode(errors="replace"),
                   model.requests)
