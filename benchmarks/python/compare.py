#!/usr/bin/env python3
"""Compares mlir_offload with CuPy's RawKernel, numba-cuda and Triton on this machine's GPU.

All work on the same device memory, and every result is checked. A library that fails is
reported, and the others go on.
"""

import argparse
import contextlib
import importlib
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from problem import Launches, Problem

LIBRARIES = ("offload", "cupy", "numba", "triton")
WORKLOADS = ("triad", "stencil", "dot")
CACHES = ("OFFLOAD_CACHE_DIR", "CUPY_CACHE_DIR", "NUMBA_CACHE_DIR", "TRITON_CACHE_DIR")
failures: list[str] = []


@contextlib.contextmanager
def attempt(what: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        failures.append(what)
        print(f"{what} failed:\n{traceback.format_exc()}", file=sys.stderr)


def load(library: str, *arguments: object) -> Launches:
    launches: Launches = importlib.import_module(f"with_{library}").launches(*arguments)
    return launches


def seconds_each(cupy: Any, launch: Callable[[], object], repetitions: int) -> float:
    wait = cupy.cuda.runtime.deviceSynchronize
    wait()
    start = time.perf_counter()
    for _ in range(repetitions):
        launch()
    wait()
    return (time.perf_counter() - start) / repetitions


def race(
    cupy: Any,
    problem: Problem,
    workload: str,
    entrants: dict[str, Callable[[], object]],
    count: int,
) -> dict[str, float]:
    """Each one's median µs for a launch. They take turns, so that drift hits all alike."""
    times: dict[str, list[float]] = {}
    for name, launch in entrants.items():
        with attempt(f"{name}: {workload}"):
            problem.check(workload, launch)
            seconds_each(cupy, launch, count)
            times[name] = []
    for _ in range(15):
        for name, samples in times.items():
            samples.append(1e6 * seconds_each(cupy, entrants[name], count))
    return {name: statistics.median(samples) for name, samples in times.items()}


def show(title: str, columns: tuple[str, ...], rows: dict[str, list[float]]) -> None:
    print(f"\n### {title}\n\n| | {' | '.join(columns)} |\n| --- |{' --: |' * len(columns)}")
    for name, figures in rows.items():
        print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in figures)} |", flush=True)


def compare_calls(cupy: Any) -> None:
    problem = Problem(cupy, 8)
    entrants = {}
    for library in LIBRARIES:
        with attempt(library):
            entrants[library] = next(iter(load(library, problem)["triad"].values()))
    with attempt("offload on tensors"):
        convert = importlib.import_module("torch").from_dlpack
        entrants["offload, on tensors"] = load("offload", problem, convert)["triad"]["plain"]
    times = race(cupy, problem, "triad", entrants, 5000)
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=True):
        streamed = {f"{n}, on a stream": entrants[n] for n in ("offload", "cupy") if n in times}
        times |= race(cupy, problem, "triad", streamed, 5000)
    show("A call: triad on 64 elements", ("µs",), {name: [t] for name, t in sorted(times.items())})


def compare_kernels(cupy: Any) -> None:
    problem = Problem(cupy, 8192)
    loaded = {}
    for library in LIBRARIES:
        with attempt(library):
            loaded[library] = load(library, problem)
    for workload in WORKLOADS:
        entrants = {
            f"{library}, {variant}": launch
            for library, launches in loaded.items()
            for variant, launch in launches[workload].items()
        }
        times = race(cupy, problem, workload, entrants, 50)
        best = min((t for n, t in times.items() if not n.startswith("offload")), default=math.nan)
        rows = {name: [t, t / best] for name, t in times.items()}
        show(f"{workload} on 8192² float32s", ("µs", "Ratio to the best other"), rows)


def time_first_calls(cupy: Any, library: str) -> list[float]:
    """The ms that each workload's first call takes, after the imports and CUDA's start."""
    problem = Problem(cupy, 256)
    launches = load(library, problem)
    return [1e3 * seconds_each(cupy, next(iter(launches[w].values())), 1) for w in WORKLOADS]


def compare_first_calls(_: Any) -> None:
    def run(library: str) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            cold = {name: f"{folder}/{name}" for name in CACHES} | {"CUDA_CACHE_DISABLE": "1"}
            command = [sys.executable, __file__, "--first-calls-of", library]
            output = subprocess.check_output(command, env=os.environ | cold)
            return json.loads(output.splitlines()[-1])

    rows = {}
    for library in LIBRARIES:
        with attempt(f"{library}: first calls"):
            runs = [run(library) for _ in range(3)]
            rows[library] = [statistics.median(column) for column in zip(*runs, strict=True)]
    show("First calls in a new process with empty caches, in this order, ms", WORKLOADS, rows)


def main() -> int:
    parts = {"calls": compare_calls, "kernels": compare_kernels, "first": compare_first_calls}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--first-calls-of", choices=LIBRARIES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    os.environ.setdefault("OFFLOAD_DEVICE", "cuda")
    os.environ["NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS"] = "0"
    cupy = importlib.import_module("cupy")
    if arguments.first_calls_of:
        print(json.dumps(time_first_calls(cupy, arguments.first_calls_of)))
        return 0
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    for name, part in parts.items():
        if arguments.only in (None, name):
            with attempt(name):
                part(cupy)
    if failures:
        print(f"\nFailed: {'; '.join(failures)}")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
