"""Small vectors, tables, records, and arguments that are neither numbers nor arrays."""

import cmath
import dataclasses
import sys
from typing import NamedTuple

import numpy as np
import pytest
from kernel_support import assert_same, from_source
from support import run_python

from mlir_offload import ArgumentTypeError, CompileError, In, KernelFault, Out, each, host, kernel
from mlir_offload.random import integers, normal, philox, uniform

rng = np.random.default_rng(0)


class Ray(NamedTuple):
    start: np.ndarray
    step: np.ndarray
    weight: float = 1.0

    def at(self, t):
        return self.start + t * self.step


@dataclasses.dataclass(slots=True)
class Line:
    slope: float
    offset: float = 0.5

    @property
    def root(self):
        return -self.offset / self.slope


def agree(body, x, shape=None, rtol=1e-13, **names):
    """Checks the body of `for i in each(len(x))` against the same text in plain Python."""
    lines = "".join(f"        {line}\n" for line in body.splitlines())
    source = f"def f(x: In, out: Out):\n    for i in each(len(x)):\n{lines}"
    got, wanted = (np.zeros(shape or x.shape, x.dtype) for _ in range(2))
    names |= {"Ray": Ray, "Line": Line, "cmath": cmath}
    (compiled := kernel(opt_level=0)(from_source(source, **names)))(x, got)
    with np.errstate(all="ignore"):
        from_source(source, each=range, **names)(x.copy(), wanted)
    np.testing.assert_allclose(got, wanted, rtol, rtol)
    return compiled


VECTORS = [
    """\
a = np.zeros(3)
for j in range(len(x)):
    d = x[j] - x[i]
    a += d * (np.dot(d, d) + 0.01) ** -1.5
out[i] = a""",
    """\
d = x[i] - (1, 2, 3)
same = d
d /= np.linalg.norm(d)
d[i % 3] = 5
turn = np.array([[0, 1, 0], [x[i, 0], 0, 0], d])
out[i] = np.cross(same, x[0]) + turn @ d + np.outer(d, d)[1]""",
    """\
p, v = x[i], np.ones(x.shape[1])
for k in range(i):
    if p[k % 3] > 0.5:
        v = -v
    p = p + 0.1 * v
old = out[i] + p
out[i] = 1.0, 2, old[i % 3]
out[i] += old""",
    """\
ray = Ray(x[i], np.array([1.0, 0, 2]))
while ray.weight > x[i, 0]:
    ray = Ray(ray.at(2), ray.step / 2, weight=ray.weight / 2)
line = Line(x[i, 1]) if i % 2 else Line(2, offset=i)
out[i] = ray.start * line.root""",
]


@pytest.mark.parametrize("body", VECTORS, ids=range(len(VECTORS)))
def test_small_arrays_are_values(body):
    x = rng.random((7, 3))
    assert "scf.parallel" not in agree(body, x).mlir(x, x)


def test_code_depends_on_a_width_only_where_it_helps():
    @kernel(opt_level=0)
    def sums(x: In, y: In, out: Out):
        for i in each(out):
            out[i] = x[i].sum() + y[i]

    for rows, width in (2, 3), (3, 3), (2, 4), (2, 17), (5, 99), (4, 3):
        x, out = np.ones((rows, width)), np.zeros(rows)
        sums(x, x[:, 0].copy(), out)
        assert (out == width + 1).all()
    assert [len(each) for each in sums._specializations._versions.values()] == [3]


@pytest.mark.parametrize(
    "body, message",
    [
        ("v = x[i] if i else -x[i]; v += 1", "depends on the path taken, so its elements cannot"),
        ("v = out[i] if i else -x[i]; out[i] = 0; out[i] = v", "may have changed its elements"),
        ("v = x[i] if i else x[i, 1:] * 2", "one constant shape"),
        ("v = np.array([[1, 2], [3]])", "must have one length"),
        ("W[i] = 1", "'W' is a constant"),
        ("out[i, 0] = np.random.random()", "uniform(seed, i)"),
    ],
)
def test_refusals(body, message):
    source = f"def f(x: In, out: Out):\n    for i in each(len(x)):\n        {body}\n"
    with pytest.raises(CompileError, match=">:3:") as caught:
        kernel(from_source(source, W=np.ones(3)))(np.ones((2, 3)), np.ones((2, 3)))
    assert message in str(caught.value)


def test_tables():
    names = {"W": rng.random((40, 2)), "ODD": np.arange(9) % 2 == 1, "SHORT": [[0, 1], [2, 3.5]]}
    names |= {"LONG": tuple(range(0, 3000, 3)), "PAIRS": [[k, k / 2] for k in range(30)]}
    body = (
        "k = int(x[i])\nout[i] = W[k].sum() + ODD[k] + LONG[9 * k] + PAIRS[k][1] + SHORT[k % 2][1]"
    )
    x, out = np.arange(9.0), np.zeros(9)
    f = agree(body, x, **names)
    assert f.mlir(x, x).count("arith.select") < 20
    f(x, before := out.copy())
    names["W"][3, 0] += 1
    f(x, out)
    np.testing.assert_allclose(out - before, x == 3)
    with pytest.raises(KernelFault, match="index 9 is out of bounds for 'ODD'"):
        f(x + 1, out)


