#!/usr/bin/env python3
"""Turn the clients' data files into their ids, for src/clients/clients.h, and their marks, for src/base/identity.h.

usage: compile-clients.py IDS.h MARKS.c CLIENT.json...
"""
import json
import re
import sys
from pathlib import Path
from typing import Any

Client = dict[str, Any]


def check_keys(source: Path, value: Client, required: set[str], optional: set[str]) -> None:
    wrong = (value.keys() - required - optional) | (required - value.keys())
    if wrong:
        sys.exit(f"{source}: unknown or missing keys {sorted(wrong)}")


def read(source: Path) -> Client:
    if not re.fullmatch(r"[a-z][a-z0-9-]*", source.stem):
        sys.exit(f"{source}: a client's name is made of small letters, digits and hyphens")
    client: Client = json.loads(source.read_text(encoding="utf-8"))
    check_keys(source, client, {"identity", "profile", "builtins"}, {"is_untried", "moves"})
    check_keys(source, client["identity"], {"package"}, {"session_variable", "pid_variable", "transcripts"})
    return {"is_untried": False, **client}


def constant(name: str) -> str:
    return "C3_CLIENT_" + name.upper().replace("-", "_")


def ids(clients: dict[str, Client]) -> list[str]:
    tried = " ".join(name for name, client in clients.items() if not client["is_untried"])
    return ["#pragma once",
            "typedef enum {", *(f"  {constant(name)}," for name in clients), "  C3_N_CLIENTS,", "} C3ClientId;",
            *(f'#define {constant(name)}_DATA .name = "{name}", .is_untried = {int(client["is_untried"])}'
              for name, client in clients.items()),
            f'#define C3_TRIED_CLIENTS "{tried}"']


def literal(value: str | list[str]) -> str:
    if isinstance(value, str):
        return json.dumps(value)
    return "(const char *const[]){ " + ", ".join([*map(json.dumps, value), "NULL"]) + " }"


def marks(clients: dict[str, Client]) -> list[str]:
    rows = (", ".join(f".{key} = {literal(value)}" for key, value in {"name": name, **client["identity"]}.items())
            for name, client in clients.items())
    return ['#include "base/identity.h"',
            "const C3ClientMarks c3_client_marks[] = {", *(f"  {{ {row} }}," for row in rows), "  { NULL },", "};"]


def main(ids_file: Path, marks_file: Path, *sources: Path) -> None:
    clients = {source.stem: read(source) for source in sources}
    ids_file.write_text("\n".join(ids(clients)) + "\n", encoding="utf-8")
    marks_file.write_text("\n".join(marks(clients)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
