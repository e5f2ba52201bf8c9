"""`remarks=True` and OFFLOAD_PROFILE speak of the user's own lines."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
from support import run_page, run_python

from mlir_offload import In, Out, _native, each, host, kernel


def gather(at: In, x: In, y: Out) -> None:
    for i in each(y):
        y[i] = x[at[i]]


LOAD = gather.__code__.co_firstlineno + 2
STAYS = f"{__file__}:{LOAD}:16: remark: the bounds check of 'x' stays in the kernel"


def run(function, dtype=np.float64):
    y = np.zeros(3, dtype)
    function(np.array([2, 0, 1]), np.array([5, 6, 7], dtype), y)
    assert y.tolist() == [7, 5, 6]


def test_remarks_come_once_for_each_version(capsys):
    run(kernel(gather))
    assert capsys.readouterr() == ("", "")
    function = kernel(remarks=True)(gather)
    for dtype, count in (np.float64, 1), (np.float64, 0), (np.int32, 1):
        run(function, dtype)
        printed = capsys.readouterr()
        assert (printed.out, printed.err.count(STAYS)) == ("", count)


def test_remarks_come_from_the_cache(capsys, monkeypatch):
    run(kernel(remarks=True)(gather))
    first = capsys.readouterr().err
    monkeypatch.setattr(_native, "compile", lambda *_: pytest.fail("it was not in the cache"))
    run(kernel(remarks=True)(gather))
    assert STAYS in first and capsys.readouterr().err == first


@pytest.mark.parametrize("remarks", [False, True])
def test_a_host_function_decides_for_its_kernels(remarks, capsys):
    inner = kernel(remarks=not remarks)(gather)

    @host(remarks=remarks)
    def outer(at, x, y):
        inner(at, x, y)

    run(outer)
    assert (STAYS in capsys.readouterr().err) == remarks


def test_remarks_with_an_object_for_an_argument(capsys):
    @dataclass
    class Table:
        at: np.ndarray
        x: np.ndarray

    inner = kernel(gather)

    @host(remarks=True)
    def outer(table, y):
        inner(table.at, table.x, y)

    run(lambda at, x, y: outer(Table(at, x), y))
    assert f"{__file__}:{LOAD}:16: remark: " in capsys.readouterr().err


def test_the_page(capsys):
    for printed, output in run_page("profiling.md", capsys):
        assert printed == output


def test_the_profile(tmp_path):
    path = tmp_path / "timeline.json"
    code = "from test_kernel_profile import *\nfunction = kernel(gather)\n" + "run(function)\n" * 2
    table = run_python(code, OFFLOAD_PROFILE=str(path))
    place = f"{__file__}:{LOAD - 2}:1"
    (row,) = [line for line in table.splitlines() if line.endswith(f"gather_kernel at {place}")]
    assert row.split()[2] == "2"
    events = json.loads(path.read_text())["traceEvents"]
    kernels = [event["args"] for event in events if event.get("cat") == "kernel"]
    assert kernels == 2 * [{"location": place, "estimated bytes": 72}]


def test_a_bad_profile_is_an_exception():
    code = """
        from test_kernel_profile import *
        with pytest.raises(mlir_offload.DeviceError) as error:
            run(kernel(gather))
        print(error.value)
    """
    assert "OFFLOAD_PROFILE is 'on'; expected 0, 1" in run_python(code, OFFLOAD_PROFILE="on")
