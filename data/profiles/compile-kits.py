#!/usr/bin/env python3
"""Turn the kits of `--with` into a C table, so that no file on disk can widen them. See README.md beside this file.

usage: compile-kits.py OUTPUT.c KITS.json
"""
import json
import sys
from pathlib import Path
from typing import Any

SENTENCES = ("about", "warning")
LISTS = ("env", "sockets", "readable", "caches", "opens", "binds", "replaces", "places", "programs")


def words(texts: list[str]) -> str:
    return "(const char *const[]){ " + "".join(f"{json.dumps(text)}, " for text in texts) + "NULL }"


def initializer(name: str, kit: dict[str, Any]) -> str:
    folder = kit.pop("folder", {})
    fields = {
        "name": json.dumps(name),
        "risk": "C3_RISK_" + kit.pop("risk", "none").upper(),
        "folder_files": words(folder.pop("files", [])),
        **{key: f"N_ ({json.dumps(kit.pop(key))})" for key in SENTENCES if key in kit},
        **{key: words(kit.pop(key, [])) for key in LISTS},
        **{f"folder_{key}": json.dumps(value) for key, value in folder.items()},
        # The compiler rejects a key that is no field.
        **{key: json.dumps(value) for key, value in kit.items()},
    }
    return "{ " + ", ".join(f".{key} = {value}" for key, value in fields.items()) + " }"


def main(output: Path, source: Path) -> None:
    kits = json.loads(source.read_text(encoding="utf-8"))
    rows = "".join(f"  {initializer(name, kit)},\n" for name, kit in kits.items())
    output.write_text('#include "base/i18n.h"\n#include "policy/config/kit.h"\n#include <stdbool.h>\n'
                      f"const C3Kit c3_kits[] = {{\n{rows}  {{ NULL }},\n}};\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
