#!/usr/bin/env python3
"""Time `tl-lint which` on one question, beside the real library, and on a long log.

    cargo build --release
    benches/which.py LIBRARY_DIR TARGET --problem LINE -- PEER [ARG]...

PEER is a command that starts the real library, has it choose for the same problem, and ends.
The log has LINE 100,000 times, each with other sizes; LINE must end in -m, -n and -k.
"""

import argparse
import random
import tempfile
from pathlib import Path

from measure import Command, heading, row, typical

LINES = 100_000


def write_log(path: Path, line: str) -> None:
    start = line[: line.rindex(" -m ")]
    seeded = random.Random(0)
    with path.open("w") as log:
        for _ in range(LINES):
            m, n, k = (round(2 ** seeded.uniform(0, 14)) for _ in range(3))
            log.write(f"{start} -m {m} -n {n} -k {k}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("target")
    parser.add_argument("--problem", required=True)
    parser.add_argument("--tl-lint", type=Path, default=Path("target/release/tl-lint"))
    parser.add_argument("peer", nargs="+")
    options = parser.parse_args()
    which: Command = [options.tl_lint, "which", options.library, "--gpu-targets", options.target]

    heading()
    ours, peer = typical([[*which, "--problem", options.problem], options.peer], runs=21)
    row(
        "One question",
        f"{ours.wall_seconds * 1000:.0f} ms elapsed",
        f"The real library: {peer.wall_seconds * 1000:.0f} ms",
        f"{peer.wall_seconds / ours.wall_seconds:.1f} times as fast",
    )
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "calls.log")
        write_log(log, options.problem)
        forms = ["human", "json"]
        commands = [[*which, "--problems", log, "--format", form] for form in forms]
        for form, cost in zip(forms, typical(commands, runs=3), strict=True):
            row(f"{LINES:,} lines, `--format {form}`", str(cost))


if __name__ == "__main__":
    main()
