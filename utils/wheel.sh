#!/bin/bash
# usage: utils/wheel.sh [PYTHON_VERSION...]
# Writes a manylinux wheel that needs no LLVM to dist/, for each of CPython 3.11 to 3.13.
# One abi3 wheel will not do: nanobind has it from 3.12 on, and a call uses more than the limited API.
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- 3.11 3.12 3.13

OFFLOAD_TOOLCHAIN=$(utils/conda.sh)
export OFFLOAD_TOOLCHAIN PATH=$OFFLOAD_TOOLCHAIN/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
# The versions share one build, of which only the extension differs.
export SKBUILD_BUILD_DIR=${SKBUILD_BUILD_DIR:-build-wheel} CMAKE_CXX_COMPILER_LAUNCHER=ccache
plain=$(mktemp -d)
trap 'rm -rf "$plain"' EXIT

for version; do
  python=$(utils/conda.sh "python-$version" "python=$version" pip patchelf)/bin
  tools=("scikit-build-core>=1.0" "nanobind>=3.0,<4" auditwheel)
  echo "Installing with pip, into ${python%/bin}: ${tools[*]}" >&2
  "$python/python" -m pip install --quiet --root-user-action=ignore "${tools[@]}"
  echo "Building for Python $version, in $SKBUILD_BUILD_DIR" >&2
  "$python/python" -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$plain" .
  PATH=$python:$PATH auditwheel repair --only-plat --plat "manylinux_2_28_$(uname -m)" \
    --wheel-dir dist "$plain"/*.whl
  rm "$plain"/*.whl
done
