"""Our side of benchmarks/sharing passes the benchmark's checks, and the checks can fail."""

import importlib
import itertools
from types import SimpleNamespace

import pytest
from support import HERE


@pytest.fixture
def measure(monkeypatch):
    monkeypatch.syspath_prepend(HERE.parent.parent / "benchmarks/sharing")
    return importlib.import_module("measure")


def test_every_case(measure, capsys):
    passed = measure.run(measure.CASES, measure.Cpu(), importlib.import_module("natural"), True)
    table = capsys.readouterr().out
    assert passed, table
    assert "| cpu | 3 |" in table


def test_a_wrong_result(measure):
    idle = SimpleNamespace(**{case.ours: lambda *_: None for case in measure.CASES})
    for case in measure.CASES:
        row = measure.measure(case, measure.Cpu(), idle, True)
        assert "offload failed: AssertionError: wrong result" in row.error
        assert row.ratio is None


def test_bits_that_vary(measure):
    calls = itertools.count()

    def total(x, out):
        out[()] = x.sum() * (1 + 1e-6 * next(calls))

    row = measure.measure(measure.CASES[0], measure.Cpu(), SimpleNamespace(total=total), True)
    assert "bits differ" in row.error
