"""`device_results`, on `discrete` with stand-ins for libraries, or on a GPU with real ones."""

import gc
import sys
import types
import weakref

import numpy as np
import producers
import pytest
from support import DEVICE, HERE, needs_discrete, ramp, run_python

import mlir_offload as mo
from mlir_offload import _native

RESULTS = HERE / "results.mlir"
W = ramp(8, 8) % 3 - 1


@pytest.fixture(scope="module")
def module():
    return mo.compile(RESULTS, auto=True, device_results=True)


def real_library(name):
    library = pytest.importorskip(name)
    if name == "torch":
        return lambda x: library.from_numpy(x).cuda(), lambda x: x.cpu().numpy()
    if name == "cupy":
        return library.asarray, library.asnumpy
    library.config.update("jax_enable_x64", True)
    return library.device_put, np.asarray


@pytest.fixture(params=["torch", "cupy", "jax"])
def library(request, monkeypatch):
    """`put` and `get` move an array. Each stand-in has the protocols of its namesake."""
    if DEVICE == "cuda":
        put, get = real_library(request.param)
        yield types.SimpleNamespace(put=put, get=get)
        return
    if DEVICE != "discrete":
        pytest.skip("needs a device with its own memory")
    monkeypatch.setitem(sys.modules, "cupy", cupy := producers.like_cupy(stream=0x100))
    exchange = producers.with_exchange_api(stream=0x100)
    put = {"torch": exchange, "cupy": cupy.ndarray, "jax": producers.Plain}[request.param]
    _native.set_device_kind("discrete")
    yield types.SimpleNamespace(put=put, get=lambda x: x.array.copy())
    _native.set_device_kind("cuda")


@pytest.mark.parametrize("rows", [0, 1, 5000])
def test_a_result_is_an_array_of_the_library(module, library, rows):
    x = ramp(rows, 8) % 5
    given, w = library.put(x), library.put(W)
    y = module.layers(given, w)
    assert type(y) is type(given)
    assert y.__dlpack_device__() == given.__dlpack_device__()
    np.testing.assert_array_equal(library.get(module.layers(y, w)), x @ W @ W @ W @ W, strict=True)
    np.testing.assert_array_equal(library.get(y), x @ W @ W, strict=True)


def test_results_of_every_origin(module, library):
    x = ramp(3, 8) - 9
    given = library.put(x)
    y, rows, same, flat, constant, on_host, mask = module.several(given, library.put(W.copy()))
    gc.collect()
    assert rows == 3
    assert same is given
    for result, expected in [
        (y, x @ W),
        (flat, W.ravel()),
        (constant, np.array([4, 5, 6])),
        (on_host, np.array([3, 0])),
        (mask, (x < x @ W).ravel()),
    ]:
        assert type(result) is type(given)
        np.testing.assert_array_equal(library.get(result), expected, strict=True)


def test_a_host_argument_comes_back_on_the_device(module, library):
    x, w = ramp(3, 8), library.put(W)
    y, _, same, *_ = module.several(x, w)
    assert type(same) is type(w)
    assert (library.get(same) == x).all()
    assert (library.get(y) == x @ W).all()


def test_many_small_results_that_the_host_wrote(library):
    count, row = 40, "memref<4xi32>"
    names, types = ", ".join(f"%r{k}" for k in range(count)), ", ".join([row] * count)
    body = "".join(
        f"%r{k} = memref.alloc() : {row}\nmemref.copy %host, %r{k} : {row} to {row}\n"
        for k in range(count)
    )
    head = f"func.func @f(%gpu: {row}, %host: {row}) -> ({types})"
    ir = f"{head} {{ {body} return {names} : {types} }}"
    host = np.arange(7, 11, dtype=np.int32)
    results = mo.compile(ir, device_results=True).f(library.put(host), host)
    assert [library.get(result).tolist() for result in results] == [host.tolist()] * count


def test_a_global_comes_back_as_a_copy(library):
    module = mo.compile(RESULTS, auto=True, device_results=True)
    x = ramp(40000)
    once, twice = (module.accumulate(library.put(x)) for _ in range(2))
    del module
    gc.collect()
    assert (library.get(once) == x).all()
    assert (library.get(twice) == 2 * x).all()


def test_live_results_keep_their_memory(module, library):
    w, kept = library.put(W), {}
    for i in range(30):
        y = module.layers(library.put(ramp(50, 8) + i), w)
        if i % 3 == 0:
            kept[i] = y
    for i, y in kept.items():
        assert (library.get(y) == (ramp(50, 8) + i) @ W @ W).all()


