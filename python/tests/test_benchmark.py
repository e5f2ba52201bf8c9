"""The benchmark's own kernels pass its checks, and the checks can fail."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from support import HERE


@pytest.mark.parametrize("workload", ["triad", "stencil", "dot"])
def test_workloads(monkeypatch, workload):
    monkeypatch.syspath_prepend(HERE.parent.parent / "benchmarks/python")
    ours = importlib.import_module("with_offload")
    problem = ours.Problem(np, 20)
    problem.check(workload, ours.launches(problem)[workload]["plain"])
    with pytest.raises(AssertionError, match="wrong result"):
        problem.check(workload, lambda: None)


def test_the_simulations_agree_with_their_twins():
    script = HERE.parent.parent / "benchmarks/python/simulations/run.py"
    without = [] if importlib.util.find_spec("numba") else ["--without", "numba"]
    command = [sys.executable, "-B", script, "--on-cpu", "--rounds=1", *without]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and len(done.stdout.splitlines()) == 11, done.stdout + done.stderr
