"""Ordinary programs whose variables the proofs must not take for a loop's counter."""

from typing import Annotated

import numpy as np
import pytest
from kernel_support import line_with
from support import run_python

import mlir_offload as mo
from mlir_offload import In, Out, Tile, each, host, kernel


@kernel
def negate(x: In, out: Out):
    for i in each(out):
        out[i] = -x[i]


@pytest.mark.parametrize("level", [0, 1, 3])
def test_the_host_reads_at_a_carried_index(level):
    @host(opt_level=level)
    def place_of_largest(x: In):
        negated = np.empty_like(x)
        negate(x, negated)
        found = 0
        for k in range(2, len(x)):
            if negated[k] < negated[found]:
                found = k
        return found

    assert place_of_largest(np.array([8.0, 0, 3, 5, 4])) == 0
    assert place_of_largest(np.array([1.0, 0, 3, 5, 4])) == 3


def test_a_carried_index_may_take_more_steps_than_the_array_has():
    @kernel
    def ancestors(parent: In, generations: int, out: Out):
        for i in each(out):
            node = i
            for _ in range(generations):
                node = parent[node]
            out[i] = node

    out = np.zeros(3, int)
    ancestors(np.array([2, 0, 1]), 10, out)
    assert out.tolist() == [2, 0, 1]


def test_a_carried_index_cannot_leave_the_threads_row():
    @kernel
    def stripes(out: Annotated[Out, Tile(1, None)]):
        for row, columns in each(out):
            column = 0
            for _ in columns:
                out[row, column] = 1  # here
                column += 2

    whole = np.zeros((4, 5), int)
    with pytest.raises(mo.Error, match="out of bounds") as caught:
        stripes(whole[:2])
    assert caught.value.line == line_with("here", stripes) and not whole[2:].any()


def from_above(out: Out):
    seen = mo.shuffle(10 * mo.thread_id(), 3, "down")  # shuffle
    for i in each(out):
        out[i] = seen


def test_a_lane_that_the_block_lacks_gives_the_threads_own_value():
    out = np.zeros(8, int)
    kernel(block=8)(from_above)(out)
    assert out.tolist() == [30, 40, 50, 60, 70, 50, 60, 70]


def test_a_huge_lane_does_not_wrap():
    @kernel(block=4)
    def read(lane: int, out: Out):
        seen = mo.shuffle(mo.thread_id(), lane)
        for i in each(out):
            out[i] = seen

    out = np.zeros(4, int)
    for lane, expected in ((1, [1, 1, 1, 1]), (2**32 + 1, [0, 1, 2, 3])):
        read(lane, out)
        assert out.tolist() == expected


def test_the_sanitizer_reports_a_lane_that_the_block_lacks():
    code = """
        from test_kernel_proofs import *
        with pytest.raises(mo.Error) as caught:
            kernel(block=8, sanitize=True)(from_above)(np.zeros(8, int))
        print(caught.value.line)
    """
    assert run_python(code, OFFLOAD_DEVICE="discrete") == f"{line_with('shuffle', from_above)}\n"
