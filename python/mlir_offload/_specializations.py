"""The versions of a decorated function that have been compiled, one for each set of types."""

import functools
import re
import sys
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import replace

from ._compile import compile
from ._errors import ArgumentError, CompileError, Diagnostic, KernelWarning
from ._frontend import module
from ._frontend.assumptions import Assumption, still_hold
from ._frontend.host import Latitude
from ._frontend.launches import WRONG_GUESS
from ._frontend.signature import Definition
from ._frontend.stretches import PAIRS
from ._native import Function
from ._options import Options, native_target
from ._threads import one_at_a_time
from ._types import ArgumentType

Version = tuple[Function, list[Assumption]]
Widths = frozenset[tuple[int, int]]
"""The position and the width of each argument whose width a version depends on."""

_WRONG_STRIDE = re.compile(r"has stride -?\d+ in dimension \d+, where it must have 1")
_SPELLINGS = {
    "a gpu.barrier": "a barrier()",
    "mark the kernel 'unsafe'": "give the kernel unsafe=True",
    "mark it 'unsafe'": "give it unsafe=True",
    "make the region 'atomic' or 'reduce'": "annotate it as Atomic, or as Reduce to accumulate",
    "--sanitize": "sanitize=True",
}
_NOTES = {
    r"list '\w+' has entry -": "to skip some entries, annotate the output as Atomic, and index it",
    "shares elements with input": "read from a copy of the input, as in x.copy()",
    "a step of this index is no larger": PAIRS,
    r"index -\d+ is out of": "only a constant counts from the end; write x[k % len(x)]",
    r"has size 1\b.*, but '|, but '.*' has size 1$": (
        "only a constant size of 1 is broadcast, as in x[:, k, None]"
    ),
}
"""For the errors of a call, the spellings that work."""


def _in_python(diagnostic: Diagnostic) -> Diagnostic:
    """The compiler's advice is for those who write MLIR."""
    message = diagnostic.message
    for mlir, python in _SPELLINGS.items():
        message = message.replace(mlir, python)
    return replace(diagnostic, message=message)


def _aim(options: Options, types: tuple[ArgumentType, ...]) -> Options:
    """GPU arrays take a call to their own device, whichever one the options name."""
    kinds = [each.device_kind for each in types if each.device_kind]
    if not kinds or "target" in options:
        return options
    # The default target is quickest to look up, but passes over AMD's GPUs.
    if not options.get("device") and kinds[0] != "hip":
        return options
    return {**options, "target": native_target(kinds[0])}


def _make(
    translation: module.Translation, definition: Definition, options: Options, remarks: bool
) -> Version:
    try:
        loaded = compile(translation.text, name=f"<{definition.name}>", remarks=remarks, **options)
    except CompileError as error:
        found = list(map(_in_python, error.diagnostics))
        unproved = {(x.file, x.line): x for x in found if x.message.endswith("[one-owner]")}
        hints = {(at.file, at.line): text for at, text in translation.hints}
        found += (
            replace(x, severity="note", message=hints[at])
            for at, x in unproved.items()
            if at in hints
        )
        raise CompileError(found) from None
    if remarks:
        # The kernels of one sort or scan share a line, and often a remark.
        lines = dict.fromkeys(f"{_in_python(each)}\n" for each in loaded.remarks)
        sys.stderr.write("".join(lines))
    for place, message in translation.surprises:
        with one_at_a_time(warnings):  # Another translation may have turned them off.
            warnings.warn_explicit(message, KernelWarning, place.file, place.line)
    return loaded[definition.symbol], translation.assumptions


@functools.lru_cache(64)
def _checker(text: str, symbol: str) -> Function:
    return compile(text, device="cpu", opt_level=0)[symbol]


class Specializations:
    """Of a function, for one `structure` of its arguments."""

    def __init__(self, remarks: bool, structure: module.Structure | None = None) -> None:
        self._remarks = remarks
        self._structure = structure
        self._versions: dict[Hashable, dict[Widths, Version]] = {}
        self._guesses: dict[Function, str] = {}

    def get(
        self,
        definition: Definition,
        options: Options,
        types: tuple[ArgumentType, ...],
        takes_any_size: bool = False,
    ) -> Version:
        """Threads that ask together share one compilation."""
        types = module.without_idle_twins(definition, types, self._structure)
        key = takes_any_size, *(each._replace(width=0) for each in types)

        def make(latitude: Latitude) -> Version:
            translation = module.translate(definition, types, self._structure, latitude)
            widths = frozenset((at, types[at].width) for at in translation.widths)
            versions[widths] = _make(translation, definition, _aim(options, types), self._remarks)
            self._guesses[versions[widths][0]] = translation.guesses
            return versions[widths]

        with one_at_a_time((self, key)):
            versions = self._versions.setdefault(key, {})
            for widths, version in list(versions.items()):
                if all(types[at].width == width for at, width in widths):
                    if still_hold(version[1]):
                        return version
                    del versions[widths], self._guesses[version[0]]
            try:
                return make(latitude := Latitude(takes_any_size))
            except CompileError:
                if not latitude.has_joined:
                    raise
            # A thread would read what another writes, and the launch says that they overlap.
            return make(Latitude(takes_any_size, joins_twins=False))

    def choose(
        self,
        definition: Definition,
        options: Options,
        types: tuple[ArgumentType, ...],
        stand_ins: Sequence[object],
    ) -> Function:
        """The version for a call that cannot be tried twice. Only the stand-ins' sizes are read."""
        function, _ = self.get(definition, options, types)
        try:
            if guesses := self._guesses.get(function):
                _checker(guesses, definition.symbol)(*stand_ins)
        except ArgumentError as error:
            if WRONG_GUESS not in str(error):
                raise
            function, _ = self.get(definition, options, types, True)
        return function

    def generalize(
        self,
        definition: Definition,
        options: Options,
        failure: tuple[tuple[ArgumentType, ...], Exception],
    ) -> Version | None:
        """The version for any sizes and strides, if the call has failed for want of it."""
        types, error = failure
        for pattern, advice in _NOTES.items():
            if re.search(pattern, str(error)):
                error.add_note(advice)
        is_wrong = WRONG_GUESS in str(error) or _WRONG_STRIDE.search(str(error))
        return self.get(definition, options, types, True) if is_wrong else None
