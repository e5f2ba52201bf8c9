"""Calls, and what is said about a bad call or a bad program."""

from __future__ import annotations

import functools
import inspect
import itertools
import pickle
import runpy
from typing import Annotated

import numpy as np
import pytest
from kernel_support import from_source, line_with
from support import ramp, run_python

import mlir_offload as mo
from mlir_offload import In, Out, Shape, each, host, kernel


@kernel
def saxpy(a: float, x: In[np.float32], y: Out):
    """Adds a multiple of x to y."""
    for i in each(y):
        y[i] += a * x[i]  # sum


def assert_saxpy_works():
    y = np.ones(3, np.float32)
    saxpy(2, ramp(3), y)
    assert y.tolist() == [1, 3, 5]


def frozen(array):
    array.flags.writeable = False
    return array


SHARED = ramp(8)


@pytest.mark.parametrize(
    "arguments, error, message",
    [
        (
            (2, np.ones(3), ramp(3)),
            mo.ArgumentTypeError,
            "'x' must have dtype float32, not float64",
        ),
        ((2, ramp(3, 1), ramp(3)), mo.ArgumentTypeError, r"'y' must be a number, but .* rank 1"),
        ((2, ramp(3)), mo.ArgumentTypeError, "missing the argument 'y'"),
        ((2, ramp(3), ramp(3), 1), mo.ArgumentTypeError, r"takes 3 argument\(s\), not 4"),
        ((2j, ramp(3), ramp(3)), mo.ArgumentTypeError, "'a' must be float, not complex"),
        ((ramp(3), ramp(3), ramp(3)), mo.ArgumentTypeError, "'a' must be a number"),
        ((2, ramp(3), 1.0), mo.ArgumentTypeError, "'y' must be an array"),
        ((2, [1.0], ramp(1)), mo.ArgumentTypeError, "'x'"),
        ((2, ramp(1), ramp(1, 1, 1, 1)), mo.ArgumentTypeError, "'x' has rank 1, but is given 4"),
        ((2, ramp(3), frozen(ramp(3))), mo.ArgumentError, "'y'.*read-only"),
        ((2, SHARED[1:], SHARED[:-1]), mo.ArgumentError, "'y' shares elements with input 'x'"),
        ((2, ramp(2), ramp(3)), mo.ArgumentError, "index 2 is out of bounds for 'x'"),
    ],
)
def test_a_bad_call(arguments, error, message):
    with pytest.raises(error, match=message):
        saxpy(*arguments)
    assert_saxpy_works()


def test_an_index_out_of_bounds_names_its_line():
    with pytest.raises(mo.ArgumentError) as caught:
        saxpy(2, ramp(2), ramp(3))
    assert (caught.value.file, caught.value.line) == (__file__, line_with("sum", saxpy))


def test_faults_in_a_kernel_name_their_lines():
    def fetch(table, k):
        return table[k]  # load

    @kernel
    def gather(places: In, table: In, out: Out):
        for i in each(out):
            assert places[i] != 2, "two is {} unlucky"  # assert
            out[i] = fetch(table, places[i])

    for place, function, mark, message in (
        (-1, fetch, "load", "index -1 is out of bounds for 'table'"),
        (2, gather, "assert", "assertion failed: two is { } unlucky"),
    ):
        with pytest.raises(mo.KernelFault, match=message) as caught:
            gather(np.array([0, place]), ramp(4), ramp(2))
        assert (caught.value.file, caught.value.line) == (__file__, line_with(mark, function))
    assert_saxpy_works()


def test_keywords_defaults_and_scalar_annotations():
    @kernel
    def fill(out: Out, value: np.int8 = 3, *, times=2):
        for i in each(out):
            out[i] = value * times

    out = np.zeros(1, int)
    for arguments, keywords, expected in (
        ((out,), {}, 6),
        ((out, 100), {}, -56),
        ((), {"times": 5, "out": out}, 15),
    ):
        fill(*arguments, **keywords)
        assert out[0] == expected
    with pytest.raises(mo.ArgumentError, match="'value' does not fit in int8"):
        fill(out, 128)
    with pytest.raises(mo.ArgumentTypeError, match="unexpected keyword argument 'size'"):
        fill(out, size=1)
    with pytest.raises(mo.ArgumentTypeError, match=r"'device'; .* call fill\.on\(device\)"):
        fill(out, device="cpu")


def test_postponed_annotations_see_enclosing_variables():
    width = 3

    @kernel
    def last(x: Annotated[In, Shape(None, width)], out: Out):
        for i in each(out):
            out[i] = x[i, -1]

    out = ramp(2)
    last(ramp(2, 3), out)
    assert out.tolist() == [2, 5]
    with pytest.raises(mo.ArgumentError, match="'x' must have size 3 in dimension 1, not 4"):
        last(ramp(2, 4), out)
    with pytest.raises(mo.ArgumentTypeError, match="'x' must have rank 2, not 1"):
        last(ramp(2), out)


