"""Solves Poisson's equation on a square, with a sparse matrix. Checks the residual with NumPy."""

from typing import Any, NamedTuple

import numpy as np
from show import options, save

from mlir_offload import In, Out, each, host, kernel


class Sparse(NamedTuple):
    """Row i has its entries from `starts[i]` up to `starts[i + 1]`."""

    starts: Any
    columns: Any
    values: Any


@kernel
def multiply(matrix: Sparse, x: In, y: Out) -> None:
    for i in each(y):
        a, b = matrix.starts[i], matrix.starts[i + 1]
        y[i] = matrix.values[a:b] @ x[matrix.columns[a:b]]


@host
def solve(matrix: Sparse, b: np.ndarray, tolerance: float) -> tuple[np.ndarray, int]:
    x, r, p, q = np.zeros_like(b), b.copy(), b.copy(), np.empty_like(b)
    error, steps = r @ r, 0
    while error > tolerance**2:
        multiply(matrix, p, q)
        alpha = error / (p @ q)
        x += alpha * p
        r -= alpha * q
        previous, error = error, r @ r
        p[:] = r + error / previous * p
        steps += 1
    return x, steps


def laplacian(n: int) -> Sparse:
    y, x = np.indices((n, n)).reshape(2, -1, 1) + np.array([[[-1, 0, 0, 0, 1]], [[0, -1, 0, 1, 0]]])
    inside = (y >= 0) & (y < n) & (x >= 0) & (x < n)
    values = np.broadcast_to([-1.0, -1, 4, -1, -1], inside.shape)
    return Sparse(np.r_[0, inside.sum(axis=1).cumsum()], (y * n + x)[inside], values[inside])


def main() -> None:
    given = options(__doc__, size=400, picture="potential.png")
    n = given.size
    charge = np.zeros((n, n))
    charge[n // 3, n // 4 : -n // 4], charge[-n // 3, n // 4 : -n // 4] = 1, -1
    x, steps = solve(laplacian(n), charge.ravel(), 1e-8)
    u = np.pad(x.reshape(n, n), 1)
    residual = 4 * u[1:-1, 1:-1] - u[2:, 1:-1] - u[:-2, 1:-1] - u[1:-1, 2:] - u[1:-1, :-2] - charge
    assert abs(residual).max() < 1e-7
    print(f"converged in {steps} steps")
    save(given.picture, u)


if __name__ == "__main__":
    main()
