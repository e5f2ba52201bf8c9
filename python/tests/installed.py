"""An installed package works away from the checkout. wheel.sh and utils/test-wheel.sh run these."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mlir_offload

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(mlir_offload.__file__).parent
SCRIPTS = Path(sys.executable).parent
STANDALONE = (PACKAGE / "lib/offload").exists()
standalone = pytest.mark.skipif(not STANDALONE, reason="needs a standalone build")

EXP = """
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @raise(%y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %v = memref.load %mine[] : memref<f32>
    %e = math.exp %v : f32
    %wide = arith.extf %e : f32 to f64
    %third = arith.constant 3.0 : f64
    %part = arith.divf %wide, %third : f64
    %half = arith.truncf %part : f64 to f16
    %back = arith.extf %half : f16 to f32
    memref.store %back, %mine[] : memref<f32>
  }
  offload.return
}
func.func @run(%y: memref<?xf32>) {
  offload.launch @raise(%y) : memref<?xf32>
  return
}
"""


@pytest.fixture
def run(tmp_path):
    """Runs a program in a new folder. A standalone package gets no PATH and no toolkit."""
    assert ROOT not in PACKAGE.parents
    (tmp_path / "exp.mlir").write_text(EXP)
    bare = {"PATH": "", "CUDA_PATH": "/none", "ROCM_PATH": "/none"} if STANDALONE else {}

    def start(*command, **variables):
        result = subprocess.run(
            command, cwd=tmp_path, env=os.environ | bare | variables, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return start


def test_the_readme(run, tmp_path):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "README.md").read_text(), re.S | re.M)
    examples = dict(blocks)
    (tmp_path / "first.py").write_text(examples["python"])
    assert run(sys.executable, "first.py") == examples["text"]
    (tmp_path / "scale.mlir").write_text(examples["mlir"])
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", examples["console"], re.M)
    assert steps
    for command, output in steps:
        tool, *words = shlex.split(command)
        assert run(SCRIPTS / tool, *words) == output


def test_it_loads_only_its_own_libraries(run):
    code = """
