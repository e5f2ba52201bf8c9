"""Slices and expressions of arrays, whose elements are computed where they are used."""

import ast
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from . import arrays, mixed, operators, ranges, scalars, slices, values
from .builder import Builder, Mismatch, Refusal
from .ir import Block
from .scalars import both, compare, convert, is_constant, to_index
from .stretches import Stretch
from .target import Target
from .values import (
    MAX_UNROLLED,
    SIZES,
    Array,
    Lazy,
    Mixed,
    Range,
    Scalar,
    ScalarType,
    Value,
    Vector,
    bounded,
    describe,
    is_array,
    type_of,
    types_of,
)
from .writes import Moment

SMALL_ADVICE = f"an array is small if its shape is constant, with up to {MAX_UNROLLED} elements"
UNNAMED = "(...)"

At = Sequence[Value]
Use = tuple[Hashable, Hashable]
"""A root, and the key of the window on it, if each element reads just its own place in that."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Computed(Lazy):
    read: Callable[[At], Value]
    uses: frozenset[Use]
    made: Moment
    is_costly: bool = False
    """Whether an element takes a loop."""
    is_view: bool = False
    """Whether NumPy would share its memory with an operand, so that a copy will not do."""
    root: Hashable = field(default_factory=object)
    """Stands for the memory that Python would give it."""
    vector: Vector | None = None
    """What holds its elements, if they have been computed."""
    positions_from: Callable[[At], Value] | None = None
    """Its `read`, if that gives each element's position. A copy with another `read` differs."""

    def sources(self) -> frozenset[Hashable]:
        return frozenset(root for root, _ in self.uses)


