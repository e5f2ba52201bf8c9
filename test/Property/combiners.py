"""The operations that random kernels reduce with, and operands on which they are exact."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from fragments import weighted
from twins import Value, Values, count_bits, is_float

INTEGERS = {"i32": 6, "i64": 3, "i8": 1, "i16": 1}
FLOATS = {"f32": 6, "f64": 3, "f16": 1, "bf16": 0.5}
# Sums come up most, because they show any term that is lost or repeated.
KINDS = {"addi": 8, "addf": 8, "xori": 1, "muli": 1, "mulf": 1, "andi": 1, "ori": 1}
KINDS |= dict.fromkeys(["minsi", "maxsi", "minui", "maxui"], 0.7)
KINDS |= dict.fromkeys(["minimumf", "maximumf", "minnumf", "maxnumf"], 0.7)


@dataclass(frozen=True)
class Combiner:
    name: str
    types: Sequence[str]
    # Makes one operand from an i32 and from the index of the place that it came from.
    operand: Callable[[Value, Value], Values]
    apply: Callable[[Values, Values], Values]
    # That of a vector or a complex number is a tuple.
    identity: Sequence[object]
    commutative: bool = True


def scramble(word: Value) -> Value:
    product = word * 0x2545F491
    return product ^ (product >> 15)


def make_operand(kind: str, type: str, rarity: int, word: Value) -> Value:
    """One operand in `rarity` is of the sort that settles a result: a set bit, or a NaN."""
    word, number = scramble(word), word.twin.number
    if kind in ("addi", "xori", "muli") or kind.endswith(("si", "ui")):
        wide = word.to(type) * 0x1_0000_0101 if count_bits(type) > 32 else word.to(type)
        return wide | 1 if kind == "muli" else wide
    if kind == "mulf":
        return ((word & 2) - 1).to(type)
    if kind == "addf" and type != "f16":
        return ((word & 15) - 7).to(type)
    is_rare = ((word >> 8) & rarity - 1).test("eq", 1)
    if kind == "addf":
        return is_rare.pick(number(1, type), 0)
    if is_float(type):
        size = 256 if count_bits(type) == 16 else 1 << 20
        return is_rare.pick(number(math.nan, type), ((word & size - 1) - size // 2).to(type))
    bit = is_rare.pick(number(1, type) << (word & count_bits(type) - 1), 0)
    return bit if kind == "ori" else bit ^ -1


def plain(kind: str, type: str, rarity: int = 64) -> Combiner:
    def operand(word: Value, _: Value) -> Values:
        return [make_operand(kind, type, rarity, word)]

    half = 1 << count_bits(type) - 1
    identities = {"muli": 1, "mulf": 1, "andi": -1, "minui": -1, "minsi": half - 1, "maxsi": -half}
    identities |= {"minimumf": math.inf, "maximumf": -math.inf}
    identities |= {"minnumf": math.nan, "maxnumf": math.nan}
    return Combiner(
        kind, [type], operand, lambda a, b: [a[0].op(kind, b[0])], [identities.get(kind, 0)]
    )


def draw_plain(rng: Random, kinds: dict[str, float] = KINDS) -> Combiner:
    kind = weighted(rng, kinds)
    type = weighted(rng, FLOATS if kind.endswith("f") else INTEGERS)
    # A bf16 has too few digits for an exact sum.
    type = "f32" if (kind, type) == ("addf", "bf16") else type
    return plain(kind, type, rng.choice([16, 256, 4096, 65536]))


def first_least(type: str) -> Combiner:
    """NumPy's argmin: a NaN wins, and so does the first of ties."""

    def operand(word: Value, place: Value) -> Values:
        least = ((scramble(word) & 1023) - 500).to(type)
        if is_float(type):
            least = (word & 4095).test("eq", 9).pick(word.twin.number(math.nan, type), least)
        return [least, place.to("i64")]

    def apply(a: Values, b: Values) -> Values:
        ties, wins = a[0].test("eq", b[0]), a[0].test("lt", b[0])
        if is_float(type):
            a_nan, b_nan = (v.test("eq", v) ^ -1 for v in (a[0], b[0]))
            ties, wins = ties | (a_nan & b_nan), wins | a_nan
        left = ties.pick(a[1].test("lt", b[1]), wins)
        return [left.pick(a[0], b[0]), left.pick(a[1], b[1])]

    largest = math.inf if is_float(type) else 2 ** (count_bits(type) - 1) - 1
    return Combiner("argmin", [type, "i64"], operand, apply, [largest, 2**63 - 1])


def sums(type: str, count: int) -> Combiner:
    kind = "addf" if is_float(type) else "addi"

    def operand(word: Value, _: Value) -> Values:
        return [make_operand(kind, type, 0, word + k) for k in range(count)]

    def apply(a: Values, b: Values) -> Values:
        return [x + y for x, y in zip(a, b, strict=True)]

    return Combiner("sums", [type] * count, operand, apply, [0] * count)


