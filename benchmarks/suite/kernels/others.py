"""Long time loops, a larger LTIMES, and a sparse product."""

from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np

from mlir_offload import In, Out, each

from ..problem import (
    OTHERS,
    RAJAPERF,
    Argument,
    Benchmark,
    kernel,
    read,
    side,
    uniform,
    updated,
    written,
)
from .apps import ltimes

STEPS = 48

OTHERS["JACOBI_2D_48_F32"] = replace(
    RAJAPERF["JACOBI_2D"],
    twin="JACOBI_2D_F32",
    arguments=lambda n: [*2 * [updated(side(n), side(n), dtype=np.float32)], STEPS // 2],
)
OTHERS["JACOBI_2D_48"] = replace(
    RAJAPERF["JACOBI_2D"], arguments=lambda n: [*2 * [updated(side(n), side(n))], STEPS // 2]
)
OTHERS["HEAT_3D_48"] = replace(
    RAJAPERF["HEAT_3D"], arguments=lambda n: [*2 * [updated(*3 * [side(n, 3)])], STEPS // 2]
)
OTHERS["FDTD_2D_48"] = replace(
    RAJAPERF["FDTD_2D"], arguments=lambda n: [*3 * [updated(side(n), side(n))], read(STEPS)]
)
OTHERS["LTIMES_49"] = replace(RAJAPERF["LTIMES"], arguments=lambda n: ltimes(n, moments=49))


def sparse_matrix(n: int) -> list[Argument]:
    """Each row has 1 to 31 entries, at random among the 4,096 columns nearest the diagonal."""
    rows = n // 16

    def starts(xp: ModuleType, count: int, seed: int) -> Any:
        return (xp.arange(count, dtype=np.float64) + uniform(xp, count, seed)) * 16.0

    def columns(xp: ModuleType, count: int, seed: int) -> Any:
        return xp.arange(count, dtype=np.float64) * (1 / 16) + uniform(xp, count, seed) * 4096.0

    entries = 16 * (rows + 1)
    return [
        written(rows),
        read(rows + 1, fill=starts, dtype=np.int32),
        read(entries, fill=columns, dtype=np.int32),
        read(entries),
        read(rows + 4097),
    ]


@kernel
def sparse_product(y: Out, starts: In, columns: In, values: In, x: In) -> None:
    for i in each(y):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total


@kernel
def sparse_dots(y: Out, starts: In, columns: In, values: In, x: In) -> None:
    for i in each(y):
        first, end = starts[i], starts[i + 1]
        y[i] = np.dot(values[first:end], x[columns[first:end]])


OTHERS["CSR"] = Benchmark(sparse_product, "CSR", 100, sparse_matrix)
OTHERS["CSR_DOT"] = Benchmark(sparse_dots, "CSR", 100, sparse_matrix)
