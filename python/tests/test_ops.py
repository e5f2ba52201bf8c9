"""What `torch_op` and `jax_op` refuse before they import their frameworks."""

import pytest
from op_kernels import gate, saxpy
from support import run_python

import mlir_offload as mo
from mlir_offload import In, Out

pytestmark = pytest.mark.parametrize("make", [mo.torch_op, mo.jax_op])
LIKE_X = {"y": lambda x: x}


def untyped(x, y: Out): ...
def idle(x: In): ...
def misnamed(grad_y: In, grad_z: Out): ...
def writes_saved(x: Out, grad_y: In): ...
def reads_outgoing(grad_y: In, grad_x: In, grad_w: Out): ...
def ignores_incoming(x: In, grad_x: Out): ...


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (mo.kernel(untyped), {}, "must annotate 'x' as In, Out or a number"),
        (mo.kernel(idle), {}, "has no Out parameter, so"),
        (saxpy, {"results": {"x": lambda y: y}}, "has no Out parameter 'x'"),
        (saxpy, {"results": {"y": lambda y: y}}, r"parameters are among \(a, x\)"),
        (saxpy, {"results": {"y": "x"}}, r"results\['y'\] to be a function"),
        (saxpy, {"backward": saxpy}, "a backward only if 'y' is in results"),
    ],
)
def test_a_bad_function(make, function, options, message):
    with pytest.raises(mo.ArgumentTypeError, match=message) as caught:
        make(function, **options)
    assert caught.value.file == function.__wrapped__.__code__.co_filename and caught.value.line


@pytest.mark.parametrize(
    ("backward", "message"),
    [
        (misnamed, "cannot take 'grad_z', only x, w, y, beta, grad_x, grad_w, grad_y"),
        (writes_saved, "must annotate 'x' as In"),
        (reads_outgoing, "must annotate 'grad_x' as Out"),
        (ignores_incoming, "must take a result's gradient, as grad_y"),
    ],
)
def test_a_bad_backward(make, backward, message):
    with pytest.raises(mo.ArgumentTypeError, match=message) as caught:
        make(gate, results=LIKE_X, backward=mo.kernel(backward))
    assert caught.value.line == backward.__code__.co_firstlineno


def test_what_is_not_a_kernel_or_a_dict(make):
    with pytest.raises(TypeError, match="expected a @kernel or @host function"):
        make(idle)
    with pytest.raises(TypeError, match="results must be a dict"):
        make(saxpy, results=["y"])


def test_the_package_does_not_import_the_framework(make):
    assert run_python(f"print({make.__name__[:-3]!r} in sys.modules)") == "False\n"
