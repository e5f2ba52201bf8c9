#!/bin/bash
# Installs what is missing, then builds the given targets (or all) into build/.
# OFFLOAD_PACKAGES names further Debian packages that the caller needs.
set -euo pipefail
cd "$(dirname "$0")/.."

debian=/usr/lib/llvm-22/lib/cmake/mlir
grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release && has_apt=true || has_apt=false
packages=(cmake ninja-build ccache g++ python3 ${OFFLOAD_PACKAGES:-})
needed=(lib/libomptarget.so)
standalone=OFF
if [[ ${OFFLOAD_TOOLCHAIN:-} ]] || { [[ -z ${MLIR_DIR:-} && ! -d $debian ]] && ! $has_apt; }; then
  conda=$(utils/conda.sh) || {
    echo "offload needs LLVM 22, or else conda to install it. See docs/install.md." >&2
    exit 1
  }
  MLIR_DIR=$conda/lib/cmake/mlir PATH=$conda/bin:$PATH standalone=ON has_apt=false needed=()
elif [[ -z ${MLIR_DIR:-} ]]; then
  packages+=(libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22
    lld-22 liboffload-22-dev libomp-22-dev)
  MLIR_DIR=$debian
fi

if $has_apt; then
  missing=()
  for package in "${packages[@]}"; do
    dpkg-query -Wf '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  if ((${#missing[@]})); then
    echo "Installing with apt-get: ${missing[*]}" >&2
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" apt-get install -y -qq "${missing[@]}" >/dev/null
  fi
fi

llvm=$(realpath -m "$MLIR_DIR/../../..")
missing=()
for tool in cmake ninja python3; do
  command -v $tool >/dev/null || missing+=("$tool, on the PATH")
done
for file in lib/cmake/mlir/MLIRConfig.cmake bin/mlir-tblgen bin/clang++ \
  bin/ld.lld lib/libomp.so "${needed[@]}"; do
  [[ -e $llvm/$file ]] || missing+=("$llvm/$file")
done
if ((${#missing[@]})); then
  printf 'Missing: %s\n' "${missing[@]}" >&2
  echo "offload needs LLVM 22 with mlir, clang, lld, openmp and offload." \
    "To use your own, set MLIR_DIR to <prefix>/lib/cmake/mlir." >&2
  exit 1
fi

# ccache then finds its results by content, in any checkout.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
cmake -S . -B build -G Ninja --log-level=WARNING \
  "-DMLIR_DIR=$MLIR_DIR" "-DLLVM_DIR=$llvm/lib/cmake/llvm" -DOFFLOAD_STANDALONE=$standalone \
  "-DCMAKE_C_COMPILER=$llvm/bin/clang" "-DCMAKE_CXX_COMPILER=$llvm/bin/clang++" \
  "-DCMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true)" \
  -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DCMAKE_SHARED_LINKER_FLAGS=-fuse-ld=lld >/dev/null
ninja -C build "$@" >&2
