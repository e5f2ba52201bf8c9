"""Triad, a 2-D stencil and a dot product, written plainly."""

from mlir_offload import In, Out, Reduce, each, kernel


@kernel
def triad(scalar: float, a: In, b: In, out: Out) -> None:
    for i in each(out):
        out[i] = a[i] + scalar * b[i]


@kernel
def stencil(a: In, inside: Out) -> None:
    """One Jacobi step. `inside` is 2 smaller than `a` each way: stencil(a, b[1:-1, 1:-1])."""
    for up, left in each(inside):
        i, j = up + 1, left + 1
        inside[up, left] = 0.2 * (a[i, j] + a[i, j - 1] + a[i, j + 1] + a[i + 1, j] + a[i - 1, j])


@kernel
def dot(a: In, b: In, total: Reduce) -> None:
    """Adds the dot product to `total`, an array of rank 0."""
    for i in each(a):
        total[()] += a[i] * b[i]
