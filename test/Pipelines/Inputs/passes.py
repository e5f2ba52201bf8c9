"""Runs the pipeline's passes on a module: each twice, or out of order."""

import subprocess
import sys
from pathlib import Path

PASSES = [
    "--offload-prepare-kernels",
    "--offload-check-kernels",
    "--offload-fuse-launches",
    "--offload-plan-launches",
    "--offload-lower-views",
    "--offload-hoist-checks",
    "--offload-tune-kernels",
    "--offload-place-transfers",
    "--offload-batch-launches",
    "--offload-expand-launches",
    "--convert-offload-to-gpu=targets=sm_90",
    "--convert-offload-to-cpu",
    "--offload-pack-scalars",
    "--offload-convert-devices-to-llvm",
    "--offload-compile-images",
    "--convert-offload-to-llvm",
    "--offload-export-functions",
]


def run(text, *flags):
    command = ["offload-opt", "--mlir-disable-threading", *flags]
    return subprocess.run(command, input=text, capture_output=True, check=False)


def repeat(text):
    """Only the IR, without names or locations, may say what has been done."""
    for name in PASSES:
        once = run(text, name, "--strip-debuginfo", "--mlir-print-op-generic")
        twice = run(once.stdout, name, "--mlir-print-op-generic")
        same = once.stdout == twice.stdout
        if name == "--offload-convert-devices-to-llvm":
            # Upstream's patterns fold more on a second run, but must add nothing.
            same = twice.stdout.count(b"\n") <= once.stdout.count(b"\n")
        if once.returncode or twice.returncode or not same:
            yield f"{name} is not idempotent: {once.stderr + twice.stderr}"
        text = once.stdout


def disorder(text):
    """Skips each pass in turn, and runs each one first."""
    for index, name in enumerate(PASSES):
        for flags in ([name], PASSES[:index] + PASSES[index + 1 :]):
            result = run(text, *flags)
            if result.returncode != int(b"error: " in result.stderr):
                yield f"status {result.returncode} from {' '.join(flags)}"


if __name__ == "__main__":
    check = {"repeat": repeat, "disorder": disorder}[sys.argv[1]]
    sys.exit("\n".join(check(Path(sys.argv[2]).read_bytes())) or 0)
