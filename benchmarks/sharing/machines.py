"""How the CPU and a GPU hold arrays, and time a launch."""

import ctypes
import importlib
import os
import time
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import peers
from peers import Launch


class Cpu:
    """Times a call by the clock."""

    xp: Any = np
    rounds = 3

    def __init__(self) -> None:
        threads = os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0)))
        self.name = f"CPU, {threads} threads"

    def share(self, array: Any) -> Any:
        return array

    def bind(self, peer: tuple[str, str], arrays: list[Any]) -> Launch | None:
        return peers.bind_numpy(peer[1], arrays) if peer[0] == "NumPy" else None

    def time(self, launch: Launch) -> float:
        start = time.perf_counter()
        launch()
        return 1e6 * (time.perf_counter() - start)

    def wait(self) -> None:
        pass


class Gpu:
    """Times launches with events, while they run back to back from a full queue."""

    rounds = 7

    def __init__(self, folder: Path) -> None:
        self.cupy, self.xp = importlib.import_module("cupy"), importlib.import_module("torch")
        self.name = self.cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        self.batches: WeakKeyDictionary[Launch, tuple[int, int]] = WeakKeyDictionary()
        library = peers.build(folder, f"sm_{self.cupy.cuda.Device().compute_capability}")
        self.library = ctypes.CDLL(str(library))

    def wait(self) -> None:
        """Raises an error if a kernel has left the device unusable."""
        self.cupy.cuda.Device().synchronize()

    def share(self, array: Any) -> Any:
        return self.cupy.from_dlpack(array)

    def bind(self, peer: tuple[str, str], arrays: list[Any]) -> Launch | None:
        if peer[0] == "PyTorch":
            return peers.bind_torch(peer[1], arrays)
        return peers.bind_cuda(self.library, peer[1], arrays)

    def time_batch(self, launch: Launch, count: int, delay: int) -> tuple[float, float]:
        """The µs that a launch takes on the device, and on the host."""
        first, last = self.cupy.cuda.Event(), self.cupy.cuda.Event()
        self.library.spin(delay)
        first.record()
        start = time.perf_counter()
        for _ in range(count):
            launch()
        queued = time.perf_counter() - start
        last.record()
        last.synchronize()
        return 1e3 * self.cupy.cuda.get_elapsed_time(first, last) / count, 1e6 * queued / count

    def time(self, launch: Launch) -> float:
        if launch not in self.batches:
            device, host = self.time_batch(launch, 1, 500)
            count = max(1, min(30, int(2000 / device)))
            # The device spins until the host has queued the whole batch.
            self.batches[launch] = count, int(min(200 + 2 * count * host, 10_000))
            if count == 1:
                return device
        return self.time_batch(launch, *self.batches[launch])[0]
