#!/usr/bin/env python3
"""Write the manual page and the shell completions from c3's own --help, so that they cannot drift from it.

usage: describe.py C3 'CLIENT...' KITS.json MANUAL-TEMPLATE MANUAL BASH ZSH FISH
"""
import json
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

# By the placeholder that the help shows. Any other completes as a file. The build gives those for CLIENT and KIT.
CHOICES = {
    "SHELL": "bash zsh fish",
    "OP": "read write create delete",
    "VERDICT": "allow deny ask",
    "KIND": "deny read_only confirm",
    "BACKEND": "broker mount landlock none",
}
COMMON_OPTIONS = {"--path", "--help"}


@dataclass
class Option:
    name: str
    placeholder: str
    summary: str


@dataclass
class Command:
    title: str
    summary: str
    operands: str
    examples: list[str]
    options: list[Option]
    children: list["Command"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.title.split()[-1]

    @property
    def operand_choices(self) -> str:
        return CHOICES.get(self.operands.strip("[]."), "")

    @property
    def starts_program(self) -> bool:
        return "-- COMMAND" in self.operands

    def walk(self) -> Iterator["Command"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_option(line: str) -> Option:
    match = re.fullmatch(r"(--\S+) (\S*) +(.*)", line)
    if match is None:
        sys.exit(f"cannot read the option {line!r}")
    return Option(*match.groups())


def read_command(c3: str, title: str) -> Command:
    text = subprocess.run([c3, *title.split()[1:], "--help"], env={"LC_ALL": "C"}, check=True,
                          stdout=subprocess.PIPE, encoding="utf-8").stdout
    summary, *blocks = [[line.strip() for line in block.splitlines()] for block in text.split("\n\n")]
    sections = {block[0]: block[1:] for block in blocks}
    return Command(title, summary[0], sections["Usage:"][0].partition("[OPTION...]")[2].strip(), sections["Example:"],
                   [read_option(line) for line in sections["Options:"]],
                   [read_command(c3, f"{title} {line.split()[0]}") for line in sections.get("Commands:", [])])


def roff(text: str) -> str:
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti"}
    return r"\&" + "".join(escapes.get(c, c) for c in text)


def manual(root: Command) -> Iterator[str]:
    for command in list(root.walk())[1:]:
        yield f'.SS "{roff(f"{command.title} {command.operands}".strip())}"'
        yield roff(command.summary + ".")
        for option in command.options:
            if option.name not in COMMON_OPTIONS:
                yield f".TP\n\\fB{roff(option.name)}\\fR \\fI{roff(option.placeholder)}\\fR\n{roff(option.summary)}"
        yield "\n".join([".PP", ".EX", *(roff("$ " + line) for line in command.examples), ".EE"])


def title_pattern(root: Command) -> str:
    return "|".join(shlex.quote(command.title) for command in root.walk())


def bash(root: Command) -> Iterator[str]:
    yield '_c3() {\n  local title=c3 word choices= current=${COMP_WORDS[COMP_CWORD]}'
    yield '  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do'
    yield f'    case "$title $word" in {title_pattern(root)}) title="$title $word" ;; esac\n  done'
    yield '  case "$title:${COMP_WORDS[COMP_CWORD-1]}:$current" in'
    for command in root.walk():
        if command.starts_program:
            yield f"""    '{command.title}:--:'*) mapfile -t COMPREPLY < <(compgen -c -- "$current"); return ;;"""
        for option in command.options:
            if option.placeholder:
                yield f"    '{command.title}:{option.name}:'*) choices='{CHOICES.get(option.placeholder, '')}' ;;"
        words = " ".join([*(child.name for child in command.children), command.operand_choices]).strip()
        yield f"    '{command.title}:'*:-*) choices='{' '.join(option.name for option in command.options)}' ;;"
        yield f"    '{command.title}:'*) choices='{words}' ;;"
    yield '  esac\n  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")\n}\ncomplete -o default -F _c3 c3'


def zsh(root: Command) -> Iterator[str]:
    yield '#compdef c3\nlocal title=c3 word\nfor word in "${(@)words[2,CURRENT-1]}"; do'
    yield f'  case "$title $word" in {title_pattern(root)}) title="$title $word" ;; esac\ndone\ncase $title in'
    for command in root.walk():
        specs = []
        for option in command.options:
            action = f"({CHOICES[option.placeholder]})" if option.placeholder in CHOICES else "_files"
            summary = re.sub(r"([][\\:])", r"\\\1", option.summary)
            specs.append(f"*{option.name}[{summary}]" + (f":value:{action}" if option.placeholder else ""))
        words = [f"{child.name}\\:{shlex.quote(child.summary)}" for child in command.children]
        words += command.operand_choices.split()
        specs.append(f"*:argument:(({' '.join(words)}))" if words else "*:file:_files")
        program = "[[ $words[CURRENT-1] = -- ]] && _command_names -e || " if command.starts_program else ""
        yield f"  '{command.title}') {program}_arguments -S {shlex.join(specs)} ;;"
    yield "esac"


def fish(root: Command) -> Iterator[str]:
    def quote(text: str) -> str:
        return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"

    yield "function __c3_at\n    set -l title c3\n    for word in (commandline -opc)[2..]"
    yield f'        contains -- "$title $word" {" ".join(quote(command.title) for command in root.walk())}'
    yield '        and set title "$title $word"\n    end\n    test "$title" = "$argv"\nend'
    for command in root.walk():
        start = f"complete -c c3 -n '__c3_at {command.title}'"
        for child in command.children:
            yield f"{start} -f -a {child.name} -d {quote(child.summary)}"
        if command.starts_program:
            yield (f"complete -c c3 -n '__c3_at {command.title}; and contains -- (commandline -opc)[-1] --'"
                   " -a '(__fish_complete_command)'")
        if command.operand_choices:
            yield f"{start} -f -a '{command.operand_choices}'"
        for option in command.options:
            value = f" -x -a '{CHOICES[option.placeholder]}'" if option.placeholder in CHOICES else " -r"
            yield f"{start} -l {option.name[2:]}{value if option.placeholder else ''} -d {quote(option.summary)}"


def main(c3: str, clients: str, kits: str, template: str, manual_file: str, *completion_files: str) -> None:
    CHOICES["CLIENT"] = clients
    CHOICES["KIT"] = " ".join(json.loads(Path(kits).read_text(encoding="utf-8")))
    root = read_command(str(Path(c3).resolve()), "c3")
    page = Path(template).read_text(encoding="utf-8").replace("@COMMANDS@", "\n".join(manual(root)))
    Path(manual_file).write_text(page, encoding="utf-8")
    for name, write in zip(completion_files, (bash, zsh, fish)):
        Path(name).write_text("\n".join(write(root)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
