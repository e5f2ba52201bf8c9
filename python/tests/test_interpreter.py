"""Kernels and host functions, run as Python."""

import array
import ast
import io
import pdb
import re
import signal
import sys
import threading
import types
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from kernel_support import from_source, line_with
from support import HERE, run_page, run_python

import mlir_offload as mo
from mlir_offload import (
    Atomic,
    In,
    Out,
    Reduce,
    Unsafe,
    barrier,
    each,
    host,
    kernel,
    shared,
    thread_id,
)

ROOT = HERE.parents[1]


@pytest.fixture(autouse=True)
def _interpret(monkeypatch):
    monkeypatch.setenv("OFFLOAD_INTERPRET", "1")
    threads = threading.active_count()
    yield
    assert threading.active_count() == threads


@pytest.mark.parametrize("name", ["debugging", "kernels", "arrays", "products", "values"])
def test_the_manual(name, capsys):
    for printed, output in run_page(f"python-{name}.md", capsys):
        if ": error: " in output:  # The compiler words its refusals otherwise.
            findings = re.compile(r"example.py:(\d+):.*(\[[\w-]+\])")
            assert findings.findall(printed) == findings.findall(output) != []
        else:
            assert printed == output


def test_the_examples(tmp_path):
    Image = pytest.importorskip("PIL.Image")

    def run(interpret, name, *arguments):
        argv = [str(each) for each in (ROOT / "examples" / "python" / name, *arguments)]
        code = f"import runpy; sys.argv = {argv}; runpy.run_path(sys.argv[0], run_name='__main__')"
        return run_python(code, OFFLOAD_INTERPRET=interpret)

    assert run("1", "saxpy.py") == "[12. 14. 16. 18.]\n"
    picture = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
    Image.fromarray(picture).save(tmp_path / "in.png")
    for mode in "01":
        run(mode, "blur.py", tmp_path / f"{mode}.png", "--input", tmp_path / "in.png")
    assert np.array_equal(Image.open(tmp_path / "0.png"), Image.open(tmp_path / "1.png"))


def test_it_shares_nothing_with_the_front_end():
    for path in (Path(mo.__file__).parent / "_interpreter").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "_frontend" not in ast.unparse(node), path
    scope, files, y = {**vars(mo)}, set(), np.zeros(3)
    sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
    try:
        exec("@kernel\ndef f(y: Out):\n for i in each(y): y[i] = len(str(10**i))", scope)
        scope["f"](y)
    finally:
        sys.setprofile(None)
    assert y.tolist() == [1, 2, 3]
    assert not [file for file in files if "_frontend" in file]


def reverse(x: In, out: Out):
    tile, t = shared(4, x.dtype), thread_id()
    tile[t] = x[t]
    barrier()
    if t == 2:
        breakpoint()  # third
    for i in each(out):
        out[i] = tile[3 - t]


def test_a_breakpoint_in_a_thread_that_has_waited(monkeypatch):
    commands, said = io.StringIO("p t, tile\nc\n"), io.StringIO()
    debugger = pdb.Pdb(stdin=commands, stdout=said, nosigint=True, readrc=False)
    monkeypatch.setattr(sys, "breakpointhook", lambda: debugger.set_trace(sys._getframe(1)))
    out = np.zeros(4, int)
    kernel(block=4)(reverse)(np.arange(4), out)
    assert "reverse()" in said.getvalue() and "(2, array([0, 1, 2, 3]))" in said.getvalue()
    assert out.tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize("new_threads_too", [False, True])
def test_a_tracer_sees_every_thread(monkeypatch, new_threads_too):
    monkeypatch.setattr(sys, "breakpointhook", lambda: None)
    seen, before = [], (sys.gettrace(), threading.gettrace())

    def trace(frame, event, _):
        if frame.f_code is reverse.__code__:
            seen.append((event, frame.f_lineno))
            return trace

    sys.settrace(trace)
    threading.settrace(trace if new_threads_too else None)
    try:
        kernel(block=4)(reverse)(np.arange(4), np.zeros(4, int))
    finally:
        sys.settrace(before[0])
        threading.settrace(before[1])
    assert [event for event, _ in seen].count("call") == 4
    assert seen.count(("line", line_with("third", reverse))) == 1


def test_ctrl_c_stops_every_thread():
    @kernel(block=3)
    def spin(out: Out):
        barrier()
        if thread_id() == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while True:
                pass

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            spin(np.zeros(3))
    finally:
        signal.signal(signal.SIGINT, before)


