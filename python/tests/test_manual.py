"""The examples in docs/python.md run."""

import re

from support import HERE


def test_examples():
    page = (HERE.parent.parent / "docs/python.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert blocks
    exec("\n".join(blocks), {})
