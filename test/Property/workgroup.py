"""Checks the verdicts on [workgroup] against an enumeration of a block's threads.

Kernels are built from safe phases, and most then get one small change. If threads race or miss a
barrier for some arguments, the compiler must refuse the kernel. One that it accepts must print the
enumerated result, also where a schedule has one thread do the work of several.
"""

import argparse
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from batches import (
    Case,
    Findings,
    Run,
    conclude,
    diagnostics,
    execute_builds,
    make_buffer,
    make_driver,
    parse_options,
    realize,
    search,
    signature,
)
from fragments import SUM, TYPES, arguments, mix, weighted
from harness import run
from machine import Buffer, Fault, Memory, OutOfBounds, Unspecified
from model import (
    Assign,
    AtomicAdd,
    Barrier,
    Body,
    ByteView,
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
    Window,
    binary,
    cast,
    test,
    types,
    walk,
)
from near_misses import SIZE, edge, mutate, scatter
from textbook import Textbook

SPACE = "#gpu.address_space<workgroup>"
TILE = Var("tile", f"memref<{SIZE}xi32, {SPACE}>")
SQUARE = Var("square", f"memref<16x16xi32, {SPACE}>")
BYTES = Var("bytes", f"memref<?xi8, {SPACE}>")
SHAPES = {TILE: [SIZE], SQUARE: [16, 16], BYTES: [256]}
X, Y, Z = (Var(f"thread_{axis}") for axis in "xyz")
FLAT, BLOCK = Var("flat"), Var("block")
BLOCKS = [(2, 1, 1), (3, 1, 1), (4, 1, 1), (5, 1, 1), (8, 1, 1), (2, 2, 1), (3, 2, 1), (1, 4, 1)]
BLOCKS += [(2, 2, 2), (2, 1, 3), (1, 1, 2)]
POWERS = [(2, 1, 1), (4, 1, 1), (8, 1, 1), (8, 1, 1), (16, 1, 1), (4, 2, 1), (2, 2, 2), (32, 1, 1)]


def find_race(memory: Memory) -> None:
    """Looks at the accesses since the last barrier, and forgets them."""
    by_word: dict[int, set[tuple[int, str]]] = {}
    for word, thread, kind in memory.log:
        by_word.setdefault(word, set()).add((thread, kind))
    memory.log.clear()
    for word, accesses in by_word.items():
        for (one, first), (other, second) in product(accesses, repeat=2):
            if one != other and first != "read" and (first, second) != ("atomic", "atomic"):
                raise Fault(f"threads {one} and {other} race for word {word}")


