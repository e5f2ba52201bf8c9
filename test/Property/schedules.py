"""Checks random legal schedules, on random kernels, against the same kernels with none at -O0.

The generator has its own rules for what is legal, so a refusal is a failure. Each case runs
plainly, with emulated blocks, and under the sanitizer; the last two prove the rules again.
"""

import argparse
import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from batches import (
    Case,
    Findings,
    Run,
    conclude,
    execute_builds,
    make_driver,
    make_module,
    search,
)
from fragments import weighted
from harness import make_parser, on_gpu, run
from kernel_parts import ELEMENTS, LEAST, Array, Part, Writer, count_bytes
from model import Body, Printer, Var
from schedule_rules import Rules, Step, draw_step

# Sizes at and around the edges of items, warps, tiles and blocks.
EDGES = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 45, 63, 64, 65, 127, 128, 129]
EDGES += [255, 256, 257, 511, 513, 1023, 1024, 1025, 2049, 4099]
STEPS = {"promote": 2, "load_early": 2, "coarsen": 7, "vectorize": 3, "narrow": 2, "stage": 3}
STEPS |= {"distribute": 5, "block_tile": 6, "early_start": 0.7, "occupancy": 0.7, "zigzag": 0.7}


def lay_out(array: Array, sizes: dict[str, int]) -> dict[str, int]:
    """Where a buffer lies in its allocation. Half the runs have every row aligned."""
    rng = Random(f"{array.name} {sizes['seed']}")
    is_ragged = sizes["seed"] % 2 and rng.random() < 0.7
    place, extent = {"offset": 0, "shift": 0}, 1
    if is_ragged:
        place["shift" if array.layout == "dense" else "offset"] = rng.randint(1, 5)
        extent = rng.randint(1, 3) if array.layout == "strided" else 1
    for dim, size in reversed(list(enumerate(array.shape))):
        place[f"stride{dim}"] = extent
        extent *= max(sizes[size], 1)
        if array.layout != "dense":
            extent += rng.randint(0, 3) if is_ragged else -extent % 16
    place["total"] = place["offset"] + extent
    return {f"{array.name}_{key}": number for key, number in place.items()}


@dataclass(frozen=True)
class Plan:
    # Parts, and then steps.
    body: Body
    seed: int
    rank: int
    element: str
    owner: str
    tile: Sequence[int]
    # The strategies of further regions.
    shared: Sequence[str]
    counts: bool
    stores_some: bool
    statics: dict[str, int]
    runs: Sequence[dict[str, int]]

    def count_axes(self) -> int:
        """An axis is absent if the types show that it, and those after it, have one thread."""
        for dim, extent in enumerate(self.tile):
            if not 1 <= self.statics.get(f"n{dim}", 0) <= extent:
                return self.rank - dim
        return 1

    def is_legal(self, kernel: Writer, steps: Sequence[Step]) -> bool:
        return all(map(Rules(self, kernel).admit, steps))

    def case(self, name: str) -> Case | None:
        kernel, steps = Writer(self), [node for node in self.body if isinstance(node, Step)]
        arrays = kernel.arrays
        if not self.is_legal(kernel, steps):
            return None
        parameters = [f"%{array.name}: {array.type}" for array in arrays] + ["%turns: index"]
        schedule = ", ".join(step.spell([array.name for array in arrays]) for step in steps)
        lines = [
            f"offload.kernel @{name}_kernel({', '.join(parameters)})",
            f"    attributes {{offload.schedule = #offload.schedule<{{any = [{schedule}]}}>}}",
            "{",
            *kernel.out.lines,
            "  offload.return\n}\n",
        ]
        rows = [dict(sizes) for sizes in self.runs]
        for row in rows:
            for array in arrays:
                row |= lay_out(array, row)
        scalars = [Var(key) for key in rows[0]]

        def launch(out: Printer) -> list[str]:
            kernel.out = out
            buffers = [self.allocate(kernel, array) for array in arrays]
            operands = ", ".join([buffer for *_, buffer in buffers] + [out.names[Var("turns")]])
            counts = ", ".join(self.size(kernel, size) for size in reversed(kernel.shape))
            threads = f" threads({counts})" * (self.owner == "none")
            types = ", ".join([array.memref for array in arrays] + ["index"])
            out.line(f"offload.launch @{name}_kernel({operands}){threads} : {types}")
            for array, (flat, total, _) in zip(arrays, buffers, strict=True):
                if array.strategy:
                    show(kernel, array, flat, total)
            return []

        driver = make_driver(name, scalars, [Run(row, None) for row in rows], launch)
        return Case(name, "\n".join(lines) + driver, [Run(sizes, None) for sizes in self.runs])

    def size(self, host: Writer, size: str) -> str:
        return (
            host.number(self.statics[size]) if size in self.statics else host.out.names[Var(size)]
        )

    def allocate(self, host: Writer, array: Array) -> tuple[str, str, str]:
        """Gives the whole allocation, its size, and the buffer within it."""
        out, element, type = host.out, array.element, f"memref<?x{array.element}>"

        def get(key: str) -> str:
            return out.names[Var(f"{array.name}_{key}")]

        total, shift = get("total"), host.op("muli", get("shift"), count_bytes(element))
        bytes = host.op("addi", host.op("muli", total, count_bytes(element)), shift)
        raw = out.value(f"memref.alloc({bytes}) {{alignment = 16}} : memref<?xi8>")
        flat = out.value(f"memref.view {raw}[{shift}][{total}] : memref<?xi8> to {type}")
        modulus = (
            self.size(host, array.modulus) if isinstance(array.modulus, str) else array.modulus
        )

        def fill(i: str) -> None:
            number = host.op(
                "addi", host.op("muli", i, 37), len(array.name) + host.arrays.index(array)
            )
            value = host.convert(host.op("remui", number, modulus), "index", element)
            if element[0] == "f" and array.strategy.partition("<")[0] not in ("atomic", "reduce"):
                value = host.op("mulf", value, 0.013, element)
            out.line(f"memref.store {value}, {flat}[{i}] : {type}")

        host.repeat(total, fill)
        shape = [self.statics.get(size) for size in array.shape]
        sizes = [self.statics.get(size, out.names[Var(size)]) for size in array.shape]
        strides = [
            math.prod(shape[dim + 1 :])
            if array.layout == "dense" and None not in shape[dim + 1 :]
            else 1
            if array.layout == "rows" and dim == len(shape) - 1
            else get(f"stride{dim}")
            for dim in range(len(shape))
        ]
        buffer = out.value(
            f"memref.reinterpret_cast {flat} to"
            f" offset: [{0 if array.layout == 'dense' else get('offset')}],"
            f" sizes: [{', '.join(map(str, sizes))}], strides: [{', '.join(map(str, strides))}]"
            f" : {type} to {array.memref}"
        )
        return flat, total, buffer


