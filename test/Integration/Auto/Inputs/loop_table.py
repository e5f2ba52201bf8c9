"""Checks a page's table of which PolyBench loops are offloaded against the compiler's remarks.

loop_table.py PAGE
"""

import itertools
import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[4] / "benchmarks" / "polybench"))

import programs  # noqa: E402


def join(items: list[str]) -> str:
    runs = ((item, len(list(run))) for item, run in itertools.groupby(items))
    return ", ".join(item if count == 1 else f"{count} × {item}" for item, count in runs)


def make_row(name: str) -> str:
    source = programs.Program(name, "large").kernel
    command = ["offload-opt", "--convert-parallel-to-offload", "--remarks-filter=.*"]
    log = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stderr
    offloaded, left = [], []
    for line, remark in re.findall(r"^<stdin>:(\d+):\d+: remark: (.*)", log, re.MULTILINE):
        code = source.splitlines()[int(line) - 1]
        loop = re.search(r"(?<=affine.for %)\w+|(?<=linalg\.)\w+", code)
        count = re.search(r"offloaded .* with (\d+) parallel", remark)
        if loop and count:
            offloaded.append(f"`{loop[0]}` ({count[1]})")
        elif loop:
            left.append(f"`{loop[0]}`")
    shapes = "dynamic" if "?" in source else "static"
    return f"| {name} | {shapes} | {join(offloaded)} | {join(left)} |\n"


if __name__ == "__main__":
    table = "".join(map(make_row, programs.NAMES))
    if not Path(sys.argv[1]).read_text().endswith(f"---|\n{table}"):
        sys.exit(f"{sys.argv[1]}: error: the table's rows should be:\n{table}")
