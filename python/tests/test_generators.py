"""A short run of each generator. `python -m generators --help` describes longer ones."""

from dataclasses import replace

import pytest
from generators.programs import check
from generators.search import generate, search


@pytest.mark.parametrize(
    "kind, count",
    [
        *[("indices", 110), ("arithmetic", 25), ("blocks", 80), ("dense", 10), ("hosts", 34)],
        *[("rows", 20), ("wholes", 10), ("places", 20), ("products", 15)],
        *[("names", 14), ("chunks", 40)],
    ],
)
def test_compiled_code_agrees_with_the_oracle(kind, count):
    summary = search(kind, range(count))
    assert not summary.failures and not summary.refuses_too_many, summary
    assert summary.counts["results"] >= count * 0.9, summary
    is_faultless = kind in ("arithmetic", "rows", "wholes", "names")
    assert is_faultless or summary.counts["faults"] >= count / 4, summary


@pytest.mark.parametrize(
    "kind, count",
    [("hosts", 5), ("rows", 15), ("wholes", 30), ("places", 30), ("products", 30), ("names", 30)],
)
def test_the_interpreter_agrees_with_numpy(kind, count):
    for seed in range(count):
        program = replace(generate(kind, seed), options=[{"interpret": True}])
        verdict = check(program)
        assert verdict.outcome in ("ran", "faulted"), f"{program}\n{verdict.text}"


def test_a_missing_check_and_a_wrong_result_are_noticed():
    program = next(
        program
        for program in (generate("dense", seed) for seed in range(50))
        if "- 2 * x" in program.source and check(program).outcome == "faulted"
    )
    unchecked = check(replace(program, options=[{"bounds_checks": False}]))
    assert unchecked.outcome == "failed" and "compiled: no error" in unchecked.text
    wrong = check(replace(program, source=program.source.replace("- 2 * x", "- 3 * x")))
    assert wrong.outcome == "failed" and "the memory of out holds" in wrong.text
