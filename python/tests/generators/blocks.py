"""Kernels whose threads share arrays, wait at barriers and shuffle.

Some lack a barrier that they need, or have one that a thread skips. The interpreter finds those as
they run, so the compiler must refuse them.
"""

import math

import numpy as np

from .programs import Program, embed, indent, interpreted, pick_level

# `t` numbers the threads of a block, `B` counts them, and `{s}` is a shared array of 2 * B + 2
# elements, all defined. Each step may follow a barrier.
_STEPS = [
    "{s}[{own}] = v\n{wait}\nv += {s}[{other}]",
    "{s}[{own}] += v\n{wait}\nv = 3 * v + {s}[{other}] - {s}[{other2}]",
    "if t < {c}:\n    {s}[{own}] = v + 1\n{wait}\nv += {s}[{other}]",
    "if t == {c}:\n    {s}[0] = v\n{wait}\nv -= {s}[0]",
    "atomic.add({s}, {other}, v)\n{wait}\nv += {s}[{own}]",
    "atomic.max({s}, v % B, v)\n{wait}\nv += {s}[{other}]",
    "for k in range(m):\n    {s}[{own}] = v + k\n    {wait}\n    v += {s}[{other}]\n    {wait2}",
    "for k in range(t, 2 * B, B):\n    {s}[k] = v - k\n{wait}\nv += {s}[{other}]",
    "at = 2 * t\nfor k in range(2):\n    v += {s}[at]\n    at += 1\n{wait}\n{s}[{own}] = v",
    "half = B // 2\nwhile half > 0:\n    if t < half:\n        {s}[t] += {s}[t + half]\n"
    "    {wait}\n    half //= 2\nv += {s}[0]",
    "if {uniform}:\n    {s}[{own}] = v\n    {wait}\n    v += {s}[{other}]",
    "v += shuffle(v, {c}, '{mode}')",
    "v = 3 * v + shuffle(v + t, (t + {c}) % 32)",
    "for by in (4, 2, 1):\n    v += shuffle(v, by, '{mode}')",
    "if {uniform}:\n    v += np.int64(shuffle(np.float32(t), {c}, '{mode}'))",
    "v += {s}[t + m + B - 1]",
    "v += subgroup.sum(v) - subgroup.max(v, 4) + lane_id() * subgroup_id()",
    "v += np.int64(subgroup.ballot(v % 3)) + subgroup.all(v > {c})",
    "{s}[{own}] = v\n{wait}\nv += {s}[1:].sum() + {s}.argmax()",
]
_OWN = ["t", "t", "B - 1 - t", "2 * t", "2 * t + 1", "t + 1", "t + B"]
_OTHER = [*_OWN, "(t + 1) % B", "t // 2", "t ^ 1", "0", "max(t - 1, 0)", "abs(int(v) % 1000) % B"]
_UNIFORM = ["m > 1", "block_id() == 0", "len(x) % 2 == 0"]
_MISTAKES = [
    {"wait": "pass"},
    {"wait2": "pass"},
    {"before": "pass"},
    {"wait": "v += shuffle(v, 1, 'xor')"},
    {"own": "t // 2"},
    {"own": "t % (B - 1)"},
    {"own": "min(t, B - 2)"},
    {"uniform": "t != 1"},
    {"uniform": "v % 2 == 0"},
    {"other": "2 * t + 4"},
    {"other": "t - 1"},
]
_WRONG_STEPS = [
    "at = 2 * t\nfor k in range(2):\n    {s}[at] = v\n    at += 2",
    "at = 0\nfor k in range(t, t + 1):\n    {s}[at] = v\n    at += 1",
    "for k in range(2):\n    {s}[t + k] = v",
    "if t <= 1:\n    {s}[0] = v",
    "if t == 0 or t == B - 1:\n    {s}[1] = v",
    "if t < B - 2:\n    v += 1\nelse:\n    {s}[1] = v",
    "{s}[int(x[0] * 0) * t] = v",
    "atomic.add({s}, 0, v)\nv += {s}[0]",
    "{s}[t] = v\nif m > 2:\n    barrier()\nv += {s}[B - 1 - t]",
    "{s}[t] = v\nfor k in range(m):\n    barrier()\nv += {s}[B - 1 - t]",
    "for k in range(m):\n    {s}[t + k] = v\n    barrier()\n    v += {s}[t + k + 2]",
    "{s}[1:][t] = v\nv += {s}[t]",
    "n = 0\nif t == 2:\n    n = 1\nif n == 0:\n    barrier()",
    "if atomic.add({s}, 0, 1) > 1:\n    barrier()",
    "n = t\nwhile n > 0:\n    barrier()\n    n //= 2",
    "for k in range(t, 2 * B, B - 1):\n    {s}[k] = v",
    "n = 1\nfor k in range(m):\n    n += t\nif n < 2:\n    barrier()",
    "for k in range(t % 2 + 1):\n    barrier()",
    "for k in range(2):\n    if t == 1:\n        break\n    barrier()",
    "half = B // 2\nwhile half > 0:\n    if t <= half:\n        {s}[t] += {s}[t + half]\n"
    "    barrier()\n    half //= 2",
]


