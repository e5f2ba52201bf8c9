"""Operators on objects whose classes define them, and on tuples and lists."""

import ast
from types import MethodType

from . import limits, records
from .builder import Builder, Refusal
from .values import List, Record, Value, is_array

_BINARY: dict[type[ast.AST], str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.MatMult: "matmul", ast.Pow: "pow"},
    **{ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
    **{ast.LShift: "lshift", ast.RShift: "rshift"},
}
_UNARY: dict[type[ast.AST], str] = {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}


def _method(b: Builder, owner: Value, name: str) -> MethodType | None:
    """The owner may be a record, or an instance of a dataclass that is a constant."""
    return records.method(b, owner, f"__{name}__") if _is_object(owner) else None


def _is_object(value: Value) -> bool:
    kind = type(value)
    if kind.__module__.startswith(__package__ or ""):
        return kind is Record
    return records.is_class(kind) and not issubclass(kind, tuple)


def _class(value: Value) -> type:
    return value.kind if isinstance(value, Record) else type(value)


def unary(b: Builder, op: type[ast.AST], x: Value) -> MethodType | None:
    return _method(b, x, _UNARY[op])


def binary(
    b: Builder, op: type[ast.AST], x: Value, y: Value, in_place: bool
) -> tuple[MethodType, Value] | None:
    """The method that Python would call, and its argument."""
    if not (_is_object(x) or _is_object(y)):
        return None
    if is_array(x):
        raise Refusal("NumPy would make an array of objects here; put the object on the left")
    name = _BINARY[op]
    choices = [(x, name, y), (y, f"r{name}", x)]
    if _class(x) is _class(y):
        choices.pop()
    elif issubclass(_class(y), _class(x)):
        # Python asks a subclass first, if that has a reflected method of its own.
        own, inherited = (getattr(_class(each), f"__r{name}__", None) for each in (y, x))
        choices = choices if own is inherited else choices[::-1]
    for owner, wanted, other in [(x, f"i{name}", y)] * in_place + choices:
        if method := _method(b, owner, wanted):
            return method, other
    owner, wanted, _ = next(choice for choice in choices if _is_object(choice[0]))
    raise Refusal(
        f"{_class(owner).__name__} has no method __{wanted}__; define it, or use its fields"
    )


def of_sequences(b: Builder, op: type[ast.AST], x: Value, y: Value, in_place: bool) -> Value:
    """Joins or repeats them. Gives None for any other operation."""
    x, y = (y, x) if op is ast.Mult and type(x) is int else (x, y)
    if not isinstance(x, tuple | list):
        return None
    is_list = isinstance(x, List | list)
    if op is ast.Add and isinstance(y, tuple | list) and is_list == isinstance(y, List | list):
        items, count = [*x, *y], 1
    elif op is ast.Mult and type(y) is int:
        items, count = list(x), max(y, 0) * bool(x)
    else:
        return None
    if is_list and in_place:
        raise Refusal("a list cannot change in compiled code; make a new one, as in x = x + [1]")
    limits.spend(b, len(items) * count)
    return limits.measured(b, List(items * count) if is_list else tuple(items * count))
