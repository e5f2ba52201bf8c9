"""The kernels of benchmarks/suite give their twins' results, and RAJAPerf's checksums."""

import ctypes
import json
import math
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import HERE, needs_discrete, run_python
from tool_support import BUILD, TOOL, by_tool

sys.path.append(str(HERE.parents[1]))
from benchmarks.suite import __main__ as harness  # noqa: E402
from benchmarks.suite import baselines, measure, programs, report  # noqa: E402
from benchmarks.suite.figures import DEFAULT  # noqa: E402
from benchmarks.suite.kernels import BENCHMARKS, RAJAPERF, RESPELLED  # noqa: E402
from benchmarks.suite.problem import Array, Role, make  # noqa: E402

# What RAJAPerf's CUDA variant printed on an H100, from the repository ZuseZ4/rust_perf.
PUBLISHED = {
    "DEL_DOT_VEC_2D": 12406.856982094239,
    "ENERGY": 97909.139016534247,
    "FIR": 1606185.9025064281,
    "LTIMES": 24980980.280697551,
    "MATVEC_3D_STENCIL": 409996.67704533503,
    "PRESSURE": 97909.139016534247,
    "VOL3D": 25748.629110422270,
}
LLVM = BUILD / "llvm-prefix.txt"
HAS_OMPTARGET = LLVM.exists() and Path(LLVM.read_text().strip(), "lib/libomptarget.so").exists()


@pytest.fixture(scope="module")
def openmp(tmp_path_factory):
    return baselines.build("check", tmp_path_factory.mktemp("twins"))


def test_the_suite_is_whole():
    assert (len(RAJAPERF), len(RESPELLED)) == (71, 20)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_results(name, openmp):
    assert measure.check(name, openmp) is None


def compiled_by_tool(name, folder, flag):
    text = measure.mlir_of(name).replace('@"benchmarks.suite.programs.repeated"', "@repeated")
    library, step = Path(folder, f"{name.replace('/', '-')}.so"), BENCHMARKS[name].step
    entry = step.stem if isinstance(step, Path) else "repeated"
    return by_tool(text, entry, library, flag)[0]


@needs_discrete
@pytest.mark.skipif(not TOOL.exists(), reason="needs offload-compile")
@pytest.mark.parametrize("name", RAJAPERF)
def test_results_in_gpu_form(name, openmp, tmp_path, monkeypatch):
    program = compiled_by_tool(name, tmp_path, "--emulate-gpu")
    monkeypatch.setattr(programs, "load", lambda *_: program)
    assert measure.check(name, openmp) is None


@pytest.mark.parametrize("name", RAJAPERF)
def test_every_twin_changes_its_outputs(name, openmp):
    trial = measure.small_trial(name)
    before = [result.copy() for result in trial.results()]
    baselines.bind(openmp, trial.benchmark.twin, trial.values)(1, baselines.Action.RUN)
    assert all(measure.difference([a], [b]) for a, b in zip(trial.results(), before, strict=True))


def test_a_wrong_kernel_has_no_ratio(openmp, monkeypatch):
    monkeypatch.setitem(BENCHMARKS, "MUL", replace(RAJAPERF["MUL"], step=RAJAPERF["DAXPY"].step))
    assert "relative error" in measure.check("MUL", openmp)
    case = measure.Case("MUL", 1000, ("openmp", "numpy"), reps=2)
    result = measure.measure(case, {"openmp": openmp})
    assert result.failures and math.isnan(report.ratio(result, "openmp"))


def checksum(array):
    values = array.ravel()
    turns = (np.arange(len(values)) + np.where(values >= 0, 1, 0.5)).astype(np.longdouble)
    turns *= 1 / math.pi
    return float(((turns - np.floor(turns) + 0.5) * abs(values)).sum())


def checksum_after(name, program, reps):
    arguments = RAJAPERF[name].arguments(DEFAULT)
    values = make(arguments, np)
    if name == "FIR":
        libc = ctypes.CDLL("libc.so.6")
        libc.srand(4793)
        values[1][:] = [libc.rand() / 2147483647 for _ in values[1]]
    program(reps, *values)
    pairs = zip(arguments, values, strict=True)
    outputs = [v for each, v in pairs if isinstance(each, Array) and each.role & Role.WRITTEN]
    return sum(map(checksum, outputs[1:] if name == "PRESSURE" else outputs))


def repetitions(name):
    """Only LTIMES adds to what the repetition before it left."""
    return RAJAPERF[name].reps if name == "LTIMES" else 2


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_checksums(name):
    found = checksum_after(name, programs.load(RAJAPERF[name].step, ""), repetitions(name))
    assert found == pytest.approx(PUBLISHED[name], rel=1e-10)


def checksum_on_omptarget(name, folder):
    program = compiled_by_tool(name, folder, "--runtime=omptarget")
    return checksum_after(name, program, repetitions(name))


@pytest.mark.skipif(not HAS_OMPTARGET, reason="needs libomptarget")
def test_published_checksums_on_omptarget(tmp_path):
    printed = run_python(f"""
        from test_suite import *
        print(json.dumps({{k: checksum_on_omptarget(k, {str(tmp_path)!r}) for k in PUBLISHED}}))
    """)
    assert json.loads(printed) == pytest.approx(PUBLISHED, rel=1e-10)


@needs_discrete
def test_no_more_is_copied_than_a_careful_programmer_would():
    printed = run_python(
        """
        from test_suite import *
        moved = dict.fromkeys(Role, 0)
        for name in PUBLISHED:
            trial = measure.small_trial(name)
            programs.load(trial.benchmark.step, "")(3, *trial.values)
            for role in Role:
                moved[role] += sum(trial.values[k].nbytes for k in trial.positions(role))
        print(f"wanted to {moved[Role.READ]}, wanted from {moved[Role.WRITTEN]}")
        """,
        OFFLOAD_STATS="1",
    )
    for way in ("to", "from"):
        wanted = int(re.search(rf"wanted {way} (\d+)", printed)[1])
        assert 0.9 * wanted < int(re.search(rf"{way}_device_bytes=(\d+)", printed)[1]) <= wanted


def test_the_command(openmp, tmp_path, monkeypatch):
    monkeypatch.setattr(baselines, "build", lambda *_: openmp)
    flags = ["--figures=cpu", "--only=TRIAD", "--size=1000"]
    assert harness.main([str(tmp_path), *flags]) == 0
    results = json.loads((tmp_path / "results.json").read_text())
    assert set(results["figures"]["cpu"]["TRIAD"]["microseconds"]) == {"openmp", "numpy"}
    assert "| On the CPU, to OpenMP | 1 of 1 |" in (tmp_path / "figures.md").read_text()
    assert harness.main([str(tmp_path), *flags, "--mlir"]) == 0
    assert "offload.launch" in (tmp_path / "TRIAD.mlir").read_text()


@pytest.mark.parametrize("flag", ["--figures=fast", "--only=TRIADS", "--variants=O7"])
def test_bad_flags(flag, tmp_path, capsys):
    with pytest.raises(SystemExit):
        harness.main([str(tmp_path), flag])
    assert "error:" in capsys.readouterr().err
