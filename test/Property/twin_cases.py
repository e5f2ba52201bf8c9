"""Makes a case of a kernel that twins.py wrote: its buffers, its launch, and what it must give."""

import argparse
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random

from batches import Case, Findings, Run, diagnostics, execute, make_driver, make_module
from fragments import weighted
from harness import make_parser, on_gpu, run
from kernel_parts import LAYOUTS, Array, Part
from machine import Fault, OutOfBounds, Unspecified
from model import Body, Printer, Var
from schedules import lay_out
from twins import LIBRARY, Buffer, Twin, Value, count_bits

BYTES = "memref<?xi8>"
# Gives an element's first value from the host's sizes and its place in the buffer, or in the
# allocation if the buffer's rank is not 1.
Fill = Callable[[Callable[[str], Value], Value], Value]


def noise(place: Value, seed: Value) -> Value:
    """An index below 65,521 that looks random."""
    return (place * (place + 40_503) + seed * 977) % 65_521 * 30_011 % 65_521


def small_numbers(element: str) -> Fill:
    def fill(get: Callable[[str], Value], place: Value) -> Value:
        return (noise(place, get("seed")) % 101 - 50).to(element)

    return fill


@dataclass(frozen=True)
class TwinCase(Case):
    excuses: Sequence[str] = ()


