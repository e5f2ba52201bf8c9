"""The arrays that every library works on, and the results that it must give."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

SCALAR = 0.4
# For each workload, the ways in which a library can launch it once.
Launches: TypeAlias = dict[str, dict[str, Callable[[], object]]]


class Problem:
    """Vectors of `side` squared float32s. The stencil sees `a` and `out` as squares.

    triad:   out = a + SCALAR * b
    stencil: the inside of out = the mean of each element of a and its four neighbours
    dot:     total += a . b
    """

    def __init__(self, xp: Any, side: int) -> None:
        self.xp, self.side, self.size = xp, side, side * side
        random = np.random.default_rng(1)
        self.a = xp.asarray(random.random(self.size, np.float32))
        self.b = xp.asarray(random.random(self.size, np.float32))
        self.out = xp.asarray(np.zeros(self.size, np.float32))
        self.total = xp.asarray(np.zeros(1, np.float32))

    def check(self, workload: str, launch: Callable[[], object]) -> None:
        self.out.fill(0)
        self.total.fill(0)
        launch()
        if workload == "triad":
            actual, expected = self.out, self.a + SCALAR * self.b
        elif workload == "stencil":
            a, actual = self.a.reshape(self.side, -1), self.out.reshape(self.side, -1)
            expected = self.xp.zeros_like(a)
            around = a[1:-1, :-2] + a[1:-1, 2:] + a[2:, 1:-1] + a[:-2, 1:-1]
            expected[1:-1, 1:-1] = 0.2 * (a[1:-1, 1:-1] + around)
        else:
            actual, expected = self.total, (self.a * self.b).sum(dtype=np.float64)
        if not (abs(actual - expected) <= 1e-4 * expected).all():
            raise AssertionError(f"{workload} gave a wrong result")
