"""RAJAPerf's Basic group. Those of its kernels that scan or have keys are in algorithm.py."""

import math
from types import ModuleType
from typing import Annotated, Any

import numpy as np

import mlir_offload
from mlir_offload import (
    Atomic,
    In,
    Out,
    Reduce,
    Shape,
    barrier,
    each,
    global_id,
    host,
    padded,
    shared,
    thread_id,
)

from ..problem import benchmark, kernel, read, side, signed, updated, written


@benchmark("ARRAY_OF_PTRS", 50, lambda n: [written(n), read(26, n)])
@kernel
def array_of_pointers(y: Out, x: In) -> None:
    for i in each(y):
        y[i] = 0
        for row in range(len(x)):
            y[i] += x[row, i]


@benchmark("COPY8", 50, lambda n: 8 * [written(n)] + 8 * [read(n)])
@kernel
def copy8(
    y0: Out, y1: Out, y2: Out, y3: Out, y4: Out, y5: Out, y6: Out, y7: Out,
    x0: In, x1: In, x2: In, x3: In, x4: In, x5: In, x6: In, x7: In,
) -> None:  # fmt: skip
    for i in each(y0):
        y0[i], y1[i], y2[i], y3[i] = x0[i], x1[i], x2[i], x3[i]
        y4[i], y5[i], y6[i], y7[i] = x4[i], x5[i], x6[i], x7[i]


@benchmark("DAXPY", 500, lambda n: [updated(n), read(n), 0.2])
@kernel
def daxpy(y: Out, x: In, a: float) -> None:
    for i in each(y):
        y[i] += a * x[i]


@benchmark("DAXPY_ATOMIC", 500, lambda n: [updated(n), read(n), 0.2])
@kernel
def daxpy_atomic(y: Atomic, x: In, a: float) -> None:
    for i in each(x):
        y[i] += a * x[i]


@benchmark(
    "IF_QUAD", 180, lambda n: [written(n), written(n), read(n, fill=signed), read(n), read(n)]
)
@kernel
def if_quad(x1: Out, x2: Out, a: In, b: In, c: In) -> None:
    for i in each(x1):
        discriminant = b[i] * b[i] - 4 * a[i] * c[i]
        if discriminant >= 0:
            root = np.sqrt(discriminant)
            x2[i] = (root - b[i]) / (2 * a[i])
            x1[i] = (-root - b[i]) / (2 * a[i])
        else:
            x1[i] = x2[i] = 0


@benchmark("INIT3", 500, lambda n: 3 * [written(n)] + 2 * [read(n)])
@kernel
def init3(out1: Out, out2: Out, out3: Out, a: In, b: In) -> None:
    for i in each(out1):
        out1[i] = out2[i] = out3[i] = -a[i] - b[i]


@benchmark("INIT_VIEW1D", 2500, lambda n: [written(n), 1.23e-6])
@kernel
def init_view(a: Out, step: float) -> None:
    for i in each(a):
        a[i] = (i + 1) * step


@benchmark("INIT_VIEW1D_OFFSET", 2500, lambda n: [written(n), 1.23e-6, 1])
@kernel
def init_view_offset(a: Out, step: float, first: int) -> None:
    for i in each(a):
        a[i] = (first + i) * step


@benchmark("MAT_MAT_SHARED", 5, lambda n: [written(m := side(n), m), read(m, m), read(m, m)])
@mlir_offload.kernel(block=(16, 16), fma=True)
def mat_mat_shared(c: Out, a: In, b: In) -> None:
    left, right = shared((16, 16), a.dtype), shared((16, 16), b.dtype)
    x, y = thread_id("x"), thread_id("y")
    total = 0.0
    for start in range(0, len(b), 16):
        left[y, x] = padded(a)[global_id("y"), start + x]
        right[y, x] = padded(b)[start + y, global_id("x")]
        barrier()
        for k in range(16):
            total += left[y, k] * right[k, x]
        barrier()
    for index in each(c):
        c[index] = total


@benchmark("MULADDSUB", 350, lambda n: 3 * [written(n)] + 2 * [read(n)])
@kernel
def mul_add_sub(product: Out, total: Out, difference: Out, a: In, b: In) -> None:
    for i in each(product):
        product[i] = a[i] * b[i]
        total[i] = a[i] + b[i]
        difference[i] = a[i] - b[i]


@benchmark("NESTED_INIT", 1000, lambda n: [written(*3 * [side(n, 3)])])
@kernel
def nested_init(a: Out) -> None:
    for k, j, i in each(a):
        a[k, j, i] = 1e-8 * i * j * k


def strip(i: int, width: float) -> float:
    x = (i + 0.5) * width
    return width / (1 + x * x)


@kernel
def add_strips_atomically(quarter: Atomic, n: int, width: float) -> None:
    for i in each(n):
        quarter[()] += strip(i, width)


@benchmark("PI_ATOMIC", 50, lambda n: [written(), n])
@host
def pi_atomic(quarter: Out, n: int) -> None:
    quarter[...] = 0
    add_strips_atomically(quarter, n, 1 / n)


@kernel
def add_strips(quarter: Reduce, n: int, width: float) -> None:
    for i in each(n):
        quarter[()] += strip(i, width)


@benchmark("PI_REDUCE", 50, lambda n: [written(), n])
@host
def pi_reduce(quarter: Out, n: int) -> None:
    quarter[...] = 0
    add_strips(quarter, n, 1 / n)


def small_ints(xp: ModuleType, count: int, seed: int) -> Any:
    return signed(xp, count, seed) * 100.0


@kernel
def survey(total: Reduce, least: Reduce, greatest: Reduce, x: In) -> None:
    for i in each(x):
        total[()] += x[i]
        least[()] = min(least[()], x[i])
        greatest[()] = max(greatest[()], x[i])


@benchmark(
    "REDUCE3_INT",
    50,
    lambda n: [*3 * [written(dtype=np.int32)], read(n, fill=small_ints, dtype=np.int32)],
)
@host
def reduce3_int(total: Out, least: Out, greatest: Out, x: In) -> None:
    total[...] = 0
    least[...] = np.iinfo(np.int32).max
    greatest[...] = np.iinfo(np.int32).min
    survey(total, least, greatest, x)


Point = Annotated[Reduce, Shape(2)]


@kernel
def survey_points(totals: Point, least: Point, greatest: Point, x: In, y: In) -> None:
    for i in each(x):
        for axis, value in enumerate((x[i], y[i])):
            totals[axis] += value
            least[axis] = min(least[axis], value)
            greatest[axis] = max(greatest[axis], value)


@benchmark("REDUCE_STRUCT", 50, lambda n: 3 * [written(2)] + 2 * [read(n)])
@host
def reduce_struct(totals: Out, least: Out, greatest: Out, x: In, y: In) -> None:
    totals[:] = 0
    least[:] = math.inf
    greatest[:] = -math.inf
    survey_points(totals, least, greatest, x, y)


@kernel
def add_nearness(
    total: Reduce, n: int, x0: float, h: float, y: float, xp: float, yp: float
) -> None:
    for i in each(n):
        x = x0 + i * h
        total[()] += 1 / math.sqrt((x - xp) * (x - xp) + (y - yp) * (y - yp))


@benchmark("TRAP_INT", 50, lambda n: [written(), n, 0.1, 0.1, 0.1, 0.2, 0.2])
@host
def trap_int(total: Out, n: int, x0: float, h: float, y: float, xp: float, yp: float) -> None:
    total[...] = 0
    add_nearness(total, n, x0, h, y, xp, yp)
