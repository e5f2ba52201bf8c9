"""CuPy and PyTorch themselves. Most of these tests need OFFLOAD_DEVICE=cuda."""

import contextlib
import types

import numpy as np
import pytest
from support import DEVICE, assert_works, ramp, run_python

import mlir_offload as mo

needs_gpu = pytest.mark.skipif(DEVICE != "cuda", reason="needs OFFLOAD_DEVICE=cuda")

# One thread counts for some milliseconds, and then writes the count everywhere.
SLOW = """
!out = !offload.region<?xf32, #offload.tile<*>>
offload.kernel @count(%n: index, %y: !out) {
  offload.view %all = %y[%i] : !out as memref<?xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    %count = scf.for %k = %c0 to %n step %c1 iter_args(%old = %zero) -> f32 {
      %new = arith.addf %old, %one : f32
      scf.yield %new : f32
    }
    %size = memref.dim %all, %c0 : memref<?xf32>
    scf.for %k = %c0 to %size step %c1 {
      memref.store %count, %all[%k] : memref<?xf32>
    }
  }
  offload.return
}
func.func @fill(%n: index, %y: memref<?xf32>) {
  offload.launch @count(%n, %y) : index, memref<?xf32>
  return
}"""
COUNT = 10_000_000


def cupy_library():
    cupy = pytest.importorskip("cupy")
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin() {'
        "  for (long long end = clock64() + 100000000; clock64() < end;); }",
        "spin",
    )
    return types.SimpleNamespace(
        put=cupy.asarray,
        new_stream=lambda: cupy.cuda.Stream(non_blocking=True),
        delay=lambda: spin((1,), (1,), ()),
        wait=cupy.cuda.runtime.deviceSynchronize,
    )


def torch_library():
    torch = pytest.importorskip("torch")
    return types.SimpleNamespace(
        put=lambda array: torch.from_numpy(array).cuda(),
        new_stream=lambda: torch.cuda.stream(torch.cuda.Stream()),
        delay=lambda: torch.cuda._sleep(100_000_000),
        wait=torch.cuda.synchronize,
    )


@pytest.fixture(params=[cupy_library, torch_library])
def library(request):
    return request.param()


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


@needs_gpu
def test_gpu_arrays(basics, library):
    x, y = library.put(ramp(1001)), library.put(np.ones(1001, np.float32))
    basics.once(2.0, x, y)
    assert y.tolist() == (2 * ramp(1001) + 1).tolist()
    basics.once(-2.0, x[1:], y[1:])
    assert y.tolist() == [1] * 1001
    basics.once(1.0, x[:0], y[:0])
    basics.once(1.0, ramp(1001), y)
    assert y.tolist() == (ramp(1001) + 1).tolist()
    assert basics.sum(x) == 500500
    out = library.put(np.zeros((2, 4), np.float32))
    basics.copy(library.put(ramp(2, 2)).T, out[:, 1::2])
    assert out.tolist() == [[0, 0, 0, 2], [0, 1, 0, 3]]


@needs_gpu
def test_gpu_errors(basics, library):
    x = library.put(ramp(4))
    with pytest.raises(mo.ArgumentTypeError, match="not float64"):
        basics.sum(library.put(np.ones(3)))
    with pytest.raises(mo.ArgumentError, match="no-alias"):
        basics.once(1.0, x[:3], x[1:])
    with pytest.raises(mo.KernelFault, match="index 7"):
        basics.gather(library.put(np.array([7])), x, library.put(ramp(1)))
    assert (x + 1).tolist() == [1, 2, 3, 4]
    assert_works(basics)


@needs_gpu
@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDLPack], ids=["direct", "capsule"])
@pytest.mark.parametrize("own_stream", [False, True])
def test_a_call_keeps_its_place_in_the_stream(basics, library, own_stream, wrap):
    slow = mo.compile(SLOW)
    with library.new_stream() if own_stream else contextlib.nullcontext():
        # The first round loads every kernel, which waits for the device and would hide a race.
        for _ in range(2):
            x, y = library.put(ramp(4)), library.put(ramp(4))
            library.wait()
            library.delay()
            x += 10
            basics.once(1.0, wrap(x), wrap(y))
            assert y.tolist() == [10, 12, 14, 16]
            slow.fill(COUNT, wrap(y))
            y += 1
            assert y.tolist() == [COUNT + 1] * 4


