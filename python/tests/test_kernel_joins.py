"""Where paths meet, a number keeps the value and the type that it has on the path taken."""

import math
import random
import re
import warnings

import numpy as np
import pytest
from kernel_support import assert_same, from_source, line_with

from mlir_offload import (
    Atomic,
    CompileError,
    Error,
    In,
    KernelFault,
    Out,
    Reduce,
    each,
    host,
    kernel,
    shuffle,
)


def define(body, parameters):
    return from_source(f"def f({parameters}):\n" + "".join(f"    {line}\n" for line in body))


def in_python(function, *arguments):
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return function(*arguments)


def digest(value):
    """Two numbers that between them show a value's every bit, and much about its type."""
    if value != value or abs(float(value)) >= 2.0**63:
        return float(value), 0
    return float(value), int(value)


def check(function, *columns, scalars=(0, 0.0)):
    """Compares `function(x, y, z, n, t)` on the device and in Python, for each row."""

    @kernel
    def apply(xs: In, ys: In, zs: In, n: int, t: float, real: Out, whole: Out):
        for i in each(real):
            real[i], whole[i] = digest(function(xs[i], ys[i], zs[i], n, t))

    rows = [digest(in_python(function, *row, *scalars)) for row in zip(*columns, strict=True)]
    real, whole = np.zeros(len(rows)), np.zeros(len(rows), np.int64)
    apply(*columns, *scalars, real, whole)
    assert_same(real, np.array([row[0] for row in rows]), context=columns)
    assert whole.tolist() == [row[1] for row in rows]


def grid(*axes):
    return [column.ravel() for column in np.meshgrid(*axes)]


# Each gives `x` if z is 0, and otherwise OTHER.
JOINS = {
    "if": ["v = x", "if z:", "    v = OTHER"],
    "choice": ["v = OTHER if z else x"],
    "and-or": ["v = z != 0 and OTHER or x"],
    "for": ["v = x", "for _ in range(z):", "    v = OTHER"],
    "while": ["v = x", "while z > 0:", "    v, z = OTHER, z - 1"],
    "break": ["v = OTHER", "for k in range(2):", "    if k < z:", "        break", "    v = x"],
    "continue": ["v = x", "for k in 0, 5:", "    if k >= z:", "        continue", "    v = OTHER"],
    "return": ["v = pick(z, OTHER, x)"],
    "tuple": ["v = (x, OTHER)[z]"],
}


def pick(condition, first, second):
    for _ in range(3):
        if condition:
            return first
    return second


@pytest.mark.parametrize("join", JOINS)
@pytest.mark.parametrize(
    "x, other, use",
    [
        (np.uint16(9), "n", "v * 9000 // 7"),
        (np.uint32(2**32 - 1), "-1", "v + 1 if v < 0 else v + 2"),
        (np.uint64(2**64 - 3), "-np.int64(n)", "v // 3"),
        (np.float64(0.5), "2**62 + n", "v + 1"),
        (np.float32(0.1), "t", "v * 3 + 0.1"),
        (np.True_, "n", "v + np.True_"),
    ],
)
def test_each_way_for_paths_to_meet(join, x, other, use):
    body = [line.replace("OTHER", other) for line in JOINS[join]]
    function = define([*body, f"return {use}"], "x, y, z, n, t")
    function.__globals__["pick"] = pick
    check(function, *grid([x], [0], [0, 1]), scalars=(70_001, 0.1))


@pytest.mark.parametrize(
    "first, second",
    [("int64", "uint64"), ("int64", "float32"), ("uint8", "int8"), ("float16", "float64")],
)
def test_min_and_max_give_an_operand_as_it_is(first, second):
    values = np.array([0, 1, 100, -3, 2**62 + 1, -(2**53) - 1])
    with np.errstate(all="ignore"):
        columns = grid(values.astype(first), values.astype(second), [0, 1, 2, 3])
    choices = "min(x, y) * 3, max(x, y) // 3, max(x, y, n) - 1, min(t, max(y, -1)) * 3"
    check(define([f"return ({choices})[z]"], "x, y, z, n, t"), *columns, scalars=(50, 0.1))


def test_bools_of_python_and_of_numpy():
    body = ["p, q = (x and n > 0), (n < 0 or y)", "return (p + p, q + q, p + q, ~p)[z]"]
    columns = grid([False, True], [False, True], range(4))
    check(define(body, "x, y, z, n, t"), *columns, scalars=(1, 0.0))


def test_an_index_is_not_narrowed_by_the_other_path():
    @kernel
    def reorder(first: In, x: In, out: Out):
        for i in each(out):
            out[i] = x[first[i] if i < len(first) else i]

    x, out = np.arange(600), np.zeros(600, int)
    reorder(np.array([2, 0, 1], np.uint8), x, out)
    assert out.tolist() == [2, 0, 1, *range(3, 600)]


