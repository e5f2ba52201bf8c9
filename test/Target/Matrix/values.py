"""Prints a program, for Integration/run.py, that compares the ops' results with reference.py."""

import itertools
import math
import random
import re
import struct
from collections.abc import Iterator, Sequence

from cases import Case, bits, generate
from reference import CLOSE, EXACT, VECTOR, Integer

THREADS = 16
TYPES = {"i8", "i32", "i64", "i96", "i128", "index", "f16", "bf16", "f32", "f64"}
REALS = [-2.5, -1.0, -0.75, -0.0, 0.0, 0.3, 0.5, 1.0, 1.5, 3.25, 9.0, math.inf, -math.inf, math.nan]
FORMATS = {"f16": "e", "f32": "f", "f64": "d"}
# Every number travels as an i128, and every NaN as this one.
NAN = 1 << 127
# The unit is the last place. A part of a complex number may lose more by cancellation.
TOLERANCE = {"math": 4, "complex": 64}


def split(type_: str) -> tuple[str, int]:
    """The type and the number of the parts of a value."""
    if match := re.fullmatch(r"complex<(\w+)>", type_):
        return match[1], 2
    if match := re.fullmatch(r"vector<((?:\d+x)*)(\w+)>", type_):
        return match[2], math.prod(map(int, match[1].split("x")[:-1]))
    return type_, 1


def encode(value: float, element: str) -> int:
    if element.startswith("i"):
        return int(value) % (1 << bits(element))
    if element == "bf16":
        word = encode(value, "f32")
        return (word + 0x7FFF + (word >> 16 & 1)) >> 16
    return int.from_bytes(struct.pack(f"<{FORMATS[element]}", value), "little")


