"""Random array ops for arrays.py, each with the answer that plain Python gives."""

import itertools
import math
import operator
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass

# The `struct` code of each element type.
CODES = {
    "i1": "B",
    "i8": "b",
    "i16": "h",
    "i32": "i",
    "i64": "q",
    "index": "q",
    "f16": "e",
    "f32": "f",
    "f64": "d",
}
INTEGERS = ["i8", "i16", "i32", "i32", "i64", "index"]
PLACES = ["i32", "i64", "index"]
ODD_FLOATS = [0.0, -0.0, math.inf, -math.inf, math.nan, -math.nan, 2.0**-24, -(2.0**-24)]

Shape = tuple[int, ...]
# The shape and the row-major elements of each buffer. None stands for any old value.
Contents = dict[str, tuple[Shape, list]]


@dataclass(frozen=True)
class Case:
    # `<a, b>` in the op stands for those buffers and their types.
    op: str
    # The element type and rank of each buffer.
    buffers: dict[str, tuple[str, int]]
    # For a rough size, what the op reads and what it must leave.
    draw: Callable[[int], tuple[Contents, Contents]]
    functions: str = ""


def count_bits(element: str) -> int:
    return 64 if element == "index" else int(element[1:])


def wrap(value: int, element: str) -> int:
    half = 1 << count_bits(element) - 1
    return value & 1 if element == "i1" else (value + half) % (2 * half) - half


def unsign(value: int, element: str) -> int:
    return value % (1 << count_bits(element))


def draw_numbers(rng: random.Random, element: str, count: int) -> list:
    """Spread over the whole type, or with many ties."""
    if element[0] == "f":
        scale = rng.choice([2, 64, 2048])
        pool = [rng.randint(-scale, scale) / 32 for _ in range(min(count, 4000))]
        return rng.choices(pool + ODD_FLOATS * rng.choice([0, 1, 20]), k=count) if count else []
    bits = rng.choice([count_bits(element)] * 3 + [1, 4, 12])
    numbers = [wrap(rng.getrandbits(bits) - 1, element) for _ in range(count)]
    return sorted(numbers, reverse=rng.random() < 0.5) if rng.random() < 0.15 else numbers


