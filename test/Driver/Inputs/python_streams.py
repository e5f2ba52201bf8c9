"""Arrays with `__cuda_array_interface__`, and XLA's calls, on the stand-in's two GPUs.

The stand-in runs queued work only when it is waited for, and dies of two unordered writes.
"""

import ctypes as c
import types
from pathlib import Path

import numpy as np
import pytest
from support import BASICS

import mlir_offload as mo
from mlir_offload import _native

driver = c.CDLL("libcuda.so.1")
LEGACY, PER_THREAD = 1, 2


def cuda(name, *args):
    """An int stands for a pointer or a size."""
    assert not getattr(driver, name)(*[c.c_void_p(x) if type(x) is int else x for x in args])


def make(name, *args):
    cuda(name, c.byref(made := c.c_void_p()), *args)
    return made.value


def use(device):
    cuda("cuInit", 0)
    cuda("cuCtxSetCurrent", make("cuDevicePrimaryCtxRetain", device))


def new_stream():
    non_blocking = 1
    return make("cuStreamCreate", non_blocking)


def waits():
    return sum(
        driver.standinCountCalls(b"cu%sSynchronize" % x) for x in (b"Stream", b"Event", b"Ctx")
    )


class Array:
    """Its values are still on their way, on `stream`."""

    def __init__(self, values, stream, **entries):
        values = np.array(values, np.float32)
        self.size, self.stream = values.size, stream or LEGACY
        self.address = make("cuMemAlloc_v2", values.nbytes)
        pinned = make("cuMemHostAlloc", values.nbytes, 0)
        c.memmove(pinned, values.ctypes, values.nbytes)
        cuda("cuMemcpyHtoDAsync_v2", self.address, pinned, values.nbytes, self.stream)
        if stream is None:
            cuda("cuStreamSynchronize", self.stream)
        described = {"shape": values.shape, "typestr": "<f4", "data": (self.address, False)}
        self.entries = {**described, "version": 3, "stream": stream, **entries}

    @property
    def __cuda_array_interface__(self):
        return self.entries

    def read(self):
        values = np.empty(self.size, np.float32)
        cuda("cuMemcpyDtoHAsync_v2", values.ctypes, self.address, values.nbytes, self.stream)
        return values.tolist()


@pytest.fixture(scope="module")
def basics():
    """A program's first call on a device may wait, so the tests come after it."""
    module = mo.compile(BASICS, target="sm_80,sm_90")
    for device in (0, 1):
        use(device)
        module.once(1, Array([1], None), Array([1], None))
    return module


@pytest.fixture(params=[0, 1])
def device(request, basics):
    use(request.param)
    return request.param


@pytest.mark.parametrize("make_stream", [new_stream, lambda: LEGACY, lambda: PER_THREAD])
def test_arrays_of_one_stream_queue_on_it(basics, device, make_stream):
    stream = make_stream()
    x, y = Array([1, 2, 3], stream), Array([10, 20, 30], stream)
    before = waits()
    basics.once(2, x, y)
    assert waits() == before
    assert y.read() == [12, 24, 36]


@pytest.mark.parametrize("other", [new_stream, lambda: LEGACY, lambda: PER_THREAD, lambda: None])
def test_arrays_of_two_streams_are_waited_for(basics, device, other):
    x, y = Array([1, 2, 3], other()), Array([10, 20, 30], new_stream())
    use(1 - device)
    current = make("cuCtxGetCurrent")
    basics.once(2, x, y)
    assert make("cuCtxGetCurrent") == current
    use(device)
    assert y.read() == [12, 24, 36]


def test_an_array_without_a_stream_is_ready_when_the_call_returns(basics, device):
    y = Array([10, 20, 30], None, version=2)
    del y.entries["stream"]
    basics.once(
        2, np.ones(3, np.float32), types.SimpleNamespace(__cuda_array_interface__=y.entries)
    )
    y.stream = new_stream()
    assert y.read() == [12, 22, 32]


def test_strides_and_empty_arrays(basics, device):
    source = Array([[1, 2], [3, 4]], LEGACY, strides=(4, 8))
    target = Array([0] * 8, LEGACY, shape=(2, 2), strides=(16, 8))
    basics.copy(source, target)
    assert target.read() == [1, 0, 3, 0, 2, 0, 4, 0]
    assert basics.sum(Array([1], None, shape=(0,), data=(0, False))) == 0


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"stream": 0}, "its stream cannot be 0"),
        ({"version": 4}, "it has version 4"),
        ({"mask": object()}, "it has a mask"),
        ({"typestr": ">f4"}, "its typestr, >f4, is not supported"),
        ({"typestr": "<f8"}, "must have dtype float32, not float64"),
        ({"typestr": "<f16"}, "unsupported element type"),
        ({"shape": (-1,)}, "its size cannot be -1"),
        ({"shape": None}, "unusable __cuda_array_interface__"),
        ({"strides": (4, 4)}, "2 strides for 1 dimensions"),
        ({"strides": (6,)}, "not a whole number of elements"),
        ({"data": (4096, False)}, "is at 0x1000, where CUDA knows of no memory"),
    ],
)
def test_a_bad_interface(basics, entries, message):
    y = Array([1, 2], None)
    y.entries |= entries
    with pytest.raises(mo.Error, match=f"argument 'y' .*{message}"):
        basics.once(1, Array([1, 2], None), y)


def test_what_a_call_refuses(basics):
    use(0)
    x = Array([1], None)
    x.entries["data"] = x.address, True
    with pytest.raises(mo.ArgumentError, match="'y' is read-only"):
        basics.once(1, Array([1], None), x)
    use(1)
    with pytest.raises(mo.ArgumentError, match="on cuda:1, but an earlier argument is on cuda:0"):
        basics.once(1, x, Array([1], None))
    del x.entries["shape"]
    with pytest.raises(mo.ArgumentError, match="it lacks 'shape'"):
        basics.sum(x)


def test_xla_launches_on_its_own_stream_and_device(basics, device):
    open_capsule = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)
    handler = open_capsule(("PyCapsule_GetPointer", c.pythonapi))(
        _native.xla_handlers()["CUDA"], None
    )
    call = c.CDLL(Path("xla.so").resolve()).callHandler
    call.argtypes, call.restype = [c.c_void_p] * 8 + [c.c_int32], c.c_char_p
    callee = _native.offer_to_xla(basics.once, [False, False, True]).encode()
    numbers, stream = _native.pack_numbers(basics.once, [2]), new_stream()
    x, y = Array([1, 2, 3], stream), Array([10, 20, 30], stream)

    def run(operand, numbers=numbers):
        return call(handler, callee, numbers, len(numbers), operand, y.address, 3, stream, device)

    before = waits()
    assert run(x.address) is None
    assert waits() == before
    assert y.read() == [12, 24, 36]
    assert b"no-alias" in run(y.address)
    assert b"not traced" in run(x.address, b"")
