"""The finite elements of RAJAPerf's Apps group.

In three of them a block applies an operator to one element, an axis at a time, as they are defined.
`b` and `g` hold the basis and its gradient, by node and then by quadrature point.
"""

from typing import Annotated, Any

import numpy as np

import mlir_offload
from mlir_offload import (
    Affine,
    In,
    Out,
    Shape,
    barrier,
    block_id,
    each,
    host,
    launch_grid,
    shared,
    thread_id,
)

from ..problem import Argument, benchmark, kernel, read, updated, written
from .apps import corners, hexahedra

NODES = Affine(lambda x, y, z, element, _, __: (element, z, y, x))
Cubes3 = Annotated[Out, NODES, Shape(None, 3, 3, 3)]
Cubes4 = Annotated[Out, NODES, Shape(None, 4, 4, 4)]


def place() -> tuple[int, int, int, int]:
    return block_id(), thread_id("z"), thread_id("y"), thread_id("x")


def along_x(n: int, weights: In, cube: In, z: int, y: int, x: int) -> Any:
    total = 0.0
    for k in range(n):
        total += weights[k, x] * cube[z, y, k]
    return total


def along_y(n: int, weights: In, cube: In, z: int, y: int, x: int) -> Any:
    total = 0.0
    for k in range(n):
        total += weights[k, y] * cube[z, k, x]
    return total


def along_z(n: int, weights: In, cube: In, z: int, y: int, x: int) -> Any:
    total = 0.0
    for k in range(n):
        total += weights[k, z] * cube[k, y, x]
    return total


def cube(n: int) -> Any:
    return shared((n, n, n), np.float64)


def gradient(u: In, b: In, g: In, s: Any, t: Any) -> tuple[Any, Any, Any]:
    """At this thread's quadrature point. `s` and `t` are three cubes each, for scratch."""
    e, z, y, x = place()
    if z < 3 and y < 3 and x < 3:
        s[2][z, y, x] = u[e, z, y, x]
    barrier()
    if z < 3 and y < 3:
        s[0][z, y, x] = along_x(3, b, s[2], z, y, x)
        s[1][z, y, x] = along_x(3, g, s[2], z, y, x)
    barrier()
    if z < 3:
        t[0][z, y, x] = along_y(3, b, s[1], z, y, x)
        t[1][z, y, x] = along_y(3, g, s[0], z, y, x)
        t[2][z, y, x] = along_y(3, b, s[0], z, y, x)
    barrier()
    return along_z(3, b, t[0], z, y, x), along_z(3, b, t[1], z, y, x), along_z(3, g, t[2], z, y, x)


def operands(n: int, nodes: int, points: int, *components: int) -> list[Argument]:
    """The result, the input, the operator and the basis."""
    count = max(round(n / points**3), 1)
    values = (count, nodes, nodes, nodes)
    operator = read(count, *components, points, points, points)
    return [updated(*values), read(*values), operator, read(nodes, points)]


@benchmark("CONVECTION3DPA", 50, lambda n: [*operands(n, 3, 4, 3), read(4, 3), read(3, 4)])
@mlir_offload.kernel(block=(4, 4, 4), fma=True)
def convect(out: Cubes3, u: In, op: In, b: In, bt: In, g: In) -> None:
    launch_grid(len(out))
    s, t = (cube(4), cube(4), cube(4)), (cube(4), cube(4), cube(4))
    e, z, y, x = place()
    dx, dy, dz = gradient(u, b, g, s, t)
    s[0][z, y, x] = op[e, 0, z, y, x] * dx + op[e, 1, z, y, x] * dy + op[e, 2, z, y, x] * dz
    barrier()
    if z < 3:
        s[1][z, y, x] = along_z(4, bt, s[0], z, y, x)
    barrier()
    if z < 3 and y < 3:
        s[2][z, y, x] = along_y(4, bt, s[1], z, y, x)
    barrier()
    for node in each(out):
        out[node] += along_x(4, bt, s[2], node[1], node[2], node[3])