class Writer:
    """Writes a kernel part by part. A part is a method that changes a running i32."""

    def __init__(self, seed: int, statics: dict[str, int]) -> None:
        self.rng, self.statics, self.twin = Random(seed), statics, Twin("k")
        self.arrays: dict[Array, Fill] = {}
        self.scalars: list[str] = []
        # What precedes the kernel, follows its parameters, and follows its launch's arguments.
        self.functions, self.attributes = "", ""
        self.launch: Callable[[Callable[[str], Value]], str] = lambda _: ""
        self.tags: set[str] = set()
        # Parts of the messages with which the compiler may refuse it.
        self.excuses: set[str] = set()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def add(
        self, name: str, element: str, shape: Sequence[str], strategy: str = "", **more: object
    ) -> Buffer:
        """A parameter. It may be given a `layout` and a `fill`."""
        layout = more.get("layout") or (weighted(self.rng, LAYOUTS) if shape else "dense")
        spelling = "".join(f"{self.statics.get(size, '?')}x" for size in shape) + element
        if layout != "dense":
            strides = ["?"] * (len(shape) - 1) + ["1" if layout == "rows" else "?"]
            spelling += f", strided<[{', '.join(strides)}], offset: ?>"
        array = Array(name, element, tuple(shape), layout, spelling, strategy)
        self.arrays[array] = more.get("fill") or small_numbers(element)
        strides = [f"{name}_stride{dim}" for dim in range(len(shape))]
        return Buffer(
            self.twin, f"%{name}", array.memref, element, name, f"{name}_offset", shape, strides
        )

    def schedule(self, steps: Sequence[str]) -> None:
        self.tags |= {"scheduled", *(step.partition("<")[0] for step in steps)}
        self.excuses.add("[schedule]")
        listed = ", ".join(f"#offload.{step}" for step in steps)
        self.attributes += (
            f" attributes {{offload.schedule = #offload.schedule<{{any = [{listed}]}}>}}"
        )

    def find(self, buffer: Buffer) -> Array:
        return next(array for array in self.arrays if array.name == buffer.data)

    def scalar(self, name: str) -> Value:
        if name in self.statics:
            return self.twin.number(self.statics[name])
        self.scalars += [name] * (name not in self.scalars)
        return Value(self.twin, f"%{name}", name, "index")

    @contextmanager
    def view(self, region: Buffer, type: str = "", ids: Sequence[Value] = ()) -> Iterator[Buffer]:
        """Binds `ids`. Gives the whole region under the view's name and type."""
        name, type = self.twin.out.fresh(), type or region.type
        at = f"{region.mlir}[{', '.join(i.mlir for i in ids)}]"
        with self.twin.out.region(
            f"offload.view {name} = {at} : {self.find(region).type} as {type}"
        ):
            yield replace(region, mlir=name, type=type)

    def block(self, body: Body, value: Value) -> Value:
        saved = self.rng
        for part in body:
            self.rng = Random(part.seed)
            self.tags.add(part.kind)
            value = getattr(self, part.kind)(value, part.inside)
        self.rng = saved
        return value

    def case(self, name: str, runs: Sequence[dict[str, int]]) -> Case | None:
        """Runs the model, and leaves out the runs that have no exact result."""
        rows = [dict(sizes) for sizes in runs]
        for row in rows:
            for array in self.arrays:
                row |= lay_out(array, row)
        keys, host = list(rows[0]), Twin("h")

        def drive(out: Printer) -> list[str]:
            host.out, host.python = out, []
            self.write_host(host, name)
            return []

        make_driver(name, list(map(Var, keys)), [], drive)
        model = dict(LIBRARY | self.library())
        exec(f"def model({', '.join(keys)}):\n " + "\n ".join(host.python), model)
        kept, results, fault = [], [], ""
        for sizes, row in zip(runs, rows, strict=True):
            try:
                results.append(Run(sizes, model["model"](**row)))
            except OutOfBounds:
                results.append(Run(sizes, None))
            except Fault as error:
                fault = f"{error} with {sizes}"
            except (Unspecified, ZeroDivisionError):
                continue
            kept.append(Run(row, None))
        parameters = [f"%{array.name}: {array.type}" for array in self.arrays]
        parameters += [f"%{scalar}: index" for scalar in self.scalars]
        header = f"offload.kernel private @{name}_kernel({', '.join(parameters)}){self.attributes}"
        lines = [self.functions + header + " {", *self.twin.out.lines, "  offload.return\n}\n"]
        text = "\n".join(lines) + make_driver(name, list(map(Var, keys)), kept, drive)
        text = text.replace("@own_", f"@{name}_")
        return (
            TwinCase(name, text, results, fault, " ".join(self.tags), [*self.excuses])
            if kept
            else None
        )

    def library(self) -> dict[str, object]:
        """Further functions for the model."""
        return {}

    def write_host(self, host: Twin, name: str) -> None:
        def get(key: str) -> Value:
            if key in self.statics:
                return host.number(self.statics[key])
            return Value(host, host.out.names[Var(key)], key, "index")

        made = [self.allocate(host, array, get) for array in self.arrays]
        operands = [buffer for _, buffer in made] + [get(key).mlir for key in self.scalars]
        types = [array.memref for array in self.arrays] + ["index"] * len(self.scalars)
        call = f"@{name}_kernel({', '.join(operands)}){self.launch(get)}"
        host.out.line(f"offload.launch {call} : {', '.join(types)}")
        host.python += self.twin.python
        digests = []
        for array, (flat, _) in zip(self.arrays, made, strict=True):
            if array.strategy:
                # It covers the gaps too, which must keep their values.
                bounds = [host.number(0), get(f"{array.name}_total"), host.number(1)]
                digests += host.loop(
                    bounds,
                    [host.number(0, "i32")],
                    lambda k, digest, flat=flat: [digest * 31 + flat.load(k).word()],
                )
                host.out.line(f"vector.print {digests[-1].mlir} : i32")
        host.say(f"return [{', '.join(digest.python for digest in digests)}]")

    def allocate(self, host: Twin, array: Array, get: Callable[[str], Value]) -> tuple[Buffer, str]:
        """Gives the whole allocation, and the buffer within it."""
        out, type, width = host.out, f"memref<?x{array.element}>", count_bits(array.element) // 8
        total, shift = get(f"{array.name}_total"), get(f"{array.name}_shift") * width
        raw = out.value(
            f"memref.alloc({(total * width + shift).mlir}) {{alignment = 16}} : {BYTES}"
        )
        name = out.value(f"memref.view {raw}[{shift.mlir}][{total.mlir}] : {BYTES} to {type}")
        flat = Buffer(host, name, type, array.element, array.name, "0", [total.python], ["1"])
        host.say(f"{array.name} = [0] * {total.python}")
        offset, rank = get(f"{array.name}_offset"), len(array.shape)

        def fill(k: Value) -> None:
            place = k
            if rank == 1 and array.layout != "dense":
                place = (k - offset).op("maxsi", 0) // get(f"{array.name}_stride0")
            flat.store(self.arrays[array](get, place), k)

        host.repeat(total, fill)
        shape = [self.statics.get(size) for size in array.shape]
        sizes = [self.statics.get(size, get(size).mlir) for size in array.shape]
        strides = [get(f"{array.name}_stride{dim}").mlir for dim in range(rank)]
        for dim in range(rank):
            if array.layout == "dense" and None not in shape[dim + 1 :]:
                strides[dim] = math.prod(shape[dim + 1 :])
            elif array.layout == "rows" and dim == rank - 1:
                strides[dim] = 1
        buffer = out.value(
            f"memref.reinterpret_cast {name} to"
            f" offset: [{0 if array.layout == 'dense' else offset.mlir}],"
            f" sizes: [{', '.join(map(str, sizes))}], strides: [{', '.join(map(str, strides))}]"
            f" : {type} to {array.memref}"
        )
        return flat, buffer


