"""Arrays that describe themselves with `__cuda_array_interface__`, up to its version 3."""

import ctypes
import functools
import operator
from typing import Any, NamedTuple

import numpy as np

from . import _cuda

_DLPACK_KINDS = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_LEGACY_STREAM = 1
_MEMORY_TYPE, _DEVICE_ORDINAL = 2, 9


class Layout(NamedTuple):
    address: int
    is_read_only: int
    kind: int
    bits: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...] | None
    """In bytes, or None for C order."""
    stream: int
    """The one on which work on the array may be queued, or 0 if none is."""
    device: int = -1


def _integer(what: str, value: Any, least: int = 0, end: int = 2**63) -> int:
    if not least <= (number := operator.index(value)) < end:
        raise ValueError(f"its {what} cannot be {number}")
    return number


def _parse(interface: dict[str, Any]) -> Layout:
    if interface["version"] > 3:
        raise ValueError(f"it has version {interface['version']}, and we know up to 3")
    if interface.get("mask") is not None:
        raise ValueError("it has a mask, which a kernel would not see")
    dtype = np.dtype(interface["typestr"])
    if dtype.kind not in _DLPACK_KINDS or not dtype.isnative:
        raise ValueError(f"its typestr, {dtype.str}, is not supported")
    address, is_read_only = interface["data"]
    sizes = tuple([_integer("size", size) for size in interface["shape"]])
    if (strides := interface.get("strides")) is not None:
        strides = tuple([_integer("stride", stride, -(2**63)) for stride in strides])
        if len(strides) != len(sizes):
            raise ValueError(f"it has {len(strides)} strides for {len(sizes)} dimensions")
    # The protocol forbids 0, which could mean either default stream.
    stream = interface.get("stream")
    stream = 0 if stream is None else _integer("stream", stream, 1, 2**64)
    kind, bits = _DLPACK_KINDS[dtype.kind], 8 * dtype.itemsize
    address = _integer("address", address or 0)
    return Layout(address, int(bool(is_read_only)), kind, bits, sizes, strides, stream)


@functools.cache
def _start() -> None:
    _cuda.call("cuInit", 0)


def _find_device(address: int) -> int | None:
    _start()
    memory, device = ctypes.c_uint(), ctypes.c_int()
    answers = (ctypes.c_void_p * 2)(ctypes.addressof(memory), ctypes.addressof(device))
    questions = (ctypes.c_int * 2)(_MEMORY_TYPE, _DEVICE_ORDINAL)
    _cuda.call("cuPointerGetAttributes", 2, questions, answers, ctypes.c_void_p(address))
    return device.value if memory.value else None


def read(array: Any) -> Layout | str:
    """A string says what is wrong, and follows the argument's name."""
    try:
        layout = _parse(array.__cuda_array_interface__)
    except Exception as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        return f"has an unusable __cuda_array_interface__: {reason}"
    if 0 in layout.sizes:  # It has no memory, and so goes with arrays on any device.
        return layout
    if (device := _find_device(layout.address)) is None:
        return f"is at {layout.address:#x}, where CUDA knows of no memory"
    return layout._replace(device=device)


@functools.cache
def _primary_context(device: int) -> int:
    handle = _cuda.ask("cuDeviceGet", device)
    return _cuda.ask("cuDevicePrimaryCtxRetain", handle, kind=ctypes.c_void_p)


def wait(device: int, stream: int) -> None:
    """Orders the device's default stream after the work on `stream`."""
    if stream == _LEGACY_STREAM:
        return
    # A thread's own default stream is that of the current context.
    theirs = _cuda.ask("cuCtxGetCurrent", kind=ctypes.c_void_p)
    _cuda.call("cuCtxSetCurrent", ctypes.c_void_p(_primary_context(device)))
    try:
        _cuda.call("cuStreamSynchronize", ctypes.c_void_p(stream))
    finally:
        _cuda.call("cuCtxSetCurrent", ctypes.c_void_p(theirs))
