"""Calling compiled functions on host arrays, and what a bad call raises."""

import array
import gc
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BASICS, assert_works, line_of, needs_discrete, ramp, run_python

import mlir_offload as mo


def test_saxpy(basics):
    x, y = ramp(1000), np.ones(1000, np.float32)
    assert basics.once(2.0, x, y) is None
    np.testing.assert_array_equal(y, 2 * x + 1)
    assert basics["sum"](x) == 499500


def test_keywords(basics):
    y = np.ones(3, np.float32)
    basics.once(2.0, y=y, x=ramp(3))
    assert y.tolist() == [1, 3, 5]
    with pytest.raises(mo.ArgumentTypeError, match="argument 'y' is missing"):
        basics.once(2.0, ramp(3), z=y)


def test_module_lists_its_public_functions(basics):
    assert list(basics) == ["once", "copy", "gather", "sum", "first", "tail", "same"]
    assert repr(basics.sum) == "<Function sum(x: f32[:]) -> f32>"
    with pytest.raises(AttributeError, match="no public function 'hidden'; it has once, copy"):
        basics.hidden()
    with pytest.raises(KeyError):
        basics["hidden"]


def test_function_outlives_its_module():
    total = mo.compile(BASICS).sum
    gc.collect()
    assert total(ramp(5)) == 10


def test_any_buffer_is_an_array(basics):
    y = array.array("f", [1, 1])
    basics.once(3, memoryview(ramp(2).tobytes()).cast("f"), y)
    assert y.tolist() == [1, 4]
    y.append(0)  # The call has let go of the buffer.


@st.composite
def views(draw, shape):
    """A function from a 20 by 20 array to a view of that shape."""
    starts = [draw(st.integers(0, 3)) for _ in shape]
    steps = [draw(st.integers(1, 3)) for _ in shape]
    index = tuple(slice(a, a + n * s, s) for a, n, s in zip(starts, shape, steps, strict=True))
    return (lambda whole: whole.T[index]) if draw(st.booleans()) else (lambda whole: whole[index])


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.data(), st.tuples(st.integers(0, 5), st.integers(0, 5)))
def test_strided_views_match_numpy(basics, data, shape):
    source, target = data.draw(views(shape))(ramp(20, 20)), data.draw(views(shape))
    actual, expected = -ramp(20, 20), -ramp(20, 20)
    basics.copy(source, target(actual))
    target(expected)[...] = source
    np.testing.assert_array_equal(actual, expected)


def test_unused_strides_may_be_anything(basics):
    y = np.ones(4, np.float32)
    basics.once(2.0, ramp(4)[:2:-1], y[1::9])
    assert y.tolist() == [1, 7, 1, 1]
    out = np.zeros((1, 2), np.float32)
    basics.copy(ramp(3, 4)[:1:-1, ::2], out)
    assert out.tolist() == [[8, 10]]


def test_broadcast_input(basics):
    out = np.zeros((2, 3), np.float32)
    basics.copy(np.broadcast_to(ramp(3), (2, 3)), out)
    assert out.tolist() == [[0, 1, 2], [0, 1, 2]]


def test_interleaved_views_do_not_overlap(basics):
    both = ramp(1, 4)
    basics.copy(both[:, ::2], both[:, 1::2])
    assert both.tolist() == [[0, 0, 2, 2]]


def test_static_offset_and_sizes():
    module = mo.compile("""
        func.func @last(%x: memref<3xi32, strided<[2], offset: 5>>) -> i32 {
          %v = affine.load %x[2] : memref<3xi32, strided<[2], offset: 5>>
          return %v : i32
        }""")
    assert module.last(np.arange(6, dtype=np.int32)[::2]) == 4
    with pytest.raises(mo.ArgumentError, match="'x' .* has size 2 .* must have 3"):
        module.last(np.arange(4, dtype=np.int32)[::2])


def test_more_arguments_than_fit_on_the_stack():
    parameters = ", ".join(f"%x{i}: memref<?x?xf32>" for i in range(100))
    module = mo.compile(f"""func.func @last({parameters}) -> f32 {{
        %v = affine.load %x99[0, 1] : memref<?x?xf32>
        return %v : f32 }}""")
    assert module.last(*(ramp(2, 2) + i for i in range(100))) == 100


