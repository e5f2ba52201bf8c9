"""Checks the verdicts on [one-owner] against brute force.

Each case is one kernel and one launch. The compiler or the runtime must refuse it exactly
when enumeration finds a fault, and otherwise it must give the enumerated result.
"""

import argparse
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from harness import in_parallel, make_parser, run, save

Point = tuple[int, ...]
Formula = Callable[[Sequence[int]], int]

# An error handler lets one process go on to the next case.
PRELUDE = """\
memref.global @zero : memref<index> = dense<0>
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @offloadSetErrorHandler(!llvm.ptr, !llvm.ptr)
llvm.func @offloadClearError() -> i32
llvm.func @on_error(%kind: i32, %where: !llvm.ptr, %message: !llvm.ptr, %data: !llvm.ptr) {
  %0 = llvm.call @puts(%message) : (!llvm.ptr) -> i32
  llvm.return
}
func.func private @clear(%m: memref<?xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xi32>
  affine.for %i = 0 to %size {
    %0 = arith.constant 0 : i32
    memref.store %0, %m[%i] : memref<?xi32>
  }
  return
}
func.func private @show(%m: memref<?xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xi32>
  affine.for %i = 0 to %size {
    %0 = memref.load %m[%i] : memref<?xi32>
    vector.print %0 : i32
  }
  offload.sync
  %kind = llvm.call @offloadClearError() : () -> i32
  return
}
func.func @main() {
  %handler = llvm.mlir.addressof @on_error : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.call @offloadSetErrorHandler(%handler, %null) : (!llvm.ptr, !llvm.ptr) -> ()
  %cell = memref.get_global @zero : memref<index>
  %zero = memref.load %cell[] : memref<index>
"""


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    # What the output holds afterwards, or None if the launch breaks the rule.
    expected: list[int] | None
    # The launch's size is derived, and some other size of the region would break the rule.
    may_refuse: bool = False


