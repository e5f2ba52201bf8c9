"""A thread of a kernel. Its methods are the functions of the language."""

from __future__ import annotations

import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .._errors import ArgumentError, KernelFault
from .arrays import Array, Bordered, resolve
from .outputs import Owned, Updatable, Watched
from .partitions import Ids, Part, blocks_for, element, indices, triple
from .places import call_chain, here

if TYPE_CHECKING:
    from .block import Block
    from .launch import Launch

WARP = 32
_LANES: dict[str, Callable[[int, int], int]] = {
    "index": lambda _, lane: lane,
    "xor": operator.xor,
    "up": operator.sub,
    "down": operator.add,
}


@dataclass
class Iteration:
    """One thread's turn in an `each` loop."""

    subject: str
    counts: tuple[int, ...] | None
    position: tuple[int, ...]
    parts: dict[Owned, Part | None] = field(default_factory=dict)


def _shape(space: Any) -> tuple[int, ...]:
    sizes = space if isinstance(space, tuple | list) else (space,)
    return tuple(len(x) if isinstance(x, range) else max(operator.index(x), 0) for x in sizes)


def _sizes(counts: tuple[int, ...]) -> str:
    return f"size {counts[0]}" if len(counts) == 1 else f"shape {counts}"


class Thread:
    """Without a block, one of these stands for all the threads, and makes every iteration."""

    def __init__(self, launch: Launch, block: Block | None = None, number: int = 0) -> None:
        self.launch, self.block, self.number = launch, block, number
        self.ids = Ids(launch.threads[number], block.id) if block else Ids((0, 0, 0), (0, 0, 0))
        self.loop: Iteration | None = None
        self._shared_calls: Counter[object] = Counter()

    def identity(self) -> tuple[tuple[int, ...], tuple[int, ...], int]:
        """The thread, its block, and the number of barriers that they have passed."""
        if self.block:
            return *self.ids, self.block.phase
        position = self.loop.position[::-1] if self.loop else ()
        return position + (0,) * (3 - len(position)), self.ids.block, 0

    def each(self, space: Any) -> Iterator[Any]:
        if self.loop:
            message = "each loops cannot nest; write `for i, j in each(...)`, or use range"
            raise here().error(KernelFault, message)
        subject = space.label if isinstance(space, Array) else "the each loop"
        leads = isinstance(space, Owned) and space.whole is space
        if leads:
            counts = space.partition.counts
        else:
            counts = space.shape if isinstance(space, Array | np.ndarray) else _shape(space)
        if self.block and counts is not None and len(counts) > 3:
            message = f"{subject} has {len(counts)} dimensions; a block's threads span at most 3"
            raise here().error(ArgumentError, message)
        if self.block and counts is not None:
            self.launch.reach(blocks_for(counts, self.launch.shape), subject)
        try:
            for position in self._positions(counts):
                self.loop = Iteration(subject, counts, position)
                pairs = itertools.zip_longest(position, space if type(space) is tuple else [space])
                index = [x[k] if isinstance(x, range) else k for k, x in pairs]
                part = self.part_of(space) if leads else element(index[: len(position)])
                if part:
                    yield part.items[0] if len(part.items) == 1 else part.items
        finally:
            self.loop = None

    def _positions(self, counts: tuple[int, ...] | None) -> Iterator[tuple[int, ...]]:
        if counts is None:
            yield ()
        elif not self.block:
            yield from indices(counts)
        else:
            ids = [self.id("global_id", axis) for axis in "xyz"]
            if all(map(operator.lt, ids, triple(counts[::-1]))):
                yield tuple(ids[: len(counts)][::-1])

    def need_loop(self, array: Array) -> Iteration:
        if not self.loop:
            raise here().error(
                KernelFault,
                f"threads would race on {array.label}; use it inside an each loop, or give it "
                "another strategy [one-owner]",
            )
        return self.loop

    def part_of(self, array: Owned) -> Part | None:
        loop = self.need_loop(array)
        if array not in loop.parts:
            counts = array.partition.counts
            # An index that such an output lacks has been reported by now.
            suits_any = array.is_plain and len(counts or ()) == len(loop.counts or ()) > 0
            if counts != loop.counts and not suits_any:
                message = f"{array.label} and {loop.subject} are not divided alike"
                if counts is not None and loop.counts is not None:
                    message = f"{array.label} has {_sizes(counts)}, but {loop.subject} has "
                    message += _sizes(loop.counts)
                raise here().error(ArgumentError, message)
            part = loop.parts[array] = array.partition.part(loop.position, self.ids)
            if part and counts is None:
                self.launch.claim(array, part, self.ids)
        return loop.parts[array]

    def border(self, rule: str, array: Any, padding: Any = 0) -> Array:
        if type(array) not in (Array, Watched, np.ndarray):
            raise here().error(KernelFault, f"{rule}() takes an input")
        return Bordered(array, rule, padding)

    def _need_block(self, name: str) -> Block:
        if not self.block:
            message = f"{name}() needs the shape of a block, as in @kernel(block=256)"
            raise here().error(KernelFault, message)
        return self.block

    def id(self, name: str, axis: str) -> int:
        self._need_block(name)
        if axis not in ("x", "y", "z"):
            raise here().error(KernelFault, 'the axis must be "x", "y" or "z"')
        k = "xyz".index(axis)
        if name == "grid_size":
            return self.launch.reveal_grid()[k]
        thread, block, size = self.ids.thread[k], self.ids.block[k], self.launch.shape[k]
        known = {"thread_id": thread, "block_id": block, "block_size": size}
        return known.get(name, block * size + thread)

    def launch_grid(self, blocks: tuple[int, ...], partial: bool) -> None:
        self._need_block("launch_grid")
        self.launch.state_grid(_shape(blocks), partial)

    def shared(self, shape: Any, dtype: Any) -> Array:
        block, chain = self._need_block("shared"), call_chain()
        self._shared_calls[chain] += 1
        key = chain, self._shared_calls[chain]
        if key not in block.arrays:
            # Every bit is set, which is a NaN, so that a use of an undefined element shows.
            data = np.ones(shape, dtype)
            if data.dtype != bool:
                data.reshape(-1).view(np.uint8).fill(0xFF)
            label = f"the shared array of line {here().line}"
            block.arrays[key] = Watched(data, label, "workgroup", not self.launch.sanitize)
        return block.arrays[key]

    def _meet(self, name: str, value: Any = None) -> list[Any]:
        block = self._need_block(name)
        if self.loop:
            raise here().error(
                KernelFault,
                f"every thread of a block must reach {name}(), so it cannot be inside an each "
                "loop [workgroup]",
            )
        return block.meet(self.number, name, value)

    def barrier(self) -> None:
        self._meet("barrier")

    def shuffle(self, value: Any, lane: int, mode: str) -> Any:
        if mode not in _LANES:
            message = 'the mode of a shuffle must be "index", "xor", "up" or "down"'
            raise here().error(KernelFault, message)
        values, mine = self._meet("shuffle", value), self.number % WARP
        theirs = _LANES[mode](mine, operator.index(lane))
        if not 0 <= theirs < WARP:
            return value
        if (source := self.number - mine + theirs) < len(values):
            return values[source]
        if self.launch.sanitize:
            raise here().error(
                KernelFault,
                f"thread {self.ids.thread} shuffles from lane {theirs}, which its block lacks "
                "[workgroup]",
            )
        return value

    def in_subgroup(self, name: str) -> tuple[int, int]:
        """The thread's subgroup, and its lane."""
        self._need_block(name)
        return divmod(self.number, WARP)

    def _neighbours(self, name: str, value: Any, width: int = WARP) -> list[Any]:
        first = self.number - self.number % width
        return self._meet(f"subgroup.{name}", value)[first : first + width]

    def reduce(self, name: str, ufunc: np.ufunc, value: Any, width: int) -> Any:
        if width not in (1, 2, 4, 8, 16, WARP):
            raise here().error(KernelFault, "the width must be a power of two, up to 32")
        values = np.array(self._neighbours(name, value, width))
        result = ufunc.reduce(values, dtype=values.dtype)
        return result if isinstance(value, np.generic) else result.item()

    def vote(self, name: str, test: Any) -> list[bool]:
        return self._neighbours(name, bool(test))

    def update(self, array: Any, index: Any, combine: Callable[[Any, Any], Any], value: Any) -> Any:
        """Stores `combine(old, value)` atomically, and returns the old element."""
        if not isinstance(array, Updatable):
            label = getattr(array, "label", "this")
            raise here().error(KernelFault, f"{label} is not an Atomic, Unsafe or shared array")
        at = resolve(index, array.shape, array.label)
        array.check(at, "update")
        old = array.data[at]
        if combine in (np.fmin, np.fmax) and array.dtype.kind in "iu":
            # Only the winner must fit the dtype. NumPy checks that for a Python int.
            array.data[at] = (min if combine is np.fmin else max)(int(old), int(value))
        else:
            array.data[at] = combine(old, array.operand(value))
        return old