X, Y = ramp(4), ramp(4)
RECORDS = np.zeros(4, [("a", np.float32), ("b", np.int8)])
UNALIGNED = np.zeros(17, np.uint8)[1:].view(np.float32)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((1.0, X), mo.ArgumentTypeError, "once() takes 3 arguments (a, x, y), but was given 2"),
        ((1.0, X, Y, Y), mo.ArgumentTypeError, "but was given 4"),
        ((1.0, np.ones(4), Y), mo.ArgumentTypeError, "'x' must have dtype float32, not float64"),
        ((1.0, X.view(np.int32), Y), mo.ArgumentTypeError, "float32, not int32"),
        ((1.0, X, ramp(2, 2)), mo.ArgumentTypeError, "'y' must be an array of rank 1, not an"),
        ((1.0, 2.0, Y), mo.ArgumentTypeError, "'x' must be an array of rank 1, not a scalar"),
        ((X, X, Y), mo.ArgumentTypeError, "'a' must be a scalar"),
        ((1j, X, Y), mo.ArgumentTypeError, "'a' must be a real number, not complex"),
        ((None, X, Y), mo.ArgumentTypeError, "'a' must be a number or an array, not NoneType"),
        ((np.datetime64(1, "s"), X, Y), mo.ArgumentTypeError, "'a' has the unsupported dtype"),
        ((1.0, [1.0], Y), mo.ArgumentTypeError, "'x' must be a number or an array, not list"),
        ((1.0, X.astype(">f4"), Y), mo.ArgumentTypeError, "'x' has the unsupported dtype >f4"),
        ((1.0, X.astype(object), Y), mo.ArgumentTypeError, "unsupported dtype object"),
        ((1.0, np.zeros(4, "M8[s]"), Y), mo.ArgumentTypeError, "unsupported dtype datetime64"),
        ((1.0, np.ma.array(X), Y), mo.ArgumentTypeError, "'x' has a mask"),
        ((2**64, X, Y), mo.ArgumentError, "'a' does not fit in 64 bits"),
        ((1.0, X, np.broadcast_to(Y, 4)), mo.ArgumentError, "'y' is read-only"),
        ((1.0, ramp(8)[::2], Y), mo.ArgumentError, "'x' of 'once' has stride 2"),
        ((1.0, RECORDS["a"], Y), mo.ArgumentError, "'x' has a stride of 5 bytes"),
        ((1.0, UNALIGNED, Y), mo.ArgumentError, "'x' is not aligned to 4 bytes"),
    ],
)
def test_bad_arguments(basics, arguments, error, message):
    counts = sys.getrefcount(X), sys.getrefcount(Y)
    with pytest.raises(error, match=re.escape(message)):
        basics.once(*arguments)
    assert Y.tolist() == [0, 1, 2, 3]
    assert counts == (sys.getrefcount(X), sys.getrefcount(Y))
    assert_works(basics)


def test_negative_stride(basics):
    basics.copy(ramp(2, 2)[::-1], out := ramp(2, 2))
    assert out.tolist() == [[2, 3], [0, 1]]


def test_overlap(basics):
    both = ramp(5)
    with pytest.raises(mo.ArgumentError, match=r"'y' shares elements with input 'x'") as caught:
        basics.once(1.0, both[:4], both[1:])
    assert (caught.value.file, caught.value.line) == (str(BASICS), line_of("OVERLAP"))
    assert both.tolist() == [0, 1, 2, 3, 4]
    assert_works(basics)


def test_output_that_overlaps_itself(basics):
    twice = np.lib.stride_tricks.as_strided(ramp(2), (2, 2), (0, 4))
    with pytest.raises(mo.ArgumentError, match=r"'to'.*\[one-owner\]"):
        basics.copy(ramp(2, 2), twice)


def test_short_input(basics):
    with pytest.raises(mo.ArgumentError, match="out of bounds for 'x'") as caught:
        basics.once(1.0, ramp(3), ramp(4))
    assert caught.value.line == line_of("SHORT")
    assert_works(basics)


def test_fault(basics):
    with pytest.raises(mo.KernelFault, match="index 7 is out of bounds for 'x'") as caught:
        basics.gather(np.array([1, 7, 0]), ramp(4), ramp(3))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.file, copy.line) == (str(BASICS), line_of("FAULT"))
    mo.synchronize()
    assert_works(basics)


