"""Python's ints: where they meet narrow types and floats, and as the bounds of ranges."""

import itertools
import math

import numpy as np
import pytest
from kernel_support import from_source, line_with

from mlir_offload import (
    ArgumentError,
    CompileError,
    Error,
    In,
    KernelFault,
    Out,
    each,
    host,
    kernel,
)
from mlir_offload._frontend import functions

MAX, MIN = 2**63 - 1, -(2**63)


def both_ways(expression, parameters):
    """An expression as a Python function, and as a host function."""
    function = from_source(f"def f({parameters}):\n    return {expression}\n")
    return function, host(function)


NEEDS_THE_VALUE = ["x % n", "n % x", "x // n", "n // x", "x >> n", "n >> x", "x << n", "x ** n"]
NEEDS_THE_VALUE += ["divmod(x, n)[0]", "np.minimum(x, n)", "np.fmax(n, x)", "np.clip(x, n, 999)"]


@pytest.mark.parametrize("expression", NEEDS_THE_VALUE)
def test_an_int_that_does_not_fit_is_reported_where_wrapping_would_show(expression):
    function = from_source(f"""
        @kernel
        def f(xs: In, sized: In, out: Out):
            for i in each(out):
                x, n = xs[i], len(sized)
                out[i] = {expression}
    """)
    x, out = np.uint8([3]), np.zeros(1, int)
    function(x, np.zeros(200), out)
    with np.errstate(all="ignore"):
        assert out[0] == eval(expression, {"np": np, "x": x[0], "n": 200})
    with pytest.raises(KernelFault, match="the int 258 is out of bounds for uint8") as caught:
        function(x, np.zeros(258), out)
    assert caught.value.line == 5


def test_an_int_wraps_where_the_result_would_too():
    @kernel
    def mix(x: In, out: Out):
        for i in each(out):
            out[i] = (x[i] * i + i) ^ (i << x[i]) ^ i ** x[i]

    out = np.zeros(600, int)
    mix(np.full(600, 3, np.uint8), out)
    assert out.tolist() == [((4 * i) ^ (i << 3) ^ i**3) % 256 for i in range(600)]


def test_an_argument_is_checked_by_the_launch_unless_a_condition_guards_it():
    @kernel
    def always(n: int, out: Out):
        for i in each(out):
            out[i] %= n

    @kernel
    def sometimes(n: int, out: Out):
        for i in each(out):
            if out[i] > 9:
                out[i] %= n  # here

    out = np.uint8([5])
    assert "offload.require" not in always.mlir(3, out).partition("func.func")[0]
    with pytest.raises(ArgumentError, match="the int 259 is out of bounds for uint8"):
        always(259, out)
    sometimes(259, out)
    assert out[0] == 5
    with pytest.raises(KernelFault, match="the int 259 is out of bounds for uint8") as caught:
        sometimes(259, np.uint8([10]))
    assert caught.value.line == line_with("here", sometimes)


def test_ints_that_are_known_to_fit_are_not_checked():
    @kernel
    def fields(x: In, out: Out):
        for i in each(out):
            for k in range(4):
                out[i] += (x[i] >> 2 * k) % (i % 7 + 1) + (1 << k) + 2**k

    assert "offload.require" not in fields.mlir(np.uint8([1]), np.zeros(1, int))


@pytest.mark.parametrize(
    "expression, rows",
    [
        ("n**k", [(2, -3), (2, 62), (-2, -1), (-3, 3), (7, 0), (0, 0)]),
        ("n**k // 2 + (1 if n**k > 0.3 else 0)", [(2, -1), (2, -2), (3, 5)]),
        ("(10, 20, 30)[n**k]", [(2, 0), (2, 1)]),
        ("pow(n, k) * np.float32(0.1)", [(2, -2), (3, 2)]),
        ("n**k", [(-2.0, 3.0), (4.0, 0.5), (-math.inf, 0.5), (True, -1)]),
        ("n >> k", [(-5, 1), (5, 64), (-5, 900)]),
        ("np.clip(n, -k, k)", [(np.uint8(200), 300), (np.int8(-9), 4), (np.uint64(7), 5)]),
        ("np.clip(n, k, None) * 0.1", [(5, np.float32(1)), (np.int8(5), 0.5)]),
        ("np.clip(n, np.uint8(1), k) / 3", [(np.int8(5), np.float16(7))]),
        ("np.floor(n) + k", [(200, np.uint8(100))]),
        ("n.real + n.imag + k", [(True, np.True_), (3, np.float32(0.1)), (0.1, np.float32(1))]),
        ("n.conjugate() + k", [(True, np.True_)]),
        ("((1j * n) * k).imag", [(np.float64(0.1), np.float32(3))]),
        ("math.floor(n) - round(k)", [(np.int64(2**62 + 1),) * 2, (np.float32(-0.5), 2.5)]),
        ("np.equal(n, k)", [(2**53 + 1, 2.0**53)]),
        ("([n, k] == (n, k)) + 2 * ([n, k][:1] == [n])", [(1, 2)]),
    ],
)
def test_as_in_python(expression, rows):
    function, compiled = both_ways(expression, "n, k")
    for row in rows:
        assert compiled(*row) == np.asarray(function(*row)).item(), row


