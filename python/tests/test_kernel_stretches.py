"""Threads that own a stretch of a flat output, and pairs of its elements."""

import numpy as np
import pytest
from kernel_support import from_source

from mlir_offload import Error, KernelFault, host, kernel

X = np.random.default_rng(0).integers(0, 99, 32)
STEP = "a[i], a[j] = min(a[i], a[j]), max(a[i], a[j])"
SORTED_PAIRS = np.sort(X.reshape(-1, 2, 4), axis=1).ravel()
HELPER = """
def running(part, source):
    for j in range(len(part)):
        part[j] = source[: j + 1].sum()
"""


def run(body, n, k, **options):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    out = X.copy()
    plain = from_source(f"{HELPER}def f(x: In, a: Out, n: int, s: int):\n{lines}")
    kernel(**options)(plain)(X, out, n, k)
    return out


def test_a_list_is_an_index_only_on_the_host():
    rows = host(from_source("def f(x: In, n: int, k: int):\n    return x[[n, k]]\n"))
    assert np.array_equal(rows(X.reshape(4, 8), 3, 1), X.reshape(4, 8)[[3, 1]])
    with pytest.raises(Error, match=r"a list cannot be an index.* x\[i, j\]"):
        run("for i in each(a): a[i] = x[[i, n]].sum()", 0, 0)


def test_a_helper_fills_a_slice_and_the_last_is_clipped():
    body = "for i in each(n): running(a[i * s : (i + 1) * s], x[i * s : i * s + s])"
    wanted = np.concatenate([X[k : k + 5].cumsum() for k in range(0, 32, 5)])
    assert np.array_equal(run(body, 8, 5), wanted)
    with pytest.raises(KernelFault, match="own slice of 'a' cannot have the bound -"):
        run(body, 1, -2)


@pytest.mark.parametrize("interpret", [False, True])
def test_a_loop_with_the_stride_of_the_grid(interpret):
    body = (
        "launch_grid(n)\nfor j in range(global_id(), len(a), grid_size() * block_size()): a[j] += j"
    )
    assert np.array_equal(run(body, 3, 0, block=4, interpret=interpret), X + np.arange(32))


@pytest.mark.parametrize(
    "draft",
    [
        "for i in each(a):\n    j = i ^ s\n    if j > i:",
        "for i in each(a):\n    j = i + s\n    if i & s == 0:",
        "for t in each(len(a) // 2):\n    i = t // s * 2 * s + t % s\n    j = i + s\n    if True:",
    ],
)
def test_a_butterfly(draft):
    assert np.array_equal(run(f"{draft} {STEP}", 0, 4), SORTED_PAIRS)


def test_the_refusal_of_a_butterfly_shows_one_that_works():
    with pytest.raises(Error, match="one-owner") as caught:
        run(f"for i in each(a):\n    j = i + s\n    if i // s % 2 == 0: {STEP}", 0, 4)
    said = "".join([str(caught.value), *getattr(caught.value, "__notes__", ())])
    loop, first, second = said.split("as in a butterfly")[1].split("`")[1:6:2]
    assert np.array_equal(run(f"{loop}: {first}; {second}; {STEP}", 0, 4), SORTED_PAIRS)
