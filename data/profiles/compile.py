#!/usr/bin/env python3
"""Turn the run profiles into a C table, so that no file on disk can widen them. See README.md beside this file.

usage: compile.py OUTPUT.c BASE.json CLIENT.json...
"""
import json
import sys
from pathlib import Path
from typing import Any, Iterable

LISTS = ("programs", "env", "settings_env", "network_env", "direct_env", "temporary_env", "unsaved", "dispensable",
         "probes", "readable", "no_sandbox_args", "no_sandbox_env", "leading_commands")
# In the order in which they are tried.
PARTS = ("code", "fixed_login", "login", "sessions", "data")
Json = dict[str, Any]


def read(source: Path) -> Any:
    return json.loads(source.read_text(encoding="utf-8"))


def check_keys(source: Path, found: Json, known: Iterable[str]) -> None:
    unknown = found.keys() - set(known)
    if unknown:
        sys.exit(f"{source}: unknown keys {sorted(unknown)}")


def text(row: Json, key: str) -> str:
    return json.dumps(row[key]) if key in row else "NULL"


def array(row_type: str, rows: Iterable[str]) -> str:
    return f"(const {row_type}[]){{ " + "".join(f"{{ {row} }}, " for row in rows) + "{ NULL } }"


def folder_row(source: Path, folder: Json) -> str:
    check_keys(source, folder, ("path", "for", "variable", "seed", "folders", "dispensable", *PARTS))
    entries = (f"{json.dumps(pattern)}, C3_CLIENT_{part.upper()}" for part in PARTS for pattern in folder.get(part, []))
    return ", ".join([*(text(folder, key) for key in ("path", "for", "variable", "seed")), array("C3ProfileEntry", entries)])


def paths_in_state(profile: Json, key: str) -> list[str]:
    return ["|".join(f"{choice}/{name}" for choice in folder["path"].split("|"))
            for folder in profile.get("state", []) for name in folder.get(key, [])]


def initializer(source: Path, profile: Json) -> str:
    check_keys(source, profile, (*LISTS, "state", "caches", "files"))
    fields = [f".name = {json.dumps(source.stem)}"]
    for key in LISTS:
        words = "".join(f"{json.dumps(word)}, " for word in profile.get(key, []) + paths_in_state(profile, key))
        fields.append(f".{key} = (const char *const[]){{ {words}NULL }}")
    for key in ("state", "caches"):
        fields.append(f".{key} = " + array("C3ProfileFolder", (folder_row(source, row) for row in profile.get(key, []))))
    files = profile.get("files", []) + [{"path": path} for path in paths_in_state(profile, "folders")]
    fields.append(".files = " + array("C3ProfileFile", (f"{text(row, 'path')}, {text(row, 'text')}" for row in files)))
    return "{ " + ", ".join(fields) + " }"


def main(output: Path, base: Path, *clients: Path) -> None:
    rows = "".join(f"  {initializer(client, read(client)['profile'])},\n" for client in clients)
    output.write_text('#include "sandbox/plan/profile.h"\n'
                      f"const C3Profile c3_base_profile = {initializer(base, read(base))};\n"
                      f"const C3Profile c3_client_profiles[] = {{\n{rows}  {{ NULL }},\n}};\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
