"""A jet that rolls up into vortices, by the D2Q9 lattice. Checks one step against NumPy."""

from typing import Any

import numpy as np
from show import options, progress, save

from mlir_offload import In, Out, each, host, kernel

STEPS = np.array([[y, x] for y in (-1, 0, 1) for x in (-1, 0, 1)])
DIRECTIONS = STEPS.astype(np.float32)
WEIGHTS = (np.outer([1, 4, 1], [1, 4, 1]).ravel() / 36).astype(np.float32)
RELAXATION = 1.9


def equilibrium(density: Any, along: Any, speed2: Any) -> Any:
    """`along` is the velocity's product with each direction."""
    return WEIGHTS * density * (1 + 3 * along + 4.5 * along**2 - 1.5 * speed2)


@kernel(fma=True)
def step(f: In, g: Out) -> None:
    _, height, width = f.shape
    for y, x in each((height, width)):
        here = np.array([f[q, y, x] for q in range(9)])
        density = here.sum()
        u = here @ DIRECTIONS / density
        here += RELAXATION * (equilibrium(density, DIRECTIONS @ u, u @ u) - here)
        for q in range(9):
            g[q, (y + STEPS[q, 0]) % height, (x + STEPS[q, 1]) % width] = here[q]


@host
def advance(f: np.ndarray, pairs: int) -> None:
    g = np.empty_like(f)
    for _ in range(pairs):
        step(f, g)
        step(g, f)


def at_rest_with(density: Any, u: Any) -> Any:
    """With the directions last, as `u` has its two components."""
    return equilibrium(density, u @ DIRECTIONS.T, (u * u).sum(axis=2, keepdims=True))


def moments(f: Any) -> tuple[Any, Any]:
    density = f.sum(axis=0)[..., None]
    return density, np.moveaxis(f, 0, 2) @ DIRECTIONS / density


def main() -> None:
    given = options(__doc__, size=256, steps=3000, picture="vortices.png")
    y, x = np.indices((given.size,) * 2) / given.size
    u = np.stack([0.005 * np.sin(4 * np.pi * x), 0.1 * np.tanh(80 * (0.25 - abs(y - 0.5)))], axis=2)
    f = np.moveaxis(at_rest_with(1, u), 2, 0).astype(np.float32, order="C")
    for steps in progress(given.steps, 200):
        advance(f, steps // 2)
    step(f, g := np.empty_like(f))
    relaxed = f + RELAXATION * (np.moveaxis(at_rest_with(*moments(f)), 2, 0) - f)
    assert np.allclose(g, [np.roll(relaxed[q], STEPS[q], (0, 1)) for q in range(9)], atol=1e-6)
    density, u = moments(f)
    print(f"mean density: {density.mean():.4f}")
    save(given.picture, np.gradient(u[..., 0], axis=1) - np.gradient(u[..., 1], axis=0))


if __name__ == "__main__":
    main()
