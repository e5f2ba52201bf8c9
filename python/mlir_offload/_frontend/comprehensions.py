"""Generator expressions and list comprehensions, which are unrolled or become folds."""

import ast
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial, reduce
from typing import Protocol

import numpy as np

from . import (
    array_functions,
    arrays,
    folds,
    functions,
    lazy,
    limits,
    operators,
    ranges,
    scalars,
    subscripts,
)
from .builder import Builder, Refusal
from .ir import Block
from .scalars import compare, convert, is_constant
from .target import Target
from .values import (
    BOOL,
    FLOAT32,
    INT,
    MAX_UNROLLED,
    OneShot,
    Range,
    Scalar,
    ScalarType,
    Value,
    Walk,
    describe,
    is_array,
    types_of,
)

_FOLDS: dict[Value, str] = {
    sum: "add",
    math.prod: "multiply",
    min: "fmin",
    max: "fmax",
    any: "bitwise_or",
    all: "bitwise_and",
}
_EFFECTS = "memref.store", "memref.atomic_rmw", "memref.generic_atomic_rmw", "gpu.printf"


def _has_effects(block: Block) -> bool:
    """A helper's own arrays do not count."""
    own = {op.results[0] for op in block.walk() if op.name == "memref.alloca"}
    return any(op.name in _EFFECTS and not own.intersection(op.operands) for op in block.walk())


def _widened(b: Builder, term: Value) -> Value:
    """A product of two float16 is exact in float32, and matrix units do not round it either."""
    op = b.definitions.get(term.name) if type(term) is Scalar else None
    if not op or op.name != "arith.mulf" or term.type.dtype != np.float16:
        return term
    x, y = (convert(b, Scalar(name, term.type), FLOAT32) for name in op.operands)
    return operators.binary(b, ast.Mult, x, y)


class Scope(Protocol):
    target: Target

    def evaluate(self, node: ast.expr) -> Value: ...
    def condition(self, node: ast.expr) -> Value: ...
    def binding(self, place: ast.expr, value: Value) -> AbstractContextManager[None]: ...
    def choose(
        self, condition: Value, first: Callable[[], Value], second: Callable[[], Value]
    ) -> Value: ...


def _opened(space: Value) -> Value:
    return space.take() if type(space) is OneShot else space


def is_fold(function: Value) -> bool:
    return any(function is known for known in _FOLDS)


def over(node: ast.expr) -> ast.GeneratorExp:
    """`(item for item in node)`."""
    item = ast.copy_location(ast.Name("$item"), node)
    return ast.GeneratorExp(item, [ast.comprehension(item, node, [], 0)])


