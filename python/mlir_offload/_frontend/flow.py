"""Joins variables where paths meet, and builds branches and loops that carry them.

A *form* is a value in which a scalar or an array without a name stands for one that differs from
path to path. Such a hole becomes a result of the branch, or an argument of the loop.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from .arrays import retype
from .ir import Block, Builder, listed
from .scalars import convert, promote
from .values import (
    Array,
    Bordered,
    Narrowing,
    Range,
    Scalar,
    Unusable,
    Value,
    describe,
    is_number,
    type_of,
)

Variables = dict[str, Value]

# `break`, `continue` and `return` set these, since MLIR's structured ops have one exit each.
SKIPPING, LEAVING, RETURNED, RESULT = "$skipping", "$leaving", "$returned", "$result"
FLAGS = SKIPPING, LEAVING, RETURNED

_UNASSIGNED = Unusable("is not assigned on every path to here")
_FREED = Unusable(
    "may be an array that was made inside a loop or a branch, and ended with it; "
    "make the array before that statement"
)


@dataclass
class Path:
    """A region's ops, and the variables at its end."""

    block: Block
    variables: Variables


def _children(value: Value) -> tuple[Value, ...] | None:
    if isinstance(value, Range):
        return value.start, value.stop, value.step
    if isinstance(value, Bordered):
        return value.array, value.rule, value.padding
    return value if isinstance(value, tuple) else None


def _rebuild(like: Value, children: list[Value]) -> Value:
    return tuple(children) if isinstance(like, tuple) else type(like)(*children)


def _same(x: Value, y: Value) -> bool:
    if x is y or type(x) is not type(y):
        return x is y
    if isinstance(x, Scalar | Array | str):
        return bool(x == y)
    if (first := _children(x)) is not None and (second := _children(y)) is not None:
        return len(first) == len(second) and all(map(_same, first, second))
    # This tells 0.0 from -0.0, and finds a NaN equal to itself.
    return is_number(x) and repr(x) == repr(y)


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
    return Array("", to, x.label, x.writable and y.writable, None, x.owners | y.owners)


def _unify(x: Value, y: Value) -> Value:
    """The form that holds both."""
    if isinstance(x, Unusable) or _same(x, y):
        return x
    if isinstance(y, Unusable):
        return y
    if is_number(x) and is_number(y):
        return Scalar("", promote(type_of(x), type_of(y)))
    if isinstance(x, Array) and isinstance(y, Array):
        return _unify_arrays(x, y)
    first, second = _children(x), _children(y)
    if first is None or second is None or type(x) is not type(y) or len(first) != len(second):
        return Unusable(f"may be {describe(x)} or {describe(y)}")
    forms = list(map(_unify, first, second))
    return next((form for form in forms if isinstance(form, Unusable)), _rebuild(x, forms))


def _loosen(value: Value) -> Value:
    """The form of a variable that only one path has, and that the other will never read."""
    if isinstance(value, Array) and type(value) is Array:
        return _UNASSIGNED
    if (children := _children(value)) is not None:
        forms = [_loosen(child) for child in children]
        return _UNASSIGNED if any(form is _UNASSIGNED for form in forms) else _rebuild(value, forms)
    return Scalar("", value.type) if isinstance(value, Scalar) else value


def _surviving(value: Value, block: Block) -> Value:
    if isinstance(value, Array):
        return _FREED if block in value.owners else value
    freed = any(_surviving(child, block) is _FREED for child in _children(value) or ())
    return _FREED if freed else value


def _holes(form: Value, value: Value = None) -> Iterator[tuple[Value, Value]]:
    """Each hole, with the part of `value` that fills it, or None."""
    if isinstance(form, Scalar | Array) and not form.name:
        yield form, value
    for at, child in enumerate(_children(form) or ()):
        yield from _holes(child, given[at] if (given := _children(value)) else None)


def _fill(form: Value, names: Iterator[str]) -> Value:
    if isinstance(form, Scalar | Array) and not form.name:
        return replace(form, name=next(names))
    if any(_holes(form)):
        return _rebuild(form, [_fill(child, names) for child in _children(form) or ()])
    return form


def _fill_all(forms: Variables, names: list[str]) -> Variables:
    remaining = iter(names)
    return {name: _fill(form, remaining) for name, form in forms.items()}


def _types(forms: Variables) -> list[str]:
    return [hole.type.mlir for form in forms.values() for hole, _ in _holes(form)]


def _operands(b: Builder, forms: Variables, variables: Variables) -> list[str]:
    return [
        retype(b, value, hole.type).name
        if isinstance(hole, Array)
        else convert(b, 0 if value is None else value, hole.type).name
        for name, form in forms.items()
        for hole, value in _holes(form, variables.get(name))
    ]


