"""The names that kernels are written with.

The compiler knows these functions by identity. Their bodies run only under the interpreter.
"""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol, TypeAlias, TypeVar, cast

import numpy as np

from ._errors import Error

if TYPE_CHECKING:
    import typing_extensions
    from numpy.typing import DTypeLike

    from ._interpreter.thread import Thread

    T_co = typing_extensions.TypeVar("T_co", covariant=True, default=Any)
else:
    T_co = TypeVar("T_co", covariant=True)

T = TypeVar("T")
Axis: TypeAlias = Literal["x", "y", "z"]


class In(Protocol[T_co]):
    """An array that every thread may read, and none may write.

    `In[np.float32]` refuses other dtypes; plain `In` compiles once for each dtype.
    """

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def dtype(self) -> Any: ...
    @property
    def T(self) -> Any: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: Any, /) -> Any: ...


class Out(In[T_co], Protocol[T_co]):
    """An array of which each thread reads and writes its own part.

    Its indices show the part, unless `Annotated` adds `Tile`, `Stride`, `Affine` or `Indexed`.
    """

    def __setitem__(self, index: Any, value: Any, /) -> None: ...


Reduce: TypeAlias = Annotated[Out[T_co], "offload.reduce"]
"""An array into which threads accumulate, with one of `+= *= &= |= ^=`, `min` or `max`."""

Atomic: TypeAlias = Annotated[Out[T_co], "offload.atomic"]
"""An array of which any thread may read, write or update any element, atomically."""

Unsafe: TypeAlias = Annotated[Out[T_co], "offload.unsafe"]
"""An array that any thread may read and write. Only `sanitize=True` finds its races."""


def _sizes(what: str, sizes: Sequence[int | None], least: int) -> tuple[int | None, ...]:
    for size in sizes:
        if size is not None and (type(size) is not int or not least <= size < 2**63):
            raise ValueError(f"{what} takes ints of at least {least}, not {size!r}")
    return tuple(sizes)


@dataclass(frozen=True, init=False)
class Shape:
    """Fixes an array's rank, and each size that is not None: `Annotated[In, Shape(None, 3)]`."""

    sizes: tuple[int | None, ...]

    def __init__(self, *sizes: int | None) -> None:
        object.__setattr__(self, "sizes", _sizes("Shape", sizes, 0))


@dataclass(frozen=True, init=False)
class Tile:
    """Gives each thread a tile. None spans a whole dimension, so `Tile(1, None)` is a row.

    `each` yields an int for an extent of 1, and a `range` for any other. Tiles start `pitch`
    apart, and are smaller at the array's edge.
    """

    extents: tuple[int | None, ...]
    pitch: tuple[int | None, ...] | None

    def __init__(self, *extents: int | None, pitch: Sequence[int | None] | None = None) -> None:
        if not extents or (pitch is not None and len(pitch) != len(extents)):
            raise ValueError("Tile takes one extent, and one pitch or none, for each dimension")
        object.__setattr__(self, "extents", _sizes("Tile", extents, 1))
        object.__setattr__(self, "pitch", None if pitch is None else _sizes("Tile", pitch, 1))


@dataclass(frozen=True, init=False)
class Stride:
    """Gives each thread the element at block id * stride + thread id, in each dimension."""

    strides: tuple[int | None, ...]

    def __init__(self, *strides: int) -> None:
        if not strides or None in strides:
            raise ValueError("Stride takes one int for each dimension")
        object.__setattr__(self, "strides", _sizes("Stride", strides, 1))


@dataclass(frozen=True)
class Affine:
    """Gives each thread the element that `index` computes from its thread ids and block ids.

    `index` takes one to three thread ids, x first, and then as many block ids. It may add and
    subtract them, and use `*`, `//` and `%` with ints: `Affine(lambda t, b: 64 * b + 63 - t)`.
    """

    index: Callable[..., Any]


@dataclass(frozen=True)
class Indexed:
    """Gives thread k the element `places[k]`, where `places` names another parameter.

    `each` yields the element's index, and k. The launch checks that no index repeats.
    """

    places: str


@dataclass(frozen=True)
class Combine:
    """Like `Reduce`, with any associative function: `total[k] = function(total[k], value)`.

    `identity` is the value that leaves any other as it is. If it is a tuple, the function takes
    two tuples and gives one, and each item has an output of its own. Values are combined in the
    order of the loop, unless `commutative`, which is faster.
    """

    function: Callable[[Any, Any], Any]
    identity: Any
    commutative: bool = False


class _Running(threading.local):
    thread: Thread | None = None
    """The kernel's thread that this Python thread is interpreting."""


running = _Running()


def _thread(name: str) -> Thread:
    if running.thread is None:
        raise Error(f"{name}() can only be called in a @kernel, or in a function that one calls")
    return running.thread


def each(space: In | int | range | tuple[int | range, ...], /) -> Iterable[Any]:
    """Shares the indices of an array, a shape or ranges among threads: `for i, j in each(out)`.

    A thread runs the loop's body once, or not at all if it has no part. The loop also decides
    how many threads are launched. With one dimension the index is an int, otherwise a tuple.
    """
    return _thread("each").each(space)


