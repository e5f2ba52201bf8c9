"""Kernels on unusual arguments: reversed views, fields, outputs that are large or also inputs.

The oracle is the same text on NumPy's own arrays, with `each` as a plain loop.
"""

import itertools

import numpy as np

from .programs import Program, load, pick_level

_VIEWS = ["", "", "[::-1]", "[:, ::-1]", "[::-1, ::-1]", "[::-2]", "[:, ::2]"]
_PLACES = ["i, j"] * 4 + ["i + 1, j", "n - 1 - i, j", "i, (j + c) % m", "(i - 1) % n, m - j"]
_TERMS = ["{x}[i, j]", "{x}[::-1][i, j]", "{x}[i, ::-1][j]", "{x}[i, m - 1 :: -2].sum()", "i - c"]
_FIELDS = [("a", "i1"), ("b", "f4"), ("c", "i8"), ("d", "i2")]


def _each(space):
    return itertools.product(*map(range, getattr(space, "shape", space)))


def _array(rng, shape, dtype, view):
    steps = [2 if "::-2]" in view else 1, 2 if "::2" in view else 1]
    memory = np.zeros(np.multiply(shape, steps), dtype)
    for name in memory.dtype.names or [...]:
        memory[name] = np.reshape(rng.choices(range(9), k=memory.size), memory.shape)
    return eval(f"memory{view}")


def generate(rng):
    has_fields, is_twin = rng.random() < 0.4, rng.random() < 0.25
    dtype = np.dtype(rng.sample(_FIELDS, 4), align=True) if has_fields else np.dtype("i8")
    read, written = rng.sample("abcd", 2)
    x, place = f"x['{read}']" if has_fields else "x", rng.choice(_PLACES)
    terms = rng.sample(_TERMS, 2)
    if is_twin and not has_fields:
        place, terms = "i, j", ["{x}[i, j]", "i - c"]
    value = " + ".join(terms).format(x=x)
    targets = [f"out[{place}]['{written}']", f"out['{written}'][{place}]"]
    target = rng.choice(targets) if has_fields else f"out[{place}]"
    lines = [f"{target} {rng.choice(['=', '+='])} {value}"]
    if has_fields and not is_twin and rng.random() < 0.4:
        lines = [f"out[{place}] = {rng.choice(['x[i, j]', '(i, j, c, 1)', 'c'])}"]
    if rng.random() < 0.5:
        lines.append(f"{rng.choice(['', 'if j < m - 1: '])}other[i, j] = {terms[0].format(x=x)}")
    source = "def f(x: In, out: Out, other: Out, c: int):\n    n, m = x.shape\n"
    source += f"    for i, j in each({rng.choice(['x', '(n, m)'])}):\n"
    source += "".join(f"        {line}\n" for line in lines)
    views, calls = [rng.choice(_VIEWS) for _ in range(3)], []
    for _ in range(8):
        shape = rng.randint(2, 5), rng.randint(17, 21)
        sizes = [np.add(shape, rng.choices([0, 0, 1, 1, 2, -1], k=2)) for _ in range(2)]
        given = _array(rng, shape, dtype, views[0])
        out = given if is_twin else _array(rng, sizes[0], dtype, views[1])
        other = _array(rng, sizes[1], np.dtype("f8"), views[2])
        calls.append({"x": given, "out": out, "other": other, "c": rng.randint(-3, 3)})
    return Program(source, [pick_level(rng)], calls, load(source, each=_each)["f"])
