"""Several kinds of device in one process. test/Driver does the same with stand-ins for GPUs."""

import pickle
import re
import sys

import numpy as np
import producers
import pytest
from producers import CUDA, ROCM, Plain
from support import BASICS, DEVICE, ramp, run_python

import mlir_offload as mo
from mlir_offload import In, Out, _native, each

needs_gpu = pytest.mark.skipif(DEVICE not in ("cuda", "hip"), reason="needs a GPU's OFFLOAD_DEVICE")

DOUBLE = """
    from kernel_support import from_source
    f = mlir_offload.kernel(from_source('''
    def f(y: Out):
        for i in each(y):
            y[i] *= 2
    '''))
    y = ramp(4)
"""


@mo.kernel
def add(x: In, y: Out):
    for i in each(y):
        y[i] += x[i]


def launches_of(code, **variables):
    output = run_python(code, OFFLOAD_STATS="1", **variables)
    return {kind: int(count) for kind, count in re.findall(r"device=(\w+) launches=(\d+)", output)}


def test_an_option_replaces_the_environment():
    code = f"{DOUBLE}    f(y); f.on('cpu')(y); f.on('cpu')(y); assert (y == 8 * ramp(4)).all()"
    assert launches_of(code, OFFLOAD_DEVICE="discrete") == {"discrete": 1, "cpu": 2}


def test_a_module_has_the_option():
    code = """
        assert_works(mlir_offload.compile(BASICS, device="discrete:3"))
        assert_works(mlir_offload.compile(BASICS, sanitize=True, device="discrete"))
        assert_works(mlir_offload.compile(BASICS, target="cpu"))
    """
    assert launches_of(code, OFFLOAD_DEVICE=None) == {"discrete": 2, "cpu": 1}


def test_arrays_choose_before_the_default_and_the_option():
    code = """
        import producers
        mlir_offload._native.set_device_kind("discrete")
        for options in {}, {"device": "cpu"}:
            basics = mlir_offload.compile(BASICS, target="cpu", **options)
            assert_works(basics)
            assert basics.sum(producers.Plain(ramp(5))) == 10
    """
    assert launches_of(code, OFFLOAD_DEVICE=None) == {"cpu": 2, "discrete": 2}


def test_a_function_is_made_once_for_a_device():
    assert add.on("cpu") is add.on("cpu") is not add.on("discrete")
    assert pickle.loads(pickle.dumps(add.on("cpu"))) is add.on("cpu")


@pytest.mark.parametrize("interpret", [False, True])
def test_arrays_are_resident_on_one_device(interpret):
    there = mo.kernel(interpret=interpret)(add.__wrapped__).on("discrete:5")
    x, y = ramp(3), np.zeros(3, np.float32)
    with mo.resident(x, y, device="discrete:5") as residency:
        add.on("discrete:5")(x, y)
        add.on("cpu")(y, stale := np.zeros(3, np.float32))
        there(x, y)
        add.on("discrete:5")(x, y)
        residency.update_host(y)
        assert y.tolist() == [0, 3, 6]
    assert stale.tolist() == [0, 0, 0]


def test_devices_that_are_not_there():
    y = ramp(3)
    for bad in "", "cuda:", "cpu x", 0:
        with pytest.raises(ValueError, match="device must be a name"):
            add.on(bad)
    with pytest.raises(mo.CompileError, match="unknown kind of device 'gpu'; expected one of cuda"):
        add.on("gpu")(ramp(3), y)
    with pytest.raises(mo.DeviceError, match="is 'gpu'; expected cuda"):
        mo.compile(BASICS, target="cpu", device="gpu").sum(y)
    with pytest.raises(mo.DeviceError, match="'discrete:8', but the last such device is 7"):
        add.on("discrete:8")(ramp(3), y)
    assert y.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("dlpack", "kind"), [(1, ""), (2, "cuda"), (3, ""), (10, "hip"), (11, ""), (13, "cuda")]
)
def test_the_kind_of_each_dlpack_device(dlpack, kind):
    assert _native.describe(Plain(ramp(3), (dlpack, 0))).device_kind == kind


def test_cupy_for_rocm(monkeypatch):
    cupy = producers.like_cupy(stream=0)
    cupy.cuda.runtime = type("Runtime", (), {"is_hip": True})
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    assert _native.describe(cupy.ndarray(ramp(3))).device_kind == "hip"


def test_arrays_of_two_vendors_do_not_mix():
    with pytest.raises(mo.ArgumentError, match="'y' is on hip:0, but an earlier .* on cuda:0"):
        add(Plain(ramp(3), (CUDA, 0)), Plain(ramp(3), (ROCM, 0)))


@needs_gpu
def test_the_cpu_and_a_gpu():
    code = f"{DOUBLE}    f.on('cpu')(y); f(y); f.on('cpu')(y); assert (y == 8 * ramp(4)).all()"
    assert launches_of(code, OFFLOAD_DEVICE=None) == {"cpu": 2, DEVICE: 1}


@needs_gpu
def test_tensors_run_where_they_are():
    pytest.importorskip("torch")
    code = f"""{DOUBLE}
    import torch
    for where in "cpu", "cuda", "cpu":
        f.on("cpu")(tensor := torch.arange(4.0, device=where))
        assert tensor.tolist() == [0, 2, 4, 6]
    """
    assert launches_of(code, OFFLOAD_DEVICE=None) == {"cpu": 2, DEVICE: 1}
