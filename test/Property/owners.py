"""Checks loops inside an owner's work, which a schedule may share, against a model.

An owner has a row, a column or a segment. Its kernel has loops that threads may share, loops that
only look so, and statements between them that must happen once.
"""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from random import Random

from batches import Case, conclude, search
from combiners import KINDS, Combiner, Packing, draw_custom, draw_plain, scramble
from fragments import weighted
from model import Body
from twin_cases import Writer, check, draw_parts, find_doubts, noise, parse_options
from twins import ATOMICS, Buffer, Value, Values

ELEMENTS = {"f32": 8, "i32": 5, "f64": 2, "i64": 1, "i8": 1, "i16": 1, "f16": 1}
# At and around the edges of vectors, lanes, blocks and what fits on a chip.
LENGTHS = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 27, 31, 32, 33, 63, 64, 65, 101, 127, 128, 129]
LENGTHS += [255, 256, 257, 511, 512, 1000, 1023, 1024, 1025, 2048, 4095, 4096, 4099, 8192, 8200]
LENGTHS += [16_384, 20_001, 32_768, 40_003, 65_536, 70_001, 131_076]
OWNERS = [0, 1, 1, 2, 3, 5, 8, 31, 32, 33, 64, 100, 129, 257, 600, 1025, 3000, 9001]


@dataclass(frozen=True)
class Plan:
    body: Body
    seed: int
    # "dense", "flat" or "segments".
    form: str
    # Names of sizes. The owners' own dimension is "m".
    shape: Sequence[str]
    has_row: bool
    statics: dict[str, int]
    runs: Sequence[dict[str, int]]

    def case(self, name: str) -> Case | None:
        return Owner(self).case(name, self.runs)


def fill_offsets(type: str, get: Callable[[str], Value], i: Value) -> Value:
    """Segments of about m, some of them empty and some long. Offset `spoiled` is `bad`."""
    clumped = i // get("clump") * get("clump")
    usual = clumped * get("m") + noise(clumped, get("seed")) % (get("m") + 1)
    offset = usual + (i + get("phase")) // get("every") * get("long")
    return i.test("eq", get("spoiled")).pick(get("bad"), offset).to(type)


