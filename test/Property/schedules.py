"""Checks random legal schedules, on random kernels, against the same kernels with none at -O0.

The generator has its own rules for what is legal, so a refusal is a failure. Each case runs
plainly, with emulated blocks, and under the sanitizer; the last two prove the rules again.
"""

import argparse
import math
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from batches import (
    Case,
    Findings,
    Run,
    conclude,
    execute_builds,
    make_driver,
    make_module,
    search,
)
from fragments import weighted
from harness import make_parser, on_gpu, run
from model import Body, Node, Printer, Var, walk

ELEMENTS = {"i32": 5, "f32": 5, "i8": 1, "i16": 1, "i64": 1, "f16": 1, "f64": 2}
LAYOUTS = {"dense": 5, "rows": 3, "strided": 1}
# Sizes at and around the edges of items, warps, tiles and blocks.
EDGES = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 45, 63, 64, 65, 127, 128, 129]
EDGES += [255, 256, 257, 511, 513, 1023, 1024, 1025, 2049, 4099]
STEPS = {"promote": 2, "load_early": 2, "coarsen": 7, "vectorize": 3, "narrow": 2, "stage": 3}
STEPS |= {"distribute": 5, "block_tile": 6, "early_start": 0.7, "occupancy": 0.7, "zigzag": 0.7}
WORKGROUP_BYTES = 48 << 10
# A table has at least this many rows and columns.
LEAST = 5


def count_bytes(element: str) -> int:
    return int(element[1:]) // 8


# Kernels


@dataclass(frozen=True)
class Part(Node):
    """Code that changes a thread's running value. `Writer` has a method for each kind."""

    kind: str
    seed: int
    inside: Body = ()


@dataclass(frozen=True)
class Array:
    """A parameter. Its element i holds (i * factor + 11) mod `modulus`."""

    name: str
    element: str
    # Names of sizes.
    shape: tuple[str, ...]
    layout: str
    # What stands between `<` and `>` in its memref type.
    spelling: str
    strategy: str = ""
    modulus: int | str = 101

    @property
    def memref(self) -> str:
        return f"memref<{self.spelling}>"

    @property
    def type(self) -> str:
        region = f"!offload.region<{self.spelling}, #offload.{self.strategy}>"
        return region if self.strategy else self.memref


