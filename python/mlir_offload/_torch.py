"""A kernel as a custom op of PyTorch, which is imported only when one is made."""

import collections
import importlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ._decorators import Compiled
from ._ops import Backward, Op, Results

_NUMBERS = {"b": "bool", "i": "SymInt", "u": "SymInt", "f": "float", "c": "complex"}
_serials: dict[str, Iterator[int]] = collections.defaultdict(lambda: itertools.count(1))


def _schema(op: Op) -> str:
    parts = []
    for at, each in enumerate(op.arguments):
        if each.role == "scalar" and each.type:
            kind = _NUMBERS[each.type.kind]
        else:
            kind = f"Tensor(a{at}!)" if each.role == "output" else "Tensor"
        default = f"={np.array(op.defaults[each.name]).item()}" if each.name in op.defaults else ""
        parts.append(f"{kind} {each.name}{default}")
    return f"({', '.join(parts)}) -> ({', '.join(['Tensor'] * len(op.results))})"


def _fresh_name(op: Op) -> str:
    """PyTorch would let a second op of one name replace the first."""
    serial = next(_serials[op.name])
    return f"mlir_offload::{op.name}{f'__{serial}' if serial > 1 else ''}"


def _define(torch: Any, op: Op, name: str) -> Any:
    names = [each.name for each in op.arguments]
    tensors = [each.name for each in op.arguments if each.role != "scalar"]

    def prepare(args: Sequence[Any]) -> dict[str, Any]:
        # The dispatcher drops the last arguments if they equal their defaults.
        values = op.defaults | dict(zip(names, args, strict=False))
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


def _differentiate(torch: Any, defined: Any, op: Op, backward: Backward, name: str) -> None:
    # As an op of its own, it is opaque when torch.compile traces the backward pass.
    backward_op = _define(torch, backward, name)
    names = [each.name for each in op.arguments]
    numbers = [each.name for each in backward.parameters if each.role == "scalar"]
    tensors = [saved for saved in backward.saved if saved not in numbers]

    def remember(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        results = output if len(op.results) > 1 else [output]
        values = dict(zip([*names, *op.results], [*inputs, *results], strict=True))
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
    torch = importlib.import_module("torch")
    name = name or _fresh_name(op)
    defined = _define(torch, op, name)
    if gradients:
        _differentiate(torch, defined, op, gradients, f"{name}__backward")
    return defined
