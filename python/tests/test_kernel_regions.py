"""Outputs with each strategy, neighbours, and threads that cooperate."""

from typing import Annotated

import numpy as np
import pytest
from kernel_support import assert_same, from_source, line_with
from support import HERE, ramp, run_python

import mlir_offload as mo
from mlir_offload import (
    Affine,
    Atomic,
    In,
    Indexed,
    Out,
    Reduce,
    Shape,
    Stride,
    Tile,
    Unsafe,
    atomic,
    barrier,
    each,
    kernel,
    shared,
    thread_id,
)


@kernel
def double(x: In, out: Out):
    for i in each(out):
        out[i] = 2 * x[i]


@pytest.mark.parametrize("shape", [(), (0,), (1000,), (7, 45), (3, 0), (3, 9, 40)])
def test_any_rank(shape):
    x, out = np.full(shape, 3.0).cumsum().reshape(shape), np.zeros(shape)
    double(x, out)
    assert_same(out, 2 * x)


def test_strided_arrays_and_their_gaps():
    x, out = ramp(6, 4), np.zeros((8, 12), np.float32)
    double(x.T, out[::2, 1::2])
    assert_same(out[::2, 1::2], 2 * x.T)
    assert out.sum() == 2 * x.sum()


def test_several_outputs_and_a_loop_over_an_input():
    @kernel
    def split(x: In, whole: Out, rest: Out):
        for i in each(x):
            whole[i], rest[i] = divmod(x[i], 4)

    x, whole, rest = np.arange(9), np.zeros(9, int), np.zeros(9, np.uint8)
    split(x, whole, rest)
    assert (4 * whole + rest).tolist() == x.tolist() and rest.max() == 3
    with pytest.raises(mo.ArgumentError, match="'rest' has size 8, but 'x' has size 9"):
        split(x, whole, np.zeros(8, np.uint8))


