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

from measure import Cost, best

PYYAML = """import sys, yaml
for path in sys.argv[1:]:
    yaml.load(open(path, 'rb'), yaml.CSafeLoader)"""
RAPIDYAML = """import sys, ryml
for path in sys.argv[1:]:
    ryml.parse_in_place(bytearray(open(path, 'rb').read()))"""
SOLUTIONS, INDEX_ORDER = "\n- - ", "\n- [2, 3, 0, 1]\n"


def megabytes(files: list[Path]) -> float:
    return sum(path.stat().st_size for path in files) / 1e6


def row(work: str, figure: str, ratio: str = "") -> None:
    print(f"| {work} | {figure} | {ratio} |", flush=True)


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


def compare_peers(options: argparse.Namespace, files: list[Path], ours: Cost) -> None:
    rate = megabytes(files) / ours.cpu_seconds
    floor = best(["wc", "-l", *files], options.repeat).cpu_seconds
    times = f"tl-lint takes {ours.cpu_seconds / floor:.1f} times as long"
    row("`wc -l` (the floor)", f"{megabytes(files) / floor:,.0f} MB/s", times)
    sample = files[:: options.sample]
    peers: dict[str, list[str | Path]] = {
        "PyYAML's C loader": [sys.executable, "-c", PYYAML],
        "`serde_yaml::Value`": [options.tl_lint.parent / "examples" / "serde_yaml_peer"],
        "rapidyaml": [sys.executable, "-c", RAPIDYAML],
    }
    for name, command in peers.items():
        seconds = best([*command, *sample], 2).cpu_seconds - best(command, 2).cpu_seconds
        peer = megabytes(sample) / seconds
        row(name, f"{peer:.1f} MB/s", f"tl-lint is {rate / peer:.0f} times as fast")


def scale(options: argparse.Namespace, files: list[Path], one: Cost, scratch: Path) -> None:
    lint = [options.tl_lint, "--format=concise"]
    for copy in range(10):
        target = scratch / "ten" / str(copy) / "asm_full"
        shutil.copytree(options.folder, target, copy_function=link_or_copy)
    ten = best([*lint, "-j1", scratch / "ten"], 2)
    peak = best([*lint, "-j2", scratch / "ten"], 1).peak_mib
    figure = f"{ten.cpu_seconds:.2f} s; {peak} MiB on two threads"
    row("Ten copies of the set", figure, f"{ten.cpu_seconds / one.cpu_seconds:.1f} times one")

    grids = [path for path in files if path.parent.name == "GridBased"]
    model = sorted(grids or files, key=lambda path: path.stat().st_size)[len(grids) * 9 // 10]
    large = scratch / "large.yaml"
    write_large(model, large, 100_000_000, 2_250_000)
    cost, size = best([*lint, "-j1", large], options.repeat), megabytes([large])
    per_byte = (cost.cpu_seconds / size) / (one.cpu_seconds / megabytes(files))
    memory = cost.peak_mib * 1.048576 / size
    row(
        f"One file of {size:.0f} MB, half of it rows",
        f"{cost.cpu_seconds:.2f} s; {cost.peak_mib} MiB",
        f"{per_byte:.1f} times the set's time per byte; memory {memory:.1f} times the file",
    )

    write_large(model, large, 100_000, 100_000, offset=1000)
    for form in ("human", "json"):
        cost = best([options.tl_lint, f"--format={form}", large], 2)
        row(f"100,000 findings, as {form}", f"{cost.cpu_seconds:.2f} s; {cost.peak_mib} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a set of list-form TensileLite logic")
    parser.add_argument("--tl-lint", type=Path, default=Path("target/release/tl-lint"))
    parser.add_argument("--repeat", type=int, default=5, help="the best of this many runs counts")
    parser.add_argument("--sample", type=int, default=40, help="the peers get every Nth file")
    parser.add_argument("--python", default="/usr/bin/python3", help="the system's Python")
    options = parser.parse_args()
    files = sorted(options.folder.rglob("*.yaml"))
    lint = [options.tl_lint, "--format=concise"]

    print(f"{len(files)} files, {megabytes(files):.0f} MB\n")
    print("| Work | Figure | Ratio |\n|---|---|---|")
    one, two = (best([*lint, jobs, options.folder], options.repeat) for jobs in ("-j1", "-j2"))
    rate = megabytes(files) / one.cpu_seconds
    row("tl-lint, one thread", f"{one.cpu_seconds:.2f} s, {rate:,.0f} MB/s; {one.peak_mib} MiB")
    speedup = f"{one.wall_seconds / two.wall_seconds:.2f} times one thread"
    row("tl-lint, two threads", f"{two.wall_seconds:.2f} s elapsed; {two.peak_mib} MiB", speedup)
    compare_peers(options, files, one)

    largest = max(files, key=lambda path: path.stat().st_size)
    alone = best([*lint, largest], 4 * options.repeat).wall_seconds
    python = best([options.python, "-c", "import yaml"], 4 * options.repeat).wall_seconds
    ratio = f"{alone / python:.1f} times `python3 -c 'import yaml'` ({1000 * python:.0f} ms)"
    row("The largest file, named alone", f"{1000 * alone:.0f} ms elapsed", ratio)
    with tempfile.TemporaryDirectory() as scratch:
        scale(options, files, one, Path(scratch))


if __name__ == "__main__":
    main()
