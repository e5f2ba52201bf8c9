#!/bin/bash
# usage: utils/test-wheel.sh WHEEL [PYTEST_ARGUMENT...]
# Checks a wheel of utils/wheel.sh: its size, its tag, and a first kernel with an empty PATH. Then
# runs the Python tests (by default, all) against it, in a root whose C library is glibc 2.28.
set -euo pipefail
wheel=$(realpath -e "$1")
shift
cd "$(dirname "$0")/.."
root=$PWD
(($#)) || set -- python/tests python/tests/installed.py
export PIP_DISABLE_PIP_VERSION_CHECK=1

version=3.$(sed -E 's/.*-cp3([0-9]+)-.*/\1/' <<<"$wheel")
toolchain=$(utils/conda.sh)
python=$(utils/conda.sh "python-$version" "python=$version" pip patchelf)
system=$(utils/conda.sh system bubblewrap bash coreutils grep sed)
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT

size=$(stat -c %s "$wheel")
echo "The wheel has $((size / 1000000)) MB."
((size <= 70000000)) || { echo "That is more than 70." >&2; exit 1; }
"$python/bin/python" -m pip install --quiet --root-user-action=ignore auditwheel
"$python/bin/auditwheel" show "$wheel" | tr '\n' ' ' |
  grep -Eo 'consistent with the following platform tag: +"manylinux_2_(1[0-9]|2[0-8])_\w+"'

"$python/bin/python" -m venv "$away/venv"
bin=$away/venv/bin
"$bin/pip" download --quiet --dest "$away" "numpy>=2"
bare=(env -i PATH= "OFFLOAD_CACHE_DIR=$away/cache")
TIMEFORMAT="Installing it with NumPy, and a first kernel, took %1R s (%1U + %1S s of a processor)."
time {
  "${bare[@]}" "$bin/pip" install --quiet --disable-pip-version-check --no-index \
    --find-links "$away" "$wheel"
  "${bare[@]}" "$bin/python" examples/python/saxpy.py
}

echo "Installing with pip, into $away/venv: python/requirements-dev.txt" >&2
"$bin/pip" install --quiet -r python/requirements-dev.txt
glibc=$(echo "$toolchain"/*-conda-linux-gnu/sysroot)
cp -a "$glibc/lib64" "$away/lib64"
cp -L "$toolchain"/lib/lib{gcc_s.so.1,stdc++.so.6,z.so.1} "$away/lib64"
"$system/bin/bwrap" --ro-bind "$away/lib64" /lib64 --symlink /lib64 /usr/lib64 --symlink /lib64 /lib \
  --symlink "$system/bin/bash" /bin/sh --symlink "$system/bin" /usr/bin \
  --ro-bind /proc /proc --ro-bind /sys /sys --dev /dev --tmpfs /tmp --bind "$away" "$away" \
  --ro-bind "$toolchain" "$toolchain" --bind "$root" "$root" --chdir "$root" --clearenv \
  --setenv HOME /tmp --setenv CXX clang++ --setenv PATH "$bin:/usr/bin:$toolchain/bin" \
  bash -ec 'python -c "import os; assert os.confstr(\"CS_GNU_LIBC_VERSION\") == \"glibc 2.28\""
    exec pytest --quiet "$@"' - "$@"
