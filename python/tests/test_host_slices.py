"""Assignments between slices of one array, against the same text in Python."""

import itertools
import random
import re

import numpy as np
import pytest
from kernel_support import from_source
from support import needs_discrete
from tool_support import in_emulation, in_gpu_form

from mlir_offload import host

# Slices of a dimension of 8 that have one shape, for `k` and `p` from 0 to 3.
ALIKE = [
    ["k", "p", "k + p", "0", "-2"],
    ["k : k + 2", "p + 1 : p + 3", ":2", "-2:", "1::-1", "k : k + 4 : 3", "p + 3 : p : -2"],
    ["::2", "1::2", "::-2", ":4", "4:", "k : k + 4", "p + 4 : p : -1"],
    ["1:", ":-1", ":0:-1"],
    [":", "::-1"],
]
FORMS = ["{} = {}", "{} = 1 - {}", "{} -= 2 * {} + {}", "{} = np.roll({}, 1, 0)"]


def define(body):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    return from_source(f"def f(a: Out, k: int, p: int):\n{lines}")


def agree(body, shapes, numbers):
    # NumPy's own copy between vectors of different steps may read what it has written.
    plain = define(re.sub(r"(?m)= a\[[^]]*\]$", r"\g<0>.copy()", body))
    compiled = host(define(body))
    for shape, k, p in itertools.product(shapes, numbers, numbers):
        ours, theirs = (np.arange(np.prod(shape)).reshape(shape) ** 2 for _ in range(2))
        compiled(ours, k, p)
        plain(theirs, k, p)
        np.testing.assert_array_equal(ours, theirs, f"k = {k}, p = {p}")


@pytest.mark.parametrize("seed", [*range(7), 28])
def test_random_slices(seed):
    rng, lines = random.Random(seed), []
    for form in FORMS:
        groups = [rng.choice(ALIKE), rng.choice(ALIKE[1:])]
        rng.shuffle(groups)
        lines.append(form.format(*(f"a[{', '.join(map(rng.choice, groups))}]" for _ in range(3))))
    agree("\n".join(lines), [(8, 8)], range(4))


@pytest.mark.parametrize(
    "body",
    [
        "a[1:] = a[:-1]",
        "a[0] = a[-2]; a[:, -1] = -a[:, 1]",
        "t = a[k].copy(); a[k] = a[p]; a[p] = t",
        "a[:] = a.T",
        "a[k] = a.T[p]",
        "a[:] = a[k]; a[1:] += a[p]",
        "a[k][1:] = a[p][:-1]",
        "row = a[k]; row[:1] = 3 * row[-1:]; row[p:] = row[::-1][p:]",
        "for j in range(len(a)):\n    a[j] -= a[k]\n    a[p] = a[j]",
    ],
)
def test_slices_that_may_meet(body):
    agree(body, [(2, 2), (5, 5)], range(2))


@needs_discrete
@in_emulation
def test_edges_are_part_of_a_chain(tmp_path):
    plain = from_source(
        """
        def f(a: Out, b: Out, steps: int):
            for _ in range(steps):
                b[1:-1, 1:-1] = a[:-2, 1:-1] + a[2:, 1:-1] - a[1:-1, :-2] - a[1:-1, 2:]
                b[0] = -b[1]
                b[-1] = b[-2]
                a, b = b, a
        """
    )
    ours, theirs = (np.random.default_rng(0).random((2, 300, 451)) for _ in range(2))
    chained, said = in_gpu_form(host(plain), (*ours, 26), tmp_path)
    assert "one launch does the work of" in said
    chained(*ours, 26)
    plain(*theirs, 26)
    np.testing.assert_array_equal(ours, theirs)
