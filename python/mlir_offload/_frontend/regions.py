"""A kernel's outputs: their strategies, and which of their elements a thread may touch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .._language import Affine, Indexed, Stride, Tile
from . import arrays
from .affine import affine_map
from .ir import Builder, Location, Mismatch, Refusal, listed
from .operators import add, subtract
from .signature import ATOMIC, LINEAR, REDUCE, UNSAFE, Parameter
from .values import INT, Array, ArrayType, Range, Scalar, Value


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
        self.is_dense = strategy == LINEAR
        """Whether thread k has position k, in each dimension that is divided."""
        match strategy:
            case Tile():
                self.extents, rank = strategy.extents, len(strategy.extents)
                self.is_dense = not strategy.pitch and set(strategy.extents) <= {1, None}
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
    def mlir(self) -> str:
        attribute = self._attribute
        if self.strategy == REDUCE:
            attribute += (
                f"<{self.combiner or ('addf' if self.array.element.kind == 'f' else 'addi')}>"
            )
        return f"!offload.region<{self.array.contents}, #{attribute}>"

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


class View:
    """An `offload.view` of whichever regions its body turns out to use."""

    def __init__(self, b: Builder, space: Value = None) -> None:
        self._b = b
        self.space = space
        """What its `each` loop is over."""
        self.location: Location = b.location
        self.origin: list[Value] = []
        """Where the thread's part starts, in each dimension that is divided."""
        self.parts: dict[Region, Array] = {}
        self._indices: dict[Region, list[Scalar]] = {}

    def bind(self, region: Region) -> Array:
        if region not in self.parts:
            self.parts[region] = Array(self._b.fresh(), region.partition.part, region.label)
        return self.parts[region]

    def lead(self, region: Region) -> list[Scalar]:
        """Takes the thread's position from a region, and returns the indices that are bound."""
        partition = region.partition
        self.bind(region)
        count = region.type.rank + isinstance(partition.strategy, Indexed)
        indices = self._indices[region] = [Scalar(self._b.fresh(), INT) for _ in range(count)]
        self.origin = [indices[dim] for dim in partition.divided]
        return indices

    def describe_part(self, region: Region, indices: list[Scalar]) -> list[Value]:
        """What `each` yields for the leading region."""
        b, items = self._b, list[Value](indices)
        for dim, extent in enumerate(region.partition.extents):
            if extent is None:
                items[dim] = Range(0, arrays.size_of(b, region, dim))
            elif extent > 1:
                size = arrays.size_of(b, self.parts[region], dim)
                items[dim] = Range(indices[dim], add(b, indices[dim], size))
        return items

    def is_origin(self, at: Sequence[Value]) -> bool:
        return bool(at) and all(isinstance(x, Scalar) for x in at) and list(at) == self.origin

    def locate(self, region: Region, at: list[Value]) -> tuple[Array, list[Value]]:
        """Turns an index of an exclusive region into one of the thread's own part."""
        partition = region.partition
        if len(partition.divided) != len(self.origin):
            raise Refusal(
                f"'{region.label}' is divided among threads in {len(partition.divided)} "
                f"dimension(s), but the each loop in {len(self.origin)} [one-owner]"
            )
        local = list(at)
        for dim, first in zip(partition.divided, self.origin, strict=True):
            if partition.extents[dim] != 1:
                local[dim] = subtract(self._b, at[dim], first)
            elif isinstance(at[dim], Scalar) and at[dim] == first:
                local[dim] = 0
            else:
                raise Refusal(
                    f"another thread may own this element of '{region.label}'; index an output "
                    "with the index that each() yields, or give it another strategy [one-owner]"
                )
        return self.bind(region), local if isinstance(partition.strategy, Tile) else []

    @property
    def header(self) -> str:
        bindings = []
        for region, part in self.parts.items():
            is_tiled = any(extent and extent > 1 for extent in region.partition.extents)
            name = self.location.named(region.label + " (a thread's tile)" * is_tiled)
            indices = listed([index.name for index in self._indices.get(region, [])])
            bindings.append(
                f"{part.name} {name} = {region.name}[{indices}] "
                f": {region.alias} as {part.type.mlir}"
            )
        return f"offload.view {listed(bindings)}"
