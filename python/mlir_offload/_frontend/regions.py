"""A kernel's outputs, and the types that state their strategies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .._language import Affine, Indexed, Stride, Tile
from .affine import affine_map
from .builder import Builder, Mismatch, Refusal
from .signature import ATOMIC, LINEAR, REDUCE, UNSAFE, Parameter
from .syntax import listed
from .values import Array, ArrayType


def _extents_text(extents: Sequence[int | None]) -> str:
    return "x".join(str(extent or "*") for extent in extents)


class Partition:
    """How one output is divided among threads."""

    def __init__(
        self, b: Builder, parameter: Parameter, array: ArrayType, names: Sequence[str]
    ) -> None:
        strategy, self.name, rank = parameter.strategy, parameter.name, array.rank
        self.strategy, self.array = strategy, array
        self.is_exclusive = strategy not in (REDUCE, ATOMIC, UNSAFE)
        self.extents: tuple[int | None, ...] = (1,) * rank
        """Of a thread's part. None is a whole dimension."""
        self.combiner = ""
        """The operation of a reduction, once an update has shown it."""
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
                self._attribute = strategy
        if rank != array.rank:
            raise Mismatch(f"argument '{self.name}' must have rank {rank}, not {array.rank}")
        if strategy == LINEAR and rank > 3:
            raise Mismatch(
                f"argument '{self.name}' has rank {rank}, but threads span at most 3 dimensions; "
                "give each thread the whole of the others with Tile, or reshape the array"
            )
        self.divided = [dim for dim, extent in enumerate(self.extents) if extent]

    @property
    def yields_ids(self) -> bool:
        """Whether `each` yields a thread's own ids for it, as it does for a shape."""
        if isinstance(self.strategy, Tile):
            return not self.strategy.pitch and set(self.extents) <= {1, None}
        return self.strategy == LINEAR

    @property
    def mlir(self) -> str:
        attribute = self._attribute
        if self.strategy == REDUCE:
            attribute += (
                f"<{self.combiner or ('addf' if self.array.element.kind == 'f' else 'addi')}>"
            )
        return f"!offload.region<{self.array.contents(self.array.element.mlir)}, #{attribute}>"

    @property
    def part(self) -> ArrayType:
        """The type of what a view binds."""
        if isinstance(self.strategy, Tile):
            shape = tuple(1 if extent == 1 else None for extent in self.extents)
            return replace(self.array, shape=shape, strides=self.array.known_strides)
        if self.is_exclusive:
            return ArrayType(self.array.element, ())
        return replace(self.array, strides=None) if self.strategy == REDUCE else self.array


@dataclass(frozen=True)
class Region(Array):
    """An output parameter. Its type is written through an alias, which is defined last."""

    alias: str = ""
    partition: Partition = field(kw_only=True)
