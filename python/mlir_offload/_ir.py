"""Reading MLIR, and running passes on it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from . import _native
from ._errors import CompileError, Diagnostic


class IR:
    """A verified module, from `parse`. `str` gives its text, and `bytes` its bytecode.

    The bytecode keeps the source locations. `diagnostics` holds what the step that made it said.
    """

    def __init__(self, text: str, bytecode: bytes, diagnostics: tuple[Diagnostic, ...]) -> None:
        self._text = text
        self._bytecode = bytecode
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return self._text

    def __bytes__(self) -> bytes:
        return self._bytecode

    def run_passes(self, pipeline: str) -> "IR":
        """Runs a pipeline such as "canonicalize,func.func(cse)" on a copy, and returns that."""
        if not pipeline.lstrip().startswith("builtin.module("):
            pipeline = f"builtin.module({pipeline})"
        return _transform(self._bytecode, b"<bytecode>", pipeline)


def parse(ir: object, *, name: str | None = None) -> IR:
    """Parses and verifies text, bytecode, a `Path`, or any object that prints as MLIR.

    `name` is the file name that messages give. Raises CompileError.
    """
    return _transform(*read(ir, name), "")


def read(ir: object, name: str | None) -> tuple[bytes, bytes]:
    """The source that `ir` stands for, and its file name."""
    if isinstance(ir, os.PathLike):
        return Path(ir).read_bytes(), os.fsencode(name or ir)
    if isinstance(ir, str) and re.fullmatch(r"[\w./~-]+\.mlir(bc)?", ir):
        raise CompileError([Diagnostic("error", f"a str is MLIR text; pass Path({ir!r})")])
    if isinstance(ir, _native.Dispatcher):
        advice = "is compiled by calling it; for its MLIR, call its mlir() with the same arguments"
        raise CompileError([Diagnostic("error", f"{ir!r} {advice}")])
    source = bytes(ir) if isinstance(ir, IR | bytes | bytearray | memoryview) else str(ir).encode()
    return source, os.fsencode(name or "<string>")


def finish(
    outputs: list[bytes] | None, said: Iterable[tuple[str, str, str, int, int]]
) -> tuple[list[bytes], tuple[Diagnostic, ...]]:
    """Takes the extension's answer, and raises CompileError if it is a failure."""
    diagnostics = tuple(
        Diagnostic(severity, message.strip(), file or None, line or None, column or None)
        for severity, message, file, line, column in said
    )
    if outputs is None:
        raise CompileError(diagnostics or [Diagnostic("error", "a pass failed without a message")])
    return outputs, diagnostics


def _transform(source: bytes, name: bytes, pipeline: str) -> IR:
    (text, bytecode), diagnostics = finish(*_native.transform(source, name, pipeline))
    return IR(text.decode(), bytecode, diagnostics)