def test_a_fault(module, library):
    x = library.put(ramp(4))
    with pytest.raises(mo.KernelFault, match="index 4 is out of bounds"):
        module.gather(library.put(np.array([1, 4])), x)
    assert library.get(module.gather(library.put(np.array([3, 1])), x)).tolist() == [3, 1]


@needs_discrete
def test_views_share_and_keep_memory(module, library):
    odd, y = module.patched(library.put(ramp(6)))
    assert y.array.tolist() == [0, 2, 7, 6, 8, 10]
    assert np.shares_memory(odd.array, y.array)
    del y
    module.patched(library.put(-ramp(6)))
    assert odd.array.tolist() == [2, 6, 10]

    w = W.copy()
    flat = module.several(library.put(ramp(1, 8)), library.put(w))[3]
    assert np.shares_memory(flat.array, w)
    w = weakref.ref(w)
    gc.collect()
    assert w() is not None
    del flat
    gc.collect()
    gc.collect()
    assert w() is None


@needs_discrete
def test_bfloat16(module, library):
    x = ramp(9)
    assert (module.narrow(library.put(x)).array == x.view(np.uint32) >> 16).all()
    with pytest.raises(TypeError, match=r"narrow.. needs a GPU array .* bf16\[:\]"):
        module.narrow(x)


def test_numpy_stays_the_default(module, library):
    x = ramp(2, 8)
    plain = mo.compile(RESULTS, auto=True)
    for y in (module.layers(x, W), plain.layers(library.put(x), W)):
        assert type(y) is np.ndarray
        assert (y == x @ W @ W).all()
    with pytest.raises(mo.ArgumentError, match="host code may use its elements"):
        plain.several(library.put(x), W)


@needs_discrete
def test_a_library_that_cannot_take_results(module, library):
    class Closed(producers.Plain):
        def __array_namespace__(self):
            return types.SimpleNamespace()

    class Picky(producers.Plain):
        def __array_namespace__(self):
            return types.SimpleNamespace(from_dlpack=lambda _: 1 / 0)

    with pytest.raises(TypeError, match="'x' is of a library without from_dlpack"):
        module.layers(Closed(ramp(2, 8)), W)
    with pytest.raises(ZeroDivisionError):
        module.several(Picky(ramp(2, 8)), W)


@needs_discrete
def test_nothing_crosses_and_the_host_touches_no_page():
    code = """
        import gc, resource, producers
        mlir_offload._native.set_device_kind("discrete")
        module = mlir_offload.compile(HERE / "results.mlir", auto=True, device_results=True)
        put = producers.with_exchange_api(stream=0)
        x, w = put(ramp(1 << 20, 8)), put(ramp(8, 8))
        faults = []
        for _ in range(14):
            module.layers(x, w)
            gc.collect()
            faults.append(resource.getrusage(resource.RUSAGE_SELF).ru_minflt)
        # Even to map the two buffers afresh would touch a page of each in every call.
        assert faults[-1] - faults[3] < 10, faults"""
    assert "to_device_bytes=0 from_device_bytes=0" in run_python(code, OFFLOAD_STATS="1")


@pytest.mark.skipif(DEVICE != "cuda", reason="needs OFFLOAD_DEVICE=cuda")
def test_pytorch_captures_a_call(module):
    torch = pytest.importorskip("torch")
    x, w = torch.zeros(5000, 8, device="cuda"), torch.from_numpy(W).cuda()
    module.layers(x, w)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = module.layers(module.layers(x + 1, w), w) + 1
    for value in (1, 2):
        x.fill_(value)
        graph.replay()
        expected = np.full((5000, 8), value + 1, np.float32) @ W @ W @ W @ W + 1
        assert (y.cpu().numpy() == expected).all()


@pytest.mark.skipif(DEVICE != "cuda", reason="needs OFFLOAD_DEVICE=cuda")
def test_a_call_does_not_wait_for_its_stream(module):
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        x, w = torch.ones(5000, 8, device="cuda"), torch.from_numpy(W).cuda()
        module.layers(x, w)
        torch.cuda._sleep(2_000_000_000)
        y = module.layers(x, w)
        assert not stream.query()
        assert (y.cpu().numpy() == np.ones((5000, 8), np.float32) @ W @ W).all()
