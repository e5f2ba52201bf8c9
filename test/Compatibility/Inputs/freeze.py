#!/usr/bin/env python3
"""Stores FOLDER/program.mlir in every other form that a user can keep.

Run it once, on a new folder, when a release adds to the dialect or raises a version.
"""

import argparse
import ctypes
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TARGET = "x86-64"


class String(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("length", ctypes.c_size_t)]

    @staticmethod
    def of(text: bytes) -> "String":
        return String(ctypes.cast(ctypes.c_char_p(text), ctypes.c_void_p), len(text))


def compile_program(build: Path, source: bytes) -> bytes:
    """No tool writes an MlirOffloadOutputProgram, so this asks the C API."""
    api = ctypes.CDLL(str(build / "lib/libOffloadCAPI.so"))

    def call(name: str, *arguments: object) -> ctypes.c_void_p:
        function = api[name]
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    parts: list[bytes] = []
    keep = ctypes.CFUNCTYPE(None, String, ctypes.c_void_p)(
        lambda part, _: parts.append(ctypes.string_at(part.data, part.length))
    )
    registry = call("mlirDialectRegistryCreate")
    call("mlirOffloadRegisterDialects", registry)
    context = call("mlirContextCreateWithRegistry", registry, False)
    module = call("mlirOffloadParse", context, String.of(source), String.of(b"program.mlir"))
    options = f"target={TARGET}".encode()
    call("mlirOffloadCompile", module, String.of(options), 0, keep, None)
    return parts[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    args = parser.parse_args()
    build = args.build.resolve()
    if (args.folder / "program.mlirbc").exists():
        sys.exit(f"error: {args.folder} is frozen already")

    for tool, flag, output in [
        ("offload-opt", "--emit-bytecode", "program.mlirbc"),
        ("offload-opt", "--mlir-print-op-generic", "generic.mlir"),
        ("offload-compile", "--emit=header", "program.inc"),
        ("offload-compile", f"--target={TARGET}", "program.o"),
    ]:
        command = [build / "bin" / tool, "program.mlir", flag, "-o", output]
        subprocess.run(command, cwd=args.folder, check=True)
    source = (args.folder / "program.mlir").read_bytes()
    (args.folder / "program.bin").write_bytes(compile_program(build, source))
    subprocess.run(["gzip", "-9fn", "program.o", "program.bin"], cwd=args.folder, check=True)


if __name__ == "__main__":
    main()