class Comprehension:
    def __init__(
        self, scope: Scope, node: ast.GeneratorExp | ast.ListComp, first: Value = None
    ) -> None:
        self._scope, self._t, self._b = scope, scope.target, scope.target.b
        self._element, self._clauses = node.elt, node.generators
        first = scope.evaluate(node.generators[0].iter) if first is None else first
        self._first = _opened(first)

    def _space(self, level: int, most: float) -> tuple[Value, Callable[[Value], Value]]:
        """A tuple of at most `most` items, or else a length; and what gives an item from those."""
        t, b = self._t, self._b
        space = _opened(self._scope.evaluate(self._clauses[level].iter)) if level else self._first
        space = Range(space.start, space.stop, space.step) if isinstance(space, range) else space
        item: Callable[[Value], Value]
        if isinstance(space, Range):
            length, item = ranges.length(b, space), partial(ranges.item, b, space)
        elif isinstance(space, Walk):
            length, item = space.length, space.item
        elif is_array(space):
            space = lazy.of(t, space) if b.in_kernel else subscripts.indexable(t, space)
            length, item = functions.length_of(t, space), partial(subscripts.load, t, space)
        else:
            return functions.items(space), lambda x: x
        arrays.prefer_constants(b, [length])
        if is_constant(length) and length <= most:
            return functions.items(range(length)), item
        return length, item

    def items(self, level: int = 0, most: float = math.inf) -> list[Value] | None:
        """None unless they are as many on every run."""
        if level == len(self._clauses):
            return [self._t.kept(self._scope.evaluate(self._element))]
        clause, (space, item), found = self._clauses[level], self._space(level, most), list[Value]()
        if not isinstance(space, tuple):
            return None
        limits.spend(self._b, len(space))
        for each in space:
            with self._scope.binding(clause.target, item(each)):
                for test in clause.ifs:
                    if not is_constant(taken := self._scope.condition(test)):
                        return None
                    if not taken:
                        break
                else:
                    if (more := self.items(level + 1, most)) is None:
                        return None
                    found += more
        return found

    def unrolled(self) -> list[Value]:
        if (found := self.items()) is None:
            raise Refusal(
                "the number of these items must be a constant; otherwise give a generator "
                "straight to sum, min, max, any or all, or write the loop"
            )
        return found

    def _fold(self, how: str, to: ScalarType, term: Callable[[], Value], level: int = 0) -> Value:
        t, b = self._t, self._b
        if level == len(self._clauses):
            return convert(b, term(), to)
        clause, (space, item) = self._clauses[level], self._space(level, MAX_UNROLLED)
        neutral = folds.identity(how, to)

        def filtered(tests: Sequence[ast.expr]) -> Value:
            if not tests:
                return self._fold(how, to, term, level + 1)
            taken = self._scope.condition(tests[0])
            return self._scope.choose(taken, lambda: filtered(tests[1:]), lambda: neutral)

        def element(at: lazy.At) -> Value:
            with self._scope.binding(clause.target, item(at[0])):
                return filtered(clause.ifs)

        if isinstance(space, tuple):
            terms = (element([each]) for each in space)
            return reduce(partial(functions.translation(getattr(np, how)), t), terms, neutral)
        return t.fold(how, lazy.computed(t, [space], to, element, (), None))

    def _types(self) -> list[ScalarType]:
        """Those that the terms may have. No code is kept."""
        found: list[ScalarType] = []

        def term() -> Value:
            functions.check_term(value := self._scope.evaluate(self._element))
            found.extend(types_of(value))
            return False

        with self._b.inside(Block()) as block:
            self._fold("bitwise_or", scalars.NUMPY_BOOL, term)
        if _has_effects(block):
            raise Refusal(
                "this generator writes or prints, and its items may be computed in any order; "
                "write a for loop"
            )
        return found or [INT]

    def call(self, function: Value, *args: Value, **keywords: Value) -> Value:
        """One of the functions for which `is_fold`."""
        t, b, how = self._t, self._b, _FOLDS[function]
        with b.inside(Block()) as block:
            terms = self.items(most=MAX_UNROLLED)
        if terms is not None and not _has_effects(block) and "default" not in keywords:
            translation = array_functions.find(function, ()) or functions.translation(function)
            return translation(t, tuple(self.unrolled()), *args, **keywords)
        extra = {"add": "start", "multiply": "start"}.get(how, "default" * (how[0] == "f"))
        given = [*args, *keywords.values()]
        if len(given) > 1 or keywords.keys() - {extra} or (args and function is not sum):
            raise Refusal(f"{describe(function)} cannot take these arguments beside a generator")
        to = scalars.promote(*self._types())
        if function in (any, all):
            test = partial(self._scope.condition, self._element)
            return convert(b, self._fold(how, scalars.NUMPY_BOOL, test), BOOL)
        if to.kind == "b" and extra == "start":
            to = INT if to.weak else scalars.INT64
        term = partial(self._scope.evaluate, self._element)
        if how == "add" and to.dtype == np.float16:
            result = convert(b, self._fold(how, FLOAT32, lambda: _widened(b, term())), to)
        else:
            result = convert(b, self._fold(how, ScalarType(to.dtype), term), to)
        if extra == "start":
            op = ast.Add if how == "add" else ast.Mult
            return operators.binary(b, op, given[0], result) if given else result
        if given:
            return self._scope.choose(self._has_items(), lambda: result, lambda: given[0])
        t.demand(self._has_items(), f"{function.__name__}() is given no items; add `default=...`")
        return result

    def _has_items(self) -> Value:
        if len(self._clauses) > 1 or self._clauses[0].ifs:
            return scalars.truth(
                self._b, self._fold("bitwise_or", scalars.NUMPY_BOOL, lambda: True)
            )
        space, _ = self._space(0, 0)
        return bool(space) if isinstance(space, tuple) else compare(self._b, "gt", space, 0)
