"""Says which arrays of a finished host function may share memory, and where they are used.

A *slot* is an array that a loop carries or a branch gives, and is known by its result's name. An
*edge* is an operand that fills one.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from .ir import Argument, Block, Op

Nest = tuple[tuple[Op, Block], ...]
"""The ops around a place, outermost first, each with its region that leads there."""

_VIEWS = "memref.subview", "memref.transpose", "memref.collapse_shape"
_NOT_USES = *_VIEWS, "memref.cast", "memref.dim", "memref.dealloc", "scf.condition"


class Edge(NamedTuple):
    op: Op
    at: int
    slot: str

    @property
    def source(self) -> str:
        return self.op.operands[self.at]


def is_loop(op: Op) -> bool:
    return op.name in ("scf.for", "scf.while")


def carried(op: Op) -> list[str]:
    """What a loop's body calls the values that become its results."""
    return [each.name for each in op.regions[-1].arguments[op.name == "scf.for" :]]


def _closure(names: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(names)
    for name in (pending := list(found)):
        pending += (new := set(step(name)) - found)
        found |= new
    return found


def written(op: Op) -> Iterator[str]:
    if op.name == "offload.launch":
        yield from (op.operands[at] for at in op.attribute.outputs)
    elif op.name == "memref.store":
        yield op.operands[1]
    elif op.name.startswith("offload.") and isinstance(op.attribute, list):
        keywords = (keyword for keyword, count in op.attribute for _ in range(count))
        pairs = zip(keywords, op.operands, strict=True)
        yield from (name for keyword, name in pairs if keyword in ("outs", "positions", "count"))


class Aliases:
    def __init__(self, top: Block, parameters: Collection[str], owning: Collection[str]) -> None:
        """The `owning` slots have memory of their own. Any other borrows that of its edges."""
        self.top, self.parameters, self.owning = top, parameters, owning
        self.allocs: dict[str, Op] = {}
        self.views: dict[str, Op] = {}
        self.slots: dict[str, str] = {}
        """For each name of a slot, inside its loop or after it, the slot."""
        self.edges: dict[str, list[Edge]] = defaultdict(list)
        self.users: dict[str, list[Op]] = defaultdict(list)
        self.nests: dict[Op | str, Nest] = defaultdict(tuple)
        self.order: dict[Op, int] = {}
        self._casts: dict[str, str] = {}
        self._derived: dict[str, list[str]] = defaultdict(list)
        self._visit(top, ())
        self._filled: dict[str, list[Edge]] = defaultdict(list)
        for edge in (edge for edges in self.edges.values() for edge in edges):
            self._filled[edge.source].append(edge)

    def _visit(self, block: Block, nest: Nest) -> None:
        self.nests |= {each.name: nest for each in block.arguments}
        for op in block.ops:
            self.order[op] = len(self.order)
            self.nests |= dict.fromkeys((op, *op.results), nest)
            for name in op.operands:
                self.users[name].append(op)
            if op.name == "memref.alloc":
                self.allocs[op.results[0]] = op
            elif op.name == "memref.cast":
                self._add_cast(op.operands[0], op.results[0])
            elif op.name in _VIEWS:
                self.views[op.results[0]] = op
                self._derived[op.operands[0]].append(op.results[0])
            for region in op.regions:
                self._visit(region, (*nest, (op, region)))
            if op.regions:
                self._add_slots(op)

    def _add_cast(self, source: str, name: str) -> None:
        self._casts[name] = source
        self._derived[source].append(name)

    def _add_slots(self, op: Op) -> None:
        for at, (slot, to) in enumerate(zip(op.results, op.types, strict=True)):
            if not to.startswith("memref"):
                continue
            self.slots[slot] = slot
            ends = (region.ops[-1] for region in op.regions)
            self.edges[slot] = [Edge(end, at, slot) for end in ends if end.name == "scf.yield"]
            if is_loop(op):
                self.slots[inside := carried(op)[at]] = slot
                self.edges[slot].insert(0, Edge(op, len(op.operands) - len(op.types) + at, slot))
                if op.name == "scf.while":
                    self._add_cast(inside, op.regions[0].arguments[at].name)

    def home(self, item: Op | str) -> Block:
        return nest[-1][1] if (nest := self.nests[item]) else self.top

    def whole(self, name: str) -> str:
        """The array without its casts."""
        while name in self._casts:
            name = self._casts[name]
        return name

    def names(self, slot: str) -> list[str]:
        first = self.edges[slot][0].op
        return [slot, carried(first)[first.results.index(slot)]] if is_loop(first) else [slot]

    def reached(self, names: Iterable[str], stops: Callable[[Edge], bool]) -> set[str]:
        """The arrays, and those that may be made from them."""

        def step(name: str) -> Iterator[str]:
            yield from self._derived[name]
            for edge in self._filled[name]:
                yield from () if stops(edge) else self.names(edge.slot)

        return _closure(names, step)

    def borrowers(self, name: str) -> set[str]:
        return self.reached([name], lambda edge: edge.slot in self.owning)

    def lenders(self, name: str, stops: Collection[str]) -> set[str]:
        """The array, and those that it may be made from, as far back as the slots in `stops`."""

        def step(name: str) -> Iterable[str]:
            if name in self._casts:
                return [self._casts[name]]
            if name in self.views:
                return self.views[name].operands[:1]
            is_open = name in self.slots and self.slots[name] not in stops
            return (edge.source for edge in self.edges[self.slots[name]]) if is_open else ()

        return _closure([name], step)

    def owners(self, name: str) -> set[str]:
        """Those whose memory it may be, and must be freed."""
        lenders = self.lenders(name, self.owning)
        return {x for x in lenders if x in self.allocs or self.slots.get(x) in self.owning}

    def _is_inside(self, name: str, loop: Op) -> bool:
        return any(op is loop for op, _ in self.nests[name])

    def uses_after(self, names: Collection[str], point: Op) -> Iterator[tuple[Op, str]]:
        """The uses that may find the memory that these arrays have at a point, once it has run."""

        def follows(op: Op, name: str) -> bool:
            lenders = self.lenders(name, self.edges)
            for (outer, one), (other, two) in zip(self.nests[op], self.nests[point], strict=False):
                if outer is not other:
                    break
                if is_loop(outer):
                    is_new = any(x in self.allocs and self._is_inside(x, outer) for x in lenders)
                    if not (is_new or all(self._is_inside(x, outer) for x in names)):
                        return True
                elif one is not two:
                    return False
            return self.order[op] > self.order[point]

        for name in names:
            for op in self.users[name]:
                if op.name not in _NOT_USES and follows(op, name):
                    yield op, name

    def writes_after(self, names: Collection[str], point: Op) -> list[Op]:
        return [op for op, name in self.uses_after(names, point) if name in written(op)]


def add_slot(
    op: Op, to: str, fresh: Callable[[], str], initial: str, yielded: Iterable[str]
) -> tuple[str, str]:
    """Gives a loop or a branch one more result, and returns its names inside and after."""
    inside, result = "", fresh()
    op.results, op.types = [*op.results, result], [*op.types, to]
    values = iter(yielded)
    for region in op.regions:
        end = region.ops[-1]
        if is_loop(op):
            region.arguments = [*region.arguments, Argument(inside := fresh(), to)]
        end.operands = [*end.operands, next(values) if end.name == "scf.yield" else inside]
        end.types = [*end.types, to]
    op.operands = [*op.operands, initial] if is_loop(op) else op.operands
    return inside, result


def remove_slot(op: Op, slot: str) -> None:
    back = op.results.index(slot) - len(op.results)
    lists = [(op, "results"), (op, "types"), *[(op, "operands")] * is_loop(op)]
    holders: list[tuple[object, str]] = [*lists]
    for region in op.regions:
        holders += [(region.ops[-1], "operands"), (region.ops[-1], "types")]
        holders += [(region, "arguments")] * is_loop(op)
    for holder, field in holders:
        items = list(getattr(holder, field))
        del items[back]
        setattr(holder, field, items)
