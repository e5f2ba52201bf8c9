"""Our side, written as a user would write it, with all checks on.

A call does not wait for its checks, so that launches can queue; `synchronize` reports a fault.
"""

from typing import Annotated, Any

import numpy as np
from peers import EPSILON

import mlir_offload
from mlir_offload import Atomic, In, Out, Reduce, Tile, each

kernel = mlir_offload.kernel(defer_faults=True)
host = mlir_offload.host(defer_faults=True)
Rows = Annotated[Out, Tile(1, None)]


@host
def total(x: np.ndarray, out: Out) -> None:
    out[()] = x.sum()


@kernel
def dot(a: In, b: In, out: Reduce) -> None:
    for i in each(a):
        out[()] += a[i] * b[i]


@host
def argmin(x: np.ndarray, place: Out) -> None:
    place[()] = x.argmin()


@host
def scan(x: np.ndarray, out: np.ndarray) -> None:
    np.cumsum(x, out=out)


@host
def compact(x: np.ndarray, mask: np.ndarray, out: np.ndarray, count: Out) -> None:
    count[()] = mlir_offload.compact(mask, x, out=out)


@host
def sort(keys: np.ndarray, out: Out) -> None:
    out[:] = np.sort(keys)


@host
def sort_pairs(keys: np.ndarray, values: np.ndarray, by_key: Any, by_value: Any) -> None:
    mlir_offload.sort(keys, values, out=(by_key, by_value))


@kernel
def segment_sums(offsets: In, x: In, out: Out) -> None:
    for i in each(out):
        out[i] = x[offsets[i] : offsets[i + 1]].sum()


@kernel
def csr_product(offsets: In, columns: In, values: In, x: In, y: Out) -> None:
    for i in each(y):
        start, end = offsets[i], offsets[i + 1]
        y[i] = values[start:end] @ x[columns[start:end]]


@kernel
def count_reduce(keys: In, counts: Reduce) -> None:
    for i in each(keys):
        counts[keys[i]] += 1


@kernel
def count_atomic(keys: In, counts: Atomic) -> None:
    for i in each(keys):
        counts[keys[i]] += 1


@host
def histogram_reduce(keys: In, counts: Out) -> None:
    counts[:] = 0
    count_reduce(keys, counts)


@host
def histogram_atomic(keys: In, counts: Out) -> None:
    counts[:] = 0
    count_atomic(keys, counts)


@kernel
def add_reduce(keys: In, weights: In, sums: Reduce) -> None:
    for i in each(keys):
        sums[keys[i]] += weights[i]


@kernel
def add_atomic(keys: In, weights: In, sums: Atomic) -> None:
    for i in each(keys):
        sums[keys[i]] += weights[i]


@host
def weigh_reduce(keys: In, weights: In, sums: Out) -> None:
    sums[:] = 0
    add_reduce(keys, weights, sums)


@host
def weigh_atomic(keys: In, weights: In, sums: Out) -> None:
    sums[:] = 0
    add_atomic(keys, weights, sums)


@kernel
def softmax(x: In, out: Rows) -> None:
    for i, _ in each(out):
        powers = np.exp(x[i, :] - x[i, :].max())
        out[i, :] = powers / powers.sum()


@kernel
def layer_norm(x: In, scale: In, shift: In, out: Rows) -> None:
    for i, _ in each(out):
        row = x[i, :]
        out[i, :] = (row - row.mean()) / np.sqrt(row.var() + EPSILON) * scale + shift


@kernel
def row_sums(x: In, out: Out) -> None:
    for i in each(out):
        out[i] = x[i, :].sum()


@kernel
def column_sums(x: In, out: Out) -> None:
    for j in each(out):
        out[j] = x[:, j].sum()
