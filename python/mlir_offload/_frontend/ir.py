"""Ops, blocks and locations. A value is known by its name, and a type by its spelling."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    column: int
    caller: Location | None = None

    def under(self, site: Location) -> Location:
        """This place, in a function that is called from `site`."""
        return replace(self, caller=self.caller.under(site) if self.caller else site)


class Argument(NamedTuple):
    """Of a block. The compiler's messages call it by its `label`, if it has a location."""

    name: str
    type: str
    label: str = ""
    location: Location | None = None


@dataclass(eq=False, slots=True)
class Op:
    name: str
    operands: Sequence[str]
    types: Sequence[str]
    """Those that its syntax shows. For an op with regions, those of its results."""
    attribute: Any
    """Whatever else it states: a constant, a predicate, a message, or one of the classes below."""
    location: Location
    results: Sequence[str] = ()
    regions: Sequence[Block] = ()
    serves: str = ""
    """A value without whose use the op is left out."""


@dataclass(eq=False, slots=True)
class Block:
    """The ops of one region. A loop's body may be built several times, and only the last kept."""

    arguments: Sequence[Argument] = ()
    ops: list[Op] = field(default_factory=list)
    trace: list[object] = field(default_factory=list)
    """A kernel's accesses that the warnings concern, in order, and a `Nest` for each nested op."""
    cleanup: list[Op] = field(default_factory=list)
    """The ops that will come last before its terminator."""
    notes: list[object] = field(default_factory=list)
    """What the enclosing function must declare, if this block is kept."""
    pure: bool = True
    """Whether the block could run where the source would skip it."""
    parent: Block | None = None
    guard: str = ""
    """The condition of the branch of which it is one path."""
    known: dict[Hashable, Any] = field(default_factory=dict)
    """What its ops have computed or checked, which the blocks inside it need not repeat."""

    def outwards(self) -> Iterator[Block]:
        """This block, and then those around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def walk(self) -> Iterator[Op]:
        """Its ops and all that they hold, in no particular order."""
        pending = [self]
        while pending:
            for op in pending.pop().ops:
                yield op
                pending += op.regions


def prune(block: Block, used: set[str]) -> None:
    """Drops the ops that serve only unused values, and adds to `used` what the others use."""
    kept = []
    for op in reversed(block.ops):
        if not op.serves or op.serves in used:
            kept.append(op)
            used.update(op.operands)
            for region in op.regions:
                prune(region, used)
    block.ops = kept[::-1]


class KernelAttributes(NamedTuple):
    """Of `offload.kernel`."""

    symbol: str
    aliases: dict[str, str]
    """The types of its regions, by the names under which its ops know them."""
    block: tuple[int, ...]
    buffers: int
    """How many of its body's arguments, at the end, are workgroup buffers."""
    unsafe: bool


class Binding(NamedTuple):
    """`offload.view` has one for each region. The body's arguments are its part, then indices."""

    region_type: str
    indices: int


class Cover(NamedTuple):
    """Of `offload.cover`, whose operands are the extents, x first."""

    subject: str
    whole_blocks: bool


class LaunchAttributes(NamedTuple):
    """Of `offload.launch`, whose operands are the arguments and then the extents of any grid."""

    kernel: str
    partial: bool
    outputs: Sequence[int]
    """The positions of the arguments that it may write."""


class Slicing(NamedTuple):
    """Of `memref.subview`, whose operands are the source, the offsets and the dynamic sizes."""

    sizes: Sequence[int | None]
    steps: Sequence[int]


class Clause(NamedTuple):
    """A host op on whole arrays has a list of these, which take its operands in order."""

    keyword: str
    operands: int = 0