def clamped(array: In[T], /) -> In[T]:
    """The array, where an index past an edge reads the nearest element."""
    return _thread("clamped").border("clamped", array)


def wrapped(array: In[T], /) -> In[T]:
    """The array, where an index past an edge continues from the opposite edge."""
    return _thread("wrapped").border("wrapped", array)


def padded(array: In[T], value: Any = 0, /) -> In[T]:
    """The array, where an index past an edge reads `value`."""
    return _thread("padded").border("padded", array, value)


def launch_grid(x: int, y: int = 1, z: int = 1, *, partial: bool = False) -> None:
    """States how many blocks run the kernel. The host computes that from arguments and shapes.

    The grid must reach every index of each `each` loop, unless `partial` is true.
    """
    _thread("launch_grid").launch_grid((x, y, z), partial)


def thread_id(axis: Axis = "x") -> int:
    """This thread's position in its block."""
    return _thread("thread_id").id("thread_id", axis)


def block_id(axis: Axis = "x") -> int:
    """This block's position in the grid."""
    return _thread("block_id").id("block_id", axis)


def global_id(axis: Axis = "x") -> int:
    """This thread's position in the grid: `block_id() * block_size() + thread_id()`."""
    return _thread("global_id").id("global_id", axis)


def block_size(axis: Axis = "x") -> int:
    """The number of threads in a block, as a constant."""
    return _thread("block_size").id("block_size", axis)


def grid_size(axis: Axis = "x") -> int:
    """The number of blocks in the grid."""
    return _thread("grid_size").id("grid_size", axis)


def shared(shape: int | tuple[int, ...], dtype: DTypeLike) -> Out:
    """An array of constant shape in the block's workgroup memory. It starts undefined."""
    return _thread("shared").shared(shape, dtype)


def barrier() -> None:
    """Waits for the whole block, and shows each thread what the others wrote to shared arrays."""
    _thread("barrier").barrier()


def shuffle(value: T, lane: int, mode: Literal["index", "xor", "up", "down"] = "index") -> T:
    """The `value` of another thread of the subgroup, all of whose threads must call it."""
    return cast(T, _thread("shuffle").shuffle(value, lane, mode))


def lane_id() -> int:
    """This thread's position in its subgroup, which is 32 neighbouring threads of a block."""
    return _thread("lane_id").in_subgroup("lane_id")[1]


def subgroup_id() -> int:
    """The position of this thread's subgroup in its block."""
    return _thread("subgroup_id").in_subgroup("subgroup_id")[0]


class subgroup:
    """Gives every thread of a subgroup one result. All of them must make the call.

    A `width` below 32, a power of two, divides the subgroup into parts with a result each.
    """

    @staticmethod
    def sum(value: T, width: int = 32) -> T:
        """The sum of the values, in their own type."""
        return cast(T, _thread("subgroup.sum").reduce("sum", np.add, value, width))

    @staticmethod
    def min(value: T, width: int = 32) -> T:
        """The least value, ignoring a NaN."""
        return cast(T, _thread("subgroup.min").reduce("min", np.fmin, value, width))

    @staticmethod
    def max(value: T, width: int = 32) -> T:
        """The greatest value, ignoring a NaN."""
        return cast(T, _thread("subgroup.max").reduce("max", np.fmax, value, width))

    @staticmethod
    def any(test: Any) -> bool:
        """Whether the test is true in some thread."""
        return any(_thread("subgroup.any").vote("any", test))

    @staticmethod
    def all(test: Any) -> bool:
        """Whether the test is true in every thread."""
        return all(_thread("subgroup.all").vote("all", test))

    @staticmethod
    def ballot(test: Any) -> np.uint32:
        """A number whose bit k is the test of lane k."""
        votes = _thread("subgroup.ballot").vote("ballot", test)
        return np.uint32(sum(vote << lane for lane, vote in enumerate(votes)))


class atomic:
    """Updates an element of an `Atomic`, `Unsafe` or shared array, and returns its old value."""

    @staticmethod
    def add(array: Out, index: Any, value: Any) -> Any:
        """Adds `value`."""
        return _thread("atomic.add").update(array, index, operator.add, value)

    @staticmethod
    def min(array: Out, index: Any, value: Any) -> Any:
        """Keeps the smaller of the element and `value`, ignoring a NaN."""
        return _thread("atomic.min").update(array, index, np.fmin, value)

    @staticmethod
    def max(array: Out, index: Any, value: Any) -> Any:
        """Keeps the larger of the element and `value`, ignoring a NaN."""
        return _thread("atomic.max").update(array, index, np.fmax, value)

    @staticmethod
    def exchange(array: Out, index: Any, value: Any) -> Any:
        """Stores `value`."""
        return _thread("atomic.exchange").update(array, index, lambda _, new: new, value)

    @staticmethod
    def compare_exchange(array: Out, index: Any, expected: Any, value: Any) -> Any:
        """Stores `value` if the element equals `expected`."""
        return _thread("atomic.compare_exchange").update(
            array, index, lambda old, new: new if old == expected else old, value
        )


def rsqrt(x: Any, /) -> Any:
    """`1 / np.sqrt(x)`, which a GPU computes in one step. Its last bits may differ."""
    return 1 / np.sqrt(x)
