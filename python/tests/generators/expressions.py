"""Expressions of arrays, in the rows of a kernel or in a host function, against NumPy.

Every number is a small integer, or wraps, so the order of a sum does not matter.
"""

import numpy as np

import mlir_offload as mo

from .programs import Program, embed, indent, load, pick_level

# `v` stands for a vector of the one length that all have, and `s` for a number.
_VECTORS = [
    *(f"({{v}} {op} {{v}})" for op in "+-"),
    "({v} * {v} % 7)",
    "({v} - {s} % 5)",
    "(-{v} // 2)",
    "np.maximum({v}, {v})",
    "np.where({v} > {s}, {v}, 1)",
    "np.clip({v}, -1, 2)",
    "{v}.astype(np.int16)",
    "{v}[abs({v}).astype(np.int64) % len(y)]",
    "({v}[:, None] * {v}[None, :3] % 3).sum(axis=1)",
    "({v} + np.arange(len(y)))",
]
_NUMBERS = [
    *(f"{{v}}{{cut}}.{name}()" for name in ("sum", "sum", "min", "max", "argmin", "argmax")),
    "np.dot({v} % 3, {v} % 3)",
    "np.count_nonzero({v} > {v})",
    "np.int64(({v} > {s}).any())",
    "{v}[-1]",
]
_CUTS = ["", "", "", "[1:]", "[::2]", "[:-1]", "[2:5]", "[n:]"]
_IN_KERNELS = {
    "v": ["x[i]", "x[i, :]", "y", "x.T[:, 0]", "y"],
    "s": ["i", "sum(np.int64({v}[k]) for k in range(min(i, len(y))))", "max(w for w in {v})"],
    "statements": [
        "out[i] = {v}",
        "out[i, :] += {v}",
        "out[i, 1:] = {v}[:-1]",
        "out[i, ::2] = {s}",
        "out[i, 0] = {s}",
        "out[i] = out[i] - out[i].max()",
        "t = {v}\nout[i] -= t - t.sum()",
        "if {s} > 2:\n    out[i] += {v}",
        "for j in range(n):\n    out[i] += {v}[j:].sum()",
        "bins[int({s}) % len(bins)] += np.int64({s})",
    ],
}
_IN_HOSTS = {
    "v": ["x[0]", "x[-1, :]", "y", "out[0]", "x.sum(axis=0)"],
    "s": ["n", "x.argmax()"],
    "statements": [
        "out[0] = {v}",
        "out += {v}",
        "out[0, 1:] = {v}[:-1]",
        "out[-1, ::2] = {s}",
        "out[0, 0] = {s}",
        "out[out > {s}] = 1",
        "t = {v} + 1\nout[0] = 0\nout[-1] -= t - t.sum()",
        "if {s} > 2:\n    out[0] += {v}",
        "for j in range(n):\n    out[0] += {v}[j:].sum() % 3",
        "out[0] = np.cumsum({v})",
        "out[0] = np.concatenate([{v}[n:], {v}[:n]])",
        "out += np.stack([{v}, {v}], axis=-1).sum(axis=1) + np.vstack([x, {v}])[1:]",
        "out[0] = np.pad({v}, (n, 1), 'reflect')[: len(y)] + np.tile({v}, 2)[::2]",
        "out[-1] = np.einsum('ij,j,k->k', x % 3, {v} % 3, {v} % 3)",
        "out[:, abs({v}).astype(np.int64) % len(y)] = x",
        "out[-1] += np.sort({v})",
        "out[0] = np.argsort({v}, kind='stable')",
        "out[0] = np.searchsorted(np.sort(y), {v})",
        "t = {v}[{v} > 0]\nout[0, : len(t)] = t",
        "bins[:] = np.bincount({v}.astype(np.int32) % len(bins), minlength=len(bins))",
    ],
}


class _Fields:
    """Gives `str.format_map` a new expression for each field."""

    def __init__(self, rng, leaves, depth):
        self.rng, self.leaves, self.depth = rng, leaves, depth

    def __getitem__(self, name):
        rng = self.rng
        if name == "cut":
            return rng.choice(_CUTS)
        is_leaf = self.depth <= 0 or rng.random() < 0.2
        forms = self.leaves[name] if is_leaf else _VECTORS if name == "v" else _NUMBERS
        return rng.choice(forms).format_map(_Fields(rng, self.leaves, self.depth - 1))


def _program(rng, forms, frame, decorator):
    dtype = rng.choice(["int32", "int64", "float64"])
    statements = (rng.choice(forms["statements"]) for _ in range(rng.randint(1, 3)))
    lines = [text.format_map(_Fields(rng, forms, 2)) for text in statements]
    source = "\n".join([*frame(indent(lines)), ""])

    def values(dtype, *shape):
        return embed(np.array(rng.choices(range(-3, 5), k=np.prod(shape)), dtype).reshape(shape))

    calls = []
    for rows, size, n in (3, 5, 2), (2, 1, 0), (1, 33, 3), (4, 70, 1), (2, 3, 3):
        x, y = values(dtype, rows, size), values(dtype, size)
        out, bins = values("float64", rows, size), values("int64", rng.choice([1, 3, 300]))
        calls.append({"x": x, "y": y, "n": n, "out": out, "bins": bins})
    oracle = load(source, each=range)["f"]
    return Program(source, [pick_level(rng)], calls, oracle, decorator, signless=("out",))


def rows(rng):
    shared = rng.choice(["Reduce", "Atomic"])
    head = f"def f(x: In, y: In, n: int, out: Annotated[Out, Tile(1, None)], bins: {shared}):"

    def frame(lines):
        return head, *indent(["for i in each(len(x)):", *lines])

    return _program(rng, _IN_KERNELS, frame, mo.kernel)


def wholes(rng):
    head = "def f(x: In, y: In, n: int, out: Out, bins: Out):"
    return _program(rng, _IN_HOSTS, lambda lines: [head, *lines], mo.host)
