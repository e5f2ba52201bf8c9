"""Control flow and helper functions, against the interpreter running the same functions."""

import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from kernel_support import assert_same, from_source

from mlir_offload import CompileError, In, Out, each, host, kernel

WEIGHTS = (1, 4, 6, 4, 1)
TABLE = [0.5, 1.5, 4.0]


def collatz(n):
    steps = 0
    while n > 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


def smallest_factor(n):
    for d in range(2, n):
        if d * d > n:
            break
        if n % d == 0:
            return d
    return n


def skips_and_stops(n):
    total = 0
    for a in range(n):
        if a % 3 == 0:
            continue
        for b in range(a, 0, -2):
            if b == 4:
                break
            elif b == 7:
                if a > 12:
                    return -total
                continue
            total += a * b
        total += 1
    return total


def endless(n):
    k = 0
    while True:
        k += 1
        if k * k > n:
            return k


def any_step(n):
    total = 0
    step = n % 7 - 3
    if step != 0:
        for k in range(n, 10, step):
            total = 3 * total + k
        total += len(range(n, 10, step))
    return total


def fibonacci(n):
    pair = 0, 1
    for _ in range(n):
        a, b = pair
        pair = b, a + b
    return pair[0]


def widens(n):
    total = 0
    for k in range(n):
        total += k / 4
    return total


def unrolled(n):
    total = 0
    for k, weight in enumerate(WEIGHTS):
        if k == n:
            continue
        if k * weight > n + 5:
            break
        total += weight * n
    for x, y in zip(WEIGHTS, (n, 2, n), strict=False):
        total += x * y
    return total + sum(WEIGHTS[1:3]) + WEIGHTS[-1]


def short_circuits(n):
    inside = 0 <= n < len(TABLE) and TABLE[n] > 1
    if not inside or n == 2:
        return (n or 9) + (n > 4 and n < 7)
    return TABLE[n]


def scaled(x, factor=2, *, offset=0):
    return x * factor + offset, x


def twice(function, x):
    return function(function(x))


halve, square = lambda x: x // 2, lambda x: x * x


def calls(n):
    first, _ = scaled(n)
    return first + scaled(*(n, 3), offset=first)[0] + twice(halve, n) + twice(square, n)


def uses_own_array(n):
    counts = np.zeros((2, 3), np.int64)
    for k in range(n):
        counts[k % 2, k % 3] += k
    total = 0
    for row in counts:
        for count in row:
            total = 7 * total + count
    counts[0, :] = 1
    return total + counts[-1, -1] + counts[0, 2]


def escapes(n):
    z, c = 0j, complex(n / 20 - 1, 0.4)
    for step in range(50):
        z = z * z + c
        if z.real**2 + z.imag**2 > 4:
            return step
    return math.floor(100 * z.real)


SCALAR = [collatz, smallest_factor, skips_and_stops, endless, any_step, fibonacci, widens]
SCALAR += [unrolled, short_circuits, calls, uses_own_array, escapes]


def on_device(function, count):
    @kernel
    def apply(out: Out):
        for i in each(out):
            out[i] = function(i)

    out = np.zeros(count)
    apply(out)
    return out.tolist()


@pytest.mark.parametrize("function", SCALAR)
def test_in_a_kernel(function):
    assert on_device(function, 40) == [function(n) for n in range(40)]


@pytest.mark.parametrize("function", SCALAR)
def test_in_a_host_function(function):
    compiled = host(function)
    assert [compiled(n) for n in range(40)] == [function(n) for n in range(40)]


def test_an_accumulator_takes_the_type_of_what_is_added():
    @kernel
    def row_sums(a: In, out: Out):
        for i in each(out):
            total = 0.0
            for x in a[i, :]:
                total += x
            assert total.dtype == np.float32
            out[i] = total

    a, out = np.random.default_rng(0).random((5, 99), np.float32), np.zeros(5, np.float32)
    row_sums(a, out)
    assert_same(out, np.cumsum(a, axis=1)[:, -1])


def test_only_the_taken_branch_of_a_constant_test_is_compiled():
    @kernel
    def halved(x: In, out: Out):
        for i in each(out):
            out[i] = x[i] >> 1 if x.dtype.kind == "i" else x[i] / 2

    for dtype, expected in ((np.int32, 2), (np.float32, 2.5)):
        out = np.zeros(1, dtype)
        halved(np.array([5], dtype), out)
        assert out[0] == expected


def test_continue_ends_a_thread_and_return_ends_them_all():
    @kernel
    def mark(skip: bool, out: Out):
        if skip:
            return
        for i in each(out):
            if i % 2:
                continue
            out[i] = 1

    out = np.zeros(4, int)
    mark(True, out)
    assert not out.any()
    mark(False, out)
    assert out.tolist() == [1, 0, 1, 0]


def test_an_error_in_a_helper_shows_the_calls():
    function = from_source("""
        def inner(x):
            return [k for k in x]
        def outer(x):
            return inner(x)
        @kernel
        def f(out: Out):
            for i in each(out):
                out[i] = outer(i)
    """)
    with pytest.raises(CompileError) as caught:
        function(np.zeros(1))
    places = [(d.severity, d.line, d.column) for d in caught.value.diagnostics]
    assert places == [("error", 2, 12), ("note", 4, 12), ("note", 8, 18)]


VALUES = st.sampled_from(["a", "b", "c", "n", "1", "3"])
TESTS = st.builds("{} % {} == 0".format, VALUES.filter(str.isalpha), st.integers(2, 4))
TESTS |= st.builds("{} < {} {} {}".format, VALUES, VALUES, st.sampled_from(["and", "or"]), TESTS)


@st.composite
def bodies(draw, depth=0, in_loop=False):
    def nested(header, in_loop, *first):
        return [header, *("    " + line for line in (*first, *draw(bodies(depth + 1, in_loop))))]

    lines = []
    for _ in range(draw(st.integers(1, 3))):
        kind = draw(
            st.sampled_from(["set", "if", "else", "for", "while", "tuple"][: 6 - depth // 3 * 5])
        )
        name, x, y = draw(st.sampled_from("abc")), draw(VALUES), draw(VALUES)
        if kind == "set":
            lines.append(f"{name} = (3 * {x} + {y} + 1) % 101")
        elif kind in ("if", "else"):
            lines += nested(f"if {draw(TESTS)}:", in_loop)
            lines += nested("else:", in_loop) if kind == "else" else []
        elif kind == "while":
            lines.append(f"k{depth} = {x} % 4")
            lines += nested(f"while k{depth} > 0:", True, f"k{depth} -= 1")
        else:
            lines += nested(
                f"for {name} in {f'range({x} % 4)' if kind == 'for' else f'({x}, {y})'}:", True
            )
    exits = ["return a - b + 200 * c"] + ["break", "continue"] * 2 * in_loop
    return lines + draw(st.lists(st.sampled_from(exits), max_size=min(depth, 1)))


@seed(7)
@settings(max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(bodies())
def test_random_control_flow(lines):
    body = ["a, b, c = n, 5, n // 3", *lines, "return a + 101 * b + 10201 * c"]
    function = from_source("def f(n):\n" + "".join(f"    {line}\n" for line in body))
    assert on_device(function, 30) == [function(n) for n in range(30)]
