"""Compiles with offload-compile, which has flags that Python lacks, such as --emulate-gpu."""

import ctypes
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import mlir_offload

BUILD = Path(mlir_offload.__file__).parents[2]
TOOL = BUILD / "bin/offload-compile"
if not TOOL.exists():
    TOOL = Path(mlir_offload.__file__).parent / "bin/offload-compile"
in_emulation = pytest.mark.skipif(not TOOL.exists(), reason="needs offload-compile")


def as_c_argument(value):
    if not isinstance(value, np.ndarray):
        return (ctypes.c_int64 if isinstance(value, int) else ctypes.c_double)(value)
    strides = (stride // value.itemsize for stride in value.strides)
    words = (value.ctypes.data, value.ctypes.data, 0, *value.shape, *strides)
    return (ctypes.c_int64 * len(words))(*words)


def by_tool(text, entry, library, *flags):
    """The function, for the CPU, and what the compiler said."""
    command = [TOOL, "-", "--target=cpu", *flags, "-o", library]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    function = ctypes.CDLL(str(library))[f"_mlir_ciface_{entry}"]
    return lambda *arguments: function(*map(as_c_argument, arguments)), done.stderr


def in_gpu_form(compiled, arguments, folder):
    text = re.sub(r'func.func @"?[\w.]+"?', "func.func @f", compiled.mlir(*arguments))
    return by_tool(text, "f", folder / "f.so", "--emulate-gpu", "--remarks")
