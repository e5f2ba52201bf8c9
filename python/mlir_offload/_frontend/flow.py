"""Joins variables where paths meet, and builds the branches that give them.

A *form* is a value in which a scalar or an array without a name stands for one that differs from
path to path. Such a hole becomes a result of the branch, or an argument of the loop.
"""

import math
import operator
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from . import mixed
from .arrays import retype
from .builder import Builder, Names
from .closures import Closure
from .ir import Block
from .primitives import make_conditional
from .values import (
    Array,
    ArrayType,
    Bordered,
    Fields,
    Formatted,
    Lazy,
    List,
    Method,
    OneShot,
    Range,
    Record,
    Scalar,
    Unusable,
    Value,
    Vector,
    Width,
    describe,
    is_array,
    is_named_tuple,
    is_number,
    is_small,
)
from .writes import EVERYTHING

Variables = dict[str, Value]

# `break`, `continue` and `return` set these, since MLIR's structured ops have one exit each.
SKIPPING, LEAVING, RETURNED, RESULT = "$skipping", "$leaving", "$returned", "$result"
FLAGS = SKIPPING, LEAVING, RETURNED

PRESENT = "$has "
"""With the name of a variable that is first assigned in a loop, whether it has been by now."""

_TERMINATORS = {"scf.if": "scf.yield", "offload.view": "offload.yield"}

UNASSIGNED = Unusable(
    "is not assigned on every path to here; give it a value before the branch or the loop"
)
_FREED = Unusable(
    "may be an array that was made inside a loop or a branch, and ended with it; "
    "make the array before that statement, and assign to its elements, as in x[...] = x + y"
)
_NO_MEMORY = Unusable(
    "is an array that depends on the path taken, so it must have one dtype, and one constant shape "
    "of at most 16 elements; choose with np.where, or store each path's elements in one array"
)


@dataclass
class Path:
    """A region's ops, and the variables at its end."""

    block: Block
    variables: Variables


def may_be_absent(name: str, variables: Variables) -> bool:
    """Whether a flag tells the paths that have not assigned it."""
    return name == RESULT or PRESENT + name in variables


def children(value: Value) -> tuple[Value, ...] | None:
    if isinstance(value, Range):
        return value.start, value.stop, value.step
    if isinstance(value, Bordered):
        return value.array, value.rule, value.padding
    if isinstance(value, Vector | Record):
        return value.items
    return tuple(value) if isinstance(value, tuple | list) else None


def rebuild(like: Value, parts: list[Value]) -> Value:
    if isinstance(like, Vector | Record):
        return replace(like, items=tuple(parts))
    if is_named_tuple(like):
        return tuple.__new__(type(like), parts)
    if isinstance(like, tuple | list):
        return List(parts) if isinstance(like, List | list) else tuple(parts)
    return type(like)(*parts)


def _frame(value: Value) -> object:
    """What a value has besides its children."""
    if isinstance(value, Vector):
        return value.shape, value.element, value.roots, value.origin
    return (value.kind, value.names) if isinstance(value, Record) else None


def _is_hosts(x: Value) -> bool:
    """Whether it is an array that host code has made, or may write."""
    return isinstance(x, Array) and not x.roots and (x.writable or bool(x.owners))


def _roots(x: Array | Lazy) -> frozenset[Hashable]:
    """Any write of host code may change one of its arrays."""
    if _is_hosts(x if isinstance(x, Array) else getattr(x, "base", None)):
        return frozenset([EVERYTHING])
    return x.roots if isinstance(x, Array) else x.sources()


def _as_stored(x: Value, other: Value) -> Value:
    """The form of a copy of a constant, if the other path has an array of host code."""
    if not (_is_hosts(other) and getattr(x, "is_view", False) and not x.sources()):
        return x
    to = ArrayType(x.element, (None,) * len(x.shape))
    return Array("", to, x.label, False, x.shape, other.owners)


def _vector(x: Value) -> Vector | None:
    """The form that holds the elements of a small array."""
    if isinstance(x, Array):
        shape, to, roots = x.sizes or x.type.shape, x.type.element, _roots(x)
    elif isinstance(x, Lazy):
        shape, to, roots = x.shape, x.element, _roots(x)
    else:
        return None
    if None in shape or not is_small(shape) or 0 in shape:
        return None
    holes = (Scalar("", to),) * math.prod(shape)  # type: ignore[arg-type]
    return Vector(shape=shape, element=to, label=x.label, items=holes, roots=roots)


def same(x: Value, y: Value) -> bool:
    if x is y or type(x) is not type(y) or _frame(x) != _frame(y):
        return x is y
    if isinstance(x, Scalar | Array | str):
        return bool(x == y)
    if (first := children(x)) is not None and (second := children(y)) is not None:
        return len(first) == len(second) and all(map(same, first, second))
    return is_number(x) and mixed.cases_of(x) == mixed.cases_of(y)


