#!/usr/bin/env python3
"""Time tl-lint on a built library folder, beside its floor and the script it replaces.

    pip install msgpack zstandard
    cargo build --release
    benches/library.py LIBRARY_DIR --llvm /usr/lib/llvm-22/bin

All figures are CPU seconds (user and system) with a warm cache. Without --llvm the script
that uses the LLVM tools, which takes minutes, is left out.
"""

import argparse
import hashlib
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import msgpack  # type: ignore[import-not-found, import-untyped, unused-ignore]
import zstandard  # type: ignore[import-not-found, unused-ignore]
from measure import heading, row, typical

HEADER_BYTES = {1: 20, 2: 24, 3: 32}
ZSTD = 1


def cpu_seconds(work: Callable[[], object]) -> float:
    """What `work` costs this process and the children that it waits for."""

    def now() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    start = now()
    work()
    return now() - start


def code_objects(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".co", ".hsaco"))


def payloads(folder: Path) -> Iterator[memoryview]:
    """Every zstd-compressed bundle's payload, in pieces that stay in the processor's cache."""
    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 30)
    piece = memoryview(bytearray(1 << 17))
    for path in code_objects(folder):
        with path.open("rb") as file:
            magic, version, method = struct.unpack("<4sHH", file.read(8))
            if magic != b"CCOB" or method != ZSTD:
                continue
            file.seek(HEADER_BYTES[version])
            reader = decompressor.stream_reader(file)
            while length := reader.readinto(piece):
                yield piece[:length]


def decompress(folder: Path) -> None:
    for _ in payloads(folder):
        pass


def decompress_and_hash(folder: Path) -> None:
    digest = hashlib.md5(usedforsecurity=False)
    for piece in payloads(folder):
        digest.update(piece)


def scripted(folder: Path, llvm: Path) -> None:
    """Lists each file's targets and symbols, and loads each catalog. It compares nothing yet."""

    def tool(name: str, *arguments: str) -> str:
        command = [str(llvm / name), *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    with tempfile.TemporaryDirectory() as scratch:
        for path in code_objects(folder):
            with path.open("rb") as file:
                is_bundle = file.read(4) != b"\x7fELF"
            if not is_bundle:
                tool("llvm-readelf", "-h", "--dyn-syms", str(path))
                continue
            bundler = ("clang-offload-bundler", "--type=o", f"--input={path}")
            for entry in tool(*bundler, "--list").split():
                if not entry.startswith("host-"):
                    image = f"{scratch}/image"
                    tool(*bundler, "--unbundle", f"--targets={entry}", f"--output={image}")
                    tool("llvm-readelf", "-h", "--dyn-syms", image)
    for path in folder.rglob("*.dat"):
        msgpack.unpackb(path.read_bytes(), strict_map_key=False)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a library folder of compressed bundles")
    parser.add_argument("--llvm", type=Path, help="the folder of clang-offload-bundler")
    parser.add_argument("--tl-lint", type=Path, default=Path("target/release/tl-lint"))
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the median of")
    options = parser.parse_args()
    folder, runs = options.folder, range(options.repeat)

    # First, while this process is small: a child's peak is never below its parent's.
    flags = (["-j1"], ["-j2"], ["-j2", "--manifest"])
    plain, threaded, gate = typical(
        [[options.tl_lint, folder, *it] for it in flags], options.repeat
    )
    floor = median(cpu_seconds(lambda: decompress(folder)) for _ in runs)
    hashed = median(cpu_seconds(lambda: decompress_and_hash(folder)) for _ in runs)

    heading()
    for work, cost, peer, seconds in (
        ("Library, one thread", plain, "Only decompressing", floor),
        ("Library, two threads", threaded, "Only decompressing", floor),
        ("Library, `--manifest`", gate, "Decompressing and MD5", hashed),
    ):
        ratio = f"{cost.cpu_seconds / seconds:.1f} times as long"
        row(work, str(cost), f"{peer}: {seconds:.2f} s", ratio)
    if options.llvm:
        script = cpu_seconds(lambda: scripted(folder, options.llvm))
        ratio = f"{script / plain.cpu_seconds:.0f} times as fast"
        row("Library, one thread", str(plain), f"LLVM's tools and Python: {script:.0f} s", ratio)


if __name__ == "__main__":
    main()
