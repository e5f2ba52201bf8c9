"""The page on kernels, the examples, and what type checkers make of user code."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from support import HERE, run_page, run_python

ROOT = HERE.parents[1]


@pytest.mark.parametrize("name", ["kernels", "arrays", "products", "values", "numbers", "gallery"])
def test_the_page(name, capsys):
    for printed, output in run_page(f"python-{name}.md", capsys):
        assert printed == output


def run_example(name, *arguments):
    path = str(ROOT / "examples" / "python" / name)
    paths = os.pathsep.join([os.path.dirname(path), *sys.path])
    code = f"import runpy; sys.argv = {[path, *map(str, arguments)]}\n"
    return run_python(code + "runpy.run_path(sys.argv[0], run_name='__main__')", PYTHONPATH=paths)


def test_saxpy():
    assert run_example("saxpy.py") == "[12. 14. 16. 18.]\n"


SIMULATIONS = {
    "nbody": "--size 200 --steps 40",
    "molecules": "--size 10 --steps 200",
    "conjugate_gradient": "--size 24",
    "lattice_boltzmann": "--size 32 --steps 40",
    "plasma": "--size 3000 --steps 40",
    "kmeans": "--size 2000 --clusters 5",
    "breadth_first": "--size 40",
    "path_tracer": "--size 48 --steps 2",
}


@pytest.mark.parametrize("name", SIMULATIONS)
def test_a_simulation_passes_its_own_check(name, tmp_path):
    Image = pytest.importorskip("PIL.Image")
    run_example(f"{name}.py", *SIMULATIONS[name].split(), "--picture", tmp_path / "out.png")
    assert np.ptp(np.array(Image.open(tmp_path / "out.png"))) > 100


def test_blur_of_a_given_picture(tmp_path):
    Image = pytest.importorskip("PIL.Image")
    picture = np.random.default_rng(0).integers(0, 256, (20, 31, 3), np.uint8)
    Image.fromarray(picture).save(tmp_path / "in.png")
    run_example("blur.py", tmp_path / "out.png", "--input", tmp_path / "in.png", "--passes", 1)
    wide = np.pad(picture.astype(float), ((2, 2), (2, 2), (0, 0)), "edge")
    weights = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256
    mean = sum(weights[y, x] * wide[y : y + 20, x : x + 31] for y, x in np.ndindex(5, 5))
    assert np.array_equal(Image.open(tmp_path / "out.png"), np.rint(mean))


def test_blur_of_its_own_picture(tmp_path):
    Image = pytest.importorskip("PIL.Image")
    contrast = []
    for passes in (0, 3):
        run_example("blur.py", tmp_path / "out.png", "--passes", passes)
        picture = np.array(Image.open(tmp_path / "out.png"), int)
        contrast.append(abs(np.diff(picture, axis=1)).max())
    assert contrast[0] == 255 and 0 < contrast[1] < 100


USER_CODE = """
from typing import Annotated
import numpy as np
from mlir_offload import In, Out, Reduce, Tile, atomic, each, host, kernel, shared, thread_id

@kernel(block=32, opt_level=2)
def f(n: int, x: In[np.float32], y: Annotated[Out, Tile(2)], total: Reduce[np.float32]) -> None:
    atomic.add(shared(4, x.dtype), thread_id(), 1)
    for part in each(y):
        total[()] += len(part) + x[n] + x.shape[0]
        x[0] = 1  # wrong

@host
def g(x: In) -> int:
    return len(x)

a = np.zeros(3, np.float32)
f(1, a, y=a, total=a)
f(1.5, a, a, a)  # wrong
f(1, a, a)  # wrong
f(1, [1.0], a, a)  # wrong
count: int = g(a)
text: str = g(a)  # wrong
"""


def test_mypy_accepts_right_code_and_rejects_wrong(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text(USER_CODE)
    command = [sys.executable, "-m", "mypy", "--strict", tmp_path / "user.py"]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    wrong = [k for k, line in enumerate(USER_CODE.splitlines(), 1) if line.endswith("# wrong")]
    assert list(map(int, re.findall(r"user.py:(\d+): error", output))) == wrong, output
