"""Streams, graphs and arrays that belong to other libraries. These need OFFLOAD_DEVICE=cuda."""

from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import numpy as np
import pytest
from support import DEVICE, run_python

import mlir_offload as mo
from mlir_offload import In, Out, Reduce, Shape, each, host, kernel

pytestmark = pytest.mark.skipif(DEVICE != "cuda", reason="needs OFFLOAD_DEVICE=cuda")


@pytest.fixture
def cp():
    return pytest.importorskip("cupy")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@kernel
def increment(y: Out) -> None:
    for i in each(y):
        y[i] += 1


@kernel
def accumulate(x: In, t: Reduce) -> None:
    for i in each(x):
        t[()] += x[i]


@kernel
def accumulate_bins(x: In, t: Annotated[Reduce, Shape(64)]) -> None:
    for i in each(x):
        t[i % 64] += x[i]


def accumulate_some(at: In, x: In, t: Reduce) -> None:
    for i in each(at):
        t[()] += x[at[i]]


checked = kernel(accumulate_some)
deferred = kernel(defer_faults=True)(accumulate_some)


@host
def increment_often(y: Out) -> None:
    for _ in range(250):
        increment(y)


def capture(stream, call):
    with stream:
        stream.begin_capture()
        call()
        return stream.end_capture()


def test_eight_streams_reduce_while_one_of_them_faults(cp):
    rounds, size = 14_286, 50_000

    def work(number):
        with cp.cuda.Stream(non_blocking=True) as stream:
            x, sums = cp.full(size, float(number)), cp.zeros(rounds)
            at = cp.arange(size)
            at[size // 2] = size
            for k in range(rounds):
                if number:
                    accumulate(x, sums[k, ...])
                    continue
                with pytest.raises(mo.KernelFault):
                    checked(at, x, sums[k, ...])
            stream.synchronize()
            return int((sums == number * size).sum()) if number else 0

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(work, range(8))) == 7 * rounds > 100_000


def test_a_call_does_not_wait_for_another_stream(torch):
    mine, theirs = torch.zeros(999).cuda(), torch.zeros(999).cuda()
    increment(mine)
    for busy in torch.cuda.Stream(), torch.cuda.default_stream():
        torch.cuda.synchronize()
        with torch.cuda.stream(busy):
            torch.cuda._sleep(2_000_000_000)
            increment(theirs)
        free = torch.cuda.Stream()
        with torch.cuda.stream(free):
            increment(mine)
        free.synchronize()
        assert not busy.query()
    torch.cuda.synchronize()
    assert (mine == 3).all() and (theirs == 2).all()


def test_graphs_that_run_at_once_have_their_own_scratch(cp):
    streams = [cp.cuda.Stream(non_blocking=True) for _ in range(2)]
    inputs, sums = [cp.full(1 << 20, k + 1.0) for k in range(2)], cp.zeros((2, 1))
    accumulate(inputs[0], cp.zeros(()))
    cp.cuda.runtime.deviceSynchronize()
    graphs = [capture(streams[k], lambda k=k: accumulate(inputs[k], sums[k, 0])) for k in range(2)]
    # This takes more scratch, and the array then takes what the pool has free.
    accumulate_bins(inputs[0], cp.zeros(64))
    bystander = np.full(8000, 7.0)
    with mo.resident(bystander):
        for _ in range(500):
            for graph, stream in zip(graphs, streams, strict=True):
                graph.launch(stream)
        cp.cuda.runtime.deviceSynchronize()
        increment(bystander)
    assert (bystander == 8).all()
    assert sums.get().ravel().tolist() == [500 << 20, 1000 << 20]


def test_torch_captures_checks_reductions_and_loops(torch):
    x, y, t = torch.ones(777).cuda(), torch.zeros(777).cuda(), torch.zeros(()).cuda()
    at = torch.arange(777).cuda()

    def step():
        increment_often(y)
        checked(at, x, t)

    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    graph.replay()
    graph.replay()
    assert (y == 750).all() and t.item() == 3 * 777

    at[5] = 777
    graph.replay()
    with pytest.raises(mo.KernelFault, match="index 777 is out of bounds"):
        mo.synchronize()


def test_a_refused_call_leaves_the_capture_whole(cp):
    y, stream = cp.zeros(10), cp.cuda.Stream(non_blocking=True)
    t = cp.zeros(())
    increment(y)
    accumulate(np.ones(10), t)

    def calls():
        with pytest.raises(mo.Error, match="cannot be captured"):
            accumulate(np.ones(10), t)
        increment(y)

    capture(stream, calls).launch(stream)
    stream.synchronize()
    assert y.get().tolist() == [2] * 10 and t.get() == 10


def test_a_deferred_fault_is_raised_by_the_next_wait(cp):
    at, x, t = cp.arange(100), cp.ones(99), cp.zeros(())
    deferred(at, x, t)
    with pytest.raises(mo.KernelFault, match="index 99 is out of bounds"):
        mo.synchronize()
    t[...] = 0
    deferred(at[:99], x, t)
    mo.synchronize()
    assert t.get() == 99


def test_autograd_sees_a_write(torch):
    weight, x = torch.ones(4, device="cuda", requires_grad=True), torch.ones(4).cuda()
    loss = (weight * x).sum()
    increment(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_jax_arrays_are_read_only(cp, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    frozen = pytest.importorskip("jax").device_put(np.ones(4, np.float32))
    with pytest.raises(mo.Error, match="read-only"):
        increment(frozen)
    t = cp.zeros((), np.float32)
    accumulate(frozen, t)
    assert t.get() == 4


def test_a_cpu_kernel_leaves_cuda_to_forked_children():
    script = """
        import ctypes
        y = np.ones(4, np.float32)
        mlir_offload.compile(BASICS, target="cpu").once(2, y.copy(), y)
        if not (child := os.fork()):
            os._exit(ctypes.CDLL("libcuda.so.1").cuInit(0))
        print(y[0], os.waitpid(child, 0)[1])
    """
    assert run_python(script, OFFLOAD_DEVICE=None) == "3.0 0\n"
