"""Named tuples, dataclasses and other objects, whose parts may be known only at run time."""

import dataclasses
import inspect
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

from .builder import Builder, Refusal
from .signature import Decorated
from .values import (
    Fields,
    List,
    Record,
    Scalar,
    Unusable,
    Value,
    describe,
    is_array,
    is_named_tuple,
)


class Wanted(Exception):  # noqa: N818
    """The call must look for another attribute of its arguments. This holds the name."""


def is_class(function: Value) -> bool:
    """Whether compiled code can make one."""
    if not isinstance(function, type):
        return False
    is_named = issubclass(function, tuple) and hasattr(function, "_fields")
    return is_named or dataclasses.is_dataclass(function)


def construct(kind: Any, bound: inspect.BoundArguments) -> Value:
    maker = kind.__new__ if issubclass(kind, tuple) else kind.__init__
    if maker.__code__.co_filename != "<string>" or hasattr(kind, "__post_init__"):
        raise Refusal(f"{kind.__name__} has code of its own to make one; write a plain function")
    if issubclass(kind, tuple):
        bound.apply_defaults()
        return tuple.__new__(kind, bound.arguments.values())
    given = {x.name: bound.arguments.get(x.name, x.default) for x in dataclasses.fields(kind)}
    if missing := [name for name, value in given.items() if value is dataclasses.MISSING]:
        raise Refusal(f"compiled code cannot call a default_factory; give '{missing[0]}' a value")
    return Record(kind, tuple(given), tuple(given.values()))


def method(b: Builder, owner: Value, name: str) -> MethodType | None:
    """A function of the owner's class, bound to the owner."""
    kind = owner.kind if isinstance(owner, Record) else type(owner)
    found = inspect.getattr_static(kind, name, None)
    if not (isinstance(found, FunctionType) or (isinstance(found, Decorated) and found._is_method)):
        return None
    if isinstance(owner, Record) or name not in getattr(owner, "__dict__", ()):
        return MethodType(b.assumptions.read(kind, name), owner)
    return None


def attribute(b: Builder, owner: Value, name: str, call: Callable[[Value], Value]) -> Value:
    """Of a record or a named tuple. `call` calls a method without arguments."""
    is_record = isinstance(owner, Record)
    kind, names = (owner.kind, owner.names) if is_record else (type(owner), owner._fields)
    if name in names:
        value = (owner.items if is_record else owner)[names.index(name)]
        if isinstance(value, Unusable):
            raise Refusal(f"'{name}' {value.reason}")
        return value
    if is_record and owner.sought is not None and name not in owner.sought:
        raise Wanted(name)
    found = inspect.getattr_static(kind, name, None)
    if isinstance(found, property) and found.fget:
        return call(MethodType(b.assumptions.read(kind, name).fget, owner))
    if not hasattr(kind, name) or inspect.isdatadescriptor(found):
        raise Refusal(f"{describe(owner)} has no attribute '{name}'")
    return method(b, owner, name) or b.assumptions.read(kind, name)


def like(kind: Any, items: list[Value]) -> Value:
    """A tuple, a list or a named tuple."""
    return List(items) if issubclass(kind, list | List) else tuple.__new__(kind, items)


def mapped(value: Value, label: str, function: Callable[[Value, str], Value]) -> Value:
    """Replaces each array, and each number that is not a constant, given its label too."""
    if isinstance(value, Record):
        pairs = zip(value.items, value.names, strict=True)
        step = "{}[{}]" if isinstance(value, Fields) else "{}.{}"
        items = tuple(mapped(item, step.format(label, name), function) for item, name in pairs)
        return dataclasses.replace(value, items=items)
    if isinstance(value, tuple):
        names = [f".{name}" for name in value._fields] if is_named_tuple(value) else []  # type: ignore[attr-defined]
        steps = zip(value, names or (f"[{at}]" for at in range(len(value))), strict=True)
        return like(type(value), [mapped(item, label + step, function) for item, step in steps])
    return function(value, label) if isinstance(value, Scalar) or is_array(value) else value
