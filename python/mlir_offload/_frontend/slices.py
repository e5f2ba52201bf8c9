"""Tests whether two slices of one array in host code share no element."""

import ast
import math
from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

from .builder import Builder
from .operators import add, binary, subtract
from .scalars import compare, either, is_constant
from .values import Value


class Span(NamedTuple):
    """What a slice takes of one dimension."""

    start: Value
    length: Value = 1
    step: int = 1
    is_most: bool = False
    """Whether it leaves out only a constant number of elements at each end."""

    def ends(self, b: Builder) -> tuple[Value, Value]:
        """The least index and the greatest."""
        last = add(b, self.start, binary(b, ast.Mult, add(b, self.length, -1), self.step))
        return (self.start, last) if self.step > 0 else (last, self.start)


def takes_most(part: slice, step: int) -> bool:
    low, high = (part.start, part.stop) if step > 0 else (part.stop, part.start)
    is_low_near = low is None or (is_constant(low) and low >= 0)
    return bool(is_low_near and (high is None or (is_constant(high) and high < 0)))


def _tests(b: Builder, x: Span, y: Span) -> Iterator[Value]:
    """Any of these parts them."""
    if (period := math.gcd(x.step, y.step)) > 1:
        yield compare(b, "ne", binary(b, ast.Mod, subtract(b, x.start, y.start), period), 0)
    # Two long spans are apart only in a tiny array, which is not worth more code.
    if not (x.is_most and y.is_most):
        (p, q), (r, s) = x.ends(b), y.ends(b)
        yield from (compare(b, "lt", q, r), compare(b, "lt", s, p))


def _lineage(b: Builder, name: str) -> dict[str, tuple[Span, ...]]:
    """For each array of which this is a slice, nearest first, what was taken of it."""
    found = {}
    while name in b.slices:
        name, spans = b.slices[name]
        found[name] = spans
    return found


def are_apart(b: Builder, one: str, other: str) -> Value:
    """False may also mean that it cannot tell."""
    first, second = _lineage(b, one), _lineage(b, other)
    common = next((name for name in first if name in second), None)
    pairs = zip(first[common], second[common], strict=True) if common else ()
    tests = [test for x, y in pairs for test in _tests(b, x, y)]
    tests.sort(key=is_constant, reverse=True)
    return reduce(partial(either, b), tests, False)
