"""A kernel's outputs: their strategies, and which of their elements a thread may touch."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .._language import Affine, Indexed, Stride, Tile
from . import arrays
from .ir import Builder, Location, Mismatch, Refusal, listed
from .operators import add, subtract
from .signature import ATOMIC, LINEAR, REDUCE, UNSAFE, Parameter
from .values import INT, Array, ArrayType, Range, Scalar, Value


@dataclass(frozen=True)
class _Term:
    """An affine expression, which the function of an `Affine` strategy builds by running."""

    text: str

    def _with(self, op: str, other: object, swap: bool = False) -> _Term:
        if not isinstance(other, int) and not (isinstance(other, _Term) and op in "+-"):
            raise TypeError("an id can only be multiplied or divided by an int")
        if op in ("floordiv", "mod") and isinstance(other, int) and other < 1:
            raise ValueError("an id can only be divided by a positive int")
        first, second = (other, self) if swap else (self, other)
        return _Term(f"({first} {op} {second})")

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        raise TypeError("an id cannot be tested")

    def __eq__(self, other: object) -> bool:
        return bool(self)

    def __add__(self, other: object) -> _Term:
        return self._with("+", other)

    def __sub__(self, other: object) -> _Term:
        return self._with("-", other)

    def __rsub__(self, other: object) -> _Term:
        return self._with("-", other, swap=True)

    def __mul__(self, other: object) -> _Term:
        return self._with("*", other)

    def __floordiv__(self, other: object) -> _Term:
        return self._with("floordiv", other)

    def __mod__(self, other: object) -> _Term:
        return self._with("mod", other)

    def __neg__(self) -> _Term:
        return self * -1

    __radd__ = __add__
    __rmul__ = __mul__


def _affine_map(strategy: Affine) -> tuple[str, int]:
    """The map, and how many results it has."""
    try:
        ids = [_Term(f"d{at}") for at in range(len(inspect.signature(strategy.index).parameters))]
        results = arrays.as_tuple(strategy.index(*ids))
        if len(ids) not in (2, 4, 6) or not all(isinstance(x, _Term | int) for x in results):
            raise TypeError("it must take 2, 4 or 6 ids, and return indices")
    except (TypeError, ValueError) as error:
        raise Refusal(f"the function of Affine is not an affine map: {error}") from None
    return f"({listed(ids)}) -> ({listed(results)})", len(results)


def _extents_text(extents: Sequence[int | None]) -> str:
    return "x".join(str(extent or "*") for extent in extents)


class Partition:
    """How one output is divided among threads."""

    def __init__(self, parameter: Parameter, array: ArrayType, names: Sequence[str]) -> None:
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
                text, rank = _affine_map(strategy)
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

    def __init__(self, b: Builder) -> None:
        self._b = b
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
