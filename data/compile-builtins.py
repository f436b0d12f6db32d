#!/usr/bin/env python3
"""Turn the "builtins" lists of the data files into a C table, so that no file on disk can weaken them.

usage: compile-builtins.py OUTPUT.c INPUT.json...
"""
import json
import sys
from pathlib import Path
from typing import Any, Callable


def text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def texts(values: list[str]) -> str:
    return "(const char *const[]){ " + ", ".join([*map(text, values), "NULL"]) + " }"


FIELDS: dict[str, Callable[[Any], str]] = {
    "glob": text,
    "kind": lambda kind: f"C3_KIND_{kind.upper()}",
    "about": lambda about: f"N_ ({text(about)})",
    "spares": texts,
    "spares_folder_with": text,
    "places": texts,
    "format": lambda name: f"C3_MASK_{name.upper()}",
    "configures_agent": lambda flag: "TRUE" if flag else "FALSE",
}
REQUIRED = {"glob", "kind", "about"}


def row(source: str, builtin: dict[str, Any]) -> str:
    wrong = (builtin.keys() - FIELDS.keys()) | (REQUIRED - builtin.keys())
    if wrong:
        sys.exit(f"{source}: unknown or missing keys {sorted(wrong)} in {builtin}")
    return "  { " + ", ".join(f".{key} = {FIELDS[key](value)}" for key, value in builtin.items()) + " },"


def place(source: str) -> str:
    """The general lists come first, as given, and then the clients' by name."""
    return Path(source).stem if Path(source).parent.name == "clients" else ""


def main(output: str, sources: list[str]) -> None:
    rows = [row(source, builtin) for source in sorted(sources, key=place)
            for builtin in json.loads(Path(source).read_text(encoding="utf-8"))["builtins"]]
    lines = ['#include "base/i18n.h"', '#include "policy/config/builtins.h"',
             "const C3Builtin c3_tier1_builtins[] = {", *rows, "  { NULL },", "};", ""]
    Path(output).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
