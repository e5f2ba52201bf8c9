"""Times one benchmark at one size in several columns, and compares their results."""

import math
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mlir_offload import ArgumentError, CompileError, KernelFault

from . import columns, programs
from .columns import OURS, Run, Trial
from .kernels import BENCHMARKS
from .memory import gpu, is_array
from .problem import Array, make

SMALL = 51 * 51
"""A size for checks. It is a square, and no block or vector divides it or its roots."""

SHORTEST, LONG = 0.005, 0.25
"""Seconds. A run lasts at least the first, and one that lasts the second is not repeated."""


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    columns: tuple[str, ...]
    """The first is a twin, whose results the others must have."""
    reps: int | None = None
    """The repetitions in a run, or None for enough to time."""
    runs: int = 5
    same_bits_as: str | None = None
    """A column whose results ours must have exactly."""

    @property
    def on_gpu(self) -> bool:
        return self.columns[0] != "openmp"

    def bytes(self) -> int:
        """Enough for all the arrays, even if they are slices."""
        arguments = BENCHMARKS[self.name].arguments(self.size)
        shapes = [each.shape for each in arguments if isinstance(each, Array)]
        return sum(8 * math.prod(size + 1 for size in shape) + 4096 for shape in shapes)


@dataclass
class Result:
    microseconds: dict[str, float] = field(default_factory=dict)
    """Of one repetition, for each column."""
    failures: list[str] = field(default_factory=list)


def difference(found: Sequence[Any], wanted: Sequence[Any], exact: bool = False) -> str | None:
    """Describes the first output that is wrong. Sums and contractions may round differently."""
    for k, (got, want) in enumerate(zip(found, wanted, strict=True)):
        if exact or want.dtype.kind != "f":
            if count := int((got != want).sum()):
                return f"output {k} differs in {count} of {want.size} elements"
            continue
        error = float((abs(got - want) / (abs(want) + 1e-3)).max())
        if not error <= (1e-4 if want.dtype == np.float32 else 1e-8):
            return f"output {k} has a relative error of {error:.1e}"
    return None


def seconds(run: Run, reps: int) -> float:
    start = time.perf_counter()
    run(reps)
    return time.perf_counter() - start


def sample(run: Run, case: Case, plan: list[int]) -> tuple[float, int]:
    """The seconds that a repetition takes, and the number that were done.

    The first column fills `plan` with the repetitions of each run. The others follow it, so that
    their results can be compared, but stop early if they are far slower.
    """
    leads, times = not plan, []
    if leads:
        plan += [1, 1]
    for reps in plan:
        times.append(seconds(run, reps) / reps)
        if times[-1] * reps > (LONG if len(times) > 1 else 3 * LONG):  # The first loads code.
            break
        if leads and len(times) == 2:
            reps = case.reps or math.ceil(SHORTEST / times[-1])
            plan += [reps] * (case.runs if times[-1] * reps < LONG / 10 else min(reps + 1, 3))
    if leads:
        del plan[len(times) :]
    # The two single repetitions only warm up, unless they were long.
    return statistics.median(times[2:] or times[-1:]), sum(plan[: len(times)])


def measure(case: Case, twins: Mapping[str, Path]) -> Result:
    benchmark, result = BENCHMARKS[case.name], Result()
    xp = gpu().xp if case.on_gpu else np
    if case.on_gpu:
        gpu().trim()
    arguments = benchmark.arguments(case.size)
    initial = Trial(benchmark, arguments, xp, make(arguments, xp))
    known: dict[tuple[str, int], list[Any]] = {}

    def results_after(column: str, reps: int) -> list[Any]:
        if (column, reps) not in known:
            trial = initial.fork(column)
            with columns.start(trial, column, twins) as run:
                run(reps)
            known[column, reps] = trial.results()
        return known[column, reps]

    plan: list[int] = []
    for column in case.columns:
        trial = initial.fork(column)
        try:
            with columns.start(trial, column, twins) as run:
                each, done = sample(run, case, plan)
        except (ArgumentError, CompileError, KernelFault) as error:
            result.failures.append(f"{column}: {error}")
            continue
        result.microseconds[column] = each * 1e6
        if column == case.columns[0]:
            known[column, done] = trial.results()
        elif wrong := difference(trial.results(), results_after(case.columns[0], done)):
            result.failures.append(f"{column}: {wrong}")
        level = case.same_bits_as if column in OURS else None
        if level and (wrong := difference(trial.results(), results_after(level, done), exact=True)):
            result.failures.append(f"{column}, beside {level}: {wrong}")
    return result


def small_trial(name: str) -> Trial:
    arguments = BENCHMARKS[name].arguments(SMALL)
    return Trial(BENCHMARKS[name], arguments, np, make(arguments, np, any_sign=True))


def compile_ahead(name: str, variant: str) -> None:
    """Leaves the benchmark's code in the cache."""
    with columns.start(small_trial(name).fork("numpy"), f"numpy:{variant}", {}):
        pass


def mlir_of(name: str) -> str:
    """The module that is compiled for the benchmark. Sizes are no part of it."""
    trial = small_trial(name).fork("numpy")
    step = trial.benchmark.step
    if isinstance(step, Path):
        return step.read_text()
    return programs.repeat(step, {}).mlir(1, *trial.for_step(trial.values))


def check(name: str, openmp: Path, column: str = "numpy") -> str | None:
    """Compares two repetitions with the OpenMP twin's, at a small size and on random inputs."""
    initial, results = small_trial(name), []
    for each in (column, "openmp"):
        trial = initial.fork(each)
        with columns.start(trial, each, {"openmp": openmp}) as run:
            run(2)
        results.append(trial.results())
    return difference(results[0], results[1])


def identify_gpu() -> tuple[str, str]:
    return gpu().name, gpu().architecture


def prepare_gpu(pinned_bytes: int) -> None:
    """Does slow things while the kernels compile: pins memory, and has CuPy compile its own."""
    gpu().reserve(pinned_bytes)
    for name in ("VOL3D", "ZONAL_ACCUMULATION_3D", "HISTOGRAM", "CSR", "JACOBI_2D_48_F32"):
        values = make(BENCHMARKS[name].arguments(SMALL), gpu().xp)
        arrays = [value for value in values if is_array(value)]
        difference(arrays, arrays)