class Writer:
    """Prints a plan's kernel, and notes what decides which steps are legal."""

    def __init__(self, plan: "Plan") -> None:
        self.plan, self.element, self.out = plan, plan.element, Printer()
        self.rng = Random(plan.seed)
        self.shape = tuple(f"n{dim}" for dim in range(plan.rank))
        self.arrays: list[Array] = []
        self.ids = [f"%i{dim}" for dim in range(plan.rank)]
        self.own, self.prefix = "", ""
        # For each product: its depth, and whether the row's and the column's load are batched.
        self.products: list[tuple[int | None, bool, bool]] = []
        self.write()

    # Values

    def number(self, number: float, type: str = "index") -> str:
        return self.out.pure(
            f"arith.constant {float(number) if type[0] == 'f' else number} : {type}"
        )

    def op(self, name: str, a: str, b: str | float, type: str = "index") -> str:
        b = b if isinstance(b, str) else self.number(b, type)
        return self.out.value(f"arith.{name} {a}, {b} : {type}")

    def arithmetic(self, name: str, a: str, b: str | float) -> str:
        return self.op(name + self.element[0], a, b, self.element)

    def convert(self, value: str, source: str, target: str) -> str:
        if source == target:
            return value
        if "index" in (source, target):
            if target[0] == "f":
                return self.convert(self.convert(value, source, "i8"), "i8", target)
            name = "index_cast"
        elif source[0] == "f" and target[0] == "i":
            bits = "i" + source[1:]
            value = self.out.value(f"arith.bitcast {value} : {source} to {bits}")
            return self.convert(value, bits, target)
        elif source[0] != target[0]:
            name = "sitofp"
        elif count_bytes(source) < count_bytes(target):
            name = "extf" if source[0] == "f" else "extsi"
        else:
            name = "trunc" + source[0]
        return self.out.value(f"arith.{name} {value} : {source} to {target}")

    def mix(self, value: str, term: str, type: str | None = None) -> str:
        """The order of two terms shows, and floats stay finite."""
        scaled = self.arithmetic("mul", value, 0.375 if self.element[0] == "f" else 3)
        return self.arithmetic(
            "add", scaled, self.convert(term, type or self.element, self.element)
        )

    def any_id(self, mask: int) -> str:
        return self.op("andi", self.rng.choice(self.ids), mask)

    def bits(self, value: str, mask: int) -> str:
        whole = self.convert(value, self.element, "i32")
        return self.convert(self.op("andi", whole, mask, "i32"), "i32", "index")

    # Buffers

    def add(self, name: str, shape: Sequence[str], element: str = "", **more: object) -> Array:
        element = element or self.rng.choice([self.element] * 3 + [weighted(self.rng, ELEMENTS)])
        layout = str(more.pop("layout", weighted(self.rng, LAYOUTS) if shape else "dense"))
        spelling = "".join(f"{self.plan.statics.get(size, '?')}x" for size in shape) + element
        if layout != "dense":
            strides = ["?"] * (len(shape) - 1) + ["1" if layout == "rows" else "?"]
            spelling += f", strided<[{', '.join(strides)}], offset: ?>"
        array = Array(self.prefix + name, element, tuple(shape), layout, spelling, **more)
        self.arrays.append(array)
        return array

    def read(self, array: Array, *at: str) -> str:
        return self.out.value(f"memref.load %{array.name}[{', '.join(at)}] : {array.memref}")

    def take(self, value: str, array: Array, *at: str) -> str:
        return self.mix(value, self.read(array, *at), array.element)

    def size(self, array: Array, dim: int) -> str:
        return self.out.value(f"memref.dim %{array.name}, {self.number(dim)} : {array.memref}")

    def get_own(self) -> str:
        return self.out.value(f"memref.load {self.own}")

    def set_own(self, value: str) -> None:
        self.out.line(f"memref.store {value}, {self.own}")

    # Control flow

    def loop(self, end: str, value: str, body: Callable[[str, str], str], step: int = 1) -> str:
        result, k, carried = self.out.fresh(), self.out.fresh(), self.out.fresh()
        bounds = f"{k} = {self.number(0)} to {end} step {self.number(step)}"
        header = f"{result} = scf.for {bounds} iter_args({carried} = {value}) -> {self.element}"
        with self.out.region(header):
            self.out.line(f"scf.yield {body(k, carried)} : {self.element}")
        return result

    def repeat(self, end: str, body: Callable[[str], None]) -> None:
        k = self.out.fresh()
        with self.out.region(f"scf.for {k} = {self.number(0)} to {end} step {self.number(1)}"):
            body(k)

    def in_place(self, end: str, value: str, body: Callable[[str, str], str]) -> str:
        self.set_own(value)
        self.repeat(end, lambda k: self.set_own(body(k, self.get_own())))
        return self.get_own()

    def block(self, body: Body, value: str) -> str:
        saved = self.rng, self.prefix
        for part in body:
            self.rng, self.prefix = Random(part.seed), f"{part.kind}{part.seed}"
            value = getattr(self, part.kind)(value, part.inside)
        self.rng, self.prefix = saved
        return value

    # Parts

    def element_of(self, value: str, _: Body) -> str:
        return self.take(value, self.add("", self.shape), *self.ids)

    def broadcast(self, value: str, _: Body) -> str:
        dim = self.rng.randrange(self.plan.rank)
        return self.take(value, self.add("", [self.shape[dim]]), self.ids[dim])

    def transposed(self, value: str, _: Body) -> str:
        return self.take(value, self.add("", self.shape[::-1]), *self.ids[::-1])

    def lookup(self, value: str, _: Body) -> str:
        return self.take(value, self.add("", ["rows", "columns"]), self.any_id(3), self.any_id(3))

    def position(self, value: str, _: Body) -> str:
        """Its product needs more than 32 bits."""
        wide = self.op("muli", self.rng.choice(self.ids), 3_000_000_019)
        return self.mix(value, self.op("remui", wide, 89), "index")

    def stencil(self, value: str, _: Body) -> str:
        array = self.add("", self.shape)
        rule = self.rng.choice(["clamp", "wrap", f"constant({self.number(2, array.element)})"])
        for _ in range(self.rng.randint(1, 3)):
            offsets = [self.rng.choice([-2, -1, 0, 0, 1, 1, 5]) for _ in self.ids]
            term = self.out.value(
                f"offload.neighbor %{array.name}[{', '.join(self.ids)}] offset {offsets} {rule}"
                f" : {array.memref}"
            )
            value = self.mix(value, term, array.element)
        return value

    def gather(self, value: str, _: Body) -> str:
        """Its check stays in the kernel, and fails in a run whose `reach` is over its `span`."""
        picks = self.add("_picks", self.shape, "i32", modulus="reach")
        at = self.convert(self.read(picks, *self.ids), "i32", "index")
        return self.take(value, self.add("", ["span"]), at)

    def branch(self, number: str, value: str, inside: Body) -> str:
        condition = self.out.value(f"arith.cmpi ne, {number}, {self.number(0)} : index")
        result = self.out.fresh()
        with self.out.region(f"{result} = scf.if {condition} -> {self.element}"):
            self.out.line(f"scf.yield {self.block(inside, value)} : {self.element}")
        with self.out.region("else"):
            self.out.line(f"scf.yield {self.mix(value, value)} : {self.element}")
        return result

    def uniform_guard(self, value: str, inside: Body) -> str:
        return self.branch("%turns", value, inside)

    def guard(self, value: str, inside: Body) -> str:
        number = self.any_id(self.rng.choice([1, 2, 5]))
        return self.branch(self.rng.choice([number, self.bits(value, 1)]), value, inside)

    def uniform_loop(self, value: str, inside: Body) -> str:
        def body(k: str, carried: str) -> str:
            return self.block(inside, self.mix(carried, k, "index"))

        end = self.rng.choice(["%turns", self.number(3)])
        return self.loop(end, value, body, self.rng.choice([1, 1, 2]))

    def divergent_loop(self, value: str, inside: Body) -> str:
        end = self.rng.choice([self.any_id(3), self.bits(value, 3)])
        return self.loop(end, value, lambda k, v: self.block(inside, self.mix(v, k, "index")))

    def countdown(self, value: str, inside: Body) -> str:
        first = self.rng.choice([self.any_id(3), "%turns"])
        result, k, v, k2, v2 = (self.out.fresh() for _ in range(5))
        types = f"index, {self.element}"
        start = f"scf.while ({k} = {first}, {v} = {value}) : ({types}) -> ({types})"
        with self.out.region(f"{result}:2 = {start}"):
            more = self.out.value(f"arith.cmpi sgt, {k}, {self.number(0)} : index")
            self.out.line(f"scf.condition({more}) {k}, {v} : {types}")
        with self.out.region("do"):
            self.out.line(f"^bb0({k2}: index, {v2}: {self.element}):")
            value = self.block(inside, self.mix(v2, k2, "index"))
            self.out.line(f"scf.yield {self.op('subi', k2, 1)}, {value} : {types}")
        return f"{result}#1"

    def table_row(self, value: str, _: Body, form: Callable | None = None) -> str:
        table, row = self.add("", ["rows", "columns"]), self.any_id(3)
        loop = form or self.loop
        return loop(self.size(table, 1), value, lambda k, v: self.take(v, table, row, k))

    def accumulate(self, value: str, inside: Body) -> str:
        return self.table_row(value, inside, self.in_place)

    def variable(self, value: str, inside: Body) -> str:
        type = f"memref<{self.element}>"
        cell = self.out.value(f"memref.alloca() : {type}")
        self.out.line(f"memref.store {value}, {cell}[] : {type}")
        value = self.block(inside, value)
        return self.mix(value, self.out.value(f"memref.load {cell}[] : {type}"))

    def private_array(self, value: str, _: Body) -> str:
        type = f"memref<4x{self.element}>"
        cells = self.out.value(f"memref.alloca() : {type}")

        def fill(k: str) -> None:
            self.out.line(f"memref.store {self.mix(value, k, 'index')}, {cells}[{k}] : {type}")

        self.repeat(self.number(4), fill)
        return self.out.value(f"memref.load {cells}[{self.any_id(3)}] : {type}")

    def product(self, value: str, _: Body, form: Callable | None = None) -> str:
        operands, batched = [], []
        for name, dim in ("_a", -2), ("_b", -1):
            axes = self.rng.sample([(self.shape[dim], self.ids[dim]), ("depth", None)], 2)
            batched.append(self.plan.rank == 3 and self.rng.random() < 0.7)
            axes = [(self.shape[0], self.ids[0])] * batched[-1] + axes
            operands.append((self.add(name, [size for size, _ in axes], self.element), axes))
        self.products.append((self.plan.statics.get("depth"), *batched))

        def body(k: str, total: str) -> str:
            a, b = (self.read(array, *(i or k for _, i in axes)) for array, axes in operands)
            return self.arithmetic("add", total, self.arithmetic("mul", a, b))

        first = operands[0][0]
        return (form or self.loop)(self.size(first, first.shape.index("depth")), value, body)

    def product_in_place(self, value: str, inside: Body) -> str:
        return self.product(value, inside, self.in_place)

    # The kernel

    def share(self, array: Array, value: str) -> None:
        """Floats hold small integers, so that no order changes their sum."""
        at = self.bits(value, 3) if array.shape else ""
        if array.element[0] == "f":
            term = self.convert(self.bits(value, 3), "index", array.element)
        else:
            term = self.convert(value, self.element, array.element)
        place, type = f"%{array.name}_view[{at}]", array.memref
        if array.strategy == "atomic":
            kind = "addf" if array.element[0] == "f" else self.rng.choice(["addi", "maxs", "ori"])
            self.out.value(f"memref.atomic_rmw {kind} {term}, {place} : ({array.element}, {type})"
                           f" -> {array.element}")  # fmt: skip
            return
        name = array.strategy.removeprefix("reduce<")[:-1].replace("maxs", "maxsi")
        total = self.op(name, self.out.value(f"memref.load {place} : {type}"), term, array.element)
        self.out.line(f"memref.store {total}, {place} : {type}")

    def add_shared(self, kind: str, number: int) -> Array:
        element = self.rng.choice(["i32", "i32", "i64", "f32"])
        combiner = "addf" if element == "f32" else self.rng.choice(["addi", "addi", "maxs"])
        strategy = kind if kind == "atomic" else f"reduce<{combiner}>"
        shape = ["four"] if kind == "atomic" or self.rng.random() < 0.4 else []
        return self.add(f"{kind}{number}", shape, element, layout="dense", strategy=strategy)

    def write(self) -> None:
        plan, out, element = self.plan, self.out, self.element
        ids, view, owned = ", ".join(self.ids), f"memref<{element}>", []
        if plan.owner == "indexed":
            self.add("list", self.shape, "i32", layout="dense", modulus="listed")
            owned = [self.add("out", ["listed"], element, strategy="indexed<list = 0>")]
            ids = f"%place, {ids}"
        elif plan.owner == "tile":
            strategy = f"tile<{'x'.join(map(str, plan.tile))}>"
            owned = [self.add("out", self.shape, element, strategy=strategy)]
            strides = ", ".join("?" * plan.rank)
            view = f"memref<{'?x' * plan.rank}{element}, strided<[{strides}], offset: ?>>"
        elif plan.owner == "linear":
            owned = [self.add("out", self.shape, element, strategy="linear")]
        shared = [self.add_shared(kind, number) for number, kind in enumerate(plan.shared)]
        views = [(array, view) for array in owned] + [(array, array.memref) for array in shared]
        bindings = (
            f"%{array.name}_view = %{array.name}[{'' if i else ids}] : {array.type} as {type}"
            for i, (array, type) in enumerate(views)
        )
        parts = tuple(node for node in plan.body if isinstance(node, Part))

        def act(at: Sequence[str]) -> None:
            self.own = f"%out_view[{', '.join(at)}] : {view}"
            reads = owned and self.rng.random() < 0.5
            value = self.block(parts, self.get_own() if reads else self.number(1, element))
            for array in shared:
                self.share(array, value)
            if owned and plan.stores_some:
                with out.region(f"scf.if {self.convert_to_bit(value)}"):
                    self.set_own(value)
            elif owned:
                self.set_own(value)

        def sweep(at: list[str]) -> None:
            if plan.owner != "tile" or len(at) == plan.rank:
                self.ids[: len(at)] = [
                    self.op("addi", i, k) for i, k in zip(self.ids, at, strict=False)
                ]
                return act(at)
            end = out.value(f"memref.dim %out_view, {self.number(len(at))} : {view}")
            self.repeat(end, lambda k: sweep([*at, k]))

        with out.region(f"offload.view {', '.join(bindings)}"):
            sweep([])
        # A view outside the owner's leaves a condition round the body.
        if plan.counts:
            array = self.add("count", ["four"], "i32", layout="dense", strategy="atomic")
            with out.region(f"offload.view %all = %count[] : {array.type} as {array.memref}"):
                one, first = self.number(1, "i32"), self.number(0)
                out.value(
                    f"memref.atomic_rmw addi {one}, %all[{first}] : (i32, {array.memref}) -> i32"
                )

    def convert_to_bit(self, value: str) -> str:
        return self.out.value(f"arith.cmpi ne, {self.bits(value, 3)}, {self.number(0)} : index")


