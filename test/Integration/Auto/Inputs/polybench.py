"""Runs each PolyBench kernel under --auto, and compares every element with stock MLIR's.

polybench.py [flags for offload-run]
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
sys.path.append(str(ROOT / "benchmarks" / "polybench"))

import programs  # noqa: E402
import stock  # noqa: E402

SEQUENTIAL = {"seidel-2d", "floyd-warshall", "trisolv"}
# The launches in one step.
TIME_STEPPING = {"jacobi-1d": 2, "jacobi-2d": 2, "heat-3d": 2, "fdtd-2d": 3}


def check(name: str, flags: list[str]) -> Iterator[str]:
    program = programs.Program(name)
    source = program.source()
    result = subprocess.run(
        ["offload-run", "--auto", "-", *flags],
        input=source,
        env=os.environ | {"OFFLOAD_STATS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        yield f"status {result.returncode}: {result.stderr}"
        return
    # The first line is a time.
    actual, expected = (list(map(float, o.split()[1:])) for o in (result.stdout, stock.run(source)))
    if problem := programs.difference(program.element, actual, expected):
        yield problem
    stats = {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", result.stderr)}
    launches = stats.get("launches", 0)
    if name not in SEQUENTIAL and not launches:
        yield "nothing was launched"
    if name in TIME_STEPPING:
        # A GPU's code takes several steps in a launch.
        if "--emulate-gpu" not in sys.argv and launches < TIME_STEPPING[name] * program.sizes["T"]:
            yield f"only {launches} launches"
        total = sum(array.bytes for array in program.arrays)
        for key in ("to_device_bytes", "from_device_bytes"):
            if not 0 < stats.get(key, 0) <= total:
                yield f"{key}={stats.get(key)}, but the arrays hold {total}"


if __name__ == "__main__":
    problems = [f"{name}: {text}" for name in programs.NAMES for text in check(name, sys.argv[1:])]
    print(*problems, f"{len(programs.NAMES)} programs, {len(problems)} problems", sep="\n")
    sys.exit(bool(problems))
