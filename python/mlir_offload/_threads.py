"""Keeps threads from compiling the same thing twice, or too many things at once."""

import os
import sys
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

# A compilation takes some hundreds of megabytes, and gains nothing from waiting for a core.
_MOST_COMPILATIONS = min(4, len(os.sched_getaffinity(0)))


_limits: list[int] = []
"""The recursion limit before each translation that is under way."""


class _Locks:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.compilations = threading.BoundedSemaphore(_MOST_COMPILATIONS)
        self.guard = threading.Lock()
        self.by_key: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()


_locks = _Locks()
# The threads that hold them do not exist in a forked process.
os.register_at_fork(after_in_child=_locks.reset)


@contextmanager
def one_at_a_time(key: Hashable) -> Iterator[None]:
    """Waits until no other thread is working on `key`."""
    with _locks.guard:
        lock = _locks.by_key.setdefault(key, threading.RLock())
    with lock:
        yield


def compiling() -> threading.BoundedSemaphore:
    """To be held while the compiler runs."""
    return _locks.compilations


@contextmanager
def deep_recursion() -> Iterator[None]:
    """For generated code: each `elif` and each term of a sum is a level of the syntax tree."""
    with one_at_a_time(sys):
        _limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_limits[0], 12_000))
    try:
        yield
    finally:
        with one_at_a_time(sys):
            sys.setrecursionlimit(_limits.pop())
