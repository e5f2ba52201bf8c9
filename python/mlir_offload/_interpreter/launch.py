"""One call of a kernel.

The size of the grid follows from `each` loops and `launch_grid`, which only running the function
reveals. So the first block starts at once, and the grid grows as the threads meet those calls.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._errors import ArgumentError, KernelFault
from .._language import running
from .arrays import Array
from .block import Block
from .outputs import Owned
from .partitions import Ids, Part, Triple, triple, triples
from .places import here
from .thread import Thread


class _Restart(BaseException):
    """What has run so far assumed another grid."""


class Launch:
    def __init__(
        self, body: Callable[[], Any], outputs: Sequence[Array], shape: Triple, sanitize: bool
    ) -> None:
        """`shape` is that of a block, or is empty."""
        self.body, self.outputs, self.sanitize = body, outputs, sanitize
        self.has_block, self.shape = bool(shape), triple(shape)
        self.threads = triples(self.shape)
        self.warned: dict[Any, Any] = {}
        self._needs: dict[Triple, str] = {}
        """The grid that each output and loop needs."""
        self._stated: Triple | None = None
        self._partial = False
        self._revealed: Triple | None = None
        self._owners: dict[tuple[Owned, Part], Ids] = {}

    def run_thread(self, thread: Thread) -> None:
        outer, running.thread = running.thread, thread
        try:
            with np.errstate(all="ignore"):
                result = self.body()
        finally:
            running.thread = outer
        if result is not None:
            raise KernelFault("a kernel cannot return a value; write it to an output")

    def run(self) -> None:
        if not self.has_block:
            return self.run_thread(Thread(self))
        for array in self.outputs:
            if isinstance(array, Owned):
                self._needs[array.partition.grid(self.shape)] = array.label
        before = [array.data.copy() for array in self.outputs]
        while not self._run_blocks():
            for array, data in zip(self.outputs, before, strict=True):
                array.reset(data)
            self._revealed = None
            if 0 in self._grid():
                break

    def _run_blocks(self) -> bool:
        """Returns whether the blocks that ran were the grid's, and knew its size."""
        done: set[Triple] = set()
        waiting: list[Triple] = [(0, 0, 0)]
        try:
            while waiting:
                for block in waiting:
                    Block(self, block).run()
                done.update(waiting)
                waiting = [block for block in triples(self._grid()) if block not in done]
        except _Restart:
            return False
        except KernelFault:
            if 0 not in self._grid():
                raise
        return 0 not in self._grid()

    def _grid(self) -> Triple:
        return self._stated or tuple(map(max, zip(*self._needs or [(1, 1, 1)], strict=True)))

    def reveal_grid(self) -> Triple:
        self._revealed = tuple(max(count, 1) for count in self._grid())
        return self._revealed

    def reach(self, grid: Triple, subject: str) -> None:
        """Notes that a loop needs this grid."""
        if grid not in self._needs:
            self._needs[grid] = subject
            self._check_grid()

    def state_grid(self, grid: Triple, partial: bool) -> None:
        if self._stated is None:
            self._stated, self._partial = grid, partial
            self._check_grid()
        elif grid != self._stated:
            raise here().error(KernelFault, "every thread must give launch_grid() the same grid")

    def _check_grid(self) -> None:
        if self._stated and not self._partial:
            for needed, subject in self._needs.items():
                for axis, has, needs in zip("xyz", self._stated, needed, strict=True):
                    if has < needs and 0 not in needed:
                        message = f"the grid has {has} block(s) along {axis}, but {subject} needs"
                        raise here().error(ArgumentError, f"{message} {needs}")
        grid = self._grid()
        if 0 in (self._stated or ()) or (0 not in grid and self._revealed not in (None, grid)):
            raise _Restart

    def claim(self, array: Owned, part: Part, ids: Ids) -> None:
        """Checks that no other thread has been given this element."""
        if (other := self._owners.setdefault((array, part), ids)) != ids:
            raise here().error(
                KernelFault,
                f"thread {other.thread} of block {other.block} and thread {ids.thread} of block "
                f"{ids.block} both own element {list(part.items)} of {array.label} [one-owner]",
            )
