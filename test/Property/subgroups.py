"""Checks the ops of a subgroup, and the verdicts on who reaches them, against a model.

The model runs the lanes of each subgroup in step. If they part before such an op, or a block's
threads miss a barrier or race, the compiler must refuse the kernel.
"""

import math
import sys
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Any

from batches import Case, conclude, search
from combiners import draw_plain, scramble
from fragments import weighted
from machine import Fault
from model import Body
from twin_cases import Writer, check, draw_parts, find_doubts, parse_options
from twins import Buffer, Value, is_float

LANES = 32
# With x first. Some end in a subgroup that is not full, and some rows straddle two.
BLOCKS = [(32, 1, 1), (64, 1, 1), (64, 1, 1), (128, 1, 1), (96, 1, 1), (32, 3, 1), (64, 2, 1)]
BLOCKS += [(8, 4, 1), (16, 4, 1), (4, 4, 4), (48, 2, 1), (1, 1, 1), (5, 1, 1), (33, 1, 1)]
BLOCKS += [(48, 1, 1), (7, 5, 2), (256, 1, 1)]
# A thread yields where it has stopped, and what it offers there. A barrier offers None.
Thread = Generator[tuple[int, Any], Any, None]


def advance(subgroup: Sequence[Thread]) -> int | None:
    """Runs to the next barrier, which it names, or to the end."""
    offers = None
    while True:
        stops = []
        for thread in subgroup:
            try:
                stops.append(thread.send(offers))
            except StopIteration:
                stops.append((None, None))
        if len({site for site, _ in stops}) > 1:
            raise Fault("the lanes of a subgroup part")
        if stops[0][1] is None:
            return stops[0][0]
        offers = [offer for _, offer in stops]


def run_grid(start: Callable[..., Thread], grid: int, block: Sequence[int]) -> None:
    for number in range(grid):
        tile: list[int] = [0] * math.prod(block)
        writers: dict[int, int] = {}
        ids = enumerate(product(*map(range, reversed(block))))
        threads = [start(number, x, y, z, flat, tile, writers) for flat, (z, y, x) in ids]
        subgroups = [threads[first : first + LANES] for first in range(0, len(threads), LANES)]
        while (stops := set(map(advance, subgroups))) != {None}:
            if len(stops) > 1:
                raise Fault("threads do not meet at one barrier")
            writers.clear()


def find_cluster(offers: Sequence[Any], lane: int, size: int, stride: int) -> list[Any]:
    first = lane // (size * stride) * (size * stride) + lane % stride
    return list(offers[first : first + size * stride : stride])


@dataclass(frozen=True)
class Plan:
    body: Body
    seed: int
    block: tuple[int, int, int]
    stated: bool

    def case(self, name: str) -> Case | None:
        width, height, depth = self.block
        sizes = {"height": height, "depth": depth, "seed": self.seed % 1000}
        runs = [sizes | {"grid": n, "width": n * width, "turns": n - 1} for n in (1, 2, 3)]
        return Lanes(self).case(name, runs)


