"""Many paths through `access check --stdin`, beside git's matcher with the same rules, and what `extends` costs a hook."""
import json
import random
from typing import Iterator

from bench_hooks import ROUNDS, captured, hook
from measure import C3, Command, Row, Scratch, peak_memory, ratio

WORDS = "api app auth build cache core data db docs lib model net page test ui util view web".split()
ENDINGS = "c h js ts py md json yml".split()


def rules(count: int) -> list[str]:
    shapes = ["*.key{}", "vault{}/**", "**/private{}/*.json", "src/*/gen{}_*.c", "dump{}-[0-9]*.sql"]
    return [shapes[i % len(shapes)].format(i) for i in range(count)]


def check_paths(scratch: Scratch, count: int) -> tuple[Command, Command]:
    """A project's worth of folders that exist, with about twenty files each. One path in fifty is denied."""
    draw = random.Random(1)
    folders = ["/".join(["src", *draw.choices(WORDS, k=draw.randint(1, 4))]) for _ in range(count // 20)]
    for folder in folders:
        (scratch.project / folder).mkdir(parents=True, exist_ok=True)
    paths = sorted(f"{draw.choice(folders)}/{draw.choice(WORDS)}{i}.{'key5' if i % 50 == 0 else draw.choice(ENDINGS)}"
                   for i in range(count))
    listing = scratch.top / f"paths-{count}"
    listing.write_text("\n".join(paths) + "\n")
    return (Command(scratch, [C3, "access", "check", "--stdin"], listing, status=1),
            Command(scratch, ["git", "check-ignore", "--stdin", "--verbose", "--non-matching"], listing))


def extending() -> Iterator[Row]:
    """Three configs and two ignore files of ten rules each, against a config with ten rules and no `extends`."""
    with Scratch() as plain, Scratch() as extended:
        names = ["policy/company.json", "policy/team.json", "policy/service.json", ".cursorignore", ".aiexclude"]
        own, *shares = (rules(60)[start:start + 10] for start in range(0, 60, 10))
        for name, share in zip(names, shares):
            extended.write(name, json.dumps({"access": {"deny": share}}) if name.endswith(".json")
                           else "\n".join([*share, "!keep.key"]) + "\n")
        for scratch, extends in ((plain, {}), (extended, {"extends": [f"../{name}" for name in names]})):
            scratch.write("src/a.txt")
            scratch.write(".c3/config.json", json.dumps({"access": {"deny": own, **extends}}))
        for what, call in (("an allowed read", "Read"), ("a shell command that writes", "Bash")):
            many, none = (hook(scratch, "claude", captured(scratch, "claude", call)) for scratch in (extended, plain))
            yield ratio(f"hook: five extended files against none, {what}", many, none, 1.15, ROUNDS)


def rows(scale: int) -> Iterator[Row]:
    with Scratch() as scratch:
        scratch.write(".c3/config.json", json.dumps({"access": {"deny": rules(100)}}))
        scratch.write(".gitignore", "\n".join(rules(100)) + "\n")
        count = 100_000 * scale
        c3, git = check_paths(scratch, count)
        yield ratio(f"check: {count:,} paths, 100 rules, against git check-ignore", c3, git, 1, 30 // scale)
        yield peak_memory(f"check: peak memory for {count:,} paths", c3, 50)
    yield from extending()
