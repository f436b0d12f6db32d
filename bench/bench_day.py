"""A day's work in four languages, as scripts/play-day plays it, under `c3 run` and natively."""
import subprocess
import sys
from pathlib import Path
from typing import Iterator

from measure import BUILD, C3, Row

sys.path.append(str(BUILD.parent / "tests/day"))
import day


def rows(scale: int) -> Iterator[Row]:
    if scale > 1:
        return
    subprocess.run([BUILD.parent / "scripts/setup", "test", "day"], check=True)
    seconds = {}
    for language in day.REGISTRIES:
        with day.prepare(Path(C3), language) as today:
            # In this order, neither side gains more from the kernel's caches or from a quiet spell.
            plays = [today.play(flags) for flags in (None, day.FLAGS, day.FLAGS, None)]
        if found := day.differences(plays[0], plays[1]) + day.differences(plays[3], plays[2]):
            raise SystemExit("\n".join(found))
        totals = [sum(play.seconds.values()) for play in plays]
        seconds[language] = ((totals[1] + totals[2]) / 2, (totals[0] + totals[3]) / 2)
    confined, native = map(sum, zip(*seconds.values()))
    parts = ", ".join(f"{language} {inside / outside:.2f}x" for language, (inside, outside) in seconds.items())
    yield Row("broker: a day in four languages, against native", confined / native, "x", 1.10,
              f"{confined:.0f} s against {native:.0f} s; {parts}")