def draw_parts(
    rng: Random, kinds: dict[str, float], holders: set[str], count: int, depth: int = 0
) -> Body:
    parts = []
    for _ in range(count):
        kind = weighted(rng, kinds)
        holds = rng.randint(1, 2) * (kind in holders and depth < 2)
        inside = draw_parts(rng, kinds, holders, holds, depth + 1)
        parts.append(Part(kind, rng.randrange(10**6), inside))
    return tuple(parts)


# Each build's flags, and N if it takes every Nth case. Schedules begin at -O2.
BUILDS = {"-O3 --emulate-gpu": 1, "-O0": 2, "-O3": 3, "-O0 --sanitize": 3}
BUILDS |= {"-O3 --runtime=omptarget": 6, "--target=sm_90": 6, "--target=gfx90a": 6}


def parse_options(description: str | None) -> argparse.Namespace:
    parser = make_parser(description, count=100)
    parser.add_argument("--batch", type=int, default=10, help="cases in one module")
    parser.add_argument("--reduce", type=int, default=2, help="how many failures to reduce")
    parser.add_argument("--long", action="store_true", help="larger sizes, and every build of each")
    parser.add_argument("--build", action="append", metavar="FLAGS", help="only these builds")
    parser.add_argument("--omptarget", action="store_true", help="also run on that runtime")
    options = parser.parse_args()
    builds = {flags: 1 if options.long else every for flags, every in BUILDS.items()}
    builds = {f: n for f, n in builds.items() if options.omptarget or "omptarget" not in f}
    if on_gpu():
        builds = {"-O3": 1, "-O0": 4} | {flags: 4 for flags in builds if "omptarget" in flags}
    options.builds = dict.fromkeys(options.build, 1) if options.build else builds
    return options


def compile_only(
    cases: Sequence[Case], flags: str, options: argparse.Namespace, found: Findings
) -> None:
    command = ["offload-compile", *flags.split(), "--emit=llvm", "-", "-o", os.devnull]
    outcome = run(command, make_module(cases), options.timeout) if cases else None
    if outcome is None or outcome.status == 0:
        return
    if len(cases) > 1:
        for case in cases:
            compile_only([case], flags, options, found)
        return
    errors = [message for _, message in diagnostics(cases, outcome.err, "error")]
    if not (errors and "[in-bounds]" in errors[0] and can_fail(cases[0])):
        ending = f"status {outcome.status}: {outcome.err[:300]}"
        problem = f"it is refused: {errors[0]}" if errors else f"the compiler ends with {ending}"
        found.problems.setdefault(cases[0].name, (flags, problem))


def can_fail(case: Case) -> bool:
    return any(one.digests is None for one in case.runs)


def check(cases: list[TwinCase], options: argparse.Namespace) -> Findings:
    found, refused = Findings(), set()
    if faulty := [case for case in cases if case.fault]:
        command = ["offload-opt", "--offload-prepare-kernels", "--offload-check-kernels"]
        errors = run([*command, "-o", os.devnull], make_module(faulty), options.timeout).err
        said = {case.name: text for case, text in diagnostics(faulty, errors, "error")}
        for case in faulty:
            found.tally["rightly refused"] += 1
            if "[workgroup]" not in said.get(case.name, ""):
                found.problems[case.name] = (
                    "-O0",
                    f"{case.fault}, but: {errors[:200] or 'accepted'}",
                )
    cases = [case for case in cases if not case.fault]
    for turn, (flags, every) in enumerate(options.builds.items()):
        # That runtime has no error handler, so a fault would end the batch.
        usable = [case for case in cases if "omptarget" not in flags or not can_fail(case)]
        share = [case for case in usable[turn % every :: every] if case.name not in refused]
        (compile_only if "--target" in flags else execute)(share, flags, options, found)
        for case in share:
            _, problem = found.problems.get(case.name, ("", ""))
            if problem.startswith("it is refused") and any(e in problem for e in case.excuses):
                del found.problems[case.name]
                refused.add(case.name)
    for case in cases:
        found.tally.update(["refused"] if case.name in refused else case.kind.split())
        found.tally["runs that fault"] += sum(one.digests is None for one in case.runs)
    return found


def find_doubts(tally: Counter[str], options: argparse.Namespace) -> list[str]:
    return ["too many kernels are refused"] * (tally["refused"] > 4 + options.count / 4)
