"""Other libraries' arrays. A `discrete` device's memory is the host's, so it can play the GPU."""

import sys

import numpy as np
import producers
import pytest
from producers import CPU, CUDA, Old, Plain, with_exchange_api
from support import assert_works, needs_discrete, ramp, run_python

import mlir_offload as mo
from mlir_offload import _native

pytestmark = needs_discrete


@pytest.fixture(autouse=True)
def _discrete_for_cuda():
    _native.set_device_kind("discrete")
    yield
    _native.set_device_kind("cuda")


@pytest.fixture
def cupy(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", producers.like_cupy(stream=0x100))
    return sys.modules["cupy"].ndarray


@pytest.fixture(params=["plain", "old", "exchange", "cupy"])
def library(request, cupy):
    exchange = with_exchange_api(stream=0x100)
    return {"plain": Plain, "old": Old, "exchange": exchange, "cupy": cupy}[request.param]


def test_strided_device_arrays(basics, library):
    out = np.zeros((2, 4), np.float32)
    source, target = library(ramp(2, 2).T), library(out[:, 1::2])
    assert _native.describe(source)[:5] == ("float32", 2, False, False, True)
    basics.copy(source, target)
    assert out.tolist() == [[0, 0, 0, 2], [0, 1, 0, 3]]
    assert source.exports == target.exports == 0


def test_host_and_device_arrays_mix(basics, library):
    y = np.ones(3, np.float32)
    basics.once(2.0, library(ramp(3), (CUDA, 1)), y)
    assert y.tolist() == [1, 3, 5]
    assert basics.sum(library(ramp(5))) == 10


def test_device_arrays_are_not_copied():
    output = run_python(
        """
        import producers
        mlir_offload._native.set_device_kind("discrete")
        x, y = producers.Plain(ramp(100)), producers.with_exchange_api(0)(ramp(100))
        with mlir_offload.resident(x):
            mlir_offload.compile(BASICS).once(1.0, x, y)
        assert (y.array == 2 * x.array).all()
        """,
        OFFLOAD_STATS="1",
    )
    assert output.endswith("launches=1 to_device_bytes=0 from_device_bytes=0\n")


def test_arrays_on_one_stream_need_no_capsule(basics, cupy):
    exchange = with_exchange_api(stream=0x100)
    x, y = cupy(ramp(3), (CUDA, 2)), exchange(ramp(3), (CUDA, 2))
    basics.once(1.0, x, y)
    assert cupy.asked == exchange.asked == [(CUDA, 2)]
    assert x.waiting == y.waiting == []


@pytest.mark.parametrize("other", [Plain, Old, with_exchange_api(stream=0x200)])
def test_other_arrays_meet_on_the_default_stream(basics, cupy, other):
    x, y = cupy(ramp(3)), other(ramp(3))
    basics.once(1.0, x, y)
    assert x.waiting == y.waiting == [1]
    assert y.array.tolist() == [0, 2, 4]


@pytest.mark.parametrize("library", [Plain, Old, with_exchange_api(stream=0)])
def test_host_arrays(basics, library):
    y = library(np.ones(3, np.float32), (CPU, 0))
    with mo.resident(y):
        basics.once(2.0, ramp(3), y)
        assert y.array.tolist() == [1, 1, 1]
    assert y.array.tolist() == [1, 3, 5]
    assert set(y.waiting) <= {None}


def test_numpys_own_capsules(basics):
    class Hidden:
        def __init__(self, array):
            self.__dlpack_device__, self.export = array.__dlpack_device__, array.__dlpack__

        def __dlpack__(self, **options):
            return self.export(**options)

    y = ramp(3)
    hidden = Hidden(y)
    count = sys.getrefcount(y)
    basics.once(1.0, Hidden(ramp(3)), hidden)
    assert y.tolist() == [0, 2, 4]
    assert sys.getrefcount(y) == count
    with pytest.raises(mo.ArgumentError, match="'x' cannot share its memory: .*byte order"):
        basics.sum(Hidden(y.astype(">f4")))


@pytest.mark.parametrize("library", [Plain, with_exchange_api(stream=0)])
@pytest.mark.parametrize("flag", [producers.READ_ONLY, producers.COPIED])
def test_read_only(basics, library, flag):
    array = library(ramp(3), flags=flag)
    assert basics.sum(array) == 3
    with pytest.raises(mo.ArgumentError, match="'y' is read-only"):
        basics.once(1.0, ramp(3), array)
    assert array.exports == 0


def test_refusals(basics, library):
    x = library(ramp(4))
    with pytest.raises(mo.ArgumentTypeError, match="'x' must have dtype float32, not float64"):
        basics.sum(library(np.ones(2)))
    with pytest.raises(mo.ArgumentError, match="'y' is on discrete:1, but .* on discrete:0"):
        basics.once(1.0, x, library(ramp(4), (CUDA, 1)))
    with pytest.raises(mo.ArgumentError, match=r"\[no-alias\]"):
        basics.once(1.0, x, x)
    with pytest.raises(mo.ArgumentError, match="'x' of 'first' is in device memory"):
        basics.first(x)
    with pytest.raises(mo.ArgumentError, match="'x' of 'tail' is in device memory"):
        basics.tail(x)
    with pytest.raises(mo.KernelFault, match="index 7"):
        basics.gather(library(np.array([7])), x, library(ramp(1)))
    assert x.exports == 0
    assert_works(basics)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: setattr(m, "version", (2, 0)), "version 2 of DLPack"),
        (lambda m: setattr(m.tensor, "device", (7, 0)), "device type is 7"),
        (lambda m: setattr(m.tensor, "lanes", 4), "unsupported element type"),
        (lambda m: setattr(m.tensor, "ndim", -1), "unsupported rank"),
        (lambda m: setattr(m.tensor, "data", -16), "has no memory"),
    ],
)
def test_tensors_that_cannot_be_used(basics, change, message):
    x = Plain(ramp(3))
    change(x.managed)
    with pytest.raises(mo.Error, match=f"'x' .*{message}"):
        basics.sum(x)


