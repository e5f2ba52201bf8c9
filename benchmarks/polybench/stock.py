#!/usr/bin/env python3
"""Runs a program with upstream's mlir-opt and mlir-runner alone: the reference for --auto.

    stock.py FILE

Both tools must be on the PATH.
"""

import shutil
import subprocess
import sys
from pathlib import Path

PASSES = [
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--convert-vector-to-scf",
    "--expand-realloc",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-complex-to-standard",
    "--arith-expand",
    "--convert-vector-to-llvm",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def run(source: str, optimize: bool = False) -> str:
    """Returns what the program's @main prints."""
    runner = shutil.which("mlir-runner")
    if not runner:
        sys.exit("error: mlir-runner is not on the PATH")
    folder = Path(runner).resolve().parent.parent / "lib"
    libraries = f"{folder}/libmlir_runner_utils.so,{folder}/libmlir_c_runner_utils.so"
    execute = [runner, "--entry-point-result=void", f"--shared-libs={libraries}"]
    text = source
    for command in (["mlir-opt", *PASSES], [*execute, "-O3" if optimize else "-O0"]):
        text = subprocess.run(
            command, input=text, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    return text


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(run(Path(sys.argv[1]).read_text()), end="")
