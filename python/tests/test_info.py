"""`python -m mlir_offload info`. test/Driver/python.test runs it on machines with GPUs."""

import re

from support import BASICS, start_python

import mlir_offload as mo


def info(**variables):
    code = "import runpy; sys.argv[1:] = ['info']; runpy.run_module('mlir_offload', {}, '__main__')"
    process = start_python(code, **variables)
    return process.communicate(timeout=300)[0], process.returncode


def test_the_device_the_toolkit_and_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFLOAD_CACHE_DIR", str(tmp_path / "cache"))
    mo.compile(BASICS)
    ptxas = tmp_path / "my cuda" / "bin" / "ptxas"
    ptxas.parent.mkdir(parents=True)
    ptxas.touch()
    output, status = info(OFFLOAD_DEVICE="discrete:3", CUDA_PATH=str(ptxas.parents[1]))
    assert status == 0, output
    assert re.search(f"ptxas +{re.escape(str(ptxas))}\n", output)
    assert re.search(f"folder +{re.escape(str(tmp_path))}/cache\n +programs +1, of ", output)
    assert "A kernel ran on 'discrete'.\nWhy no GPU is in use\n" in output
    assert "OFFLOAD_DEVICE  asks for 'discrete:3'" in output


def test_a_missing_device_and_a_cache_that_is_a_file():
    output, status = info(OFFLOAD_DEVICE="discrete:8", OFFLOAD_CACHE_DIR=f"{BASICS}/cache")
    assert status == 1, output
    assert "cache, which cannot be written" in output
    assert "A kernel failed.\n  OFFLOAD_DEVICE asks for 'discrete:8', but" in output


def test_a_variable_that_hides_the_toolkit(tmp_path):
    output, _ = info(CUDA_PATH="", CUDA_HOME=str(tmp_path))
    assert re.search("ptxas +not found in CUDA_HOME, so the driver", output)
