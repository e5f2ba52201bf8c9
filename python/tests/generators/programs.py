"""A generated program, and its comparison with an oracle."""

import itertools
import linecache
import math
import statistics
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

import mlir_offload as mo
from mlir_offload._native import describe

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]

MARGIN = 8

_files = itertools.count()


class Excluded(Exception):
    """The call is no test: the manual lists it as a difference, or it would take too long."""


def load(source, **replacements):
    """Runs a program's text, and returns its globals, with some of them replaced."""
    file = f"<program {next(_files) % 64}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    scope = {**vars(mo), "__name__": "program", "np": np, "math": math, "Annotated": Annotated}
    exec(compile(source, file, "exec"), scope)
    scope.update(replacements)
    return scope


def indent(lines):
    return textwrap.indent("\n".join(lines), "    ").splitlines()


def strict_at(site, index):
    """The oracle's `at`. NumPy's own arrays would count any negative index from the end."""
    if index < 0:
        raise IndexError(f"index {index} is negative")
    return index


def interpreted(source, options, **replacements):
    return mo.kernel(interpret=True, **options)(load(source, **replacements)["f"])


def pick_level(rng):
    """The proofs are the same at every level, and level 0 compiles in a quarter of the time."""
    return {"opt_level": rng.choice([0] * 8 + [1, 2, 3, 3])}


def embed(values, gaps=False):
    """The values, as a view of a larger array, in which a stray write shows."""
    values = np.asarray(values)
    step = 2 if gaps and values.ndim else 1
    memory = np.full(step * values.size + 2 * MARGIN, 85).astype(values.dtype)
    view = memory[MARGIN : MARGIN + step * values.size : step].reshape(values.shape)
    view[...] = values
    return view


def _clone(call):
    """A copy of the arguments in which views overlap as before, and the memory behind them."""
    memory, copy = {}, dict(call)
    for name, value in call.items():
        if isinstance(value, np.ndarray):
            base = value if value.base is None else value.base
            _, new = memory.setdefault(id(base), (name, base.copy()))
            offset = value.ctypes.data - base.ctypes.data if value.size else 0
            copy[name] = np.ndarray(value.shape, value.dtype, new, offset, value.strides)
    return copy, dict(memory.values())


def layout(call):
    """Calls with the same layout share their compiled code."""
    has_fields = [getattr(getattr(value, "dtype", None), "names", None) for value in call.values()]
    plain = (
        x[names[0]] if names else x for x, names in zip(call.values(), has_fields, strict=True)
    )
    return tuple(describe(value)._replace(width=0) for value in plain)


@dataclass
class Program:
    source: str
    """It defines the function `f`, without a decorator."""
    options: list[dict]
    """One for each compilation."""
    calls: list[dict]
    oracle: Callable
    decorator: Callable = mo.kernel
    signless: tuple[str, ...] = ()
    """Outputs in which the sign of a zero depends on the order of threads."""
    explain: Callable = lambda name, places: ""
    """Says which inputs gave these elements of an output."""

    def __str__(self):
        return f"# {self.decorator.__name__}(f) with {self.options}\n{self.source}"


class Verdict(NamedTuple):
    outcome: str
    """One of ran, faulted, refused and failed."""
    text: str = ""
    results: int = 0
    faults: int = 0


class Outcome(NamedTuple):
    error: Exception | None
    values: dict


def run(function, call, errors=mo.Error, resident=False):
    arguments, memory = _clone(call)
    held = mo.resident(*memory.values() if resident else ())
    try:
        with held, np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            results = function(*arguments.values())
    except errors as error:
        return Outcome(error, memory)
    if results is not None:
        results = results if isinstance(results, tuple) else (results,)
        memory.update({f"result {k}": np.array(value) for k, value in enumerate(results)})
    return Outcome(None, memory)


def expect(oracle, call):
    """The oracle's outcome, or None where the manual lets compiled code differ from Python."""
    try:
        outcome = run(oracle, call, (mo.Error, IndexError, ValueError, AssertionError))
    except (Excluded, ZeroDivisionError):
        return None
    return None if isinstance(getattr(outcome.error, "__cause__", 0), OverflowError) else outcome


def _differs(got, wanted, signless):
    if wanted.dtype.kind == "c":
        return _differs(got.real, wanted.real, signless) | _differs(got.imag, wanted.imag, signless)
    if wanted.dtype.kind != "f":
        return got != wanted
    same = (got == wanted) & (signless | (np.signbit(got) == np.signbit(wanted)))
    return ~(same | np.isnan(got) & np.isnan(wanted))


def _disagreement(program, got, wanted):
    if bool(got.error) != bool(wanted.error) or isinstance(got.error, mo.DeviceError):
        return f"compiled: {got.error or 'no error'}\noracle: {wanted.error or 'no error'}"
    if isinstance(got.error, mo.Error) and not got.error.line:
        return f"the error has no line: {got.error}"
    # Only a fault inside a kernel leaves a host function's arrays undefined.
    if got.error and not (program.decorator is mo.host and isinstance(got.error, mo.ArgumentError)):
        return ""
    for name, theirs in wanted.values.items():
        ours = got.values[name]
        if ours.shape != theirs.shape:
            return f"{name} has shape {ours.shape}, not {theirs.shape}"
        if len(at := np.flatnonzero(_differs(ours, theirs, name in program.signless))[:6]):
            text = f"the memory of {name} holds {ours.flat[at].tolist()} at {at.tolist()}, not "
            text += f"{theirs.flat[at].tolist()}" + f", after {got.error}" * bool(got.error)
            return text + program.explain(name, at - MARGIN)
    return ""


def _show(call):
    def brief(value):
        if not isinstance(value, np.ndarray):
            return repr(value)
        return f"{value.dtype}{list(value.shape)}" + f" {value.tolist()}" * (value.size <= 12)

    return textwrap.fill(", ".join(f"{name}={brief(value)}" for name, value in call.items()), 100)


def check(program):
    usual = statistics.mode(map(layout, program.calls))
    calls = [call for call in program.calls if layout(call) == usual]
    known = [(call, wanted) for call in calls if (wanted := expect(program.oracle, call))]
    if not known:
        return Verdict("refused", "the generator made no call that the oracle can judge")
    faults = sum(bool(wanted.error) for _, wanted in known)
    for options in program.options:
        function = program.decorator(**{"interpret": False} | options)(load(program.source)["f"])
        for number, (call, wanted) in enumerate(known):
            resident = program.decorator is mo.host and number % 4 == 3
            errors = (mo.Error, ValueError) if options.get("interpret") else mo.Error
            got = run(function, call, errors, resident)
            if isinstance(got.error, mo.CompileError | mo.ArgumentTypeError):
                # A refusal is right if some call breaks the rule that it names.
                rules = {str(x.error).rpartition(" ")[2] for _, x in known if x.error}
                if any(rule.startswith("[") and rule in str(got.error) for rule in rules):
                    return Verdict("faulted", faults=1)
                return Verdict("refused", str(got.error))
            if text := _disagreement(program, got, wanted):
                where = " and resident arrays" * resident
                return Verdict("failed", f"{_show(call)}\nWith {options}{where}, {text}")
    return Verdict("faulted" if faults else "ran", "", len(known) - faults, faults)
