"""The arrays that a kernel may write, and the rule that each enforces."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from .._errors import KernelFault, KernelWarning
from .._language import running
from .arrays import Access, Array, refuse_write
from .partitions import Partition
from .places import Place, here

if TYPE_CHECKING:
    from .thread import Thread


def _thread() -> Thread:
    thread = running.thread
    if thread is None:
        raise here().error(KernelFault, "a kernel's array cannot be used once the kernel has ended")
    return thread


class Output(Array):
    def __init__(self, data: NDArray[Any], label: str) -> None:
        super().__init__(data, label)
        # A view's elements have the numbers that they have in the whole array.
        self.numbers = np.arange(data.size).reshape(data.shape)

    def _view(self, cut: Any) -> Self:
        view = super()._view(cut)
        view.numbers = cut(self.numbers)
        return view

    def elements(self, at: tuple[Any, ...]) -> Iterator[list[int]]:
        """The index in the whole array of each element that `at` selects."""
        for number in np.ravel(self.numbers[at]).tolist():
            index: list[int] = []
            for size in reversed(self.whole.shape):
                number, k = divmod(number, size)
                index.insert(0, k)
            yield index


class Owned(Output):
    """An output of which each thread has a part."""

    whole: Owned

    def __init__(
        self, data: NDArray[Any], label: str, partition: Partition, is_plain: bool
    ) -> None:
        super().__init__(data, label)
        self.partition, self.is_plain = partition, is_plain

    def check(self, at: tuple[Any, ...], access: Access) -> None:
        part = _thread().part_of(self.whole)
        for index in self.elements(at):
            if not part or not all(k in mine for k, mine in zip(index, part.ranges, strict=True)):
                raise here().error(
                    KernelFault,
                    f"this thread {access}s element {index} of {self.label}, but it owns "
                    f"{part or 'nothing'} [one-owner]",
                )


class Updatable(Output):
    """An array of which any thread may update any element."""

    def operand(self, value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray | Array):
            return value.astype(self.dtype)
        return self.dtype.type(value)


class Accumulated(Updatable):
    """A `Reduce` or `Atomic` array. Threads take turns, so a plain update is already atomic."""

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, self.operand(value))

    def check(self, at: tuple[Any, ...], access: Access) -> None:
        thread = _thread()
        if access != "read" and not thread.block and not thread.loop:
            place = here()
            warnings.warn_explicit(
                f"this update of {self.label} is outside any each loop, so the compiled kernel "
                "makes it once for each thread; the interpreter makes it once",
                KernelWarning,
                place.code.co_filename,
                place.line,
                registry=thread.launch.warned,
            )


@dataclass(frozen=True)
class _Touch:
    thread: tuple[int, ...]
    block: tuple[int, ...]
    phase: int
    """The number of barriers that the block had passed."""
    place: Place

    def is_unordered_with(self, other: _Touch) -> bool:
        same_time = self.thread != other.thread and self.phase == other.phase
        return self.block != other.block or same_time


class Watched(Updatable):
    """A shared or `Unsafe` array. If `rule` is not empty, it finds the races."""

    _remark = ", with no barrier between them"

    def __init__(self, data: NDArray[Any], label: str, rule: str, defined: bool = True) -> None:
        super().__init__(data, label)
        self.rule, self.defined = rule, defined
        self.touches: dict[tuple[tuple[int, ...], Access], list[_Touch]] = {}

    def reset(self, data: NDArray[Any]) -> None:
        super().reset(data)
        self.touches.clear()

    def check(self, at: tuple[Any, ...], access: Access) -> None:
        if self.rule:
            touch = _Touch(*_thread().identity(), here())
            for index in self.elements(at):
                self._record(tuple(index), access, touch)

    def _record(self, at: tuple[int, ...], access: Access, touch: _Touch) -> None:
        kinds: tuple[Access, ...] = ("write", "update", "read")
        for kind in kinds:
            if kind == access != "write":
                continue
            for other in self.touches.get((at, kind), ()):
                if touch.is_unordered_with(other):
                    raise touch.place.error(
                        KernelFault,
                        f"thread {touch.thread} {access}s element {list(at)} of {self.label}, "
                        f"which thread {other.thread} {kind}s at {other.place}{self._remark} "
                        f"[{self.rule}]",
                    )
        if not self.defined and access != "write" and (at, "write") not in self.touches:
            message = f"nothing has written element {list(at)} of {self.label} [undefined]"
            raise touch.place.error(KernelFault, message)
        # Threads run in order, so the first touch and the last two threads' stand for them all.
        kept = self.touches.setdefault((at, access), [])
        if kept and (kept[-1].thread, kept[-1].block) == (touch.thread, touch.block):
            kept.pop()
        kept.append(touch)
        del kept[1:-2]


class Inferred(Watched):
    """A plain `Out` array that is not indexed just as the loop is."""

    _remark = ""

    def check(self, at: tuple[Any, ...], access: Access) -> None:
        thread = _thread()
        if access == "update":
            raise here().error(
                KernelFault, f"{self.label} is not an Atomic, Unsafe or shared array"
            )
        if not thread.block:
            thread.need_loop(self)
        super().check(at, access)


class Twin(Inferred):
    """An input that is the very array of a plain output."""

    def __init__(self, output: Inferred, label: str) -> None:
        super().__init__(output.data, label, output.rule)
        self.touches = output.touches

    def check(self, at: tuple[Any, ...], access: Access) -> None:
        if access != "read":
            raise refuse_write(self.label, KernelFault)
        super().check(at, access)
