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


def diag(v: Any) -> Any:
    if v.ndim == 1:
        return np.where(np.eye(len(v), dtype=bool), v, v.dtype.type(0))
    n = min(v.shape)
    return np.einsum("ii->i", v[:n, :n])


def tril(m: Any, k: int = 0) -> Any:
    is_kept = np.arange(m.shape[-1]) - np.arange(m.shape[-2])[:, None] <= k
    return np.where(is_kept, m, m.dtype.type(0))


def triu(m: Any, k: int = 0) -> Any:
    is_kept = np.arange(m.shape[-1]) - np.arange(m.shape[-2])[:, None] >= k
    return np.where(is_kept, m, m.dtype.type(0))


def indices(dimensions: Any) -> Any:
    return np.stack(np.meshgrid(*[np.arange(n) for n in dimensions], indexing="ij"))


def _slope(f: Any, spacing: Any, axis: int) -> Any:
    x = np.swapaxes(f * 1.0, 0, axis)
    assert len(x) > 1, "np.gradient needs two elements along each axis"
    k = np.arange(len(x))
    after, before = np.minimum(k + 1, len(x) - 1), np.maximum(k - 1, 0)
    steps = (after - before).astype(x.dtype) * spacing
    return np.array(np.swapaxes(((x[after] - x[before]).T / steps).T, 0, axis), x.dtype)


def gradient(f: Any, *spacings: Any, axis: Any = None) -> Any:
    axes = (0, 1, 2, 3, 4, 5)[: f.ndim] if axis is None else (axis,)
    assert len(spacings) in (0, 1, len(axes)), "np.gradient takes one spacing, or one for each axis"
    steps = ((spacings if len(spacings) else (1.0,)) * len(axes))[: len(axes)]
    slopes = [_slope(f, float(step), k) for step, k in zip(steps, axes)]  # noqa: B905
    return slopes if len(axes) > 1 else slopes[0]


def convolve(a: Any, v: Any, mode: str = "full") -> Any:
    assert mode in ("full", "same", "valid"), 'the mode must be "full", "same" or "valid"'
    a, v = np.asarray(a), np.asarray(v)
    n, m = len(a), len(v)
    first = 0 if mode == "full" else (min(n, m) - 1) // (2 if mode == "same" else 1)
    count = n + m - 1 if mode == "full" else max(n, m) if mode == "same" else abs(n - m) + 1
    wide, i, j = np.pad(a, m - 1), np.arange(first, first + count)[:, None], np.arange(m)[None, :]
    # The padding must not meet a NaN or an infinity.
    zero, last = v.dtype.type(0), n + m - 1
    return np.einsum(
        "ij,ij->i", wide[i + j], np.where((i + j >= m - 1) & (i + j < last), v[::-1], zero)
    )


def interp(x: Any, xp: Any, fp: Any) -> Any:
    x, xp, fp = x * np.float64(1), np.asarray(xp, np.float64), np.asarray(fp) * np.float64(1)
    assert xp.ndim == 1 and xp.shape == fp.shape, "np.interp takes two tables of one length"
    k = np.maximum(np.searchsorted(xp, x, "right") - 1, 0)
    after = np.minimum(k + 1, len(xp) - 1)
    between = (fp[after] - fp[k]) / (xp[after] - xp[k]) * (x - xp[k]) + fp[k]
    between = np.where(abs(fp[k]) == math.inf, fp[k] + fp[after] + 0 * x, between)
    return np.where((x <= xp[k]) | (x >= xp[-1]), fp[k], between)


def histogram(a: Any, bins: Any = 10, range: Any = None) -> Any:
    x = np.ravel(a)
    if np.array(bins).ndim:
        edges = np.array(bins)
    else:
        if range is not None:
            low, high = range
        elif len(x):
            low, high = x.min(), x.max()
        else:
            low, high = x.dtype.type(0), x.dtype.type(1)
        assert bins > 0 and 0 <= float(high) - low < math.inf, "np.histogram needs bins and a range"
        half, to = 0.5 * (low == high), (np.ones(1, x.dtype) * 1.0 * low * high).dtype
        edges = np.linspace(low - float(half), high + float(half), bins + 1, dtype=to)
    found = np.searchsorted(edges, x, "right") - (x == edges[-1])
    return np.bincount(found, minlength=len(edges) + 1)[1:-1].copy(), edges


def median(a: Any, axis: Any = None) -> Any:
    x = np.sort(np.ravel(a)) if axis is None else np.sort(np.moveaxis(a, axis, 0), 0)
    middle = x[(len(x) - 1) // 2 : len(x) // 2 + 1].mean(0)
    last = x[-1:].mean(0)  # NaN if there is one, or if there is no element.
    return np.where(last != last, last, middle)


def sort_row(a: Any) -> Any:
    """Once the loops are unrolled, each index is a constant, and the row stays in registers."""
    assert a.ndim == 1, "a kernel can sort only an array of rank 1"
    x = np.empty(len(a), a.dtype)
    x[:] = a
    for end in range(1, len(x)):
        for k in range(end, 0, -1):
            p, q = x[k - 1], x[k]
            if q < p or (p != p and q == q):
                x[k - 1], x[k] = q, p
    return x


IN_KERNELS: dict[Any, Any] = {np.sort: sort_row}
REPLACEMENTS: dict[Any, Any] = {
    np.diag: diag,
    np.tril: tril,
    np.triu: triu,
    np.indices: indices,
    np.gradient: gradient,
    np.convolve: convolve,
    np.interp: interp,
    np.histogram: histogram,
    np.median: median,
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