@pytest.mark.parametrize("interpret", [False, True])
def test_tuples_objects_functions_and_none_as_arguments(interpret):
    @kernel(opt_level=0, interpret=interpret)
    def apply(function, line, box, out: Out, copy: Out | None = None, bias: In = None):
        for i in each(out):
            out[i] = function(line.slope * box[0][i] + box[1]) + line.root
            if bias is not None:
                copy[i] = bias[i]

    x, out, copy = np.arange(3.0), np.zeros(3), np.zeros(3)
    for function, slope in (np.sqrt, 2.0), (np.sqrt, 4.0), (lambda v: v * v, 1):
        apply(function, Line(slope), (x, 7), out)
        assert_same(out, function(slope * x + 7) - 0.5 / slope)
    apply(abs, Line(1), [x, 1], out, bias=x, copy=copy)
    assert copy.tolist() == [0, 1, 2]
    if not interpret:
        with pytest.raises(ArgumentTypeError, match="'box' has an item that must be .* not dict"):
            apply(abs, Line(1), (x, {}), out)


@pytest.mark.parametrize("interpret", [False, True])
def test_methods(interpret):
    class Spring:
        stiffness = 2

        def __init__(self):
            self.x, self.v, self.dt, self.log = np.ones(2), np.zeros(2), 0.5, {}

        def force(self, i):
            return -self.stiffness * self.x[i]

        @kernel(interpret=interpret)
        def kick(self, v: Out):
            for i in each(v):
                v[i] += self.dt * self.force(i)

        @host(interpret=interpret)
        def step(self):
            self.kick(self.v)
            self.x[:] += self.dt * self.v

    spring = Spring()
    spring.step()
    spring.dt = 0.25
    spring.kick(spring.v)
    assert (spring.x.tolist(), spring.v.tolist()) == ([0.5, 0.5], [-1.25, -1.25])


def test_complex_functions():
    names = "exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "angle"
    terms = [*(f"np.{name}(x[i])" for name in names), "cmath.exp(x[i])"]
    terms += [f"x[i] ** {power}" for power in (0, 1, 7, -3, 0.5, "x[0]")]
    z = rng.normal(size=30) + 1j * rng.normal(size=30)
    agree(f"out[i] = {', '.join(terms)}", z, (30, 17))


def test_gamma():
    x = np.r_[rng.uniform(-20, 30, 200), 1:24, 1e-200, -1e-9, 171.5, -150.5]
    agree("out[i] = math.gamma(x[i]), math.lgamma(x[i])", x, (len(x), 2), rtol=2e-13)


def test_bits():
    x = rng.integers(-(2**31), 2**31, 50).astype(np.int32)
    body = "out[i] = np.bitwise_count(x[i]), i.bit_count(), np.float32(x[i]).view(np.int32)"
    agree(body, x, (50, 3), rtol=0)


def test_philox_gives_the_published_numbers():
    @kernel
    def words(given: In, out: Out):
        for i in each(len(out)):
            out[i] = philox(given[i, 0], given[i, 1], given[i, 2])

    pi = [0x299F31D0_A4093822, 0x85A308D3_243F6A88, 0x03707344_13198A2E]
    words(np.array([[0] * 3, [2**64 - 1] * 3, pi], np.uint64), out := np.zeros((3, 4), np.uint32))
    assert [" ".join(f"{word:08x}" for word in row) for row in out] == [
        "6627e8d5 e169c58d bc57ac4c 9b00dbd8",
        "408f276d 41c83b0e a20bc7c6 6d5451fd",
        "d16cfe09 94fdcceb 5001e420 24126ea1",
    ]


def test_random_numbers_are_those_of_plain_python_and_have_their_distributions():
    def draws(i):
        return (
            uniform(7, i),
            uniform(7, i, 1, np.float32),
            normal(7, i, 2),
            integers(7, i, 3, high=6),
        )

    f = agree("out[i] = draws(i)", np.zeros(20), (20, 4), draws=draws)
    f(np.zeros(100_000), out := np.zeros((100_000, 4)))
    np.testing.assert_allclose(out.mean(0), [0.5, 0.5, 0, 2.5], atol=0.02)
    np.testing.assert_allclose(np.cov(out.T), np.diag([1 / 12, 1 / 12, 1, 35 / 12]), atol=0.03)


def test_long_generated_code():
    arms = [f"{'el' * (k > 0)}if x[i] == {k}: out[i] = {2 * k}" for k in range(500)]
    total = " + ".join(f"x[i] * {k}" for k in range(2000))
    limit = sys.getrecursionlimit()
    agree("\n".join([*arms, f"out[i] += {total}"]), np.array([1.0, 499, -1]))
    assert sys.getrecursionlimit() == limit


def test_a_host_function_prints_in_order():
    code = """
        from kernel_support import from_source
        from_source('''
            @host
            def f(x: Out):
                for step in range(2):
                    x += 1
                    print("step", step, x.sum())
        ''')(np.zeros(3))
    """
    assert run_python(code) == "step 0 3.0\nstep 1 6.0\n"
