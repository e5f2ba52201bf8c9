"""Random programs of stencils, in several spellings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random

from model import Printer

RULES = ("clamp", "wrap", "constant", "modulo")


@dataclass(frozen=True)
class Sweep:
    output: int
    # The fields that it reads, each with its offsets.
    terms: Sequence[tuple[int, Sequence[int]]]
    # Of "own", "position", "step", "table", "if_data", "if_position", "short_loop", "total"
    # and "if_later", which leaves elements out after the first round.
    extras: frozenset[str]
    # If it is not negative, the sweep covers only the first elements in this dimension.
    edge: int = -1


@dataclass(frozen=True)
class Program:
    rank: int
    element: str
    # "views", "guard", "flat", or one of RULES.
    spelling: str
    # "for", "while", "swap", "none" for one round, "apart" for rounds that the host parts, or
    # "branches" or "planes" for a swap by the counter's remainder.
    loop: str
    fields: int
    sweeps: Sequence[Sweep]
    # Each has the sizes, the number of rounds, and the length of the table.
    runs: Sequence[Sequence[int]]
    # Whether nothing but the sweeps sees the second field, made "before" the rounds or "in" each.
    temporary: str


def draw(rng: Random) -> Program:
    rank = rng.choice([1, 2, 2, 2, 3])
    spelling = rng.choice(["views", "views", "guard", "flat", "flat", *RULES])
    spelling = "views" if (spelling, rank) == ("flat", 1) else spelling
    loop = rng.choice(["for", "for", "while", "swap", "none", "none"])
    fields = 3 if loop == "none" else rng.choice([2, 2, 3])
    reach, sweeps = rng.choice([1, 1, 1, 2]), []
    for number in range({"swap": 1, "none": 2}.get(loop, rng.choice([2, 2, 3]))):
        output = (number + 1) % fields
        sources = [number % fields, number % fields, *(k for k in range(fields) if k != output)]
        # A single round is chained only if it reads nothing that it later overwrites.
        if loop == "none" and rng.random() < 0.85:
            sources = [k for k in sources if k <= number]
        terms = [
            (
                rng.choice(sources),
                [rng.choice([0, rng.randint(-reach, reach)]) for _ in range(rank)],
            )
            for _ in range(rng.randint(1, 4))
        ]
        terms.append((number % fields, [rng.choice([-1, 1]), *[0] * (rank - 1)]))
        chances = {"own": 0.25, "position": 0.2, "step": 0.2, "table": 0.15, "if_data": 0.15}
        chances |= {"if_position": 0.15, "short_loop": 0.15 * (spelling != "modulo")}
        extras = frozenset(name for name, chance in chances.items() if rng.random() < chance)
        sweeps.append(Sweep(output, terms, extras))
        if spelling == "views" and rank > 1 and rng.random() < 0.25:
            sweeps.append(Sweep(output, [], frozenset({"step"}), rng.randrange(rank)))
    if loop == "none" and spelling in RULES and rng.random() < 0.5:
        sweeps.append(Sweep(0, [(2, [0] * rank)], frozenset({"total"})))
    runs = []
    for _ in range(4):
        columns = rng.choice([2, 5, 9, 16, 33, 64, 67, 124, 260] if rank < 3 else [3, 9, 16, 67])
        sizes = [rng.choice([3, 6, 11, 19, 34]) for _ in range(rank - 1)]
        rounds = rng.choice([0, 1, 2, 3, 5, 8, 13, 17, 24] if rank < 3 else [1, 2, 3, 7])
        # A check under a guard fails in the kernel, which leaves its output undefined.
        missing = rng.choice([0, 0, 3]) * (spelling not in ("guard", "flat"))
        length = max(rounds - missing, 0) + (loop == "none")
        runs.append([*sizes, columns * (7 if rank == 1 else 1), rounds, length])
    element = rng.choice(["f32", "f64", "f64", "i32", "i8", "i64"])
    temporary = ""
    # A temporary holds nothing before it is written, so no thread may leave its part out.
    if spelling in RULES and loop != "swap" and rng.random() < 0.7:
        temporary = "before" if loop == "none" else rng.choice(["before", "in", "in"])
        extras = sweeps[0].extras - {"own", "if_data", "if_position"}
        if temporary == "before" and rng.random() < 0.6:
            extras |= {"if_later"}
            loop = "apart" if loop == "none" else loop
        sweeps[0] = replace(sweeps[0], extras=extras)
    if loop == "swap" and spelling != "flat":
        loop = rng.choice(["swap", "branches", "planes"])
    return Program(rank, element, spelling, loop, fields, sweeps, runs, temporary)


class Writer:
    def __init__(self, program: Program, name: str) -> None:
        self.program, self.name, self.out = program, name, Printer()
        self.element, self.is_float = program.element, program.element[0] == "f"
        self.is_flat = program.spelling == "flat"
        self.array = self.type_of(1 if self.is_flat else program.rank, program.loop == "planes")
        self.table = f"memref<?x{self.element}>"
        self.sizes = [f"%n{dim}" for dim in range(program.rank)]

    def type_of(self, rank: int, is_view: bool = False) -> str:
        layout = f", strided<[{'?, ' * (rank - 1)}1], offset: ?>" * is_view
        return f"memref<{'?x' * rank}{self.element}{layout}>"

    def number(self, value: float, type: str = "index") -> str:
        return self.out.pure(f"arith.constant {float(value) if type[0] == 'f' else value} : {type}")

    def op(self, name: str, a: str, b: str | float, type: str = "index") -> str:
        b = b if isinstance(b, str) else self.number(b, type)
        return self.out.pure(f"arith.{name} {a}, {b} : {type}")

    def both(self, tests: Sequence[str]) -> str:
        return (
            tests[0] if len(tests) == 1 else self.op("andi", tests[0], self.both(tests[1:]), "i1")
        )

    def to_element(self, index: str) -> str:
        if not self.is_float:
            return self.out.pure(f"arith.index_cast {index} : index to {self.element}")
        whole = self.out.pure(f"arith.index_cast {index} : index to i32")
        return self.out.pure(f"arith.sitofp {whole} : i32 to {self.element}")

    def mix(self, total: str, term: str) -> str:
        """The order of the terms matters, and floats stay in range."""
        if self.is_float:
            return self.op("mulf", self.op("addf", total, term, self.element), 0.53, self.element)
        return self.op("addi", self.op("muli", total, 3, self.element), term, self.element)

    @contextmanager
    def only_if(self, tests: Sequence[str]) -> Iterator[None]:
        if not tests:
            yield
            return
        with self.out.region(f"scf.if {self.both(tests)}"):
            yield

    def margins(self, sweep: Sweep, dim: int) -> tuple[int, int]:
        """How far the sweep stays from both edges."""
        offsets = [0, *(offsets[dim] for _, offsets in sweep.terms)]
        offsets += [1] * ("short_loop" in sweep.extras and dim == self.program.rank - 1)
        return (0, 0) if self.program.spelling in RULES else (-min(offsets), max(offsets))

    def read(self, field: int, at: Sequence[str], offsets: Sequence[int | str]) -> str:
        spelling, source = self.program.spelling, f"%f{field}"
        if spelling in RULES and not any(offsets):
            return self.out.value(f"memref.load {source}[{', '.join(at)}] : {self.array}")
        if spelling in ("clamp", "wrap", "constant"):
            rule = (
                f"constant({self.number(7, self.element)})" if spelling == "constant" else spelling
            )
            place = f"{source}[{', '.join(at)}] offset [{', '.join(map(str, offsets))}]"
            return self.out.value(f"offload.neighbor {place} {rule} : {self.array}")
        if self.is_flat:
            flat, pitch = "%i0", self.number(1)
            for offset, size in zip(reversed(offsets), reversed(self.sizes), strict=True):
                flat = self.op("addi", flat, self.op("muli", pitch, offset))
                pitch = self.op("muli", pitch, size)
            return self.out.value(f"memref.load {source}[{flat}] : {self.array}")
        indices = [self.op("addi", *pair) for pair in zip(at, offsets, strict=True)]
        if spelling == "modulo":
            pairs = zip(indices, self.sizes, strict=True)
            indices = [self.op("remsi", self.op("addi", index, n), n) for index, n in pairs]
        return self.out.value(f"memref.load {source}[{', '.join(indices)}] : {self.array}")

    def locate(self, sweep: Sweep) -> tuple[list[str], list[str]]:
        """The thread's position, and the tests that it is away from the edges."""
        at, tests = [f"%i{dim}" for dim in range(self.program.rank)], []
        if self.is_flat:
            rest = "%i0"
            for dim in range(self.program.rank - 1, 0, -1):
                at[dim] = self.op("remsi", rest, self.sizes[dim])
                rest = self.op("divsi", rest, self.sizes[dim])
            at[0] = rest
        for dim, size in enumerate(self.sizes):
            low, high = self.margins(sweep, dim)
            if self.program.spelling == "views":
                at[dim] = self.op("addi", at[dim], low)
            elif low or high:
                tests.append(self.op("cmpi sge,", at[dim], low))
                tests.append(self.op("cmpi slt,", at[dim], self.op("subi", size, high)))
        return at, tests

    def emit_body(self, sweep: Sweep, at: Sequence[str]) -> None:
        out, element, mine = self.out, self.element, f"%mine[] : memref<{self.element}>"
        value = (
            out.value(f"memref.load {mine}") if "own" in sweep.extras else self.number(1, element)
        )
        for field, offsets in sweep.terms:
            value = self.mix(value, self.read(field, at, offsets))
        if "short_loop" in sweep.extras:
            result, bounds = out.fresh(), [self.number(n) for n in (0, 2, 1)]
            loop = "scf.for %k = {} to {} step {}".format(*bounds)
            with out.region(f"{result} = {loop} iter_args(%sum = {value}) -> {element}"):
                term = self.read(sweep.terms[0][0], at, [*[0] * (len(at) - 1), "%k"])
                out.line(f"scf.yield {self.mix('%sum', term)} : {element}")
            value = result
        for name, index in ("position", self.op("addi", at[0], at[-1])), ("step", "%step"):
            if name in sweep.extras:
                value = self.mix(value, self.to_element(index))
        if "table" in sweep.extras:
            value = self.mix(value, out.value(f"memref.load %table[%step] : {self.table}"))
        tests = []
        if "if_data" in sweep.extras:
            tests.append(self.op("cmpf olt," if self.is_float else "cmpi slt,", value, 40, element))
        if sweep.extras & {"if_position", "if_later"}:
            test = self.op("cmpi ne,", self.op("remui", self.op("addi", at[0], at[-1]), 3), 0)
            if "if_later" in sweep.extras:
                test = self.op("ori", test, self.op("cmpi eq,", "%step", 0), "i1")
            tests.append(test)
        with self.only_if(tests):
            out.line(f"memref.store {value}, {mine}")
        if "total" in sweep.extras:
            total = self.op(
                "addi", out.value("memref.load %sum[] : memref<i64>"), self.bits(value), "i64"
            )
            out.line(f"memref.store {total}, %sum[] : memref<i64>")

    def bits(self, value: str) -> str:
        whole = f"i{self.element[1:]}"
        value = self.out.value(f"arith.bitcast {value} : {self.element} to {whole}")
        return value if whole == "i64" else self.out.value(f"arith.extui {value} : {whole} to i64")

    def output_type(self) -> str:
        return (
            self.type_of(self.program.rank, True)
            if self.program.spelling == "views"
            else self.array
        )

    def inputs(self, sweep: Sweep) -> list[int]:
        return sorted({field for field, _ in sweep.terms})

    def emit_kernel(self, number: int, sweep: Sweep) -> None:
        region = f"!offload.region<{self.output_type()[7:-1]}, #offload.linear>"
        total = "!offload.region<i64, #offload.reduce<addi>>"
        parameters = [f"%out: {region}", *(f"%f{k}: {self.array}" for k in self.inputs(sweep))]
        parameters += [
            f"%table: {self.table}",
            "%step: index",
            *(f"{n}: index" for n in self.sizes),
        ]
        ids = ", ".join(f"%i{dim}" for dim in range(1 if self.is_flat else self.program.rank))
        views = f"%mine = %out[{ids}] : {region} as memref<{self.element}>"
        if "total" in sweep.extras:
            parameters.append(f"%total: {total}")
            views += f", %sum = %total[] : {total} as memref<i64>"
        with self.out.region(f"offload.kernel @{self.name}_{number}({', '.join(parameters)})"):
            with self.out.region(f"offload.view {views}"):
                at, tests = self.locate(sweep)
                with self.only_if(tests):
                    self.emit_body(sweep, at)
            self.out.line("offload.return")

    def emit_launch(self, number: int, sweep: Sweep, fields: Sequence[str], step: str) -> None:
        target = fields[sweep.output]
        if self.program.spelling == "views":
            origin, sizes = [], []
            for dim, size in enumerate(self.sizes):
                low, high = self.margins(sweep, dim)
                origin.append(self.op("minsi", size, low))
                inside = self.op("maxsi", self.op("subi", size, low + high), 0)
                sizes.append(self.op("minsi", size, 1) if dim == sweep.edge else inside)
            box = f"[{', '.join(origin)}] [{', '.join(sizes)}] [{', '.join('1' * len(sizes))}]"
            target = self.out.value(
                f"memref.subview {target}{box} : {self.array} to {self.output_type()}"
            )
        args = [
            (target, self.output_type()),
            *((fields[k], self.array) for k in self.inputs(sweep)),
        ]
        args += [("%table", self.table), *((index, "index") for index in (step, *self.sizes))]
        args += [("%total", "memref<i64>")] * ("total" in sweep.extras)
        values, types = (", ".join(column) for column in zip(*args, strict=True))
        self.out.line(f"offload.launch @{self.name}_{number}({values}) : {types}")

    def emit_round(self, fields: Sequence[str], step: str) -> None:
        if self.program.temporary == "in":
            allocate = f"memref.alloc({', '.join(self.sizes)}) : {self.array}"
            fields = [fields[0], self.out.value(allocate), *fields[2:]]
        for number, sweep in enumerate(self.program.sweeps):
            self.emit_launch(number, sweep, fields, step)
        if self.program.temporary == "in":
            self.out.line(f"memref.dealloc {fields[1]} : {self.array}")
        if self.program.loop == "apart":
            self.out.line(f"vector.print {step} : index")

    def emit_turns(self, fields: list[str], turn: str, first: int) -> None:
        if first == len(fields) - 1:
            self.emit_round(fields[first:] + fields[:first], "%t")
            return
        with self.out.region(f"scf.if {self.op('cmpi eq,', turn, first)}"):
            self.emit_round(fields[first:] + fields[:first], "%t")
        with self.out.region("else"):
            self.emit_turns(fields, turn, first + 1)

    def plane(self, index: str) -> str:
        rank = self.program.rank
        box = f"[{index}{', 0' * rank}] [1, {', '.join(self.sizes)}] [1{', 1' * rank}]"
        types = f"{self.type_of(rank + 1)} to {self.array}"
        return self.out.value(f"memref.subview %planes{box} : {types}")

    def emit_loop(self, fields: list[str]) -> None:
        out, loop, zero, one = self.out, self.program.loop, self.number(0), self.number(1)
        header = f"scf.for %t = {zero} to %rounds step {one}"
        if loop == "none":
            self.emit_round(fields, zero)
        elif loop in ("for", "apart"):
            with out.region(header):
                self.emit_round(fields, "%t")
        elif loop == "branches":
            with out.region(header):
                self.emit_turns(fields, self.op("remsi", "%t", len(fields)), 0)
        elif loop == "planes":
            with out.region(header):
                turns = [self.op("addi", "%t", k) for k in range(len(fields))]
                self.emit_round([self.plane(self.op("remui", k, len(turns))) for k in turns], "%t")
        elif loop == "while":
            with out.region(f"%last = scf.while (%now = {zero}) : (index) -> index"):
                out.line(f"scf.condition({self.op('cmpi slt,', '%now', '%rounds')}) %now : index")
            with out.region("do"):
                out.line("^body(%t: index):")
                self.emit_round(fields, "%t")
                out.line(f"scf.yield {self.op('addi', '%t', 1)} : index")
            out.line("vector.print %last : index")
        else:
            turns, types = (
                [f"%turn{k}" for k in range(len(fields))],
                ", ".join([self.array] * len(fields)),
            )
            inits = ", ".join(
                f"{turn} = {field}" for turn, field in zip(turns, fields, strict=True)
            )
            with out.region(f"%turned:{len(fields)} = {header} iter_args({inits}) -> ({types})"):
                self.emit_round(turns, "%t")
                out.line(f"scf.yield {', '.join(turns[1:] + turns[:1])} : {types}")

    @contextmanager
    def each(self, sizes: Sequence[str]) -> Iterator[list[str]]:
        if not sizes:
            yield []
            return
        index = self.out.fresh()
        header = f"scf.for {index} = {self.number(0)} to {sizes[0]} step {self.number(1)}"
        with self.out.region(header), self.each(sizes[1:]) as rest:
            yield [index, *rest]

    def emit_fill(self, array: str, type: str, sizes: Sequence[str], seed: int) -> None:
        with self.each(sizes) as at:
            mixed = self.number(seed)
            for index in at:
                mixed = self.op("muli", self.op("addi", mixed, index), 37)
            value = self.to_element(self.op("remui", mixed, 101))
            self.out.line(f"memref.store {value}, {array}[{', '.join(at)}] : {type}")

    def emit_digest(self, array: str, sizes: Sequence[str]) -> None:
        out, cell = self.out, "%digest[] : memref<i64>"
        with self.each(sizes) as at:
            bits = self.bits(out.value(f"memref.load {array}[{', '.join(at)}] : {self.array}"))
            before = self.op("muli", out.value(f"memref.load {cell}"), 31, "i64")
            out.line(f"memref.store {self.op('addi', before, bits, 'i64')}, {cell}")
        out.line(f"vector.print {out.value(f'memref.load {cell}')} : i64")

    def emit_run(self) -> None:
        out, program, sizes = self.out, self.program, self.sizes
        if self.is_flat:
            sizes = sizes[:1]
            for size in self.sizes[1:]:
                sizes = [self.op("muli", sizes[0], size)]
        out.line(f"%table = memref.alloc(%length) : {self.table}")
        self.emit_fill("%table", self.table, ["%length"], 9)
        for cell in "%digest", "%total":
            out.line(f"{cell} = memref.alloca() : memref<i64>")
            out.line(f"memref.store {self.number(5, 'i64')}, {cell}[] : memref<i64>")
        allocate = f"memref.alloc({', '.join(sizes)}) : {self.array}"
        if program.loop == "planes":
            shape, type = [self.number(program.fields), *sizes], self.type_of(program.rank + 1)
            out.line(f"%planes = memref.alloc({', '.join(shape)}) : {type}")
            fields = [self.plane(self.number(k)) for k in range(program.fields)]
            owned = [f"%planes : {type}"]
        else:
            fields = [out.value(allocate) for _ in range(program.fields)]
            # The sizes of an argument, or of a call's result, are hidden.
            if (
                not (program.loop == "none" or program.temporary)
                and len(program.sweeps[0].terms) % 2
            ):
                call = f"func.call @{self.name}_same({{}}) : ({self.array}) -> {self.array}"
                fields = [out.value(call.format(field)) for field in fields]
            owned = [f"{field} : {self.array}" for field in fields]
        kept = [field for k, field in enumerate(fields) if k != 1 or not program.temporary]
        for seed, field in enumerate(kept):
            self.emit_fill(field, self.array, sizes, seed)
        self.emit_loop(fields)
        out.line("offload.sync")
        out.line("%error = llvm.call @offloadClearError() : () -> i32")
        for field in kept:
            self.emit_digest(field, sizes)
        out.line(f"vector.print {out.value('memref.load %total[] : memref<i64>')} : i64")
        for buffer in owned:
            out.line(f"memref.dealloc {buffer}")
        out.line(f"memref.dealloc %table : {self.table}")
        out.line("return")

    def write(self) -> str:
        for number, sweep in enumerate(self.program.sweeps):
            self.emit_kernel(number, sweep)
        with self.out.region(f"func.func @{self.name}_same(%x: {self.array}) -> {self.array}"):
            self.out.line(f"return %x : {self.array}")
        names = [*self.sizes, "%rounds", "%length"]
        parameters = ", ".join(f"{name}: index" for name in names)
        with self.out.region(f"func.func @{self.name}_run({parameters}) attributes {{no_inline}}"):
            self.emit_run()
        with self.out.region(f"func.func @{self.name}()"):
            for run in self.program.runs:
                args, types = ", ".join(map(self.number, run)), ", ".join(["index"] * len(run))
                self.out.line(f"func.call @{self.name}_run({args}) : ({types}) -> ()")
            self.out.line("return")
        return "\n".join(self.out.lines) + "\n"
