"""Where threads differ from a plain loop, the result is the manual's, with a warning."""

import itertools
import warnings

import numpy as np
import pytest
from kernel_support import from_source, line_with

import mlir_offload as mo
from mlir_offload import Atomic, In, Out, Reduce, _native, each, host, kernel

# Each case is the body of a kernel with these parameters. One that starts with `@` gives the
# decorator too. The mark `#!` is on each line that gets a warning, and the message follows it.
PARAMETERS = "x: In, out: Out, total: Reduce, bins: Atomic, raw: Unsafe"

SURPRISING = """
total[()] += 5  #! this update of 'total' is outside every each loop
for i in each(x):
    total[()] += x[i]
--
for i in each(x):
    out[i] = 1
if x[0] > 0:
    bins[0] -= 1  #! this update of 'bins' is outside
--
ticket = atomic.add(bins, 0, 1)  #! this update of 'bins' is outside
for i in each(out):
    out[i] = ticket
--
print("", end="")  #! this print is outside
for i in each(out):
    out[i] = 1
--
raw[0] = 1  #! this assignment to 'raw' is outside
for i in each(out):
    out[i] = 1
--
@kernel(block=8)
total[()] += x[0]  #! outside every each loop
for i in each(x):
    total[()] += x[i]
--
@kernel(block=8)
mine = 0
for i in each(x):
    mine += x[i]
total[()] += mine
total[()] += len(x)  #! outside every each loop
--
running = np.zeros(1, int)
for i in each(out):
    running[0] += x[i]  #! each thread has its own 'running'
    out[i] = running[0]
--
last = np.zeros(2, int)
for i in each(x):
    last[1] = x[i]
for i in each(out):
    out[i] = last[-1]  #! each thread has its own 'last'
--
last = np.zeros(2, int)
for i in each(out):
    if x[i] > 2:
        last[0] = x[i]
    out[i] = last[0]  #! its own 'last'
--
seen = np.zeros(8, int)
for i in each(out):
    out[i] = seen[x[i]]  #! its own 'seen'
    seen[x[i]] = 1
--
kept = np.zeros((2, 2), int)
row = kept[1, :]
for i in each(x):
    row[0] = x[i]
first = kept[1, 0]  #! its own 'kept'
for i in each(out):
    out[i] = first
--
kept = np.zeros(1, int)
for _ in range(2):
    for i in each(out):
        out[i] = kept[0]  #! its own 'kept'
    for i in each(x):
        kept[0] = x[i]
--
@kernel(block=8)
running = 0
for i in each(out):
    running += x[i]
    out[i] = running  #! each thread has its own 'running'
--
@kernel(block=8)
whole = 0
for i in each(x):
    whole += x[i]
half = whole // 2
for i in each(out):
    if x[i] > half:  #! each thread has its own 'half'
        out[i] = 1
--
@kernel(block=8)
whole = np.zeros(1, int)
for i in each(x):
    whole[0] += x[i]
for i in each(out):
    out[i] = whole[0]  #! its own 'whole'
--
for i in each(x):
    bins[x[i]] += 1
for k in each(bins):
    bins[k] *= 2  #! by one operation here and by another at line 4
--
for i in each(x):
    if x[i] > 1:
        bins[0] += 1
    else:
        bins[0] *= 2  #! by one operation here
--
for i in each(x):
    bins[0] = max(bins[0], x[i])
    atomic.exchange(bins, 0, 3)  #! by one operation here
--
for i in each(x):
    bins[0] += x[i]
for i in each(out):
    out[i] = atomic.add(bins, 0, 0)  #! may not yet have passed line 4
--
for i in each(x):
    raw[i] = x[i]
for i in each(out):
    out[i] = raw[i + 1]  #! may not yet have passed line 4
--
for i in each(raw):
    raw[i] = 0
for i in each(x):
    atomic.add(raw, x[i], 1)  #! may not yet have passed line 4
"""

