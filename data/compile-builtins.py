#!/usr/bin/env python3
"""Turn the builtins of the data files into C tables, so that no file on disk can weaken them.

It also works out what c3 would otherwise have to at each start: each glob's sketch, and the tree of the places
that the globs spell out. data/builtins/README.md describes the input, and src/policy/config/builtins.h the output.

usage: compile-builtins.py OUTPUT.c INPUT.json...
"""
import json
import re
import sys
from dataclasses import dataclass, field
from functools import reduce
from itertools import takewhile
from pathlib import Path
from typing import Any, Callable

Row = dict[str, Any]

KINDS = ["deny", "read_only", "confirm"]
MIN_SKETCH_BITS = 3
WILDCARD = re.compile(r"[*?]|\[[^\]]*\]")


def text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def texts(values: list[str]) -> str:
    return "(const char *const[]){ " + ", ".join([*map(text, values), "NULL"]) + " }"


def flag(value: bool) -> str:
    return "TRUE" if value else "FALSE"


FIELDS: dict[str, Callable[[Any], str]] = {
    "glob": text,
    "kind": lambda kind: f"C3_KIND_{kind.upper()}",
    "about": lambda about: f"N_ ({text(about)})",
    "spares": texts,
    "spares_folder_with": text,
    "spares_inside": texts,
    "format": lambda name: f"C3_MASK_{name.upper()}",
    "binds": lambda name: f"C3_BINDER_{name.upper()}",
    "configures_agent": flag,
}
SEARCH_KEYS = {"places", "ignores_inner_links"}
REQUIRED = {"glob", "kind", "about"}


def expand(glob: str) -> list[str]:
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", glob)
    if braces is None:
        return [glob]
    return [spelling for choice in braces[1].split(",")
            for spelling in expand(glob[:braces.start()] + choice + glob[braces.end():])]


def components(pattern: str) -> list[str]:
    return [name for name in pattern.split("/") if name not in ("", "~")]


def sketch_pattern(pattern: str) -> int:
    """As c3_sketch_add() does."""
    runs = [run.encode() for name in components(pattern.lower()) for run in WILDCARD.split(f"/{name}/")]
    trigrams = (int.from_bytes(run[i:i + 3], "big") for run in runs for i in range(len(run) - 2))
    return reduce(int.__or__, (1 << ((trigram * 0x9E3779B1 & 0xFFFFFFFF) >> 24) for trigram in trigrams), 0)


def sketch(glob: str) -> str:
    bits = reduce(int.__and__, map(sketch_pattern, expand(glob)))
    if bin(bits).count("1") < MIN_SKETCH_BITS:
        sys.exit(f"the alternatives of {glob} share too little text to be ruled out quickly; split the row")
    return "{ { " + ", ".join(f"{bits >> shift & (1 << 64) - 1:#x}U" for shift in range(0, 256, 64)) + " } }"


@dataclass
class Place:
    name: str = ""
    is_for_reads: bool = False
    is_listed: bool = False
    children: dict[str, "Place"] = field(default_factory=dict)

    def add(self, names: list[str], is_for_reads: bool, is_listed: bool) -> None:
        self.is_for_reads |= is_for_reads
        if names:
            self.children.setdefault(names[0].lower(), Place(names[0])).add(names[1:], is_for_reads, is_listed)
        else:
            self.is_listed |= is_listed


def place_tree(rows: list[Row]) -> list[str]:
    home, project = Place(is_listed=True), Place(is_listed=True)
    for row in rows:
        for pattern in expand(row["glob"]) + [f"{place}/*" for place in row.get("places", [])]:
            names = components(pattern.removeprefix("**/"))
            literal = list(takewhile(lambda name: not WILDCARD.search(name), names))
            is_listed = literal != names and not row.get("ignores_inner_links")
            for top in [] if pattern[0] == "/" else [home] if pattern[0] == "~" else [home, project]:
                top.add(literal, row["kind"] == "deny", is_listed)
                if pattern[0] != "~" and len(names) > 1:
                    # A folder such as .claude may also hold a link named .env.
                    top.add(literal[:1], True, True)

    queue, lines = [home, project], []
    for place in queue:
        lines.append(f"{{ {text(place.name)}, {len(queue)}, {len(place.children)}, "
                     f"{flag(place.is_for_reads)}, {flag(place.is_listed)} }}")
        queue += [child for _, child in sorted(place.children.items())]
    return lines


