#!/usr/bin/env python3
"""Stands in for the tool that links to it, so that a test's programs are for aarch64.

Each executable becomes a script that runs the real one under qemu. See utils/test-aarch64.sh.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TOOL = Path(sys.argv[0])
CROSS = TOOL.absolute().parent.parent
LIBRARIES = CROSS / "lib"
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


def run(command: list[str]) -> None:
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


def wrap(output: Path) -> None:
    real = output.rename(f"{output}.aarch64").absolute()
    output.write_text(f'#!/bin/sh\nexec {shlex.join([*QEMU, str(real)])} "$@"\n')
    output.chmod(0o755)


def compile_mlir(words: list[str], output: Path) -> bool:
    """Returns whether the output is an executable."""
    is_program = "--emit=exe" in words or output.suffix not in (".o", ".h", ".ll", ".so")
    if is_program:
        words.append(f"--link={LIBRARIES}/liboffload_runtime.a")
    elif output.suffix == ".so":
        words += [f"--link={LIBRARIES}/liboffload_runtime.so", f"--link=-Wl,-rpath,{LIBRARIES}"]
    run([str(CROSS.parent / "bin/offload-compile"), "--host=aarch64", *words])
    return is_program and str(output) != "-"


def compile_c(words: list[str]) -> bool:
    llvm = (CROSS / "llvm-prefix.txt").read_text().strip()
    # There is no libomp for aarch64 here, and the stream runtime needs none.
    words = [word for word in words if word not in ("-lomp", f"-L{llvm}/lib")]
    run([f"{llvm}/bin/{TOOL.name}", "--target=aarch64-linux-gnu", *words])
    return "-o" in words and not {"-c", "-shared"} & set(words)


def main(words: list[str]) -> int:
    if TOOL.name == "offload-run":
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "program")
            compile_mlir([*words, "-o", str(program)], program)
            return subprocess.run([*QEMU, program], check=False).returncode
    output = Path(words[words.index("-o") + 1] if "-o" in words else os.devnull)
    if compile_mlir(words, output) if TOOL.name == "offload-compile" else compile_c(words):
        wrap(output)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