def test_a_gpu_array_in_a_process_without_one(basics):
    _native.set_device_kind("cuda")
    with pytest.raises(mo.DeviceError, match="cuda:0, but this process runs on 'discrete'"):
        basics.sum(Plain(ramp(3)))
    assert_works(basics)


def test_auto_launches_however_small_a_device_array_is():
    output = run_python(
        """
        import producers
        mlir_offload._native.set_device_kind("discrete")
        source = '''func.func @f(%x: memref<?xf32>, %y: memref<?xf32>) {
            linalg.square ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
            return
        }'''
        x, y = producers.Plain(ramp(3)), producers.Plain(ramp(3))
        mlir_offload.compile(source, auto=True).f(x, y)
        assert y.array.tolist() == [0, 1, 4]
        """,
        OFFLOAD_STATS="1",
    )
    assert output.endswith("launches=1 to_device_bytes=0 from_device_bytes=0\n")


LISTS = """
    import producers
    from kernel_support import from_source
    mlir_offload._native.set_device_kind("discrete")
    f = mlir_offload.host(target=["sm_80", "cpu"])(from_source('''
    @kernel
    def count(places: In, out: Annotated[Out, Indexed("places")]):
        for place, _ in each(out):
            out[place] += 1
    @kernel
    def halve(places: Out):
        for i in each(places):
            places[i] //= 2
    def f(places: Out, out: Out, halves: bool):
        for _ in range(10):
            count(places, out)
            if halves:
                halve(places)
    '''))
    places, out = np.arange(5000), np.zeros(5000)
    lent = producers.Plain(places), producers.Plain(out)
"""


def test_a_device_list_is_checked_once_a_call():
    code = "f(*lent, False); f(*lent, False); assert (out == 20).all()"
    assert " launches=22 " in run_python(f"{LISTS}    {code}", OFFLOAD_STATS="1")


@pytest.mark.parametrize(
    "change", ["f(*lent, True)", "f(*lent, False); places[1] = 0; f(*lent, False)"]
)
def test_a_device_list_that_changes_is_checked_again(change):
    code = f"with pytest.raises(mlir_offload.Error) as caught: {change}\n    print(caught.value)"
    assert "element 0 to both thread 0 and thread 1" in run_python(f"{LISTS}    {code}")
