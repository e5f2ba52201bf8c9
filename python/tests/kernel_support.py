"""What the tests of Python kernels share."""

import inspect
import itertools
import linecache
import math
import textwrap
from typing import Annotated

import numpy as np

import mlir_offload

_numbers = itertools.count()


def from_source(source, **names):
    """Runs text as a notebook runs a cell, and returns its `f`. Its first line is line 1."""
    text, file = textwrap.dedent(source).lstrip("\n"), f"<cell {next(_numbers)}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    scope = {**vars(mlir_offload), "__name__": "cell", "np": np, "math": math, **names}
    scope["Annotated"] = Annotated
    exec(compile(text, file, "exec"), scope)
    return scope["f"]


def line_with(mark, function):
    """The number of the function's line that ends with the comment `mark`."""
    lines, first = inspect.getsourcelines(function)
    return next(first + k for k, line in enumerate(lines) if line.endswith(f"# {mark}\n"))


def assert_same(result, expected, ulps=0, context=""):
    """Compares bits, except that every NaN is alike."""
    assert result.dtype == expected.dtype, context
    if result.dtype.kind == "c":
        assert_same(result.real, expected.real, ulps, context)
        return assert_same(result.imag, expected.imag, ulps, context)
    if result.dtype.kind != "f":
        same = result == expected
    else:
        same = (result == expected) & (np.signbit(result) == np.signbit(expected))
        same |= np.isnan(result) & np.isnan(expected)
        if ulps:
            with np.errstate(all="ignore"):
                same |= abs(result - expected) <= ulps * np.spacing(abs(expected))
    wrong = np.flatnonzero(~same)[:8]
    assert same.all(), (
        f"at {wrong}: {result.flat[wrong]}, not {expected.flat[wrong]}, for {context}"
    )
