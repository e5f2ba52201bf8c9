"""A kernel as a foreign function of JAX, which is imported only when one is made."""

import functools
import importlib
import inspect
import math
import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _native
from ._decorators import Compiled
from ._errors import ArgumentTypeError
from ._ops import Backward, Op, Results
from ._types import ArgumentType

_TARGET = "mlir_offload"
_registering = threading.Lock()

Arrays = dict[str, Any]


@functools.cache
def _load_jax() -> Any:
    jax = importlib.import_module("jax")
    # JAX keeps a handler until its platform starts, if it ever does.
    for platform, handler in _native.xla_handlers().items():
        jax.ffi.register_ffi_target(_TARGET, handler, platform=platform)
    return jax


def _describe(array: Any) -> ArgumentType:
    """XLA gives a foreign function every array in C order."""
    width = array.shape[-1] if array.shape and array.shape[-1] <= 16 else 0
    return ArgumentType(array.dtype.name, array.ndim, True, False, False, array.ndim > 0, width)


def _stand_in(array: Any) -> Any:
    """An array of the same shape and dtype, in C order, whose elements must not be used."""
    shape, size = array.shape, array.dtype.itemsize
    strides = [size * math.prod(shape[dim + 1 :]) for dim in range(len(shape))]
    return np.lib.stride_tricks.as_strided(np.empty(1, array.dtype), shape, strides)


def _launch(jax: Any, op: Op, values: Mapping[str, Any]) -> Arrays:
    """Gives each output's new value. One that is only a shape and a dtype starts undefined."""
    types = [
        _native.describe(values[each.name], f"{op.name}() argument '{each.name}'")
        if each.role == "scalar"
        else _describe(values[each.name])
        for each in op.parameters
    ]
    given = [
        values[x.name] if x.role == "scalar" else _stand_in(values[x.name]) for x in op.parameters
    ]
    function = op.function._choose(tuple(types), given)
    callee = _native.offer_to_xla(function, [each.role == "output" for each in op.parameters])
    if callee is None:
        raise op.refuse_returning()
    numbers = [values[each.name] for each in op.parameters if each.role == "scalar"]

    # The handler expects the inputs first. XLA puts each initial value in its output's buffer.
    operands = [values[each.name] for each in op.parameters if each.role == "input"]
    aliases = {}
    for at, name in enumerate(op.outputs):
        if not isinstance(values[name], jax.ShapeDtypeStruct):
            aliases[len(operands)] = at
            operands.append(values[name])
    shapes = [jax.ShapeDtypeStruct(values[name].shape, values[name].dtype) for name in op.outputs]
    call = jax.ffi.ffi_call(_TARGET, shapes, vmap_method="sequential", input_output_aliases=aliases)
    outputs = call(*operands, callee=callee, numbers=_native.pack_numbers(function, numbers))
    return dict(zip(op.outputs, outputs, strict=True))


def _forward(jax: Any, op: Op, numbers: Mapping[str, Any], arrays: Arrays) -> Arrays:
    values = {**numbers, **arrays}
    for result, made in op.make_results(values).items():
        if not (hasattr(made, "shape") and hasattr(made, "dtype")):
            raise op.refusal(f"needs results[{result!r}] to give an array, not {made!r}")
        if isinstance(made, jax.ShapeDtypeStruct):
            made = jax.ShapeDtypeStruct(made.shape, jax.dtypes.canonicalize_dtype(made.dtype))
        values[result] = made if isinstance(made, jax.ShapeDtypeStruct) else jax.numpy.asarray(made)
    return _launch(jax, op, values)


def _conjugate(gradient: Any) -> Any:
    """A backward has PyTorch's convention for complex gradients. JAX's are their conjugates."""
    return gradient.conj() if gradient.dtype.kind == "c" else gradient