def decode(word: int, element: str) -> float:
    if element.startswith("i"):
        return Integer.make(word, bits(element))
    if element == "bf16":
        return decode(word << 16, "f32")
    return struct.unpack(f"<{FORMATS[element]}", word.to_bytes(bits(element) // 8, "little"))[0]


def draw(chance: random.Random, case: Case, element: str) -> int:
    if element.startswith("i"):
        top = 1 << (bits(element) - 1)
        small, large = chance.randint(-3, 7), chance.getrandbits(bits(element))
        return encode(chance.choice([small, small, large, top + chance.randint(-1, 1)]), element)
    if case.op.startswith(("complex", "vector")):
        return encode(chance.choice([-2.5, -0.75, 0.5, 1.25]), element)
    return encode(chance.choice(REALS), element)


def find_reference(case: Case):
    return VECTOR.get(case.name.split()[0]) or EXACT.get(case.op) or CLOSE.get(case.op)


def evaluate(case: Case, operands: list[list[float]]) -> list[list[float]]:
    """Takes and gives the parts of each value."""

    def apply(*arguments):
        result = find_reference(case)(*arguments)
        return list(result) if isinstance(result, tuple) else [result]

    if case.op.startswith("vector"):
        return apply(*operands)
    if case.op.startswith("complex"):
        (z,) = apply(*(complex(*parts) for parts in operands))
        return [[z.real, z.imag] if isinstance(z, complex) else [z]]
    return [list(parts) for parts in zip(*map(apply, *operands), strict=True)]


def sample(chance: random.Random, case: Case, thread: int) -> tuple[list[int], list[int]]:
    """The words that one thread reads, and those that it should write."""
    inputs, outputs = list(map(split, case.operands)), list(map(split, case.results))
    for attempt in itertools.count():
        words = [[draw(chance, case, element) for _ in range(n)] for element, n in inputs]
        # Chance would seldom pair the two zeros.
        if thread < 2 and attempt == 0 and case.op.startswith(("arith", "math")):
            zeros = itertools.cycle([[0.0, -0.0], [-0.0, 0.0]][thread])
            words = [[encode(next(zeros), element)] * n for element, n in inputs]
        try:
            operands = [[decode(w, e) for w in v] for v, (e, _) in zip(words, inputs, strict=True)]
            return sum(words, []), [
                NAN if x != x else encode(x, element)
                for parts, (element, _) in zip(evaluate(case, operands), outputs, strict=True)
                for x in parts
            ]
        except (ArithmeticError, ValueError, IndexError):
            continue


def write_case(case: Case, row: Iterator[int], out: Iterator[int]) -> Iterator[str]:
    """The case, between loads from %x and stores to %y, whose rows the iterators count."""
    for number, type_ in enumerate(case.operands):
        element, count = split(type_)
        parts = [f"${number}" if element == type_ else f"${number}_{k}" for k in range(count)]
        for part in parts:
            yield f"{part}_w = affine.load %x[{next(row)}, symbol(%t)] : !x"
            yield f"{part} = func.call @to_{element}({part}_w) : (i128) -> {element}"
        if element != type_:
            op = "complex.create" if "complex" in type_ else "vector.from_elements"
            yield f"${number} = {op} {', '.join(parts)} : {type_}"
    yield case.text
    for number, type_ in enumerate(case.results):
        element, count = split(type_)
        parts = [f"$r#{number}" if element == type_ else f"$p{number}_{k}" for k in range(count)]
        if "complex" in type_:
            yield f"{parts[0]} = complex.re $r#{number} : {type_}"
            yield f"{parts[1]} = complex.im $r#{number} : {type_}"
        elif element != type_:
            yield f"{', '.join(parts)} = vector.to_elements $r#{number} : {type_}"
        for k, part in enumerate(parts):
            yield f"$w{number}_{k} = func.call @from_{element}({part}) : ({element}) -> i128"
            yield f"affine.store $w{number}_{k}, %y[{next(out)}, symbol(%t)] : !y"


def write_conversions(element: str) -> str:
    word = f"i{bits(element)}"
    if element == "i128":
        to, back = "return %w", "return %v"
    elif element.startswith("i"):
        down, up = ("index_castui",) * 2 if element == "index" else ("trunci", "extui")
        to = f"%v = arith.{down} %w : i128 to {element}\nreturn %v"
        back = f"%w = arith.{up} %v : {element} to i128\nreturn %w"
    else:
        to = f"%b = arith.trunci %w : i128 to {word}\n"
        to += f"%v = arith.bitcast %b : {word} to {element}\nreturn %v"
        back = f"""%b = arith.bitcast %v : {element} to {word}
            %w = arith.extui %b : {word} to i128
            %nan = arith.constant {NAN} : i128
            %is_nan = arith.cmpf uno, %v, %v : {element}
            %either = arith.select %is_nan, %nan, %w : i128
            return %either"""
    return f"""func.func private @to_{element}(%w: i128) -> {element} {{ {to} : {element} }}
        func.func private @from_{element}(%v: {element}) -> i128 {{ {back} : i128 }}"""


def write_table(name: str, rows: Sequence[Sequence[int]]) -> str:
    data = b"".join(word.to_bytes(16, "little") for row in rows for word in row).hex()
    type_ = f"memref<{len(rows)}x{len(rows[0])}xi128>"
    return f'memref.global "private" constant @{name} : {type_} = dense<"0x{data}">'


# For each wrong result, this prints its row, its thread, and the low bits of what it is and of
# what it should be.
COMPARE = """
func.func @main() {
  %c0 = arith.constant 0 : index
  %x = memref.get_global @inputs : !x
  %wanted = memref.get_global @wanted : !y
  %slacks = memref.get_global @slack : !slack
  %y = memref.alloc() : !y
  offload.to uninit %y : !y
  offload.to %x : !x
  LAUNCHES
  offload.from %x : !x
  offload.from %y : !y
  %rows = memref.dim %y, %c0 : !y
  affine.for %row = 0 to %rows {
    affine.for %t = 0 to THREADS {
      %a = memref.load %y[%row, %t] : !y
      %b = memref.load %wanted[%row, %t] : !y
      %slack = memref.load %slacks[%row, %c0] : !slack
      %difference = arith.subi %a, %b : i128
      %distance = math.absi %difference : i128
      %wrong = arith.cmpi ugt, %distance, %slack : i128
      scf.if %wrong {
        %0 = arith.index_cast %a : i128 to index
        %1 = arith.index_cast %b : i128 to index
        %all = vector.from_elements %row, %t, %0, %1 : vector<4xindex>
        vector.print %all : vector<4xindex>
      }
    }
  }
  vector.print %rows : index
  return
}
"""


def write_program(cases: Sequence[Case], together: int) -> str:
    inputs, wanted, slack, kernels, launches = [], [], [], [], []
    for start in range(0, len(cases), together):
        body = []
        for number, case in enumerate(cases[start : start + together]):
            body.append(f"// From row {len(wanted)}: {case.name}")
            lines = write_case(case, itertools.count(len(inputs)), itertools.count(len(wanted)))
            body += [line.replace("$", f"%v{number}_") for line in lines]
            chance = random.Random(case.name)
            read, written = zip(*(sample(chance, case, t) for t in range(THREADS)), strict=True)
            inputs += zip(*read, strict=True)
            wanted += zip(*written, strict=True)
            units = TOLERANCE[case.op.split(".")[0]] if case.op in CLOSE else 0
            slack += [[units]] * len(written[0])
        kernels += [
            f"offload.kernel private @k{start}(%x: !x, %all: !region) block({THREADS}) {{",
            "%t = gpu.thread_id x",
            "offload.view %y = %all[] : !region as !y {",
            *body,
            "}",
            "offload.return }",
        ]
        launches.append(f"offload.launch @k{start}(%x, %y) threads(%n) : !x, !y")
    launches.insert(0, f"%n = arith.constant {THREADS} : index")
    return "\n".join(
        [
            f"// CHECK: {len(wanted)}",
            f"!x = memref<{len(inputs)}x{THREADS}xi128>",
            f"!y = memref<{len(wanted)}x{THREADS}xi128>",
            f"!slack = memref<{len(wanted)}x1xi128>",
            f"!region = !offload.region<{len(wanted)}x{THREADS}xi128, #offload.unsafe>",
            *map(write_conversions, sorted(TYPES | {"i1"})),
            *kernels,
            COMPARE.replace("LAUNCHES", "\n".join(launches)).replace("THREADS", str(THREADS)),
            write_table("inputs", inputs),
            write_table("wanted", wanted),
            write_table("slack", slack),
        ]
    )


def is_wanted(case: Case) -> bool:
    if not find_reference(case) or not TYPES.issuperset(case.types):
        return False
    if case.op.startswith("complex"):
        return case.types[0] in ("f32", "f64")
    if case.op.startswith("vector"):
        return case.types[0] in ("i32", "index", "f32", "bf16")
    return case.form == "scalar" or (case.form == "2-D" and case.types[0] in ("i32", "f32"))


if __name__ == "__main__":
    print(write_program(list(filter(is_wanted, generate())), together=12))
