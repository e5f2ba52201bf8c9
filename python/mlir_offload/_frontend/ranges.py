"""The lengths and items of ranges, whose bounds and steps may be any 64-bit ints."""

import ast

from . import operators
from .builder import Builder
from .scalars import both, compare, emit, is_constant, maximum, minimum, require, select
from .values import INT, MAX_INT, Range, Value, bounded, bounds_of

_NEVER = 2**40
"""No loop is taken to get through this many iterations."""


def is_direct(space: Range) -> bool:
    """Whether the loop's counter can be the item, with no fear that its last step wraps."""
    if not is_constant(space.step) or not 0 < space.step < 2**31:
        return False
    start, stop = bounds_of(space.start)[1], bounds_of(space.stop)[1]
    return bool(stop - 1 + space.step <= MAX_INT or (MAX_INT - start) // space.step >= _NEVER)


def _ends(space: Range) -> tuple[Value, Value]:
    return (space.start, space.stop) if space.step > 0 else (space.stop, space.start)


def _is_short(space: Range) -> bool:
    """Whether the step is a constant, and the distance between the ends fits in an int."""
    if not is_constant(space.step) or abs(space.step) > MAX_INT:
        return False
    low, high = map(bounds_of, _ends(space))
    return high[1] - low[0] <= MAX_INT and high[0] - low[1] >= -MAX_INT


def _unsigned_length(b: Builder, space: Range) -> Value:
    start, stop, step = space.start, space.stop, space.step
    rises = compare(b, "gt", step, 0)
    low, high = select(b, rises, start, stop), select(b, rises, stop, start)
    stride = select(b, rises, step, emit(b, "arith.subi", INT, 0, step))
    span = emit(b, "arith.subi", INT, emit(b, "arith.subi", INT, high, low), 1)
    # Host code goes on after it has reported a step of 0.
    steps = emit(b, "arith.divui", INT, span, emit(b, "arith.maxui", INT, stride, 1))
    runs = both(b, compare(b, "gt", high, low), compare(b, "ne", step, 0))
    return select(b, runs, emit(b, "arith.addi", INT, steps, 1), 0)


def length(b: Builder, space: Range) -> Value:
    """As `len`."""
    if is_constant(space.start, space.stop, space.step) or _is_short(space):
        return operators.count(b, space.start, space.stop, space.step)
    result = _unsigned_length(b, space)
    require(b, compare(b, "ge", result, 0), "the length of this range does not fit in 64 bits")
    return result


def iterations(b: Builder, space: Range) -> Value:
    """The length, or any number of iterations that a loop will never finish."""
    if is_constant(space.start, space.stop, space.step) or _is_short(space):
        count = operators.count(b, space.start, space.stop, space.step)
        return min(count, MAX_INT) if is_constant(count) else count
    if not is_constant(space.step) or MAX_INT // abs(space.step) < _NEVER:
        return emit(b, "arith.minui", INT, _unsigned_length(b, space), MAX_INT)
    # The bounds analysis understands this form, and not an unsigned one.
    low, high = _ends(space)
    if bounds_of(high)[1] - bounds_of(low)[0] > MAX_INT:
        high = minimum(b, high, operators.add(b, minimum(b, low, 0), MAX_INT))
    if bounds_of(high)[0] - bounds_of(low)[1] < -MAX_INT:
        high = maximum(b, high, low)
    return operators.count(b, low, high, abs(space.step))


def inside(space: Range, value: Value) -> Value:
    """Notes that a value is one of a range's items."""
    (first, last), (least, greatest) = bounds_of(space.start), bounds_of(space.stop)
    rises, falls = bounds_of(space.step)[1] > 0, bounds_of(space.step)[0] < 0
    low = min(first, least + 1) if falls else first
    return bounded(value, low, max(last, greatest - 1) if rises else last)


def item(b: Builder, space: Range, position: Value) -> Value:
    offset = operators.binary(b, ast.Mult, position, space.step)
    return inside(space, operators.add(b, offset, space.start))
