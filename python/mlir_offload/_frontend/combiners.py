"""The functions by which reductions and scans combine values, as `func.func`s."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from .._language import Combine
from . import folds, functions, lazy, scalars
from .builder import Builder, Refusal
from .ir import Argument, Op, prune
from .plan import Plan, settle
from .primitives import signless
from .source import Source
from .statements import Function
from .syntax import literal
from .target import Target
from .values import Array, Bordered, Lazy, Scalar, ScalarType, Value, describe, is_number


class _Pure(Target):
    """Code that works on its arguments alone."""

    def _refuse(self, *args: Any, **keywords: Any) -> NoReturn:
        raise Refusal(
            "a combiner can only compute with its two arguments, and has no arrays; "
            "give each value an array of its own, in a tuple"
        )

    store = allocate = launch = each = assign = _refuse

    def load(self, array: Array | Bordered, index: Value) -> Value:
        self._refuse()

    def intrinsic(self, function: Value) -> None:
        if function is print:
            raise Refusal("a combiner cannot print, since it runs any number of times")

    def elements(self, array: Value) -> list[Value]:
        return lazy.elements(self, array)

    def fold(self, how: str, terms: Lazy) -> Value:
        return folds.fold(self, how, terms)


def identities(combine: Combine, count: int) -> tuple[Value, ...]:
    """One for each of the arrays."""
    found = combine.identity if isinstance(combine.identity, tuple) else (combine.identity,)
    if len(found) != count or not all(map(is_number, found)):
        raise Refusal(
            f"the identity of this Combine must be {count} number{'s' * (count > 1)}, one for "
            f"each array, not {combine.identity!r}"
        )
    return found


def of_ufunc(ufunc: Any, to: ScalarType) -> Combine:
    return Combine(ufunc, folds.identity(ufunc.__name__, to), commutative=True)


def attribute(combine: Combine, symbol: str, identity: Value, to: ScalarType) -> str:
    number = scalars.fold(to.dtype.type, identity)
    order = ", commutative" * bool(combine.commutative)
    return f"offload.combine<@{symbol}, identity = {literal(signless(number), to.mlir)}{order}>"


def _apply(t: Target, function: Callable[..., Any], first: Value, second: Value) -> Value:
    if translation := functions.find(function):
        result = translation(t, first, second)
        t.b.plan.finish()
        return result
    if not hasattr(function, "__code__"):
        raise Refusal(f"{describe(function)} cannot be a combiner; write one with def or lambda")
    source = Source(function)  # type: ignore[arg-type]
    t.b.assumptions.read_function(source.function)
    return Function(t, source).call(first, second)


def define(
    outer: Builder, combine: Combine, symbol: str, types: Sequence[ScalarType], order: Sequence[int]
) -> Op:
    """The function. Its k-th value is item `order[k]` of those that have these types."""
    is_tuple, site = isinstance(combine.identity, tuple), outer.location

    def attempt(plan: Plan) -> Op:
        b = Builder(site, in_kernel=True, plan=plan)
        b.assumptions, b.arithmetic = outer.assumptions, outer.arithmetic
        sides = [tuple(Scalar(b.fresh(), to) for to in types) for _ in range(2)]
        b.top.arguments = [Argument(x[k].name, x[k].type.mlir) for x in sides for k in order]
        try:
            result = _apply(_Pure(b), combine.function, *(x if is_tuple else x[0] for x in sides))
            results = result if is_tuple and isinstance(result, tuple) else (result,)
            if len(results) != len(types) or not all(map(is_number, results)):
                wanted = f"a tuple of {len(types)} numbers" if is_tuple else "a number"
                raise Refusal(f"the combiner must give {wanted}, not {describe(result)}")
            names = [scalars.convert(b, results[k], types[k]).name for k in order]
            prune(b.top, set(names))
            if check := next((op for op in b.top.walk() if op.name == "offload.require"), None):
                b.location = check.location
                raise Refusal(f"a combiner cannot fail, but this may: {check.attribute}")
        except Refusal:
            outer.location = site if b.location == site else b.location.under(site)
            raise
        held = [types[k].mlir for k in order]
        b.terminate("return", names, held)
        return Op("func.func", (), held, (symbol, False), site, regions=[b.top])

    return settle(attempt)
