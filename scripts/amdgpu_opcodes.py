#!/usr/bin/env python3
"""Write the decoder's opcode tables, by asking llvm-mc about every opcode of every encoding.

Usage, from the repository root, with LLVM 22's llvm-mc on the PATH or named by LLVM_MC:
  scripts/amdgpu_opcodes.py [FOLDER]
FOLDER also gets listings of each opcode with random operands, for the decoder's test.

An opcode is tried with a register of its own in each field, and the registers that LLVM prints
tell which fields it uses, and how wide they are.
"""

from __future__ import annotations

import itertools
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TABLES = Path("crates/amdgpu/src/opcodes")
# Each table, and the one to which it is written as changes.
PROCESSORS = {
    "gfx803": None,
    "gfx900": None,
    "gfx904": "gfx900",
    "gfx906": "gfx904",
    "gfx908": "gfx906",
    "gfx90a": "gfx908",
    "gfx942": "gfx90a",
    "gfx950": "gfx942",
    "gfx1010": None,
    "gfx1011": "gfx1010",
    "gfx1013": "gfx1010",
    "gfx1030": "gfx1011",
    "gfx1100": None,
    "gfx1150": "gfx1100",
    "gfx1200": None,
}
# The register that each operand is tried with.
OPERANDS = {"dst": 16, "flag": 24, "a": 32, "b": 48, "c": 64, "d": 80}
# Whether each of up to three sources is a vector or a scalar register.
SOURCES = ["", "v", "s", "vv", "vs", "sv", "ss", "vvv", "vvs", "vss", "v-v", "-v", "-vv"]
IMAGES = ("MIMG", "SAMPLE")
REGISTER = re.compile(r"\b([sva])(?:(\d+)(\.[lh])?|\[(\d+):(\d+)\])")
LINE_WIDTH = 100


class Field(NamedTuple):
    kind: str
    pieces: list[tuple[int, int]]

    def width(self) -> int:
        return sum(width for _, width in self.pieces)

    def put(self, word: int, value: int) -> int:
        for low, width in self.pieces:
            mask = (1 << width) - 1
            word = word & ~(mask << low) | (value & mask) << low
            value >>= width
        return word


class Encoding(NamedTuple):
    name: str
    generation: int
    prefix: str
    words: int
    fields: dict[str, Field]

    def word(self, base: int, **values: int) -> int:
        for name, value in values.items():
            if name in self.fields:
                base = self.fields[name].put(base, value)
        return base


class Opcode(NamedTuple):
    mnemonic: str
    signature: str
    # An instance that LLVM took.
    word: int


def generation_of(processor: str) -> int:
    return int(processor[3:-2])


def encodings(generation: int) -> Iterator[Encoding]:
    for row in (TABLES / "encodings.txt").read_text().replace("\n  ", " ").splitlines():
        if not row or row.startswith("#"):
            continue
        name, span, prefix, words, *rest = row.split()
        first, last = map(int, span.split("-"))
        fields = {}
        for key, text in (field.split("=") for field in rest):
            pieces = [(int(low), int(n)) for low, n in re.findall(r"(\d+):(\d+)", text)]
            fields[key] = Field(text[0] if text[0].isalpha() else "", pieces)
        if first <= generation <= last:
            yield Encoding(name, generation, prefix, int(words), fields)


def llvm_mc(processor: str, lanes: int, text: str, *options: str) -> Iterator[tuple[str, bytes]]:
    """The text and bytes of each valid instruction, until it ends or crashes."""
    generation = generation_of(processor)
    features = [f"+wavefrontsize{lanes}"] + ["+real-true16"] * (generation >= 11)
    command = [os.environ.get("LLVM_MC", "llvm-mc"), "-triple=amdgcn-amd-amdhsa"]
    command += [f"-mcpu={processor}", f"-mattr={','.join(features)}", "-show-encoding"]
    os.environ["LLVM_DISABLE_SYMBOLIZATION"] = "1"
    done = subprocess.run(
        [*command, *options], check=False, input=text, capture_output=True, text=True
    )
    if "encoding: [" not in done.stdout and done.returncode >= 0:
        sys.exit(f"llvm-mc gives no answer on {processor}: {done.stderr[:200]}")
    for line in done.stdout.splitlines():
        instruction, _, encoded = line.partition("; encoding: [")
        if encoded and "nvalid" not in line:
            code = "".join(re.findall(r"0x(..)", encoded))
            yield instruction.strip(), bytes.fromhex(code)