def test_a_sum_is_a_python_number_until_something_is_added():
    def body(x, y, z, n, t):
        total = 0
        for _ in range(z):
            total += x
        return (total + t) * t + np.sqrt(total) / n

    check(body, *grid(np.float32([0.3, 7]), [0], [0, 1, 5]), scalars=(3, 0.1))


def test_a_mean_of_nothing():
    def body(x, y, z, n, t):
        total = -0.0
        for _ in range(z):
            total += x
        return total / int(y) * t

    check(body, *grid(np.float32([0.3]), [-3, 7], [0, 2]), scalars=(0, 0.1))


def test_more_constants_than_are_kept_apart():
    def body(x, y, z, n, t):
        first = x if z == 0 else min(max(x, 0.25), 1.0) if z == 1 else 0.125
        return (first + min(max(y, 2.0), 4.0) + (8.0 if x > y else max(y, 0))) * t

    values = np.float32([-1, 0.3, 3, 9])
    check(body, *grid(values, values, range(3)), scalars=(0, 0.1))


def test_a_type_that_cannot_be_used_is_an_error_only_on_its_path():
    @kernel
    def lookup(x: In, out: Out):
        for i in each(out):
            at = 0.5 if x[i] < 0 else x[i]
            out[i] = x[at]  # here

    out = np.zeros(2, int)
    lookup(np.array([1, 0]), out)
    assert out.tolist() == [0, 1]
    with pytest.raises(KernelFault, match="an index must be an integer.* float") as caught:
        lookup(np.array([1, -1]), out)
    assert caught.value.line == line_with("here", lookup)


@pytest.mark.parametrize(
    "use, message",
    [
        ("v << 1", "left_shift is not defined"),
        ("v.dtype.itemsize", "float32 or float64, so it has no one dtype"),
        ("np.full(2, v)[0]", "as in dtype=float"),
    ],
)
def test_what_no_path_can_do_is_refused(use, message):
    function = host(define(["v = x if x > y else y", f"return {use}"], "x, y"))
    with pytest.raises(CompileError, match=message) as caught:
        function(np.float32(1), np.float64(2))
    assert caught.value.line == 3


def test_a_host_function_returns_the_value_in_one_type():
    first_or = host(lambda x, other: x[0] if len(x) else other)
    assert first_or(np.float32([]), 0.1) == 0.1
    assert first_or(np.float32([0.1]), 0.1) == float(np.float32(0.1))
    assert first_or(np.uint8([]), -300) == -300
    assert first_or(np.uint64([2**64 - 1]), 1) == 2**64 - 1
    assert first_or(np.float32([]), 2**60) == 2**60
    for x, other in ((np.uint64([]), -1), (np.float32([]), 2**60 + 1)):
        with pytest.raises(Error, match="cannot hold it; convert it") as caught:
            first_or(x, other)
        assert caught.value.file == __file__


def test_a_kernel_is_launched_with_the_type_that_its_argument_has():
    @kernel
    def third(value, out: Out):
        for i in each(out):
            out[i] = value / 3

    @host
    def run(x: In, out: Out):
        third(x[0] if x[0] > 0 else 0.1, out)

    out = np.zeros(1)
    for x, expected in ((1, np.float32(1) / 3), (0, 0.1 / 3)):
        run(np.float32([x]), out)
        assert out[0] == expected


def test_a_shuffle_moves_the_value_whatever_its_type():
    @kernel(block=32)
    def swap(x: In, out: Out):
        value = 0.1
        for i in each(out):
            value = x[i] if i % 2 else value
        value = shuffle(value, 1, "xor")
        for i in each(out):
            out[i] = value

    out = np.zeros(32)
    swap(np.full(32, 0.3, np.float32), out)
    assert out.tolist() == [float(np.float32(0.3)), 0.1] * 16


def test_updates_take_the_value_of_the_path():
    @kernel
    def survey(shift: int, x: In, least: Reduce, bits: Atomic):
        for i in each(x):
            least[()] = min(least[()], x[i] if x[i] else -i)
            bits[0] += 2 ** (i - shift)  # here

    x, least, bits = np.uint64([2**64 - 1, 5, 0]), np.array(9), np.zeros(1, int)
    survey(0, x, least, bits)
    assert (least, bits[0]) == (-2, 7)
    with pytest.raises(KernelFault, match="cannot accumulate float") as caught:
        survey(1, x, least, bits)
    assert caught.value.line == line_with("here", survey)
    with pytest.raises(KernelFault, match="does not fit in 'least'"):
        survey(0, x, np.array(9, np.uint64), bits)


def test_a_variable_that_an_unrolled_loop_may_skip_is_not_invented():
    body = ["for k in (1, 2):", "    if k > n:", "        continue", "    last = k", "return last"]
    with pytest.raises(CompileError, match="'last' is not assigned on every path"):
        host(define(body, "n"))(0)


