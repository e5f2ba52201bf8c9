"""The kernels that assign and reduce whole arrays for host code."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._language import Combine
from . import arrays, folds, lazy, products
from .flow import Path
from .ir import Block
from .kernels import Kernel
from .launcher import Launcher, Template
from .scalars import convert, is_constant
from .signature import LINEAR, REDUCE, Parameter, Strategy
from .target import Target
from .values import INT64, MAX_INT, Array, Lazy, Range, Scalar, ScalarType, Value, limits_of

Shape = tuple[Value, ...]
Step = Callable[[Kernel, list[Value], Shape, Shape, Value], None]
"""What a thread does with the outputs, the value's shape, its index, and the element there."""


def _remade(value: Value, leaf: Callable[[Value], Value], make: Callable[..., Value]) -> Value:
    """Calls `leaf` for each array and number in a value, and `make` for each recipe."""
    done: dict[Lazy, Value] = {}

    def visit(x: Value) -> Value:
        if isinstance(x, Lazy):
            if x not in done:
                function, operands = x.recipe or (lazy.of, (x.base,))  # type: ignore[attr-defined]
                done[x] = make(function, *map(visit, operands))
            return done[x]
        if isinstance(x, slice | Range):
            return type(x)(*map(visit, (x.start, x.stop, x.step)))
        if isinstance(x, tuple):
            return tuple(map(visit, x))
        return leaf(x) if isinstance(x, Array | Scalar) else x

    return visit(value)


def leaves(value: Value) -> dict[str, Value]:
    """The arrays in memory and the numbers that a value follows from, by name."""
    found: dict[str, Value] = {}
    _remade(value, lambda x: found.setdefault(x.name, x), lambda *_: None)
    return found


def _with_ones(t: Target, x: Value) -> Value:
    """Shows a kernel the dimensions that are broadcast."""
    if not isinstance(x, Array):
        return x
    pairs = zip(arrays.shape_of(t.b, x), x.type.shape, strict=True)
    shape = tuple(1 if is_constant(size) and size == 1 else known for size, known in pairs)
    return arrays.retype(t.b, x, replace(x.type, shape=shape))


def _lies_by_columns(x: Value) -> bool:
    return isinstance(x, Array) and x.type.known_strides[-2:] == (1, None)


def sweep(
    t: Target,
    launcher: Launcher,
    name: str,
    outputs: Sequence[Array],
    strategy: Strategy,
    value: Value,
    step: Step,
) -> None:
    """Launches a thread for each element: of the output, or of the value if that is reduced."""
    b, shape = t.b, () if strategy == LINEAR else value.shape
    used = leaves((*outputs, value, shape))
    inputs = {name: _with_ones(t, x) for name, x in list(used.items())[len(outputs) :]}
    # The compiler's fast version of a kernel is for buffers whose last stride is 1.
    is_costly = getattr(value, "is_costly", False)
    turned = [name for name, x in inputs.items() if is_costly and _lies_by_columns(x)]
    inputs |= {name: arrays.transpose(b, inputs[name], 2) for name in turned}

    def body(kernel: Kernel, given: list[Value]) -> None:
        inside, results = dict(zip(used, given, strict=True)), given[: len(outputs)]

        def leaf(x: Value) -> Value:
            if x.name in turned:
                return lazy.transposed(kernel, inside[x.name], 2)
            return replace(x, name=inside[x.name].name) if type(x) is Scalar else inside[x.name]

        def remade(x: Value) -> Value:
            return _remade(x, leaf, lambda function, *operands: function(kernel, *operands))

        def iterate(index: Value) -> Path:
            with kernel.b.inside(Block()) as block, kernel.b.repeating():
                at = arrays.as_tuple(index)
                step(kernel, results, remade(shape), at, lazy.read(kernel, remade(value), at))
            return Path(block, {})

        kernel.each(results[0] if strategy == LINEAR else remade(shape), {}, iterate)
        kernel.b.plan.finish()

    arguments = [*outputs, *inputs.values()]
    parameters = [Parameter(getattr(x, "label", "a number"), b.location) for x in arguments]
    for at in range(len(outputs)):
        parameters[at] = replace(parameters[at], role="output", strategy=strategy)
    is_plain = strategy == LINEAR and len(used) == 2 and not getattr(value, "recipe", None)
    # Fills and copies are common, and each kernel takes time to compile.
    key = (name, *(x.name for x in parameters)) if is_plain else None
    sizes = frozenset(size.name for size in shape if isinstance(size, Scalar))
    template = Template(name, b.location, parameters, body, key=key, is_generated=True, sizes=sizes)
    launcher.launch(template, arguments)


def assign(t: Target, launcher: Launcher, array: Array, value: Value) -> None:
    """The value fits the array, and reads it only where it writes."""

    def step(kernel: Kernel, outputs: list[Value], _: Shape, at: Shape, element: Value) -> None:
        kernel.store(outputs[0], at, element)

    # A thread would loop over any dimension before the third, and that hides a product.
    if getattr(value, "is_costly", False) and array.type.rank > 3 and not array.type.strides:
        value = products.merged(t, value, arrays.shape_of(t.b, array))
        array = arrays.flattened(t.b, array, 2)
    name = (
        "map" if getattr(value, "recipe", None) else "copy" if isinstance(value, Lazy) else "fill"
    )
    sweep(t, launcher, name, [array], LINEAR, value, step)


def _first_least(a: Any, b: Any) -> Any:
    return a if a[0] < b[0] or (a[0] == b[0] and a[1] < b[1]) else b


def _find(t: Target, launcher: Launcher, how: str, x: Lazy) -> Array:
    key = ScalarType(np.dtype(f"u{max(x.element.dtype.itemsize, 4)}"))
    combine = Combine(_first_least, (limits_of(key)[1], MAX_INT), commutative=True)
    pairs = zip((key, INT64), combine.identity, strict=True)
    outputs = [t.allocate((), to, to.dtype.type(start)) for to, start in pairs]

    def step(kernel: Kernel, outputs: list[Value], shape: Shape, at: Shape, element: Value) -> None:
        b = kernel.b
        order = folds.order(b, convert(b, element, x.element), how == "argmax")
        index = folds.flat_index(b, shape, at)
        kernel.combine(outputs, (), [order, index])

    sweep(t, launcher, how, outputs, combine, x, step)
    return outputs[1]


def fold(t: Target, launcher: Launcher, how: str, x: Lazy) -> Array:
    """An array of rank 0 that holds the result."""
    if how in ("argmin", "argmax"):
        return _find(t, launcher, how, x)
    result = t.allocate((), x.element, folds.identity(how, x.element) if how else None)

    def step(kernel: Kernel, outputs: list[Value], _: Shape, at: Shape, element: Value) -> None:
        update = kernel.accumulator(outputs[0])
        assert update
        update((), how, element)

    if how:
        sweep(t, launcher, "reduce", [result], REDUCE, x, step)
    else:
        assign(t, launcher, result, x)
    return result
