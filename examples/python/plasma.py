"""Two beams of electrons that become unstable, by particle-in-cell. Checks charge and momentum."""

from typing import Any

import numpy as np
from show import options, progress, save_points

from mlir_offload import In, Out, Reduce, each, host, kernel
from mlir_offload.random import normal, uniform

CELLS, LENGTH, DT = 256, 32.0, 0.05


def neighbours(x: Any) -> tuple[int, int, Any]:
    """The two grid points around a place, and the share of the second."""
    at = x * (CELLS / LENGTH)
    return int(at) % CELLS, (int(at) + 1) % CELLS, at - int(at)


@kernel
def start(seed: int, x: Out, v: Out) -> None:
    for i in each(x):
        x[i] = LENGTH * uniform(seed, i, 0)
        v[i] = (1 if i % 2 else -1) + 0.1 * normal(seed, i, 1)


@kernel
def deposit(x: In, density: Reduce) -> None:
    for i in each(x):
        left, right, share = neighbours(x[i])
        density[left] += (1 - share) * CELLS / len(x)
        density[right] += share * CELLS / len(x)


@kernel
def push(field: In, x: Out, v: Out) -> None:
    for i in each(x):
        left, right, share = neighbours(x[i])
        v[i] -= DT * ((1 - share) * field[left] + share * field[right])
        x[i] = (x[i] + DT * v[i]) % LENGTH


@host
def advance(x: Out, v: Out, density: np.ndarray, steps: int) -> None:
    for _ in range(steps):
        density.fill(0)
        deposit(x, density)
        charge = (1 - density) * (LENGTH / CELLS)
        field = np.cumsum(charge) - charge / 2
        field -= field.mean()
        push(field, x, v)


def main() -> None:
    given = options(__doc__, size=1_000_000, steps=500, picture="plasma.png")
    x, v, density = np.empty(given.size), np.empty(given.size), np.empty(CELLS)
    start(1, x, v)
    before = v.copy()
    for steps in progress(given.steps, 50):
        advance(x, v, density, steps)
    assert np.isclose(density.mean(), 1) and abs((v - before).mean()) < 1e-9 < (v - before).std()
    print(f"the density varies by {density.std():.3f}")
    save_points(given.picture, x, v)


if __name__ == "__main__":
    main()
