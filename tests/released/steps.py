"""What a release is asked about the things that it has stored. Each function is a test, and they run in order in one home.

Only a recording reads this file. A replay takes its steps from the release's answers.jsonl.
"""
import json
from collections.abc import Iterator

from calls import CLIENTS, hook, mcp, registered_command, shell_hook, step
from stage import PROJECT, Json
from storing import UNKNOWN_COMMAND, request_id

Steps = Iterator[Json]
SCOPES = "system", "global", "project"
EVERY_CLIENT = " ".join(CLIENTS)


def in_each_scope(*endings: str) -> str:
    return " ".join(scope + ending for scope in SCOPES for ending in endings)


def without(command: str, parts: str) -> str:
    """Takes out of a command's JSON the parts that depend on the machine."""
    return f"{command} >/tmp/whole.json && jq -c 'del({parts})' /tmp/whole.json"


def audit_log() -> Steps:
    yield step("c3 audit verify --json")
    yield step("c3 audit --json | diff - ~/.c3/audit/*.jsonl")
    yield step("c3 audit --json --since 2020-01-01 --verdict deny --rule '.env*' --session reader --client claude --here -n 1")
    yield step("c3 access stats --json --since 2020-01-01 --here")
    yield hook("claude", "read", ".env", 2, "appender")
    yield step("c3 audit --json --limit 1", loose=["hash"])
    yield step("c3 audit verify --json", loose=["hash", "last_hash"])


def configs() -> Steps:
    yield step("c3 access validate --json")
    yield step("c3 access validate --strict", 1)
    yield step("c3 access list --json")
    yield step(f"c3 access check --json {in_each_scope('.secret', '-a.key', '-open.key', '.csv', '.lock')} added.pem", 1)
    yield step(f"c3 access check --json --op write {in_each_scope('.lock')} added.txt ralon.txt", 1)
    yield step(f"c3 access check --json --op create {in_each_scope('.deploy')}", 3)
    yield step("c3 access check --json --op delete --stdin --expect deny", input=".env\n.git/HEAD\n")
    yield step("c3 access check --json --command 'cat README.md .env'", 1)
    yield step(f"cd / && c3 access check --json --path {PROJECT} README.md")
    for verb in "add", "remove":
        yield step(f"c3 access {verb} later.txt --json --kind confirm --global", typed="")
    yield step("c3 access remove added.txt --json --kind read_only", 1)


def attestations() -> Steps:
    yield step("c3 access builtin list --json")
    yield step("c3 access check --json ~/.aws/credentials .env.test")
    yield step("c3 access check --json ~/.ssh/id_ed25519", 3)
    yield step("c3 access check --json .env ~/.git-credentials", 1)
    yield hook("claude", "read", ".env.test", 0)
    yield step("c3 access builtin disable '~/.git-credentials' --json", 1, typed="~/.git-credentials")
    yield step("c3 access builtin enable '**/.env*' --only .env.test --json")
    yield step("c3 access check .env.test", 1)
    yield step("c3 access builtin disable '**/.env*' --only .env.test --for 1h --json", typed="**/.env*")


def requests() -> Steps:
    yield step("c3 requests list --json")
    for session, status in ("approved", 0), ("denied", 2), ("waiting", 2):
        yield shell_hook("touch project.deploy", status, session)
    yield shell_hook(UNKNOWN_COMMAND, 0, "unknown")
    # Asking again has filed nothing new.
    yield step("c3 requests list --json | jq -r '.requests[].id'", text="exact")
    yield step(f"c3 requests approve {request_id('waiting')}", 1)
    yield step(f"c3 requests approve {request_id('waiting')} --json", typed="")
    yield shell_hook("touch project.deploy", 0, "waiting")
    yield step(f"c3 requests deny {request_id('approved')} --json")
    yield shell_hook("touch project.deploy", 2, "approved")
    yield step("c3 requests deny 00000000 --json", 1)


