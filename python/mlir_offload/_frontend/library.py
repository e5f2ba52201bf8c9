"""Functions that compiled code has in the place of Python's. They are inlined like the user's."""

import math
from typing import Any

import numpy as np

_STIRLING = 1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12
"""B(2k) / (2k (2k - 1)), from k = 7 down."""


def _shifted(x: float) -> tuple[float, float, float]:
    """Where Stirling's series is accurate: z, gamma(z) / gamma(x), and the series at z."""
    ratio, series = 1.0, 0.0
    while x < 10:
        ratio *= x
        x += 1
    for term in _STIRLING:
        series = series / (x * x) + term
    return x, ratio, series / x


def _sin_pi(x: float) -> float:
    whole = float(np.rint(x))
    return math.sin(math.pi * (x - whole)) * (1 - 2 * (whole % 2))


def lgamma(x: float, /) -> float:
    x = float(x)
    if x in (1, 2):
        return 0.0
    z, ratio, series = _shifted(x if x > 0 else 1 - x)
    result = (z - 0.5) * (math.log(z) - 1) + (math.log(math.tau) - 1) / 2 + series - math.log(ratio)
    if x <= 0:
        result = math.log(math.pi) - math.log(abs(_sin_pi(x))) - result
    return math.inf if math.isinf(x) else result


def gamma(x: float, /) -> float:
    x = float(x)
    if 0 < x <= 23 and x % 1 == 0:
        product = 1.0
        for k in range(2, int(x)):
            product *= k
        return product
    z, ratio, series = _shifted(min(x if x > 0 else -x, 200.0))
    # Half of the power cannot overflow before the result does.
    root = math.pow(z, z / 2 - 0.25)
    first, second = math.sqrt(math.tau) * math.exp(series) / ratio, root / math.exp(z)
    if x >= 0 or math.isnan(x):
        return first * second * root if x else 1 / x
    return -math.pi / _sin_pi(x) / (x * first) / second / root if x % 1 else math.nan


def cross(a: Any, b: Any) -> Any:
    a, b = np.array(a), np.array(b)
    if a.ndim > 1 or b.ndim > 1:
        assert a.shape[-1] == b.shape[-1] == 3, "np.cross takes vectors of length 3"
        return np.roll(a, -1, -1) * np.roll(b, 1, -1) - np.roll(a, 1, -1) * np.roll(b, -1, -1)
    (x, y, z), (u, v, w) = a, b
    return np.array([y * w - z * v, z * u - x * w, x * v - y * u])


def outer(a: Any, b: Any) -> Any:
    return np.ravel(a)[:, None] * np.ravel(b)[None, :]


def columns(a: Any, rows: int | None = None) -> int:
    """Those of a narrow matrix, as a constant. It must have these rows, or else be square."""
    return int(a.shape[1])


def _eliminate(m: Any) -> Any:
    """Makes a matrix triangular, with partial pivoting, and returns the determinant's sign."""
    sign = 1
    for k in range(len(m)):
        for i in range(k + 1, len(m)):
            # Once the loops are unrolled, each index is a constant, and `m` stays in registers.
            if abs(m[i, k]) > abs(m[k, k]):
                sign = -sign
                for j in range(k, m.shape[1]):
                    m[i, j], m[k, j] = m[k, j], m[i, j]
        for i in range(k + 1, len(m)):
            if m[k, k] != 0:
                factor = m[i, k] / m[k, k]
                for j in range(k + 1, m.shape[1]):
                    m[i, j] -= factor * m[k, j]
    return sign


def det(a: Any) -> Any:
    n = columns(a)
    m = np.empty((n, n), (a[0, 0] / 1).dtype)
    m[:] = a
    result = m.dtype.type(_eliminate(m))
    for k in range(n):
        result *= m[k, k]
    return result


def solve(a: Any, b: Any) -> Any:
    n, sides = columns(a), b[:, None] if b.ndim == 1 else b
    width = n + columns(sides, n)
    m = np.empty((n, width), (a[0, 0] / 1 * (sides[0, 0] / 1)).dtype)
    m[:, :n], m[:, n:] = a, sides
    _eliminate(m)
    for k in reversed(range(n)):
        assert m[k, k] != 0, "the matrix is singular"
        for j in range(n, width):
            for i in range(k + 1, n):
                m[k, j] -= m[k, i] * m[i, j]
            m[k, j] /= m[k, k]
    return np.array(m[:, n] if b.ndim == 1 else m[:, n:])


def inv(a: Any) -> Any:
    return solve(a, np.eye(columns(a), dtype=a.dtype))


def angle(z: Any) -> Any:
    return np.arctan2(z.imag, z.real)


def vdot(a: Any, b: Any) -> Any:
    return np.ravel(a).conj() @ np.ravel(b)


def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return (abs(a * 1.0 - b) <= atol + rtol * abs(b * 1.0)) & np.isfinite(b) | (a == b)


def allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> bool:
    return bool(np.array(isclose(a, b, rtol, atol)).all())


def array_equal(a: Any, b: Any) -> bool:
    return a.shape == b.shape and bool((a == b).all())


REPLACEMENTS: dict[Any, Any] = {
    np.vdot: vdot,
    np.isclose: isclose,
    np.allclose: allclose,
    np.array_equal: array_equal,
    math.lgamma: lgamma,
    math.gamma: gamma,
    np.cross: cross,
    np.outer: outer,
    np.angle: angle,
    np.linalg.det: det,
    np.linalg.solve: solve,
    np.linalg.inv: inv,
}
