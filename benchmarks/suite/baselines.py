"""Builds and calls the twins."""

import ctypes
import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).parent / "twins"


def find_tool(*names: str) -> str:
    for name in names:
        if path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/local/cuda/bin"):
            return path
    raise RuntimeError(f"the twins need {' or '.join(names)}")


def compiler(kind: str) -> list[str]:
    """`kind` is "openmp", "check", or an architecture such as "sm_90", perhaps with "-restrict"."""
    if kind.startswith("sm_"):
        architecture, _, restrict = kind.partition("-")
        flags = ["-O3", f"-arch={architecture}", "-Xcompiler=-fPIC,-fvisibility=hidden"]
        return [find_tool("nvcc"), *flags, *(["--restrict"] if restrict else [])]
    # A check needs no speed, and so saves the time of compiling for it.
    tuning = ["-O0"] if kind == "check" else ["-O3", "-march=native", "-ffp-contract=fast"]
    tool = os.environ.get("CXX") or find_tool("clang++-22", "clang++", "g++")
    # Clang warns about what libstdc++ 12 does inside stable_sort.
    quiet = "-Wno-deprecated-declarations"
    return [tool, *tuning, quiet, "-fopenmp", "-fPIC", "-fvisibility=hidden"]


def build(kind: str, folder: Path) -> Path:
    """The library of all the twins. One that `folder` has from the same sources is kept."""
    command = compiler(kind)
    digest = hashlib.sha256(" ".join([Path(command[0]).name, *command[1:]]).encode())
    for path in sorted(SOURCES.iterdir()):
        digest.update(path.read_bytes())
    library = folder.resolve() / f"{kind}-{digest.hexdigest()[:12]}.so"
    if library.exists():
        return library
    folder.mkdir(parents=True, exist_ok=True)
    language = ["-std=c++17", "-x", "cu" if kind.startswith("sm_") else "c++"]
    with tempfile.TemporaryDirectory(dir=folder) as scratch:

        def compile_one(source: Path) -> str:
            made = f"{scratch}/{source.stem}.o"
            subprocess.run([*command, *language, "-c", source, "-o", made], check=True)
            return made

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            objects = list(pool.map(compile_one, sorted(SOURCES.glob("*.cpp"))))
        subprocess.run([*command, "-shared", *objects, "-o", f"{scratch}/all.so"], check=True)
        os.replace(f"{scratch}/all.so", library)
    return library


class Action(IntEnum):
    RUN = 0
    CAPTURE = 1
    REPLAY = 2


class Argument(ctypes.Structure):
    """As in Twin.h."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("shape", ctypes.c_int64 * 5),
        ("real", ctypes.c_double),
        ("integer", ctypes.c_int64),
    )


def address(array: Any) -> int:
    return int(array.ctypes.data if hasattr(array, "ctypes") else array.data.ptr)


def pack(value: Any) -> Argument:
    if isinstance(value, int | float):
        return Argument(real=value, integer=int(value))
    return Argument(address(value), value.shape)


@functools.cache
def load(library: Path) -> ctypes.CDLL:
    return ctypes.CDLL(str(library))


def bind(library: Path, name: str, values: Sequence[Any]) -> Callable[[int, Action], None]:
    """The twin, as a function of its repetitions. It returns when they have finished."""
    function = load(library)[f"twin_{name}"]
    function.argtypes = ctypes.c_void_p, ctypes.c_int64, ctypes.c_int
    function.restype = ctypes.c_char_p
    arguments = (Argument * len(values))(*map(pack, values))

    def call(reps: int, action: Action) -> None:
        if error := function(arguments, reps, action):
            raise RuntimeError(f"the twin failed: {error.decode()}")

    return call
