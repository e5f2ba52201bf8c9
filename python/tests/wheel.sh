#!/bin/bash
# Builds a wheel, installs it in a new environment away from the checkout, and uses it there.
# It follows python/build.sh, whose compiler and ccache it shares.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
llvm=$(<build/llvm-prefix.txt)
away=$(mktemp -d)
export PIP_DISABLE_PIP_VERSION_CHECK=1
python3 -m venv "$away/venv"

# The precompiled header records its folder, so ccache helps only a build at the same path.
mv -T build build-aside
trap 'rm -rf "$away" "$root/build"; mv -T "$root/build-aside" "$root/build"' EXIT
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
CC=$llvm/bin/clang CXX=$llvm/bin/clang++ LDFLAGS=-fuse-ld=lld SKBUILD_BUILD_DIR=build \
  CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true) \
  CMAKE_ARGS="-DMLIR_DIR=$llvm/lib/cmake/mlir -DLLVM_DIR=$llvm/lib/cmake/llvm" \
  "$away/venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$away" .
rm -r build

cd "$away"
venv/bin/pip install --quiet ./*.whl
env -u PYTHONPATH -u LD_LIBRARY_PATH OFFLOAD_CACHE_DIR=cache OFFLOAD_DEVICE=discrete \
  venv/bin/python - "$root" <<'END'
import ctypes
import sys
from pathlib import Path

import mlir_offload
import numpy as np

package = Path(mlir_offload.__file__).parent
source = Path(sys.argv[1], "python/tests/basics.mlir").read_text()
y = np.ones(3, np.float32)
mlir_offload.compile(source).once(2.0, np.arange(3, dtype=np.float32), y)
assert y.tolist() == [1, 3, 5]
Path("basics.so").write_bytes(mlir_offload.emit(source, "shared"))
ctypes.CDLL("./basics.so")
loaded = {line.split()[-1] for line in open("/proc/self/maps") if "offload" in line.lower()}
assert {Path(file).parent for file in loaded} == {package}, loaded
assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
print("The wheel works.")
END
