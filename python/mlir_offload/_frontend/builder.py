"""Adds ops to a function, each with its place in the Python source."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from .assumptions import Assumptions
from .ir import Block, Location, Op
from .plan import Plan

if TYPE_CHECKING:
    from .slices import Span
    from .target import Target
    from .values import Width

Names = Sequence[str]
T = TypeVar("T")


class Refusal(Exception):
    """The program cannot be translated. The builder's location is the place at fault."""


class Mismatch(Refusal):
    """An argument has the wrong type or rank."""


@dataclass(frozen=True)
class Check:
    """A kernel's note of a check that is outside every loop and branch."""

    condition: str
    message: str
    values: Names
    location: Location


@dataclass(frozen=True)
class Demand(Check):
    """A kernel's note of a check that the launch makes in its place, unless no thread runs."""


@dataclass(frozen=True)
class Nest:
    """An op with regions, or an `each` loop, in a trace."""

    op: str
    traces: list[list[object]]
    condition: str | None = None


@dataclass(frozen=True)
class Arithmetic:
    """The options that let a function's floats depart from NumPy's."""

    fma: bool = False
    fastmath: bool = False
    is_single: bool = False
    """Whether a float is a float32 unless the code asks for more."""

    def inside(self, host: Arithmetic) -> Arithmetic:
        return Arithmetic(
            self.fma, self.fastmath or host.fastmath, self.is_single or host.is_single
        )

    def flags(self, op: str) -> str | None:
        """NaN and infinity keep their meaning, since a check may test for them."""
        is_basic = op in ("arith.addf", "arith.subf", "arith.mulf")
        if self.fastmath and (is_basic or op == "arith.divf" or op.startswith("math.")):
            return "reassoc,nsz,arcp,contract,afn"
        return "contract" if self.fma and is_basic else None


