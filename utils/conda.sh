#!/bin/bash
# Installs LLVM 22 and the rest of a toolchain from conda-forge, once, and prints its folder.
# What it builds runs on glibc 2.28. OFFLOAD_TOOLCHAIN names another folder.
set -euo pipefail

prefix=${OFFLOAD_TOOLCHAIN:-${XDG_CACHE_HOME:-$HOME/.cache}/mlir-offload-toolchain}
llvm=22.1.0
platform=linux-$(uname -m | sed s/x86_64/64/)
packages=("clangxx=$llvm=default_cfg*" {lld,llvmdev,llvm-openmp}=$llvm "sysroot_$platform=2.28"
  {libstdcxx,libgcc}"-devel_$platform=14" zlib zstd-static cuda-nvvm-tools=13.0
  cmake ninja ccache lit gtest python=3.12)
# We use only their archives, headers and bitcode, so the libraries that they ask for stay out.
alone=(mlir=$llvm rocm-device-libs=6.4.3)

wanted="${packages[*]} ${alone[*]}"
if [[ $(cat "$prefix/offload-packages.txt" 2>/dev/null) != "$wanted" ]]; then
  conda=$(type -P micromamba mamba conda | head -n 1 || true)
  conda=${conda:-${MAMBA_EXE:-${CONDA_EXE:-}}}
  [[ $conda ]] || { echo "Missing: micromamba, mamba or conda, on the PATH" >&2; exit 1; }
  echo "Installing with ${conda##*/}, from conda-forge, into $prefix: $wanted" >&2
  channel=(--override-channels --channel conda-forge)
  [[ -d $prefix/conda-meta ]] && verb=install || verb=create
  "$conda" $verb --yes --quiet --prefix "$prefix" "${channel[@]}" "${packages[@]}" >&2
  echo @EXPLICIT >"$prefix/alone.txt"
  for package in "${alone[@]}"; do
    "$conda" search --json "${channel[@]}" "$package" |
      sed -n 's/^ *"url": "\(.*\)",\?$/\1/p' | tail -n 1 | grep . >>"$prefix/alone.txt"
  done
  "$conda" install --yes --quiet --prefix "$prefix" --file "$prefix/alone.txt" >&2
  # For the wheel. conda keeps a package's licence in its cache, not in the environment.
  licences=$prefix/share/offload-licences
  mkdir -p "$licences"
  cp -r "$prefix/share/licenses/libstdc++" "$licences"
  for package in llvmdev mlir lld llvm-openmp zlib zstd-static rocm-device-libs cuda-nvvm-tools; do
    cached=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' \
      "$prefix/conda-meta/$package"-[0-9]*.json)
    cp -rT "$cached/info/licenses" "$licences/$package"
  done
  echo "$wanted" >"$prefix/offload-packages.txt"
fi
echo "$prefix"
