"""The examples in docs/python.md run, and the manual has every public name."""

import re

from support import HERE, run_page

import mlir_offload


def test_examples():
    page = (HERE.parent.parent / "docs/python.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_readme(capsys):
    for printed, shown in run_page("../README.md", capsys):
        assert printed == shown


def test_every_public_name_is_documented():
    pages = "".join(page.read_text() for page in (HERE.parent.parent / "docs").glob("python*.md"))
    code = " ".join(re.findall(r"```.*?```|`.*?`", pages, re.DOTALL))
    public = {name for name in vars(mlir_offload) if not name.startswith("_")}
    assert public - {"random"} == set(mlir_offload.__all__)
    assert public <= set(re.findall(r"\w+", code))
