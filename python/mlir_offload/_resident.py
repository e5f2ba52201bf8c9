"""Keeping host arrays on the device between calls."""

import contextlib
import functools
from collections.abc import Iterator

import numpy as np

from . import _native
from ._compile import Module, build
from ._errors import ArgumentError, ArgumentTypeError
from ._options import to_text

_ELEMENTS = {
    "bool": "i1",
    "bfloat16": "bf16",
    "complex64": "complex<f32>",
    "complex128": "complex<f64>",
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"{sign}int{bits}": f"i{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
_TRANSFERS = {"to": "to", "from": "from", "push": "update to", "pull": "update from"}


@functools.cache
def _transfers(element: str, rank: int, device: str | None) -> Module:
    array = f"memref<{'?x' * rank}{element}, strided<[{', '.join('?' * rank)}], offset: ?>>"
    # A process picks its default device by the kernels of the first module that it uses.
    source = "offload.kernel @nothing() { offload.return }\n" + "".join(
        f"func.func @{name}(%array: {array}) {{ offload.{op} %array : {array} return }}\n"
        for name, op in _TRANSFERS.items()
    )
    code, _ = build(source.encode(), b"resident", to_text({"device": device}))
    return Module(_native.load(code, [], only_moves=True, device=device or ""), ())


class _Held:
    """One host array. Its view stops it from being resized, and keeps today's shape."""

    def __init__(self, array: object, subject: str, transfers: Module) -> None:
        self.array = array
        self.subject = subject
        self.transfers = transfers
        try:
            self.view: object = memoryview(array)  # type: ignore[arg-type]
        except (TypeError, ValueError):  # It has no buffer, or a dtype that buffers lack.
            self.view = array

    def move(self, transfer: str) -> None:
        try:
            self.transfers[transfer](self.view)
        except ArgumentError as error:
            # The place that it names is in our module, which the caller has never seen.
            reason = str(error).partition(": ")[2] if error.file else str(error)
            raise ArgumentError(f"{self.subject}: {reason.replace('buffer 0', 'it')}") from None


def _hold(function: str, arrays: tuple[object, ...], device: str | None) -> list[_Held]:
    held = []
    for position, array in enumerate(arrays, 1):
        subject = f"{function}() argument {position}"
        if isinstance(array, np.ndarray) and array.dtype.names:
            array = np.asarray(array)[..., None].view(np.uint8)
        kind = _native.describe(array, subject)
        if kind.rank < 0:
            raise ArgumentTypeError(f"{subject} must be an array, not a scalar")
        if not kind.on_device:
            transfers = _transfers(_ELEMENTS[kind.dtype], kind.rank, device)
            held.append(_Held(array, subject, transfers))
    return held


class Residency:
    """What `with resident(...) as r` binds. Its methods take resident arrays, or parts of them."""

    def __init__(self, device: str | None = None) -> None:
        self._device = device

    def update_host(self, *arrays: object) -> None:
        """Copies from the device, so that the host can read what kernels have written."""
        for each in _hold("update_host", arrays, self._device):
            each.move("pull")

    def update_device(self, *arrays: object) -> None:
        """Copies to the device, so that kernels can read what the host has written."""
        for each in _hold("update_device", arrays, self._device):
            each.move("push")


_open_blocks: list[Residency] = []


@contextlib.contextmanager
def on_host(array: object, writes: bool) -> Iterator[None]:
    """Lets the interpreter use a host array that may be resident, as a kernel would."""
    devices = dict.fromkeys(block._device for block in list(_open_blocks))
    held = [each for device in devices for each in _hold("resident", (array,), device)]
    for each in held:
        each.move("pull")
    try:
        yield
    finally:
        for each in held if writes else ():
            each.move("push")


@contextlib.contextmanager
def resident(*arrays: object, device: str | None = None) -> Iterator[Residency]:
    """Keeps host arrays on the device inside a `with` block, so that calls do not copy them.

    Leaving the block, by an exception too, copies back what kernels wrote. Arrays that are on a
    device already are left alone. `device` is as for `compile`.
    """
    with contextlib.ExitStack() as stack:
        for each in _hold("resident", arrays, device):
            each.move("to")
            stack.callback(each.move, "from")
        _open_blocks.append(residency := Residency(device))
        stack.callback(_open_blocks.remove, residency)
        yield residency
