#!/usr/bin/env python3
"""Time tl-lint on a logic set, beside its peers and its floor.

    pip install pyyaml rapidyaml
    cargo build --release --bins --examples
    benches/logic.py .../Tensile/Logic/asm_full

The cache is warm. The peers only parse, and are so slow that they get every Nth file (--sample);
their rates leave the start of the interpreter out. tl-lint runs all default rules on every file.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from measure import Command, heading, once, row, typical

PYYAML = """import sys, yaml
for path in sys.argv[1:]:
    yaml.load(open(path, 'rb'), yaml.CSafeLoader)"""
RAPIDYAML = """import sys, ryml
for path in sys.argv[1:]:
    ryml.parse_in_place(bytearray(open(path, 'rb').read()))"""
SOLUTIONS, INDEX_ORDER = "\n- - ", "\n- [2, 3, 0, 1]\n"


def megabytes(files: list[Path]) -> float:
    return sum(path.stat().st_size for path in files) / 1e6


def link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def write_large(model: Path, target: Path, solution_bytes: int, rows: int, offset: int = 0) -> None:
    """Repeats a list-form file's solutions, and gives them `rows` distinct sizes in all."""
    text = model.read_text()
    start, end = text.index(SOLUTIONS), text.index(INDEX_ORDER)
    solutions = text[start + len(SOLUTIONS) : end].split("\n  - ")
    count = 0
    with target.open("w") as out:
        out.write(text[:start])
        while out.tell() < solution_bytes:
            index = count % len(solutions)
            solution = solutions[index].replace(f"Index: {index}\n", f"Index: {count}\n")
            solution = solution.replace("NameMin: ", f"NameMin: N{count}_")
            out.write((SOLUTIONS if count == 0 else "\n  - ") + solution)
            count += 1
        out.write(INDEX_ORDER)
        for number in range(rows):
            size = [
                16 * (1 + number % 131),
                16 * (1 + number // 131 % 127),
                1,
                32 + number // 16637,
            ]
            solution_number = number % count if offset == 0 else offset + number
            out.write(f"{'  ' if number else '- '}- - {size}\n    - [{solution_number}, 0.0]\n")
        out.write("- null\n- null\n- DeviceEfficiency\n- GridBased\n")


def compare_floor(options: argparse.Namespace, files: list[Path]) -> None:
    one, two = ([*options.lint, jobs, options.folder] for jobs in ("-j1", "-j2"))
    # Two cores of a virtual machine may share one core's units, which bounds any speed-up.
    twice = ["sh", "-c", '"$@" & "$@"; wait', "sh", *one]
    floor, alone, threaded, pair = typical([["wc", "-l", *files], one, two, twice], options.repeat)
    ratio = f"{alone.cpu_seconds / floor.cpu_seconds:.1f} times as long"
    row("Logic, one thread", str(alone), f"`wc -l`: {floor.cpu_seconds:.2f} s", ratio)
    row(
        "Logic, two threads",
        f"{threaded.wall_seconds:.2f} s elapsed, {threaded.peak_mib} MiB",
        f"One thread: {alone.wall_seconds:.2f} s",
        f"{alone.wall_seconds / threaded.wall_seconds:.2f} times as fast; "
        f"two processes at once reach {2 * alone.wall_seconds / pair.wall_seconds:.2f}",
    )


def compare_peers(options: argparse.Namespace, files: list[Path]) -> None:
    sample = files[:: options.sample]
    peers: dict[str, Command] = {
        "PyYAML's C loader": [sys.executable, "-c", PYYAML],
        "`serde_yaml::Value`": [options.tl_lint.parent / "examples" / "serde_yaml_peer"],
        "rapidyaml": [sys.executable, "-c", RAPIDYAML],
    }
    for name, peer in peers.items():
        commands: list[Command] = [[*options.lint, "-j1", options.folder], [*peer, *sample], peer]
        ours, loading, starting = (cost.cpu_seconds for cost in typical(commands, options.repeat))
        rate, theirs = megabytes(files) / ours, megabytes(sample) / (loading - starting)
        ratio = f"{rate / theirs:.0f} times as fast"
        row("Logic, one thread", f"{rate:.0f} MB/s", f"{name}: {theirs:.1f} MB/s", ratio)


def compare_start(options: argparse.Namespace, files: list[Path]) -> None:
    largest = max(files, key=lambda path: path.stat().st_size)
    commands: list[Command] = [[*options.lint, largest], [options.python, "-c", "import yaml"]]
    ours, python = (1000 * cost.wall_seconds for cost in typical(commands, 2 * options.repeat))
    peer = f"`python3 -c 'import yaml'`: {python:.0f} ms"
    row(
        "The largest file alone",
        f"{ours:.0f} ms elapsed",
        peer,
        f"{ours / python:.1f} times as long",
    )


def scale_by_files(options: argparse.Namespace, scratch: Path) -> None:
    copies = [scratch / str(copy) / "asm_full" for copy in range(10)]
    for copy in copies:
        shutil.copytree(options.folder, copy, copy_function=link_or_copy)
    commands: list[Command] = [[*options.lint, "-j1", path] for path in (scratch, *copies)]
    ten, *singles = typical(commands, 2)
    one = sum(cost.cpu_seconds for cost in singles) / len(singles)
    peak = once([*options.lint, "-j2", scratch]).peak_mib
    ours = f"{ten.cpu_seconds:.2f} s; {peak} MiB on two threads"
    ratio = f"{ten.cpu_seconds / one:.1f} times as long"
    row("Ten copies of the set", ours, f"One copy: {one:.2f} s", ratio)


def scale_by_size(options: argparse.Namespace, files: list[Path], large: Path) -> None:
    grids = [path for path in files if path.parent.name == "GridBased"]
    model = sorted(grids or files, key=lambda path: path.stat().st_size)[len(grids) * 9 // 10]
    write_large(model, large, 100_000_000, 2_250_000)
    commands: list[Command] = [[*options.lint, "-j1", path] for path in (large, options.folder)]
    cost, whole_set = typical(commands, options.repeat)
    size = megabytes([large])
    at_usual_rate = whole_set.cpu_seconds * size / megabytes(files)
    row(
        f"One file of {size:.0f} MB, half of it rows",
        str(cost),
        f"As many bytes of the set: {at_usual_rate:.2f} s",
        f"{cost.cpu_seconds / at_usual_rate:.1f} times as long; "
        f"memory {cost.peak_mib * 2**20 / 1e6 / size:.1f} times the file",
    )

    write_large(model, large, 100_000, 100_000, offset=1000)
    for form in ("human", "json"):
        [cost] = typical([[options.tl_lint, f"--format={form}", large]], 2)
        row(f"100,000 findings, `--format {form}`", str(cost))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a set of list-form TensileLite logic")
    parser.add_argument("--tl-lint", type=Path, default=Path("target/release/tl-lint"))
    parser.add_argument("--repeat", type=int, default=15, help="runs to take the median of")
    parser.add_argument("--sample", type=int, default=150, help="the peers get every Nth file")
    parser.add_argument("--python", default="/usr/bin/python3", help="the system's Python")
    options = parser.parse_args()
    options.lint = [options.tl_lint, "--format=concise"]
    files = sorted(options.folder.rglob("*.yaml"))

    print(f"{len(files)} files, {megabytes(files):.0f} MB\n")
    heading()
    compare_floor(options, files)
    compare_peers(options, files)
    compare_start(options, files)
    with tempfile.TemporaryDirectory() as scratch:
        scale_by_files(options, Path(scratch))
        scale_by_size(options, files, Path(scratch) / "large.yaml")


if __name__ == "__main__":
    main()
