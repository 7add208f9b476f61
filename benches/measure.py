"""What a command costs."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mib: int


def once(command: Sequence[str | Path]) -> Cost:
    """A child's peak memory is never below its parent's, so the caller should stay small."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    # tl-lint exits with 1 when it has findings.
    if child.returncode not in ((0, 1) if "tl-lint" in Path(command[0]).name else (0,)):
        raise SystemExit(f"{command[0]} ended with status {child.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss >> 10)


def best(command: Sequence[str | Path], runs: int) -> Cost:
    """The shortest times and the largest peak of several runs."""
    cpu, wall, peak = zip(*(once(command) for _ in range(runs)), strict=True)
    return Cost(min(cpu), min(wall), max(peak))
