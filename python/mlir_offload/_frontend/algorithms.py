"""Scans, sorts, compaction, counting and searching, which host code asks of the dialect."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from .. import _algorithms
from .._language import Combine
from . import arrays, combiners, lazy, operators, reductions, scalars, updates
from .builder import Mismatch, Refusal
from .ir import Clause
from .reductions import axes_of, flag
from .scalars import compare, fold
from .target import Target
from .values import (
    FLOAT64,
    INT32,
    INT64,
    NUMPY_BOOL,
    Array,
    Pending,
    ScalarType,
    Value,
    checked_dtype,
    describe,
    is_array,
)
from .writes import EVERYTHING

Clauses = Sequence[tuple[str, Sequence[Array] | bool]]
"""Each keyword with its buffers, or with whether it is there."""


class Algorithms:
    def __init__(
        self, t: Target, symbol: Callable[[str, str], str], fetch: Callable[[Array], Value]
    ) -> None:
        self._t, self._b, self._symbol, self._fetch = t, t.b, symbol, fetch

    def table(self) -> dict[Value, Callable[..., Value]]:
        return {
            _algorithms.scan: self._scan,
            _algorithms.sort: self._sort,
            _algorithms.compact: self._compact,
            np.cumsum: partial(self._cumulative, np.add),
            np.cumprod: partial(self._cumulative, np.multiply),
            np.ufunc.accumulate: self._accumulate,
            np.sort: partial(self._numpy_sort, False),
            np.argsort: partial(self._numpy_sort, True),
            np.flatnonzero: self._flatnonzero,
            np.nonzero: self._nonzero,
            np.extract: self._extract,
            np.bincount: self._bincount,
            np.searchsorted: self._searchsorted,
        }

    def _input(self, value: Value, to: ScalarType | None = None) -> Array:
        if not is_array(value):
            raise Refusal(f"expected an array, not {describe(value)}")
        if to and lazy.element_of(value) != to:
            value = lazy.astype(self._t, value, to)
        if not is_array(value):
            return self._t.allocate((), lazy.element_of(value), value)
        array: Array = self._t.in_memory(value)
        return array

    def _flat(self, value: Value, to: ScalarType | None = None) -> Array:
        t, array = self._t, self._input(value, to)
        if array.type.rank == 1:
            return array
        if not array.type.rank:
            return t.allocate(1, array.type.element, array)
        if array.type.strides is not None:
            array = t.allocate(arrays.shape_of(self._b, array), array.type.element, array)
        return arrays.flattened(self._b, array)

    def _alike(self, given: Sequence[Array]) -> tuple[Value, ...]:
        first, shape = given[0], arrays.shape_of(self._b, given[0])
        for other in given[1:]:
            if other.type.rank != first.type.rank:
                raise Mismatch(f"'{first.label}' and '{other.label}' must have one rank")
            names = f"'{first.label}'", f"'{other.label}'"
            arrays.require_same_shape(self._b, names, shape, arrays.shape_of(self._b, other))
        return shape

    def _emit(self, name: str, clauses: Clauses) -> None:
        present = [(word, () if given is True else given) for word, given in clauses if given]
        buffers = [array for _, given in present for array in given]
        names, types = [x.name for x in buffers], [x.type.mlir for x in buffers]
        self._b.effect(f"offload.{name}", names, types, [Clause(w, len(x)) for w, x in present])

    def _results(
        self,
        inputs: Sequence[Array],
        shape: Sequence[Value],
        types: Sequence[ScalarType],
        write: Callable[[list[Array]], None],
        out: Value,
        several: bool = False,
        in_place: bool = False,
    ) -> Value:
        """Has `write` fill arrays of these types. They are the caller's own where those suit.

        With `in_place`, each may also be the input of the same number.
        """
        b, t = self._b, self._t

        def buffer(number: int, wanted: Value, to: ScalarType) -> Array:
            suits = isinstance(wanted, Array) and wanted.writable and wanted.type.element == to
            if not suits or wanted.type.rank != len(shape) or any(map(lazy.is_one, shape)):
                return t.allocate(shape, to, None)
            others = list(inputs)
            if in_place and wanted.name == inputs[number].name:
                del others[number]
            if t.may_alias() or any(wanted.whole == each.whole for each in others):
                return t.allocate(shape, to, None)
            names = f"'{wanted.label}'", "the result"
            arrays.require_same_shape(b, names, arrays.shape_of(b, wanted), shape)
            return wanted  # type: ignore[no-any-return]

        def run(destinations: Sequence[Value]) -> list[Array]:
            write(buffers := list(map(buffer, range(len(types)), destinations, types)))
            return buffers

        if out is None and not several:
            return Pending(lambda destination: run([destination])[0])
        if out is None:
            return tuple(run([None] * len(types)))
        if len(destinations := arrays.as_tuple(out)) != len(types):
            raise Refusal(f"`out` must be {len(types)} array(s), not {describe(out)}")
        for destination, result in zip(destinations, run(destinations), strict=True):
            reductions.into(t, destination, result)
        return out

    def _along(self, first: Array, axis: Value, segments: Value) -> tuple[list[Array], Clauses]:
        """The offsets of any segments, and the clauses that say which runs are on their own."""
        if axis is None or isinstance(axis, tuple):
            raise Refusal("this takes one axis, as in axis=0")
        (dim,) = axes_of(axis, first.type.rank)
        offsets = [] if segments is None else [self._input(segments)]
        if any(x.type.element not in (INT32, INT64) or x.type.rank != 1 for x in offsets):
            raise Mismatch("`segments` must be an array of int32 or int64, of rank 1")
        if offsets and first.type.rank > 1:
            raise Mismatch(f"with `segments`, '{first.label}' must have rank 1")
        if offsets:
            self._check_ends(offsets[0], first)
        return offsets, [("segments", offsets), (f"axis({dim})", first.type.rank > 1)]

    def _check_ends(self, offsets: Array, x: Array) -> None:
        """The op checks the order of the offsets, but skips the elements that no segment has."""
        b, t = self._b, self._t
        count, length = (arrays.size_of(b, each, 0) for each in (offsets, x))
        message = "the offsets of the segments must rise from 0 to {}"
        t.demand(compare(b, "gt", count, 0), f"{message}, but there are none", length)
        first, last = (scalars.to_index(b, t.load(offsets, at)) for at in (0, -1))
        covers = scalars.both(b, compare(b, "eq", first, 0), compare(b, "eq", last, length))
        t.demand(covers, message + ", not from {} to {}", length, first, last)

    def _combiners(self, combine: Value, types: Sequence[ScalarType]) -> list[str]:
        if isinstance(combine, np.ufunc) and len(types) == 1:
            name = combine.__name__.replace("logical", "bitwise" * (types[0].kind == "b"))
            if not (kind := updates.kind_of(name, types[0])):
                raise Refusal(
                    f"threads cannot scan {types[0]} by {combine.__name__}; "
                    "if it is associative, use scan(x, Combine(function, identity))"
                )
            if types[0].kind != "c":
                return [f"offload.reduce<{kind}>"]
            combine = combiners.of_ufunc(combine, types[0])
        if not isinstance(combine, Combine):
            raise Refusal(f"{describe(combine)} cannot scan this; give Combine(function, identity)")
        pairs = list(zip(combiners.identities(combine, len(types)), types, strict=True))
        symbol = self._symbol("scan", "_combiner")
        function = combiners.define(self._b, combine, symbol, types, range(len(types)))
        self._b.block.notes.append(function)
        return [combiners.attribute(combine, symbol, *pair) for pair in pairs]

    def _scan(
        self,
        x: Value,
        combine: Value = np.add,
        *,
        exclusive: Value = False,
        axis: Value = -1,
        segments: Value = None,
        out: Value = None,
    ) -> Value:
        inputs = [self._input(each) for each in arrays.as_tuple(x)]
        shape, types = self._alike(inputs), [each.type.element for each in inputs]
        how = ", ".join(f"#{each}" for each in self._combiners(combine, types))
        offsets, along = self._along(inputs[0], axis, segments)
        rest = [*along, ("exclusive", flag("exclusive", exclusive))]

        def write(outputs: list[Array]) -> None:
            self._emit("scan", [(f"[{how}]", True), ("ins", inputs), ("outs", outputs), *rest])

        several = isinstance(x, tuple)
        return self._results(inputs + offsets, shape, types, write, out, several, in_place=True)

    def _accumulate(
        self, ufunc: np.ufunc, array: Value, axis: Value = 0, dtype: Value = None, out: Value = None
    ) -> Value:
        dtype = reductions.dtype_for(ufunc, array, dtype, out)
        sample = np.ones(1, lazy.element_of(array).dtype)
        wanted = None if dtype is None else checked_dtype(dtype)
        to = ScalarType(fold(partial(ufunc.accumulate, dtype=wanted), sample).dtype)
        return self._scan(self._input(array, to), ufunc, axis=axis, out=out)

    def _cumulative(
        self, ufunc: np.ufunc, a: Value, axis: Value = None, dtype: Value = None, out: Value = None
    ) -> Value:
        if axis is None:
            a, axis = a if lazy.rank_of(a) == 1 else self._flat(a), 0
        return self._accumulate(ufunc, a, axis, dtype, out)

    def _sort(
        self,
        keys: Value,
        *values: Value,
        descending: Value = False,
        axis: Value = -1,
        segments: Value = None,
        out: Value = None,
    ) -> Value:
        inputs = [self._input(each) for each in (keys, *values)]
        return self._sorted(inputs, False, flag("descending", descending), axis, segments, out)

    def _sorted(
        self,
        inputs: list[Array],
        positions: bool,
        descending: bool,
        axis: Value,
        segments: Value = None,
        out: Value = None,
    ) -> Value:
        shape, kind = self._alike(inputs), inputs[0].type.element.kind
        if kind == "c":
            raise Refusal("complex numbers have no order; sort by their .real or their abs()")
        offsets, along = self._along(inputs[0], axis, segments)
        rest = [*along, ("descending", descending), ("unsigned", kind in "ub")]
        types = [INT64] if positions else [each.type.element for each in inputs]

        def write(outputs: list[Array]) -> None:
            results = "positions" if positions else "outs", outputs
            self._emit("sort", [("ins", inputs), results, *rest])

        return self._results(inputs + offsets, shape, types, write, out, len(types) > 1)

    def _numpy_sort(
        self,
        positions: bool,
        a: Value,
        axis: Value = -1,
        kind: Value = None,
        *,
        stable: Value = None,
    ) -> Value:
        """Every kind of sort is stable here."""
        keys, axis = (self._flat(a), 0) if axis is None else (self._input(a), axis)
        return self._sorted([keys], positions, False, axis)

    def _pack(self, mask: Array, *clauses: tuple[str, Sequence[Array]]) -> Array:
        count = self._t.allocate((), INT64, None)
        self._emit("compact", [("mask", [mask]), ("count", [count]), *clauses])
        return count

    def _compact(self, mask: Value, x: Value, *, out: Value) -> Value:
        if (
            isinstance(x, lazy.Computed)
            and x.positions_from is x.read
            and isinstance(out, Array)
            and (out.writable, out.type.rank, out.type.element) == (True, 1, lazy.element_of(x))
            and out.type.element.dtype in (np.int32, np.int64)
            and (mask := self._input(mask, NUMPY_BOOL)).type.rank == 1
        ):
            shapes = arrays.shape_of(self._b, mask), lazy.shape_of(self._b, x)
            arrays.require_same_shape(self._b, (f"'{mask.label}'", f"'{x.label}'"), *shapes)
            count = self._pack(mask, ("positions", [out]))
            self._t.writes.note([EVERYTHING])
            return self._fetch(count)
        mask, inputs = self._input(mask, NUMPY_BOOL), list(map(self._input, arrays.as_tuple(x)))
        self._alike([mask, *inputs])
        if len(outputs := arrays.as_tuple(out)) != len(inputs):
            raise Refusal(f"`out` must be {len(inputs)} array(s), not {describe(out)}")
        for output, source in zip(outputs, inputs, strict=True):
            if not isinstance(output, Array) or not output.writable:
                raise Refusal(f"`out` cannot be {describe(output)}; annotate an array as Out")
            if (output.type.element, output.type.rank) != (source.type.element, 1):
                raise Mismatch(f"'{output.label}' must have rank 1 and dtype {source.type.element}")
        mask, *inputs = map(self._flat, (mask, *inputs))
        count = self._pack(mask, ("ins", inputs), ("outs", outputs))
        self._t.writes.note([EVERYTHING])
        return self._fetch(count)

    def _selected(self, mask: Array, to: ScalarType) -> Array:
        """An array with room for what a mask selects. The host waits for the count."""
        return self._t.allocate(reductions.METHODS["sum"](self._t, mask), to, None)

    def _extract(self, condition: Value, arr: Value) -> Array:
        mask, source = self._input(condition, NUMPY_BOOL), self._input(arr)
        self._alike([source, mask])
        mask, source = self._flat(mask), self._flat(source)
        result = self._selected(mask, source.type.element)
        self._pack(mask, ("ins", [source]), ("outs", [result]))
        return result

    def _flatnonzero(self, a: Value) -> Array:
        mask = self._flat(a, NUMPY_BOOL)
        result = self._selected(mask, INT64)
        self._pack(mask, ("positions", [result]))
        return result

    def _nonzero(self, a: Value) -> tuple[Value, ...]:
        t, rest, found = self._t, self._flatnonzero(a), list[Value]()
        if not (shape := lazy.shape_of(self._b, a)):
            raise Mismatch("nonzero takes an array of rank 1 or more")
        for size in reversed(shape[1:]):
            found.insert(0, t.kept(reductions.binary(t, ast.Mod, rest, size)))
            rest = reductions.binary(t, ast.FloorDiv, rest, size)
        return t.kept(rest), *found

    def _bincount(self, x: Value, /, weights: Value = None, minlength: Value = 0) -> Value:
        b, t, keys = self._b, self._t, self._input(x)
        if keys.type.rank != 1 or keys.type.element.kind not in "biu":
            raise Mismatch(f"bincount takes integers of rank 1, and '{keys.label}' is not that")
        keys = self._input(keys, INT32) if keys.type.element.kind == "b" else keys
        terms = [] if weights is None else [self._input(weights, FLOAT64)]
        (length,), least = self._alike([keys, *terms]), scalars.to_index(b, minlength, "minlength")
        t.demand(compare(b, "ge", least, 0), "minlength must not be negative")

        def write(outputs: list[Array]) -> None:
            given = ("keys", [keys]), ("weights", terms), ("outs", outputs)
            self._emit("bincount", [*given, ("unsigned", keys.type.element.kind == "u")])

        def run(destination: Array | None) -> Value:
            size, to = least, FLOAT64 if terms else INT64
            sizes = arrays.shape_of(b, destination) if destination else ()
            # A larger key is an error if the result must have this size anyway.
            if [arrays.identity(b, each) for each in sizes] != [arrays.identity(b, least)]:
                top = scalars.to_index(b, t.fold("maximum", lazy.of(t, keys)), "a key")
                needed = scalars.select(b, compare(b, "gt", length, 0), operators.add(b, top, 1), 0)
                size = scalars.maximum(b, least, needed)
            elif destination and not terms and destination.type.element == INT32:
                to = INT32
            return self._results([keys, *terms], (size,), [to], write, None).run(destination)

        return Pending(run)

    def _searchsorted(self, a: Value, v: Value, side: Value = "left") -> Value:
        if not isinstance(side, str) or side not in ("left", "right"):
            raise Refusal('the side must be "left" or "right"')
        to = ScalarType(np.result_type(lazy.element_of(a).dtype, lazy.element_of(v).dtype))
        if lazy.rank_of(a) != 1 or to.kind == "c":
            raise Mismatch("searchsorted looks for real numbers in an array of rank 1")
        edges = self._input(a, to)
        values = self._input(v, to) if is_array(v) else self._t.allocate((), to, v)
        flags = ("right", side == "right"), ("unsigned", to.kind in "ub")

        def write(outputs: list[Array]) -> None:
            given = ("sorted", [edges]), ("ins", [values]), ("outs", outputs)
            self._emit("search_sorted", [*given, *flags])

        result = self._results([edges, values], self._alike([values]), [INT64], write, None)
        return result if values.type.rank else self._fetch(result.run(None))
