"""Infers how threads divide a plain `Out` array, from the indices that they use.

The first guess is one element for each thread. The second is a tile of whole dimensions. The
dialect has a strategy for both, and checks it. For any other indices, this module proves that no
thread touches an element that another writes, and the output becomes `atomic`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import NoReturn

from . import ranges
from .builder import Builder, Demand, Refusal
from .ir import Location
from .polynomials import ZERO, Algebra, Polynomial, of
from .prototype import Prototype
from .regions import PROVED, Region
from .scalars import compare, convert, is_constant
from .values import BOOL, INT, Range, Scalar, Value
from .views import View

_SHARED = "if threads may share elements, annotate it as Atomic, or as Reduce to accumulate"


@dataclass(frozen=True, eq=False)
class Access:
    region: Region
    at: Sequence[Value]
    writes: bool
    spaces: Sequence[Range] | None
    """Those of its `each` loop, x last."""
    guards: Sequence[tuple[str, bool]]
    location: Location


def leave_to_proof(b: Builder, region: Region) -> NoReturn:
    b.plan.revise({region.name: PROVED})


def infer(b: Builder, region: Region, at: Sequence[Value], view: View) -> None:
    """Revises the guess at an output's strategy, unless it suits this element."""
    places = [
        [dim for dim, k in enumerate(at) if isinstance(k, Scalar) and k == first]
        for first in view.origin
    ]
    divided = region.partition.divided
    if len(divided) == len(places) and all(map(list.__contains__, places, divided)):
        return
    dims = [found[0] for found in places if found]
    if region.name in b.plan.revised or not dims or len(dims) < len(places) or dims != sorted(dims):
        leave_to_proof(b, region)
    b.plan.revise({region.name: tuple(1 if dim in dims else None for dim in range(len(at)))})


def note(b: Builder, region: Region, at: Sequence[Value], writes: bool, view: View | None) -> None:
    guards = [(x.guard, x.holds) for x in b.block.outwards() if x.holds is not None]
    b.block.notes.append(
        Access(region, at, writes, view.spaces if view else None, guards, b.location)
    )


class _Pair:
    """Supposes that two threads reach one element, and finds the variables that must be equal."""

    def __init__(self, proof: "Proof", first: Access, second: Access) -> None:
        self._proof, self._accesses = proof, (first, second)
        algebra = self._algebra = proof.algebra
        self._indices = [(algebra(p), algebra(q)) for p, q in zip(first.at, second.at, strict=True)]
        zeros = (
            [x for guard in each.guards for x in algebra.zeros(*guard)] for each in self._accesses
        )
        self._zeros: list[tuple[Polynomial, ...]] = list(product(*zeros))
        self._ids = [proof.ids(each) for each in self._accesses]
        self._equal: set[int] = set()
        self._least = dict.fromkeys(proof.sizes, 0)
        self._lasts: list[dict[int, Polynomial | None]] = []
        for access, ids in zip(self._accesses, self._ids, strict=True):
            used = algebra.variables(*map(algebra, access.at))
            spaces = {x: space for x, space in algebra.spaces.items() if x in used} | ids
            self._lasts.append({x: algebra.last(space) for x, space in spaces.items()})
            # A loop that has an iteration is not empty.
            lasts = filter(None, self._lasts[-1].values())
            self._least |= {atom: 1 for x in lasts for atom in x.atoms if x == of(atom) - 1}
        self._equal = {
            x for x in self._lasts[0] if all(each.get(x) == ZERO for each in self._lasts)
        }

    def is_safe(self) -> bool:
        ids = {*self._ids[0], *self._ids[1]}
        while not ids <= self._equal:
            if self._differ_in_colour() or any(self._are_apart(*pair) for pair in self._indices):
                return True
            found = {x for pair in (*self._indices, *self._zeros) for x in self._pinned(*pair)}
            if not (found or (found := {x for pair in self._indices for x in self._wound(*pair)})):
                return False
            self._equal |= found
        return True

    def _free(self, x: Polynomial) -> frozenset[int]:
        return self._algebra.variables(x) - self._equal

    def _bound(self, x: Polynomial, side: int, sign: int) -> Polynomial | None:
        """The greatest value of `sign * x` in one of the threads."""
        x *= sign
        for atom in x.atoms:
            if self._free(of(atom)):
                factor, last = x.factor_of(atom), self._lasts[side].get(atom)
                if atom not in self._lasts[side] or self._free(factor):
                    return None
                x -= factor * of(atom)
                if not (factor * -1).is_natural(self._least):
                    if last is None or not factor.is_natural(self._least):
                        return None
                    x += factor * last
        return x

    def _is_below(self, x: Polynomial, y: Polynomial, sign: int, limit: Polynomial) -> bool:
        """Whether `sign * (x - y)` is less than the limit."""
        high, low = self._bound(x, 0, sign), self._bound(y, 1, -sign)
        return bool(high and low and (limit - high - low - 1).is_natural(self._least))

    def _are_apart(self, x: Polynomial, y: Polynomial) -> bool:
        return any(self._is_below(x, y, sign, ZERO) for sign in (1, -1))

    def _pinned(self, x: Polynomial, y: Polynomial) -> list[int]:
        """The variables of which one step outweighs all the other terms, as a digit does."""
        found = []
        for variable in self._free(x) & x.atoms:
            factor = x.factor_of(variable)
            if factor != y.factor_of(variable) or self._free(factor):
                continue
            p, q = (each - factor * of(variable) for each in (x, y))
            for size in (factor, factor * -1):
                if all(self._is_below(p, q, sign, size) for sign in (1, -1)):
                    found.append(variable)
        return found

    def _wound(self, x: Polynomial, y: Polynomial) -> list[int]:
        """The id in `(id + shift) % n`, which is one-to-one if there are at most `n` ids."""
        if x != y or not (found := self._algebra.residue(x)):
            return []
        inner, modulus = found
        for variable in self._free(inner) & self._ids[0].keys() & self._ids[1].keys():
            factor = inner.factor_of(variable)
            if factor.constant in (1, -1) and not self._free(inner - factor * of(variable)):
                pairs = zip(self._accesses, self._ids, strict=True)
                if all(self._proof.limit(each, ids[variable], modulus) for each, ids in pairs):
                    return [variable]
        return []

    def _differ_in_colour(self) -> bool:
        """Whether both threads have one colour, such as `(i + j) % 2`, and neighbours have not."""
        steps = {}
        for x, y in self._indices:
            for variable in self._free(x):
                if (x - y).constant is not None and not self._free(x - of(variable)):
                    steps[variable] = (x - y).constant or 0
        for x, y in self._zeros:
            for atom in x.atoms & self._algebra.residues.keys() if x == y else ():
                inner, modulus = self._algebra.residues[atom]
                factor = x.factor_of(atom)
                is_fixed = factor.constant and not self._free(x - factor * of(atom))
                is_known = all(k in steps or not self._free(of(k)) for k in inner.atoms)
                change = (inner.shifted(steps) - inner).constant
                period = modulus if type(modulus) is int and modulus > 0 else 1
                if is_fixed and is_known and change and change % period:
                    return True
        return False


