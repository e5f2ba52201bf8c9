"""RAJAPerf's Polybench group."""

from typing import Annotated, Any

import numpy as np

from mlir_offload import In, Out, Tile, each, host

from ..problem import Argument, benchmark, kernel, read, side, signed, updated, written


@kernel
def multiply(c: Out, a: In, b: In, start: float) -> None:
    for i, j in each(c):
        total = start
        for k in range(len(b)):
            total += a[i, k] * b[k, j]
        c[i, j] = total


@kernel
def multiply_scaled(c: Out, a: In, b: In, alpha: float) -> None:
    for i, j in each(c):
        total = 0.0
        for k in range(len(b)):
            total += alpha * a[i, k] * b[k, j]
        c[i, j] = total


def factors(n: int, depth: float) -> list[Argument]:
    """Two matrices whose product is square. They share a dimension `depth` times as long."""
    m = side(n)
    return [read(m, int(depth * m)), read(int(depth * m), m)]


@benchmark(
    "2MM", 2, lambda n: [*2 * [written(m := side(n), m)], *factors(n, 1.12), read(m, m), 1.5, 1.2]
)
@host
def two_products(d: Out, ab: Out, a: In, b: In, c: In, alpha: float, beta: float) -> None:
    multiply_scaled(ab, a, b, alpha)
    multiply(d, ab, c, beta)


@benchmark(
    "3MM", 2, lambda n: [*3 * [written(side(n), side(n))], *factors(n, 1.01), *factors(n, 1.2)]
)
@host
def three_products(g: Out, ab: Out, cd: Out, a: In, b: In, c: In, d: In) -> None:
    multiply(ab, a, b, 0.0)
    multiply(cd, c, d, 0.0)
    multiply(g, ab, cd, 0.0)


Rows = Annotated[Out, Tile(1, None)]


@kernel
def solve_rows(new: Rows, p: Rows, q: Rows, old: In, along: float, across: float) -> None:
    n, middle = new.shape[1], 1 - 2 * along
    for i, _ in each(new):
        new[i, 0] = 1
        p[i, 0] = 0
        q[i, 0] = new[i, 0]
        for j in range(1, n - 1):
            p[i, j] = -along / (along * p[i, j - 1] + middle)
            source = -across * old[i, j] + (1 + 2 * across) * old[i + 1, j] - across * old[i + 2, j]
            q[i, j] = (source - along * q[i, j - 1]) / (along * p[i, j - 1] + middle)
        new[i, n - 1] = 1
        for j in range(n - 2, 0, -1):
            new[i, j] = p[i, j] * new[i, j + 1] + q[i, j]


@benchmark("ADI", 4, lambda n: [*4 * [updated(side(n) + 2, side(n) + 2)], 4])
@host
def adi(u: np.ndarray, v: np.ndarray, p: Out, q: Out, steps: int) -> None:
    down = -len(u) * len(u) / steps
    for _ in range(steps):
        solve_rows(v.T[1:-1, :], p[1:-1, :], q[1:-1, :], u.T, down, down / 2)
        solve_rows(u[1:-1, :], p[1:-1, :], q[1:-1, :], v, down / 2, down)


@kernel
def atax_rows(y: Out, ax: Out, a: In, x: In) -> None:
    for i in each(ax):
        y[i] = 0
        ax[i] = 0
        for j in range(len(x)):
            ax[i] += a[i, j] * x[j]


@kernel
def atax_columns(y: Out, a: In, ax: In) -> None:
    for j in each(y):
        for i in range(len(ax)):
            y[j] += a[i, j] * ax[i]


@benchmark("ATAX", 100, lambda n: [written(m := side(n)), written(m), read(m, m), read(m)])
@host
def atax(y: Out, ax: Out, a: In, x: In) -> None:
    atax_rows(y, ax, a, x)
    atax_columns(y, a, ax)


@kernel
def excite(edge: Out, source: In, step: int) -> None:
    for j in each(edge):
        edge[j] = source[step]


@kernel
def update_ey(ey: Out, hz: In) -> None:
    for i, j in each(ey):
        ey[i, j] -= 0.5 * (hz[i + 1, j] - hz[i, j])


@kernel
def update_ex(ex: Out, hz: In) -> None:
    for i, j in each(ex):
        ex[i, j] -= 0.5 * (hz[i, j + 1] - hz[i, j])


@kernel
def update_hz(hz: Out, ex: In, ey: In) -> None:
    for i, j in each(hz):
        hz[i, j] -= 0.7 * (ex[i, j + 1] - ex[i, j] + ey[i + 1, j] - ey[i, j])


@benchmark("FDTD_2D", 8, lambda n: [*3 * [updated(side(n) + 1, side(n) + 1)], read(40)])
@host
def fdtd_2d(ex: Out, ey: Out, hz: Out, source: In) -> None:
    for step in range(len(source)):
        excite(ey[0, :], source, step)
        update_ey(ey[1:, :], hz)
        update_ex(ex[:, 1:], hz)
        update_hz(hz[:-1, :-1], ex, ey)


@kernel
def shorten(shorter: Out, paths: In, k: int) -> None:
    for i, j in each(shorter):
        direct, via = paths[i, j], paths[i, k] + paths[k, j]
        shorter[i, j] = direct if direct < via else via


