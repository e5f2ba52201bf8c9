"""Reads a decorated function's annotations, and fits arguments to its parameters."""

import inspect
import sys
import typing
from dataclasses import dataclass, replace
from operator import is_not
from types import FrameType, FunctionType, NoneType, UnionType
from typing import Annotated, Any, Literal

import numpy as np

from .._language import Affine, Combine, In, Indexed, Out, Shape, Stride, Tile
from .arrays import retype, size_of
from .builder import Arithmetic, Builder, Mismatch, Refusal
from .ir import Location
from .scalars import compare, convert, holds, is_constant, require
from .source import Source
from .syntax import listed
from .values import (
    Array,
    Fields,
    ScalarType,
    Unusable,
    Value,
    checked_dtype,
    describe,
    is_number,
    type_of,
)

Strategy = Tile | Stride | Affine | Indexed | Combine | str
LINEAR, DISJOINT, REDUCE, ATOMIC, UNSAFE = (
    f"offload.{name}" for name in ("linear", "disjoint", "reduce", "atomic", "unsafe")
)


@dataclass(frozen=True)
class Parameter:
    name: str
    location: Location
    role: Literal["any", "scalar", "array", "input", "output"] = "any"
    type: ScalarType | None = None
    """Of a scalar, or of an array's elements."""
    shape: tuple[int | None, ...] | None = None
    strategy: Strategy = LINEAR
    is_optional: bool = False
    is_part: bool = False
    """Whether it stands for a part of a tuple or an object, which is passed only if it is used."""

    def fit(self, b: Builder, value: Value) -> Value:
        """Checks and converts an argument, in host code."""
        if isinstance(value, Array) and self.role != "scalar":
            return self._fit_array(b, value)
        if is_number(value) and self.role in ("any", "scalar"):
            return self._fit_scalar(b, value)
        if isinstance(value, Fields) and self.role != "scalar":
            if self.type or self.shape or self.strategy not in (LINEAR, REDUCE, ATOMIC, UNSAFE):
                raise Mismatch(
                    f"argument '{self.name}' is a structured array, so it cannot have a dtype, a "
                    f'Shape or this strategy; pass a field, as in {self.name}["{value.names[0]}"]'
                )
            return value
        if isinstance(value, Unusable):
            raise Mismatch(f"argument '{self.name}' {value.reason}")
        if self.role == "any" or (value is None and self.is_optional):
            return value
        wanted = "a number" if self.role == "scalar" else "an array"
        given = "an array" if isinstance(value, Array) else describe(value)
        raise Mismatch(f"argument '{self.name}' must be {wanted}, not {given}")

    def _fit_scalar(self, b: Builder, value: Value) -> Value:
        to, given = self.type, type_of(value)
        if to is None or to == given:
            return value
        order = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
        if order[given.kind] > order[to.kind]:
            raise Mismatch(f"argument '{self.name}' must be {to}, not {given}")
        if given.kind in "iu" and to.kind in "iu":
            require(b, holds(b, to, value), f"argument '{self.name}' does not fit in {to.dtype}")
        return convert(b, value, to)

    def _fit_array(self, b: Builder, array: Array) -> Array:
        if self.type not in (None, array.type.element):
            raise Mismatch(
                f"argument '{self.name}' must have dtype {self.type}, not {array.type.element}"
            )
        if self.role == "output" and not array.writable:
            raise Refusal(
                f"'{array.label}' is an input, so it cannot be the output '{self.name}'; "
                "annotate it as Out too"
            )
        if self.shape is None:
            return array
        if len(self.shape) != array.type.rank:
            raise Mismatch(
                f"argument '{self.name}' must have rank {len(self.shape)}, not {array.type.rank}"
            )
        shape, static = self.shape, list(array.type.shape)
        for dim, wanted in enumerate(shape):
            if wanted is None:
                continue
            size = size_of(b, array, dim)
            where = f" in dimension {dim}" * (len(shape) > 1)
            message = f"argument '{self.name}' must have size {wanted}{where}, not {{}}"
            if is_constant(size) and size != wanted:
                raise Refusal(message.replace("{}", str(size)))
            require(b, compare(b, "eq", size, wanted), message, size)
            static[dim] = wanted
        return retype(b, array, replace(array.type, shape=tuple(static)))


def _element(argument: Any) -> ScalarType | None:
    if argument is Any or isinstance(argument, typing.TypeVar):
        return None
    return ScalarType(checked_dtype(argument))


def _is_union(annotation: Any) -> bool:
    return typing.get_origin(annotation) in (typing.Union, UnionType)


def _base(annotation: Any) -> Any:
    while origin := getattr(annotation, "__origin__", None):
        annotation = origin
    return annotation


