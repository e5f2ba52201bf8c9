"""Stars that pull on each other. Checks that their energy stays the same."""

import numpy as np
from show import options, progress, save_points

from mlir_offload import In, Out, each, host, kernel, rsqrt

SOFTENING = 0.01


@kernel(fma=True)
def kick(position: In, velocity: Out, dt: float) -> None:
    for i in each(len(position)):
        pull = np.zeros(3, np.float32)
        for j in range(len(position)):
            d = position[j] - position[i]
            closeness = rsqrt(d @ d + SOFTENING)
            pull += d * (closeness * closeness * closeness)
        velocity[i] += dt / len(position) * pull


@kernel
def energies(position: In, velocity: In, out: Out) -> None:
    for i in each(out):
        d = position - position[i]
        potential = (1 / np.sqrt((d * d).sum(axis=1) + SOFTENING)).sum() - SOFTENING**-0.5
        out[i] = (velocity[i] @ velocity[i] - potential / len(out)) / 2


@host
def advance(position: np.ndarray, velocity: np.ndarray, dt: float, steps: int) -> None:
    for _ in range(steps):
        position += dt / 2 * velocity
        kick(position, velocity, dt)
        position += dt / 2 * velocity


def main() -> None:
    given = options(__doc__, size=4096, steps=400, picture="nbody.png")
    position = (np.random.default_rng(0).normal(size=(given.size, 3)) * [1, 1, 0.1]).astype("f4")
    velocity = np.cross([0, 0, 0.3], position).astype(np.float32)
    before, after = np.empty(given.size), np.empty(given.size)
    energies(position, velocity, before)
    for steps in progress(given.steps, 20):
        advance(position, velocity, 0.02, steps)
    energies(position, velocity, after)
    print(f"energy: {before.mean():.4f} before, {after.mean():.4f} after")
    assert abs(after.mean() / before.mean() - 1) < 0.01 < abs(after - before).max()
    save_points(given.picture, position[:, 0], position[:, 1], [[-3, 3]] * 2)


if __name__ == "__main__":
    main()
