"""Checks regions that threads share, which are `reduce`, `combine` and `atomic`, against a model.

The model runs the threads in order, and gives each accumulators of its own. Regions have few keys
or many, and keys are spread evenly, skewed, all the same, or out of bounds.
"""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

from batches import Case, conclude, search
from combiners import Combiner, draw_custom, draw_plain, scramble
from fragments import weighted
from model import Body
from twin_cases import Writer, check, draw_parts, find_doubts, noise, parse_options
from twins import ATOMICS, Buffer, Twin, Value, Values, list_mlir, list_types, spell

# At and around what registers and workgroup memory hold.
BINS = [1, 2, 3, 4, 10, 31, 32, 33, 100, 256, 1000, 1024, 1025, 4096, 6000, 12_289, 70_000]
THREADS = [0, 1, 2, 5, 31, 32, 33, 64, 100, 255, 256, 257, 1000, 1025, 4099, 9001, 20_000, 70_001]
MOST_OWN = 1024


@dataclass(frozen=True)
class Plan:
    body: Body
    seed: int
    # Names of the launch's sizes, x last.
    shape: Sequence[str]
    # If the kernel sees its block, that block, x last. Each size is then a multiple.
    block: Sequence[int]
    # The shape of each group of regions.
    groups: Sequence[Sequence[str]]
    statics: dict[str, int]
    runs: Sequence[dict[str, int]]

    def case(self, name: str) -> Case | None:
        return Sharer(self).case(name, self.runs)


@dataclass
class Group:
    """The regions that hold one combiner's results."""

    name: str
    strategy: str
    combiner: Combiner
    regions: list[Buffer] = field(default_factory=list)
    # Its views, if they enclose the whole kernel.
    views: Sequence[Buffer] = ()
    keys: Buffer | None = None


def spell_identity(identity: object, type: str) -> str:
    if not isinstance(identity, tuple):
        return f"{spell(identity, type)} : {type}"
    element = type.partition("<")[2][:-1].rpartition("x")[2]
    if type.startswith("complex"):
        return f"[{', '.join(spell_identity(part, element) for part in identity)}]"
    return f"dense<[{', '.join(spell(part, element) for part in identity)}]> : {type}"


def write_function(name: str, combiner: Combiner) -> str:
    twin = Twin("f")
    a, b = ([twin.fresh(type) for type in combiner.types] for _ in range(2))
    twin.leave("return", combiner.apply(a, b))
    parameters = ", ".join(f"{value.mlir}: {value.type}" for value in a + b)
    header = f"func.func private @own_{name}({parameters}) -> ({list_types(a)}) {{"
    return "\n".join([header, *twin.out.lines, "}\n"])


