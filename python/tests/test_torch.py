"""`torch_op`. With OFFLOAD_DEVICE=cuda the tensors are on the GPU."""

import importlib.util

import op_kernels as k
import pytest
from support import DEVICE, HERE, run_python

import mlir_offload as mo

torch = pytest.importorskip("torch")
WHERE = "cuda" if DEVICE == "cuda" else "cpu"
needs_gpu = pytest.mark.skipif(DEVICE != "cuda", reason="needs OFFLOAD_DEVICE=cuda")
close = torch.testing.assert_close

LIKE_X = {"y": lambda x: torch.empty_like(x)}
saxpy = mo.torch_op(k.saxpy, name="tests::saxpy")
gate = mo.torch_op(k.gate, results=LIKE_X, backward=k.gate_backward)
normalize = mo.torch_op(
    k.normalize,
    results={
        **LIKE_X,
        "total": lambda x: x.new_empty(()),
        "sign": lambda x: torch.empty_like(x, dtype=torch.bool),
    },
    backward=k.normalize_backward,
)
gather = mo.torch_op(
    k.gather, results={"y": lambda x, at: x.new_empty(at.shape)}, backward=k.gather_backward
)
largest = mo.torch_op(k.largest, results={"top": lambda x: x.new_full((), -torch.inf)})


def noise(*shape, grad=False):
    generator = torch.Generator().manual_seed(sum(shape))
    values = torch.randn(shape, dtype=torch.float64, generator=generator)
    return values.to(WHERE).requires_grad_(grad)


def places(*at):
    return torch.tensor(at, device=WHERE)


def plain_gate(x, w, beta=1.0):
    return w * torch.tanh(beta * x)


def test_the_schema_declares_what_changes():
    schema = torch.ops.tests.saxpy.default._schema
    assert str(schema) == "tests::saxpy(float a, Tensor x, Tensor(a2!) y) -> ()"
    x, y = noise(5), noise(5)
    assert torch.ops.tests.saxpy(2, x, y) is None
    close(y, 3 * x)


def test_results_and_defaults():
    x, w = noise(3, 4), noise(4)
    close(gate(x, w), plain_gate(x, w))
    close(gate(w=w, beta=0.5, x=x), plain_gate(x, w, 0.5))
    close(normalize(w), (w.softmax(0), w.exp().sum(), w > 0))
    close(largest(-w.abs()), -w.abs().min())
    assert gate(x.to("meta"), w.to("meta")).shape == (3, 4)


def test_each_kind_of_number():
    y, op = torch.zeros(2, dtype=torch.complex128, device=WHERE), mo.torch_op(k.numbers)
    op(y, True, -3, 2j)
    assert y.tolist() == [0.5 - 6j] * 2
    with pytest.raises(mo.ArgumentError, match="'n' does not fit in int8"):
        op(y, True, 300, 2j)


def test_two_ops_of_one_kernel_stay_apart():
    ones = mo.torch_op(k.saxpy, results={"y": lambda x: torch.ones_like(x)})
    zeros = mo.torch_op(k.saxpy, results={"y": lambda x: torch.zeros_like(x)})
    x = noise(5)
    close((ones(2, x), zeros(2, x)), (2 * x + 1, 2 * x))


@pytest.mark.parametrize(
    ("op", "arguments"),
    [
        (saxpy, lambda: (2.0, noise(5), noise(5))),
        (gate, lambda: (noise(3, 4, grad=True), noise(4, grad=True), 0.5)),
        (normalize, lambda: (noise(4, grad=True),)),
    ],
    ids=["saxpy", "gate", "normalize"],
)
def test_opcheck(op, arguments):
    assert set(torch.library.opcheck(op, arguments()).values()) == {"SUCCESS"}


def test_gradcheck():
    def check(*arguments):  # Atomic additions come in any order.
        return torch.autograd.gradcheck(*arguments, nondet_tol=1e-12)

    assert check(gate, (noise(3, 4, grad=True), noise(4, grad=True), 0.7))
    assert check(lambda x: normalize(x)[:2], noise(4, grad=True))
    assert check(gather, (places(2, 0, 2), noise(4, grad=True)))


