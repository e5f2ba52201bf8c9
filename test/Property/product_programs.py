"""Random sums of products, as kernels with a schedule, and what they must print."""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from operator import mul
from random import Random

Shape = tuple[list[int], list[int]]

SUMS = {"f16": "f32", "bf16": "f32", "f32": "f32", "f64": "f64", "i32": "i32"}
WIDTHS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64, "i32": 32}


@dataclass(frozen=True)
class Factor:
    """How a factor lies in its input, which is a part of one flat buffer."""

    seed: int
    # "terms": its terms are neighbours. "axis": its rows or columns are. "window": as in a
    # convolution, the two indices add up.
    order: str
    # "matrix", "flat", or "gathered" from rows in another order.
    spelling: str
    start: int
    gap: int
    is_doubled: bool
    is_batched: bool


@dataclass(frozen=True)
class Program:
    element: str
    # Columns, rows and batches.
    extents: tuple[int, int, int]
    # The trips of each loop, outermost first.
    loops: tuple[int, ...]
    factors: tuple[Factor, Factor]
    is_static: bool
    is_open: bool
    # "constant", "carried" from the output's element, or "in place".
    first: str
    # "none", "bias" and a ReLU, or a store to one "triangle".
    ending: str
    steps: str

    @property
    def terms(self) -> int:
        return math.prod(self.loops)

    def get_strides(self, axis: int) -> tuple[int, int, int]:
        """Those of a factor's batch, of its row or column, and of its term."""
        factor, extent = self.factors[axis], self.extents[axis]
        pitch = (self.terms if factor.order == "terms" else extent) + factor.gap
        own, term = {"terms": (pitch, 1), "axis": (1, pitch), "window": (2, 1)}[factor.order]
        whole = own * extent + term * self.terms
        return -(-whole // 8) * 8 * factor.is_batched, own, term

    def count_elements(self, axis: int) -> int:
        batch, own, term = self.get_strides(axis)
        last = batch * self.extents[2] + own * self.extents[axis] + term * self.terms
        return self.factors[axis].start + last


def draw_steps(random: Random, element: str, is_open: bool) -> str:
    units = ["lanes"]
    if is_open and element != "i32":
        units += ["mma"] * 3 + ["wgmma"] * 3 * (WIDTHS[element] == 16)
    unit = random.choice(units)
    while True:
        rows, columns = random.choice([8, 16, 32, 64, 128]), random.choice([16, 32, 64, 128, 256])
        warps = rows // 16 if unit == "wgmma" else random.choice([1, 2, 4, 8])
        least = {"lanes": (8, 32), "mma": (16, 16), "wgmma": (64, 64)}[unit]
        stages = random.randint(3 if unit == "wgmma" else 2, 4)
        sums = rows * columns * WIDTHS[SUMS[element]] // 32
        memory = max(stages * (rows + columns) * 128, 5 * sums)
        is_shared_out = 256 * warps <= rows * columns and sums <= 4096 * warps
        if rows >= least[0] and columns >= least[1] and memory <= 200_000 and is_shared_out:
            break
    splits = random.choice([1, 1, 3, 16]) if is_open else 1
    sizes = f"rows = {rows}, columns = {columns}, warps = {warps}, stages = {stages}"
    early = ", #offload.early_start" * random.randint(0, 1)
    return f"#offload.product<unit = {unit}, {sizes}, splits = {splits}>{early}"


def draw(random: Random) -> Program:
    element = random.choice(["f16", "f16", "bf16", "f32", "f32", "f64", "i32"])
    is_open = element == "i32" or random.random() < (0.5 if element == "f32" else 0.9)
    is_static = random.random() < 0.5
    # Wide copies need round sizes.
    unit = random.choice([1, 8, 8])
    extents = [unit * random.randint(1, 150 // unit) for _ in range(2)]
    extents[random.randrange(2)] = unit * random.randint(1, 40 // unit)
    length = random.choice([40, 200, 700] if is_open else [20, 70])
    inner = random.choice([(), (), (), (8,), (3, 3), (2, 16)])
    outer = random.randint(1, length // unit) * unit // math.prod(inner)

    def draw_factor() -> Factor:
        return Factor(
            seed=random.randrange(100),
            order=random.choice(["terms", "terms", "axis", "axis", "window"]),
            spelling=random.choice(["matrix", "matrix", "flat", "flat", "gathered"]),
            start=random.choice([0, 0, 0, 8, 1]),
            gap=random.choice([0, 0, 0, 8, 3]),
            is_doubled=random.random() < 0.1,
            is_batched=random.random() < 0.7,
        )

    return Program(
        element,
        (max(extents[0], 2), max(extents[1], 2), random.choice([1, 1, 2])),
        (max(outer, 2) if is_static or random.random() > 0.06 else 0, *inner),
        (draw_factor(), draw_factor()),
        is_static=is_static,
        is_open=is_open,
        first=random.choice(["constant", "carried", "in place"]) if is_open else "constant",
        ending=random.choice(["none", "none", "bias", "triangle"]),
        steps=draw_steps(random, element, is_open),
    )


# What it must print


def to_single(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def rounds(program: Program) -> bool:
    """Whether its factors are no integers, so that the order of the terms shows."""
    return not program.is_open and program.element == "f32"


def get_factors(program: Program, axis: int, batch: int) -> list[list[float]]:
    factor, (stride, own, term) = program.factors[axis], program.get_strides(axis)
    extent = program.extents[axis]

    def get(index: int, k: int) -> float:
        if factor.spelling == "gathered":
            index = (index * 7 + 3) % extent
        place = factor.start + batch * stride + index * own + k * term
        value = (place * place // 3 + place * 5 + factor.seed) % 11 - 5
        return (to_single(value / 7) if rounds(program) else value) * (1 + factor.is_doubled)

    return [[get(index, k) for k in range(program.terms)] for index in range(extent)]


def compute(program: Program) -> Iterator[float]:
    for batch in range(program.extents[2]):
        columns, rows = (get_factors(program, axis, batch) for axis in (0, 1))
        for (i, row), (j, column) in product(enumerate(rows), enumerate(columns)):
            old = ((batch * len(rows) + i) * len(columns) + j) % 13
            total = 3.0 if program.first == "constant" else old
            if rounds(program):
                for term in map(mul, row, column):
                    total = to_single(total + to_single(term))
            else:
                total += sum(map(mul, row, column))
            if program.ending == "bias":
                total = max(to_single(total + j % 13), 0)
            is_kept = program.ending != "triangle" or j <= i or program.first == "in place"
            yield total if is_kept else old


def find_digest(program: Program) -> int:
    digest = 0
    for value in compute(program):
        digest = (digest * 31 + int(value * (2**32 if rounds(program) else 1))) % 2**64
    return digest - 2**64 * (digest >= 2**63)


# Its text


class Writer:
    def __init__(self, program: Program) -> None:
        self.program, self.sum = program, SUMS[program.element]
        self.lines: list[str] = []
        self.kind = "i" if self.sum == "i32" else "f"
        columns, rows, batches = program.extents
        shape = f"{batches}x{rows}x{columns}" if program.is_static else "?x?x?"
        self.output = f"memref<{shape}x{self.sum}>"
        self.region = f"!offload.region<{shape}x{self.sum}, #offload.linear>"
        self.numbers: list[int] = []

    def value(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def index(self, number: int) -> str:
        return self.value(f"arith.constant {number} : index")

    def size(self, number: int) -> str:
        """A number that the kernel knows only if the program is static."""
        if self.program.is_static or number == 1:
            return self.index(number)
        self.numbers.append(number)
        return f"%n{len(self.numbers) - 1}"

    def number(self, number: int, type: str) -> str:
        return self.value(f"arith.constant {number}{'.0' * (type != 'i32')} : {type}")

    def combine(self, start: str, *terms: tuple[str, str]) -> str:
        for index, factor in terms:
            scaled = self.value(f"arith.muli {index}, {factor} : index")
            start = self.value(f"arith.addi {start}, {scaled} : index")
        return start

    def get_shape(self, axis: int) -> Shape:
        """The sizes and strides of the view that the kernel takes."""
        program, factor = self.program, self.program.factors[axis]
        if factor.spelling == "flat" or factor.order == "window":
            return [program.count_elements(axis) - factor.start], [1]
        batch, own, term = program.get_strides(axis)
        dims = [(program.extents[axis], own), (program.terms, term)]
        dims = [(program.extents[2], batch)] * factor.is_batched + (
            dims if factor.order == "terms" else dims[::-1]
        )
        return [size for size, _ in dims], [max(stride, 1) for _, stride in dims]

    def get_type(self, axis: int) -> str:
        sizes, strides = (list(map(str, each)) for each in self.get_shape(axis))
        offset = str(self.program.factors[axis].start)
        if not self.program.is_static:
            sizes, strides, offset = ["?"] * len(sizes), ["?"] * (len(sizes) - 1) + ["1"], "?"
        layout = f"strided<[{', '.join(strides)}], offset: {offset}>"
        return f"memref<{'x'.join(sizes)}x{self.program.element}, {layout}>"

    def write_factor(self, axis: int, k: str) -> str:
        program, factor, own = self.program, self.program.factors[axis], ["%j", "%i"][axis]
        if factor.spelling == "gathered":
            mixed = self.combine(self.index(3), (own, self.index(7)))
            own = self.value(f"arith.remui {mixed}, {self.index(program.extents[axis])} : index")
        at = ["%b"] * factor.is_batched + ([own, k] if factor.order == "terms" else [k, own])
        if len(self.get_shape(axis)[0]) == 1:
            strides = map(self.size, program.get_strides(axis))
            at = [self.combine(self.index(0), *zip(["%b", own, k], strides, strict=True))]
        value = self.value(f"memref.load %in{axis}[{', '.join(at)}] : {self.get_type(axis)}")
        if factor.is_doubled:
            value = self.value(f"arith.add{self.kind} {value}, {value} : {program.element}")
        if program.element != self.sum:
            value = self.value(f"arith.extf {value} : {program.element} to {self.sum}")
        return value

    def write_loops(self, loops: tuple[int, ...], k: str, total: str) -> str:
        """Without a `total`, the sum is in the output."""
        mine = f"%mine[] : memref<{self.sum}>"
        if not loops:
            column, row = self.write_factor(0, k), self.write_factor(1, k)
            term = self.value(f"arith.mul{self.kind} {row}, {column} : {self.sum}")
            flags = " fastmath<reassoc>" * (self.program.is_open and self.kind == "f")
            before = total or self.value(f"memref.load {mine}")
            after = self.value(f"arith.add{self.kind} {before}, {term}{flags} : {self.sum}")
            self.lines += [] if total else [f"memref.store {after}, {mine}"]
            return after
        depth, trips = len(loops), self.size(loops[0]) if k == "%c0" else self.index(loops[0])
        head = f"scf.for %k{depth} = %c0 to {trips} step %c1"
        carried = f"%r{depth} = {head} iter_args(%s{depth} = {total}) -> {self.sum}"
        self.lines.append((carried if total else head) + " {")
        k = self.combine(f"%k{depth}", (k, trips))
        after = self.write_loops(loops[1:], k, total and f"%s{depth}")
        self.lines += [f"scf.yield {after} : {self.sum}"] * bool(total) + ["}"]
        return f"%r{depth}"

    def write_body(self) -> None:
        program, mine = self.program, f"%mine[] : memref<{self.sum}>"
        first = ""
        if program.first != "in place":
            is_constant = program.first == "constant"
            first = self.number(3, self.sum) if is_constant else self.value(f"memref.load {mine}")
        total = self.write_loops(program.loops, "%c0", first)
        total = total if first else self.value(f"memref.load {mine}")
        if program.ending == "bias":
            bias = self.value(f"memref.load %bias[%j] : memref<?x{self.sum}>")
            total = self.value(f"arith.add{self.kind} {total}, {bias} : {self.sum}")
            name = "maxsi" if self.kind == "i" else "maximumf"
            total = self.value(f"arith.{name} {total}, {self.number(0, self.sum)} : {self.sum}")
        store = f"memref.store {total}, {mine}"
        if program.ending == "triangle":
            store = f"scf.if {self.value('arith.cmpi sle, %j, %i : index')} {{ {store} }}"
        self.lines.append(store)

    def write_buffer(self, count: int, type: str, formula: str, divisor: int = 1) -> str:
        """`formula` of `p` gives each element."""
        buffer = self.value(f"memref.alloc() {{alignment = 64}} : memref<{count}x{type}>")
        self.lines.append(f"scf.for %p = %c0 to {self.index(count)} step %c1 {{")
        square = self.value("arith.muli %p, %p : index")
        value = self.value(f"affine.apply affine_map<(p, square) -> ({formula})>(%p, {square})")
        value = self.value(f"arith.index_cast {value} : index to i32")
        if type != "i32":
            value = self.value(f"arith.sitofp {value} : i32 to {type}")
            value = self.value(f"arith.divf {value}, {self.number(divisor, type)} : {type}")
        self.lines += [f"memref.store {value}, {buffer}[%p] : memref<{count}x{type}>", "}"]
        return buffer

    def write_view(self, buffer: str, whole: str, start: int, shape: Shape, to: str) -> str:
        sizes, strides = shape
        element = whole.split("x")[-1]
        layout = f"strided<{strides}, offset: {start}>"
        exact = f"memref<{'x'.join(map(str, sizes))}x{element}, {layout}>"
        parts = f"offset: [{start}], sizes: {sizes}, strides: {strides}"
        view = self.value(
            f"memref.reinterpret_cast {buffer} to {parts} : memref<{whole}> to {exact}"
        )
        return self.value(f"memref.cast {view} : {exact} to {to}")

    def write_main(self) -> None:
        program, arguments = self.program, []
        for axis, factor in enumerate(program.factors):
            count = program.count_elements(axis)
            formula = f"(square floordiv 3 + p * 5 + {factor.seed}) mod 11 - 5"
            buffer = self.write_buffer(count, program.element, formula, 7 if rounds(program) else 1)
            whole, shape = f"{count}x{program.element}", self.get_shape(axis)
            arguments.append(
                self.write_view(buffer, whole, factor.start, shape, self.get_type(axis))
            )
        columns, rows, batches = program.extents
        count = columns * rows * batches
        bias, flat = (self.write_buffer(each, self.sum, "p mod 13") for each in (columns, count))
        types = f"memref<{columns}x{self.sum}> to memref<?x{self.sum}>"
        arguments.append(self.value(f"memref.cast {bias} : {types}"))
        shape = [batches, rows, columns], [rows * columns, columns, 1]
        arguments.append(self.write_view(flat, f"{count}x{self.sum}", 0, shape, self.output))
        arguments += [
            self.value(f"func.call @hide({self.index(n)}) : (index) -> index") for n in self.numbers
        ]
        types = ", ".join([*self.get_inputs(), self.output, *["index"] * len(self.numbers)])
        self.lines.append(f"offload.launch @product({', '.join(arguments)}) : {types}")
        zero, end = self.value("arith.constant 0 : i64"), self.index(count)
        self.lines.append(
            f"%digest = scf.for %p = %c0 to {end} step %c1 iter_args(%d = {zero}) -> i64 {{"
        )
        value = self.value(f"memref.load {flat}[%p] : memref<{count}x{self.sum}>")
        if rounds(program):
            value = self.value(f"arith.mulf {value}, {self.number(2**32, 'f32')} : f32")
        value = self.value(
            f"arith.{'extsi' if self.kind == 'i' else 'fptosi'} {value} : {self.sum} to i64"
        )
        scaled = self.value(f"arith.muli %d, {self.value('arith.constant 31 : i64')} : i64")
        self.lines += [f"scf.yield {self.value(f'arith.addi {scaled}, {value} : i64')} : i64", "}"]
        self.lines.append("vector.print %digest : i64")

    def get_inputs(self) -> list[str]:
        return [self.get_type(0), self.get_type(1), f"memref<?x{self.sum}>"]

    def write(self) -> str:
        start = ["%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index"]
        self.write_body()
        body, self.lines = self.lines, []
        self.write_main()
        names = ["%in0", "%in1", "%bias", "%out", *(f"%n{n}" for n in range(len(self.numbers)))]
        types = [*self.get_inputs(), self.region, *["index"] * len(self.numbers)]
        parameters = ", ".join(f"{name}: {type}" for name, type in zip(names, types, strict=True))
        schedule = f"offload.schedule = #offload.schedule<{{gpu = [{self.program.steps}]}}>"
        return "\n".join(
            [
                f"offload.kernel @product({parameters}) attributes {{{schedule}}} {{",
                *start,
                f"offload.view %mine = %out[%b, %i, %j] : {self.region} as memref<{self.sum}> {{",
                *body,
                "}\noffload.return\n}",
                "func.func private @hide(%n: index) -> index attributes {no_inline} {",
                "return %n : index\n}",
                "func.func @main() {",
                *start,
                *self.lines,
                "return\n}\n",
            ]
        )
