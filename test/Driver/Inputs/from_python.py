"""from_python.py KIND [limits] uses the Python package on the stand-in's GPUs and the CPU."""

import ctypes as c
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import producers
import pytest

import mlir_offload as mo
from mlir_offload import In, Out, each

KIND = sys.argv[1]
LIBRARY, DLPACK, DEFAULT_STREAM = {
    "cuda": ("libcuda.so.1", producers.CUDA, 1),
    "hip": ("libamdhip64.so.6", producers.ROCM, 0),
}[KIND]
LIMITS = Path(__file__).with_name("limits.mlir")
driver = c.CDLL(LIBRARY)


def launches():
    return driver.standinCountCalls(b"cuLaunchKernelEx")


def upload(values):
    """A view of device memory, which the host must not touch."""
    context, memory, size = c.c_void_p(), c.c_void_p(), c.c_size_t(values.nbytes)
    assert not driver.cuDevicePrimaryCtxRetain(c.byref(context), 0)
    assert not driver.cuCtxSetCurrent(context)
    assert not driver.cuMemAlloc_v2(c.byref(memory), size)
    assert not driver.cuMemcpyHtoDAsync_v2(memory, values.ctypes, size, None)
    return np.frombuffer((c.c_char * values.nbytes).from_address(memory.value), values.dtype)


def download(view):
    values, size = np.empty_like(view), c.c_size_t(view.nbytes)
    assert not driver.cuMemcpyDtoHAsync_v2(values.ctypes, view.ctypes, size, None)
    return values


@mo.kernel
def gather(at: In, x: In, y: Out):
    for i in each(y):
        y[i] += x[at[i]]


at, x = np.arange(100)[::-1].copy(), np.arange(100.0)
y = np.zeros(100)
Path("twin.mlir").write_text(LIMITS.read_text() if sys.argv[2:] else gather.mlir(at, x, y))
twin = "offload-compile twin.mlir --target=cpu --emulate-gpu --save-temps -o twin.o"
subprocess.run(twin.split(), check=True)
os.environ["STANDIN_TWIN"] = str(Path("twin.cpu.so").resolve())

if sys.argv[2:]:
    limits, out = mo.compile(LIMITS, device=KIND), np.zeros(64, np.int64)
    limits.reverse_with(64 << 10, out)
    assert out.tolist() == list(range(63, -1, -1))
    with pytest.raises(mo.Error, match=r"limits.mlir:24:.*limit, .* is 65536"):
        limits.reverse_with((64 << 10) + 8, out)
    with pytest.raises(mo.Error, match=r"limits.mlir:33:.*4294967296 threads along x"):
        limits.idle_in(1 << 32)

    @mo.kernel(device=KIND)
    def say(y: Out):
        for i in each(y):
            print(i)

    with pytest.raises(mo.CompileError, match=r"from_python.py:\d+:.*'gfx90a' has no gpu.printf"):
        say(y)
    sys.exit()

# The CPU needs no driver.
gather.on("cpu")(at, x, y)
assert (y == x[at]).all()
assert driver.standinCountCalls(b"cuDeviceGetCount") == 0

# Host arrays go to an NVIDIA GPU by default, and to an AMD one if that is asked for.
(gather if KIND == "cuda" else gather.on(KIND))(at, x, y)
assert (y == 2 * x[at]).all()
assert launches() == 1

# GPU arrays stay where they are, whatever the option says.
lent = producers.Plain(upload(y), (DLPACK, 0))
gather.on("cpu")(at, x, lent)
assert (download(lent.array) == 3 * x[at]).all()
assert lent.waiting == [DEFAULT_STREAM]
assert launches() == 2

library = producers.with_exchange_api(stream=0)
gather(at, x, library(lent.array, (DLPACK, 0)))
assert (download(lent.array) == 4 * x[at]).all()
assert library.asked == [(DLPACK, 0)]

with pytest.raises(mo.KernelFault, match="index 100 is out of bounds"):
    gather(at + 1, x, lent)

with mo.resident(y, device=f"{KIND}:1"):
    gather.on(f"{KIND}:1")(at, x, y)
    assert (y == 2 * x[at]).all()
assert (y == 3 * x[at]).all()
assert launches() == 5
