"""What a host function leaves when it fails, or is interrupted."""

import itertools
import signal

import numpy as np
import pytest
from kernel_support import from_source, line_with
from support import needs_discrete, output_of, run_python, start_python

import mlir_offload as mo
from mlir_offload import In, Out, each, host, kernel


@kernel
def count(y: Out):
    for i in each(y):
        y[i] += 1


@kernel
def add(x: In, y: Out):
    for i in each(y):
        y[i] += x[i]


@kernel
def copy(x: In, y: Out):
    for i in each(x):
        y[i] = x[i]


@pytest.mark.parametrize(
    "failure",
    [
        "assert len(y) > 3",
        "copy(y, np.empty_like(short))",
        "add(short, y)",
        "y[:] = short",
        "y[0] = 100 * len(y)",
        "y[len(y)] = 0",
        "spare = np.empty(-len(y))",
    ],
    ids=itertools.count(),
)
def test_kernels_before_a_failure_run_and_nothing_after_it_does(failure):
    source = f"""
        @host
        def f(short: In, y: Out):
            count(y)
            count(y)
            {failure}
            count(y)
            y[1] = 50
        """
    y = np.zeros(3, np.int8)
    with pytest.raises(mo.ArgumentError):
        from_source(source, count=count, add=add, copy=copy)(np.ones(2, np.int8), y)
    assert y.tolist() == [2, 2, 2]


def test_a_failure_in_a_loop_keeps_the_steps_before_it():
    @host
    def advance(y: Out, steps: int):
        for step in range(steps):
            count(y)
            assert step < 4

    y = np.zeros(2)
    with pytest.raises(mo.ArgumentError, match="step < 4"):
        advance(y, 9)
    assert y.tolist() == [5, 5]


@kernel
def gather(places: In, y: Out):
    for i in each(y):
        y[i] = places[places[i]]  # fault


@pytest.mark.parametrize("places", [[], [7]], ids=["at the launch", "in the kernel"])
def test_the_first_error_is_the_one_raised(places):
    @host
    def both(places: In, y: Out):
        gather(places, y)
        assert len(y) == 0

    with pytest.raises(mo.Error, match="out of bounds") as caught:
        both(np.array(places, int), np.zeros(1))
    assert caught.value.line == line_with("fault", gather)


def test_a_fault_in_a_kernel_keeps_the_results_of_those_before_it():
    @host
    def both(places: In, y: Out, z: Out):
        count(z)
        gather(places, y)

    z = np.zeros(1)
    with pytest.raises(mo.KernelFault):
        both(np.array([7]), np.zeros(1), z)
    assert z[0] == 1


def test_a_copy_that_is_refused_names_the_users_line():
    @host
    def assign(x: In, y: Out):
        y[:] = x  # here

    with pytest.raises(mo.CompileError, match="cannot convert complex128") as caught:
        assign(np.ones(1, complex), np.ones(1))
    assert (caught.value.file, caught.value.line) == (__file__, line_with("here", assign))


@host
def fails_late(places: In, n: int, k: int):
    result, other = np.empty(n), np.empty(n)
    gather(places, result[:1])
    assert k > 0
    return result, other


@needs_discrete
@pytest.mark.parametrize("places, k", [([0], 0), ([7], 1)], ids=["assert", "kernel"])
def test_a_failed_call_frees_its_results(places, k):
    run_python(f"""
        from test_kernel_failures import *

        def pages():
            return int(Path("/proc/self/statm").read_text().split()[0])

        fails_late(np.array([0]), 2**23, 1)
        before = pages()
        for _ in range(20):
            with pytest.raises(mo.Error):
                fails_late(np.array({places}), 2**23, {k})
        assert (pages() - before) * os.sysconf("SC_PAGESIZE") < 3 * 2**26
    """)


ENDLESS = {
    "launches": "for _ in range(2**60):\n    count(y)",
    "while": "while True:\n    count(y)",
    "arithmetic": "for k in range(2**60):\n    seed = seed * 5 % 1009 + k % 3",
    "backwards": "for k in range(2**60, 0, -7):\n    seed = seed * 5 % 1009 + k % 3",
    "nested": "".join(f"{'    ' * depth}for _ in range(1000):\n" for depth in range(6))
    + "    " * 6
    + "seed = seed * 5 % 1009",
}


def endless(name):
    """Sets `flag[0]`, which is an error if it is empty, and then loops for years."""
    body = "flag[0] = 1", *ENDLESS[name].splitlines(), "return seed"
    source = "@host\ndef f(flag: Out, y: Out, seed: int):\n" + "".join(f"    {x}\n" for x in body)
    return from_source(source, count=count)


def test_an_error_ends_every_kind_of_loop():
    run_python("""
        from test_kernel_failures import *
        for name in ENDLESS:
            with pytest.raises(mo.ArgumentError, match="out of bounds for 'flag'"):
                endless(name)(np.zeros(0), np.zeros(4), 1)
    """)


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_ends_a_loop(name):
    process = start_python(f"""
        import threading, time
        from test_kernel_failures import *

        def announce():
            while not flag[0]:
                time.sleep(0.01)
            print("running", flush=True)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        flag, y = np.zeros(1), np.zeros(4)
        threading.Thread(target=announce, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            endless({name!r})(flag, y, 1)
        y[:] = 0
        count(y)
        print(y.tolist())
    """)
    assert process.stdout.readline() == "running\n"
    process.send_signal(signal.SIGINT)
    assert output_of(process) == "[1.0, 1.0, 1.0, 1.0]\n"


def test_a_loop_that_can_be_stopped_is_still_fused_and_batched():
    @host
    def repeat(x: In, y: Out, steps: int):
        for _ in range(steps):
            count(y)
            add(x, y)

    text = repeat.mlir(np.ones(2), np.ones(2), 3)
    said = " ".join(each.message for each in mo.compile(text, remarks=True).remarks)
    assert "fused the launches" in said and "are replayed as a graph" in said


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(
    "before, inside, after",
    [
        ("assert global_id() < len(o)", "pass", "pass"),
        ("v = x[global_id()]", "o[i] = v", "assert v != 7"),
        ("n = 0", "n = 1", "assert n"),
    ],
)
def test_threads_past_the_edge_run_the_code_outside_each(before, inside, after, interpret):
    source = f"""
    def f(x: In, o: Out):
        {before}
        for i in each(o):
            o[i] = 1
            {inside}
        {after}
    """
    f = kernel(block=8, interpret=interpret)(from_source(source))
    f(np.ones(8), np.zeros(8))
    with pytest.raises(mo.Error, match="assertion failed|out of bounds"):
        f(np.ones(5), np.zeros(5))