# Schedules


@dataclass(frozen=True)
class Step(Node):
    """It names buffers by name, which lasts when a reduction removes other parts."""

    kind: str
    fields: dict

    def __hash__(self) -> int:
        return hash(self.kind)

    def spell(self, names: Sequence[str]) -> str:
        places = {name: str(number) for number, name in enumerate(names)}
        if self.kind == "vectorize":
            text = ", ".join(places[name] for name in self.fields["buffers"])
        elif self.kind == "occupancy":
            text = str(self.fields["blocks"])
        else:
            text = ", ".join(
                f"{key} = {places[value] if key == 'input' else value}"
                for key, value in self.fields.items()
            )
        return f"#offload.{self.kind}" + f"<{text}>" * bool(text)


# The parts whose branches and loops go the same way in every thread.
LOCKSTEP = {"element_of", "broadcast", "transposed", "lookup", "position", "table_row", "variable"}
LOCKSTEP |= {"uniform_guard", "uniform_loop", "product", "product_in_place", "accumulate"}


class Rules:
    """Which step may come next. Where it cannot tell, it says no."""

    def __init__(self, plan: "Plan", kernel: Writer) -> None:
        self.arrays, self.products = {a.name: a for a in kernel.arrays}, kernel.products
        kinds = {node.kind for node in walk(plan.body) if isinstance(node, Part)}
        self.axes, self.element_bytes = plan.count_axes(), count_bytes(plan.element)
        self.has_checks = "gather" in kinds
        self.is_product = (
            kinds <= LOCKSTEP
            and not (plan.shared or plan.counts or plan.stores_some)
            and any(depth is None or depth >= 8 for depth, *_ in self.products)
        )
        self.needs_promote = "product_in_place" in kinds
        self.has_blocks = self.spreads = self.starts_early = self.has_fast_path = False
        self.workgroup_bytes, self.batches, self.apart = 0, 1, 1
        # This is about the count of ops. Its limit is for time, and far below the compiler's.
        self.size = len(kernel.out.lines) + 40 * ("stencil" in kinds) * plan.rank

    def admit(self, step: Step) -> bool:
        """Takes the step. After a refusal the rules are of no more use."""
        fits = getattr(self, step.kind, lambda **_: True)(**step.fields)
        return fits and self.size <= 2500 and self.workgroup_bytes <= WORKGROUP_BYTES

    def promote(self) -> bool:
        # It finds only an element that the kernel holds once.
        self.needs_promote &= self.has_fast_path
        return True

    def load_early(self) -> bool:
        return not self.has_checks

    def coarsen(self, axis: str, items: int, apart: int = 1) -> bool:
        self.size *= items + 1
        self.apart *= apart
        self.has_fast_path = True
        self.is_product &= axis == "z"
        self.batches *= items
        return not self.has_blocks and "xyz".index(axis) < self.axes and self.apart <= 4096

    def narrow(self) -> bool:
        self.size *= 1 if self.has_fast_path else 2
        self.has_fast_path = True
        return not self.has_blocks

    def vectorize(self, buffers: Sequence[str]) -> bool:
        return self.narrow() and all(name in self.arrays for name in buffers)

    def make_blocks(self) -> bool:
        had_none, self.has_blocks = not self.has_blocks, True
        return had_none

    def distribute(self, block: Sequence[int] = (), spread: int = 0, **_: int) -> bool:
        self.spreads = spread > 0
        is_flat = math.prod(block[self.axes :]) == 1
        return self.make_blocks() and is_flat and (self.axes == 1 or not spread)

    def block_tile(self, rows: int, columns: int) -> bool:
        self.size *= max(rows * columns // 4, 1)
        # A load holds 16 padded lines. Whichever copy of a loop is tiled loads at most 20 bytes.
        row, column = (16 * (n + 4) * self.element_bytes for n in (8 * rows, 32 * columns))
        self.workgroup_bytes += max(
            (
                (n if a else 1) * row + (n if b else 1) * column
                for _, a, b in self.products
                for n in range(1, self.batches + 1)
                if ((n if a else 1) + (n if b else 1)) * self.element_bytes <= 20
            ),
            default=0,
        )
        return self.make_blocks() and self.is_product and self.axes > 1 and not self.needs_promote

    def stage(self, input: str, bytes: int) -> bool:
        self.make_blocks()
        self.size = 2 * self.size + 30
        self.workgroup_bytes += -(-bytes // 16) * 16
        array = self.arrays.get(input)
        is_table = array is not None and len(array.shape) == 2 and not array.strategy
        return is_table and not self.spreads and not self.starts_early

    def early_start(self) -> bool:
        self.make_blocks()
        self.workgroup_bytes += 0 if self.starts_early else 16
        self.starts_early = True
        return True


def draw_step(rng: Random, kind: str, plan: "Plan", arrays: Sequence[Array]) -> Step:
    fields: dict = {}
    if kind == "coarsen":
        fields["axis"] = rng.choice("xyz"[: plan.rank])
        fields["items"] = rng.choice([2, 2, 2, 3, 3, 4, 4, 5, 7, 8, 16, rng.randint(2, 64)])
        if rng.random() < 0.4:
            fields["apart"] = rng.choice([2, 3, 8, 32, 33, 256, rng.randint(1, 4096)])
    elif kind == "vectorize":
        fields["buffers"] = [a.name for a in rng.sample(arrays, rng.randint(1, len(arrays)))]
    elif kind == "distribute":
        if rng.random() < 0.5:
            extents = [1, 1, 2, 3, 4, 7, 8, 16, 32, 33, 64]
            block = [rng.choice([*extents, 96, 256, 1024])]
            for _ in range(rng.randrange(3)):
                block.append(rng.choice([n for n in extents if n * math.prod(block) <= 1024]))
            fields["block"] = block
        else:
            fields["threads"] = 32 << rng.randrange(6)
            if rng.random() < 0.4:
                fields["spread"] = rng.choice([1, 2, 7, 132, 65535])
        if rng.random() < 0.4:
            fields["max_blocks"] = rng.choice([1, 2, 3, 7, 100, 65535])
    elif kind == "block_tile":
        fields = {"rows": rng.choice([2, 2, 4, 4, 8, 16]), "columns": rng.choice([1, 2, 2, 4, 8])}
    elif kind == "stage":
        array = rng.choice([a for a in arrays if len(a.shape) == 2] or arrays)
        # What one of the runs needs exactly, or a little less.
        sizes = [rng.choice(plan.runs)[size] for size in array.shape[:2]] or [1]
        needed = sizes[0] * (sizes[-1] | 1) * count_bytes(array.element)
        bytes = rng.choice([needed, needed - 1, 16, 1000, 8192, 24576, WORKGROUP_BYTES])
        fields = {"input": array.name, "bytes": max(bytes, 16)}
    elif kind == "occupancy":
        fields["blocks"] = rng.choice([1, 2, 4, 8, 32])
    return Step(kind, fields)


# Cases


def lay_out(array: Array, sizes: dict[str, int]) -> dict[str, int]:
    """Where a buffer lies in its allocation. Half the runs have every row aligned."""
    rng = Random(f"{array.name} {sizes['seed']}")
    is_ragged = sizes["seed"] % 2 and rng.random() < 0.7
    place, extent = {"offset": 0, "shift": 0}, 1
    if is_ragged:
        place["shift" if array.layout == "dense" else "offset"] = rng.randint(1, 5)
        extent = rng.randint(1, 3) if array.layout == "strided" else 1
    for dim, size in reversed(list(enumerate(array.shape))):
        place[f"stride{dim}"] = extent
        extent *= max(sizes[size], 1)
        if array.layout != "dense":
            extent += rng.randint(0, 3) if is_ragged else -extent % 16
    place["total"] = place["offset"] + extent
    return {f"{array.name}_{key}": number for key, number in place.items()}


@dataclass(frozen=True)
class Plan:
    # Parts, and then steps.
    body: Body
    seed: int
    rank: int
    element: str
    owner: str
    tile: Sequence[int]
    # The strategies of further regions.
    shared: Sequence[str]
    counts: bool
    stores_some: bool
    statics: dict[str, int]
    runs: Sequence[dict[str, int]]

    def count_axes(self) -> int:
        """An axis is absent if the types show that it, and those after it, have one thread."""
        for dim, extent in enumerate(self.tile):
            if not 1 <= self.statics.get(f"n{dim}", 0) <= extent:
                return self.rank - dim
        return 1

    def is_legal(self, kernel: Writer, steps: Sequence[Step]) -> bool:
        return all(map(Rules(self, kernel).admit, steps))

    def case(self, name: str) -> Case | None:
        kernel, steps = Writer(self), [node for node in self.body if isinstance(node, Step)]
        arrays = kernel.arrays
        if not self.is_legal(kernel, steps):
            return None
        parameters = [f"%{array.name}: {array.type}" for array in arrays] + ["%turns: index"]
        schedule = ", ".join(step.spell([array.name for array in arrays]) for step in steps)
        lines = [
            f"offload.kernel @{name}_kernel({', '.join(parameters)})",
            f"    attributes {{offload.schedule = #offload.schedule<{{any = [{schedule}]}}>}}",
            "{",
            *kernel.out.lines,
            "  offload.return\n}\n",
        ]
        rows = [dict(sizes) for sizes in self.runs]
        for row in rows:
            for array in arrays:
                row |= lay_out(array, row)
        scalars = [Var(key) for key in rows[0]]

        def launch(out: Printer) -> list[str]:
            kernel.out = out
            buffers = [self.allocate(kernel, array) for array in arrays]
            operands = ", ".join([buffer for *_, buffer in buffers] + [out.names[Var("turns")]])
            counts = ", ".join(self.size(kernel, size) for size in reversed(kernel.shape))
            threads = f" threads({counts})" * (self.owner == "none")
            types = ", ".join([array.memref for array in arrays] + ["index"])
            out.line(f"offload.launch @{name}_kernel({operands}){threads} : {types}")
            for array, (flat, total, _) in zip(arrays, buffers, strict=True):
                if array.strategy:
                    show(kernel, array, flat, total)
            return []

        driver = make_driver(name, scalars, [Run(row, None) for row in rows], launch)
        return Case(name, "\n".join(lines) + driver, [Run(sizes, None) for sizes in self.runs])

    def size(self, host: Writer, size: str) -> str:
        return (
            host.number(self.statics[size]) if size in self.statics else host.out.names[Var(size)]
        )

    def allocate(self, host: Writer, array: Array) -> tuple[str, str, str]:
        """Gives the whole allocation, its size, and the buffer within it."""
        out, element, type = host.out, array.element, f"memref<?x{array.element}>"

        def get(key: str) -> str:
            return out.names[Var(f"{array.name}_{key}")]

        total, shift = get("total"), host.op("muli", get("shift"), count_bytes(element))
        bytes = host.op("addi", host.op("muli", total, count_bytes(element)), shift)
        raw = out.value(f"memref.alloc({bytes}) {{alignment = 16}} : memref<?xi8>")
        flat = out.value(f"memref.view {raw}[{shift}][{total}] : memref<?xi8> to {type}")
        modulus = (
            self.size(host, array.modulus) if isinstance(array.modulus, str) else array.modulus
        )

        def fill(i: str) -> None:
            number = host.op(
                "addi", host.op("muli", i, 37), len(array.name) + host.arrays.index(array)
            )
            value = host.convert(host.op("remui", number, modulus), "index", element)
            if element[0] == "f" and array.strategy.partition("<")[0] not in ("atomic", "reduce"):
                value = host.op("mulf", value, 0.013, element)
            out.line(f"memref.store {value}, {flat}[{i}] : {type}")

        host.repeat(total, fill)
        shape = [self.statics.get(size) for size in array.shape]
        sizes = [self.statics.get(size, out.names[Var(size)]) for size in array.shape]
        strides = [
            math.prod(shape[dim + 1 :])
            if array.layout == "dense" and None not in shape[dim + 1 :]
            else 1
            if array.layout == "rows" and dim == len(shape) - 1
            else get(f"stride{dim}")
            for dim in range(len(shape))
        ]
        buffer = out.value(
            f"memref.reinterpret_cast {flat} to"
            f" offset: [{0 if array.layout == 'dense' else get('offset')}],"
            f" sizes: [{', '.join(map(str, sizes))}], strides: [{', '.join(map(str, strides))}]"
            f" : {type} to {array.memref}"
        )
        return flat, total, buffer


def show(host: Writer, array: Array, flat: str, total: str) -> None:
    """Prints a digest of the bits of the whole allocation, gaps and all."""

    def add(i: str, digest: str) -> str:
        value = host.out.value(f"memref.load {flat}[{i}] : memref<?x{array.element}>")
        return host.mix(digest, value, array.element)

    host.element = "i64"
    host.out.line(f"vector.print {host.loop(total, host.number(0, 'i64'), add)} : i64")


def draw_parts(rng: Random, kinds: dict[str, float], count: int, depth: int = 0) -> Body:
    holders = {"guard", "uniform_guard", "uniform_loop", "divergent_loop", "countdown", "variable"}
    parts = []
    for _ in range(count):
        kind = weighted(rng, kinds)
        holds = rng.randint(0, 2) * (kind in holders and depth < 2)
        parts.append(Part(kind, rng.randrange(10**6), draw_parts(rng, kinds, holds, depth + 1)))
    return tuple(parts)


def draw_sizes(rng: Random, rank: int, statics: dict[str, int]) -> dict[str, int]:
    sizes = {"four": 4, "turns": rng.choice([0, 1, 2, 3]), "seed": rng.randrange(1000)}
    sizes |= {"depth": rng.choice([0, 1, 7, 8, 15, 16, 17, 33]), "span": rng.randint(1, 50)}
    sizes |= {size: rng.choice([LEAST, 6, 8, 13, 20]) for size in ("rows", "columns")}
    sizes |= statics
    room = 5000 // math.prod(max(statics.get(f"n{dim}", 1), 1) for dim in range(rank))
    for dim in rng.sample(range(rank), rank):
        if f"n{dim}" not in sizes:
            most = min(room, [0, 5000, 257, 65][rank])
            sizes[f"n{dim}"] = rng.choice([n for n in EDGES if n <= most])
            room //= max(sizes[f"n{dim}"], 1)
    sizes["reach"] = sizes["span"] + (rng.random() < 0.15)
    # Then the entries of a list are distinct.
    listed = sizes["n0"] + rng.randint(1, 9)
    return sizes | {"listed": listed + (listed % 37 == 0)}


def make_plan(rng: Random) -> Plan:
    is_product = rng.random() < 0.3
    rank = rng.choice([2, 3] if is_product else [1, 1, 2, 2, 3])
    owners = {"linear": 6, "tile": 2, "none": 1.5, "indexed": 3 * (rank == 1)}
    owner = "linear" if is_product else weighted(rng, owners)
    kinds = {"element_of": 5, "broadcast": 1, "transposed": 1, "lookup": 2, "position": 1}
    kinds |= {"table_row": 1.5, "uniform_guard": 1, "uniform_loop": 1.5, "variable": 0.7}
    kinds |= {"accumulate": 1.5 * (owner != "none")}
    if is_product:
        product = Part(rng.choice(["product", "product_in_place"]), rng.randrange(10**6))
        before, after = (draw_parts(rng, kinds, rng.randint(0, most)) for most in (1, 2))
        parts = (*before, product, *after)
    else:
        kinds |= {"stencil": 3, "gather": 1.5, "guard": 3, "divergent_loop": 1.5, "countdown": 1}
        kinds |= {"private_array": 1, "product": 0.5 * (rank > 1)}
        parts = draw_parts(rng, kinds, rng.randint(1, 4))
    shared = rng.choices(["atomic", "reduce"], k=rng.choice([0, 0, 0, 1, 1, 2]) * (not is_product))
    sample, share = draw_sizes(rng, rank, {}), rng.choice([0, 0, 0.4, 1])
    fixable = [f"n{dim}" for dim in range(rank)] + ["depth", "rows", "columns"]
    statics = {size: sample[size] for size in fixable if rng.random() < share} | {"four": 4}
    plan = Plan(
        parts,
        rng.randrange(10**6),
        rank,
        weighted(rng, ELEMENTS),
        owner,
        [rng.choice([1, 2, 3, 4]) if owner == "tile" else 1 for _ in range(rank)],
        shared or ["reduce"] * (owner == "none"),
        counts=not is_product and rng.random() < 0.15,
        stores_some=not is_product and rng.random() < 0.15,
        statics=statics,
        runs=[draw_sizes(rng, rank, statics) for _ in range(5)],
    )
    kernel, steps, length = Writer(plan), [], rng.randint(1, 7)
    for _ in range(25):
        step = draw_step(rng, weighted(rng, STEPS), plan, kernel.arrays)
        # Any other coarsening, or blocks, would leave few products to be tiled.
        spoils = step.kind in ("distribute", "stage", "early_start", "coarsen")
        spoils &= step.fields.get("axis") != "z" and all(s.kind != "block_tile" for s in steps)
        # Steps that fit anywhere would fill most schedules.
        repeats = step.kind not in ("coarsen", "stage") and any(s.kind == step.kind for s in steps)
        if (repeats or (is_product and spoils)) and rng.random() < 0.92:
            continue
        if len(steps) < length and plan.is_legal(kernel, [*steps, step]):
            steps.append(step)
    return replace(plan, body=(*parts, *steps))


def ask_oracle(cases: list[Case], options: argparse.Namespace, found: Findings) -> list[Case]:
    """Gives the cases, each with what its runs print at -O0 with no schedule."""
    plain = [replace(c, text=re.sub(r"attributes {offload.schedule.*", "", c.text)) for c in cases]
    outcome = run(["offload-run", "-O0", "-"], make_module(plain), options.timeout)
    records = outcome.out.split("end\n")[1:-1]
    if outcome.status == 0 and len(records) == sum(len(case.runs) for case in cases):
        digests = (None if "[in-bounds]" in r else list(map(int, r.split())) for r in records)
        return [replace(c, runs=[Run(r.arguments, next(digests)) for r in c.runs]) for c in cases]
    if len(cases) > 1:
        return [known for case in cases for known in ask_oracle([case], options, found)]
    found.problems[cases[0].name] = "-O0", f"with no schedule: {outcome.err[:300]}"
    return []


def spoil(case: Case) -> Case:
    """Stands for a faulty step: no thread stores its result."""
    kernel, end, rest = case.text.partition("offload.return")
    return replace(case, text=re.sub(r"memref.store \S+, %out_view.*", "", kernel) + end + rest)


def check(cases: list[Case], options: argparse.Namespace) -> Findings:
    found = Findings()
    cases = ask_oracle(cases, options, found)
    execute_builds([spoil(case) if options.spoil else case for case in cases], options, found)
    for case in cases:
        found.tally.update(re.findall(rf"#offload\.({'|'.join(STEPS)})\b", case.text))
        found.tally["runs that fault"] += sum(one.digests is None for one in case.runs)
    return found


def main() -> int:
    parser = make_parser(__doc__, count=100)
    parser.add_argument("--batch", type=int, default=20, help="cases in one module")
    parser.add_argument("--reduce", type=int, default=2, help="how many failures to reduce")
    parser.add_argument(
        "--optimize-every", type=int, default=5, metavar="N", help="also optimize every Nth case"
    )
    parser.add_argument("--spoil", action="store_true", help="plant a fault, which must be found")
    options = parser.parse_args()
    options.builds = {"-O0": 1, "-O3": 1 if on_gpu() else options.optimize_every}
    if not on_gpu():
        options.builds |= {"-O0 --emulate-gpu": 1, "-O0 --sanitize": 1}
        options.builds["-O3 --emulate-gpu"] = options.optimize_every
    tally = search("schedules", make_plan, check, options)
    rare = [step for step in STEPS if options.count >= 40 and tally[step] < options.count / 25]
    return conclude(f"{options.count} kernels", tally, [f"too few use {step}" for step in rare])


if __name__ == "__main__":
    sys.exit(main())
