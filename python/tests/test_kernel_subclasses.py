"""Objects that look like Python's numbers and tuples, and act otherwise."""

import collections
import enum

import numpy as np
import pytest
from kernel_support import from_source

from mlir_offload import CompileError, In, Out, each, kernel


class Gain(enum.IntEnum):
    LOW = 2
    HIGH = 3


class Bit(enum.IntFlag):
    HIGH = 256


class Metres(float):
    pass


class Doubling(int):
    def __rmul__(self, other):
        return 2 * other


Point = collections.namedtuple("Point", "x y")


class Odd(Point):
    def __iter__(self):
        return iter((7, 7))


NAMES = {
    **{"Gain": Gain, "Bit": Bit, "DX": Metres(0.1), "TWICE": Doubling(1)},
    **{"POINT": Point(1, 2), "ODD": Odd(1, 2), "NESTED": (Odd(1, 2),)},
}


def make(body, before="pass"):
    lines = "".join(f"        {line}\n" for line in body.split("\n"))
    header = f"def f(x: In, o: Out):\n    {before}\n    for i in each(o):\n"
    return from_source(header + lines, **NAMES)


def run(function, **options):
    out = np.zeros(3)
    kernel(**options)(function)(np.array([100, 200, 250], np.uint8), out)
    return out.tolist()


@pytest.mark.parametrize(
    "body, second",
    [
        ("o[i] = x[i] * Gain.HIGH", 600),
        ("o[i] = Gain.HIGH * x[i]", 600),
        ("o[i] = np.multiply(x[i], Gain.HIGH)", 600),
        ("o[i] = x[i] | Bit.HIGH", 456),
        ("o[i] = x[i] * (Gain.LOW + i)", 88),
        ("o[i] = x[i] * +Gain.HIGH", 88),
        ("o[i] = Gain.LOW ** -i", 0.5),
        ("o[i] = (i < Gain.LOW) + (i < Gain.HIGH)", 2),
        ("o[i] = x[i] * (Gain.HIGH if i else Gain.LOW)", 600),
        ("o[i] = x[i] * (Gain.HIGH if i == 1 else 3)", 600),
        ("o[i] = x[i] * (3 if i == 1 else Gain.HIGH)", 88),
        ("o[i] = x[i] * max(i + 2, Gain.HIGH)", 88),
        ("o[i] = x[i] * max(Gain.HIGH, i + 2)", 600),
        ("o[i] = x[i] * (Gain.LOW, Gain.HIGH, 1)[i]", 600),
        ("g = Gain.LOW\nif i:\n    g = Gain.HIGH\no[i] = x[i] * g + x[i] * g.real * -(-g)", 608),
        ("g = Gain.HIGH\nfor _ in range(1, i):\n    g += 1\no[i] = x[i] * g", 600),
        ("o[i] = np.float32(x[i]) * DX", 20.0),
        ("o[i] = np.float32(x[i] + 1) * DX", 201 * 0.1),
        ("o[i] = np.float32(x[i] + 1) * (DX * i)", np.float32(201) * 0.1),
        ("a, b = POINT\no[i] = a + b + POINT[0] + POINT.y + len(POINT)", 8),
        ("pairs = zip((1, 2), (3, 4))\nfor a, b in pairs:\n    o[i] += a * b", 11),
        ("(a, b), (c, d) = enumerate((5, 6))\no[i] = a + b + c + d", 12),
        ("for k, (a, b) in enumerate(zip((1, 2), (3, 4))):\n    o[i] += k * a * b", 8),
    ],
)
def test_gives_what_python_gives(body, second):
    result = run(make(body))
    assert result[1] == second and result == run(make(body), interpret=True)


def test_an_argument_of_a_subclass_is_not_weak():
    @kernel
    def scale(gain, x: In, o: Out):
        for i in each(o):
            o[i] = x[i] * gain

    x, out = np.array([200], np.uint8), np.zeros(1)
    for gain, expected in (3, 88), (Gain.HIGH, 600), (3, 88):
        scale(gain, x, out)
        assert out[0] == expected


@pytest.mark.parametrize(
    "before, body, message",
    [
        ("pass", "o[i] = i * TWICE", "overrides __rmul__"),
        ("pass", "o[i] = sum(ODD)", "overrides __iter__"),
        ("pass", "for a, b in NESTED: o[i] = a", "overrides __iter__"),
        ("pass", "z = zip((1,))\nfor a in z: pass\nfor a in z: pass", "is an iterator"),
        ("pass", "z = zip((1,))\nfor a in zip(z, z): pass", "is an iterator"),
        ("z = enumerate((1,))", "for a, b in z: o[i] = b", "is an iterator"),
        ("pass", "z = zip((1,))\nfor k in range(i):\n    for a in z: pass", "is an iterator"),
        ("pass", "z = zip((1,))\nwhile (1,) in z: pass", "is an iterator"),
        ("pass", "o[i] = 1 if zip((), ()) else 2", "neither true nor false"),
        ("pass", "o[i] = len(zip((), ()))", "has no length"),
        ("it = each(o)\n    for k in it: pass\n    for k in it: pass", "pass", "is an iterator"),
    ],
)
def test_is_refused(before, body, message):
    with pytest.raises(CompileError, match=message) as caught:
        run(make(body, before))
    assert caught.value.line > 2
