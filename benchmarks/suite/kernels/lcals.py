"""RAJAPerf's Lcals group."""

from typing import Annotated, Any

import numpy as np

from mlir_offload import In, Out, Tile, each, host

from ..problem import Argument, benchmark, kernel, read, side, updated, written

Columns = Annotated[Out, Tile(None, 1)]


@benchmark("DIFF_PREDICT", 200, lambda n: [updated(14, n), read(14, n)])
@kernel
def diff_predict(px: Columns, cx: In) -> None:
    for _, i in each(px):
        carried = cx[4, i]
        for row in range(4, 13):
            difference = carried - px[row, i]
            px[row, i] = carried
            carried = difference
        px[13, i] = carried


@benchmark("EOS", 500, lambda n: [written(n), read(n), read(n), read(n + 7), 0.2, 0.1, 0.2])
@kernel
def eos(x: Out, y: In, z: In, u: In, q: float, r: float, t: float) -> None:
    for i in each(x):
        near = u[i + 3] + r * (u[i + 2] + r * u[i + 1])
        far = u[i + 6] + q * (u[i + 5] + q * u[i + 4])
        x[i] = u[i] + r * (z[i] + r * y[i]) + t * (near + t * far)


@benchmark("FIRST_DIFF", 2000, lambda n: [written(n), read(n + 1)])
@kernel
def first_diff(x: Out, y: In) -> None:
    for i in each(x):
        x[i] = y[i + 1] - y[i]


@benchmark("FIRST_MIN", 100, lambda n: [written(dtype=np.int64), read(n)])
@host
def first_min(place: Out, x: np.ndarray) -> None:
    place[()] = x.argmin()


@kernel
def add_neighbours(x: Out, y: In) -> None:
    for i in each(x):
        x[i] = y[i] + y[i + 1]


@benchmark("FIRST_SUM", 2000, lambda n: [updated(n), read(n)])
@host
def first_sum(x: Out, y: In) -> None:
    add_neighbours(x[1:], y)


@kernel
def recur(b5: Out, stb5: Out, sa: In, sb: In) -> None:
    for k in each(stb5):
        b5[k] = sa[k] + stb5[k] * sb[k]
        stb5[k] = b5[k] - stb5[k]


@benchmark("GEN_LIN_RECUR", 500, lambda n: [written(n), updated(n), read(n), read(n), 0])
@host
def gen_lin_recur(b5: Out, stb5: Out, sa: In, sb: In, shift: int) -> None:
    # RAJAPerf counts downwards in the second loop, but its iterations are independent.
    recur(b5[shift:], stb5, sa, sb)
    recur(b5[shift:], stb5, sa, sb)


@benchmark("HYDRO_1D", 1000, lambda n: [written(n), read(n), read(n + 12), 0.1, 0.2, 0.1])
@kernel
def hydro_1d(x: Out, y: In, z: In, q: float, r: float, t: float) -> None:
    for i in each(x):
        x[i] = q + y[i] * (r * z[i + 10] + t * z[i + 11])


@kernel
def find_fluxes(a: Out, b: Out, p: In, q: In, r: In, m: In) -> None:
    for y, x in each(a):
        k, j = y + 1, x + 1
        a[y, x] = (
            (p[k + 1, j - 1] + q[k + 1, j - 1] - p[k, j - 1] - q[k, j - 1])
            * (r[k, j] + r[k, j - 1])
            / (m[k, j - 1] + m[k + 1, j - 1])
        )
        b[y, x] = (
            (p[k, j - 1] + q[k, j - 1] - p[k, j] - q[k, j])
            * (r[k, j] + r[k - 1, j])
            / (m[k, j] + m[k, j - 1])
        )


def force(a: In, b: In, w: In, k: int, j: int) -> Any:
    return (
        a[k, j] * (w[k, j] - w[k, j + 1])
        - a[k, j - 1] * (w[k, j] - w[k, j - 1])
        - b[k, j] * (w[k, j] - w[k - 1, j])
        + b[k + 1, j] * (w[k, j] - w[k + 1, j])
    )


@kernel
def accelerate(u: Out, v: Out, a: In, b: In, z: In, r: In, s: float) -> None:
    for y, x in each(u):
        u[y, x] += s * force(a, b, z, y + 1, x + 1)
        v[y, x] += s * force(a, b, r, y + 1, x + 1)


@kernel
def advance(new_r: Out, new_z: Out, r: In, z: In, u: In, v: In, t: float) -> None:
    for y, x in each(new_r):
        new_r[y, x] = r[y + 1, x + 1] + t * u[y + 1, x + 1]
        new_z[y, x] = z[y + 1, x + 1] + t * v[y + 1, x + 1]


def hydro_fields(n: int) -> list[Argument]:
    m = side(n)
    return [*6 * [updated(m, m)], *5 * [read(m, m)], 0.0041, 0.0037]


@benchmark("HYDRO_2D", 100, hydro_fields)
@host
def hydro_2d(
    new_r: Out, new_z: Out, a: Out, b: Out, u: Out, v: Out,
    m: In, p: In, q: In, r: In, z: In, s: float, t: float,
) -> None:  # fmt: skip
    find_fluxes(a[1:-1, 1:-1], b[1:-1, 1:-1], p, q, r, m)
    accelerate(u[1:-1, 1:-1], v[1:-1, 1:-1], a, b, z, r, s)
    advance(new_r[1:-1, 1:-1], new_z[1:-1, 1:-1], r, z, u, v, t)


@benchmark("INT_PREDICT", 400, lambda n: [updated(13, n), *(0.1 + k / 80 for k in range(8))])
@kernel
def int_predict(
    px: Columns,
    w6: float, w7: float, w8: float, w9: float, w10: float, w11: float, w12: float, pair: float,
) -> None:  # fmt: skip
    for _, i in each(px):
        far = w12 * px[12, i] + w11 * px[11, i] + w10 * px[10, i] + w9 * px[9, i]
        total = far + w8 * px[8, i] + w7 * px[7, i] + w6 * px[6, i]
        px[0, i] = total + pair * (px[4, i] + px[5, i]) + px[2, i]


@benchmark("PLANCKIAN", 50, lambda n: 2 * [written(n)] + 3 * [read(n)])
@kernel
def planckian(w: Out, y: Out, x: In, u: In, v: In) -> None:
    for i in each(w):
        y[i] = u[i] / v[i]
        w[i] = x[i] / (np.exp(y[i]) - 1)


@kernel
def eliminate(following: Out, x: In, y: In, z: In) -> None:
    for i in each(following):
        following[i] = z[i + 1] * (y[i + 1] - x[i])


@benchmark("TRIDIAG_ELIM", 1000, lambda n: [updated(n + 1), *3 * [read(n + 1)]])
@host
def tridiag_elim(following: Out, x: In, y: In, z: In) -> None:
    eliminate(following[1:], x, y, z)