class Proof:
    """For the accesses of one output."""

    def __init__(
        self, prototype: Prototype, b: Builder, accesses: list[Access], grid: Sequence[Value] | None
    ) -> None:
        self._b, self._prototype, self._accesses = b, prototype, accesses
        outside = next((each for each in accesses if each.spaces is None), None)
        if outside and grid is None:
            b.location = outside.location
            raise race_outside_each(outside.region)
        self._grid = grid if outside else None
        self.algebra = Algebra(
            b, {*prototype.sizes, *b.parameters}, prototype.block * bool(outside)
        )
        self.sizes = [self.algebra.atom(name, frozenset()) for name in prototype.sizes]

    def ids(self, access: Access) -> dict[int, Range]:
        """The variables that tell threads apart."""
        atom = self.algebra.atom
        if self._grid is None:
            pairs = zip("xyz", reversed(access.spaces or ()), strict=False)
            return {atom(("global_id", axis)): space for axis, space in pairs}
        counts = ("thread_id", (*self._prototype.block, 1, 1)), ("block_id", self._grid)
        return {
            atom((kind, axis)): Range(0, count)
            for kind, sizes in counts
            for axis, count in zip("xyz", sizes, strict=False)
        }

    def limit(self, access: Access, space: Range, modulus: Value) -> bool:
        """Sees to it that a loop has at most `modulus` iterations, if the launch can."""
        b, algebra = self._b, self.algebra
        if (last := algebra.last(space)) and last + 1 == algebra(modulus):
            return True
        if not (is_constant(modulus) or self._prototype.is_given(modulus.name)):
            return False
        values = [convert(b, x, INT) for x in (ranges.length(b, space), modulus)]
        fits = convert(b, compare(b, "le", *values), BOOL)
        message = f"{{}} threads would share {{}} elements of '{access.region.label}' [one-owner]"
        b.block.notes.append(Demand(fits.name, message, [x.name for x in values], access.location))
        return self._prototype.is_given(fits.name)

    def run(self) -> None:
        distinct: dict[object, Access] = {}
        for x in self._accesses:
            indices = tuple(frozenset(self.algebra(k).terms.items()) for k in x.at)
            distinct.setdefault((indices, x.writes, id(x.spaces), *x.guards), x)
        pairs = combinations_with_replacement(distinct.values(), 2)
        for first, second in sorted(pairs, key=lambda pair: pair[0] is not pair[1]):
            if (first.writes or second.writes) and not _Pair(self, first, second).is_safe():
                raise self._refusal(*((first, second) if first.writes else (second, first)))

    def _refusal(self, write: Access, other: Access) -> Refusal:
        self._b.location, name = other.location, other.region.label
        text = f"another thread may own this element of '{name}'"
        if other is write:
            return Refusal(f"{text}; give each thread its own index or, {_SHARED} [one-owner]")
        advice = _SHARED if other.writes else "read it from a copy, or in another kernel"
        return Refusal(f"{text}, which line {write.location.line} writes; {advice} [one-owner]")


def race_outside_each(region: Region) -> Refusal:
    return Refusal(
        f"threads would race on '{region.label}'; use it inside "
        f"`for i in each({region.label})`, or give it another strategy [one-owner]"
    )


def prove(prototype: Prototype, b: Builder, grid: Sequence[Value] | None) -> None:
    """Once the kernel's body is complete. `grid` has the numbers of blocks, if it states them."""
    accesses = [note for note in b.block.notes if isinstance(note, Access)]
    for region in dict.fromkeys(each.region for each in accesses):
        Proof(prototype, b, [each for each in accesses if each.region == region], grid).run()
