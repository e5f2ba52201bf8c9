"""The regular kernels that the compiler tunes, at sizes on either side of its tiles and vectors."""

import numpy as np

from .programs import Program, embed, interpreted

_SIZES = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 17, 31, 32, 33, 63, 65]


def _elementwise(rng):
    rank, by = rng.randint(1, 3), rng.randint(0, 2)
    names = ["h", "i", "j"][-rank:]
    here = ", ".join(names)
    near = ", ".join(f"{name} + {rng.randint(0, by)}" for name in names)
    far = ", ".join(f"{name} + {by}" for name in names)
    edge = rng.choice(["clamped(y)", "wrapped(y)", "padded(y, 2)"])
    value = rng.choice([f"y[{here}]", f"{edge}[{near.replace('+', '-')}]", f"out[{here}]"])
    store = rng.choice(["out[{}] = {}", "out[{}] += {}", "if j % 3:\n            out[{}] = {}"])
    store = store.format(here, f"x[{near}] - 2 * x[{far}] + {value}")

    def shapes():
        shape = [rng.choice(_SIZES[:7]) for _ in range(rank - 1)]
        shape.append(rng.choice(_SIZES + [255, 257, 1030] * 2 * (rank == 1)))
        return [size + by for size in shape], shape, shape

    return "Out", f"for {here} in each(out):\n        {store}", shapes


def _product(rng):
    flip_x, flip_y = rng.random() < 0.3, rng.random() < 0.5
    x, y = "x[k, i]" if flip_x else "x[i, k]", "y[j, k]" if flip_y else "y[k, j]"
    body = f"""for i, j in each(out):
        total = {rng.choice(["out[i, j]", "out.dtype.type(0)"])}
        for k in range({rng.choice(["", "", "1, "])}x.shape[{int(not flip_x)}]):
            total += {x} * {y}
        out[i, j] = total"""

    def shapes():
        n, m, depth = rng.sample(
            [rng.choice(_SIZES), rng.choice(_SIZES[:11]), rng.randint(0, 9)], 3
        )
        return [n, depth][:: -1 if flip_x else 1], [depth, m][:: -1 if flip_y else 1], [n, m]

    return "Out", body, shapes


def _reduction(rng):
    update = rng.choice(["out[()] += {}", "out[()] = max(out[()], {})", "out[()] -= {}"])
    index, rank = rng.choice([("i", 1), ("i, j", 2)])
    body = f"for {index} in each(y):\n        {update.format(f'x[{index}] * y[{index}]')}"

    def shapes():
        last = rng.choice(_SIZES + [255, 257, 1030, 2051] * 3 * (rank == 1))
        shape = [rng.choice(_SIZES[:9]), last][-rank:]
        return shape, shape, []

    return rng.choice(["Reduce", "Reduce", "Atomic"]), body, shapes


def generate(rng):
    annotation, body, shapes = rng.choice([_elementwise, _product, _reduction])(rng)
    source = f"def f(x: In, y: In, out: {annotation}):\n    {body}\n"
    dtype = rng.choice(["float32", "float64", "int32", "int64", "int16"])
    gaps, calls = [rng.random() < 0.15 for _ in range(3)], []

    def make(shape, gaps):
        # Sums of such small integers are exact, so their order does not matter.
        values = np.array(rng.choices(range(-3, 5), k=int(np.prod(shape))), dtype).reshape(shape)
        return embed(values, gaps)

    for k in range(6):
        sizes = shapes()
        if k == 5 and 0 not in sizes[0]:
            sizes = [[*sizes[0][:-1], sizes[0][-1] - 1], *sizes[1:]]
        calls.append(dict(zip(("x", "y", "out"), map(make, sizes, gaps), strict=True)))
    options = {"opt_level": rng.choice([2, 3])}
    return Program(source, [options], calls, interpreted(source, options), signless=("out",))
