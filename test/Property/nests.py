"""Checks --auto against the plain loops, as Python evaluates them.

Nests are built from parallel forms, and most then get one small change. A small launch runs in
order on a CPU, so it is the sanitizer that finds a loop that should not have been offloaded.
"""

import argparse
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
    make_buffer,
    make_driver,
    parse_options,
    search,
    signature,
)
from fragments import SUM, TYPES, Fragments, arguments, mix, weighted
from machine import Buffer, OutOfBounds, Unspecified
from model import (
    Assign,
    AtomicAdd,
    Body,
    Const,
    Expr,
    For,
    If,
    Load,
    Printer,
    Store,
    Thread,
    Var,
    While,
    binary,
    cast,
    test,
    types,
    walk,
)
from near_misses import MIDDLE, SIZE, edge, mutate, scatter

A, B = (Var(name, "memref<?xi32>") for name in "ab")
GRID, SUMS = Var("grid", "memref<?x?xi32>"), Var("sums", "memref<16xi32>")
SHAPES = {A: [SIZE], B: [SIZE], GRID: [16, 16], SUMS: [16]}
ROW, COUNT, WIDTH = Var("i"), Var("n"), Var("width")


@dataclass(frozen=True)
class Nest:
    body: Body
    parameters: tuple[Var, ...]
    rows: Sequence[dict[str, int]]

    def buffers(self) -> list[Var]:
        used = set(walk(self.body))
        return [buffer for buffer in SHAPES if buffer in used]

    def is_valid(self) -> bool:
        """The bounds of an affine loop must be symbols."""
        return all(
            isinstance(loop.step, Const)
            and loop.step.number > 0
            and all(isinstance(b, Const) or b in self.parameters for b in (loop.first, loop.end))
            for loop in walk(self.body)
            if isinstance(loop, For) and loop.kind == "affine"
        )

    def evaluate(self, row: dict[str, int]) -> list[Buffer] | None:
        buffers = {buffer.name: Buffer.dense(SHAPES[buffer]) for buffer in self.buffers()}
        try:
            Thread(row | buffers, on_host=True).finish(self.body)
        except (Unspecified, OutOfBounds):
            return None
        return list(buffers.values())

    def case(self, name: str) -> Case | None:
        if not self.is_valid():
            return None
        results = ((row, self.evaluate(row)) for row in self.rows)
        runs = [
            Run(row, [b.memory.digest(b.shape[0] * b.strides[0]) for b in buffers])
            for row, buffers in results
            if buffers
        ]
        if not runs:
            return None
        operands = [*self.parameters, *self.buffers()]
        out = Printer(operands)
        out.block(self.body)
        header = f"func.func private @{name}_nest({signature(operands)}) {{"
        function = "\n".join([header, *out.lines, "  return\n}\n"])

        def call(host: Printer) -> list[str]:
            flats = [make_buffer(host, b, [Const(n) for n in SHAPES[b]]) for b in self.buffers()]
            host.line(f"func.call @{name}_nest({host.list(operands)}) : ({types(operands)}) -> ()")
            return flats

        return Case(name, function + make_driver(name, self.parameters, runs, call), runs)


