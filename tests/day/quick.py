"""The part of the day that the tests play: a small Python project. It reports as GoogleTest does, for ../run.py.

usage: quick.py C3
"""
import sys
import time
from pathlib import Path

import day


def is_the_same_in_a_run(today):
    found = day.differences(today.play(None), today.play(day.FLAGS))
    assert not found, "\n".join(found)


def notices_a_refusal_and_a_missing_commit(today):
    steps = ("add_worktree", "use_worktree")
    found = "\n".join(day.differences(today.play(None, steps), today.play([], steps)))
    for part in ("(use_worktree) ended with", "(use_worktree) met refusals", "(use_worktree) differs", "git's state differs"):
        assert part in found, f"{part!r} is not in:\n{found}"


def notices_other_files_when_each_step_succeeds(today):
    found = "\n".join(day.differences(today.play(None, ()), today.play(day.FLAGS, ("add_worktree",))))
    assert "the tree differs" in found and "in the run" not in found, found


def notices_a_run_that_confines_nothing(today):
    found = day.differences(today.play(None, ()), today.play(["--backend", "none"], ()))
    assert found == ["in the run, the secret can be read"], found


failed = False
with day.prepare(Path(sys.argv[1]).resolve(), "python", modules=3) as prepared:
    for test in (is_the_same_in_a_run, notices_a_refusal_and_a_missing_commit, notices_other_files_when_each_step_succeeds,
                 notices_a_run_that_confines_nothing):
        print(f"[ RUN      ] Day.{test.__name__}")
        started, outcome = time.monotonic(), "      OK"
        try:
            test(prepared)
        except AssertionError as error:
            print(error)
            outcome, failed = " FAILED ", True
        print(f"[ {outcome} ] Day.{test.__name__} ({(time.monotonic() - started) * 1000:.0f} ms)", flush=True)
sys.exit(failed)
