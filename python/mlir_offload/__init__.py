"""Safe GPU kernels, from MLIR or from Python functions, on the arrays that you already have."""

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

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "CompileError",
    "DeviceError",
    "Diagnostic",
    "Error",
    "KernelFault",
    "OutOfMemoryError",
]