PLAIN = """
for _ in each(1):
    total[()] += 5
for i in each(x):
    total[()] += x[i]
--
squares = np.empty(8, int)
for k in range(8):
    squares[k] = k * k
for i in each(out):
    out[i] = squares[x[i]]
--
window = np.empty(3, int)
for i in each(out):
    for k in range(3):
        window[k] = x[i] + k
    out[i] = window[0] * window[x[i] % 3]
--
pair = np.zeros(2, int)
pair[1] = 7
for i in each(out):
    if x[i] > 2:
        pair[0] = x[i]
    else:
        pair[0] = -1
    out[i] = pair[0] + pair[1]
--
table = np.empty(4, int)
for i in each(out):
    table[0] = x[i]
    for k in range(1, 4):
        table[k] = 2 * table[k - 1]
    out[i] = table[3]
--
counts = np.empty(8, int)
for i in each(x):
    counts[:] = 0
    counts[x[i]] += 1
    total[()] += counts[2]
counts.fill(3)
for i in each(out):
    out[i] = counts[x[i]]
--
for i in each(out):
    own = np.zeros(1, int)
    own[0] += x[i]
    out[i] = own[0]
--
for i in each(x):
    bins[0] += x[i]
    bins[0] -= 1
    bins[1] = max(bins[1], x[i])
--
for i in each(x):
    bins[2 * (x[i] % 2)] += 1
    bins[2 * (x[i] % 2) + 1] |= x[i]
--
for i in each(x):
    if len(x) > 3:
        bins[x[i]] += 1
    else:
        bins[x[i]] = max(bins[x[i]], i)
--
for i in each(bins):
    bins[i] += 3
    bins[i] *= i
--
for i in each(x):
    raw[i] = x[i]
for i in each(out):
    out[i] = raw[i]
--
for i in each(2):
    raw[i] = 1
for i in each(2):
    raw[i + 4] = 2
--
@kernel(block=8)
mine, counts = 0, np.zeros(2, int)
for i in each(x):
    mine += x[i]
    counts[x[i] % 2] += 1
    out[i] = x[i]
total[()] += mine
for k in range(2):
    bins[k] += counts[k]
--
@kernel(block=8)
value = 0
for i in each(out):
    value = x[i]
    out[i] = value
"""


def text_of(case):
    lines = case.strip().splitlines()
    decorator = lines.pop(0) if lines[0].startswith("@") else "@kernel"
    return [decorator, f"def f({PARAMETERS}):", *("    " + line for line in lines)]


def arguments():
    sizes = 5, (), 8, 8
    return [np.array([3, 1, 4, 2, 1]), *(np.zeros(size, int) for size in sizes)]


@pytest.mark.parametrize("case", SURPRISING.split("\n--\n"), ids=itertools.count())
def test_a_surprise_is_reported_at_its_line(case):
    lines = text_of(case)
    with pytest.warns(mo.KernelWarning) as caught:
        from_source("\n".join(lines) + "\n")(*arguments())
    marked = {k: line.partition("#! ")[2] for k, line in enumerate(lines, 1) if "#!" in line}
    assert [each.lineno for each in caught] == list(marked)
    for warning in caught:
        assert marked[warning.lineno] in str(warning.message)
        assert warning.filename.startswith("<cell")


def plain_each(space):
    return range(space if isinstance(space, int) else len(space))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", PLAIN.split("\n--\n"), ids=itertools.count())
def test_without_a_warning_a_kernel_is_the_plain_loop(case):
    lines, given, expected = text_of(case), arguments(), arguments()
    from_source("\n".join(lines) + "\n")(*given)
    from_source("\n".join(lines[1:]) + "\n", each=plain_each)(*expected)
    assert [x.tolist() for x in given] == [x.tolist() for x in expected]


def with_offset(x: In, total: Reduce):
    total[()] += 1000  # offset
    for i in each(x):
        total[()] += x[i]


def test_the_result_is_still_the_manuals():
    @kernel
    def share(x: In, out: Out):
        whole = np.zeros(1)
        for i in each(x):
            whole[0] += x[i]
        for i in each(out):
            out[i] = whole[0]

    total, out = np.zeros(()), np.zeros(3)
    with pytest.warns(mo.KernelWarning):
        kernel(with_offset)(np.ones(3), total)
    with pytest.warns(mo.KernelWarning):
        share(np.array([5.0, 6, 7]), out)
    assert total == 3003 and out.tolist() == [5, 6, 7]


def test_code_from_the_cache_warns_too(monkeypatch):
    with pytest.warns(mo.KernelWarning):
        kernel(with_offset)(np.ones(3), np.zeros(()))
    monkeypatch.delattr(_native, "compile")
    with pytest.warns(mo.KernelWarning) as caught:
        kernel(with_offset)(np.ones(3), np.zeros(()))
    assert [(w.filename, w.lineno) for w in caught] == [
        (__file__, line_with("offset", with_offset))
    ]


