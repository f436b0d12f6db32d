"""A call to `c3 mcp`, with its sandbox, against a hook call and `c3 run`; and the server's memory over time."""
import json
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

from bench_hooks import claude_call
from measure import C3, Command, Row, Scratch

ROUNDS = 300
CALLS = 10_000
Arguments = dict[str, object]


class Server:
    def __init__(self, scratch: Scratch) -> None:
        self.process = subprocess.Popen([C3, "mcp"], cwd=scratch.project, env=scratch.env, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)

    def __enter__(self) -> "Server":
        self.ask("initialize", {"protocolVersion": "2025-11-25"})
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def ask(self, method: str, params: Arguments) -> float:
        """Seconds from the request to the whole reply. A failure ends the benchmark, as it is often fast."""
        assert self.process.stdin and self.process.stdout
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        started = time.perf_counter()
        self.process.stdin.write(line)
        self.process.stdin.flush()
        reply = self.process.stdout.readline()
        elapsed = time.perf_counter() - started
        if json.loads(reply).get("result", {"isError": True}).get("isError"):
            raise SystemExit(f"{params} gave {reply!r}")
        return elapsed

    def call(self, tool: str, arguments: Arguments) -> float:
        return self.ask("tools/call", {"name": tool, "arguments": arguments})

    def resident_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024


def ratio(what: str, server: Server, tool: str, arguments: Arguments, baseline: Command) -> Row:
    times = [(server.call(tool, arguments), baseline.run()[0]) for _ in range(ROUNDS + 1)][1:]
    measured, reference = (statistics.median(column) for column in zip(*times))
    return Row(what, measured / reference, "x", 1, f"{measured * 1000:.2f} ms against {reference * 1000:.2f} ms")


FILE_CALLS: list[tuple[str, Arguments, str]] = [
    ("read_file", {"path": "src/main.c"}, "Read"),
    ("list", {"path": "src"}, "Read"),
    ("write_file", {"path": "src/out.c", "content": "int x;\n" * 500}, "Write"),
    ("edit_file", {"path": "src/main.c", "old_string": "main", "new_string": "main"}, "Edit"),
]


def memory(server: Server) -> Row:
    """One call in ten starts a process."""
    calls: list[tuple[str, Arguments]] = [*((tool, arguments) for tool, arguments, _ in FILE_CALLS * 4),
                                          ("status", {}), ("locks", {"action": "list"}),
                                          ("shell", {"command": "cat src/main.c"}), ("search", {"pattern": "main"})]
    sizes = []
    for count in CALLS // 10, CALLS:
        for number in range(count):
            server.call(*calls[number % len(calls)])
        sizes.append(server.resident_mb())
    return Row(f"mcp: growth over {CALLS:,} calls, after the first {CALLS // 10:,}", sizes[1] - sizes[0], " MB", 1,
               f"from {sizes[0]:.1f} MB to {sizes[1]:.1f} MB")


def rows(scale: int) -> Iterator[Row]:
    with Scratch() as scratch, Server(scratch) as server:
        scratch.write(".c3/config.json", json.dumps({"access": {"deny": ["secrets/**"]}, "labels": {"private": ["crm/**"]}}))
        scratch.write("src/main.c", "int main;\n" + "int x;\n" * 500 * scale)
        for tool, arguments, own_tool in FILE_CALLS:
            hook = claude_call(scratch, own_tool, {"file_path": str(scratch.project / "src/hooked.c")})
            yield ratio(f"mcp: {tool} in its sandbox, against one hook call", server, tool, arguments, hook)
        if scale > 1:
            return
        yield ratio("mcp: shell, against c3 run -- sh -c true", server, "shell", {"command": "true"},
                    Command(scratch, [C3, "run", "--", "sh", "-c", "true"]))
        yield memory(server)
