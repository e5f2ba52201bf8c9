"""Finds the map of an `Affine` strategy, by running its function on symbols."""

from __future__ import annotations

import dis
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from .arrays import as_tuple
from .assumptions import Assumptions
from .builder import Refusal
from .syntax import listed


@dataclass(frozen=True)
class _Term:
    """An affine expression, which the function of an `Affine` strategy builds by running."""

    text: str

    def _with(self, op: str, other: object, swap: bool = False) -> _Term:
        if not isinstance(other, int) and not (isinstance(other, _Term) and op in "+-"):
            raise TypeError("an id can only be multiplied or divided by an int")
        if op in ("floordiv", "mod") and isinstance(other, int) and other < 1:
            raise ValueError("an id can only be divided by a positive int")
        first, second = (other, self) if swap else (self, other)
        return _Term(f"({first} {op} {second})")

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        raise TypeError("an id cannot be tested")

    def __eq__(self, other: object) -> bool:
        return bool(self)

    def __add__(self, other: object) -> _Term:
        return self._with("+", other)

    def __sub__(self, other: object) -> _Term:
        return self._with("-", other)

    def __rsub__(self, other: object) -> _Term:
        return self._with("-", other, swap=True)

    def __mul__(self, other: object) -> _Term:
        return self._with("*", other)

    def __floordiv__(self, other: object) -> _Term:
        return self._with("floordiv", other)

    def __mod__(self, other: object) -> _Term:
        return self._with("mod", other)

    def __neg__(self) -> _Term:
        return self * -1

    __radd__ = __add__
    __rmul__ = __mul__


def _are_ints(value: Any) -> bool:
    return all(map(_are_ints, value)) if type(value) in (tuple, list) else type(value) is int


def _note_ints(function: Callable[..., Any], assumptions: Assumptions) -> bool:
    """Notes the names that a function reads, and says whether they all hold nothing but ints."""
    if not isinstance(function, FunctionType):
        return False
    code = function.__code__
    assumptions.read_function(function)
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    loads = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    if set(code.co_names) != loads or any(isinstance(x, CodeType) for x in code.co_consts):
        return False
    try:
        values += [assumptions.read_name(function, name) for name in (*loads, *code.co_freevars)]
    except (KeyError, ValueError):
        return False
    return _are_ints(values)


def affine_map(index: Callable[..., Any], assumptions: Assumptions) -> tuple[str, int]:
    """The map, and how many results it has."""

    count = 0

    def run() -> str:
        nonlocal count
        results = as_tuple(index(*ids))
        if len(ids) not in (2, 4, 6) or not all(isinstance(x, _Term | int) for x in results):
            raise TypeError("it must take 2, 4 or 6 ids, and return indices")
        count = len(results)
        # An equal text is then the same object, which is the quickest to check.
        return sys.intern(listed(results))

    try:
        ids = [_Term(f"d{at}") for at in range(len(inspect.signature(index).parameters))]
        # Nothing short of running it again can tell if a function that calls others has changed.
        results = run() if _note_ints(index, assumptions) else assumptions.compute(run)
    except Exception as error:
        raise Refusal(f"the function of Affine is not an affine map: {error}") from None
    return f"({listed(ids)}) -> ({results})", count
