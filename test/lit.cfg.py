"""Configures lit. `-D build=DIR` names the build folder, by default build/."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
params = globals()["lit_config"].params
root = Path(__file__).resolve().parent.parent
build = Path(params.get("build", root / "build")).resolve()
llvm = Path((build / "llvm-prefix.txt").read_text().strip())

config.name = "offload"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = str(root / "test")
config.test_exec_root = params.get("output", str(build / "test"))

# conda keeps FileCheck in libexec.
folders = [build / "bin", llvm / "bin", llvm / "libexec/llvm", os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(map(str, folders))
# Tests run side by side, so idle threads must not spin.
config.environment["OMP_WAIT_POLICY"] = "passive"
for name in ("CUDA_PATH", "CUDA_HOME", "ROCM_PATH", "ASAN_OPTIONS", "CCACHE_DIR", "XDG_CACHE_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
# Some tests build CMake projects.
if ccache := shutil.which("ccache"):
    config.environment["CMAKE_CXX_COMPILER_LAUNCHER"] = ccache
    config.environment["CCACHE_SLOPPINESS"] = (
        "pch_defines,time_macros,include_file_mtime,include_file_ctime"
    )

config.substitutions += [
    ("%root", str(root)),
    ("%build", str(build)),
    ("%llvm", str(llvm)),
    ("%python", sys.executable),
    ("%discrete", "env OFFLOAD_DEVICE=discrete"),
]

cuda = os.environ.get("CUDA_PATH") or os.environ.get("CUDA_HOME") or "/usr/local/cuda"
if shutil.which("ptxas") or Path(cuda, "bin/ptxas").exists():
    config.available_features.add("cuda-toolkit")
if Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc").exists():
    config.available_features.add("rocm-device-libs")
if Path("/usr/include/hip/hip_runtime_api.h").exists():
    config.available_features.add("hip-headers")
if any(build.glob("python/mlir_offload/_native*.so")) and (build / "venv").exists():
    config.available_features.add("python-package")
if Path("/dev/kfd").exists():
    config.available_features.add("amd-gpu")
if (llvm / "lib/libomptarget.so").exists():
    config.available_features.add("omptarget")
if llvm == Path("/usr/lib/llvm-22") and shutil.which("dpkg-shlibdeps") and shutil.which("file"):
    config.available_features.add("debian-llvm")
if shutil.which("actionlint"):
    config.available_features.add("actionlint")
smi = shutil.which("nvidia-smi")
if smi and subprocess.run([smi, "-L"], capture_output=True, check=False).returncode == 0:
    config.available_features.add("gpu")
if (build / "lib/offload").exists():
    config.available_features.add("standalone")
    config.available_features -= {"omptarget", "debian-llvm"}
    # conda's clang links for glibc 2.28, with a linker that follows no library's rpath.
    flags = "+-Qunused-arguments +-fuse-ld=lld +-pthread +-ldl"
    config.environment["CCC_OVERRIDE_OPTIONS"] = f"# {flags}"
# See utils/test-aarch64.sh.
if params.get("host") == "aarch64":
    config.available_features.add("qemu")
    config.available_features -= {"omptarget", "gpu"}
