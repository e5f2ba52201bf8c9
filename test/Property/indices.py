"""Checks the proofs of [in-bounds] against an evaluation of each thread in Python.

A kernel reads one buffer, which is fitted to the indices that it uses, or misses them by one.
Each launch must print the evaluated result, or fail if some thread goes out of bounds.
"""

import argparse
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from batches import (
    Case,
    Findings,
    Run,
    conclude,
    execute_builds,
    make_buffer,
    make_driver,
    parse_options,
    search,
    signature,
)
from fragments import SUM, TYPES, Fragments, arguments, mix, weighted
from machine import Buffer, OutOfBounds, Probe, Unspecified, wrap
from model import (
    Assign,
    Body,
    Const,
    Expr,
    If,
    Load,
    Printer,
    Thread,
    Var,
    Window,
    binary,
    cast,
    test,
    types,
    walk,
)

LIST, WHICH = Var("list", "memref<16xi32>"), Var("which")
IDS = ("global_id", "thread_id", "block_id", "block_dim", "grid_dim")
# The body names the input and its last size like this, whatever their types turn out to be.
INPUT, SIZE = Var("in", "!input"), Var("size")
SHIFTS = Var("shift0"), Var("shift1")
MARGIN = 300


def fit(rng: Random, seen: set[int], misses: bool) -> tuple[int, int]:
    """Gives a number to add to these indices, and a size for what they index."""
    low, high = min(seen, default=0), max(seen, default=0)
    if high - low > 2 * MARGIN:
        middle = rng.choice([low, high, min(seen, key=abs)])
        return wrap(MARGIN - middle, 64), 2 * MARGIN
    # Room at the other end keeps a weak bound there from hiding a wrong one here.
    room = [rng.choice([0, MARGIN]), -misses]
    below, above = rng.sample(room, 2)
    return wrap(below - low, 64), max(high - low + 1 + below + above, 0)


