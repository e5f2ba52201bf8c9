"""A kernel follows the globals, closures and helpers that it uses."""

import builtins
import gc
import importlib
import math
import os
import runpy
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


def test_a_keyword_only_default_of_a_helper():
    helper = from_source("def f(*, x=1, y=[10]): return x + y[0]")
    f, _ = filling("helper()", helper=helper)
    assert value_of(f) == 11
    helper.__kwdefaults__["x"] = 2
    assert value_of(f) == 12
    helper.__kwdefaults__["y"][0] = 20
    assert value_of(f) == 22
    helper.__kwdefaults__ = {"x": 3, "y": (30,)}
    assert value_of(f) == 33


def test_the_defaults_and_the_code_of_a_kernel():
    source = """
        def f(y: Out, a=1, *, b=10):
            for i in each(y):
                y[i] = {}
        """
    function = from_source(source.format("a + b"))
    inner = kernel(function)
    outer = mo.host(lambda y: inner(y))

    def values():
        y = np.zeros(1)
        inner(y, b=100)
        return value_of(inner), value_of(outer), y[0]

    assert values() == (11, 11, 101)
    function.__defaults__ = (2,)
    assert values() == (12, 12, 102)
    function.__kwdefaults__["b"] = 20
    assert values() == (22, 22, 102)
    function.__code__ = from_source(source.format("a * b")).__code__
    assert values() == (40, 40, 200)


def test_a_global_that_hides_a_builtin(compiles):
    f, names = filling("abs(i - 2) + max(i, 0)")
    assert value_of(f) == 2
    names["unrelated"] = 1
    assert value_of(f) == 2 and len(compiles) == 1
    names["max"] = from_source("def f(x, y): return 10")
    assert value_of(f) == 12
    del names["max"]
    assert value_of(f) == 2


@pytest.mark.parametrize("owner, name", [(builtins, "ANSWER"), (math, "tau")])
def test_a_patched_library(monkeypatch, owner, name):
    f, _ = filling("math.tau" if owner is math else name)
    for value in (1, 2):
        monkeypatch.setattr(owner, name, value, raising=False)
        assert value_of(f) == value


def test_a_kernel_redefined_under_a_host_function():
    outer = from_source("@host\ndef f(y): inner(y)", inner=filling("1")[0])
    assert value_of(outer) == 1
    outer.__wrapped__.__globals__["inner"] = filling("2")[0]
    assert value_of(outer) == 2


def test_an_attribute_of_a_number():
    class Length(float):
        scale = 1

    f, names = filling("LENGTH.scale", LENGTH=Length(2))
    assert value_of(f) == 1
    names["LENGTH"].scale = 3
    assert value_of(f) == 3


@pytest.mark.parametrize("term", ["SHIFT", "SETTINGS['shift']", "shift()", "held()"])
@pytest.mark.parametrize("quote", ["", '"'], ids=["evaluated", "postponed"])
def test_what_an_affine_map_reads(compiles, term, quote):
    source = f"""
        def shift():
            return SHIFT
        def make(size, held):
            @kernel(block=size)
            def f(y: {quote}Annotated[Out, Affine(lambda t, b: size * b + t + {term})]{quote}):
                for i in each(y):
                    y[i] = 1
            return f
        f = make(2, shift)
        """
    f = from_source(source, SHIFT=0, SETTINGS={"shift": 0})
    names = f.__wrapped__.__globals__
    for shift in (0, 0, 1):
        names["SHIFT"] = names["SETTINGS"]["shift"] = shift
        y = np.zeros(2)
        f(y)
        assert y.tolist() == [1 - shift, 1]
    assert len(compiles) == 2
    del names["SHIFT"], names["SETTINGS"]
    with pytest.raises(mo.CompileError, match="not an affine map: name .* is not defined"):
        f(y)


FACTORY = """from mlir_offload import host
def make():
    return host(lambda: {})
def helper():
    return {}
@host
def total():
    return helper()
"""


@pytest.mark.parametrize("load", ["import", "run"])
def test_a_function_made_after_its_file_was_edited(tmp_path, monkeypatch, load):
    path = tmp_path / "edited_factory.py"
    path.write_text(FACTORY.format(1, 2))
    monkeypatch.syspath_prepend(tmp_path)
    names = (
        vars(importlib.import_module(path.stem)) if load == "import" else runpy.run_path(f"{path}")
    )
    path.write_text(FACTORY.format(1, 2) + "# A remark changes nothing.\n")
    assert names["make"]()() == 1
    path.write_text(FACTORY.format(333, 444))
    os.utime(path, (0, 0))
    with pytest.raises(mo.CompileError, match="has changed since it was imported") as caught:
        names["make"]()
    assert (caught.value.file, caught.value.line) == (str(path), 3)
    assert names["total"]() == 2


def test_a_cell_of_a_file_is_not_taken_for_an_edit(tmp_path):
    path = tmp_path / "cells.py"
    cell = "def f(x):\n    if x > 0:\n        x = math.sqrt(x)\n    return math.floor(x)\n"
    path.write_text("import math\n" + cell)
    names = {"math": math}
    exec(compile("\n" + cell, path, "exec"), names)
    assert mo.host(names["f"])(17.0) == 4


def test_an_old_kernel_follows_a_helper_that_was_reloaded_beside_it(tmp_path, monkeypatch):
    path = tmp_path / "reloaded.py"
    path.write_text(FACTORY.format(1, 2))
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module(path.stem)
    old = module.total
    assert old() == 2
    path.write_text(FACTORY.format(1, 555))
    importlib.reload(module)
    assert old() == 555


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
