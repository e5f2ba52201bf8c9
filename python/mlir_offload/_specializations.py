"""The versions of a decorated function that have been compiled, one for each set of types."""

import warnings
from dataclasses import replace

from ._compile import compile
from ._errors import CompileError, Diagnostic, KernelWarning
from ._frontend import module
from ._frontend.assumptions import Assumption, still_hold
from ._frontend.signature import Definition
from ._native import Function
from ._options import Options
from ._threads import one_at_a_time
from ._types import ArgumentType

Version = tuple[Function, list[Assumption]]

_SPELLINGS = {
    "a gpu.barrier": "a barrier()",
    "mark the kernel 'unsafe'": "give the kernel unsafe=True",
    "mark it 'unsafe'": "give it unsafe=True",
    "--sanitize": "sanitize=True",
}


def _in_python(diagnostic: Diagnostic) -> Diagnostic:
    """The compiler's advice is for those who write MLIR."""
    message = diagnostic.message
    for mlir, python in _SPELLINGS.items():
        message = message.replace(mlir, python)
    return replace(diagnostic, message=message)


def _make(definition: Definition, options: Options, types: tuple[ArgumentType, ...]) -> Version:
    text, assumptions, surprises = module.translate(definition, types)
    try:
        loaded = compile(text, name=f"<{definition.name}>", **options)
    except CompileError as error:
        raise CompileError(map(_in_python, error.diagnostics)) from None
    for place, message in surprises:
        with one_at_a_time(warnings):  # Another translation may have turned them off.
            warnings.warn_explicit(message, KernelWarning, place.file, place.line)
    return loaded[definition.symbol], assumptions


class Specializations:
    def __init__(self) -> None:
        self._versions: dict[tuple[ArgumentType, ...], Version] = {}

    def get(
        self, definition: Definition, options: Options, types: tuple[ArgumentType, ...]
    ) -> Version:
        """Threads that ask together share one compilation."""
        with one_at_a_time((self, types)):
            version = self._versions.get(types)
            if not version or not still_hold(version[1]):
                version = self._versions[types] = _make(definition, options, types)
            return version
