#!/usr/bin/env python3
"""Runs the benchmarks of general/ on a GPU, and prints their tables for docs/performance.md.

usage: report.py BUILD
"""

import math
import subprocess
import sys
from pathlib import Path

Times = dict[str, dict[str, float]]


def measure(program: Path, columns: list[str], *flags: str) -> tuple[str, Times]:
    """The GPU's name, and for each problem its megabytes and each column's microseconds."""
    command = [str(program), "--run=" + ",".join(columns), *flags]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    title, _, *rows, _ = lines.splitlines()
    times: Times = {}
    for row in rows:
        name, megabytes, *cells = row.replace(" -", " nan nan").split()
        times[name] = {"MB": float(megabytes)} | dict(
            zip(columns, map(float, cells[::2]), strict=True)
        )
    return title.removeprefix("GPU: ").split(".")[0], times


def table(title: str, head: list[str], rows: list[list[str]]) -> str:
    lines = [head, ["---"] + ["--:"] * (len(head) - 1), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n"


def beside(title: str, times: Times) -> str:
    rows = []
    for name, row in times.items():
        vector = row.get("cuda-vector", math.nan)
        best = row["cuda"] if math.isnan(vector) else min(row["cuda"], vector)
        rows.append([name, f"{best:.2f}", f"{row['offload']:.2f}", f"{row['offload'] / best:.3f}"])
    return table(title, ["", "CUDA, µs", "offload, µs", "Ratio"], rows)


def main(build: Path) -> None:
    general = build / "bin/general-benchmarks"
    gpu, others = measure(general, ["cuda", "cuda-vector", "offload"])
    _, copies = measure(general, ["cuda", "offload"], "--end-to-end", "--only=transfer")
    # Megabytes a microsecond are terabytes a second.
    ceiling = others["copy_f64"]["MB"] / others["copy_f64"]["cuda-vector"]
    print(f"On an {gpu}, whose measured bandwidth is {ceiling:.2f} TB/s.\n")
    print(beside("Other kernels, one repetition", others), end="")
    print(beside("Copies of pageable memory", copies), end="")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
