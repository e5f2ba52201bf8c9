"""Times one case on both sides, and checks the results against PyTorch's in float64."""

import copy
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

import mlir_offload

from . import models, programs
from .cases import ELEMENTS, Case

Launch = Callable[[], Any]
EAGER, COMPILED, FUSED = "eager", "torch.compile", "eager with fused attention"
_ROUNDS = 7
_CYCLES_IN_A_MICROSECOND = 2000


@dataclass
class Result:
    machine: str
    microseconds: dict[str, float] = field(default_factory=dict)
    """For each of PyTorch's ways, and for each target."""
    errors: dict[str, float] = field(default_factory=dict)
    profiles: dict[str, str] = field(default_factory=dict)


def _time_on_cpu(launch: Launch) -> Callable[[], float]:
    def once() -> float:
        start = time.perf_counter()
        launch()
        return 1e6 * (time.perf_counter() - start)

    return once


def _time_on_gpu(launch: Launch) -> Callable[[], float]:
    """The device spins until the host has queued a whole batch, so the host's time is left out."""

    def batch(count: int, delay: float) -> tuple[float, float]:
        first, last = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(int(delay * _CYCLES_IN_A_MICROSECOND))
        first.record()
        start = time.perf_counter()
        for _ in range(count):
            launch()
        queued = time.perf_counter() - start
        last.record()
        last.synchronize()
        return 1e3 * first.elapsed_time(last) / count, 1e6 * queued / count

    device, host = batch(1, 5000)
    count = max(1, min(20, int(10_000 / device)))
    return lambda: batch(count, min(500 + 2 * count * host, 50_000))[0]


def _profile(launch: Launch) -> str:
    """Each kernel and copy of one call, in order."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        launch()
        torch.cuda.synchronize()
    events = (x for x in profile.events() if x.device_type == torch.autograd.DeviceType.CUDA)
    spans = sorted((x.time_range.start, x.time_range.elapsed_us(), x.name) for x in events)
    return "".join(f"{length:10.1f} µs  {name[:120]}\n" for _, length, name in spans)


def _problem(case: Case, where: str) -> tuple[list[Any], dict[str, Any], int, Any]:
    """Our arguments; PyTorch's functions, and how many of those they take; and the right result."""
    torch.manual_seed(0)
    dtype = getattr(torch, ELEMENTS[case.element].name)
    if case.is_model:
        model, x = models.of(case).to(where), torch.randn(case.sizes, device=where).to(dtype)
        peers = {EAGER: model}
        if case.kind == "block":
            peers[FUSED] = copy.deepcopy(model)
            peers[FUSED].is_fused = True
        right = copy.deepcopy(model).double()(x.double())
        return [x, *models.weights_of(model).values()], peers, 1, right

    def multiply(a: Any, b: Any) -> Any:
        return (a.T if case.kind == "transposed-a" else a) @ (
            b.T if case.kind == "transposed-b" else b
        )

    a, b = (torch.randn(shape, device=where).to(dtype) for shape in case.operands()[:2])
    return [a, b], {EAGER: multiply}, 2, multiply(a.double(), b.double())


def measure(
    case: Case, paths: dict[str, Path], where: str, compiles: bool, profiles: bool
) -> Result:
    """`paths` has the program for each target, and `where` is PyTorch's device."""
    torch.set_grad_enabled(False)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    is_gpu = where == "cuda"
    result = Result(torch.cuda.get_device_name() if is_gpu else "CPU")
    arguments, peers, taken, right = _problem(case, where)
    if compiles:
        torch.compiler.reset()
        peers[COMPILED] = torch.compile(peers[EAGER], dynamic=False)

    def theirs(function: Any) -> Launch:
        given = arguments[:taken]
        return lambda: function(*given)

    def ours(path: Path) -> Launch:
        function = programs.load(path)
        if case.is_model:
            return lambda: function(*arguments)
        out = torch.full(right.shape, torch.nan, dtype=arguments[0].dtype, device=where)

        def launch() -> Any:
            function(*arguments, out)
            return out

        return launch

    launches = {name: theirs(function) for name, function in peers.items()}
    launches |= {target: ours(path) for target, path in paths.items()}
    for launch in [*launches.values()] * 2:
        launch()
    mlir_offload.synchronize()
    timers = {name: (_time_on_gpu if is_gpu else _time_on_cpu)(x) for name, x in launches.items()}
    # The sides take turns, so that a card that is warming up favours none.
    rounds = [[timer() for timer in timers.values()] for _ in range(_ROUNDS if is_gpu else 1)]
    for (name, launch), *times in zip(launches.items(), *rounds, strict=True):
        result.microseconds[name] = statistics.median(times)
        got = torch.as_tensor(launch()).double()
        result.errors[name] = float((got - right).abs().max() / right.abs().max())
        if profiles:
            result.profiles[name] = _profile(launch)
    mlir_offload.synchronize()
    return result
