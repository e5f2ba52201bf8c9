"""Kernels whose source is in no file."""

import os
import pty
import subprocess
import sys

import pytest

IMPORTS = "import numpy as np; from mlir_offload import *"
HELPER = "def twice(v):\n    return 2 * v\n"
KERNEL = "@kernel\ndef f(out: Out):\n    for i in each(out):\n        out[i] = twice(i)\n"
CALL = "f(x := np.zeros(3, int)); print('result', x.tolist())"


def run(*arguments, **more):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **more)
    assert "result [0, 2, 4]" in done.stdout, done.stdout + done.stderr


def test_a_command():
    run("-c", f"{IMPORTS}\n{HELPER}{KERNEL}{CALL}")


def test_timed_cells(tmp_path):
    pytest.importorskip("IPython")
    cells = [IMPORTS, f"%%time\n{HELPER}", f"%%time\n\n{KERNEL}{CALL}"]
    script = "from IPython import InteractiveShell as Shell\n"
    script += f"for cell in {cells!r}: Shell.instance().run_cell(cell, store_history=True)"
    run("-c", script, env=os.environ | {"IPYTHONDIR": str(tmp_path)})


def test_the_prompt(tmp_path):
    pytest.importorskip("readline")
    ours, theirs = pty.openpty()
    plain = {"HOME": str(tmp_path), "PYTHON_BASIC_REPL": "1", "TERM": "dumb"}
    plain["PYTHONUSERBASE"] = os.path.expanduser("~/.local")
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([sys.executable, "-q"], env=os.environ | plain, **ends):
        os.close(theirs)
        lines = iter(f"{IMPORTS}\n{HELPER}\n{KERNEL}\n{CALL}\nexit()".splitlines())
        seen = ""
        while (line := next(lines, None)) is not None:
            shown = len(seen)
            while not seen[shown:].endswith((">>> ", "... ")):
                seen += os.read(ours, 4096).decode()
            os.write(ours, f"{line}\n".encode())
    os.close(ours)
    assert "result [0, 2, 4]" in seen, seen
