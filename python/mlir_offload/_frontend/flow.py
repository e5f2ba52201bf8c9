"""Joins variables where paths meet, and builds the branches that give them.

A *form* is a value in which a scalar or an array without a name stands for one that differs from
path to path. Such a hole becomes a result of the branch, or an argument of the loop.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from . import mixed
from .arrays import retype
from .builder import Builder, Names
from .ir import Block
from .primitives import make_conditional
from .values import Array, Bordered, Lazy, List, Range, Scalar, Unusable, Value, describe, is_number

Variables = dict[str, Value]

# `break`, `continue` and `return` set these, since MLIR's structured ops have one exit each.
SKIPPING, LEAVING, RETURNED, RESULT = "$skipping", "$leaving", "$returned", "$result"
FLAGS = SKIPPING, LEAVING, RETURNED

_TERMINATORS = {"scf.if": "scf.yield", "offload.view": "offload.yield"}

UNASSIGNED = Unusable("is not assigned on every path to here")
_FREED = Unusable(
    "may be an array that was made inside a loop or a branch, and ended with it; "
    "make the array before that statement"
)
_NO_MEMORY = Unusable(
    "is an array that depends on the path taken, and has no memory of its own; choose with "
    "np.where, or store each path's elements in one array, as in `out[i, :] = ...`"
)


@dataclass
class Path:
    """A region's ops, and the variables at its end."""

    block: Block
    variables: Variables


def children(value: Value) -> tuple[Value, ...] | None:
    if isinstance(value, Range):
        return value.start, value.stop, value.step
    if isinstance(value, Bordered):
        return value.array, value.rule, value.padding
    return value if isinstance(value, tuple) else None


def rebuild(like: Value, parts: list[Value]) -> Value:
    if isinstance(like, tuple):
        return List(parts) if isinstance(like, List) else tuple(parts)
    return type(like)(*parts)


def same(x: Value, y: Value) -> bool:
    if x is y or type(x) is not type(y):
        return x is y
    if isinstance(x, Scalar | Array | str):
        return bool(x == y)
    if (first := children(x)) is not None and (second := children(y)) is not None:
        return len(first) == len(second) and all(map(same, first, second))
    return is_number(x) and mixed.cases_of(x) == mixed.cases_of(y)


def _unify_arrays(x: Array, y: Array) -> Value:
    if (x.type.element, x.type.rank, x.type.shared) != (y.type.element, y.type.rank, y.type.shared):
        return Unusable("may be arrays of different dtypes or ranks")
    if type(x) is not Array or type(y) is not Array:
        return Unusable("may be different outputs; choose the value to store instead")

    def common(p: tuple[int | None, ...], q: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return tuple(i if i == j else None for i, j in zip(p, q, strict=True))

    to = replace(x.type, shape=common(x.type.shape, y.type.shape))
    if x.type.strides is not None or y.type.strides is not None:
        to = replace(to, strides=common(x.type.known_strides, y.type.known_strides))
    memory = x.owners | y.owners, x.roots | y.roots
    return Array("", to, x.label, x.writable and y.writable, None, *memory)


def unify(x: Value, y: Value) -> Value:
    """The form that holds both."""
    if isinstance(x, Unusable) or same(x, y):
        return x
    if isinstance(y, Unusable):
        return y
    if is_number(x) and is_number(y):
        return mixed.form_of(mixed.cases_of(x) + mixed.cases_of(y))
    if isinstance(x, Array) and isinstance(y, Array):
        return _unify_arrays(x, y)
    if isinstance(x, Lazy) or isinstance(y, Lazy):
        return _NO_MEMORY
    first, second = children(x), children(y)
    alike = type(x) is type(y) or (isinstance(x, tuple) and isinstance(y, tuple))
    if first is None or second is None or not alike or len(first) != len(second):
        return Unusable(f"may be {describe(x)} or {describe(y)}")
    forms = list(map(unify, first, second))
    like = y if isinstance(y, List) else x
    return next((form for form in forms if isinstance(form, Unusable)), rebuild(like, forms))


def loosen(value: Value) -> Value:
    """The form of a variable that only one path has, and that the other will never read."""
    if type(value) is Array or isinstance(value, Lazy):
        return UNASSIGNED
    if (parts := children(value)) is not None:
        forms = [loosen(part) for part in parts]
        return UNASSIGNED if any(form is UNASSIGNED for form in forms) else rebuild(value, forms)
    return mixed.form_of(mixed.cases_of(value)) if isinstance(value, Scalar) else value


def surviving(value: Value, block: Block) -> Value:
    if isinstance(value, Array):
        return _FREED if block in value.owners else value
    freed = any(surviving(child, block) is _FREED for child in children(value) or ())
    return _FREED if freed else value


def _is_hole(form: Value) -> bool:
    return isinstance(form, Scalar | Array) and not form.name


def _find_holes(form: Value, value: Value = None) -> Iterator[tuple[Value, Value]]:
    """Each hole, with the part of `value` that fills it, or None."""
    if _is_hole(form):
        yield form, value
    for at, child in enumerate(children(form) or ()):
        yield from _find_holes(child, given[at] if (given := children(value)) else None)


def _fill(form: Value, values: Iterator[Value]) -> Value:
    if _is_hole(form):
        return next(values)
    if any(_find_holes(form)):
        return rebuild(form, [_fill(child, values) for child in children(form) or ()])
    return form


class Holes:
    """The values that an op gives for the holes in some variables' forms."""

    def __init__(self, b: Builder, forms: Variables) -> None:
        self._b, self._forms = b, forms
        self._holes = [
            hole if isinstance(hole, Array) else mixed.placed(b, hole)
            for form in forms.values()
            for hole, _ in _find_holes(form)
        ]
        self.has_arrays = any(isinstance(hole, Array) for hole in self._holes)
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
            for _, value in _find_holes(form, variables.get(name))
        )
        for hole, value in zip(self._holes, values, strict=True):
            if isinstance(hole, Array):
                names.append(retype(b, value, hole.type).name)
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
        return {name: _fill(form, values) for name, form in self._forms.items()}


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
            unread = name == RESULT or other.variables.get(SKIPPING) is True
            forms[name] = loosen(surviving(value, own.block)) if unread else UNASSIGNED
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
