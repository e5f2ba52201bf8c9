"""Lets a new array of host code take the memory of one that it replaces.

`x = x + dt * v` then works in place. Where the old array is still being read, as in a stencil, a
loop takes turns between it and one spare.
"""

from collections.abc import Collection

from . import arrays, lazy, whole_arrays
from .aliases import Aliases, add_slot, carried, is_loop
from .extents import Extents
from .host import Host
from .ir import Block, Op
from .values import Array, ArrayType


class _Reuse:
    def __init__(self, host: Host, sole: set[str], parameters: Collection[str]) -> None:
        self._host, self._b, self._sole = host, host.b, sole
        # A shared slot may still have the very array that it was given, as one that borrows does.
        self._graph = Aliases(host.b.top, parameters, sole)
        self._extents = Extents(host, self._graph)
        self._types = {
            x: host.passed[edges[0].source].type for x, edges in self._graph.edges.items()
        }
        self._renamed: dict[str, str] = {}

    def run(self) -> None:
        for is_choosy in True, False:
            for name in self._takers():
                chain = self._find(name, self._replaced(name) if is_choosy else None)
                for taker, freed in chain:
                    self._take(taker, freed)
        spares = [(name, freed) for name in self._takers() for freed in self._spare_for(name)]
        for name, freed in spares:
            if name in self._graph.allocs and freed in self._graph.home(name).ops:
                self._alternate(name, freed)
        for op in self._b.top.walk():
            op.operands = [self._final(name) for name in op.operands]

    def _final(self, name: str) -> str:
        return self._final(self._renamed[name]) if name in self._renamed else name

    def _freed(self, block: Block) -> list[Op]:
        return [op for op in block.ops if op.name == "memref.dealloc"]

    def _takers(self) -> list[str]:
        """The arrays that are handed on."""
        graph = self._graph
        return [
            name
            for name in graph.allocs
            if not any(op.name == "memref.dealloc" for op in graph.users[name])
        ]

    def _replaced(self, name: str) -> set[str]:
        """The other values of the variable that takes an array."""
        graph, found = self._graph, set[str]()
        for slot in self._sole:
            if name in (sources := [graph.whole(edge.source) for edge in graph.edges[slot]]):
                found.update(sources, graph.names(slot))
        return found

    def _type_of(self, owner: str) -> ArrayType:
        if owner in self._host.made:
            return self._host.made[owner].array.type
        return self._types[self._graph.slots[owner]]

    def _suits(self, name: str, freed: Op) -> bool:
        made, graph, old = self._host.made[name], self._graph, freed.operands[0]
        to, other = made.array.type, self._type_of(old)
        is_alike = (to.element, to.rank) == (other.element, other.rank)
        is_earlier = all(
            graph.order[op] < graph.order[graph.allocs[name]]
            for op in graph.home(name).ops
            if old in op.results
        )
        return is_alike and is_earlier and self._extents.fits(name, old)

    def _operand(self, name: str, old: str) -> Array | None:
        """The old array, if the new one is computed from it, each element from its own."""
        made, graph = self._host.made[name], self._graph
        if not made.launch or getattr(made.value, "is_costly", False):
            return None
        borrowers = graph.borrowers(old)
        leaves = [x for x in whole_arrays.leaves(made.value).values() if x.name in borrowers]
        count = sum(operand in borrowers for operand in made.launch.operands)
        if count != 1 or len(leaves) != 1 or graph.whole(leaves[0].name) != old:
            return None
        with self._host.inserting(Block([], [made.launch]), made.launch):
            overlaps = lazy.overlaps(self._b, lazy.window(self._host, leaves[0]), made.value)
        return None if overlaps else leaves[0]

    def _find(self, name: str, wanted: set[str] | None) -> list[tuple[str, Op]]:
        """Each array with the one whose memory it can take, back to that of a slot."""
        graph, launch = self._graph, self._host.made[name].launch
        for freed in self._freed(graph.home(name)):
            if not self._suits(name, freed):
                continue
            old = freed.operands[0]
            uses = {op for op, _ in graph.uses_after(graph.borrowers(old), graph.allocs[name])}
            if uses and not (uses == {launch} and self._operand(name, old)):
                continue
            if old in graph.allocs and graph.home(old) is graph.home(name):
                if uses and (rest := self._find(old, wanted)):
                    return [(name, freed), *rest]
            elif wanted is None or old in wanted:
                return [(name, freed)]
        return []

    def _become(self, name: str, old: str, to: str) -> None:
        """Puts other memory in the place of an allocation, whose checks are then idle."""
        made, graph = self._host.made[name], self._graph
        op, block = graph.allocs[name], graph.home(name)
        op.name, op.operands, op.types = "memref.cast", [old], [to, op.types[0]]
        block.ops = [each for each in block.ops if each not in made.checks]
        self._renamed |= {checked: size for size, checked in made.sizes if checked != size}
        self._graph = Aliases(graph.top, graph.parameters, graph.owning)

    def _take(self, name: str, freed: Op) -> None:
        made, block = self._host.made[name], self._graph.home(name)
        block.ops.remove(freed)
        if made.launch and (operand := self._operand(name, freed.operands[0])):
            with self._host.inserting(block, made.launch):
                if made.value.recipe:
                    self._host.compute(operand, made.value)
            block.ops.remove(made.launch)
        self._become(name, freed.operands[0], freed.types[0])

    def _spare_for(self, name: str) -> list[Op]:
        """The arrays that a loop's iteration is given and frees, and that could serve the next."""
        graph = self._graph
        if not (graph.nests[name] and is_loop(loop := graph.nests[name][-1][0])):
            return []
        return [
            freed
            for freed in self._freed(graph.home(name))
            if freed.operands[0] in carried(loop) and self._suits(name, freed)
            if self._extents.is_steady(graph.slots[freed.operands[0]])
        ]

    def _alternate(self, name: str, freed: Op) -> None:
        b, host, graph = self._b, self._host, self._graph
        (loop, body), old, to = graph.nests[name][-1], freed.operands[0], freed.types[0]
        first, outer = host.passed[graph.edges[graph.slots[old]][0].source], graph.home(loop)
        with host.inserting(outer, loop):
            spare = host.allocate(arrays.shape_of(b, first), first.type.element, None)
            given = arrays.retype(b, spare, first.type).name
        inside, after = add_slot(loop, to, b.fresh, given, [old])
        body.ops.remove(freed)
        outer.ops.insert(-1, Op("memref.dealloc", [after], [to], None, loop.location))
        self._become(name, inside, to)


def reuse(host: Host, sole: set[str], parameters: Collection[str]) -> None:
    """The `sole` slots own their memory, and never share it."""
    if sole:
        _Reuse(host, sole, parameters).run()