def _step(rng, is_wrong):
    fields = {
        "s": rng.choice(["first", "second"]),
        "own": rng.choice(_OWN),
        "other": rng.choice(_OTHER),
        "other2": rng.choice(_OTHER),
        "uniform": rng.choice(_UNIFORM),
        "c": rng.choice([1, 2, 3, 16]),
        "mode": rng.choice(["up", "down", "xor", "index"]),
        **dict.fromkeys(["before", "wait", "wait2"], "barrier()"),
    }
    templates = _STEPS
    if is_wrong and rng.random() < 0.5:
        templates = _WRONG_STEPS
    elif is_wrong:
        fields |= (mistake := rng.choice(_MISTAKES))
        templates = [x for x in _STEPS if f"{{{next(iter(mistake))}}}" in "{before}" + x]
    return ("{before}\n" + rng.choice(templates)).format(**fields).splitlines()


def generate(rng):
    block = rng.choice([(4,), (7,), (8,), (16,), (32,), (40,), (4, 2), (3, 4), (2, 2, 2)])
    # A refusal is quick, so most programs have a mistake.
    size, is_wrong = math.prod(block), rng.random() < 0.7
    count = rng.randint(1, 2) if is_wrong else rng.randint(3, 5)
    wrong = count - 1 if is_wrong else None
    ids = [f"{math.prod(block[:k])} * thread_id('{'xyz'[k]}')" for k in range(len(block))]
    body = [
        f"t = {' + '.join(ids)}",
        "first, second = shared(2 * B + 2, np.int64), shared(2 * B + 2, np.int64)",
        "for k in range(t, 2 * B + 2, B):",
        "    first[k], second[k] = k, -k",
        "v = padded(x, 5)[block_id() * B + t]",
        *(line for k in range(count) for line in _step(rng, k == wrong)),
        "for index in each(out):",
        "    out[index] = v",
    ]
    if rng.random() < 0.4:
        body += ["if t == 1:", "    total[0] += v"]
    else:
        body += ["    total[0] += v"]
    header = f"def f(x: In, m: int, out: Out, total: {rng.choice(['Atomic', 'Reduce'])}):"
    source = "\n".join([f"B = {size}", header, *indent(body), ""])
    calls = []
    for m, width in (3, block[0] + 1), (2, block[0]), (0, 1), (1, 0), (4, block[0] - 1):
        x = np.array(rng.choices(range(-9, 50), k=size + m))
        out = embed(np.zeros((*block[:0:-1], width), np.int64))
        calls.append({"x": x, "m": m, "out": out, "total": embed([1])})
    options = {"block": block} | pick_level(rng)
    return Program(source, [options], calls, interpreted(source, options))