def fill_keys(bins: str, type: str, get: Callable[[str], Value], i: Value) -> Value:
    drawn = noise(i // get("clump"), get("seed"))
    skewed = (drawn * 3 + i // 65_521) >> (drawn % 17 * get("skew")).op("minsi", 40)
    key = (skewed * 7919 + 5) % get(bins)
    return i.test("eq", get("spoiled")).pick(get("bad") * get(bins) - get("below"), key).to(type)


class Sharer(Writer):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.seed, plan.statics)
        self.plan, twin = plan, self.twin
        self.groups = [self.add_group(f"g{k}", shape) for k, shape in enumerate(plan.groups)]
        self.further: dict[str, Buffer] = {}
        self.x, self.ids = self.add("x", "i32", ["all"]), [twin.fresh("index") for _ in plan.shape]
        has_out = self.chance(0.3)
        with ExitStack() as stack:
            for i, size in zip(self.ids, plan.shape, strict=True):
                stack.enter_context(twin.indented(f"for {i.python} in range({size}):"))
            self.start_accumulators()
            unbound = self.ids
            if plan.block:
                self.compute_ids()
                unbound = []
            if has_out:
                out = self.add("out", "i32", plan.shape, "linear")
                mine = stack.enter_context(self.view(out, "memref<i32>", unbound))
                unbound = []
            for group in self.groups:
                if unbound or self.chance(0.5):
                    group.views, unbound = stack.enter_context(self.open(group, unbound)), []
            self.flat = self.ids[0]
            for i, size in zip(self.ids[1:], plan.shape[1:], strict=True):
                self.flat = self.flat * self.scalar(size) + i
            # It differs from turn to turn of a loop.
            self.place = self.flat
            value = self.block(plan.body, self.x.load(self.flat) + self.flat)
            if has_out:
                mine.narrow(mine.mlir, mine.type, self.ids).store(value)
            self.hand_in_accumulators()
        self.launch = self.write_size if plan.block or not has_out else self.launch
        if not plan.block and self.chance(0.3):
            self.draw_schedule()

    def compute_ids(self) -> None:
        self.tags.add("blocks")
        out = self.twin.out
        for i, axis in zip(self.ids[::-1], "xyz", strict=False):
            names = "block_id", "block_dim", "thread_id"
            block, size, thread = (out.value(f"gpu.{name} {axis}") for name in names)
            first = out.value(f"arith.muli {block}, {size} : index")
            out.line(f"{i.mlir} = arith.addi {first}, {thread} : index")
        self.attributes = f" block({', '.join(map(str, self.plan.block[::-1]))})" * self.chance(0.5)

    def write_size(self, get: Callable[[str], Value]) -> str:
        sizes = [get(size) for size in self.plan.shape[::-1]]
        if not self.plan.block:
            return f" threads({list_mlir(sizes)})"
        block = [sizes[0].like(size) for size in self.plan.block[::-1]]
        grid = [size // width for size, width in zip(sizes, block, strict=True)]
        return f" grid({list_mlir(grid)}) block({list_mlir(block)})"

    def draw_schedule(self) -> None:
        rng, names = self.rng, [array.name for array in self.arrays]
        plain = [group for group in self.groups if group.strategy != "combine"]
        chosen = [names.index(group.regions[0].data) for group in plain if self.chance(0.8)]
        steps = [f"coarsen<axis = x, items = {rng.choice([2, 4, 8])}>"] * self.chance(0.4)
        steps += [f"distribute<block = [{rng.choice([32, 96, 256, 1024])}]>"] * self.chance(0.2)
        steps += [f"privatize<{', '.join(map(str, chosen))}>"] * bool(chosen)
        self.schedule(steps)

    # Regions

    def add_group(self, name: str, shape: Sequence[str]) -> Group:
        strategy = weighted(self.rng, {"reduce": 4, "combine": 4, "atomic": 3})
        combiner = draw_custom(self.rng, True) if strategy == "combine" else draw_plain(self.rng)
        group, kind = Group(name, strategy, combiner), ATOMICS.get(combiner.name, combiner.name)
        self.tags |= {strategy, "large" if self.is_large(shape) else "small"}
        self.tags |= {"ordered"} if not combiner.commutative else set()
        if strategy == "combine":
            self.functions += write_function(name, combiner)
            group.combiner = replace(
                combiner, commutative=combiner.commutative and self.chance(0.8)
            )
        commutes = ", commutative" * group.combiner.commutative
        for k, (type, identity) in enumerate(zip(combiner.types, combiner.identity, strict=True)):
            spelling = {"reduce": f"reduce<{kind}>", "atomic": "atomic"}.get(strategy) or (
                f"combine<@own_{name}, identity = {spell_identity(identity, type)}{commutes}>"
            )

            def fill(get: Callable[[str], Value], place: Value, k: int = k) -> Value:
                return combiner.operand(noise(place, get("seed")).to("i32"), place)[k]

            group.regions.append(self.add(f"{name}_{k}", type, shape, spelling, fill=fill))
        if self.plan.block and self.is_large(shape) and strategy == "combine":
            self.excuses.add("can see its block")
        return group

    def is_large(self, shape: Sequence[str]) -> bool:
        return math.prod(self.statics.get(size, MOST_OWN + 1) for size in shape) > MOST_OWN

    @contextmanager
    def open(self, group: Group, ids: Values = ()) -> Iterator[Sequence[Buffer]]:
        with ExitStack() as stack:
            views = list(group.views)
            for region in group.regions * (not views):
                is_own = group.strategy != "atomic"
                type = re.sub(r", strided.*", ">", region.type) if is_own else region.type
                view, ids = stack.enter_context(self.view(region, type, ids)), ()
                views.append(self.own(view) if is_own else view)
            yield views

    def own(self, view: Buffer) -> Buffer:
        """An accumulator, which the model keeps in a dictionary."""
        strides = [f"({' * '.join(['1', *view.sizes[d + 1 :]])})" for d in range(len(view.sizes))]
        return replace(view, data=f"{view.data}_own", offset="0", strides=strides)

    def library(self) -> dict[str, object]:
        return {"defaultdict": defaultdict}

    def start_accumulators(self) -> None:
        for group in self.groups:
            for region, identity in zip(group.regions, group.combiner.identity, strict=True):
                self.twin.say(f"{region.data}_own = defaultdict(lambda: {identity})")

    def hand_in_accumulators(self) -> None:
        twin = self.twin
        for group in self.groups:
            key, sizes = twin.fresh("index"), group.regions[0].sizes
            keys = " | ".join(f"{region.data}_own.keys()" for region in group.regions)
            with twin.python_only(), twin.indented(f"for {key.python} in list({keys}):"):
                width = Value(twin, "", sizes[-1] if sizes else "1", "index")
                at = [key // width, key % width][2 - len(sizes) :]
                held = [region.load(*at) for region in group.regions]
                own = [self.own(region).load(*at) for region in group.regions]
                for region, both in zip(
                    group.regions, group.combiner.apply(held, own), strict=True
                ):
                    region.store(both, *at)

    def draw_key(self, group: Group, view: Buffer, value: Value) -> Values:
        if not view.sizes:
            return []
        at = [self.hash(value + 1) % view.size(0)] * (len(view.sizes) - 1)
        bins = view.size(len(at))
        kind = weighted(self.rng, {"data": 6, "hash": 2, "id": 1, "first": 1})
        if kind != "data":
            ways = {"hash": lambda: self.hash(value) % bins, "id": lambda: self.flat % bins}
            return [*at, ways[kind]() if kind in ways else self.twin.number(0)]
        if not group.keys:
            type = Random(f"{self.plan.seed} {group.name}").choice(["i32", "i32", "i64", "index"])
            fill = partial(fill_keys, view.sizes[-1], type)
            group.keys = self.add(f"{group.name}_keys", type, ["all"], fill=fill)
        return [*at, group.keys.load(self.place).to("index")]

    def hash(self, value: Value) -> Value:
        return (scramble(value) & 0xFFFFF).to("index")

    def combine(self, group: Group, old: Values, terms: Values) -> Values:
        combiner = group.combiner
        if combiner.commutative and self.chance(0.3):
            old, terms = terms, old
        if group.strategy != "combine":
            return combiner.apply(old, terms)
        with self.twin.python_only():
            results = combiner.apply(old, terms)
        operands = f"({list_mlir([*old, *terms])}) : ({list_types([*old, *terms])})"
        named, names = self.twin.results(results)
        self.twin.out.line(f"{names}func.call @own_{group.name}{operands} -> ({list_types(old)})")
        self.twin.assign(named, results)
        return named

    def draw_terms(self, group: Group, value: Value) -> Values:
        word = value if self.chance(0.85) else value.like(self.rng.randrange(99))
        if group.combiner.name == "addi" and self.chance(0.4):
            return [self.twin.number(1, group.combiner.types[0])]
        return group.combiner.operand(word, self.place)

    # Parts

    def update(self, value: Value, _: Body) -> Value:
        group = self.rng.choice(self.groups)
        with self.open(group) as views:
            at, terms = self.draw_key(group, views[0], value), self.draw_terms(group, value)
            if group.strategy == "atomic" or (group.strategy == "reduce" and self.chance(0.3)):
                views[0].update(group.combiner.name, terms[0], *at)
            else:
                results = self.combine(group, [view.load(*at) for view in views], terms)
                for view, result in zip(views, results, strict=True):
                    view.store(result, *at)
        return value * 5 + 1

    def misuse(self, value: Value, _: Body) -> Value:
        """It is nearly an update, and so shows that the accumulator is the thread's own."""
        group = self.rng.choice(self.groups)
        if group.strategy == "atomic":
            return value
        if self.is_large(group.regions[0].sizes):
            self.excuses.add("can only combine values")
        kind = self.rng.choice(["overwrites", "twice", "moves", "interleaves", "tests"])
        with self.open(group) as views:
            at, terms = self.draw_key(group, views[0], value), self.draw_terms(group, value)
            other = self.draw_key(group, views[0], value + 3)

            def put(results: Values, key: Values) -> None:
                for view, result in zip(views, results, strict=True):
                    view.store(result, *key)

            old = [view.load(*at) for view in views] if kind != "overwrites" else []
            if kind == "interleaves":
                put(self.combine(group, [view.load(*other) for view in views], terms), other)
            results = self.combine(group, old, terms) if old else terms
            if kind == "twice":
                results = self.combine(group, results, old)
            if kind == "tests":
                changes = (results[0].word() & 1).test("eq", 0)
                self.twin.branch(changes, [], lambda: put(results, at))
            else:
                put(results, other if kind == "moves" else at)
        return value + 1

    @contextmanager
    def open_further(self, name: str, size: str, *elements: str) -> Iterator[Buffer]:
        if name not in self.further:
            element = Random(f"{self.plan.seed} {name}").choice(elements or ["i32"])
            self.further[name] = self.add(name, element, [size], "atomic")
        with self.view(self.further[name]) as view:
            yield view

    def scatter(self, value: Value, _: Body) -> Value:
        """Threads that store to one element store the same."""
        elements = "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"
        with self.open_further("scattered", "span", *elements) as view:
            key = self.hash(value) % view.size(0)
            view.store((key % 100).to(view.element), key)
        return value + 2

    def slot(self, value: Value, _: Body) -> Value:
        """No other thread touches the element, so this one must see its own work."""
        results = []
        with self.open_further("slots", "all", "i8", "i32", "i32", "i64", "f32", "f64") as view:
            kind = "addf" if view.element[0] == "f" else "addi"
            for _ in range(self.rng.randint(1, 3)):
                term = (value & 15).to(view.element)
                action = self.rng.choice(["store", "update", "update", "fetch", "load"])
                if action == "store":
                    view.store(term, self.flat)
                elif action == "load":
                    results.append(view.load(self.flat))
                else:
                    results += [view.update(kind, term, self.flat)] * (action == "fetch")
            with self.open_further("seen", "span") as seen:
                for result in results:
                    seen.update("addi", result.word() * value, self.flat % seen.size(0))
        return value + 3

    def ticket(self, value: Value, _: Body) -> Value:
        """Each old value comes up once, whoever gets it."""
        with self.open_further("counters", "span") as view:
            key = self.hash(value) % view.size(0)
            old = view.update("addi", value.like(1), key)
            with self.open_further("seen", "span") as seen:
                seen.update("addi", scramble(old), key)
        return value + 4

    def two_kinds(self, value: Value, _: Body) -> Value:
        with self.open_further("mixed", "span") as view:
            key = self.hash(value) % view.size(0)
            for parity, kind in enumerate(["addi", "maxsi"]):

                def update(kind: str = kind) -> None:
                    view.update(kind, value, key)

                self.twin.branch((key & 1).test("eq", parity), [], update)
        return value + 5

    def guard(self, value: Value, inside: Body) -> Value:
        ways = [lambda: self.flat % 3, lambda: scramble(value) & 4, lambda: self.scalar("turns")]
        condition = self.rng.choice(ways)().test("ne", 0)
        return self.twin.branch(condition, [value], lambda: [self.block(inside, value + 1)])[0]

    def again(self, value: Value, inside: Body) -> Value:
        twin, outer = self.twin, self.place
        ways = [lambda: self.flat % 3, lambda: self.scalar("turns"), lambda: twin.number(2)]
        count = self.rng.choice([*ways, lambda: (scramble(value) & 3).to("index")])()

        def turn(k: Value, value: Value) -> Value:
            self.place = (outer + k * 5) % self.x.size(0)
            return self.block(inside, value + k)

        if self.chance(0.3):
            value = twin.countdown(count, value, turn)
        else:
            bounds = [twin.number(0), count, twin.number(1)]
            value = twin.loop(bounds, [value], lambda k, v: [turn(k, v)])[0]
        self.place = outer
        return value


def draw_sizes(rng: Random, plan: Plan, room: int, spoils: bool) -> dict[str, int]:
    sizes = {"seed": rng.randrange(1000), "turns": rng.randint(0, 2), "spoiled": -1}
    sizes |= {"span": rng.choice([1, 7, 300, 5000]), "clump": rng.choice([1, 1, 1, 5, 10**6])}
    sizes |= {"skew": rng.choice([0, 0, 1, 3]), "bad": 0, "below": 1}
    for shape in plan.groups:
        most = room // 2 ** len(shape) + 30
        sizes |= {size: rng.choice([n for n in BINS if n <= most]) for size in shape[-1:]}
        sizes |= {size: rng.randint(1, 3) for size in shape[:-1]}
    widths = list(zip(plan.shape, plan.block or [1] * len(plan.shape), strict=True))
    room //= math.prod(plan.block)
    for size, width in rng.sample(widths, len(widths)):
        fitting = [n for n in THREADS if n <= max(room, 1)]
        count = rng.choice(fitting[-4:] if rng.random() < 0.6 else fitting)
        sizes[size], room = count * width, room // max(count, 1)
    sizes["all"] = math.prod(sizes[size] for size in plan.shape)
    if spoils and rng.random() < 0.5:
        bad, below = rng.choice([(0, 1), (1, 0), (0, 40_000), (0, 1 - 2**31)])
        sizes |= {"spoiled": rng.randint(0, sizes["all"]), "bad": bad, "below": below}
    return sizes | plan.statics


def make_plan(long: bool, rng: Random) -> Plan:
    shape = ["n0", "n1", "n2"][: weighted(rng, {1: 6, 2: 2, 3: 1})]
    blocks = {1: [[32], [48], [256], [5]], 2: [[4, 8], [3, 32]], 3: [[2, 2, 16]]}[len(shape)]
    block = rng.choice(blocks) if rng.random() < 0.15 else []
    groups, statics = [], {}
    for k in range(weighted(rng, {1: 6, 2: 2, 3: 1})):
        groups.append([f"rows{k}", f"bins{k}"][weighted(rng, {2: 2, 1: 5, 0: 2}) :])
        if rng.random() < 0.5:
            drawn = {f"rows{k}": rng.randint(1, 3), f"bins{k}": rng.choice(BINS[:-2])}
            statics |= {size: drawn[size] for size in groups[-1]}
    kinds = {"update": 8}
    if rng.random() < 0.6:
        kinds |= {"guard": 2, "again": 3, "misuse": 2}
        kinds |= {"scatter": 0.7, "slot": 1, "ticket": 0.5, "two_kinds": 0.5}
    body = draw_parts(rng, kinds, {"guard", "again"}, rng.randint(1, 3))
    plan = Plan(body, rng.randrange(10**6), shape, block, groups, statics, [])
    spoils = rng.random() < 0.25
    rooms = [300, 3000, 20_000, 150_000] if long else [100, 2000, 10_000]
    return replace(plan, runs=[draw_sizes(rng, plan, room, spoils) for room in rooms])


def main() -> int:
    options = parse_options(__doc__)
    tally = search("reductions", partial(make_plan, options.long), check, options)
    return conclude(f"{options.count} kernels", tally, find_doubts(tally, options))


if __name__ == "__main__":
    sys.exit(main())
