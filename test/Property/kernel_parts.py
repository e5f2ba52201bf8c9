"""The parts of the random kernels that schedules.py tries, and their text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from fragments import weighted
from model import Body, Node, Printer

if TYPE_CHECKING:
    from schedules import Plan

ELEMENTS = {"i32": 5, "f32": 5, "i8": 1, "i16": 1, "i64": 1, "f16": 1, "f64": 2}
LAYOUTS = {"dense": 5, "rows": 3, "strided": 1}
# A table has at least this many rows and columns.
LEAST = 5


def count_bytes(element: str) -> int:
    return int(element[1:]) // 8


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
