"""Other compilers, and their LLVMs and OpenMP runtimes, in our process."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import HERE, run_python

import mlir_offload

NEIGHBOURS = ["torch", "jax", "numba", "triton", "mkl"]
PRESENT = [name for name in NEIGHBOURS if importlib.util.find_spec(name)]


def run(*steps):
    # `run_python` would import our package first.
    package = Path(mlir_offload.__file__).parent.parent
    environment = {"PYTHONPATH": f"{HERE}:{package}", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    command = [sys.executable, HERE / "neighbours.py", *steps]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == [*steps, *steps]


@pytest.mark.heavy
@pytest.mark.parametrize("we_are_first", [False, True])
@pytest.mark.parametrize("name", NEIGHBOURS)
def test_one(name, we_are_first):
    if name not in PRESENT:
        pytest.skip(f"needs {name}")
    run(*(("ours", name) if we_are_first else (name, "ours")))


@pytest.mark.skipif(not PRESENT, reason=f"needs one of {', '.join(NEIGHBOURS)}")
@pytest.mark.parametrize("we_are_first", [False, True])
def test_all_that_are_installed(we_are_first):
    run(*(["ours", *PRESENT] if we_are_first else [*PRESENT, "ours"]))


def test_our_llvm_stays_out_of_the_global_scope():
    """There, it would capture the symbols of a neighbour that comes later."""
    code = """
        import ctypes
        x, y = ramp(100), ramp(100)
        mlir_offload.compile(BASICS).once(1.0, x, y)
        assert (y == 2 * x).all()
        print(hasattr(ctypes.CDLL(None), "LLVMContextCreate"))
        """
    assert run_python(code).split() == ["False"]
