"""Checks that random valid programs print the same at -O3 as at -O0.

Programs are valid by construction: the generator knows which elements each memref may
reach. Many programs share one module and its kernels, which keeps compilation cheap.
"""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, product
from random import Random

from fragments import SUM
from harness import in_parallel, make_parser, run, save
from kernels import FUSABLE, Kernel, make_pool
from model import Printer, Var
from views import Shape, View, any_layout, make_checksum, names, types
from walks import ZERO, make_walk


class Program:
    """One function and its callees. Each takes %zero, which the compiler cannot see."""

    def __init__(self, rng: Random, name: str, pool: list[Kernel]) -> None:
        self.rng, self.name, self.pool = rng, name, pool
        self.ids = count()
        self.lines: list[str] = []
        self.functions: list[str] = []
        self.depth = 1
        self.scope: list[View] = []
        self.resident: list[View] = []
        self.counters: list[str] = []
        self.budget = rng.randint(3, 8)
        self.opacity = rng.choice([0, 0.3, 1])
        self.shape: Shape = (rng.choice([1, 2, 3, 5, 8, 16, 17, 33, 64, 300, 1100]),)
        if rng.random() < 0.3:
            self.shape = rng.choice([(rng.choice([1, 2, 9]), rng.choice([1, 4, 16, 35])), (5, 5)])
        self.pool = [kernel for kernel in pool if kernel.rank == len(self.shape)]

    def generate(self) -> str:
        larger = tuple(2 * size + 2 for size in self.shape)
        shapes = [self.shape] * self.rng.randint(2, 3) + [larger] * self.rng.randint(0, 1)
        buffers = [self.allocate(shape) for shape in shapes]
        for view, _ in buffers:
            self.initialise(view)
        while self.budget > 0:
            self.statement()
        for total in [self.checksum(view) for view, _ in buffers]:
            self.emit(f"vector.print {total} : i32")
        for view, on_heap in buffers:
            if on_heap:
                self.emit(f"memref.dealloc {view.name} : {view.type}")
        self.finish(f"@{self.name}(%zero: index)", "return")
        return "\n".join(self.functions)

    # Values

    def emit(self, line: str) -> None:
        self.lines.append("  " * self.depth + line)

    def fresh(self) -> str:
        return f"%v{next(self.ids)}"

    def value(self, operation: str) -> str:
        name = self.fresh()
        self.emit(f"{name} = {operation}")
        return name

    def finish(self, signature: str, last: str) -> None:
        self.functions.append(
            "\n".join([f"func.func {signature} {{", *self.lines, f"  {last}\n}}"])
        )

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def index(self, number: int) -> str:
        constant = self.value(f"arith.constant {number} : index")
        if self.chance(self.opacity):
            return self.value(f"arith.addi {constant}, %zero : index")
        return constant

    def mixed(self, number: int) -> tuple[str, int | None]:
        """An operand that is part of the op, or a value; and what the type knows of it."""
        return (self.index(number), None) if self.chance(self.opacity) else (str(number), number)

    def scalar(self) -> str:
        if self.counters and self.chance(0.5):
            return self.value(f"arith.index_cast {self.rng.choice(self.counters)} : index to i32")
        return self.value(f"arith.constant {self.rng.randint(-99, 99)} : i32")

    def condition(self) -> str:
        number = self.load(self.rng.choice(self.scope)) if self.chance(0.5) else None
        if not number:
            source = self.rng.choice([*self.counters, self.index(self.rng.randint(0, 1))])
            hidden = self.value(f"arith.addi {source}, %zero : index")
            number = self.value(f"arith.index_cast {hidden} : index to i32")
        return self.value(f"arith.trunci {number} : i32 to i1")

    @contextmanager
    def block(self, header: str, counter: str | None = None) -> Iterator[None]:
        self.emit(f"{header} {{")
        saved = self.scope, self.counters
        self.scope = list(self.scope)
        self.counters = self.counters + [counter] if counter else self.counters
        self.depth += 1
        yield
        self.depth -= 1
        self.scope, self.counters = saved
        self.emit("}")

    # Buffers

    def allocate(self, shape: Shape) -> tuple[View, bool]:
        """Gives the buffer, and whether it needs a dealloc."""
        name, on_heap = self.fresh(), self.chance(0.8)
        sizes = [self.mixed(size) for size in shape]
        view = View(name, tuple(map(range, shape)), frozenset([name]), tuple(s for _, s in sizes))
        operands = ", ".join(text for text, static in sizes if static is None)
        self.emit(f"{name} = memref.{'alloc' if on_heap else 'alloca'}({operands}) : {view.type}")
        self.scope.append(view)
        return view, on_heap

    def subview(self, source: View, shape: Shape, steps_up_to: int) -> View:
        default = (1,) if len(shape) == 1 else (source.sizes[1], 1)
        strides, offset = source.layout or (default, 0)
        cells, parts, new_strides = [], [], []
        for have, want, stride in zip(source.cells, shape, strides, strict=True):
            step = self.rng.randint(1, min(steps_up_to, (len(have) - 1) // max(want - 1, 1)) or 1)
            room = len(have) - (want - 1) * step - 1
            start = self.rng.choice([0, min(1, room), room, self.rng.randint(0, room)])
            cells.append(have[start::step][:want])
            first, size = self.mixed(start), self.mixed(want)
            by = self.mixed(step) if step > 1 else ("1", 1)
            parts.append((first, size, by))
            new_strides.append(stride * by[1] if stride and by[1] else None)
            if first[1] != 0:
                known = offset is not None and first[1] is not None and stride is not None
                offset = offset + start * stride if known else None
        view = replace(
            source,
            name=self.fresh(),
            cells=tuple(cells),
            sizes=tuple(part[1][1] for part in parts),
            layout=(tuple(new_strides), offset),
            whole=False,
        )
        lists = " ".join(f"[{', '.join(part[i][0] for part in parts)}]" for i in range(3))
        self.emit(
            f"{view.name} = memref.subview {source.name}{lists} : {source.type} to {view.type}"
        )
        self.scope.append(view)
        return view

    def pick(self, shape: Shape, avoid: Sequence[View] = (), dense: bool = False) -> View | None:
        """A memref of this shape that overlaps nothing in `avoid`, if one turns up."""
        for _ in range(8):
            view = self.rng.choice(self.scope[-2:] if self.chance(0.3) else self.scope)
            if any(have < want for have, want in zip(view.shape, shape, strict=True)):
                continue
            mark = len(self.lines), len(self.scope)
            if view.shape != shape or self.chance(0.05):
                view = self.subview(view, shape, 1 if dense else 2)
            if (view.dense or not dense) and not any(map(view.overlaps, avoid)):
                return view
            del self.lines[mark[0] :], self.scope[mark[1] :]
        return None

    def some_shape(self) -> Shape:
        if self.chance(0.7):
            return self.shape
        if self.chance(0.5):
            return self.rng.choice(self.scope).shape
        return tuple(self.rng.randint(1, size) for size in self.shape)

    def initialise(self, view: View) -> None:
        if self.chance(0.25):
            self.host_loop(view, None, whole=True)
            return
        kernel = self.rng.choice([kernel for kernel in self.pool if kernel.overwrites])
        # Buffers that come later are not written yet, so they cannot be inputs.
        saved, self.scope = self.scope, self.scope[: self.scope.index(view)]
        if not (self.scope and self.launch(kernel, view.shape, view)):
            self.launch(self.pool[0], view.shape, view)
        self.scope = saved

    # Host accesses

    @contextmanager
    def on_host(self, read: Sequence[View], written: Sequence[View] = ()) -> Iterator[None]:
        def update(direction: str, views: Sequence[View]) -> None:
            for view in views:
                if any(map(view.shares_root, self.resident)):
                    self.emit(f"offload.update {direction} {view.name} : {view.type}")

        update("from", [*read, *written])
        yield
        update("to", written)

    def position(self, view: View) -> str:
        return ", ".join(self.index(self.rng.randrange(size)) for size in view.shape)

    def load(self, view: View) -> str:
        with self.on_host([view]):
            return self.value(f"memref.load {view.name}[{self.position(view)}] : {view.type}")

    def checksum(self, view: View) -> str:
        rank = len(view.shape)
        with self.on_host([view]):
            cast = self.value(f"memref.cast {view.name} : {view.type} to {any_layout(rank)}")
            return self.value(f"func.call @checksum{rank}({cast}) : ({any_layout(rank)}) -> i32")

    def host_loop(self, target: View, source: View | None, whole: bool) -> None:
        indices = [self.fresh() for _ in target.shape]
        bounds = []
        for size in target.shape:
            first = 0 if whole else self.rng.randrange(size)
            end, step = (size, 1) if whole else (self.rng.randint(0, size), self.rng.randint(1, 2))
            bounds.append(f"{self.index(first)} to {self.index(end)} step {self.index(step)}")
        number, at = self.scalar(), ", ".join(indices)
        with self.on_host([source] if source else [], [target]):
            for index, bound in zip(indices, bounds, strict=True):
                self.emit(f"scf.for {index} = {bound} {{")
            if source:
                other = self.value(f"memref.load {source.name}[{at}] : {source.type}")
            else:
                other = self.value(f"arith.index_cast {indices[-1]} : index to i32")
            total = self.value(f"arith.addi {number}, {other} : i32")
            self.emit(f"memref.store {total}, {target.name}[{at}] : {target.type}")
            self.emit("}" * len(indices))

    # Statements

    def statement(self) -> None:
        self.budget -= 1
        weights = {self.chain: 8, self.poke: 3, self.sweep: 2, self.copy: 1.5, self.observe: 1}
        weights |= {self.walk: 5}
        if self.budget > 0:
            weights |= {self.loop: 2, self.swap: 2, self.branch: 2, self.call: 3}
            weights |= {self.temporary: 3, self.residency: 2, self.choose: 1}
        self.rng.choices(list(weights), list(weights.values()))[0]()

    def body(self) -> None:
        self.statement()
        while self.budget > 0 and self.chance(0.55):
            self.statement()

    def launch(self, kernel: Kernel, shape: Shape, output: View | None = None) -> bool:
        if output and (kernel.outputs > 1 or kernel.dense and not output.dense):
            return False
        if kernel.kind in ("transpose", "diagonal") and shape[0] != shape[1]:
            return False
        outputs, inputs = [output] if output else [], []
        while len(outputs) < kernel.outputs:
            if kernel.kind == "reduce":
                view = self.pick((1,) * kernel.rank)
            else:
                view = self.pick(shape, outputs, kernel.dense)
            if not view:
                return False
            outputs.append(view)
        while len(inputs) < kernel.inputs:
            larger = tuple(size + 1 for size in shape)
            view = self.pick(larger if self.chance(0.05) else shape, outputs, kernel.dense)
            if not view:
                return False
            inputs.append(view)
        if kernel.kind == "reduce":
            outputs = [self.one_element(outputs[0])]
        size = ""
        if kernel.kind in ("reduce", "atomic"):
            size = f" threads({', '.join(self.index(n) for n in reversed(shape))})"
        elif not output and kernel.kind != "stride" and self.chance(0.08):
            extents = (self.index(self.rng.randint(0, n)) for n in reversed(shape))
            size = f" threads({', '.join(extents)}) partial"
        elif kernel.kind == "stride" and self.chance(0.5):
            grid = ", ".join(self.index(-(-n // 4)) for n in reversed(shape))
            size = f" grid({grid}) block({', '.join(self.index(3) for _ in shape)}) partial"
        views = inputs + outputs
        self.emit(
            f"offload.launch @{kernel.name}({self.scalar()}, {names(views)}){size}"
            f" : i32, {types(views)}"
        )
        return True

    def one_element(self, view: View) -> View:
        rank = len(view.shape)
        cast = self.value(f"memref.cast {view.name} : {view.type} to {any_layout(rank)}")
        element = replace(view, name=self.fresh(), sizes=(1,), layout=((None,), None))
        zeros, ones = ", ".join("0" * rank), ", ".join("1" * rank)
        self.emit(
            f"{element.name} = memref.subview {cast}[{zeros}] [{ones}] [{ones}]"
            f" : {any_layout(rank)} to {element.type}"
        )
        return element

    def chain(self) -> None:
        shape = self.some_shape()
        fusable = [kernel for kernel in self.pool if kernel.kind in FUSABLE]
        for _ in range(self.rng.choice([1, 1, 2, 2, 3])):
            kernel = self.rng.choice(fusable if self.chance(0.4) else self.pool)
            self.launch(kernel, shape if self.chance(0.85) else self.some_shape())

    def poke(self) -> None:
        number = self.load(self.rng.choice(self.scope)) if self.chance(0.6) else self.scalar()
        view = self.rng.choice(self.scope)
        with self.on_host([], [view]):
            self.emit(f"memref.store {number}, {view.name}[{self.position(view)}] : {view.type}")

    def sweep(self) -> None:
        view = self.rng.choice(self.scope)
        self.host_loop(view, self.pick(view.shape), whole=self.chance(0.3))

    def walk(self) -> None:
        """Usually between launches on the same buffer, so that each side has a stale copy."""
        view, writes = self.rng.choice(self.scope), self.chance(0.6)
        update = next(kernel for kernel in self.pool if kernel.kind == "update")
        self.launch(self.rng.choice([self.pool[0], update]), view.shape, view)
        buffer, out = Var("buffer", view.type), Printer([ZERO])
        out.ids, out.depth = self.ids, self.depth
        out.names |= {buffer: view.name, SUM: self.scalar()}
        vectors = not view.layout or view.layout[0][-1] == 1
        out.block(make_walk(self.rng, buffer, view.shape, vectors, writes))
        with self.on_host([view], [view] * writes):
            self.lines += out.lines
        self.emit(f"vector.print {out.names[SUM]} : i32")
        if self.chance(0.5):
            self.launch(update, view.shape, view)

    def copy(self) -> None:
        source = self.rng.choice(self.scope)
        target = self.pick(source.shape, [source])
        if target:
            with self.on_host([source], [target]):
                self.emit(f"memref.copy {names([source, target])} : {source.type} to {target.type}")

    def observe(self) -> None:
        view = self.rng.choice(self.scope)
        number = self.checksum(view) if self.chance(0.5) else self.load(view)
        self.emit(f"vector.print {number} : i32")

    def bounds(self) -> str:
        trips = self.rng.choice([0, 1, 2, 3, 3, 4])
        return f"{self.index(0)} to {self.index(trips)} step {self.index(1)}"

    def loop(self) -> None:
        counter = self.fresh()
        with self.block(f"scf.for {counter} = {self.bounds()}", counter):
            self.body()

    def twins(self) -> tuple[View, View] | None:
        """Two whole allocations of one type and shape."""
        pairs = [
            (a, b)
            for a, b in product(self.scope, repeat=2)
            if a.whole and b.whole and a.type == b.type and a.shape == b.shape
            if not a.shares_root(b)
        ]
        return self.rng.choice(pairs) if pairs else None

    def swap(self) -> None:
        pair = self.twins()
        if not pair:
            return self.loop()
        counter, result, roots = self.fresh(), self.fresh(), pair[0].roots | pair[1].roots
        inner = [
            replace(view, name=self.fresh(), roots=roots, slot=(counter, i))
            for i, view in enumerate(pair)
        ]
        carried = ", ".join(f"{a.name} = {b.name}" for a, b in zip(inner, pair, strict=True))
        header = f"{result}:2 = scf.for {counter} = {self.bounds()} iter_args({carried})"
        with self.block(f"{header} -> ({types(pair)})", counter):
            self.scope += inner
            self.body()
            self.emit(f"scf.yield {names(inner[::-1])} : {types(pair)}")
        self.scope += [
            replace(view, name=f"{result}#{i}", slot=(result, i)) for i, view in enumerate(inner)
        ]

    def choose(self) -> None:
        pair = self.twins()
        if not pair:
            return self.branch()
        a, b = pair
        name = self.value(f"arith.select {self.condition()}, {names(pair)} : {a.type}")
        self.scope.append(replace(a, name=name, roots=a.roots | b.roots, slot=None))

    def branch(self) -> None:
        with self.block(f"scf.if {self.condition()}"):
            self.body()
        if self.chance(0.5):
            with self.block("else"):
                self.body()

    def call(self) -> None:
        arguments = self.rng.choices(self.scope, k=self.rng.randint(2, 4))
        parameters = [replace(view, name=self.fresh()) for view in arguments]
        name = f"@{self.name}_{next(self.ids)}"
        saved = self.lines, self.scope, self.counters, self.depth
        self.lines, self.scope, self.counters, self.depth = [], list(parameters), [], 1
        self.body()
        signature = ", ".join(f"{view.name}: {view.type}" for view in parameters)
        visibility = self.rng.choice(["", "private "])
        self.finish(f"{visibility}{name}(%zero: index, {signature})", "return")
        self.lines, self.scope, self.counters, self.depth = saved
        for repetition in range(self.rng.randint(1, 2)):
            if repetition:
                self.poke()
            self.emit(
                f"func.call {name}(%zero, {names(arguments)}) : (index, {types(arguments)}) -> ()"
            )

    def temporary(self) -> None:
        saved = list(self.scope), self.resident
        view, on_heap = self.allocate(self.shape)
        scratch = self.chance(0.2)
        if scratch:
            self.emit(f"offload.to uninit {view.name} : {view.type}")
            self.resident = [*self.resident, view]
            self.launch(self.pool[0], view.shape, view)
        else:
            self.initialise(view)
        self.chain()
        if self.chance(0.5):
            self.body()
        if scratch:
            self.emit(f"offload.from discard {view.name} : {view.type}")
        if on_heap:
            self.emit(f"memref.dealloc {view.name} : {view.type}")
        self.scope, self.resident = saved

    def residency(self) -> None:
        view = self.rng.choice(self.scope)
        saved = self.scope, self.resident
        # No other span may partly overlap a resident one.
        self.scope = [v for v in self.scope if view.whole or v is view or not v.shares_root(view)]
        self.resident = [*self.resident, view]
        self.emit(f"offload.to {view.name} : {view.type}")
        self.body()
        if self.chance(0.1):
            self.emit("offload.sync")
        self.emit(f"offload.from {view.name} : {view.type}")
        self.scope, self.resident = saved


def make_module(seed: int, module: int, numbers: Sequence[int]) -> str:
    """A program depends only on its seed, module and number, so it can be run alone."""
    pool = make_pool(Random(f"{seed} {module}"))
    programs = "\n".join(
        Program(Random(f"{seed} {module} {number}"), f"program{number}", pool).generate()
        for number in numbers
    )
    parts = [kernel.text for kernel in pool if f"@{kernel.name}(" in programs]
    parts += [make_checksum(rank) for rank in (1, 2) if f"@checksum{rank}(" in programs]
    parts += [programs, "memref.global @zero : memref<index> = dense<0>", "func.func @main() {"]
    parts += ["  %cell = memref.get_global @zero : memref<index>"]
    parts += ["  %zero = memref.load %cell[] : memref<index>"]
    for number in numbers:
        parts.append(f'  vector.print str "program {number}\\n"')
        parts.append(f"  func.call @program{number}(%zero) : (index) -> ()")
    return "\n".join([*parts, "  return\n}\n"])


def compare(source: str, options: argparse.Namespace) -> str:
    """Says what went wrong, if anything."""
    expected = run(["offload-run", "-O0", "-"], source, options.timeout)
    if expected.status != 0:
        return f"-O0 ends with status {expected.status}: {expected.err[:400]}"
    for flags in [["-O3"], ["-O3", "--emulate-gpu"]][: 1 + options.emulate_gpu]:
        got = run(["offload-run", *flags, "-"], source, options.timeout)
        if got.status != 0:
            return f"{' '.join(flags)} ends with status {got.status}: {got.err[:400]}"
        if got.out != expected.out:
            return f"{' '.join(flags)} prints something else than -O0"
    return ""


def check(module: int, options: argparse.Namespace) -> bool:
    numbers = range(module * options.batch, min((module + 1) * options.batch, options.count))
    source = make_module(options.seed, module, numbers)
    problem, name = compare(source, options), f"programs-{options.seed}-{module}"
    if not problem:
        return True
    while len(numbers) > 1:
        for half in numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]:
            smaller = make_module(options.seed, module, half)
            if found := compare(smaller, options):
                numbers, source, problem = half, smaller, found
                break
        else:
            break
    print(f"{save(options.failures, f'{name}.mlir', source)}: {problem}", flush=True)
    return False


def main() -> int:
    parser = make_parser(__doc__, count=200)
    parser.add_argument("--batch", type=int, default=25, help="programs in one module")
    parser.add_argument("--emulate-gpu", action="store_true", help="also run the GPU's code")
    options = parser.parse_args()
    modules = range(-(-options.count // options.batch))
    start = time.monotonic()
    failed = list(in_parallel(lambda m: check(m, options), modules, options.jobs)).count(False)
    rate = options.count / (time.monotonic() - start)
    print(f"{options.count} programs, {rate:.1f} a second: {failed} failures")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
