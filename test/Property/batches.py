"""Runs many cases in one module, compares each with what it must print, and reduces failures."""

import argparse
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from random import Random
from typing import Protocol

from harness import in_parallel, make_parser, on_gpu, run, save
from model import Body, Const, Expr, For, If, Load, Printer, Var, While, cast, sites, walk

# An error handler lets one process go on to the next run. Flushing shows where a crash was.
PRELUDE = """\
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @offloadSetErrorHandler(!llvm.ptr, !llvm.ptr)
llvm.func @offloadClearError() -> i32
llvm.func @on_error(%kind: i32, %where: !llvm.ptr, %message: !llvm.ptr, %data: !llvm.ptr) {
  %0 = llvm.call @puts(%message) : (!llvm.ptr) -> i32
  llvm.return
}
func.func private @make(%size: index) -> memref<?xi32> attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc(%size) : memref<?xi32>
  scf.for %i = %c0 to %size step %c1 {
    %0 = affine.apply affine_map<(i) -> ((i * 37 + 11) mod 101 - 5)>(%i)
    %1 = arith.index_cast %0 : index to i32
    memref.store %1, %m[%i] : memref<?xi32>
  }
  return %m : memref<?xi32>
}
func.func private @show(%m: memref<?xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %size = memref.dim %m, %c0 : memref<?xi32>
  %digest = scf.for %i = %c0 to %size step %c1 iter_args(%total = %zero) -> i32 {
    %0 = memref.load %m[%i] : memref<?xi32>
    %1 = arith.muli %total, %factor : i32
    %2 = arith.addi %0, %1 : i32
    scf.yield %2 : i32
  }
  vector.print %digest : i32
  return
}
func.func private @end_run() attributes {no_inline} {
  offload.sync
  %kind = llvm.call @offloadClearError() : () -> i32
  vector.print str "end\\n"
  %all = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  return
}
func.func @main() {
  %handler = llvm.mlir.addressof @on_error : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.call @offloadSetErrorHandler(%handler, %null) : (!llvm.ptr, !llvm.ptr) -> ()
  func.call @end_run() : () -> ()
"""


@dataclass(frozen=True)
class Run:
    arguments: dict[str, int]
    # What it prints, or None if it must fail.
    digests: list[int] | None
    may_fail: bool = False


@dataclass(frozen=True)
class Case:
    """Its text defines a function of its name, which makes the runs."""

    name: str
    text: str
    runs: Sequence[Run]
    # Why the compiler must refuse it, if it must.
    fault: str = ""
    kind: str = ""


class Plan(Protocol):
    """A frozen dataclass, from which a case follows with any `body`, unless no run has a result."""

    body: Body

    def case(self, name: str) -> Case | None: ...


@dataclass
class Findings:
    # For the name of each case that failed, the flags of the build, and what went wrong.
    problems: dict[str, tuple[str, str]] = field(default_factory=dict)
    tally: Counter[str] = field(default_factory=Counter)


Check = Callable[[list[Case], argparse.Namespace], Findings]


# Printing


def signature(parameters: Sequence[Var]) -> str:
    return ", ".join(f"%{parameter.name}: {parameter.type}" for parameter in parameters)


def make_buffer(out: Printer, buffer: Var, shape: Sequence[Expr]) -> str:
    """Defines `buffer`, and gives the flat memref for @show. A shape of rank 3 must be static."""
    size = math.prod(shape[1:], start=shape[0]).emit(out)
    flat = out.value(f"func.call @make({size}) : (index) -> memref<?xi32>")
    statics = buffer.type.removeprefix("memref<").split("x")[:-1]
    sizes = [n.emit(out) if s == "?" else s for n, s in zip(shape, statics, strict=True)]
    strides = [*sizes[1:], "1"]
    if len(shape) == 3:
        strides[0] = str(int(sizes[1]) * int(sizes[2]))
    out.names[buffer] = out.value(
        f"memref.reinterpret_cast {flat} to offset: [0], sizes: [{', '.join(sizes)}],"
        f" strides: [{', '.join(strides)}] : memref<?xi32> to {buffer.type}"
    )
    return flat


