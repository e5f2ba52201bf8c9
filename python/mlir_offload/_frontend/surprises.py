"""Finds where a kernel is valid, but may not give what Python would with `each` as a plain loop."""

import ast
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from .builder import Builder, Nest
from .ir import Location
from .own_arrays import carried_reads
from .own_variables import carried_uses
from .regions import Region
from .source import Source
from .values import Scalar, Value
from .views import View


class Surprise(NamedTuple):
    location: Location
    message: str


@dataclass(frozen=True)
class Outside:
    """A kernel's note of an update, a store or a print that is outside every `each` loop."""

    location: Location
    what: str
    is_alike: bool
    """Whether every thread does the very same."""


class Gathering:
    """A kernel's note of an `each` loop that leaves values in a thread's variables or arrays."""


LOAD, STORE, COMPARE = "load", "store", "compare"


@dataclass(frozen=True)
class Touch:
    """An access, in a kernel's trace, to an output that any thread may touch."""

    location: Location
    region: Region
    at: tuple[Value, ...]
    kind: str
    """LOAD, STORE, COMPARE for `compare_exchange`, or an atomic kind."""
    loop: View | None
    arms: frozenset[tuple[str, int]] = frozenset()
    """The branches around it on which all threads agree: each condition, and the arm."""

    @property
    def is_own(self) -> bool:
        """Whether the index is the one that `each` yields, which no other thread has."""
        return self.loop is not None and self.loop.is_origin(self.at)

    @property
    def is_update(self) -> bool:
        return self.kind not in (LOAD, STORE, COMPARE)

    @property
    def covers_all(self) -> bool:
        return bool(self.loop and self.is_own and self.loop.space == self.region)


def _progression(b: Builder, index: Value, depth: int = 4) -> tuple[int, int]:
    """A step and a start that give every value of an index. A constant has the step 0."""
    if not isinstance(index, Scalar):
        return 0, int(index)
    op = b.definitions.get(index.name)
    if op and op.name == "arith.constant" and type(op.attribute) is int:
        return 0, op.attribute
    if not op or op.name not in ("arith.addi", "arith.muli") or not depth:
        return 1, 0
    (p, x), (q, y) = (_progression(b, Scalar(name, index.type), depth - 1) for name in op.operands)
    if op.name == "arith.addi":
        return math.gcd(p, q), x + y
    return math.gcd(p * q, p * y, q * x), x * y


def _may_meet(b: Builder, first: Touch, second: Touch) -> bool:
    """Whether two threads may have one element."""
    if first.is_own and second.is_own:
        return False
    if any((condition, 1 - arm) in second.arms for condition, arm in first.arms):
        return False
    for pair in zip(first.at, second.at, strict=True):
        (p, x), (q, y) = (_progression(b, index) for index in pair)
        if (x - y) % step if (step := math.gcd(p, q)) else x != y:
            return False
    return True


def _clash(first: Touch, second: Touch, cooperates: bool) -> str:
    """Why the order of two accesses matters, if they meet, and looks as if it were relied on."""
    name, line, kinds = second.region.label, first.location.line, {first.kind, second.kind}
    if first.is_update and second.is_update and len(kinds) > 1:
        return (
            f"'{name}' is updated by one operation here and by another at line {line}, and "
            "threads do those in any order; use a kernel or an array for each operation"
        )
    if cooperates or kinds == {LOAD} or not (first.loop and second.loop):
        return ""
    # Loops that only store may well have parts of their own, unless one takes the whole.
    overwrites = STORE in kinds and (first.covers_all or second.covers_all)
    if first.loop is not second.loop and (LOAD in kinds or overwrites):
        return (
            f"other threads may not yet have passed line {line}, which also uses '{name}', since "
            "no thread waits at the end of an each loop; use a kernel for each loop"
        )
    return ""


def _touches(trace: list[object], is_given: Callable[[str], bool]) -> Iterator[Touch]:
    for item in trace:
        if isinstance(item, Touch):
            yield item
        elif isinstance(item, Nest):
            condition = item.condition if item.condition and is_given(item.condition) else None
            for arm, inner in enumerate(item.traces):
                for touch in _touches(inner, is_given):
                    arms = touch.arms | {(condition, arm)} if condition else touch.arms
                    yield replace(touch, arms=arms)


def clashes(b: Builder, is_given: Callable[[str], bool], cooperates: bool) -> Iterator[Surprise]:
    """Accesses whose order matters. `is_given` says if a value follows from the arguments."""
    earlier: dict[Hashable, list[Touch]] = {}
    for touch in _touches(b.block.trace, is_given):
        for others in earlier.values():
            if others[0].region != touch.region or not _clash(others[0], touch, cooperates):
                continue
            if other := next((other for other in others if _may_meet(b, other, touch)), None):
                yield Surprise(touch.location, _clash(other, touch, cooperates))
                break
        key = touch.region, touch.kind, touch.loop, touch.covers_all
        earlier.setdefault(key, []).append(touch)


def _carried_variable(source: Source, loops: set[Location]) -> Surprise | None:
    tree, file = source.tree, source.location.file

    def place(node: ast.For | ast.Name) -> Location:
        return Location(file, node.lineno, node.col_offset + 1)

    body = tree.body if isinstance(tree, ast.FunctionDef) else []
    name = next(carried_uses(body, lambda node: place(node) in loops), None)
    if not name:
        return None
    return Surprise(
        place(name),
        f"each thread has its own '{name.id}', so it does not hold here what other iterations of "
        "an each loop gave it; combine their values in a Reduce parameter, and use that in a "
        "second kernel",
    )


def lost_outputs(rebound: dict[str, Location], unwritten: Iterable[str]) -> list[Surprise]:
    """Assignments that look as if they filled an output, which nothing writes."""
    return [
        Surprise(
            rebound[name],
            f"this replaces the name '{name}', and leaves the output as it was; "
            f"to fill it, assign to {name}[...]",
        )
        for name in unwritten
        if name in rebound
    ]


def outside_loops(b: Builder, has_block: bool, cooperates: bool) -> Iterator[Surprise]:
    """Effects that every thread repeats. A kernel `cooperates` if it uses ids, say."""
    threads_differ = cooperates
    for note in b.block.notes:
        threads_differ |= has_block and isinstance(note, Gathering)
        if isinstance(note, Outside) and (note.is_alike or not threads_differ):
            yield Surprise(
                note.location,
                f"{note.what} is outside every each loop, so every thread does it; to do it once, "
                "put it in `for _ in each(1):`",
            )


def carried(
    b: Builder, source: Source, loops: set[Location], has_block: bool
) -> Iterator[Surprise]:
    """Values that would pass between iterations. `loops` are the places of the `each` loops."""
    for read in carried_reads(b.block.trace, accumulates=has_block):
        yield Surprise(
            read.location,
            f"each thread has its own '{read.label}', so it does not hold here what other "
            "iterations of an each loop stored; make it inside the loop, or combine their values "
            "in a Reduce parameter and use that in a second kernel",
        )
    if has_block and (surprise := _carried_variable(source, loops)):
        yield surprise