def deck() -> Steps:
    # Its refusals are those of the last week, so their numbers depend on the age of the recording.
    yield step("c3 deck --json", loose=["total", "by_rule", "by_lease", "prev", "hash", "seq"])
    yield step("c3 deck --html /tmp/deck.html && test -s /tmp/deck.html")


def leases() -> Steps:
    yield step("c3 locks list --json --session holder")
    for path in "src/held.c", "docs/guide.md", "src/edited.c":
        yield hook("claude", "write", path, 2)
    yield hook("claude", "write", "src/Held.c", 0, "holder")
    yield hook("claude", "write", "src/forced.c", 2, "loser")
    yield step("c3 locks acquire src/Held.c --json --session other", 1)
    yield step("c3 locks verify src/Held.c --token 2 --json --session holder")
    yield step("c3 locks verify src/Held.c --token 99 --json --session holder", 1)
    yield step("c3 locks renew docs --intent Later --ttl 2h --json --session holder")
    yield step("c3 locks acquire src/new.c --json --session other")
    yield step("jq '.locks[] | select(.relpath == \"src/new.c\") | .expires_at - .acquired_at | round' .c3/locks.json", text="exact")
    # The end of a turn finds the project by a note in the home.
    yield step("c3 hook claude", input=json.dumps({"session_id": "editor", "cwd": "/", "hook_event_name": "Stop"}))
    yield step("c3 locks release --json --session holder")
    yield step("c3 locks sweep --json --session other")
    yield step("c3 locks force-release src/new.c", 1)
    yield step("c3 locks list --json --session other")


def hook_replies() -> Steps:
    for name in CLIENTS:
        yield hook(name, "write", "project.deploy", 0 if name in ("claude", "qwen", "copilot") else 2)
    yield step("c3 hook claude", 2, input="{")


def registrations() -> Steps:
    yield step(f"c3 hook status {EVERY_CLIENT} --json")
    for name in CLIENTS:
        for level in "user", "project":
            for path, status in (".env", 2), ("README.md", 0):
                yield hook(name, "read", path, status, run=registered_command(name, level))
    yield step(without("c3 doctor --json", '.checks[] | select(.check == "sandbox")'))


def library() -> Steps:
    library = "/opt/c3/lib/libc3guard.so"
    yield step(f"nm --dynamic --defined-only {library} | grep -o ' c3_.*'", text="lines")
    yield step(f"readelf --dynamic {library} | grep -o 'soname.*'", text="exact")
    yield step("mkdir /tmp/c3 && cp /opt/fixtures/guard.h.txt /tmp/c3/guard.h")
    compiler = "cc $CFLAGS -I/tmp -L/opt/c3/lib -Wl,-rpath,/opt/c3/lib -xc"
    yield step(f"{compiler} /opt/fixtures/may-write.c.txt -lc3guard -o /tmp/may-write")
    yield step("/tmp/may-write README.md", text="exact")
    yield step("/tmp/may-write .env README.md project.lock project.deploy >/tmp/printed", 1)
    # What follows a refusal's tag is a sentence, which may be worded anew.
    yield step("sed 's/] .*/]/' /tmp/printed", text="exact")
    yield step(f"{compiler} - -lc3guard -o /tmp/every-call && /tmp/every-call", input=EVERY_CALL, text="exact")


# The example leaves out some functions, and most values of the two enums.
EVERY_CALL = r"""#include <c3/guard.h>
#include <stdio.h>
int main (void) {
  const char *paths[] = { "README.md", "global.secret", "project.lock", "system.deploy" };
  C3Guard *guard = c3_guard_open (".");
  for (int i = 0; i < 4; i++)
    for (C3Op op = C3_OP_READ; op <= C3_OP_DELETE; op++) {
      C3Decision *decision = c3_guard_check (guard, op, paths[i]);
      printf ("%s %d: %d %s %s\n", paths[i], op, c3_decision_get_verdict (decision),
              c3_decision_get_rule (decision) ?: "-", c3_decision_get_scope (decision) ?: "-");
      c3_decision_free (decision);
    }
  c3_guard_close (guard);
}
"""


