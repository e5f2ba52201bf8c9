"""neighbours.py NAME... imports and uses each library in turn, and then uses each again.

Each compiles anew in both rounds, and those that have threads use them.
"""

import os
import sys
import tempfile

import numpy as np

x = np.arange(1 << 20, dtype=np.float32) % 8
square = x[: 1 << 16].reshape(256, 256)
product = (square[:, :, None] * square[None]).sum(1)


def use_ours(a):
    from support import BASICS

    import mlir_offload

    y = np.ones_like(x)
    mlir_offload.compile(BASICS, cache=False).once(a, x, y)
    assert (y == a * x + 1).all()
    assert ".entry" in mlir_offload.stages(BASICS, target="sm_90")["sm_90.ptx"]


def use_torch(a):
    import torch

    assert ((a * torch.from_numpy(x)).numpy() == a * x).all()
    assert (torch.from_numpy(square).matrix_power(2).numpy() == product).all()


def use_jax(a):
    import jax

    assert (jax.jit(lambda x: a * x)(x) == a * x).all()


def use_numba(a):
    import numba

    assert (numba.njit(parallel=True)(lambda x: a * x)(x) == a * x).all()


def use_triton(a):
    """Triton's compiler needs no GPU."""
    import triton
    from triton.backends.compiler import GPUTarget

    global tl
    import triton.language as tl

    @triton.jit
    def store(y, a: tl.constexpr):
        tl.store(y + tl.arange(0, 32), a)

    source = triton.compiler.ASTSource(store, {"y": "*i32", "a": "constexpr"}, {"a": a})
    with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
        assert "st.global" in triton.compile(source, GPUTarget("cuda", 90, 32)).asm["ptx"]


def use_mkl(a):
    """mkl-service loads the library, which then starts Intel's or LLVM's OpenMP runtime."""
    import ctypes as c

    import mkl

    mkl.set_num_threads(2)
    with open("/proc/self/maps") as maps:
        library = c.CDLL(next(line.split()[-1] for line in maps if "libmkl_rt" in line))
    by_rows, untransposed, n, out = 101, 111, len(square), np.zeros_like(square)
    factor, result = (square.ctypes, n), (c.c_float(0), out.ctypes, n)
    library.cblas_sgemm(
        by_rows, untransposed, untransposed, n, n, n, c.c_float(a), *factor, *factor, *result
    )
    assert (out == a * product).all()


if __name__ == "__main__":
    for a in (2, 3):
        for name in sys.argv[1:]:
            globals()[f"use_{name}"](a)
            print(name)