class Axis(NamedTuple):
    """How a window moves along one dimension of its base."""

    dim: int | None
    """The window's dimension that does so, if any does."""
    start: Value = 0
    step: int = 1
    is_whole: bool = True
    stretch: Stretch | None = None
    """The thread's own part of an output, in which it lies."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Window(Lazy):
    """A view, as a slice is in NumPy."""

    base: Array | Computed
    axes: tuple[Axis, ...]

    def sources(self) -> frozenset[Hashable]:
        return self.base.roots if isinstance(self.base, Array) else self.base.sources()

    def place(self, b: Builder, at: At) -> tuple[Value, ...]:
        pairs = ((x, x.start if x.dim is None else _moved(b, x, at[x.dim])) for x in self.axes)
        return tuple(x.stretch.restate(b, k) if x.stretch else k for x, k in pairs)


def _moved(b: Builder, axis: Axis, steps: Value) -> Value:
    if axis.step != 1:
        steps = operators.binary(b, ast.Mult, steps, axis.step)
    if is_constant(steps):
        return operators.add(b, axis.start, steps)
    return operators.add(b, steps, axis.start)


def _whole(base: Array | Computed, shape: tuple[Value, ...], element: ScalarType) -> Window:
    axes = tuple(map(Axis, range(len(shape))))
    return Window(shape=shape, element=element, label=base.label, base=base, axes=axes)


def _held(t: Target, shape: tuple[int, ...], to: ScalarType, items: Sequence[Value]) -> Computed:
    def element(at: At) -> Value:
        b, found = t.b, items[0]
        for place, item in zip(itertools.product(*map(range, shape)), items, strict=True):
            taken = both(b, *(compare(b, "eq", k, n) for k, n in zip(at, place, strict=True)))
            found = scalars.select(b, taken, item, found) if any(place) else item
        return found

    return computed(t, shape, to, element, (), (_held, (shape, to, tuple(items))))


def of(t: Target, value: Value) -> Lazy:
    """An array, as an operand. This is the moment at which its elements must be intact."""
    if isinstance(value, Array):
        if turned := t.transposes.get(value.name):
            return replace(transposed(t, *turned), label=value.label)
        if not (origin := t.slice_of(value)):
            return _whole(value, arrays.shape_of(t.b, value), value.type.element)
        return replace(sliced(t, *origin), label=value.label)
    if not isinstance(value, Lazy):
        raise Refusal(f"expected an array, not {describe(value)}")
    if isinstance(value, Vector):
        if value.roots:
            t.writes.check(value.label, value.roots, value.moment)
        x = _held(t, value.shape, value.element, value.items)
        used = frozenset((root, None) for root in value.roots)
        return replace(x, label=value.label, uses=used, vector=value, is_view=bool(used))
    base = value.base if isinstance(value, Window) else value
    if isinstance(base, Computed) and (base.uses or not base.is_view):
        t.writes.check(value.label, [base.root, *(root for root, _ in base.uses)], base.made)
    return value


def window(t: Target, value: Value) -> Window:
    x = of(t, value)
    if isinstance(x, Window):
        return x
    assert isinstance(x, Computed)
    return _whole(x, x.shape, x.element)


def stored(t: Target, value: Value) -> Window:
    """An array that is about to be assigned."""
    x = window(t, value)
    if isinstance(x.base, Array):
        return x
    vector, revised = x.base.vector, t.b.plan.revised
    if vector and vector.origin and vector.origin not in revised:
        t.b.plan.revise({vector.origin: True})
    why = "depends on the path taken" if vector else "is computed where it is used"
    why = "is a constant" if x.base.is_view and not x.base.uses else why
    raise Refusal(
        f"'{x.base.label}' {why}, so its elements cannot change; "
        "give the name a new value, as in `x = x + 1`"
    )


def is_view(x: Value) -> bool:
    """Whether its elements are those of an array in memory."""
    if isinstance(x, Vector):
        return bool(x.roots)
    base = x.base if isinstance(x, Window) else x
    return isinstance(x, Lazy) and (isinstance(base, Array) or getattr(base, "is_view", False))


def only_element(t: Target, value: Value, subject: str) -> Value:
    """The number in an array of rank 0."""
    if rank := rank_of(value):
        raise Mismatch(
            f"{subject} must be a number, but '{value.label}' has rank {rank}; "
            "index it, or reduce it as in .sum()"
        )
    return t.fold("", of(t, value))


def shape_of(b: Builder, value: Value) -> tuple[Value, ...]:
    return arrays.shape_of(b, value) if isinstance(value, Array) else tuple(value.shape)


def rank_of(value: Value) -> int:
    return value.type.rank if isinstance(value, Array) else len(getattr(value, "shape", ()))


def element_of(value: Value) -> ScalarType:
    if isinstance(value, Lazy):
        return value.element
    return value.type.element if isinstance(value, Array) else type_of(value)


def read(t: Target, x: Value, at: At) -> Value:
    """An element, or a number itself. The indices are broadcast."""
    if not isinstance(x, Lazy):
        return x
    pairs = zip(at[len(at) - len(x.shape) :], x.shape, strict=True)
    at = [0 if is_one(size) else k for k, size in pairs]
    if isinstance(x, Computed):
        return x.read(at)
    assert isinstance(x, Window)
    place = x.place(t.b, at)
    return t.load(x.base, place) if isinstance(x.base, Array) else x.base.read(place)


def key(b: Builder, x: Lazy) -> Hashable:
    """Arrays with the same key have the same elements in the same places."""
    if not isinstance(x, Window):
        return x
    axes = ((axis.dim, arrays.identity(b, axis.start), axis.step) for axis in x.axes)
    base = x.base.name if isinstance(x.base, Array) else x.base
    return base, *axes, *(arrays.identity(b, size) for size in x.shape)


def uses(b: Builder, x: Value) -> frozenset[Use]:
    if not isinstance(x, Window):
        return x.uses if isinstance(x, Computed) else frozenset()
    if isinstance(x.base, Array):
        # The launch finds any overlap of the host's arguments.
        roots = x.base.roots if b.in_kernel else [x.base.whole]
        return frozenset((root, key(b, x)) for root in roots)
    return frozenset((root, None) for root, _ in x.base.uses)


def _clashes(b: Builder, destination: Window, value: Value) -> set[Any]:
    """The keys of the uses in which one element may read what another stores."""
    own, roots = key(b, destination), {root for root, _ in uses(b, destination)}
    return {place for root, place in uses(b, value) if root in roots and place != own}


def overlaps(b: Builder, destination: Window, value: Value) -> bool:
    """Whether storing one element may change what another element of the value reads."""
    return bool(_clashes(b, destination, value))


def is_apart(b: Builder, destination: Window, value: Value) -> Value:
    """For host code, a test that rules that out."""
    assert isinstance(destination.base, Array)
    places = _clashes(b, destination, value)
    if None in places:
        return False
    names = sorted({name for name, *_ in places})
    return both(b, *(slices.are_apart(b, destination.base.name, name) for name in names))


def computed(
    t: Target,
    shape: Sequence[Value],
    element: ScalarType,
    read: Callable[[At], Value],
    operands: Iterable[Value],
    recipe: tuple[Callable[..., Value], tuple[Value, ...]] | None,
    aligned: Iterable[Value] = (),
) -> Computed:
    """An element reads the `aligned` operands only at its own index."""
    b = t.b
    used = {(root, None) for operand in operands for root, _ in uses(b, operand)}
    return Computed(
        shape=tuple(shape),
        element=element,
        label=UNNAMED,
        recipe=recipe,
        read=read,
        uses=frozenset(used).union(*(uses(b, operand) for operand in aligned)),
        made=t.writes.now(),
    )


def is_one(size: Value) -> bool:
    return is_constant(size) and bool(size == 1)


def same_size(t: Target, x: Value, y: Value, message: str) -> Value:
    """Checks that two sizes are equal, and returns the one about which more is known."""
    if arrays.identity(t.b, x) != arrays.identity(t.b, y):
        t.demand(compare(t.b, "eq", x, y), message, x, y, loose=True)
    return y if is_constant(y) else x


def broadcast(t: Target, operands: Sequence[Lazy], fixed: int = 0) -> tuple[Value, ...]:
    """The shape of an elementwise result. The first `fixed` operands cannot be stretched."""
    shape = []
    for back in range(-max(len(x.shape) for x in operands), 0):
        given = [x for x in operands if len(x.shape) >= -back]
        size: Value = 1
        first = None
        for x in given:
            if is_one(x.shape[back]) and x not in operands[:fixed]:
                continue
            if first:
                where = f" in dimension {len(first.shape) + back}" * (len(first.shape) > 1)
                message = f"'{first.label}' has size {{}}{where}, but '{x.label}' has size {{}}"
                size = same_size(t, size, x.shape[back], message)
            else:
                first, size = x, x.shape[back]
        shape.append(size)
    return tuple(shape)


def operand(t: Target, value: Value) -> Value:
    """An array or a number. Where there is memory for it, a costly array is computed first."""
    if is_array(value):
        return of(t, t.in_memory(value) if getattr(value, "is_costly", False) else value)
    type_of(value)
    return value


def _beside(t: Target, number: Value, others: Sequence[ScalarType]) -> Value:
    """Gives one type to a number that may have several, if the arrays beside it would anyway."""
    if not isinstance(number, Mixed):
        return number
    if len(types := types_of(number)) == 1:
        return convert(t.b, number, types[0])
    to, *more = {scalars.promote(*others, to) for to in types}
    if not more and to.kind in "fc":
        return convert(t.b, number, to)
    if not t.b.in_kernel:
        raise Refusal(f"an array cannot meet {describe(number)}; convert it, as in float(...)")
    return number


def elementwise(t: Target, function: Callable[..., Value], *inputs: Value) -> Value:
    """Applies a function, which takes a target and numbers, to each element."""
    b = t.b
    operands = [None if value is None else operand(t, value) for value in inputs]
    given = [x for x in operands if isinstance(x, Lazy)]
    operands = [_beside(t, x, [each.element for each in given]) for x in operands]
    shape = broadcast(t, given)
    with b.inside(Block()):
        samples = (Scalar("%0", x.element) if isinstance(x, Lazy) else x for x in operands)
        sample = function(t, *samples)
    if len({mixed.rank(to) for to in types_of(sample)}) > 1:
        raise Refusal(f"each element would be {describe(sample)}; convert the numbers to one type")
    location, to = b.location, ScalarType(type_of(sample).dtype)

    def element(at: At) -> Value:
        outer, b.location = b.location, location
        result = convert(b, function(t, *(read(t, x, at) for x in operands)), to)
        b.location = outer
        return result

    result = computed(t, shape, to, element, (), (elementwise, (function, *operands)), given)
    return result if shape else t.fold("", result)


def _converted(to: ScalarType, t: Target, value: Value) -> Value:
    return convert(t.b, value, to)


def astype(t: Target, x: Value, to: ScalarType) -> Value:
    """A copy, even if the type is the same."""
    return elementwise(t, partial(_converted, to), x)


def unconverted(x: Lazy) -> Lazy | None:
    """The operand, if `astype` has made this array."""
    function, operands = x.recipe or (None, ())
    is_conversion = function is elementwise and getattr(operands[0], "func", None) is _converted
    return operands[1] if is_conversion else None


def _is_segment(part: slice) -> bool:
    """Whether its bounds come from arrays, and so are offsets, which must be right."""
    ends = part.start, part.stop
    return all(isinstance(x, Scalar) and not any(to.weak for to in types_of(x)) for x in ends)


def _span(t: Target, x: Window, dim: int, part: slice | Range) -> tuple[Value, Value, int]:
    b, size = t.b, x.shape[dim]
    step = arrays.span(b, slice(None, None, part.step), 1)[2]
    if isinstance(part, slice) and (step < 0 or not _is_segment(part)):
        return arrays.span(b, part, size)
    if step < 0:
        raise Refusal("a range that falls cannot be assigned through; use a slice, as in x[::-1]")
    start, stop = (to_index(b, bound, "the bound of a slice") for bound in (part.start, part.stop))
    if isinstance(part, Range):
        length = ranges.length(b, part)
        if not _checks_itself(x, dim):
            last = operators.add(b, start, operators.binary(b, ast.Mult, length, step))
            last = operators.subtract(b, last, step)
            inside = both(b, compare(b, "ge", start, 0), compare(b, "lt", last, size))
            message = f"this range is out of bounds for '{x.label}' [in-bounds]"
            t.demand(scalars.either(b, compare(b, "eq", length, 0), inside), message)
        return start, length, step
    tests = compare(b, "ge", start, 0), compare(b, "le", start, stop), compare(b, "le", stop, size)
    message = f"{{}}:{{}} is not a segment of '{x.label}', which has size {{}} [in-bounds]"
    t.demand(both(b, *tests), message, start, stop, size)
    start, stop = bounded(start, *SIZES), bounded(stop, *SIZES)
    if step == 1:
        return start, bounded(operators.subtract(b, stop, start), *SIZES), 1
    return start, operators.count(b, start, stop, step), step


def _checks_itself(x: Window, dim: int) -> bool:
    """Whether an index past the window's edge is past that of an array in memory."""
    is_whole = any(axis.dim == dim and axis.is_whole for axis in x.axes)
    return is_whole and isinstance(x.base, Array) and not is_one(x.shape[dim])