class Forms:
    """Nests whose outer loop is parallel. `i` is its counter, in a type that may be narrow."""

    def __init__(self, rng: Random, type: str, parameters: Sequence[Var]) -> None:
        self.rng, self.type, self.parameters = rng, type, parameters
        self.i, self.p, self.j = cast(ROW, type), parameters[0], Var("j", type)

    def make(self) -> Body:
        kinds = {self.spaced: 3, self.stepped: 2, self.strips: 4, self.flat: 4, self.plane: 3}
        kinds |= {self.halves: 2, self.leader: 2, self.reduction: 3, self.gather: 1}
        kinds |= {self.carried: 1.5}
        return weighted(self.rng, kinds)()

    def root(self, *body: object, step: int = 1, end: Expr | None = None) -> Body:
        end = end or self.rng.choice([COUNT, COUNT, Const(self.rng.randint(2, 9))])
        start = Assign(SUM, cast(ROW, "i32"))
        return (For(ROW, Const(0), end, Const(step), (start, *body), "affine"),)

    def number(self, number: int) -> Const:
        return Const(number, self.type)

    def at(self, index: Expr) -> tuple[Expr]:
        return (cast(index, "index", self.rng.random() < 0.7) + MIDDLE,)

    def read(self, index: Expr, lanes: int = 1) -> Assign:
        return mix(Load(A, self.at(index), lanes))

    def update(self, index: Expr, lanes: int = 1) -> Store:
        """The order of two updates of one element shows."""
        at = self.at(index)
        return Store(A, at, Load(A, at) * 3 + SUM, lanes)

    def spaced(self) -> Body:
        width = self.rng.randint(1, 3)
        first = self.i * self.rng.choice([width, -width]) + self.rng.choice([0, self.p])
        if self.rng.random() < 0.25:
            return self.root(self.update(first, width))
        within = self.rng.choice([width - 1, binary("remui", self.p, width)])
        steps = [self.read(first + within), self.update(first)]
        if self.rng.random() < 0.5:
            steps = [*reversed(steps), Store(B, self.at(self.i), SUM, 1)]
        return self.root(*steps)

    def stepped(self) -> Body:
        step = self.rng.randint(2, 3)
        return self.root(self.read(self.i + (step - 1)), self.update(self.i), step=step)

    def strips(self) -> Body:
        width, j = self.rng.randint(2, 4), self.j
        first, one = self.i * width, self.number(1)
        end = self.rng.choice([first + width, binary("minsi", first + width, self.p + 9)])
        forms = [
            [For(j, first, end, one, (self.update(j),))],
            [For(j, first, end, one, (self.update(j),))],
            [For(j, self.number(0), self.number(width), one, (self.update(first + j),))],
            [Assign(j, first), While(test("slt", j, end), (self.update(j), Assign(j, j + 1)))],
        ]
        return self.root(*self.rng.choice(forms))

    def carried(self) -> Body:
        """An index that starts with the inner counter, and seldom keeps step with it."""
        width, j, at = self.rng.randint(2, 4), self.j, Var("at", self.type)
        advance = Assign(at, self.rng.choice([at + 1, at + 2, at - 1, j + 2, self.number(0)]))
        first = self.i * width
        loop = For(j, first, first + width, self.number(1), (self.update(at), advance))
        return self.root(Assign(at, first), loop)

    def flat(self) -> Body:
        pitch, j = self.rng.choice([cast(WIDTH, self.type), self.p]), self.j
        lanes, row = self.rng.choice([1, 1, 1, 2]), (self.i + 1) * pitch
        first, end = self.rng.choice([0, 0, 1]), pitch - (lanes - 1) if lanes > 1 else pitch
        # Nothing is added to these indices, so that the rest of each stays inside its row.
        here, before = ((cast(row + column, "index"),) for column in (j, j - first))
        store = Store(A, here, Load(A, before) * 3 + SUM, lanes)
        return self.root(For(j, self.number(first), end, self.number(1), (store,)))

    def plane(self) -> Body:
        """One loop of the two may carry a dependence."""
        j, (up, left) = Var("j"), self.rng.choice([(0, 0), (0, 1), (1, 0), (1, 1), (1, -1)])
        at = ROW + 1, j + 1
        store = Store(GRID, at, Load(GRID, (at[0] - up, at[1] - left)) * 3 + cast(j, "i32"))
        ragged = [(ROW, WIDTH), (Const(0), ROW), (ROW, ROW + 2)]
        if self.rng.random() < 0.4:
            return self.root(For(j, *self.rng.choice(ragged), Const(1), (store,)))
        return self.root(For(j, Const(0), WIDTH, Const(1), (store,), "affine"))

    def halves(self) -> Body:
        half = self.rng.choice([self.number(self.rng.randint(1, 4)), self.p])
        low = self.read(self.i + half), self.update(self.i)
        return self.root(If(test(self.rng.choice(["slt", "ult"]), self.i, half), low))

    def leader(self) -> Body:
        i, p = self.i, self.p
        one = [test("eq", i, p), test("slt", i, 1), test("ule", i, 0), test("slt", i + p, p + 1)]
        one += [binary("andi", test("sge", i, p), test("slt", i, p + 1))]
        return self.root(If(self.rng.choice(one), (self.update(self.number(-1)),)), self.update(i))

    def reduction(self) -> Body:
        op = self.rng.choice(["addi", "xori", "muli", "ori", "andi", "minsi", "maxsi", "minui"])
        op = self.rng.choice([op, op, op, "maxui", "subi"])
        term, total = Load(B, self.at(self.i)), Var("total", "i32")
        cell = (self.rng.choice([Const(0), WIDTH, binary("andi", ROW, 1)]),)
        combine = Store(SUMS, cell, binary(op, Load(SUMS, cell), term))
        carry = Assign(total, binary(op, *self.rng.sample([total, term], 2)))
        # A second update, or a use of the running total, makes the order matter.
        extra = self.rng.random() < 0.3
        if self.rng.random() < 0.4:
            uses = [Store(A, self.at(self.i), total), Assign(total, total * 3)]
            loop = self.root(carry, *self.rng.sample(uses, extra))
            return Assign(total, Const(5, "i32")), *loop, Store(SUMS, (Const(0),), total)
        uses = [Store(A, self.at(self.i), Load(SUMS, cell)), AtomicAdd(SUMS, cell, SUM)]
        first = self.rng.choice([combine, combine, AtomicAdd(SUMS, cell, term)])
        return self.root(first, *self.rng.sample(uses, extra))

    def gather(self) -> Body:
        def access(at: Expr) -> Body:
            return (mix(Load(B, (at + MIDDLE,))),)

        reads = Fragments(self.rng, self.type, [ROW], self.parameters, access).make()
        return self.root(*reads, Store(SUMS, (ROW,), SUM))


