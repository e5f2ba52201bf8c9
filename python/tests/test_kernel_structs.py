"""NumPy's structured arrays, as elements and as arguments."""

import numpy as np
import pytest
from kernel_support import from_source

import mlir_offload as mo

INNER = np.dtype([("id", "i4"), ("flag", "?")], align=True)
PARTICLE = np.dtype([("x", "f4", 3), ("v", "f4", 3), ("m", "f8"), ("tag", INNER)], align=True)


def particles(n=5):
    p = np.zeros(n, PARTICLE)
    p["x"], p["m"], p["tag"]["id"] = np.arange(3 * n).reshape(n, 3) ** 2, np.arange(n) + 1, 7
    return p


def as_python(source, *arguments):
    function = from_source(source)
    function.__globals__["each"] = lambda x: range(x if isinstance(x, int) else len(x))
    return function(*arguments)


KERNELS = [
    # Every thread reads one field of all the elements, and writes another of its own.
    'for j in range(len(p)): p[i]["v"] += q[j]["x"] - p[j]["x"] * p[i]["x"]',
    'a = p[i]; a["m"] *= 2; a["tag"]["id"] += i; p["tag"]["flag"][i] = a["m"] > 4',
    "p[i] = q[(i + 1) % len(q)]",
    'p[i]["tag"] = (i, True); p[i]["x"][1] = q[1:][0]["m"]',
    "x, v, m, tag = q[i]; p[i][2] = m + x[2] + tag[0] + p.shape[0]",
    'a = q[0 if i % 2 else i]; p[i]["m"] = a["m"]',
]


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize("body", KERNELS, ids=range(len(KERNELS)))
def test_kernels_agree_with_numpy(body, interpret):
    source = f"def f(p: Out, q: In):\n    for i in each(p):\n        {body}\n"
    got, wanted, q = particles(), particles(), particles()[::-1]
    as_python(source, wanted, q)
    mo.kernel(interpret=interpret, opt_level=1)(from_source(source))(got, q)
    assert (got == wanted).all() and not (got == particles()).all()


@pytest.mark.parametrize("interpret", [False, True])
def test_host_code_and_record_arrays(interpret):
    function = from_source("""
        @kernel
        def drift(p: Out, one):
            for i in each(p):
                p[i].m += one["m"]

        def f(p: Out, one):
            drift(p[1:], one)
            p["x"] += 1
            p[0].m = -p[1].m
            return p.m.sum()
    """)
    p = particles().view(np.recarray)
    with mo.resident(p):
        total = mo.host(interpret=interpret, opt_level=1)(function)(p, particles()[2])
    assert p.m.tolist() == [-5, 5, 6, 7, 8] and total == 21 and (p.x == particles()["x"] + 1).all()


def test_only_the_fields_that_are_written_are_outputs():
    source = 'def f(p: Out):\n for i in each(p): p[i]["m"] = p[0]["x"][0]'
    text = mo.kernel(from_source(source)).mlir(particles())
    (header,) = (line for line in text.splitlines() if line.startswith("offload.kernel"))
    assert header.count("!f_kernel") == 1 and header.count("memref<") == 1


@pytest.mark.parametrize(
    "body, array, message",
    [
        ('p[i]["y"] = 1', particles(), "no field 'y'; use one of 'x', 'v'"),
        ("p[i].m = 1", particles(), "attribute cannot be assigned"),
        ('p[i]["m"] = p[i].m', particles(), r'write a field as \["m"\]'),
        ("a = p[0] if i else p[1]", particles(), "keep the index instead"),
        ('p[0]["m"] = i', particles(), "another thread may own"),
        ("p[i] = (1, 2)", particles(), r"give a tuple, as in \(x, v, m, tag\)"),
        ('p[i]["b"] = 1', np.zeros(4, [("a", "i1"), ("b", "f4")]), "align=True"),
        ('p[i]["a"] = 1', np.zeros(4, [("a", "U4"), ("b", "f4")]), "only fields of numbers"),
    ],
)
def test_refusals(body, array, message):
    with pytest.raises(mo.CompileError, match=message) as caught:
        mo.kernel(from_source(f"def f(p: Out):\n for i in each(p):\n  {body}"))(array)
    assert caught.value.line == 3
