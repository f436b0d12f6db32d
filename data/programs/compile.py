#!/usr/bin/env python3
"""Turn the rows of the program table into C arrays without pointers. README.md gives the format.

usage: compile.py OUTPUT.c CREDENTIALS.txt INPUT.txt...
"""
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

NAME_SIZE = 32
TEXT_SIZE = 112
MAX_SLOTS = 3
OPTION = re.compile(r"(?P<names>[^=+^?]+?)(?:(?P<joined>\?)?=(?P<roles>[a-z,-]+))?(?P<flags>(?:[+^][a-z-]+)*)")


def constant(kind: str, word: str) -> str:
    return f"C3_{kind}_{word.upper().replace('-', '_')}"


def mask(words: list[str]) -> str:
    return " | ".join(constant("FLAG", word) for word in words) or "0"


def quote(name: str) -> str:
    if len(name) >= NAME_SIZE:
        raise ValueError(f"{name} is too long")
    return json.dumps(name)


@dataclass
class Row:
    flags: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    slots: list[str] = field(default_factory=list)
    rest: str = "none"
    last: str = "none"
    dialect: str = "names"
    follower: str = ""
    printer: str = ""

    def add_option(self, token: str) -> None:
        match = OPTION.fullmatch(token)
        if match is None:
            raise ValueError(f"cannot read {token}")
        roles = ", ".join(constant("ROLE", role) for role in (match["roles"] or "none").split(","))
        sets, clears = (mask(re.findall(rf"\{sign}([a-z-]+)", match["flags"])) for sign in "+^")
        for place, name in enumerate(match["names"].split(",")):
            self.options.append(f"{quote(name)}, {place}, {{ {roles} }}, {int(bool(match['joined']))}, {sets}, {clears}")

    def add(self, token: str, rows: dict[str, "Row"]) -> None:
        mark, word = token[0], token[1:]
        if mark == "+":
            self.flags.append(word)
        elif mark in "@>%":
            setattr(self, {"@": "follower", ">": "printer", "%": "dialect"}[mark], word)
        elif mark == "&":
            self.options += rows[word].options
        elif mark != "<":
            self.add_option(token)
        elif token.endswith("..."):
            self.rest = word.removesuffix(">...")
        elif self.rest != "none":
            self.last = word.removesuffix(">")
        elif len(self.slots) < MAX_SLOTS:
            self.slots.append(word.removesuffix(">"))
        else:
            raise ValueError("too many operands")


def read(sources: list[str]) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for source in sources:
        text = re.sub(r"(?m)^ *#.*\n", "", Path(source).read_text(encoding="utf-8"))
        for line in filter(None, re.sub(r"\n +", " ", text).splitlines()):
            names, tokens = re.split(r":(?: |$)", line, maxsplit=1)
            row = Row()
            try:
                for token in tokens.split():
                    row.add(token, rows)
                for name in names.split():
                    if rows.setdefault(name, row) is not row:
                        raise ValueError(f"{name} has two rows")
            except (ValueError, KeyError) as error:
                sys.exit(f"{source}: {names}: {error}")
    return rows


def read_disclosures(source: str) -> list[str]:
    disclosures = []
    file = ""
    for line in Path(source).read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            names, words = line.split(": ")
            if max(len(words), len(file)) >= TEXT_SIZE:
                sys.exit(f"{source}: {line.strip()} is too long")
            disclosures += [f"{quote(name)}, {json.dumps(words)}, {json.dumps(file.lstrip('?'))}, {int(file[0] == '?')}"
                            for name in names.split()]
        elif line and not line.startswith("#"):
            file = line
    return disclosures


def main(output: str, credentials: str, sources: list[str]) -> None:
    rows = read(sources)
    followers = sorted({row.follower for row in rows.values()} | {""})
    printers = sorted({row.printer for row in rows.values()} | {""})
    options: list[str] = []
    starts: dict[tuple[str, ...], int] = {}
    programs = []
    for name, row in sorted(rows.items()):
        start = starts.setdefault(tuple(row.options), len(options))
        options += row.options if start == len(options) else []
        slots = ", ".join(constant("ROLE", role) for role in row.slots or ["none"])
        programs.append(f"{quote(name)}, {mask(row.flags)}, {start}, {len(row.options)}, {{ {slots} }}, "
                        f"{constant('ROLE', row.rest)}, {constant('ROLE', row.last)}, {constant('DIALECT', row.dialect)}, "
                        f"{followers.index(row.follower)}, {printers.index(row.printer)}")

    def functions(prefix: str, names: list[str]) -> str:
        return ", ".join(prefix + name.replace("-", "_") if name else "NULL" for name in names)

    lines = ['#include "shell/programs/handlers.h"',
             "const C3Option c3_options[] = {", *(f"  {{ {option} }}," for option in options), "};",
             "const C3Program c3_programs[] = {", *(f"  {{ {program} }}," for program in programs), "};",
             "const gsize c3_n_programs = G_N_ELEMENTS (c3_programs);",
             "const C3Disclosure c3_disclosures[] = {", *(f"  {{ {row} }}," for row in read_disclosures(credentials)), "};",
             "const gsize c3_n_disclosures = G_N_ELEMENTS (c3_disclosures);",
             f"C3Follower *const c3_followers[] = {{ {functions('c3_follow_', followers)} }};",
             f"C3Printer *const c3_printers[] = {{ {functions('c3_print_', printers)} }};", ""]
    Path(output).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
