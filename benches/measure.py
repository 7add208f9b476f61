"""What a command costs, and the table that says so."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[str | Path]


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mib: int

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.2f} s, {self.peak_mib} MiB"


def once(command: Command) -> Cost:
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


def typical(commands: Sequence[Command], runs: int) -> list[Cost]:
    """Each command's median times and largest peak. They take turns, so that a busy spell of the
    machine falls on all alike. The shortest time would favour whichever uses the fewest cores."""
    rounds = [[once(command) for command in commands] for _ in range(runs)]
    costs = (zip(*costs, strict=True) for costs in zip(*rounds, strict=True))
    return [Cost(median(cpu), median(wall), max(peak)) for cpu, wall, peak in costs]


def heading() -> None:
    print("| Work | tl-lint | Peer or floor | Ratio |\n|---|---|---|---|")


def row(work: str, ours: str, peer: str = "", ratio: str = "") -> None:
    print(f"| {work} | {ours} | {peer} | {ratio} |", flush=True)