import ctypes, numpy as np, mlir_offload as mo
from pathlib import Path
y = np.array([0, 1], np.float32)
mo.compile(Path("exp.mlir")).run(y)
assert y.tolist() == np.float16(np.exp([0, 1]) / 3).tolist(), y
Path("exp.so").write_bytes(mo.emit(Path("exp.mlir"), "shared", target="cpu"))
z = np.array([0, 1], np.float32)
descriptor = (ctypes.c_int64 * 5)(z.ctypes.data, z.ctypes.data, 0, 2, 1)
ctypes.CDLL("./exp.so")._mlir_ciface_run(descriptor)
assert z.tolist() == y.tolist(), z
print(open("/proc/self/maps").read())"""
    files = set(re.findall(r"/\S+\.so\S*", run(sys.executable, "-c", code)))
    ours = [Path(file) for file in files if "offload" in Path(file).name.lower()]
    assert {file.parent for file in ours} == {PACKAGE / "lib"}
    assert any("libLLVM" in file for file in files) != STANDALONE
    assert (PACKAGE / "py.typed").exists() and (PACKAGE / "_native.pyi").exists()


def test_the_tools(run, tmp_path):
    example = ROOT / "examples/saxpy.mlir"
    assert run(SCRIPTS / "offload-run", example) == "( 12, 14, 16, 18 )\n"
    assert "llvm.func @main" in run(SCRIPTS / "offload-opt", example, "--offload-pipeline")
    run(SCRIPTS / "offload-compile", example, "-o", "saxpy", PATH=os.environ["PATH"])
    assert run(tmp_path / "saxpy") == "( 12, 14, 16, 18 )\n"


def test_runner_utilities(run, tmp_path):
    (tmp_path / "print.mlir").write_text("""
      memref.global @table : memref<2x2xf32> = dense<[[1.0, 2.0], [3.0, 4.5]]>
      func.func private @printMemrefF32(memref<*xf32>)
      func.func @main() {
        %table = memref.get_global @table : memref<2x2xf32>
        %turned = memref.transpose %table (i, j) -> (j, i)
          : memref<2x2xf32> to memref<2x2xf32, strided<[1, 2]>>
        %copy = memref.alloca() : memref<2x2xf32>
        memref.copy %turned, %copy : memref<2x2xf32, strided<[1, 2]>> to memref<2x2xf32>
        %any = memref.cast %copy : memref<2x2xf32> to memref<*xf32>
        call @printMemrefF32(%any) : (memref<*xf32>) -> ()
        %halves = arith.constant dense<[0xBE00, 0x0001, 0x7C00]> : vector<3xf16>
        vector.print %halves : vector<3xf16>
        %brain = arith.constant 2.5 : bf16
        vector.print %brain : bf16
        return
      }""")
    printed = "".join(run(SCRIPTS / "offload-run", "print.mlir").split())
    assert printed.endswith("[[1,3],[2,4.5]](-1.5,5.96046e-08,inf)2.5")


def test_a_cmake_project(run):
    path = {"PATH": os.environ["PATH"], "CC": shutil.which("cc") or "clang"}
    project = ROOT / "test/Install/Inputs/saxpy"
    run("cmake", "-GNinja", "-S", project, "-B", ".", f"-DCMAKE_PREFIX_PATH={PACKAGE}", **path)
    run("ninja", **path)
    assert run("./saxpy") == "12 14 16\n"


@standalone
def test_the_c_api(run):
    inputs, lib = ROOT / "test/CAPI/Inputs", PACKAGE / "lib"
    flags = [f"-I{PACKAGE}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lOffloadCAPI", "-pthread"]
    run(shutil.which("cc") or "clang", inputs / "dialect.c", *flags, PATH=os.environ["PATH"])
    assert "offload.kernel" in run("./a.out", inputs / "functions.mlir")


@standalone
def test_it_exports_no_symbol_of_llvm(run):
    nm = shutil.which("nm") or "llvm-nm"
    for library in (*PACKAGE.glob("*.so"), *PACKAGE.glob("lib/lib[oO]ffload*.so")):
        names = run(nm, "-DCj", "--defined-only", library, PATH=os.environ["PATH"]).splitlines()
        own = r"mlir\w*[oO]ffload|offload|PyInit_|(_mlir_ciface_)?print|memrefCopy|rtclock"
        assert names and [name for name in names if not re.match(own, name)] == []


@pytest.mark.skipif(
    not (PACKAGE / "lib/offload/ocml.bc").exists(), reason="needs a release's wheel"
)
def test_math_needs_no_toolkit(run, tmp_path):
    run(
        SCRIPTS / "offload-compile", "exp.mlir", "--target=sm_90,gfx942", "--save-temps", "-o=exp.o"
    )
    assert "ex2.approx" in (tmp_path / "exp.sm_90.ptx").read_text()
    assert "llvm.exp" in (tmp_path / "exp.gfx942.ll").read_text()
    licences = PACKAGE / "share/doc/offload"
    assert all(any((licences / name).iterdir()) for name in ("mlir", "cuda-nvvm-tools", "nanobind"))


@pytest.mark.parametrize("wheel", ["cu13", "cuda_nvcc"])
def test_it_finds_the_ptxas_of_nvidias_wheel(run, tmp_path, wheel):
    """The package is copied into a new site-packages, beside a stand-in for that wheel."""
    site = tmp_path / "site"
    for folder in ("bin", "lib"):
        shutil.copytree(PACKAGE / folder, site / "mlir_offload" / folder)
    ptxas = site / "nvidia" / wheel / "bin/ptxas"
    ptxas.parent.mkdir(parents=True)
    ptxas.write_text("#!/bin/sh\necho $2 >asked\nexit 1")
    ptxas.chmod(0o755)
    # A toolkit comes first, so the PATH leads to one that has no ptxas where it belongs.
    (tmp_path / "ptxas").touch(0o755)
    tool, example = site / "mlir_offload/bin/offload-compile", ROOT / "examples/saxpy.mlir"
    unset = {"CUDA_PATH": "", "CUDA_HOME": "", "PATH": str(tmp_path)}
    run(tool, example, "--target=sm_90", "-o", "saxpy.o", **unset)
    assert (tmp_path / "asked").read_text() == "sm_90\n"
