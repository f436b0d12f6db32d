#!/usr/bin/env python3
"""Turn a text file into a C string.

usage: embed-text.py NAME INPUT OUTPUT.c
"""
import json
import sys
from pathlib import Path


def main(name: str, source: str, output: str) -> None:
    # "??" may start a trigraph.
    lines = [json.dumps(line).replace("??", "?\\?") for line in Path(source).read_text().splitlines(keepends=True)]
    Path(output).write_text("\n".join([f"const char {name}[] =", *lines, ";", ""]))


if __name__ == "__main__":
    main(*sys.argv[1:])
