"""RAJAPerf's Algorithm group, and the kernels of its Basic group that scan or have keys."""

from types import ModuleType
from typing import Any

import numpy as np

import mlir_offload
from mlir_offload import Atomic, In, Out, Reduce, each, host

from ..problem import Array, benchmark, kernel, read, signed, uniform, updated, written

BINS = 10


def runs(xp: ModuleType, count: int, seed: int) -> Any:
    """RAJAPerf's keys: a run of random length for each bin."""
    ends = np.sort(uniform(np, BINS - 1, seed)) * count
    return xp.searchsorted(xp.asarray(ends), xp.arange(count, dtype=np.float64))


def keys(n: int) -> Array:
    return read(n, fill=runs, dtype=np.int64)


@benchmark("ATOMIC", 50, lambda n: [updated(4096), n])
@kernel
def atomic(counters: Atomic, n: int) -> None:
    for i in each(n):
        counters[i % 4096] += 1


@kernel
def count_keys(counts: Reduce, bins: In) -> None:
    for i in each(bins):
        counts[bins[i]] += 1


@benchmark("HISTOGRAM", 50, lambda n: [written(BINS, dtype=np.int64), keys(n)])
@host
def histogram(counts: Out, bins: In) -> None:
    counts[:] = 0
    count_keys(counts, bins)


@kernel
def add_by_key(totals: Reduce, bins: In, x: In) -> None:
    for i in each(x):
        totals[bins[i]] += x[i]


@benchmark("MULTI_REDUCE", 50, lambda n: [written(BINS), keys(n), read(n)])
@host
def multi_reduce(totals: Out, bins: In, x: In) -> None:
    totals[:] = 0
    add_by_key(totals, bins, x)


def list_and_length(n: int) -> list[Array]:
    return [updated(n, dtype=np.int32), written(dtype=np.int64)]


@benchmark("INDEXLIST", 100, lambda n: [*list_and_length(n), read(n, fill=signed)])
@host
def index_list(places: Out, length: Out, x: np.ndarray) -> None:
    length[...] = mlir_offload.compact(x < 0, np.arange(len(x), dtype=np.int32), out=places)


@kernel
def mark_negative(marks: Out, x: In) -> None:
    for i in each(marks):
        marks[i] = x[i] < 0


@kernel
def list_marked(places: Atomic, counts: In) -> None:
    for i in each(len(counts) - 1):
        if counts[i] != counts[i + 1]:
            places[counts[i]] = i


@kernel
def take_last(last: Out, counts: In) -> None:
    for index in each(last):
        last[index] = counts[-1]


@benchmark(
    "INDEXLIST_3LOOP",
    100,
    lambda n: [*list_and_length(n), updated(n + 1, dtype=np.int64), read(n, fill=signed)],
)
@host
def index_list_in_three(places: Out, length: Out, counts: Out, x: In) -> None:
    mark_negative(counts[:-1], x)
    mlir_offload.scan(counts, np.add, exclusive=True, out=counts)
    list_marked(places, counts)
    take_last(length, counts)


@benchmark("MEMCPY", 100, lambda n: [written(n), read(n)])
@host
def memcpy(y: Out, x: In) -> None:
    y[:] = x


@benchmark("MEMSET", 100, lambda n: [written(n), 0.0])
@host
def memset(x: Out, value: float) -> None:
    x[:] = value


@kernel
def add_up(total: Reduce, x: In) -> None:
    for i in each(x):
        total[()] += x[i]


@benchmark("REDUCE_SUM", 50, lambda n: [written(), read(n)])
@host
def reduce_sum(total: Out, x: In) -> None:
    total[...] = 0
    add_up(total, x)


@benchmark("SCAN", 100, lambda n: [written(n), read(n, fill=uniform)])
@host
def scan(sums: Out, x: In) -> None:
    mlir_offload.scan(x, np.add, exclusive=True, out=sums)


@benchmark("SORT", 20, lambda n: [written(n), read(n, fill=uniform)])
@host
def sort(result: Out, x: np.ndarray) -> None:
    result[:] = np.sort(x)


@benchmark("SORTPAIRS", 20, lambda n: [written(n), written(n), read(n, fill=uniform), read(n)])
@host
def sort_pairs(sorted_keys: Out, sorted_values: Out, x: In, values: In) -> None:
    mlir_offload.sort(x, values, out=(sorted_keys, sorted_values))
