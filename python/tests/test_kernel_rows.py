"""Slices, expressions and reductions of arrays inside a kernel, against NumPy."""

import numpy as np
import pytest
from kernel_support import assert_same, from_source

from mlir_offload import ArgumentError, CompileError, Error, KernelFault, kernel

both = pytest.mark.parametrize("interpret", [False, True], ids=["compiled", "interpreted"])
rng = np.random.default_rng(0)


def make(source, **options):
    return kernel(**{"opt_level": 1} | options)(from_source(source))


def per_row(expressions, dtype, x, y, **options):
    """Checks `out[i, k] = expressions[k]` against the same text, as NumPy runs it."""
    lines = "".join(f"        out[i, {k}] = {text}\n" for k, text in enumerate(expressions))
    head = "def f(x: In, y: In, out: Annotated[Out, Tile(1, None)]):\n"
    source = f"{head}    for i in each(len(x)):\n{lines}"
    got, wanted = (np.zeros((len(x), len(expressions)), dtype) for _ in range(2))
    make(source, **options)(x, y, got)
    with np.errstate(all="ignore"):
        from_source(source, each=range)(x, y, wanted)
    for text, ours, theirs in zip(expressions, got.T, wanted.T, strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-12, err_msg=text)


ROWS = [
    *(f"x[i, :].{name}()" for name in ("sum", "min", "max", "argmin", "argmax", "any", "all")),
    "x[i, :3].prod()",
    "np.sum(x[i] * y)",
    "np.dot(x[i], y)",
    "x[i, 1::2] @ y[1::2]",
    "np.count_nonzero(x[i] > 1)",
    "np.where(x[i] > y, x[i], 0).max()",
    "x[:, i].sum()",
    "x[i:, 2:].argmax()",
    "x.sum(axis=0)[i]",
    "y[abs(x[i]).astype(np.int32)].sum()",
    "sum(x[i, k] * k for k in range(x.shape[1]))",
    "sum(v for v in x[i] if v > 0)",
    "max(x[i, k] - y[j] for k in range(i + 1) for j in range(k, 7))",
    "min((v for v in x[i] if v > 99), default=3)",
    "any(x[i, k] == 4 for k in range(i))",
    "sum(x[i]) + max(x[i])",
]


@both
@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_reductions_of_a_row(dtype, interpret):
    # Sums of small integers are exact in any order.
    x, y = rng.integers(-4, 5, (5, 37)).astype(dtype), rng.integers(-4, 5, 37).astype(dtype)
    per_row(ROWS, "f8", x, y, interpret=interpret)


def test_means_and_norms_of_complex_numbers():
    x, y = (rng.random(shape) + 1j * rng.random(shape) for shape in ((3, 40), 40))
    names = "sum()", "mean()", "var()", "std(ddof=1)", "real.var()", "conj() @ y"
    per_row([*(f"x[i].{name}" for name in names), "np.linalg.norm(x[i] - y)"], "c16", x, y)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i8", "u1", "?"])
def test_the_first_of_ties_and_any_nan_win(dtype):
    if np.dtype(dtype).kind == "f":
        values = [0.0, -0.0] * 6 + [-np.inf, np.inf, -1.5, 2, np.nan]
    else:
        values = [0, 1] if dtype == "?" else [np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1]
    x = rng.choice(np.array(values, dtype), (60, 5))
    per_row([f"x[i].{name}()" for name in ("argmin", "argmax", "min", "max")], "f8", x, x)


SOFTMAX = """
    def f(x: In, out: Annotated[Out, Tile(1, None)]):
        for i, _ in each(out):
            e = np.exp(x[i, :] - x[i, :].max())
            out[i, :] = e / e.sum()
"""
LAYER_NORM = """
    def f(x: In, out: Annotated[Out, Tile(None, 1)]):
        for rows, j in each(out):
            out[rows, j] = x[:, j] - x[:, j].mean()
            out[:, j] /= np.sqrt(out[:, j].var() + 1e-5)
"""


