"""Times matrix products and whole models beside PyTorch, and checks their results.

`export` compiles every case into a folder, and needs torch-mlir for the models. `run` measures what
is in that folder, and needs PyTorch. `costs` measures the compiler, and the memory of a loop.
"""

import argparse
import importlib
import json
import os
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

from suite.worker import Failure, Worker

from mlir_offload import CompileError

from . import costs, programs
from .cases import CASES, ELEMENTS, Case


def export(cases: list[Case], options: argparse.Namespace) -> bool:
    folder, passed = options.folder, True
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "export.json").write_text(json.dumps([options.target, options.small]))
    for case in (replace(case, is_small=options.small) for case in cases):
        if case.is_model:
            models = importlib.import_module(".models", __package__)
            text = models.text_of(case, models.of(case))
        else:
            text = programs.product_text(case)
        (folder / f"{case.name}.mlir").write_text(text)
        for count in costs.LAYERS if case.name == "block-f32" else ():
            layers = models.text_of(case, models.stack(case, count))
            costs.layers_path(folder, count).write_text(layers)
        for target in options.target:
            start = time.perf_counter()
            programs.path_of(folder, case, target).unlink(missing_ok=True)
            try:
                said = programs.store(folder, case, text, target)
            except CompileError as error:
                said, passed = str(error)[:300], False
            print(f"{case.name}, {target}: {time.perf_counter() - start:.1f} s, {said}", flush=True)
    return passed


def run(cases: list[Case], options: argparse.Namespace) -> bool:
    from .measure import COMPILED, EAGER, FUSED, measure

    folder, (targets, is_small) = options.folder, exported(options.folder)
    targets = [options.target] if options.target else targets
    where = "cpu" if targets == ["cpu"] else "cuda"
    device = "cuda" if where == "cuda" else "discrete"
    worker = Worker(device, options.timeout or (300 if options.torch_compile else 60))
    peers, notes, passed, machine = [EAGER] + [COMPILED] * options.torch_compile, [], True, ""
    head = [*(f"{name}, µs" for name in peers + targets), *(f"{x} / eager" for x in targets)]
    print(f"| | {' | '.join(head)} | Goal | Error |\n| --- |{' --: |' * (len(head) + 2)}")
    for case in (replace(case, is_small=is_small) for case in cases):
        paths = {x: path for x in targets if (path := programs.path_of(folder, case, x)).exists()}
        try:
            if not paths:
                raise Failure("it has not been exported")
            result = worker.call(
                measure, case, paths, where, options.torch_compile, options.profile
            )
        except Failure as failure:
            print(f"| {case.name} | failed |", flush=True)
            notes.append(f"{case.name} failed: {failure}")
            passed = False
            continue
        tolerance, machine = ELEMENTS[case.element].tolerance, result.machine
        wrong = {name: x for name, x in result.errors.items() if not x <= tolerance}
        notes += (f"{case.name}: {name} is wrong by {x:.1e}" for name, x in wrong.items())
        passed &= not wrong and len(paths) == len(targets)
        times = result.microseconds
        ratios = {x: f"{times[x] / times[EAGER]:.2f}" for x in paths if x not in wrong}
        cells = [f"{times[name]:.1f}" if name in times else "" for name in peers + targets]
        cells += [*(ratios.get(x, "") for x in targets), str(case.goal or "")]
        error = max(result.errors[x] for x in paths)
        print(f"| {case.name} | {' | '.join(cells)} | {error:.0e} |", flush=True)
        if FUSED in times:
            notes.append(f"{case.name}: {FUSED} takes {times[FUSED]:.1f} µs")
        if case.kind == "resnet18":
            moved = costs.traffic(next(iter(paths.values())), folder / f"{case.name}.mlir", device)
            notes.append(f"{case.name}, on host arrays: {moved}")
        for name, text in result.profiles.items():
            notes.append(f"{case.name}, {name}:\n{text}")
    worker.close()
    print("", *notes, f"Measured on: {machine}", sep="\n")
    return passed


def exported(folder: Path) -> tuple[list[str], bool]:
    """The targets, and whether the sizes are small."""
    if not (path := folder / "export.json").exists():
        sys.exit(f"error: {folder} has no programs; run `export` first")
    targets, is_small = json.loads(path.read_text())
    return targets, is_small


def report_costs(_: list[Case], options: argparse.Namespace) -> bool:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    costs.loop_memory(options.tools)
    if not costs.layers_path(options.folder, 1).exists():
        sys.exit(f"error: {options.folder} has no layers; export block-f32 first")
    costs.compile_costs(options.folder, options.tools, exported(options.folder)[0][0])
    return True


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tensors", description=__doc__)
    commands, steps = parser.add_subparsers(required=True), []
    for name, act in ("export", export), ("run", run), ("costs", report_costs):
        steps.append(step := commands.add_parser(name))
        step.set_defaults(act=act, only="")
        step.add_argument("folder", type=Path)
    first, second, third = steps
    for step in first, second:
        step.add_argument("--only", default="", metavar="PATTERN", help="a regex for the names")
    first.add_argument(
        "--target", type=lambda x: x.split(","), required=True, help="such as sm_90 or cpu"
    )
    first.add_argument("--small", action="store_true", help="small sizes, to test the results")
    second.add_argument("--target", help="measure just this one of the exported targets")
    second.add_argument("--torch-compile", action="store_true", help="time torch.compile too")
    second.add_argument("--profile", action="store_true", help="list each side's kernels")
    second.add_argument("--timeout", type=float, help="seconds for one case")
    third.add_argument("--tools", type=Path, default=Path("build/bin"), help="has offload-compile")
    options = parser.parse_args(argv)
    if not (cases := [case for case in CASES if re.search(options.only, case.name)]):
        parser.error(f"no case matches; they are {', '.join(case.name for case in CASES)}")
    return not options.act(cases, options)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
