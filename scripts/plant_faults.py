#!/usr/bin/env python3
"""Make single edits to a shipped kernel, and count those that `tl-lint run` notices.

    scripts/plant_faults.py LIBRARY_DIR TARGET SOLUTION --llvm /usr/lib/llvm-22/bin

An edit removes a wait, a barrier or an s_nop, blanks an instruction of the epilogue, or changes a
constant. It is noticed if the run has a finding that it lacks without the edit. Each edit is a line
of the output. Whether one that goes unnoticed can change a result is for the reader to judge.
"""

import argparse
import json
import random
import re
import struct
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

NOP = 0xBF800000
CONTROL = ("s_wait", "s_nop", "s_barrier", "s_delay", "s_setprio", "s_clause", "s_code_end")


class Instruction(NamedTuple):
    address: int
    text: str
    words: list[int]
    is_in_epilogue: bool


class Edit(NamedTuple):
    kind: str
    at: Instruction
    words: list[int]


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def disassemble(image: Path, kernel: str, llvm: Path) -> list[Instruction]:
    rows = [
        it.split() for it in output(llvm / "llvm-readelf", "-W", "--dyn-syms", image).split("\n")
    ]
    starts = {row[-1]: int(row[1], 16) for row in rows if "FUNC" in row}
    stop = min((it for it in starts.values() if it > starts[kernel]), default=1 << 40)
    bounds = (f"--start-address={starts[kernel]}", f"--stop-address={stop}")
    listing = output(llvm / "llvm-objdump", "-d", *bounds, image)
    # Not every build keeps the label. The epilogue also follows the last matrix instruction.
    ends = re.finditer(r"Summation_End\w*>:|\tv_(mfma|wmma)_", listing)
    epilogue = max((it.end() for it in ends), default=0)
    return [
        Instruction(
            int(it[2], 16),
            it[1].strip(),
            [int(w, 16) for w in it[3].split()],
            it.start() > epilogue,
        )
        for it in re.finditer(r"^\t(.*?)// ([0-9A-F]+):((?: [0-9A-F]{8})+)", listing, re.MULTILINE)
    ]


def with_other_constant(it: Instruction) -> list[int] | None:
    """Adds to a literal, to an access's offset, or to an inline integer in the first source."""
    first, *rest = it.words
    if rest and re.match(r"[sv]_", it.text) and re.search(rf"{rest[-1]:#x}\b", it.text):
        return [*it.words[:-1], (rest[-1] + 4) % (1 << 32)]
    if it.text.startswith(("ds_", "buffer_")) and " offset:" in it.text:
        return [first + 16, *rest] if len(rest) == 1 else [first, rest[0], rest[1] + (16 << 8)]
    is_short = not rest and re.match(r"v_|s_(?!c?branch|\w+k_)", it.text)
    if (
        is_short
        and 128 <= first & 0xFF < 192
        and re.search(rf", {(first & 0xFF) - 128}\b", it.text)
    ):
        return [first + 1]
    return None


def edits(code: list[Instruction]) -> Iterator[Edit]:
    for before, it, after in zip(code, code[1:], code[2:], strict=False):
        blank = [NOP] * len(it.words)
        if re.match(r"s_wait(cnt|_\w+cnt)", it.text):
            yield Edit("wait", it, blank)
        elif it.text.startswith("s_barrier"):
            yield Edit("barrier", it, blank)
        elif it.text.startswith("s_nop"):
            # It changes places with the next instruction, since any word in its place is a state.
            is_padding = before.text.startswith(("s_nop", "s_endpgm", "s_branch", "s_setpc"))
            if not is_padding and not re.match(r"s_(nop|c?branch|\w+pc_)", after.text):
                yield Edit("s_nop", it, after.words + it.words)
        elif not it.text.startswith(CONTROL):
            if it.is_in_epilogue:
                yield Edit("epilogue", it, blank)
            if words := with_other_constant(it):
                yield Edit("constant", it, words)


def unbundle(file: Path, image: Path, llvm: Path) -> None:
    if file.read_bytes().startswith(b"\x7fELF"):
        image.write_bytes(file.read_bytes())
        return
    bundler = (llvm / "clang-offload-bundler", "--type=o", f"--input={file}")
    entry = next(it for it in output(*bundler, "--list").split() if not it.startswith("host-"))
    output(*bundler, "--unbundle", f"--targets={entry}", f"--output={image}")


def campaign(options: argparse.Namespace, copy: Path) -> None:
    def run() -> Any:
        choice = ("--gpu-targets", options.target, "--solution", options.solution)
        flags = ("--backend", "cpu", "-j1", "--format", "json", "--no-config")
        return json.loads(output(options.tl_lint, "run", copy, *choice, *flags))

    for file in options.folder.resolve().iterdir():
        if options.target in file.name or "gfx" not in file.name:
            (copy / file.name).symlink_to(file)
    sound = run()
    known = {it["rule"] for it in sound["findings"]}
    name = next(it for it in sound["runs"][0]["code_objects"] if not it.startswith("Kernels"))
    image = copy / name
    image.unlink()
    unbundle(options.folder / name, image, options.llvm)
    original = image.read_bytes()
    sections = output(options.llvm / "llvm-readelf", "-SW", image)
    address, offset = (int(it, 16) for it in sections.split(" .text ")[1].split()[1:3])
    code = disassemble(image, sound["runs"][0]["kernel"], options.llvm)
    possible, dice = list(edits(code)), random.Random(options.seed)
    tally = Counter[tuple[str, bool]]()
    for kind in ("wait", "barrier", "s_nop", "epilogue", "constant"):
        of_kind = [it for it in possible if it.kind == kind]
        for edit in dice.sample(of_kind, min(options.each, len(of_kind))):
            changed, place = bytearray(original), edit.at.address - address + offset
            struct.pack_into(f"<{len(edit.words)}I", changed, place, *edit.words)
            image.write_bytes(changed)
            rules = {it["rule"] for it in run()["findings"]} - known
            tally[kind, bool(rules)] += 1
            fields = (kind, f"{edit.at.address - code[0].address:#x}", edit.at.text)
            print(*fields, ",".join(sorted(rules)) or "unnoticed", sep="\t", flush=True)
        print(f"# {kind}: {tally[kind, True]} noticed, {tally[kind, False]} not")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a flat library folder")
    parser.add_argument("target")
    parser.add_argument("solution")
    parser.add_argument("--llvm", type=Path, required=True, help="the folder of llvm-objdump")
    parser.add_argument("--tl-lint", type=Path, default=Path("target/release/tl-lint"))
    parser.add_argument("--each", type=int, default=20, help="the most edits of each kind")
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch:
        campaign(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
