"""A kernel's outputs, and the types that state their strategies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._language import Affine, Combine, Indexed, Stride, Tile
from .affine import affine_map
from .builder import Builder, Mismatch, Refusal
from .signature import ATOMIC, DISJOINT, LINEAR, REDUCE, UNSAFE, Parameter
from .syntax import listed
from .values import Array, ArrayType


def _extents_text(extents: Sequence[int | None]) -> str:
    return "x".join(str(extent or "*") for extent in extents)


class Partition:
    """How one output is divided among threads."""

    def __init__(
        self,
        b: Builder,
        parameter: Parameter,
        array: ArrayType,
        names: Sequence[str],
        inferred: Any,
    ) -> None:
        strategy, self.name, rank = parameter.strategy, parameter.name, array.rank
        self.strategy, self.array = strategy, array
        self.is_reduction = strategy == REDUCE or isinstance(strategy, Combine)
        self.is_exclusive = not self.is_reduction and strategy not in (ATOMIC, UNSAFE)
        self.extents: tuple[int | None, ...] = (1,) * rank
        """Of a thread's part. None is a whole dimension."""
        self.combiner = ""
        """The attribute of a reduction, once an update has shown it."""
        self.is_plain = strategy == LINEAR
        self.is_proved = self.is_plain and inferred == DISJOINT
        if self.is_proved:
            strategy, self.is_exclusive = DISJOINT, False
        elif self.is_plain and inferred:
            strategy = self.strategy = Tile(*inferred)
        elif self.is_plain and rank > 3:
            strategy = self.strategy = Tile(*[None] * (rank - 3), 1, 1, 1)
        match strategy:
            case Tile():
                self.extents, rank = strategy.extents, len(strategy.extents)
                pitch = f", pitch = {_extents_text(strategy.pitch)}" if strategy.pitch else ""
                self._attribute = f"offload.tile<{_extents_text(strategy.extents)}{pitch}>"
            case Stride():
                rank = len(strategy.strides)
                self._attribute = f"offload.stride<{listed(strategy.strides)}>"
            case Affine():
                text, rank = affine_map(strategy.index, b.assumptions)
                self._attribute = f"offload.affine<{text}>"
            case Indexed(places):
                if places not in names:
                    raise Refusal(f"Indexed names '{places}', which is not a parameter")
                rank = 1
                self._attribute = f"offload.indexed<list = {names.index(places)}>"
            case _:
                self._attribute = str(strategy)
        if rank != array.rank:
            raise Mismatch(f"argument '{self.name}' must have rank {rank}, not {array.rank}")
        self.divided = [dim for dim, extent in enumerate(self.extents) if extent]

    @property
    def yields_ids(self) -> bool:
        """Whether `each` yields a thread's own ids for it, as it does for a shape."""
        if isinstance(self.strategy, Tile):
            return not self.strategy.pitch and set(self.extents) <= {1, None}
        return self.strategy == LINEAR

    @property
    def mlir(self) -> str:
        attribute = self.combiner if self.is_reduction else self._attribute
        return f"!offload.region<{self.array.contents(self.array.element.mlir)}, #{attribute}>"

    @property
    def part(self) -> ArrayType:
        """The type of what a view binds."""
        if isinstance(self.strategy, Tile):
            shape = tuple(1 if extent == 1 else None for extent in self.extents)
            return replace(self.array, shape=shape, strides=self.array.known_strides)
        if self.is_exclusive:
            return ArrayType(self.array.element, ())
        return replace(self.array, strides=None) if self.is_reduction else self.array


@dataclass(frozen=True)
class Region(Array):
    """An output parameter. Its type is written through an alias, which is defined last."""

    alias: str = ""
    partition: Partition = field(kw_only=True)
