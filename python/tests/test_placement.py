"""Launches on slices that move, between the host's own stores."""

from functools import cache

import numpy as np
import pytest

from mlir_offload import In, Out, each, host, kernel


@kernel
def triple(y: Out) -> None:
    for i in each(y):
        y[i] = y[i] * 3 + 1


@cache
def make_wanderer(stride):
    @host
    def wander(a: Out, starts: In, count: int) -> None:
        for k in range(len(starts)):
            triple(a[starts[k] :: stride][:count])
            a[k * 37 % len(a)] += k

    return wander


@pytest.mark.parametrize("stride, count", [(1, 8), (1, 900), (701, 5)])
@pytest.mark.parametrize("order", ["up", "down", "random"])
def test_slices_that_grow_and_scatter_what_is_cached(stride, count, order):
    up = np.arange(600)
    starts = {"up": up, "down": 599 - up, "random": np.random.default_rng(1).permutation(up)}[order]
    a = np.arange(4000)
    expected = a.copy()
    for k, start in enumerate(starts):
        part = expected[start::stride][:count]
        part[:] = part * 3 + 1
        expected[k * 37 % len(a)] += k
    make_wanderer(stride)(a, starts, count)
    assert (a == expected).all()


def test_a_returned_array_is_of_numpys_own_int64():
    @host
    def fresh(n: int):
        return np.zeros(n, np.int64)

    assert fresh(2).dtype.type is np.int64
