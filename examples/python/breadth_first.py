"""Finds how far each node of a graph is from the first. Checks each distance by its neighbours'.

The graph is a grid with some links missing, so the distances make a picture.
"""

import numpy as np
from show import options, save

from mlir_offload import Atomic, In, Out, atomic, each, host, kernel


@kernel
def visit(starts: In, links: In, front: In, depth: Atomic, found: Atomic, count: Atomic) -> None:
    for k in each(front):
        node = front[k]
        for other in links[starts[node] : starts[node + 1]]:
            if depth[other] < 0 and atomic.compare_exchange(depth, other, -1, depth[node] + 1) < 0:
                found[atomic.add(count, (), 1)] = other


@host
def search(starts: In, links: In, depth: Out) -> None:
    front, found = np.zeros(len(depth), np.int32), np.empty(len(depth), np.int32)
    count, size = np.empty((), np.int32), 1
    depth[:] = -1
    depth[:1] = 0
    while size:
        count.fill(0)
        visit(starts, links, front[:size], depth, found, count)
        front, found, size = found, front, int(count[()])


def maze(side: int) -> tuple[np.ndarray, np.ndarray]:
    """Node i has its links from `starts[i]` up to `starts[i + 1]`."""
    nodes = np.arange(side**2).reshape(side, -1)
    a = np.r_[nodes[1:].ravel(), nodes[:, 1:].ravel()]
    b = np.r_[nodes[:-1].ravel(), nodes[:, :-1].ravel()]
    kept = (np.random.default_rng(0).random(len(a)) < 0.53) | (a < side)
    a, b = np.r_[a[kept], b[kept]], np.r_[b[kept], a[kept]]
    return np.r_[0, np.bincount(a, minlength=nodes.size).cumsum()], b[a.argsort()].astype(np.int32)


def main() -> None:
    given = options(__doc__, size=600, picture="distances.png")
    starts, links = maze(given.size)
    search(starts, links, depth := np.empty(given.size**2, np.int32))
    distance, nearest = np.where(depth < 0, np.inf, depth), np.full(len(depth), np.inf)
    np.minimum.at(nearest, np.arange(len(depth)).repeat(np.diff(starts)), distance[links])
    assert depth[0] == 0 and (distance == nearest + 1)[1:].all()
    print(f"reached {(depth >= 0).sum()} nodes, in {depth.max()} steps")
    save(given.picture, depth.reshape(given.size, -1))


if __name__ == "__main__":
    main()
