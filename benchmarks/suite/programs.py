"""Our side of a benchmark, as a function of the number of repetitions and the arguments."""

import functools
import inspect
import linecache
from collections.abc import Callable
from pathlib import Path

import mlir_offload
from mlir_offload import Compiled, In, Options, Out

Program = Callable[..., object]


def options_of(variant: str, has_time_loop: bool = False) -> Options:
    """A variant is "" for the defaults, "unchecked", a level such as "O0", or "no-NAME"."""
    # The compiler merges an innermost loop's rounds, which must never be the repetitions.
    disabled = [] if has_time_loop else ["time-blocking"]
    if variant.startswith("no-"):
        return {"disable": [*disabled, variant.removeprefix("no-")]}
    if variant in ("O0", "O1", "O2"):
        return {"opt_level": int(variant[1])}
    if variant not in ("", "unchecked"):
        raise ValueError(f"unknown variant {variant!r}")
    return {"bounds_checks": not variant, "disable": disabled}


def repeat(step: Program, options: Options) -> Compiled[..., None]:
    """A host function that calls `step` in a loop, which is where RAJAPerf has its repetitions.

    A host function cannot take `*args`, so this one's text is made to suit the step.
    """
    parameters = inspect.signature(step).parameters
    kinds = {int: "int", float: "float", In: "In"}
    declared = [f"{name}: {kinds.get(each.annotation, 'Out')}" for name, each in parameters.items()]
    source = (
        f"def repeated(reps: int, {', '.join(declared)}) -> None:\n"
        "    for _ in range(reps):\n"
        f"        _step({', '.join(parameters)})\n"
    )
    file = f"<repeated {step.__name__}({', '.join(parameters)})>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {"_step": step, "In": In, "Out": Out, "__name__": __name__}
    exec(compile(source, file, "exec"), scope)
    repeated: Callable[..., None] = scope["repeated"]  # type: ignore[assignment]
    return mlir_offload.host(**options)(repeated)


@functools.cache
def load(step: Program | Path, variant: str, has_time_loop: bool = False) -> Program:
    options = options_of(variant, has_time_loop)
    if isinstance(step, Path):
        return mlir_offload.compile(step, **options)[step.stem]
    return repeat(step, options)
