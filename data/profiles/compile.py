#!/usr/bin/env python3
"""Turn the run profiles into a C table, so that no file on disk can widen them. See src/sandbox/profile.h.

usage: compile.py OUTPUT.c BASE.json CLIENT.json...
"""
import json
import sys
from pathlib import Path

LISTS = ("programs", "env", "network_env", "temporary_env")


def initializer(source: Path) -> str:
    profile = json.loads(source.read_text(encoding="utf-8"))
    unknown = profile.keys() - {*LISTS, "folders"}
    if unknown:
        sys.exit(f"{source}: unknown keys {sorted(unknown)}")
    fields = [f".name = {json.dumps(source.stem)}"]
    for key in LISTS:
        words = "".join(f"{json.dumps(word)}, " for word in profile.get(key, []))
        fields.append(f".{key} = (const char *const[]){{ {words}NULL }}")
    folders = "".join(f"{{ {json.dumps(folder['path'])}, {json.dumps(folder['for']) if 'for' in folder else 'NULL'} }}, "
                      for folder in profile["folders"])
    fields.append(f".folders = (const C3ProfileFolder[]){{ {folders}{{ NULL }} }}")
    return "{ " + ", ".join(fields) + " }"


def main(output: str, base: str, *clients: str) -> None:
    rows = "".join(f"  {initializer(Path(client))},\n" for client in clients)
    Path(output).write_text('#include "sandbox/profile.h"\n'
                            f"const C3Profile c3_base_profile = {initializer(Path(base))};\n"
                            f"const C3Profile c3_client_profiles[] = {{\n{rows}  {{ NULL }},\n}};\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
