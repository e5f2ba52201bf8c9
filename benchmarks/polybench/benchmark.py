#!/usr/bin/env python3
"""Times the kernels under --auto on a GPU and on the CPU, and a matrix product beside cuBLAS.

    benchmarks/polybench/benchmark.py build DIR [--target=sm_90]    where LLVM is
    python3 DIR/benchmark.py run DIR                                where the GPU is

`build` also runs each kernel with stock mlir-runner, and `run` checks every result against that.
A kernel's time is its best call, with transfers. The product's data stays on the device.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template
from typing import Any

import programs
import stock

CALLS = 3
DIGEST = 257
LINALG = "linalg.matmul ins(%A, %B : !matrix, !matrix) outs(%C : !matrix)"
# The same, with leave to fuse the multiplication and the addition, as cuBLAS does.
CONTRACTED = """linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                     affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]}
    ins(%A, %B : !matrix, !matrix) outs(%C : !matrix) {
  ^bb0(%a: f32, %b: f32, %c: f32):
    %product = arith.mulf %a, %b fastmath<contract> : f32
    %sum = arith.addf %c, %product fastmath<contract> : f32
    linalg.yield %sum : f32
  }"""
CUBLAS = "offload.launch_external @sgemm ins(%n, %A, %B : i32, !matrix, !matrix) outs(%C : !matrix)"
PRODUCTS = {
    "tiled": (LINALG, []),
    "tiled-fma": (CONTRACTED, []),
    "untiled": (LINALG, ["--disable=tiling,items"]),
    "cublas": (CUBLAS, []),
}


class Failure(Exception):
    pass


def execute(*command: object, text: str = "", **settings: str) -> tuple[str, str]:
    try:
        result = subprocess.run(
            [str(word) for word in command],
            input=text,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if result.returncode:
        raise Failure(f"{command[0]} ended with {result.returncode}: {result.stderr.strip()}")
    return result.stdout, result.stderr


def build(options: argparse.Namespace) -> int:
    folder: Path = options.folder
    tools: Path = options.build.resolve()
    llvm = Path((tools / "llvm-prefix.txt").read_text().strip())
    os.environ["PATH"] = os.pathsep.join([f"{tools}/bin", f"{llvm}/bin", os.environ["PATH"]])
    folder.mkdir(parents=True, exist_ok=True)
    runtime = tools / "lib" / "liboffload_runtime.so"
    compiler = ["offload-compile", "-", "--auto", f"--target={options.target},{options.cpu}"]
    compiler += ["--link=-s", f"--link={runtime}"]
    scale = "small" if options.small else "large"
    size = 200 if options.small else 4096

    def build_kernel(name: str) -> dict[str, Any]:
        program = programs.Program(name, scale)
        source = program.source(CALLS, DIGEST)
        execute(*compiler, "--emit=exe", "-o", folder / name, text=source)
        expected = stock.run(program.source(1, DIGEST), optimize=True).split()[1:]
        return {
            "name": name,
            "sizes": " ".join(f"{key}={value}" for key, value in program.sizes.items()),
            "element": program.element,
            "expected": list(map(float, expected)),
        }

    with ThreadPoolExecutor(options.jobs) as pool:
        kernels = list(pool.map(build_kernel, selected(programs.NAMES, options)))
    matmul = programs.HERE / "matmul"
    for name, (op, flags) in PRODUCTS.items():
        source = Template((matmul / "library.mlir.in").read_text()).substitute(N=size, MULTIPLY=op)
        execute(*compiler, *flags, "-o", folder / f"{name}.so", text=source)
    execute("clang++", "-O2", "-s", matmul / "Main.cpp", "-o", folder / "matmul")
    scripts = [__file__, programs.__file__, stock.__file__, matmul / "Sgemm.cpp"]
    for file in [*scripts, llvm / "lib" / "libomp.so.5", *runtime.parent.glob(f"{runtime.name}*")]:
        shutil.copy(str(file), folder)
    (folder / "plan.json").write_text(json.dumps({"kernels": kernels, "matmul": size}))
    return 0


def selected(names: list[str], options: argparse.Namespace) -> list[str]:
    return [name for name in names if re.search(options.filter, name)]


def time_kernel(folder: Path, kernel: dict[str, Any], device: str) -> tuple[float, int]:
    """Returns the milliseconds and the launches of a call."""
    output, stats = execute(folder / kernel["name"], OFFLOAD_DEVICE=device, OFFLOAD_STATS="1")
    values = list(map(float, output.split()))
    if problem := programs.difference(kernel["element"], values[CALLS:], kernel["expected"]):
        raise Failure(f"on {device}, {problem}")
    launches = re.search(r"launches=(\d+)", stats)
    return 1e3 * min(values[:CALLS]), int(launches[1]) // CALLS if launches else 0


def time_product(folder: Path, name: str, size: int, device: str) -> float:
    settings = {"OFFLOAD_DEVICE": device, "OFFLOAD_STATS": "1"}
    if name == "cublas":
        library = settings["LD_PRELOAD"] = str(folder / "sgemm.so")
        source = folder / "Sgemm.cpp"
        execute("nvcc", "-shared", "-Xcompiler=-fPIC", source, "-lcublas", "-o", library)
    output, stats = execute(folder / "matmul", size, folder / f"{name}.so", **settings)
    if name != "cublas" and " launches=0 " in stats:
        raise Failure("it stayed on the host")
    return 1e3 * statistics.median(map(float, output.split()[1:]))


def run(options: argparse.Namespace) -> int:
    folder: Path = options.folder.resolve()
    plan = json.loads((folder / "plan.json").read_text())
    os.environ["LD_LIBRARY_PATH"] = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '/usr/lib')}"
    failures = 0

    size = plan["matmul"]
    print(f"| f32 product, {size} square | ms | TFLOP/s |\n|---|--:|--:|")
    for name in selected(list(PRODUCTS), options):
        if name == "cublas" and not options.device.startswith("cuda"):
            continue
        try:
            ms = time_product(folder, name, size, options.device)
            print(f"| {name} | {ms:.2f} | {2 * size**3 / ms / 1e9:.1f} |", flush=True)
        except Failure as failure:
            failures += 1
            print(f"FAIL: {name}: {failure}", flush=True)

    heads = f"{options.device}, ms | cpu, ms | Speed-up | With no device named"
    print(f"\n| Kernel | Sizes | Launches | {heads} |\n|---|---|--:|--:|--:|--:|--:|")
    kernels = {kernel["name"]: kernel for kernel in plan["kernels"]}
    for name in selected(list(kernels), options):
        try:
            ms, launches = time_kernel(folder, kernels[name], options.device)
            cpu, _ = time_kernel(folder, kernels[name], "cpu")
            cells = f"{kernels[name]['sizes']} | {launches} | {ms:.1f} | {cpu:.1f} | {cpu / ms:.1f}"
            weighed, _ = time_kernel(folder, kernels[name], "")
            print(f"| {name} | {cells} | {cpu / weighed:.1f} |", flush=True)
        except Failure as failure:
            failures += 1
            print(f"FAIL: {name}: {failure}", flush=True)
    threads = os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0)))
    print(f"\n{threads} CPU threads; {failures} failed")
    return int(failures != 0)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["build", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--build", type=Path, default=programs.HERE.parent.parent / "build")
    parser.add_argument("--target", default="sm_90", help="the GPU's architecture")
    parser.add_argument("--cpu", default="x86-64-v3", help="the CPU's architecture")
    parser.add_argument("--small", action="store_true", help="build with the tests' sizes")
    parser.add_argument("--device", default="cuda", help="the device to compare with the CPU")
    parser.add_argument("--filter", default="", help="a pattern that names must contain")
    parser.add_argument("-j", "--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    options = parser.parse_args()
    try:
        return build(options) if options.action == "build" else run(options)
    except Failure as failure:
        sys.exit(f"error: {failure}")


if __name__ == "__main__":
    sys.exit(main())