def show(host: Writer, array: Array, flat: str, total: str) -> None:
    """Prints a digest of the bits of the whole allocation, gaps and all."""

    def add(i: str, digest: str) -> str:
        value = host.out.value(f"memref.load {flat}[{i}] : memref<?x{array.element}>")
        return host.mix(digest, value, array.element)

    host.element = "i64"
    host.out.line(f"vector.print {host.loop(total, host.number(0, 'i64'), add)} : i64")


def draw_parts(rng: Random, kinds: dict[str, float], count: int, depth: int = 0) -> Body:
    holders = {"guard", "uniform_guard", "uniform_loop", "divergent_loop", "countdown", "variable"}
    parts = []
    for _ in range(count):
        kind = weighted(rng, kinds)
        holds = rng.randint(0, 2) * (kind in holders and depth < 2)
        parts.append(Part(kind, rng.randrange(10**6), draw_parts(rng, kinds, holds, depth + 1)))
    return tuple(parts)


def draw_sizes(rng: Random, rank: int, statics: dict[str, int]) -> dict[str, int]:
    sizes = {"four": 4, "turns": rng.choice([0, 1, 2, 3]), "seed": rng.randrange(1000)}
    sizes |= {"depth": rng.choice([0, 1, 7, 8, 15, 16, 17, 33]), "span": rng.randint(1, 50)}
    sizes |= {size: rng.choice([LEAST, 6, 8, 13, 20]) for size in ("rows", "columns")}
    sizes |= statics
    room = 5000 // math.prod(max(statics.get(f"n{dim}", 1), 1) for dim in range(rank))
    for dim in rng.sample(range(rank), rank):
        if f"n{dim}" not in sizes:
            most = min(room, [0, 5000, 257, 65][rank])
            sizes[f"n{dim}"] = rng.choice([n for n in EDGES if n <= most])
            room //= max(sizes[f"n{dim}"], 1)
    sizes["reach"] = sizes["span"] + (rng.random() < 0.15)
    # Then the entries of a list are distinct.
    listed = sizes["n0"] + rng.randint(1, 9)
    return sizes | {"listed": listed + (listed % 37 == 0)}