def _read(parameter: Parameter, annotation: Any) -> Parameter:
    extras: list[Any] = []
    choices = set(typing.get_args(annotation)) - {NoneType} if _is_union(annotation) else ()
    if len(choices) == 1 and Out in map(_base, choices):
        return _read(replace(parameter, is_optional=True), *choices)
    if typing.get_origin(annotation) is Annotated:
        annotation, *extras = typing.get_args(annotation)
    base, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if base is In or base is Out:
        role: Literal["input", "output"] = "input" if base is In else "output"
        parameter = replace(parameter, role=role, type=_element((*arguments, Any)[0]))
    elif base is np.ndarray:
        parameter = replace(parameter, role="array")
    elif base in (bool, int, float, complex):
        parameter = replace(parameter, role="scalar", type=type_of(base()))
    elif base in np.sctypeDict.values():
        parameter = replace(parameter, role="scalar", type=_element(base))
    for extra in extras:
        if any(extra is kind for kind in (Shape, Tile, Stride, Affine, Indexed, Combine)):
            raise Refusal(f"{extra.__name__} needs its arguments, as in {extra.__name__}(...)")
        if isinstance(extra, Shape):
            parameter = replace(parameter, shape=extra.sizes)
        elif isinstance(extra, Combine) and parameter.strategy == REDUCE:
            parameter = replace(parameter, strategy=extra)
        elif isinstance(extra, Strategy) and (
            not isinstance(extra, str) or extra in (REDUCE, ATOMIC, UNSAFE)
        ):
            if parameter.role != "output" or parameter.strategy != LINEAR:
                raise Refusal(f"'{parameter.name}' can have one strategy, and only if it is Out")
            parameter = replace(parameter, strategy=extra)
    return parameter


def _enclosing_names(function: FunctionType) -> dict[str, Any]:
    """Postponed annotations may name locals of the function that is running the `def`."""
    frame: FrameType | None = sys._getframe()
    while frame and not any(function.__code__ is code for code in frame.f_code.co_consts):
        frame = frame.f_back
    return dict(frame.f_locals) if frame and frame.f_locals is not frame.f_globals else {}


def _evaluate(annotation: str, function: FunctionType) -> Any:
    """The locals become parameters, since a lambda in the annotation cannot see those of `eval`."""
    names = {
        name: value
        for name, value in _enclosing_names(function).items()
        if name.isidentifier() and name in annotation
    }
    return eval(f"lambda {listed(list(names))}: ({annotation})", function.__globals__)(**names)


@dataclass(frozen=True)
class KernelOptions:
    block: tuple[int, ...] = ()
    unsafe: bool = False
    takes_any_size: bool = False
    """Whether a plain output need not have its loop's shape. That loses fusion."""


class Definition:
    """A decorated function. `kernel` is None for a host function."""

    def __init__(
        self,
        b: Builder,
        function: FunctionType,
        kernel: KernelOptions | None,
        arithmetic: Arithmetic,
    ) -> None:
        self.source = Source(function)
        self.name = function.__name__
        # The dot keeps a function named `exp` or `free` apart from the C library's.
        self.symbol = f"{function.__module__}.{self.name}"
        self.kernel, self.arithmetic = kernel, arithmetic
        self._signature: tuple[list[Any], inspect.Signature] | None = None
        tree, file = self.source.tree, self.source.location.file
        b.location = self.location = Location(file, tree.lineno, tree.col_offset + 1)
        if tree.args.vararg or tree.args.kwarg:
            raise Refusal("*args and **kwargs are not supported here; pass a tuple")
        self.parameters = []
        for node in (*tree.args.posonlyargs, *tree.args.args, *tree.args.kwonlyargs):
            b.location = Location(file, node.lineno, node.col_offset + 1)
            annotation = function.__annotations__.get(node.arg, Any)
            if isinstance(annotation, str):
                try:
                    annotation = _evaluate(annotation, function)
                except Exception as error:
                    raise Refusal(f"cannot read the annotation of '{node.arg}': {error}") from error
            is_optional = self.signature.parameters[node.arg].default is None
            parameter = Parameter(node.arg, b.location, is_optional=is_optional)
            self.parameters.append(_read(parameter, annotation))

    @property
    def signature(self) -> inspect.Signature:
        """With the defaults that the function has now."""
        function = self.source.function
        parts: list[Any] = [function.__code__, function.__defaults__]
        for pair in (function.__kwdefaults__ or {}).items():
            parts += pair
        known = self._signature
        if not known or len(known[0]) != len(parts) or any(map(is_not, known[0], parts)):
            known = self._signature = parts, inspect.signature(function, follow_wrapped=False)
        return known[1]

    def current(self, b: Builder, uses_defaults: bool = True) -> "Definition":
        """This definition, or a new one if the function's code has been replaced."""
        function = self.source.function
        b.assumptions.read(function, "__code__")
        if uses_defaults:
            b.assumptions.read_function(function)
        if function.__code__ is self.source.code:
            return self
        site = b.location
        renewed = Definition(b, function, self.kernel, self.arithmetic)
        b.location, renewed.symbol = site, self.symbol
        return renewed

    def bind(self, args: list[Value], keywords: dict[str, Value]) -> list[Value]:
        try:
            bound = self.signature.bind(*args, **keywords)
        except TypeError as error:
            raise Mismatch(f"{self.name}(): {error}") from None
        bound.apply_defaults()
        return list(bound.arguments.values())

    def complete(self, leading: list[Value]) -> list[Value]:
        """Adds the defaults of the parameters after these."""
        rest = list(self.signature.parameters.values())[len(leading) :]
        for parameter in rest:
            if parameter.default is parameter.empty:
                raise Mismatch(f"{self.name}() is missing the argument '{parameter.name}'")
        return leading + [parameter.default for parameter in rest]


class Decorated:
    """The base of what a decorator returns."""

    _definition: Definition
    _is_method: bool