def test_a_host_function_warns_once_of_its_kernels():
    inner = kernel(with_offset)

    @host
    def twice(x: In, total: Out):
        inner(x, total)
        inner(x[1:], total)

    with pytest.warns(mo.KernelWarning) as caught:
        twice(np.ones(3), np.zeros(()))
    assert [warning.lineno for warning in caught] == [line_with("offset", with_offset)]


def test_as_an_error_it_stops_every_call():
    function, total = kernel(with_offset), np.zeros(())
    for _ in range(2):
        with warnings.catch_warnings(action="error"), pytest.raises(mo.KernelWarning):
            function(np.ones(3), total)
    assert total == 0


@pytest.mark.filterwarnings("error")
def test_threads_that_cooperate_get_no_warning():
    @kernel(block=4)
    def count(x: In, bins: Atomic):
        mine = np.zeros(1, int)
        for i in each(x):
            mine[0] += x[i]
        bins[mo.thread_id()] += mine[0]

    bins = np.zeros(4, int)
    count(np.arange(6), bins)
    assert bins.tolist() == [4, 6, 2, 3]


def test_an_assert_holds_even_if_no_thread_runs():
    @kernel
    def copy(x: In, out: Out):
        assert len(x) == len(out), "unequal"  # here
        for i in each(out):
            out[i] = x[i]

    copy(np.ones(0), np.zeros(0))
    for size, error in ((0, mo.ArgumentError), (2, mo.KernelFault)):
        with pytest.raises(error, match="assertion failed: unequal") as caught:
            copy(np.ones(3), np.zeros(size))
        assert caught.value.line == line_with("here", copy)


def with_output(decorator, body):
    lines = [decorator, "def f(x: In, y: Out):", *("    " + line for line in body.split("; "))]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("decorator", "body", "line"),
    [
        ("@kernel", "y = 2 * x", 3),
        ("@kernel", "for i in each(y):;     y = np.ones(2) * x[i]", 4),
        ("@host", "y = np.tanh(x)", 3),
        ("@host", "t = x + y; y = np.maximum(y, t)", 4),
        ("@host", "y = x.sum()", 3),
        ("@host", "y = np.zeros_like(x); y[1:] = x[1:]", 3),
        ("@host", "for _ in range(len(x)):;     y = y + x", 4),
        ("@host", "if x[0] > 0:;     t, y = 1, x", 4),
    ],
)
def test_an_output_that_is_only_rebound(decorator, body, line):
    y = np.full(3, 7.0)
    with pytest.warns(mo.KernelWarning, match=r"replaces the name 'y'.* y\[\.\.\.\]") as caught:
        from_source(with_output(decorator, body))(np.ones(3), y)
    assert [each.lineno for each in caught] == [line]
    assert y.tolist() == [7, 7, 7]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("decorator", "body"),
    [
        ("@kernel", "t = y; y = x; for i in each(t):;     t[i] = y[i]"),
        ("@kernel", "for i in each(y):;     y[i] = x[i]; y = x"),
        ("@host", "y[...] = 2 * x"),
        ("@host", "y += x"),
        ("@host", "y = y[1:]; y[0] = 2"),
        ("@host", "y = y[::2].T; y[...] = 3"),
        ("@host", "y = np.cumsum(x, out=y)"),
        ("@host", "t = x.copy(); for _ in range(len(x)):;     t[:] = y + 1;     t, y = y, t"),
        ("@host", "t = x.copy(); if x[0] > 0:;     t, y = y, t; t[:] = 4"),
    ],
)
def test_a_rebound_output_that_is_written_too(decorator, body):
    text, y, expected = with_output(decorator, body), np.full(3, 7.0), np.full(3, 7.0)
    from_source(text)(np.ones(3), y)
    from_source(text.removeprefix(decorator), each=plain_each)(np.ones(3), expected)
    assert y.tolist() == expected.tolist() != [7, 7, 7]


@pytest.mark.filterwarnings("error")
def test_a_rebound_output_that_is_returned():
    f = from_source(with_output("@host", "y = y + x; return y"))
    assert f(np.ones(2), np.full(2, 7.0)).tolist() == [8, 8]