@benchmark("DIFFUSION3DPA", 50, lambda n: [*operands(n, 3, 4, 6), read(3, 4)])
@mlir_offload.kernel(block=(4, 4, 4), fma=True)
def diffuse(out: Cubes3, u: In, op: In, basis: In, slopes: In) -> None:
    launch_grid(len(out))
    s, t = (cube(4), cube(4), cube(4)), (cube(4), cube(4), cube(4))
    b: Any = shared((3, 4), np.float64)
    g: Any = shared((3, 4), np.float64)
    e, z, y, x = place()
    if z == 0 and y < 3:
        b[y, x], g[y, x] = basis[y, x], slopes[y, x]
    dx, dy, dz = gradient(u, b, g, s, t)
    for axis, (i, j, k) in enumerate(((0, 1, 2), (1, 3, 4), (2, 4, 5))):
        s[axis][z, y, x] = op[e, i, z, y, x] * dx + op[e, j, z, y, x] * dy + op[e, k, z, y, x] * dz
    barrier()
    if x < 3:
        for axis, weights in enumerate((g, b, b)):
            t[axis][z, y, x] = along_x(4, weights.T, s[axis], z, y, x)
    barrier()
    if y < 3 and x < 3:
        for axis, weights in enumerate((b, g, b)):
            s[axis][z, y, x] = along_y(4, weights.T, t[axis], z, y, x)
    barrier()
    for node in each(out):
        total = 0.0
        for axis, weights in enumerate((b, b, g)):
            total += along_z(4, weights.T, s[axis], node[1], node[2], node[3])
        out[node] += total


@benchmark("MASS3DPA", 50, lambda n: [*operands(n, 4, 5), read(5, 4)])
@mlir_offload.kernel(block=(5, 5, 5), fma=True)
def apply_mass(out: Cubes4, u: In, op: In, basis: In, transposed: In) -> None:
    launch_grid(len(out))
    s, t = cube(5), cube(5)
    b, bt = shared((4, 5), np.float64), shared((5, 4), np.float64)
    e, z, y, x = place()
    if z == 0 and y < 4:
        b[y, x], bt[x, y] = basis[y, x], transposed[x, y]
    if z < 4 and y < 4 and x < 4:
        s[z, y, x] = u[e, z, y, x]
    barrier()
    if z < 4 and y < 4:
        t[z, y, x] = along_x(4, b, s, z, y, x)
    barrier()
    if z < 4:
        s[z, y, x] = along_y(4, b, t, z, y, x)
    barrier()
    t[z, y, x] = along_z(4, b, s, z, y, x) * op[e, z, y, x]
    barrier()
    if x < 4:
        s[z, y, x] = along_x(5, bt, t, z, y, x)
    barrier()
    if y < 4 and x < 4:
        t[z, y, x] = along_y(5, bt, s, z, y, x)
    barrier()
    for node in each(out):
        out[node] += along_z(5, bt, t, node[1], node[2], node[3])


@benchmark(
    "MASS3DEA",
    1,
    lambda n: [written(count := max(round(n / 4096), 1), 64, 64), read(count, 5, 5, 5), read(4, 5)],
)
@kernel
def assemble_mass(matrix: Out, op: In, b: In) -> None:
    for e, j, i in each(matrix):
        iz, iy, ix = i // 16, i // 4 % 4, i % 4
        jz, jy, jx = j // 16, j // 4 % 4, j % 4
        total = 0.0
        for x in range(5):
            for y in range(5):
                for z in range(5):
                    plane = b[ix, x] * b[jx, x] * b[iy, y] * b[jy, y]
                    total += plane * b[iz, z] * b[jz, z] * op[e, z, y, x]
        matrix[e, j, i] = total


