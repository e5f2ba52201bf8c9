"""Host functions: several kernels, compiled as one."""

import re

import numpy as np
import pytest
from kernel_support import assert_same, line_with
from support import needs_discrete, ramp, run_python

import mlir_offload as mo
from mlir_offload import In, Out, Reduce, each, host, kernel


@kernel
def scale(a, x: In, out: Out):
    for i in each(x):
        out[i] = a * x[i]


@kernel
def add(x: In, out: Out):
    for i in each(out):
        out[i] += x[i]


@kernel
def relax(old: In, inside: Out):
    for i in each(inside):
        inside[i] = (old[i] + old[i + 2]) / 2


@kernel
def distance(x: In, y: In, most: Reduce):
    for i in each(x):
        most[()] = max(most[()], abs(x[i] - y[i]))


@host
def pipeline(x: In, out: Out):
    first = np.empty_like(x)
    scale(2, x, first)
    second = np.empty(len(x), x.dtype)
    scale(a=3, x=first, out=second)
    add(second, out)


@host
def diffuse(rod: Out, steps: int):
    a, b = rod, rod.copy()
    for _ in range(steps):
        relax(a, b[1:-1])
        a, b = b, a
    if steps % 2:
        rod[:] = a


@host
def solve(rod: In, tolerance: float):
    a, b = rod.copy(), rod.copy()
    steps, change = 0, np.ones(())
    while change[()] > tolerance:
        relax(a, b[1:-1])
        change.fill(0)
        distance(a, b, change)
        a, b = b, a
        steps += 1
    return a.copy(), steps


def statistics(code):
    output = run_python("from test_kernel_host import *\n" + code, OFFLOAD_STATS="1")
    return [int(count) for count in re.findall(r"=(\d+)", output)]


def test_a_pipeline_with_temporaries():
    out = np.ones(100, np.float32)
    pipeline(ramp(100), out)
    assert_same(out, 6 * ramp(100) + 1)


@needs_discrete
def test_it_is_one_launch_and_the_temporaries_never_move():
    assert statistics("pipeline(ramp(100), ramp(100))") == [1, 800, 400]


def test_fusion_keeps_temporaries_in_registers():
    remarks = mo.compile(pipeline.mlir(ramp(3), ramp(3)), remarks=True).remarks
    assert any("keeping 2 of their buffers in registers" in each.message for each in remarks)


@pytest.mark.parametrize("steps", [0, 1, 6, 7])
@pytest.mark.parametrize("stride", [1, 3])
def test_swapping_buffers(steps, stride):
    rod = (ramp(30 * stride) ** 2)[::stride]
    expected = rod.copy()
    for _ in range(steps):
        expected[1:-1] = (expected[:-2] + expected[2:]) / 2
    diffuse(rod, steps)
    assert_same(rod, expected)


@needs_discrete
def test_a_loop_moves_its_data_once():
    launches, sent, fetched = statistics("diffuse(ramp(100), 50)")
    assert (launches, sent) == (51, 400) and fetched <= 400


@needs_discrete
def test_device_arrays_stay_where_they_are():
    code = """
import producers
mlir_offload._native.set_device_kind("discrete")
rod, expected = ramp(100) ** 2, ramp(100) ** 2
diffuse(producers.Plain(rod), 1)
assert (rod[1:-1] == expected[1:-1] + 1).all()
try:
    risky(producers.Plain(np.zeros((2, 3))), 2, 0)
except mo.Error as error:
    assert "'x'" in str(error), error
else:
    raise AssertionError
"""
    assert statistics(code) == [3, 0, 0]


def test_looping_until_a_reduction_is_small():
    rod, steps = solve(np.array([0.0, 0, 0, 0, 0, 0, 0, 70]), 1e-9)
    np.testing.assert_allclose(rod, np.arange(0, 71, 10), atol=1e-6)
    assert 100 < steps < 400


def test_an_error_ends_a_loop_that_waits_for_a_kernel():
    code = """
        from test_kernel_host import *
        try:
            waits(np.ones(3), np.ones(4))
        except mo.ArgumentError as error:
            print(error)
    """
    assert "out of bounds for 'y'" in run_python(code)


@host
def waits(short: In, long: In):
    most = np.zeros(())
    while most[()] == 0:
        distance(long, short, most)


