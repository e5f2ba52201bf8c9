"""Powers, sizes and spreads that are computed in a quicker way than they are written."""

import operator
from fractions import Fraction

import numpy as np
import pytest
from kernel_support import assert_same, from_source

from mlir_offload import host, kernel

floats = pytest.mark.parametrize("dtype", [np.float32, np.float64])
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e30, -1e30, 1e-30, -1e-30, 2, -3]


def apply(expression, x, dtype):
    source = f"def f(x: In, o: Out):\n    for i in each(o):\n        o[i] = {expression}"
    out = np.empty(len(x), dtype)
    kernel(from_source(source))(x, out)
    return out


@floats
@pytest.mark.parametrize("exponent", [3, 4, 7, 12])
def test_a_small_power_is_the_nearest_float(dtype, exponent):
    x = np.random.default_rng(0).normal(size=300).astype(dtype)
    nearest = np.array([float(Fraction(float(v)) ** exponent) for v in x]).astype(dtype)
    assert_same(apply(f"x[i] ** {exponent}", x, dtype), nearest)
    with np.errstate(all="ignore"):
        special = np.array(SPECIAL, dtype)
        assert_same(apply(f"x[i] ** {exponent}", special, dtype), special**exponent, ulps=1)


@floats
@pytest.mark.parametrize(
    "sign, test",
    [("<", operator.lt), ("<=", operator.le), (">", operator.gt), ("==", operator.eq)],
)
def test_a_size_compares_as_its_value_does(dtype, sign, test):
    rng = np.random.default_rng(0)
    radii = 2 + np.spacing(dtype(2)) * rng.integers(-3, 4, 600) * 4.0 ** rng.integers(0, 22, 600)
    ring = radii * np.exp(2j * np.pi * rng.random(600))
    z = np.r_[ring, [complex(re, im) for re in SPECIAL for im in SPECIAL]]
    z = z.astype(np.result_type(dtype, 1j))
    sizes = apply("abs(x[i])", z, dtype)
    assert_same(apply(f"abs(x[i]) {sign} 2", z, bool), test(sizes, 2))
    assert_same(apply(f"2.0 {sign} np.hypot(x[i].real, x[i].imag)", z, bool), test(2, sizes))


@floats
@pytest.mark.parametrize(
    "call", ["std(axis=0)", "var(axis=1, ddof=1)", "std(axis=(0, 1), keepdims=True)"]
)
def test_the_spread_of_columns(dtype, call):
    plain = from_source(f"def f(x: In):\n    return x.{call}")
    x = np.random.default_rng(0).normal(100, 1, (37, 5, 19)).astype(dtype)
    result = host(plain)(x)
    assert (result.shape, result.dtype) == (plain(x).shape, dtype)
    np.testing.assert_allclose(result, plain(x), 500 * np.finfo(dtype).eps)
