"""Fail when code outside src/clients/ names a client. A comment, a command's example and "such as NAME" may.

usage: stray-names.py SOURCE-FOLDER
"""
import re
import sys
from pathlib import Path

C_TOKEN = re.compile(r'''/\*.*?\*/|\.example =(?:\s*"(?:\\.|[^"\\])*")+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+''', re.S)
SCRIPT_TOKEN = re.compile(r"[^\n]+")


def problems(top):
    names = "|".join(file.stem.replace("-", "[-_]") for file in top.glob("data/clients/*.json"))
    in_text = re.compile(rf"(?<!such as )(?<![a-z])({names})(?![a-z])", re.I)
    # Only c3's own prefixes count, as a name such as "cursor" is also a plain word.
    in_identifier = re.compile(rf"c3_(client_|reply_|trust_)?({names})(?![a-z])", re.I)
    for pattern in ("src/**/*.[ch]", "src/**/meson.build", "packaging/*.py", "packaging/meson.build"):
        for file in sorted(top.glob(pattern)):
            if file.is_relative_to(top / "src/clients"):
                continue
            is_c = file.suffix in (".c", ".h")
            text = file.read_text(encoding="utf-8")
            for token in (C_TOKEN if is_c else SCRIPT_TOKEN).finditer(text):
                is_text = not is_c or token[0].startswith('"')
                if found := in_text.search(token[0]) if is_text else in_identifier.match(token[0]):
                    line = text.count("\n", 0, token.start()) + 1
                    yield f"{file.relative_to(top)}:{line}: {found[0]} belongs in src/clients/ or data/clients/"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or 0)
