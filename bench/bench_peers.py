"""A hook call beside cc-safety-net's, on the same payloads. bench_sandbox.py has the sandbox's peer."""
import json
import subprocess
from typing import Iterator

from bench_hooks import redacting_calls
from measure import C3, Command, Row, Scratch, install, medians, times_faster


def rows(scale: int) -> Iterator[Row]:
    installed = install("cc-safety-net")
    peer = [f"{installed}/node_modules/.bin/cc-safety-net", "hook", "--claude-code"]
    ordinary = "; ".join(["git status --short && npm test 2>&1 | tail -n 20"] * scale)
    calls = {"an ordinary command": (ordinary, 0), "a refused `cat .env`": ("; ".join(["cat .env"] * scale), 2)}
    with Scratch() as scratch:
        scratch.write(".env")
        scratch.env["PATH"] = f"{installed}/bin:{scratch.env['PATH']}"
        for what, (command, status) in calls.items():
            payload = scratch.top / "payload"
            payload.write_text(json.dumps({"hook_event_name": "PreToolUse", "session_id": "bench", "tool_name": "Bash",
                                           "cwd": str(scratch.project), "tool_input": {"command": command}}))
            # The peer exits with 0 either way, so its answer shows that it did the same job.
            answer = subprocess.check_output(peer, input=payload.read_bytes(), cwd=scratch.project, env=scratch.env)
            if (b'"deny"' in answer) != (status != 0):
                raise SystemExit(f"cc-safety-net answered {answer!r} to {command!r}")
            own, theirs = medians([Command(scratch, [C3, "hook", "claude"], payload, status),
                                   Command(scratch, peer, payload)], 30)
            yield times_faster(f"hook: {what} x{scale}, as a share of cc-safety-net's", own, theirs, 20)
        before, after, _ = redacting_calls(scratch, scale)
        *own_times, theirs = medians([before, after, Command(scratch, peer, before.stdin)], 30)
        yield times_faster(f"hook: before a call and after it with {30 * scale} KB, as a share of cc-safety-net's",
                           sum(own_times), theirs, 10)
