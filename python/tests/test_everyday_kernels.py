"""Common spellings get the schedule that suits them, and give what plain Python does."""

import copy
import itertools
import re

import numpy as np
import pytest
from kernel_support import from_source
from support import needs_discrete
from tool_support import TOOL, by_tool

from mlir_offload import Error, kernel

MOVES = np.array([[0, 0], [-1, 2], [1, -3], [40, -90]])
EDGE = "if y == 0 or x == 0 or y == h - 1 or x == w - 1:\n    continue\n"

# For each: what the threads range over, their work, and what a GPU's remarks must say.
CASES = {
    "unequal edges": ("o", EDGE + "o[y, x] = a[y + 1, x] - a[y - 1, x + 1]", "coarsen"),
    "window": (
        "o",
        EDGE + "p = a[y - 1 : y + 2, x - 1 : x + 2] * 2\no[y, x] = p[0, 2] - p[2, 1]",
        "interior",
    ),
    "clipped window": (
        "o",
        "o[y, x] = a[max(y - 2, 0) : y + 2, max(x - 1, 0) : x + 3].max()",
        "interior",
    ),
    "wrapping slice": ("o", "o[y, x] = a[y - 1 : y + 2, x - 2 : x + 1].sum()", "interior"),
    "moving sum": ("o", "o[y, x] = a[y, max(x - n, 0) : x + n + 1].sum()", "interior"),
    "periodic": ("o", "o[y, x] = a[(y + n) % h, (x + w - n) % w] + a[(y - 1) % h, x]", "narrow"),
    "any remainder": ("o", "o[y, x] = (x + w - 3) % (n + 50) + (y - x) % (n - 50)", "coarsen"),
    "table": (
        "o",
        "for q in range(4):\n    o[y, x] += q * a[(y + MOVES[q, 0]) % h, (x + MOVES[q, 1]) % w]",
        "interior",
    ),
    "early return": ("o", "if y >= n or x > n + 1:\n    continue\no[y, x] += a[y, x]", "coarsen"),
    "guarded product": (
        "o",
        "if y < n and x < n + 9:\n    o[y, x] = a[y] @ a.T[:, x % h]",
        "runs a product",
    ),
}


def each(space):
    sizes = space.shape if isinstance(space, np.ndarray) else space
    return itertools.product(*map(range, sizes)) if isinstance(sizes, tuple) else range(sizes)


def define(space, body, **names):
    lines = "".join(f"        {line}\n" for line in body.splitlines())
    head = "def f(a: In, o: Out, n: int):\n    h, w = a.shape\n"
    return from_source(f"{head}    for y, x in each({space}):\n{lines}", MOVES=MOVES, **names)


def in_gpu_form(compiled, arguments, folder):
    text = re.sub(r'func.func @"?[\w.]+"?', "func.func @f", compiled.mlir(*arguments))
    return by_tool(text, "f", folder / "f.so", "--emulate-gpu", "--remarks")


def agree(ours, plain, *arguments):
    got, wanted = copy.deepcopy(arguments), copy.deepcopy(arguments)
    ours(*got)
    plain(*wanted)
    for result, right in zip(got, wanted, strict=True):
        np.testing.assert_array_equal(result, right)


def whole_numbers(*shape):
    """Their sums are exact in any order."""
    return np.random.default_rng(0).integers(-9, 10, shape).astype(np.float32)


def grids():
    for shape, n in ((65, 67), 33), ((64, 139), 200), ((33, 17), -2), ((1, 19), 1), ((40, 99), 2):
        yield whole_numbers(*shape), np.ones(shape, np.float32), n


@pytest.mark.parametrize("name", CASES)
def test_on_this_device(name):
    space, body, _ = CASES[name]
    compiled = kernel(define(space, body))
    for arguments in grids():
        agree(compiled, define(space, body, each=each), *arguments)


in_emulation = pytest.mark.skipif(not TOOL.exists(), reason="needs offload-compile")