class Host:
    """The function that launches a case's kernel. Its %zero is opaque to the compiler."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.opacity = rng.choice([0, 0.5, 1])
        self.lines: list[str] = []

    def value(self, operation: str) -> str:
        self.lines.append(f"  %v{len(self.lines)} = {operation}")
        return f"%v{len(self.lines) - 1}"

    def hides(self) -> bool:
        return self.rng.random() < self.opacity

    def index(self, number: int, hidden: bool) -> str:
        constant = self.value(f"arith.constant {number} : index")
        return self.value(f"arith.addi {constant}, %zero : index") if hidden else constant

    def extents(self, numbers: Sequence[int]) -> str:
        return ", ".join(self.index(number, self.hides()) for number in numbers)

    def buffer(self, shape: Point) -> tuple[str, str, str]:
        """Gives a buffer of zeros, its type, and a flat view of it."""
        sizes = ["?" if self.hides() else str(size) for size in shape]
        dynamic = [self.index(n, True) for n, size in zip(shape, sizes, strict=True) if size == "?"]
        memref = f"memref<{'x'.join(sizes)}xi32>"
        flat = name = self.value(f"memref.alloc({', '.join(dynamic)}) : {memref}")
        line = f"memref<{'?' if dynamic else math.prod(shape)}xi32>"
        if len(shape) > 1:
            dims = list(range(len(shape)))
            flat = self.value(f"memref.collapse_shape {name} [{dims}] : {memref} into {line}")
        flat = self.value(f"memref.cast {flat} : {line} to memref<?xi32>")
        self.lines.append(f"  func.call @clear({flat}) : (memref<?xi32>) -> ()")
        return name, memref, flat

    def finish(self, name: str, launch: str, flat: str) -> list[str]:
        return [
            f"func.func @{name}(%zero: index) {{",
            *self.lines,
            f"  offload.launch @{name}_kernel{launch}",
            f"  func.call @show({flat}) : (memref<?xi32>) -> ()",
            "  return\n}\n",
        ]


# Owners


def affine_term(rng: Random, ids: dict[str, int], divisions: list[int]) -> tuple[str, Formula]:
    """A random sum of ids, which are named with their positions. Uses up `divisions`."""
    constant = rng.choice([0, 0, 0, 1, -2, 7])
    chosen = rng.sample(sorted(ids), rng.randint(1, min(len(ids), 3)))
    factors = {name: rng.choice([1, 1, 1, 2, 3, 4, 8, -1, -2]) for name in chosen}
    text = " + ".join([*(f"{name} * {k}" for name, k in factors.items()), str(constant)])

    def total(values: Sequence[int]) -> int:
        return constant + sum(values[ids[name]] * k for name, k in factors.items())

    if not divisions or rng.random() < 0.5:
        return text, total
    divisor = divisions.pop()
    word, divide = rng.choice(
        [("mod", int.__mod__), ("floordiv", int.__floordiv__), ("ceildiv", lambda a, b: -(-a // b))]
    )
    rest, evaluate = affine_term(rng, ids, divisions)
    return f"({text}) {word} {divisor} + {rest}", lambda v: divide(total(v), divisor) + evaluate(v)


@dataclass(frozen=True)
class Strategy:
    text: str
    # A view's origin, from the thread ids, the block ids and the global ids, x first.
    origin: Callable[[Sequence[int]], Point]
    # A view's extents; None is the whole dimension.
    tile: Sequence[int | None]
    axes: int
    sees_block: bool = False
    natural_block: Point | None = None


def make_strategy(rng: Random, rank: int, derived: bool) -> Strategy:
    kind = rng.choice(["linear", "stride", "stride", "tile", "tile", "affine", "affine", "affine"])
    ones = [1] * rank
    if kind == "linear":
        return Strategy("linear", lambda v: tuple(v[6 : 6 + rank][::-1]), ones, rank)
    if kind == "stride":
        block = tuple(rng.randint(1, 4) for _ in range(rank))
        return Strategy(
            f"stride<{', '.join(map(str, block[::-1]))}>",
            lambda v: tuple(v[3 + a] * block[a] + v[a] for a in range(rank))[::-1],
            ones,
            rank,
            True,
            block,
        )
    if kind == "tile":
        tile = [None if rng.random() < 0.2 else rng.randint(1, 4) for _ in range(rank)]
        pitch = [n and max(1, n + rng.choice([0, 0, 0, 1, 2, -1])) for n in tile]
        cut = [d for d in reversed(range(rank)) if tile[d]]
        extents, steps = ("x".join(str(n or "*") for n in sizes) for sizes in (tile, pitch))
        return Strategy(
            f"tile<{extents}, pitch = {steps}>",
            lambda v: tuple(v[6 + cut.index(d)] * n if n else 0 for d, n in enumerate(pitch)),
            tile,
            len(cut),
        )
    if rank == 1 and not derived and rng.random() < 0.5:
        # Rows and blocks that are packed exactly, or with a gap or an overlap of one.
        width, height = rng.randint(1, 4), rng.randint(1, 3)
        row = width + rng.choice([0, 0, 1, -1])
        plane = row * (height - 1) + width + rng.choice([0, 0, 1, -1])
        return Strategy(
            f"affine<(tx, ty, bx, by) -> (tx + ty * {row} + bx * {plane} + by * {3 * plane})>",
            lambda v: (v[0] + v[1] * row + v[3] * plane + v[4] * 3 * plane,),
            ones,
            2,
            True,
            (width, height),
        )
    axes = 1 if derived else rng.randint(1, 2)
    ids = {f"{level}{'xy'[a]}": 3 * i + a for i, level in enumerate("tb") for a in range(axes)}
    divisions = [rng.randint(2, 4) for _ in range(rng.randint(0, 2))]
    terms = [affine_term(rng, {"tx": 0} if derived else ids, divisions) for _ in range(rank)]
    # A term that grows with the block keeps the owners finite, so that a size can be derived.
    step = rng.choice([1, 3, 4, 8]) if derived else 0
    results = ", ".join(text for text, _ in terms) + f" + bx * {step}"
    return Strategy(
        f"affine<({', '.join(ids)}) -> ({results})>",
        lambda v: tuple(f(v) + (d == rank - 1) * step * v[3] for d, (_, f) in enumerate(terms)),
        ones,
        axes,
        True,
    )


def count_owners(strategy: Strategy, shape: Point, grid: Point, block: Point) -> Counter[Point]:
    owners: Counter[Point] = Counter()
    grid, block = (*grid, 1, 1, 1)[:3], (*block, 1, 1, 1)[:3]
    for ids in product(*map(range, block + grid)):
        global_ids = (ids[3 + a] * block[a] + ids[a] for a in range(3))
        origin = strategy.origin((*ids, *global_ids))
        if min(origin) >= 0:
            spans = zip(origin, strategy.tile, shape, strict=True)
            owners.update(product(*(range(at, min(at + (n or end), end)) for at, n, end in spans)))
    return owners


def end_near_conflict(rng: Random, strategy: Strategy, grid: Point, block: Point) -> Point | None:
    """A shape whose last element is the first that has two owners, or stops just short of it."""
    owners = count_owners(strategy, (12,) * len(strategy.tile), grid, block)
    shared = [element for element, total in owners.items() if total > 1]
    if not shared:
        return None
    short = rng.choice([None, rng.randrange(len(strategy.tile))])
    return tuple(max(1, at + (d != short)) for d, at in enumerate(min(shared, key=sum)))


def make_counting_kernel(name: str, strategy: Strategy) -> list[str]:
    """Each owner adds 1 to each of its elements."""
    rank = len(strategy.tile)
    region = f"!offload.region<{'?x' * rank}i32, #offload.{strategy.text}>"
    dims = range(rank if strategy.text.startswith("tile") else 0)
    layout = f", strided<[{', '.join('?' * rank)}], offset: ?>" if dims else ""
    view = f"memref<{'?x' * len(dims)}i32{layout}>"
    element = f"%mine[{', '.join(f'%i{d}' for d in dims)}] : {view}"
    return [
        f"offload.kernel private @{name}_kernel(%out: {region}) {{",
        *(f"  %c{n} = arith.constant {n} : index" for n in range(3)),
        "  %one = arith.constant 1 : i32",
        f"  offload.view %mine = %out[] : {region} as {view} {{",
        *(f"    %n{d} = memref.dim %mine, %c{d} : {view}" for d in dims),
        *(f"    scf.for %i{d} = %c0 to %n{d} step %c1 {{" for d in dims),
        f"    %old = memref.load {element}",
        "    %new = arith.addi %old, %one : i32",
        f"    memref.store %new, {element}",
        "  " + "}" * (len(dims) + 1),
        "  offload.return\n}",
    ]


def make_case(rng: Random, name: str) -> Case:
    rank, mode = rng.choice([1, 1, 2, 2, 3]), rng.choice(["derived", "threads", "grid", "grid"])
    shape = tuple(rng.randint(1, [20, 9, 5][rank - 1]) for _ in range(rank))
    strategy = make_strategy(rng, rank, mode == "derived")
    host = Host(rng)
    axes = rng.randint(1, 3) if rng.random() < 0.25 else max(strategy.axes, 1)
    grid = tuple(rng.randint(1, 3) for _ in range(axes))
    block = tuple(rng.randint(1, 4) for _ in range(axes))
    if strategy.natural_block and rng.random() < 0.5:
        block = (*strategy.natural_block, 1, 1)[:axes]
    if mode != "derived" and rng.random() < 0.6:
        shape = end_near_conflict(rng, strategy, grid, block)
        if not shape:
            return make_case(rng, name)
    buffer, memref, flat = host.buffer(shape)
    may_refuse, size = False, ""
    if mode == "derived":
        if strategy.sees_block and not strategy.natural_block:
            block, grid = block[:1], (64,)
            size = f" block({host.index(block[0], False)})"
            larger = (40,) * rank
        else:
            block, grid = strategy.natural_block or (), (max(*shape, 6),) * strategy.axes
            larger = (6,) * rank
        overlaps = max(count_owners(strategy, larger, grid, block).values(), default=0) > 1
        may_refuse = "?" in memref and overlaps
    elif mode == "grid":
        size = f" grid({host.extents(grid)}) block({host.extents(block)}) partial"
    else:
        size = f" threads({host.extents([g * b for g, b in zip(grid, block, strict=True)])})"
        size += f" block({host.extents(block)}) partial" if strategy.sees_block else " partial"
    owners = count_owners(strategy, shape, grid, block)
    counts = [owners[element] for element in product(*map(range, shape))]
    lines = make_counting_kernel(name, strategy)
    lines += host.finish(name, f"({buffer}){size} : {memref}", flat)
    return Case(name, "\n".join(lines), None if max(counts) > 1 else counts, may_refuse)


# Verdicts


def make_module(cases: Sequence[Case]) -> str:
    calls = "".join(
        f'  vector.print str "@{case.name}\\n"\n  func.call @{case.name}(%zero) : (index) -> ()\n'
        for case in cases
    )
    return "".join(case.text for case in cases) + PRELUDE + calls + "  return\n}\n"


def observe(cases: list[Case], options: argparse.Namespace) -> dict[str, tuple[str, str]]:
    """Gives who had the last word on each case, and what they said."""
    if not cases:
        return {}
    outcome = run(["offload-run", *options.flags, "-"], make_module(cases), options.timeout)
    if outcome.status == 0:
        parts = (part.partition("\n") for part in ("\n" + outcome.out).split("\n@")[1:])
        return {name: ("runtime", text) for name, _, text in parts}
    by_line = [case.name for case in cases for _ in case.text.splitlines()]
    refused = {
        by_line[int(line) - 1]: ("compiler", message)
        for line, message in re.findall(r"^\S+?:(\d+):\d+: error: (.*)", outcome.err, re.M)
        if outcome.status == 1 and not outcome.out and int(line) <= len(by_line)
    }
    if refused:
        return refused | observe([case for case in cases if case.name not in refused], options)
    if len(cases) == 1:
        return {cases[0].name: ("crash", f"status {outcome.status}: {outcome.err}")}
    return observe(cases[::2], options) | observe(cases[1::2], options)


def judge(case: Case, who: str, text: str) -> str | None:
    """Names the way in which the verdict is right, if it is."""
    if who == "compiler" and "work limit" in text:
        return "past the proof's work limit"
    if who != "crash" and "[one-owner]" in text:
        right = case.expected is None or (case.may_refuse and who == "compiler")
        return f"refused by the {who}" if right else None
    if who == "runtime" and case.expected is not None:
        return "accepted" if text.split() == list(map(str, case.expected)) else None
    return None


def check(numbers: range, options: argparse.Namespace) -> Counter[str]:
    cases = [make_case(Random(f"{options.seed} {n}"), f"case{n}") for n in numbers]
    tally: Counter[str] = Counter()
    observed = observe(cases, options)
    for case in cases:
        who, text = observed[case.name]
        verdict = judge(case, who, text)
        tally[verdict or "failures"] += 1
        if not verdict:
            name = f"ownership-{options.seed}-{case.name}.mlir"
            path = save(options.failures, name, make_module([case]))
            expected = "[one-owner]" if case.expected is None else str(case.expected)[:200]
            got = " ".join(text.split())[:300]
            print(f"{path}: expected {expected}, got {who}: {got}", flush=True)
    return tally


def main() -> int:
    parser = make_parser(__doc__, count=400)
    parser.add_argument("--batch", type=int, default=50, help="cases in one module")
    parser.add_argument("--flags", type=str.split, default=["-O0"], help="for offload-run")
    options = parser.parse_args()
    numbers = range(options.count)
    batches = [numbers[first : first + options.batch] for first in numbers[:: options.batch]]
    tally = sum(in_parallel(lambda batch: check(batch, options), batches, options.jobs), Counter())
    failures = tally.pop("failures", 0)
    verdicts = ", ".join(f"{total} {verdict}" for verdict, total in sorted(tally.items()))
    print(f"{options.count} cases, {verdicts}: {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
