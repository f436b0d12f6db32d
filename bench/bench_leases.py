"""What leases add to a hook call and to a run's writes, and the deck for 100 projects."""
import json
import subprocess
from pathlib import Path
from typing import Iterator, Optional

from bench_hooks import claude_call
from measure import C3, Command, Row, Scratch, peak_memory, ratio

ROUNDS = 300


def c3(scratch: Scratch, *arguments: str, cwd: Optional[Path] = None) -> None:
    subprocess.run([C3, *arguments], cwd=cwd or scratch.project, env=scratch.env, check=True, stdout=subprocess.DEVNULL)


def hook(scratch: Scratch, project: Path, name: str, status: int = 0) -> Command:
    return claude_call(scratch, "Write", {"file_path": str(project / name), "content": "x"}, status, project)


def take_leases(scratch: Scratch, count: int) -> None:
    for holder in range(count // 10):
        c3(scratch, "locks", "acquire", "--session", f"session-{holder:028}", "--intent", "Rework the parser",
           *(f"src/module{holder}/file{i}.c" for i in range(10)))


def writes(scratch: Scratch, others: int) -> Command:
    """A whole run that writes 1,000 times, beside the leases of others."""
    scratch.write(".c3/config.json", "{}")
    scratch.write("src/module0/file0.c")
    take_leases(scratch, others)
    run = [C3, "run", "--quiet", "--backend", "broker", "--", "sh", "-ec"]
    Command(scratch, [*run, "echo > src/module0/file0.c || exit 1"], status=1 if others else 0).run()
    return Command(scratch, [*run, "for i in $(seq 1000); do : > src/module0/out.o; done"])


def edit(scratch: Scratch, enabled: bool, others: int) -> Command:
    """An edit that takes a new lease each time, beside the leases of others."""
    scratch.write("src/main.c")
    scratch.write(".c3/config.json", json.dumps({"locks": {"enabled": enabled}}))
    take_leases(scratch, others)
    command = hook(scratch, scratch.project, "src/main.c")
    if enabled:
        command.run()
        held = json.loads((scratch.project / ".c3/locks.json").read_text())["locks"]
        if len(held) != others + 1:
            raise SystemExit(f"{len(held)} leases are held, not {others + 1}")
    # Also where leases are off, so that both sides start from the same caches.
    command.before = lambda: c3(scratch, "locks", "release", "--session", "bench")
    return command


def deck(scratch: Scratch, count: int) -> Command:
    """Projects, each with 5 rules, 3 leases and 10 refusals."""
    for number in range(count):
        project = scratch.home / f"project{number}"
        (project / ".c3").mkdir(parents=True)
        rules = {"deny": ["secrets/**", "*.pem"], "read_only": ["migrations/**", "*.lock"], "confirm": ["deploy/**"]}
        (project / ".c3/config.json").write_text(json.dumps({"access": rules}))
        c3(scratch, "locks", "acquire", "--session", f"session-{number}", "a.c", "b.c", "c.c", cwd=project)
        refused = hook(scratch, project, "secrets/key", 2)
        for _ in range(10):
            refused.run()
    command = Command(scratch, [C3, "deck", "--json"])
    shown = json.loads(subprocess.run(command.argv, env=scratch.env, check=True, capture_output=True).stdout)["projects"]
    if sum(len(project["locks"]) == 3 for project in shown) != count:
        raise SystemExit(f"the deck does not show the {count} projects")
    return command


def rows(scale: int) -> Iterator[Row]:
    if scale == 1:
        with Scratch() as crowded, Scratch() as alone:
            yield ratio("leases: a run's 1,000 writes beside 1,000 live ones, against beside none",
                        writes(crowded, 1000), writes(alone, 0), 1.2, 40)
    with Scratch() as off, Scratch() as alone, Scratch() as crowded:
        baseline = edit(off, False, 0)
        if scale == 1:
            yield ratio("leases: an edit that takes one, against leases off", edit(alone, True, 0), baseline, 1.15, ROUNDS)
        yield ratio(f"leases: an edit beside {1000 * scale:,} live ones, against leases off",
                    edit(crowded, True, 1000 * scale), baseline, 3 * scale, ROUNDS // scale)
        with Scratch() as many:
            count = 100 * scale
            as_json = deck(many, count)
            as_page = Command(many, [C3, "deck", "--html", str(many.top / "deck.html")])
            for form, command in ("JSON", as_json), ("a page", as_page):
                yield ratio(f"deck: {count:,} projects as {form}, against one hook call", command, baseline, 30 * scale, 30 // scale)
            yield peak_memory(f"deck: peak memory for {count:,} projects", as_page, 50)
