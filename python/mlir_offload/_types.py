"""The Python side of looking at an argument."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple


class ArgumentType(NamedTuple):
    """The properties of an argument that a compiled function may depend on."""

    dtype: str
    """NumPy's name. A Python int is int64, or uint64 if only that holds it."""
    rank: int
    """-1 for a scalar."""
    contiguous: bool
    """Whether it is an array in C order, without gaps."""
    weak: bool
    """Whether it is one of Python's own scalars, rather than NumPy's."""
    on_device: bool
    unit_stride: bool
    """Whether it is an array whose last dimension has no gaps."""
    width: int
    """The size of an array's last dimension if that is at most 16, and otherwise 0."""
    device_kind: str = ""
    """The kind of device that an array is on, such as "cuda". Empty for the host."""
    twin: int = -1
    """The position of the first argument that is the very same array, if that is an earlier one."""


_DEFAULT_STREAMS = {2: 1, 10: 0, 13: 1}
"""What DLPack calls the default stream, for each of its types of device that has streams."""


def export(array: Any) -> object:
    """A DLPack capsule. For a GPU array, the default stream then waits for its data."""
    stream = _DEFAULT_STREAMS.get(array.__dlpack_device__()[0])
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # The library is older than DLPack 1.0.
        return array.__dlpack__(stream=stream)


class _Result:
    """A result on its way to a library. It is ready, or is on that library's own stream."""

    def __init__(self, capsule: object, device: tuple[int, int]) -> None:
        self._capsule, self._device = capsule, device

    def __dlpack__(self, **_: object) -> object:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device


def find_importer(array: Any) -> Callable[[object, tuple[int, int]], object] | None:
    """What makes an array of this one's library, from a DLPack capsule and its device."""
    if hasattr(array, "__array_namespace__"):
        libraries = [array.__array_namespace__()]
    else:  # The library's own class comes before any that derives from it.
        names = [base.__module__.partition(".")[0] for base in reversed(type(array).__mro__)]
        libraries = [sys.modules.get(name) for name in names]
    for library in libraries:
        if convert := getattr(library, "from_dlpack", None):
            break
    else:
        return None
    return lambda capsule, device: convert(_Result(capsule, device))


def find_version_bump() -> Callable[[tuple[Any]], object]:
    """What tells PyTorch's autograd that a tensor, given in a tuple, has been written."""
    torch = sys.modules["torch"]
    try:
        # The public function adds to the cost of a call, and this one may change.
        direct: Callable[[tuple[Any]], object] = torch._C._increment_version
        direct((torch.empty(0, device="cpu"),))
    except (AttributeError, TypeError, RuntimeError):
        bump = torch.autograd.graph.increment_version
        return lambda held: held[0].is_inference() or bump(held[0])
    return direct
