"""The operands of reductions and atomics keep their values."""

import numpy as np
import pytest
from kernel_support import assert_same, line_with

import mlir_offload as mo
from mlir_offload import Atomic, In, Out, Reduce, atomic, each, kernel

STRATEGIES = pytest.mark.parametrize("strategy", [Reduce, Atomic], ids=["reduce", "atomic"])


def extremes(strategy):
    @kernel
    def function(small: In, large: In, low: strategy, high: strategy):
        for i in each(small):
            low[0] = min(low[0], small[i])  # low
            high[0] = np.maximum(large[i], high[0])  # high

    return function


@STRATEGIES
@pytest.mark.parametrize(
    "operand, element",
    [("i8", "i1"), ("u8", "i8"), ("i8", "u8"), ("u1", "i1"), ("i1", "u4"), ("u4", "u2")],
)
def test_a_loser_need_not_fit_and_a_winner_must(strategy, operand, element):
    function, given, held = extremes(strategy), np.iinfo(operand), np.iinfo(element)
    small, large = np.array([given.max, 7], operand), np.array([given.min, 70], operand)
    low, high = np.array([50], element), np.array([50], element)
    function(small, large, low, high)
    assert (low[0], high[0]) == (7, 70)
    for mark, pair, fits in (
        ("low", (large, large), given.min >= held.min),
        ("high", (small, small), given.max <= held.max),
    ):
        if fits:
            function(*pair, low, high)
            assert low[0] == given.min if mark == "low" else high[0] == given.max
        else:
            with pytest.raises(mo.KernelFault, match=f"does not fit in '{mark}'") as caught:
                function(*pair, low, high)
            assert caught.value.line == line_with(mark, function)


@STRATEGIES
def test_python_ints_compare_by_value(strategy):
    @kernel
    def earliest(x: In, limit: int, first: strategy):
        for i in each(x):
            first[0] = min(first[0], i if x[i] else limit)
            first[0] = min(first[0], 2**70)

    x, first = np.zeros(300, bool), np.array([127], np.int8)
    x[[90, 260]] = True
    earliest(x, 2**40, first)
    assert first[0] == 90


def test_atomic_functions_compare_by_value():
    @kernel
    def update(x: In, slots: Atomic, old: Out):
        for i in each(x):
            atomic.min(slots, 0, x[i])
            atomic.max(slots, 1, -x[i])
            old[i] = atomic.compare_exchange(slots, 2, x[i], 9)
            atomic.compare_exchange(slots, 3, 261, 9)

    slots, old = np.array([6, -6, 5, 5], np.int8), np.zeros(1, int)
    update(np.array([261]), slots, old)
    assert slots.tolist() == [6, -6, 5, 5] and old[0] == 5


@STRATEGIES
@pytest.mark.parametrize("operand, element", [("f8", "f4"), ("f4", "f2"), ("i8", "f4")])
def test_extremes_of_wider_floats(strategy, operand, element):
    x = (np.random.default_rng(2).normal(size=99) * 1e4).astype(operand)
    low, high = np.zeros(1, element), np.zeros(1, element)
    extremes(strategy)(x, x, low, high)
    assert_same(np.concatenate([low, high]), np.array([x.min(), x.max()]).astype(element))


@STRATEGIES
def test_min_ignores_a_nan_and_maximum_keeps_it(strategy):
    x, low, high = np.array([2, np.nan, -3]), np.zeros(1), np.zeros(1)
    extremes(strategy)(x, x, low, high)
    assert low[0] == -3 and np.isnan(high[0])


@STRATEGIES
def test_wider_integers_wrap_only_as_the_result_does(strategy):
    @kernel
    def combine(x: In, total: strategy, product: strategy, flags: strategy):
        for i in each(x):
            total[0] -= x[i]
            product[0] *= x[i]
            flags[0] += x[i] > 0

    x, results = np.array([1001, -70001, 3]), np.ones((3, 1), np.uint8)
    combine(x, *results)
    assert results.ravel().tolist() == [(1 - x.sum()) % 256, x.prod() % 256, 3]


@STRATEGIES
def test_a_float_is_not_cut_to_an_integer(strategy):
    with pytest.raises(mo.ArgumentTypeError, match=r"cannot accumulate float64.* np\.int32\("):
        extremes(strategy)(np.ones(1), np.ones(1), *np.zeros((2, 1), np.int32))


@pytest.mark.parametrize("factor", [0, 1])
def test_a_factor_that_folds_away(factor):
    @kernel
    def scale(places: In, counts: Atomic):
        for i in each(places):
            counts[places[i]] *= factor

    counts = np.array([4, 5, 6], np.int32)
    scale(np.array([1]), counts)
    assert counts.tolist() == [4, 5 * factor, 6]
