"""Times host loops that mix launches with scattered stores, with placement and without.

Prints the median of five runs, in milliseconds, on the device that OFFLOAD_DEVICE names.
"""

import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import numpy as np

from mlir_offload import In, Out, each, host, kernel, resident

SIZE = 1 << 20


@kernel
def increment(y: Out) -> None:
    for i in each(y):
        y[i] += 1


def strided(a: Out, at: In) -> None:
    for k in range(len(at) // 200):
        increment(a[::2])
        a[at[k]] = k


def scattered(a: Out, at: In) -> None:
    for step in range(5):
        increment(a)
        for k in range(len(at)):
            a[at[k]] = step


def window(a: Out, at: In) -> None:
    for k in range(len(at)):
        increment(a[k : k + 8])
        a[at[k]] = k


def columns(a: Out, at: In) -> None:
    for k in range(len(at) // 10):
        increment(a[k::4096])
        a[at[k]] += 1


def tiles(a: Out, at: In) -> None:
    for k in range(len(at)):
        increment(a[at[k] // 16 * 16 :][:16])
        a[at[len(at) - 1 - k]] += 1


def measure(run: Callable[[], object]) -> float:
    times = []
    for _ in range(6):
        start = time.perf_counter()
        run()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def call_beside(count: int) -> float:
    """The time of 1,000 small calls while `count` other arrays are resident."""
    y = np.zeros(8)
    with ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(resident(np.zeros(8)))
        return measure(lambda: [increment(y) for _ in range(1000)])


def main() -> None:
    print(f"{'':10} {'stores':>7} {'-O0':>9} {'-O3':>9} {'ratio':>6}")
    for function in strided, scattered, window, columns, tiles:
        for count in 1000, 10_000:
            a, at = np.zeros(SIZE), np.random.default_rng(0).integers(0, SIZE, count)
            plain, placed = (
                measure(partial(host(opt_level=level)(function), a, at)) for level in (0, 3)
            )
            print(f"{function.__name__:10} {count:7} {plain:9.1f} {placed:9.1f}", end="")
            print(f" {placed / plain:6.2f}", flush=True)
    for count in 1000, 10_000:
        print(f"1,000 calls beside {count} resident arrays: {call_beside(count):.1f}")


if __name__ == "__main__":
    main()
