"""`jax_op`, on JAX's default platform."""

import os
import shutil
import subprocess

import numpy as np
import op_kernels as k
import pytest
from support import HERE, run_page, run_python

import mlir_offload as mo

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax = pytest.importorskip("jax")
jnp = jax.numpy


def like(x, shape=None, dtype=None):
    return jax.ShapeDtypeStruct(x.shape if shape is None else shape, dtype or x.dtype)


LIKE_X = {"y": lambda x: like(x)}
saxpy = mo.jax_op(k.saxpy)
gate = mo.jax_op(k.gate, results=LIKE_X, backward=k.gate_backward)
normalize = mo.jax_op(
    k.normalize,
    results={**LIKE_X, "total": lambda x: like(x, ()), "sign": lambda x: like(x, dtype=bool)},
    backward=k.normalize_backward,
)
gather = mo.jax_op(
    k.gather, results={"y": lambda x, at: like(x, at.shape)}, backward=k.gather_backward
)
largest = mo.jax_op(k.largest, results={"top": lambda x: jnp.full((), -jnp.inf, x.dtype)})


def noise(*shape):
    return jnp.asarray(np.random.default_rng(shape).normal(size=shape), jnp.float32)


def close(ours, theirs):
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, 1e-4, 1e-6), ours, theirs)


def plain_gate(x, w, beta=1.0):
    return w * jnp.tanh(beta * x)


def plain_normalize(x):
    return jax.nn.softmax(x), jnp.exp(x).sum(), x > 0


@pytest.mark.parametrize("wrap", [lambda f, **_: f, jax.jit], ids=["eager", "jit"])
def test_outputs_are_results(wrap):
    x, w = noise(3, 4), noise(4)
    close(wrap(gate)(x, w), plain_gate(x, w))
    close(wrap(gate, static_argnames="beta")(w=w, beta=0.5, x=x), plain_gate(x, w, 0.5))
    close(wrap(normalize)(w), plain_normalize(w))
    close(wrap(largest)(-abs(w)), -abs(w).min())
    assert wrap(gate)(x[:0], w).shape == (0, 4)


def test_an_initial_value_is_left_alone():
    x, y = noise(5), jnp.ones(5)
    close(saxpy(2, x, y), 2 * x + 1)
    close(jax.jit(lambda x: (saxpy(2, x, x), x + 0))(x), (3 * x, noise(5)))
    close(jax.jit(lambda x: saxpy(2, x + 1, x + 1))(x), 3 * x + 3)
    close(jax.lax.fori_loop(0, 10, lambda _, y: saxpy(1, x, y), y), 10 * x + 1)
    close((x, y), (noise(5), np.ones(5)))


def test_each_kind_of_number():
    y, op = jnp.zeros(2, jnp.complex64), mo.jax_op(k.numbers)
    assert op(y, True, jnp.int32(-3), 2j).tolist() == [0.5 - 6j] * 2
    assert op(y, True, 1, 1j, f=np.float32(2)).tolist() == [2 + 1j] * 2


def test_a_python_number_serves_as_an_array_with_or_without_jit():
    op, x = mo.jax_op(k.scale, results=LIKE_X), noise(4)
    close((op(3.0, x), jax.jit(op)(3.0, x)), (3 * x, 3 * x))


def test_vmap():
    x, w = noise(2, 3, 5, 4), noise(4)

    def twice(f):
        return jax.jit(jax.vmap(jax.vmap(f, (0, None)), (1, None)))(x, w)

    close(twice(gate), twice(plain_gate))
    close(jax.vmap(lambda x: saxpy(2, x, w))(x[0, 0]), 2 * x[0, 0] + w)
    close(jax.vmap(largest)(x[0, 0]), x[0, 0].max(1))


def test_grad():
    def gradients(f):
        return jax.grad(lambda x, w: (f(x, w, 0.7) ** 2).sum(), (0, 1))

    x, w = noise(2, 3, 4), noise(4)
    close(gradients(gate)(x[0], w), gradients(plain_gate)(x[0], w))
    ours, theirs = (jax.jit(jax.vmap(gradients(f), (0, None)))(x, w) for f in (gate, plain_gate))
    close(ours, theirs)
    ours, theirs = (gradients(jax.vmap(f, (0, None, None)))(x, w) for f in (gate, plain_gate))
    close(ours, theirs)


@pytest.mark.parametrize("used", [0, 1])
def test_grad_through_one_of_several_results(used):
    ours, theirs = (
        jax.jacrev(lambda x, f=f: f(x)[used])(noise(4)) for f in (normalize, plain_normalize)
    )
    close(ours, theirs)


