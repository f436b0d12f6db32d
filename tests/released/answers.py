"""What of a command's answer is promised, and whether a later answer keeps that promise."""
import json
import re
from collections.abc import Iterator
from subprocess import CompletedProcess
from typing import Any

# Of these members only the type is promised. They hold sentences or tables that may change, or depend on the clock or the machine.
LOOSE = {
    "about", "description", "detail", "error", "errors", "fix", "instructions", "message", "note", "problem", "reason", "title",
    "version", "warnings", "except",
    "acquired_at", "changed_at", "expires_at", "expires_in_s", "lock_id", "start", "time",
    "enforcement", "found", "landlock_abi",
}
# These lists may gain entries, and change their order.
GROWING = {"builtins", "checks", "enum", "env", "except", "gaps", "hidden", "hours", "lines", "passed_over", "read_only", "rules",
           "tools"}
TAG = re.compile(r"\[c3-\w+:\w+\]")

Json = Any


def parse(text: str) -> Json:
    try:
        return json.loads(text) if text.startswith("{") else text
    except ValueError:
        return text


def promised(value: Json, loose: set[str], key: str = "") -> Json:
    """Cuts each refusal down to its tag, and empties each loose member."""
    if key == "text":
        value = parse(value)  # Some MCP tools answer in JSON.
    if isinstance(value, dict):
        return {name: promised(member, loose, name) for name, member in value.items()}
    if isinstance(value, list):
        return [promised(entry, loose, key) for entry in value]
    if isinstance(value, str) and (tag := TAG.match(value)):
        return tag[0]
    return type(value)() if key in loose else value


def answer(step: Json, done: CompletedProcess[str]) -> Json:
    """Text for people is no part of an answer, unless the step asks for it as `exact` text, or as `lines` that may grow."""
    lines = done.stdout.splitlines()
    found = {"status": done.returncode}
    if "text" in step:
        return {**found, step["text"]: lines}
    objects = [value for value in map(parse, lines) if isinstance(value, dict)]
    if all("jsonrpc" in value for value in objects):
        objects.sort(key=lambda reply: str(reply["id"]))  # A slow call is answered after later ones.
    tag = TAG.match(done.stderr)
    return {**found, "json": promised(objects, LOOSE | set(step.get("loose", ()))), "stderr": tag and tag[0]}


def differences(old: Json, new: Json, place: str = "") -> Iterator[str]:
    if type(old) is not type(new) or not isinstance(old, (dict, list)):
        if type(old) is not type(new) or old != new:
            yield f"{place} was {json.dumps(old)}, and is {json.dumps(new)}"
    elif isinstance(old, dict):
        for key, member in old.items():
            yield from differences(member, new[key], f"{place}.{key}") if key in new else [f"{place}.{key} is gone"]
    elif place.rpartition(".")[2] in GROWING:
        for entry in old:
            if all(any(differences(entry, other)) for other in new):
                yield f"{place} no longer has {json.dumps(entry)}"
    elif len(old) != len(new):
        yield f"{place} had {len(old)} entries, and has {len(new)}: {json.dumps(new)[:2000]}"
    else:
        for index, (entry, other) in enumerate(zip(old, new)):
            yield from differences(entry, other, f"{place}[{index}]")