def complex_sum(part: str) -> Combiner:
    type, pair = f"complex<{part}>", sums(part, 2)

    def operand(word: Value, place: Value) -> Values:
        return [word.twin.pack(pair.operand(word, place), type)]

    def apply(a: Values, b: Values) -> Values:
        x, y = a[0].python, b[0].python
        python = f"({x}[0] + {y}[0], {x}[1] + {y}[1])"
        return [a[0].twin.define(f"complex.add {a[0].mlir}, {b[0].mlir} : {type}", python, type)]

    return Combiner("complex", [type], operand, apply, [(0, 0)])


def modular_product() -> Combiner:
    def operand(word: Value, _: Value) -> Values:
        return [((scramble(word) & 32767) + 1).to("i64")]

    return Combiner("modular", ["i64"], operand, lambda a, b: [a[0] * b[0] % 65521], [1])


def tallied_maximum() -> Combiner:
    """The largest value and how often it occurs, which is how an online softmax merges."""

    def operand(word: Value, _: Value) -> Values:
        return [(scramble(word) & 7).to("i16"), word.twin.number(1, "i32")]

    def apply(a: Values, b: Values) -> Values:
        top = a[0].op("maxsi", b[0])
        return [top, a[0].test("eq", top).pick(a[1], 0) + b[0].test("eq", top).pick(b[1], 0)]

    return Combiner("tallied", ["i16", "i32"], operand, apply, [-(2**15), 0])


def composition(type: str) -> Combiner:
    """Of functions x -> a x + b, in order."""

    def operand(word: Value, _: Value) -> Values:
        return [(scramble(word) | 1).to(type), word.to(type)]

    def apply(a: Values, b: Values) -> Values:
        return [a[0] * b[0], a[1] * b[0] + b[1]]

    return Combiner("composition", [type] * 2, operand, apply, [1, 0], commutative=False)


def matrix_product() -> Combiner:
    def operand(word: Value, _: Value) -> Values:
        upper = scramble(word)
        return [upper * word + 1, upper, word, word.like(1)]

    def apply(a: Values, b: Values) -> Values:
        return [a[i] * b[j] + a[i + 1] * b[j + 2] for i in (0, 2) for j in (0, 1)]

    return Combiner("matrices", ["i32"] * 4, operand, apply, [1, 0, 0, 1], commutative=False)


def last_nonzero(type: str) -> Combiner:
    def operand(word: Value, _: Value) -> Values:
        return [(word & 3).test("eq", 0).pick(scramble(word), 0).to(type)]

    def apply(a: Values, b: Values) -> Values:
        return [b[0].test("eq", 0).pick(a[0], b[0])]

    return Combiner("last", [type], operand, apply, [0], commutative=False)


def in_vector(combiner: Combiner) -> Combiner:
    """Its results, which are of one type, become one vector."""
    type = f"vector<{len(combiner.types)}x{combiner.types[0]}>"

    def operand(word: Value, place: Value) -> Values:
        return [word.twin.pack(combiner.operand(word, place), type)]

    def apply(a: Values, b: Values) -> Values:
        return [a[0].twin.pack(combiner.apply(a[0].parts(), b[0].parts()), type)]

    return Combiner(
        "vector", [type], operand, apply, [tuple(combiner.identity)], combiner.commutative
    )


def draw_custom(rng: Random, for_regions: bool) -> Combiner:
    """One for regions need not commute."""
    if for_regions and rng.random() < 0.5:
        type = weighted(rng, INTEGERS)
        choices = [composition(type), composition(type), matrix_product(), last_nonzero(type)]
        vectors = [composition(type), matrix_product(), sums("f32", 2)]
        return rng.choice([*choices, in_vector(rng.choice(vectors))])
    choices = [first_least(type) for type in ("f32", "f64", "i32")]
    choices += [sums(rng.choice(["f32", "f64", "i32", "i64"]), rng.randint(2, 4)) for _ in range(2)]
    choices += [complex_sum(rng.choice(["f32", "f64"])), modular_product(), tallied_maximum()]
    return rng.choice(choices)


class Packing:
    """Holds a combiner's results in one value, as scf.reduce needs."""

    def __init__(self, rng: Random, types: Sequence[str]) -> None:
        self.types, count = types, len(types)
        choices = [f"vector<{count}xi64>"] + ["i128"] * (count == 2)
        if len(set(types)) == 1:
            choices += [f"vector<{count}x{types[0]}>"] * 3
            choices += [f"complex<{types[0]}>"] * 2 * (count == 2 and is_float(types[0]))
        self.type = types[0] if count == 1 else rng.choice(choices)
        self.is_wide = count > 1 and self.type.endswith(("xi64>", "i128"))

    def pack(self, values: Values) -> Value:
        if len(values) == 1:
            return values[0]
        if self.is_wide:
            values = [v.bitcast("i" + v.type[1:]) if is_float(v.type) else v for v in values]
            values = [value.to("i64") for value in values]
        if self.type == "i128":
            return values[0].to("i128") << 64 | values[1].to("i128", signed=False)
        return values[0].twin.pack(values, self.type)

    def unpack(self, value: Value) -> Values:
        if len(self.types) == 1:
            return [value]
        parts = [value >> 64, value] if self.type == "i128" else value.parts()
        if not self.is_wide:
            return parts
        return [
            part.to("i" + type[1:]).bitcast(type) if is_float(type) else part.to(type)
            for part, type in zip(parts, self.types, strict=True)
        ]
