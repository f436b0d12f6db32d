#!/usr/bin/env python3
"""Turn lists of words into the C strings that a header declares.

usage: compile-lists.py HEADER OUTPUT.c INPUT...

A line "[name]" starts a list, and a line that starts with "#" is a comment. A list becomes one string with a
space on both sides of each word, as a table of pointers would cost every start of c3 its relocations.
A run's profile adds each place of its caches to the list "scratch_folders".
"""
import json
import sys
from pathlib import Path


def main(header: str, output: str, *sources: str) -> None:
    lists: dict[str, list[str]] = {}
    for source in sources:
        if source.endswith(".json"):
            for cache in json.loads(Path(source).read_text(encoding="ascii"))["caches"]:
                lists["scratch_folders"] += cache["path"].split("|")
            continue
        for line in Path(source).read_text(encoding="ascii").splitlines():
            if line.startswith("["):
                words = lists.setdefault(line.strip("[]"), [])
            elif line and not line.startswith("#"):
                words += line.split()
    lines = [f"const char c3_list_{name}[] = {json.dumps(' '.join(['', *words, '']))};" for name, words in lists.items()]
    Path(output).write_text("\n".join([f'#include "{header}"', *lines, ""]))


if __name__ == "__main__":
    main(*sys.argv[1:])
