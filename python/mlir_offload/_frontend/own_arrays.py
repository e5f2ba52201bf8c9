"""Finds where a thread's own array would, in a plain loop, pass a value between iterations.

An array that is made before an `each` loop may be a table that the loop only reads, or scratch
space that each iteration fills before it reads it. Those mean the same in threads. Where an index
is not a constant, the program gets the benefit of the doubt.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from . import arrays
from .builder import Builder, Nest
from .ir import Location
from .values import Array, Value

Element = tuple[int | None, ...]
"""None stands for an index that is not a constant."""
Written = set[tuple[str, Element | None]]
"""Elements, each with the name of its allocation. None stands for the whole array."""

_LOOPS = "scf.for", "scf.while"


@dataclass(frozen=True)
class Access:
    root: str
    """The name of the allocation."""
    element: Element | None
    """None if the access is to a slice, or through one."""
    writes: bool
    label: str
    location: Location

    @property
    def is_known(self) -> bool:
        return self.element is not None and None not in self.element

    def may_meet(self, other: "Access") -> bool:
        pairs = zip(self.element or (), other.element or (), strict=False)
        return self.root == other.root and all(None in pair or pair[0] == pair[1] for pair in pairs)

    def is_in(self, written: Written) -> bool:
        if self.is_known:
            return bool({(self.root, None), (self.root, self.element)} & written)
        return any(root == self.root for root, _ in written)


class OwnArrays:
    """Puts in the trace each access to an array that was made outside the `each` loops."""

    def __init__(self, b: Builder) -> None:
        self._b = b
        self._roots: dict[str, str] = {}
        self._made: list[Array] = []

    def add(self, array: Array) -> None:
        self._roots[array.name] = array.name
        self._made.append(array)
        self.note(array, ..., writes=True)

    def sliced(self, array: Array, part: Array) -> Array:
        if array.name in self._roots:
            self._roots[part.name] = self._roots[array.name]
        return part

    def note(self, array: Array, index: Value, writes: bool) -> None:
        if array.name in self._roots:
            roots = [self._roots[array.name]]
        else:  # A transpose, or a choice among arrays.
            roots = [made.name for made in self._made if made.owners & array.owners]
            roots = roots if len(roots) == 1 else []
        element = None
        if roots == [array.name] and not arrays.is_slice(index):
            element = tuple(
                int(at) % size if size and isinstance(at, int | np.integer) else None
                for at, size in zip(arrays.as_tuple(index), array.type.shape, strict=False)
            )
        for root in roots:
            self._b.block.trace.append(Access(root, element, writes, array.label, self._b.location))


def writes_of_each(item: object, inside: bool = False) -> Iterator[Access]:
    if isinstance(item, Nest):
        for inner in (inner for trace in item.traces for inner in trace):
            yield from writes_of_each(inner, inside or item.op == "each")
    elif isinstance(item, Access) and item.writes and inside:
        yield item


class _Search:
    def __init__(self, accumulates: bool) -> None:
        self._accumulates = accumulates
        self._left: set[Access] = set()
        """The writes of `each` loops whose values may still be there."""
        self._in_each = False
        self.found: dict[str, Access] = {}

    def walk(self, trace: list[object], written: Written, in_loop: bool = False) -> Written:
        """`written` holds what has been written since an `each` loop last began or ended."""
        written = set(written)
        for item in trace:
            if isinstance(item, Nest):
                written = self._nest(item, written, in_loop)
            elif isinstance(item, Access) and item.writes:
                written.add((item.root, None if in_loop and not item.is_known else item.element))
            elif isinstance(item, Access) and not item.is_in(written):
                counts = self._in_each or not self._accumulates
                if counts and any(map(item.may_meet, self._left)):
                    self.found.setdefault(item.root, item)
        return written

    def _nest(self, nest: Nest, written: Written, in_loop: bool) -> Written:
        if nest.op == "each":
            self._left = {write for write in self._left if not write.is_in(written)}
            if not self._accumulates:
                self._left.update(writes_of_each(nest))
            self._in_each = True
            self.walk(nest.traces[0], set())
            self._in_each = False
            self._left.update(writes_of_each(nest))
            return set()
        if nest.op in _LOOPS:
            if not self._accumulates and (later := set(writes_of_each(nest))):
                self._left |= later
                written = {each for each in written if all(each[0] != w.root for w in later)}
            for trace in nest.traces:
                written = self.walk(trace, written, in_loop=True)
            return written
        ends = [self.walk(trace, written, in_loop) for trace in nest.traces]
        if in_loop:  # As in a loop that collects the elements that pass a test.
            return set.union(*ends)
        return set.intersection(*ends) if len(ends) > 1 else written


def carried_reads(trace: list[object], accumulates: bool) -> list[Access]:
    """For each array, the first read of what an earlier iteration may have left there.

    With `accumulates`, a thread may gather values in a loop and use them outside the loops.
    """
    search = _Search(accumulates)
    search.walk(trace, set())
    return list(search.found.values())