def make_plan(rng: Random) -> Plan:
    is_product = rng.random() < 0.3
    rank = rng.choice([2, 3] if is_product else [1, 1, 2, 2, 3])
    owners = {"linear": 6, "tile": 2, "none": 1.5, "indexed": 3 * (rank == 1)}
    owner = "linear" if is_product else weighted(rng, owners)
    kinds = {"element_of": 5, "broadcast": 1, "transposed": 1, "lookup": 2, "position": 1}
    kinds |= {"table_row": 1.5, "uniform_guard": 1, "uniform_loop": 1.5, "variable": 0.7}
    kinds |= {"accumulate": 1.5 * (owner != "none")}
    if is_product:
        product = Part(rng.choice(["product", "product_in_place"]), rng.randrange(10**6))
        before, after = (draw_parts(rng, kinds, rng.randint(0, most)) for most in (1, 2))
        parts = (*before, product, *after)
    else:
        kinds |= {"stencil": 3, "gather": 1.5, "guard": 3, "divergent_loop": 1.5, "countdown": 1}
        kinds |= {"private_array": 1, "product": 0.5 * (rank > 1)}
        parts = draw_parts(rng, kinds, rng.randint(1, 4))
    shared = rng.choices(["atomic", "reduce"], k=rng.choice([0, 0, 0, 1, 1, 2]) * (not is_product))
    sample, share = draw_sizes(rng, rank, {}), rng.choice([0, 0, 0.4, 1])
    fixable = [f"n{dim}" for dim in range(rank)] + ["depth", "rows", "columns"]
    statics = {size: sample[size] for size in fixable if rng.random() < share} | {"four": 4}
    plan = Plan(
        parts,
        rng.randrange(10**6),
        rank,
        weighted(rng, ELEMENTS),
        owner,
        [rng.choice([1, 2, 3, 4]) if owner == "tile" else 1 for _ in range(rank)],
        shared or ["reduce"] * (owner == "none"),
        counts=not is_product and rng.random() < 0.15,
        stores_some=not is_product and rng.random() < 0.15,
        statics=statics,
        runs=[draw_sizes(rng, rank, statics) for _ in range(5)],
    )
    kernel, steps, length = Writer(plan), [], rng.randint(1, 7)
    for _ in range(25):
        step = draw_step(rng, weighted(rng, STEPS), plan, kernel.arrays)
        # Any other coarsening, or blocks, would leave few products to be tiled.
        spoils = step.kind in ("distribute", "stage", "early_start", "coarsen")
        spoils &= step.fields.get("axis") != "z" and all(s.kind != "block_tile" for s in steps)
        # Steps that fit anywhere would fill most schedules.
        repeats = step.kind not in ("coarsen", "stage") and any(s.kind == step.kind for s in steps)
        if (repeats or (is_product and spoils)) and rng.random() < 0.92:
            continue
        if len(steps) < length and plan.is_legal(kernel, [*steps, step]):
            steps.append(step)
    return replace(plan, body=(*parts, *steps))


def ask_oracle(cases: list[Case], options: argparse.Namespace, found: Findings) -> list[Case]:
    """Gives the cases, each with what its runs print at -O0 with no schedule."""
    plain = [replace(c, text=re.sub(r"attributes {offload.schedule.*", "", c.text)) for c in cases]
    outcome = run(["offload-run", "-O0", "-"], make_module(plain), options.timeout)
    records = outcome.out.split("end\n")[1:-1]
    if outcome.status == 0 and len(records) == sum(len(case.runs) for case in cases):
        digests = (None if "[in-bounds]" in r else list(map(int, r.split())) for r in records)
        return [replace(c, runs=[Run(r.arguments, next(digests)) for r in c.runs]) for c in cases]
    if len(cases) > 1:
        return [known for case in cases for known in ask_oracle([case], options, found)]
    found.problems[cases[0].name] = "-O0", f"with no schedule: {outcome.err[:300]}"
    return []


def spoil(case: Case) -> Case:
    """Stands for a faulty step: no thread stores its result."""
    kernel, end, rest = case.text.partition("offload.return")
    return replace(case, text=re.sub(r"memref.store \S+, %out_view.*", "", kernel) + end + rest)


def check(cases: list[Case], options: argparse.Namespace) -> Findings:
    found = Findings()
    cases = ask_oracle(cases, options, found)
    execute_builds([spoil(case) if options.spoil else case for case in cases], options, found)
    for case in cases:
        found.tally.update(re.findall(rf"#offload\.({'|'.join(STEPS)})\b", case.text))
        found.tally["runs that fault"] += sum(one.digests is None for one in case.runs)
    return found


def main() -> int:
    parser = make_parser(__doc__, count=100)
    parser.add_argument("--batch", type=int, default=20, help="cases in one module")
    parser.add_argument("--reduce", type=int, default=2, help="how many failures to reduce")
    parser.add_argument(
        "--optimize-every", type=int, default=5, metavar="N", help="also optimize every Nth case"
    )
    parser.add_argument("--spoil", action="store_true", help="plant a fault, which must be found")
    options = parser.parse_args()
    options.builds = {"-O0": 1, "-O3": 1 if on_gpu() else options.optimize_every}
    if not on_gpu():
        options.builds |= {"-O0 --emulate-gpu": 1, "-O0 --sanitize": 1}
        options.builds["-O3 --emulate-gpu"] = options.optimize_every
    tally = search("schedules", make_plan, check, options)
    rare = [step for step in STEPS if options.count >= 40 and tally[step] < options.count / 25]
    return conclude(f"{options.count} kernels", tally, [f"too few use {step}" for step in rare])


if __name__ == "__main__":
    sys.exit(main())
