"""Kernels in which a thread writes a stretch of a flat output, against plain Python.

Some stretches overlap in some calls. The interpreter, which watches for races, says in which.
"""

import numpy as np

from .programs import Excluded, Program, embed, indent, interpreted, load, pick_level

_BOUNDS = [
    "i * k, (i + 1) * k",
    "k * i + 1, k * i + k",
    "i * k, min(i * k + k, len(out))",
    "(n - 1 - i) * k, (n - i) * k",
    "3 * i, 3 * i + 3",
    "i * k, i * k + m",
]
_BODIES = [
    "out[a:b] = x[a:b] + i",
    "out[a:b] += out[a:b].sum()",
    "out[a:b:2] = i",
    "out[a:b][1:] = x[a:b][:-1]",
    "own = out[a:b]\nfor j in range(1, len(own)):\n    own[j] += own[j - 1]",
    "for j in range(a, min(b, len(out))):\n    out[j] = x[j] - i",
    "for j in range(i, len(out), n):\n    out[j] += x[j] * i",
    "for j in range(i, len(out), m + 1):\n    out[j] = i",
    "out[i::4] = x[i::4] * i",
]


def generate(rng):
    lines = indent([f"a, b = {rng.choice(_BOUNDS)}", rng.choice(_BODIES)])
    loop = indent(["for i in each(n):", *lines])
    source = "\n".join(["def f(x: In, out: Out, n: int, k: int, m: int):", *loop, ""])
    watched, plain = interpreted(source, {}), load(source, each=range)["f"]

    def oracle(x, out, n, k, m):
        watched(x, out.copy(), n, k, m)
        # The launch refuses stretches that would overlap, even if the array ends before they do.
        if ("k + m" in source and m > k) or ("m + 1" in source and n > m + 1):
            raise Excluded
        plain(x, out, n, k, m)

    calls = []
    for _ in range(10):
        n, k, m = rng.randint(1, 4), rng.randint(1, 6), rng.randint(0, 6)
        size = max(n * k + rng.choice([0, 0, 3, -1, -k - 1]), 1)
        x, out = (embed(np.array(rng.choices(range(9), k=size))) for _ in range(2))
        calls.append({"x": x, "out": out, "n": n, "k": k, "m": m})
    return Program(source, [pick_level(rng)], calls, oracle)
