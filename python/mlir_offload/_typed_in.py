"""The text of code that was typed in, and that no file holds."""

import linecache
import sys
from collections.abc import Iterator
from types import CodeType


def _cells() -> Iterator[str]:
    """IPython's `%%time` and the like compile the rest of their cell themselves."""
    ipython = sys.modules.get("IPython")
    if shell := ipython and ipython.get_ipython():
        for cell in reversed(shell.history_manager.input_hist_raw):
            if cell.lstrip().startswith("%%"):
                yield shell.transform_cell(cell.lstrip().partition("\n")[2])


def _statements() -> Iterator[str]:
    """Before Python 3.13, only the history of its prompt has them."""
    if not (readline := sys.modules.get("readline")):
        return
    count = readline.get_current_history_length()
    lines = [readline.get_history_item(k) or "" for k in range(max(count - 2000, 0) + 1, count + 1)]
    end = len(lines)
    for at in reversed(range(len(lines))):
        is_inside = lines[at][:1] in " \t)]}" or (at and lines[at - 1].startswith("@"))
        if not is_inside:
            yield "\n".join(lines[at:end]) + "\n"
            end = at


def guesses(code: CodeType) -> Iterator[str]:
    """Texts that the code may have come from, the latest first."""
    if kept := getattr(linecache, "_getlines_from_code", None):
        yield "".join(kept(code))
    if code.co_filename == "<stdin>":
        yield from _statements()
    elif code.co_filename == "<string>" and "-c" in sys.orig_argv[:-1]:
        yield sys.orig_argv[sys.orig_argv.index("-c") + 1]
    else:
        yield from _cells()
