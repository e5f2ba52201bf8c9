"""Runs random scans, sorts and other array ops at several sizes and with several layouts.

Each op is a program that reads its buffers and writes them back. Every byte, also between the
elements, must be what array_cases.py expects. Flags that are not listed go to offload-compile.
"""

import argparse
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from array_cases import CODES, MAKERS, Case, Contents, Shape
from harness import in_parallel, make_parser, on_gpu, run, save

KINDS = ["scan", "sort", "compact", "scan", "sort", "bincount", "scan", "sort", "search_sorted"]
PRELUDE = """
llvm.func @read(i32, !llvm.ptr, i64) -> i64
llvm.func @write(i32, !llvm.ptr, i64) -> i64
func.func private @move(%out: i1, %at: index, %bytes: index) {
  %address = arith.index_cast %at : index to i64
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  %count = arith.index_cast %bytes : index to i64
  %file = arith.extui %out : i1 to i32
  scf.if %out {
    %done = llvm.call @write(%file, %pointer, %count) : (i32, !llvm.ptr, i64) -> i64
  } else {
    %done = llvm.call @read(%file, %pointer, %count) : (i32, !llvm.ptr, i64) -> i64
  }
  return
}
func.func private @next() -> index {
  %no = arith.constant false
  %bytes = arith.constant 8 : index
  %word = memref.alloca() : memref<index>
  %at = memref.extract_aligned_pointer_as_index %word : memref<index> -> index
  call @move(%no, %at, %bytes) : (i1, index, index) -> ()
  %number = memref.load %word[] : memref<index>
  return %number : index
}
"""


def write_program(case: Case, layouts: dict[str, str]) -> str:
    before, after, types = [], [], {}
    for name, (element, rank) in case.buffers.items():
        sizes, strides = ([f"%{name}_{word}{d}" for d in range(rank)] for word in ("size", "step"))
        for number in [f"%{name}_count", f"%{name}_bytes", f"%{name}_offset", *sizes, *strides]:
            before.append(f"{number} = func.call @next() : () -> index")
        if rank and layouts[name] != "any":
            strides[-1] = "1"
        offset, layout = "0", ""
        if layouts[name] != "dense":
            offset = f"%{name}_offset"
            layout = re.sub(r"%\w+", "?", f", strided<[{', '.join(strides)}], offset: {offset}>")
        whole, types[name] = f"memref<?x{element}>", f"memref<{'?x' * rank}{element}{layout}>"
        move = f"%{name}_at, %{name}_bytes) : (i1, index, index) -> ()"
        before += [
            f"%{name}_all = memref.alloc(%{name}_count) : {whole}",
            f"%{name}_at = memref.extract_aligned_pointer_as_index %{name}_all : {whole} -> index",
            f"func.call @move(%no, {move}",
            f"%{name} = memref.reinterpret_cast %{name}_all to offset: [{offset}], sizes: "
            f"[{', '.join(sizes)}], strides: [{', '.join(strides)}] : {whole} to {types[name]}",
        ]
        after += [f"func.call @move(%yes, {move}", f"memref.dealloc %{name}_all : {whole}"]

    def spell(match: re.Match) -> str:
        names = match[2].split(", ")
        return f"{match[1]}(%{', %'.join(names)} : {', '.join(types[name] for name in names)})"

    return "\n".join(
        [
            PRELUDE + case.functions,
            "func.func @main() {",
            "%no = arith.constant false",
            "%yes = arith.constant true",
            "%runs = call @next() : () -> index",
            "affine.for %run = 0 to %runs {",
            *before,
            re.sub(r"( \w+)<([\w, ]+)>", spell, case.op),
            *after,
            "}\nreturn\n}\n",
        ]
    )


def lay_out(rng: random.Random, shape: Shape, layout: str) -> tuple[list[int], int, list[int]]:
    """Gives the offset and the strides, the elements in all, and where each of the shape's is."""
    order = list(reversed(range(len(shape))))
    if layout == "any":
        rng.shuffle(order)
    strides, reach = [0] * len(shape), rng.randint(1, 2) if layout == "any" else 1
    for dim in order:
        strides[dim] = reach
        reach = reach * shape[dim] + (layout != "dense" and rng.randint(0, 2))
    offset = rng.randint(0, 3) * (layout != "dense")
    places = [offset]
    for size, stride in zip(shape, strides, strict=True):
        places = [start + i * stride for start in places for i in range(size)]
    return [offset, *strides], max(places, default=offset) + 2, places