def test_it_looks_like_the_function():
    assert (saxpy.__name__, saxpy.__doc__) == ("saxpy", "Adds a multiple of x to y.")
    assert list(inspect.signature(saxpy).parameters) == ["a", "x", "y"]
    assert repr(saxpy) == "<kernel saxpy>"
    assert pickle.loads(pickle.dumps(saxpy)) is saxpy


@pytest.mark.parametrize("name", ["exp", "free", "größe"])
def test_any_name(name):
    function = from_source(f"""
        @kernel
        def {name}(π: In, dim: Out):
            for i in each(dim):
                dim[i] = np.exp(π[i])
        inner = {name}
        @host
        def {name}(x):
            out = np.zeros_like(x)
            inner(x, np.empty_like(x))
            inner(x, out)
            return out[0]
        f = {name}
    """)
    assert function(np.ones(1)) == pytest.approx(np.e)


# Each is the body of `def f(x: In, out: Out, total: Reduce, bins: Atomic)`. The mark `#!` is on the
# line at fault, and the message follows it.
KERNELS = """
for i in each(out):
    out[i // 2] = 1  #! another thread may own this element of 'out'
--
for i in each(out):
    out[i] = out[0]  #! another thread may own
--
out[0] = 1  #! threads would race on 'out'
--
for i in each(out):
    x[i] = 1  #! 'x' is an input
--
for i in each(out):
    x[1:][i] = 1  #! 'x[...]' is an input
--
s = 0
for i in each(x):
    s += x[i]  #! use a Reduce parameter
--
for i in each(x):
    total[()] = x[i]  #! can only be updated
--
for i in each(x):
    out[i] = total[()]  #! can only be updated
--
for i in each(x):
    bins[0] = 2 * bins[0] + 1  #! another thread may change bins[0]
--
for i in each(x):
    total[()] += 1
    total[()] *= 2  #! must use one operation
--
for i in each(x):
    total[()] /= 2  #! cannot combine float64 by divide
--
for i in each(x):
    bins[0] += 0.5  #! cannot accumulate float
--
for i in each(x):
    atomic.add(out, i, 1)  #! is not an Atomic, Unsafe or shared array
--
for i in each(out):
    for j in each(x):  #! cannot nest
        pass
--
for i in each(out):
    break  #! cannot stop the others
--
for i in each(out):
    for k in range(3):
        return  #! cannot stop the others
--
for i in each(int(x[0])):  #! must follow from arguments and shapes
    total[()] += 1
--
for i, j in each(out):  #! cannot unpack a value of type int into 2
    pass
--
for i in each(out):
    if x[i] > 0:
        y = 1
    out[i] = y  #! 'y' is not assigned on every path
--
for i in each(out):
    for k in range(i):
        y = k
y += 1  #! is not assigned on every path
--
for i in each(out):
    y = x if x[i] > 0 else 1  #! may be the array 'x' or a value of type int
--
for i in each(out):
    out[i] = x[i / 2]  #! an index must be an integer
--
for i in each(out):
    out[i] = x + 1  #! must be a number, but 'x + 1' has rank 1
--
for i in each(out):
    out[i] = GLOBAL[i]  #! pass it as an argument
--
for i in each(out):
    out[i] = missing  #! the name 'missing' is not defined
--
for i in each(out):
    out[i] = np.unique(x)  #! np.unique() cannot be called
--
for i in each(out):
    out[i] = np.sin(x[i], where=True)  #! unexpected keyword argument 'where'
--
for i in each(out):
    out[i] = x.ptp()  #! has no attribute 'ptp'
--
for i in each(out):
    out[i] = np.zeros(i)[0]  #! must be positive constants
--
y = [1, 2]
y[0] = 3  #! only arrays can change
--
y = clamped(out)  #! only an input has neighbours
--
barrier()  #! needs the shape of a block
--
f(x, out, total, bins)  #! a kernel cannot launch another
--
try:  #! `try` is not supported
    pass
finally:
    pass
--
y = {1: 2}  #! a dict is not supported
--
for k in each(out):  #! cannot have `else`
    pass
else:
    pass
"""

# The same, for `def f(x: In, out: Out, n: int)`, with the kernel `saxpy`.
HOSTS = """
saxpy(1, out, x)  #! 'x' is an input, so it cannot be the output 'y'
--
saxpy(1, x)  #! missing a required argument: 'y'
--
saxpy(1, np.zeros(3), out)  #! must have dtype float32
--
x[0] = 1  #! 'x' is an input
--
out[:] = np.zeros((3, 3))  #! 'out' has rank 1 here, but 'a new array' has rank 2
--
out[:] = x[1:]  #! 'out' has size 3, but 'x[...]' has size 2
--
y = x[::n]  #! must be a constant other than 0
--
for i in each(out):  #! can only be called in a kernel
    pass
"""


