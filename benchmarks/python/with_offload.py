"""Our kernels are written plainly, with all checks on."""

from typing import Any

from kernels import dot, stencil, triad
from problem import SCALAR, Launches, Problem


def launches(problem: Problem, convert: Any = lambda array: array) -> Launches:
    a, b, out = convert(problem.a), convert(problem.b), convert(problem.out)
    total = convert(problem.total).reshape(())
    square, inside = a.reshape(problem.side, -1), out.reshape(problem.side, -1)[1:-1, 1:-1]
    return {
        "triad": {"plain": lambda: triad(SCALAR, a, b, out)},
        "stencil": {"plain": lambda: stencil(square, inside)},
        "dot": {"plain": lambda: dot(a, b, total)},
    }
