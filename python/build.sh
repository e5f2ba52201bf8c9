#!/bin/bash
# Builds the package into build/python, for the Python of build/venv, which it makes.
set -euo pipefail
cd "$(dirname "$0")/.."
OFFLOAD_PACKAGES="python3-dev python3-venv ${OFFLOAD_PACKAGES:-}" utils/build.sh offload-headers
# A toolchain from conda brings its own Python and CMake.
PATH=$(<build/llvm-prefix.txt)/bin:$PATH

if ! cmp -s python/requirements-dev.txt build/venv/requirements.txt; then
  echo "Installing with pip, into build/venv: python/requirements-dev.txt" >&2
  python3 -m venv build/venv
  build/venv/bin/python -m pip install --quiet --disable-pip-version-check \
    -r python/requirements-dev.txt
  cp python/requirements-dev.txt build/venv/requirements.txt
fi
cmake -B build -S . --log-level=WARNING -DOFFLOAD_BUILD_PYTHON=ON \
  "-DPython_EXECUTABLE=$PWD/build/venv/bin/python" >/dev/null
utils/build.sh offload_python "$@"
