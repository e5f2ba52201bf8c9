"""Adds ops to a function, each with its place in the Python source."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .assumptions import Assumptions
from .ir import Block, Location, Op
from .plan import Plan

Names = Sequence[str]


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
class Nest:
    """An op with regions, or an `each` loop, in a trace."""

    op: str
    traces: list[list[object]]
    condition: str | None = None


class Builder:
    """Builds the body of one function."""

    def __init__(
        self,
        location: Location,
        fma: bool = False,
        in_kernel: bool = False,
        plan: Plan | None = None,
    ) -> None:
        self.plan = plan or Plan()
        self.location, self.in_kernel = location, in_kernel
        self.fastmath = "contract" if fma else None
        self.block = self.top = Block()
        self.assumptions = Assumptions()
        self.assigning = ""
        """The variable that the current statement assigns. It names a new array in messages."""
        self.loop_depth = 0
        self.parameters: set[str] = set()
        self.definitions: dict[str, Op] = {}
        """For each value that a pure op gives, that op."""
        self._count = 0

    def fresh(self) -> str:
        self._count += 1
        return f"%{self._count}"

    def parameter(self, name: str, position: int) -> str:
        """Names the value of one of the function's parameters."""
        value = f"%{name}" if name.isascii() else f"%parameter.{position}"
        self.parameters.add(value)
        return value

    @contextmanager
    def repeating(self) -> Iterator[None]:
        """For code that is built once, and may run many times."""
        self.loop_depth += 1
        yield
        self.loop_depth -= 1

    def pure(self, op: str, operands: Names, types: Names, attribute: Any = None) -> str:
        """Adds an op that depends on its operands alone and cannot fail, and names its result."""
        name = self.fresh()
        made = self.definitions[name] = Op(op, operands, types, attribute, self.location, (name,))
        self.block.ops.append(made)
        return name

    def opaque(self, op: str, operands: Names, types: Names, attribute: Any = None) -> str:
        """Adds a harmless op that another function could not repeat."""
        name = self.fresh()
        self.block.ops.append(Op(op, operands, types, attribute, self.location, (name,)))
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

    def follows_from(self, name: str, given: set[str]) -> bool:
        """Whether pure ops alone compute a value from the given ones."""
        pending, seen = [name], set(given)
        while pending:
            if (value := pending.pop()) not in seen:
                if value not in self.definitions:
                    return False
                seen.add(value)
                pending += self.definitions[value].operands
        return True

    def replay(self, name: str, into: Builder, leaf: Callable[[str], str]) -> str:
        """Computes a value again in another function. `leaf` gives what no pure op defines."""
        done: dict[str, str] = {}

        def visit(value: str) -> str:
            if value not in done and (op := self.definitions.get(value)):
                operands = [visit(operand) for operand in op.operands]
                done[value] = into.pure(op.name, operands, op.types, op.attribute)
            return done.get(value) or leaf(value)

        return visit(name)
