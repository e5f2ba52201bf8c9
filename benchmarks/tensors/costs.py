"""The figures that need neither PyTorch nor a GPU: compile times, memory, and bytes moved."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import compile_time
import numpy as np

from . import programs

LAYERS = 1, 12
_STEPS = 100, 400
_LOOP = """!grid = tensor<512x512xf32>
func.func @main() {
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %steps = arith.constant STEPS : index
  %one = arith.constant 1.0 : f32
  %ones = tensor.splat %one : !grid
  %last = scf.for %k = %first to %steps step %step iter_args(%old = %ones) -> !grid {
    %empty = tensor.empty() : !grid
    %turned = linalg.transpose ins(%old : !grid) outs(%empty : !grid) permutation = [1, 0]
    %new = arith.addf %turned, %ones : !grid
    scf.yield %new : !grid
  }
  %corner = tensor.extract %last[%first, %first] : !grid
  vector.print %corner : f32
  return
}
"""


def layers_path(folder: Path, count: int) -> Path:
    return folder / f"layers-{count}.mlir"


def compile_costs(folder: Path, tools: Path, target: str) -> None:
    command = [str(tools / "offload-compile"), "--auto", "--contract", f"--target={target}"]
    print(f"{'Compiling for ' + target:<28}{'Seconds':>9}{'MiB':>10}   Goal: 2x, 15 s and 600 MB")
    base = None
    with tempfile.TemporaryDirectory() as scratch:
        for count in LAYERS:
            text = layers_path(folder, count).read_text()
            cost = compile_time.measure(command, Path(scratch, "layers.mlir"), text, 1)
            compile_time.print_row(f"{count} transformer block(s)", cost, base)
            base = base or cost


def loop_memory(tools: Path) -> None:
    """On `discrete`, the device's memory is the process's too."""
    for steps in _STEPS:
        with subprocess.Popen(
            [tools / "offload-run", "--auto", "-"],
            env=os.environ | {"OFFLOAD_DEVICE": "discrete"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stdin and process.stdout
            with process.stdin:
                process.stdin.write(_LOOP.replace("STEPS", str(steps)))
            if process.stdout.read().split() != [str(steps + 1)]:
                sys.exit("error: the loop on tensors gave a wrong result")
            mebibytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        print(f"{steps} steps of a loop on 1 MiB tensors take {mebibytes:.0f} MiB")


def _arrays(source: Path) -> list[np.ndarray]:
    """One for each of a model's parameters, and then one for its result."""
    head = next(line for line in source.read_text().splitlines() if "@forward(" in line)
    types = (re.findall(r"\d+", to) for to in re.findall(r"tensor<[^>]*>", head))
    return [np.zeros([*map(int, sizes)], f"float{bits}") for *sizes, bits in types]


def call_once(program: str, source: str) -> None:
    programs.load(Path(program))(*_arrays(Path(source))[:-1])


def traffic(program: Path, source: Path, device: str) -> str:
    """What one call on host arrays copies, beyond its arguments and its result."""
    code = f"import sys, {__name__} as costs; costs.call_once(*sys.argv[1:])"
    variables = {"OFFLOAD_DEVICE": device, "OFFLOAD_STATS": "1", "PYTHONPATH": ":".join(sys.path)}
    command = [sys.executable, "-c", code, str(program), str(source)]
    said = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if said.returncode:
        return f"failed: {said.stderr[-300:]}"
    counts = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", said.stderr)}
    *inputs, result = (each.nbytes for each in _arrays(source))
    sent, fetched = counts["to_device_bytes"] - sum(inputs), counts["from_device_bytes"] - result
    return (
        f"{counts['launches']} launches; {sent} bytes go to the "
        f"device beyond the arguments, and {fetched} return beyond the result"
    )
