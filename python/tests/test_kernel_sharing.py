"""Keyed reductions, combiners, plain accesses to `Atomic` arrays, and subgroups."""

import numpy as np
import pytest
from kernel_support import assert_same, from_source

from mlir_offload import CompileError, KernelFault, kernel

both = pytest.mark.parametrize("interpret", [False, True], ids=["compiled", "interpreted"])
rng = np.random.default_rng(0)


def make(source, **options):
    return kernel(**options)(from_source(source))


@both
def test_a_reduction_may_have_any_number_of_keys(interpret):
    f = make(
        """
        def f(keys: In, x: In, counts: Reduce, sums: Reduce, waves: Reduce, least: Reduce):
            for i in each(keys):
                counts[keys[i]] += 1
                sums[keys[i], :] += x[i, :]
                waves[keys[i]] += x[i, 0] + 1j
                least[keys[i], 1] = min(least[keys[i], 1], x[i, 1])
        """,
        interpret=interpret,
    )
    for bins in 1, 10, 3000:
        keys, x = rng.integers(0, bins, 500), rng.integers(-9, 9, (500, 3)).astype("f4")
        got = [np.ones(bins, "i4"), np.ones((bins, 3)), np.ones(bins, "c8"), np.ones((bins, 2))]
        wanted = [each.copy() for each in got]
        f(keys, x, *got)
        for array, values in zip(wanted, (1, x, x[:, 0] + 1j), strict=False):
            np.add.at(array, keys, values)
        np.minimum.at(wanted[3][:, 1], keys, x[:, 1])
        for ours, theirs in zip(got, wanted, strict=True):
            assert_same(ours, theirs)
    with pytest.raises(KernelFault, match=r":3:.*index 3000 is out of bounds for 'counts'"):
        f(np.full(500, 3000), x, *got)


@both
def test_combiners_of_several_values(interpret):
    f = make(
        """
        def least(a, b):
            return a if a[0] < b[0] or (a[0] == b[0] and a[1] < b[1]) else b
        def then(f, g):
            return f[0] * g[0], f[1] * g[0] + g[1]
        Least = Annotated[Reduce, Combine(least, (np.inf, -1), commutative=True)]
        Map = Annotated[Reduce, Combine(then, (1, 0))]
        def f(x: In, where: Least, value: Least, scale: Map, shift: Map):
            for i in each(x):
                k = i % 3
                value[k], where[k] = least((value[k], where[k]), (x[i], i))
                scale[()], shift[()] = then((scale[()], shift[()]), (2 * x[i] + 1, x[i]))
        """,
        interpret=interpret,
    )
    x = rng.integers(0, 50, 3000)
    where, value = np.zeros(3, "i4"), np.full(3, np.inf)
    scale, shift = np.ones((), int), np.ones((), int)
    f(x, where, value, scale, shift)
    assert value.tolist() == x.reshape(-1, 3).min(0).tolist()
    assert where.tolist() == (3 * x.reshape(-1, 3).argmin(0) + [0, 1, 2]).tolist()
    wanted = 1
    for each in x.tolist():
        wanted = (wanted * (2 * each + 1) + each) % 2**64
    assert shift.astype("u8") == wanted


@pytest.mark.parametrize(
    "combiner, update, message",
    [
        ("print(a)", "total[0] = g(total[0], x[i])", "a combiner cannot print"),
        ("assert a > 0", "total[0] = g(total[0], x[i])", "a combiner cannot fail"),
        ("return a, b", "total[0] = g(total[0], x[i])", "must give a number, not a tuple"),
        ("pass", "total[0] += x[i]", "`total[k] = g(total[k], x)`"),
        ("pass", "total[0] = g(x[i], total[0])", "`total[k] = g(total[k], x)`"),
    ],
)
def test_a_bad_combiner(combiner, update, message):
    f = make(f"""
        def g(a, b):
            {combiner}
            return a + b
        def f(x: In, total: Annotated[Reduce, Combine(g, 0)]):
            for i in each(x):
                {update}
    """)
    with pytest.raises(CompileError) as caught:
        f(np.ones(3), np.ones(1))
    assert message in str(caught.value)


@both
def test_an_atomic_array_can_be_read_and_written(interpret):
    f = make(
        """
        def f(edges: In, depth: Atomic, level: int, changed: Atomic):
            for e in each(len(edges)):
                if depth[edges[e, 0]] == level and depth[edges[e, 1]] < 0:
                    depth[edges[e, 1]] = level + 1
                    changed[()] = True
        """,
        interpret=interpret,
    )
    nodes = np.arange(1, 100)
    edges = rng.permutation(np.c_[np.r_[nodes // 2, nodes], np.r_[nodes, nodes // 2]])
    depth, level, changed = np.r_[0, -np.ones(99)].astype("i4"), 0, np.ones((), bool)
    while changed:
        changed[()] = False
        f(edges, depth, level, changed)
        level += 1
    assert depth.tolist() == [k.bit_length() for k in range(100)]


@both
@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_subgroups(dtype, interpret):
    f = make(
        """
        def f(x: In, out: Annotated[Out, Tile(None, 1)]):
            v = x[global_id()]
            results = (
                subgroup.sum(v), subgroup.min(v), subgroup.max(v, 4), subgroup.ballot(v > 0),
                subgroup.any(v == 8), subgroup.all(v > -9), lane_id(), subgroup_id(),
            )
            for _, i in each(out):
                for k, result in enumerate(results):
                    out[k, i] = result
        """,
        block=64,
        interpret=interpret,
    )
    x, out = rng.integers(-9, 9, (4, 32)).astype(dtype), np.zeros((8, 128))
    x[1] = 1
    f(x.ravel(), out)
    wanted = [x.sum(1), x.min(1), x.reshape(-1, 4).max(1), (x > 0) @ 2 ** np.arange(32)]
    wanted += [(x == 8).any(1), (x > -9).all(1), np.arange(128) % 32, np.arange(4) % 2]
    assert out.tolist() == [np.repeat(row, 128 // len(row)).tolist() for row in wanted]
