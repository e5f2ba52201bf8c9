"""The inputs of the eight simulations, and how to call the examples' own code on them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import breadth_first
import conjugate_gradient
import kmeans
import lattice_boltzmann
import molecules
import nbody
import numpy as np
import path_tracer
import plasma


@dataclass
class Problem:
    arguments: list[Any]
    """Those of the twins. Each run gets a copy of the arrays on the device."""
    ours: Callable[..., object]
    results: tuple[int, ...]
    """The positions of the arrays to compare."""
    tolerance: float = 1e-9
    """As a share of an array's largest element."""
    on_host: int = -1
    """The position of an array that stays on the host."""


def _nbody(small: bool) -> Problem:
    n = 20 if small else 1 << 17
    x, v = np.random.default_rng(0).normal(size=(2, n, 3)).astype(np.float32)
    return Problem(
        [x, v, n, 0.02, 3], lambda x, v, _, *rest: nbody.advance(x, v, *rest), (0, 1), 1e-4
    )


def _molecules(small: bool) -> Problem:
    def ours(x: Any, v: Any, force: Any, *rest: Any) -> None:
        molecules.advance(x, v, force, *rest[-2:])

    side, steps = (7, 2) if small else (1024, 40)
    x, box = 1.5 * np.indices((side, side)).reshape(2, -1).T.copy(), 1.5 * side
    v = np.random.default_rng(0).normal(0, 0.4, x.shape)
    counts = np.zeros(int(box / molecules.REACH) ** 2, np.int32)
    members = counts.repeat(molecules.MOST_IN_A_CELL)
    return Problem([x, v, 0 * v, counts, members, len(x), box, steps], ours, (1, 2), 1e-6)


def _conjugate_gradient(small: bool) -> Problem:
    def ours(*given: Any) -> None:
        *matrix, b, _, result, _, tolerance = given
        result[:] = conjugate_gradient.solve(conjugate_gradient.Sparse(*matrix), b, tolerance)[0]

    side = 4 if small else 1024
    b = np.random.default_rng(0).normal(size=side * side)
    matrix, work = conjugate_gradient.laplacian(side), np.zeros(4 * len(b) + 2)
    return Problem([*matrix, b, work, 0 * b, len(b), 1e-8], ours, (5,), 1e-6, on_host=5)


def _lattice_boltzmann(small: bool) -> Problem:
    side, pairs = (6, 1) if small else (2048, 50)
    noise = np.random.default_rng(0).uniform(0.99, 1.01, (9, side, side))
    f = (lattice_boltzmann.WEIGHTS[:, None, None] * noise).astype(np.float32)
    given = [f, 0 * f, side, side, pairs]
    return Problem(given, lambda f, *_: lattice_boltzmann.advance(f, pairs), (0,), 1e-4)


def _plasma(small: bool) -> Problem:
    (n, steps), rng = (50, 2) if small else (1 << 23, 20), np.random.default_rng(0)
    x, v, cells = rng.uniform(0, plasma.LENGTH, n), rng.normal(size=n), np.zeros(plasma.CELLS)
    given = [x, v, cells, cells, n, steps]
    return Problem(given, lambda x, v, density, *_: plasma.advance(x, v, density, steps), (1, 2))


def _kmeans(small: bool) -> Problem:
    (n, clusters), rng = (40, 3) if small else (1 << 20, 20), np.random.default_rng(0)
    points = rng.choice(rng.uniform(-9, 9, (clusters, 2)), n) + rng.normal(0, 0.8, (n, 2))
    work = np.zeros((clusters, 2)), np.zeros(clusters + 1, np.int32)
    given = [points, points[:clusters], np.full(n, -1), *work, n, clusters]
    return Problem(given, lambda *arrays: kmeans.cluster(*arrays[:3]), (1, 2))


def _breadth_first(small: bool) -> Problem:
    starts, links = breadth_first.maze(5 if small else 1500)
    n = len(starts) - 1
    given = [starts, links, np.zeros(n, np.int32), np.zeros(2 * n + 1, np.int32), n]
    return Problem(given, lambda *arrays: breadth_first.search(*arrays[:3]), (2,), 0)


def _path_tracer(small: bool) -> Problem:
    height, width, count = (5, 8, 2) if small else (1080, 1920, 16)
    given = [np.zeros((height, width, 3)), height, width, count]
    return Problem(given, lambda image, *_: path_tracer.add_samples(0, count, image), (0,), 1e-6)


PROBLEMS = {
    make.__name__[1:]: make
    for make in (
        *(_nbody, _molecules, _conjugate_gradient, _lattice_boltzmann),
        *(_plasma, _kmeans, _breadth_first, _path_tracer),
    )
}
