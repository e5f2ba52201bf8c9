"""Our side of benchmarks/sharing passes the benchmark's checks, and the checks can fail."""

import importlib
import itertools
from argparse import Namespace

import pytest
from support import HERE


@pytest.fixture
def measure(monkeypatch):
    monkeypatch.syspath_prepend(HERE.parent.parent / "benchmarks/sharing")
    monkeypatch.setenv("OFFLOAD_DEVICE", "discrete")
    return importlib.import_module("measure")


def test_every_case(measure, capsys):
    passed = measure.run(measure.CASES, Namespace(small=True, timeout=60))
    table = capsys.readouterr().out
    assert passed, table
    assert "| cpu | 3 |" in table


def test_a_wrong_result(measure):
    for case in measure.CASES:
        row = measure.measure(case, measure.Cpu(), lambda *_: None, True)
        assert "offload failed: AssertionError: wrong result" in row.error
        assert row.ratio is None


def test_bits_that_vary(measure):
    calls = itertools.count()

    def total(x, out):
        out[()] = x.sum() * (1 + 1e-6 * next(calls))

    row = measure.measure(measure.CASES[0], measure.Cpu(), total, True)
    assert "bits differ" in row.error
