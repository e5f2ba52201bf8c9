#!/bin/bash
# usage: python/tests/frameworks.sh [--all]
# Runs the tests that need PyTorch or JAX, on their CPU builds. It follows python/build.sh.
# --all adds Inductor, Triton, numba, MKL and torch-mlir, which take a gigabyte and some minutes.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=$(build/venv/bin/python -c 'import sys; print("python=%d.%d" % sys.version_info[:2])')

# The PyTorch that pip would install needs several gigabytes of CUDA.
if [[ ${1:-} == --all ]]; then
  prefix=$(utils/conda.sh all-frameworks "$python" pip pytest 'pytorch=*=cpu_mkl*' mkl-service)
  wheels=(jax numba triton torch-mlir)
  chosen=()
else
  prefix=$(utils/conda.sh frameworks "$python" pip pytest 'pytorch=*=cpu_generic*')
  wheels=(jax)
  chosen=(-m 'not heavy')
fi
echo "Installing with pip, into $prefix: ${wheels[*]}" >&2
"$prefix/bin/python" -m pip install --quiet --no-compile --root-user-action=ignore "${wheels[@]}"

# The tests would skip a framework that cannot be imported.
"$prefix/bin/python" -c 'import jax, torch; print("JAX", jax.__version__, "PyTorch", torch.__version__)'
PYTHONPATH=$PWD/build/python "$prefix/bin/python" -m pytest --quiet "${chosen[@]}" \
  python/tests/test_{torch,jax,neighbours,libraries,tensors_benchmark}.py
