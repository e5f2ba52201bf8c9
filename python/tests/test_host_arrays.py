"""Expressions, reductions, scans, sorts and selections of arrays in host code, against NumPy."""

import numpy as np
import pytest
from kernel_support import from_source

from mlir_offload import Error, host

rng = np.random.default_rng(0)


def check(lines, *calls, interpret=False):
    """Runs the lines as a host function of `x`, `y` and `out`, and as plain Python.

    Those that start with `>` are results. Returns the function.
    """
    body = "".join(
        f"    {line.replace('>', f'r{k} =', line[0] == '>')}\n" for k, line in enumerate(lines)
    )
    shown = {f"r{k}": line for k, line in enumerate(lines) if line[0] == ">"}
    plain = from_source(f"def f(x: In, y: In, out: Out):\n{body}    return 0, {', '.join(shown)}\n")
    compiled = host(opt_level=1, interpret=interpret)(plain)
    for call in calls:
        ours, theirs = ([each.copy() for each in call] for _ in range(2))
        got = *compiled(*ours)[1:], ours[2]
        with np.errstate(all="ignore"):
            wanted = *plain(*theirs)[1:], theirs[2]
        for text, a, b in zip([*shown.values(), "out"], got, wanted, strict=True):
            assert np.shape(a) == np.shape(b) and getattr(a, "dtype", b.dtype) == b.dtype, text
            np.testing.assert_allclose(a, b, 1e-6 * (b.dtype.kind in "fc"), err_msg=text)
    return compiled


def small(shape, dtype, least=-4):
    """Sums of these are exact in any order."""
    return rng.integers(least, 9, shape).astype(dtype)


def vectors(dtype, *sizes, least=-4):
    return [[small(size, dtype, least) for _ in range(3)] for size in sizes]


@pytest.mark.parametrize("interpret", [False, True])
def test_expressions(interpret):
    lines = [
        "out += np.dot(x, y) * x",
        "out[1:] = out[:-1] - np.where(x[1:] > 0, y[1:], 2)",
        "out[x < 0] = 7",
        "> out.sum()",
        "> x.argmin()",
        "> (x - x.mean()).max()",
        "> x[:5, None] * y[None, :3]",
        "> y[abs(x).astype(np.int32) % len(y)]",
    ]
    check(lines, *vectors("f4", 1, 700), interpret=interpret)


def test_reductions_along_an_axis():
    lines = ["out[...] = x - x.max(axis=1, keepdims=True)", "> x.sum(axis=0)", "> x.argmax(axis=1)"]
    lines += ["> x.argmax()", "> x @ y", "> x.T.var(0)", "> (x > y).all()"]
    shapes = (1, 1), (3, 70), (70, 3)
    check(lines, *([small(s, "i4"), small(s[1], "i4"), small(s, "i4")] for s in shapes))


def test_a_number_stays_on_the_device_unless_the_host_needs_it():
    text = "def f(r: In, x: Out):\n    a = 1 / np.dot(r, r)\n    {}\n"
    x = np.ones(3)
    for line, waits in ("x += a * r", False), ("return a", True):
        module = host(from_source(text.format(line))).mlir(x, x)
        assert ("memref.load" in module.rpartition("func.func")[2]) == waits


@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_scans_sorts_and_selections(dtype):
    lines = [
        "out[:] = np.sort(x)",
        "> np.cumsum(x)",
        "> np.maximum.accumulate(x * y)",
        "> np.argsort(x, kind='stable')",
        "> x[y > 3]",
        "> np.nonzero(x)[0]",
        "> np.searchsorted(out, y, side='right')",
        "> np.bincount(x.astype(np.int32), minlength=3)",
        "> np.bincount(y.astype(np.int32), x)",
    ]
    check(lines, *vectors(dtype, 1, 5000, least=0))


def test_the_same_in_two_dimensions_and_when_empty():
    lines = [
        "np.cumsum(x, axis=0, out=out)",
        "> x.cumsum()",
        "> np.sort(x, axis=0)",
        "> x[x > y]",
        "> x[y[:, 0] > 2]",
        "> np.nonzero(x)[1]",
    ]
    check(lines, *vectors("i8", (0, 3), (7, 40)))


