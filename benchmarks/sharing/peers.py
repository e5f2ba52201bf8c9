"""The libraries that we are compared with. Each peer binds a problem's arrays to one launch."""

import ctypes
import hashlib
import importlib
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

# A launch writes the problem's outputs, or else returns its one result.
Launch: TypeAlias = Callable[[], Any]
SOURCE = Path(__file__).with_name("Peers.cu")
EPSILON = 1e-5


class Call(ctypes.Structure):
    _fields_ = (
        ("scratch", ctypes.c_void_p),
        ("bytes", ctypes.c_size_t),
        ("arrays", ctypes.c_void_p * 8),
        ("sizes", ctypes.c_int * 8),
        ("descriptors", ctypes.c_void_p * 3),
        ("preprocessed", ctypes.c_bool),
    )


def build(folder: Path, architecture: str) -> Path:
    """Compiles Peers.cu, unless the folder has the result already."""
    digest = hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:12]
    library = folder / f"peers-{architecture}-{digest}.so"
    if not library.exists():
        folder.mkdir(parents=True, exist_ok=True)
        nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
        flags = ["-O3", f"-arch={architecture}", "-shared", "-Xcompiler=-fPIC", "-lcusparse"]
        partial = library.with_suffix(".partial")
        subprocess.run([nvcc, SOURCE, *flags, "--split-compile=0", "-o", partial], check=True)
        partial.rename(library)
    return library


def bind_cuda(library: ctypes.CDLL, name: str, tensors: list[Any]) -> Launch:
    """Allocates the scratch memory beforehand, as a careful user of CUB would."""
    call, function = Call(), library[name]
    for position, tensor in enumerate(tensors):
        call.arrays[position], call.sizes[position] = tensor.data_ptr(), tensor.numel()

    def launch() -> None:
        if status := function(ctypes.byref(call)):
            raise RuntimeError(f"{name} failed with status {status}")

    launch()
    call.owner = tensors[0].new_empty(call.bytes // tensors[0].element_size() + 1)
    call.scratch = call.owner.data_ptr()
    return launch


def bind_torch(name: str, tensors: list[Any]) -> Launch:
    """PyTorch's results come from its pool of memory, which takes no device time."""
    torch, (x, *rest) = importlib.import_module("torch"), tensors
    return {
        "softmax": lambda: torch.softmax(x, 1),
        "layer_norm": lambda: torch.layer_norm(x, x.shape[1:], rest[0], rest[1], EPSILON),
        "row_sums": lambda: x.sum(1),
        "column_sums": lambda: x.sum(0),
    }[name]


def bind_numpy(name: str, arrays: list[Any]) -> Launch:
    x, out = arrays
    return {
        "scan": lambda: np.cumsum(x, dtype=x.dtype, out=out),
        "sort": lambda: np.sort(x),
        "histogram": lambda: np.bincount(x, minlength=len(out)),
    }[name]
