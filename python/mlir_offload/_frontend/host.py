"""Translates host code. It runs in the caller's process, so nothing in it may trap."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from types import FunctionType
from typing import Any, cast

from .._language import In, Out, each
from . import arrays, flow, operators, scalars
from .builder import Builder, Mismatch, Refusal
from .flow import Path, Variables
from .ir import Block, Location, Op
from .kernels import Kernel
from .launches import Launch
from .plan import Plan, settle
from .prototype import Prototype
from .scalars import compare, convert, index_name, is_constant
from .signature import REDUCE, Definition, KernelOptions, Parameter
from .target import Target
from .values import BOOL, INT, Array, ArrayType, Bordered, Range, Scalar, ScalarType, Value, type_of

_SHORT_LOOP = 1024
_MAX_BYTES = 2.0**47
_TOO_LARGE = "this array is too large for the host's memory"


def fill(out: Out, value: Any) -> None:
    for index in each(out):
        out[index] = value


def copy(source: In, destination: Out) -> None:
    for index in each(destination):
        destination[index] = source[index]


@cache
def _built_in(function: Callable[..., None]) -> Definition:
    """Whole arrays are assigned by kernels, so that they stay on the device."""
    b = Builder(Location(__file__, 1, 1))
    return Definition(b, cast(FunctionType, function), KernelOptions())


class Host(Target):
    def __init__(self, b: Builder) -> None:
        super().__init__(b)
        self._kernels: dict[tuple[Any, ...], Kernel] = {}
        self._deallocs: dict[str, Op] = {}

    def intrinsic(self, function: Value) -> None:
        return None

    def each(self, space: Value, before: Variables, body: Callable[[Value], Path]) -> Variables:
        raise Refusal("each() can only be used in a kernel")

    def is_running(self) -> Value:
        return scalars.negate(self.b, Scalar(self.b.impure("offload.has_failed", (), ()), BOOL))

    def is_running_at(self, space: Range, counter: Value) -> Value:
        # Asking costs more than a plain iteration. A launch asks for itself.
        b, period = self.b, _SHORT_LOOP << int(space.step).bit_length()
        phase = operators.binary(b, ast.Mod, operators.subtract(b, counter, space.start), period)
        with b.inside(Block()) as block:
            asked = Path(block, {"value": self.is_running()})
        is_due = convert(b, compare(b, "lt", phase, space.step), BOOL)
        return flow.branch(b, is_due, asked, Path(Block(), {"value": True}))["value"]

    def counted_stop(self, space: Range) -> Value:
        # A short loop stays counted, since placement then fetches only the elements that it reads.
        if is_constant(space.start, space.stop) and space.stop - space.start <= _SHORT_LOOP:
            return scalars.select(self.b, self.is_running(), space.stop, space.start)
        return None

    def _fit(self, parameter: Parameter, value: Value) -> Value:
        value = parameter.fit(self.b, value)
        if parameter.strategy != REDUCE:
            return value
        # Each thread has a copy, whose size the compiler must know.
        sizes = arrays.shape_of(self.b, value)
        shape = tuple(size if is_constant(size) else 1 for size in sizes)
        hint = "; give a larger Reduce its sizes with Shape(...)"
        return parameter.with_shape(self.b, value, shape, hint)

    def launch(self, kernel: Definition, arguments: list[Value]) -> None:
        b = self.b
        fitted = [self._fit(*pair) for pair in zip(kernel.parameters, arguments, strict=True)]
        types = tuple(x.type if isinstance(x, Array) else type_of(x) for x in fitted)
        if (kernel, types) not in self._kernels:
            self._kernels[kernel, types] = self._translate(kernel, types)
        b.block.notes.append(self._kernels[kernel, types])
        Launch(b, self._kernels[kernel, types], fitted).emit()

    def _translate(self, kernel: Definition, types: tuple[ArrayType | ScalarType, ...]) -> Kernel:
        letters = (c for c in kernel.name if c.isascii() and (c.isalnum() or c == "_"))
        stem = "".join(letters).lstrip("0123456789") + "_kernel"
        taken = sum(known.prototype.symbol.startswith(stem) for known in self._kernels.values())
        symbol = f"{stem}{taken + 1 if taken else ''}"

        def attempt(plan: Plan) -> Kernel:
            assert kernel.kernel
            b = Builder(kernel.location, kernel.fma, in_kernel=True, plan=plan)
            b.assumptions = self.b.assumptions
            try:
                return Kernel(b, kernel, Prototype(b, symbol, kernel, kernel.kernel, types))
            except Refusal:
                if self.b.location == kernel.location:
                    self.b.location = b.location
                elif kernel.location.file != __file__:
                    self.b.location = b.location.under(self.b.location)
                raise

        return settle(attempt)

    def _guarded(self, array: Array, at: list[Value], act: Callable[[], Value]) -> Value:
        """Runs `act` only if the element exists, which an earlier error would put in doubt."""
        b = self.b
        checks = [arrays.require_inside(b, array, dim, index) for dim, index in enumerate(at)]
        safe = convert(b, scalars.both(b, *checks, self.is_running()), BOOL)
        with b.inside(Block()) as block:
            value = act()
        other = Path(Block(), {"value": value and value.type.dtype.type(0)})
        return flow.branch(b, safe, Path(block, {"value": value}), other)["value"]

    def load(self, array: Array | Bordered, index: Value) -> Value:
        assert isinstance(array, Array)
        if arrays.is_slice(index) or len(arrays.as_tuple(index)) < array.type.rank:
            return arrays.subview(self.b, array, index)
        at = arrays.positions(self.b, array, index)

        def load() -> Value:
            self._update("from", array, at)
            return arrays.load(self.b, array, at)

        return self._guarded(array, at, load)

    def _update(self, direction: str, array: Array, at: list[Value]) -> None:
        """Keeps an element in step with the device, in case the caller has made it resident."""
        if array.name not in self._deallocs:
            part = arrays.around(self.b, array, at)
            self.b.effect("offload.update", (part.name,), (part.type.mlir,), direction)

    def store(self, array: Array, index: Value, value: Value) -> None:
        b = self.b
        if not array.writable:
            raise Refusal(f"'{array.label}' is an input; to write it, annotate it as Out")
        if arrays.is_slice(index) or len(arrays.as_tuple(index)) < array.type.rank:
            return self._assign(arrays.subview(b, array, index), value)
        at = arrays.positions(b, array, index)
        # A value that does not fit is an error, which must leave the element as it was.
        value = scalars.narrow(b, value, array.type.element)

        def store() -> None:
            arrays.store(b, array, at, value)
            self._update("to", array, at)

        self._guarded(array, at, store)

    def _assign(self, array: Array, value: Value) -> None:
        b = self.b
        if not isinstance(value, Array):
            value = scalars.narrow(b, value, array.type.element)
        elif value.type.rank != array.type.rank:
            raise Mismatch(
                f"'{array.label}' has rank {array.type.rank} here, but '{value.label}' has rank "
                f"{value.type.rank}; arrays do not broadcast"
            )
        else:
            shapes = arrays.shape_of(b, array), arrays.shape_of(b, value)
            arrays.require_same_shape(b, (f"'{array.label}'", f"'{value.label}'"), *shapes)
        if array.type.rank > 3:
            with arrays.along(b, array, 0) as counter:
                part = self.load(value, counter) if isinstance(value, Array) else value
                self._assign(self.load(array, counter), part)
        elif isinstance(value, Array):
            self.launch(_built_in(copy), [value, array])
        else:
            self.launch(_built_in(fill), [array, value])

    def allocate(self, shape: Value, element: ScalarType, fill: Value) -> Array:
        b, sizes = self.b, arrays.as_shape(self.b, shape)
        valid: Value = True
        total: Value = float(element.dtype.itemsize)
        for size in sizes:
            natural = compare(b, "ge", size, 0)
            scalars.require(b, natural, "an array cannot have the size {}", size)
            valid = scalars.both(b, valid, natural)
            total = operators.binary(b, ast.Mult, total, size)
        fits = compare(b, "lt", total, _MAX_BYTES)
        scalars.require(b, fits, _TOO_LARGE)
        valid = scalars.both(b, valid, fits)
        sizes = tuple(scalars.select(b, valid, size, 0) for size in sizes)
        to = ArrayType(element, (None,) * len(sizes))
        name = b.impure("memref.alloc", [index_name(b, x) for x in sizes], (to.mlir,))
        address = b.opaque("memref.extract_aligned_pointer_as_index", (name,), (to.mlir,))
        exists = compare(b, "ne", Scalar(address, INT), 0)
        exists = scalars.either(b, compare(b, "eq", total, 0), exists)
        scalars.require(b, exists, _TOO_LARGE)
        self._deallocs[name] = Op("memref.dealloc", (name,), (to.mlir,), None, b.location)
        b.block.cleanup.append(self._deallocs[name])
        array = Array(name, to, "a new array", True, sizes, frozenset([b.block]))
        if fill is not None:
            self._assign(array, fill)
        return array

    def hand_over(self, array: Array) -> Array:
        """Leaves an array for the caller to free."""
        if self._deallocs.get(array.name) not in self.b.block.cleanup:
            raise Refusal(
                f"cannot return '{array.label}', since it may not be an array of its own; "
                "return its .copy()"
            )
        self.b.block.cleanup.remove(self._deallocs[array.name])
        return replace(array, owners=frozenset())