def position(t: Target, x: Window, dim: int, index: Value) -> Value:
    """An index, which is checked now unless the access will check it."""
    b, size = t.b, x.shape[dim]
    index = to_index(b, index, checked=False)
    index = operators.add(b, size, index) if is_constant(index) and index < 0 else index
    if not _checks_itself(x, dim):
        subject = f"dimension {dim} of " * (len(x.shape) > 1) + f"'{x.label}'"
        message = f"index {{}} is out of bounds for {subject}, which has size {{}} [in-bounds]"
        inside = both(b, compare(b, "ge", index, 0), compare(b, "lt", index, size))
        if is_constant(index):
            t.demand(inside, message, index, size, loose=True)
        else:
            scalars.require(b, inside, message, index, size)
    return index


def sliced(t: Target, value: Value, index: Value) -> Window:
    """Takes ints, slices, ranges and None. The result has rank 0 if it is one element."""
    b, x = t.b, window(t, value)
    shape: list[Value] = []
    moves: list[Axis] = []
    for part in arrays.spelled_out(index, len(x.shape), x.label):
        if part is None:
            shape.append(1)
        elif isinstance(part, slice | Range):
            start, length, step = _span(t, x, len(moves), part)
            is_first = _checks_itself(x, len(moves))
            stretch = t.stretch(x.base, part, x.shape[len(moves)]) if is_first else None
            moves.append(Axis(len(shape), start, step, arrays.is_whole(part), stretch))
            shape.append(length)
        else:
            moves.append(Axis(None, position(t, x, len(moves), part)))
    label = x.label + "[...]" * x.label.isidentifier()
    return replace(moved(b, x, moves, shape), label=label, recipe=(sliced, (x, index)))