def test_a_gradient_that_is_not_computed_is_an_error():
    partial = mo.torch_op(k.gate, results=LIKE_X, backward=k.gate_backward_without_w)
    x = noise(3, 4, grad=True)
    partial(x, noise(4)).sum().backward()
    close(x.grad, torch.autograd.grad(plain_gate(x, noise(4)).sum(), x)[0])
    with pytest.raises(mo.ArgumentTypeError, match="no parameter 'grad_w: Out'"):
        partial(x, noise(4, grad=True)).sum().backward()
    with pytest.raises(mo.ArgumentTypeError, match="create_graph=True"):
        torch.autograd.grad(gate(x, noise(4)).sum(), x, create_graph=True)
    with pytest.raises(RuntimeError, match="no autograd formula"):
        largest(noise(4, grad=True)).backward()


def test_complex_gradients_and_defaults_that_a_schema_cannot_spell():
    op = mo.torch_op(k.turn, results=LIKE_X, backward=k.turn_backward)
    x = torch.complex(noise(4), noise(5)[1:]).requires_grad_()
    close(op(x), (2 + 1j) * x * x)
    close(op(x, most=1.0), torch.where(x.abs() < 1, op(x), 0))
    assert torch.autograd.gradcheck(op, x)


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_forward_mode_is_an_error_and_not_zero():
    x, w, forward = noise(3, 4), noise(4), torch.autograd.forward_ad
    with pytest.raises(mo.ArgumentTypeError, match="forward mode, but 'w' has a tangent"):
        torch.func.jacfwd(lambda w: gate(x, w))(w)
    with forward.dual_level(), pytest.raises(mo.ArgumentTypeError, match="'x' has a tangent"):
        saxpy(1, forward.make_dual(w, w), noise(4))
    close(torch.func.jvp(lambda v: v * gate(x, w), (w,), (w,))[1], w * plain_gate(x, w))


def test_a_change_in_place_cannot_hide_from_autograd():
    x, y = noise(4, grad=True), noise(4)
    for arguments, name in (((x, y), "x"), ((y, x * 1), "y")):
        with pytest.raises(mo.ArgumentTypeError, match=f"in place.*'{name}' requires a gradient"):
            saxpy(2, *arguments)
    with torch.no_grad():
        saxpy(2, y, x)
    close(x, 3 * y)


def test_a_name_can_be_used_again():
    for start in (1.0, 2.0):
        results = {"y": lambda x, start=start: torch.full_like(x, start)}
        mo.torch_op(k.saxpy, results=results, name="tests::again")
        close(torch.ops.tests.again(2, noise(4)), 2 * noise(4) + start)