def encode(
    rng: random.Random, case: Case, layouts: dict[str, str], given: Contents, wanted: Contents
) -> tuple[bytes, list[tuple[str, str, bytes]]]:
    """Gives the program's input, and the format and the bytes of each buffer afterwards."""
    sent, results = b"", []
    for name, (element, _) in case.buffers.items():
        shape = (given | wanted)[name][0]
        (offset, *strides), count, places = lay_out(rng, shape, layouts[name])
        memory, form, states = [1] * count, f"={count}{CODES[element]}", []
        for contents in (given, wanted):
            for place, value in zip(places, contents.get(name, ((), []))[1], strict=False):
                if value is not None:
                    memory[place] = value
            states.append(struct.pack(form, *memory))
        header = [count, len(states[0]), offset, *shape, *strides]
        sent += struct.pack(f"={len(header)}q", *header) + states[0]
        results.append((f"'{name}' of shape {shape}", form, states[1]))
    return sent, results


def compare(results: list[tuple[str, str, bytes]], output: bytes) -> str:
    for name, form, wanted in results:
        got, output = output[: len(wanted)], output[len(wanted) :]
        if len(got) < len(wanted):
            return f"the output ends within {name}"
        if got == wanted:
            continue
        pairs = zip(struct.unpack(form, got), struct.unpack(form, wanted), strict=True)
        for place, (a, b) in enumerate(pairs):
            if repr(a) != repr(b):
                return f"{name} has {a} at {place}, and not {b}"
        return f"{name} has another NaN"
    return ""


def check(number: int, options: argparse.Namespace, flags: list[str], folder: Path) -> str:
    rng = random.Random(f"{options.seed} {number}")
    case = MAKERS[options.op or KINDS[number % len(KINDS)]](rng)
    choices = rng.choice([["dense"], ["dense", "rows"], ["dense", "rows", "any"]])
    layouts = {name: rng.choice(choices) for name in case.buffers}
    source, program = write_program(case, layouts), folder / f"arrays{options.seed}-{number}"
    problem = ""
    if not (options.programs and program.exists()):
        done = run(["offload-compile", "-", "-o", str(program), *flags], source, options.timeout)
        problem = f"it does not compile: {done.err}" if done.status != 0 else ""
    if not problem and not options.only_compile:
        edge = (1 << rng.randint(5, 13)) * rng.randint(1, 3) + rng.randint(-1, 1)
        sizes = [0, 1, rng.randint(2, 99), min(edge, options.size)]
        sizes.append(rng.randint(options.size // 2, options.size))
        runs = [encode(rng, case, layouts, *case.draw(size)) for size in sizes]
        with tempfile.TemporaryFile() as given:
            given.write(struct.pack("=q", len(runs)) + b"".join(sent for sent, _ in runs))
            given.seek(0)
            device = {} if on_gpu() else {"OFFLOAD_DEVICE": "discrete"}
            done = subprocess.run(
                [program],
                stdin=given,
                capture_output=True,
                env=os.environ | device,
                timeout=options.timeout,
                check=False,
            )
        problem = done.stderr.decode() or compare([r for _, rs in runs for r in rs], done.stdout)
    if not problem:
        return ""
    return f"{save(options.failures, f'{program.name}.mlir', source)}: {case.op}: {problem}"


def main() -> int:
    parser = make_parser(__doc__, count=100)
    parser.add_argument("--op", choices=MAKERS, help="make only this op")
    parser.add_argument("--size", type=int, default=100_000, help="the most elements")
    parser.add_argument("--programs", type=Path, help="keep the programs here, and reuse them")
    parser.add_argument("--only-compile", action="store_true", help="for a device that is not here")
    options, flags = parser.parse_known_args()
    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.programs or Path(temporary)).resolve()
        for problem in in_parallel(
            lambda number: check(number, options, flags, folder), range(options.count), options.jobs
        ):
            if problem:
                failures += 1
                print(problem, flush=True)
    print(f"{options.count} ops: {failures} failures")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
