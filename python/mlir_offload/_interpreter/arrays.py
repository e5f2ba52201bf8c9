"""The arrays that interpreted code is given. Each checks its accesses."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from .._errors import ArgumentError, Error, KernelFault
from .constants import is_constant_index
from .places import here


def subject(label: str, dim: int, rank: int) -> str:
    return f"dimension {dim} of {label}" if rank > 1 else label


def resolve(
    index: Any, shape: tuple[int, ...], label: str, kind: type[Error] = KernelFault
) -> tuple[Any, ...]:
    """One item for each of the index's. Each int is checked, and counts from the start."""
    items = index if isinstance(index, tuple) else (index,)
    given = sum(item is not ... for item in items)
    if given > len(shape):
        raise here().error(kind, f"{label} has {len(shape)} dimension(s), but {given} indices")
    resolved, dim = [], 0
    for position, item in enumerate(items):
        if item is ...:
            dim += len(shape) - given - 1
        elif not isinstance(item, slice):
            item, size = operator.index(item), shape[dim]
            if -size <= item < 0 and is_constant_index(position, len(items)):
                item += size
            if not 0 <= item < size:
                where = subject(label, dim, len(shape))
                message = f"index {item} is out of bounds for {where}, which has size {size}"
                raise here().error(kind, message + " [in-bounds]")
        resolved.append(item)
        dim += 1
    return tuple(resolved)


def refuse_write(label: str, kind: type[Error]) -> Error:
    message = f"{label} is an input; to write it, annotate it as Out [no-escape]"
    return here().error(kind, message)


class Array:
    """An array in a kernel. This class is an input, and the others derive from it."""

    def __init__(self, data: NDArray[Any], label: str) -> None:
        self.data, self.label = data, label

    shape = property(lambda self: self.data.shape)
    ndim = property(lambda self: self.data.ndim)
    size = property(lambda self: self.data.size)
    dtype = property(lambda self: self.data.dtype)

    @property
    def T(self) -> Self:
        return self._view(np.transpose)

    def _view(self, cut: Any) -> Self:
        view = copy.copy(self)
        view.data = cut(self.data)
        return view

    def __len__(self) -> int:
        return len(self.data)

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def __repr__(self) -> str:
        return repr(self.data)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """A copy, so that a debugger can look at any element, and break no rule."""
        return np.array(self.data, dtype)

    def __getitem__(self, index: Any) -> Any:
        at = resolve(index, self.data.shape, self.label)
        if isinstance(value := self.data[at], np.ndarray):
            return self._view(operator.itemgetter(at))
        self.check(at, "read")
        return value

    def __setitem__(self, index: Any, value: Any) -> None:
        at = resolve(index, self.data.shape, self.label)
        self.check(at, "write")
        self.data[at] = value

    def reset(self, data: NDArray[Any]) -> None:
        """Undoes what a launch has done so far."""
        self.data[...] = data

    def check(self, at: tuple[Any, ...], access: Access) -> None:
        """Raises if the running thread may not make this access."""
        if access != "read":
            raise refuse_write(self.label, KernelFault)


Access = Literal["read", "write", "update"]
"""An update is atomic."""


class Bordered(Array):
    """An input with a rule for indices past its edges."""

    def __init__(self, array: Any, rule: str, padding: Any = 0) -> None:
        if isinstance(array, np.ndarray):
            array = Array(array, "the thread's array")
        super().__init__(array.data, array.label)
        self.array, self.rule = array, rule
        self.padding = np.empty((), self.dtype)
        self.padding[()] = padding

    def __getitem__(self, index: Any) -> Any:
        at = [operator.index(k) for k in (index if isinstance(index, tuple) else (index,))]
        if len(at) != self.ndim:
            message = f"{self.label} has {self.ndim} dimension(s), but {len(at)} indices"
            raise here().error(KernelFault, message)
        for dim, (k, size) in enumerate(zip(at, self.shape, strict=True)):
            if 0 <= k < size:
                continue
            if self.rule == "padded":
                return self.padding[()]
            if size:
                at[dim] = k % size if self.rule == "wrapped" else min(max(k, 0), size - 1)
        return self.array[tuple(at)]


class HostArray(np.ndarray[Any, Any]):
    """An argument of a host function, or an array made from one."""

    label = "an array"

    def __array_finalize__(self, source: Any) -> None:
        if self.base is not None and isinstance(source, HostArray):
            self.label = source.label

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(self._checked(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        self._check_writable()
        super().__setitem__(self._checked(index), value)

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def fill(self, value: Any, /) -> None:
        self._check_writable()
        super().fill(value)

    def _check_writable(self) -> None:
        if not self.flags.writeable:
            raise refuse_write(self.label, ArgumentError)

    def _checked(self, index: Any) -> Any:
        items = index if isinstance(index, tuple) else (index,)
        # NumPy's own functions, such as printing, index this class in ways of their own.
        if here().code.co_filename.startswith(np.__path__[0]) or not all(
            item is ... or isinstance(item, int | np.integer | slice) for item in items
        ):
            return index
        return resolve(index, self.shape, self.label, ArgumentError)
