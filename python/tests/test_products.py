"""Matrix products, in host functions and in kernels, against NumPy."""

import re

import numpy as np
import producers
import pytest
from kernel_support import from_source
from support import needs_discrete, run_python

import mlir_offload as mo

rng = np.random.default_rng(0)


def small(*shape, dtype="f4"):
    """Sums of these are exact in any order."""
    return rng.integers(-3, 4, shape).astype(dtype)


def hosted(expression, **options):
    """A host function that returns the expression, and the same in plain Python."""
    plain = from_source(f"def f(a: In, b: In):\n    return {expression}\n")
    return mo.host(**options)(plain), plain


def check(expression, *calls, **options):
    ours, plain = hosted(expression, **{"opt_level": 1, **options})
    for call in calls:
        np.testing.assert_array_equal(ours(*call), plain(*call), strict=True)


def in_kernel(expression, **options):
    text = f"def f(a: In, b: In, c: Out):\n    for i, j in each(c):\n        c[i, j] = {expression}"
    return mo.kernel(**options)(from_source(text))


def kernel_parameters(module):
    return re.findall(r"offload\.kernel private @\w+\((.*?)\) (?:attributes )?\{", module)


def on_matrix_units(module, **options):
    """The kernels that a GPU would run there."""
    stage = mo.compile(module, target=["sm_80", "cpu"], remarks=True, **options)
    found = (re.match(r"kernel '(.*?)' runs .* on matrix units", x.message) for x in stage.remarks)
    return {each[1] for each in found if each}


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(
    "shapes",
    [
        [((5, 7), (7, 3)), ((1, 1), (1, 1)), ((4, 0), (0, 2)), ((0, 3), (3, 2))],
        [((2, 5, 7), (7,))],
        [((7,), (2, 7, 3))],
        [((2, 5, 7), (7, 3))],
        [((m, 5, 7), (n, 7, 3)) for m, n in [(3, 3), (1, 3), (3, 1), (0, 1), (1, 0)]],
        [((2, 1, 5, 7), (3, 7, 4)), ((2, 3, 5, 7), (1, 7, 4)), ((2, 0, 5, 7), (0, 7, 4))],
        [((2, 1, 3, 2, 7), (1, 4, 3, 7, 2))],
    ],
    ids=lambda shapes: "@".join(str(len(shape)) for shape in shapes[0]),
)
def test_shapes(shapes, interpret):
    check("a @ b", *([small(*shape) for shape in pair] for pair in shapes), interpret=interpret)


@pytest.mark.parametrize(
    "expression, shapes, kind, message",
    [
        ("a @ b", [(2, 3, 4), (3, 4, 5)], mo.ArgumentError, "batch of 2 matrices, but 'b' .* of 3"),
        ("a @ b", [(2, 3, 4), (2, 5, 5)], mo.ArgumentError, "'a' has size 4 along the product"),
        ("a @ b", [(), (3,)], mo.ArgumentTypeError, "rank 1 or more"),
        ("np.dot(a, b)", [(2, 2), (2, 2, 2)], mo.ArgumentTypeError, "for a batch, write a @ b"),
        ("a.mT @ b", [(3,), (3,)], mo.ArgumentTypeError, "'a' has rank 1"),
    ],
)
def test_operands_that_do_not_fit(expression, shapes, kind, message):
    with pytest.raises(kind, match=message) as caught:
        hosted(expression, opt_level=0)[0](*(np.ones(shape) for shape in shapes))
    assert caught.value.line == 2


def test_an_output_may_be_a_factor_or_have_gaps():
    plain = from_source("""
        def f(a: Out, b: Out):
            np.matmul(a, a.mT, out=b[:, ::2])
            a @= b[:, 1::2]
    """)
    ours = small(2, 2, 5, 5), small(2, 4, 5, 5)
    theirs = [each.copy() for each in ours]
    mo.host(opt_level=1)(plain)(*ours)
    plain(*theirs)
    for got, wanted in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(got, wanted)


def test_a_transposed_factor_is_neither_copied_nor_strided():
    a, b = small(6, 6), small(3, 6, 6)
    for expression, *call in [
        ("a.T @ b.mT", a, b),
        ("a @ b", np.asfortranarray(a), b.mT),
        ("a.T[1:].astype(np.float64) @ b", a.T, b[0].T),
    ]:
        check(expression, call)
        (parameters,) = kernel_parameters(hosted(expression)[0].mlir(*call))
        assert "?], offset" not in parameters and parameters.count("memref<") == 2


