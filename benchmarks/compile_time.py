"""Measures how offload-compile's time and memory grow with a program, and compares with nvcc."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BUFFER = "memref<?xf32>"
REGION = "!offload.region<?xf32, #offload.linear>"

CUDA = """
__global__ void kernel(const float *x, float *y, long n) {
  long i = blockIdx.x * long(blockDim.x) + threadIdx.x;
  if (i < n)
    y[i] = y[i] * 0.5f + x[i];
}

void launch(const float *x, float *y, long n) {
  kernel<<<(n + 255) / 256, 256>>>(x, y, n);
}
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def make_kernel(name: str, inputs: str, body: str) -> str:
    """`body` makes %new of %old, the thread's element at %i."""
    return f"""
offload.kernel private @{name}({inputs}, %y: {REGION}) {{
  offload.view %mine = %y[%i] : {REGION} as memref<f32> {{
    %old = memref.load %mine[] : memref<f32>
    {body}
    memref.store %new, %mine[] : memref<f32>
  }}
  offload.return
}}
"""


def make_update(name: str, factor: float, shift: int = 0) -> str:
    load = f"offload.neighbor %x[%i] offset [{shift}] clamp" if shift else "memref.load %x[%i]"
    return make_kernel(
        name,
        f"%x: {BUFFER}",
        f"""%k = arith.constant {factor} : f32
    %v = {load} : {BUFFER}
    %scaled = arith.mulf %old, %k : f32
    %new = arith.addf %scaled, %v : f32""",
    )


def make_function(name: str, parameters: dict[str, str], launches: list[str]) -> str:
    declared = ", ".join(f"{value}: {kind}" for value, kind in parameters.items())
    types = ", ".join(parameters.values())
    body = "".join(f"  offload.launch {launch} : {types}\n" for launch in launches)
    return f"func.func @{name}({declared}) {{\n{body}  return\n}}\n"


PAIR = {"%x": BUFFER, "%y": BUFFER}


def make_launches(count: int) -> str:
    """A stencil that goes back and forth, so that no launches fuse."""
    launches = ["@step(%y, %x)" if n % 2 else "@step(%x, %y)" for n in range(count)]
    return make_update("step", 0.5, shift=1) + make_function("run", PAIR, launches)


def make_fused(count: int) -> str:
    return make_update("step", 0.5) + make_function("run", PAIR, ["@step(%x, %y)"] * count)


def make_kernels(count: int, spread: float = 1) -> str:
    return "".join(
        make_update(f"step{n}", 0.5 + n * spread)
        + make_function(f"run{n}", PAIR, [f"@step{n}(%x, %y)"])
        for n in range(count)
    )


def make_loads(count: int) -> str:
    """Each index comes from memory, so each check stays in the kernel."""
    body = "%s0 = arith.addf %old, %old : f32\n    %e = memref.load %at[%i] : memref<?xindex>"
    for n in range(count):
        body += f"""
    %c{n} = arith.constant {n} : index
    %j{n} = arith.addi %e, %c{n} : index
    %v{n} = memref.load %x[%j{n}] : {BUFFER}
    %s{n + 1} = arith.addf %s{n}, %v{n} : f32"""
    body += f"\n    %new = arith.negf %s{count} : f32"
    kernel = make_kernel("gather", f"%at: memref<?xindex>, %x: {BUFFER}", body)
    return kernel + make_function(
        "run", {"%at": "memref<?xindex>"} | PAIR, ["@gather(%at, %x, %y)"]
    )


def make_arguments(count: int) -> str:
    inputs = {f"%x{n}": BUFFER for n in range(count)}
    body = "%s0 = arith.addf %old, %old : f32"
    for n in range(count):
        body += f"""
    %v{n} = memref.load %x{n}[%i] : {BUFFER}
    %s{n + 1} = arith.addf %s{n}, %v{n} : f32"""
    body += f"\n    %new = arith.negf %s{count} : f32"
    kernel = make_kernel("add", ", ".join(f"{name}: {BUFFER}" for name in inputs), body)
    return kernel + make_function(
        "run", inputs | {"%y": BUFFER}, [f"@add({', '.join(inputs)}, %y)"]
    )


# Each is measured at its size, and at ten times that.
PROGRAMS: dict[str, tuple[Callable[[int], str], int]] = {
    "launches": (make_launches, 100),
    "launches that fuse": (make_fused, 100),
    "checked loads": (make_loads, 200),
    "arguments": (make_arguments, 16),
    "kernels": (make_kernels, 100),
    "identical kernels": (lambda count: make_kernels(count, spread=0), 100),
}


def measure(command: list[str], source: Path, text: str, repeats: int) -> Cost:
    """The median wall time, and that run's peak memory in its largest process."""
    source.write_text(text, encoding="utf-8")
    command = [*command, str(source), "-o", str(source.with_suffix(".o"))]
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
        if status != 0:
            sys.exit(f"error: {command[0]} failed")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return sorted(costs, key=lambda cost: cost.seconds)[repeats // 2]


def print_row(label: str, cost: Cost, base: Cost | None = None) -> None:
    text = f"{label:<28}{cost.seconds:>9.2f}{cost.mebibytes:>10.0f}"
    if base:
        text += f"{cost.seconds / base.seconds:>9.2f}x{cost.mebibytes / base.mebibytes:>9.2f}x"
    print(text, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"any of: {', '.join(PROGRAMS)}")
    parser.add_argument("--target", default="sm_90")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--print", type=int, metavar="SIZE", help="only print the programs")
    options = parser.parse_args()
    if options.print:
        print(*(PROGRAMS[name][0](options.print) for name in options.programs))
        return
    if not shutil.which("offload-compile"):
        sys.exit("error: offload-compile is not on PATH")
    command = ["offload-compile", f"--target={options.target}"]

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "program.mlir")
        print(f"{'':<28}{'seconds':>9}{'peak MiB':>10}{'time':>10}{'memory':>10}")
        for name in options.programs or PROGRAMS:
            make, count = PROGRAMS[name]
            few = measure(command, source, make(count), options.repeats)
            print_row(f"{count} {name}", few)
            many = measure(command, source, make(10 * count), options.repeats)
            print_row(f"{10 * count} {name}", many, few)
        one = measure(command, source, make_kernels(1), options.repeats)
        print_row("1 kernel", one)
        if not shutil.which("nvcc"):
            print("nvcc is not on PATH, so it is not compared")
            return
        nvcc = ["nvcc", "-O3", "-c", f"-arch={options.target}"]
        print_row(
            "nvcc, 1 kernel", measure(nvcc, Path(folder, "twin.cu"), CUDA, options.repeats), one
        )


if __name__ == "__main__":
    main()
