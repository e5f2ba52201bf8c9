#!/usr/bin/env python3
"""Times the simulations of examples/python beside twins in plain CUDA and in numba-cuda.

It needs a GPU, nvcc, CuPy and numba-cuda. The data is on the device, checks are on, and every
result is compared with that of plain CUDA.
"""

import argparse
import ctypes
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
ENTRANTS = "cuda", "offload", "numba"
Run = Callable[..., object]


def build_twins(on_cpu: bool) -> ctypes.CDLL:
    for_cpu = [os.environ.get("CXX", "c++"), "-x", "c++", "-O1", "-fPIC"]
    compiler = for_cpu if on_cpu else ["nvcc", "-O3", "-arch=native", "-Xcompiler", "-fPIC"]
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/twins.so"
        command = [*compiler, "-std=c++17", "-shared", str(HERE / "twins.cu"), "-o", library]
        subprocess.run(command, check=True)
        return ctypes.CDLL(library)


def from_c(function: Any) -> Run:
    def convert(x: Any) -> object:
        if isinstance(x, int | float):
            return ctypes.c_double(x) if isinstance(x, float) else x
        return ctypes.c_void_p(x.ctypes.data if isinstance(x, np.ndarray) else x.data.ptr)

    def run(*arguments: Any) -> None:
        if status := function(*map(convert, arguments)):
            raise RuntimeError(f"CUDA failed with status {status}")

    return run


def time_once(xp: Any, problem: Any, run: Run) -> tuple[float, list[Any]]:
    """The seconds of one run from the first state, and its results."""
    given = [
        (np if at == problem.on_host else xp).array(x) if isinstance(x, np.ndarray) else x
        for at, x in enumerate(problem.arguments)
    ]
    wait = (lambda: None) if xp is np else xp.cuda.runtime.deviceSynchronize
    wait()
    start = time.perf_counter()
    run(*given)
    wait()
    return time.perf_counter() - start, [given[at] for at in problem.results]


def check(problem: Any, results: list[Any], wanted: list[Any]) -> None:
    for x, y in zip(results, wanted, strict=True):
        # A ray that grazes a sphere, or a point between two centres, may go either way.
        wrong = ~(abs(x - y) <= problem.tolerance * abs(y).max())
        if int(wrong.sum()) > (y.size // 100_000 if problem.tolerance else 0):
            raise AssertionError(f"wrong result: {int(wrong.sum())} of {y.size} elements differ")


def race(xp: Any, problem: Any, runs: dict[str, Run], rounds: int) -> dict[str, float]:
    """Each one's median. They take turns, after a run that compiles. One that fails is left out."""
    times: dict[str, list[float]] = {}
    wanted = time_once(xp, problem, runs["cuda"])[1]
    for name, run in runs.items():
        try:
            check(problem, time_once(xp, problem, run)[1], wanted)
            times[name] = []
        except Exception:
            print(f"{name} failed:\n{traceback.format_exc()}", file=sys.stderr)
    for _ in range(rounds):
        for name, samples in times.items():
            samples.append(time_once(xp, problem, runs[name])[0])
    return {name: statistics.median(samples) for name, samples in times.items()}


def main() -> None:
    sys.path.append(str(HERE.parents[2] / "examples/python"))
    problems = importlib.import_module("problems").PROBLEMS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=problems, default=list(problems))
    parser.add_argument("--without", nargs="+", choices=ENTRANTS[1:], default=[])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--on-cpu", action="store_true", help="check tiny sizes, with no GPU")
    options = parser.parse_args()
    if options.on_cpu:
        os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
    xp, twins = (
        np if options.on_cpu else importlib.import_module("cupy"),
        build_twins(options.on_cpu),
    )
    entrants = [name for name in ENTRANTS if name not in options.without]
    ratios: dict[str, list[float]] = {name: [] for name in entrants[1:]}
    print("| | Plain CUDA, ms |", *(f"{name} / CUDA |" for name in ratios))
    print("|---|" + "--:|" * len(entrants))
    for name in options.only:
        problem = problems[name](options.on_cpu)
        runs = {"cuda": from_c(twins[name]), "offload": problem.ours}
        if "numba" in entrants:
            runs["numba"] = getattr(importlib.import_module("in_numba"), name)
        times = race(xp, problem, {x: runs[x] for x in entrants}, options.rounds)
        for entrant, known in ratios.items():
            known.append(times.get(entrant, np.nan) / times["cuda"])
        cells = (f"{known[-1]:.2f} |" for known in ratios.values())
        print(f"| {name} | {1e3 * times['cuda']:.1f} |", *cells, flush=True)
    means = [np.exp(np.log(known).mean()) for known in ratios.values()]
    print("| Geometric mean | |", *(f"{mean:.2f} |" for mean in means))
    sys.exit(bool(np.isnan(means).any()))


if __name__ == "__main__":
    main()
