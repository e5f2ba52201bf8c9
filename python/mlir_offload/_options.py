"""The compiler's options, and their text for the pipeline."""

import re
from collections.abc import Sequence
from typing import TypedDict


class Options(TypedDict, total=False):
    """Options of the compiler. docs/tools.md describes the flag behind each."""

    target: str | Sequence[str]
    """Architectures such as "sm_90" and "cpu". The default, "native", suits this machine."""
    device: str | None
    """What runs a call that has no GPU array, such as "cpu", in place of OFFLOAD_DEVICE."""
    opt_level: int
    """0 to 3, the default."""
    disable: str | Sequence[str]
    """Optimisations to leave out, such as "fusion"."""
    auto: bool
    """Turns linalg ops and parallel loops into kernels."""
    sanitize: bool
    """Finds races and stale data as the program runs, on the CPU."""
    bounds_checks: bool
    """True by default."""
    debug: bool
    """Adds line tables."""
    autotune: bool
    """Times several schedules of each kernel at its first launch, and keeps the fastest."""
    contract: bool
    """A multiply and an add may round once, in every kernel."""
    tf32: bool
    """Matrix units may round the float32 factors of a product to 10 bits after the point."""
    defer_faults: bool
    """A call on GPU arrays does not wait for its checks. The next wait raises their fault."""
    device_results: bool
    """A call on GPU arrays returns arrays of their library, on that GPU, rather than NumPy's."""


def _join(option: str, value: str | Sequence[str]) -> str:
    names = value.split(",") if isinstance(value, str) else value
    for name in names:
        if not isinstance(name, str) or not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise ValueError(f"{option} cannot include {name!r}")
    return ",".join(names)


def native_target(device: str | None) -> str:
    """The target that suits this machine's devices of one kind, or its default ones."""
    if device is None:
        return "native"
    if not isinstance(device, str) or not re.fullmatch(r"\w+(:\d+)?", device, re.ASCII):
        raise ValueError(f"device must be a name such as 'cpu' or 'cuda:0', not {device!r}")
    return f"native-{device.partition(':')[0]}"


def to_text(options: Options) -> str:
    """The options of `offload-pipeline`. The pipeline itself checks the names in them."""
    for name in options:
        if name not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"unknown option {name!r}; expected one of {known}")
    level = options.get("opt_level", 3)
    if level not in range(4):
        raise ValueError(f"opt_level must be 0, 1, 2 or 3, not {level!r}")
    targets = _join("target", options.get("target", native_target(options.get("device"))))
    if not targets:
        raise ValueError("target must name an architecture")
    words = [f"target={targets}", f"O={int(level)}"]
    if disabled := options.get("disable"):
        words.append(f"disable={_join('disable', disabled)}")
    flags = {
        "auto": options.get("auto"),
        "sanitize": options.get("sanitize"),
        "no-bounds-checks": not options.get("bounds_checks", True),
        "g": options.get("debug"),
        "autotune": options.get("autotune"),
        "contract": options.get("contract"),
        "tf32": options.get("tf32"),
    }
    return " ".join(words + [flag for flag, on in flags.items() if on])
