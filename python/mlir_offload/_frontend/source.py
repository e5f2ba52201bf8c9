"""Finds a function's syntax tree, and the names that it can see."""

import ast
import dis
import linecache
import os
import time
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

from .._threads import one_at_a_time
from .._typed_in import guesses
from .assumptions import Assumptions
from .builder import Refusal
from .ir import Location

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


def _steps(code: CodeType) -> object:
    """What a function does, whether it was compiled with its whole file or in an editor's cell.

    Python calls `np.exp(x)` by other instructions if it has seen that `np` is imported.
    """
    steps = [x for x in dis.get_instructions(code) if x.opname not in ("PUSH_NULL", "EXTENDED_ARG")]
    offsets = [step.offset for step in steps]

    def operand(step: dis.Instruction) -> object:
        if step.opcode in dis.hasjrel:
            return bisect_left(offsets, step.argval)
        return _steps(step.argval) if isinstance(step.argval, CodeType) else repr(step.argval)

    # Only its columns tell a lambda from the others on its line.
    columns = [step.positions for step in steps] if code.co_name == "<lambda>" else []
    actions = [(step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), operand(step)) for step in steps]
    return code.co_varnames, columns, actions


@lru_cache(maxsize=8)
def _compiled(text: str, file: str) -> list[CodeType]:
    try:
        # Python has given these warnings once. Its filters belong to all threads.
        with one_at_a_time(warnings), warnings.catch_warnings(action="ignore"):
            return list(_nested(compile(text, file, "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return []


@lru_cache(maxsize=256)
def _is_text_of(code: CodeType, text: str) -> bool:
    place = code.co_name, code.co_firstlineno
    whole = _compiled(text, code.co_filename)
    found = [each for each in whole if (each.co_name, each.co_firstlineno) == place]
    return code in found or _steps(code) in map(_steps, found)


def _is_in_doubt(function: FunctionType) -> bool:
    """Whether a text that does not compile to the function's code must have been edited.

    Import hooks and notebooks compile in their own ways, so their files are trusted while old.
    """
    try:
        is_new = os.stat(function.__code__.co_filename).st_ctime >= _STARTED
    except (OSError, ValueError):
        return False
    return is_new or type(function.__globals__.get("__loader__")) is SourceFileLoader


class Source:
    """The text is read at once, since the file may change before the function's first call."""

    def __init__(self, function: FunctionType, caller: "Source | None" = None) -> None:
        self.function = function
        self.code = function.__code__
        self.locals = {*self.code.co_varnames, *self.code.co_cellvars}
        self.location = Location(self.code.co_filename, self.code.co_firstlineno, 1)
        self._text: str
        # The caller has the file as it was, which suits a helper unless that has been reloaded.
        is_beside = caller and caller.location.file == self.location.file
        if caller and is_beside and _is_text_of(self.code, caller._text):
            self._text = caller._text
        else:
            linecache.checkcache(self.location.file)
            self._text = "".join(linecache.getlines(self.location.file, function.__globals__))
        if self.location.file.startswith("<") and not _is_text_of(self.code, self._text):
            found = (text for text in guesses(self.code) if _is_text_of(self.code, text))
            self._text = next(found, self._text)

    @cached_property
    def tree(self) -> Definition:
        if self._text and _is_in_doubt(self.function) and not _is_text_of(self.code, self._text):
            raise Refusal(
                f"the source of '{self.function.__name__}' has changed since it was imported; "
                "reload its module"
            )
        found = [node for node in _definitions(self._text) if self._matches(node)]
        if not found:
            raise Refusal(
                f"cannot find the source of '{self.function.__name__}'; "
                "define it with `def` or `lambda` in a file or in a notebook's cell"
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
            return assumptions.read_name(self.function, name)
        except (KeyError, ValueError):
            raise Refusal(f"the name '{name}' is not defined") from None
