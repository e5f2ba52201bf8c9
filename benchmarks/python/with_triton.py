"""Triton, on PyTorch tensors, with several block sizes."""

from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl
from problem import SCALAR, Launches, Problem


@triton.jit
def triad(
    scalar: tl.tensor, a: tl.tensor, b: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr
) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(a + i, i < n) + scalar * tl.load(b + i, i < n), i < n)


@triton.jit
def stencil(
    a: tl.tensor, out: tl.tensor, n: tl.tensor, ROWS: tl.constexpr, COLUMNS: tl.constexpr
) -> None:
    i = tl.program_id(1) * ROWS + tl.arange(0, ROWS)[:, None]
    j = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    inside = (i > 0) & (i < n - 1) & (j > 0) & (j < n - 1)
    at = a + i * n + j
    across = tl.load(at - 1, inside) + tl.load(at + 1, inside)
    down = tl.load(at + n, inside) + tl.load(at - n, inside)
    tl.store(out + i * n + j, 0.2 * (tl.load(at, inside) + across + down), inside)


@triton.jit
def dot(a: tl.tensor, b: tl.tensor, total: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    products = tl.load(a + i, i < n, 0.0) * tl.load(b + i, i < n, 0.0)
    tl.atomic_add(total, tl.sum(products), sem="relaxed")


def bind(configured: Any, *arguments: object) -> Callable[[], object]:
    return lambda: configured(*arguments)


def launches(problem: Problem) -> Launches:
    size, side = problem.size, problem.side
    a, b, out, total = map(torch.from_dlpack, (problem.a, problem.b, problem.out, problem.total))
    return {
        "triad": {
            f"block {n}": bind(triad[(-(-size // n),)], SCALAR, a, b, out, size, n)
            for n in (1024, 512, 4096)
        },
        "stencil": {
            f"block {y}x{x}": bind(stencil[(-(-side // x), -(-side // y))], a, out, side, y, x)
            for y, x in [(4, 256), (1, 1024), (8, 128), (2, 256)]
        },
        "dot": {
            f"block {n}": bind(dot[(-(-size // n),)], a, b, total, size, n) for n in (4096, 8192)
        },
    }
