"""Assigns to the elements that arrays of indices select, in host code."""

from collections.abc import Callable, Sequence

from . import flow, folds, lazy, scalars, whole_arrays
from .builder import Refusal
from .flow import Path
from .ir import Block
from .kernels import Kernel
from .launcher import Launcher
from .signature import ATOMIC, UNSAFE
from .target import Target
from .values import BOOL, INT64, Array, Lazy, Value, is_array
from .writes import EVERYTHING

Put = Callable[[Kernel, Value, tuple[Value, ...], Value, Value], object]
"""Takes the output, the element's place in it, the value, and the index's own position."""


def _entries(
    t: Target, shape: tuple[Value, ...], first: int, value: Value, *indices: Value
) -> Lazy:
    """Each element is a place, and the value that it gets. The indices start at `first`."""
    end = first + max(map(lazy.rank_of, indices))
    places = [lazy.of(t, index) for index in indices]
    x = lazy.of(t, value) if is_array(value) else value

    def entry(at: lazy.At) -> Value:
        found = (lazy.read(t, index, at[first:end]) for index in places)
        return (*at[:first], *found, *at[end:]), lazy.read(t, x, at)

    return lazy.computed(t, shape, INT64, entry, (), (_entries, (shape, first, x, *places)))


class Scatter:
    def __init__(
        self, t: Target, launcher: Launcher, array: Array, first: int, indices: Sequence[Value]
    ) -> None:
        self._t, self._launcher, self._array, self._first = t, launcher, array, first
        self._indices = list(map(self._apart, indices))
        self._selected = lazy.gathered(t, array, first, *self._indices)

    def _apart(self, value: Value) -> Value:
        """NumPy reads all of its operands before it writes."""
        t = self._t
        value = t.in_memory(value)
        is_own = isinstance(value, Array) and (value.whole == self._array.whole or t.may_alias())
        return t.allocate(lazy.shape_of(t.b, value), value.type.element, value) if is_own else value

    def _sweep(self, output: Array, value: Value, put: Put) -> None:
        def step(
            kernel: Kernel, outputs: list[Value], shape: Value, at: Value, entry: Value
        ) -> None:
            put(kernel, outputs[0], entry[0], entry[1], folds.flat_index(kernel.b, shape, at))

        entries = _entries(self._t, self._selected.shape, self._first, value, *self._indices)
        strategy = UNSAFE if output.type.element.kind == "c" else ATOMIC
        whole_arrays.sweep(self._t, self._launcher, "scatter", [output], strategy, entries, step)
        self._t.writes.note([EVERYTHING] * (output is self._array))

    def _fitted(self, value: Value) -> Value:
        return lazy.fitted(self._t, self._selected, self._apart(value))[0]

    def update(self, ufunc: str, value: Value) -> None:
        """An index that is repeated counts each time."""
        if self._array.type.element.kind == "c":
            raise Refusal("complex numbers cannot be updated so; keep their parts in two arrays")

        def put(kernel: Kernel, output: Value, place: Value, item: Value, _: Value) -> None:
            update = kernel.accumulator(output)
            assert update
            update(place, ufunc, item)

        self._sweep(self._array, self._fitted(value), put)

    def assign(self, value: Value, is_distinct: bool) -> None:
        """Of the values for an index that is repeated, the last stays."""
        t, array, value = self._t, self._array, self._fitted(value)
        if not is_array(value):
            value = scalars.narrow(t.b, value, array.type.element)
        if is_distinct or not (is_array(value) or array.type.element.kind == "c"):
            return self._sweep(array, value, lambda k, out, at, item, _: k.store(out, at, item))
        last = t.allocate(lazy.shape_of(t.b, array), INT64, None)
        self._sweep(last, 0, lambda k, out, at, item, _: k.store(out, at, item))

        def claim(kernel: Kernel, output: Value, place: Value, _: Value, turn: Value) -> None:
            update = kernel.accumulator(output)
            assert update
            update(place, "maximum", turn)

        def put(kernel: Kernel, output: Value, place: Value, items: Value, turn: Value) -> None:
            b = kernel.b
            is_last = scalars.convert(b, scalars.compare(b, "eq", items[1], turn), BOOL)
            with b.inside(Block(guard=is_last.name)) as block:
                kernel.store(output, place, items[0])
            flow.branch(b, is_last, Path(block, {}), Path(Block(), {}))

        self._sweep(last, 0, claim)
        winners = lazy.gathered(t, last, self._first, *self._indices)
        self._sweep(array, _paired(t, value, winners), put)


def _paired(t: Target, value: Value, other: Lazy) -> Lazy:
    def both(at: lazy.At) -> Value:
        return lazy.read(t, value, at), lazy.read(t, other, at)

    return lazy.computed(t, other.shape, INT64, both, (), (_paired, (value, other)))
