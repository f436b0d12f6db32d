"""How a release comes to store something of each kind."""
import json
from collections.abc import Iterator

import stage
from calls import CLIENTS, hook, mcp, shell_hook, step
from stage import Json

UNKNOWN_COMMAND = 'echo "never closed'


def config(scope: str, **more: Json) -> str:
    """Each key that all scopes may have, with globs that name the scope."""
    access = {"deny": [f"{scope}.secret", {"glob": f"{scope}-*.key", "except": [f"{scope}-open.key"]}],
              "read_only": [f"{scope}.lock"], "confirm": [f"{scope}.deploy"], "mask": [{"glob": f"{scope}.csv"}],
              **more.pop("access", {})}
    labels = {"private": [f"{scope}.private"], "untrusted": [f"{scope}.mail"]}
    return json.dumps({"access": access, "labels": labels, **more}) + "\n"


def sandbox(scope: str) -> Json:
    return {"writable": [f"~/{scope}-data"], "env": [f"{scope.upper()}_SETTING"], "sockets": [f"/run/{scope}.sock"],
            "hosts": [f"{scope}.example.com", f"dropped.{scope}.example.com"]}


def write_files() -> None:
    stage.write("/etc/c3/config.json", config(
        "system", access={"builtin_mode": {"~/.git-credentials": "deny"}}, audit={"max_mb": 64}, sandbox=sandbox("system"),
        locks={"enabled": False, "default_ttl_s": 100}))
    stage.write("~/.c3/config.json", config(
        "global", audit={"max_mb": 32, "journal": False}, sandbox=sandbox("global"), locks={"enabled": True, "default_ttl_s": 2000}))
    stage.write(".c3/config.json", config(
        "project", sandbox={"hosts": ["system.example.com", "global.example.com"]}, locks={"default_ttl_s": 3000}, other_tool=1))
    stage.write("agent.lock", "version: 1\nprotect:\n  - ralon.txt\n")
    stage.write(".git/HEAD", "ref: refs/heads/main\n")
    stage.write("~/.claude/settings.json", '{"model": "mine"}\n')
    stage.write("~/.gemini/trustedFolders.json", json.dumps({stage.PROJECT: "TRUST_FOLDER"}))
    stage.write("~/.copilot/config.json", json.dumps({"trustedFolders": [stage.PROJECT]}))
    for name in ".env", ".env.test":
        stage.write(name, "API_TOKEN=dummy-value\n")
    for name in "README.md", "~/system-data/kept", "~/global-data/kept", "project.secret", "project.private", "project.mail":
        stage.write(name, "text\n")


def steps() -> Iterator[Json]:
    write_files()
    yield step("c3 access add added.txt --kind read_only")
    yield step("c3 access add added.pem --kind deny --global")
    yield step(f"c3 hook install {' '.join(CLIENTS)}")
    yield step(f"c3 hook install {' '.join(CLIENTS)} --project --program c3", typed="")

    for glob, flags in (("~/.aws/credentials", ""), ("**/.env*", "--only .env.test --for 1h"), ("~/.ssh/*", "--ask")):
        yield step(f"c3 access builtin disable '{glob}' {flags}", typed=glob)

    for session, verb in ("approved", "approve"), ("denied", "deny"), ("waiting", ""), ("unknown", "approve"):
        yield shell_hook(UNKNOWN_COMMAND if session == "unknown" else "touch project.deploy", 2, session)
        if verb:
            yield step(f"c3 requests {verb} {request_id(session)}", typed="")

    yield step("c3 locks acquire src/Held.c docs --intent 'Rework the login' --ttl 1h --session holder")
    yield hook("claude", "write", "src/edited.c", 0, "editor")
    yield step("c3 locks acquire src/forced.c --session loser")
    yield step("c3 locks force-release src/forced.c", typed="src/forced.c")

    yield hook("claude", "read", ".env", 2, "reader")
    yield step("c3 run -- cat .env", 1)
    yield mcp(("read_file", {"path": "project.private"}), ("read_file", {"path": "project.mail"}))


def request_id(session: str) -> str:
    requests = json.loads(stage.run(step("c3 requests list --json")).stdout)["requests"]
    return next(request["id"] for request in requests if request["session"] == session)