def fault_of(body, options=""):
    """Runs a kernel, and checks that it fails at the line that ends with a comment."""
    source = f"""
def last(a, k=-1):
    return a[k]
def before(a, k):
    return a[k - 1]{"  # here" * ("before(x, i)" in body)}
END = -1
@kernel({options})
def f(x: In, n: int, out: Out, rows: Annotated[Out, Tile(1, None)], free: Unsafe):
    """ + body.replace("\n", "\n    ")
    try:
        from_source(source)(np.arange(4.0), -1, np.zeros(4), np.zeros((4, 2)), np.zeros(4))
    except mo.Error as error:
        assert source.lstrip().splitlines()[error.line - 1].endswith("# here"), error
        return str(error)


@pytest.mark.parametrize(
    "statements, message",
    [
        ("out[i] = x[i + 1]", "index 4 is out of bounds for 'x', which has size 4"),
        ("out[i] = x[i - 1]", "index -1 is out of bounds"),
        ("out[i] = x[n]", "index -1 is out of bounds"),
        ("out[i] = x[-5]", "index -5 is out of bounds"),
        ("k = i; k -= 1; out[i] = x[k]", "index -1 is out of bounds"),
        ("out[i] = x[1:][i]", "index 3 is out of bounds for 'x', which has size 3"),
        ("out[i] = before(x, i)", "index -1 is out of bounds"),
        ("out[i] = np.zeros(3)[i]", "index 3 is out of bounds"),
        ("out[i] = clamped(x[:0])[i]", "which has size 0"),
        ("rows[i, i - 1] = 1", "index -1 is out of bounds for dimension 1 of 'rows'"),
        ("atomic.add(free, i - 1, 1)", "index -1 is out of bounds for 'free'"),
        ("x[i] = 1", "'x' is an input"),
        ("x[1:][0] += 1", "'x' is an input"),
        ("out[i // 2] = 1", r"writes element \[0\] of 'out', which thread .* \[one-owner"),
        ("out[i] = rows[0, 0]", r"reads element \[0, 0\] of 'rows', but it owns \[1, 0:2\]"),
        ("out[:] = 1", r"writes element \[0\] of 'out', which thread \(0, 0, 0\) writes"),
        ("assert i < 3, 'too far'", "too far"),
        ("barrier()", "needs the shape of a block"),
        ("list(each(x))", "cannot nest"),
    ],
)
def test_faults_in_a_loop(statements, message):
    assert re.search(message, fault_of(f"for i in each(out):\n    {statements}  # here"))


@pytest.mark.parametrize(
    "statements",
    [
        "out[i] = x[-1] + x[END] + x[END - 1] + x[-x.ndim] + rows[i, -1]",
        "out[i] = last(x) + last(x, -2) + last(k=END, a=x) + before(x, 0)",
        "k = i\n    k = -1\n    k -= 1\n    out[i] = x[k]",
        "k = -1\n    if x.ndim == 1:\n        k = -2\n    out[i] = x[k]",
        "for k in (-1, -2):\n        out[i] += x[k]",
        "j, k = i, -1\n    out[i] = rows[j, k]\n    k = i",
    ],
)
def test_a_negative_constant_counts_from_the_end(statements):
    assert fault_of(f"for i in each(out):\n    {statements}") is None


@pytest.mark.parametrize(
    "body",
    [
        "k = 0\nfor _ in range(2):\n    v = x[k]  # here\n    k -= 1",
        "k = 0\nif x[1] > 0:\n    k = -1\nv = x[k]  # here",
        "for k in range(-1, 2):\n    v = x[k]  # here",
    ],
)
def test_an_index_that_control_flow_makes_negative(body):
    assert "index -1 is out of bounds" in fault_of(body)


TILE = "tile, t = shared(4, np.int32), thread_id()\n"


@pytest.mark.parametrize(
    "body, message",
    [
        ("out[0] = 1  # here", r"writes element \[0\] of 'out', which thread"),
        ("for i in each(5):\n    out[i] = 1  # here", "index 4 is out of bounds"),
        ("for i in each(out):\n    barrier()  # here", "cannot be inside an each loop"),
        ("if thread_id() < 2:\n    barrier()  # here", r"thread \(2, 0, 0\) ends without it"),
        ("if thread_id() == 2:\n    barrier()  # here", r"thread \(0, 0, 0\) ends without it"),
        ("barrier()\nif thread_id():\n    shuffle(1, 0)  # here", "must reach this shuffle"),
        ("if thread_id():\n    barrier()\nelse:\n    barrier()  # here", "in another call"),
        ("barrier()\nv = x[thread_id() + 1]  # here\nbarrier()", "index 4 is out of bounds"),
        (TILE + "tile[t // 2] = 1  # here", r"writes element \[0\].*writes at"),
        (TILE + "tile[t] = 1  # here\nv = tile[3 - t]", r"writes element \[2\].*reads at"),
        (TILE + "tile[t] = 1\nshuffle(t, 0)\nv = tile[1:][0]  # here", r"reads element \[1\]"),
        (TILE + "v = tile[0]\nif t == 3:\n    atomic.add(tile, 0, 1)  # here", "updates element"),
        ("launch_grid(1)\nfor i in each(5):  # here\n    pass", "the each loop needs 2"),
    ],
)
def test_faults_in_a_block(body, message):
    assert re.search(message, fault_of(body, "block=4"))


