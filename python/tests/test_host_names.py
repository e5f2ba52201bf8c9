"""Names that loops and branches bind to new arrays, against the same text in Python."""

import copy
import re

import numpy as np
import pytest
from kernel_support import from_source

from mlir_offload import ArgumentError, CompileError, KernelFault, compile, host, kernel

X, V = np.arange(1.0, 7), np.array([3.0, -1, 4, 1, -5, 9])


def define(body):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    return from_source(f"def f(x: Out, v: Out, n: int):\n{lines}")


def agree(plain, *arguments, **options):
    compiled = host(**{"opt_level": 1} | options)(plain)
    for steps in 0, 1, 2, 5:
        ours, theirs = (copy.deepcopy(arguments or (X, V)) for _ in range(2))
        np.testing.assert_allclose(compiled(*ours, steps), plain(*theirs, steps), 1e-12)
        np.testing.assert_allclose(ours, theirs, 1e-12)
    return compiled


# Each loop's body, and the launches that it needs.
STEADY = {
    "in place": ("v = v - x / 8; x = x + v / 4; v = v - x / 8", 3),
    "a swap": ("x, v = v, 2 * v - x", 1),
    "a stencil": ("x = x + np.roll(x, 1) - v", 1),
    "a new array": ("w = np.zeros_like(x); w[1:] = x[:-1] + v[1:]; x = w", 2),
    "a branch": ("x = x + v if k % 2 else x", 1),
}


@pytest.mark.parametrize("name", STEADY)
def test_a_step_neither_allocates_nor_copies(name):
    step, launches = STEADY[name]
    compiled = agree(define(f"for k in range(n):\n    {step}\nreturn x"), opt_level=3)
    (body,) = re.findall(r"\n  \} do \{.*?\n  \}", compiled.mlir(X, V, 1), re.DOTALL)
    assert "memref.alloc" not in body and body.count("offload.launch") == launches


def test_rebinding_fuses_as_assignment_does():
    def fusions(step):
        text = host(define(f"for k in range(n):\n    {step}\nreturn x + v")).mlir(X, V, 1)
        remarks = compile(text, remarks=True).remarks
        return [x.line for x in remarks if x.message.startswith("fused the launches of map")]

    assert fusions("v = v - x; x = x + v") == fusions("v[:] = v - x; x[:] = x + v") == [3]


@pytest.mark.parametrize("sanitize", [False, True])
@pytest.mark.parametrize(
    "body",
    [
        "y = old = x.copy()\nfor k in range(n):\n    y = y + v\nreturn y - 2 * old",
        "for k in range(n):\n    x[0] = -k\n    x = x + 1\nx[1] = 0\nreturn x",
        "p = x\nfor k in range(n):\n    p += 1\n    x = x * 2\n    if k == 1: p = x\nreturn p + x",
        "for k in range(n):\n    x = np.append(x[x > k], k)\nreturn x",
        "a, b = x, v.copy()\nfor k in range(n):\n    b[:] = a + 1\n    a, b = b, a\n"
        "x[:] = a\nreturn 0",
        "m = x[None, :] * 1\nfor k in range(n):\n    m = m + k\nreturn m * v[:, None]",
    ],
)
def test_each_name_keeps_its_own_array(body, sanitize):
    agree(define(body), **{"sanitize": True, "device": "discrete"} if sanitize else {})


def test_arguments_that_overlap():
    plain = define("for k in range(n):\n    v[0] = k + 50\n    x = x * 2\nreturn x")
    compiled = agree(plain)
    ours, theirs = np.arange(7.0), np.arange(7.0)
    assert np.array_equal(compiled(ours[:6], ours[1:], 2), plain(theirs[:6], theirs[1:], 2))
    assert np.array_equal(ours, theirs)


@pytest.mark.parametrize(
    "body, message",
    [
        ("for k in range(n):\n    y = x + k\nreturn y", "'y' is read before it is assigned"),
        ("y = 0\nfor k in range(n):\n    y = y + x\nreturn y", "must run at least once"),
        ("while n > 0:\n    x = x * 1j\n    n -= 1\nreturn x", "must run at least once"),
    ],
)
def test_a_loop_that_must_run(body, message):
    compiled = host(opt_level=0)(plain := define(body))
    for steps in 1, 3:
        assert np.array_equal(compiled(X, V, steps), plain(X, V, steps))
    with pytest.raises(ArgumentError, match=message):
        compiled(X, V, 0)


