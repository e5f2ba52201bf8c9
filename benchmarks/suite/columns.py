"""The ways to run a benchmark. Each is a column of a table.

Ours are `numpy`, `cupy` and `resident`, for where the arrays are, and may name a variant of the
compiler's options after a colon. The twins' are `openmp`, `cuda`, `tuned`, and, with their copies
in the time, `pageable` and `pinned`.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import mlir_offload

from . import baselines, programs
from .baselines import Action
from .memory import gpu, inside, is_array, surround
from .problem import Argument, Array, Benchmark, Role

Run = Callable[[int], None]
"""Does that many repetitions, and returns when they have finished."""

OURS = ("numpy", "cupy", "resident")


@dataclass
class Trial:
    """One column's own copy of a benchmark's arguments."""

    benchmark: Benchmark
    arguments: Sequence[Argument]
    xp: ModuleType
    values: list[Any]
    sliced: bool = False

    def positions(self, role: Role) -> list[int]:
        """Those of the arrays that have any part of `role`."""
        arguments = enumerate(self.arguments)
        return [k for k, each in arguments if isinstance(each, Array) and each.role & role]

    def fork(self, column: str) -> "Trial":
        sliced = self.benchmark.sliced and column.startswith(OURS)
        values = [surround(v, self.xp, sliced) if is_array(v) else v for v in self.values]
        return Trial(self.benchmark, self.arguments, self.xp, values, sliced)

    def results(self) -> list[Any]:
        return [inside(self.values[k], self.sliced) for k in self.positions(Role.WRITTEN)]

    def for_step(self, values: Sequence[Any]) -> Sequence[Any]:
        return self.benchmark.adapt(*(inside(v, self.sliced) if is_array(v) else v for v in values))

    def on_host(self, pinned: bool) -> list[Any]:
        copies = iter(gpu().to_host([v for v in self.values if is_array(v)], pinned))
        return [next(copies) if is_array(value) else value for value in self.values]


@contextlib.contextmanager
def ours(trial: Trial, place: str, variant: str) -> Iterator[Run]:
    program = programs.load(trial.benchmark.step, variant, trial.benchmark.has_time_loop)
    moves = trial.xp is not np and place != "cupy"
    values = trial.on_host(pinned=place == "resident") if moves else trial.values
    arguments = trial.for_step(values)

    def run(reps: int) -> None:
        program(reps, *arguments)
        mlir_offload.synchronize()

    with mlir_offload.resident(*filter(is_array, values if place == "resident" else ())):
        run(0)  # Compiles and loads.
        yield run
    for k in trial.positions(Role.WRITTEN) if moves else ():
        gpu().copy(trial.values[k], values[k])


def as_graph(twin: Callable[[int, Action], None]) -> Run:
    """The first run is queued, since a library sizes its scratch memory then."""
    captured: list[int] = []

    def run(reps: int) -> None:
        if not captured:
            twin(reps, Action.RUN)
            captured.append(0)
            return
        if captured[-1] != reps:
            twin(reps, Action.CAPTURE)
            captured.append(reps)
        twin(reps, Action.REPLAY)

    return run


def with_copies(trial: Trial, twin: Callable[[int, Action], None], pinned: bool) -> Run:
    """As a careful programmer would place them, into buffers that are already allocated."""
    host, device = trial.on_host(pinned), gpu()
    inputs, outputs = trial.positions(Role.READ), trial.positions(Role.WRITTEN)

    def run(reps: int) -> None:
        for k in inputs:
            device.copy(trial.values[k], host[k])
        device.wait()
        twin(reps, Action.RUN)
        for k in outputs:
            device.copy(host[k], trial.values[k])

    return run


def start(
    trial: Trial, column: str, twins: Mapping[str, Path]
) -> contextlib.AbstractContextManager[Run]:
    """Leaving the context leaves the results in the trial's values."""
    if trial.xp is not np:
        gpu().wait()
    place, _, variant = column.partition(":")
    if place in OURS:
        return ours(trial, place, variant)
    library = twins[column if column in ("openmp", "tuned") else "cuda"]
    twin = baselines.bind(library, trial.benchmark.twin, trial.values)
    if column == "tuned":
        return contextlib.nullcontext(as_graph(twin))
    if column in ("pageable", "pinned"):
        return contextlib.nullcontext(with_copies(trial, twin, column == "pinned"))
    return contextlib.nullcontext(lambda reps: twin(reps, Action.RUN))