@dataclass(frozen=True)
class Kernel:
    body: Body
    kind: str
    block: tuple[int, int, int]
    grid: int
    # Whether the kernel states its block, or only the launch does.
    stated: bool
    parameters: tuple[Var, ...]
    rows: Sequence[dict[str, int]]
    # Decides the steps of its schedule.
    seed: int = 0

    def draw_steps(self) -> list[str]:
        rng, block, steps = Random(self.seed), list(self.block), []
        waits = [node for node in walk(self.body) if isinstance(node, While)]
        if not self.stated or any(isinstance(node, Barrier) for node in walk(tuple(waits))):
            return []
        for axis in rng.choices(range(3), k=rng.choice([0, 2, 4])):
            sizes = product(range(2, 6), (1, 2, 4))
            if fits := [(n, apart) for n, apart in sizes if block[axis] % (n * apart) == 0]:
                items, apart = rng.choice(fits)
                block[axis] //= items
                fields = f"axis = {'xyz'[axis]}, items = {items}, apart = {apart}"
                steps.append(f"#offload.coarsen<{fields}>")
        return steps[:2]

    def run_block(self, values: dict[str, int]) -> list[int]:
        buffers = {buffer.name: Buffer.dense(shape) for buffer, shape in SHAPES.items()}
        threads = []
        for flat, (z, y, x) in enumerate(product(*map(range, reversed(self.block)))):
            ids = {X.name: x, Y.name: y, Z.name: z, FLAT.name: flat, SUM.name: flat}
            threads.append(Thread(values | buffers | ids, flat, iterations_left=60))
        running = [thread.run(self.body) for thread in threads]
        while True:
            stops = [next(thread, None) for thread in running]
            if any(thread.may_fail for thread in threads):
                raise Unspecified
            if any(stop is not stops[0] for stop in stops):
                raise Fault("threads do not meet at one barrier")
            for buffer in buffers.values():
                find_race(buffer.memory)
            if stops[0] is None:
                return [thread.values[SUM.name] for thread in threads]

    def case(self, name: str) -> Case | None:
        runs, fault = [], ""
        for row in self.rows:
            try:
                blocks = [self.run_block(row | {BLOCK.name: block}) for block in range(self.grid)]
            except (Unspecified, OutOfBounds):
                continue
            except Fault as error:
                runs, fault = [Run(row, None)], f"{error} with {row}"
                break
            # The blocks lie side by side along x.
            width, sums = self.block[0], []
            for first in range(0, len(blocks[0]), width):
                sums += [total for block in blocks for total in block[first : first + width]]
            runs.append(Run(row, [Memory(dict(enumerate(sums))).digest(len(sums))]))
        return Case(name, self.print(name, runs), runs, fault, self.kind) if runs else None

    def print(self, name: str, runs: Sequence[Run]) -> str:
        used, (width, height, _) = set(walk(self.body)), self.block
        out = Printer([*self.parameters, TILE, SQUARE])
        for variable, axis in zip((X, Y, Z), "xyz", strict=True):
            out.names[variable] = out.value(f"gpu.thread_id {axis}")
        out.names[BLOCK] = out.value("gpu.block_id x")
        out.block((Assign(FLAT, X + (Y + Z * height) * width), Assign(SUM, cast(FLAT, "i32"))))
        if BYTES in used:
            out.names[BYTES] = out.value(f"gpu.dynamic_shared_memory : {BYTES.type}")
        out.block((*self.initialise(used), Barrier(), *self.body))
        region = "!offload.region<?x?x?xi32, #offload.linear>"
        with out.region(f"offload.view %mine = %out[] : {region} as memref<i32>"):
            out.line(f"memref.store {SUM.emit(out)}, %mine[] : memref<i32>")
        header = f"offload.kernel private @{name}_kernel({signature(self.parameters)},"
        header += f" %out: {region})" + f" block{self.block}" * self.stated
        if buffers := [buffer for buffer in (TILE, SQUARE) if buffer in used]:
            header += f" workgroup({signature(buffers)})"
        if steps := ", ".join(self.draw_steps()):
            header += f" attributes {{offload.schedule = #offload.schedule<{{any = [{steps}]}}>}}"
        kernel = "\n".join([header + " {", *out.lines, "  offload.return\n}\n"])

        def launch(host: Printer) -> list[str]:
            shape = [*self.block[:0:-1], width * self.grid]
            target = Var("out", f"memref<{'x'.join(map(str, shape))}xi32>")
            flat = make_buffer(host, target, [Const(size) for size in shape])
            size = f"grid({host.list([Const(n) for n in (self.grid, 1, 1)])})"
            size += f" block({host.list([Const(n) for n in self.block])})"
            size += f" shared_bytes({Const(1024).emit(host)})" * (BYTES in used)
            operands = [*self.parameters, target]
            call = f"@{name}_kernel({host.list(operands)})"
            host.line(f"offload.launch {call} {size} : {types(operands)}")
            return [flat]

        return kernel + make_driver(name, self.parameters, runs, launch)

    def initialise(self, used: set) -> Body:
        """Gives the buffers the contents that a `Memory` starts with."""
        word, words = Var("word"), ByteView("words", BYTES, Const(0), 64, "i32")
        contents = cast(binary("remui", word * 37 + 11, 101) - 5, "i32")

        def fill(buffer: Var, columns: int, size: int) -> For:
            at = binary("divui", word, columns), binary("remui", word, columns)
            store = Store(buffer, at if columns > 1 else (word,), contents)
            return For(word, Const(0), Const(size), Const(1), (store,))

        fills = {TILE: [fill(TILE, 1, SIZE)], SQUARE: [fill(SQUARE, 16, 256)]}
        fills[BYTES] = [words, fill(words.target, 4, 256)]
        body = tuple(node for buffer in fills if buffer in used for node in fills[buffer])
        return (If(test("eq", FLAT, 0), body),)


