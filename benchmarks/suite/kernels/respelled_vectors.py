"""Ten kernels on vectors, respelled.

In `flat`, the output is a grid and the inputs have flat indices. In `extents`, the length is an
argument. In `guard`, a test or a helper function stands between the loop and its work.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mlir_offload import In, Out, Reduce, each, host

from ..problem import kernel, respelled


def grid(vector: Any) -> Any:
    return vector.reshape(math.isqrt(len(vector)), -1)


def on_grids(outputs: int) -> Callable[..., list[Any]]:
    return lambda *values: [*map(grid, values[:outputs]), *values[outputs:]]


def with_length(*values: Any) -> list[Any]:
    return [*values, len(values[0])]


@respelled("TRIAD", "flat", on_grids(1))
@kernel
def triad_flat(a: Out, b: In, c: In, alpha: float) -> None:
    for i, j in each(a):
        a[i, j] = b[i * a.shape[1] + j] + alpha * c[i * a.shape[1] + j]


@respelled("TRIAD", "extents", with_length)
@kernel
def triad_extents(a: Out, b: In, c: In, alpha: float, n: int) -> None:
    for i in each(n):
        a[i] = b[i] + alpha * c[i]


@respelled("TRIAD", "guard", with_length)
@kernel
def triad_guard(a: Out, b: In, c: In, alpha: float, n: int) -> None:
    for i in each(a):
        if i < n:
            a[i] = b[i] + alpha * c[i]


@respelled("DAXPY", "flat", on_grids(1))
@kernel
def daxpy_flat(y: Out, x: In, a: float) -> None:
    for i, j in each(y):
        y[i, j] += a * x[i * y.shape[1] + j]


@respelled("DAXPY", "extents", with_length)
@kernel
def daxpy_extents(y: Out, x: In, a: float, n: int) -> None:
    for i in each(n):
        y[i] += a * x[i]


def add_scaled(i: int, y: Out, x: In, a: float) -> None:
    y[i] += a * x[i]


@respelled("DAXPY", "guard", with_length)
@kernel
def daxpy_guard(y: Out, x: In, a: float, n: int) -> None:
    for i in each(y):
        if i >= n:
            continue
        add_scaled(i, y, x, a)


@respelled("MULADDSUB", "flat", on_grids(3))
@kernel
def mul_add_sub_flat(product: Out, total: Out, difference: Out, a: In, b: In) -> None:
    for i, j in each(product):
        k = i * product.shape[1] + j
        product[i, j], total[i, j], difference[i, j] = a[k] * b[k], a[k] + b[k], a[k] - b[k]


@respelled("MULADDSUB", "extents", with_length)
@kernel
def mul_add_sub_extents(product: Out, total: Out, difference: Out, a: In, b: In, n: int) -> None:
    for i in each(n):
        product[i], total[i], difference[i] = a[i] * b[i], a[i] + b[i], a[i] - b[i]


def all_three(a: float, b: float) -> tuple[float, float, float]:
    return a * b, a + b, a - b


@respelled("MULADDSUB", "guard", with_length)
@kernel
def mul_add_sub_guard(product: Out, total: Out, difference: Out, a: In, b: In, n: int) -> None:
    for i in each(product):
        if i < n:
            product[i], total[i], difference[i] = all_three(a[i], b[i])


def from_zero(add: Callable[[Out, In, In, int], None]) -> Callable[..., None]:
    @host
    def dot(total: Out, a: In, b: In, n: int) -> None:
        total[...] = 0
        add(total, a, b, n)

    return dot


@respelled("DOT", "flat", lambda total, a, b: (total, a, b, math.isqrt(len(a))))
@from_zero
@kernel
def dot_flat(total: Reduce, a: In, b: In, n: int) -> None:
    for i, j in each((n, n)):
        total[()] += a[i * n + j] * b[i * n + j]


@respelled("DOT", "extents", lambda total, a, b: (total, a, b, len(a)))
@from_zero
@kernel
def dot_extents(total: Reduce, a: In, b: In, n: int) -> None:
    for i in each(n):
        total[()] += a[i] * b[i]


@respelled("DOT", "guard", lambda total, a, b: (total, a, b, len(a)))
@from_zero
@kernel
def dot_guard(total: Reduce, a: In, b: In, n: int) -> None:
    for i in each(a):
        if i < n:
            total[()] += a[i] * b[i]


@respelled("FIRST_DIFF", "flat", on_grids(1))
@kernel
def first_diff_flat(x: Out, y: In) -> None:
    for i, j in each(x):
        x[i, j] = y[i * x.shape[1] + j + 1] - y[i * x.shape[1] + j]


@respelled("FIRST_DIFF", "extents", with_length)
@kernel
def first_diff_extents(x: Out, y: In, n: int) -> None:
    for i in each(n):
        x[i] = y[i + 1] - y[i]


@respelled("FIRST_DIFF", "guard")
@kernel
def first_diff_guard(x: Out, y: In) -> None:
    for i in each(x):
        if i + 1 < len(y):
            x[i] = y[i + 1] - y[i]


@respelled("HYDRO_1D", "flat", on_grids(1))
@kernel
def hydro_flat(x: Out, y: In, z: In, q: float, r: float, t: float) -> None:
    for i, j in each(x):
        k = i * x.shape[1] + j
        x[i, j] = q + y[k] * (r * z[k + 10] + t * z[k + 11])


@respelled("HYDRO_1D", "extents", with_length)
@kernel
def hydro_extents(x: Out, y: In, z: In, q: float, r: float, t: float, n: int) -> None:
    for i in each(n):
        x[i] = q + y[i] * (r * z[i + 10] + t * z[i + 11])


def or_zero(a: In, i: int) -> Any:
    return a[i] if i < len(a) else 0.0


@respelled("HYDRO_1D", "guard")
@kernel
def hydro_guard(x: Out, y: In, z: In, q: float, r: float, t: float) -> None:
    for i in each(x):
        x[i] = q + y[i] * (r * or_zero(z, i + 10) + t * or_zero(z, i + 11))


def state(i: int, y: In, z: In, u: In, q: float, r: float, t: float) -> Any:
    near, far = horner(u, i + 1, r), horner(u, i + 4, q)
    return u[i] + r * (z[i] + r * y[i]) + t * (near + t * far)


def horner(u: In, first: int, x: float) -> Any:
    return u[first + 2] + x * (u[first + 1] + x * u[first])


@respelled("EOS", "flat", on_grids(1))
@kernel
def eos_flat(x: Out, y: In, z: In, u: In, q: float, r: float, t: float) -> None:
    for i, j in each(x):
        x[i, j] = state(i * x.shape[1] + j, y, z, u, q, r, t)


@respelled("EOS", "extents", with_length)
@kernel
def eos_extents(x: Out, y: In, z: In, u: In, q: float, r: float, t: float, n: int) -> None:
    for i in each(n):
        x[i] = state(i, y, z, u, q, r, t)


@respelled("EOS", "guard")
@kernel
def eos_guard(x: Out, y: In, z: In, u: In, q: float, r: float, t: float) -> None:
    for i in each(x):
        if i + 6 < len(u):
            x[i] = state(i, y, z, u, q, r, t)


@respelled("FIR", "flat", lambda taps, signal, out: (taps, signal, grid(out)))
@kernel
def fir_flat(taps: In, signal: In, out: Out) -> None:
    for i, j in each(out):
        out[i, j] = 0
        for k in range(len(taps)):
            out[i, j] += taps[k] * signal[i * out.shape[1] + j + k]


@respelled("FIR", "extents")
@kernel
def fir_constant(taps: In, signal: In, out: Out) -> None:
    # The original has its length at run time, so this one has it as a constant.
    for i in each(out):
        out[i] = 0
        for k in range(16):
            out[i] += taps[k] * signal[i + k]


@respelled("FIR", "guard")
@kernel
def fir_guard(taps: In, signal: In, out: Out) -> None:
    for i in each(out):
        out[i] = 0
        for k in range(len(taps)):
            out[i] += taps[k] * or_zero(signal, i + k)


def shifted(following: Any, *inputs: Any) -> list[Any]:
    return [following[1:], *inputs]


@respelled("TRIDIAG_ELIM", "flat", lambda *values: on_grids(1)(*shifted(*values)))
@kernel
def eliminate_flat(following: Out, x: In, y: In, z: In) -> None:
    for i, j in each(following):
        k = i * following.shape[1] + j + 1
        following[i, j] = z[k] * (y[k] - x[k - 1])


@respelled("TRIDIAG_ELIM", "extents", lambda *values: with_length(*shifted(*values)))
@kernel
def eliminate_extents(following: Out, x: In, y: In, z: In, n: int) -> None:
    for i in each(n):
        following[i] = z[i + 1] * (y[i + 1] - x[i])


@respelled("TRIDIAG_ELIM", "guard")
@kernel
def eliminate_guard(following: Out, x: In, y: In, z: In) -> None:
    for i in each(following):
        if i > 0:
            following[i] = z[i] * (y[i] - x[i - 1])


@respelled("PLANCKIAN", "flat", on_grids(2))
@kernel
def planckian_flat(w: Out, y: Out, x: In, u: In, v: In) -> None:
    for i, j in each(w):
        k = i * w.shape[1] + j
        y[i, j] = u[k] / v[k]
        w[i, j] = x[k] / (np.exp(y[i, j]) - 1)


@respelled("PLANCKIAN", "extents", with_length)
@kernel
def planckian_extents(w: Out, y: Out, x: In, u: In, v: In, n: int) -> None:
    for i in each(n):
        y[i] = u[i] / v[i]
        w[i] = x[i] / (np.exp(y[i]) - 1)


@respelled("PLANCKIAN", "guard")
@kernel
def planckian_guard(w: Out, y: Out, x: In, u: In, v: In) -> None:
    for i in each(w):
        if v[i] != 0:
            y[i] = u[i] / v[i]
            w[i] = x[i] / (np.exp(y[i]) - 1)