def test_factors_with_gaps_both_ways():
    a, gappy = small(5, 5).T, small(10, 15)[::-2, ::3]
    check("a @ b", (a, a), (a, a.copy().T), (gappy, a), (a, gappy), (gappy, gappy), (a, a))


def test_a_factor_is_computed_once():
    a, v = small(4, 4), small(4)
    for expression, b, count in ("abs(a) @ b", a.copy(), 2), ("abs(a) @ b", v, 1):
        check(expression, (a, b))
        assert len(kernel_parameters(hosted(expression)[0].mlir(a, b))) == count


def test_float16_is_added_up_in_float32():
    # A float16 sum stops at 2048, and a float16 product would lose the 2**-20.
    a, b = np.ones((2, 3000), "f2"), np.ones((3000, 2), "f2")
    a[1], b[:2, 1] = 0, (1 + 2**-10, 1 + 2**-9)
    a[1, :2] = 1 + 2**-10, -1
    wanted = (a.astype("f8") @ b).astype("f2")
    assert wanted[0, 0] == 3000 and wanted[1, 1] == 2**-20
    np.testing.assert_array_equal(hosted("a @ b")[0](a, b), wanted, strict=True)
    for expression in "a[i] @ b[:, j]", "sum(a[i, k] * b[k, j] for k in range(len(b)))":
        in_kernel(expression)(a, b, c := np.empty_like(wanted))
        np.testing.assert_array_equal(c, wanted)


@pytest.mark.parametrize(
    "expression, dtype",
    [
        ("np.dot(a[i, :], b[:, j])", "f8"),
        ("a.T[i, :] @ b.mT[:, j]", "f2"),
        ("sum(a[i, k] * b[k, j] for k in range(len(b)))", "f2"),
    ],
)
def test_a_kernel_reaches_matrix_units(expression, dtype):
    a, b, c = (small(20, 20, dtype=dtype) for _ in range(3))
    assert on_matrix_units(in_kernel(expression).mlir(a, b, c)) == {"f_kernel"}
    for interpret in False, True:
        in_kernel(expression, opt_level=1, interpret=interpret)(a, b, c := np.empty_like(a))
        np.testing.assert_array_equal(c, a.T @ b.T if ".T" in expression else a @ b)


def test_a_host_function_reaches_matrix_units():
    batch = small(2, 2, 20, 20, dtype="f2")
    assert on_matrix_units(hosted("a @ b.mT")[0].mlir(batch, batch.copy()))
    layer = hosted("np.maximum(a @ b + b[0], 0)")[0].mlir(batch[0], batch[0, 0])
    assert "map_kernel+map_kernel2" in on_matrix_units(layer)


def test_float32_reaches_them_only_when_asked():
    module = hosted("a @ b")[0].mlir(small(20, 20), small(20, 20))
    assert not on_matrix_units(module)
    assert on_matrix_units(module, tf32=True)


@needs_discrete
def test_what_follows_a_product_takes_no_launch_or_copy():
    code = """
        from test_products import check, small
        check("np.maximum(a.T @ b + b[0], 0)", (small(30, 20), small(30, 10)), opt_level=3)
    """
    said = run_python(code, OFFLOAD_STATS="1")
    assert said.endswith("launches=1 to_device_bytes=3600 from_device_bytes=800\n")


def test_bfloat16_from_any_library():
    def exported(values):
        array = producers.Plain((values.view("i4") >> 16).astype("i2"), (producers.CPU, 0))
        array.managed.tensor.code = 4  # DLPack's number for bfloat.
        return array

    module = mo.compile(
        """func.func @add(%a: memref<?x?xbf16>, %b: memref<?x?xbf16>, %c: memref<?x?xf32>) {
          linalg.matmul ins(%a, %b : memref<?x?xbf16>, memref<?x?xbf16>) outs(%c : memref<?x?xf32>)
          return
        }""",
        auto=True,
    )
    a, b, c = small(40, 50) * 2.0**40, small(50, 30), np.zeros((40, 30), "f4")
    module.add(exported(a), exported(b), c)
    np.testing.assert_array_equal(c, a @ b)
    with pytest.raises(mo.ArgumentTypeError, match=r"'a' has dtype bfloat16, .* from compile\(\)"):
        hosted("a @ b")[0](exported(a), b)
