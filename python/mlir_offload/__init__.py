"""Safe GPU kernels, from MLIR or from Python functions, on the arrays that you already have."""

from ._compile import Module, compile, emit, stages
from ._decorators import Compiled, host, kernel
from ._errors import (
    ArgumentError,
    ArgumentTypeError,
    CompileError,
    DeviceError,
    Diagnostic,
    Error,
    KernelFault,
    KernelWarning,
    OutOfMemoryError,
)
from ._ir import IR, parse
from ._language import (
    Affine,
    Atomic,
    In,
    Indexed,
    Out,
    Reduce,
    Shape,
    Stride,
    Tile,
    Unsafe,
    atomic,
    barrier,
    block_id,
    block_size,
    clamped,
    each,
    global_id,
    grid_size,
    launch_grid,
    padded,
    shared,
    shuffle,
    thread_id,
    wrapped,
)
from ._native import Function, synchronize
from ._options import Options
from ._resident import Residency, resident

__all__ = [
    "IR",
    "ArgumentError",
    "ArgumentTypeError",
    "CompileError",
    "DeviceError",
    "Diagnostic",
    "Error",
    "Function",
    "KernelFault",
    "Module",
    "Options",
    "OutOfMemoryError",
    "Residency",
    "compile",
    "emit",
    "parse",
    "resident",
    "stages",
    "synchronize",
]

# Kernels written in Python.
__all__ += [
    "Affine",
    "Atomic",
    "Compiled",
    "In",
    "Indexed",
    "KernelWarning",
    "Out",
    "Reduce",
    "Shape",
    "Stride",
    "Tile",
    "Unsafe",
    "atomic",
    "barrier",
    "block_id",
    "block_size",
    "clamped",
    "each",
    "global_id",
    "grid_size",
    "host",
    "kernel",
    "launch_grid",
    "padded",
    "shared",
    "shuffle",
    "thread_id",
    "wrapped",
]