def labels() -> Steps:
    yield mcp(("status", {}), loose=("session", "sandbox"))
    yield step("c3 mcp reset", typed="", needs_sandbox=True)
    yield step(f"touch {in_each_scope('.private', '.mail')}", needs_sandbox=True)
    yield mcp(*(("read_file", {"path": path}) for path in in_each_scope(".private", ".mail").split()), loose=("text",))


def mcp_tools() -> Steps:
    yield mcp(("tools/list", {}), ("write_file", {"path": "note.txt", "content": "one\n"}),
              ("edit_file", {"path": "note.txt", "old_string": "one", "new_string": "two", "replace_all": True}),
              ("read_file", {"path": ".env"}), ("list", {"path": "."}), ("search", {"pattern": "two", "glob": "*.txt"}),
              ("locks", {"action": "list"}), ("no_such_tool", {}), ("no/method", {}), loose=("text", "session_id"))
    yield mcp(("shell", {"command": "exit 3"}), loose=("text",))


def runs() -> Steps:
    plan = "c3 plan --json --backend broker --write /tmp/more --allow-read .env --env EXTRA -- claude"
    yield step(without(f"SYSTEM_SETTING=1 GLOBAL_SETTING=1 EXTRA=1 {plan}",
                       '.gaps[], ((.writable[], .sockets[]) | select(.kind != "grant" and .kind != "project"))'), needs_sandbox=True)
    for run, status in (("c3 run -q --no-network -- sh -c 'exit 7'", 7), ("c3 run -- cat .env", 1),
                        ("c3 run --allow-read .env -- cat .env", 0), ("c3 run --timeout 1s -- sleep 60", 124),
                        ("c3 run --no-such-flag -- true", 125), ("c3 run -- ./README.md", 126), ("c3 run -- no-such-program", 127)):
        yield step(run, status, needs_sandbox=True)


def installing_again() -> Steps:
    files = " ".join(f"~/{client.user_file} {client.project_file}" for client in CLIENTS.values())
    yield step(f"c3 hook install {EVERY_CLIENT} --system --print --json", loose=["content"])
    yield step("cp -a ~ /tmp/as-stored")
    for flag in "", " --project":
        yield step(f"c3 hook uninstall {EVERY_CLIENT} --json{flag}", typed="")
    yield step(f"cat {files} ~/.codex/config.toml 2>/dev/null", 1, text="exact")
    yield step("cp -a /tmp/as-stored/. ~")
    for flag in "", " --project":
        yield step(f"c3 hook install {EVERY_CLIENT}{flag}")
    yield step(f"c3 hook status {EVERY_CLIENT} --json")
    # No entry of the release may be left beside the new ones.
    yield step(f"grep -c 'hook [a-z]* .*exit 2' {files}", text="exact")


def other_commands() -> Steps:
    yield step("mkdir ~/new && touch ~/new/server.pem")
    yield step("c3 init claude --project --json --path ~/new")
    for run, status in ("c3 version", 0), ("c3 help", 0), ("c3 install", 1), ("c3", 2), ("c3 audit --no-such-flag --help", 2):
        yield step(run, status)
    yield step("c3 audit --json --verdict maybe", 2)
    yield step("echo '{' >~/new/.c3/config.json")
    for command in "access check README.md", "access validate":
        yield step(f"c3 {command} --json --path ~/new", 2)
    yield step("sed -i 2s/policy/edited/ ~/.c3/audit/*.jsonl && c3 audit verify --json", 1, loose=["hash", "last_hash", "last_seq", "records"])


# A build without the sandbox leaves steps out, so no step of another test may depend on the three that have them.
TESTS = (audit_log, configs, attestations, requests, deck, leases, hook_replies, registrations, library, labels, mcp_tools,
         runs, installing_again, other_commands)
