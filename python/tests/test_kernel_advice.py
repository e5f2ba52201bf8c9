"""First drafts that are unsafe or ambiguous. Each message names a remedy, which works."""

import random
import re

import numpy as np
import pytest
from kernel_support import from_source

import mlir_offload as mo
from mlir_offload.random import normal, uniform

X = np.array([3, 0, 2, 3, 1])
GRAPH = np.array([[0, 9, 1], [9, 0, 1], [1, 1, 0]])
PLACES = np.where(X > 1, np.cumsum(X > 1) - 1, -1)

# The parameters and the body, the advice, the edit that follows it, the arguments, and the last.
DRAFTS = {
    "slots": (
        "x: In, count: Atomic, out: Out",
        "for i in each(x): out[x[i], atomic.add(count, x[i], 1)] = 1",
        "annotate it as Atomic",
        ("out: Out", "out: Atomic"),
        (X, np.zeros(4, int), np.zeros((4, 2), int)),
        [[1, 0], [1, 0], [1, 0], [1, 1]],
    ),
    "two loops": (
        "x: In, t: Out, out: Out",
        "for i in each(t): t[i] = x[i]\nfor i in each(out): out[i] = t[(i + 1) % len(t)]",
        "read it from a copy",
        ("= t[", "= x["),
        (X, 0 * X, 0 * X),
        np.roll(X, -1),
    ),
    "NumPy's generator": (
        "out: Out",
        "for i in each(out): out[i] = np.random.standard_normal()",
        "normal or integers from mlir_offload.random",
        ("np.random.standard_normal()", "normal(1, i)"),
        (np.zeros(3),),
        [normal(1, i) for i in range(3)],
    ),
    "Python's generator": (
        "out: Out",
        "for i in each(out): out[i] = random.random()",
        "use uniform(seed, i)",
        ("random.random()", "uniform(1, i)"),
        (np.zeros(3),),
        [uniform(1, i) for i in range(3)],
    ),
    "a shared variable": (
        "x: In, out: Reduce",
        "s = 0\nfor i in each(x): s += x[i]\nreturn s",
        "use a Reduce parameter",
        ("s += x[i]\n    return s", "out[()] += x[i]"),
        (X, np.zeros((), int)),
        9,
    ),
    "places from data": (
        "x: In, places: In, out: Out",
        "for i in each(x):\n  if x[i] > 1: out[places[i]] = x[i]",
        "annotate it as Atomic",
        ("out: Out", "out: Atomic"),
        (X, PLACES, np.zeros(3, int)),
        X[X > 1],
    ),
    "a list with gaps": (
        "x: In, places: In, out: Annotated[Out, Indexed('places')]",
        "for p, i in each(out):\n  if x[i] > 1: out[p] = x[i]",
        "annotate the output as Atomic, and index it",
        (
            "Annotated[Out, Indexed('places')]):\n    for p, i in each(out):",
            "Atomic):\n    for i in each(x):\n      p = places[i]",
        ),
        (X, PLACES, np.zeros(3, int)),
        X[X > 1],
    ),
    "shortest paths": (
        "old: In, out: Out",
        "for i, j in each(out): out[i, j] = min(out[i, j], out[i, 2] + out[2, j])",
        "read it from a copy",
        ("out[i, 2] + out[2, j]", "old[i, 2] + old[2, j]"),
        (GRAPH, GRAPH),
        [[0, 2, 1], [2, 0, 1], [1, 1, 0]],
    ),
    "a flag": (
        "x: In, out: Out",
        "for i in each(x):\n  if x[i] > 2: out[0] = 1",
        "annotate it as Atomic",
        ("out: Out", "out: Atomic"),
        (X, np.zeros(1, int)),
        [1],
    ),
}


@pytest.mark.parametrize("name", DRAFTS)
def test_the_advice_works(name):
    parameters, body, advice, edit, given, wanted = DRAFTS[name]
    source = f"def f({parameters}):\n" + "".join(f"    {line}\n" for line in body.splitlines())

    def run(text):
        function = from_source(text, random=random, normal=normal, uniform=uniform)
        mo.kernel(opt_level=0)(function)(*(arrays := [x.copy() for x in given]))
        return arrays[-1]

    with pytest.raises(mo.Error, match=re.escape(advice)):
        run(source)
    assert np.allclose(run(source.replace(*edit)), wanted)
