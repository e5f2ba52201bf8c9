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
    (x, y, z), (u, v, w) = a, b
    return np.array([y * w - z * v, z * u - x * w, x * v - y * u])


def outer(a: Any, b: Any) -> Any:
    return a[:, None] * b[None, :]


def angle(z: Any) -> Any:
    return np.arctan2(z.imag, z.real)


REPLACEMENTS: dict[Any, Any] = {
    math.lgamma: lgamma,
    math.gamma: gamma,
    np.cross: cross,
    np.outer: outer,
    np.angle: angle,
}