@pytest.mark.heavy
def test_inductors_cache_does_not_outlive_a_backward(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    for backward in ("gather_backward", "gather_backward_reordered"):
        code = f"""
            import torch, op_kernels as k
            results = dict(y=lambda x, at: x.new_empty(at.shape))
            op = mlir_offload.torch_op(k.gather, results=results, backward=k.{backward})
            x, at = torch.ones(3, requires_grad=True), torch.tensor([2, 0, 2])
            torch.compile(lambda: op(at, x), fullgraph=True)().sum().backward()
            print(x.grad.tolist())
        """
        assert run_python(code).endswith("[1.0, 0.0, 2.0]\n")


def test_errors():
    def greek(y: mo.Out, β: float): ...

    with pytest.raises(mo.ArgumentTypeError, match="must rename 'β'"):
        mo.torch_op(mo.kernel(greek))
    with pytest.raises(mo.ArgumentTypeError, match="a name like .*, not 'saxpy'"):
        mo.torch_op(k.saxpy, name="saxpy")
    with pytest.raises(mo.ArgumentTypeError, match="a tensor for 'x', not None"):
        gate(None, noise(4))
    with pytest.raises(mo.KernelFault, match="index 4 is out of bounds"):
        gather(places(4), noise(4))
    with pytest.raises(mo.ArgumentTypeError, match="returns a value"):
        mo.torch_op(k.count)(noise(4), noise(4))
    with pytest.raises(mo.ArgumentTypeError, match=r"results\['y'\] to give a tensor"):
        mo.torch_op(k.saxpy, results={"y": lambda x: x.shape})(1, noise(4))


def train(layer, wrap=lambda step: step):
    """The parameters after a few steps, on batches of different sizes."""
    m, w = noise(2, 4, grad=True), noise(4, grad=True)
    optimizer = torch.optim.SGD([m, w], lr=0.1)
    loss = wrap(lambda batch: (layer(batch @ m, w, 0.5) - 1).square().mean())
    for size in (5, 6, 7):
        optimizer.zero_grad()
        loss(noise(size, 2)).backward()
        optimizer.step()
    return m, w


# Inductor, the default, spends most of a minute in a C++ compiler.
BACKENDS = ["aot_eager", pytest.param("inductor", marks=pytest.mark.heavy)]


def test_a_training_step():
    close(train(gate), train(plain_gate))


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_compiled_training_step(backend):
    compiled = train(
        gate, lambda f: torch.compile(f, fullgraph=True, dynamic=True, backend=backend)
    )
    close(compiled, train(plain_gate))


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_compiled_graph_keeps_writes_in_order(backend):
    @torch.compile(fullgraph=True, backend=backend)
    def step(x, y):
        before = y * 1
        saxpy(2.0, x, y[1:])
        return before, y + largest(x)

    x, y = noise(4), noise(5)
    after = torch.cat([y[:1], y[1:] + 2 * x])
    close(step(x, y), (noise(5), after + x.max()))
    close(y, after)


@needs_gpu
def test_a_cuda_graph_replays_both_passes():
    x, w = noise(300, 4, grad=True), noise(4, grad=True)

    def step(layer):
        y = layer(x, w)
        return y.detach(), *torch.autograd.grad(y.square().sum(), (x, w))

    # The first call compiles and loads, which a capture does not allow.
    warm = torch.cuda.Stream()
    warm.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(warm):
        step(gate)
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        captured = step(gate)
    for _ in range(2):
        x.detach().add_(0.25)
        graph.replay()
        close(captured, step(plain_gate))


@needs_gpu
def test_torch_compile_puts_it_in_cuda_graphs():
    step = torch.compile(lambda x, w: gate(x + 1, w) * 2, fullgraph=True, mode="reduce-overhead")
    for shift in range(4):
        x, w = noise(300, 4) + shift, noise(4)
        close(step(x, w), plain_gate(x + 1, w) * 2)
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]


@pytest.mark.heavy
def test_the_example_of_a_whole_model():
    if not importlib.util.find_spec("torch_mlir"):
        pytest.skip("needs torch-mlir")
    example = str(HERE.parents[1] / "examples/python/torch_model.py")
    output = run_python(f"import runpy; runpy.run_path({example!r}, run_name='__main__')")
    assert "Batch 1: " in output and "Batch 3: " in output


def test_an_output_may_be_larger_than_its_loop():
    op, x = mo.torch_op(k.shrink), torch.arange(3.0, device=WHERE)
    for size, wanted in ((3, [0, 2, 4]), (5, [0, 2, 4, 1, 1])):
        op(x, y := torch.ones(size, device=WHERE))
        assert y.tolist() == wanted


def test_autocast():
    op = mo.torch_op(k.gate, results=LIKE_X)
    x, w = torch.ones(2, 2, device=WHERE), torch.ones(2, device=WHERE)
    with torch.autocast(WHERE, torch.bfloat16):
        narrow = x @ x
        with pytest.raises(mo.ArgumentTypeError, match=r"bfloat16.*convert it to float32"):
            op(narrow, w)
        op.register_autocast(WHERE, torch.float32)
        close(op(narrow, w), torch.tanh(2 * x))
