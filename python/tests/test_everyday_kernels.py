"""Common spellings get the schedule that suits them, and give what plain Python does."""

import copy
import itertools

import numpy as np
import pytest
from kernel_support import from_source
from support import needs_discrete
from tool_support import in_emulation, in_gpu_form

import mlir_offload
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
    "gathered neighbours": (
        "o",
        "o[y, x] = a[y // 2, x // 2] - a[y, min(int(abs(a[y, x])), w - 1)]",
        "coarsen<axis = y, items = 2>",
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
    "every third": (
        """
        def f(a: In, o: Out):
            for i in each(len(o)):
                o[i] = a[3 * i + 1] - a[int(abs(a[i]))]
        """,
        [(7000,), (2309,)],
        "items = 4, apart = 256",
    ),
    "filter of any length": (
        """
        def f(a: In, o: Out):
            for i in each(len(o)):
                for k in range(len(a) - len(o)):
                    o[i] += a[k] * a[i + k]
        """,
        [(1042,), (1029,)],
        "vectorize",
    ),
    "old values": (
        """
        def f(a: Out, o: Out):
            for i in each(len(o)):
                old, other = a[i, 0], a[i, 1]
                a[i, 0], a[i, 2] = i, -1
                o[i] = old - other
        """,
        [(1301, 4), (1301,)],
        "coarsen",
    ),
    "two sums in order": (
        """
        def f(a: In, o: Out):
            for i in each(len(o)):
                first = second = third = np.float32(1)
                for k in range(a.shape[1]):
                    first += a[i, k] * a[0, k]
                first *= 2
                for k in range(a.shape[1]):
                    second -= a[i + 1, k] * a[0, k]
                for k in range(a.shape[1]):
                    third += a[i, k] * second
                o[i] = first + third
        """,
        [(12, 301), (11,)],
        "its thin launches",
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


def product_of(a, o):
    return o + a[: len(o)] @ a[: o.shape[1]].T


THIN_PRODUCT = """
    def f(a: In, o: Out):
        for i, j in each(o):
            for k in range(a.shape[1]):
                o[i, j] += a[i, k] * a[j, k]
    """

# Too large for plain Python, so NumPy gives the result.
LARGE = {
    "narrow product": (THIN_PRODUCT, [(14001, 19), (14001, 11)], product_of, "tile of 4 by 1"),
    "slim product": (THIN_PRODUCT, [(4001, 17), (4001, 67)], product_of, "tile of 4 by 2"),
    "one operator for a batch": (
        """
        def f(a: In, o: Out):
            for e, j, i in each(o):
                for k in range(a.shape[1]):
                    weight = max(a[j, k] * a[i, k] - a[j, k], a[j + 1, k]) * a[j + 2, k]
                    o[e, j, i] += (weight * weight + a[j + 3, k]) * a[e, k]
        """,
        [(503, 3), (503, 31, 35)],
        lambda a, o: (
            o
            + np.einsum(
                "jik,ek->eji",
                (np.maximum(a[:31, None] * (a[:35] - 1), a[1:32, None]) * a[2:33, None]) ** 2
                + a[3:34, None],
                a,
            )
        ),
        "its deep launches",
    ),
    "filter of wide elements": (
        """
        def f(a: In, o: Out):
            for i in each(o):
                for k in range(len(a) - len(o)):
                    o[i] += a[k] * a[i + k]
        """,
        [(300_090,), (300_077,)],
        lambda a, o: o + np.correlate(a[:-1], a[:13]),
        "items = 4, apart = 32",
    ),
}


@pytest.mark.parametrize(
    "emulated", [False, pytest.param(True, marks=[needs_discrete, in_emulation])]
)
@pytest.mark.parametrize("name", LARGE)
def test_large_launches(name, emulated, tmp_path):
    source, shapes, result_of, remark = LARGE[name]
    a, o = (whole_numbers(*shape).astype(np.float64) for shape in shapes)
    ours, wanted = kernel(from_source(source)), result_of(a, o)
    if emulated:
        ours, said = in_gpu_form(ours, (a, o), tmp_path)
        assert remark in said
    ours(a, o)
    np.testing.assert_array_equal(o, wanted)


@pytest.mark.parametrize(
    "emulated", [False, pytest.param(True, marks=[needs_discrete, in_emulation])]
)
def test_a_product_tiled_by_hand(emulated, tmp_path):
    source = """
        def f(a: In, o: Out):
            left, right = shared((16, 16), a.dtype), shared((16, 16), a.dtype)
            x, y = thread_id("x"), thread_id("y")
            total = np.float32(0)
            for start in range(0, a.shape[1], block_size("y")):
                left[y, x] = padded(a)[global_id("y"), start + x]
                right[y, x] = padded(a)[global_id("x"), start + y]
                barrier()
                for k in range(16):
                    total += left[y, k] * right[k, x]
                barrier()
            for index in each(o):
                o[index] += total
        """
    a, o = whole_numbers(53, 37), whole_numbers(53, 21)
    ours, wanted = kernel(block=(16, 16))(from_source(source)), product_of(a, o)
    if emulated:
        ours, said = in_gpu_form(ours, (a, o), tmp_path)
        assert "runs 4 of a block's threads along y as one" in said
    ours(a, o)
    np.testing.assert_array_equal(o, wanted)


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


def test_a_guard_of_an_index_that_may_wrap_leaves_no_check():
    source = """
        def f(a: In, at: In, o: Out):
            for i in each(o):
                o[i] = padded(a)[at[i] + 1] + 10 * padded(a)[2 * at[i]]
        """
    a, o = np.array([1, 2, 3]), np.zeros(6, int)
    at = np.array([0, -1, 2, 2**63 - 1, -(2**63), 1 - 2**63])
    compiled = kernel(from_source(source))
    compiled(a, at, o)
    assert o.tolist() == [12, 1, 0, 0, 10, 30]
    remarks = mlir_offload.compile(compiled.mlir(a, at, o), remarks=True).remarks
    of_a = [each.message for each in remarks if "check of 'a'" in each.message]
    assert of_a
    assert all("is proved" in message for message in of_a)


@pytest.mark.parametrize("size", [3, 7])
def test_a_triangle_of_a_small_array_is_unrolled(size, capsys):
    source = f"""
        def f(a: In, o: Out):
            for i in each(len(o)):
                row = np.empty({size})
                for k in range({size}):
                    row[k] = a[i, k]
                for done in range({size}):
                    for k in range({size} - 1 - done):
                        row[k], row[k + 1] = min(row[k], row[k + 1]), max(row[k], row[k + 1])
                o[i] = row[{size} // 2]
        """
    a, o = whole_numbers(101, size), np.zeros(101)
    kernel(device="cpu", remarks=True)(from_source(source))(a, o)
    assert "#offload.promote" in capsys.readouterr().err
    np.testing.assert_array_equal(o, np.median(a, 1))