@pytest.mark.parametrize(
    "expression, row, message",
    [
        ("n << k", (1, -1), "negative shift count"),
        ("n**k", (-8.0, 0.5), "np.power gives NaN instead"),
        ("(10, 20)[n**k]", (2, -1), "an index must be an integer"),
        ("len(range(n, k))", (-2, MAX), "does not fit in 64 bits"),
        ("len(range(n, k))", (0, np.uint64(2**63)), "an argument of range must be at most"),
        ("len(np.zeros(n)[k:])", (3, np.uint64(2**64 - 1)), "of a slice must be at most"),
    ],
)
def test_what_cannot_be_as_in_python_is_an_error(expression, row, message):
    with pytest.raises(Error, match=message) as caught:
        both_ways(expression, "n, k")[1](*row)
    assert caught.value.line == 2


@pytest.mark.parametrize("op", ["==", "!=", "<", "<=", ">", ">="])
def test_an_int_and_a_float_compare_by_value(op):
    ints = [0, 2**53, 2**53 + 1, -(2**53) - 1, 2**62 + 511, MAX, MIN]
    floats = [0.0, 2.0**53, -(2.0**53), 2.0**62, 2.0**63, -(2.0**63), math.inf, math.nan]
    tests = [f"n {op} x", f"x {op} n", f"n {op} 2.0**53", f"n {op} 2.0**63", f"x {op} 2**53 + 1"]
    tests += [f"x {op} 2**63 - 1", f"n {op} -math.inf", "complex(x) == n"]
    function, compiled = both_ways(", ".join(tests), "n, x")
    for row in itertools.product(ints, floats):
        assert compiled(*row) == function(*row), row


def test_sum_makes_up_for_rounding_as_python_3_12_does(monkeypatch):
    monkeypatch.setattr(functions, "_COMPENSATES", True)
    _, compiled = both_ways("sum((x, y, -x)), sum((x, y, -x, np.float32(2), y))", "x, y")
    assert compiled(1e100, 1.0) == (1.0, 4.0)
    assert compiled(1.0, math.inf) == (math.inf, math.inf)


ENDS = [MIN, MIN + 2, -3, 0, 4, MAX - 4, MAX]
STEPS = [1, -1, 3, -3, 2**30, 2**62, -(2**62), MAX, MIN]


def walker(step, leaves):
    return from_source(f"""
        def f(start, stop, step):
            count, k = 0, 77
            for k in range(start, stop, {step}):
                count += 1
                {"if count == 9: break" if leaves else "pass"}
            return count, k
    """)


@pytest.mark.parametrize("leaves", [False, True])
@pytest.mark.parametrize("step", ["step", *STEPS])
def test_ranges_at_the_ends_of_the_ints(step, leaves):
    function = walker(step, leaves)
    rows = list(itertools.product(ENDS, ENDS, STEPS if step == "step" else [step]))
    rows = [row for row in rows if leaves or not range(*row)[9:]]

    @kernel
    def walk(given: In, counts: Out, lasts: Out):
        for i in each(counts):
            counts[i], lasts[i] = function(given[i, 0], given[i, 1], given[i, 2])

    counts, lasts = np.zeros((2, len(rows)), int)
    walk(np.array(rows), counts, lasts)
    expected, compiled = [function(*row) for row in rows], host(function)
    assert list(zip(counts, lasts, strict=True)) == expected
    assert [compiled(*row) for row in rows] == expected


def test_the_length_of_a_range():
    function, compiled = both_ways("len(range(a, b, c)), len(range(a, b, -3))", "a, b, c")
    for row in itertools.product(ENDS, ENDS, STEPS[2:]):
        assert compiled(*row) == function(*row), row


def test_a_range_of_narrow_ints_counts_in_python_ints():
    function = walker("step", leaves=False)
    for row in (np.uint8([250, 255, 3]), np.int8([127, -128, -128]), np.uint64([1, 9, 4])):
        assert host(function)(*row) == function(*row)


@pytest.mark.parametrize("expression", ["2 ** 2**40", "1 << 10**12", "n + 10**400"])
def test_a_huge_constant_is_refused(expression):
    with pytest.raises(CompileError, match="bits") as caught:
        both_ways(expression, "n")[1](1)
    assert caught.value.line == 2
