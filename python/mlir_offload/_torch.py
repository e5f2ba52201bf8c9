"""A kernel as a custom op of PyTorch, which is imported only when one is made."""

import collections
import functools
import hashlib
import importlib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ._decorators import Compiled
from ._ops import Backward, Op, Results

_NUMBERS = {"b": "bool", "i": "SymInt", "u": "SymInt", "f": "float", "c": "complex"}
_serials: dict[str, Iterator[int]] = collections.defaultdict(lambda: itertools.count(1))
# PyTorch drops a registration when its library dies.
_guards: dict[str, Any] = {}


def _schema(op: Op) -> str:
    parts = []
    for at, each in enumerate(op.arguments):
        if not each.name.isascii():
            raise op.refusal(f"must rename '{each.name}', since PyTorch takes only ASCII", each)
        if each.role == "scalar" and each.type:
            kind = _NUMBERS[each.type.kind]
        else:
            kind = f"Tensor(a{at}!)" if each.role == "output" else "Tensor"
        default = ""
        if each.name in op.defaults:
            default = f"={np.array(op.defaults[each.name]).item()}"
            # A schema cannot spell infinity, NaN or every complex number, so None stands for them.
            if not re.fullmatch(r"=(True|False|[-+.e\d]+)", default):
                kind, default = f"{kind}?", "=None"
        parts.append(f"{kind} {each.name}{default}")
    return f"({', '.join(parts)}) -> ({', '.join(['Tensor'] * len(op.results))})"


def _fresh_name(op: Op) -> str:
    """PyTorch would let a second op of one name replace the first."""
    serial = next(_serials[op.name])
    return f"mlir_offload::{op.name}{f'__{serial}' if serial > 1 else ''}"


def _by_name(op: Op, args: Sequence[Any]) -> dict[str, Any]:
    """The dispatcher drops the last arguments if they equal their defaults."""
    values = dict(op.defaults)
    for each, value in zip(op.arguments, args, strict=False):
        if value is not None:
            values[each.name] = value
        elif each.name not in values:
            raise op.refusal(f"needs a tensor for '{each.name}', not None")
    return values


def _define(torch: Any, op: Op, name: str) -> Any:
    tensors = [each.name for each in op.arguments if each.role != "scalar"]

    def prepare(args: Sequence[Any]) -> dict[str, Any]:
        values = _by_name(op, args)
        for result, made in op.make_results(values).items():
            if not isinstance(made, torch.Tensor):
                raise op.refusal(f"needs results[{result!r}] to give a tensor, not {made!r}")
            values[result] = made
        return values

    def results_of(values: dict[str, Any]) -> Any:
        results = tuple([values[result] for result in op.results])
        return results[0] if len(results) == 1 else results or None

    def run(*args: Any) -> Any:
        values = prepare(args)
        for tensor in tensors:
            if values[tensor].requires_grad:  # `__dlpack__` would refuse it.
                values[tensor] = values[tensor].detach()
        op.call(values)
        return results_of(values)

    changed = [output for output in op.outputs if output not in op.results]
    defined = torch.library.custom_op(name, run, mutates_args=changed, schema=_schema(op))
    defined.register_fake(lambda *args: results_of(prepare(args)))
    return defined


def _guard(torch: Any, op: Op, name: str) -> None:
    """Refuses the derivatives that PyTorch would get wrong, without a word, for a custom op."""
    changed = [output for output in op.outputs if output not in op.results]
    tensors = [(at, each.name) for at, each in enumerate(op.arguments) if each.role != "scalar"]
    tangent_of = torch.autograd.forward_ad.unpack_dual

    def check(original: Any, keys: Any, *args: Any) -> Any:
        for at, tensor in tensors:
            if args[at] is None:
                continue
            if tangent_of(args[at]).tangent is not None:
                raise op.refusal(f"has no derivative in forward mode, but '{tensor}' has a tangent")
            if changed and args[at].requires_grad and torch.is_grad_enabled():
                raise op.refusal(
                    f"changes '{changed[0]}' in place, which autograd cannot follow, but "
                    f"'{tensor}' requires a gradient; put '{changed[0]}' in results, or call the "
                    "op under torch.no_grad()"
                )
        return original.call_boxed(keys, *args)

    namespace, short_name = name.split("::")
    library = _guards[name] = torch.library.Library(namespace, "FRAGMENT")
    for key in ("AutogradCPU", "AutogradCUDA"):
        checked = functools.partial(check, torch.library.get_kernel(name, key))
        library.impl(short_name, checked, key, with_keyset=True)