class Lanes(Writer):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.seed, {})
        self.plan, self.count, twin = plan, math.prod(plan.block), self.twin
        self.tags.add("full" if self.count % LANES == 0 else "partial")
        type = f"memref<{self.count}xi32, #gpu.address_space<workgroup>>"
        self.tile = Buffer(twin, "%tile", type, "i32", "tile", "0", [str(self.count)], ["1"])
        self.attributes = f" block{plan.block}" * plan.stated + f" workgroup(%tile: {type})"
        out = self.add("out", "i32", ["depth", "height", "width"], "linear")
        with twin.indented("def start(block, tx, ty, tz, flat, tile, writers):"):
            self.number = twin.define("gpu.block_id x", "block", "index")
            self.x, self.y, self.z = (
                twin.define(f"gpu.thread_id {axis}", f"t{axis}", "index") for axis in "xyz"
            )
            self.flat = self.x
            if plan.block[1:] != (1, 1):
                self.flat += (self.y + self.z * plan.block[1]) * plan.block[0]
            value = scramble((self.flat + self.number * 1024 + self.scalar("seed")).to("i32"))
            self.tile.store(value, self.flat)
            value = self.block(plan.body, self.barrier(value, ()))
            at = [self.z, self.y, self.x + self.number * plan.block[0]]
            with self.view(out, "memref<i32>") as mine:
                mine.narrow(mine.mlir, mine.type, at).store(value)
        twin.say(f"run_grid(start, grid, {plan.block})")
        if not plan.stated:
            self.excuses.add("[workgroup]")
        self.launch = lambda get: (
            f" grid({get('grid').mlir}, {get('grid').like(1).mlir}, {get('grid').like(1).mlir})"
            f" block({', '.join(get('grid').like(size).mlir for size in plan.block)})"
        )

    def library(self) -> dict[str, object]:
        return {"run_grid": run_grid, "find_cluster": find_cluster, "Fault": Fault}

    def gather(self, value: Value) -> str:
        """Names the list of what the subgroup's lanes have."""
        offers = self.twin.fresh("")
        self.twin.say(f"{offers.python} = yield {len(self.twin.python)}, {value.python}")
        return offers.python

    def lane(self) -> Value:
        return self.twin.define("gpu.lane_id", f"flat % {LANES}", "index")

    def subgroup(self) -> Value:
        return self.twin.define("gpu.subgroup_id : index", f"flat // {LANES}", "index")

    def total(self, kind: str, term: Value, size: int = LANES, stride: int = 1) -> Value:
        twin, members = self.twin, self.twin.fresh("").python
        twin.say(f"{members} = find_cluster({self.gather(term)}, flat % {LANES}, {size}, {stride})")
        name = kind[:-1] if kind[:-1] in ("add", "mul", "and", "or", "xor") else kind
        details = " uniform" * self.chance(0.2)
        if size < LANES or self.chance(0.1):
            details += f" cluster(size = {size}, stride = {stride})"
        mlir = f"gpu.subgroup_reduce {name} {term.mlir}{details} : ({term.type}) -> {term.type}"
        result, other = twin.define(mlir, f"{members}[0]", term.type), twin.fresh(term.type)
        with twin.python_only(), twin.indented(f"for {other.python} in {members}[1:]:"):
            if "vector" in term.type:
                pairs = zip(result.parts(), other.parts(), strict=True)
                twin.assign([result], [twin.pack([a.op(kind, b) for a, b in pairs], term.type)])
            else:
                twin.assign([result], [result.op(kind, other)])
        return result

    def vote(self, predicate: Value) -> Value:
        bits = f"sum(-bit << lane for lane, bit in enumerate({self.gather(predicate)}))"
        python = f"({bits} + 2**31) % 2**32 - 2**31"
        return self.twin.define(f"offload.ballot {predicate.mlir}", python, "i32")

    def spread(self, term: Value, computes_lane: bool = True) -> Value:
        lane, way = "0", "first_active_lane"
        if self.chance(0.7):
            lanes = self.count % LANES or LANES
            source = self.twin.number(self.rng.randrange(lanes), "i32")
            if computes_lane and self.chance(0.4):
                source = ((self.scalar("seed") + self.subgroup()) % lanes).to("i32")
            lane, way = source.python, f"specific_lane {source.mlir}"
        mlir = f"gpu.subgroup_broadcast {term.mlir}, {way} : {term.type}"
        return self.twin.define(mlir, f"{self.gather(term)}[{lane}]", term.type)

    def exchange_lanes(self, term: Value) -> Value:
        mask, result = self.rng.choice([1, 2, 16, 31]), self.twin.fresh(term.type)
        operands = [term, self.twin.number(mask, "i32"), self.twin.number(LANES, "i32")]
        operation = f"gpu.shuffle xor {', '.join(v.mlir for v in operands)} : {term.type}"
        self.twin.out.line(f"{result.mlir}, {self.twin.out.fresh()} = {operation}")
        self.twin.say(f"{result.python} = {self.gather(term)}[flat % {LANES} ^ {mask}]")
        return result

    # Parts

    def reduce(self, value: Value, _: Body) -> Value:
        combiner, size = draw_plain(self.rng), self.rng.choice([LANES] * 5 + [1, 2, 4, 8, 16])
        stride = self.rng.choice([1, *(n for n in (1, 2, 4, 16) if n * size <= LANES)])
        terms = [combiner.operand(value + k, self.flat)[0] for k in range(3)]
        if self.chance(0.15):
            terms = terms[: self.rng.randint(1, 3)]
            terms = [self.twin.pack(terms, f"vector<{len(terms)}x{terms[0].type}>")]
        return value * 31 + self.total(combiner.name, terms[0], size, stride).word()

    def ballot(self, value: Value, _: Body) -> Value:
        return value * 31 + self.vote((scramble(value) & self.rng.choice([4, 7])).test("ne", 0))

    def draw_term(self, value: Value) -> Value:
        type = self.rng.choice(["i32", "i32", "f32", "i8", "i16", "i64", "f16", "f64"])
        if is_float(type):
            return (scramble(value) & 255).to(type)
        return scramble(value).to(type) * 0x1_0000_0101

    def broadcast(self, value: Value, _: Body) -> Value:
        return value * 31 + self.spread(self.draw_term(value)).word()

    def shuffle(self, value: Value, _: Body) -> Value:
        if self.count % LANES:
            return value
        return value * 31 + self.exchange_lanes(self.draw_term(value)).word()

    def ids(self, value: Value, _: Body) -> Value:
        count = self.twin.define("gpu.num_subgroups : index", str(-(-self.count // LANES)), "index")
        size = self.twin.define("gpu.subgroup_size : index", str(LANES), "index")
        for number in self.lane(), self.subgroup(), count, size:
            value = value * 31 + number
        return value

    def barrier(self, value: Value, _: Body) -> Value:
        self.twin.out.line("gpu.barrier")
        self.twin.say(f"yield {len(self.twin.python)}, None")
        return value

    def publish(self, value: Value, _: Body) -> Value:
        """Some threads write workgroup memory, and then all read it."""
        safe = [
            lambda: (self.lane().test("eq", 0), self.subgroup()),
            lambda: (self.subgroup().test("eq", 0), self.lane()),
            lambda: (self.x.test("ge", 0), self.subgroup() * LANES + self.lane()),
        ]
        doubtful = [
            lambda: (self.lane().test("le", 1), self.subgroup()),
            lambda: (self.subgroup().test("le", 1), self.lane()),
            lambda: (self.lane().test("eq", 0), self.x // LANES),
            lambda: ((self.x % LANES).test("eq", 0), self.subgroup()),
            lambda: (self.lane().test("eq", 0), self.twin.number(0)),
        ]
        writes, at = self.choose(safe, doubtful)()

        def write() -> None:
            self.tile.store(value, at)
            self.twin.say(
                f"if writers.setdefault({at.python}, flat) != flat: raise Fault('a race')"
            )

        self.twin.branch(writes, [], write)
        value = self.barrier(value, ()) * 31 + self.tile.load(self.lane())
        return self.barrier(value, ())

    def choose(self, safe: Sequence[Callable], doubtful: Sequence[Callable]) -> Callable:
        if self.chance(0.65):
            return self.rng.choice(safe)
        self.excuses.add("[workgroup]")
        return self.rng.choice(doubtful)

    def draw_control(self, value: Value, inside: Body) -> Value:
        """An index from 0 to 3, which all the lanes of a subgroup may share."""
        safe = [lambda: self.scalar("turns"), lambda: self.number]
        shared = [self.subgroup, self.subgroup, lambda: self.total("addi", value)]
        shared += [lambda: self.spread(value, False), lambda: self.vote((value & 4).test("eq", 0))]
        doubtful = [self.lane, lambda: self.y, lambda: self.z, lambda: value]
        doubtful += [lambda: self.total("addi", value, self.rng.choice([8, 16]))]
        doubtful += [lambda: self.flat // self.rng.choice([16, 31, 32, 32, 48, 64])] * 2
        doubtful += [lambda: (self.x + self.rng.choice([0, 0, 1, 16, 32])) // LANES] * 2
        doubtful += [lambda: self.x >> self.rng.choice([4, 5, 6])]
        for relation in "lt", "le":
            limit = self.rng.choice([16, 31, 32, 32, 33, 64])
            doubtful += [lambda r=relation, n=limit: self.x.test(r, n).to("i32")]
        if self.count % LANES == 0:
            doubtful += [lambda: self.exchange_lanes(value)]
        (doubtful if has_barrier(inside) else safe).extend(shared)
        return (self.choose(safe, doubtful)() & 3).to("index")

    def guard(self, value: Value, inside: Body) -> Value:
        condition = self.draw_control(value, inside).test(self.rng.choice(["eq", "ne"]), 0)
        return self.twin.branch(condition, [value], lambda: [self.block(inside, value + 1)])[0]

    def again(self, value: Value, inside: Body) -> Value:
        twin, count = self.twin, self.draw_control(value, inside)
        if self.chance(0.3):
            return twin.countdown(count, value, lambda k, v: self.block(inside, v + k))
        bounds = [twin.number(0), count, twin.number(1)]
        return twin.loop(bounds, [value], lambda k, v: [self.block(inside, v + k)])[0]


def has_barrier(body: Body) -> bool:
    return any(part.kind in ("barrier", "publish") or has_barrier(part.inside) for part in body)


def make_plan(rng: Random) -> Plan:
    kinds = {"reduce": 6, "ballot": 2, "broadcast": 2, "shuffle": 1, "ids": 1, "barrier": 0.7}
    kinds |= {"publish": 1.5, "guard": 4, "again": 2}
    body = draw_parts(rng, kinds, {"guard", "again"}, weighted(rng, {1: 2, 2: 2, 3: 1}))
    return Plan(body, rng.randrange(10**6), rng.choice(BLOCKS), rng.random() < 0.75)


def main() -> int:
    options = parse_options(__doc__)
    tally = search("subgroups", make_plan, check, options)
    return conclude(f"{options.count} kernels", tally, find_doubts(tally, options))


if __name__ == "__main__":
    sys.exit(main())
