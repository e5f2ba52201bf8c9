"""The twins of twins.cu in numba-cuda. Each function takes the arguments of its twin."""

import math
from typing import Any

import numpy as np
from molecules import DT as MOLECULE_STEP
from molecules import MOST_IN_A_CELL, REACH
from numba import config, cuda
from path_tracer import CENTRES, COLOURS, IS_MIRROR, RADII
from plasma import CELLS, DT, LENGTH

# numba-cuda 0.30 needs this name, which NumPy 2.5 dropped.
vars(np).setdefault("row_stack", np.vstack)

# The simulator starts a thread of Python for each of a block's.
BLOCK = 4 if config.ENABLE_CUDASIM else 256
F32, U64 = np.float32, np.uint64
MIRRORS = np.array(IS_MIRROR)
config.CUDA_LOW_OCCUPANCY_WARNINGS = False
jit: Any = cuda.jit


def launch(kernel: Any, threads: int, *arguments: Any) -> None:
    kernel[-(-threads // BLOCK), BLOCK](*arguments)


def views(*arrays: Any) -> list[Any]:
    """Flat, and in numba's own type, which it launches on fastest."""
    flat = [x.ravel() for x in arrays]
    return flat if config.ENABLE_CUDASIM else list(map(cuda.as_cuda_array, flat))


@jit
def add_scaled(x: Any, v: Any, scale: Any) -> None:
    i = cuda.grid(1)
    if i < len(x):
        x[i] += scale * v[i]


@jit
def rsqrt(x: Any) -> Any:
    return cuda.libdevice.rsqrtf(x)


if config.ENABLE_CUDASIM:
    rsqrt = lambda x: 1 / np.sqrt(x)  # noqa: E731, F811


@jit
def kick(x: Any, v: Any, scale: Any, n: int) -> None:
    i = cuda.grid(1)
    if i < n:
        px, py, pz = x[3 * i], x[3 * i + 1], x[3 * i + 2]
        ax = ay = az = F32(0)
        for j in range(n):
            dx, dy, dz = x[3 * j] - px, x[3 * j + 1] - py, x[3 * j + 2] - pz
            near = rsqrt(dx * dx + dy * dy + dz * dz + F32(0.01))
            cube = near * near * near
            ax, ay, az = ax + dx * cube, ay + dy * cube, az + dz * cube
        v[3 * i] += scale * ax
        v[3 * i + 1] += scale * ay
        v[3 * i + 2] += scale * az


def nbody(x: Any, v: Any, n: int, dt: float, steps: int) -> None:
    x, v = views(x, v)
    for _ in range(steps):
        launch(add_scaled, 3 * n, x, v, F32(dt / 2))
        launch(kick, n, x, v, F32(dt / n), n)
        launch(add_scaled, 3 * n, x, v, F32(dt / 2))


@jit
def move_and_list(x: Any, v: Any, box: float, cells: int, counts: Any, members: Any) -> None:
    i = cuda.grid(1)
    if 2 * i < len(x):
        px = x[2 * i] = (x[2 * i] + MOLECULE_STEP * v[2 * i]) % box
        py = x[2 * i + 1] = (x[2 * i + 1] + MOLECULE_STEP * v[2 * i + 1]) % box
        cell = int(px / box * cells) % cells * cells + int(py / box * cells) % cells
        members[cell * MOST_IN_A_CELL + cuda.atomic.add(counts, cell, 1)] = i


@jit
def find_forces(x: Any, box: float, cells: int, counts: Any, members: Any, force: Any) -> None:
    i = cuda.grid(1)
    if 2 * i < len(x):
        px, py, fx, fy = x[2 * i], x[2 * i + 1], 0.0, 0.0
        cx, cy = int(px / box * cells) % cells, int(py / box * cells) % cells
        for near in range(9):
            cell = (cx + near // 3 - 1) % cells * cells + (cy + near % 3 - 1) % cells
            for k in range(counts[cell]):
                j = members[cell * MOST_IN_A_CELL + k]
                dx, dy = px - x[2 * j], py - x[2 * j + 1]
                dx, dy = dx - box * round(dx / box), dy - box * round(dy / box)
                r2 = dx * dx + dy * dy
                if j != i and r2 < REACH * REACH:
                    r6 = 1 / (r2 * r2 * r2)
                    strength = 24 * r6 * (2 * r6 - 1) / r2
                    fx, fy = fx + strength * dx, fy + strength * dy
        force[2 * i], force[2 * i + 1] = fx, fy


def molecules(
    x: Any, v: Any, force: Any, counts: Any, members: Any, n: int, box: float, steps: int
) -> None:
    (x, v, force, tally, members), cells = views(x, v, force, counts, members), int(box / REACH)
    for _ in range(steps):
        counts.fill(0)
        launch(move_and_list, n, x, v, box, cells, tally, members)
        launch(find_forces, n, x, box, cells, tally, members, force)
        launch(add_scaled, 2 * n, v, force, MOLECULE_STEP)


@jit
def multiply(starts: Any, columns: Any, values: Any, x: Any, y: Any) -> None:
    i = cuda.grid(1)
    if i < len(y):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total


@jit
def dot(x: Any, y: Any, totals: Any, place: int) -> None:
    i, t, sums = cuda.grid(1), cuda.threadIdx.x, cuda.shared.array(BLOCK, np.float64)
    sums[t], gap = x[i] * y[i] if i < len(x) else 0.0, BLOCK // 2
    while gap:
        cuda.syncthreads()
        if t < gap:
            sums[t] += sums[t + gap]
        gap //= 2
    if t == 0:
        cuda.atomic.add(totals, place, sums[0])


@jit
def descend(x: Any, r: Any, p: Any, q: Any, error: float, totals: Any) -> None:
    i = cuda.grid(1)
    if i < len(x):
        x[i] += error / totals[0] * p[i]
        r[i] -= error / totals[0] * q[i]


@jit
def turn(p: Any, r: Any, by: float) -> None:
    i = cuda.grid(1)
    if i < len(p):
        p[i] = r[i] + by * p[i]


def conjugate_gradient(
    starts: Any, columns: Any, values: Any, b: Any, work: Any, result: Any, n: int, tolerance: float
) -> None:
    vectors, totals = work[: 4 * n].reshape(4, n), work[4 * n :]
    vectors[0], vectors[1:3], totals[:] = 0, b, 0
    x, r, p, q, sums, *matrix = views(*vectors, totals, starts, columns, values)
    launch(dot, n, r, r, sums, 0)
    error = float(totals[0])
    while error > tolerance**2:
        totals.fill(0)
        launch(multiply, n, *matrix, p, q)
        launch(dot, n, p, q, sums, 0)
        launch(descend, n, x, r, p, q, error, sums)
        launch(dot, n, r, r, sums, 1)
        previous, error = error, float(totals[1])
        launch(turn, n, p, r, error / previous)
    result[:] = x if config.ENABLE_CUDASIM else x.copy_to_host()


@jit
def collide_and_stream(f: Any, g: Any, height: int, width: int) -> None:
    i, plane = cuda.grid(1), height * width
    if i < plane:
        here, density, uy, ux = cuda.local.array(9, np.float32), F32(0), F32(0), F32(0)
        for q in range(9):
            here[q] = f[q * plane + i]
            density += here[q]
            uy, ux = uy + F32(q // 3 - 1) * here[q], ux + F32(q % 3 - 1) * here[q]
        uy, ux = uy / density, ux / density
        for q in range(9):
            dy, dx = q // 3 - 1, q % 3 - 1
            along, weight = F32(dy) * uy + F32(dx) * ux, (1 if dy else 4) * (1 if dx else 4) / 36
            rest = F32(1) + along * (F32(3) + F32(4.5) * along) - F32(1.5) * (uy * uy + ux * ux)
            to = q * plane + (i // width + dy) % height * width + (i % width + dx) % width
            g[to] = here[q] + F32(1.9) * (F32(weight) * density * rest - here[q])


def lattice_boltzmann(f: Any, g: Any, height: int, width: int, pairs: int) -> None:
    f, g = views(f, g)
    for _ in range(2 * pairs):
        launch(collide_and_stream, height * width, f, g, height, width)
        f, g = g, f


@jit
def deposit(x: Any, density: Any) -> None:
    i = cuda.grid(1)
    if i < len(x):
        at = x[i] * (CELLS / LENGTH)
        cuda.atomic.add(density, int(at) % CELLS, (1 - (at - int(at))) * CELLS / len(x))
        cuda.atomic.add(density, (int(at) + 1) % CELLS, (at - int(at)) * CELLS / len(x))


@jit
def find_field(density: Any, field: Any) -> None:
    i, total = cuda.grid(1), 0.0
    for k in range(CELLS):
        share = 1.0 if k < i else 0.5 if k == i else 0.0
        total += (1 - density[k]) * (share - (CELLS - k - 0.5) / CELLS)
    field[i] = total * (LENGTH / CELLS)


@jit
def push(field: Any, x: Any, v: Any) -> None:
    i = cuda.grid(1)
    if i < len(x):
        at = x[i] * (CELLS / LENGTH)
        share = at - int(at)
        v[i] -= DT * ((1 - share) * field[int(at) % CELLS] + share * field[(int(at) + 1) % CELLS])
        x[i] = (x[i] + DT * v[i]) % LENGTH


def plasma(x: Any, v: Any, density: Any, field: Any, n: int, steps: int) -> None:
    x, v, charge, field = views(x, v, density, field)
    for _ in range(steps):
        density.fill(0)
        launch(deposit, n, x, charge)
        launch(find_field, CELLS, charge, field)
        launch(push, n, field, x, v)


@jit
def assign(points: Any, centres: Any, labels: Any, sums: Any, counts: Any) -> None:
    i, clusters = cuda.grid(1), len(counts) - 1
    if i < len(labels):
        x, y, least, nearest = points[2 * i], points[2 * i + 1], math.inf, 0
        for k in range(clusters):
            dx, dy = centres[2 * k] - x, centres[2 * k + 1] - y
            if dx * dx + dy * dy < least:
                least, nearest = dx * dx + dy * dy, k
        if labels[i] != nearest:
            cuda.atomic.add(counts, clusters, 1)
        labels[i] = nearest
        cuda.atomic.add(sums, 2 * nearest, x)
        cuda.atomic.add(sums, 2 * nearest + 1, y)
        cuda.atomic.add(counts, nearest, 1)


@jit
def recentre(sums: Any, counts: Any, centres: Any) -> None:
    i = cuda.grid(1)
    if i < len(centres) and counts[i // 2]:
        centres[i] = sums[i] / counts[i // 2]


def kmeans(
    points: Any, centres: Any, labels: Any, sums: Any, counts: Any, n: int, clusters: int
) -> None:
    points, centres, labels, totals, tally = views(points, centres, labels, sums, counts)
    moved = 1
    while moved:
        sums.fill(0)
        counts.fill(0)
        launch(assign, n, points, centres, labels, totals, tally)
        launch(recentre, 2 * clusters, totals, tally, centres)
        moved = int(counts[clusters])


@jit
def visit(starts: Any, links: Any, front: Any, depth: Any, found: Any, count: Any, n: int) -> None:
    i = cuda.grid(1)
    if i < n:
        node = front[i]
        for k in range(starts[node], starts[node + 1]):
            other = links[k]
            if depth[other] < 0 and cuda.atomic.cas(depth, other, -1, depth[node] + 1) < 0:
                found[cuda.atomic.add(count, 0, 1)] = other


def breadth_first(starts: Any, links: Any, depth: Any, work: Any, n: int) -> None:
    count, size = work[2 * n :], 1
    depth[:], depth[:1], work[:1] = -1, 0, 0
    front, found, tally, depth, *graph = views(work[:n], work[n:], count, depth, starts, links)
    while size:
        count.fill(0)
        launch(visit, size, *graph, front, depth, found, tally, size)
        front, found, size = found, front, int(count[0])


@jit(device=True)
def philox(seed: int, index: int, draw: int) -> tuple[float, float]:
    a, b, c, d, low, half = U64(index), U64(0), U64(draw), U64(0), U64(0xFFFFFFFF), U64(32)
    for step in range(10):
        p, q = a * U64(0xD2511F53), c * U64(0xCD9E8D57)
        a = ((q >> half) ^ b ^ U64(seed + step * 0x9E3779B9)) & low
        c = ((p >> half) ^ d ^ U64(step * 0xBB67AE85)) & low
        b, d = q & low, p & low
    return ((b << half | a) >> U64(11)) * 2.0**-53, ((d << half | c) >> U64(11)) * 2.0**-53


@jit(device=True)
def normal(seed: int, index: int, draw: int) -> float:
    first, second = philox(seed, index, draw)
    return math.sqrt(-2 * math.log(1 - first)) * math.cos(2 * math.pi * second)


@jit(device=True)
def unit(x: float, y: float, z: float) -> tuple[float, float, float]:
    norm = math.sqrt(x * x + y * y + z * z)
    return x / norm, y / norm, z / norm


@jit(device=True)
def sample(seed: int, pixel: int, height: int, width: int) -> tuple[float, float, float]:
    right = pixel % width + philox(seed, pixel, 0)[0] - width / 2
    u, v, w = unit(right, height / 2 - pixel // width - philox(seed, pixel, 1)[0], 0.8 * width)
    x, y, z, red, green, blue = 0.0, 0.15, 0.0, 1.0, 1.0, 1.0
    for bounce in range(1, 7):
        hit, least = -1, math.inf
        for k in range(5):
            a, b, c = CENTRES[k, 0] - x, CENTRES[k, 1] - y, CENTRES[k, 2] - z
            along = a * u + b * v + c * w
            square = along * along - (a * a + b * b + c * c) + RADII[k] * RADII[k]
            if square > 0 and 1e-6 < along - math.sqrt(square) < least:
                hit, least = k, along - math.sqrt(square)
        if hit < 0:
            return red * (1 - (v + 0.5) * 0.5), green * (1 - (v + 0.5) * 0.3), blue
        x, y, z = x + least * u, y + least * v, z + least * w
        a, b, c = unit(x - CENTRES[hit, 0], y - CENTRES[hit, 1], z - CENTRES[hit, 2])
        if MIRRORS[hit]:
            twice = 2 * (u * a + v * b + w * c)
            u, v, w = u - twice * a, v - twice * b, w - twice * c
        else:
            u, v = normal(seed, pixel, 3 * bounce), normal(seed, pixel, 3 * bounce + 1)
            u, v, w = unit(u, v, normal(seed, pixel, 3 * bounce + 2))
            u, v, w = unit(a + u, b + v, c + w)
        red, green, blue = red * COLOURS[hit, 0], green * COLOURS[hit, 1], blue * COLOURS[hit, 2]
    return 0.0, 0.0, 0.0


@jit
def add_samples(image: Any, height: int, width: int, count: int) -> None:
    i = cuda.grid(1)
    if i < height * width:
        red, green, blue = image[3 * i], image[3 * i + 1], image[3 * i + 2]
        for seed in range(count):
            a, b, c = sample(seed, i, height, width)
            red, green, blue = red + a, green + b, blue + c
        image[3 * i], image[3 * i + 1], image[3 * i + 2] = red, green, blue


def path_tracer(image: Any, height: int, width: int, count: int) -> None:
    launch(add_samples, height * width, *views(image), height, width, count)
