"""Numbers whose type depends on the path taken, such as `total` after `total = 0` and a loop.

Such a number has several *cases*. One register holds whichever it is, converted to a common type,
and most operations need nothing more: `total + x[k]` converts a 0 to float32 anyway. Where the
cases would give different results, a tag says which it is and each is computed on its own. Tags
are made only for the numbers that turn out to need them; see `plan`.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from . import primitives
from .builder import Builder
from .primitives import both, compare, either, emit, fold, is_constant, promote, select
from .values import (
    DERIVED,
    FLOAT,
    INT,
    INT32,
    UINT64,
    Case,
    Mixed,
    Scalar,
    ScalarType,
    Value,
    limits_of,
    type_of,
)

_MAX_CONSTANTS = 6
"""A type with more constants than this counts as any value, so that a loop's cases settle."""

# A tag's low bits give the type, and the others the constant, if it is one.
_TYPES = [ScalarType(np.dtype(code)) for code in "?bBhHiIlLefdFD"]
_TYPES += [type_of(number) for number in (True, 1, 1.0, 1j)] + DERIVED
_TYPE_MASK = 31


def rank(to: ScalarType) -> int:
    return {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}[to.kind]


def cases_of(value: Value) -> tuple[Case, ...]:
    if isinstance(value, Mixed):
        return value.cases
    if isinstance(value, Scalar):
        return (Case(value.type),)
    to = type_of(value)
    shown = to.dtype.type(value) if to.derived and to.kind in "fc" else value
    is_int = isinstance(value, int) and to.kind != "b"
    return (Case(to, hex(value) if is_int else repr(shown), value),)


def is_kept(case: Case, to: ScalarType) -> bool:
    """Whether converting to a type leaves the value as it is."""
    if rank(case.type) > rank(to):
        return False
    if case.type.kind in "biu":
        low, high = (int(case.constant),) * 2 if case.text else limits_of(case.type)
        if to.kind in "biu":
            least, greatest = limits_of(to)
            return least <= low and high <= greatest
        return bool(max(-low, high) <= 2 ** (np.finfo(to.dtype).nmant + 1))
    if not case.text:
        return bool(np.can_cast(case.type.dtype, to.dtype))
    return repr(complex(fold(to.dtype.type, case.constant))) == repr(complex(case.constant))


def _register_type(cases: Sequence[Case]) -> ScalarType:
    """Constants have little say, since the tag alone can give them back."""
    types = [case.type for case in cases]
    to = promote(*([case.type for case in cases if not case.text] or types))
    to = promote(to, *(each for each in types if rank(each) > rank(to)))
    if max(map(rank, types)) == 1 and (rank(to) > 1 or not all(is_kept(c, to) for c in cases)):
        return UINT64 if any(c.type == UINT64 and not is_kept(c, INT) for c in cases) else INT
    return to


def form_of(cases: Iterable[Case], register: ScalarType | None = None) -> Scalar:
    """A number without a name that can be any of the cases."""
    groups: dict[ScalarType, dict[Case, None]] = {}
    for case in cases:
        groups.setdefault(case.type, {})[case] = None
    kept: list[Case] = []
    for to in sorted(groups, key=_TYPES.index):
        # A choice among ints is most often an index, which is simplest as a plain one.
        most = 1 if len(groups) == 1 and to != FLOAT else _MAX_CONSTANTS
        is_open = to.kind == "b" or Case(to) in groups[to] or len(groups[to]) > most
        kept += [Case(to)] if is_open else sorted(groups[to], key=lambda case: case.text)
    if len(kept) == 1 and not kept[0].text and register in (None, kept[0].type):
        return Scalar("", kept[0].type)
    return Mixed("", register or _register_type(kept), tuple(kept))


def register_of(value: Value) -> Value:
    return Scalar(value.name, value.type) if isinstance(value, Mixed) else value


def placed(b: Builder, form: Scalar) -> Scalar:
    """Gives a form the site that decides whether it has a tag."""
    return replace(form, site=b.plan.new_site()) if isinstance(form, Mixed) else form


def altered(form: Scalar) -> list[ScalarType]:
    """The types whose values the register may change, and that are not constants."""
    return [case.type for case in cases_of(form) if not case.text and not is_kept(case, form.type)]


def detail_types(b: Builder, form: Scalar) -> list[ScalarType]:
    if isinstance(form, Mixed) and b.plan.is_tagged(form.site):
        return [INT32, *altered(form)]
    return []


def named(b: Builder, form: Scalar, names: Iterator[str]) -> Scalar:
    """Takes the names of a placed form's register and details."""
    if not isinstance(form, Mixed):
        return Scalar(next(names), form.type)
    name = next(names)
    return replace(form, name=name, details=tuple(next(names) for _ in detail_types(b, form)))


def _detail(b: Builder, value: Mixed, at: int, to: ScalarType) -> Scalar:
    """If there is none, this attempt will be thrown away, so any name will do."""
    b.plan.need_tag(value.site)
    return Scalar(value.details[at] if value.details else "%0", to)


def code_of(b: Builder, case: Case) -> np.int32:
    constant = b.plan.code(case) if case.text else 0
    return np.int32(constant * (_TYPE_MASK + 1) + _TYPES.index(case.type))


def is_case(b: Builder, value: Value, case: Case) -> Value:
    """Whether a number is one of its constants, or else whether it has one of its types."""
    if not isinstance(value, Mixed) or all(
        each == case or Case(each.type) == case for each in value.cases
    ):
        return True
    tag = _detail(b, value, 0, INT32)
    if not case.text:
        tag = emit(b, "arith.andi", INT32, tag, _TYPE_MASK)
    return compare(b, "eq", tag, code_of(b, case))


