"""`rsqrt`, and the options that let floats depart from NumPy's."""

import numpy as np
import pytest
from kernel_support import assert_same, from_source

import mlir_offload as mo
from mlir_offload.random import uniform


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i4"])
def test_rsqrt(dtype):
    x = np.array([4, 2, 0, -1, 1000], dtype)
    with np.errstate(all="ignore"):
        wanted = 1 / np.sqrt(x)
    got = mo.host(from_source("def f(x): return rsqrt(x)"))(x)
    assert_same(got, wanted, ulps=2)


def test_fast_math_keeps_nan_and_uses_the_quick_instructions():
    function = from_source("""
        def f(x: In, out: Out):
            for i in each(out):
                out[i] = -1 if np.isnan(x[i]) else np.exp(x[i]) / x[i] + 3 / np.sqrt(x[i])
    """)
    x, out = np.array([0.5, 2, np.nan], np.float32), np.zeros(3, np.float32)
    (fast := mo.kernel(fastmath=True)(function))(x, out)
    assert np.allclose(out, np.nan_to_num(np.exp(x) / x + 3 / np.sqrt(x), nan=-1), rtol=1e-5)
    assert "math.rsqrt" in (text := fast.mlir(x, out)) and "afn" in text and "nnan" not in text
    assert "fastmath" not in mo.kernel(function).mlir(x, out)


SINGLES = """
    def f(x: In, counts: In, dt: float, out: Out):
        for i in each(out):
            v, total = np.zeros(2) + np.array([1.0, i]), 0.0
            for k in range(3):
                total += math.sin(0.1 * k) * dt / len(x) + float(k)
            out[i] = v @ v + total + x[i] * counts[i] + counts[i] / 3 + (uniform(1, i) < 2)
"""


def test_float32_as_the_default():
    function, counts = from_source(SINGLES, uniform=uniform), np.arange(4, dtype=np.int32)
    x, got, wanted = np.linspace(0, 1, 4, dtype=np.float32), np.zeros(4, np.float32), np.zeros(4)
    (single := mo.kernel(default_float=np.float32)(function))(x, counts, 0.3, got)
    mo.kernel(interpret=True)(function)(x, counts, 0.3, wanted)
    assert np.allclose(got, wanted, rtol=1e-6)
    lines = single.mlir(x, counts, 0.3, got).splitlines()
    assert not [
        x for x in lines if "f64" in x and ("arith." in x or "math." in x) and "trunc" not in x
    ]


def test_float64_stays_where_it_is_asked_for():
    source = "def f(x, n): return np.zeros(2), x * 0.1, np.zeros(2, np.float64) + n / 3, n / 3"
    x = np.array([1 / 3])
    made, scaled, _, third = mo.host(default_float="f4")(from_source(source))(x, 1)
    assert made.dtype == np.float32 and scaled[0] == x[0] * 0.1 and third == np.float32(1 / 3)
    with pytest.raises(ValueError, match="default_float must be"):
        mo.kernel(default_float=np.float16)
