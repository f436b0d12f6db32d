"""A hook call against the first release's, which had a fifth of the builtins: in time, and in instructions."""
import re
import sys
from dataclasses import replace
from typing import Iterator

from bench_hooks import ROUNDS, set_rules, usual_calls
from measure import Command, Row, Scratch, build_release, ratio

# c3 looks for links in the folders that builtins name, so a home that has them costs more.
DEVELOPERS_FILES = [
    ".bashrc", ".profile", ".bash_history", ".gitconfig", ".npmrc", ".ssh/id_ed25519", ".ssh/id_ed25519.pub",
    ".ssh/known_hosts", ".aws/config", ".aws/credentials", ".kube/config", ".docker/config.json", ".cargo/env",
    ".gnupg/private-keys-v1.d/a.key", ".config/gh/hosts.yml", ".config/google-chrome/Default/Cookies",
    ".config/systemd/user/a.service", ".local/bin/tool", ".local/share/keyrings/login.keyring", ".cache/pip/a",
    ".npm/_cacache/a", ".claude/.credentials.json", ".claude/settings.json", ".claude/projects/a/b.jsonl",
    ".codex/auth.json", "Documents/a.txt"]


def instructions(command: Command) -> int:
    counts = command.scratch.top / "callgrind.out"
    replace(command, argv=["valgrind", "--tool=callgrind", f"--callgrind-out-file={counts}", *command.argv]).run()
    return int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0])


def prepare(scratch: Scratch, files: list[str]) -> dict[str, Command]:
    set_rules(scratch, 10)
    for name in files:
        scratch.write(f"../{name}", "{}\n")
    return usual_calls(scratch)


def rows(scale: int) -> Iterator[Row]:
    if scale > 1:
        return
    release = build_release()
    if release is None:
        print("release: left out, as git's history here lacks the first release", file=sys.stderr)
        return
    for home, files in (("an empty home", []), ("a full home", DEVELOPERS_FILES)):
        # A home each, so that neither reads a log or leases that the other wrote.
        with Scratch() as own, Scratch() as other:
            released_calls = prepare(other, files)
            for what, call in prepare(own, files).items():
                released = replace(released_calls[what], argv=[release, *call.argv[1:]])
                row = ratio(f"release: {what}, in {home}", call, released, 1.1, ROUNDS)
                yield replace(row, note=f"{row.note}; {instructions(call) / instructions(released):.2f}x the instructions")