def _meet(first: Path, second: Path) -> Variables:
    forms = {}
    for name in first.variables | second.variables:
        having = [path for path in (first, second) if name in path.variables]
        values = [_surviving(path.variables[name], path.block) for path in having]
        if len(values) == 2:
            forms[name] = _unify(*values)
        else:
            other = second if having[0] is first else first
            unread = name == RESULT or other.variables.get(SKIPPING) is True
            forms[name] = _loosen(values[0]) if unread else _UNASSIGNED
    return forms


def join(b: Builder, header: str, terminator: str, first: Path, second: Path) -> Variables:
    """Builds an op that runs one of two paths, and returns the variables after it."""
    forms = _meet(first, second)
    types = _types(forms)
    for path in (first, second):
        with b.inside(path.block):
            b.terminate(terminator, _operands(b, forms, path.variables), types)
    parts: list[str | Block] = [header + (f" -> ({listed(types)})" if types else ""), first.block]
    if types or len(second.block.lines) > 1:
        parts += [" else", second.block]
    return _fill_all(forms, b.regions(len(types), *parts))


def forget_narrowings(block: Block) -> None:
    """The launch cannot check a conversion that a condition may rule out."""
    block.notes = [note for note in block.notes if not isinstance(note, Narrowing)]


def branch(b: Builder, condition: Scalar, first: Path, second: Path) -> Variables:
    """Joins the paths of an `if`. Where both are harmless, both run and the results are chosen."""
    for path in (first, second):
        forget_narrowings(path.block)
    forms = _meet(first, second)
    types = _types(forms)
    if not (first.block.pure and second.block.pure) or any("memref" in each for each in types):
        return join(b, f"scf.if {condition.name}", "scf.yield", first, second)
    b.inline(first.block)
    b.inline(second.block)
    pairs = _operands(b, forms, first.variables), _operands(b, forms, second.variables)
    names = [
        b.pure(f"arith.select {condition.name}, {x}, {y} : {to}")
        for x, y, to in zip(*pairs, types, strict=True)
    ]
    return _fill_all(forms, names)


class Loop:
    """Builds a loop's body again until the types of the variables that it carries settle."""

    def __init__(
        self, b: Builder, before: Variables, assigned: set[str], body: Callable[[Variables], Path]
    ) -> None:
        self._b, self._before = b, before
        forms = {
            name: Scalar("", type_of(value)) if name in assigned and is_number(value) else value
            for name, value in before.items()
        }
        while True:
            self._arguments = [b.fresh() for _ in _types(forms)]
            self._body = body(_fill_all(forms, self._arguments))
            after, block = self._body.variables, self._body.block
            settled = {
                name: _unify(form, _surviving(after[name], block)) if name in after else form
                for name, form in forms.items()
            }
            if RESULT in after and RESULT not in forms:
                settled[RESULT] = _loosen(_surviving(after[RESULT], block))
            if settled.keys() == forms.keys() and all(_same(settled[n], forms[n]) for n in forms):
                break
            forms = settled
        self._forms, self._types = forms, _types(forms)
        with b.inside(block):
            b.terminate("scf.yield", _operands(b, forms, after), self._types)

    def _bindings(self, arguments: list[str]) -> str:
        first = _operands(self._b, self._forms, self._before)
        return listed([f"{name} = {value}" for name, value in zip(arguments, first, strict=True)])

    def _after(self, results: list[str]) -> Variables:
        inner = Unusable("is first assigned inside a loop; give it a value before the loop")
        return dict.fromkeys(self._body.variables, inner) | _fill_all(self._forms, results)

    def as_for(self, header: str) -> Variables:
        if self._types:
            header += f" iter_args({self._bindings(self._arguments)}) -> ({listed(self._types)})"
        return self._after(self._b.regions(len(self._types), header, self._body.block))

    def as_while(self, test: Callable[[Variables], Scalar]) -> Variables:
        b, types = self._b, self._types
        tested = [b.fresh() for _ in types]
        with b.inside(Block()) as head:
            b.terminate(
                f"scf.condition({test(_fill_all(self._forms, tested)).name})", tested, types
            )
        header = f"scf.while ({self._bindings(tested)}) : ({listed(types)}) -> ({listed(types)})"
        typed = [f"{name}: {to}" for name, to in zip(self._arguments, types, strict=True)]
        self._body.block.lines.insert(0, f"^body({listed(typed)}):")
        return self._after(b.regions(len(types), header, head, " do", self._body.block))
