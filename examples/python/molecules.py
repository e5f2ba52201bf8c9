"""A Lennard-Jones fluid in a periodic square. Checks its forces against those of all the pairs.

Each molecule is listed in a cell as wide as the force reaches, and looks only at nine cells.
"""

from typing import Any

import numpy as np
from show import options, progress, save_points

from mlir_offload import Atomic, In, Out, atomic, each, host, kernel

REACH, DT, MOST_IN_A_CELL = 2.5, 0.002, 24


def strength(r2: Any) -> Any:
    """The force between two molecules, over their distance, whose square is given."""
    r6 = 1 / (r2 * r2 * r2)
    return 24 * r6 * (2 * r6 - 1) / r2


def cell_of(point: Any, box: float, cells: int) -> tuple[int, int]:
    return int(point[0] / box * cells) % cells, int(point[1] / box * cells) % cells


@kernel
def fill_cells(position: In, box: float, counts: Atomic, members: Atomic) -> None:
    for i in each(len(position)):
        x, y = cell_of(position[i], box, len(counts))
        members[x, y, atomic.add(counts, (x, y), 1)] = i


@kernel(fma=True)
def find_forces(position: In, box: float, counts: In, members: In, force: Out) -> None:
    for i in each(len(position)):
        total, cells = np.zeros(2), len(counts)
        x, y = cell_of(position[i], box, cells)
        for near in range(9):
            u, v = (x + near // 3 - 1) % cells, (y + near % 3 - 1) % cells
            for j in members[u, v, : counts[u, v]]:
                d = position[i] - position[j]
                d -= box * np.rint(d / box)
                if j != i and d @ d < REACH**2:
                    total += strength(d @ d) * d
        force[i] = total


@host
def advance(position: Any, velocity: Any, force: Out, box: float, steps: int) -> None:
    cells = int(box / REACH)
    counts = np.empty((cells, cells), np.int32)
    members = np.empty((cells, cells, MOST_IN_A_CELL), np.int32)
    for _ in range(steps):
        position[:] = (position + DT * velocity) % box
        counts.fill(0)
        fill_cells(position, box, counts, members)
        find_forces(position, box, counts, members, force)
        velocity += DT * force  # type: ignore[operator]


def main() -> None:
    given = options(__doc__, size=64, steps=4000, picture="molecules.png")
    position, box = 1.5 * np.indices((given.size,) * 2).reshape(2, -1).T.copy(), 1.5 * given.size
    velocity, force = np.random.default_rng(0).normal(0, 0.4, (2, *position.shape))
    for steps in progress(given.steps, 100):
        advance(position, velocity, force, box, steps)
    d = position[:64, None] - position
    d -= box * np.rint(d / box)
    r2 = (d * d).sum(axis=2)
    r2[(r2 == 0) | (r2 >= REACH**2)] = np.inf
    assert np.allclose(force[:64], (strength(r2)[..., None] * d).sum(axis=1))
    print(f"temperature: {velocity.var():.3f}")
    save_points(given.picture, position[:, 0], position[:, 1])


if __name__ == "__main__":
    main()