def test_a_view_that_outlives_its_array():
    body = "for k in range(n):\n    v = x + 1\n    x = v[::-1]{}\n    x[0] = k\nx[1] = 0\nreturn v"
    with pytest.raises(CompileError, match=r"may be a view .* take its .copy\(\)"):
        host(define(body.format("")))(X.copy(), V.copy(), 2)
    agree(define(body.format(".copy()")))


def test_a_kernel_reads_what_its_loop_first_assigned():
    plain = define(
        "for i in each(x):\n"
        "    for k in range(n):\n"
        "        if v[k] > x[i]: break\n"
        "        last = v[k]\n"
        "    x[i] = last + k".replace("v[k]", "(3.0, 1.0, 4.0)[k]")
    )
    compiled, ours, theirs = kernel(opt_level=0)(plain), X[2:].copy(), X[2:].copy()
    compiled(ours, V.copy(), 3)
    kernel(interpret=True)(plain)(theirs, V.copy(), 3)
    assert np.array_equal(ours, theirs)
    with pytest.raises(KernelFault, match="'last' is read before it is assigned"):
        compiled(X.copy(), V.copy(), 3)


@pytest.mark.parametrize(
    "body",
    [
        "c = 1\nf = lambda y, d=c: y * c + d\nfor k in range(n):\n    c += k\n    x = f(x)\n"
        "return x",
        "k = 7\ndef g(y):\n    t = y + k\n    return t\nt = 2\n"
        "return sum([g(k) for k in (1, 2)]) + t",
        "def g(y, depth):\n    return y if depth == 0 else g(y + n, depth - 1) * 2\nreturn g(x, 3)",
        "for k in range(n):\n    if v[k] < 0: break\nelse:\n    x += 1\n    k = -1\nreturn k",
        "while n > 0:\n    n -= 1\n    for k in range(n):\n        if k == 2: break\n"
        "    else:\n        break\n    x[n] = 0\nreturn n",
    ],
)
def test_nested_functions_and_else(body):
    agree(define(body))


def test_a_result_does_not_take_memory_that_another_name_may_have():
    loop = "for k in range(3):\n    x = x + v\n"
    agree(define(loop + "y = base = x * 2\nif n > 1: y = y + 1\ny[0] = 7\nreturn base + 1, y"))


@pytest.mark.parametrize(
    "update", ["x += y", "x[1:] = 2 * y[:-1]", "x[[2, 0, 1]] = y[:3]", "x[:] = np.cumsum(y[::-1])"]
)
def test_a_statement_may_read_what_it_writes_by_another_name(update):
    agree(define(f"y = x\nfor k in range(n):\n    {update}\n    y = y / 2\nreturn y"))


def test_names_that_take_turns_need_no_temporary():
    plain = define("for k in range(n):\n    v[1:] = 2 * x[:-1]\n    x, v = v, x\nreturn 0")
    assert "memref.alloc" not in agree(plain).mlir(X, V, 1)


def test_a_name_may_be_a_table_or_an_array():
    body = (
        "y, z = TABLE, np.zeros(3)\nif n: y = z\nz[0] = 5\nw = TABLE\n"
        "for k in range(n):\n    w = w + y\n    x[:3] = w\nreturn y, w"
    )
    (plain := define(body)).__globals__["TABLE"] = np.array([1.0, 2, 3])
    agree(plain)


def test_a_diagonal_is_a_view():
    agree(define("m = np.outer(x[:4], v)\nd = np.diag(m)\nm *= n\nreturn d"))


CHOICE = "a, b = np.zeros(3), np.ones(3)\nw = a[:, None] if n else b[:, None]\n"


def test_a_choice_of_small_views_can_be_read():
    agree(define(CHOICE + "return w + w[1]"))


@pytest.mark.parametrize(
    "body",
    [
        CHOICE + "a[0] = 5\nreturn w",
        CHOICE + "row = w[0]\na[0] = 5\nreturn row",
        "def bump():\n    x[5] = 100\n    return 1\nmask = x > 3\nx[mask] += bump()",
    ],
)
def test_elements_that_may_have_changed_are_refused(body):
    with pytest.raises(CompileError, match="may have changed its elements"):
        host(define(body))(X.copy(), V.copy(), 1)


@pytest.mark.parametrize("default", ["n", "(1, x)"])
def test_a_default_cannot_carry_a_value_into_a_kernel(default):
    plain = define(f"apply(lambda y, d={default}: y, v)")
    apply = from_source("def f(g, y: Out):\n    for i in each(y):\n        y[i] = g(y[i])\n")
    plain.__globals__["apply"] = kernel(apply)
    with pytest.raises(CompileError, match="the default of 'd' is a value of the host function"):
        host(plain)(X.copy(), V.copy(), 1)
