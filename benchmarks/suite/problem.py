"""What a benchmark is: a program, and the arguments that it takes at each size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

import mlir_offload

kernel = mlir_offload.kernel(fma=True)
"""Kernels contract multiplies and adds, as their twins do."""

Fill = Callable[[ModuleType, int, int], Any]
"""Makes an array's elements from NumPy or CuPy, their number and a seed."""


def uniform(xp: ModuleType, count: int, seed: int) -> Any:
    """From 0 to 1. A hash, since that gives the same numbers in both libraries."""
    bits = xp.arange(seed << 32, (seed << 32) + count, dtype=np.uint64)
    for _ in range(2):
        bits *= np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(32)
    return bits.astype(np.float64) * 2.0**-64


def positive(xp: ModuleType, count: int, seed: int) -> Any:
    """In the range of RAJAPerf's usual inputs, so that kernels take the same branches."""
    return uniform(xp, count, seed) * 0.1 + 0.1


def signed(xp: ModuleType, count: int, seed: int) -> Any:
    return uniform(xp, count, seed) * 1.8 + -0.9


def zeros(xp: ModuleType, count: int, seed: int) -> Any:
    return xp.zeros(count)


class Role(Flag):
    """Which way a careful programmer would copy an array."""

    READ = auto()
    WRITTEN = auto()


@dataclass(frozen=True)
class Array:
    role: Role
    shape: tuple[int, ...]
    fill: Fill
    dtype: type


def read(*shape: int, fill: Fill = positive, dtype: type = np.float64) -> Array:
    return Array(Role.READ, shape, fill, dtype)


def written(*shape: int, fill: Fill = positive, dtype: type = np.float64) -> Array:
    return Array(Role.WRITTEN, shape, fill, dtype)


def updated(*shape: int, fill: Fill = positive, dtype: type = np.float64) -> Array:
    return Array(Role.READ | Role.WRITTEN, shape, fill, dtype)


@dataclass(frozen=True)
class Floor:
    """A lower limit on results. A check makes it negative, so that it hides no branch."""

    value: float


Argument = Array | Floor | int | float


def make(arguments: Sequence[Argument], xp: ModuleType, any_sign: bool = False) -> list[Any]:
    """The arguments' values. With `any_sign`, floats are random and take every branch."""

    def value(seed: int, argument: Argument) -> Any:
        if isinstance(argument, Floor):
            return -0.3 if any_sign else argument.value
        if not isinstance(argument, Array):
            return argument
        is_float = np.issubdtype(argument.dtype, np.floating)
        fill = signed if any_sign and is_float else argument.fill
        elements = fill(xp, math.prod(argument.shape), seed)
        return elements.astype(argument.dtype, copy=False).reshape(argument.shape)

    return [value(*each) for each in enumerate(arguments, 1)]


def side(size: int, rank: int = 2) -> int:
    """The side of a square or a cube of about `size` elements, as RAJAPerf rounds it."""
    return int(size ** (1 / rank) + rank ** (1 / rank) - 1)


def as_they_are(*values: Any) -> Sequence[Any]:
    return values


@dataclass(frozen=True)
class Benchmark:
    step: Callable[..., object] | Path
    """One repetition in Python, or a file of MLIR whose function takes their number first."""
    twin: str
    reps: int
    """The number of repetitions that RAJAPerf times."""
    arguments: Callable[[int], Sequence[Argument]]
    """From the problem's size."""
    adapt: Callable[..., Sequence[Any]] = as_they_are
    """From the twin's arguments to those of `step`. It may make views, but no copies."""
    sliced: bool = False
    """Whether each of our arrays is all but the first elements, in each dimension, of another."""

    @property
    def has_time_loop(self) -> bool:
        """Whether one repetition has time steps of its own, which a compiler may merge."""
        return self.twin.startswith(("JACOBI", "HEAT", "FDTD"))


RAJAPERF: dict[str, Benchmark] = {}
OTHERS: dict[str, Benchmark] = {}
Step = TypeVar("Step", bound=Callable[..., object] | Path)


def benchmark(
    name: str, reps: int, arguments: Callable[[int], Sequence[Argument]]
) -> Callable[[Step], Step]:
    """Declares one of RAJAPerf's kernels. The twin of that name takes the same arguments."""

    def declare(step: Step) -> Step:
        RAJAPERF[name] = Benchmark(step, name, reps, arguments)
        return step

    return declare


def respelled(
    name: str, spelling: str, adapt: Callable[..., Sequence[Any]] = as_they_are
) -> Callable[[Step], Step]:
    """Declares another way to write the kernel `name`."""

    def declare(step: Step) -> Step:
        OTHERS[f"{name}/{spelling}"] = replace(RAJAPERF[name], step=step, adapt=adapt)
        return step

    return declare