@needs_discrete
@in_emulation
@pytest.mark.parametrize("name", CASES)
def test_in_gpu_form(name, tmp_path):
    space, body, remark = CASES[name]
    ours, said = in_gpu_form(kernel(define(space, body)), next(grids()), tmp_path)
    assert remark in said
    assert remark != "interior" or "among neighbouring lanes" not in said
    for arguments in grids():
        agree(ours, define(space, body, each=each), *arguments)


OTHERS = {
    "transposition": (
        """
        def f(a: In, o: Out):
            for i, j in each(a):
                o[j, i] = a[i, j] + i
        """,
        [(131, 23), (23, 131)],
        "lanes lie along y",
    ),
    "pooling": (
        """
        def f(a: In, o: Out):
            for y, x in each(o):
                o[y, x] = a[2 * y : 2 * y + 2, 3 * x : 3 * x + 3].sum()
        """,
        [(65, 100), (33, 34)],
        "its interior launches",
    ),
    "rows of four": (
        """
        def f(a: In, o: Out):
            for i in each(len(o)):
                o[i] = a[i] * a[i, 3]
        """,
        [(301, 4), (301, 4)],
        "vectorize",
    ),
    "updates under branches": (
        """
        def f(a: Out, o: Out):
            for i in each(len(o)):
                for d in range(3):
                    o[i, d] += a[i, d]
                    if o[i, d] < 0:
                        a[i, (d + 1) % 3] = o[i, d]
        """,
        [(301, 3), (301, 3)],
        "load_early",
    ),
    "invariant power": (
        """
        def f(a: In, o: Out):
            for i in each(len(o)):
                o[i] = a[i] * (len(a) * 1.0) ** (len(a) - len(o) + 0.0)
        """,
        [(5004,), (5003,)],
        "apart = 256",
    ),
}


@needs_discrete
@in_emulation
@pytest.mark.parametrize("name", OTHERS)
def test_other_shapes_in_gpu_form(name, tmp_path):
    source, shapes, remark = OTHERS[name]
    arguments = [whole_numbers(*shape) for shape in shapes]
    ours, said = in_gpu_form(kernel(from_source(source)), arguments, tmp_path)
    assert remark in said
    agree(ours, from_source(source, each=each), *arguments)


@pytest.mark.parametrize("name", OTHERS)
def test_other_shapes_on_this_device(name):
    source, shapes, _ = OTHERS[name]
    arguments = [whole_numbers(*shape) for shape in shapes]
    agree(kernel(from_source(source)), from_source(source, each=each), *arguments)


@needs_discrete
@in_emulation
def test_a_row_has_the_same_bits_wherever_it_lies(tmp_path):
    source = """
        def f(a: In, o: Out):
            for i in each(len(o)):
                o[i, :] = a[i, :] * a[i, :]
                o[i, :] /= o[i, :].sum()
        """
    empty = np.zeros((50, 101), np.float32)
    ours, said = in_gpu_form(kernel(from_source(source)), (empty, empty.copy()), tmp_path)
    assert "among neighbouring lanes" in said
    for length in (3, 101, 102, 104, 4099, 65539):
        row = np.random.default_rng(length).random(length, np.float32)
        found = []
        for start in range(4):
            a, o = np.zeros((2, 5 * length + 4), np.float32)[:, start : start + 5 * length]
            a, o = a.reshape(5, length), o.reshape(5, length)
            a[:] = row
            ours(a, o)
            found.extend(o)
        assert len({result.tobytes() for result in found}) == 1
        np.testing.assert_allclose(found[0], row**2 / (row**2).sum(dtype=float), rtol=1e-5)


@pytest.mark.parametrize(
    "body", ["if y < n:\n    o[y, x] = a[y + 1, x]", "o[y, x] = a[y + n - h + 1].sum()"]
)
def test_a_row_past_the_end_is_still_an_error(body):
    a = whole_numbers(5, 40)
    with pytest.raises(Error, match="index 5 is out of bounds for dimension 0 of 'a'") as error:
        kernel(define("o", body))(a, a.copy(), 5)
    assert "<cell" in str(error.value)