def draw_shape(rng: random.Random, rank: int, size: int) -> Shape:
    short = [rng.choice([1, 2, 3, 5, 33, 70, 0 if size < 9 else 7]) for _ in range(rank - 1)]
    shape = [*short, max(size // max(math.prod(short), 1), min(size, 1))]
    rng.shuffle(shape)
    return tuple(shape)


def order_of(element: str, unsigned: bool) -> Callable:
    if element[0] == "f":
        return lambda x: (x != x, x if x == x else 0)
    return (lambda x: unsign(x, element)) if unsigned else (lambda x: x)


class Rows:
    """How a scan or a sort cuts up its buffers: not at all, along an axis, or into segments."""

    def __init__(self, rng: random.Random):
        self.rng = rng
        self.kind = rng.choice(["whole", "whole", "axis", "axis", "segments"])
        self.rank = rng.choice([1, 2, 2, 3] if self.kind == "axis" else [1, 1, 1, 2])
        self.axis = rng.randrange(self.rank)
        self.out_rank = self.rank if self.kind == "axis" else rng.choice([1, self.rank])
        self.buffers = {"cuts": (rng.choice(PLACES), 1)} if self.kind == "segments" else {}
        clauses = {"whole": "", "axis": f"axis({self.axis})", "segments": "segments<cuts>"}
        self.clause = clauses[self.kind]

    def draw(self, size: int) -> tuple[Shape, Shape, list[range], Contents]:
        """Gives the inputs' shape, the outputs', the elements of each row, and the offsets."""
        shape = draw_shape(self.rng, self.rank, size)
        count = math.prod(shape)
        rows, given = [range(count)], {}
        if self.kind == "axis":
            step = math.prod(shape[self.axis + 1 :])
            span = step * shape[self.axis]
            starts = [i for i in range(count) if i % span < step]
            rows = [range(start, start + span, step) for start in starts]
        elif self.kind == "segments":
            many = self.rng.choice([1, 2, 5, count // 50 + 1, count + 1])
            ends = self.rng.choice([[], [0, count]])
            cuts = sorted([self.rng.randint(0, count) for _ in range(many)] + ends)
            rows = list(itertools.starmap(range, itertools.pairwise(cuts)))
            given = {"cuts": ((len(cuts),), cuts)}
        return shape, shape if self.out_rank == self.rank else (count,), rows, given


def name_all(prefix: str, elements: Iterable[str], rank: int) -> dict[str, tuple[str, int]]:
    return {f"{prefix}{i}": (element, rank) for i, element in enumerate(elements)}


def listed(keyword: str, names: Iterable[str]) -> str:
    return f"{keyword}<{', '.join(names)}>" if names else ""


@dataclass(frozen=True)
class Combiner:
    attributes: list[str]
    inputs: list[str]
    outputs: list[str]
    identity: tuple
    combine: Callable[[tuple, tuple], tuple]
    function: str = ""
    unsigned: bool = False


def make_function(elements: list[str], identity: tuple, body: str, combine: Callable) -> Combiner:
    names = [f"%{side}{i}: {element}" for side in "ab" for i, element in enumerate(elements)]
    results = ", ".join(f"%r{i}" for i in range(len(elements)))
    types = ", ".join(elements)
    text = f"func.func private @f({', '.join(names)}) -> ({types}) {{\n{body}\n"
    text += f"return {results} : {types} }}"
    attributes = [
        f"#offload.combine<@f, identity = {value} : {element}>"
        for value, element in zip(identity, elements, strict=True)
    ]
    return Combiner(attributes, elements, elements, identity, combine, text)


def make_combiner(rng: random.Random) -> Combiner:
    kind = rng.choice(["addi", "addi", "addf", "addf", "xori", "maxs", "affine", "peak", "wide"])
    t = rng.choice(INTEGERS)
    if kind == "affine":
        # Composes maps x -> a * x + b, which do not commute.
        body = f"%r0 = arith.muli %a0, %b0 : {t}\n%p = arith.muli %a1, %b0 : {t}\n"
        body += f"%r1 = arith.addi %p, %b1 : {t}"
        return make_function(
            [t, t], (1, 0), body, lambda a, b: (wrap(a[0] * b[0], t), wrap(a[1] * b[0] + b[1], t))
        )
    if kind in ("peak", "wide"):
        # Keeps the first of the greatest values, with what goes with it.
        elements = [rng.choice(["f32", "f64"]), t] + ["i64", "i1", "i64", "i64"] * (kind == "wide")
        body = f"%more = arith.cmpf ogt, %b0, %a0 : {elements[0]}\n" + "\n".join(
            f"%r{i} = arith.select %more, %b{i}, %a{i} : {element}"
            for i, element in enumerate(elements)
        )
        identity = (-1000.0, *[0] * (len(elements) - 1))
        return make_function(elements, identity, body, lambda a, b: b if b[0] > a[0] else a)
    source = t if rng.random() < 0.6 else rng.choice(["i1", "i8"])
    identity, function = {
        "addi": (0, lambda a, b: wrap(a + b, t)),
        "addf": (0.0, operator.add),
        "xori": (0, operator.xor),
        "maxs": (-(1 << count_bits(t) - 1), max),
    }[kind]
    if kind == "addf":
        t = rng.choice(["f32", "f32", "f64"])
        source = rng.choice([t, t, "f16", "i1"])
    unsigned = source == "i8" != t and rng.random() < 0.5
    return Combiner(
        [f"#offload.reduce<{kind}>"],
        [source],
        [t],
        (identity,),
        lambda a, b: (function(a[0], b[0]),),
        unsigned=unsigned,
    )


def make_scan(rng: random.Random) -> Case:
    rows, combiner, exclusive = Rows(rng), make_combiner(rng), rng.random() < 0.4
    ins = name_all("x", combiner.inputs, rows.rank)
    outs = dict(
        mine if mine[1] == other[1] and rng.random() < 0.4 else other
        for mine, other in zip(
            ins.items(), name_all("y", combiner.outputs, rows.out_rank).items(), strict=True
        )
    )

    def draw_terms(element: str, count: int) -> list:
        if element[0] == "f":
            # Their sums are exact in any order.
            return [float(rng.randint(-9, 9)) for _ in range(count)]
        odd = int(bool(combiner.function) and element != "i1")
        return [number | odd for number in draw_numbers(rng, element, count)]

    def draw(size: int) -> tuple[Contents, Contents]:
        shape, out_shape, ranges, given = rows.draw(size)
        columns = [draw_terms(element, math.prod(shape)) for element in combiner.inputs]
        given |= {name: (shape, column) for name, column in zip(ins, columns, strict=True)}
        terms = list(zip(*columns, strict=True))
        if combiner.unsigned:
            terms = [(unsign(term, "i8"),) for (term,) in terms]
        sums = [(None,) * len(outs)] * len(terms)
        for row in ranges:
            running = itertools.accumulate(
                (terms[i] for i in row), combiner.combine, initial=combiner.identity
            )
            for i, total in zip(row, itertools.islice(running, not exclusive, None), strict=False):
                sums[i] = total
        return given, {y: (out_shape, [total[k] for total in sums]) for k, y in enumerate(outs)}

    op = f"offload.scan [{', '.join(combiner.attributes)}] {listed('ins', ins)} "
    op += f"{listed('outs', outs)} {rows.clause}"
    op += " exclusive" * exclusive + " unsigned" * combiner.unsigned
    return Case(op, ins | outs | rows.buffers, draw, combiner.function)


def make_sort(rng: random.Random) -> Case:
    rows = Rows(rng)
    key = rng.choice([*CODES, "i32", "f32"])
    values = rng.choices(list(CODES), k=rng.choice([0, 0, 1, 1, 3]))
    places = {"at": (rng.choice(PLACES), rows.out_rank)} if rng.random() < 0.35 else {}
    ins = name_all("x", [key, *values], rows.rank)
    outs = name_all("y", [key, *values], rows.out_rank)
    if places and not values and rng.random() < 0.5:
        outs = {}
    elif rows.rank == rows.out_rank and rng.random() < 0.2:
        outs = ins
    descending, by = rng.random() < 0.3, key in INTEGERS and rng.random() < 0.25
    unsigned = key in INTEGERS and not by and rng.random() < 0.3
    order = (lambda x: x & 63) if by else order_of(key, unsigned)
    function = f"""func.func private @f(%a: {key}, %b: {key}) -> i1 {{
        %low = arith.constant 63 : {key}
        %x = arith.andi %a, %low : {key}
        %y = arith.andi %b, %low : {key}
        %less = arith.cmpi slt, %x, %y : {key}
        return %less : i1 }}"""

    def draw(size: int) -> tuple[Contents, Contents]:
        shape, out_shape, ranges, given = rows.draw(size)
        count = math.prod(shape)
        columns = [draw_numbers(rng, element, count) for element in [key, *values]]
        given |= {name: (shape, column) for name, column in zip(ins, columns, strict=True)}
        sources, positions = [None] * count, [None] * count
        for row in ranges:
            ranked = sorted(row, key=lambda i: order(columns[0][i]), reverse=descending)
            for i, source in zip(row, ranked, strict=True):
                sources[i] = source
                positions[i] = row.index(source) if rows.kind == "axis" else source
        wanted = {name: (out_shape, positions) for name in places}
        for name, column in zip(outs, columns, strict=False):
            wanted[name] = (out_shape, [None if i is None else column[i] for i in sources])
        return given, wanted

    op = f"offload.sort {listed('ins', ins)} {listed('outs', outs)} {listed('positions', places)} "
    op += rows.clause + " by(@f)" * by + " descending" * descending + " unsigned" * unsigned
    return Case(op, ins | outs | places | rows.buffers, draw, function * by)


def make_compact(rng: random.Random) -> Case:
    rank, flag = rng.choice([1, 1, 2, 3]), rng.choice(["i1", "i1", "i8", "i64", "f32"])
    elements = rng.choices(list(CODES), k=rng.choice([0, 1, 1, 3]))
    ins, outs = name_all("x", elements, rank), name_all("y", elements, 1)
    places = {"at": (rng.choice(PLACES), 1)} if rng.random() < 0.5 else {}

    def draw(size: int) -> tuple[Contents, Contents]:
        shape, share = draw_shape(rng, rank, size), rng.choice([0, 0.001, 0.5, 0.5, 0.99, 1])
        count = math.prod(shape)
        mask = [x if rng.random() < share else 0 for x in draw_numbers(rng, flag, count)]
        chosen = [i for i in range(count) if mask[i] != 0]
        spare = [None] * rng.choice([0, 0, 3])
        room = (len(chosen) + len(spare),)
        given = {"mask": (shape, mask)}
        wanted = {"count": ((), [len(chosen)])} | dict.fromkeys(places, (room, chosen + spare))
        for x, y, element in zip(ins, outs, elements, strict=True):
            column = draw_numbers(rng, element, count)
            given[x], wanted[y] = (shape, column), (room, [column[i] for i in chosen] + spare)
        return given, wanted

    op = f"offload.compact mask<mask> count<count> {listed('ins', ins)} {listed('outs', outs)} "
    buffers = {"mask": (flag, rank), "count": (rng.choice(PLACES), 0)} | ins | outs | places
    return Case(op + listed("positions", places), buffers, draw)


def make_bincount(rng: random.Random) -> Case:
    rank, key = rng.choice([1, 1, 2]), rng.choice(INTEGERS)
    total, unsigned = rng.choice(["i32", "i64", "index", "f32", "f64"]), rng.random() < 0.3
    weights = {"w": (rng.choice([total, "i8"]), rank)} if rng.random() < 0.5 else {}

    def draw(size: int) -> tuple[Contents, Contents]:
        shape = draw_shape(rng, rank, size)
        bins = min(rng.choice([1, 10, 256, 5000, 70000]), 1 << count_bits(key) - 1 + unsigned)
        keys = [int(bins * rng.random() ** 3) for _ in range(math.prod(shape))]
        terms = [rng.randint(-9, 9) if weights else 1 for _ in keys]
        counts = [0] * bins
        for k, term in zip(keys, terms, strict=True):
            counts[k] += term
        given = {"k": (shape, [wrap(k, key) for k in keys])}
        return given | dict.fromkeys(weights, (shape, terms)), {"y": ((bins,), counts)}

    op = f"offload.bincount keys<k> {listed('weights', weights)} outs<y>" + " unsigned" * unsigned
    return Case(op, {"k": (key, rank), "y": (total, 1)} | weights, draw)


def make_search(rng: random.Random) -> Case:
    rank, key, right = rng.choice([1, 1, 2]), rng.choice(list(CODES)), rng.random() < 0.5
    unsigned = key in INTEGERS and rng.random() < 0.3
    order = order_of(key, unsigned)
    goes_after = operator.le if right else operator.lt

    def draw(size: int) -> tuple[Contents, Contents]:
        shape = draw_shape(rng, rank, min(size, 3000))
        keys = sorted(draw_numbers(rng, key, rng.choice([0, 1, 2, 7, 8, 300])), key=order)
        values = rng.choices(keys + draw_numbers(rng, key, 99), k=math.prod(shape))
        ranks = list(map(order, keys))
        places = {x: sum(goes_after(k, x) for k in ranks) for x in set(map(order, values))}
        wanted = {"at": (shape, [places[order(x)] for x in values])}
        return {"k": ((len(keys),), keys), "x": (shape, values)}, wanted

    op = "offload.search_sorted sorted<k> ins<x> outs<at>"
    buffers = {"k": (key, 1), "x": (key, rank), "at": (rng.choice(PLACES), rank)}
    return Case(op + " right" * right + " unsigned" * unsigned, buffers, draw)


MAKERS = {
    "scan": make_scan,
    "sort": make_sort,
    "compact": make_compact,
    "bincount": make_bincount,
    "search_sorted": make_search,
}
