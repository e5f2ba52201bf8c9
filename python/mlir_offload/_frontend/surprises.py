"""Finds where a kernel is valid, but may not give what Python would with `each` as a plain loop."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .ir import Builder, Location
from .own_arrays import carried_reads
from .own_variables import carried_uses
from .regions import Region, View
from .scalars import is_constant
from .source import Source
from .values import Scalar, Value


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


@dataclass(frozen=True)
class Update:
    """A kernel's note of an update of an output."""

    location: Location
    region: Region
    at: tuple[Value, ...]
    kind: str
    """Empty for `compare_exchange`."""
    operand: Value
    owner: View | None
    """The loop whose own index this is, if any."""

    @property
    def is_blind(self) -> bool:
        """Whether it changes the element, whatever that holds. Adding 0 is an atomic read."""
        only_reads = self.kind.startswith("add") and is_constant(self.operand) and not self.operand
        return bool(self.kind) and not only_reads


def _progression(b: Builder, index: Value, depth: int = 4) -> tuple[int, int]:
    """A step and a start that give every value of an index. A constant has the step 0."""
    if not isinstance(index, Scalar):
        return 0, int(index)
    op, operands = b.definition(index.name)
    if op == "arith.constant" and operands[0].lstrip("-").isdigit():
        return 0, int(operands[0])
    if op not in ("arith.addi", "arith.muli") or not depth:
        return 1, 0
    (p, x), (q, y) = (_progression(b, Scalar(name, index.type), depth - 1) for name in operands)
    if op == "arith.addi":
        return math.gcd(p, q), x + y
    return math.gcd(p * q, p * y, q * x), x * y


def _may_meet(b: Builder, first: Update, second: Update) -> bool:
    if first.owner and first.owner is second.owner:
        return False
    for pair in zip(first.at, second.at, strict=True):
        (p, x), (q, y) = (_progression(b, index) for index in pair)
        if (x - y) % step if (step := math.gcd(p, q)) else x != y:
            return False
    return True


def _mixed_updates(b: Builder) -> Iterator[Surprise]:
    earlier: dict[tuple[Region, str], list[Update]] = {}
    for update in (note for note in b.block.notes if isinstance(note, Update) and note.is_blind):
        rivals = (
            other
            for (region, kind), others in earlier.items()
            if region == update.region and kind != update.kind
            for other in others
        )
        if other := next((other for other in rivals if _may_meet(b, update, other)), None):
            yield Surprise(
                update.location,
                f"'{update.region.label}' is updated by one operation here and by another at line "
                f"{other.location.line}, and threads do those in any order; use a kernel or an "
                "array for each operation",
            )
        earlier.setdefault((update.region, update.kind), []).append(update)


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


def find(
    b: Builder, source: Source, loops: set[Location], has_block: bool, cooperates: bool
) -> Iterator[Surprise]:
    """`loops` are the places of the `each` loops. A kernel that `cooperates` uses ids, say."""
    threads_differ = cooperates
    for note in b.block.notes:
        threads_differ |= has_block and isinstance(note, Gathering)
        if isinstance(note, Outside) and (note.is_alike or not threads_differ):
            yield Surprise(
                note.location,
                f"{note.what} is outside every each loop, so every thread does it; to do it once, "
                "put it in `for _ in each(1):`",
            )
    yield from _mixed_updates(b)
    if cooperates:
        return
    for read in carried_reads(b.block.trace, accumulates=has_block):
        yield Surprise(
            read.location,
            f"each thread has its own '{read.label}', so it does not hold here what other "
            "iterations of an each loop stored; make it inside the loop, or combine their values "
            "in a Reduce parameter and use that in a second kernel",
        )
    if has_block and (surprise := _carried_variable(source, loops)):
        yield surprise
