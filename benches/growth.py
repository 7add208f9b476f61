#!/usr/bin/env python3
"""What ten times the input costs, for the inputs that are easiest to make grow.

    benches/growth.py

It writes its own inputs. The CPU time and the memory should grow about tenfold, or less.
"""

import argparse
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import typical

FIXTURE = Path(__file__).parent.parent / "corpus-fixtures/logic/good/gfx942/hhs_nn.yaml"
BAD_CONFIG = "GlobalParameters:\n  Bogus: 1\n"
Arguments = list[str | Path]


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def logic(rows: range, solution: int = 0) -> str:
    """A bundled logic file, with further rows at the start of its table."""
    more = "".join(f"- - [{64 * (it + 999)}, 64, 1, 64]\n  - [{solution}, 0.0]\n" for it in rows)
    # Copies of a file must not share the ids of its solutions.
    text = re.sub(r".*SolutionUID.*\n", "", FIXTURE.read_text())
    return text.replace("ExactLogic:\n", f"ExactLogic:\n{more}")


def configs(folder: Path, count: int) -> Arguments:
    for number in range(count):
        write(folder / f"{number}/config.yaml", BAD_CONFIG)
    return [folder]


def waivers(folder: Path, count: int) -> Arguments:
    lines = (
        f"- {{rule: config/, paths: [{it}/config.yaml], reason: why}}\n" for it in range(count)
    )
    write(folder / ".tl-lint.yaml", "version: 1\nwaivers:\n" + "".join(lines))
    return configs(folder, count)


def baseline(folder: Path, count: int) -> Arguments:
    return [*configs(folder, count), "--write-baseline", folder / "baseline.txt"]


def plugins(folder: Path, count: int) -> Arguments:
    steps = (
        f"build {it}.so: cc\nbuild {it}.o: cc | {it}.so\n  flags = -fplugin={it}.so\n"
        for it in range(count)
    )
    return [write(folder / "build.ninja", "rule cc\n  command = cc $flags\n" + "".join(steps))]


def bad_rows(folder: Path, count: int) -> Arguments:
    return [write(folder / "logic.yaml", logic(range(count), solution=99))]


def one_table(folder: Path, count: int) -> Arguments:
    text = logic(range(20))
    for number in range(count):
        write(folder / f"asm_full/{number}.yaml", f"{text}# {number}\n")
    return [folder]


def diff(folder: Path, count: int) -> Arguments:
    return ["diff", *(write(folder / f"{it}.yaml", logic(range(count), it)) for it in (0, 1))]


def inspect(folder: Path, count: int) -> Arguments:
    return ["inspect", *one_table(folder, count)]


INPUTS: list[tuple[str, Callable[[Path, int], Arguments], int]] = [
    ("Configs, each with a waiver", waivers, 500),
    ("Configs, into a baseline", baseline, 500),
    ("Plugins in a Ninja graph", plugins, 5000),
    ("Bad rows in one file", bad_rows, 30_000),
    ("Files of one table", one_table, 100),
    ("`diff`: rerouted rows", diff, 20_000),
    ("`inspect`: logic files", inspect, 100),
]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tl-lint", type=Path, default=Path("target/release/tl-lint"))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print("| Input | Count | Cost | At ten times | CPU ratio |\n|---|---:|---|---|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, make, count in INPUTS:
            folders = [Path(scratch, it) for it in ("small", "large")]
            made = map(make, folders, (count, 10 * count))
            small, large = typical([[options.tl_lint, *it, "-j1"] for it in made], options.runs)
            ratio = large.cpu_seconds / small.cpu_seconds
            print(f"| {name} | {count:,} | {small} | {large} | {ratio:.1f} |", flush=True)
            for folder in folders:
                shutil.rmtree(folder)


if __name__ == "__main__":
    main()