@dataclass(frozen=True)
class Kernel:
    body: Body
    seed: int
    parameters: tuple[Var, ...]
    rank: int
    axes: int
    sees_block: bool
    # "fitted": each launch has its own size and shift. "static": they are constants.
    # "measured": the kernel asks for the size, and there is no shift.
    sizing: str
    choices: int
    hidden: bool

    def evaluate(self, values: dict[str, int], source: Buffer) -> Run:
        axes = "xy"[: self.axes]
        ranges = [range(values[f"grid_dim_{a}"] * values[f"block_dim_{a}"]) for a in axes]
        shared = values | {"in": source, "list": Buffer.dense([16]), "size": source.shape[-1]}
        out, fails, may_fail = Buffer.dense([math.prod(map(len, ranges))]), False, False
        for number, position in enumerate(product(*reversed(ranges))):
            thread = Thread(shared | {"sum": 0}, iterations_left=140)
            for axis, at in zip(axes, reversed(position), strict=True):
                block, within = divmod(at, values[f"block_dim_{axis}"])
                ids = zip(IDS, (at, within, block), strict=False)
                thread.values |= {f"{name}_{axis}": value for name, value in ids}
            try:
                thread.finish(self.body)
            except OutOfBounds:
                fails = True
            may_fail |= thread.may_fail
            out.store([number], thread.values["sum"], 0)
        return Run(values, None if fails else [out.memory.digest(out.shape[0])], may_fail)

    def probe(self, rng: Random) -> list[tuple[dict[str, int], Probe]]:
        """Arguments with which the kernel has a meaning, and the indices that it then uses."""
        found, wanted = [], 14 * self.choices if self.hidden else 2
        for attempt in range(2 * wanted):
            values = arguments(rng, self.parameters) | {"which": attempt % self.choices}
            for axis in "xy":
                most = 3 if self.sees_block or self.axes > 1 else 7
                values[f"grid_dim_{axis}"] = rng.randint(1, most) * (rng.random() < 0.97)
                values[f"block_dim_{axis}"] = rng.randint(1, 4 // self.axes) ** self.sees_block
            values |= {"shift0": 0, "shift1": 0}
            probe = Probe(self.rank)
            probe.shape = [rng.randint(0, 9) for _ in range(self.rank)]
            try:
                self.evaluate(values, probe)
            except Unspecified:
                continue
            # A launch that reads nothing seldom shows anything.
            if probe.seen[0] or rng.random() < 0.3:
                found.append((values, probe))
            if len(found) == wanted:
                break
        return found

    def case(self, name: str) -> Case | None:
        rng = Random(self.seed)
        probes, runs = self.probe(rng), []
        if not any(probe.seen[0] for _, probe in probes):
            return None

        def fit_all(seen: Sequence[set[int]]) -> list[tuple[int, int]]:
            missed = rng.randrange(self.rank) if rng.random() < 0.6 else None
            return [fit(rng, some, dim == missed) for dim, some in enumerate(seen)]

        every = [set().union(*(p.seen[dim] for _, p in probes)) for dim in range(self.rank)]
        fits = fit_all(every)
        for values, probe in probes:
            if self.sizing != "static":
                fits = fit_all(probe.seen)
            if self.sizing == "measured":
                fits[-1] = 0, probe.shape[-1]
            for dim, (shift, size) in enumerate(fits):
                values = values | {f"shift{dim}": shift, f"size{dim}": size}
            try:
                runs.append(self.evaluate(values, Buffer.dense([size for _, size in fits])))
            except Unspecified:
                continue
        return Case(name, self.print(name, runs), runs) if runs else None

    def print(self, name: str, runs: Sequence[Run]) -> str:
        first, axes = runs[0].arguments, "xy"[: self.axes]
        sizes = [Var(f"size{dim}") for dim in range(self.rank)]
        shape = [first[size.name] if self.sizing == "static" else "?" for size in sizes]
        source = Var("in", f"memref<{'x'.join(map(str, shape))}xi32>")
        target = Var("out", f"memref<{'?x' * self.axes}i32>")
        region = f"!offload.region<{'?x' * self.axes}i32, #offload.linear>"
        used = set(walk(self.body))
        shifts = SHIFTS[: self.rank - (self.sizing == "measured")] * (self.sizing != "static")
        scalars = [scalar for scalar in (*self.parameters, WHICH, *shifts) if scalar in used]
        inputs = [*scalars, source, *[LIST] * (LIST in used)]

        out = Printer([*inputs, INPUT])
        for shift in SHIFTS:
            if shift in used and shift not in shifts:
                Assign(shift, Const(first[shift.name])).emit(out)
        if SIZE in used:
            last = Const(self.rank - 1).emit(out)
            out.names[SIZE] = out.value(f"memref.dim %in, {last} : !input")
        Assign(SUM, Const(0, "i32")).emit(out)
        own = ", ".join(f"%{axis}" for axis in reversed(axes))
        if self.sees_block:
            for op, axis in product(IDS, axes):
                out.names[Var(f"{op}_{axis}")] = out.value(f"gpu.{op} {axis}")
            out.block(self.body)
        ids = {Var(f"global_id_{axis}"): f"%{axis}" for axis in axes}
        with out.region(f"offload.view %mine = %out[{own}] : {region} as memref<i32>", ids):
            out.block(() if self.sees_block else self.body)
            out.line(f"memref.store {SUM.emit(out)}, %mine[] : memref<i32>")
        header = f"offload.kernel private @{name}_kernel({signature(inputs)}, %out: {region}) {{"
        kernel = "\n".join([header, *out.lines, "  offload.return\n}\n"])

        grid, block = ([Var(f"{op}_{axis}") for axis in axes] for op in ("grid_dim", "block_dim"))

        def launch(host: Printer) -> list[str]:
            make_buffer(host, source, sizes)
            if LIST in used:
                make_buffer(host, LIST, [Const(16)])
            extents = [g * b for g, b in zip(grid, block, strict=True)]
            flat = make_buffer(host, target, extents[::-1])
            size = f" grid({host.list(grid)}) block({host.list(block)})" * self.sees_block
            operands = [*inputs, target]
            call = f"@{name}_kernel({host.list(operands)})"
            host.line(f"offload.launch {call}{size} : {types(operands)}")
            return [flat]

        driver = make_driver(name, [*scalars, *sizes, *grid, *block], runs, launch, self.hidden)
        return kernel.replace("!input", source.type) + driver


def make_kernel(rng: Random) -> Kernel:
    sizing = weighted(rng, {"fitted": 6, "static": 2, "measured": 1.5})
    rank, axes = (1 + (rng.random() < 0.15) for _ in range(2))
    sees_block, type = rng.random() < 0.2, weighted(rng, TYPES)
    parameters = Var("p", type), Var("q", type), Var("r", rng.choice([type, "index"]))
    ids = [Var(f"{op}_{axis}") for op in IDS[: 5 if sees_block else 1] for axis in "xy"[:axes]]
    varying: list[Expr] = [id for id in ids if "_id_" in id.name]
    uniform = [*parameters, *parameters, *(id for id in ids if "_dim_" in id.name)]
    if rng.random() < (0.4 if sizing == "static" else 0.08):
        varying.append(Load(LIST, (binary("andi", varying[0] + parameters[0], 15),)))
    if sizing == "static" and rng.random() < 0.5:
        uniform = []
    if sizing == "measured":
        uniform += [SIZE] * 6

    def confine(index: Expr) -> tuple[Expr, Expr | None]:
        """What a kernel does to stay inside a buffer, which is right about half the time."""
        end = SIZE + rng.choice([0, 0, 0, 1, -1]) if rng.random() < 0.4 else SIZE
        below, above = test(rng.choice(["slt", "slt", "sle"]), index, end), test("sge", index, 0)
        return rng.choice(
            [
                (index, test(rng.choice(["ult", "ult", "ule"]), index, end)),
                (index, binary("andi", below, above)),
                (index, below),
                (binary(rng.choice(["remui", "remsi"]), index, end), test("ne", end, 0)),
                (binary("maxsi", binary("minsi", index, end - 1), rng.choice([0, 0, -1])), None),
                (binary(rng.choice(["minui", "minsi"]), index, end - 1), None),
            ]
        )

    def access(index: Expr) -> Body:
        guard = None
        if sizing == "measured":
            index, guard = confine(index)
        indices = [index]
        if rank == 2:
            position = 0 if sizing == "measured" else rng.randrange(2)
            indices.insert(position, cast(rng.choice(varying), "index"))
        at = tuple(index + shift for index, shift in zip(indices, SHIFTS, strict=False))
        if rng.random() < 0.12:
            size = binary("andi", cast(parameters[2], "index"), 3) + 1
            window = Window("window", INPUT, at, size, rng.randint(1, 3))
            within = rng.choice([Const(0), size - 1, size - 1, binary("andi", ids[0], 1)])
            body = window, mix(Load(window.target, (within,)))
        else:
            body = (mix(Load(INPUT, at, rng.choice([1] * 10 + [2, 4]))),)
        return (If(guard, body),) if guard else body

    fragments = Fragments(rng, type, varying, uniform, access)
    hidden = rng.random() < 0.93
    # The host can tell which fragment a launch runs, so several can share the cost of a kernel.
    choices = rng.choice([1, 1, 4, 4, 8, 8]) if hidden and sizing != "static" else 1
    if choices == 1:
        body = weighted(rng, {fragments.make: 3, fragments.simple: 2, fragments.linear: 3})()
    else:
        make = fragments.simple if choices == 8 else fragments.make
        body = tuple(If(test("eq", WHICH, k), make()) for k in range(choices))
    seed = rng.getrandbits(32)
    return Kernel(body, seed, parameters, rank, axes, sees_block, sizing, choices, hidden)


OUTCOMES = {
    "is proved": "proved",
    "is made at the launch [": "made at the launch",
    "only if that fails": "hoisted",
    "stays in the kernel": "left",
}


def check(cases: list[Case], options: argparse.Namespace) -> Findings:
    found = Findings()
    for _, remark in execute_builds(cases, options, found):
        if "'in'" in remark and "shape" not in remark:
            found.tally.update(f"checks {word}" for key, word in OUTCOMES.items() if key in remark)
    for case in cases:
        found.tally.update("bad launches" if r.digests is None else "launches" for r in case.runs)
    return found


def main() -> int:
    options = parse_options(__doc__, batch=50)
    tally = search("indices", make_kernel, check, options)
    # For each kernel, about half of what is usual.
    least = {"checks proved": 0.03, "checks made at the launch": 0.05, "checks hoisted": 1.5}
    least |= {"launches": 10, "bad launches": 10}
    doubts = [
        f"too few {name}"
        for name, share in least.items()
        if tally[name] < share * options.count and options.count >= 200
    ]
    return conclude(f"{options.count} kernels", tally, doubts)


if __name__ == "__main__":
    sys.exit(main())