def test_reductions_of_arrays_whose_size_depends_on_the_data():
    lines = [
        "> x[x > 0].sum()",
        "> x[x > 9].sum()",
        "> x[x >= y.min()].mean()",
        "> x[x >= y.min()].max()",
        "> np.bincount(x).argmax()",
        "> np.bincount(x[x > 0], minlength=1)",
        "> x[: x.argmax()].sum()",
        "> (np.arange(x.max()) * x.max()).sum()",
    ]
    x = np.array([3, 0, 3, 5])
    check(lines, [x, x, x], *vectors("i8", 700, least=0))


def test_a_reduced_float_may_say_how_many_threads_there_are():
    f = from_source("""
        @kernel
        def count(n, total: Reduce):
            for i in each(int(n)):
                total[()] += i
        @host(opt_level=0)
        def f(x: In, total: Out):
            count(x.sum(), total)
    """)
    f(np.array([2.5, 3.0]), total := np.array(0))
    assert total == 10


@pytest.mark.parametrize(
    "line, x, to, wanted",
    [
        ("np.cumsum(x, out=out)", np.array([1e8 + 1, -1e8, 1]), "f4", [1e8, 1, 2]),
        ("np.cumsum(x, out=out)", np.float32([1e8, 1, -1e8]), "f8", [1e8, 1e8 + 1, 1]),
        ("np.cumprod(x, out=out)", np.array([2.0**-200, 2.0**200]), "f4", [0, 1]),
        ("np.maximum.accumulate(x, out=out)", np.array([100, 200, 300]), "i1", [100, -56, 44]),
        ("np.logical_or.accumulate(x, out=out)", np.array([0, 0.5, 0]), "f8", [0, 1, 1]),
        ("out[:] = np.cumsum(x)", np.full(5, 0.6), "i8", [0, 1, 1, 2, 3]),
        ("np.sum(x, axis=1, out=out)", np.array([[1e8 + 1, -1e8, 1]]), "f4", [2]),
        ("np.sum(x, axis=1, out=out)", np.uint8([[200, 200]]), "i8", [400]),
        ("np.mean(x, axis=1, out=out)", np.float32([[1e8, 1, -1e8, 0]]), "f8", [0.25]),
        ("np.mean(x, axis=1, out=out)", np.int32([[2**30 + 1, -(2**30)]]), "f4", [0.5]),
    ],
)
def test_out_of_another_dtype(line, x, to, wanted):
    plain = from_source(f"def f(x: In, out: Out):\n    {line}\n")
    for f in plain, host(opt_level=0)(plain):
        f(x, out := np.zeros(len(wanted), to))
        assert out.tolist() == wanted


def test_a_long_row_is_accurate_in_float64():
    f = host(from_source("def f(x: In):\n    return x.mean(axis=1, dtype=np.float64)\n"))
    np.testing.assert_allclose(f(np.full((2, 10**6), 1.1, "f4")), float(np.float32(1.1)), 1e-9)


@pytest.mark.parametrize("change, first", [("", 0), (" + 1", 1), ("[::-1]", 3)])
def test_compacting_positions_makes_no_array_of_them(change, first):
    body = f"return compact(x > 1, np.arange(len(x), dtype=np.int32){change}, out=out)"
    f, out = host(from_source(f"def f(x: In, out: Out):\n    {body}\n")), np.zeros(4, np.int32)
    assert f(x := np.array([2, 0, 3, 1]), out) == 2
    assert out.tolist() == [first, first + (-2 if first == 3 else 2), 0, 0]
    assert ("positions(" in f.mlir(x, out)) == (not change)


SEGMENTS = """
    def then(f, g):
        return f[0] * g[0], f[1] * g[0] + g[1]
    MAPS = Combine(then, (1, 0))
    def f(x: In, y: In, ends: In, kept: Out):
        sums = scan(x, exclusive=True, segments=ends)
        keys, values = sort(x, y, descending=True, segments=ends)
        return sums, keys, values, scan((x, y), MAPS)[1], compact(y > 0, x, out=kept)
"""


