"""Structured arrays. Each field is checked as an array of its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Array, resolve


class Fields(Array):
    """A structured array, or one of its elements."""

    def __init__(self, data: NDArray[Any], label: str, fields: dict[str, Array]) -> None:
        super().__init__(data, label)
        self._fields = fields

    def __len__(self) -> int:
        return len(self.data) if self.ndim else len(self._fields)

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dict__.get("_fields", ()) or not isinstance(self.data, np.recarray):
            raise AttributeError(f"{self.__dict__.get('label')} has no attribute '{name}'")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__dict__.get("_fields", ()) and isinstance(self.data, np.recarray):
            self[name] = value
        else:
            super().__setattr__(name, value)

    def _part(self, index: Any) -> Array:
        if isinstance(index, str):
            return self._fields[index]
        if not self.ndim and isinstance(index, int):
            return list(self._fields.values())[index]
        at = resolve(index, self.shape, self.label)
        if (dots := next((k for k, x in enumerate(at) if x is ...), None)) is not None:
            at = *at[:dots], *[slice(None)] * (self.ndim + 1 - len(at)), *at[dots + 1 :]
        fields = {
            name: x._part(at) if isinstance(x, Fields) else x[*at, ...]
            for name, x in self._fields.items()
        }
        data = np.asarray(self.data)[*at, ...].view(type(self.data))
        return Fields(data, self.label, fields)

    def __getitem__(self, index: Any) -> Any:
        part = self._part(index)
        return part if part.ndim or isinstance(part, Fields) else part[()]

    def __setitem__(self, index: Any, value: Any) -> None:
        part = self._part(index)
        if not isinstance(part, Fields):
            part[...] = value
            return
        names = list(part._fields)
        if isinstance(value, Fields):
            value = tuple(value[name] for name in value._fields)
        items = value if isinstance(value, tuple) else (value,) * len(names)
        for name, item in zip(names, items, strict=True):
            part[name] = item

    def reset(self, data: NDArray[Any]) -> None:
        for name, field in self._fields.items():
            field.reset(data[name])


def with_fields(
    data: NDArray[Any], label: str, wrap: Callable[[NDArray[Any], str], Array]
) -> Array:
    """Calls `wrap` for the array, or for each of its fields if it has any."""
    if not data.dtype.names:
        return wrap(np.asarray(data), f"'{label}'")
    fields = {x: with_fields(data[x], f"{label}[{x}]", wrap) for x in data.dtype.names}
    return Fields(data, f"'{label}'", fields)
