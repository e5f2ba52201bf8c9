#!/bin/bash
# usage: utils/test-aarch64.sh [TEST...]
# Builds the runtime for aarch64, and runs the integration tests (by default, all) under qemu-user.
# It follows utils/build.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- test/Integration
OFFLOAD_PACKAGES="qemu-user g++-aarch64-linux-gnu" utils/build.sh offload-compile offload-opt

llvm=$(<build/llvm-prefix.txt)
cross=$PWD/build/aarch64
PATH=$llvm/bin:$PATH
CCACHE_BASEDIR=$PWD cmake -S . -B "$cross" -G Ninja --log-level=WARNING -DOFFLOAD_RUNTIME_ONLY=ON \
  "-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE:-Release}" -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  "-DCMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true)" >/dev/null
CCACHE_BASEDIR=$PWD cmake --build "$cross" >&2

# To lit, the folder is a build like any other.
cp build/llvm-prefix.txt "$cross"
mkdir -p "$cross/bin"
ln -sf ../../bin/offload-opt "$cross/bin"
for tool in offload-compile offload-run clang clang++; do
  ln -sf "$PWD/test/Integration/Inputs/aarch64.py" "$cross/bin/$tool"
done
lit --succinct --verbose -D "build=$cross" -D host=aarch64 "$@"
