"""The arrays that interpreted code is given. Each checks its accesses."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from .._errors import ArgumentError, Error, KernelFault
from .constants import is_constant_index
from .places import here

_SHAPE_ONLY = np.empty_like, np.zeros_like, np.ones_like, np.full_like
_COMPUTING = "all any argmax argmin astype clip conj conjugate copy dot imag max mean min prod real"
_COMPUTING += " flatten ravel reshape round std sum var"


def subject(label: str, dim: int, rank: int) -> str:
    return f"dimension {dim} of {label}" if rank > 1 else label


def _check_inside(k: int, shape: tuple[int, ...], dim: int, label: str, kind: type[Error]) -> None:
    if not 0 <= k < shape[dim]:
        where = subject(label, dim, len(shape))
        message = f"index {k} is out of bounds for {where}, which has size {shape[dim]}"
        raise here().error(kind, message + " [in-bounds]")


def resolve(
    index: Any, shape: tuple[int, ...], label: str, kind: type[Error] = KernelFault
) -> tuple[Any, ...]:
    """One item for each of the index's. Each int is checked, and counts from the start."""
    items = index if isinstance(index, tuple) else (index,)
    given = sum(item is not ... and item is not None for item in items)
    if given > len(shape):
        raise here().error(kind, f"{label} has {len(shape)} dimension(s), but {given} indices")
    resolved, dim = [], 0
    for position, item in enumerate(items):
        if item is ...:
            dim += len(shape) - given - 1
        elif item is None:
            dim -= 1
        elif isinstance(item, Array | np.ndarray | range):
            item = np.array(item, int) if isinstance(item, range) else np.asarray(_plain(item))
            for k in item.ravel().tolist() if item.dtype != bool else ():
                _check_inside(k, shape, dim, label, kind)
        elif not isinstance(item, slice):
            item, size = operator.index(item), shape[dim]
            if -size <= item < 0 and is_constant_index(position, len(items)):
                item += size
            _check_inside(item, shape, dim, label, kind)
        resolved.append(item)
        dim += 1
    return tuple(resolved)


def _plain(value: Any) -> Any:
    """What NumPy can compute with."""
    if type(value) in (tuple, list):
        return type(value)(map(_plain, value))
    return value.read() if isinstance(value, Array) else value


def _bad_segment(at: tuple[Any, ...], shape: tuple[int, ...], label: str) -> str:
    """The complaint about a slice whose bounds come from arrays, and that NumPy would clip."""
    for item, size in zip(at, shape, strict=False):
        if item is None or item is ...:
            break
        ends = (item.start, item.stop) if isinstance(item, slice) else (None,)
        if all(isinstance(end, np.integer) for end in ends) and not (
            0 <= item.start <= item.stop <= size
        ):
            return f"{item.start}:{item.stop} is not a segment of {label}, which has size {size}"
    return ""


def refuse_write(label: str, kind: type[Error]) -> Error:
    message = f"{label} is an input; to write it, annotate it as Out [no-escape]"
    return here().error(kind, message)


class Array(NDArrayOperatorsMixin):
    """An array in a kernel. This class is an input, and the others derive from it."""

    def __init__(self, data: NDArray[Any], label: str) -> None:
        self.data, self.label = data, label
        self.whole, self._flaw = self, ""

    __hash__ = object.__hash__
    shape = property(lambda self: self.data.shape)
    ndim = property(lambda self: self.data.ndim)
    size = property(lambda self: self.data.size)
    dtype = property(lambda self: self.data.dtype)

    @property
    def T(self) -> Self:
        return self._view(np.transpose)

    @property
    def mT(self) -> Self:
        return self._view(lambda data: data.swapaxes(-1, -2))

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
        value = self.data[at]
        if isinstance(value, np.ndarray) and not any(isinstance(x, np.ndarray) for x in at):
            view = self._view(operator.itemgetter(at))
            view._flaw = self._flaw or _bad_segment(at, self.shape, self.label)
            return view
        self.check(at, "read")
        return value

    def __setitem__(self, index: Any, value: Any) -> None:
        at = resolve(index, self.data.shape, self.label)
        value = _plain(value)
        if flaw := _bad_segment(at, self.shape, self.label):
            raise here().error(KernelFault, flaw + " [in-bounds]")
        self.check(at, "write")
        self.data[at] = value

    def read(self) -> NDArray[Any]:
        """Every element, for an operation on the whole array."""
        if self._flaw:
            raise here().error(KernelFault, self._flaw + " [in-bounds]")
        self.check((...,), "read")
        return self.data.copy()

    def fill(self, value: Any, /) -> None:
        self[...] = value

    def __bool__(self) -> bool:
        return bool(self.read())

    def __getattr__(self, name: str) -> Any:
        if name not in _COMPUTING.split():
            raise AttributeError(f"an array of a kernel has no attribute '{name}'")
        if name in ("real", "imag"):
            return getattr(self.read(), name)
        return lambda *args, **keywords: _call(getattr(np.ndarray, name), (self, *args), keywords)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **keywords: Any) -> Any:
        return _call(getattr(ufunc, method), args, keywords)

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        if function in _SHAPE_ONLY:
            return function(self.data, *args[1:], **keywords)
        return _call(function, args, keywords)

    def reset(self, data: NDArray[Any]) -> None:
        """Undoes what a launch has done so far."""
        self.data[...] = data

    def check(self, at: tuple[Any, ...], access: Access) -> None:
        """Raises if the running thread may not make this access."""
        if access != "read":
            raise refuse_write(self.label, KernelFault)


def _call(function: Any, args: Any, keywords: dict[str, Any]) -> Any:
    """Calls one of NumPy's functions, with each access checked."""
    out = keywords.get("out")
    out = out[0] if isinstance(out, tuple) else out
    keywords = {name: _plain(value) for name, value in keywords.items()}
    result = function(*_plain(args), **keywords)
    if not isinstance(out, Array):
        return result
    out[...] = result
    return out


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


def _is_integers(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype.kind in "iu"


class HostArray(np.ndarray[Any, Any]):
    """An argument of a host function, or an array made from one."""

    label = "an array"

    def __array_finalize__(self, source: Any) -> None:
        if self.base is not None and isinstance(source, HostArray):
            self.label = source.label

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """A reduction gives a number, as it does for NumPy's own class."""
        if isinstance(array, HostArray):
            return array
        return array.view(HostArray) if array.ndim else array[()]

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
            item is ... or isinstance(item, int | np.integer | slice) or _is_integers(item)
            for item in items
        ):
            return index
        return resolve(index, self.shape, self.label, ArgumentError)
