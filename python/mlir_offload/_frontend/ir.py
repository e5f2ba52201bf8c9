"""Builds MLIR text, with a Python source location on every op."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from .assumptions import Assumptions
from .plan import Plan

_VALUE = re.compile(r"%[\w.]+")


class Refusal(Exception):
    """The program cannot be translated. The builder's location is the place at fault."""


class Mismatch(Refusal):
    """An argument has the wrong type or rank."""


def quote(text: str) -> str:
    """An MLIR string literal."""
    raw = text.encode(errors="surrogateescape")
    kept = (chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\{c:02X}" for c in raw)
    return '"' + "".join(kept) + '"'


def listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    column: int
    caller: Location | None = None

    @cached_property
    def text(self) -> str:
        own = f"{quote(self.file)}:{self.line}:{self.column}"
        return f"callsite({own} at {self.caller.text})" if self.caller else own

    def under(self, site: Location) -> Location:
        """This place, in a function that is called from `site`."""
        return replace(self, caller=self.caller.under(site) if self.caller else site)

    def named(self, name: str) -> str:
        return f"loc({quote(name)}({self.text}))"


@dataclass(eq=False)
class Block:
    """The ops of one region. A loop's body may be built several times, and only the last kept."""

    lines: list[str] = field(default_factory=list)
    trace: list[object] = field(default_factory=list)
    """A kernel's accesses that the warnings concern, in order, and a `Nest` for each nested op."""
    cleanup: list[str] = field(default_factory=list)
    notes: list[object] = field(default_factory=list)
    """What the enclosing function must declare, if this block is kept."""
    pure: bool = True
    """Whether the block could run where the source would skip it."""

    def indented(self) -> list[str]:
        return ["  " + line for line in self.lines + self.cleanup]


@dataclass(frozen=True)
class Check:
    """A kernel's note of an `offload.require` that is outside every loop and branch."""

    condition: str
    message: str
    values: Sequence[str]
    location: Location


@dataclass(frozen=True)
class Nest:
    """An op with regions, in a trace."""

    header: str
    traces: list[list[object]]

    @property
    def op(self) -> str:
        return self.header.partition(" ")[0]

    @property
    def condition(self) -> str | None:
        return self.header.split()[1] if self.op == "scf.if" else None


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
        self.fastmath = " fastmath<contract>" if fma else ""
        self.block = self.top = Block()
        self.assumptions = Assumptions()
        self.assigning = ""
        """The variable that the current statement assigns. It names a new array in messages."""
        self.loop_depth = 0
        self._definitions: dict[str, str] = {}
        self._count = 0

    def fresh(self) -> str:
        self._count += 1
        return f"%{self._count}"

    @contextmanager
    def repeating(self) -> Iterator[None]:
        """For code that is built once, and may run many times."""
        self.loop_depth += 1
        yield
        self.loop_depth -= 1

    def located(self, op: str) -> str:
        return f"{op} loc({self.location.text})"

    def pure(self, op: str) -> str:
        """Adds an op that depends on its operands alone and cannot fail, and names its result."""
        name = self.opaque(op)
        self._definitions[name] = op
        return name

    def opaque(self, op: str) -> str:
        """Adds a harmless op that another function could not repeat."""
        name = self.fresh()
        self.block.lines.append(self.located(f"{name} = {op}"))
        return name

    def effect(self, op: str) -> None:
        self.block.pure = False
        self.block.lines.append(self.located(op))

    def impure(self, op: str) -> str:
        name = self.fresh()
        self.effect(f"{name} = {op}")
        return name

    def require(self, condition: str, message: str, values: Sequence[str] = ()) -> None:
        """Reports an error unless `condition` holds. A thread then ends, but the host goes on."""
        shown = f"({listed(values)})" if values else ""
        self.effect(f"offload.require {condition}, {quote(message)}{shown}")
        if self.in_kernel and self.block is self.top:
            self.block.notes.append(Check(condition, message, values, self.location))

    @contextmanager
    def inside(self, block: Block) -> Iterator[Block]:
        outer, self.block = self.block, block
        yield block
        self.block = outer

    def inline(self, block: Block) -> None:
        """Adds the ops of a pure block."""
        self.block.lines += block.lines
        self.block.notes += block.notes

    def regions(self, results: int, *parts: str | Block) -> list[str]:
        """Adds an op with regions, whose text is `parts` in turn, and names its results."""
        names = [self.fresh() for _ in range(results)]
        self.block.pure = False
        traces = [part.trace for part in parts if isinstance(part, Block)]
        if any(traces):
            self.block.trace.append(Nest(str(parts[0]), traces))
        line = f"{listed(names)} = " if names else ""
        for part in parts:
            if isinstance(part, str):
                line += part
            else:
                self.block.lines += [line + " {", *part.indented()]
                self.block.notes += part.notes
                line = "}"
        self.block.lines.append(self.located(line))
        return names

    def terminate(self, op: str, values: Sequence[str] = (), types: Sequence[str] = ()) -> None:
        self.block.lines += self.block.cleanup
        self.block.cleanup = []
        operands = f" {listed(values)} : {listed(types)}" if values else ""
        self.block.lines.append(self.located(op + operands))

    def definition(self, name: str) -> tuple[str, list[str]]:
        """The pure op that gives a value, and its operands or its constant. Else ("", [])."""
        op, *operands = (
            self._definitions.get(name, "").partition(" :")[0].replace(",", "").split(" ")
        )
        return op, operands

    def follows_from(self, name: str, given: set[str]) -> bool:
        """Whether pure ops alone compute a value from the given ones."""
        pending, seen = [name], set(given)
        while pending:
            if (value := pending.pop()) not in seen:
                if value not in self._definitions:
                    return False
                seen.add(value)
                pending += _VALUE.findall(self._definitions[value])
        return True

    def replay(self, name: str, into: Builder, leaf: Callable[[str], str]) -> str:
        """Computes a value again in another function. `leaf` gives what no pure op defines."""
        done: dict[str, str] = {}

        def visit(value: str) -> str:
            if value not in done and value in self._definitions:
                op = _VALUE.sub(lambda use: visit(use[0]), self._definitions[value])
                done[value] = into.pure(op)
            return done.get(value) or leaf(value)

        return visit(name)
