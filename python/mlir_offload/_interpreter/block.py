"""Runs the threads of one block, one at a time and in order, from each barrier to the next.

Thread 0 runs on the caller's own Python thread. Where it waits, it gives each of the others a turn.
They need Python threads only if that happens, so a kernel that never waits starts none.
"""

from __future__ import annotations

import contextlib
import ctypes
import sys
import threading
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

from .._errors import KernelFault
from .outputs import Watched
from .partitions import Triple
from .places import Place, call_chain, here
from .thread import Thread

if TYPE_CHECKING:
    from .launch import Launch


class _Abandoned(BaseException):
    """Unwinds a waiting thread, once another has failed."""


@dataclass(frozen=True)
class _Wait:
    name: str
    chain: object
    place: Place
    value: Any


class _Worker:
    """A Python thread that runs only while the block's first thread waits for it."""

    def __init__(self, block: Block, number: int) -> None:
        self.wait: _Wait | None = None
        self.error: BaseException | None = None
        self._abandoned = self._has_turn = False
        self._go: SimpleQueue[None] = SimpleQueue()
        self._stopped: SimpleQueue[None] = SimpleQueue()
        # A tool that follows new threads by itself, as coverage does, must be left to do so.
        trace = None if threading.gettrace() else sys.gettrace()
        self._thread = threading.Thread(target=self._main, args=(block, number, trace), daemon=True)
        self._thread.start()

    def _main(self, block: Block, number: int, trace: Any) -> None:
        try:
            self._await_turn()
            if trace:
                sys.settrace(trace)
            block.launch.run_thread(Thread(block.launch, block, number))
        except BaseException as error:
            self.error = error
        self.wait = None
        self._stopped.put(None)

    def _await_turn(self) -> None:
        self._go.get()
        if self._abandoned:
            raise _Abandoned

    def pause(self, wait: _Wait) -> None:
        self.wait = wait
        self._stopped.put(None)
        self._await_turn()

    def take_turn(self) -> _Wait | None:
        """Runs the thread until it waits, or ends."""
        self._has_turn = True
        self._go.put(None)
        while self._has_turn:
            # A wait without a limit would miss a Ctrl-C that came just before it.
            with contextlib.suppress(Empty):
                self._stopped.get(timeout=0.2)
                self._has_turn = False
        if self.error:
            raise self.error
        return self.wait

    def abandon(self) -> None:
        self._abandoned = True
        self._go.put(None)
        if self._has_turn and self._thread.ident:
            # Ctrl-C reaches only the main thread, and this one may be in a loop that never ends.
            ident = ctypes.c_ulong(self._thread.ident)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(_Abandoned))
        # It cannot end while a debugger is reading its input.
        self._thread.join(5)


class Block:
    def __init__(self, launch: Launch, id: Triple) -> None:
        self.launch, self.id = launch, id
        self.phase = 0
        """The number of barriers passed."""
        self.arrays: dict[object, Watched] = {}
        self._workers: dict[int, _Worker] = {}
        self._values: list[Any] = []

    def run(self) -> None:
        try:
            self.launch.run_thread(Thread(self.launch, self, 0))
            for number in range(1, len(self.launch.threads)):
                if number not in self._workers:
                    self.launch.run_thread(Thread(self.launch, self, number))
                elif wait := self._workers[number].take_turn():
                    raise self._diverged(wait, number, 0, None)
        finally:
            for worker in self._workers.values():
                worker.abandon()

    def meet(self, number: int, name: str, value: Any) -> list[Any]:
        """Waits until every thread has made the same call, and returns the value of each."""
        wait = _Wait(name, call_chain(), here(), value)
        if number:
            if number not in self._workers:
                raise self._diverged(wait, number, 0, None)
            self._workers[number].pause(wait)
            return self._values
        values = [value]
        for other in range(1, len(self.launch.threads)):
            if other not in self._workers:
                self._workers[other] = _Worker(self, other)
            theirs = self._workers[other].take_turn()
            if not theirs or theirs.chain != wait.chain:
                raise self._diverged(wait, 0, other, theirs)
            values.append(theirs.value)
        self._values = values
        self.phase += name == "barrier"
        return values

    def _diverged(self, wait: _Wait, number: int, other: int, theirs: _Wait | None) -> KernelFault:
        ids = self.launch.threads
        instead = f"waits in another call, at {theirs.place}" if theirs else "ends without it"
        return wait.place.error(
            KernelFault,
            f"every thread of a block must reach this {wait.name}; thread {ids[number]} of block "
            f"{self.id} does, but thread {ids[other]} {instead} [workgroup]",
        )