@pytest.mark.parametrize(
    "body, message",
    [
        ("v = shuffle(1, 2, 'down')  # here", "lane 4, which its block lacks"),
        (TILE + "v = tile[t]  # here", r"\[undefined\]"),
        ("for i in each(8):\n    free[i % 4] = 1  # here", r"\[one-owner\]"),
    ],
)
def test_faults_that_only_the_sanitizer_reports(body, message):
    assert fault_of(body, "block=4") is None
    assert re.search(message, fault_of(body, "block=4, sanitize=True"))


def test_a_missing_lane_gives_the_threads_own_value():
    @kernel(block=6)
    def right(out: Out):
        value = mo.shuffle(thread_id(), 4, "down")
        for i in each(out):
            out[i] = value

    right(out := np.zeros(6, int))
    assert out.tolist() == [4, 5, 2, 3, 4, 5]


@pytest.mark.parametrize("n, blocks", [(0, 0), (3, 1), (9, 3)])
def test_the_grid_follows_from_a_later_loop(n, blocks):
    @kernel(block=4)
    def count(x: In, threads: Atomic, sizes: Reduce):
        threads[0] += 1
        size = mo.grid_size()
        for _ in each(x):
            sizes[()] += size

    threads, sizes = np.zeros(1), np.zeros(())
    count(np.zeros(n), threads, sizes)
    assert (threads[0], sizes) == (4 * blocks, n * blocks)


def test_no_thread_runs_for_an_empty_output():
    kernel(block=4)(reverse)(np.zeros(0), np.zeros(0))
    with pytest.raises(mo.KernelFault, match="which has size 0"):
        kernel(block=4)(reverse)(np.zeros(0), np.zeros(1))


def test_atomics():
    @kernel
    def claim(slots: Atomic, old: Out, top: int):
        for i in each(old):
            old[i] = mo.atomic.add(slots, 0, 2) + mo.atomic.exchange(slots, 1, 10 * i + 10)
            mo.atomic.compare_exchange(slots, 2, 0, i + 5)
            mo.atomic.min(slots, 3, 1000 * i - 1)
            mo.atomic.max(slots, 4, top)

    claim(slots := np.zeros(5, np.int8), old := np.zeros(3, int), 127)
    assert (slots.tolist(), old.tolist()) == ([6, 30, 5, -1, 127], [0, 12, 24])
    with pytest.raises(mo.KernelFault, match="128"):
        claim(slots, old, 128)


def test_strategies_that_go_by_ids():
    def ids(strategy, shape, **options):
        @kernel(**options)
        def number(out: Annotated[Out, strategy]):
            for i in each(out):
                out[i] = 10 * mo.block_id() + thread_id()

        number(out := np.full(shape, -1))
        return out.tolist()

    assert ids(mo.Stride(2), 5) == [0, 1, 10, 11, 20]
    assert ids(mo.Stride(3), 5, block=2) == [0, 1, -1, 10, 11]
    assert ids(mo.Affine(lambda t, b: 2 * b + 1 - t), 5, block=2) == [1, 0, 11, 10, 21]
    with pytest.raises(mo.KernelFault, match=r"both own element \[2\]"):
        ids(mo.Stride(2), 5, block=3)


def test_an_update_outside_the_loop_is_made_once_with_a_warning():
    @kernel
    def loss(x: In, total: Reduce):
        total[()] += 100  # here
        for i in each(x):
            total[()] += x[i]

    with pytest.warns(mo.KernelWarning, match="once for each thread") as caught:
        loss(np.ones(5), total := np.zeros(()))
    assert total == 105 and [each.lineno for each in caught] == [line_with("here", loss)]


def add(a: np.float32, x: In[np.float32], y: Out):
    for i in each(y):
        y[i] += a * x[i]


