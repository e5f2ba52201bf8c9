"""Keeping arrays on the device."""

import array
import gc
import weakref

import numpy as np
import pytest
from support import assert_works, needs_own_memory, ramp, run_python

import mlir_offload as mo

pytestmark = needs_own_memory


def test_each_array_crosses_once():
    output = run_python(
        """
        x, y = ramp(100), np.zeros(100, np.float32)
        with mlir_offload.resident(x, y):
            basics = mlir_offload.compile(BASICS)
            for _ in range(5):
                basics.once(1.0, x, y)
        assert (y == 5 * x).all()
        """,
        OFFLOAD_STATS="1",
    )
    assert output.endswith("launches=5 to_device_bytes=800 from_device_bytes=400\n")


def test_updates(basics):
    x, y = ramp(4), np.zeros(4, np.float32)
    with mo.resident(x, y) as residency:
        basics.once(1.0, x, y)
        assert y.tolist() == [0, 0, 0, 0]
        residency.update_host(y[2:])
        assert y.tolist() == [0, 0, 2, 3]
        x[:] = 10
        residency.update_device(x[:1])
        basics.once(1.0, x, y)
    assert y.tolist() == [10, 2, 4, 6]


def test_blocks_nest(basics):
    x, y = ramp(2), np.zeros(2, np.float32)
    with mo.resident(y):
        with mo.resident(x, y):
            basics.once(1.0, x, y)
        assert y.tolist() == [0, 0]
    assert y.tolist() == [0, 1]


def test_gaps_are_left_alone(basics):
    whole = np.zeros((2, 4), np.float32)
    with mo.resident(whole[:, ::2]):
        basics.copy(ramp(2, 2), whole[:, ::2])
        whole[:, 1::2] = 9
    assert whole.tolist() == [[0, 9, 1, 9], [2, 9, 3, 9]]


def test_other_arrays(basics):
    constant = np.frombuffer(ramp(3).tobytes(), np.float32)
    others = [np.array(1.5), np.ones(3, bool), np.ones((2, 1, 2), np.complex64), np.ones(0, "u2")]
    with mo.resident(constant, *others):
        assert basics.sum(constant) == 3


def test_an_exception_releases(basics):
    x, y = ramp(3), np.zeros(3, np.float32)
    with pytest.raises(KeyError), mo.resident(x, y):
        basics.once(1.0, x, y)
        raise KeyError
    assert y.tolist() == [0, 1, 2]
    x[:] = 10
    basics.once(1.0, x, y)
    assert y.tolist() == [10, 11, 12]


def test_a_fault_spares_the_results_of_earlier_calls(basics):
    x, y = ramp(3), np.zeros(3, np.float32)
    with pytest.raises(mo.KernelFault), mo.resident(x, y):
        basics.once(1.0, x, y)
        basics.gather(np.array([5]), x, ramp(1))
    assert y.tolist() == [0, 1, 2]


def test_a_failed_entry_releases(basics):
    x = ramp(6)
    with (
        pytest.raises(mo.ArgumentError, match=r"^resident\(\) argument 2: .*partly"),
        mo.resident(x[:4], x[2:]),
    ):
        pass
    x[:] = 1
    assert basics.sum(x) == 6


@pytest.mark.parametrize("bad", [1.0, [1.0]])
def test_only_arrays(basics, bad):
    with (
        pytest.raises(mo.ArgumentTypeError, match=r"resident\(\) argument 2 must be a"),
        mo.resident(ramp(2), bad),
    ):
        pass
    assert_works(basics)


def test_arrays_stay_alive_and_in_place():
    x, growing = ramp(4).copy(), array.array("f", [1])
    alive = weakref.ref(x)
    with mo.resident(x, growing):
        del x
        gc.collect()
        assert alive() is not None
        with pytest.raises(BufferError):
            growing.extend(range(1000))
    assert alive() is None
    growing.append(2)


@pytest.mark.parametrize("stride", [1, 2])
def test_a_host_function_sees_one_array(stride):
    @mo.kernel
    def double(y: mo.Out):
        for index in mo.each(y):
            y[index] *= 2

    @mo.host
    def mixed(y: mo.Out, total: mo.Out):
        y[0, 1] = y[1, 1] + total[()]
        double(y)
        return y[0, 1]

    y, total = np.ones((2, 2 * stride))[:, ::stride], np.array(5.0)
    with mo.resident(y, total):
        double(y)
        double(total)
        assert mixed(y, total) == 24
    assert y.tolist() == [[4, 24], [4, 4]]


def test_a_negative_stride(basics):
    x = np.zeros((1, 3), np.float32)
    with mo.resident(x[:, ::-1]):
        basics.copy(ramp(1, 2) + 1, x[:, ::-2])
    assert x.tolist() == [[2, 0, 1]]