@needs_gpu
def test_two_libraries_on_two_streams(basics):
    first, second = cupy_library(), torch_library()
    with first.new_stream(), second.new_stream():
        for slower in (first, second, first, second):
            x, y = first.put(ramp(4)), second.put(ramp(4))
            first.wait()
            slower.delay()
            x += 10
            y += 100
            basics.once(1.0, x, y)
            assert y.tolist() == [110, 112, 114, 116]


@needs_gpu
@pytest.mark.parametrize(
    "put",
    ["import cupy; put = cupy.asarray", "import torch; put = lambda a: torch.tensor(a).cuda()"],
)
def test_gpu_arrays_are_not_copied(put):
    pytest.importorskip(put.split()[1].rstrip(";"))
    output = run_python(
        f"""
        {put}
        x, y = put(ramp(3)), put(ramp(3))
        mlir_offload.compile(BASICS).once(1.0, x, y)
        assert y.tolist() == [0, 2, 4]
        """,
        OFFLOAD_STATS="1",
        OFFLOAD_DEVICE=None,
    )
    assert "device=cuda launches=1 to_device_bytes=0 from_device_bytes=0\n" in output


@needs_gpu
def test_resident_before_any_other_call_chooses_the_gpu():
    output = run_python(
        "with mlir_offload.resident(ramp(3)): pass", OFFLOAD_STATS="1", OFFLOAD_DEVICE=None
    )
    assert "device=cuda launches=0 to_device_bytes=12" in output


def test_the_slow_kernel_counts():
    y = ramp(2)
    mo.compile(SLOW).fill(1000, y)
    assert y.tolist() == [1000, 1000]


def test_torch_on_the_host(basics):
    torch = pytest.importorskip("torch")
    out = torch.zeros(2, 4)
    with mo.resident(out):
        basics.copy(torch.arange(4.0).reshape(2, 2).T, out[:, 1::2])
    assert out.tolist() == [[0, 0, 0, 2], [0, 1, 0, 3]]
    assert basics.sum(OnlyDLPack(torch.ones(3))) == 3
    assert basics.sum(torch.nn.Parameter(torch.ones(3))) == 3
    assert basics.sum(torch.ones(0)) == 0
    with pytest.raises(mo.ArgumentTypeError, match="not bfloat16"):
        basics.sum(torch.ones(3, dtype=torch.bfloat16))


def test_torch_tensors_that_are_not_plain_memory(basics):
    torch = pytest.importorskip("torch")
    conjugate = torch.ones(2, 2, dtype=torch.complex64).conj()
    for tensor, message in [
        (conjugate, "resolve_conj"),
        (conjugate.imag, "resolve_neg"),
        (torch.ones(2, 2).to_sparse(), "cannot share its memory: .*$"),
        (torch.ones(2, 2, device="meta"), "cannot share its memory"),
    ]:
        with pytest.raises(mo.ArgumentError, match=f"'from' .*{message}"):
            basics.copy(tensor, ramp(2, 2))


def test_bfloat16_of_ml_dtypes():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    module = mo.compile(
        """!a = memref<?xbf16, strided<[?], offset: ?>>
        func.func @add(%x: !a, %y: !a) { linalg.add ins(%x, %y : !a, !a) outs(%y : !a) return }""",
        auto=True,
    )
    x, y = (ramp(100) * 2.0**40).astype(bfloat16), np.full(50, 2.0**41, bfloat16)
    wanted = x[::2] + y
    with mo.resident(y):
        module.add(x[::2], y)
    assert (y == wanted).all()
    y.flags.writeable = False
    with pytest.raises(mo.ArgumentError, match="read-only"):
        module.add(x[::2], y)