def check_refusal(head, case, arguments):
    lines = [*head, *("    " + line for line in case.strip().splitlines())]
    number = next(k for k, line in enumerate(lines, 1) if "#!" in line)
    function = from_source("\n".join(lines) + "\n", GLOBAL=np.ones(70_000), saxpy=saxpy)
    with pytest.raises(mo.Error) as caught:
        function(*arguments)
    # The message quotes the line, and so the mark.
    assert lines[number - 1].partition("#! ")[2] in str(caught.value).splitlines()[0]
    assert caught.value.line == number and caught.value.file.startswith("<cell")


@pytest.mark.parametrize("case", KERNELS.split("--"), ids=itertools.count())
def test_a_bad_kernel(case):
    head = ["@kernel", "def f(x: In, out: Out, total: Reduce, bins: Atomic):"]
    check_refusal(head, case, [np.ones(3), np.ones(3), np.ones(()), np.ones(3, int)])


@pytest.mark.parametrize("case", HOSTS.split("--"), ids=itertools.count())
def test_a_bad_host_function(case):
    check_refusal(["@host", "def f(x: In, out: Out, n: int):"], case, [ramp(3), ramp(3), 2])


def sometimes(x):
    if x[0]:
        return 1


def forever(x):
    return forever(x)


@pytest.mark.parametrize(
    "decorator, function, message",
    [
        (host, sometimes, "the result of 'sometimes' is missing on a path"),
        (host, forever, "recursion is not supported"),
        (host, lambda x: "text", "returns a number, an array, or a tuple"),
        (kernel, lambda x: 1, "a kernel cannot return a value"),
        (kernel, lambda x: None, "nothing says how many threads"),
    ],
)
def test_a_bad_function(decorator, function, message):
    with pytest.raises(mo.CompileError, match=message) as caught:
        decorator(function)(ramp(1))
    assert caught.value.file == __file__


def test_constant_lambdas_on_one_line_are_told_apart():
    functions = [lambda: 1, lambda: 1.0, lambda: -1, lambda: True]
    assert [repr(host(function)()) for function in functions] == ["1", "1.0", "-1", "True"]


def test_a_bad_definition():
    with pytest.raises(TypeError, match="expected a Python function"):
        kernel(functools.partial(sometimes))
    with pytest.raises(ValueError, match="block must be"):
        kernel(block=(0, 1))
    with pytest.raises(TypeError, match="speed"):
        kernel(speed=11)(sometimes)
    with pytest.raises(ValueError, match="Tile takes ints of at least 1"):
        mo.Tile(0)
    with pytest.raises(mo.CompileError, match=r"\*args"):
        kernel(lambda *arrays: None)
    with pytest.raises(mo.CompileError, match="only if it is Out"):
        from_source("@kernel\ndef f(x: Annotated[In, Tile(2)]): pass")
    with pytest.raises(mo.Error, match="can only be called in a @kernel"):
        each(3)


def test_editing_a_file_changes_nothing_until_it_is_run_again(tmp_path):
    path = tmp_path / "edited.py"
    text = "from mlir_offload import host\ndef g(): return {0}\n@host\ndef f(): return g() + {0}\n"
    path.write_text(text.format(1))
    old = runpy.run_path(str(path))
    path.write_text(text.format(100))
    new = runpy.run_path(str(path))
    assert (old["f"](), new["f"]()) == (2, 200)


def test_a_function_without_source():
    code = """
        try:
            mlir_offload.kernel(eval("lambda x: None"))
        except mlir_offload.CompileError as error:
            print(error)
    """
    assert "cannot find the source of '<lambda>'" in run_python(code)


@pytest.mark.parametrize(
    "annotation, statement, message",
    [
        ("Out", "y = x[i, 0]", r":4:9: .*replaces the name 'y'.* y\[i\] = "),
        ("Out", "y[i] = x[i]", r":4: .*'x\[...\]' has rank 1; index it"),
        ("Annotated[Out, Tile]", "y[i] = 1", r":2:10: .*Tile needs its arguments"),
    ],
)
def test_slips(annotation, statement, message):
    source = f"""
        @kernel
        def f(x, y: {annotation}):
            for i in each(y):
                {statement}
        """
    with pytest.raises(mo.Error, match=message):
        from_source(source)(ramp(3, 1), ramp(3))


def test_advice_about_a_race_is_spelled_as_in_python():
    @kernel(block=4)
    def f(x: In, out: Out):
        s = mo.shared(4, x.dtype)
        s[mo.thread_id()] = x[mo.thread_id()]
        for i in each(out):
            out[i] = s[3 - mo.thread_id()]

    with pytest.raises(mo.CompileError, match=r"barrier\(\).*unsafe=True.*sanitize=True"):
        f(ramp(4), ramp(4))
