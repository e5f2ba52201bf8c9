"""From MLIR to functions that Python can call, or to files."""

import dataclasses
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, Unpack

from . import _cache, _native
from ._errors import ArgumentError, CompileError, Diagnostic
from ._ir import finish, read
from ._native import Function, Output
from ._options import Options, to_text
from ._threads import compiling, one_at_a_time

__all__ = ["Module", "Options", "compile", "emit", "stages"]


class Module:
    """A loaded program. Its public functions are `module.name` and `module["name"]`.

    Iterating gives their names. `remarks` holds what the compiler said.
    """

    def __init__(self, functions: Iterable[Function], remarks: tuple[Diagnostic, ...]) -> None:
        self._functions = {function.name: function for function in functions}
        self.remarks = remarks
        # As attributes of their own, they are found without a call of __getattr__.
        for name, function in self._functions.items():
            self.__dict__.setdefault(name, function)

    def __getattr__(self, name: str) -> Function:
        known = ", ".join(self.__dict__.get("_functions", ())) or "none"
        raise AttributeError(f"the module has no public function {name!r}; it has {known}")

    def __getitem__(self, name: str) -> Function:
        return self._functions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    def __repr__(self) -> str:
        return f"<Module of {', '.join(self) or 'no functions'}>"


def compile(
    ir: object,
    *,
    name: str | None = None,
    remarks: bool = False,
    libraries: Iterable[str | os.PathLike[str]] = (),
    cache: bool = True,
    **options: Unpack[Options],
) -> Module:
    """Compiles and loads text, bytecode, a `Path`, or any object that prints as MLIR.

    `name` is the file name that messages give. With `remarks`, the optimisations say what they
    did, in the module's `remarks`. `libraries` are shared libraries that its host code calls.
    Raises CompileError.
    """
    if isinstance(libraries, str | bytes):
        raise TypeError("libraries must be a list of paths")
    code, diagnostics = build(*read(ir, name), to_text(options), bool(remarks), cache)
    for each in diagnostics:
        if each.severity == "warning":
            warnings.warn(each.message, RuntimeWarning, stacklevel=2)
    paths = [os.fsencode(path) for path in libraries]
    try:
        functions = _native.load(
            code,
            paths,
            defers_faults=bool(options.get("defer_faults")),
            device=options.get("device") or "",
            device_results=bool(options.get("device_results")),
        )
        return Module(functions, diagnostics)
    except ArgumentError as error:  # A library or a symbol is missing.
        raise CompileError([Diagnostic("error", str(error))]) from None


def build(
    source: bytes, name: bytes, options: str, remarks: bool = False, cache: bool = True
) -> tuple[bytes, tuple[Diagnostic, ...]]:
    """The code for `_native.load`, from the cache if it is there."""
    if not cache:
        return _run(source, name, options.encode(), Output.program, remarks)
    is_default = options.startswith("target=native ") and "sanitize" not in options
    toolchain = _native.describe_toolchain() if is_default else _native.describe_toolchain(options)
    key = _cache.make_key(source, name, options.encode(), bytes([remarks]), toolchain)
    with one_at_a_time(key):
        if (entry := _cache.load(key)) is not None:
            said, _, code = entry.partition(b"\n")
            return code, tuple(Diagnostic(*fields) for fields in json.loads(said))
        code, diagnostics = _run(source, name, options.encode(), Output.program, remarks)
        said = json.dumps([dataclasses.astuple(each) for each in diagnostics]).encode()
        _cache.store(key, said + b"\n" + code)
        return code, diagnostics


def _run(
    source: bytes, name: bytes, options: bytes, output: Output, remarks: bool = False
) -> tuple[bytes, tuple[Diagnostic, ...]]:
    with compiling():
        (made,), diagnostics = finish(*_native.compile(source, name, options, output, remarks))
    return made, diagnostics


def emit(
    ir: object,
    output: Literal["obj", "shared", "llvm", "header"],
    *,
    name: str | None = None,
    runtime: Literal["stream", "omptarget"] = "stream",
    **options: Unpack[Options],
) -> bytes:
    """Compiles ahead of time, and returns the file that `offload-compile --emit` would write."""
    if output not in ("obj", "shared", "llvm", "header"):
        raise ValueError(f"output must be obj, shared, llvm or header, not {output!r}")
    if runtime not in ("stream", "omptarget"):
        raise ValueError(f"runtime must be stream or omptarget, not {runtime!r}")
    text = f"{to_text(options)} runtime={runtime}".encode()
    return _run(*read(ir, name), text, Output[output])[0]


def stages(ir: object, *, name: str | None = None, **options: Unpack[Options]) -> dict[str, str]:
    """Compiles, and returns the text of each step, in order.

    The keys name the stages of MLIR, such as "1-checked.mlir", and then each target's LLVM IR
    and code, such as "sm_90.ptx".
    """
    with tempfile.TemporaryDirectory() as folder:
        text = os.fsencode(f'{to_text(options)} save-temps="{folder}/step"')
        _run(*read(ir, name), text, Output.program)
        return {
            path.name.removeprefix("step."): path.read_text(encoding="utf-8")
            for path in sorted(Path(folder).iterdir())
            if path.suffix in (".mlir", ".ll", ".ptx", ".s")
        }
