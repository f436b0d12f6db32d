"""Open what each release stored with this build, and compare its answers with the release's. It reports as GoogleTest does."""
import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import answers
import stage
from corrections import CORRECTIONS
from stage import FIXTURES, Json


def corrected(step: Json, release: str) -> Json:
    text = json.dumps(step["answer"])
    for steps, old, new in CORRECTIONS.get(release, ()):
        if re.search(steps, f"{step['test']}: {step['run']}"):
            text = re.sub(old, new, text)
    return {**step, "answer": json.loads(text)}


def problems(step: Json) -> Iterator[str]:
    done = stage.run(step)
    found = list(answers.differences(step["answer"], answers.answer(step, done)))
    if found:
        yield "\n  ".join([f"$ {step['run']}", *step.get("input", "").splitlines(), *found, *done.stderr.splitlines()])


def replay(release: str, has_sandbox: bool, is_later: bool) -> bool:
    stage.restore(json.loads((FIXTURES / "stored.json").read_text()))
    steps = [corrected(step, release) if is_later else step
             for step in map(json.loads, (FIXTURES / "answers.jsonl").read_text().splitlines())
             if has_sandbox or "needs_sandbox" not in step]
    has_passed = True
    for test, its_steps in groupby(steps, lambda step: step["test"]):
        print(f"[ RUN      ] Released.{test}/{release}", flush=True)
        started = time.monotonic()
        found = [problem for step in its_steps for problem in problems(step)]
        outcome = " FAILED " if found else "      OK"
        print(*found, f"[ {outcome} ] Released.{test}/{release} ({(time.monotonic() - started) * 1000:.0f} ms)", sep="\n", flush=True)
        has_passed &= not found
    return has_passed


def replay_each(build: Path, pattern: str) -> bool:
    if "CI" not in os.environ and (not all(map(shutil.which, ("bwrap", "gnome-keyring-daemon", "secret-tool", "jq", "node")))
                                   or subprocess.run("bwrap --unshare-all --ro-bind / / true".split(), check=False).returncode):
        print("It needs bubblewrap with user namespaces, GNOME Keyring, secret-tool, jq and Node.js.\n[  SKIPPED ] Released (0 ms)")
        return True
    releases = sorted(file.parent for file in Path(__file__).resolve().parent.glob(f"{pattern}/answers.jsonl"))
    statuses = [subprocess.run([*stage.command(build, folder, "replay.py"), *sys.argv[1:], f"--on-stage={folder.name}"],
                               check=False).returncode for folder in releases]
    return set(statuses) == {0}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("build", type=Path, help="the build folder")
parser.add_argument("--build-of", metavar="RELEASE", help="the build is this release's own, so replay only that, with no corrections")
parser.add_argument("--no-sandbox", action="store_true", help="leave out the steps that need the sandbox")
parser.add_argument("--cflags", default="", help="what a program needs in order to link to this build's library")
parser.add_argument("--on-stage", help=argparse.SUPPRESS)
arguments = parser.parse_args()
if arguments.on_stage is None:
    sys.exit(not replay_each(arguments.build.resolve(), arguments.build_of or "*"))
os.environ["CFLAGS"] = arguments.cflags
stage.boot()
sys.exit(not replay(arguments.on_stage, not arguments.no_sandbox, arguments.build_of is None))
