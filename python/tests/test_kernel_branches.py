"""Costly branches that few, many or no elements take, against the same text in Python."""

import random

import numpy as np
import pytest
from kernel_support import assert_same, from_source

from mlir_offload import kernel

LEAVES = ["x[i]", "y[i]", "out[i]", "t", "u", "x[i + 3]"]
FORMS = ["{} / (2 + abs({}))", "np.sqrt(abs({})) - {}", "({} if {test} else {})"]
TESTS = ["p[i]", "not p[i]", "q[i]", "p[i] and t < 0", "p[i] or q[i]", "x[i] > 0.9"]


def expression(rng, depth):
    if not depth:
        return rng.choice(LEAVES)
    operands = (expression(rng, rng.randrange(depth // 2, depth)) for _ in range(2))
    return rng.choice(FORMS).format(*operands, test=rng.choice(TESTS))


def statements(rng, depth):
    for _ in range(rng.randint(2, 3)):
        if depth and rng.random() < 0.7:
            for head in [f"if {rng.choice(TESTS)}:", "else:"][: rng.randint(1, 2)]:
                yield head
                yield from (f"    {line}" for line in statements(rng, depth - 1))
        else:
            yield f"{rng.choice(['t', 'u', 't', 'u', 'out[i]'])} = {expression(rng, 3)}"


@pytest.mark.parametrize("seed", range(10))
def test_random_branches(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    lines = ["t, u = x[i], y[i]", *statements(rng, 1 + (seed % 4 == 3)), "out[i] += t - u"]
    head = "def f(p: In, q: In, x: In, y: In, out: Out):\n    for i in each(len(out)):\n"
    text = head + "".join(f"        {line}\n" for line in lines)
    # Stretches in which none, some or all of the elements take a branch.
    p, q = (numbers.random(603) < numbers.choice([0, 0.05, 0.5, 1], 9).repeat(67) for _ in "pq")
    x, y, ours = numbers.uniform(-1, 1, (3, 606)).astype(rng.choice("ffd"))
    theirs = ours.copy()
    kernel(from_source(text))(p, q, x, y, ours[:603])
    from_source(text, each=range)(p, q, x, y, theirs[:603])
    assert_same(ours, theirs, context=text)
