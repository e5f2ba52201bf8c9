"""Matrix products in host functions, against NumPy: any ranks, batches and layouts in memory.

Every number is a small integer, so the order of a sum does not matter.
"""

import numpy as np

import mlir_offload as mo

from .programs import Program, embed, load, pick_level

_FACTORS = ["{}"] * 4 + ["abs({})", "{}.astype(np.float32)", "{}[..., ::-1]", "{}[:]"]
_STATEMENTS = [
    "out[...] = {} @ {}",
    "out += 2 * np.matmul({}, {})",
    "np.matmul({}, {}, out=out)",
    "out[...] = np.maximum({} @ {} + out, 0)",
    "return ({} @ {}).sum(axis=-1) + 0 * abs(out).sum()",
]
_SPELT = {(2, 2): ["ik,kj", "ik,kj->ij"], (2, 1): ["ik,k"], (3, 2): ["...k,kj->...j"]}


def _array(rng, shape, dtype, layout):
    order = list(range(len(shape)))
    if layout == "columns":
        order[-2:] = order[-2:][::-1]
    elif layout == "fortran":
        order.reverse()
    values = np.array(rng.choices(range(-2, 3), k=int(np.prod(shape))), dtype)
    return embed(values.reshape([shape[dim] for dim in order]), layout == "gaps").transpose(order)


def generate(rng):
    ranks = rng.choice([(2, 2), (2, 2), (2, 1), (1, 2), (3, 2), (2, 3), (3, 3), (4, 3), (1, 4)])
    turned = [rank > 1 and rng.random() < 0.3 for rank in ranks]
    names = (name + ".mT" * turns for name, turns in zip("ab", turned, strict=True))
    forms = _STATEMENTS + [
        f'out[...] = np.einsum("{x}", {{}}, {{}})' for x in _SPELT.get(ranks, ())
    ]
    statement = rng.choice(forms).format(*(rng.choice(_FACTORS).format(x) for x in names))
    source = f"def f(a: In, b: In, out: Out):\n    {statement}\n"
    dtypes = [rng.choice(["float16", "float32", "float64", "int32"])] * 2
    dtypes[1] = rng.choice([dtypes[0], dtypes[0], "int8"])
    layouts = [rng.choice(["rows", "rows", "columns", "fortran", "gaps"]) for _ in range(3)]

    calls = []
    for _ in range(8):
        m, k, n = (rng.choice([2, 3, 5, 17, 20]) for _ in range(3))
        batch = [rng.choice([2, 3]) for _ in range(2)]
        shapes = []
        for rank, matrix in zip(ranks, [(m, k), (k, n)], strict=True):
            own = [rng.choice([size, size, 1]) for size in batch[4 - rank :]]
            shapes.append([*own, *matrix] if rank > 1 else [k])
        result = (np.zeros(shapes[0]) @ np.zeros(shapes[1])).shape
        if rng.random() < 0.15:
            shapes[0][rng.choice([0, -1])] += 2
        for shape, turns in zip(shapes, turned, strict=True):
            shape[-2:] = shape[-2:][:: -1 if turns else 1]
        given = zip([*shapes, result], [*dtypes, "float64"], layouts, strict=True)
        calls.append(dict(zip(["a", "b", "out"], (_array(rng, *x) for x in given), strict=True)))
    return Program(
        source, [pick_level(rng)], calls, load(source)["f"], mo.host, ("out", "result 0")
    )
