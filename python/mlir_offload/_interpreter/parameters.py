"""What annotations say about a parameter, and the check of an argument against that."""

import sys
import typing
from dataclasses import dataclass
from types import FrameType, FunctionType, NoneType, UnionType
from typing import Annotated, Any

import numpy as np

from .._errors import ArgumentError, ArgumentTypeError
from .._language import (
    Affine,
    Atomic,
    Combine,
    In,
    Indexed,
    Out,
    Reduce,
    Shape,
    Stride,
    Tile,
    Unsafe,
)

REDUCE, ATOMIC, UNSAFE = (typing.get_args(alias)[1] for alias in (Reduce, Atomic, Unsafe))
NUMBERS = bool, int, float, complex, np.bool_, np.number
_KINDS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any = None
    """`In`, `Out`, `np.ndarray`, a type of scalar, or None."""
    dtype: Any = None
    sizes: tuple[int | None, ...] | None = None
    strategy: Any = None

    def fit(self, function: str, value: Any) -> Any:
        """Checks an array, or converts a number."""
        subject = f"{function}() argument '{self.name}'"
        wants_array = self.kind in (In, Out, np.ndarray)
        if isinstance(value, np.ndarray):
            if self.kind and not wants_array:
                raise ArgumentTypeError(f"{subject} must be a number, not an array")
            self._check_array(subject, value)
            return value
        if wants_array:
            raise ArgumentTypeError(f"{subject} must be an array, not {type(value).__name__}")
        return self._convert(subject, value) if self.kind else value

    def _check_array(self, subject: str, array: Any) -> None:
        is_known = array.dtype.kind in _KINDS or array.dtype.names
        if not is_known or (self.dtype and array.dtype != self.dtype):
            wanted = f"dtype {np.dtype(self.dtype)}" if self.dtype else "a dtype of numbers"
            raise ArgumentTypeError(f"{subject} must have {wanted}, not {array.dtype}")
        if self.kind is Out and not array.flags.writeable:
            raise ArgumentError(f"{subject} is an output, but the array is read-only")
        if self.sizes is None:
            return
        if array.ndim != len(self.sizes):
            raise ArgumentTypeError(f"{subject} must have rank {len(self.sizes)}, not {array.ndim}")
        for dim, (size, given) in enumerate(zip(self.sizes, array.shape, strict=True)):
            if size not in (None, given):
                where = f" in dimension {dim}" * (array.ndim > 1)
                raise ArgumentError(f"{subject} must have size {size}{where}, not {given}")

    def _convert(self, subject: str, value: Any) -> Any:
        to = np.dtype(self.kind)
        given = next((x for x in NUMBERS[:4] if isinstance(value, x)), type(value))
        if _KINDS[np.dtype(given).kind] > _KINDS[to.kind]:
            raise ArgumentTypeError(f"{subject} must be {self.kind.__name__}, not {given.__name__}")
        if to.kind in "iu" and not np.iinfo(to).min <= int(value) <= np.iinfo(to).max:
            raise ArgumentError(f"{subject} does not fit in {to}")
        with np.errstate(all="ignore"):
            return self.kind(value)


def _defining_scope(function: FunctionType) -> dict[str, Any]:
    """The variables of the call that is running the `def`, which annotations may name."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if any(constant is function.__code__ for constant in frame.f_code.co_consts):
            return dict(frame.f_locals)
        frame = frame.f_back
    return {}


def read_parameter(function: FunctionType, name: str) -> Parameter:
    annotation = function.__annotations__.get(name)
    if isinstance(annotation, str):
        annotation = eval(annotation, function.__globals__, _defining_scope(function))
    if typing.get_origin(annotation) in (typing.Union, UnionType):
        first, *rest = (x for x in typing.get_args(annotation) if x is not NoneType)
        is_output = typing.get_origin(first) in (Out, Annotated) or first is Out
        annotation = first if is_output and not rest else None
    extras: list[Any] = []
    if typing.get_origin(annotation) is Annotated:
        annotation, *extras = typing.get_args(annotation)
    kind, dtype, sizes, strategy = typing.get_origin(annotation) or annotation, None, None, None
    if kind is In or kind is Out:
        given = (x for x in typing.get_args(annotation) if not isinstance(x, typing.TypeVar))
        dtype = next((x for x in given if x is not Any), None)
    elif not any(kind is x for x in (np.ndarray, *NUMBERS[:4], *np.sctypeDict.values())):
        kind = None
    for extra in extras:
        if isinstance(extra, Shape):
            sizes = extra.sizes
        elif isinstance(extra, Combine):
            strategy = REDUCE
        elif isinstance(extra, Tile | Stride | Affine | Indexed) or (
            isinstance(extra, str) and extra in (REDUCE, ATOMIC, UNSAFE)
        ):
            strategy = extra
    return Parameter(name, kind, dtype, sizes, strategy)
