#!/usr/bin/env python3
"""Join the deck's HTML, style and script into one page, as two C strings that go around its data.

usage: compile-page.py OUTPUT.c PAGE.html PAGE.css PAGE.js
"""
import base64
import hashlib
import sys
from pathlib import Path


def source_hash(text: str) -> str:
    """What lets this one text, and no other, past the page's content security policy."""
    return "'sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() + "'"


def c_string(name: str, text: str) -> str:
    lines = ("".join(chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}" for byte in line)
             for line in text.encode().splitlines(keepends=True))
    return f"const char {name}[] =\n" + "\n".join(f'  "{line}"' for line in lines) + ";\n"


def main(output: str, sources: list[str]) -> None:
    page, style, script = (Path(source).read_text(encoding="utf-8") for source in sources)
    parts = {"@STYLE_HASH@": source_hash(style), "@SCRIPT_HASH@": source_hash(script), "@STYLE@": style, "@SCRIPT@": script}
    for mark, text in parts.items():
        page = page.replace(mark, text)
    start, end = page.split("@DATA@")
    Path(output).write_text('#include "deck/page.h"\n' + c_string("c3_deck_page_start", start)
                            + c_string("c3_deck_page_end", end), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
