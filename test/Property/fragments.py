"""Random index arithmetic, guards and loops that lead to an access, as trees of model.py.

Each step is small, so that a prover can often follow the whole way, and each has a near miss: a
negative or wrapped value, the other signedness, the other branch.
"""

from collections.abc import Callable, Sequence
from itertools import count
from random import Random

from machine import BITS, DIVISIONS, PREDICATES, SHIFTS, largest, wrap
from model import (
    Assign,
    Binary,
    Body,
    Const,
    Expr,
    For,
    If,
    Select,
    Var,
    While,
    binary,
    cast,
    like,
    test,
)

SUM = Var("sum", "i32")
TYPES = {"index": 9, "i8": 5, "i16": 1, "i32": 3, "i64": 2}


def mix(value: Expr | int) -> Assign:
    """Makes a value, and the order in which it comes, show in the result."""
    return Assign(SUM, SUM * 31 + value)


def weighted(rng: Random, weights: dict):
    return rng.choices(list(weights), list(weights.values()))[0]


def extreme(rng: Random, type: str) -> int:
    """A number near a place where this type, or a narrower one, wraps."""
    bits = BITS[type] if rng.random() < 0.7 else rng.choice([8, 16, 32, 64])
    edge = 1 << max(bits - rng.choice([1, 1, 1, 1, 0, 2]), 0)
    return wrap(edge + rng.randint(-7, 3), BITS[type])


def arguments(rng: Random, parameters: Sequence[Var]) -> dict[str, int]:
    """Values for one run. Some are near each other, as the two bounds of a loop would be."""
    wildness, numbers = rng.choice([0, 0, 0.5, 0.8]), []
    for parameter in parameters:
        if numbers and rng.random() < 0.3:
            number = numbers[-1] + rng.randint(-1, 6)
        elif rng.random() < wildness:
            number = extreme(rng, parameter.type)
        else:
            number = rng.randint(-6, -1) if rng.random() < 0.2 else rng.randint(0, 9)
        numbers.append(wrap(number, BITS[parameter.type]))
    return {parameter.name: number for parameter, number in zip(parameters, numbers, strict=True)}


