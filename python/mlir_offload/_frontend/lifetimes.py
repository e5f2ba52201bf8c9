"""Frees the arrays that outlive the loop body or the branch of host code that makes them.

A slot that such an array fills *owns* its memory. Each of its edges then hands over an array that
nothing else will use, or a copy if no statement could tell the difference. Where one could, the
slots concerned are *shared* instead: they pass arrays on as they are, as Python does, and the end
of each block compares addresses to find what it may free.
"""

from collections.abc import Iterator
from functools import cache, partial, reduce

from . import arrays, scalars
from .aliases import Aliases, Edge, add_slot, carried, is_loop, remove_slot, written
from .builder import Refusal
from .host import Host
from .ir import Block, Op
from .launches import WRONG_GUESS
from .reuse import reuse
from .scalars import both, compare, convert, negate
from .target import ALIASED
from .values import BOOL, Array, Scalar, Value


class _Lifetimes:
    def __init__(self, host: Host, parameters: dict[str, Array], may_guess: bool) -> None:
        self._host, self._b, self._may_guess = host, host.b, may_guess
        self._parameters = parameters
        self._owning: set[str] = set()
        self._apart: dict[tuple[str, str], None] = {}
        """The pairs of arguments that are taken not to overlap."""
        self._moves: set[Edge] = set()
        self._flags: dict[str, int] = {}
        """For a shared slot, the position of its flag."""
        self._look()

    def _look(self) -> None:
        self._graph = Aliases(self._b.top, self._parameters, self._owning)

    def run(self) -> None:
        if not any(map(self._escapes, self._edges())):
            return self._separate(set())
        self._drop_unread()
        while found := {slot for edge in self._edges() for slot in self._needed(edge)}:
            self._owning |= found
        groups = [(slots, self._plan(slots)) for slots in self._groups()]
        shared = {slot for slots, copies in groups if copies is None for slot in slots}
        copied = [edge for _, copies in groups for edge in copies or ()]
        copied += filter(self._needs_whole, (e for e in self._edges() if e.slot in shared))
        for edge in copied:
            self._copy(edge)
        self._look()
        self._separate(shared)
        self._moves = {edge for edge in self._edges() if edge.slot in self._owning - shared}
        self._free(self._b.top, [])
        self._share(self._b.top, shared, [])
        reuse(self._host, {e.slot for e in self._moves}, self._parameters)
        self._check_apart()

    def _edges(self) -> list[Edge]:
        return [edge for edges in self._graph.edges.values() for edge in edges]

    def _escapes(self, edge: Edge) -> bool:
        graph = self._graph
        homes = map(graph.home, graph.owners(edge.source))
        return not is_loop(edge.op) and graph.home(edge.op) in homes

    def _needed(self, edge: Edge) -> Iterator[str]:
        """The slots that this edge shows must own their memory too."""
        graph = self._graph
        if edge.slot not in self._owning:
            yield from [edge.slot] * self._escapes(edge)
        elif (slot := graph.slots.get(graph.whole(edge.source))) and slot not in self._owning:
            # Arrays that an inner loop swaps can then be handed on, and need no copy.
            lenders = graph.lenders(slot, self._owning)
            yield from [slot] * lenders.isdisjoint([*self._parameters, *graph.views])

    def _drop_unread(self) -> None:
        graph, passing = self._graph, ("memref.cast", "scf.yield", "scf.condition")
        unread = set()
        for slot in graph.edges:
            names = graph.reached(graph.names(slot), lambda _: False)
            if all(op.name in passing or is_loop(op) for x in names for op in graph.users[x]):
                unread.add(slot)
        for op in graph.order:
            if op.name == "memref.cast" and graph.slots.get(graph.whole(op.results[0])) in unread:
                graph.home(op).ops.remove(op)
            for slot in unread.intersection(op.results):
                remove_slot(op, slot)
        self._look()

    def _groups(self) -> list[set[str]]:
        """The owning slots, in sets that have no memory in common."""
        graph, groups = self._graph, list[set[str]]()
        for edge in (edge for edge in self._edges() if edge.slot in self._owning):
            group = {edge.slot, *(graph.slots.get(x, x) for x in graph.owners(edge.source))}
            group = group.union(*(other for other in groups if other & group))
            groups = [*(other for other in groups if not other & group), group]
        return [group & self._owning for group in groups]

    def _plan(self, slots: set[str]) -> list[Edge] | None:
        """The edges that must copy, or None if one of them may not."""
        graph, copies, given = self._graph, [], set[tuple[Op, str]]()
        for edge in (edge for edge in self._edges() if edge.slot in slots):
            name = graph.whole(edge.source)
            is_free = name in graph.owners(name) and (edge.op, name) not in given
            if is_free and not any(graph.uses_after(graph.borrowers(name), edge.op)):
                given.add((edge.op, name))
            else:
                copies.append(edge)
        return copies if all(map(self._may_copy, copies)) else None

    def _may_copy(self, edge: Edge) -> bool:
        """Whether nothing writes the original or the copy, and then looks at the other."""
        graph, point = self._graph, edge.op
        lenders = graph.lenders(edge.source, ())
        old = graph.reached(lenders - {*graph.slots, *graph.views}, lambda each: each == edge)
        new = graph.reached(graph.names(edge.slot), lambda _: False)
        given = [name for name in self._parameters if name in lenders]

        def shows(names: set[str]) -> bool:
            return any(any(graph.uses_after(new, op)) for op in graph.writes_after(names, point))

        is_kept = given or any(graph.uses_after(old, point))
        is_kept = is_kept or sum(name in old for name in point.operands) > 1
        if shows(old) or (is_kept and graph.writes_after(new, point)):
            return False
        others = [name for name in self._parameters if given and name not in given]
        others = [name for name in others if shows(graph.reached([name], lambda _: False))]
        if self._may_guess:
            self._apart |= {(other, name): None for other in others for name in given}
        return self._may_guess or not others

    def _separate(self, shared: set[str]) -> None:
        """Translates again if a statement may write an array that it reads by another name."""
        graph, plan, sole = self._graph, self._b.plan, self._owning - shared
        known = {*self._parameters, *graph.allocs, *graph.slots}

        @cache
        def origins(name: str) -> set[str]:
            return graph.lenders(name, sole) & known

        def swaps(name: str) -> bool:
            slots = {graph.slots[x] for x in origins(name) if x in graph.slots} - self._owning
            loops = [slot for slot in slots if is_loop(graph.edges[slot][0].op)]
            cycles = (origins(graph.edges[slot][1].source) & {*graph.names(slot)} for slot in loops)
            return bool(loops) and all(cycles)

        def may_meet(one: str, other: str) -> bool:
            # Names that take turns in a loop have the same origins, but never at one time.
            if origins(one).isdisjoint(origins(other)) or (swaps(one) and swaps(other)):
                return False
            p, q = (graph.lenders(name, graph.edges) for name in (one, other))
            return known.isdisjoint(p & q)  # The translation has seen to views of one name.

        sites = {
            (ALIASED, op.location): True
            for op in graph.order
            if (outputs := set(written(op)))
            if any(may_meet(x, y) for x in outputs for y in set(op.operands) - outputs)
        }
        if sites.keys() - plan.revised.keys():
            plan.revise(sites)

    def _check_apart(self) -> None:
        b = self._b
        with self._host.inserting(b.top, b.top.ops[0]):
            for pair in self._apart:
                (p, q), (r, s) = (arrays.reach(b, self._parameters[name]) for name in pair)
                apart = scalars.either(b, compare(b, "lt", q, r), compare(b, "lt", s, p))
                scalars.require(b, apart, WRONG_GUESS)

    def _needs_whole(self, edge: Edge) -> bool:
        """Only a whole array can be freed, so a shared slot takes a copy of a view."""
        graph = self._graph
        views = graph.lenders(edge.source, self._owning) & graph.views.keys()
        if not any(graph.nests[owner] for view in views for owner in graph.owners(view)):
            return False
        if not self._may_copy(edge):
            self._b.location = edge.op.location
            raise Refusal(
                f"'{self._host.passed[edge.source].label}' may be a view of an array that ends "
                "with this statement, and one of the two is written later; take its .copy()"
            )
        return True

    def _copy(self, edge: Edge) -> None:
        b, host, array = self._b, self._host, self._host.passed[edge.source]
        block = self._graph.home(edge.op)
        before = next(op for op in block.ops if op is edge.op or op.name == "memref.dealloc")
        with host.inserting(block, before) as added:
            copy = host.allocate(arrays.shape_of(b, array), array.type.element, array)
            copy = arrays.retype(b, copy, array.type)
        name, host.passed[copy.name] = copy.name, copy
        block.ops[-1:-1] = added.cleanup
        edge.op.operands = [name if k == edge.at else x for k, x in enumerate(edge.op.operands)]

    def _taken(self, op: Op) -> set[str]:
        """The arrays that it hands over, itself or in its branches."""
        graph = self._graph
        return {
            graph.whole(edge.source)
            for edge in self._moves
            if edge.op is op or (not is_loop(op) and op in dict(graph.nests[edge.op]))
        }

    def _free(self, block: Block, owned: list[tuple[str, str]]) -> None:
        """Frees what a block is given, or makes, and does not hand on."""
        slots = {edge.slot for edge in self._moves}
        moved = {self._graph.whole(edge.source) for edge in self._moves}
        for op in list(block.ops):
            if op.name == "memref.dealloc" and op.operands[0] in moved:
                block.ops.remove(op)
            elif op.name == "memref.alloc" and op.results[0] in moved:
                owned = [*owned, (op.results[0], op.types[0])]
            elif op.regions or op.name == "scf.yield":
                taken = self._taken(op)
                inner = [each for each in owned if each[0] in taken]
                own = [at for at, result in enumerate(op.results) if result in slots]
                if is_loop(op):
                    inner = [(carried(op)[at], op.types[at]) for at in own]
                elif inner and len(op.regions) == 1:
                    end = Op("scf.yield", (), (), None, op.location)
                    op.regions = [*op.regions, Block(ops=[end])]
                for region in op.regions:
                    self._free(region, [] if region.ops[-1].name == "scf.condition" else inner)
                owned = [each for each in owned if each[0] not in taken]
                owned += [(op.results[at], op.types[at]) for at in own]
        at = block.ops[-1].location
        block.ops[-1:-1] = [Op("memref.dealloc", [name], [to], None, at) for name, to in owned]

    def _share(self, block: Block, shared: set[str], held: list[tuple[str, str, Value]]) -> None:
        """Gives each shared slot a flag, which says whether whoever has it must free it."""
        b, graph, end = self._b, self._graph, block.ops[-1]
        for op in [op for op in block.ops if op.regions]:
            inner = []
            for at in [at for at, result in enumerate(op.results) if result in shared]:
                with self._host.inserting(block, op):
                    no = convert(b, False, BOOL).name
                inside, after = add_slot(op, BOOL.mlir, b.fresh, no, [no, no])
                self._flags[op.results[at]] = len(op.results) - 1
                held = [*held, (op.results[at], op.types[at], Scalar(after, BOOL))]
                inner += [(carried(op)[at], op.types[at], Scalar(inside, BOOL))] if inside else []
            for region in op.regions:
                self._share(region, shared, [] if region.ops[-1].name == "scf.condition" else inner)
        edges = [edge for edge in self._edges() if edge.op is end and edge.slot in shared]
        given = {name for edge in edges for name in graph.lenders(edge.source, ())}
        for op in [x for x in block.ops if x.name == "memref.dealloc" and x.operands[0] in given]:
            block.ops.remove(op)
            held = [*held, (op.operands[0], op.types[0], True)]
        with self._host.inserting(block, end):
            self._settle(edges, held)

    def _settle(self, edges: list[Edge], held: list[tuple[str, str, Value]]) -> None:
        """The first edge that gives an array answers for it, and one that none gives is freed."""
        b, address = self._b, partial(arrays.address, self._b)
        given = [address(edge.source, edge.op.types[edge.at]) for edge in edges]
        claims: list[list[Value]] = [[] for _ in edges]
        for name, to, flag in held:
            own = address(name, to)
            left = both(b, flag, compare(b, "ne", own, 0))
            for other, claim in zip(given, claims, strict=True):
                claim.append(both(b, left, compare(b, "eq", own, other)))
                left = both(b, left, negate(b, claim[-1]))
            with b.inside(Block()) as freeing:
                b.effect("memref.dealloc", [name], [to])
                b.terminate("scf.yield")
            b.nest("scf.if", [left.name], (), freeing)
        for edge, claim in zip(edges, claims, strict=True):
            flag = convert(b, reduce(partial(scalars.either, b), claim, False), BOOL).name
            at = self._flags[edge.slot]
            edge.op.operands = [flag if k == at else x for k, x in enumerate(edge.op.operands)]


def settle_lifetimes(host: Host, parameters: dict[str, Array], may_guess: bool) -> None:
    """`parameters` has the arguments that are arrays, by name."""
    if host.passed:
        _Lifetimes(host, parameters, may_guess).run()