@pytest.mark.parametrize("interpret", [False, True])
def test_segments_and_combiners(interpret):
    f = host(opt_level=1, interpret=interpret)(from_source(SEGMENTS))
    x, y, kept = np.array([2, 3, 1, 3, 1]), np.array([1, 0, 3, 4, 0]), np.zeros(4, int)
    *results, count = f(x, y, np.array([0, 1, 1, 5]), kept)
    wanted = [[0, 0, 3, 4, 7], [2, 3, 3, 1, 1], [1, 0, 4, 3, 0], [1, 3, 6, 22, 22]]
    assert [each.tolist() for each in results] == wanted
    assert (count, kept.tolist()) == (3, [2, 1, 3, 0])
    with pytest.raises(Error, match=r">:\d+:.*(segment|offset)"):
        f(x, y, np.array([0, 3, 2, 5]), kept)
    with pytest.raises(Error, match=r">:\d+:.*\b3\b"):
        f(x, y, np.array([0, 5]), kept[:2])


def test_scan_in_place():
    f = host(opt_level=1)(from_source("def f(x: Out):\n    scan(x, out=x)\n"))
    x = rng.integers(0, 9, 100_000)
    wanted = np.cumsum(x)
    assert "memref.alloc" not in f.mlir(x)
    f(x)
    assert (x == wanted).all()


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize("name", ["scan", "sort"])
def test_segments_must_cover_the_array(name, interpret):
    text = f"def f(x: In, ends: In, out: Out):\n    {name}(x, segments=ends, out=out)\n"
    f, out = host(opt_level=0, interpret=interpret)(from_source(text)), np.full(9, -1)
    for ends in [2, 5], [0, 5], [2, 9], [0, 10], [0], []:
        with pytest.raises(Error, match=r">:2:.*must rise from 0 to 9"):
            f(np.arange(9), np.array(ends, "i4"), out)
    assert (out == -1).all()
    f(out[:0], np.zeros(1, "i4"), np.arange(0))


@pytest.mark.parametrize(
    "line, message",
    [
        ("out += x[1:]", "'out' has size 4, but 'x[...]' has size 3"),
        ("out += x / 2", "cannot take float64 in place"),
        ("np.cumsum(x / 2, out=out)", "cannot take float64 in place; assign the result"),
        ("np.sum(x[:, None] / 2, axis=1, out=out)", "float64 in place; assign the result"),
        ("np.cumsum(x, out=np.zeros(4, np.bool_))", "cannot take int64 in place"),
        ("return x[x > 5].max()", "is empty, so it has no max"),
        ("return x.sum(where=x > 0)", "'where'"),
        ("return np.searchsorted(x, x, sorter=x)", "'sorter'"),
        ("return np.sort(x * 1j)", "complex numbers have no order"),
        ("return scan(x, segments=x.astype(np.uint32))", "int32 or int64"),
        ("return x[:0].max()", "is empty, so it has no max"),
        ("return x[x]", "index -1 is out of bounds for 'x'"),
        ("return np.bincount(x)", "-1"),
        ("return np.subtract.accumulate(x)", "if it is associative, use scan("),
        ("out[abs(x) + 4] = 1", "is out of bounds for 'out'"),
        ("x.sort()", "'x' is an input"),
    ],
)
def test_mistakes(line, message):
    f = host(opt_level=0)(from_source(f"def f(x: In, out: Out):\n    {line}\n"))
    with pytest.raises(Error, match=r">:2:") as caught:
        f(np.arange(-1, 3), np.arange(4))
    assert message in str(caught.value)


def test_updates_by_a_number_on_the_device_fuse(capfd):
    source = "def f(x: Out, r: Out):\n step = 1 / (r @ r)\n x += step * r\n r -= step * x"
    x, r = np.ones(2), np.ones(2)
    host(remarks=True)(from_source(source))(x, r)
    assert x.tolist() == [1.5, 1.5] and r.tolist() == [0.25, 0.25]
    assert "fused the launches of map_kernel+map_kernel2" in capfd.readouterr().err


def test_reversed_slices_and_one_array_in_two_places():
    source = """
        @kernel
        def add(a: In, b: In, c: Out):
            for i in each(c):
                c[i] = a[i] + b[i]

        def f(x: Out, y: In, k: int):
            add(x, y[::-1], x)
            x[k::-2] = y[-1:-3:-1] * 10
            return x[:0:-1].copy()
    """
    x = np.zeros(4)
    assert host(from_source(source))(x, np.arange(4.0), 2).tolist() == [0, 30, 2]
    assert x[0] == 20
