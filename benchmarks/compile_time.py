"""Measures how offload-compile scales with the number of kernels, and compares it with nvcc."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

OPERATORS = {"addf": "+", "subf": "-", "mulf": "*"}

# Each step combines the running value with a constant, and then with the input.
Steps = list[tuple[str, float, str]]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def make_steps(seed: int, number: int) -> Steps:
    rng = Random(f"{seed} {number}")
    words = list(OPERATORS)
    return [
        (rng.choice(words), number + rng.randint(5, 99) / 4, rng.choice(words)) for _ in range(4)
    ]


def make_mlir(number: int, steps: Steps) -> str:
    body = "".join(
        f"""
    %k{i} = arith.constant {constant} : f32
    %t{i} = arith.{first} %v{i}, %k{i} : f32
    %v{i + 1} = arith.{second} %t{i}, %xi : f32"""
        for i, (first, constant, second) in enumerate(steps)
    )
    region = "!offload.region<?xf32, #offload.linear>"
    return f"""
offload.kernel private @kernel{number}(%x: memref<?xf32>, %y: {region}) {{
  offload.view %mine = %y[%i] : {region} as memref<f32> {{
    %xi = memref.load %x[%i] : memref<?xf32>
    %v0 = memref.load %mine[] : memref<f32>{body}
    memref.store %v{len(steps)}, %mine[] : memref<f32>
  }}
  offload.return
}}

func.func @launch{number}(%x: memref<?xf32>, %y: memref<?xf32>) {{
  offload.launch @kernel{number}(%x, %y) : memref<?xf32>, memref<?xf32>
  return
}}
"""


def make_cuda(steps: Steps) -> str:
    value = "y[i]"
    for first, constant, second in steps:
        value = f"(({value} {OPERATORS[first]} {constant}f) {OPERATORS[second]} x[i])"
    return f"""
__global__ void kernel(const float *x, float *y, long n) {{
  long i = blockIdx.x * long(blockDim.x) + threadIdx.x;
  if (i < n)
    y[i] = {value};
}}

void launch(const float *x, float *y, long n) {{
  kernel<<<(n + 255) / 256, 256>>>(x, y, n);
}}
"""


def measure(command: list[str], source: Path, text: str, repeats: int) -> Cost:
    """The best wall time, and the peak memory of the largest process."""
    source.write_text(text, encoding="utf-8")
    command = [*command, str(source), "-o", str(source.with_suffix(".o"))]
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
        if status != 0:
            sys.exit(f"error: {command[0]} failed")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(costs, key=lambda cost: cost.seconds)


def print_row(label: str, cost: Cost) -> None:
    print(f"{label:<32}{cost.seconds:>10.2f}{cost.mebibytes:>12.0f}", flush=True)


def print_ratio(label: str, cost: Cost, base: Cost) -> None:
    seconds, memory = cost.seconds / base.seconds, cost.mebibytes / base.mebibytes
    print(f"{label:<32}{seconds:>9.2f}x{memory:>11.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, nargs=2, default=[100, 1000], metavar=("FEW", "MANY"))
    parser.add_argument("--target", default="sm_90")
    options = parser.parse_args()
    if not shutil.which("offload-compile"):
        sys.exit("error: offload-compile is not on PATH")

    with tempfile.TemporaryDirectory() as folder:

        def compile_kernels(count: int, repeats: int) -> Cost:
            text = "".join(make_mlir(n, make_steps(options.seed, n)) for n in range(count))
            command = ["offload-compile", f"--target={options.target}"]
            cost = measure(command, Path(folder, "kernels.mlir"), text, repeats)
            print_row(f"offload-compile, {count} kernel{'s' * (count != 1)}", cost)
            return cost

        print(f"{'':<32}{'seconds':>10}{'peak MiB':>12}")
        few, many = (compile_kernels(count, repeats=1) for count in options.count)
        print_ratio(f"  {options.count[1]} / {options.count[0]}", many, few)
        one = compile_kernels(1, repeats=3)
        if not shutil.which("nvcc"):
            print("nvcc is not on PATH, so it is not compared")
            return
        nvcc = ["nvcc", "-O3", "-c", f"-arch={options.target}"]
        twin = measure(nvcc, Path(folder, "twin.cu"), make_cuda(make_steps(options.seed, 0)), 3)
        print_row("nvcc, 1 kernel", twin)
        print_ratio("  offload-compile / nvcc", one, twin)


if __name__ == "__main__":
    main()
