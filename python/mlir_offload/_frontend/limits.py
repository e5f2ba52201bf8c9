"""Refuses a function that is too long once its helpers are inlined and its tuple loops unrolled."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from .builder import Builder, Refusal
from .plan import MAX_SIZE
from .values import Array, Lazy, Value, is_number, type_of

MAX_CONSTANT_BITS = 65_536


class TooLong(Refusal):
    def __init__(self) -> None:
        super().__init__(
            f"this function would have more than {MAX_SIZE:,} statements and expressions once its "
            "calls are inlined and its loops over tuples are unrolled; loop over a range instead"
        )


def spend(b: Builder, size: int) -> None:
    b.plan.size += size
    if b.plan.size > MAX_SIZE:
        raise TooLong


def measured(b: Builder, items: tuple[Value, ...]) -> Value:
    """Refuses a huge tuple. `t = t, t` doubles one at no cost, until paths meet."""
    known = b.plan.tuples
    size = sum(known.get(id(item), (1,))[0] for item in items)
    if size > MAX_SIZE:
        raise TooLong
    known[id(items)] = size, items
    return items


def _outline(value: Value) -> Hashable:
    if isinstance(value, tuple | list):
        return len(value)
    if isinstance(value, Array):
        return value.type
    if isinstance(value, Lazy):
        return value.element, len(value.shape)
    if is_number(value):
        return type_of(value)
    return id(value if callable(value) else type(value))


def call(
    b: Builder, function: Hashable, arguments: Sequence[Value], inline: Callable[[], Value]
) -> Value:
    """Inlines a call. A survey takes it to be like the last with arguments of the same types."""
    plan, key = b.plan, (function, *map(_outline, arguments))
    if plan.is_surveying and key in plan.calls:
        size, result = plan.calls[key]
        plan.has_skipped = True
        spend(b, size)
        return result
    before = plan.size
    result = inline()
    plan.calls[key] = plan.size - before, result
    return result


def unrolled(b: Builder, values: Sequence[Value]) -> Iterator[Value]:
    """The items of an unrolled loop. A survey takes the rest to be like those so far."""
    plan, before = b.plan, b.plan.size
    for done, value in enumerate(values):
        if done and plan.is_surveying:
            plan.has_skipped = True
            spend(b, (plan.size - before) * (len(values) - done) // done)
            return
        yield value
