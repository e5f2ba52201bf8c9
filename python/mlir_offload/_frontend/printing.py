"""Translates `print` to one printf, so that the lines of threads do not mix."""

import re
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import Any, cast

import numpy as np

from . import flow, scalars
from .builder import Builder, Refusal
from .flow import Path
from .ir import Block
from .scalars import FLOAT64, INT32, INT64, UINT64, compare, convert, emit, select
from .source import Source
from .statements import Function
from .target import Target
from .values import (
    BOOL,
    Array,
    Bordered,
    Formatted,
    Lazy,
    Method,
    OneShot,
    Range,
    Record,
    Scalar,
    Value,
    describe,
    is_number,
    type_of,
)

_MOST_OPERANDS = 32  # Of CUDA's printf.
_MOST_CHOICES = 3
_SMALLEST_PLAIN = 2.0**-13  # The digits of a smaller number would overflow `decimals`.
# For each width of float, the digits that always give it back, and where NumPy starts to show an
# exponent.
_DIGITS = {16: 5, 32: 9, 64: 17}
_LARGEST_PLAIN = {16: 1e3, 32: 1e6, 64: 1e16}


def decimals(size: Any, precision: Any) -> tuple[Any, Any]:
    """The fewest digits after the point that tell a float from its neighbours, and their count.

    This is Steele and White's method, and runs on the device. What is left of the fraction is
    `rest / 2**shift`, and the gap between floats is `gap` in the same unit.
    """
    one, shift = np.uint64(1), np.uint64(0)
    while 0 < size < 2.0 ** (precision - 1):
        size, shift = 2 * size, shift + one
    # The gap below a power of two is half as wide.
    below = np.uint64(2 if size == 2.0 ** (precision - 1) else 1)
    rest, gap = np.uint64(size) & ((one << shift) - one), one
    digits, count = np.uint64(0), 0
    while rest != 0:
        rest, gap, shift = rest * np.uint64(5), gap * np.uint64(5), shift - one
        digits, count = digits * np.uint64(10) + (rest >> shift), count + 1
        rest &= (one << shift) - one
        missing = (one << shift) - rest
        may_stop, may_round_up = rest <= gap >> below, missing <= gap >> one
        is_nearer_above = missing < rest or (missing == rest and digits & one == one)
        if may_round_up and (is_nearer_above or not may_stop):
            digits += one
        if may_stop or may_round_up:
            rest = np.uint64(0)
    return digits, max(count, 1)


@dataclass(frozen=True)
class _Field:
    text: str
    operands: tuple[Scalar, ...] = ()


@dataclass(frozen=True)
class _Choice:
    """A float, which has Python's form if it `is_plain`."""

    is_plain: Value
    plain: _Field
    general: _Field


def _bool(b: Builder, value: Scalar) -> _Field:
    """printf cannot take a string here. `%.0x` shows nothing for 0, and an `a` for 10."""
    pairs = (ord("T"), ord("F")), (0, 10), (ord("r"), ord("l")), (ord("u"), ord("s"))
    operands = (select(b, convert(b, value, BOOL), *map(np.int32, pair)) for pair in pairs)
    return _Field("%c%.0x%c%ce", tuple(operands))


def _wide(b: Builder, value: Scalar) -> Scalar:
    """A float64, in which a NaN has no sign to show."""
    wide = convert(b, value, FLOAT64)
    return convert(b, select(b, compare(b, "ne", wide, wide), np.nan, wide), FLOAT64)


def _float(target: Target, value: Scalar) -> _Choice:
    b, bits = target.b, value.type.bits
    wide = _wide(b, value)
    size = emit(b, "math.absf", FLOAT64, wide)
    is_plain = scalars.both(
        b,
        compare(b, "lt", size, _LARGEST_PLAIN[bits]),
        scalars.either(b, compare(b, "ge", size, _SMALLEST_PLAIN), compare(b, "eq", size, 0)),
    )
    helper = Function(target, Source(cast(FunctionType, decimals)), b.location)
    digits, count = helper.run(
        {"size": select(b, is_plain, size, 0), "precision": np.finfo(value.type.dtype).nmant + 1}
    )
    parts = (
        emit(b, "math.trunc", FLOAT64, wide),
        convert(b, count, INT32),
        convert(b, digits, INT64),
    )
    return _Choice(is_plain, _Field("%.0f.%0*lld", parts), _Field(f"%.{_DIGITS[bits]}g", (wide,)))


