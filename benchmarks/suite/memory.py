"""Where a run's arrays are: on the CPU, or on a GPU through CuPy."""

import functools
import importlib
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from .baselines import address


def is_array(value: Any) -> bool:
    return hasattr(value, "shape")


def surround(array: Any, xp: ModuleType, sliced: bool) -> Any:
    """A copy. If `sliced`, it has a new first element in each dimension."""
    if not sliced:
        return array.copy()
    whole = xp.zeros(tuple(size + 1 for size in array.shape), array.dtype)
    inside(whole, sliced)[...] = array
    return whole


def inside(whole: Any, sliced: bool) -> Any:
    return whole[whole.ndim * (slice(1, None),)] if sliced and whole.ndim else whole


class Gpu:
    def __init__(self) -> None:
        self.xp = importlib.import_module("cupy")
        self.runtime = self.xp.cuda.runtime
        self.name: str = self.runtime.getDeviceProperties(0)["name"].decode()
        self.architecture = f"sm_{self.xp.cuda.Device(0).compute_capability}"
        self._pinned = np.empty(0, np.uint8)

    def wait(self) -> None:
        self.runtime.deviceSynchronize()

    def copy(self, to: Any, source: Any) -> None:
        self.runtime.memcpy(address(to), address(source), to.nbytes, self.runtime.memcpyDefault)

    def reserve(self, size: int) -> None:
        """Pinning is slow, so one allocation serves every benchmark."""
        if size > len(self._pinned):
            self._pinned = np.empty(0, np.uint8)
            pointer = self.xp.cuda.PinnedMemoryPointer(self.xp.cuda.PinnedMemory(size), 0)
            self._pinned = np.frombuffer(pointer, np.uint8, size)

    def to_host(self, arrays: Sequence[Any], pinned: bool) -> list[Any]:
        """Copies in host memory. Those that are pinned last until the next such call."""
        if pinned:
            spans = [array.nbytes // 4096 * 4096 + 4096 for array in arrays]
            self.reserve(sum(spans))
            starts = np.cumsum([0, *spans])
            copies = [
                self._pinned[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
                for start, array in zip(starts, arrays, strict=False)
            ]
        else:
            copies = [np.empty(array.shape, array.dtype) for array in arrays]
        for copy, array in zip(copies, arrays, strict=True):
            self.copy(copy, array)
        return copies

    def trim(self) -> None:
        """Leaves room for resident arrays, which do not come from CuPy's pool."""
        pool = self.xp.get_default_memory_pool()
        if pool.total_bytes() > self.runtime.memGetInfo()[1] // 3:
            pool.free_all_blocks()


gpu = functools.cache(Gpu)