def test_loops_of_different_sizes_in_one_kernel():
    @kernel
    def loops(x: In, n: int, out: Out, total: Reduce):
        for i in each(out):
            out[i] = i
        for i in each(x[1:]):
            total[()] += x[i]
        half = n // 2
        for _ in each(half):
            total[()] += 1000

    out, total = np.zeros(50), np.zeros(())
    for n in (-4, 10, 200):
        total[()] = 0
        loops(np.ones(13), n, out, total)
        assert total == 12 + 1000 * max(n // 2, 0) and out.tolist() == list(range(50))


def test_tiles_are_clipped():
    @kernel
    def number(out: Annotated[Out, Tile(2, 3)]):
        for rows, columns in each(out):
            for i in rows:
                for j in columns:
                    out[i, j] = 100 * rows.start + 10 * columns.start + len(rows) * len(columns)

    out = np.zeros((3, 4), int)
    number(out)
    assert out.tolist() == [[6, 6, 6, 32], [6, 6, 6, 32], [203, 203, 203, 231]]


def test_tiles_with_a_pitch():
    @kernel
    def mark(out: Annotated[Out, Tile(2, pitch=[3])]):
        for part in each(out):
            for i in part:
                out[i] = 1

    out = np.zeros(7, int)
    mark(out)
    assert out.tolist() == [1, 1, 0, 1, 1, 0, 1]


def test_rows_beside_a_linear_output():
    @kernel
    def scan(x: In, sums: Annotated[Out, Tile(1, None)], last: Out):
        for i, columns in each(sums):
            total = 0
            for j in columns:
                total += x[i, j]
                sums[i, j] = total
            last[i] = sums[i, -1]

    x, sums, last = ramp(5, 7), np.zeros((7, 5), np.float32).T, np.zeros(5, np.float32)
    scan(x, sums, last)
    assert_same(sums, x.cumsum(axis=1))
    assert_same(last, x.sum(axis=1))


def test_leaving_a_tile_is_caught():
    @kernel
    def overreach(out: Annotated[Out, Tile(4)]):
        for part in each(out):
            out[part.start + 4] = 1  # here

    with pytest.raises(mo.Error, match="index 4 is out of bounds for 'out .a thread's") as caught:
        overreach(np.zeros(16))
    assert caught.value.line == line_with("here", overreach)


def test_stride():
    @kernel
    def ids(out: Annotated[Out, Stride(2, 4)]):
        for i in each(out):
            out[i] = 100 * mo.block_id("y") + 10 * mo.block_id() + thread_id()

    out = np.zeros((3, 6), int)
    ids(out)
    assert out.tolist() == [[0, 1, 2, 3, 10, 11]] * 2 + [[100, 101, 102, 103, 110, 111]]


def test_affine():
    @kernel(block=4)
    def backwards(out: Annotated[Out, Affine(lambda t, b: 4 * b + 3 - t)]):
        for i in each(out):
            out[i] = mo.global_id()

    out = np.zeros(8, int)
    backwards(out)
    assert out.tolist() == [3, 2, 1, 0, 7, 6, 5, 4]


def test_an_affine_map_that_races_is_refused():
    @kernel(block=4)
    def shares(out: Annotated[Out, Affine(lambda t, b: 2 * b + t // 2)]):
        for i in each(out):
            out[i] = 1

    with pytest.raises(mo.Error, match=r"same element of region 'out' \[one-owner\]") as caught:
        shares(np.zeros(8))
    assert caught.value.file == __file__


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_indexed(dtype):
    @kernel
    def scatter(places: In, values: In, out: Annotated[Out, Indexed("places")]):
        for place, k in each(out):
            out[place] = values[k]

    values, out = np.array([7, 8, 9]), np.zeros(6, int)
    scatter(np.array([4, 0, 3], dtype), values, out)
    assert out.tolist() == [8, 0, 0, 9, 7, 0]
    with pytest.raises(mo.ArgumentError, match="one-owner"):
        scatter(np.array([4, 0, 4], dtype), values, out)
    with pytest.raises(mo.ArgumentTypeError, match="'places' must be an input of int32 or int64"):
        scatter(np.ones(3), values, out)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint64", "float32", "float64"])
@pytest.mark.parametrize("strategy", [Reduce, Atomic])
def test_updates(strategy, dtype):
    @kernel
    def combine(x: In, total: strategy, product: strategy, low: strategy, high: strategy):
        for i in each(x):
            total[0] += x[i]
            total[0] = total[0] - 1
            product[0] *= 2 if i < 3 else 1
            low[0] = min(x[i], low[0])
            high[0] = np.maximum(high[0], x[i])

    x = np.random.default_rng(1).integers(-100, 100, 1000).astype(dtype)
    results = [np.array([5], dtype) for _ in range(4)]
    combine(x, *results)
    total = np.concatenate([x - 1, np.array([5], dtype)]).sum(dtype=dtype)
    expected = [total, 40, min(x.min(), 5), x.max()]
    assert [result[0] for result in results] == expected


def test_bitwise_reductions_and_a_reduced_array():
    @kernel
    def survey(x: In, found: Reduce, parity: Reduce, counts: Annotated[Reduce, Shape(2, 3)]):
        for i in each(x):
            found[()] |= x[i] == 77
            parity[()] ^= x[i]
            counts[x[i] % 2, x[i] % 3] += 1

    found, parity, counts = np.zeros((), bool), np.zeros((), int), np.zeros((2, 3), np.int32)
    survey(np.arange(601), found, parity, counts)
    assert (found, parity, counts.tolist()) == (True, 600, [[101, 100, 100], [100, 100, 100]])
    with pytest.raises(mo.ArgumentError, match="'counts' must have size 3 in dimension 1, not 4"):
        survey(np.arange(5), found, parity, np.zeros((2, 4), np.int32))


def test_atomics_return_the_old_value():
    @kernel
    def claim(slots: Atomic, tickets: Out, won: Out, before: Out):
        for i in each(tickets):
            tickets[i] = atomic.add(slots, 0, 1)
            won[i] = atomic.compare_exchange(slots, 1, 0, i + 1) == 0
            before[i] = atomic.exchange(slots, 2, i + 1)
            atomic.max(slots, 3, i)
            atomic.min(slots, 4, -i)

    slots, won = np.zeros(5, np.int32), np.zeros(500, bool)
    tickets, before = np.zeros((2, 500), int)
    claim(slots, tickets, won, before)
    assert sorted(tickets) == list(range(500))
    assert np.flatnonzero(won).tolist() == [slots[1] - 1]
    assert sorted([*before, slots[2]]) == list(range(501))
    assert slots[3:].tolist() == [499, -499]


def test_unsafe_and_the_sanitizer():
    def spread(step: int, out: Unsafe):
        for i in each(len(out)):
            out[i * step % len(out)] = i

    out = np.zeros(5, int)
    kernel(spread)(2, out)
    assert out.tolist() == [0, 3, 1, 4, 2]
    code = """
        from mlir_offload import *
        from test_kernel_regions import racy
        try:
            kernel(sanitize=True)(racy)(np.zeros(1, int))
        except Error as error:
            print(error.line, error)
    """
    output = run_python(code, OFFLOAD_DEVICE="discrete")
    assert output.startswith(f"{line_with('race', racy)} ") and "[one-owner]" in output


def racy(out: Unsafe):
    for i in each(2):
        out[0] = i  # race


@pytest.mark.parametrize("mode", ["edge", "wrap", "constant"])
def test_neighbours(mode):
    @kernel
    def shifted(a: In, out: Out):
        if mode == "constant":
            source = mo.padded(a, -1)
        else:
            source = mo.clamped(a) if mode == "edge" else mo.wrapped(a)
        for i, j in each(out):
            out[i, j] = source[i - 5, j + 2] + 100 * source[-1, j]

    a, out = ramp(4, 5), np.zeros((4, 5), np.float32)
    shifted(a, out)
    big = np.pad(a, 5, mode, **({"constant_values": -1} if mode == "constant" else {}))
    assert_same(out, big[:4, 7:12] + 100 * big[4, 5:10])


def test_tiled_matrix_product():
    size = 8

    @kernel(block=(size, size))
    def matmul(a: In, b: In, c: Out):
        tile_a, tile_b = shared((size, size), a.dtype), shared((size, size), b.dtype)
        x, y = thread_id("x"), thread_id("y")
        total = 0
        for start in range(0, a.shape[1], size):
            tile_a[y, x] = mo.padded(a)[mo.global_id("y"), start + x]
            tile_b[y, x] = mo.padded(b)[start + y, mo.global_id("x")]
            barrier()
            for k in range(size):
                total += tile_a[y, k] * tile_b[k, x]
            barrier()
        for index in each(c):
            c[index] = total

    a, b, c = ramp(19, 21), ramp(21, 10), np.zeros((19, 10), np.float32)
    matmul(a, b, c)
    assert_same(c, a @ b)


def block_sum(value):
    scratch, t = shared(mo.block_size(), value.dtype), thread_id()
    scratch[t] = value
    barrier()
    half = mo.block_size() // 2
    while half > 0:
        if t < half:
            scratch[t] += scratch[t + half]
        barrier()
        half //= 2
    return scratch[0]


def test_a_tree_in_shared_memory_with_a_stated_grid():
    @kernel(block=64)
    def total(x: In, blocks: int, out: Reduce):
        mo.launch_grid(blocks)
        mine = x.dtype.type(0)
        for k in range(mo.global_id(), len(x), mo.grid_size() * mo.block_size()):
            mine += x[k]
        everyone = block_sum(mine)
        if thread_id() == 0:
            out[()] += everyone

    out = np.zeros((), int)
    total(np.arange(1000), 3, out)
    assert out == 499500


def test_a_stated_grid_must_reach_every_index():
    def count(n: int, total: Reduce):
        mo.launch_grid(2, partial=partial)
        for _ in each(n):
            total[()] += 1

    total, partial = np.zeros((), int), False
    kernel(block=8)(count)(11, total)
    with pytest.raises(mo.ArgumentError, match="16 threads along x, but the each loop needs 17"):
        kernel(block=8)(count)(17, np.zeros((), int))
    partial = True
    kernel(block=8)(count)(99, total)
    assert total == 11 + 16


def test_threads_past_the_edge_still_do_their_share():
    @kernel(block=32)
    def histogram(x: In, counts: Atomic, copy: Out):
        own, t = shared(32, np.int32), thread_id()
        own[t] = 0
        barrier()
        for i in each(x):
            atomic.add(own, x[i], 1)
            copy[i] = x[i]
        barrier()
        counts[t] += own[t]

    x, counts, copy = np.arange(35)[::-1] % 32, np.zeros(32, int), np.zeros(35, int)
    histogram(x, counts, copy)
    assert counts.tolist() == np.bincount(x).tolist() and copy.tolist() == x.tolist()


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32", "float64", "complex64"])
def test_shuffles(dtype):
    @kernel(block=32)
    def exchange(x: In, out: Annotated[Out, Tile(1, None)]):
        mine = 0
        for i in each(x):
            mine = x[i]
        results = (
            mo.shuffle(mine, 5),
            mo.shuffle(mine, 1, "xor"),
            mo.shuffle(mine, 2, "up"),
            mo.shuffle(mine, 2, mode="down"),
        )
        for i, _ in each(out):
            for k, result in enumerate(results):
                out[i, k] = result

    lanes = np.arange(32)
    x, out = (lanes + 200).astype(dtype), np.zeros((32, 4), dtype)
    exchange(x, out)
    up, down = np.where(lanes < 2, lanes, lanes - 2), np.where(lanes > 29, lanes, lanes + 2)
    assert_same(out, x[np.stack([lanes * 0 + 5, lanes ^ 1, up, down], axis=1)])


def test_a_missing_barrier_is_reported_at_both_lines():
    def reverse(out: Out):
        tile = shared(64, np.int64)
        tile[thread_id()] = thread_id()  # write
        value = tile[63 - thread_id()]  # read
        for i in each(out):
            out[i] = value

    out = np.zeros(64, int)
    with pytest.raises(mo.CompileError, match=r"same element of 'tile'.*\[workgroup\]") as caught:
        kernel(block=64)(reverse)(out)
    lines = [d.line for d in caught.value.diagnostics[:2]]
    assert lines == [line_with("read", reverse), line_with("write", reverse)]
    mo.compile(kernel(block=64, unsafe=True)(reverse).mlir(out))


def test_a_barrier_that_some_threads_skip():
    @kernel(block=64)
    def waits(out: Out):
        for i in each(out):
            barrier()  # here
            out[i] = 1

    with pytest.raises(mo.CompileError, match="every thread of a block") as caught:
        waits(np.zeros(64))
    assert caught.value.line == line_with("here", waits)


@kernel
def talks(x: In):
    for i in each(x):
        print("100%", i, x[i], x[i] > 0, np.uint64(2**63) + i)


def test_print():
    code = (
        "from test_kernel_regions import talks; talks(np.array([2.5])); mlir_offload.synchronize()"
    )
    assert run_python(code) == f"100% 0 2.5 True {2**63}\n"


@pytest.mark.parametrize("name", ["triad", "stencil", "dot"])
def test_the_benchmarks_are_right_and_keep_no_checks(name, monkeypatch):
    monkeypatch.syspath_prepend(HERE.parents[1] / "benchmarks" / "python")
    function = getattr(__import__("kernels"), name)
    a, b, grid = ramp(99), ramp(99) % 3, ramp(6, 7) ** 2
    around = grid[1:-1, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:] + grid[2:, 1:-1] + grid[:-2, 1:-1]
    *arguments, expected = {
        "triad": (0.4, a, b, np.zeros_like(a), a + 0.4 * b),
        "stencil": (grid, np.zeros_like(grid)[1:-1, 1:-1], 0.2 * around),
        "dot": (a, b, np.zeros((), np.float32), np.array(a @ b)),
    }[name]
    function(*arguments)
    assert_same(arguments[-1], expected)
    remarks = [d.message for d in mo.compile(function.mlir(*arguments), remarks=True).remarks]
    bounds = [message for message in remarks if "[bounds]" in message]
    assert bounds and all(message.endswith("is made at the launch [bounds]") for message in bounds)
    tuned = mo.stages(function.mlir(*arguments), target="sm_90")["3-tuned.mlir"]
    assert "#offload.coarsen" in tuned


@pytest.mark.parametrize("count", [5, 5000])
def test_a_reversed_list_and_output(count):
    source = (
        "def f(at: In, out: Annotated[Out, Indexed('at')]):\n for p, k in each(out): out[p] = k"
    )
    f, places, out = mo.kernel(from_source(source)), np.arange(count), np.zeros(count, int)
    with mo.resident(places):
        f(places[::-1], out[::-1])
        assert (out == places).all()
        with pytest.raises(mo.ArgumentError, match=f"entry {count - 1} at position 0"):
            f(places[::-1], out[1:])