def are_cases(b: Builder, values: Sequence[Value], choices: Iterable[Sequence[Case]]) -> Value:
    """Whether the numbers are as in any of the choices."""
    tests = (
        both(b, *(is_case(b, value, case) for value, case in zip(values, choice, strict=True)))
        for choice in choices
    )
    return reduce(lambda x, y: either(b, x, y), tests, False)


def as_type(b: Builder, value: Value, to: ScalarType) -> Value:
    """A number if it has the type `to`, and anything of that type if it has not."""
    cases = [case for case in cases_of(value) if case.type == to]
    if not cases:
        return primitives.constant(b, 0, to)
    if not isinstance(value, Mixed):
        return value
    if len(cases) == 1 and cases[0].text:
        return cases[0].constant
    if all(is_kept(case, value.type) for case in cases):
        register = register_of(value)
        if value.type.kind == "c" and to.kind != "c":
            register = primitives.parts(b, register)[0]
        return primitives.convert(b, register, to)
    if not cases[0].text:
        return _detail(b, value, 1 + altered(value).index(to), to)
    result = cases[0].constant
    for case in cases[1:]:
        result = select(b, is_case(b, value, case), case.constant, result)
    return primitives.convert(b, result, to) if to.derived else result


def is_faithful(case: Case, register: ScalarType, to: ScalarType) -> bool:
    """Whether converting the register to a type is the same as converting the case."""
    if register.dtype == to.dtype and to.kind in "fc":
        return True
    # An integer wraps where a float would not.
    return is_kept(case, register) and not (rank(register) > rank(to) == 1 >= rank(case.type))


def _wrap(b: Builder, value: Value, to: ScalarType) -> Scalar:
    """Converts a constant as it would be converted if it were not known."""
    if is_constant(value) and to.kind in "iu" and not is_kept(cases_of(value)[0], to):
        value = primitives.constant(b, value, type_of(value))
    return primitives.convert(b, value, to)


def convert(b: Builder, value: Value, to: ScalarType) -> Scalar:
    """Converts whichever case a number is. No constant is refused, as it may not be the one."""
    if not isinstance(value, Mixed):
        return _wrap(b, value, to)
    others = [case for case in value.cases if not is_faithful(case, value.type, to)]
    result = None
    if len(others) < len(value.cases):
        result = primitives.convert(b, register_of(value), to)
    for case in others:
        own = _wrap(b, case.constant if case.text else as_type(b, value, case.type), to)
        result = select(b, is_case(b, value, case), own, result) if result else own
    assert result
    return result


def _details_of(b: Builder, form: Scalar, value: Value) -> list[str]:
    if isinstance(form, Mixed) and isinstance(value, Mixed):
        b.plan.derive(form.site, value.site)
    if not (types := detail_types(b, form)):
        return []
    if len(cases := cases_of(value)) > 1:
        tag: Value = _detail(b, value, 0, INT32)
    else:
        tag = code_of(b, cases[0])
    details = tag, *(as_type(b, value, to) for to in types[1:])
    return [primitives.convert(b, x, to).name for x, to in zip(details, types, strict=True)]


def split(b: Builder, form: Scalar, value: Value) -> list[str]:
    """The register and details with which a number fills a placed form."""
    return [convert(b, value, form.type).name, *_details_of(b, form, value)]


def select_names(
    b: Builder, condition: Scalar, x: Sequence[str], y: Sequence[str], types: Sequence[str]
) -> list[str]:
    return [
        b.pure("arith.select", (condition.name, p, q), (to,))
        for p, q, to in zip(x, y, types, strict=True)
    ]


def choose(b: Builder, condition: Value, x: Value, y: Value, register: Value = None) -> Value:
    """`x if condition else y`. `register` is that already converted, if there is a better way."""
    if is_constant(condition):
        return x if condition else y
    form = placed(b, form_of(cases_of(x) + cases_of(y), register and register.type))
    if not register:
        register = select(b, condition, convert(b, x, form.type), convert(b, y, form.type))
    if not isinstance(form, Mixed):
        return convert(b, register, form.type) if form.type.derived else register
    types = [to.mlir for to in detail_types(b, form)]
    details = select_names(b, condition, _details_of(b, form, x), _details_of(b, form, y), types)
    return named(b, form, iter([register.name, *details]))


def recognised(
    b: Builder, register: Scalar, cases: Sequence[Case], test: Callable[[int], Value]
) -> Scalar:
    """A register that holds one of the cases. `test` says whether it is the case at a position."""
    form = placed(b, form_of(cases, register.type))
    names = [register.name]
    if types := detail_types(b, form):
        assert len(types) == 1, "the register holds every case that is not a constant"
        tag: Value = code_of(b, cases[0])
        for at in range(1, len(cases)):
            if cases[at] != cases[0]:
                tag = select(b, test(at), code_of(b, cases[at]), tag)
        names.append(primitives.convert(b, tag, INT32).name)
    return named(b, form, iter(names))


def zero_product(b: Builder, product: Scalar) -> Scalar:
    """Says of a Python float that it is zero times something, which any float type can hold."""

    def test(at: int) -> Value:
        if at == 2:
            return compare(b, "ne", product, product)
        return compare(b, "lt", emit(b, "arith.divf", FLOAT, 1.0, product), 0.0)

    return recognised(b, product, [cases_of(x)[0] for x in (0.0, -0.0, math.nan)], test)
