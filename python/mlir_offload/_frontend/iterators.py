"""`zip`, `enumerate`, `reversed` and `tuple`, which also take arrays and ranges of any length."""

from collections.abc import Callable
from functools import partial, reduce

from . import arrays, functions, lazy, operators, ranges, scalars, subscripts
from .builder import Refusal
from .scalars import fold, is_constant
from .target import Target
from .values import Each, Fields, OneShot, Range, Value, Walk, describe, is_array


def _walk(t: Target, space: Range) -> Walk:
    return Walk(ranges.length(t.b, space), partial(ranges.item, t.b, space))


def _contents(t: Target, value: Value) -> tuple[Value, ...] | Walk:
    if isinstance(value, OneShot) and not isinstance(value, Each):
        value = value.take()
    if isinstance(value, Walk):
        return value
    if isinstance(value, Range) and not is_constant(value.start, value.stop, value.step):
        return _walk(t, value)
    if is_array(value):
        array = subscripts.indexable(t, value)
        return Walk(functions.length_of(t, array), partial(subscripts.load, t, array))
    if isinstance(value, Fields) and value.rank:
        raise Refusal(f"cannot loop over {describe(value)}; loop over a range, and index it")
    return functions.items(value)


def _tuple(t: Target, iterable: Value = (), /) -> tuple[Value, ...]:
    if isinstance(found := _contents(t, iterable), Walk):
        arrays.prefer_constants(t.b, [found.length])
    return functions.items(found)


def _enumerate(t: Target, iterable: Value, start: Value = 0) -> OneShot:
    found, start = _contents(t, iterable), scalars.to_index(t.b, start, "the start")
    count = partial(operators.add, t.b, start)
    if isinstance(found, Walk):
        return OneShot(t.b, "enumerate", Walk(found.length, lambda k: (count(k), found.item(k))))
    return OneShot(t.b, "enumerate", tuple((count(k), item) for k, item in enumerate(found)))


def _zip(t: Target, *iterables: Value, strict: Value = False) -> OneShot:
    found = [_contents(t, each) for each in iterables]
    if not any(isinstance(each, Walk) for each in found):
        return OneShot(t.b, "zip", fold(lambda: tuple(zip(*found, strict=strict))))
    pairs = zip(iterables, found, strict=True)
    found = [_walk(t, given) if isinstance(given, Range) else each for given, each in pairs]
    if not all(isinstance(each, Walk) for each in found):
        return _zip(t, *(_tuple(t, each) for each in found), strict=strict)
    walks = [each for each in found if isinstance(each, Walk)]
    if not isinstance(strict, bool):
        raise Refusal(f"`strict` must be True or False, not {describe(strict)}")
    for other in walks[1:] if strict else ():
        lazy.same_size(t, walks[0].length, other.length, "zip() is given {} items, and then {}")
    length = reduce(partial(scalars.minimum, t.b), (each.length for each in walks))
    return OneShot(t.b, "zip", Walk(length, lambda k: tuple(each.item(k) for each in walks)))


def _reversed(t: Target, sequence: Value, /) -> OneShot:
    b = t.b
    if isinstance(sequence, OneShot):
        raise Refusal(f"{sequence} is an iterator, so it cannot be reversed; make a tuple() of it")
    if isinstance(sequence, Range):  # Even a constant one stays a loop.
        found: Value = _walk(t, sequence)
    elif not isinstance(found := _contents(t, sequence), Walk):
        return OneShot(b, "reversed", found[::-1])
    last = operators.add(b, found.length, -1)
    backwards = Walk(found.length, lambda k: found.item(operators.subtract(b, last, k)))
    return OneShot(b, "reversed", backwards)


_TABLE: dict[Value, Callable[..., Value]] = {
    tuple: _tuple,
    enumerate: _enumerate,
    zip: _zip,
    reversed: _reversed,
}


def find(function: Value) -> Callable[..., Value] | None:
    """As `functions.find`."""
    return functions.look_up(_TABLE, function)
