"""Models from torch-mlir give PyTorch's results, and keep their tensors on the device."""

import re

import exported
import numpy as np
import pytest
from support import needs_discrete, run_python

import mlir_offload as mo

NAMES = [f"{model}-f{bits}" for model in ("convolutions", "attention") for bits in (32, 16)]
NAMES += ["convolutions-dynamic"]


def load(name):
    return mo.compile(exported.FOLDER / f"{name}.mlir", auto=True).forward


@pytest.mark.parametrize("name", NAMES)
def test_results(name):
    (batch, *weights), wanted = exported.arguments(name), exported.expected(name)
    tolerance = (3e-3 if batch.dtype == np.float16 else 3e-6) * abs(wanted).max()
    forward = load(name)
    for size in (1, 2, 3) if len(batch) == exported.BATCH else [len(batch)]:
        got = forward(batch[:size], *weights)
        assert got.dtype == batch.dtype
        np.testing.assert_allclose(got.reshape(size, -1), wanted[:size], 0, tolerance)


@needs_discrete
@pytest.mark.parametrize("name", NAMES)
def test_only_the_input_and_the_result_move(name):
    """The weights are on the device already, as a framework's GPU arrays would be."""
    code = f"""
        import producers
        from test_exported import exported, load
        mlir_offload._native.set_device_kind("discrete")
        forward, (batch, *weights) = load({name!r}), exported.arguments({name!r})
        for _ in range(3):
            forward(batch, *map(producers.Plain, weights))
    """
    said = run_python(code, OFFLOAD_STATS="1")
    sent, fetched = map(int, re.findall(r"device_bytes=(\d+)", said))
    batch = exported.arguments(name)[0]
    assert sent == 3 * batch.nbytes
    assert fetched == 3 * exported.expected(name).size * batch.itemsize