def moved(b: Builder, x: Window, moves: Sequence[Axis], shape: Sequence[Value]) -> Window:
    """A window on a window. `moves` has an item for each dimension of `x`."""

    def composed(axis: Axis) -> Axis:
        if axis.dim is None:
            return axis
        dim, start, step, is_whole, stretch = moves[axis.dim]
        is_whole, stretch = axis.is_whole and is_whole, axis.stretch or stretch
        return Axis(dim, _moved(b, axis, start), axis.step * step, is_whole, stretch)

    return replace(x, shape=tuple(shape), axes=tuple(map(composed, x.axes)))


def transposed(t: Target, value: Value, count: int | None = None) -> Window:
    """Reverses the last `count` dimensions, or all."""
    x = window(t, value)
    order = arrays.reversal(len(x.shape), count)
    axes = tuple(a if a.dim is None else a._replace(dim=order[a.dim]) for a in x.axes)
    shape = tuple(x.shape[dim] for dim in order)
    return replace(x, shape=shape, axes=axes, recipe=(transposed, (x, count)))


def gathered(t: Target, value: Value, first: int, *indices: Value) -> Value:
    """Indexes neighbouring dimensions, from `first` on, by arrays of integers."""
    x, places = window(t, value), [of(t, index) for index in indices]
    for index in places:
        if index.element.kind not in "iu":
            raise Mismatch(f"an array of {index.element} cannot be an index here")
    middle = broadcast(t, places)
    end, location = first + len(middle), t.b.location

    def element(at: At) -> Value:
        outer, t.b.location = t.b.location, location
        found = [read(t, index, at[first:end]) for index in places]
        found = [position(t, x, first + k, index) for k, index in enumerate(found)]
        result = read(t, x, [*at[:first], *found, *at[end:]])
        t.b.location = outer
        return result

    shape = *x.shape[:first], *middle, *x.shape[first + len(places) :]
    recipe = gathered, (x, first, *places)
    if end == len(shape):
        return computed(t, shape, x.element, element, [x], recipe, aligned=places)
    return computed(t, shape, x.element, element, [x, *places], recipe)


