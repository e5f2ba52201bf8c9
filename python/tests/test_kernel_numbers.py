"""A kernel computes what the same Python computes on NumPy's scalars."""

import itertools
import math
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, example, given, seed, settings
from hypothesis import strategies as st
from kernel_support import assert_same, from_source, line_with

from mlir_offload import (
    ArgumentError,
    ArgumentTypeError,
    CompileError,
    In,
    KernelFault,
    Out,
    each,
    kernel,
)

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float16", "float32", "float64"]
REALS = ["bool", *INTEGERS, *FLOATS]


def edges(dtype):
    """The values at which arithmetic goes wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "c":
        parts = [0.0, 1.5, -3.0, 0.125]
        return np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)
    if dtype.kind == "f":
        info = np.finfo(dtype)
        values = [0.0, 0.1, 0.5, 1, 2.5, 3, 7.3, 100, info.max, info.smallest_subnormal, np.inf]
        return np.array([*values, *(-value for value in values), np.nan], dtype)
    info = np.iinfo(dtype)
    values = {0, 1, 2, 3, 7, 100, info.bits - 1, info.bits, info.max - 1, info.max, info.min}
    values |= {-1, -2, -7, info.min + 1} if info.min else {info.max // 2 + 1}
    return np.array(sorted(values), dtype)


def reference(function, *columns):
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [function(*row) for row in zip(*columns, strict=True)]


def check(expressions, *columns, scalars=(), ulps=0):
    """Computes expressions of x, y, z and the Python scalars s, t in one kernel, and in Python."""
    names = ", ".join([*"xyz"[: len(columns)], *"st"[: len(scalars)]])
    expected = []
    for text in expressions:
        function = eval(f"lambda {names}: {text}", {"np": np, "math": math})
        expected.append(np.array(reference(lambda *row, f=function: f(*row, *scalars), *columns)))
    outputs = [f"out{k}" for k in range(len(expressions))]
    inputs = [f"{name}s" for name in "xyz"[: len(columns)]]
    parameters = [*inputs, *"st"[: len(scalars)], *(f"{out}: Out" for out in outputs)]
    lines = [f"{name[0]} = {name}[i]" for name in inputs]
    for out, text in zip(outputs, expressions, strict=True):
        lines += [f"value = {text}", f"assert value.dtype == {out}.dtype", f"{out}[i] = value"]
    body = "".join(f"        {line}\n" for line in lines)
    source = f"@kernel\ndef f({', '.join(parameters)}):\n    for i in each(out0):\n{body}"
    results = [np.zeros_like(column) for column in expected]
    from_source(source)(*columns, *scalars, *results)
    for text, result, wanted in zip(expressions, results, expected, strict=True):
        assert_same(result, wanted, ulps, f"{text} of {columns} and {scalars}")


def pairs(first, second):
    return [grid.ravel() for grid in np.meshgrid(edges(first), edges(second))]


def defined(expressions, *columns):
    def works(text):
        function = eval(f"lambda x, y=None: {text}", {"np": np})
        try:
            return bool(reference(function, *columns))
        except (TypeError, OverflowError):
            return False

    return list(filter(works, expressions))


OPERATORS = "+ - * / // % << >> & | ^ == != < <= > >=".split()  # noqa: SIM905


@pytest.mark.parametrize(
    "first, second",
    [
        *zip(REALS, REALS, strict=True),
        ("int8", "uint8"),
        ("uint32", "int16"),
        ("int64", "uint64"),
        ("uint64", "int8"),
        ("int32", "float32"),
        ("float16", "uint8"),
        ("float32", "float64"),
        ("bool", "int8"),
    ],
)
def test_operators_on_edge_values(first, second):
    columns = pairs(first, second)
    expressions = [f"x {op} y" for op in OPERATORS] + ["-x", "+x", "~x", "abs(x)", "not x"]
    check(defined(expressions, *columns), *columns)


@pytest.mark.parametrize("dtype", REALS)
def test_operators_with_constants(dtype):
    expressions = [f"x {op} {k}" for op in ("//", "%", ">>", "<<") for k in (0, 1, -1, 4, 7, 70)]
    expressions += ["x ** 2", "x + 0.1", "3 - x", "x / 300", "x < 300", "-1 < x", "x == 2**63"]
    check(defined(expressions, edges(dtype)), edges(dtype))


@pytest.mark.parametrize("dtype", ["uint8", "int32", "int64", "float16", "float32"])
def test_python_scalars_are_weak(dtype):
    expressions = ["x + s", "x * t", "s // x", "x % s", "x > s * -100", "s * t + x", "s // 2"]
    check(expressions, edges(dtype), scalars=(5, 0.1))


def test_an_int_argument_must_fit_where_it_is_used():
    @kernel
    def shift(always: int, sometimes: int, out: Out):
        for i in each(out):
            out[i] += always  # here
            if sometimes < 256:
                out[i] += sometimes

    out = np.zeros(1, np.uint8)
    shift(255, 1000, out)
    assert out[0] == 255
    with pytest.raises(ArgumentError, match="the int 256 is out of bounds for uint8") as caught:
        shift(256, 0, out)
    assert caught.value.line == line_with("here", shift)


def test_min_and_max_keep_a_python_int_whole():
    expressions = ["int(min(x, 300))", "int(max(x, s))", "int(min(x, -s))"]
    check(expressions, edges("uint8"), scalars=(1000,))


def test_python_scalars_among_themselves():
    expressions = ["s / 2", "-s // 2", "-s % 3", "s**2", "t // 1", "(s > 1) + (t < 0)"]
    expressions += ["min(s, 3)", "round(t)", "int(t)", "divmod(s, -2)[1]", "s in (1, 5)", "s and 7"]
    check(expressions, edges("bool"), scalars=(5, -2.5))
    # This is the device's pow, whose last bit may differ from the host's.
    check(["s**-1"], edges("bool"), scalars=(5,), ulps=2)


@pytest.mark.parametrize("source", REALS)
def test_conversions(source):
    values = edges(source)
    targets = [*REALS, "complex64"]
    check(
        [f"x.astype(np.{to})" for to in targets if source not in FLOATS or "int" not in to], values
    )
    check([f"np.{to}(x)" for to in INTEGERS], np.array([0, 0.9, 1, 99.7, 127]).astype(source))


def test_conversion_of_large_and_negative_floats():
    check(["np.uint64(x)"], np.array([2.0**63, 2.0**64 - 2048, 2.0**63 - 1024]))
    check(["np.uint32(x)", "int(-x)"], np.array([2.0**31, 2.0**32 - 1]))
    check(["np.int8(x)", "np.int32(x)", "math.floor(x)", "round(x)"], np.array([-0.9, -2.5, -128]))


def test_an_unconvertible_float_cannot_get_past_a_bounds_check():
    @kernel
    def gather(where: In, table: In, out: Out):
        for i in each(out):
            out[i] = table[int(where[i])]

    for bad in (np.nan, np.inf, 1e300):
        with pytest.raises(KernelFault, match="out of bounds for 'table'"):
            gather(np.array([bad]), np.ones(4), np.ones(1))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "uint64"])
def test_integer_powers(dtype):
    x, y = pairs(dtype, dtype)
    check(["x**y", "x**5", "x**0", "2**y"], x[y >= 0], y[y >= 0])


def test_a_negative_integer_power_is_an_error():
    function = from_source("""
        @kernel
        def f(x: In, out: Out):
            for i in each(out):
                out[i] = 2 ** x[i]
    """)
    with pytest.raises(KernelFault, match="negative power"):
        function(np.array([1, -1]), np.zeros(2, int))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_numbers(dtype):
    columns = pairs(dtype, dtype)
    exact = [
        "x + y",
        "x - y",
        "x * y",
        "-x",
        "x == y",
        "x.conjugate()",
        "x.imag",
        "x.real * 2j + y",
    ]
    check([*exact, "np.isnan(x / y)", "bool(x)", "complex(x.imag, 1)"], *columns)
    check(["(x / y).real", "(x / y).imag", "abs(x)"], *columns, ulps=2)


@pytest.mark.parametrize("dtype", [*FLOATS, "int16", "uint8"])
def test_exact_numpy_functions(dtype):
    names = "sqrt floor ceil trunc rint fabs sign square isnan isinf isfinite"
    expressions = [f"np.{name}(x)" for name in names.split()]
    # NumPy's own choice between 0.0 and -0.0 varies with the processor.
    expressions += [f"np.{name}(x, y) + 0" for name in ("minimum", "maximum", "fmin", "fmax")]
    expressions += ["min(x, y)", "max(x, y)", "np.copysign(x, y)", "np.clip(x, 1, 3)"]
    check([*expressions, "np.where(x > y, x, y)"], *pairs(dtype, dtype))


@pytest.mark.parametrize("dtype", FLOATS)
def test_transcendental_functions(dtype):
    x = np.linspace(0.05, 0.95, 19).astype(dtype)
    same = "exp exp2 log log2 log10 log1p sin cos tan sinh cosh tanh cbrt".split()  # noqa: SIM905
    inverse = ["sin(x)", "cos(x)", "tan(x)", "sinh(x)", "cosh(x + 1)", "tanh(x)", "tan2(x, y)"]
    expressions = [f"{module}.{name}(x)" for module in ("np", "math") for name in same]
    expressions += [prefix + call for prefix in ("np.arc", "math.a") for call in inverse]
    expressions += ["x**y", "np.hypot(x, y)", "np.fmod(y, x)", "math.pow(x, y)", "math.log(x, 3)"]
    expressions += ["math.erf(x)", "math.erfc(x)", "math.degrees(x)", "math.hypot(x, 1e300)"]
    check(expressions, x, x[::-1].copy(), ulps=6)


def test_expm1_near_zero():
    check(["np.expm1(x)", "math.expm1(x)"], np.array([1e-20, -1e-9, 0.05, 3]), ulps=2)


def test_multiply_and_add_round_twice_unless_asked():
    def f(x: In, y: In, out: Out):
        for i in each(out):
            out[i] = x[i] * x[i] + y[i]

    x, y, out = np.array([1 + 2.0**-30]), np.array([-1.0]), np.zeros(1)
    kernel(f)(x, y, out)
    assert out[0] == 2.0**-29
    assert "contract" not in kernel(f).mlir(x, y, out)
    assert kernel(fma=True)(f).mlir(x, y, out).count("fastmath<contract>") == 2


@pytest.mark.parametrize(
    "expression, dtype, message",
    [
        ("x + 300", "uint8", "300 out of bounds for uint8"),
        ("x * -1", "uint32", "-1 out of bounds for uint32"),
        ("x << 1", "float32", "left_shift is not defined for float32 and int"),
        ("x - x", "bool", "subtract is not defined for bool and bool"),
        ("x ** -1", "int32", "negative power"),
        ("x + 1j", "float32", "cannot convert complex64 to float32"),
        ("x + 1 / 0", "float32", "division by zero"),
        ("np.logaddexp(x, x)", "float32", "np.logaddexp is not supported"),
    ],
)
def test_what_numpy_refuses_is_refused(expression, dtype, message):
    function = from_source(f"""
        @kernel
        def f(out: Out):
            for i in each(out):
                x = out[i]
                out[i] = {expression}
    """)
    with pytest.raises((CompileError, ArgumentTypeError), match=message) as caught:
        function(np.zeros(1, dtype))
    assert caught.value.line == 5


LEAVES = st.sampled_from(["x", "y", "z", "x", "y", "z", "s", "t", "3", "64", "0.1", "-2.5", "True"])


def _grow(inner):
    def strong(text):
        return any(name in text for name in "xyz")

    # Python's own numbers would raise, or grow past 64 bits, so one operand must be NumPy's.
    typed = inner.filter(strong)
    operators = st.sampled_from(OPERATORS[:11] * 3 + OPERATORS[11:])
    return st.one_of(
        st.builds("({} {} {})".format, typed, operators, inner),
        st.builds("({} {} {})".format, inner, operators, typed),
        st.builds(
            "{}({})".format, st.sampled_from(["-", "~", "abs", "np.sqrt", "np.floor"]), typed
        ),
        st.builds("{}.astype(np.{})".format, typed, st.sampled_from(["bool", *FLOATS])),
        st.builds("np.where({}, {}, {})".format, inner, typed, inner),
    )


EXPRESSIONS = st.recursive(LEAVES, _grow, max_leaves=7).filter(lambda text: "(" in text)


@seed(7)
@settings(max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(EXPRESSIONS, min_size=8, max_size=8, unique=True),
    st.tuples(*[st.sampled_from(REALS)] * 3),
    st.tuples(st.integers(0, 127), st.floats(width=64)),
    st.integers(0, 2**32),
)
@example(["(x // y) % z"], ("int8", "uint8", "float16"), (0, 0.0), 0)
def test_random_expressions(expressions, dtypes, scalars, data):
    random = np.random.default_rng(data)
    columns = []
    for dtype in dtypes:
        ordinary = random.normal(0, 30, 64) if dtype in FLOATS else random.integers(-99, 99, 64)
        values = np.concatenate([random.choice(edges(dtype), 64), ordinary.astype(dtype)])
        columns.append(random.permutation(values))

    def is_valid(text):
        function = eval(f"lambda x, y, z, s, t: {text}", {"np": np})
        try:
            return bool(reference(lambda *row: function(*row, *scalars), *columns))
        except (TypeError, OverflowError):
            return False

    valid = list(filter(is_valid, expressions))
    assume(valid)
    check(valid, *columns, scalars=scalars)


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_whole_power_is_exact(dtype):
    @kernel
    def powers(x: In, out: Out):
        for i, k in each(out):
            out[i, k] = x[i] ** (k - 1)

    x, out = np.array([2, -2, 0.5, -0.0, np.inf, np.nan], dtype), np.zeros((6, 4), dtype)
    powers(x, out)
    assert_same(out, np.array(reference(lambda x: [x**k for k in range(-1, 3)], x)), ulps=4)
    powers(np.arange(3, 9, dtype=dtype), out)
    assert out[:, 1:].tolist() == [[1, n, n * n] for n in range(3, 9)]


def test_an_int_that_shares_a_variable_with_a_float_has_an_exact_power():
    @kernel
    def powers(s: float, out: Out):
        for i in each(out):
            v = 3 if i else s
            out[i] = (v, v**1, v**33, v**39, np.power(v, 33), 10.0**i, math.pow(v, 1))[i]

    out = np.zeros(7, np.int64)
    powers(1.0, out)
    assert out.tolist() == [1, 3, 3**33, 3**39, 3**33, 10**5, 3]
