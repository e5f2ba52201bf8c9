"""Makes NumPy arrays of a call's arguments, wherever their data is."""

import contextlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import ArgumentTypeError
from .._resident import on_host

_HOST_DEVICES = 1, 3  # DLPack's CPU, and its pinned memory.


def borrow(stack: contextlib.ExitStack, value: Any, subject: str, writes: bool) -> NDArray[Any]:
    """The array's elements. What is written to them is in the array once `stack` closes."""
    if hasattr(value, "detach"):  # PyTorch exports no tensor that requires a gradient.
        value = value.detach()
    try:
        if isinstance(value, np.ndarray):
            array = np.asarray(value)
        elif not hasattr(value, "__dlpack__"):
            array = np.asarray(memoryview(value))
        elif value.__dlpack_device__()[0] in _HOST_DEVICES:
            array = np.from_dlpack(value)
        else:
            return _copy_from_device(stack, value, writes)
    except (TypeError, AttributeError, BufferError, RuntimeError) as error:
        raise ArgumentTypeError(
            f"{subject} must be a number, or an array that NumPy can read, not "
            f"{type(value).__name__}"
        ) from error
    stack.enter_context(on_host(array, writes))
    return array


def _copy_from_device(stack: contextlib.ExitStack, value: Any, writes: bool) -> NDArray[Any]:
    """CuPy and PyTorch each have a spelling of their own for the way out."""
    array = np.asarray(value.get() if hasattr(value, "get") else value.cpu())
    library = sys.modules[type(value).__module__.partition(".")[0]]
    if writes:
        stack.callback(lambda: value.__setitem__(..., library.asarray(array)))
    return array
