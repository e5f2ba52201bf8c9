"""Finds the arrays of a finished host function that are certain to have one shape.

What a check compares is equal from there on, since after a failed check nothing touches an array.
"""

from collections.abc import Hashable, Iterable

from .aliases import Aliases, carried, is_loop
from .host import Host
from .ir import Block, Op

Classes = dict[Hashable, frozenset[Hashable]]
"""For a size, those that are equal to it."""


def _class(known: Classes, size: Hashable) -> frozenset[Hashable]:
    return known.get(size, frozenset([size]))


def _join(known: Classes, sizes: Iterable[Hashable]) -> None:
    joined = frozenset[Hashable]().union(*(_class(known, size) for size in sizes))
    known |= dict.fromkeys(joined, joined)


class Extents:
    def __init__(self, host: Host, graph: Aliases) -> None:
        self._host, self._graph = host, graph
        self._known: dict[str, Classes] = {}
        """What is known where each array is made."""
        self._varying: set[tuple[str, int]] = set()
        """The sizes of slots that a loop may change. Each is taken not to, until it does."""
        count = -1
        while count < (count := len(self._varying)):
            self._visit(graph.top, {})

    def _rank(self, slot: str) -> int:
        return self._host.passed[self._graph.edges[slot][0].source].type.rank

    def _size(self, name: str) -> Hashable:
        b = self._host.b
        return self._extent(*b.sizes[name][:2]) if name in b.sizes else b.identity(name)

    def _extent(self, array: str, dim: int) -> Hashable:
        return self._graph.whole(array), dim

    def _visit(self, block: Block, known: Classes) -> Classes:
        for op in block.ops:
            if op.name == "offload.require":
                test = self._host.b.definitions.get(op.operands[0])
                if test and (test.name, test.attribute) == ("arith.cmpi", "eq"):
                    _join(known, map(self._size, test.operands))
            elif op.name == "memref.alloc":
                name = op.results[0]
                for dim, sizes in enumerate(self._host.made[name].sizes):
                    _join(known, [(name, dim), *map(self._size, sizes)])
                self._known[name] = dict(known)
            elif op.regions:
                self._visit_nested(op, known)
        return known

    def _visit_nested(self, op: Op, known: Classes) -> None:
        graph = self._graph
        slots = [(at, slot) for at, slot in enumerate(op.results) if slot in graph.slots]
        sizes = [(at, slot, dim) for at, slot in slots for dim in range(self._rank(slot))]
        for at, slot, dim in sizes if is_loop(op) else ():
            if (slot, dim) not in self._varying:
                first = self._extent(graph.edges[slot][0].source, dim)
                _join(known, [first, (carried(op)[at], dim), (slot, dim)])
        ends = {region.ops[-1]: self._visit(region, dict(known)) for region in op.regions}
        for _, slot, dim in sizes:
            one, other = (
                _class(ends.get(edge.op, known), self._extent(edge.source, dim))
                for edge in graph.edges[slot]
            )
            if not is_loop(op):
                _join(known, [(slot, dim), *(one & other)])
            elif one.isdisjoint(other):
                self._varying.add((slot, dim))

    def fits(self, made: str, other: str) -> bool:
        """Whether an array of the same rank has the shape with which one is made."""
        dims = range(len(self._host.made[made].sizes))
        return all((other, dim) in _class(self._known[made], (made, dim)) for dim in dims)

    def is_steady(self, slot: str) -> bool:
        return all(slot != varying for varying, _ in self._varying)