class Builder:
    """Builds the body of one function."""

    def __init__(
        self,
        location: Location,
        arithmetic: Arithmetic | None = None,
        in_kernel: bool = False,
        plan: Plan | None = None,
    ) -> None:
        self.plan = plan or Plan()
        self.location, self.in_kernel = location, in_kernel
        self.arithmetic = arithmetic or Arithmetic()
        self.block = self.top = Block()
        self.assumptions = Assumptions()
        self.assigning = ""
        """The variable that the current statement assigns. It names a new array in messages."""
        self.loops: list[dict[Hashable, str]] = []
        """For each loop that is being built, the memory that it must not write, and why."""
        self.parameters: set[str] = set()
        self.definitions: dict[str, Op] = {}
        """For each value that a pure op gives, that op."""
        self.sizes: dict[str, tuple[str, int, str]] = {}
        """For each size that an op reads: the array, the dimension and the array's type."""
        self.slices: dict[str, tuple[str, tuple[Span, ...]]] = {}
        """For each slice, the array that it was taken of, and what of each dimension."""
        self.widths: dict[str, Width] = {}
        """For each size that is an array's last, what is known of it."""
        self.shortcuts: dict[str, Callable[[str, float], str | None]] = {}
        """For a float that is slow to compute, what may name its comparison with a constant."""
        self.target: Target
        self._count = 0

    @property
    def loop_depth(self) -> int:
        return len(self.loops)

    def fresh(self) -> str:
        self._count += 1
        return f"%{self._count}"

    def parameter(self, name: str, position: int) -> str:
        """Names the value of one of the function's parameters."""
        is_plain = name.isascii() and name.isidentifier() and f"%{name}" not in self.parameters
        value = f"%{name}" if is_plain else f"%parameter.{position}"
        self.parameters.add(value)
        return value

    @contextmanager
    def repeating(self) -> Iterator[None]:
        """For code that is built once, and may run many times."""
        self.loops.append({})
        yield
        self.loops.pop()

    @contextmanager
    def contracting(self) -> Iterator[None]:
        """Lets the products that are built meanwhile fuse with the sum that takes them."""
        usual, self.arithmetic = self.arithmetic, replace(self.arithmetic, fma=True)
        yield
        self.arithmetic = usual

    def pure(self, op: str, operands: Names, types: Names, attribute: Any = None) -> str:
        """Adds an op that depends on its operands alone and cannot fail, and names its result."""
        name = self.fresh()
        made = Op(op, operands, types, attribute, self.location, (name,), serves=name)
        self.definitions[name] = made
        self.block.ops.append(made)
        return name

    def opaque(self, op: str, operands: Names, types: Names, attribute: Any = None) -> str:
        """Adds a harmless op that another function could not repeat."""
        name = self.fresh()
        self.block.ops.append(Op(op, operands, types, attribute, self.location, (name,)))
        return name

    def optional(self, op: str, operands: Names, types: Names, attribute: Any = None) -> str:
        """As `opaque`, but the op is left out if its result is unused."""
        name = self.opaque(op, operands, types, attribute)
        self.block.ops[-1].serves = name
        return name

    def impure(self, op: str, operands: Names, types: Names, attribute: Any = None) -> str:
        self.block.pure = False
        return self.opaque(op, operands, types, attribute)

    def effect(
        self, op: str, operands: Names, types: Names, attribute: Any = None, results: Names = ()
    ) -> None:
        self.block.pure = False
        self.block.ops.append(Op(op, operands, types, attribute, self.location, results))

    def require(self, condition: str, message: str, values: Names = ()) -> None:
        """Reports an error unless `condition` holds. A thread then ends, but the host goes on."""
        self.effect("offload.require", (condition, *values), (), message)
        if self.in_kernel and self.block is self.top:
            self.block.notes.append(Check(condition, message, values, self.location))

    @contextmanager
    def inside(self, block: Block) -> Iterator[Block]:
        outer, self.block = self.block, block
        block.parent = block.parent or outer
        yield block
        self.block = outer

    def inline(self, block: Block) -> None:
        """Adds the ops of a pure block."""
        self.block.ops += block.ops
        self.block.notes += block.notes

    def nest(
        self, op: str, operands: Names, types: Names, *regions: Block, attribute: Any = None
    ) -> list[str]:
        """Adds an op with regions, and names its results, which have `types`."""
        names, block = [self.fresh() for _ in types], self.block
        block.pure = False
        traces = [region.trace for region in regions]
        if any(traces):
            block.trace.append(Nest(op, traces, operands[0] if op == "scf.if" else None))
        for region in regions:
            assert not region.cleanup, "a block that allocates needs a terminator"
            block.notes += region.notes
        block.ops.append(Op(op, operands, types, attribute, self.location, names, regions))
        return names

    def terminate(self, op: str, operands: Names = (), types: Names = ()) -> None:
        block = self.block
        block.ops += [*block.cleanup, Op(op, operands, types, None, self.location)]
        block.cleanup = []

    def identity(self, name: str, depth: int = 6) -> Hashable:
        """Values with the same identity are equal."""
        if not (depth and (op := self.definitions.get(name))):
            return self.sizes.get(name, name)
        operands = (self.identity(operand, depth - 1) for operand in op.operands)
        return op.name, repr(op.attribute), *op.types, *operands

    @contextmanager
    def serving(self) -> Iterator[list[Op]]:
        """Gives a list that receives the ops that are added, and that serve nothing yet."""
        first, added = len(self.block.ops), list[Op]()
        yield added
        added += (op for op in self.block.ops[first:] if not op.serves)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Calls `make`, unless code that has certainly run by now called it for the same key."""
        block = next((x for x in self.block.outwards() if key in x.known), self.block)
        if key not in block.known:
            block.known[key] = make()
        known: T = block.known[key]
        return known

    def follows_from(self, name: str, given: set[str]) -> bool:
        """Whether pure ops alone compute a value from the given ones."""
        return all(value in given or value in self.definitions for value in self.sources(name))

    def sources(self, name: str) -> list[str]:
        """A value, and all from which pure ops compute it."""
        found = {name: None}
        for value in (pending := [name]):
            for operand in self.definitions[value].operands if value in self.definitions else ():
                if operand not in found:
                    found[operand] = None
                    pending.append(operand)
        return pending

    def replay(self, name: str, into: Builder, leaf: Callable[[str], str]) -> str:
        """Computes a value again in another function. `leaf` gives what no pure op defines."""
        done: dict[str, str] = {}

        def visit(value: str) -> str:
            if value not in done and (op := self.definitions.get(value)):
                operands = [visit(operand) for operand in op.operands]
                done[value] = into.pure(op.name, operands, op.types, op.attribute)
            return done.get(value) or leaf(value)

        return visit(name)