@needs_discrete
def test_division_by_zero_is_a_fault():
    module = mo.compile("""
        !out = !offload.region<?xi32, #offload.linear>
        offload.kernel @invert(%y: !out) {
          offload.view %mine = %y[%i] : !out as memref<i32> {
            %c6 = arith.constant 6 : i32
            %old = memref.load %mine[] : memref<i32>
            %new = arith.divsi %c6, %old : i32
            memref.store %new, %mine[] : memref<i32>
          }
          offload.return
        }
        func.func @run(%y: memref<?xi32>) {
          offload.launch @invert(%y) : memref<?xi32>
          return
        }""")
    with pytest.raises(mo.KernelFault, match="<string>:7:.*division by zero"):
        module.run(np.array([2, 0], np.int32))
    y = np.array([2, 3], np.int32)
    module.run(y)
    assert y.tolist() == [3, 2]


def test_out_of_device_memory(basics):
    module = mo.compile("""
        func.func @huge(%x: memref<?xf32>) {
          %all = memref.reinterpret_cast %x to offset: [0], sizes: [35184372088832], strides: [1]
              : memref<?xf32> to memref<35184372088832xf32>
          offload.to uninit %all : memref<35184372088832xf32>
          return
        }""")
    assert_works(basics)
    with pytest.raises(mo.OutOfMemoryError, match="<string>:5"):
        module.huge(ramp(1))
    assert_works(basics)


def test_exceptions_are_also_pythons_own():
    assert issubclass(mo.ArgumentTypeError, TypeError)
    assert issubclass(mo.ArgumentError, ValueError)
    assert issubclass(mo.OutOfMemoryError, MemoryError)


@pytest.mark.parametrize(("device", "target"), [("cuda", "native"), (None, "sm_80")])
def test_missing_gpu(device, target):
    output = run_python(
        f"""
        module = mlir_offload.compile(BASICS, target="{target}")
        for _ in range(2):
            with pytest.raises(mlir_offload.DeviceError, match="{device or target}"):
                assert_works(module)
        os.environ["OFFLOAD_DEVICE"] = "cpu"
        assert_works(mlir_offload.compile(BASICS))
        print("still here")
        """,
        OFFLOAD_DEVICE=device,
        CUDA_VISIBLE_DEVICES="",
    )
    assert output == "still here\n"


def test_a_call_releases_the_gil():
    # The function says that it has begun, and then waits for an answer from Python.
    output = run_python('''
        import threading
        module = mlir_offload.compile("""
            func.func private @read(i32, i64, i64) -> i64
            func.func private @write(i32, i64, i64) -> i64
            func.func @ask(%out: i32, %in: i32, %byte: i64) {
              %c1 = arith.constant 1 : i64
              %0 = call @write(%out, %byte, %c1) : (i32, i64, i64) -> i64
              %1 = call @read(%in, %byte, %c1) : (i32, i64, i64) -> i64
              return
            }""")
        question, answer, byte = os.pipe(), os.pipe(), np.array([41], np.uint8)
        threading.Thread(
            target=lambda: os.write(answer[1], bytes([os.read(question[0], 1)[0] + 1]))
        ).start()
        module.ask(question[1], answer[0], byte.ctypes.data)
        print(byte[0])
        ''')
    assert output == "42\n"


def test_threads_get_their_own_results_and_errors(basics):
    def work(seed):
        x, y = ramp(100) + seed, ramp(2)
        for _ in range(50):
            if seed % 2:
                with pytest.raises(mo.KernelFault, match=f"index {100 + seed} "):
                    basics.gather(np.array([0, 100 + seed]), x, y)
            basics.gather(np.array([5, seed]), x, y)
            assert y.tolist() == [5 + seed, 2 * seed]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


def test_a_failed_assertion_ends_the_call():
    module = mo.compile("""func.func @f(%ok: i1, %x: memref<f32>, %value: f32) {
        cf.assert %ok, "not now"
        memref.store %value, %x[] : memref<f32>
        return
    }""")
    x = np.zeros((), np.float32)
    with pytest.raises(mo.ArgumentError, match="assertion failed: not now") as caught:
        module.f(False, x, 1)
    assert (caught.value.line, x) == (2, 0)
    module.f(True, x, 2)
    assert x == 2
