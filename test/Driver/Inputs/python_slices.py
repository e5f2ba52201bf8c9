"""Slices of host arrays come back from the stand-in's GPU in few copies, and change no gap."""

import ctypes
import os
import subprocess
from pathlib import Path

import numpy as np

from mlir_offload import Out, each, kernel

driver = ctypes.CDLL("libcuda.so.1")


@kernel
def negate(a: Out):
    for z, y, x in each(a):
        a[z, y, x] = -a[z, y, x]


Path("twin.mlir").write_text(negate.mlir(np.zeros((50, 50, 52), np.int32)[:, :, 1:-1]))
twin = "offload-compile twin.mlir --target=cpu --emulate-gpu --save-temps -o twin.o"
subprocess.run(twin.split(), check=True)
os.environ["STANDIN_TWIN"] = str(Path("twin.cpu.so").resolve())

# An array's shape, its slice, and the planes that come back one by one.
for shape, where, planes in [
    ((43, 47, 301), np.s_[1:-1, 1:-1, 1:-1], 0),
    ((3, 701, 1021), np.s_[:2, :, 3:-50], 0),
    ((17, 3, 70001), np.s_[:, :2, 1:], 0),
    ((9, 47, 301), np.s_[1:-1, 1:-1, 1:-1], 7),
    ((40, 47, 301), np.s_[:, 1:-1, :100], 40),
]:
    a = np.arange(1, np.prod(shape) + 1, dtype=np.int32).reshape(shape)
    wanted = a.copy()
    wanted[where] *= -1
    before = driver.standinCountCalls(b"cuMemcpy2DAsync_v2")
    negate(a[where])
    np.testing.assert_array_equal(a, wanted)
    uploads = 1 if where[1] == np.s_[:] else len(a[where])
    assert driver.standinCountCalls(b"cuMemcpy2DAsync_v2") - before == uploads + planes, shape