@both
def test_a_row_or_a_column_is_reduced_and_then_written(interpret):
    softmax, norm = (make(text, interpret=interpret, opt_level=3) for text in (SOFTMAX, LAYER_NORM))
    for shape in (1, 1), (3, 70), (35, 2):
        x, out = rng.random(shape, "f4"), np.zeros(shape, "f4")
        softmax(x, out)
        np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(1, keepdims=True), 1e-5)
        norm(x, out)
        np.testing.assert_allclose(out, (x - x.mean(0)) / np.sqrt(x.var(0) + 1e-5), atol=1e-4)


@both
def test_a_sparse_product_and_its_bad_indices(interpret):
    product = make(
        """
        def f(starts: In, columns: In, values: In, x: In, y: Out):
            for i in each(y):
                a, b = starts[i], starts[i + 1]
                y[i] = values[a:b] @ x[columns[a:b]]
        """,
        interpret=interpret,
    )
    dense, x = rng.integers(-2, 3, (6, 9)) * (np.arange(6) != 2)[:, None], np.arange(9)
    starts, columns = np.r_[0, np.count_nonzero(dense, 1).cumsum()], dense.nonzero()[1].copy()
    values, y = dense[dense != 0], np.ones(6, int)
    product(starts, columns, values, x, y)
    assert_same(y, dense @ x)
    for wrong in starts[::-1].copy(), starts + 1:
        with pytest.raises(KernelFault, match=r":4:.*is not a segment of '(values|columns)'"):
            product(wrong, columns, values, x, y)
    with pytest.raises(KernelFault, match=r":4:.*index -1 is out of bounds for 'x'"):
        product(starts, columns - 1, values, x, y)


def test_sizes_that_do_not_fit_are_errors():
    f = make("""
        def f(x: In, y: In, out: Out):
            for i in each(out):
                out[i] = (x[i] * y).max()
    """)
    with pytest.raises(ArgumentError, match=r":3:.*'x\[...\]' has size 3, but 'y' has size 4"):
        f(np.ones((2, 3)), np.ones(4), np.ones(2))
    with pytest.raises(ArgumentError, match=r":3:.*is empty, so it has no max"):
        f(np.ones((2, 0)), np.ones(0), np.ones(2))


@pytest.mark.parametrize(
    "body, message",
    [
        ("d = out[i] * 2; out[i] = 0; out[i] = d", "may have changed its elements by now"),
        ("out[i, 1:] = out[i, :-1]", "that it may have overwritten by then"),
        ("d = x[i] * 2; d[0] = 1", "its elements cannot change"),
        ("out[i, 0] = x[i][x[i] > 0].sum()", "write np.where(mask, x, 0)"),
        ("out[i] = np.cumsum(x[i])", "call it in a @host function"),
        ("out[i, 0] = out[:, 0].sum()", "[one-owner]"),
        ("out[i, 0] = x.sum(axis=i)[0]", "an axis must be a constant int"),
        ("out[i, 0] = x[i] * 2", "must be a number, but"),
        ("x[i] += 1", "is an input"),
    ],
)
def test_what_a_thread_cannot_do_with_arrays(body, message):
    f = make(f"""
        def f(x: In, out: Annotated[Out, Tile(1, None)]):
            for i, _ in each(out):
                {body}
    """)
    with pytest.raises(Error, match=r">:3:") as caught:
        f(np.ones((2, 30)), np.ones((2, 30)))
    assert message in str(caught.value)


def test_a_generator_cannot_have_effects():
    f = make("""
        def f(x: In, counts: Atomic, out: Out):
            for i in each(out):
                out[i] = sum(atomic.add(counts, k, 1) for k in range(len(x)))
    """)
    with pytest.raises(CompileError, match="its items may be computed in any order"):
        f(np.ones(2), np.ones(2), np.ones(2))
