"""Finds a function's syntax tree, and the names that it can see."""

import ast
import builtins
import dis
import linecache
import os
import time
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache
from types import CodeType, FunctionType

from .assumptions import Assumptions
from .ir import Location, Refusal

Definition = ast.FunctionDef | ast.Lambda

_STARTED = time.time()


@lru_cache(maxsize=8)
def _definitions(text: str) -> list[Definition]:
    try:
        return [node for node in ast.walk(ast.parse(text)) if isinstance(node, Definition)]
    except SyntaxError:
        return []


def _meaning(code: CodeType) -> object:
    return code.co_code, repr(code.co_consts), code.co_names, code.co_varnames


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _steps(code: CodeType) -> list[tuple[str, str]]:
    return [
        (step.opname, repr(step.argval))
        for each in _nested(code)
        for step in dis.get_instructions(each)
        if not isinstance(step.argval, CodeType)
    ]


def _was_edited(function: FunctionType, text: str) -> bool:
    """Whether a function's file now says something else than when Python imported it."""
    code, spec = function.__code__, function.__globals__.get("__spec__")
    try:
        # Import hooks and notebooks compile in their own ways, so only a fresh module is doubted.
        is_imported = getattr(spec, "origin", None) == code.co_filename
        if not is_imported or os.stat(code.co_filename).st_mtime < _STARTED:
            return False
        with warnings.catch_warnings(action="ignore"):
            whole = compile(text, code.co_filename, "exec", dont_inherit=True)
    except (OSError, SyntaxError):
        return False
    place = code.co_name, code.co_firstlineno
    found = [each for each in _nested(whole) if (each.co_name, each.co_firstlineno) == place]
    return _steps(code) not in map(_steps, found)


class Source:
    """The text is read at once, since the file may change before the function's first call."""

    def __init__(self, function: FunctionType, caller: "Source | None" = None) -> None:
        self.function = function
        self.code = function.__code__
        self.locals = {*self.code.co_varnames, *self.code.co_cellvars}
        self.location = Location(self.code.co_filename, self.code.co_firstlineno, 1)
        self._lines: list[str]
        self._is_late: bool = caller is not None
        """A helper in another file is read only when a kernel that calls it is compiled."""
        if caller and caller.location.file == self.location.file:
            self._lines, self._is_late = caller._lines, caller._is_late
        else:
            linecache.checkcache(self.location.file)
            self._lines = linecache.getlines(self.location.file, function.__globals__)

    @cached_property
    def tree(self) -> Definition:
        found = [node for node in _definitions("".join(self._lines)) if self._matches(node)]
        if not found:
            raise Refusal(
                f"cannot find the source of '{self.function.__name__}'; "
                "define it with `def` or `lambda` in a file or in a notebook's cell"
            )
        if self._is_late and _was_edited(self.function, "".join(self._lines)):
            raise Refusal(
                f"the source of '{self.function.__name__}' has changed since it was imported; "
                "reload its module"
            )
        return found[-1]

    def _matches(self, node: Definition) -> bool:
        if isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            return (node.name, first) == (self.code.co_name, self.code.co_firstlineno)
        if ("<lambda>", node.lineno) != (self.code.co_name, self.code.co_firstlineno):
            return False
        # A line may have several lambdas. Python 3.12 gives a constant body no position.
        if not any(end for *_, end in self.code.co_positions()):
            whole = compile(ast.Expression(node), self.location.file, "eval")
            *_, alone = (each for each in whole.co_consts if isinstance(each, CodeType))
            return _meaning(alone) == _meaning(self.code)
        # Otherwise one of the instructions starts where the body does.
        starts = {
            (part.lineno, part.col_offset)
            for part in ast.walk(node.body)
            if isinstance(part, ast.expr)
        }
        return any(
            (line, column) in starts and (line, column) != (last, end)
            for line, last, column, end in self.code.co_positions()
        )

    def lookup(self, name: str, assumptions: Assumptions) -> object:
        """The value of a name that is not local."""
        try:
            if name in self.code.co_freevars and (cells := self.function.__closure__):
                return assumptions.read(cells[self.code.co_freevars.index(name)], "cell_contents")
            if name in self.function.__globals__:
                names = self.function.__globals__
                return assumptions.read(names, name) if type(names) is dict else names[name]
            return vars(builtins)[name]
        except (KeyError, ValueError):
            raise Refusal(f"the name '{name}' is not defined") from None
