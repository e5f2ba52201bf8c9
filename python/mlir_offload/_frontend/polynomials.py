"""A kernel's indices as polynomials, whose *atoms* are the values that are not sums or products."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field

from .builder import Builder
from .values import Range, Scalar, Value

_CASTS = "arith.index_cast", "arith.extsi", "arith.trunci"
_WIDE = {"index", "i64", "i32"}
_MAX_TERMS = 32


@dataclass(frozen=True)
class Polynomial:
    terms: dict[tuple[int, ...], int] = field(default_factory=dict)
    """For each product of atoms, in order, its coefficient. None is 0."""

    def __add__(self, other: "Polynomial | int") -> "Polynomial":
        total = Counter(self.terms)
        total.update({(): other} if isinstance(other, int) else other.terms)
        return Polynomial({atoms: factor for atoms, factor in total.items() if factor})

    def __mul__(self, other: "Polynomial | int") -> "Polynomial":
        products = (
            Polynomial({tuple(sorted(first + second)): p * q})
            for first, p in self.terms.items()
            for second, q in (ZERO + other).terms.items()
        )
        return sum(products, ZERO)

    def __sub__(self, other: "Polynomial | int") -> "Polynomial":
        return self + other * -1

    @property
    def atoms(self) -> set[int]:
        return {atom for atoms in self.terms for atom in atoms}

    @property
    def constant(self) -> int | None:
        return None if self.atoms else self.terms.get((), 0)

    def factor_of(self, atom: int) -> "Polynomial":
        """The sum of the terms that have an atom, divided by it."""
        places = ((atoms, atoms.index(atom)) for atoms in self.terms if atom in atoms)
        return Polynomial({x[:at] + x[at + 1 :]: self.terms[x] for x, at in places})

    def shifted(self, steps: dict[int, int]) -> "Polynomial":
        """Its value once each of some atoms has grown by a step."""
        terms = (
            math.prod((of(atom) + steps.get(atom, 0) for atom in atoms), start=ZERO + factor)
            for atoms, factor in self.terms.items()
        )
        return sum(terms, ZERO)

    def is_natural(self, least: dict[int, int]) -> bool:
        """Whether it is certainly not negative, given the least values of some atoms."""
        return (
            self.atoms <= least.keys() and min(self.shifted(least).terms.values(), default=0) >= 0
        )


ZERO = Polynomial()


def of(atom: int) -> Polynomial:
    return Polynomial({(atom,): 1})


class Algebra:
    """Finds the polynomials of a builder's values.

    A *variable* is an atom that does not follow from others: a thread's id, the number of a loop's
    iteration, or anything unknown. Sums and products of 32 bits or more are taken not to wrap.
    """

    def __init__(self, b: Builder, given: Collection[str], block: tuple[int, ...]) -> None:
        """With a `block`, a global id is expressed by the ids of the thread and of its block."""
        self._b, self._given, self._block = b, given, block
        self._atoms: dict[Hashable, int] = {}
        self._known: dict[str, Polynomial] = {}
        self.needs: dict[int, frozenset[int]] = {}
        """For each atom, the variables that it follows from."""
        self.spaces: dict[int, Range] = {}
        """For a variable that counts iterations, the loop's range."""
        self.residues: dict[int, tuple[Polynomial, Value]] = {}
        """For an atom that is `x % m`, those two."""

    def atom(self, key: Hashable, needs: frozenset[int] | None = None) -> int:
        """A variable, if no `needs` are given."""
        atom = self._atoms.setdefault(key, len(self._atoms))
        self.needs.setdefault(atom, frozenset([atom]) if needs is None else needs)
        return atom

    def variables(self, *polynomials: Polynomial) -> frozenset[int]:
        return frozenset().union(*(self.needs[atom] for x in polynomials for atom in x.atoms))

    def __call__(self, value: Value) -> Polynomial:
        return self._named(value.name) if isinstance(value, Scalar) else ZERO + int(value)

    def _named(self, name: str) -> Polynomial:
        if name not in self._known:
            self._known[name] = self._find(name)
        return self._known[name]

    def _function(self, what: Hashable, operands: list[Polynomial]) -> int:
        key = what, *(frozenset(each.terms.items()) for each in operands)
        return self.atom(key, self.variables(*operands))

    def _find(self, name: str) -> Polynomial:
        b = self._b
        if name in self._given:
            return of(self.atom(name, frozenset()))
        match b.meanings.get(name):
            case ("id", "global_id", str(axis)) if self._block:
                size = (*self._block, 1, 1)["xyz".index(axis)]
                return of(self.atom(("block_id", axis))) * size + of(self.atom(("thread_id", axis)))
            case ("id", kind, axis):
                return of(self.atom((kind, axis), frozenset() if kind == "grid_dim" else None))
            case ("counter", Range() as space):
                self.spaces[count := self.atom(name)] = space
                return self(space.start) + of(count) * self(space.step)
            case ("residue", x, m):
                self.residues[atom := self._function("%", [self(x), self(m)])] = self(x), m
                return of(atom)
            case ("element", memory, *at):
                return of(self._function(("[]", memory), list(map(self, at))))
        if not (op := b.definitions.get(name)):
            return of(self.atom(name))
        operands = list(map(self._named, op.operands))
        if set(op.types) <= _WIDE and sum(len(x.terms) for x in operands) < _MAX_TERMS:
            match op.name, operands:
                case "arith.constant", _:
                    return ZERO + int(op.attribute)
                case "arith.addi", [p, q]:
                    return p + q
                case "arith.subi", [p, q]:
                    return p - q
                case "arith.muli", [p, q] if len(next(iter(p.terms), ())) < _MAX_TERMS:
                    return p * q
                case _, [p] if op.name in _CASTS:
                    return p
        return of(self._function((op.name, repr(op.attribute), *op.types), operands))

    def last(self, space: Range) -> Polynomial | None:
        """The greatest number of an iteration, from 0, if that is the same in every thread."""
        span, step = self(space.stop) - self(space.start) - 1, self(space.step).constant
        if step and step > 0 and span.constant is not None:
            return ZERO + max(span.constant // step, 0)
        return span if step and step > 0 and not self.variables(span) else None

    def zeros(self, condition: str, holds: bool) -> Iterator[Polynomial]:
        """What is 0 if a condition holds, or if it does not."""
        if not (op := self._b.definitions.get(condition)):
            return
        if op.name == ("arith.andi" if holds else "arith.ori"):
            for operand in op.operands:
                yield from self.zeros(operand, holds)
        elif op.name == "arith.xori":
            flip = self._b.definitions.get(op.operands[1])
            if flip and flip.name == "arith.constant" and flip.attribute:
                yield from self.zeros(op.operands[0], not holds)
        elif op.name == "arith.cmpi" and op.attribute in ("eq", "ne") and op.types[0] in _WIDE:
            x, y = map(self._named, op.operands)
            if (op.attribute == "eq") == holds:
                yield x - y
            elif y.constant in (0, 1) and (found := self.residue(x)) and found[1] == 2:
                yield x + y - 1

    def residue(self, x: Polynomial) -> tuple[Polynomial, Value] | None:
        return next((self.residues.get(atom) for atom in x.atoms if x == of(atom)), None)