class Owner(Writer):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.seed, plan.statics)
        self.plan, twin, element = plan, self.twin, weighted(self.rng, ELEMENTS)
        self.tags.add(plan.form)
        owners = [size for size in plan.shape if size != "m"]
        self.ids = [twin.fresh("index") for _ in owners]
        self.x = self.add("x", element, plan.shape if plan.form == "dense" else ["all"])
        self.w = self.add("w", element, ["m" if plan.form != "segments" else "span"])
        self.shared: dict[str, tuple[Buffer, Combiner]] = {}
        self.row: Buffer | None = None
        self.mine: Buffer | None = None
        with ExitStack() as stack:
            for i, size in zip(self.ids, owners, strict=True):
                stack.enter_context(twin.indented(f"for {i.python} in range({size}):"))
            has_out = not plan.has_row or self.chance(0.6)
            if has_out:
                out = self.add("out", "i32", owners, "linear")
                view = stack.enter_context(self.view(out, "memref<i32>", self.ids))
                self.mine = view.narrow(view.mlir, view.type, self.ids)
            self.first = twin.number(0)
            if plan.form == "segments":
                type = self.rng.choice(["i32", "i32", "i64", "index"])
                offsets = self.add("offsets", type, ["n0_1"], fill=partial(fill_offsets, type))
                self.first = offsets.load(self.ids[0]).to("index")
                self.end = offsets.load(self.ids[0] + 1).to("index")
            value = self.mine.load() if self.mine and self.chance(0.3) else twin.number(1, "i32")
            with ExitStack() as inner:
                if plan.has_row:
                    self.open_row(inner, element, binds=not has_out)
                if plan.form != "segments":
                    self.end = self.find_length()
                value = self.block(plan.body, value)
                if self.mine:
                    self.mine.store(value)
                else:
                    self.poke(value, ())
        if self.chance(0.5):
            self.draw_schedule()

    def draw_schedule(self) -> None:
        choices = {"items": [1, 2, 3, 4, 8], "width": [1, 2, 4, 4, 8, 16], "blocks": [1, 2, 3, 7]}
        choices |= {"threads": [32, 64, 256, 1024], "lanes": [1, 2, 4, 8, 32, 64, 256, 1024]}
        fields = {key: self.rng.choice(among) for key, among in choices.items()}
        fields["lanes"] = min(fields["lanes"], fields["threads"])
        fields["items"] = min(fields["items"], 32 // fields["width"])
        shares = {"blocks": 0.15, "lanes": 0.4}
        given = [f", {k} = {n}" for k, n in fields.items() if self.chance(shares.get(k, 0.6))]
        steps = [f"team<layout = {self.rng.choice(['rows', 'columns'])}{''.join(given)}>"]
        self.schedule(steps + ["early_start"] * self.chance(0.2))

    def open_row(self, stack: ExitStack, element: str, binds: bool) -> None:
        tile = "x".join("*" if size == "m" else "1" for size in self.plan.shape)
        region = self.add("rows", element, self.plan.shape, f"tile<{tile}>")
        is_dense = self.plan.shape[-1] == "m" and self.find(region).layout != "strided"
        layout = "" if is_dense else ", strided<[?], offset: ?>"
        type = f"memref<{self.statics.get('m', '?')}x{element}{layout}>"
        origin = [i or self.twin.fresh("index") for i in self.around(None)] if binds else []
        view = stack.enter_context(self.view(region, type, origin))
        self.row = view.narrow(view.mlir, view.type, self.around(None))

    def find_length(self) -> Value:
        ways = [lambda: self.scalar("m"), lambda: self.w.size(0)]
        if self.plan.form == "dense":
            ways += [lambda: self.x.size(self.plan.shape.index("m"))] * 3
        if self.row:
            ways += [lambda: self.row.size(0)]
        return self.rng.choice(ways)()

    def around(self, j: Value | None) -> list[Value | None]:
        ids = iter(self.ids)
        return [j if size == "m" else next(ids) for size in self.plan.shape]

    # Terms

    def read(self, j: Value) -> Value:
        if self.plan.form == "dense":
            return self.x.load(*self.around(j))
        if self.plan.form == "segments":
            return self.x.load(j)
        if self.plan.shape[0] == "m":
            return self.x.load(j * self.scalar("n0") + self.ids[0])
        return self.x.load(self.ids[0] * self.end + j)

    def elsewhere(self, j: Value) -> Value:
        """Another index of the row, for a j that is one."""
        ways = [lambda: self.end - j - 1, lambda: (j + 1) % self.end, lambda: j // 2]
        ways += [lambda: (j - self.rng.choice([1, 4, 32])).op("maxsi", 0), lambda: self.first]
        return self.rng.choice(ways)()

    def term(self, j: Value, value: Value, moves: bool = True) -> Value:
        """An i32 from element j. Unless it `moves`, it reads the owner's row only there."""
        word = self.read(j).to("i32")
        kinds = {"nothing": 4, "value": 3, "index": 2, "weight": 2, "gather": 1, "inner": 0.5}
        kinds |= {"row": 4 * bool(self.row), "moved": 3 * bool(self.row and moves)}
        kinds |= {"shifted": 1 * (self.plan.form != "segments")}
        for _ in range(self.rng.randint(1, 2)):
            kind = weighted(self.rng, kinds)
            if kind == "gather" or (kind == "weight" and self.plan.form == "segments"):
                word += self.w.load((word + 50).to("index", False) % self.w.size(0)).to("i32")
            elif kind == "weight":
                word *= self.w.load(j).to("i32")
            elif kind in ("value", "index"):
                word = word * 5 + (value if kind == "value" else j)
            elif kind in ("row", "moved"):
                word = word * 3 + self.row.load(j if kind == "row" else self.elsewhere(j))
            elif kind == "shifted":
                word = word * 7 + self.read(self.elsewhere(j))
            elif kind == "inner":
                word = self.inner_sum(word)
        return word

    def inner_sum(self, word: Value) -> Value:
        bounds = [self.twin.number(0), (word & 3).to("index"), self.twin.number(1)]
        if self.chance(0.5):
            return self.twin.loop(bounds, [word], lambda k, s: [s + word * k])[0]
        return self.twin.parallel([bounds], [word], lambda k: [word * k], [Value.__add__])[0]

    def operand(self, combiner: Combiner, j: Value, value: Value, moves: bool) -> Values:
        """Often just the element, as it is in a plain sum."""
        (type, *more), kind = combiner.types, combiner.name
        exact = kind in KINDS and kind != "mulf" and (kind, type) != ("addf", "f16")
        if not more and exact and self.chance(0.5):
            source = self.row.load(j) if self.row and self.chance(0.3) else self.read(j)
            return [source.to(type)]
        return combiner.operand(self.term(j, value, moves), j)

    def bounds(self) -> list[Value]:
        first, end, step = self.first, self.end, 1
        kind = weighted(self.rng, {"whole": 12, "inside": 1, "steps": 1, "triangle": 1, "head": 1})
        if kind == "inside":
            first, end = first + self.rng.choice([1, 3]), end - self.rng.choice([0, 1])
        elif kind == "steps":
            step = self.rng.choice([2, 3])
        elif kind == "triangle":
            end = end.op("minsi", first + self.ids[-1] + 1)
        elif kind == "head":
            end = end.op("minsi", first + self.rng.choice([3, 40]))
        return [first, end, self.twin.number(step)]

    def put(self, word: Value, j: Value) -> None:
        self.row.store(((word & 63) - 32).to(self.row.element), j)

    def draw_effect(self) -> tuple[Callable[[Value, Value], None], bool]:
        """What a reducing loop also does in each turn, and whether it leaves the row alone."""
        kind = weighted(self.rng, {"none": 8, "write": 3 * bool(self.row), "share": 1})
        if kind == "write":
            return lambda j, value: self.put(self.term(j, value, False), j), False
        if kind == "share":
            return lambda j, value: self.share(self.term(j, value), ()), True
        return lambda j, value: None, True

    def initial(self, combiner: Combiner, value: Value) -> Values:
        """It is seldom an identity."""
        word = value if self.chance(0.5) else value.like(self.rng.randrange(99))
        return combiner.operand(word, self.twin.number(7))

    def absorb(self, value: Value, results: Values) -> Value:
        for result in results:
            value = value * 31 + result.word()
        return value

    # Loops that threads may share

    def parallel(self, value: Value, _: Body) -> Value:
        count = weighted(self.rng, {1: 6, 2: 2, 3: 1})
        draw = [partial(draw_plain, self.rng)] * 2 + [partial(draw_custom, self.rng, False)]
        combiners = [self.rng.choice(draw)() for _ in range(count)]
        packings = [Packing(self.rng, combiner.types) for combiner in combiners]
        pairs = list(zip(combiners, packings, strict=True))
        self.tags |= {"packed" for combiner in combiners if len(combiner.types) > 1}
        effect, moves = self.draw_effect()
        ranges, width = [self.bounds()], self.rng.choice([0] * 8 + [3, 4, 32])
        if width:
            self.tags.add("2-D")
            zero, one = self.twin.number(0), self.twin.number(1)
            rounds = (self.end - self.first).op("maxsi", 0) // width
            ranges = [[zero, rounds, one], [zero, self.twin.number(width), one]]

        def body(j: Value, k: Value | None = None) -> Values:
            j = self.first + j * width + k if k else j
            terms = [p.pack(self.operand(c, j, value, moves)) for c, p in pairs]
            effect(j, value)
            return terms

        def combine(c: Combiner, p: Packing, a: Value, b: Value) -> Value:
            return p.pack(c.apply(p.unpack(a), p.unpack(b)))

        initial = [p.pack(self.initial(c, value)) for c, p in pairs]
        regions = [partial(combine, c, p) for c, p in pairs]
        results = self.twin.parallel(ranges, initial, body, regions)
        unpacked = [part for p, r in zip(packings, results, strict=True) for part in p.unpack(r)]
        return self.absorb(value, unpacked)

    def sequential(self, value: Value, _: Body) -> Value:
        combiners = [draw_plain(self.rng) for _ in range(weighted(self.rng, {1: 6, 2: 2, 3: 1}))]
        effect, moves = self.draw_effect()
        bounds = self.bounds()
        if self.plan.form != "segments" and self.chance(0.15):
            bounds = [bound.to("i32") for bound in bounds]

        def step(j: Value, combiner: Combiner, total: Value) -> Value:
            (term,) = self.operand(combiner, j, value, moves)
            flags = " fastmath<reassoc>" * (combiner.name in ("addf", "mulf") and self.chance(0.8))
            a, b = self.rng.sample([total, term], 2)
            if self.chance(0.7):
                return a.op(combiner.name, b, flags)
            counts = (self.read(j).to("i32") & 3).test("ne", 0)
            if self.chance(0.3):
                return counts.pick(a.op(combiner.name, b, flags), total)
            return self.twin.branch(counts, [total], lambda: [a.op(combiner.name, b, flags)])[0]

        def body(j: Value, *totals: Value) -> Values:
            j = j.to("index")
            following = [step(j, c, total) for c, total in zip(combiners, totals, strict=True)]
            effect(j, value)
            return following

        initial = [self.initial(combiner, value)[0] for combiner in combiners]
        return self.absorb(value, self.twin.loop(bounds, initial, body))

    def write(self, value: Value, _: Body) -> Value:
        """Each turn writes an element of its own."""
        reverses, some = self.chance(0.2), self.chance(0.2)

        def body(j: Value) -> Values:
            j = self.end - j - 1 if reverses else j
            word = self.term(j, value, False)
            if some:
                self.twin.branch((word & 64).test("eq", 0), [], lambda: self.put(word, j))
            else:
                self.put(word, j)
            return []

        if self.chance(0.3):
            self.twin.parallel([self.bounds()], [], body, [])
        else:
            self.twin.loop(self.bounds(), [], body)
        return value

    # Loops whose order shows

    def recurrence(self, value: Value, _: Body) -> Value:
        """It carries values that are nearly reductions."""
        kinds = ["horner", "subtracts", "mixed", "feeds", "twice", "tests", "last", "resets"]
        kind = self.rng.choice(kinds + ["running"] * 3 * bool(self.row))

        def body(j: Value, a: Value, b: Value) -> Values:
            word = self.term(j, value)
            if kind == "running":
                following = a + word
                self.put(self.rng.choice([a, following]), j)
                return [following, b]
            ways = {
                "horner": lambda: [a * 31 + word, b + word],
                "subtracts": lambda: [word - a, b - word],
                "mixed": lambda: [(a + word) ^ j.to("i32"), b],
                "feeds": lambda: [a + word, b + a],
                "twice": lambda: [a + word + a, b + word],
                "tests": lambda: [(a & 1).test("eq", 0).pick(a + word, a + 3), b],
                "last": lambda: [(word & 3).test("eq", 0).pick(word, a), b],
                "resets": lambda: [(word & 15).test("eq", 0).pick(b, a + word), b],
            }
            return ways[kind]()

        return self.absorb(value, self.twin.loop(self.bounds(), [value, value.like(3)], body))

    def overwrite(self, value: Value, _: Body) -> Value:
        """Its turns read or write what other turns write."""
        kinds = ["reads", "writes"] * 2 * bool(self.row) + ["sums"] * bool(self.mine)
        kind = self.rng.choice(kinds)

        def body(j: Value) -> None:
            word = self.term(j, value)
            if kind == "reads":
                self.put(word + self.row.load(self.elsewhere(j)), j)
            elif kind == "writes":
                self.put(word, self.elsewhere(j))
            else:
                self.mine.store(self.mine.load() * self.rng.choice([1, 1, 3]) + word)

        self.twin.loop(self.bounds(), [], body)
        return value + self.mine.load() if kind == "sums" else value

    def private(self, value: Value, _: Body) -> Value:
        """Fills an array of the owner's, and then reads it at an index from data."""
        size, twin = self.rng.choice([4, 40]), self.twin
        made = twin.define(f"memref.alloca() : memref<{size}xi32>", f"[0] * {size}", "")
        array = Buffer(twin, made.mlir, f"memref<{size}xi32>", "i32", made.python, "0", [size], [1])
        twin.repeat(twin.number(size), lambda k: array.store(value + k, k))

        def body(j: Value) -> Values:
            return [array.load((self.term(j, value) & 255).to("index") % size)]

        return twin.parallel([self.bounds()], [value], body, [Value.__add__])[0]

    # Statements, which happen once for each owner

    def somewhere(self, value: Value) -> Value:
        ways = [lambda: self.first, lambda: self.end - 1, lambda: self.end // 2]
        ways += [lambda: (scramble(value) & 0xFFFFF).to("index") % self.end]
        return self.rng.choice(ways)()

    def peek(self, value: Value, _: Body) -> Value:
        return value * 31 + self.row.load(self.somewhere(value))

    def poke(self, value: Value, _: Body) -> Value:
        at = self.somewhere(value)
        self.put(scramble(value) + self.row.load(at), at)
        return value

    def bump(self, value: Value, _: Body) -> Value:
        if not self.mine:
            return self.poke(value, ())
        self.mine.store(self.mine.load() * 3 + value)
        return value + self.mine.load()

    def share(self, value: Value, _: Body) -> Value:
        """Updates a region that all the owners share."""
        name = self.rng.choice(["total", "few", "keyed", "atomic"])
        if name not in self.shared:
            rng = Random(f"{self.plan.seed} {name}")
            combiner = draw_plain(rng, {"addi": 4, "addf": 2, "maxsi": 1, "xori": 1})
            kind = ATOMICS.get(combiner.name, combiner.name)
            strategy = "atomic" if name == "atomic" else f"reduce<{kind}>"
            shape = {"total": [], "few": ["four"]}.get(name, ["span"])
            region = self.add(name, combiner.types[0], shape, strategy, layout="dense")
            self.shared[name] = region, combiner
        region, combiner = self.shared[name]
        with self.view(region) as view:
            at = [(value & 0xFFFF).to("index") % view.size(0) for _ in region.sizes]
            (term,) = combiner.operand(value, self.first)
            if name == "atomic" or self.chance(0.5):
                view.update(combiner.name, term, *at)
            else:
                view.store(view.load(*at).op(combiner.name, term), *at)
        return value

    # What encloses them

    def guard(self, value: Value, inside: Body) -> Value:
        ways = [lambda: self.ids[-1] % 3, lambda: scramble(value) & 4, lambda: self.scalar("turns")]
        ways += [lambda: (self.end - self.first) & 1]
        condition = self.rng.choice(ways)().test("ne", 0)
        return self.twin.branch(condition, [value], lambda: [self.block(inside, value + 1)])[0]

    def again(self, value: Value, inside: Body) -> Value:
        twin = self.twin
        ways = [lambda: self.ids[-1] % 3, lambda: self.scalar("turns"), lambda: twin.number(2)]
        ways += [lambda: (scramble(value) & 2).to("index")]
        count = self.rng.choice(ways)()
        if self.chance(0.3):
            return twin.countdown(count, value, lambda k, v: self.block(inside, v + k))
        bounds = [twin.number(0), count, twin.number(1)]
        return twin.loop(bounds, [value], lambda k, v: [self.block(inside, v + k)])[0]


def draw_sizes(
    rng: Random, plan_shape: Sequence[str], statics: dict[str, int], room: int, spoils: bool
) -> dict[str, int]:
    sizes = {"seed": rng.randrange(1000), "turns": rng.randint(0, 2), "four": 4}
    sizes |= {"span": rng.choice([1, 7, 40, 1500])} | statics
    room //= math.prod(max(statics.get(size, 1), 1) for size in plan_shape)
    for size in rng.sample(plan_shape, len(plan_shape)):
        if size not in sizes:
            fitting = [n for n in (LENGTHS if size == "m" else OWNERS) if n <= max(room, 1)]
            sizes[size] = rng.choice(fitting[-6:] if rng.random() < 0.4 else fitting)
            room //= max(sizes[size], 1)
    n, m = sizes["n0"], sizes["m"]
    sizes |= {"all": n * m, "n0_1": n + 1}
    if spoils is not None:
        every, long = max(n // rng.randint(1, 3), 1), rng.choice([0, 0, 300, 5000, 20_000])
        sizes |= {"clump": rng.choice([1, 1, 3, 50]), "every": every, "long": long}
        sizes |= {"phase": rng.randrange(every), "spoiled": -1, "bad": 0}
        sizes["all"] = (n + 1) * m + (n + sizes["phase"]) // every * long
        if spoils and rng.random() < 0.5:
            bad = rng.choice([-1, -40_000, 0, sizes["all"] + 1, sizes["all"] + 9, 2**31 - 1])
            sizes |= {"spoiled": rng.choice([0, n, rng.randint(0, n)]), "bad": bad}
    return sizes


def make_plan(long: bool, rng: Random) -> Plan:
    form = weighted(rng, {"dense": 6, "flat": 1, "segments": 3})
    shapes = {("n0", "m"): 6, ("m", "n0"): 3 * (form != "segments")}
    if form == "dense":
        shapes |= {("n0", "n1", "m"): 1, ("n0", "m", "n1"): 1, ("m", "n0", "n1"): 0.3}
    shape = weighted(rng, shapes)
    has_row = form != "segments" and rng.random() < 0.6
    kinds = {"parallel": 8, "sequential": 4}
    if has_row:
        kinds |= {"write": 7}
    # Half the kernels are plain, since one odd part may keep a schedule from sharing any loop.
    if rng.random() < 0.6:
        kinds |= {"recurrence": 1.5, "overwrite": 1.5, "private": 0.5, "bump": 1.5, "share": 2}
        kinds |= {"guard": 2, "again": 2, "peek": 2.5 * has_row, "poke": 2.5 * has_row}
    body = draw_parts(rng, kinds, {"guard", "again"}, rng.randint(1, 4 if has_row else 3))
    spoils = rng.random() < 0.4 if form == "segments" else None
    rooms = [300, 3000, 3000, 20_000, 150_000] if long else [100, 1000, 3000, 21_000]
    sample, share = draw_sizes(rng, shape, {}, rooms[-2], None), rng.choice([0, 0, 0, 0.5, 1])
    statics = {size: sample[size] for size in shape if sample[size] and rng.random() < share}
    statics["four"] = 4
    runs = [draw_sizes(rng, shape, statics, room, spoils) for room in rooms]
    return Plan(body, rng.randrange(10**6), form, shape, has_row, statics, runs)


def main() -> int:
    options = parse_options(__doc__)
    tally = search("owners", partial(make_plan, options.long), check, options)
    return conclude(f"{options.count} kernels", tally, find_doubts(tally, options))


if __name__ == "__main__":
    sys.exit(main())
