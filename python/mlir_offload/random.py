"""Random numbers for kernels, which are the same on every device and in plain Python.

A number is a function of a `seed`, an `index` such as the thread's, and a `draw` that counts the
numbers of that index. Each is an int of 64 bits, and a Python int must not be negative. There is
no state, so threads share nothing.
"""

import math
from typing import Any

import numpy as np

__all__ = ["integers", "normal", "philox", "uniform"]

_LOW = 0xFFFFFFFF


def _halves(number: Any) -> tuple[Any, Any]:
    wide = np.uint64(number)
    return np.uint32(wide & _LOW), np.uint32(wide >> 32)


def philox(seed: Any, index: Any, draw: Any = 0) -> tuple[Any, Any, Any, Any]:
    """Four uint32 of Philox4x32-10 (Salmon et al., 2011). Each int gives its low half first."""
    (a, b), (c, d), (first, second) = _halves(index), _halves(draw), _halves(seed)
    for step in (0, 1, 2, 3, 4, 5, 6, 7, 8, 9):
        p_low, p_high = _halves(np.uint64(a) * 0xD2511F53)
        q_low, q_high = _halves(np.uint64(c) * 0xCD9E8D57)
        a = q_high ^ b ^ _halves(np.uint64(first) + step * 0x9E3779B9)[0]
        c = p_high ^ d ^ _halves(np.uint64(second) + step * 0xBB67AE85)[0]
        b, d = q_low, p_low
    return a, b, c, d


def _unit(low: Any, high: Any, dtype: Any) -> Any:
    to = np.dtype(dtype).type
    digits = np.finfo(to).nmant + 1
    if digits <= 32:
        return to(high >> (32 - digits)) * to(2.0**-digits)
    return to((np.uint64(high) << 32 | low) >> (64 - digits)) * to(2.0**-digits)


def uniform(seed: Any, index: Any, draw: Any = 0, dtype: Any = np.float64) -> Any:
    """A float that is at least 0, and less than 1."""
    a, b, _, _ = philox(seed, index, draw)
    return _unit(a, b, dtype)


def normal(seed: Any, index: Any, draw: Any = 0, dtype: Any = np.float64) -> Any:
    """A float of mean 0 and variance 1. Its last bits may depend on the device."""
    a, b, c, d = philox(seed, index, draw)
    return np.sqrt(-2 * np.log(1 - _unit(a, b, dtype))) * np.cos(math.tau * _unit(c, d, dtype))


def integers(seed: Any, index: Any, draw: Any = 0, *, high: Any) -> Any:
    """An int64 that is at least 0, and less than `high`. The bias is below `high / 2**64`."""
    assert high > 0, "high must be positive"
    a, b, _, _ = philox(seed, index, draw)
    return np.int64((np.uint64(b) << 32 | a) % np.uint64(high))