def _differentiate(torch: Any, defined: Any, op: Op, backward: Backward, name: str) -> None:
    # As an op of its own, it is opaque when torch.compile traces the backward pass.
    backward_op = _define(torch, backward, name)
    names = [each.name for each in op.arguments]
    numbers = [each.name for each in backward.parameters if each.role == "scalar"]
    tensors = [saved for saved in backward.saved if saved not in numbers]

    def remember(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        results = output if len(op.results) > 1 else [output]
        values = _by_name(op, inputs) | dict(zip(op.results, results, strict=True))
        ctx.mark_non_differentiable(*[values[x] for x in op.results if x not in backward.incoming])
        ctx.save_for_backward(*[values[x] for x in tensors])
        ctx.numbers = {x: values[x] for x in numbers}
        ctx.kinds = {
            gradient: (values[x].shape, values[x].dtype, values[x].device)
            for x, gradient in backward.outgoing.items()
        }

    def run(ctx: Any, *incoming: Any) -> tuple[Any, ...]:
        if torch.is_grad_enabled():
            raise backward.refusal("has no gradient of its own, which create_graph=True needs")
        for needed in itertools.compress(names, ctx.needs_input_grad):
            backward.require(needed)
        values = ctx.numbers | dict(zip(tensors, ctx.saved_tensors, strict=True))
        for result, gradient in backward.incoming.items():
            values[gradient] = incoming[op.results.index(result)]
        for gradient, (shape, dtype, device) in ctx.kinds.items():
            values[gradient] = torch.zeros(shape, dtype=dtype, device=device)
        backward_op(*[values[each.name] for each in backward.parameters])
        return tuple(
            values[backward.outgoing[x]] if x in backward.outgoing else None for x in names
        )

    defined.register_autograd(run, setup_context=remember)


def _fingerprint(op: Op, backward: Backward | None) -> str:
    """Covers what a compiled graph assumes of an op. It does not depend on the kernels' bodies."""
    parts = [_schema(op), _schema(backward) if backward else "", *op.describe_results()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def torch_op(
    function: Compiled[..., Any],
    /,
    *,
    results: Results | None = None,
    backward: Compiled[..., Any] | None = None,
    name: str | None = None,
) -> Any:
    """Makes a `@kernel` or `@host` function a custom op, as `torch.library.custom_op` returns.

        softplus_op = torch_op(softplus, results={"y": lambda x: torch.empty_like(x)})

    The op changes its `Out` arguments in place. Those named in `results` are instead made by the
    given functions, whose parameters name arguments of the op, and are returned. `backward` takes
    any of the function's parameters, `grad_y: In` for a result `y`, and `grad_x: Out`, which
    starts as zeros, for an input `x`. `name` is the op's "namespace::name".
    """
    op = Op(function, results)
    gradients = None if backward is None else Backward(backward, op)
    name = name or _fresh_name(op)
    if not re.fullmatch(r"(?a)(?!\d)\w+::(?!\d)\w+", name):
        raise op.refusal(f"needs a name like 'my_library::my_op', in ASCII, not {name!r}")
    torch = importlib.import_module("torch")
    if not hasattr(torch.library, "get_kernel"):
        raise ImportError(f"torch_op needs PyTorch 2.9 or later, not {torch.__version__}")
    _guards.pop(name, None)
    defined = _define(torch, op, name)
    _guard(torch, op, name)
    fingerprint = _fingerprint(op, gradients)
    if gradients:
        _differentiate(torch, defined, op, gradients, f"{name}__backward_{fingerprint}")
    # torch.compile's cache on disk knows an op by its name alone. After an edit, it would call
    # the new backward with the old one's arguments.
    if fingerprint not in torch.compiler.config.cache_key_tag:
        torch.compiler.config.cache_key_tag += f"_{fingerprint}"
    return defined
