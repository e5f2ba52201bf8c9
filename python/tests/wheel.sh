#!/bin/bash
# Builds two wheels, one against the shared LLVM and one standalone, and tests each in an environment
# away from the checkout. It follows python/build.sh, whose compiler and ccache it shares, and so
# compiles little. For the same reason these wheels, unlike utils/wheel.sh's, suit only this system.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
OFFLOAD_PACKAGES="liblld-22-dev libpolly-22-dev zlib1g-dev libzstd-dev" \
  utils/build.sh offload-headers
llvm=$(<build/llvm-prefix.txt)
away=$(mktemp -d)
export PIP_DISABLE_PIP_VERSION_CHECK=1
python3 -m venv "$away/venv"
"$away/venv/bin/pip" install --quiet pytest "numpy>=2" "scikit-build-core>=1.0" "nanobind>=3.0,<4"

# The precompiled header records its folder, so ccache helps only a build at the same path.
mv -T build build-aside
trap 'rm -rf "$away" "$root/build"; mv -T "$root/build-aside" "$root/build"' EXIT
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
for standalone in OFF ON; do
  CC=$llvm/bin/clang CXX=$llvm/bin/clang++ LDFLAGS=-fuse-ld=lld SKBUILD_BUILD_DIR=build \
    CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true) \
    CMAKE_ARGS="-DMLIR_DIR=$llvm/lib/cmake/mlir -DLLVM_DIR=$llvm/lib/cmake/llvm -DOFFLOAD_STANDALONE=$standalone" \
    "$away/venv/bin/pip" install --quiet --no-build-isolation --no-deps --force-reinstall .
  env -u PYTHONPATH -u LD_LIBRARY_PATH "$away/venv/bin/pytest" --quiet python/tests/installed.py
done
