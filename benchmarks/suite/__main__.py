"""Times RAJAPerf's kernels beside CUDA and OpenMP, and checks their results.

Writes figures.md, results.json and performance.svg. A benchmark that fails is reported, and the
others go on.
"""

import argparse
import dataclasses
import fnmatch
import json
import os
import queue
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import baselines, report
from .figures import FIGURES
from .measure import Case, Result, compile_ahead, identify_gpu, measure, mlir_of, prepare_gpu
from .programs import options_of
from .worker import Failure, Worker

CORES = len(os.sched_getaffinity(0))


def parse(argv: list[str]) -> argparse.Namespace:
    def words(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(prog="python -m benchmarks.suite", description=__doc__)
    add = parser.add_argument
    add("out", type=Path, help="the folder for the results")
    add("--figures", type=words, default=list(FIGURES), help=f"some of {','.join(FIGURES)}")
    add("--only", type=words, default=["*"], help="patterns of names, such as 'ATAX,LTIMES*'")
    add("--variants", type=words, default=[], help="more columns: unchecked, O0 to O2, no-NAME")
    add("--mlir", action="store_true", help="only write each benchmark's module")
    add("--size", type=int, help="the number of elements, in place of each figure's own")
    add("--twins", type=Path, default=Path("build/twins"), help="keeps the compiled twins")
    add("--timeout", type=float, default=60, help="the seconds after which a benchmark is stopped")
    arguments = parser.parse_args(argv)
    try:
        arguments.cases = select(arguments)
    except ValueError as error:
        parser.error(str(error))
    return arguments


def select(arguments: argparse.Namespace) -> dict[str, list[Case]]:
    for variant in arguments.variants:
        options_of(variant)
    cases: dict[str, list[Case]] = {}
    for figure in arguments.figures:
        if figure not in FIGURES:
            raise ValueError(f"unknown figure {figure!r}")
        for case in FIGURES[figure]():
            if any(fnmatch.fnmatchcase(case.name, pattern) for pattern in arguments.only):
                place = "cupy" if "cupy" in case.columns else "numpy"
                more = (f"{place}:{variant}" for variant in arguments.variants)
                columns = tuple(dict.fromkeys((*case.columns, *more)))
                size = arguments.size or case.size
                chosen = dataclasses.replace(case, size=size, columns=columns)
                cases.setdefault(figure, []).append(chosen)
    if not cases:
        raise ValueError("these figures have no benchmark with such a name")
    return cases


def compile_all(cases: Iterable[Case], device: str, timeout: float) -> dict[str, str]:
    """Fills the cache, with a process on each core. Returns the failures, by benchmark."""
    jobs = dict.fromkeys(
        (case.name, column.partition(":")[2])
        for case in cases
        for column in (*case.columns, case.same_bits_as or "")
    )
    workers = [Worker(device, timeout) for _ in range(min(CORES, len(jobs)))]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)
    failures = {}

    def compile_one(job: tuple[str, str]) -> None:
        worker = idle.get()
        try:
            worker.call(compile_ahead, *job)
        except Failure as failure:
            failures[job[0]] = str(failure)
        idle.put(worker)

    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(compile_one, jobs))
        list(pool.map(Worker.close, workers))
    return failures


def save(results: report.Results, out: Path) -> None:
    (out / "results.json").write_text(json.dumps(dataclasses.asdict(results), indent=1))
    (out / "figures.md").write_text(report.markdown(results), encoding="utf-8")
    if "large" in results.figures:
        (out / "performance.svg").write_text(report.chart(results))


def run_on(
    device: str,
    cases: dict[str, list[Case]],
    arguments: argparse.Namespace,
    results: report.Results,
) -> None:
    every = [case for figure in cases.values() for case in figure]
    worker, start = Worker(device, arguments.timeout), time.monotonic()
    with ThreadPoolExecutor() as pool:
        refused = pool.submit(compile_all, every, device, arguments.timeout)
        kinds = {"openmp": "openmp"}
        if device == "cuda":
            name, architecture = worker.call(identify_gpu)
            results.machine = f"an {name}"
            kinds = {"cuda": architecture, "tuned": f"{architecture}-restrict"}
        builds = {k: pool.submit(baselines.build, kinds[k], arguments.twins) for k in kinds}
        if device == "cuda":
            worker.call(prepare_gpu, max(case.bytes() for case in every))
        twins = {column: build.result() for column, build in builds.items()}
    for figure in cases:
        for case in cases[figure]:
            try:
                if case.name in refused.result():
                    raise Failure(refused.result()[case.name])
                result = worker.call(measure, case, twins)
            except Failure as failure:
                result = Result(failures=[str(failure)])
            results.figures.setdefault(figure, {})[case.name] = result
            save(results, arguments.out)
            outcome = report.number(report.ratio(result, case.columns[0]))
            clock = time.monotonic() - start
            print(f"{clock:5.1f} s  {figure} {case.name} {outcome}", *result.failures, flush=True)
    worker.close()


def main(argv: list[str]) -> int:
    arguments = parse(argv)
    arguments.out.mkdir(parents=True, exist_ok=True)
    if arguments.mlir:
        for name in {case.name for figure in arguments.cases.values() for case in figure}:
            (arguments.out / f"{name.replace('/', '-')}.mlir").write_text(mlir_of(name))
        return 0
    results = report.Results(f"{CORES} cores")
    for device in ("cuda", "cpu"):
        cases = {
            figure: chosen
            for figure, chosen in arguments.cases.items()
            if chosen[0].on_gpu == (device == "cuda")
        }
        try:
            if cases:
                run_on(device, cases, arguments, results)
        except Failure as failure:
            print(f"{failure}\nThe figures other than 'cpu' need a GPU and CuPy.", file=sys.stderr)
            return 1
    print(report.summary(results))
    return any(result.failures for each in results.figures.values() for result in each.values())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
