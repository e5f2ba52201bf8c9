"""Host functions that give array names new values in loops and branches, against plain Python.

Each ends by reading some of its names, so a write that reaches the wrong array shows.
"""

import numpy as np

import mlir_offload as mo

from .programs import Program, embed, indent, load

_PRELUDE = """\
def smooth(x: In, y: Out):
    for i in each(len(y)):
        y[i] = x[i] - x[(i + 1) % len(y)]
step = kernel(smooth)
def settled(x, k):
    for j in range(k):
        if x[j] % 3 == 0:
            return x
        x = x + j
    return x"""

# `{p}`, `{q}` and `{r}` are different names. Each array has the length `n`, but for `w`.
_REBINDINGS = [
    *["{p} = {p} + 2 * {q}"] * 3,
    "{p} = {q} - {r}",
    "{p} = {p} * 3 - {p}.max()",
    "{p} = {p} + np.roll({p}, 1)",
    "{p} = {p}[::-1] + {q}",
    "{p} = {p} + 1\n{p} = {p} * 2 - {q}",
    "{p} = {q}.copy()",
    "{p} = np.cumsum({p})",
    "{p} = np.full(n, k)",
    "t = np.empty_like({p})\nstep({p}, t)\n{p} = t",
    "t = {p}.copy()\nt[1:] += {p}[:-1]\n{p} = t",
    "{p}, {q} = {q}, 2 * {q} - {p}",
    "{p}, {q} = {p} + {q}, {p} - {q}",
    *["{p}, {q} = {q}, {p}"] * 2,
    "{p} = {p} + 1 if s % 2 else {p}",
    "{p} = ({p} + {q})[::-1]",
    "{p} = (lambda c: {p} * c + {q})(2)",
    "w = w[w % 4 != k] + 1",
    "w = np.concatenate([w, {p}[:1]])",
]
_ALIASINGS = ["{p} = {q}", "{p} = {q}", "{p} = settled({q}, k)", "{p} = {q} if s % 2 else {r}"]
_ALIASINGS += ["w = w[1:]"]
_WRITES = ["{p}[0] = s % 7", "{p} += 1", "{p}[1:] = k", "a[-1] = s % 5", "b[:] = {p} * 2"]
_WRITES += ["{p}[{q} % n] = {r} + 1", "np.add.at({p}, {q} % n, 2)", "{p}[[0, -1]] += k"]
_READS = ["s = 3 * s + {p}[1]", "s += {p}.sum()", "s += len(w)"]


def _names(rng):
    return dict(zip("pqr", rng.sample("xyz", 3), strict=True))


def _block(rng, forms, depth):
    lines = []
    for _ in range(rng.randint(1, 3)):
        names = _names(rng)
        kind = rng.choice(["plain"] * 3 * depth + ["for", "for", "while", "if"] * (depth < 2))
        if kind == "plain":
            lines += rng.choice(rng.choice(forms)).format(**names).splitlines()
            continue
        body, test = _block(rng, forms, depth + 1), rng.choice(["s % 2", "k > 1", "x[0] % 2"])
        if kind == "if":
            lines += [f"if {test}:", *indent(body)]
            lines += ["else:", *indent(_block(rng, forms, depth + 1))] * (rng.random() < 0.3)
            continue
        leave = rng.choice(["", "", "", "break", "break", "return s, {p}".format(**names)])
        body += [f"if {test}:", f"    {leave}"] * bool(leave)
        if kind == "for":
            lines += [f"for i{depth} in range({rng.choice(['k', 'k', '2'])}):", *indent(body)]
        else:
            lines += [f"i{depth} = 0", f"while i{depth} < k:", *indent([f"i{depth} += 1", *body])]
        lines += ["else:", *indent(_block(rng, forms, 2))] * (rng.random() < 0.15)
    return lines


def generate(rng):
    forms = [_REBINDINGS] * 4 + [_READS] + [_ALIASINGS, _WRITES][rng.randint(0, 2) :]
    starts = ["a", "b", "a.copy()", "b + 1", "np.arange(n)", "np.ones_like(a)"]
    body = ["s = np.int64(1)", f"x = {rng.choice(starts)}", "w = a[1:] * 2"]
    body += [f"{name} = {rng.choice([*starts, 'x'])}" for name in "yz"]
    body += _block(rng, forms, 0)
    if rng.random() < 0.25:  # One is first assigned in the loop, and the other becomes an array.
        inner = [*_block(rng, forms, 2), "last = x + j", "total = total + y"]
        body += ["total = 0", "for j in range(k + 1):", *indent(inner), "z = z + last * total"]
    body += [rng.choice(_WRITES).format(**_names(rng))] * (rng.random() < 0.3)
    for name in rng.sample("xyzw", rng.randint(1, 4)):
        body.append(f"s = 3 * s + ({name} * np.arange(1, len({name}) + 1)).sum()")
    body.append(f"return s, {rng.choice('xyz')}{rng.choice(['.copy()', ' + 0'])}")
    source = "\n".join([_PRELUDE, "def f(a: Out, b: Out, n: int, k: int):", *indent(body), ""])
    gaps, calls = rng.random() < 0.15, []
    for n, k in (4, 0), (4, 1), (5, 2), (6, 3), (40, 4), (4, 3):
        a, b = (embed(np.array(rng.choices(range(-9, 30), k=n)), gaps) for _ in range(2))
        calls.append({"a": a, "b": b, "n": n, "k": k})
    if "b[:] =" not in source:  # That is an error if it reads what overlaps `b`.
        calls.append(calls[3] | {"a": (both := embed(np.arange(7), gaps))[:6], "b": both[1:]})
    scope = load(source, each=range)
    scope["step"] = scope["smooth"]
    return Program(source, [{"opt_level": rng.choice([0, 1, 1, 3])}], calls, scope["f"], mo.host)
