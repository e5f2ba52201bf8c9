"""Global arrays and long tuples, which become constants of the module."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import arrays, lazy, scalars
from .builder import Builder, Refusal
from .scalars import convert, is_constant
from .target import Target
from .values import (
    MAX_UNROLLED,
    NUMBERS,
    Array,
    ArrayType,
    ScalarType,
    Value,
    checked_dtype,
    type_of,
)

MAX_ELEMENTS = 65_536
PROPERTIES = "shape", "ndim", "size", "dtype", "itemsize", "nbytes", "strides", "flags"
"""Those that do not read the elements."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(lazy.Computed):
    data: NDArray[Any]


def element(b: Builder, data: NDArray[Any], at: lazy.At, label: str) -> Value:
    """The indices have been checked, though host code goes on after that."""
    to = ScalarType(data.dtype)
    if is_constant(*at) and all(0 <= k < n for k, n in zip(at, data.shape, strict=True)):
        return convert(b, data[tuple(at)], to)
    if not data.size:
        return convert(b, 0, to)
    if not b.in_kernel:
        pairs = zip(at, data.shape, strict=True)
        at = [scalars.minimum(b, scalars.maximum(b, k, 0), n - 1) for k, n in pairs]
    held = data.astype(np.uint8) if to.kind == "b" else data
    kind, contents = ArrayType(ScalarType(held.dtype), data.shape), held.tobytes()
    symbol = "table_" + hashlib.sha256(kind.mlir.encode() + contents).hexdigest()[:16]
    name = b.optional("memref.get_global", (), (kind.mlir,), (symbol, contents))
    return convert(b, arrays.load(b, Array(name, kind, label), at), to)


def of(t: Target, data: NDArray[Any], label: str) -> Table:
    def read(at: lazy.At) -> Value:
        if data.size > MAX_ELEMENTS:
            raise Refusal(
                f"the global array '{label}' has more than {MAX_ELEMENTS:,} elements; "
                "pass it as an argument"
            )
        t.b.assumptions.read_contents(data)
        return element(t.b, data, at, label)

    return Table(
        shape=data.shape,
        element=ScalarType(checked_dtype(data.dtype)),
        label=label,
        recipe=(partial(of, data=data, label=label), ()),
        read=read,
        uses=frozenset(),
        made=t.writes.now(),
        is_view=True,
        data=data,
    )


def from_tuple(items: Value) -> NDArray[Any] | None:
    """The items, if they are many constants of one type."""
    kinds = set(map(type, items))
    if len(items) <= MAX_UNROLLED or len(kinds) > 1 or not isinstance(items[0], NUMBERS):
        return None
    try:
        return np.array(items, type_of(items[0]).dtype)
    except OverflowError:
        return None
