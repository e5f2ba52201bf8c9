"""What a NumPy user types without thinking, against the same text in plain Python."""

import dataclasses
import re

import numpy as np
import pytest
from kernel_support import from_source

import mlir_offload as mo


@dataclasses.dataclass(frozen=True)
class Pair:
    x: float
    v: float

    def __add__(self, other):
        return Pair(self.x + other.x, self.v + other.v)

    def __rmul__(self, scale):
        return Pair(scale * self.x, scale * self.v)

    def __neg__(self):
        return Pair(-self.x, self.v)


class Tagged(Pair):
    def __radd__(self, other):
        return Pair(7.0, other.v)


NAMES = {"Pair": Pair, "Tagged": Tagged, "UNIT": Pair(1.0, 2.0), "TABLE": np.eye(3, 3, 1) + 2}


def source(body, in_kernel):
    head = "def f(x: In, out: Out):\n" + "    for i in each(len(x)):\n" * in_kernel
    return head + "".join(f"{'    ' * (1 + in_kernel)}{line}\n" for line in body.splitlines())


def noise(shape, dtype="f8"):
    return np.random.default_rng(shape).uniform(-9, 9, shape).astype(dtype)


def agree(body, *inputs, in_kernel=False, interpret=False):
    text, decorator = source(body, in_kernel), mo.kernel if in_kernel else mo.host
    compiled = decorator(opt_level=0, interpret=interpret)(from_source(text, **NAMES))
    for x in inputs:
        ours, theirs = x.copy(), x.copy()
        got = compiled(x, ours) or ()
        wanted = from_source(text, each=range, **NAMES)(x, theirs) or ()
        for a, b in zip((*got, ours), (*wanted, theirs), strict=True):
            assert np.shape(a) == b.shape and getattr(a, "dtype", b.dtype) == b.dtype
            tolerance = 1e4 * np.finfo(b.dtype).eps if b.dtype.kind in "fc" else 0
            np.testing.assert_allclose(a, b, tolerance, tolerance)


KERNELS = {
    "cross of rows": ("out[i] = np.cross(x[i], x[i].T) + np.cross(x[i, 0], x[i])", (4, 3, 3)),
    "outer of matrices": ("out[i] = np.outer(x[i], x[i].T)[1:3, 2:]", (4, 2, 2)),
    "inverse": ("out[i] = np.linalg.inv(x[i]) * np.linalg.det(x[i]) + np.trace(x[i])", (9, 3, 3)),
    "solve": (
        "out[i, 0] = np.linalg.solve(x[i], x[i, 1])\n"
        "out[i, :, 3:] = np.linalg.solve(x[i], x[i, :, :2])",
        (9, 5, 5),
    ),
    "pivots": (
        "a = np.array([[0, i + 1], [3, 0]])\n"
        "out[i] = np.linalg.inv(a)[1] + np.linalg.det(a) + np.linalg.det(np.zeros((2, 2)))",
        (3, 2),
    ),
    "nearest image": (
        "d = x[i] - x[0]\nd -= 4 * np.round(d / 4)\n"
        "out[i] = np.deg2rad(d) + np.round(x[i, 0], 2) + np.round(i) + np.degrees(x[i, 1])",
        (5, 3),
    ),
    "short rows": (
        "m = x[i].reshape(2, -1) + np.eye(2, 3, k=1)\n"
        "out[i] = np.roll(m.T.ravel(), i) + np.flip(x[i]) * np.linspace(0, i, 6)",
        (8, 6),
    ),
    "long rows": ("out[i, 1:] = np.diff(np.roll(x[i], -i)) + np.flip(x[i])[1:]", (3, 21)),
    "backwards": (
        "for k in reversed(range(i, x.shape[1] - 1, 2)): out[i, k] += 2 * out[i, k + 1]\n"
        "for e in reversed(x[i]): out[i, 0] = out[i, 0] / 2 + e\n"
        "for e in reversed((1, i)): out[i, 1] = out[i, 1] / 2 + e",
        (23, 20),
    ),
    "pairs": (
        "for k, (a, b) in enumerate(zip(x[i], x[0, i:]), 1): out[i, k - 1] = k * a - b\n"
        "for k, j in enumerate(range(i, 9)): out[i, k] += j\n"
        "for k, e in zip(range(2, 5), x[i]): out[i, k] += e",
        (23, 20),
    ),
    "generators": (
        "out[i, 0] = sum(k * a * b for k, (a, b) in enumerate(zip(x[i], reversed(x[0]))))\n"
        "out[i, 1] = max(k * e for j in range(2) for k, e in enumerate(x[j, : i + 1]))",
        (5, 20),
    ),
    "tuples": (
        "cell = tuple((x[i] > 0).astype(int))\n"
        "out[i] = [x[cell[:1] + (2,)]] + [0.5] * 2\n"
        "for w, e in zip(2 * (3,), x[i]): out[i, 1] += w * e",
        (4, 3),
    ),
    "operators": (
        "s = Pair(x[i, 0], x[i, 1])\nfor _ in range(i): s += 0.5 * -s + UNIT\n"
        "out[i] = (UNIT + s).x, s.v + (s + Tagged(1.0, 1.0)).x",
        (4, 2),
    ),
}


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize("name", KERNELS)
def test_in_a_kernel(name, interpret):
    body, shape = KERNELS[name]
    agree(body, noise(shape), in_kernel=True, interpret=interpret)