def make_nest(rng: Random) -> Nest:
    kind = weighted(rng, {"parallel": 2, "changed": 6, "edge": 4, "scatter": 1})
    # The proofs know little of a narrowed counter, and would refuse nearly every such nest.
    type = weighted(rng, TYPES | {"index": 20 if kind in ("edge", "scatter") else 60})
    own = Var("p", type), Var("q", type)
    rows = [
        arguments(rng, own) | {COUNT.name: rng.randint(0, 9), WIDTH.name: rng.randint(0, 5)}
        for _ in range(12)
    ]
    forms, nest = Forms(rng, type, own), Nest((), (*own, COUNT, WIDTH), rows)
    if kind == "edge":
        members = rng.randint(3, 8)
        body = edge(rng, type, ROW, members, own, rows, A)
        return replace(nest, body=forms.root(*body, Store(SUMS, (ROW,), SUM), end=Const(members)))
    if kind == "scatter":
        body = scatter(rng, type, ROW, own, lambda at: (Store(A, (at,), SUM),))
        return replace(nest, body=forms.root(*body))
    body = forms.make()
    if kind == "changed":
        body = mutate(rng, body, [ROW, WIDTH, *own])
    return replace(nest, body=body)


def check(cases: list[Case], options: argparse.Namespace) -> Findings:
    found = Findings()
    remarks = execute_builds(cases, options, found)
    found.tally["offloaded"] = len({case.name for case, text in remarks if "offloaded as" in text})
    return found


def main() -> int:
    options = parse_options(__doc__, batch=100, flags=" --auto --auto-threshold=0")
    tally = search("nests", make_nest, check, options)
    few = options.count >= 200 and tally["offloaded"] < options.count / 5
    return conclude(f"{options.count} nests", tally, ["too few nests are offloaded"] * few)


if __name__ == "__main__":
    sys.exit(main())