def loop_text(start, step, end="total"):
    """The lines of the innermost loop of a float32 kernel, and the whole module."""
    function = from_source(f"""
        @kernel
        def f(x: In, scale: float, out: Out):
            for i in each(out):
                total = {start}
                for k in range(x.shape[1]):
                    v = x[i, k]
                    {step}
                out[i] = {end}
    """)
    text = function.mlir(np.ones((2, 2), np.float32), 0.5, np.ones(2, np.float32))
    return re.search(r"scf\.for .*?scf\.yield[^\n]*", text, re.DOTALL)[0], text


@pytest.mark.parametrize(
    "start, step, end",
    [
        ("0", "total += v", "total"),
        ("0.0", "total += v * v", "total * 2 + 1"),
        ("0", "total += v", "scale * total / len(x)"),
        ("0", "total += v", "np.sqrt(total)"),
        ("1", "total *= v", "total"),
        ("-math.inf", "total = max(total, v)", "np.exp(x[i, 0] - total)"),
        ("math.inf", "total = v if v < total else total", "total"),
        ("0", "total += max(v, 0)", "total"),
        ("0.0", "total += 0.0 if v < 0 else v", "total"),
        ("0", "if v > 0: total += v", "total"),
        ("0.0", "total += v * min(max(v, 0.1), 0.9)", "total"),
        ("0.0", "total = total * 0.5 + v", "total"),
    ],
)
def test_everyday_loops_keep_to_one_float32(start, step, end):
    loop, _ = loop_text(start, step, end)
    assert re.search(r"iter_args\(%\w+ = %\w+\) -> \(f32\)", loop)
    assert not re.search(r"f64|i32|scf\.if", loop)


def test_a_scaled_zero_does_not_make_a_sum_float64():
    loop, _ = loop_text("0", "total += max(v, 0) * scale")
    assert re.search(r"iter_args\(%\w+ = %\w+\) -> \(f32\)", loop)
    assert not re.search(r"addf.*f64|scf\.if", loop)

    def body(x, y, z, n, t):
        return 1 / (max(x, 0) * t + y * 0)

    for scale in (1e300, -2.0, math.inf):
        check(body, *grid(np.float32([-1, 2]), np.float32([-1]), [0]), scalars=(0, scale))


VALUES = {
    "bool": [False, True],
    "int8": [0, 1, -7, 127, -128],
    "uint8": [0, 1, 200, 255],
    "int32": [0, -1, 70_000, 2**31 - 1],
    "int64": [0, -5, 2**53 + 1, -(2**62)],
    "uint64": [0, 3, 2**63 + 5, 2**64 - 1],
    "float16": [0, 0.1, -2.5, 60_000],
    "float32": [-0.0, 0.1, -2.5, 1e30, math.nan],
    "float64": [0, 0.1, 2.0**53, -1e300, math.inf],
}


class Program:
    """Random code in which numbers of many types meet."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def value(self, depth):
        choose = self.random.choice
        if depth == 0:
            return choose([*"aabbccxxyynt", "0", "0", "1", "-1", "0.0", "0.1", "True", "math.inf"])
        x, y, z = (self.value(self.random.randrange(depth)) for _ in range(3))
        return choose(
            [
                f"({x} {choose(['+', '-', '*', '+', '/', '//', '%'])} {y})",
                f"({x} {choose(['<', '==', '>=', 'and', 'or'])} {y})",
                f"({x} if {self.test()} else {y})",
                f"{choose(['min', 'max', 'np.maximum', 'np.less'])}({x}, {y})",
                f"{choose(['-', 'abs', 'np.floor', 'float', 'math.isnan', 'not '])}({x})",
                f"({x}, {y}, {z})[z % 3]",
            ]
        ).join("()")

    def test(self):
        return self.random.choice(["z & 1", "z & 2", "z > 1", "a < b", "c", "x > a"])

    def body(self, depth):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            if depth and self.random.random() < 0.5:
                head = self.random.choice([f"if {self.test()}:", "for _ in range(z):"])
                inner = self.body(depth - 1)
                if head[0] == "f" and self.random.random() < 0.3:
                    inner[:0] = [f"if {self.test()}: {self.random.choice(['break', 'continue'])}"]
                lines += [head, *("    " + line for line in inner)]
            else:
                lines.append(f"{self.random.choice('abc')} = {self.value(2)}")
        return lines


@pytest.mark.parametrize("seed", range(30))
def test_random_joins(seed):
    program = Program(seed)
    for _ in range(100):
        dtypes = program.random.choices(list(VALUES), k=2)
        body = ["a, b, c = 0, x, 0.5", *program.body(2), f"return {program.value(2)}"]
        function, rows = define(body, "x, y, z, n, t"), []
        columns = grid(*(np.array(VALUES[dtype], dtype) for dtype in dtypes), range(4))
        for row in zip(*columns, strict=True):
            try:
                # Where Python raises, a kernel may go on.
                in_python(function, *row, 100, 0.3)
                rows.append(row)
            except (ArithmeticError, TypeError):
                pass
        if len(rows) == len(columns[0]):
            break
    print(dtypes, *body, sep="\n")
    check(function, *map(np.array, zip(*rows, strict=True)), scalars=(100, 0.3))
