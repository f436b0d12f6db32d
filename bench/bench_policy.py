"""Many paths through `access check --stdin`, beside git's matcher with the same rules."""
import json
import random
from typing import Iterator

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


def rows(scale: int) -> Iterator[Row]:
    with Scratch() as scratch:
        scratch.write(".c3/config.json", json.dumps({"access": {"deny": rules(100)}}))
        scratch.write(".gitignore", "\n".join(rules(100)) + "\n")
        count = 100_000 * scale
        c3, git = check_paths(scratch, count)
        yield ratio(f"check: {count:,} paths, 100 rules, against git check-ignore", c3, git, 1, 30 // scale)
        yield peak_memory(f"check: peak memory for {count:,} paths", c3, 50)