GAUSS = (0.211324865405187118, 0.788675134594812882)
EDGES = (
    ((0, 1), (3, 2), (4, 5), (7, 6)),
    ((0, 3), (1, 2), (4, 7), (5, 6)),
    ((0, 4), (1, 5), (3, 7), (2, 6)),
)
"""The corners at the ends of the four edges along each axis of the reference cube."""


def add_products(matrix: Any, weight: float, mapping: Any, basis: Any) -> None:
    v = np.empty((3, 12))
    for m in range(12):
        for c in range(3):
            v[c, m] = (
                mapping[c, 0] * basis[0, m]
                + mapping[c, 1] * basis[1, m]
                + mapping[c, 2] * basis[2, m]
            )
    for p in range(12):
        for m in range(p, 12):
            matrix[p, m] += weight * (v[0, p] * v[0, m] + v[1, p] * v[1, m] + v[2, p] * v[2, m])
            matrix[m, p] = matrix[p, m]


def cofactor(j: Any, r: int, c: int) -> Any:
    r1, r2, c1, c2 = (r + 1) % 3, (r + 2) % 3, (c + 1) % 3, (c + 2) % 3
    return j[r1, c1] * j[r2, c2] - j[r1, c2] * j[r2, c1]


def add_point(matrix: Any, nodes: Any, x: float, y: float, z: float) -> None:
    """Adds the mass and the stiffness of a zone's twelve edges at one quadrature point."""
    u, v, w = 1 - x, 1 - y, 1 - z
    weights = (
        (v * w, y * w, v * z, y * z),
        (u * w, x * w, u * z, x * z),
        (u * v, x * v, u * y, x * y),
    )
    curl_rows = (
        (0.0, 0.0, 0.0, 0.0, u, x, -u, -x, -u, -x, u, x),
        (-v, -y, v, y, 0.0, 0.0, 0.0, 0.0, v, -v, y, -y),
        (w, -w, z, -z, -w, w, -z, z, 0.0, 0.0, 0.0, 0.0),
    )
    jacobian, edges, curls = np.zeros((3, 3)), np.zeros((3, 12)), np.empty((3, 12))
    for axis in (0, 1, 2):
        for k, (start, end) in enumerate(EDGES[axis]):
            edges[axis, 4 * axis + k] = weights[axis][k]
            for c in range(3):
                jacobian[axis, c] += (nodes[c, end] - nodes[c, start]) * weights[axis][k]
        for m, curl in enumerate(curl_rows[axis]):
            curls[axis, m] = curl
    determinant = 0.0
    for c in range(3):
        determinant += jacobian[0, c] * cofactor(jacobian, 0, c)
    per_determinant, per_size = 1 / (determinant + 1e-50), 1 / (abs(determinant) + 1e-50)
    inverse, scaled = np.empty((3, 3)), np.empty((3, 3))
    for r in range(3):
        for c in range(3):
            inverse[r, c] = cofactor(jacobian, c, r) * per_determinant
            scaled[r, c] = jacobian[c, r] * per_size
    add_products(matrix, 0.125 * abs(determinant), inverse, edges)
    add_products(matrix, 0.125 * abs(determinant), scaled, curls)


@kernel
def sum_edge_matrices(sums: Out, x: In, y: In, z: In, m: int, first: int) -> None:
    for i in each(sums):
        nodes, matrix = np.empty((3, 8)), np.zeros((12, 12))
        for k, node in enumerate(corners(first + i, m)):
            nodes[0, k], nodes[1, k], nodes[2, k] = x[node], y[node], z[node]
        for qx in range(2):
            for qy in range(2):
                for qz in range(2):
                    add_point(matrix, nodes, GAUSS[qx], GAUSS[qy], GAUSS[qz])
        sums[i] = 0
        for row in range(12):
            total = 0.0
            for column in range(12):
                total += matrix[row, column]
            sums[i] += total


@benchmark("EDGE3D", 10, hexahedra)
@host
def edge_3d(x: In, y: In, z: In, sums: Out, m: int, first: int, count: int) -> None:
    sum_edge_matrices(sums[first : first + count], x, y, z, m, first)
