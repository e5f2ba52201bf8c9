"""Ten kernels on matrices and cubes, respelled.

In `flat`, arrays are vectors with computed indices. In `extents`, sizes are arguments. In `guard`,
a test or a helper function stands between the loop and its work.
"""

from collections.abc import Callable
from typing import Any

from mlir_offload import In, Out, each, host

from ..problem import as_they_are, kernel, respelled
from .lcals import Columns
from .polybench import conducted


def flat(*values: Any) -> list[Any]:
    return [value.ravel() if hasattr(value, "ravel") else value for value in values]


def with_shape(position: int) -> Callable[..., list[Any]]:
    """Adds the sizes of the argument at `position`."""
    return lambda *values: [*values, *values[position].shape]


@respelled("ARRAY_OF_PTRS", "flat", flat)
@kernel
def add_rows_flat(y: Out, x: In) -> None:
    for i in each(y):
        y[i] = 0
        for row in range(len(x) // len(y)):
            y[i] += x[row * len(y) + i]


@respelled("ARRAY_OF_PTRS", "extents", with_shape(1))
@kernel
def add_rows_extents(y: Out, x: In, rows: int, n: int) -> None:
    for i in each(n):
        y[i] = 0
        for row in range(rows):
            y[i] += x[row, i]


@respelled("ARRAY_OF_PTRS", "guard", with_shape(1))
@kernel
def add_rows_guard(y: Out, x: In, rows: int, n: int) -> None:
    for i in each(y):
        y[i] = 0
        for row in range(len(x)):
            if row < rows and i < n:
                y[i] += x[row, i]


@respelled("NESTED_INIT", "flat", lambda a: (a.ravel(), len(a)))
@kernel
def nested_flat(a: Out, n: int) -> None:
    for at in each(a):
        a[at] = 1e-8 * (at % n) * (at // n % n) * (at // (n * n))


@respelled("NESTED_INIT", "extents", with_shape(0))
@kernel
def nested_extents(a: Out, nk: int, nj: int, ni: int) -> None:
    for k, j, i in each((nk, nj, ni)):
        a[k, j, i] = 1e-8 * i * j * k


@respelled("NESTED_INIT", "guard", with_shape(0))
@kernel
def nested_guard(a: Out, nk: int, nj: int, ni: int) -> None:
    for k, j, i in each(a):
        if k < nk and j < nj and i < ni:
            a[k, j, i] = 1e-8 * i * j * k


def carry_down(px: Out, i: int, carried: Any, end: int) -> None:
    for row in range(4, end):
        px[row, i], carried = carried, carried - px[row, i]
    px[end, i] = carried


@respelled("DIFF_PREDICT", "flat", lambda px, cx: (px, cx.ravel()))
@kernel
def differences_flat(px: Columns, cx: In) -> None:
    for _, i in each(px):
        carry_down(px, i, cx[4 * px.shape[1] + i], 13)


@respelled("DIFF_PREDICT", "extents", with_shape(0))
@kernel
def differences_extents(px: Columns, cx: In, rows: int, n: int) -> None:
    for _, i in each(px):
        carry_down(px, i, cx[4, i], rows - 1)


@respelled("DIFF_PREDICT", "guard", with_shape(0))
@kernel
def differences_guard(px: Columns, cx: In, rows: int, n: int) -> None:
    for _, i in each(px):
        if i < n:
            carry_down(px, i, cx[4, i], 13)


@respelled("LTIMES", "flat", lambda phi, ell, psi: (*flat(phi, ell, psi), *ell.shape))
@kernel
def ltimes_flat(phi: Out, ell: In, psi: In, moments: int, directions: int) -> None:
    for at in each(phi):
        row, m = divmod(at, moments)
        for d in range(directions):
            phi[at] += ell[m * directions + d] * psi[row * directions + d]


@respelled("LTIMES", "extents", lambda phi, ell, psi: (phi, ell, psi, *phi.shape, ell.shape[1]))
@kernel
def ltimes_extents(phi: Out, ell: In, psi: In, nz: int, ng: int, nm: int, nd: int) -> None:
    for z, g, m in each((nz, ng, nm)):
        for d in range(nd):
            phi[z, g, m] += ell[m, d] * psi[z, g, d]


def row_times(a: In, i: int, x: In) -> Any:
    total = 0.0
    for j in range(len(x)):
        total += a[i, j] * x[j]
    return total


@respelled("LTIMES", "guard", with_shape(1))
@kernel
def ltimes_guard(phi: Out, ell: In, psi: In, moments: int, directions: int) -> None:
    for z, g, m in each(phi):
        if m < moments:
            phi[z, g, m] += row_times(ell, m, psi[z, g, :])


@respelled("GEMM", "flat", lambda c, a, b, alpha, _: (c, *flat(a, b), alpha, len(b)))
@kernel
def gemm_flat(c: Out, a: In, b: In, alpha: float, nk: int) -> None:
    for i, j in each(c):
        c[i, j] = 0
        for k in range(nk):
            c[i, j] += alpha * a[i * nk + k] * b[k * c.shape[1] + j]


def with_sizes(c: Any, a: Any, b: Any, alpha: float, _: float) -> list[Any]:
    return [c, a, b, alpha, *c.shape, len(b)]


@respelled("GEMM", "extents", with_sizes)
@kernel
def gemm_extents(c: Out, a: In, b: In, alpha: float, ni: int, nj: int, nk: int) -> None:
    for i, j in each((ni, nj)):
        c[i, j] = 0
        for k in range(nk):
            c[i, j] += alpha * a[i, k] * b[k, j]


@respelled("GEMM", "guard", with_sizes)
@kernel
def gemm_guard(c: Out, a: In, b: In, alpha: float, ni: int, nj: int, nk: int) -> None:
    for i, j in each(c):
        total = 0.0
        for k in range(nk):
            total += alpha * a[i, k] * b[k, j]
        if i < ni and j < nj:
            c[i, j] = total


Product = Callable[[Out, In, In, int], None]


@kernel
def rows_flat(y: Out, a: In, x: In, n: int) -> None:
    for i in each(y):
        for j in range(n):
            y[i] += a[i * n + j] * x[j]


@kernel
def columns_flat(y: Out, a: In, x: In, n: int) -> None:
    for j in each(y):
        for i in range(n):
            y[j] += a[i * n + j] * x[i]


@kernel
def rows_extents(y: Out, a: In, x: In, n: int) -> None:
    for i in each(n):
        for j in range(n):
            y[i] += a[i, j] * x[j]


@kernel
def columns_extents(y: Out, a: In, x: In, n: int) -> None:
    for j in each(n):
        for i in range(n):
            y[j] += a[i, j] * x[i]


@kernel
def rows_guard(y: Out, a: In, x: In, n: int) -> None:
    for i in each(y):
        if i < n:
            y[i] += row_times(a, i, x)


@kernel
def columns_guard(y: Out, a: In, x: In, n: int) -> None:
    for j in each(y):
        if j < n:
            y[j] += row_times(a.T, j, x)


def respell_products(
    spelling: str, rows: Product, columns: Product, adapt: Any = as_they_are
) -> None:
    @respelled("ATAX", spelling, adapt)
    @host
    def atax(y: Out, ax: Out, a: In, x: In) -> None:
        y[:] = 0
        ax[:] = 0
        rows(ax, a, x, len(x))
        columns(y, a, ax, len(x))

    @respelled("MVT", spelling, adapt)
    @host
    def mvt(x1: Out, x2: Out, a: In, y1: In, y2: In) -> None:
        rows(x1, a, y1, len(y1))
        columns(x2, a, y2, len(y2))


respell_products("flat", rows_flat, columns_flat, flat)
respell_products("extents", rows_extents, columns_extents)
respell_products("guard", rows_guard, columns_guard)


@respelled("GESUMMV", "flat", flat)
@kernel
def gesummv_flat(y: Out, a: In, b: In, x: In, alpha: float, beta: float) -> None:
    for i in each(y):
        ax = bx = 0.0
        for j in range(len(x)):
            ax += a[i * len(x) + j] * x[j]
            bx += b[i * len(x) + j] * x[j]
        y[i] = alpha * ax + beta * bx


@respelled("GESUMMV", "extents", with_shape(0))
@kernel
def gesummv_extents(y: Out, a: In, b: In, x: In, alpha: float, beta: float, n: int) -> None:
    for i in each(n):
        ax = bx = 0.0
        for j in range(n):
            ax += a[i, j] * x[j]
            bx += b[i, j] * x[j]
        y[i] = alpha * ax + beta * bx


@respelled("GESUMMV", "guard")
@kernel
def gesummv_helper(y: Out, a: In, b: In, x: In, alpha: float, beta: float) -> None:
    for i in each(y):
        y[i] = alpha * row_times(a, i, x) + beta * row_times(b, i, x)


def with_side(a: Any, b: Any, rounds: int) -> list[Any]:
    return [a, b, rounds, len(a)]


def flat_with_side(*values: Any) -> list[Any]:
    return flat(*with_side(*values))


def to_and_fro(sweep: Callable[[Out, In, int], None]) -> Callable[..., None]:
    @host
    def sweeps(a: Out, b: Out, rounds: int, n: int) -> None:
        for _ in range(rounds):
            sweep(b, a, n)
            sweep(a, b, n)

    return sweeps


def inside_to_and_fro(rank: int) -> Callable[[Any], Callable[..., None]]:
    """As `to_and_fro`, for a sweep whose output is the inside of its array."""

    def decorate(sweep: Callable[[Out, In, int], None]) -> Callable[..., None]:
        def on_inside(b: Out, a: In, n: int) -> None:
            sweep(b[1:-1, 1:-1] if rank == 2 else b[1:-1, 1:-1, 1:-1], a, n)

        return to_and_fro(on_inside)

    return decorate


def average(a: In, i: int, j: int) -> Any:
    return 0.2 * (a[i, j] + a[i, j - 1] + a[i, j + 1] + a[i + 1, j] + a[i - 1, j])


@respelled("JACOBI_2D", "flat", flat_with_side)
@to_and_fro
@kernel
def jacobi_flat(b: Out, a: In, n: int) -> None:
    for at in each(b):
        if n <= at < len(b) - n and 0 < at % n < n - 1:
            b[at] = 0.2 * (a[at] + a[at - 1] + a[at + 1] + a[at + n] + a[at - n])


@respelled("JACOBI_2D", "extents", with_side)
@inside_to_and_fro(2)
@kernel
def jacobi_extents(inside: Out, a: In, n: int) -> None:
    for i, j in each((n - 2, n - 2)):
        inside[i, j] = average(a, i + 1, j + 1)


@respelled("JACOBI_2D", "guard", with_side)
@to_and_fro
@kernel
def jacobi_guard(b: Out, a: In, n: int) -> None:
    for i, j in each(b):
        if 0 < i < n - 1 and 0 < j < n - 1:
            b[i, j] = average(a, i, j)


def bend(a: In, at: int, by: int) -> Any:
    return 0.125 * (a[at + by] - 2 * a[at] + a[at - by])


@respelled("HEAT_3D", "flat", flat_with_side)
@to_and_fro
@kernel
def heat_flat(b: Out, a: In, n: int) -> None:
    for at in each(b):
        if n * n <= at < len(b) - n * n and 0 < at // n % n < n - 1 and 0 < at % n < n - 1:
            b[at] = bend(a, at, n * n) + bend(a, at, n) + bend(a, at, 1) + a[at]


@respelled("HEAT_3D", "extents", with_side)
@inside_to_and_fro(3)
@kernel
def heat_extents(inside: Out, a: In, n: int) -> None:
    for i, j, k in each((n - 2, n - 2, n - 2)):
        inside[i, j, k] = conducted(a, i + 1, j + 1, k + 1)


@respelled("HEAT_3D", "guard", with_side)
@to_and_fro
@kernel
def heat_guard(b: Out, a: In, n: int) -> None:
    for i, j, k in each(b):
        if 0 < i < n - 1 and 0 < j < n - 1 and 0 < k < n - 1:
            b[i, j, k] = conducted(a, i, j, k)
