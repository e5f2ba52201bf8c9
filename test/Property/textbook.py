"""Textbook kernels on workgroup memory, which the proof must accept if their block is stated."""

from collections.abc import Callable
from random import Random

from fragments import SUM, mix
from model import (
    Assign,
    Barrier,
    Body,
    Const,
    Expr,
    For,
    If,
    Load,
    Store,
    Var,
    While,
    binary,
    cast,
    test,
)


class Textbook:
    """`t` counts the `n` threads, a power of two. Each first puts its own value in the tile."""

    def __init__(self, rng: Random, tile: Var, t: Expr, n: int) -> None:
        self.rng, self.tile, self.t, self.n = rng, tile, t, n

    def make(self) -> Body:
        kinds = [self.interleaved_sum, self.strided_sum, self.blelloch, self.hillis_steele]
        kinds += [self.bitonic, self.odd_even, self.butterflies, self.exchanges]
        start = mix(cast(self.t, "i32") * 0x2545F491), self.put(self.t, SUM), Barrier()
        return *start, *self.rng.choice(kinds)(), mix(self.get(self.t))

    def number(self, number: int) -> Const:
        return Const(number, self.t.type)

    def get(self, at: Expr) -> Expr:
        return Load(self.tile, (cast(at, "index"),))

    def put(self, at: Expr, value: Expr) -> Store:
        return Store(self.tile, (cast(at, "index"),), value)

    def add(self, at: Expr, other: Expr) -> Store:
        return self.put(at, self.get(at) + self.get(other))

    def doubling(self, name: str, first: int, end: int, body: Callable[[Expr], Body]) -> Body:
        stride, level = Var(name, self.t.type), Var(f"{name}_level", self.t.type)
        levels = [self.number(k) for k in (first.bit_length() - 1, end.bit_length() - 1, 1)]
        double = self.rng.choice([stride * 2, stride + stride, binary("shli", stride, 1)])
        start, turn = Assign(stride, self.number(first)), (*body(stride), Assign(stride, double))
        shifted = Assign(stride, binary("shli", self.number(1), level)), *body(stride)
        loops = [While(test("slt", stride, end), turn), For(level, *levels, turn)]
        return start, self.rng.choice([*loops, For(level, *levels, shifted)])

    def halving(self, name: str, first: Expr, body: Callable[[Expr], Body]) -> Body:
        stride = Var(name, self.t.type)
        op, by = self.rng.choice([("shrui", 1), ("shrsi", 1), ("divui", 2), ("divsi", 2)])
        turn = *body(stride), Assign(stride, binary(op, stride, by))
        return Assign(stride, first), While(test("sgt", stride, 0), turn)

    def interleaved_sum(self) -> Body:
        def level(s: Expr) -> Body:
            rests = [binary("remui", self.t, s * 2), binary("remsi", self.t, s * 2)]
            rest = self.rng.choice([*rests, binary("andi", self.t, s * 2 - 1)])
            return If(test("eq", rest, 0), (self.add(self.t, self.t + s),)), Barrier()

        return self.doubling("s", 1, self.n, level)

    def strided_sum(self) -> Body:
        def level(s: Expr) -> Body:
            at = s * 2 * self.t
            return If(test("slt", at, self.n), (self.add(at, at + s),)), Barrier()

        return self.doubling("s", 1, self.n, level)

    def blelloch(self) -> Body:
        """It scans two elements for each thread."""
        t, size, kept = self.t, 2 * self.n, Var("kept", "i32")

        def sweep(work: Callable[[Expr, Expr], Body]) -> Callable[[Expr], Body]:
            def level(s: Expr) -> Body:
                works = test("slt", t, binary("divui", self.number(self.n), s))
                return If(works, work(s * (t * 2 + 1) - 1, s * (t * 2 + 2) - 1)), Barrier()

            return level

        def down(a: Expr, b: Expr) -> Body:
            return (
                Assign(kept, self.get(a)),
                self.put(a, self.get(b)),
                self.put(b, self.get(b) + kept),
            )

        clear = If(test("eq", t, 0), (self.put(self.number(size - 1), Const(0, "i32")),))
        up = self.doubling("s", 1, size, sweep(lambda a, b: (self.add(b, a),)))
        return *up, clear, Barrier(), *self.halving("d", self.number(self.n), sweep(down))

    def hillis_steele(self) -> Body:
        term = Var("term", "i32")

        def level(s: Expr) -> Body:
            read = If(test("sge", self.t, s), (Assign(term, self.get(self.t - s)),))
            write = self.put(self.t, self.get(self.t) + term)
            return Assign(term, Const(0, "i32")), read, Barrier(), write, Barrier()

        return self.doubling("s", 1, self.n, level)

    def order(self, low: Expr, high: Expr, rises: Expr) -> Body:
        a, b = Var("a", "i32"), Var("b", "i32")
        swap = If(test("eq", test("sgt", a, b), rises), (self.put(low, b), self.put(high, a)))
        return Assign(a, self.get(low)), Assign(b, self.get(high)), swap

    def bitonic(self) -> Body:
        def stage(k: Expr) -> Body:
            def step(j: Expr) -> Body:
                partner, rises = binary("xori", self.t, j), test("eq", binary("andi", self.t, k), 0)
                return If(
                    test("sgt", partner, self.t), self.order(self.t, partner, rises)
                ), Barrier()

            return self.halving("j", binary("shrui", k, 1), step)

        return self.doubling("k", 2, 2 * self.n, stage)

    def odd_even(self) -> Body:
        turn = Var("turn", self.t.type)
        low = self.t * 2 + binary("andi", turn, 1)
        step = If(test("slt", low + 1, self.n), self.order(low, low + 1, Const(-1, "i1")))
        return (For(turn, *map(self.number, (0, self.n, 1)), (step, Barrier())),)

    def butterflies(self) -> Body:
        """A transform in place, of two elements for each thread."""
        a, b = Var("a", "i32"), Var("b", "i32")

        def level(s: Expr) -> Body:
            divided = binary("divui", self.t, s) * s * 2 + binary("remui", self.t, s)
            low = self.rng.choice([divided, self.t * 2 - binary("andi", self.t, s - 1)])
            reads = Assign(a, self.get(low)), Assign(b, self.get(low + s))
            return *reads, self.put(low, a + b), self.put(low + s, a - b), Barrier()

        return self.doubling("s", 1, 2 * self.n, level)

    def exchanges(self) -> Body:
        def level(s: Expr) -> Body:
            return (
                mix(self.get(binary("xori", self.t, s))),
                Barrier(),
                self.put(self.t, SUM),
                Barrier(),
            )

        return self.doubling("s", 1, self.n, level)
