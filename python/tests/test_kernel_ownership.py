"""The strategy of a plain `Out` array follows from its indices."""

import random
from collections import Counter

import numpy as np
import pytest
from kernel_support import from_source

from mlir_offload import ArgumentError, CompileError, KernelFault, kernel

HEAD = "STEPS = np.array([0, 1, -1, 2])\ndef f(x: In, out: Out, c: int):\n    n, m = x.shape\n"


def make(body):
    return from_source(HEAD + "".join(f"    {line}\n" for line in body.splitlines()))


def ramp(shape):
    return np.arange(np.prod(shape), dtype=float).reshape(shape) ** 2 % 23


# The shape of `out` where `x` has the shape (5, 20), the strategy, and the kernel's body.
ACCEPTED = [
    ((5, 3), "tile<1x*>", "for i in each(n):\n    out[i, 0], out[i, 2] = x[i, 0], out[i, 1]"),
    ((4, 5, 20), "tile<*x1x1>", "for i, j in each(x):\n for q in range(4): out[q, i, j] += q"),
    ((20, 5), "atomic", "for i, j in each(x):\n    out[j, i] = x[i, j]"),
    ((9,), "atomic", "for i in each(n - 2):\n    out[i + c] = x[i, 0]"),
    ((11,), "atomic", "for i in each(n):\n    out[2 * i], out[2 * i + 1] = i, out[2 * i]"),
    ((10,), "atomic", "for i in each(n):\n    out[i], out[i + n] = out[i + n], out[i]"),
    ((100,), "atomic", "for i, j in each(x):\n    out[i * m + j] = -x[i, j]"),
    ((100,), "atomic", "for j in each(m):\n for i in range(n): out[j * n + i] += x[i, j]"),
    ((6, 21), "atomic", "for i, j in each((range(n), range(m - 1, -1, -3))): out[i, j] = x[i, j]"),
    ((6,), "atomic", "for _ in each(1): out[0] = 7\nfor i in each(range(1, 6)): out[i] = i"),
    (
        (4, 5, 20),
        "atomic",
        "for i, j in each(x):\n for q in range(4):\n"
        "  out[q, (i + STEPS[q]) % n, (j - q) % out.shape[2]] = x[i, j] + q",
    ),
    (
        (5, 20),
        "atomic",
        "for i, j in each(out):\n if 0 < i < n - 1 and 0 < j and (i + j) % 2 == c:\n"
        "  out[i, j] = out[i - 1, j] + out[i + 1, j] - out[i, j - 1]",
    ),
]


@pytest.mark.parametrize("shape, strategy, body", ACCEPTED, ids=range(len(ACCEPTED)))
def test_indices_that_are_one_to_one(shape, strategy, body):
    x, got, wanted = ramp((5, 20)), ramp(shape), ramp(shape)
    compiled = kernel(opt_level=1)(make(body))
    compiled(x, got, 1)
    kernel(interpret=True)(make(body))(x, wanted, 1)
    assert np.array_equal(got, wanted) and not np.array_equal(got, ramp(shape))
    assert f"#offload.{strategy}" in compiled.mlir(x, got, 1)


def test_blocks_own_rows_and_elements():
    function = from_source("""
        def f(x: In, out: Out, firsts: Out):
            launch_grid(len(x))
            for j in range(thread_id(), x.shape[1], 8):
                out[block_id(), j] = 2 * x[block_id(), j]
            if thread_id() == 0:
                firsts[block_id()] = x[block_id(), 0]
    """)
    x, out, firsts = ramp((3, 21)), np.zeros((3, 21)), np.zeros(3)
    kernel(block=8)(function)(x, out, firsts)
    assert np.array_equal(out, 2 * x) and np.array_equal(firsts, x[:, 0])


def test_outputs_of_two_ranks():
    source = "def f(a: Out, b: Out):\n for k in each(a): a[k] = 1\n for k in each(b): b[k] += 2\n"
    a, b = np.zeros((3, 4)), np.zeros(9, complex)
    kernel(from_source(source))(a, b)
    assert (a == 1).all() and (b == 2).all()


def test_the_launch_checks_that_a_periodic_index_does_not_repeat():
    f = kernel(make("for i in each(n):\n    out[(i + 1) % c] = i"))
    f(ramp((5, 1)), out := np.zeros(5), 5)
    assert out.tolist() == [4, 0, 1, 2, 3]
    with pytest.raises(ArgumentError, match=r":5:.*5 threads would share 4 elements of 'out'"):
        f(ramp((5, 1)), out, 4)


_TERMS = ["i", "i", "i", "j", "j", "j", "k", "k", "c", "1", "STEPS[k]", "i // 2", "int(x[i, 0])"]
_FACTORS = ["", "", "", "", "2 * ", "3 * ", "4 * ", "-", "m * ", "n * ", "c * ", "k * "]
_GUARDS = ["True"] * 4 + ["(i + j) % 2 == c", "(i + j) & 1", "(i + 2 * j) % 3 == 1", "not j % 2"]
_GUARDS += ["i == 1", "j != 1", "j == 1 or i == 2", "not (j != c or k == 1)", "i == j", "j == k"]


def _program(rng):
    """Two accesses, the second of which is most often a near miss of the first."""

    def index(first):
        rest = (rng.choice(_FACTORS) + rng.choice(_TERMS) for _ in range(rng.choice([0, 0, 1, 2])))
        text = " + ".join([rng.choice(_FACTORS) + first, *rest])
        return f"({text}) % {rng.choice('nm')}" if rng.random() < 0.2 else f"40 + {text}"

    first = [index(name) for name in rng.sample("ijk", 3)]
    if rng.random() < 0.3:
        first[:2] = f"{rng.choice(_FACTORS[4:])}i + {rng.choice('jk')}", index(rng.choice("jk"))
    second = [rng.choice([x, x, x, f"{x} + 1", f"{x} + n", index("j")]) for x in first]
    guard = rng.choice(_GUARDS)
    other = rng.choice([guard, guard, f"not ({guard})", rng.choice(_GUARDS)])
    space = rng.choice(["x", "x", "(n, range(1, m, 2))", "(range(1, n), m)", "(n, 1)"])
    return f"""\
for i, j in each({space}):
    for k in range({rng.choice(["1", "2", "3", "1, 4", "0, 4, 2", "i", "j, 4", "n"])}):
        if {guard}:
            out[{", ".join(first)}] = 1
        if {other}:
            out[{", ".join(second)}]{rng.choice(["", " = 2"])}"""


def find_verdicts(seeds):
    """The interpreter finds every race that happens, and the proof must have refused each."""
    verdicts, out = Counter(), np.zeros((100, 100, 100), np.int8)
    for seed in seeds:
        function = make(body := _program(random.Random(seed)))
        x = np.zeros((4, 4))
        try:
            has_check = "threads would share" in kernel(function).mlir(x, out, 1)
        except CompileError as error:
            assert "[one-owner]" in str(error), body
            verdicts["refused"] += 1
            continue
        verdicts["proved"] += 1
        for shape, c in ((4, 4), 1), ((3, 3), 0), ((2, 4), 2), ((4, 2), -1):
            try:
                if not has_check or shape[0] == shape[1]:
                    kernel(interpret=True)(function)(np.zeros(shape), out, c)
            except KernelFault as error:
                assert "[in-bounds]" in str(error), f"{error}\n{body}"
    return verdicts


def test_no_race_is_ever_proved_absent():
    verdicts = find_verdicts(range(200))
    assert min(verdicts["proved"], verdicts["refused"]) > 30, verdicts
