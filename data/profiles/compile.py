#!/usr/bin/env python3
"""Turn the run profiles into a C table, so that no file on disk can widen them. See src/sandbox/plan/profile.h.

usage: compile.py OUTPUT.c BASE.json CLIENT.json...
"""
import json
import sys
from pathlib import Path
from typing import Any

LISTS = ("programs", "env", "network_env", "temporary_env", "unsaved")
FOLDERS = ("C3ProfileFolder", ("path", "for"))
TABLES = {"state": FOLDERS, "caches": FOLDERS, "files": ("C3ProfileFile", ("path", "text"))}


def read(source: Path) -> Any:
    return json.loads(source.read_text(encoding="utf-8"))


def initializer(source: Path, profile: dict[str, Any]) -> str:
    unknown = profile.keys() - {*LISTS, *TABLES}
    if unknown:
        sys.exit(f"{source}: unknown keys {sorted(unknown)}")
    fields = [f".name = {json.dumps(source.stem)}"]
    for key in LISTS:
        words = "".join(f"{json.dumps(word)}, " for word in profile.get(key, []))
        fields.append(f".{key} = (const char *const[]){{ {words}NULL }}")
    for key, (row_type, columns) in TABLES.items():
        rows = "".join("{ " + ", ".join(json.dumps(row[column]) if column in row else "NULL" for column in columns) + " }, "
                       for row in profile.get(key, []))
        fields.append(f".{key} = (const {row_type}[]){{ {rows}{{ NULL }} }}")
    return "{ " + ", ".join(fields) + " }"


def main(output: Path, base: Path, *clients: Path) -> None:
    rows = "".join(f"  {initializer(client, read(client)['profile'])},\n" for client in clients)
    output.write_text('#include "sandbox/plan/profile.h"\n'
                      f"const C3Profile c3_base_profile = {initializer(base, read(base))};\n"
                      f"const C3Profile c3_client_profiles[] = {{\n{rows}  {{ NULL }},\n}};\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