HOSTS = {
    "rolls": (
        "out += np.roll(out, 1, 0) - np.roll(x, (-9, 2), axis=(0, -1)) + np.roll(x, (1, 2), 1)",
        [(5, 7), (1, 1), (0, 3)],
    ),
    "differences": (
        "return np.diff(x), np.diff(x, 2, axis=0), np.diff(x > 0), np.flip(x, 1) + np.flip(x)",
        [(5, 7), (1, 1), (0, 3)],
    ),
    "grids": (
        "n = len(x)\nreturn np.linspace(-1, 2, n), np.linspace(x.sum(), 1, n, False), np.eye(n)",
        [(7,), (1,), (0,)],
    ),
    "shapes": (
        "return np.reshape(x.T, (-1, 2, 3)) * 2, np.outer(x, x[0]), np.trace(x), x.round(1)",
        [(6, 5), (2, 3)],
    ),
    "cross of rows": ("out[:] = np.cross(x, out[::-1]) + np.cross((0, 0, 1), x)", [(3, 3), (5, 3)]),
    "a table as a factor": ("out[:] = x @ TABLE + (TABLE @ x.T).T", [(4, 3)]),
    "a slice of a view": (
        "rest, row = out[:, None][1:], out[None][0]\nout += 1\nreturn rest * 1, row * 1",
        [(4, 3)],
    ),
    "conj and flatten": (
        "same, flat = out.conj(), out.flatten()\nsame += 1\nflat *= 2\nreturn x + 0, flat",
        [(4, 3), (4,)],
    ),
    "the rows of a view": (
        "a, b = out[:2, None]\nfor row in out[:, None]: out += row[0]\nreturn a * 1, b * 1",
        [(4,)],
    ),
}


@pytest.mark.parametrize("name", HOSTS)
def test_in_host_code(name):
    body, shapes = HOSTS[name]
    agree(body, *map(noise, shapes))


@pytest.mark.parametrize("dtype", ["f4", "i2", "c16"])
def test_dtypes_are_numpys(dtype):
    results = "np.round(x.real), np.diff(x), np.linspace(x[0], 3, 4), np.radians(x.real)"
    results += ", np.round(x.real > 0)"
    agree(f"return {results}", noise((5,), dtype))


REFUSED = [
    (True, "out[i] = np.linalg.inv(x[:3] * 0)[0]", "the matrix is singular"),
    (True, "out[i] = np.linalg.det(x)", "this matrix has 4 rows, but must have 3"),
    (True, "out[i] = np.linalg.det(x[i])", "takes one matrix"),
    (True, "out[i] = np.cross(x[i, :2], x[i])", "cannot unpack"),
    (True, "m = np.reshape(x[i] * 2, (3, 1)); m[0, 0] = 1", "its elements cannot change"),
    (True, "a = b = [1]; a += [2]", "a list cannot change"),
    (True, "out[i] = (UNIT - UNIT).x", "Pair has no method __sub__"),
    (True, "for a, b in zip(x[i], x[:, 0], strict=True): out[i] = a", "zip() is given 3 items"),
    (True, "out[i] = random.uniform(-1, i)", "out of bounds for uint64"),
    (False, "flat = out[:, 0].ravel(); flat += 1", "cannot assign to 'flat'"),
    (False, "out[:, 0] = out[:, -4]", "index -4 is out of bounds"),
    (False, "out[-5, 0] = 1", "index -5 is out of bounds"),
    (False, "out.ravel()[3] = 1", "use plain slices of the array itself"),
    (False, "return x.reshape(2**62 + len(x) - 1, 4)[2**61, 0]", "too many elements"),
    (False, "return np.linalg.det(x)", "call NumPy outside"),
    (False, "out[:] = np.reshape(x, (5, -1))", "has 12 elements"),
    (False, "out[:, :2] = np.cross(x[:, :2], x[:, :2])", "vectors of length 3"),
    (False, "z = x + 1j; part = z.real[1:]; z += 1; return part * 1", "may have changed"),
    (False, "flat = np.ravel(out); out += 1; return flat[1:] * 1", "may have changed"),
    (False, "return np.linspace(0, 1, 3 - len(x))", "cannot have the size -1"),
]


@pytest.mark.parametrize(("in_kernel", "body", "message"), REFUSED)
def test_an_error_is_at_the_users_line(in_kernel, body, message):
    function = from_source(source(body, in_kernel), **NAMES)
    with pytest.raises(mo.Error, match=re.escape(message)) as caught:
        (mo.kernel if in_kernel else mo.host)(opt_level=0)(function)(noise((4, 3)), noise((4, 3)))
    assert (caught.value.file, caught.value.line) == (function.__code__.co_filename, 2 + in_kernel)


# The body, the advice, and the edit that follows it.
DRAFTS = [
    (False, "out /= x[:, 1:2]", "x[:, k, None]", ("1:2", "1, None")),
    (True, "out[i, 0] = x[i - 1, 0]", "k % len(x)", ("i - 1", "(i - 1) % len(x)")),
    (
        True,
        "s = sum(x[j] for j in range(i))\nout[i] = s",
        "in a for loop",
        ("sum(x[j] for j in range(i))", "np.zeros(3)\nfor j in range(i): s += x[j]"),
    ),
    (
        True,
        "s = 0\nfor j in range(i): s = s + x[j]\nout[i] = s",
        "np.zeros(3)",
        ("0", "np.zeros(3)"),
    ),
    (True, "a = [0.0] * 3\na[i % 3] = 1\nout[i] = a", "np.zeros", ("[0.0] * 3", "np.zeros(3)")),
]


@pytest.mark.parametrize(("in_kernel", "body", "advice", "edit"), DRAFTS)
def test_the_advice_works(in_kernel, body, advice, edit):
    with pytest.raises(mo.Error) as caught:
        agree(body, noise((4, 3)), in_kernel=in_kernel)
    assert advice in "".join([str(caught.value), *getattr(caught.value, "__notes__", ())])
    agree(body.replace(*edit), noise((4, 3)), in_kernel=in_kernel)