def test_grad_in_shard_map():
    mesh, part = jax.sharding.Mesh(jax.devices()[:1], "rows"), jax.sharding.PartitionSpec
    specs = {"in_specs": (part("rows"), part()), "out_specs": part("rows")}
    sharded = jax.shard_map(gate, mesh=mesh, check_vma=False, **specs)
    x, w = noise(3, 4), noise(4)
    close(sharded(x, w), plain_gate(x, w))
    close(*(jax.grad(lambda w, f=f: f(x, w).sum())(w) for f in (sharded, plain_gate)))


def test_complex_gradients_follow_jaxs_convention():
    op = mo.jax_op(k.turn, results=LIKE_X, backward=k.turn_backward)
    x, w = noise(4) + 1j * noise(5)[1:], noise(6)[2:] + 2j
    plain = lambda x: (2 + 1j) * x * x  # noqa: E731
    close(*(jax.grad(lambda x, f=f: (w * f(x)).real.sum())(x) for f in (op, plain)))


def test_grad_beside_integers():
    gradient = jax.grad(lambda x: gather(jnp.array([2, 0, 2]), x).sum())(noise(4))
    assert gradient.tolist() == [1, 0, 2, 0]


def test_a_gradient_that_is_not_computed_is_an_error():
    partial = mo.jax_op(k.gate, results=LIKE_X, backward=k.gate_backward_without_w)
    x, w = noise(3, 4), noise(4)
    close(*(jax.grad(lambda x, f=f: f(x, w).sum())(x) for f in (partial, plain_gate)))
    with pytest.raises(mo.ArgumentTypeError, match="no parameter 'grad_w: Out'"):
        jax.grad(lambda w: partial(x, w).sum())(w)
    with pytest.raises(ValueError, match="cannot be differentiated"):
        jax.grad(largest)(w)


def test_errors_while_tracing():
    x = noise(4)
    for call, message in [
        (lambda: jax.jit(saxpy)(2.0, x, x), "'a' is traced"),
        (lambda: saxpy(2.0, x), "missing a required argument: 'y'"),
        (lambda: saxpy(2.0, [1.0], x), "'x' must be an array, not list"),
        (lambda: saxpy(x, x, x), "'a' must be a number"),
        (lambda: mo.jax_op(k.count)(x, x), "returns a value"),
        (lambda: mo.jax_op(k.saxpy, results={"y": lambda: 0})(1, x), "to give an array"),
    ]:
        with pytest.raises(mo.ArgumentTypeError, match=message):
            call()


def test_a_direct_call_is_pointed_to_the_op():
    x = jnp.ones(3)
    with pytest.raises(mo.ArgumentTypeError, match="'x' is traced by JAX.* jax_op"):
        jax.jit(lambda x: k.saxpy(2.0, x, np.ones(3, np.float32)))(x)
    with pytest.raises(mo.ArgumentError, match="'y' is read-only.* jax_op"):
        k.saxpy(2.0, x, x + 1)


def test_errors_while_running():
    x, failure = noise(4), (jax.errors.JaxRuntimeError, ValueError)
    with pytest.raises(failure, match=r"op_kernels.py:\d+.*index 4 is out of bounds"):
        gather(jnp.array([4]), x).block_until_ready()
    with pytest.raises(failure, match="not traced in this process"):
        jax.ffi.ffi_call("mlir_offload", like(x))(x, callee="absent").block_until_ready()
    close(gather(jnp.array([3]), x), x[3:])


def test_subnormal_numbers_survive_on_xlas_threads():
    code = """
        import jax, op_kernels
        x = np.full(1 << 20, 1e-40, np.float32)
        y = jax.jit(mlir_offload.jax_op(op_kernels.saxpy), static_argnums=0)(2, x, x)
        print((np.asarray(y) == 2 * x + x).all())
    """
    assert run_python(code).endswith("True\n")


def test_our_declarations_match_xlas_header():
    if not (compiler := shutil.which("c++")):
        pytest.skip("needs a C++ compiler")
    flags = ["-std=c++17", "-fsyntax-only", "-isystem", jax.ffi.include_dir()]
    done = subprocess.run([compiler, *flags, HERE / "xla_abi.cpp"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_manual(capsys):
    pytest.importorskip("torch")
    for printed, shown in run_page("python-frameworks.md", capsys):
        assert printed == shown


def test_an_output_may_be_larger_than_its_loop():
    op, x = jax.jit(mo.jax_op(k.shrink), static_argnames="by"), jnp.arange(3.0)
    assert op(x, jnp.ones(3)).tolist() == [0, 2, 4]
    assert op(x, jnp.ones(5)).tolist() == [0, 2, 4, 1, 1]
    assert op(x, jnp.ones(3), by=1).tolist() == [0, 2, 1]
    with pytest.raises(Exception, match="'y' has size 2"):
        op(x, jnp.ones(2)).block_until_ready()
