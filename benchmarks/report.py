#!/usr/bin/env python3
"""Runs the GPU benchmarks and writes the tables and the chart of docs/performance.md.

usage: report.py BUILD OUT

BUILD has the target `benchmark-variants` built. OUT receives figures.md and performance.svg.
"""

import math
import subprocess
import sys
from pathlib import Path

Times = dict[str, dict[str, float]]
ABLATIONS = ["no-fusion", "no-items", "no-staging", "no-early-start", "no-graphs", "plain"]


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


def mean_ratio(times: Times, column: str, base: str = "cuda") -> float:
    return math.prod(row[column] / row[base] for row in times.values()) ** (1 / len(times))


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


def chart(gpu: str, times: Times) -> str:
    left, unit, height = 150, 400, 26 * len(times) + 50
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="20">Time as a share of plain CUDA\'s, on an {gpu}</text>',
    ]
    for index, (name, row) in enumerate(times.items()):
        ratio, y = row["offload"] / row["cuda"], 36 + 26 * index
        parts += [
            f'<text x="{left - 8}" y="{y + 14}" text-anchor="end">{name}</text>',
            f'<rect x="{left}" y="{y}" width="{unit}" height="19" fill="#e4e4e4"/>',
            f'<rect x="{left}" y="{y}" width="{ratio * unit:.0f}" height="19" fill="#2b6cb0"/>',
            f'<text x="{left + max(ratio, 1) * unit + 8:.0f}" y="{y + 14}">{ratio:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def main(build: Path, out: Path) -> None:
    rajaperf, general = build / "bin/rajaperf", build / "bin/general-benchmarks"
    columns = ["offload", "unchecked", *ABLATIONS, "omptarget"]
    gpu, seven = measure(rajaperf, ["cuda", *columns])
    _, others = measure(general, ["cuda", "cuda-vector", "offload"])
    _, whole = measure(rajaperf, ["cuda", "offload"], "--end-to-end")
    _, copies = measure(general, ["cuda", "offload"], "--end-to-end", "--only=transfer")
    # Megabytes a microsecond are terabytes a second.
    ceiling = others["copy_f64"]["MB"] / others["copy_f64"]["cuda-vector"]

    text = f"On an {gpu}, whose measured bandwidth is {ceiling:.2f} TB/s.\n\n"
    text += table(
        "RAJAPerf, one repetition",
        ["", "CUDA, µs", "offload, µs", "Ratio", "Roofline", "omptarget, µs"],
        [
            [
                name,
                f"{row['cuda']:.2f}",
                f"{row['offload']:.2f}",
                f"{row['offload'] / row['cuda']:.3f}",
                f"{row['MB'] / ceiling / row['offload']:.0%}",
                f"{row['omptarget']:.0f}",
            ]
            for name, row in seven.items()
        ]
        + [["geometric mean", "", "", f"{mean_ratio(seven, 'offload'):.3f}", "", ""]],
    )
    text += table(
        "RAJAPerf with one thing left out, as a ratio to CUDA",
        ["", *columns[1:-1]],
        [
            [name, *(f"{row[column] / row['cuda']:.2f}" for column in columns[1:-1])]
            for name, row in seven.items()
        ]
        + [["geometric mean", *(f"{mean_ratio(seven, column):.3f}" for column in columns[1:-1])]],
    )
    text += beside(
        f"RAJAPerf end to end (geometric mean {mean_ratio(whole, 'offload'):.3f})", whole
    )
    text += beside("Other kernels, one repetition", others)
    text += beside("Copies of pageable memory", copies)
    out.mkdir(parents=True, exist_ok=True)
    (out / "figures.md").write_text(text)
    (out / "performance.svg").write_text(chart(gpu, seven))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
