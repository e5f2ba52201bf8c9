"""The few questions that Python puts to NVIDIA's driver itself."""

import ctypes
import functools
from typing import Any

from ._errors import DeviceError


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise DeviceError(f"the CUDA driver cannot be loaded: {error}") from None


def call(name: str, *args: Any) -> None:
    if not hasattr(driver := _driver(), name):
        raise DeviceError(f"the CUDA driver is too old: it lacks {name}")
    if result := getattr(driver, name)(*args):
        text = ctypes.c_char_p()
        driver.cuGetErrorString(result, ctypes.byref(text))
        said = (text.value or b"unknown error").decode(errors="replace")
        raise DeviceError(f"{name} failed: {said} (CUDA error {result})")


def ask(name: str, *args: Any, kind: Any = ctypes.c_int) -> int:
    """For a function that answers through its first parameter."""
    answer = kind()
    call(name, ctypes.byref(answer), *args)
    return int(answer.value or 0)
