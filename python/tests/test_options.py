"""The options that change how a program computes: `contract` and `autotune`."""

import platform
from pathlib import Path

import numpy as np
import pytest
from kernel_support import from_source
from support import run_python

import mlir_offload as mo

MULTIPLY_AND_ADD = """
    def f(x: In, y: Out):
        for i in each(y):
            y[i] += x[i] * x[i]
"""


def test_contract_rounds_once():
    if platform.machine() == "x86_64" and "fma" not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip("this processor has no fused multiply and add")
    x, plain = np.array([1 + 2.0**-30]), from_source(MULTIPLY_AND_ADD)
    outer = from_source("def f(x: In, y: Out):\n    inner(x, y)", inner=mo.kernel(plain))
    text = mo.kernel(plain).mlir(x, x.copy())
    for contract, wanted in (False, 2.0**-29), (True, 2.0**-29 + 2.0**-60):
        for function in (
            mo.kernel(contract=contract)(plain),
            mo.host(contract=contract)(outer),
            mo.compile(text, contract=contract)["cell.f"],
        ):
            function(x, y := np.array([-1.0]))
            assert y[0] == wanted


def test_autotune_launches_once_and_remembers(tmp_path):
    code = f"""
        from kernel_support import from_source
        f = mlir_offload.kernel(autotune=True)(from_source({MULTIPLY_AND_ADD!r}))
        x, y = ramp(3000), np.ones(3000, np.float32)
        for count in 1, 2:
            f(x % 7, y)
            assert (y == 1 + count * (x % 7) ** 2).all()
    """
    choices = tmp_path / "choices.txt"
    said = run_python(code, OFFLOAD_TUNING=str(choices))
    assert "schedule 2 of" in said and said.count("it takes schedule") == 1
    assert "'f_kernel'" in choices.read_text()
    assert run_python(code, OFFLOAD_TUNING=str(choices)) == ""


def test_autotune_needs_optimisation():
    with pytest.raises(mo.CompileError, match="autotuning needs -O2"):
        mo.kernel(autotune=True, opt_level=1)(from_source(MULTIPLY_AND_ADD))(*np.ones((2, 3)))
