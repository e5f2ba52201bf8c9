#!/usr/bin/env python3
"""Compares reductions, scans, sorts and histograms with CUB, cuSPARSE, PyTorch and NumPy.

Both sides work on the same memory, and every result is checked. A case that fails is reported,
and the others go on. The GPU's cases need CuPy, PyTorch and nvcc.
"""

import argparse
import contextlib
import importlib
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import natural
import numpy as np
from machines import Cpu, Gpu
from peers import Launch
from workers import supervise
from workloads import CASES, MEAN_GOALS, Case, Maker, Problem

import mlir_offload


def check(maker: Maker, problem: Problem, launch: Launch) -> list[Any]:
    """Runs on spoiled outputs, and gives copies of the results if they are right."""
    for output in problem.outputs:
        output[...] = 0 if problem.accumulates else -7
    returned = launch()
    results = []
    outputs = problem.outputs if returned is None else [returned]
    for position, (output, expected) in enumerate(zip(outputs, problem.expected, strict=True)):
        expected = expected.reshape(-1)
        actual = output.reshape(-1)[: len(expected)]
        if expected.dtype == maker.xp.float64:
            # The second term allows for cancellation, as in a layer norm.
            typical = abs(expected[:: 1 + len(expected) // 1000]).mean()
            right = abs(actual - expected) <= problem.tolerance * (abs(expected) + typical / 10)
        else:
            right = actual == expected
        if not right.all():
            at = int(maker.cast(right, "int8").argmin())
            raise AssertionError(
                f"wrong result: element {at} of output {position} is {actual[at].item()},"
                f" not {expected[at].item()}"
            )
        results.append(maker.xp.asarray(actual, copy=True))
    return results


@dataclass
class Row:
    case: Case
    # Median times in µs.
    ours: float | None = None
    peer: float | None = None
    error: str = ""
    machine: str = ""

    @property
    def ratio(self) -> float | None:
        return self.ours / self.peer if self.ours and self.peer else None

    def fail(self, what: str, error: Exception) -> None:
        message = str(error).partition("\n")[0]
        self.error += f" {what} failed: {type(error).__name__}: {message[:300]}"

    def __str__(self) -> str:
        figures = ((self.peer, 1), (self.ours, 1), (self.ratio, 2))
        cells = [f"{value:.{digits}f}" if value else "" for value, digits in figures]
        goal = self.case.goal
        missed = " missed" if goal and self.ratio and self.ratio > goal else ""
        line = [self.case.name, self.case.peer[0], *cells, f"{goal or ''}{missed}"]
        return f"| {' | '.join(line)} |{self.error}"


def measure(case: Case, machine: Cpu | Gpu, ours: Callable[..., object], small: bool) -> Row:
    row, maker = Row(case, machine=machine.name), Maker(machine.xp, small)
    problem = case.make(maker)
    arrays = [*problem.inputs, *problem.outputs]
    shared = [machine.share(array) for array in arrays]
    launches: dict[str, Launch] = {}

    def launch() -> None:
        ours(*shared)

    try:
        if peer := machine.bind(case.peer, arrays):
            check(maker, problem, peer)
            launches["peer"] = peer
    except Exception as error:
        row.fail(case.peer[0], error)
    try:
        first = check(maker, problem, launch)
        for _ in range(2 if case.repeats and first[0].dtype == maker.xp.float32 else 0):
            again = check(maker, problem, launch)
            if not all((a == b).all() for a, b in zip(first, again, strict=True)):
                raise AssertionError("the result's bits differ from run to run")
        mlir_offload.synchronize()
        launches["ours"] = launch
    except Exception as error:
        row.fail("offload", error)

    # They take turns, so that drift hits both alike. A slow side stops early.
    samples: dict[str, list[float]] = {side: [] for side in launches}
    for turn in range(machine.rounds):
        for side, times in samples.items():
            if turn < 3 or sum(times) < 20_000:
                times.append(machine.time(launches[side]))
    medians = {side: statistics.median(times) for side, times in samples.items()}
    row.ours, row.peer = medians.get("ours"), medians.get("peer")
    return row


def measure_each(
    machine: Cpu | Gpu, pairs: Iterator[tuple[Case, Callable[..., object]]], small: bool
) -> Iterator[Row]:
    """Stops after a case that leaves the device unusable."""
    for case, ours in pairs:
        try:
            row = measure(case, machine, ours, small)
        except Exception as error:
            row = Row(case, machine=machine.name)
            row.fail("the case", error)
        yield row
        try:
            machine.wait()
        except RuntimeError:
            return


def compile_early(case: Case) -> None:
    """Calls our side on small arrays. If that fails, the case will fail and say why."""
    problem, cupy = case.make(Maker(np, small=True)), importlib.import_module("cupy")
    getattr(natural, case.ours)(*map(cupy.asarray, [*problem.inputs, *problem.outputs]))


def work(options: argparse.Namespace, total: int, cases: Sequence[Case]) -> Iterator[Row]:
    machine: Cpu | Gpu
    if os.environ["OFFLOAD_DEVICE"].startswith("cuda"):
        importlib.import_module("cupy")
        with ThreadPoolExecutor() as pool:
            # After a crash, which this may have caused, each case compiles in its turn.
            if len(cases) == total:
                pool.map(compile_early, {(case.ours, case.peer): case for case in cases}.values())
            machine = Gpu(options.build)
    else:
        machine = Cpu()
    pairs = ((case, getattr(natural, case.ours)) for case in cases)
    return measure_each(machine, pairs, options.small)


def summarise(rows: Sequence[Row]) -> None:
    groups: dict[str, dict[str, float]] = {}
    for row in rows:
        if row.ratio:
            groups.setdefault(row.case.name.partition("/")[0], {})[row.case.name] = row.ratio
    if groups:
        print("\n| Group | Cases | Median | Geometric mean | Goal | Worst | Worst case |")
        print("| --- | --: | --: | --: | --: | --: | --- |")
    for group, ratios in groups.items():
        worst, values = max(ratios, key=ratios.__getitem__), ratios.values()
        median, mean = statistics.median(values), statistics.geometric_mean(values)
        cells = [group, len(ratios), f"{median:.2f}", f"{mean:.2f}", MEAN_GOALS.get(group, "")]
        print(f"| {' | '.join(map(str, cells))} | {ratios[worst]:.2f} | {worst} |", flush=True)


def run(cases: Sequence[Case], options: argparse.Namespace) -> bool:
    """Prints a table, and says whether every result was right."""
    rows: list[Row] = []
    results: Iterator[Row | str] = supervise(
        partial(work, options, len(cases)), cases, options.timeout
    )
    for case, result in zip(cases, results, strict=True):
        row = Row(case, error=f" {result}") if isinstance(result, str) else result
        if not rows:
            print(f"\n### {row.machine}\n\n| | Peer | Peer, µs | offload, µs | Ratio | Goal |")
            print("| --- | --- | --: | --: | --: | --- |")
        print(row, flush=True)
        rows.append(row)
    summarise(rows)
    return not any(row.error for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regex for the names")
    parser.add_argument("--small", action="store_true", help="small sizes, to test the results")
    parser.add_argument("--cpu", action="store_true", help="run every case on the CPU")
    parser.add_argument("--build", type=Path, help="a folder that keeps the compiled peers")
    parser.add_argument("--timeout", type=float, default=20, help="seconds for one case")
    options = parser.parse_args()
    cases = [case for case in CASES if re.search(options.only, case.name)]
    if not cases:
        parser.error(f"no case matches; they are {', '.join(case.name for case in CASES)}")
    if options.cpu:
        os.environ.setdefault("OFFLOAD_DEVICE", "cpu")
        return not run(cases, options)

    os.environ["OFFLOAD_DEVICE"] = "cuda"
    with contextlib.ExitStack() as stack:
        folder = options.build or stack.enter_context(tempfile.TemporaryDirectory())
        options.build = Path(folder).absolute()
        passed = run([case for case in cases if case.peer[0] != "NumPy"], options)
    for threads in sorted({2, len(os.sched_getaffinity(0))}):
        os.environ |= {"OFFLOAD_DEVICE": "cpu", "OMP_NUM_THREADS": str(threads)}
        passed &= run([case for case in cases if case.peer[0] == "NumPy"], options)
    return not passed


if __name__ == "__main__":
    sys.exit(main())
