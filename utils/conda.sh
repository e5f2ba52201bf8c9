#!/bin/bash
# usage: utils/conda.sh [NAME PACKAGE...]
# Installs LLVM 22 and the rest of a toolchain from conda-forge, once, and prints its folder, which
# OFFLOAD_TOOLCHAIN may name. What it builds runs on glibc 2.28. With arguments, it does the same
# for a further environment within that folder.
set -euo pipefail

prefix=${OFFLOAD_TOOLCHAIN:-${XDG_CACHE_HOME:-$HOME/.cache}/mlir-offload-toolchain}
prefix=$(realpath -m "$prefix")
alone=()
if (($#)); then
  prefix+=/more/$1
  packages=("${@:2}")
else
  llvm=22.1.0
  platform=linux-$(uname -m | sed s/x86_64/64/)
  packages=("clangxx=$llvm=default_cfg*" {lld,llvmdev,llvm-openmp}"=$llvm" "sysroot_$platform=2.28"
    {libstdcxx,libgcc}"-devel_$platform=14" zlib zstd-static cuda-nvvm-tools=13.0
    cmake ninja ccache lit gtest python=3.12)
  # We use only their archives, headers and bitcode, so the libraries that they ask for stay out.
  alone=("mlir=$llvm" rocm-device-libs=6.4.3)
fi

# micromamba's --quiet would hide its errors too.
quietly() {
  local said
  said=$("$conda" "$@" 2>&1) || { printf '%s\n' "$said" "Could not install into $prefix" >&2; exit 1; }
}

add_alone() {
  echo @EXPLICIT >"$prefix/alone.txt"
  for package in "${alone[@]}"; do
    "$conda" search --json "${channel[@]}" "$package" |
      sed -n 's/^ *"url": "\(.*\)",\?$/\1/p' | tail -n 1 | grep . >>"$prefix/alone.txt" ||
      { echo "Could not find $package on conda-forge" >&2; exit 1; }
  done
  quietly install --yes --prefix "$prefix" --file "$prefix/alone.txt"
}

# A wheel carries these. conda keeps a package's licence in its cache, not in the environment.
gather_licences() {
  local folder=$prefix/share/offload-licences cached
  mkdir -p "$folder"
  cp -r "$prefix/share/licenses/libstdc++" "$folder"
  for package in llvmdev mlir lld llvm-openmp zlib zstd-static rocm-device-libs cuda-nvvm-tools; do
    cached=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' \
      "$prefix/conda-meta/$package"-[0-9]*.json)
    cp -rT "$cached/info/licenses" "$folder/$package"
  done
}

wanted=$(echo "${packages[@]}" "${alone[@]}")
if [[ $(cat "$prefix/offload-packages.txt" 2>/dev/null) != "$wanted" ]]; then
  conda=$(type -P micromamba mamba conda | head -n 1 || true)
  conda=${conda:-${MAMBA_EXE:-${CONDA_EXE:-}}}
  [[ $conda ]] || { echo "Missing: micromamba, mamba or conda, on the PATH" >&2; exit 1; }
  echo "Installing with ${conda##*/}, from conda-forge, into $prefix: $wanted" >&2
  channel=(--override-channels --channel conda-forge)
  # A further environment may have come first, and `create` refuses a folder that holds anything.
  if [[ $(ls -A "$prefix" 2>/dev/null) == more ]]; then
    mkdir "$prefix/conda-meta"
    touch "$prefix/conda-meta/history"
  fi
  [[ -d $prefix/conda-meta ]] && verb=install || verb=create
  quietly $verb --yes --prefix "$prefix" "${channel[@]}" "${packages[@]}"
  if ((${#alone[@]})); then
    add_alone
    gather_licences
  fi
  echo "$wanted" >"$prefix/offload-packages.txt"
fi
echo "$prefix"
