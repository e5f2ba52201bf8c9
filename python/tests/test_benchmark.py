"""The benchmark's own kernels pass its checks, and the checks can fail."""

import importlib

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