def test_a_host_function_calls_another():
    @host
    def both(x: In):
        out = np.zeros_like(x)
        pipeline(x, out)
        diffuse(out, steps=1)
        return out

    assert both(np.array([0.0, 9, 2])).tolist() == [0, 6, 12]


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "uint64", "float16", "complex64"])
def test_results_keep_their_values_and_dtypes(dtype):
    @host
    def last(x: In):
        return x.copy(), x[-1], len(x)

    x = np.array([1, -3]).astype(dtype)
    copy, element, length = last(x)
    assert_same(copy, x)
    assert (element, length) == (x[-1].item(), 2)


def test_slices_follow_numpy():
    @host
    def cut(x: In, start: int, stop: int):
        return x[start:stop:2, 1].copy(), x.T[1:, -2:].copy(), x[2].copy(), x[..., :99].size

    x = ramp(7, 3)
    for start in (-9, -2, 0, 3, 9):
        for stop in (-9, -1, 0, 6, 9):
            *results, size = cut(x, start, stop)
            for result, expected in zip(
                results, (x[start:stop:2, 1], x.T[1:, -2:], x[2]), strict=True
            ):
                assert result.tolist() == expected.tolist()
            assert size == 21


def test_filling_and_copying_any_rank():
    @host
    def move(x: In, out: Out):
        out[...] = x
        out[1, :, 0] = 7
        out[0, 0, 0, 0] += 0.5

    x, out = ramp(2, 3, 4, 5), np.zeros((2, 3, 4, 5))
    move(x, out)
    x[1, :, 0], x[0, 0, 0, 0] = 7, 0.5
    assert out.tolist() == x.tolist()


def test_a_temporary_in_a_loop():
    @host
    def repeat(x: Out, times: int):
        for k in range(times):
            part = np.full(len(x), k, x.dtype)
            add(part, x)

    x = np.zeros(3, int)
    repeat(x, 5)
    assert x.tolist() == [10] * 3


@host
def risky(x: Out, k: int, n: int):
    x[0, k] = 100 // k  # element
    row = x[n]  # row
    row[0] = 1
    spare = np.zeros(n * 2**44 + k - 1)  # size
    return spare[0]  # load


@pytest.mark.parametrize(
    "k, n, mark, message",
    [
        (3, 0, "element", "index 3 is out of bounds for dimension 1 of 'x', which has size 3"),
        (-(2**40), 0, "element", "out of bounds"),
        (2, 2**17, "row", "index 131072 is out of bounds for dimension 0 of 'x'"),
        (0, 0, "size", "cannot have the size -1"),
        (2, 1, "size", "too large"),
        (1, 0, "load", "index 0 is out of bounds for 'spare', which has size 0"),
    ],
)
def test_host_code_reports_and_never_crashes(k, n, mark, message):
    with pytest.raises(mo.ArgumentError, match=message) as caught:
        risky(np.zeros((2, 3)), k, n)
    assert (caught.value.file, caught.value.line) == (__file__, line_with(mark, risky))
    assert risky(np.zeros((2, 3)), 2, 0) == 0


@needs_discrete
def test_a_temporary_that_does_not_fit_in_memory():
    code = """
        from test_kernel_host import *
        import resource
        ends(2)
        resource.setrlimit(resource.RLIMIT_DATA, (2**36, 2**36))
        try:
            ends(2**40)
        except mo.ArgumentError as error:
            print(error.line, ends(2))
    """
    assert run_python(code) == f"{line_with('here', ends)} 3.0\n"


@host
def ends(n: int):
    x = np.ones(n)  # here
    x[0] = 2
    return x[0] + x[-1]


def test_each_layout_has_its_own_code():
    @mo.kernel
    def count(y: mo.Out):
        for index in mo.each(y):
            y[index] += 1

    @mo.host
    def swapping(a: mo.Out, b: mo.Out, steps: int):
        for _ in range(steps):
            count(a)
            a, b = b, a

    whole, expected = np.zeros((5, 6)), np.zeros((5, 6))
    for part, layout in [
        (np.s_[1:-1, 1:-1], "[?, 1]"),
        (np.s_[1:-1, ::2], "[?, ?]"),
        (np.s_[::2, 1::9], "[?, 1]"),
    ]:
        assert f"strided<{layout}, offset: ?>" in count.mlir(whole[part])
        count(whole[part])
        swapping(whole[part], np.zeros((4, 4))[:, ::2], 3)
        expected[part] += 3
        assert_same(whole, expected)
