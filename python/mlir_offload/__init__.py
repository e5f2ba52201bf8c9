"""Safe GPU kernels, from MLIR or from Python functions, on the arrays that you already have."""

from ._compile import Module, compile, emit, stages
from ._errors import (
    ArgumentError,
    ArgumentTypeError,
    CompileError,
    DeviceError,
    Diagnostic,
    Error,
    KernelFault,
    OutOfMemoryError,
)
from ._ir import IR, parse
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
