"""Memrefs, and the elements that they may reach, for programs.py."""

from collections.abc import Sequence
from dataclasses import dataclass

Shape = tuple[int, ...]
Statics = tuple[int | None, ...]


def spell(number: int | None) -> str:
    return "?" if number is None else str(number)


@dataclass(frozen=True)
class View:
    """A memref value, and what it may reach at run time."""

    name: str
    # One range of the allocation's indices for each dimension.
    cells: tuple[range, ...]
    # The allocations it may be part of.
    roots: frozenset[str]
    # What its type says; None is dynamic. With no layout, the type has the default one.
    sizes: Statics
    layout: tuple[Statics, int | None] | None = None
    # (loop, slot) for a buffer that a loop swaps. The two slots are never the same buffer.
    slot: tuple[str, int] | None = None
    whole: bool = True

    @property
    def shape(self) -> Shape:
        return tuple(map(len, self.cells))

    @property
    def type(self) -> str:
        text = "".join(f"{spell(size)}x" for size in self.sizes) + "i32"
        if self.layout:
            strides, offset = self.layout
            text += f", strided<[{', '.join(map(spell, strides))}], offset: {spell(offset)}>"
        return f"memref<{text}>"

    @property
    def dense(self) -> bool:
        return not self.layout or self.layout[0] == (1,)

    def shares_root(self, other: "View") -> bool:
        if self.slot and other.slot and self.slot[0] == other.slot[0]:
            return self.slot == other.slot
        return bool(self.roots & other.roots)

    def overlaps(self, other: "View") -> bool:
        return self.shares_root(other) and all(
            set(a) & set(b) for a, b in zip(self.cells, other.cells, strict=True)
        )


def names(views: Sequence[View]) -> str:
    return ", ".join(view.name for view in views)


def types(views: Sequence[View]) -> str:
    return ", ".join(view.type for view in views)


def any_layout(rank: int) -> str:
    return f"memref<{'?x' * rank}i32, strided<[{', '.join('?' * rank)}], offset: ?>>"


def make_checksum(rank: int) -> str:
    memref = any_layout(rank)
    lines = [
        f"func.func private @checksum{rank}(%m: {memref}) -> i32 attributes {{no_inline}} {{",
        "  %c0 = arith.constant 0 : index",
        "  %c1 = arith.constant 1 : index",
        "  %s0 = arith.constant 31 : i32",
    ]
    for d in range(rank):
        lines.append(f"  %n{d} = memref.dim %m, %c{d} : {memref}")
        lines.append(
            f"  %r{d} = scf.for %i{d} = %c0 to %n{d} step %c1"
            f" iter_args(%s{d + 1} = %s{d}) -> i32 {{"
        )
    lines.append(f"  %x = memref.load %m[{', '.join(f'%i{d}' for d in range(rank))}] : {memref}")
    lines.append(f"  %scaled = arith.muli %s{rank}, %s0 : i32")
    lines.append(f"  %r{rank} = arith.addi %scaled, %x : i32")
    lines += [f"  scf.yield %r{d} : i32 }}" for d in range(rank, 0, -1)]
    return "\n".join([*lines, "  return %r0 : i32\n}\n"])
