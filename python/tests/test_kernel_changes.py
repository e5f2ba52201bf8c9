"""A kernel follows the globals, closures and helpers that it uses."""

import gc
import importlib
import math
import os
import time
import types
import weakref

import numpy as np
import pytest
from kernel_support import from_source

import mlir_offload as mo
from mlir_offload import Out, _specializations, each, kernel


@pytest.fixture
def compiles(monkeypatch):
    calls, real = [], _specializations.compile
    monkeypatch.setattr(
        _specializations, "compile", lambda *a, **k: calls.append(a) or real(*a, **k)
    )
    return calls


def filling(expression, **names):
    """A kernel that stores the expression, and its globals."""
    source = f"""
        @kernel
        def f(y: Out):
            for i in each(y):
                y[i] = {expression}
        """
    made = from_source(source, **names)
    return made, made.__wrapped__.__globals__


def value_of(function, dtype=float):
    y = np.zeros(1, dtype)
    function(y)
    return y[0]


def test_a_global(compiles):
    f, names = filling("STEP", STEP=1.5)
    assert [value_of(f), value_of(f, "f"), value_of(f)] == [1.5] * 3
    assert len(compiles) == 2
    names["STEP"] = 2.5
    assert [value_of(f), value_of(f, "f"), value_of(f)] == [2.5] * 3
    assert len(compiles) == 4
    del names["STEP"]
    with pytest.raises(mo.CompileError, match="'STEP' is not defined"):
        value_of(f)
    names["STEP"] = 3
    assert value_of(f) == 3


@pytest.mark.parametrize("make", [lambda: float("1.5"), lambda: float("nan"), lambda: np.int8(3)])
def test_an_equal_value_keeps_the_code(compiles, make):
    f, names = filling("PAIR[0]", PAIR=(make(), 1))
    value_of(f)
    names["PAIR"] = make(), 1
    np.testing.assert_equal(value_of(f), float(make()))
    assert len(compiles) == 1


def test_the_sign_of_zero_is_a_change():
    f, names = filling("ZERO", ZERO=0.0)
    assert math.copysign(1, value_of(f)) == 1
    names["ZERO"] = -0.0
    assert math.copysign(1, value_of(f)) == -1


def test_lists_and_attributes():
    settings = types.SimpleNamespace(weights=[[1, 2]])
    f, _ = filling("sum(settings.weights[0])", settings=settings)
    assert value_of(f) == 3
    settings.weights[0][1] = 5
    assert value_of(f) == 6
    settings.weights[0].append(1)
    assert value_of(f) == 7
    settings.weights = [[9]]
    assert value_of(f) == 9


def test_a_closure_and_a_kernel_that_a_host_function_calls():
    value = 1

    @kernel
    def fill(y: Out):
        for i in each(y):
            y[i] = value

    @mo.host
    def outer(y: Out):
        fill(y)

    assert (value_of(fill), value_of(outer)) == (1, 1)
    value = 2
    assert (value_of(fill), value_of(outer)) == (2, 2)


def test_a_helper():
    f, names = filling("helper()", helper=from_source("def f(x=1): return x"))
    assert value_of(f) == 1
    helper = names["helper"] = from_source("def f(x=1): return 2 * x")
    assert value_of(f) == 2
    helper.__defaults__ = (3,)
    assert value_of(f) == 6
    helper.__code__ = from_source("def f(x): return -x").__code__
    assert value_of(f) == -3


def test_a_helper_whose_file_was_edited(tmp_path, monkeypatch):
    def write(text, later):
        path.write_text(f"def same(): return 10\ndef helper(x): return {text}\n")
        os.utime(path, (time.time() + later,) * 2)

    path = tmp_path / "edited_helpers.py"
    write("x + 1", 10)
    monkeypatch.syspath_prepend(tmp_path)
    helpers = importlib.import_module("edited_helpers")
    write("x - 1", 20)
    assert value_of(filling("helpers.same()", helpers=helpers)[0]) == 10
    f, _ = filling("helpers.helper(i)", helpers=helpers)
    with pytest.raises(mo.CompileError, match="'helper' has changed since it was imported"):
        value_of(f)
    importlib.reload(helpers)
    assert value_of(f) == -1


def test_a_kernel_goes_with_its_globals():
    f, names = filling("STEP", STEP=1)
    value_of(f)
    alive = weakref.ref(f)
    del f, names
    gc.collect()
    assert alive() is None