def disassemble(processor: str, lanes: int, codes: list[bytes]) -> dict[int, tuple[str, int]]:
    """The text and size of each valid instruction. A marker tells the answers apart."""
    marker = "[0x34,0x12,0x65,0xb0]"
    text = "".join(f"[0x{code.hex(',').replace(',', ',0x')}]\n{marker}\n" for code in codes)
    found: dict[int, tuple[str, int]] = {}
    index = 0
    for instruction, code in llvm_mc(processor, lanes, text, "-disassemble") if codes else ():
        if instruction == "s_movk_i32 s101, 0x1234":
            index += 1
        else:
            found.setdefault(index, (instruction, len(code)))
    if index < len(codes) and len(codes) > 1:
        # It crashes on some words that are no instruction, and loses its last output then.
        middle = index or min(len(codes) // 2, 64)
        for first, last in [(index, middle), (middle, len(codes))]:
            rest = disassemble(processor, lanes, codes[first:last])
            found |= {first + later: answer for later, answer in rest.items()}
    return found


def with_literal(encoding: Encoding, word: int) -> bytes:
    """The spare word is a literal where one is due, and is otherwise no instruction."""
    return word.to_bytes(4 * encoding.words, "little") + b"\xfe\xfe\xff\xff"


def with_register(encoding: Encoding, word: int, name: str, number: int, bank: str) -> int:
    field = encoding.fields[name]
    if encoding.name == "VOPDY" and name == "dst":
        number >>= 1
    code = {"p": number // 2, "q": number // 4, "x": number + 256 * (bank == "v")}
    return field.put(word, code.get(field.kind, number))


def modes(encoding: Encoding) -> list[int]:
    """Settings without which some opcodes of an encoding are not valid."""
    word, generation = encoding.word, encoding.generation
    match encoding.name:
        case "VOP3P":
            return [0, word(0, high=7), word(0, high=3)]
        case "SMEM":
            return [word(0, immediate=1, offen=1), 0]
        case "DS":
            return [0, word(0, gds=1)]
        case "MUBUF" | "MTBUF":
            base = 1 << 55 if generation == 12 else 0
            extra = [0, word(0, returns=1), word(0, lds=1)]
            return [word(base | bits, offen=offen) for offen in (1, 0) for bits in extra]
        case "FLAT":
            off = word(0, c={10: 0x7D, 11: 0x7C, 12: 0x7C}.get(generation, 0x7F))
            plain = [word(base, returns=returns) for returns in (1, 0) for base in (0, off)]
            return plain + [word(base, offen=1) for base in plain]
        case "MIMG" | "SAMPLE":
            # A ray's intersection has fixed bits for its kind of descriptor.
            rays = {10: 1 << 12 | 1 << 15, 11: 1 << 7 | 1 << 15, 12: 1 << 4}.get(generation, 0)
            plain = [word(0, channels=n) for n in (1, 3, 15)] + [word(rays, channels=15)]
            # On gfx12 further addresses have fields of their own. They are made to follow the first.
            fields = (72, 80, 88, 56)[: (generation == 12) * (3 + (encoding.name == "MIMG"))]
            further = (OPERANDS["a"] + step << low for step, low in enumerate(fields, 1))
            return [a | b for a in plain for b in itertools.accumulate(further, initial=0)]
        case "EXP":
            return [word(0, channels=15)]
        case "VOPDX":
            return [8 << 17 | 1 << 49]
        case "VOPDY":
            return [8 << 22 | 1 << 56]
    return [0]


def probes(encoding: Encoding, opcode: int) -> Iterator[int]:
    fields = encoding.fields
    sources = [name for name in OPERANDS if name in fields and fields[name].kind == "x"]
    others = [name for name in OPERANDS if name in fields and name not in sources]
    # Where the result shares its field with a source, one register stands for both.
    others = [n for n in others if n == "dst" or fields[n] != fields.get("dst")]
    top = int(encoding.prefix, 2) << 32 - len(encoding.prefix)
    for mode in modes(encoding):
        for banks in (banks for banks in SOURCES if len(banks) <= len(sources)):
            for used in itertools.product("-v", repeat=len(others)):
                word = encoding.word(top | mode, op=opcode)
                for name, bank in [*zip(sources, banks), *zip(others, used)]:
                    if bank != "-":
                        word = with_register(encoding, word, name, OPERANDS[name], bank)
                yield word


def operands(encoding: Encoding, text: str, size: int) -> tuple[str, dict[str, str]]:
    """The mnemonic, and what the table says of each operand."""
    if "::" in text:
        text = text.split("::")[encoding.name == "VOPDY"].strip()
    mnemonic, _, rest = text.partition(" ")
    mnemonic = re.sub(r"_e(32|64)$", "", mnemonic)
    found: dict[str, str] = {}
    for bank, single, half, first, last in REGISTER.findall(rest):
        number = int(single or first)
        for name in (name for name in encoding.fields if OPERANDS.get(name) == number):
            is_odd = bank == "a" or (bank == "s" and encoding.fields[name].kind == "v")
            found[name] = "h" if half else f"{bank * is_odd}{int(last or number) - number + 1}"
    if encoding.name in IMAGES and encoding.generation == 12 and "a" in found:
        listed = [m for m in REGISTER.findall(rest) if 32 <= int(m[1] or m[3]) < 48]
        found["a"] = str(max(int(m[1] or m[4]) for m in listed) - 31)
    if encoding.name in ("VOP2", "VOPC"):
        for position, operand in enumerate(rest.split(", ")):
            if operand.startswith("vcc"):
                found["flag" if position < 2 else "c"] = "vcc"
    if mnemonic == "v_dual_cndmask_b32":
        found["c"] = "vcc"
    if encoding.name == "VOP3" and mnemonic.startswith("v_cmp") and "dst" in found:
        found["flag"] = "d" + found.pop("dst")[1:]
    if size > 4 * encoding.words:
        found["c"] = "k"
    # LLVM's text does not say whether a shared field is read or written, but the name does.
    shared = [n for n in "ab" if encoding.fields.get(n, 0) == encoding.fields.get("dst")]
    if shared and "dst" in found:
        if re.search("store|atomic|cmpk|setreg|waitcnt|fork|addk|mulk|subvector", mnemonic):
            found[shared[0]] = found["dst"]
        if re.search("store|cmpk|setreg|waitcnt|fork", mnemonic):
            del found["dst"]
    return mnemonic, found


def opcodes(processor: str, encoding: Encoding) -> dict[int, Opcode]:
    earlier = itertools.takewhile(lambda it: it != encoding, encodings(encoding.generation))
    taken = tuple(it.prefix for it in earlier if it.prefix != encoding.prefix)
    count = 1 << encoding.fields["op"].width() if "op" in encoding.fields else 1
    tried = [
        (opcode, word)
        for opcode in range(count)
        for word in dict.fromkeys(probes(encoding, opcode))
        if not f"{word & 0xFFFFFFFF:032b}".startswith(taken)
    ]
    best: dict[int, tuple[str, dict[str, str], int]] = {}
    codes = [with_literal(encoding, word) for _, word in tried]
    lanes = 32 if encoding.name.startswith("VOPD") else 64
    for index, answer in disassemble(processor, lanes, codes).items():
        opcode, word = tried[index]
        mnemonic, found = operands(encoding, *answer)
        if opcode not in best or len(found) > len(best[opcode][1]):
            best[opcode] = mnemonic, found, word
    narrow = {}
    if encoding.generation >= 10:
        codes = [with_literal(encoding, word) for _, _, word in best.values()]
        narrow = disassemble(processor, 32, codes)
    table = {}
    for index, (opcode, (mnemonic, wide, word)) in enumerate(best.items()):
        found = operands(encoding, *narrow[index])[1] if index in narrow else wide
        widths = [
            found[name] + f"/{wide[name].lstrip('sad')}" * (wide[name] != found[name])
            if name in found
            else "-"
            for name in OPERANDS
        ]
        table[opcode] = Opcode(mnemonic, ",".join(widths).rstrip(",-") or "-", word)
    return table


def rows(encoding: str, table: dict[int, Opcode], base: dict[int, Opcode]) -> list[str]:
    changed = {
        number: table.get(number, Opcode("-", "-", 0))
        for number in sorted(table.keys() | base.keys())
        if table.get(number, ())[:2] != base.get(number, ())[:2]
    }
    found: list[str] = []
    for number, (mnemonic, signature, _) in changed.items():
        follows = number - 1 in changed and changed[number - 1].signature == signature
        if follows and len(found[-1]) + len(mnemonic) < LINE_WIDTH:
            found[-1] += f" {mnemonic}"
        else:
            found.append(f"{encoding} {number} {signature} {mnemonic}")
    return found


def variants(encoding: Encoding, opcode: Opcode, dice: random.Random) -> Iterator[bytes]:
    """The opcode with other registers, constants, modifiers and extension words."""
    used = [
        name
        for name, width in zip(OPERANDS, opcode.signature.split(","))
        if width not in ("-", "vcc", "k")
    ]
    used = ["dst" if name == "flag" and "d" in opcode.signature else name for name in used]
    used = [name for name in used if name != "a" or encoding.name not in IMAGES]
    modifiers = [name for name in encoding.fields if name not in (*OPERANDS, "op")]
    is_newer_vector = encoding.name.startswith("VOP") and encoding.generation >= 10
    takes_literal = encoding.words == 1 or is_newer_vector
    yield with_literal(encoding, opcode.word)
    for attempt in range(40):
        word, tail = opcode.word, b"\x34\x12\0\0" * ("k" in opcode.signature)
        for name in used:
            field = encoding.fields[name]
            if dice.random() < 0.7:
                word = with_register(encoding, word, name, dice.randrange(0, 64, 4), "v")
            elif encoding.name not in IMAGES:
                special = [106, 124, 125, 126, 127, 128, 200, 242, 255, 256 + 131]
                code = dice.choice([*special, dice.randrange(512)])
                # LLVM crashes on a literal in an encoding that has none.
                word = field.put(word, code if takes_literal or code % 256 != 255 else 0)
        if encoding.name not in IMAGES:
            for name in (name for name in modifiers if dice.random() < 0.2):
                word = encoding.fields[name].put(word, dice.getrandbits(24))
        if (
            attempt % 2
            and "a" in used
            and encoding.name.startswith(("VOP1", "VOP2", "VOP3", "VOPC"))
        ):
            extensions = {
                233: dice.getrandbits(24) << 8,
                249: dice.choice([0x0606_0600, 0x0405_1500, 0x8686_0600, 0x0606_8800]),
                250: 0xFF01_1100,
            }
            code, extension = dice.choice(list(extensions.items()))
            word = encoding.fields["a"].put(word, code)
            tail = (extension | dice.randrange(0, 100, 2)).to_bytes(4, "little")
        code_bytes = with_literal(encoding, word)
        yield code_bytes[:-4] + tail + code_bytes[-4:]


def write_listings(folder: Path, processor: str, tables: dict[str, dict[int, Opcode]]) -> None:
    dice = random.Random(processor)
    codes = [
        code
        for encoding in encodings(generation_of(processor))
        for opcode in tables[encoding.name].values()
        for code in variants(encoding, opcode, dice)
    ]
    for lanes in (32, 64) if generation_of(processor) >= 10 else (64,):
        texts = [text for text, _ in disassemble(processor, lanes, codes).values()]
        (folder / f"{processor}-{lanes}.txt").write_text(listing(processor, lanes, texts))


def listing(processor: str, lanes: int, texts: list[str]) -> str:
    """The disassembler also prints what is not valid, so only what assembles again is kept."""
    lines = []
    for text, code in llvm_mc(processor, lanes, "\n".join(texts)):
        if re.search(r"_dpp .*, -?\|?0x", text):
            continue  # LLVM takes a literal beside DPP, and then leaves it out.
        words = (code[at : at + 4][::-1].hex() for at in range(0, len(code), 4))
        lines.append(f"{text} // {' '.join(words)}\n")
    return "".join(lines)


def main() -> None:
    known: dict[str | None, dict[str, dict[int, Opcode]]] = {None: {}}
    for processor, base in PROCESSORS.items():
        tables = {it.name: opcodes(processor, it) for it in encodings(generation_of(processor))}
        known[processor] = tables
        if sys.argv[1:]:
            Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
            write_listings(Path(sys.argv[1]), processor, tables)
        lines = ["# Made by scripts/amdgpu_opcodes.py. decode/opcodes.rs describes the rows."]
        lines += [f"like {base}"] * bool(base)
        for name, table in tables.items():
            lines += rows(name, table, known[base].get(name, {}))
        (TABLES / f"{processor}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
