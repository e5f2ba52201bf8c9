"""Which part of an output each thread owns, for each strategy."""

import inspect
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._language import Affine, Indexed, Stride, Tile

Triple = tuple[int, ...]
"""One int for each axis, x first."""


class Ids(NamedTuple):
    thread: Triple
    block: Triple


class Part(NamedTuple):
    ranges: tuple[range, ...]
    """The elements, along each dimension."""
    items: tuple[Any, ...]
    """What `each` yields."""

    def __str__(self) -> str:
        spans = (f"{x.start}" if len(x) == 1 else f"{x.start}:{x.stop}" for x in self.ranges)
        return f"[{', '.join(spans)}]"


def element(index: Sequence[int]) -> Part:
    return Part(tuple(range(k, k + 1) for k in index), tuple(index))


def indices(sizes: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return itertools.product(*map(range, sizes))


def triples(sizes: Triple) -> list[Triple]:
    """Every id below these sizes. x changes fastest."""
    return [index[::-1] for index in indices(sizes[::-1])]


def triple(sizes: Sequence[int], rest: int = 1) -> Triple:
    return (*sizes, rest, rest, rest)[:3]


def blocks_for(counts: Sequence[int], block: Triple) -> Triple:
    """The grid that has a thread for each index below `counts`."""
    return tuple(-(-count // size) for count, size in zip(triple(counts[::-1]), block, strict=True))


class Partition(ABC):
    counts: tuple[int, ...] | None = None
    """The number of parts along each axis, x last. None if the parts go by ids instead."""

    @abstractmethod
    def part(self, position: tuple[int, ...], ids: Ids) -> Part | None:
        """What the thread at this position among `counts`, or with these ids, owns."""

    def grid(self, block: Triple) -> Triple:
        """The grid that reaches every part."""
        assert self.counts is not None
        return blocks_for(self.counts, block)


class Tiles(Partition):
    def __init__(self, shape: tuple[int, ...], tile: Tile | None) -> None:
        self.shape = shape
        self.extents = tile.extents if tile else (1,) * len(shape)
        pitch = (tile and tile.pitch) or self.extents
        self.pitch = [step or extent or 1 for step, extent in zip(pitch, self.extents, strict=True)]
        for step, extent in zip(self.pitch, self.extents, strict=True):
            if extent and step < extent:
                raise ValueError(f"has tiles of {extent} that start {step} apart [one-owner]")
        self.counts = tuple(
            -(-size // step)
            for size, step, extent in zip(shape, self.pitch, self.extents, strict=True)
            if extent
        )

    def part(self, position: tuple[int, ...], ids: Ids) -> Part:
        ranges, along = [], iter(position)
        for size, step, extent in zip(self.shape, self.pitch, self.extents, strict=True):
            start = next(along) * step if extent else 0
            ranges.append(range(start, min(start + (extent or size), size)))
        items = (x.start if n == 1 else x for x, n in zip(ranges, self.extents, strict=True))
        return Part(tuple(ranges), tuple(items))


class Listed(Partition):
    def __init__(self, shape: tuple[int, ...], places: NDArray[Any]) -> None:
        self.places: list[int] = places.tolist()
        self.counts = (len(places),)
        first: dict[int, int] = {}
        for k, place in enumerate(self.places):
            if not 0 <= place < shape[0]:
                raise ValueError(
                    f"has size {shape[0]}, but entry {k} of its list is {place} [in-bounds]"
                )
            if first.setdefault(place, k) != k:
                raise ValueError(
                    f"has element {place} at entries {first[place]} and {k} of its list [one-owner]"
                )

    def part(self, position: tuple[int, ...], ids: Ids) -> Part:
        place = self.places[position[0]]
        return Part((range(place, place + 1),), (place, position[0]))


class ByIds(Partition):
    """A thread owns the element that its ids give, if the array has one there."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape

    @abstractmethod
    def index(self, thread: Sequence[Any], block: Sequence[Any]) -> tuple[Any, ...]: ...

    def part(self, position: tuple[int, ...], ids: Ids) -> Part | None:
        index = self.index(*ids)
        inside = all(0 <= k < size for k, size in zip(index, self.shape, strict=True))
        return element(index) if inside else None


class Strided(ByIds):
    def __init__(self, shape: tuple[int, ...], stride: Stride) -> None:
        super().__init__(shape)
        self.strides = [step or 1 for step in reversed(stride.strides)]

    def index(self, thread: Sequence[Any], block: Sequence[Any]) -> tuple[Any, ...]:
        along = zip(thread, block, self.strides, strict=False)
        return tuple(b * step + t for t, b, step in along)[::-1]

    def grid(self, block: Triple) -> Triple:
        return blocks_for(self.shape, triple(self.strides))


class Mapped(ByIds):
    def __init__(self, shape: tuple[int, ...], affine: Affine) -> None:
        super().__init__(shape)
        self.function = affine.index
        self.axes = len(inspect.signature(affine.index).parameters) // 2

    def index(self, thread: Sequence[Any], block: Sequence[Any]) -> tuple[Any, ...]:
        index = self.function(*thread[: self.axes], *block[: self.axes])
        return tuple(index) if isinstance(index, tuple | list) else (index,)

    def grid(self, block: Triple) -> Triple:
        """Along each axis, up to the last block that reaches a new element."""
        threads, grid = np.array(triples(block)).T, []
        for axis in range(self.axes):
            seen: set[tuple[int, ...]] = set()
            count, b, size = 0, 0, math.prod(self.shape)
            # A map may start far outside the array, but is taken not to come back once it leaves.
            while len(seen) < size and b < (count + max(self.shape) + 2 if seen else 4096):
                index = self.index(list(threads), [b * (k == axis) for k in range(3)])
                columns = np.array(np.broadcast_arrays(threads[0], *index)[1:]).T
                inside = ((columns >= 0) & (columns < self.shape)).all(axis=1)
                b += 1
                if new := set(map(tuple, columns[inside].tolist())) - seen:
                    seen |= new
                    count = b
            grid.append(count)
        return triple(grid)


def make_partition(strategy: Any, shape: tuple[int, ...], arguments: dict[str, Any]) -> Partition:
    """Raises a TypeError or a ValueError whose text follows the array's name."""

    def need_rank(rank: int) -> None:
        if len(shape) != rank:
            raise TypeError(f"must have rank {rank} for its strategy, not {len(shape)}")

    match strategy:
        case Tile(extents=extents):
            need_rank(len(extents))
        case Stride(strides=strides):
            need_rank(len(strides))
            return Strided(shape, strategy)
        case Affine():
            mapped = Mapped(shape, strategy)
            need_rank(len(mapped.index((0, 0, 0), (0, 0, 0))))
            return mapped
        case Indexed(name):
            need_rank(1)
            places = arguments.get(name)
            if getattr(places, "ndim", 0) != 1 or getattr(places, "dtype", 0) not in ("i4", "i8"):
                raise TypeError(f"needs '{name}' to be an input of int32 or int64, of rank 1")
            return Listed(shape, np.asarray(places))
    return Tiles(shape, strategy)
