"""The front end is a client like any other: it uses the public dialect, and sizes no launch."""

import re
from pathlib import Path

import numpy as np
import pytest
from generators.programs import load
from generators.search import FAMILIES, generate
from kernel_support import from_source
from support import HERE, run_page

import mlir_offload as mo
from mlir_offload._frontend import module

ROOT = HERE.parents[1]


def declared(pattern):
    files = (ROOT / "include" / "offload" / "Dialect").glob("*.td")
    return [match for file in files for match in re.findall(pattern, file.read_text(), re.DOTALL)]


OPS = {
    f"offload.{name}": summary
    for name, summary in declared(r'def \w+Op\s*:\s*\w+<"(\w+)".*?let summary =\s*"(.*?)"')
}
PUBLIC = {name for name, summary in OPS.items() if not summary.startswith("(internal)")}


def names_in(text):
    """The ops and attribute names of the dialect, in the text that the compiler would print."""
    bare = re.sub(r'"(?:[^"\\]|\\.)*"', '""', str(mo.parse(text)))
    return set(re.findall(r"(?<![#!\w.])offload\.\w+", bare))


def test_an_internal_op_and_a_discardable_attribute_would_be_noticed():
    assert {"offload.launch", "offload.view"} <= PUBLIC < OPS.keys()
    text = "func.func @f() attributes {offload.checked} { offload.reclaim\n return }"
    assert names_in(text) - PUBLIC == {"offload.checked", "offload.reclaim"}


@pytest.mark.parametrize("family", FAMILIES)
def test_generated_programs_use_only_public_ops(family):
    for seed in range(8 if family == "arithmetic" else 30):
        program = generate(family, seed)
        function = program.decorator(**program.options[0])(load(program.source)["f"])
        assert names_in(function.mlir(*program.calls[0].values())) <= PUBLIC, str(program)


def test_the_manuals_programs_use_only_public_ops(monkeypatch, capsys):
    seen, print_module = set(), module.print_module

    def record(ops):
        seen.update(names_in(text := print_module(ops)))
        return text

    monkeypatch.setattr(module, "print_module", record)
    for page in ("python-kernels.md", "python-numbers.md"):
        list(run_page(page, capsys))
    assert {"offload.cover", "offload.has_failed", "offload.neighbor"} <= seen <= PUBLIC


def test_no_op_that_the_front_end_names_is_internal():
    for file in Path(module.__file__).parent.glob("*.py"):
        assert set(re.findall(r"offload\.\w++(?!<)", file.read_text())) & OPS.keys() <= PUBLIC, file


BOTH = """
    def f(x: In, out: {}, total: Reduce):
        for i in each(out):
            {}
        for i in each(x):
            total[()] += x[i]
"""


@pytest.mark.parametrize("size", [0, 3, 200])
@pytest.mark.parametrize(
    "annotation, body, block",
    [
        ("Out", "out[i] = i", ()),
        ("Out", "out[i] = i", 16),
        ("Annotated[Out, Tile(4)]", "for k in i: out[k] = k", ()),
        ("Annotated[Out, Stride(8)]", "out[i] = i", ()),
        ("Annotated[Out, Affine(lambda t, b: 8 * b + 7 - t)]", "out[i] = i", 8),
    ],
)
def test_the_compiler_sizes_a_launch_for_outputs_and_loops(annotation, body, block, size):
    f = mo.kernel(block=block)(from_source(BOTH.format(annotation, body)))
    x, out, total = np.arange(size), np.zeros(37, int), np.zeros((), int)
    assert not re.search(r"threads\(|grid\(", f.mlir(x, out, total))
    f(x, out, total)
    assert out.tolist() == list(range(37)) and total == x.sum()


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.filterwarnings("ignore::mlir_offload.KernelWarning")
def test_the_last_block_is_whole_whatever_the_strategy(interpret):
    source = """
        def f(out: Annotated[Out, Tile(4)], threads: Atomic):
            for part in each(out):
                for k in part:
                    out[k] = 1
            threads[0] += 1
    """
    f = mo.kernel(block=8, interpret=interpret)(from_source(source))
    for size, expected in ((0, 0), (5, 8), (33, 16)):
        threads = np.zeros(1, int)
        f(np.zeros(size), threads)
        assert threads[0] == expected


def test_an_assert_is_checked_when_a_list_of_places_is_empty():
    f = from_source("""
        @kernel
        def f(n: int, places: In, out: Annotated[Out, Indexed("places")]):
            assert n > 0
            for i, k in each(out):
                out[i] = n
    """)
    with pytest.raises(mo.ArgumentError, match="assertion failed: n > 0"):
        f(0, np.zeros(0, int), np.zeros(4))
