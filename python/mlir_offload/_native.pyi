import enum
from collections.abc import Sequence
from typing import Any, TypeAlias, final

from ._types import ArgumentType

@final
class Function:
    """A compiled function. It returns None, a scalar, an array, or a tuple of them."""

    @property
    def name(self) -> str: ...
    def __call__(self, *args: object, **kwargs: object) -> Any: ...

def describe_all(arguments: tuple[object, ...], /) -> tuple[ArgumentType, ...]: ...
def is_leaf(argument: object) -> bool:
    """Whether it is meant as a number or an array."""

class Dispatcher:
    """Calls the Function that suits its arguments' types, making each one as needed.

    `name` and `parameters` serve to report an array or a number that cannot be passed.
    A subclass defines `_call_with_keywords`; `_call_with_structures`, for arguments of other kinds;
    `_specialize`, which returns a Function and a list of assumptions; and `_still_hold`, which is
    asked if one of those now finds another object.
    """

    def __init__(self, name: str = "", parameters: Sequence[str] = ()) -> None: ...
    def __call__(self, *args: object, **kwargs: object) -> Any: ...

class Output(enum.Enum):
    program = 0
    obj = 1
    shared = 2
    llvm = 4
    header = 5

# The outputs, or None after an error, and the fields of each diagnostic.
_Answer: TypeAlias = tuple[list[bytes] | None, list[tuple[str, str, str, int, int]]]

def transform(source: bytes, name: bytes, pipeline: str, /) -> _Answer: ...
def compile(
    source: bytes, name: bytes, options: bytes, output: Output, remarks: bool, /
) -> _Answer: ...
def describe_toolchain(options: str = "target=native") -> bytes: ...
def load(
    code: bytes,
    libraries: Sequence[bytes],
    only_moves: bool = False,
    defers_faults: bool = False,
    device: str = "",
    device_results: bool = False,
) -> list[Function]: ...
def describe(argument: object, subject: str = "the argument") -> ArgumentType: ...
def xla_handlers() -> dict[str, object]: ...
def offer_to_xla(function: Function, is_output: Sequence[bool], /) -> str | None: ...
def pack_numbers(function: Function, numbers: list[object], /) -> bytes: ...
def set_device_kind(kind: str, /) -> None: ...
def synchronize() -> None:
    """Waits for every launch on every device in use."""