def _field(target: Target, value: Value) -> _Field | _Choice:
    b = target.b
    if not isinstance(value, Scalar):
        if isinstance(value, Array | Lazy | Bordered | Range | OneShot | Method | Record | tuple):
            raise Refusal(
                f"print takes numbers and strings, not {describe(value)}; "
                "print its items, as in print(v[0], v[1])"
            )
        if not (is_number(value) or value is None or isinstance(value, str | np.dtype)):
            # The text of any other object may change while it stays the same object.
            value = b.assumptions.compute(partial(str, value))
        return _Field(str(value).replace("%", "%%"))
    match type_of(value).kind:
        case "b":
            return _bool(b, value)
        case "f":
            return _float(target, value)
        case "c":
            digits, parts = _DIGITS[value.type.part.bits], scalars.parts(b, value)
            return _Field(f"(%.{digits}g%+.{digits}gj)", tuple(_wide(b, part) for part in parts))
        case "u":
            return _Field("%llu", (convert(b, value, UINT64),))
    return _Field("%lld", (convert(b, value, INT64),))


def _with_format(target: Target, value: Value, spec: str) -> _Field | _Choice:
    if not spec:
        return _field(target, value)
    if not isinstance(value, Scalar) and (is_number(value) or isinstance(value, str)):
        return _Field(scalars.fold(format, value, spec).replace("%", "%%"))
    to = type_of(value)
    if re.fullmatch(r"[+ ]?\d{0,3}(\.\d\d?)?[efgEG]", spec) and to.kind != "c":
        return _Field(f"%{spec}", (_wide(target.b, value),))
    if re.fullmatch(r"[+ ]?\d{0,3}d?", spec) and to.kind in "biu" and to != UINT64:
        return _Field(f"%{spec.rstrip('d')}lld", (convert(target.b, value, INT64),))
    raise Refusal(
        f"cannot print {describe(value)} as '{spec}'; use a format such as 5d, 8.3f or .2e"
    )


def _fields(target: Target, item: Value) -> list[_Field | _Choice]:
    parts = item.parts if isinstance(item, Formatted) else [(item, "")]
    return [_with_format(target, *((x, "") if isinstance(x, str) else x)) for x in parts]


def _emit(b: Builder, fields: list[_Field | _Choice]) -> None:
    """Branches on the choices: one by one if they are few, and otherwise on all together."""
    choices = [field for field in fields if isinstance(field, _Choice)]
    if not choices:
        known = cast(list[_Field], fields)
        operands = [operand for field in known for operand in field.operands]
        names, types = [x.name for x in operands], [x.type.mlir for x in operands]
        return b.effect("gpu.printf", names, types, "".join(field.text for field in known))
    chosen = choices[:1] if len(choices) <= _MOST_CHOICES else choices
    paths = []
    for form in ("plain", "general"):
        with b.inside(Block()) as block:
            _emit(b, [getattr(field, form) if field in chosen else field for field in fields])
        paths.append(Path(block, {}))
    flow.branch(b, scalars.both(b, *(choice.is_plain for choice in chosen)), *paths)


def _most_operands(fields: list[_Field | _Choice]) -> int:
    return sum(len((x.plain if isinstance(x, _Choice) else x).operands) for x in fields)


def print_values(target: Target, values: tuple[Value, ...], sep: Value, end: Value) -> None:
    sep, end = " " if sep is None else sep, "\n" if end is None else end
    if not isinstance(sep, str) or not isinstance(end, str):
        raise Refusal("`sep` and `end` must be constant strings")
    items = [*[item for value in values for item in (sep, value)][1:], end]
    fields = [field for item in items for field in _fields(target, item)]
    if _most_operands(fields) > _MOST_OPERANDS:
        fields = [field.general if isinstance(field, _Choice) else field for field in fields]
    # Only a line that is too long for one printf can be interrupted.
    line: list[_Field | _Choice] = []
    for field in fields:
        if _most_operands([*line, field]) > _MOST_OPERANDS:
            _emit(target.b, line)
            line = []
        line.append(field)
    _emit(target.b, line)
