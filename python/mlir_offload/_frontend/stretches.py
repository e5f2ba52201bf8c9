"""Restates an index of an output in a form that the compiler's proof of ownership can follow.

The proof needs a limit on each part of an index that is the same for all threads. A slice that is
clipped, or a loop that ends at the array's edge, has none. A minimum that changes nothing has.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from . import operators, scalars
from .builder import Builder
from .ir import Location
from .scalars import compare, convert, emit, is_constant
from .values import INT, INT64, MAX_INT, Range, Scalar, Value, bounds_of

_MAX_TERMS = 16
PAIRS = (
    "for pairs of elements that are s apart, as in a butterfly, give each pair a thread: "
    "`for group, k in each((len(a) // (2 * s), s))`, with `i = 2 * s * group + k` and `j = i + s`"
)
_PARTS = "loop over the quotient and the remainder, as in `for group, k in each((n, m))`"


class Hint(NamedTuple):
    """A kernel's note of what to write if the proof fails for an access."""

    location: Location
    text: str


class Stretch(NamedTuple):
    """The indices `start + step * k`, for each `k` below a limit that all threads share."""

    start: Value
    step: int
    limit: Value

    def restate(self, b: Builder, index: Value) -> Value:
        """The same index, which must be one of these."""
        k = operators.subtract(b, index, self.start)
        k = k if self.step == 1 else emit(b, "arith.divui", INT, k, self.step)
        last = operators.subtract(b, scalars.maximum(b, self.limit, 1), 1)
        k = emit(b, "arith.minui", INT, k, last)
        k = k if self.step == 1 else emit(b, "arith.muli", INT, k, self.step)
        return operators.add(b, k, self.start)


class Stretches:
    def __init__(self, b: Builder, is_given: Callable[[str], bool]) -> None:
        self._b, self._is_given = b, is_given
        self._counters: dict[str, Callable[[], Stretch | None]] = {}
        self._atoms: dict[Hashable, Scalar] = {}

    def _varies(self, value: Value) -> bool:
        return isinstance(value, Scalar) and not self._is_given(value.name)

    def _terms(self, value: Value, depth: int = 8) -> Counter[tuple[Hashable, ...]]:
        """An integer as a sum of products, each with its factor."""
        if is_constant(value):
            return Counter({(): int(value)})
        op = self._b.definitions.get(value.name)
        if op and depth and set(op.types) <= {"index", "i64"}:
            if op.name == "arith.constant":
                return self._terms(op.attribute)
            to = INT if op.types[0] == "index" else INT64
            if op.name == "arith.index_cast":
                return self._terms(Scalar(op.operands[0], to), depth - 1)
            if op.name in ("arith.addi", "arith.subi", "arith.muli"):
                x, y = (self._terms(Scalar(name, to), depth - 1) for name in op.operands)
                if op.name != "arith.muli":
                    (x.update if op.name == "arith.addi" else x.subtract)(y)
                    return x
                if len(x) * len(y) <= _MAX_TERMS:
                    product = Counter[tuple[Hashable, ...]]()
                    for p, q in ((p, q) for p in x for q in y):
                        product[tuple(sorted(p + q, key=repr))] += x[p] * y[q]
                    return product
        self._atoms[key := self._b.identity(value.name)] = value
        return Counter({(key,): 1})

    def _distance(self, start: Value, stop: Value) -> Value:
        """`stop - start`, or None unless it is the same for all threads."""
        b, terms, total = self._b, self._terms(stop), 0
        terms.subtract(self._terms(start))
        for product, factor in terms.items():
            atoms = [self._atoms[key] for key in product]
            if factor and (abs(factor) > MAX_INT or any(map(self._varies, atoms))):
                return None
            term: Value = factor
            for atom in atoms if factor else ():
                term = emit(b, "arith.muli", INT, term, convert(b, atom, INT))
            total = operators.add(b, total, term)
        return total

    def _width(self, start: Value, stop: Value) -> Value:
        """As `_distance`, or a limit on it if `stop` is the least of two numbers."""
        op = None if is_constant(stop) else self._b.definitions.get(stop.name)
        is_least = op and op.name == "arith.minsi"
        ends = [Scalar(name, stop.type) for name in op.operands] if op and is_least else [stop]
        return next((x for end in ends if (x := self._distance(start, end)) is not None), None)

    def of_slice(self, part: slice | Range, size: Value, label: str) -> Stretch | None:
        b, step = self._b, 1 if part.step is None else int(part.step)
        if not self._varies(part.start) or step < 0:
            return None
        start = scalars.to_index(b, part.start)
        stop = size if part.stop is None else scalars.to_index(b, part.stop)
        if (width := self._width(start, stop)) is None and step == 1:
            return None
        least = start if width is None else scalars.minimum(b, start, stop)
        message = f"a thread's own slice of '{label}' cannot have the bound {{}} [in-bounds]"
        scalars.require(b, compare(b, "ge", least, 0), message, least)
        return Stretch(start, step, size) if width is None else Stretch(start, 1, width)

    def note_loop(self, space: Range, counter: Value, is_item: bool) -> None:
        """The counter of a loop over a range is its item, or else the number of the iteration."""
        b = self._b

        def find() -> Stretch | None:
            if not is_constant(space.step):  # As in a loop with the stride of the grid.
                if self._varies(space.stop) or bounds_of(space.start)[0] < 0:
                    return None
                rises = compare(b, "gt", space.step, 0)
                return Stretch(0, 1, scalars.select(b, rises, space.stop, MAX_INT))
            # The compiler follows the bounds of a loop that counts its items.
            if is_item or space.step < 0 or self._distance(space.start, space.stop) is not None:
                return None
            width = self._width(space.start, space.stop)
            return None if width is None else Stretch(0, 1, width)

        if type(counter) is Scalar and self._varies(space.start):
            self._counters[counter.name] = find

    def restated(self, at: Sequence[Value]) -> list[Value]:
        """An element's indices, with the counters of those loops restated."""
        b, done = self._b, dict[str, str]()

        def visit(name: str) -> str:
            if name in done:
                return done[name]
            if name in self._counters and (stretch := self._counters[name]()):
                done[name] = stretch.restate(b, Scalar(name, INT)).name
            elif (op := b.definitions.get(name)) and self._counters.keys() & b.sources(name):
                done[name] = b.pure(op.name, list(map(visit, op.operands)), op.types, op.attribute)
            return done.setdefault(name, name)

        self._hint(at)
        return [x if is_constant(x) else Scalar(visit(x.name), x.type) for x in at]

    def _hint(self, at: Sequence[Value]) -> None:
        b = self._b
        names = (name for x in at if self._varies(x) for name in b.sources(x.name))
        kinds = {
            b.definitions[x].name for x in names if x in b.definitions and not self._is_given(x)
        }
        if kinds & {"arith.divsi", "arith.divui", "arith.floordivsi"}:
            b.block.notes.append(Hint(b.location, f"{_PARTS}; {PAIRS}"))
        elif "arith.xori" in kinds and "arith.remsi" not in kinds:
            b.block.notes.append(Hint(b.location, PAIRS))