@benchmark("FLOYD_WARSHALL", 8, lambda n: [written(m := side(n), m), read(m, m, fill=signed)])
@host
def floyd_warshall(shorter: Out, paths: In) -> None:
    for k in range(len(paths)):
        shorten(shorter, paths, k)


@benchmark("GEMM", 4, lambda n: [updated(side(n), side(n)), *factors(n, 1.2), 0.62, 1.002])
@kernel
def gemm(c: Out, a: In, b: In, alpha: float, beta: float) -> None:
    for i, j in each(c):
        c[i, j] *= beta  # RAJAPerf too scales the element, and then overwrites it.
        total = 0.0
        for k in range(len(b)):
            total += alpha * a[i, k] * b[k, j]
        c[i, j] = total


@kernel
def add_outer_products(a: Out, u1: In, v1: In, u2: In, v2: In) -> None:
    for i, j in each(a):
        a[i, j] += u1[i] * v1[j] + u2[i] * v2[j]


@kernel
def gemver_columns(x: Out, a: In, y: In, beta: float) -> None:
    for i in each(x):
        total = 0.0
        for j in range(len(y)):
            total += beta * a[j, i] * y[j]
        x[i] += total


@kernel
def add_to(x: Out, z: In) -> None:
    for i in each(x):
        x[i] += z[i]


@kernel
def gemver_rows(w: Out, a: In, x: In, alpha: float) -> None:
    for i in each(w):
        for j in range(len(x)):
            w[i] += alpha * a[i, j] * x[j]


@benchmark(
    "GEMVER", 20, lambda n: [*2 * [updated(m := side(n))], updated(m, m), *6 * [read(m)], 1.5, 1.2]
)
@host
def gemver(
    w: Out, x: Out, a: Out, u1: In, v1: In, u2: In, v2: In, y: In, z: In, alpha: float, beta: float
) -> None:
    add_outer_products(a, u1, v1, u2, v2)
    gemver_columns(x, a, y, beta)
    add_to(x, z)
    gemver_rows(w, a, x, alpha)


@benchmark(
    "GESUMMV", 120, lambda n: [written(m := side(n)), read(m, m), read(m, m), read(m), 0.62, 1.002]
)
@kernel
def gesummv(y: Out, a: In, b: In, x: In, alpha: float, beta: float) -> None:
    for i in each(y):
        ax = bx = 0.0
        for j in range(len(x)):
            ax += a[i, j] * x[j]
            bx += b[i, j] * x[j]
        y[i] = alpha * ax + beta * bx


def conducted(a: In, i: int, j: int, k: int) -> Any:
    here = a[i, j, k]
    return (
        0.125 * (a[i + 1, j, k] - 2 * here + a[i - 1, j, k])
        + 0.125 * (a[i, j + 1, k] - 2 * here + a[i, j - 1, k])
        + 0.125 * (a[i, j, k + 1] - 2 * here + a[i, j, k - 1])
        + here
    )


@kernel
def conduct(inside: Out, a: In) -> None:
    for i, j, k in each(inside):
        inside[i, j, k] = conducted(a, i + 1, j + 1, k + 1)


@benchmark("HEAT_3D", 20, lambda n: [*2 * [updated(*3 * [side(n, 3) + 2])], 20])
@host
def heat_3d(a: Out, b: Out, rounds: int) -> None:
    for _ in range(rounds):
        conduct(b[1:-1, 1:-1, 1:-1], a)
        conduct(a[1:-1, 1:-1, 1:-1], b)


@kernel
def average3(inside: Out, a: In) -> None:
    for i in each(inside):
        inside[i] = 0.33333 * (a[i] + a[i + 1] + a[i + 2])


@benchmark("JACOBI_1D", 100, lambda n: [updated(n + 2), updated(n + 2), 16])
@host
def jacobi_1d(a: Out, b: Out, rounds: int) -> None:
    for _ in range(rounds):
        average3(b[1:-1], a)
        average3(a[1:-1], b)


@kernel
def average5(inside: Out, a: In) -> None:
    for y, x in each(inside):
        i, j = y + 1, x + 1
        inside[y, x] = 0.2 * (a[i, j] + a[i, j - 1] + a[i, j + 1] + a[i + 1, j] + a[i - 1, j])


@benchmark("JACOBI_2D", 50, lambda n: [*2 * [updated(side(n) + 2, side(n) + 2)], 40])
@host
def jacobi_2d(a: Out, b: Out, rounds: int) -> None:
    for _ in range(rounds):
        average5(b[1:-1, 1:-1], a)
        average5(a[1:-1, 1:-1], b)


@kernel
def mvt_rows(x: Out, a: In, y: In) -> None:
    for i in each(x):
        total = 0.0
        for j in range(len(y)):
            total += a[i, j] * y[j]
        x[i] += total


@kernel
def mvt_columns(x: Out, a: In, y: In) -> None:
    for i in each(x):
        total = 0.0
        for j in range(len(y)):
            total += a[j, i] * y[j]
        x[i] += total


@benchmark("MVT", 100, lambda n: [*2 * [updated(m := side(n))], read(m, m), read(m), read(m)])
@host
def mvt(x1: Out, x2: Out, a: In, y1: In, y2: In) -> None:
    mvt_rows(x1, a, y1)
    mvt_columns(x2, a, y2)
