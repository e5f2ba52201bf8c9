"""The package's exceptions, and the compiler's diagnostics."""

import linecache
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Diagnostic:
    """One message about the source. A note follows the message that it explains."""

    severity: str
    """One of error, warning, remark and note."""
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{place}{': ' if place else ''}{self.severity}: {self.message}"


class Error(Exception):
    """The base of the package's exceptions.

    `file` and `line` give the place in the source that is at fault, or are None.
    """

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file = file
        self.line = line


class CompileError(Error):
    """A program was refused. `diagnostics` holds all that the compiler said."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        lines = []
        for each in self.diagnostics:
            lines.append(str(each))
            if each.file and each.line and (text := linecache.getline(each.file, each.line)):
                lines.append("    " + text.strip())
        first = next((d for d in self.diagnostics if d.severity == "error"), Diagnostic("", ""))
        super().__init__("\n".join(lines), first.file, first.line)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.diagnostics,), self.__dict__


class ArgumentTypeError(Error, TypeError):
    """A call has the wrong number of arguments, or one has the wrong type, dtype or rank."""


class ArgumentError(Error, ValueError):
    """An argument is read-only, too small, laid out wrongly, or overlaps an output."""


class KernelFault(Error):
    """A kernel failed while it ran. The arrays that it writes are undefined."""


class DeviceError(Error):
    """The device is missing, cannot run the program, or its driver failed."""


class OutOfMemoryError(Error, MemoryError):
    """The device is out of memory."""


class KernelWarning(UserWarning):
    """Code compiles, but loses an output, or its threads may not give what a plain loop would."""


def from_runtime(kind: int, location: str, message: str) -> Error:
    """The exception for an `OffloadErrorKind`."""
    kinds = {1: DeviceError, 2: OutOfMemoryError, 3: ArgumentError, 4: KernelFault}
    error = kinds.get(kind, Error)
    if place := re.fullmatch(r"(.*):(\d+):\d+", location):
        return error(f"{location}: {message}", place[1], int(place[2]))
    return error(message)
