"""`print` in a kernel shows what Python's would."""

import numpy as np
import pytest
from kernel_support import from_source
from support import ramp, run_python

import mlir_offload as mo
from mlir_offload import In, each, kernel


@kernel
def show(x: In):
    for _ in each(1):
        for k in range(len(x)):
            print(x[k])


@kernel
def table(x: In):
    for _ in each(1):
        print(x[0], x[1], x[0] > 0, x[0] < 0, None, len(x), sep=" | ", end=";\n")
        print(x[0], x[1], x[2], x[3])
        print(complex(x[2], -x[3]))
        print()
        yes, no = x[0] > 0, x[0] < 0
        print(yes, yes, yes, no, no, no, no, no, x[3])


def samples(dtype):
    """Numbers of every size, short decimals, and powers of two with their neighbours."""
    random, limits = np.random.default_rng(3), np.finfo(dtype)
    powers = (2.0 ** np.arange(-14, 15)).astype(dtype)
    parts = [
        random.integers(0, 256, 300 * limits.bits // 8, np.uint8).view(dtype),
        random.normal(size=900) * 10.0 ** random.integers(-4, min(16, limits.maxexp // 5), 900),
        random.integers(-9999, 9999, 300) / 10.0 ** random.integers(0, 6, 300),
        *(powers, np.nextafter(powers, dtype(0)), np.nextafter(powers, limits.max)),
        [0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, limits.max, limits.smallest_subnormal],
    ]
    return np.concatenate([np.asarray(part, dtype) for part in parts])


def printed(call):
    return run_python(f"from test_kernel_print import *; {call}; mo.synchronize()").splitlines()


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats(dtype):
    x, lines = samples(dtype), printed(f"show(samples(np.{dtype.__name__}))")
    np.testing.assert_array_equal(np.array(lines, float).astype(dtype), x)
    for value, line in zip(x, lines, strict=True):
        if "e" not in str(value) and not 0 < abs(value) < 2**-13:
            assert line == str(value)


def test_lines_of_several_values():
    assert printed("table(np.array([0.1, 1e20, 2.0, 0.5]))") == [
        "0.1 | 1e+20 | True | False | None | 4;",
        "0.10000000000000001 1e+20 2 0.5",
        "(2-0.5j)",
        "",
        "True True True False False False False False 0.5",
    ]


SETTINGS = {"mode": 1}


@kernel
def settings(x: In):
    for _ in each(1):
        print(SETTINGS, x.dtype)


def test_an_object_is_shown_as_it_is_at_the_call():
    calls = "settings(ramp(1)); SETTINGS['mode'] = 2; settings(ramp(1))"
    assert printed(calls) == ["{'mode': 1} float32", "{'mode': 2} float32"]


@pytest.mark.parametrize(
    "call, message",
    [("print(x)", "not the array 'x'"), ("print(range(i))", "a range"), ("print(sep=i)", "`sep`")],
)
def test_what_cannot_be_printed(call, message):
    source = f"""
        @kernel
        def f(x):
            for i in each(x):
                {call}
        """
    with pytest.raises(mo.CompileError, match=message) as caught:
        from_source(source)(ramp(1))
    assert caught.value.line == 4


@mo.host
def report(x: In):
    for step in range(2):
        show(x)
        total = x.sum() / 3
        print(f"step {step:2d}: {total:.3e}, {total}, {step > 0} {'%':>2}", flush=True)
    assert len(x) == 0
    print("not after an error")


def test_host_code_prints_in_its_turn_and_with_formats():
    calls = "pytest.raises(mo.ArgumentError, report, ramp(1) + 1)"
    lines = [f"step  {k}: 3.333e-01, 0.33333334, {k > 0}  %" for k in range(2)]
    assert printed(calls) == ["1.0", lines[0], "1.0", lines[1]]
    assert report.mlir(ramp(1)).count("offload.kernel") == 3