def make_driver(
    name: str,
    scalars: Sequence[Var],
    runs: Sequence[Run],
    act: Callable[[Printer], Sequence[str]],
    hidden: bool = True,
) -> str:
    """Calls `act` for the code of a run, and shows the buffers that it returns.

    Hidden arguments come from a table, so that further runs cost the compiler nothing.
    """
    out, table = Printer(), f"memref<{len(runs)}x{len(scalars)}xi64>"
    rows = [[one.arguments[scalar.name] for scalar in scalars] for one in runs]

    def perform(values: Sequence[Expr]) -> None:
        for scalar, value in zip(scalars, values, strict=True):
            out.names[scalar] = cast(value, scalar.type).emit(out)
        for flat in act(out):
            out.line(f"func.call @show({flat}) : (memref<?xi32>) -> ()")
        out.line("func.call @end_run() : () -> ()")

    if hidden:
        source, row = Var("rows", table), Var("row")
        out.names[source] = out.value(f"memref.get_global @{name}_rows : {table}")
        first, end, step = (Const(number).emit(out) for number in (0, len(runs), 1))
        with out.region(f"scf.for %row = {first} to {end} step {step}", {row: "%row"}):
            perform([Load(source, (row, Const(i)), type="i64") for i in range(len(scalars))])
    else:
        for numbers in rows:
            perform([Const(n, scalar.type) for n, scalar in zip(numbers, scalars, strict=True)])
    lines = [f"// Each row is {', '.join(scalar.name for scalar in scalars)}."] * hidden
    lines += [f"memref.global @{name}_rows : {table} = dense<{rows}>"] * hidden
    lines += [f"func.func @{name}() attributes {{no_inline}} {{", *out.lines, "  return\n}\n"]
    return "\n".join(lines)


def make_module(cases: Sequence[Case], flags: str = "") -> str:
    calls = "".join(f"  func.call @{case.name}() : () -> ()\n" for case in cases)
    prelude = PRELUDE
    if "omptarget" in flags:  # That runtime has no error handler.
        prelude = re.sub(r".*@offload(SetErrorHandler|ClearError).*\n", "", prelude)
    return "".join(case.text for case in cases) + prelude + calls + "  return\n}\n"


# Running


def diagnostics(cases: Sequence[Case], text: str, severity: str) -> Iterator[tuple[Case, str]]:
    by_line = [case for case in cases for _ in range(case.text.count("\n"))]
    for line, message in re.findall(rf"^\S+?:(\d+):\d+: {severity}: (.*)", text, re.M):
        if 0 < int(line) <= len(by_line):
            yield by_line[int(line) - 1], message


def judge(expected: Run, printed: str) -> str:
    """Says what is wrong with what a run printed, if anything."""
    if "[in-bounds]" in printed and "compiler is at fault" not in printed:
        right = expected.digests is None or expected.may_fail
    else:
        right = expected.digests is not None and printed.split() == list(map(str, expected.digests))
    wanted = "[in-bounds]" if expected.digests is None else expected.digests
    return "" if right else f"expected {wanted}, got {' '.join(printed.split())[:200]}"


