"""The native cache of functions by their arguments' types."""

import gc
import weakref

import numpy as np
import pytest
from support import ramp

import mlir_offload as mo
from mlir_offload._native import Dispatcher, describe


class Recorder(Dispatcher):
    def __init__(self, function):
        super().__init__("mine", ["a", "x"])
        self.function = function
        self.seen = []

    def _specialize(self, types):
        self.seen.append(types)
        return self.function, []

    def _call_with_keywords(self, *args, **kwargs):
        return args, kwargs

    def _call_with_structures(self, *args):
        return list(args)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (True, ("bool", -1, False, True, False)),
        (-1, ("int64", -1, False, True, False)),
        (2**63, ("uint64", -1, False, True, False)),
        (1.0, ("float64", -1, False, True, False)),
        (1j, ("complex128", -1, False, True, False)),
        (np.float64(1), ("float64", -1, False, False, False)),
        (np.uint8(1), ("uint8", -1, False, False, False)),
        (np.array(1, np.float16), ("float16", 0, True, False, False)),
        (ramp(2, 3), ("float32", 2, True, False, False)),
        (ramp(2, 3).T, ("float32", 2, False, False, False)),
        (ramp(2, 3)[:, :2], ("float32", 2, False, False, False)),
        (ramp(2, 3)[:1, :2], ("float32", 2, True, False, False)),
    ],
)
def test_describe(value, expected):
    assert describe(value)[:5] == expected


def test_each_key_is_specialized_once(basics):
    recorder, y = Recorder(basics.once), np.zeros(2, np.float32)
    scalars = [1.0, 1, True, np.float64(1), np.float32(1)]
    for a in 2 * scalars:
        recorder(a, ramp(2), y)
    recorder(1.0, ramp(2), y)
    assert recorder.seen == [(describe(a), describe(y), describe(y)) for a in scalars]
    assert y.tolist() == [0, 11]


def test_keywords_and_structures(basics):
    assert Recorder(basics.once)(1, x=2) == ((1,), {"x": 2})
    assert Recorder(basics.once)(1, (2, 3), None) == [1, (2, 3), None]


def test_errors(basics):
    recorder = Recorder(None)
    with pytest.raises(mo.ArgumentTypeError, match=r"mine\(\) argument 'x' has the unsupported"):
        recorder(1, np.str_("text"))
    with pytest.raises(mo.ArgumentTypeError, match=r"mine\(\) argument 3 has the unsupported"):
        recorder(1, 2, np.str_("text"))
    with pytest.raises(TypeError, match="must return a Function"):
        recorder(ramp(3))
    recorder.function = basics.sum
    assert recorder(ramp(3)) == 3
    with pytest.raises(TypeError, match="__init__ was not called"):
        Recorder.__new__(Recorder)(1)


def test_a_cycle_is_collected(basics):
    recorder = Recorder(basics.sum)
    recorder.itself = recorder
    recorder(ramp(3))
    alive = weakref.ref(recorder)
    del recorder
    gc.collect()
    assert alive() is None