class Fragments:
    """`varying` values differ between threads or iterations, and `uniform` ones do not."""

    def __init__(
        self,
        rng: Random,
        type: str,
        varying: Sequence[Expr],
        uniform: Sequence[Expr],
        access: Callable[[Expr], Body],
    ) -> None:
        self.rng, self.type, self.access = rng, type, access
        self.varying, self.uniform = varying, uniform
        self.ids = count()

    def make(self) -> Body:
        return self.fragment(self.start(), self.rng.choice([0, 1, 1, 1, 1, 2]))

    def simple(self) -> Body:
        """One op, comparison or loop alone, so that nothing else can blunt the proof about it."""
        rng, value = self.rng, self.convert(self.rng.choice(self.varying), self.type)
        if self.uniform and self.chance(0.8):
            first, other = (cast(v, self.type) for v in rng.sample(self.uniform[:2], 2))
            value = value + first
        else:
            value, other = value + self.constant(self.type), self.constant(self.type)
        number = like(value, rng.choice([1, 2, 3, 4, 7, -2]))
        pair = rng.choice([(value, number), (value, number), (value, other), (other, value)])
        kind = weighted(rng, {"op": 8, "guard": 5, "select": 1, "cast": 2, "loop": 3})
        if kind == "op":
            op = rng.choice([*DIVISIONS[:5], *SHIFTS, "minsi", "maxsi", "minui", "andi", "muli"])
            return self.finish(binary(op, *pair))
        if kind == "cast":
            return self.finish(self.recast(value))
        if kind == "loop":
            counter = self.variable(self.type)
            return (self.loop(value, counter, self.finish(counter)),)
        pair = rng.choice([pair, (value, other), (value, like(value, 0))])
        condition, use = test(rng.choice(PREDICATES), *pair), self.finish(value)
        if kind == "select":
            return self.finish(Select(condition, *rng.sample([value, other], 2), self.type))
        if self.chance(0.3):
            second = test(rng.choice(PREDICATES), value, number)
            condition = Binary(rng.choice(["andi", "ori"]), condition, second, "i1")
        return (If(condition, use) if self.chance(0.6) else If(condition, (mix(1),), use),)

    def linear(self) -> Body:
        """A sum of ids and counters with no guard, whose extremes a launch can know exactly."""
        counters = [self.variable("index") for _ in range(self.rng.choice([0, 1, 1, 2]))]
        terms = counters + self.rng.sample(self.varying, min(len(self.varying), 2))
        index = self.invariant("index")
        for term in terms:
            index += cast(term, "index") * self.rng.choice([1, 1, 2, 3, -1, -2])
        body = self.access(index)
        for counter in counters:
            first = self.rng.choice([Const(0), self.invariant("index")])
            step, kind = Const(self.rng.choice([1, 1, 1, 2])), "signed"
            if self.chance(0.15):
                kind = "unsigned"
            body = (For(counter, first, self.invariant("index"), step, (mix(1), *body), kind),)
        return body

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def variable(self, type: str) -> Var:
        return Var(f"v{next(self.ids)}", type)

    # Values

    def convert(self, value: Expr, type: str) -> Expr:
        return cast(value, type, self.chance(0.65))

    def constant(self, type: str) -> Expr:
        if self.chance(0.3 if type == "i8" else 0.08):
            return Const(extreme(self.rng, type), type)
        return Const(self.rng.choice([0, 0, 1, 2, 3, 4, 5, 7, 8, -1, -2, -4]), type)

    def invariant(self, type: str) -> Expr:
        if self.uniform and self.chance(0.65):
            return self.convert(self.rng.choice(self.uniform), type)
        return self.constant(type)

    def operand(self, type: str) -> Expr:
        return self.start(type) if self.chance(0.2) else self.invariant(type)

    def start(self, type: str | None = None) -> Expr:
        """A value that varies, and is often negative or about to wrap."""
        value = self.convert(self.rng.choice(self.varying), type or self.type)
        return self.offset(value) if self.chance(0.6) else value

    def offset(self, value: Expr) -> Expr:
        other = self.invariant(value.type)
        return self.rng.choice([value + other, value + other, value - other, other - value])

    def step(self, value: Expr) -> Expr:
        steps = {self.offset: 2, self.scale: 2, self.divide: 6, self.shift: 2, self.clamp: 4}
        steps |= {self.mask: 2, self.recast: 4, self.choose: 2, self.flatten: 2}
        return weighted(self.rng, steps)(value)

    def steps(self, value: Expr, *counts: int) -> Expr:
        for _ in range(self.rng.choice(counts)):
            value = self.step(value)
        return value

    def scale(self, value: Expr) -> Expr:
        factor = like(value, self.rng.choice([2, 3, 4, -1, -2, 32, largest(value.type) // 2 + 1]))
        scaled = value * factor if self.chance(0.7) else factor * value
        return scaled + self.operand(value.type) if self.chance(0.3) else scaled

    def divide(self, value: Expr) -> Expr:
        op = self.rng.choice([*DIVISIONS[:5], *DIVISIONS])
        if self.chance(0.1):
            return binary(op, self.invariant(value.type), value)
        if self.chance(0.4):
            return binary(op, value, self.operand(value.type))
        return binary(op, value, self.rng.choice([1, 2, 2, 3, 3, 4, 5, 8, -2, -3]))

    def shift(self, value: Expr) -> Expr:
        bits = BITS[value.type]
        amount = self.rng.choice([1, 1, 2, 3, bits - 1, bits - 3, self.operand(value.type)])
        return binary(self.rng.choice(SHIFTS), value, amount)

    def clamp(self, value: Expr) -> Expr:
        op = self.rng.choice(["minsi", "maxsi", "minui", "minui", "maxui"])
        pair = self.rng.sample([value, self.operand(value.type)], 2)
        return binary(op, *pair)

    def mask(self, value: Expr) -> Expr:
        other = self.rng.choice([1, 3, 5, 6, 7, 15, -2, -4, self.operand(value.type)])
        return binary(self.rng.choice(["andi", "andi", "andi", "ori", "xori"]), value, other)

    def recast(self, value: Expr) -> Expr:
        other = self.rng.choice([type for type in [*TYPES, "i8", "i32"] if type != value.type])
        return cast(value, other, self.chance(0.5))

    def choose(self, value: Expr) -> Expr:
        other = self.operand(value.type)
        near = value if self.chance(0.7) else self.offset(value)
        return Select(self.condition(value), *self.rng.sample([near, other], 2), value.type)

    def flatten(self, value: Expr) -> Expr:
        product = binary("muli", *self.rng.sample([value, self.operand(value.type)], 2))
        return product + self.start(value.type) if self.chance(0.5) else product

    def condition(self, value: Expr, depth: int = 2) -> Expr:
        if depth and self.chance(0.3):
            pair = self.condition(value, depth - 1), self.condition(value, 0)
            return Binary(self.rng.choice(["andi", "andi", "ori", "ori", "xori"]), *pair, "i1")
        if depth and self.chance(0.12):
            return binary("xori", self.condition(value, depth - 1), -1)
        predicate = self.rng.choice(PREDICATES)
        if self.chance(0.25):
            value = self.offset(value) if self.chance(0.7) else self.step(value)
        if predicate in ("eq", "ne") and self.chance(0.5):
            return test(predicate, value, 0)
        pair = value, self.operand(value.type)
        return test(predicate, *(pair if self.chance(0.75) else reversed(pair)))

    # Statements

    def fragment(self, value: Expr, depth: int) -> Body:
        if depth == 0:
            return self.finish(self.steps(value, 1, 1, 1, 2, 2, 3))
        kinds = {self.guard: 8, self.branch: 2, self.counted: 5, self.carrying: 4, self.halving: 3}
        kinds |= {self.stepping: 2, self.guarded_division: 1}
        return weighted(self.rng, kinds)(value, depth)

    def finish(self, value: Expr) -> Body:
        return self.access(self.convert(value, "index"))

    def inside(self, value: Expr, depth: int) -> Body:
        if depth > 1:
            return self.fragment(value, depth - 1)
        return self.finish(self.steps(value, 0, 0, 0, 1))

    def guard(self, value: Expr, depth: int) -> Body:
        value = self.steps(value, 0, 0, 0, 1)
        tested = value if self.chance(0.9) else self.invariant(value.type)
        condition, body = self.condition(tested), self.inside(value, depth)
        return (If(condition, body) if self.chance(0.65) else If(condition, (mix(1),), body),)

    def branch(self, value: Expr, depth: int) -> Body:
        """Two results, of which one is the index."""
        chosen, other = self.variable(value.type), self.variable(value.type)
        choices = self.rng.sample([self.steps(value, 0, 0, 1), self.operand(value.type)], 2)
        choices = [cast(choice, value.type) for choice in choices]
        arms = [(Assign(other, value + 1), Assign(chosen, c), mix(1)) for c in choices]
        before = Assign(other, value), Assign(chosen, value)
        return *before, If(self.condition(value), *arms), mix(other), *self.inside(chosen, depth)

    def guarded_division(self, value: Expr, depth: int) -> Body:
        divisor = self.invariant(value.type) if self.uniform else value
        dividend = self.rng.choice([value, self.invariant(value.type)])
        quotient = binary(self.rng.choice(DIVISIONS), dividend, divisor)
        body = self.inside(quotient + value if self.chance(0.3) else quotient, depth)
        if self.chance(0.3):
            zero, one = like(value, 0), like(value, 1)
            return (For(self.variable(value.type), zero, divisor, one, (mix(1), *body)),)
        return (If(test(self.rng.choice(["ne", "sgt"]), divisor, 0), body),)

    def loop(self, value: Expr, counter: Var, body: Body) -> For:
        type = counter.type
        first = self.rng.choice([Const(0, type), self.invariant(type), self.invariant(type), value])
        ends = [first + self.rng.randint(1, 7), self.invariant(type), self.invariant(type), value]
        end = self.rng.choice([end for end in ends if end != first])
        step = Const(self.rng.choice([1, 1, 1, 2, 3, 4]), type)
        if self.chance(0.15):
            first, end = (Const(self.rng.randint(*span), type) for span in [(-4, 3), (4, 12)])
        elif type == "i8" and self.chance(0.25):
            first, end = Const(self.rng.choice([0, 100, 120]), type), Const(-120, type)
            return For(counter, first, end, step, (mix(1), *body), "unsigned")
        elif self.uniform and self.chance(0.2):
            step = cast(self.rng.choice(self.uniform), type)
        kind = "unsigned" if self.chance(0.25) else "signed"
        return For(counter, first, end, step, (mix(1), *body), kind)

    def counted(self, value: Expr, depth: int) -> Body:
        counter = self.variable(value.type)
        index = self.rng.choice([counter, counter, counter, counter + value, value - counter])
        if self.chance(0.15):
            index = counter * self.invariant(value.type) + value
        return (self.loop(value, counter, self.inside(index, depth)),)

    def carrying(self, value: Expr, depth: int) -> Body:
        counter, at = self.variable(value.type), self.variable(value.type)
        update = self.rng.choice(
            [
                Assign(at, at + self.rng.choice([1, 2, 3, -1])),
                Assign(at, at + counter),
                Assign(at, self.operand(at.type)),
                Assign(at, cast(self.step(at), at.type)),
                If(self.condition(counter), (Assign(at, counter),)),
            ]
        )
        start, use = Assign(at, self.operand(at.type)), self.inside(at, depth)
        if self.chance(0.25):
            return start, self.loop(value, counter, (update,)), *use
        return start, self.loop(value, counter, (*use, update))

    def halving(self, value: Expr, depth: int) -> Body:
        stride = self.variable(value.type)
        op = self.rng.choice(["shrui", "shrsi", "divui", "divsi", "shli", "subi"])
        source = stride if self.chance(0.8) else stride + self.rng.choice([3, 9, -3])
        amount = self.rng.choice([2, 2, 3, -2] if op.startswith("div") else [1, 1, 2])
        start = Assign(stride, self.rng.choice([value, self.invariant(value.type)]))
        update = Assign(stride, binary(op, source, amount))
        use = self.inside(stride if self.chance(0.7) else stride + value, depth)
        if self.chance(0.5):
            bounds = Const(0), Const(self.rng.randint(2, 6)), Const(1)
            return start, For(self.variable("index"), *bounds, (*use, update))
        more = test(self.rng.choice(["sgt", "ne", "ugt"]), stride, self.rng.choice([0, 0, 1]))
        rounds = self.variable("index")
        more = binary("andi", more, test("slt", rounds, 6))
        body = (mix(1), *use, update, Assign(rounds, rounds + 1))
        return start, Assign(rounds, Const(0)), While(more, body)

    def stepping(self, value: Expr, depth: int) -> Body:
        """The access is in the body, or ahead of the test, or after the loop."""
        at, rises = self.variable(value.type), self.chance(0.7)
        predicate = self.rng.choice(["slt", "sle", "ult"] if rises else ["sgt", "sge", "ugt"])
        more = test(predicate, at, self.invariant(at.type))
        update = Assign(at, at + self.rng.randint(1, 3) * (1 if rises else -1))
        use, place = self.inside(at, depth), self.rng.randrange(6)
        if place == 0:
            return Assign(at, value), While(more, (mix(1), update)), *use
        if place == 1:
            return Assign(at, value), While(more, (update,), use)
        if place == 2:
            return Assign(at, value), While(more, (mix(1), *use), (update,))
        return Assign(at, value), While(more, (mix(1), *use, update))