def counted(t: Target, start: Value, length: Value, step: Value) -> Computed:
    """The items of a range, as an array of int64."""
    length = bounded(length, *SIZES)

    def element(at: At) -> Value:
        item = operators.add(t.b, operators.binary(t.b, ast.Mult, at[0], step), start)
        return convert(t.b, item, scalars.INT64)

    return computed(t, [length], scalars.INT64, element, (), (counted, (start, length, step)))


def is_small(b: Builder, shape: Sequence[Value]) -> bool:
    arrays.prefer_constants(b, shape)
    return values.is_small(shape)


def elements(t: Target, value: Value) -> list[Value]:
    x = of(t, value)
    return [convert(t.b, read(t, x, at), x.element) for at in indices(t.b, x.shape)]


def indices(b: Builder, shape: Sequence[Value]) -> Iterator[tuple[Value, ...]]:
    """Each index of a small shape. For any other, it builds loops and gives their counters."""
    if is_small(b, shape):
        yield from itertools.product(*map(range, shape))
        return
    with arrays.along(b, shape[0]) as counter:
        for rest in indices(b, shape[1:]):
            yield counter, *rest


def fitted(t: Target, destination: Lazy, value: Value) -> tuple[Value, tuple[Value, ...]]:
    """What is assigned to an array, and the shape that they share."""
    if not is_array(value):
        return operand(t, value), destination.shape
    value = of(t, value)
    if len(value.shape) > len(destination.shape):
        raise Mismatch(
            f"'{destination.label}' has rank {len(destination.shape)} here, but '{value.label}' "
            f"has rank {len(value.shape)}; index it, or reduce it as in .sum()"
        )
    return value, broadcast(t, [destination, value], fixed=1)


def store(t: Target, destination: Window, value: Value, put: Callable[[At, Value], None]) -> None:
    """Calls `put` with each element of a value, and its place in the destination's base."""
    b, (value, shape) = t.b, fitted(t, destination, value)
    items: Iterable[tuple[At, Value]] = ((at, read(t, value, at)) for at in indices(b, shape))
    if is_small(b, shape):
        items = list(items)
    elif overlaps(b, destination, value):
        raise Refusal(
            f"this reads elements of '{destination.base.label}' that it may have overwritten "
            "by then; read them from another array, or write the loop"
        )
    with t.writes.unnoticed():
        for at, item in items:
            put(destination.place(b, at), item)
    assert isinstance(destination.base, Array)
    t.writes.note(destination.base.roots)
