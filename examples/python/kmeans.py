"""Groups points around their nearest centres. Checks that NumPy would move none of them."""

import numpy as np
from show import options, save

from mlir_offload import In, Out, Reduce, each, host, kernel


@kernel
def assign(
    points: In, centres: In, labels: Out, sums: Reduce, counts: Reduce, moved: Reduce
) -> None:
    for i in each(labels):
        nearest = ((centres - points[i]) ** 2).sum(axis=1).argmin()
        moved[()] += nearest != labels[i]
        labels[i] = nearest
        sums[nearest] += points[i]
        counts[nearest] += 1


@host
def cluster(points: In, centres: np.ndarray, labels: Out) -> int:
    sums, counts = np.empty_like(centres), np.empty(len(centres), np.int32)
    moved, steps = np.ones((), np.int64), 0
    while moved[()]:
        for total in (sums, counts, moved):
            total.fill(0)
        assign(points, centres, labels, sums, counts, moved)
        centres[:] = np.where(counts[:, None] > 0, sums / counts[:, None], centres)
        steps += 1
    return steps


def main() -> None:
    given = options(__doc__, size=300_000, clusters=20, picture="clusters.png")
    rng = np.random.default_rng(0)
    points = rng.choice(rng.uniform(-9, 9, (given.clusters, 2)), given.size)
    points += rng.normal(0, 0.8, points.shape)
    centres, labels = points[: given.clusters].copy(), np.full(given.size, -1)
    print(f"settled in {cluster(points, centres, labels)} steps")
    assert (((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1) == labels).all()
    assert all(np.allclose(centres[k], points[labels == k].mean(axis=0)) for k in set(labels))
    picture, (y, x) = np.zeros((400, 400, 3)), (200 + 16 * points).astype(int).clip(0, 399).T
    picture[y, x] = rng.uniform(0.2, 1, (given.clusters, 3))[labels]
    save(given.picture, picture)


if __name__ == "__main__":
    main()