def execute(
    cases: Sequence[Case], flags: str, options: argparse.Namespace, found: Findings
) -> list[tuple[Case, str]]:
    """Runs the cases, adds their problems to `found`, and gives the compiler's remarks."""
    if not cases:
        return []

    def report(case: Case, problem: str) -> None:
        found.problems.setdefault(case.name, (flags, problem))

    command = ["offload-run", *flags.split(), "--remarks", "-"]
    outcome = run(command, make_module(cases, flags), options.timeout)
    said = " ".join(line for line in outcome.err.splitlines() if ": remark: " not in line)
    ending = f"status {outcome.status}: {said[:300]}"
    records = outcome.out.split("end\n")[:-1]
    if not records:
        refused = {case.name: text for case, text in diagnostics(cases, outcome.err, "error")}
        for case in cases:
            if message := refused.get(case.name):
                fails = any(one.digests is None or one.may_fail for one in case.runs)
                if not fails or "[in-bounds]" not in message:
                    report(case, f"it is refused: {message}")
        if refused:
            return execute([c for c in cases if c.name not in refused], flags, options, found)
        if len(cases) == 1:
            report(cases[0], f"the compiler ends with {ending}")
            return []
        halves = cases[: len(cases) // 2], cases[len(cases) // 2 :]
        return [remark for half in halves for remark in execute(half, flags, options, found)]

    remarks, printed = list(diagnostics(cases, outcome.err, "remark")), iter(records[1:])
    for position, case in enumerate(cases):
        for number, expected in enumerate(case.runs):
            if (record := next(printed, None)) is None:
                report(case, f"{ending}, in run {number} with {expected.arguments}")
                execute(cases[position + 1 :], flags, options, found)
                return remarks
            if problem := judge(expected, record):
                report(case, f"{problem}, in run {number} with {expected.arguments}")
    if outcome.status != 0:
        report(cases[-1], f"the program ends with {ending}")
    return remarks


def execute_builds(
    cases: Sequence[Case], options: argparse.Namespace, found: Findings
) -> list[tuple[Case, str]]:
    """Runs its share of the cases in each build, and gives the remarks of the first."""
    builds = options.builds.items()
    return [execute(cases[::every], flags, options, found) for flags, every in builds][0]


# Searching


def simpler(body: Body) -> list[Body]:
    """Each body that lacks one part, the smallest first."""
    bodies = []
    for node, put in sites(body):
        if not isinstance(node, Expr):
            bodies.append(put(()))
            if isinstance(node, If | For | While):
                bodies.append(put(node.body))
        # A load that nothing uses need not be checked, so loads stay in use.
        elif not any(isinstance(part, Load) for part in walk(node)):
            parts = [part for part in vars(node).values() if isinstance(part, Expr)]
            bodies += [put(part) for part in parts if part.type == node.type]
    return sorted(dict.fromkeys(bodies), key=lambda smaller: sum(1 for _ in walk(smaller)))


def realize(plan: Plan, name: str) -> Case | None:
    try:
        return plan.case(name)
    except KeyError:  # A change removed a variable's definition.
        return None


def reduce(
    plan: Plan, case: Case, problem: tuple[str, str], check: Check, options: argparse.Namespace
) -> tuple[Case, tuple[str, str]]:
    options = argparse.Namespace(**vars(options) | {"builds": {problem[0]: 1}})
    while True:
        plans = {f"try{i}": replace(plan, body=body) for i, body in enumerate(simpler(plan.body))}
        cases = filter(None, (realize(smaller, name) for name, smaller in plans.items()))
        while some := list(islice(cases, 12)):
            if problems := check(some, options).problems:
                case = next(one for one in some if one.name in problems)
                plan, problem = plans[case.name], problems[case.name]
                break
        else:
            return case, problem


def parse_options(description: str | None, batch: int, flags: str = "") -> argparse.Namespace:
    """The proofs are the same at every level, and -O0 compiles six times as fast as -O3."""
    parser = make_parser(description, count=400)
    parser.add_argument("--batch", type=int, default=batch, help="cases in one module")
    parser.add_argument("--reduce", type=int, default=2, help="how many failures to reduce")
    for name, default in ("sanitize", 1), ("optimize", 8):
        text = f"also {name} every Nth case"
        parser.add_argument(f"--{name}-every", type=int, default=default, metavar="N", help=text)
    options = parser.parse_args()
    options.builds = {f"-O0{flags}": 1, f"-O3{flags}": options.optimize_every}
    if not on_gpu():
        options.builds[f"-O0 --sanitize{flags}"] = options.sanitize_every
    return options


def search(
    kind: str, make_plan: Callable[[Random], Plan], check: Check, options: argparse.Namespace
) -> Counter[str]:
    """Checks and counts the cases. Each depends only on the seed and its number."""
    failures = count()

    def draw(number: int) -> tuple[Plan, Case]:
        rng = Random(f"{kind} {options.seed} {number}")
        while True:
            plan = make_plan(rng)
            if case := realize(plan, f"case{number}"):
                return plan, case

    def check_batch(first: int) -> Counter[str]:
        drawn = [draw(n) for n in range(first, min(first + options.batch, options.count))]
        found = check([case for _, case in drawn], options)
        for plan, case in drawn:
            if problem := found.problems.get(case.name):
                name = f"{kind}-{options.seed}-{case.name}.mlir"
                if next(failures) < options.reduce:
                    case, problem = reduce(plan, case, problem, check, options)
                text = ": ".join(problem)
                path = save(options.failures, name, f"{make_module([case], problem[0])}// {text}\n")
                print(f"{path}: {text}", flush=True)
                found.tally["failures"] += 1
        return found.tally

    firsts = range(0, options.count, options.batch)
    return sum(in_parallel(check_batch, firsts, options.jobs), Counter())


def conclude(what: str, tally: Counter[str], doubts: Sequence[str]) -> int:
    """Prints the counts. A doubt is a reason to think that the search has lost its power."""
    failures = tally.pop("failures", 0) + len(doubts)
    for doubt in doubts:
        print(doubt)
    counts = "".join(f", {total} {name}" for name, total in sorted(tally.items()))
    print(f"{what}{counts}: {failures} failures")
    return 1 if failures else 0