def test_arguments():
    x, call = np.ones(6, np.float32), kernel(add)
    fixed = np.broadcast_to(x, 6)
    for arguments, kind, message in [
        ((1, x[:3], x[2:5]), mo.ArgumentError, r"'y' shares elements with 'x' \[no-alias"),
        (
            (1, x, np.lib.stride_tricks.as_strided(x.copy(), (2,), (0,))),
            mo.ArgumentError,
            "two ind",
        ),
        ((1, x.copy(), fixed), mo.ArgumentError, "read-only"),
        ((1, np.ones(6), x), mo.ArgumentTypeError, "must have dtype float32, not float64"),
        ((1j, x, x.copy()), mo.ArgumentTypeError, "must be float32, not complex"),
        ((1, [1.0], x), mo.ArgumentTypeError, "not list"),
        ((1, x), mo.ArgumentTypeError, "missing"),
    ]:
        with pytest.raises(kind, match=message) as caught:
            call(*arguments)
        assert caught.value.file == __file__
    call(2, y=x[::2], x=x[1::2])
    assert x.tolist() == [3, 1] * 3
    assert isinstance(call, mo.Compiled) and "offload.kernel" in call.mlir(1, x, x)


class Exported:
    def __init__(self, data, device=1):
        self.data, self.device = data, device

    def __dlpack__(self, **options):
        return self.data.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device, 0


class OnDevice(Exported):
    __module__ = "gpu_library"

    def get(self):
        return self.data.copy()

    def __setitem__(self, index, value):
        self.data[index] = value.data


def test_arrays_of_other_libraries(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpu_library", types.SimpleNamespace(asarray=OnDevice))
    x, y = array.array("f", [1, 2]), np.zeros(2, np.float32)
    kernel(add)(1, x, OnDevice(y, device=2))
    kernel(add)(2, Exported(y), x)
    assert (y.tolist(), x.tolist()) == ([1, 2], [3, 6])


@pytest.mark.parametrize("library, device", [("torch", "cpu"), ("torch", "cuda"), ("cupy", None)])
def test_pytorch_and_cupy(library, device):
    module = pytest.importorskip(library)
    if device == "cuda" and not module.cuda.is_available():
        pytest.skip("needs a GPU")
    x, y = (module.ones(4, dtype=module.float32) for _ in range(2))
    x, y = (x.to(device), y.to(device)) if device else (x, y)
    kernel(add)(2, x, y[::2])
    assert y.tolist() == [3, 1, 3, 1]


def test_resident_arrays_between_compiled_calls():
    x, y = np.ones(3, np.float32), np.zeros(3, np.float32)
    compiled = kernel(interpret=False)(add)
    with mo.resident(x, y):
        compiled(1, x, y)
        kernel(add)(10, y, x)
        compiled(100, x, y)
    assert (x.tolist(), y.tolist()) == ([11] * 3, [1101] * 3)


def test_the_option_of_a_host_function_replaces_its_kernels():
    calls = []

    def ones(y: Out):
        for i in each(y):
            y[i] = 1

    def fill_with(callee, interpret):
        @host(interpret=interpret)
        def fill(n: int):
            y = np.zeros(n)
            callee(y)
            return y, y[0]

        return fill

    def runs_as_python(call):
        calls.clear()
        sys.setprofile(lambda frame, *_: calls.append(frame.f_code))
        try:
            call()
        finally:
            sys.setprofile(None)
        return ones.__code__ in calls

    compiled = kernel(interpret=False)(ones)
    assert runs_as_python(lambda: fill_with(compiled, True)(2))
    assert not runs_as_python(lambda: fill_with(kernel(ones), False)(2))
    compiled(y := np.zeros(2))
    assert not runs_as_python(lambda: compiled(y))
    assert not [code for code in calls if "mlir_offload" in code.co_filename]
    y, first = fill_with(compiled, True)(2)
    assert (type(y), type(first), y.tolist()) == (np.ndarray, float, [1, 1])


@pytest.mark.parametrize(
    "statement, message",
    [
        ("x[0] = 1", "'x' is an input"),
        ("x[1:].fill(1)", "'x' is an input"),
        ("add(1, y, x)", "read-only"),
        ("y[n] = x[-1]", "index -1 is out of bounds for 'y'"),
        ("y[0] = x.copy()[2]", "index 2 is out of bounds"),
        ("y[0] = np.zeros(1)[1]", "index 1 is out of bounds"),
        ("assert n > 0", "assertion failed"),
    ],
)
def test_faults_in_a_host_function(statement, message):
    source = f"@host\ndef f(x: In, y: Out, n: int):\n    add(1, x, y)\n    {statement}"
    x, y = np.ones(2, np.float32), np.zeros(2, np.float32)
    with pytest.raises(mo.ArgumentError, match=message) as caught:
        from_source(source, add=kernel(add))(x, y, -1)
    assert caught.value.line == 4 and y.tolist() == [1, 1]


def test_the_language_needs_a_kernel():
    @kernel
    def fails(out: Unsafe):
        raise ValueError

    with pytest.raises(ValueError):
        fails(np.zeros(1))
    with pytest.raises(mo.Error, match="can only be called in a @kernel"):
        each(3)
