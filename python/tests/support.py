"""What several test files share."""

import linecache
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import mlir_offload

HERE = Path(__file__).resolve().parent
BASICS = HERE / "basics.mlir"
DEVICE = os.environ.get("OFFLOAD_DEVICE", "").partition(":")[0]

needs_discrete = pytest.mark.skipif(DEVICE != "discrete", reason="needs the discrete device")
needs_own_memory = pytest.mark.skipif(DEVICE == "cpu", reason="the cpu device works in place")


def line_of(mark):
    """The line of basics.mlir that ends with the comment `mark`."""
    lines = BASICS.read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


def ramp(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def assert_works(basics):
    y = np.ones(3, np.float32)
    basics.once(2.0, ramp(3), y)
    assert y.tolist() == [1, 3, 5]


def start_python(code, **variables):
    """Runs `code` in a new interpreter, with this file's names. None unsets a variable."""
    package = Path(mlir_offload.__file__).parent.parent
    environment = {**os.environ, "PYTHONPATH": f"{HERE}:{package}", **variables}
    return subprocess.Popen(
        [sys.executable, "-c", "from support import *\n" + textwrap.dedent(code)],
        env={name: value for name, value in environment.items() if value is not None},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def output_of(process):
    try:
        output, _ = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == 0, output
    return output


def run_python(code, **variables):
    return output_of(start_python(code, **variables))


def run_page(name, capsys):
    """Runs each example of a page of the manual. Yields what it prints, and what the page shows."""
    page = (HERE.parents[1] / "docs" / name).read_text()
    examples = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL)
    assert len(examples) == page.count("```python") > 0
    scope = {"__name__": "example"}
    for code, output in examples:
        linecache.cache["example.py"] = len(code), None, code.splitlines(True), "example.py"
        exec(compile(code, "example.py", "exec"), scope)
        yield capsys.readouterr().out, output
