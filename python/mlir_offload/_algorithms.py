"""Operations of host functions that NumPy has no name for.

The compiler knows these functions by identity. Their bodies run only as plain Python.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._language import Combine


def _lines(shape: Sequence[int], axis: int, segments: Any) -> Iterator[tuple[Any, ...]]:
    """The index of each run of elements that is treated on its own."""
    axis = range(len(shape))[axis]
    ends = [0, shape[axis]] if segments is None else np.asarray(segments).tolist()
    if ends[:1] != [0] or ends[-1] != shape[axis] or ends != sorted(ends):
        raise IndexError(f"the offsets of the segments must rise from 0 to {shape[axis]}")
    for other in np.ndindex(*shape[:axis], *shape[axis + 1 :]):
        for start, stop in itertools.pairwise(ends):
            yield *other[:axis], slice(start, stop), *other[axis:]


def _arrays(given: Any) -> list[NDArray[Any]]:
    arrays = [np.asarray(x) for x in (given if isinstance(given, tuple) else [given])]
    if len({x.shape for x in arrays}) > 1:
        raise IndexError("the arrays must have one shape")
    return arrays


def _deliver(results: Sequence[NDArray[Any]], out: Any, several: bool) -> Any:
    if out is None:
        return tuple(results) if several else results[0]
    for destination, result in zip(out if several else [out], results, strict=True):
        destination[...] = result
    return out


def _identity(ufunc: np.ufunc, dtype: np.dtype[Any]) -> Any:
    if ufunc.identity is not None:
        return np.array(ufunc.identity).astype(dtype)
    if dtype.kind == "f" and ufunc in (np.fmin, np.fmax):
        return np.nan
    if dtype.kind in "iu":
        limits: tuple[Any, Any] = np.iinfo(dtype).min, np.iinfo(dtype).max
    else:
        limits = (-np.inf, np.inf) if dtype.kind == "f" else (False, True)
    return limits[ufunc in (np.minimum, np.fmin)]


def scan(
    x: Any,
    combine: np.ufunc | Combine = np.add,
    *,
    exclusive: bool = False,
    axis: int = -1,
    segments: Any = None,
    out: Any = None,
) -> Any:
    """Combines each element with all those before it along an axis, and keeps the dtype.

    `x` is a tuple of arrays if `combine` takes tuples. An `exclusive` scan leaves the element
    itself out, and so starts with the identity. `segments` has the offsets at which the scan
    starts anew, from 0 to the length of the axis.
    """
    arrays, several = _arrays(x), isinstance(x, tuple)
    results = [np.empty_like(array) for array in arrays]
    if isinstance(combine, Combine):
        function, identity = combine.function, combine.identity
    else:
        function, identity = combine, _identity(combine, arrays[0].dtype)

    def typed(value: Any) -> Any:
        pairs = zip(arrays, value if several else [value], strict=True)
        items = tuple(array.dtype.type(item) for array, item in pairs)
        return items if several else items[0]

    for line in _lines(arrays[0].shape, axis, segments):
        total = typed(identity)
        for k, items in enumerate(zip(*(array[line] for array in arrays), strict=True)):
            before, item = total, items if several else items[0]
            total = typed(function(total, item)) if k else item
            given = before if exclusive else total
            for result, value in zip(results, given if several else [given], strict=True):
                result[line][k] = value
    return _deliver(results, out, several)


def sort(
    keys: Any,
    *values: Any,
    descending: bool = False,
    axis: int = -1,
    segments: Any = None,
    out: Any = None,
) -> Any:
    """Sorts keys along an axis, and moves the values with them. Ties keep their order.

    With `values`, the result is a tuple. `segments` is as for `scan`.
    """
    arrays = _arrays((keys, *values))
    results = [np.empty_like(array) for array in arrays]
    for line in _lines(arrays[0].shape, axis, segments):
        run = arrays[0][line]
        order = np.argsort(run[::-1] if descending else run, kind="stable")
        order = len(run) - 1 - order[::-1] if descending else order
        for result, array in zip(results, arrays, strict=True):
            result[line] = array[line][order]
    return _deliver(results, out, bool(values))


def compact(mask: Any, x: Any, *, out: Any) -> np.int64:
    """Stores `x[mask]` at the start of `out`, and returns how many elements that is.

    `x` and `out` may be tuples of arrays.
    """
    mask, *arrays = _arrays((mask, *(x if isinstance(x, tuple) else [x])))
    count = np.count_nonzero(mask)
    for destination, array in zip(out if isinstance(out, tuple) else [out], arrays, strict=True):
        if len(destination) < count:
            raise IndexError(f"the mask selects {count} elements, but `out` has {len(destination)}")
        destination[:count] = array[mask != 0]
    return np.int64(count)