class Phases:
    """Pieces of kernels that are safe when barriers part them. `t` counts the `n` threads."""

    def __init__(self, rng: Random, type: str, block: Sequence[int], p: Var) -> None:
        self.rng, self.type, self.block = rng, type, block
        self.t, self.n, self.p = cast(FLAT, type), math.prod(block), p

    def make(self) -> Body:
        kinds = {self.exchange: 2, self.private: 4, self.tree: 2, self.leader: 2, self.halves: 2}
        kinds |= {self.strided: 2, self.rounds: 3, self.atomics: 1, self.transpose: 1}
        kinds |= {self.byte_views: 2, self.uniform: 5}
        return weighted(self.rng, kinds)()

    def number(self, number: int) -> Const:
        return Const(number, self.type)

    def at(self, index: Expr) -> tuple[Expr]:
        return (cast(index, "index", self.rng.random() < 0.7),)

    def write(self, index: Expr, lanes: int = 1) -> Store:
        return Store(TILE, self.at(index), SUM, lanes)

    def read(self, index: Expr, lanes: int = 1) -> Assign:
        return mix(Load(TILE, self.at(index), lanes))

    def neighbour(self) -> Expr:
        t, n = self.t, self.n
        others = [self.number(n - 1) - t, t + 1, t + (n - 1), binary("remui", t + 1, n)]
        return self.rng.choice([*others, binary("xori", t, 1), binary("shrui", t, 1)])

    def loop(self, counter: Var, first: Expr, end: Expr, step: int, body: Body) -> Body:
        if self.rng.random() < 0.7:
            return (For(counter, first, end, self.number(step), body),)
        again = While(test("slt", counter, end), (*body, Assign(counter, counter + step)))
        return Assign(counter, first), again

    def exchange(self) -> Body:
        return self.write(self.t), Barrier(), self.read(self.neighbour())

    def private(self) -> Body:
        """Each thread has a few elements in a row, and needs no barrier."""
        width, j = self.rng.randint(2, 4), Var("j", self.type)
        first = self.t * width + self.rng.choice([0, 3, self.p])
        stride = self.rng.choice([1, width - 1])
        size = (width - 1) // stride + 1
        window = Window("window", TILE, self.at(first), Const(size), stride)
        within = binary(*self.rng.choice([("remui", self.p, width), ("minui", self.p, width - 1)]))
        uses = [
            (self.write(first, width),),
            (self.read(first + (width - 2), 2),),
            (self.write(first + within),),
            (For(j, self.number(0), self.number(width), self.number(1), (self.write(first + j),)),),
            (window, Store(window.target, (Const(size - 1),), SUM)),
        ]
        return *self.rng.choice(uses), self.write(first), self.read(first + (width - 1))

    def tree(self) -> Body:
        stride, t = Var("stride", self.type), self.t
        halve = self.rng.choice([("shrui", 1), ("shrsi", 1), ("divui", 2), ("divsi", 2)])
        combine = If(test("slt", t, stride), (self.read(t + stride), self.write(t)))
        body = combine, Barrier(), Assign(stride, binary(halve[0], stride, halve[1]))
        loop = While(test("sgt", stride, 0), body)
        if self.rng.random() < 0.4:
            loop = For(Var("level"), Const(0), Const(3), Const(1), body)
        start = Assign(stride, self.number(self.n // 2))
        return self.write(t), Barrier(), start, loop, self.read(self.number(0))

    def leader(self) -> Body:
        t, last = self.t, self.n - 1
        one = [test("eq", t, 0), test("slt", t, 1), test("ule", t, 0), test("sge", t, last)]
        one += [test("eq", t, self.p), test("ugt", t, last - 1)]
        one += [binary("andi", test("sge", t, self.p), test("sle", t, self.p))]
        chosen, write = self.rng.choice(one), (self.write(self.number(0)),)
        if self.rng.random() < 0.3:
            return If(binary("xori", chosen, -1), (self.read(t + 1),), write), self.read(t + 1)
        return If(chosen, write), self.read(t + 1)

    def halves(self) -> Body:
        t, half = self.t, self.rng.randint(1, self.n - 1)
        low, high = self.write(t + (self.n - half)), self.write(t - half)
        return (If(test(self.rng.choice(["slt", "ult"]), t, half), (low,), (high,)),)

    def strided(self) -> Body:
        k, end = Var("k", self.type), self.rng.choice([self.number(3 * self.n), self.p + 9])
        return (For(k, self.t, end, self.number(self.n), (self.read(k), self.write(k))),)

    def rounds(self) -> Body:
        k, end = Var("k", self.type), self.rng.choice([self.number(1), self.number(3), self.p])
        own = self.t + k if self.rng.random() < 0.6 else self.t
        other = own if self.rng.random() < 0.5 else self.neighbour()
        body = self.write(own), Barrier(), self.read(other), Barrier()
        if self.rng.random() < 0.3:
            body = self.loop(Var("inner", self.type), self.number(0), self.number(2), 1, body)
        return self.loop(k, self.number(0), end, 1, body)

    def atomics(self) -> Body:
        bins = [binary("remui", self.t, 2), self.number(0), binary("andi", self.t + self.p, 3)]
        first, second = (AtomicAdd(TILE, self.at(at), SUM) for at in self.rng.sample(bins, 2))
        return first, self.write(self.t + 4), second, Barrier(), self.read(bins[0])

    def transpose(self) -> Body:
        row = Y + Z * self.block[1]
        window = Window("row", SQUARE, (row, Const(0)), Const(16))
        writes = [(Store(SQUARE, (row, X), SUM),), (window, Store(window.target, (X,), SUM))]
        own, other = mix(Load(SQUARE, (row, X))), mix(Load(SQUARE, (X, row)))
        return *self.rng.choice(writes), own, Barrier(), other

    def byte_views(self) -> Body:
        """Two views of dynamic memory, of which the second starts where the first is unused."""
        at, body, shift = (binary("divui", FLAT, 4), binary("remui", FLAT, 4)), [], 0
        for name in "first", "second":
            element, size = self.rng.choice([("i32", 4), ("i64", 8)])
            shift = -(-shift // size)
            view = ByteView(name, BYTES, Const(shift) * size, 4, element)
            body += [view, Store(view.target, at, cast(SUM, element))]
            body += [mix(Load(view.target, at, type=element))]
            shift = (shift + self.n) * size
        return tuple(body)

    def uniform(self) -> Body:
        """A value that is the same in all threads, by some way, decides a barrier or an index."""
        u, v, k = (Var(name, self.type) for name in "uvk")
        source = self.rng.choice([self.p, self.p, cast(BLOCK, self.type)])
        uses = [
            (If(test("sgt", u, 1), (*self.exchange(), Barrier()), (mix(1),)),),
            self.loop(Var("j", self.type), self.number(0), binary("andi", u, 3), 1, (Barrier(),)),
            (self.write(self.t - u + 20), Barrier()),
        ]
        use, zero, three = self.rng.choice(uses), self.number(0), self.number(3)
        # It takes two iterations for `source` to reach `u`.
        relay = Assign(u, v), Assign(v, v + source)
        ways = [
            (Assign(u, source), *use),
            (If(test("sgt", source, 0), (Assign(u, three), mix(1))), *use),
            (If(test("sgt", self.p, 0), (mix(1),), (Assign(u, source),)), *use),
            (*self.loop(k, zero, source, 1, (Assign(u, u + 1),)), *use),
            (*self.loop(k, zero, three, 1, relay), *use),
            (Assign(v, source), *self.loop(k, zero, three, 1, (*use, *relay))),
            self.loop(k, zero, three, 1, (*use, *relay)),
            (Assign(u, cast(Load(TILE, self.at(source)), self.type)), Barrier(), *use),
        ]
        return Assign(u, zero), Assign(v, zero), *self.rng.choice(ways)


def make_kernel(rng: Random) -> Kernel:
    kind = weighted(rng, {"safe": 1, "changed": 6, "edge": 4, "scatter": 1, "textbook": 4})
    # The proof knows little of a narrowed id, and would refuse nearly every such kernel.
    type = weighted(rng, TYPES | {"index": 20 if kind in ("edge", "scatter") else 60})
    type, block = "index" if kind == "safe" else type, rng.choice(BLOCKS)
    parameters = Var("p", type), Var("q", type)
    rows = [arguments(rng, parameters) for _ in range(4 if kind == "safe" else 10)]
    kernel = Kernel((), kind, block, rng.choice([1, 1, 1, 2]), rng.random() < 0.7, parameters, rows)
    kernel = replace(kernel, seed=rng.randrange(10**6))
    if kind == "edge":
        return replace(kernel, body=edge(rng, type, FLAT, math.prod(block), parameters, rows, TILE))
    if kind == "scatter":
        body = scatter(rng, type, FLAT, parameters, lambda at: (Store(TILE, (at,), SUM),))
        return replace(kernel, body=body)
    if kind == "textbook":
        block, type = rng.choice(POWERS), rng.choice(["index", "i32", "i64"])
        body = Textbook(rng, TILE, cast(FLAT, type), math.prod(block)).make()
        kind = "changed" if rng.random() < 0.8 else kind
        kernel = replace(kernel, kind=kind, block=block, stated=True, rows=rows[:3])
    else:
        phases = Phases(rng, type, block, parameters[0])
        body = phases.make()
        if rng.random() < 0.2:
            body += (Barrier(), *phases.make())
    kernel = replace(kernel, body=body)
    for _ in range(6 if kind == "changed" else 0):
        changed = mutate(rng, body, [FLAT, FLAT, X, Y, BLOCK, *parameters])
        if case := realize(replace(kernel, body=changed), "trial"):
            kernel = replace(kernel, body=changed)
            if case.fault:
                break
    return kernel


def check(cases: list[Case], options: argparse.Namespace) -> Findings:
    found, passes = Findings(), ["--offload-prepare-kernels", "--offload-check-kernels"]
    source = "".join(case.text for case in cases) + DECLARATIONS
    outcome = run(["offload-opt", *passes, "-o", "/dev/null"], source, options.timeout)
    refused = {case.name: text for case, text in diagnostics(cases, outcome.err, "error")}
    if outcome.status != bool(refused):
        if len(cases) == 1:
            return Findings({cases[0].name: ("-O0", f"status {outcome.status}: {outcome.err}")})
        one, other = check(cases[::2], options), check(cases[1::2], options)
        return Findings(one.problems | other.problems, one.tally + other.tally)
    for case in cases:
        message = refused.get(case.name)
        if message and (case.kind == "textbook" or "[workgroup]" not in message):
            found.problems[case.name] = "-O0", f"it is refused: {message}"
        elif case.fault and not message:
            found.problems[case.name] = "-O0", f"it is accepted, but {case.fault}"
        elif case.fault:
            found.tally["rightly refused"] += 1
        elif case.kind == "textbook":
            found.tally["textbook"] += 1
        else:
            verdict = "refused" if message else "accepted"
            found.tally[f"{'usual' if case.kind == 'safe' else 'other'} {verdict}"] += 1
    accepted = [case for case in cases if case.name not in refused and not case.fault]
    found.tally["coarsened"] += sum("#offload.coarsen" in case.text for case in accepted)
    execute_builds(accepted, options, found)
    return found


DECLARATIONS = """\
func.func private @make(index) -> memref<?xi32>
func.func private @show(memref<?xi32>)
func.func private @end_run()
"""


def main() -> int:
    options = parse_options(__doc__, batch=200)
    tally = search("workgroup", make_kernel, check, options)
    doubts = []
    if options.count >= 200 and tally["rightly refused"] < options.count / 3:
        doubts.append("too few kernels are faulty")
    if options.count >= 200 and tally["usual refused"] > tally["usual accepted"] / 3:
        doubts.append("too many safe kernels of the usual forms are refused")
    if options.count >= 200 and tally["coarsened"] < options.count / 50:
        doubts.append("too few kernels are coarsened")
    return conclude(f"{options.count} kernels", tally, doubts)


if __name__ == "__main__":
    sys.exit(main())
