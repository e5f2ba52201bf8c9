"""What this machine offers, and why a GPU is not in use."""

import contextlib
import ctypes
import importlib.metadata
import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from . import _cache, _cuda, _native
from ._compile import compile
from ._errors import DeviceError, Error

PROBE = """
!out = !offload.region<?xi32, #offload.linear>
offload.kernel @store(%n: i32, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    memref.store %n, %mine[] : memref<i32>
  }
  offload.return
}
func.func @fill(%n: i32, %y: memref<?xi32>) {
  offload.launch @store(%n, %y) : i32, memref<?xi32>
  return
}"""
_TOOLS = {
    "ptxas": "the driver assembles kernels for NVIDIA instead",
    "libdevice": "kernels for NVIDIA cannot call functions such as exp",
    "ocml": "kernels for AMD cannot call functions such as exp",
}
_VARIABLES = (
    r"OFFLOAD_\w+|(CUDA|HIP|ROCR)_VISIBLE_DEVICES|CUDA_(PATH|HOME)|ROCM_PATH|OMP_NUM_THREADS"
)
_TIME_LIMIT = 120

Row = tuple[str, str]


def _versions() -> Iterator[Row]:
    try:
        version = importlib.metadata.version("mlir-offload")
    except importlib.metadata.PackageNotFoundError:
        version = "not installed"
    yield "mlir-offload", f"{version}, in {Path(__file__).parent}"
    yield "Python", f"{platform.python_version()}, with NumPy {np.__version__}"
    yield "system", platform.platform()


def _toolchain(target: str) -> list[str]:
    """The targets that `target` stands for, any problem with it, the CPU, and then files."""
    return os.fsdecode(_native.describe_toolchain(f"target={target}")).splitlines()


def _nvidia_gpus() -> Iterator[Row]:
    major_attribute, minor_attribute = 75, 76
    version = _cuda.ask("cuDriverGetVersion")
    yield "driver", f"CUDA {version // 1000}.{version % 1000 // 10}"
    _cuda.call("cuInit", 0)
    for index in range(_cuda.ask("cuDeviceGetCount")):
        device, name = _cuda.ask("cuDeviceGet", index), ctypes.create_string_buffer(256)
        _cuda.call("cuDeviceGetName", name, len(name), device)
        major = _cuda.ask("cuDeviceGetAttribute", major_attribute, device)
        minor = _cuda.ask("cuDeviceGetAttribute", minor_attribute, device)
        size = _cuda.ask("cuDeviceTotalMem_v2", device, kind=ctypes.c_size_t) / 2**30
        yield f"cuda:{index}", f"{os.fsdecode(name.value)}, sm_{major}{minor}, {size:.1f} GiB"


def _devices() -> tuple[list[Row], dict[str, str]]:
    """Also, for each kind of GPU that cannot be used, the reason."""
    _, level, name = _toolchain("cpu")[0].split(maxsplit=2)
    rows, obstacles = [("cpu", f"{name}, {level}, {len(os.sched_getaffinity(0))} cores")], {}
    for kind in ("cuda", "hip"):
        found, problem, *_ = _toolchain(f"native-{kind}")
        if not (targets := found.split()[1:]):
            obstacles[kind] = problem
        elif kind == "hip":
            rows.append((kind, targets[0]))
            obstacles[kind] = "an AMD card is used only when asked for: set OFFLOAD_DEVICE=hip"
    try:
        rows += _nvidia_gpus()
    except DeviceError as error:
        obstacles["cuda"] = str(error)
    if "cuda" in obstacles and (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        obstacles["cuda"] += f"; CUDA_VISIBLE_DEVICES is {visible!r}"
    return rows, obstacles


def _toolkits() -> Iterator[Row]:
    files = [Path(line.rsplit(maxsplit=2)[0]) for line in _toolchain("cpu")[1:]]
    for tool, otherwise in _TOOLS.items():
        found = [str(file) for file in files if file.name.startswith(tool)]
        variables = ["ROCM_PATH"] if tool == "ocml" else ["CUDA_PATH", "CUDA_HOME"]
        where = next((f" in {name}" for name in variables if os.environ.get(name)), "")
        yield tool, found[0] if found else f"not found{where}, so {otherwise}"


def _cached() -> Iterator[Row]:
    try:
        folder = _cache.directory()
    except RuntimeError:
        yield "folder", "none, as there is no home folder; set OFFLOAD_CACHE_DIR"
        return
    existing = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    is_writable = os.path.isdir(existing) and os.access(existing, os.W_OK)
    yield "folder", f"{folder}{'' if is_writable else ', which cannot be written'}"
    sizes: list[int] = []
    with contextlib.suppress(OSError):
        sizes += (path.stat().st_size for path in folder.glob("??/" + "[0-9a-f]" * 64))
    yield "programs", f"{len(sizes)}, of {sum(sizes) / 2**20:.1f} MiB in all"


def probe() -> None:
    y = np.zeros(1000, np.int32)
    try:
        compile(PROBE, name="<info>", cache=False).fill(7, y)
    except Error as error:
        sys.exit(re.sub(r"<info>:\d+:\d+: ", "", str(error)))
    if (y != 7).any():
        sys.exit("it gave a wrong result")


def _try_kernel() -> tuple[str | None, list[str]]:
    """The kind of device that ran it, and what else was said. A driver may crash or hang."""
    command = [sys.executable, "-c", f"from {__name__} import probe; probe()"]
    variables = {"OFFLOAD_STATS": "1", "OFFLOAD_TRACE": "0", "OFFLOAD_PROFILE": "0"}
    try:
        done = subprocess.run(
            command, env=os.environ | variables, stderr=subprocess.PIPE, timeout=_TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        return None, [f"it had not ended after {_TIME_LIMIT} s"]
    said = os.fsdecode(done.stderr)
    statistics = re.compile(r"^offload: device=(\w+) .*\n", re.MULTILINE)
    lines = statistics.sub("", said).splitlines()
    if done.returncode or not (kind := statistics.search(said)):
        return None, lines or [f"it ended with status {done.returncode}"]
    return kind[1], lines


def _print(title: str, rows: Iterable[Row]) -> None:
    if rows := list(rows):
        width = max(len(name) for name, _ in rows)
        print(title, *(f"  {name:{width}}  {text}" for name, text in rows), sep="\n", flush=True)


def report() -> bool:
    """Prints it all, and says whether a kernel ran."""
    _print("Versions", _versions())
    variables = sorted(name for name in os.environ if re.fullmatch(_VARIABLES, name))
    _print("Environment", [(name, repr(os.environ[name])) for name in variables])
    _print("Toolkits", _toolkits())
    _print("Cache", _cached())
    devices, obstacles = _devices()
    _print("Devices", devices)
    kind, said = _try_kernel()
    print(f"A kernel ran on '{kind}'." if kind else "A kernel failed.", *said, sep="\n  ")
    if kind not in ("cuda", "hip"):
        if kind and (asked := os.environ.get("OFFLOAD_DEVICE")):
            obstacles = {"OFFLOAD_DEVICE": f"asks for {asked!r}", **obstacles}
        _print("Why no GPU is in use", obstacles.items())
    return kind is not None
