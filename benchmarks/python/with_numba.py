"""numba-cuda, on its own device arrays, with each launch configured beforehand."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda, float32
from problem import SCALAR, Launches, Problem

# numba-cuda 0.30 needs this name, which NumPy 2.5 dropped.
vars(np).setdefault("row_stack", np.vstack)


@functools.cache
def make_triad(items: int) -> Any:
    def triad(scalar: Any, a: Any, b: Any, out: Any) -> None:
        first = cuda.blockIdx.x * (256 * items) + cuda.threadIdx.x
        if items > 1 and first + 256 * (items - 1) < out.size:
            # All the loads come first, since a store may alias them.
            sums = cuda.local.array(items, float32)
            for k in range(items):
                sums[k] = a[first + 256 * k] + scalar * b[first + 256 * k]
            for k in range(items):
                out[first + 256 * k] = sums[k]
        else:
            for k in range(items):
                i = first + 256 * k
                if i < out.size:
                    out[i] = a[i] + scalar * b[i]

    return cuda.jit(triad)


@functools.cache
def make_stencil(rows: int) -> Any:
    def stencil(a: Any, out: Any) -> None:
        j, group = cuda.grid(2)
        for row in range(rows):
            i = group * rows + row
            if 0 < i < a.shape[0] - 1 and 0 < j < a.shape[1] - 1:
                around = a[i, j - 1] + a[i, j + 1] + a[i + 1, j] + a[i - 1, j]
                out[i, j] = float32(0.2) * (a[i, j] + around)

    return cuda.jit(stencil)


@cuda.jit
def dot(a: Any, b: Any, total: Any) -> None:
    warps = cuda.shared.array(8, float32)
    mine = float32(0)
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
        mine += a[i] * b[i]
    for power in range(5):
        mine += cuda.shfl_down_sync(0xFFFFFFFF, mine, 16 >> power)
    if cuda.threadIdx.x % 32 == 0:
        warps[cuda.threadIdx.x // 32] = mine
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        for warp in range(1, 8):
            mine += warps[warp]
        cuda.atomic.add(total, 0, mine)


def bind(configured: Any, *arguments: object) -> Callable[[], object]:
    return lambda: configured(*arguments)


def launches(problem: Problem) -> Launches:
    size, side = problem.size, problem.side
    a, b, out, total = map(cuda.as_cuda_array, (problem.a, problem.b, problem.out, problem.total))
    squares = [cuda.as_cuda_array(each.reshape(side, side)) for each in (problem.a, problem.out)]
    processors = cuda.get_current_device().MULTIPROCESSOR_COUNT
    return {
        "triad": {
            f"{items} items": bind(
                make_triad(items)[-(-size // (256 * items)), 256], np.float32(SCALAR), a, b, out
            )
            for items in (1, 4)
        },
        "stencil": {
            f"{rows} rows, block {x}x{y}": bind(
                make_stencil(rows)[(-(-side // x), -(-side // (y * rows))), (x, y)], *squares
            )
            for rows, x, y in [(1, 32, 8), (1, 256, 1), (4, 128, 2)]
        },
        "dot": {
            f"{each} blocks an SM": bind(dot[each * processors, 256], a, b, total)
            for each in (8, 32)
        },
    }