def _unify_arrays(x: Array, y: Array) -> Value:
    if (x.type.element, x.type.rank, x.type.shared) != (y.type.element, y.type.rank, y.type.shared):
        return Unusable(
            "may be arrays of different dtypes or ranks; give them one type, or a name each"
        )
    if type(x) is not Array or type(y) is not Array:
        return Unusable("may be different outputs; choose the value to store instead")

    def common(p: tuple[int | None, ...], q: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return tuple(i if i == j else None for i, j in zip(p, q, strict=True))

    def shape(array: Array) -> tuple[int | None, ...]:
        """A size of 1 stays a constant, so that it is still broadcast."""
        pairs = zip(array.type.shape, array.sizes or array.type.shape, strict=True)
        return tuple(1 if size == 1 else known for known, size in pairs)

    to = replace(x.type, shape=common(shape(x), shape(y)))
    if x.type.strides is not None or y.type.strides is not None:
        strides = common(x.type.known_strides, y.type.known_strides)
        if (x.owners or y.owners) and not (x.roots or y.roots):  # Host code may pass on a copy.
            strides = common(strides, replace(to, strides=None).known_strides)
        to = replace(to, strides=strides)
    memory = x.owners | y.owners, x.roots | y.roots
    width = Width(x.width.size * (x.width.size == y.width.size), x.width.origins | y.width.origins)
    return Array("", to, x.label, x.writable and y.writable, None, *memory, width=width)


def unify(x: Value, y: Value) -> Value:
    """The form that holds both."""
    if isinstance(x, Unusable) or same(x, y):
        return x
    if isinstance(y, Unusable):
        return y
    if is_number(x) and is_number(y):
        return mixed.form_of(mixed.cases_of(x) + mixed.cases_of(y))
    x, y = _as_stored(x, y), _as_stored(y, x)
    if isinstance(x, Array) and isinstance(y, Array):
        return _unify_arrays(x, y)
    if isinstance(x, Fields) and isinstance(y, Fields) and not x.rank:
        return Unusable("may be different elements of a structured array; keep the index instead")
    if isinstance(x, Lazy) or isinstance(y, Lazy):
        p, q = _vector(x), _vector(y)
        if p and q and (p.shape, p.element) == (q.shape, q.element):
            return replace(p, roots=p.roots | q.roots)
        if is_array(x) and is_array(y):
            return _NO_MEMORY
    first, second = children(x), children(y)
    are_sequences = isinstance(x, tuple | list) and isinstance(y, tuple | list)
    alike = are_sequences or (type(x) is type(y) and _frame(x) == _frame(y))
    if first is None or second is None or not alike or len(first) != len(second):
        is_total = any(map(is_number, (x, y))) and any(map(is_array, (x, y)))
        advice = "start from an array, as in np.zeros(3), or " * is_total
        return Unusable(
            f"may be {describe(x)} or {describe(y)}; {advice}give each a name of its own"
        )
    forms = list(map(unify, first, second))
    like = x if type(x) is type(y) or isinstance(x, List | list) else y
    like = () if is_named_tuple(like) and type(x) is not type(y) else like
    return next((form for form in forms if isinstance(form, Unusable)), rebuild(like, forms))


def loosen(b: Builder, value: Value) -> Value:
    """The form of a variable that only one path has, and that the other will never read."""
    if type(value) is Array and not b.in_kernel:
        empty = ArrayType(value.type.element, value.type.shape)
        return _unify_arrays(value, replace(value, type=empty))
    if type(value) is Array or isinstance(value, Lazy):
        return _vector(value) or UNASSIGNED
    if (parts := children(value)) is not None:
        forms = [loosen(b, part) for part in parts]
        return UNASSIGNED if any(form is UNASSIGNED for form in forms) else rebuild(value, forms)
    if isinstance(
        value, Method | OneShot | Formatted | Closure | slice
    ):  # These may hold a path's values.
        return UNASSIGNED
    return mixed.form_of(mixed.cases_of(value)) if isinstance(value, Scalar) else value


def surviving(value: Value, block: Block) -> Value:
    if isinstance(value, Array):
        if block not in value.owners:
            return value
        # Nothing can write it any more.
        return (
            _vector(replace(value, roots=frozenset(), owners=frozenset(), writable=False)) or _FREED
        )
    parts = children(value) or ()
    kept = [surviving(part, block) for part in parts]
    if any(part is _FREED for part in kept):
        return _FREED
    return value if all(map(operator.is_, kept, parts)) else rebuild(value, kept)


def _is_hole(form: Value) -> bool:
    return isinstance(form, Scalar | Array) and not form.name


def _find_holes(b: Builder, form: Value, value: Value = None) -> Iterator[tuple[Value, Value]]:
    """Each hole, with the part of `value` that fills it, or None."""
    if _is_hole(form):
        yield form, value
    reads = isinstance(form, Vector) and _is_hole(form.items[0]) and value is not None
    given = b.target.elements(value) if reads else children(value)
    for at, child in enumerate(children(form) or ()):
        yield from _find_holes(b, child, given[at] if given else None)


def _fill(b: Builder, form: Value, values: Iterator[Value]) -> Value:
    if _is_hole(form):
        return next(values)
    if not any(_find_holes(b, form)):
        return form
    value = rebuild(form, [_fill(b, child, values) for child in children(form) or ()])
    return replace(value, moment=b.target.writes.now()) if isinstance(value, Vector) else value


def _has_array(form: Value) -> bool:
    if isinstance(form, Vector):
        return _is_hole(form.items[0])
    return _is_hole(form) if isinstance(form, Array) else any(map(_has_array, children(form) or ()))


class Holes:
    """The values that an op gives for the holes in some variables' forms."""

    def __init__(self, b: Builder, forms: Variables) -> None:
        self._b, self._forms = b, forms
        self._holes = [
            hole if isinstance(hole, Array) else mixed.placed(b, hole)
            for form in forms.values()
            for hole, _ in _find_holes(b, form)
        ]
        self.has_arrays = any(map(_has_array, forms.values()))
        self.types: list[str] = []
        for hole in self._holes:
            details = [] if isinstance(hole, Array) else mixed.detail_types(b, hole)
            self.types += [to.mlir for to in (hole.type, *details)]

    def operands(self, variables: Variables) -> list[str]:
        """What one path gives for the holes."""
        b, names = self._b, []
        values = (
            value
            for name, form in self._forms.items()
            for _, value in _find_holes(b, form, variables.get(name))
        )
        for hole, value in zip(self._holes, values, strict=True):
            if isinstance(hole, Array):
                if value is None:  # This path never reads it.
                    empty = [size or 0 for size in hole.type.shape]
                    value = b.target.allocate(tuple(empty), hole.type.element, None)
                names.append((value := retype(b, b.target.in_memory(value), hole.type)).name)
                b.target.passed[value.name] = value
            else:
                names += mixed.split(b, hole, hole.type.dtype.type(0) if value is None else value)
        return names

    def fill(self, names: list[str]) -> Variables:
        remaining = iter(names)
        values = (
            replace(hole, name=next(remaining))
            if isinstance(hole, Array)
            else mixed.named(self._b, hole, remaining)
            for hole in self._holes
        )
        return {name: _fill(self._b, form, values) for name, form in self._forms.items()}


def _meet(b: Builder, first: Path, second: Path) -> Holes:
    """For the variables that differ."""
    forms = {}
    for name, value in (first.variables | second.variables).items():
        if name in first.variables and name in second.variables:
            if first.variables[name] is not value:
                values = (surviving(path.variables[name], path.block) for path in (first, second))
                forms[name] = unify(*values)
        else:
            own, other = (first, second) if name in first.variables else (second, first)
            unread = may_be_absent(name, own.variables) or other.variables.get(SKIPPING) is True
            forms[name] = loosen(b, surviving(value, own.block)) if unread else UNASSIGNED
    return Holes(b, forms)


def _build(
    b: Builder, op: str, operands: Names, attribute: object, first: Path, second: Path, holes: Holes
) -> Variables:
    types = holes.types
    for path in (first, second):
        with b.inside(path.block):
            b.terminate(_TERMINATORS[op], holes.operands(path.variables), types)
    has_else = types or len(second.block.ops) > 1
    regions = [first.block, second.block] if has_else else [first.block]
    return first.variables | holes.fill(b.nest(op, operands, types, *regions, attribute=attribute))


def join(
    b: Builder, op: str, operands: Names, first: Path, second: Path, attribute: object = None
) -> Variables:
    """Builds an op that runs one of two paths, and returns the variables after it."""
    return _build(b, op, operands, attribute, first, second, _meet(b, first, second))


def branch(b: Builder, condition: Scalar, first: Path, second: Path) -> Variables:
    """Joins the paths of an `if`. Where both are harmless, both run and the results are chosen."""
    for path in (first, second):
        make_conditional(b, path.block)
    holes = _meet(b, first, second)
    if not (first.block.pure and second.block.pure) or holes.has_arrays:
        return _build(b, "scf.if", (condition.name,), None, first, second, holes)
    b.inline(first.block)
    b.inline(second.block)
    pairs = holes.operands(first.variables), holes.operands(second.variables)
    return first.variables | holes.fill(mixed.select_names(b, condition, *pairs, holes.types))
