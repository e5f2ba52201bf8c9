"""The work of translation grows with the job, and a function that is far too long is refused."""

import numpy as np
import pytest
from kernel_support import from_source

from mlir_offload import CompileError, Out, each, host, kernel
from mlir_offload._frontend.expressions import Expressions


@pytest.fixture
def work(monkeypatch):
    """The expressions that have been translated, counting those that were thrown away."""
    nodes, evaluate = [], Expressions.evaluate

    def counting(self, node, *more):
        nodes.append(node)
        return evaluate(self, node, *more)

    monkeypatch.setattr(Expressions, "evaluate", counting)
    return nodes


def doubling(depth, call="g{0}(g{0}(x))"):
    lines = ["def g0(x): return x + 1", "h0 = g0"]
    for k in range(depth):
        lines += [f"def {name}{k + 1}(x): return {call.format(k)}" for name in "gh"]
    return from_source("\n".join([*lines, f"def f(x): return g{depth}(x)", ""]))


def nested(headers, innermost, first="pass", result="x"):
    lines = [first]
    for depth, header in enumerate(headers):
        lines += ["    " * depth + line.format(depth) for line in header]
    lines += ["    " * len(headers) + innermost, f"return {result}"]
    return from_source("def f(x):\n" + "".join(f"    {line}\n" for line in lines))


TOO_LONG = {
    "calls": lambda: doubling(30),
    "different calls": lambda: doubling(30, "g{0}(x) + h{0}(x)"),
    "branches": lambda: doubling(30, "g{0}(x) if x else h{0}(x + 1)"),
    "tuple loops": lambda: nested([["for k{} in (1, 2, 3, 4):"]] * 15, "x += k0"),
    "tuples": lambda: nested([], "pass", "t = x, x" + "; t = *t, *t" * 30),
    "nested tuples": lambda: nested([], "t = t if x else (t, t)", "t = x" + "; t = t, t" * 30),
    "sum": lambda: nested([], "x += sum(tuple(range(2**30)))"),
}


@pytest.mark.parametrize("kind", TOO_LONG)
def test_a_function_that_is_far_too_long_is_refused_at_once(kind, work):
    with pytest.raises(CompileError, match="more than 1,000,000 statements") as caught:
        host(TOO_LONG[kind]())(1)
    assert caught.value.file.startswith("<cell") and caught.value.line
    assert len(work) < 5_000


def test_a_long_function_is_translated_whole(work):
    assert host(doubling(11))(5) == 5 + 2**11
    assert len(work) < 10 * 2**11


def test_a_survey_does_not_refuse_what_it_skipped_the_making_of():
    function = nested(
        [["for k in TABLE:"]], "last = k if k == 999 else None; x += k * k", result="x + last"
    )
    function.__globals__["TABLE"] = tuple(range(1000))
    assert host(function)(1) == function(1)


LOOPS = {
    "for": ["s{0} = 0", "for k{0} in range(1 + ({0} % 8 == 0)):"],
    "while": ["s{0}, k{0} = 0, 0", "while k{0} < 1:", "    k{0} += 1"],
    "break": ["s{0} = 0", "for k{0} in range(9):", "    if k{0} > 0: break"],
    "return": ["s{0} = 0", "for k{0} in range(1):", "    if k{0} > x: return s{0}"],
    "tuple": ["s{0}, p{0} = 0, (0, 1)", "for k{0} in range(1):", "    p{0} = p{0}[1], x"],
}


@pytest.mark.parametrize("kind", LOOPS)
def test_sixteen_nested_loops_whose_variables_change_type(kind, work):
    def sums(depth):
        names = [f"s{k}" for k in range(depth)]
        return nested([LOOPS[kind]] * depth, "; ".join(f"{s} += x" for s in names), result="s0 / 3")

    x = np.float32(0.1)
    host(sums(8)).mlir(x)
    shallow = len(work)
    function = sums(16)
    assert host(function)(x) == function(x)
    assert len(work) - shallow < 8 * shallow

    @kernel
    def apply(out: Out):
        for i in each(out):
            out[i] = function(out[i])

    out = np.array([x])
    apply(out)
    assert out[0] == function(x)


def test_a_long_run_of_joins_takes_work_in_proportion():
    def size(count):
        steps = "; ".join(f"v = max(v, {k}.1) * x + min(v, {k})" for k in range(count))
        return len(host(nested([], steps, "v = 0", "v")).mlir(np.float32(1)))

    assert size(100) < 12 * size(10)
