"""Launches on slices that move, between the host's own stores."""

import re
from functools import cache

import numpy as np
import pytest
from support import needs_discrete, run_python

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


@host
def triple_rows(a: Out, rounds: int) -> None:
    for _ in range(rounds):
        for k in range(len(a)):
            triple(a[k, :8])


@pytest.mark.parametrize("order", ["up", "random"])
def test_many_small_slices_that_are_used_once(order):
    up = 16 * np.arange(3000)
    starts = up if order == "up" else np.random.default_rng(1).permutation(up)
    a = np.arange(48_000)
    expected = a.copy()
    for k, start in enumerate(starts):
        expected[start : start + 8] = expected[start : start + 8] * 3 + 1
        expected[k * 37 % len(a)] += k
    make_wanderer(1)(a, starts, 8)
    assert (a == expected).all()


@needs_discrete
def test_small_arrays_that_are_used_again_move_at_most_twice():
    output = run_python(
        """
        from test_placement import triple_rows
        a = np.zeros((200, 16), np.int64)
        triple_rows(a, 20)
        assert (a[:, :8] == (3**20 - 1) // 2).all() and not a[:, 8:].any()
        """,
        OFFLOAD_STATS="1",
    )
    launches, *moved = map(int, re.findall(r"=(\d+)", output))
    once = 200 * 8 * 8
    assert launches == 200 * 20
    assert [once < each <= 2 * once for each in moved] == [True, True]


def test_a_returned_array_is_of_numpys_own_int64():
    @host
    def fresh(n: int):
        return np.zeros(n, np.int64)

    assert fresh(2).dtype.type is np.int64


@pytest.mark.parametrize(
    "shape, where",
    [
        ((43, 47, 301), np.s_[1:-1, 1:-1, 1:-1]),
        ((3, 701, 1021), np.s_[::-1, :, 3:-50]),
        ((17, 3, 70001), np.s_[:, :2, 1:]),
        ((2, 1000, 999), np.s_[:, :, ::-2]),
    ],
)
def test_a_large_slice_comes_back_without_its_gaps(shape, where):
    @kernel
    def negate(a: Out):
        for z, y, x in each(a):
            a[z, y, x] = -a[z, y, x]

    a = np.arange(1, np.prod(shape) + 1, dtype=np.int32).reshape(shape)
    expected = a.copy()
    expected[where] *= -1
    negate(a[where])
    np.testing.assert_array_equal(a, expected)