def folder_names(rows: list[Row]) -> str:
    names = {name for row in rows for pattern in expand(row["glob"].lower())
             for name in components(pattern.removesuffix("/**"))[:-1] if not WILDCARD.search(name)}
    return "/".join(["", *sorted(names), ""])


def initializer(row: Row, *more: str) -> str:
    return "{ " + ", ".join([*(f".{key} = {FIELDS[key](row[key])}" for key in row if key in FIELDS), *more]) + " }"


def builtin(row: Row, groups: list[str]) -> str:
    group = [f".group = &c3_builtin_groups[{groups.index(row['group'])}]"] if row["group"] in groups else []
    is_dotfile = all(pattern.startswith("~/.") for pattern in expand(row["glob"]))
    return initializer(row, f".is_dotfile = {flag(is_dotfile)}", f".sketch = {sketch(row['glob'])}", *group)


def group(name: str, about: str, rows: list[Row]) -> str:
    members = [row for row in rows if row["group"] == name]
    return initializer({"glob": name, "about": about,
                        "kind": min((row["kind"] for row in members), key=KINDS.index, default="deny"),
                        "configures_agent": any(row.get("configures_agent") for row in members)})


def move(entry: Row) -> str:
    target = re.fullmatch(r"\$(\w+)(?:/(.+))?", entry["to"])
    if target is None or entry.keys() - {"from", "to", "is_list"} or entry["from"][0] not in "~/":
        sys.exit(f"malformed move {entry}")
    return (f"{{ {text(target[1])}, {text(target[2] or '.')}, {text(entry['from'].rstrip('/'))}, "
            f"{flag(entry['from'].endswith('/'))}, {flag(entry.get('is_list', False))} }}")


def read_rows(source: Path, content: Row) -> list[Row]:
    rows = []
    for row in content["builtins"]:
        wrong = (row.keys() - FIELDS.keys() - SEARCH_KEYS) | (REQUIRED - row.keys())
        if wrong:
            sys.exit(f"{source}: unknown or missing keys {sorted(wrong)} in {row}")
        for_client = "logins" if row["kind"] == "deny" else "clients"
        rows.append({**row, "group": for_client if source.parent.name == "clients" else source.stem})
    return rows


def table(declaration: str, lines: list[str], end: str = "{ NULL }") -> str:
    return "\n  ".join([f"const {declaration}[] = {{", *(f"{line}," for line in [*lines, end])]) + "\n};"


def main(output: str, sources: list[Path]) -> None:
    files = {source: json.loads(source.read_text(encoding="utf-8")) for source in sources}
    rows = [row for source, content in files.items() for row in read_rows(source, content)]
    globs = [row["glob"] for row in rows]
    if repeated := {glob for glob in globs if globs.count(glob) > 1}:
        sys.exit(f"more than one builtin is named {sorted(repeated)}")
    abouts = {source.stem: content["about"] for source, content in files.items()
              if source.parent.name != "clients" and source.stem != "tier0"}
    groups = list(abouts)
    tier1 = [row for name in groups for row in rows if row["group"] == name]
    moves = dict.fromkeys(move(entry) for content in files.values() for entry in content.get("moves", []))

    Path(output).write_text("\n".join([
        '#include "base/i18n.h"',
        '#include "policy/config/builtins.h"',
        table("C3Builtin c3_builtin_groups", [group(name, about, rows) for name, about in abouts.items()]),
        table("C3Builtin c3_tier0_builtins", [builtin(row, groups) for row in rows if row["group"] == "tier0"]),
        table("C3Builtin c3_tier1_builtins", [builtin(row, groups) for row in tier1]),
        table("C3BuiltinMove c3_builtin_moves", list(moves)),
        table("C3BuiltinPlace c3_builtin_places", place_tree(rows), '{ "" }'),
        f"const char c3_builtin_folder_names[] = {text(folder_names(rows))};",
        ""]), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], [Path(source) for source in sys.argv[2:]])