def _with_gradients(
    jax: Any, op: Op, backward: Backward, numbers: Mapping[str, Any], arrays: Arrays
) -> Arrays:
    zeros = {name: (arrays[name].shape, arrays[name].dtype) for name in backward.outgoing}
    # Symbolic zeros tell whether these are asked for, but `shard_map` takes them only under `jit`.
    lacking = [
        name
        for name, array in arrays.items()
        if name not in zeros and jax.numpy.issubdtype(array.dtype, jax.numpy.inexact)
    ]

    def remember(primals: Arrays) -> tuple[Arrays, Arrays]:
        for name in lacking:
            if primals[name].perturbed:
                backward.require(name)
        values = {name: each.value if lacking else each for name, each in primals.items()}
        results = _forward(jax, op, numbers, values)
        values |= results
        return results, {name: values[name] for name in backward.saved if name in values}

    def run(saved: Arrays, incoming: Arrays) -> tuple[Arrays]:
        values = {**numbers, **saved}
        for result, gradient in backward.incoming.items():
            given = incoming[result]
            if isinstance(given, jax.custom_derivatives.SymbolicZero):
                given = jax.numpy.zeros(given.shape, given.dtype)
            values[gradient] = _conjugate(given)
        for name, gradient in backward.outgoing.items():
            values[gradient] = jax.numpy.zeros(*zeros[name])
        outgoing = {name: _conjugate(x) for name, x in _launch(jax, backward, values).items()}
        return ({x: outgoing[backward.outgoing[x]] if x in zeros else None for x in arrays},)

    differentiable = jax.custom_vjp(lambda given: _forward(jax, op, numbers, given))
    differentiable.defvjp(remember, run, symbolic_zeros=bool(lacking))
    results: Arrays = differentiable(arrays)
    return results


def _sort_arguments(jax: Any, op: Op, given: Mapping[str, Any]) -> tuple[dict[str, Any], Arrays]:
    numbers, arrays = {}, {}
    for each in op.arguments:
        value, subject = given[each.name], f"{op.name}() argument '{each.name}'"
        if each.role != "scalar":
            # `jit` makes an array of a Python number, so a call outside it does too.
            is_number = isinstance(value, int | float | complex)
            if not (is_number or (hasattr(value, "shape") and hasattr(value, "dtype"))):
                raise ArgumentTypeError(f"{subject} must be an array, not {type(value).__name__}")
            arrays[each.name] = jax.numpy.asarray(value)
        elif isinstance(value, jax.core.Tracer):
            raise ArgumentTypeError(
                f"{subject} is traced, but XLA needs a number when it compiles; make it static, "
                f"or annotate it as In and read {each.name}[()]"
            )
        else:
            is_array = isinstance(value, jax.Array) and not value.ndim
            numbers[each.name] = value.item() if is_array else value
    return numbers, arrays


def jax_op(
    function: Compiled[..., Any],
    /,
    *,
    results: Results | None = None,
    backward: Compiled[..., Any] | None = None,
) -> Callable[..., Any]:
    """Makes a `@kernel` or `@host` function a function of JAX's arrays, which JAX can transform.

        softplus_op = jax_op(softplus, results={"y": lambda x: jnp.zeros_like(x)})

    It returns the new value of each `Out` parameter. The initial value is an argument, unless
    `results` has a function that makes it, or makes a `jax.ShapeDtypeStruct`. Otherwise `results`
    and `backward` are as for `torch_op`.
    """
    op = Op(function, results)
    gradients = None if backward is None else Backward(backward, op)
    with _registering:
        jax = _load_jax()
    kind, empty = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    names = [each.name for each in op.arguments]
    signature = inspect.Signature(
        [inspect.Parameter(name, kind, default=op.defaults.get(name, empty)) for name in names]
    )

    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            given = op.defaults | signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise ArgumentTypeError(f"{op.name}(): {error}") from None
        numbers, arrays = _sort_arguments(jax, op, given)
        if gradients:
            made = _with_gradients(jax, op, gradients, numbers, arrays)
        else:
            made = _forward(jax, op, numbers, arrays)
        outputs = tuple(made[name] for name in op.outputs)
        return outputs if len(outputs) > 1 else outputs[0]

    call.__name__ = call.__qualname__ = op.name
    call.__doc__ = function.__doc__
    call.__signature__ = signature  # type: ignore[attr-defined]  # For `static_argnames`.
    return call
