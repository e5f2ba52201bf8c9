"""The ways in which a kernel can divide its work, for a body that computes `acc` from indices."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .programs import embed


@dataclass
class Frame:
    parameters: list[str]
    loops: list[str]
    """The headers, the outermost first."""
    names: list[str]
    """The integers that they define."""
    stores: list[str]
    arguments: Callable
    """Makes the parameters' arguments, for about `n` threads."""
    options: dict = field(default_factory=dict)
    spoil: Callable = lambda call: []
    """Makes calls that break a rule, or nearly do, from one that does not."""
    has_rows: bool = False
    """Whether an output with one row for each `i` can join the loop."""


def _output(rng):
    gaps = rng.random() < 0.3
    return lambda *shape: embed(np.arange(np.prod(shape)).reshape(shape), gaps)


def linear(rng):
    out = _output(rng)
    store = rng.choice(["out[i] = acc", "out[i] += acc", "if acc % 3:\n    out[i] = acc"])
    loop = f"for i in each({rng.choice(['out', 'out', 'len(out)'])}):"
    return Frame(["out: Out"], [loop], ["i"], [store], lambda n: {"out": out(n)}, has_rows=True)


def box(rng):
    out, names = _output(rng), rng.choice([["j", "i"], ["i", "j"], ["h", "i", "j"]])
    index, shape = ", ".join(names), [rng.randint(1, 3), 2][: len(names) - 1]
    place = rng.randrange(len(names))
    return Frame(
        ["out: Out"],
        [f"for {index} in each(out):"],
        names,
        [f"out[{index}] = acc"],
        lambda n: {"out": out(*shape[:place], n, *shape[place:])},
    )


def accumulated(rng):
    space = rng.choice(["n", "n - 1", "x", "x[1:]", "x[::2]", "(n, 2)", "(m, n)"])
    names = ["j", "i"] if "," in space else ["i"]
    update = rng.choice(["{} += acc", "{} -= acc", "{} ^= acc", "{0} = max({0}, acc)"])
    annotation, shape, index = rng.choice(
        [
            ("Reduce", (), "()"),
            ("Annotated[Reduce, Shape(3)]", (3,), "i % 3"),
            ("Atomic", (5,), "i % len(out)"),
        ]
    )
    return Frame(
        ["x: In", f"out: {annotation}"],
        [f"for {', '.join(names)} in each({space}):"],
        names,
        [update.format(f"out[{index}]")],
        lambda n: {"x": np.zeros(n), "out": embed(np.full(shape, 7))},
    )


def _strays(call):
    """One thread moves its write by one, which leaves its tile only at the tile's end."""
    last = len(call["out"]) - 1
    return [{**call, "who": who, "shift": by} for who in {0, 1, 2, last} for by in (-1, 1)]


def tiles(rng):
    out, extent = _output(rng), rng.randint(2, 4)
    pitch = rng.choice(["", f", pitch=({extent + 1},)"])
    store = "out[i] = acc\nif i == who:\n    out[i + shift] += 1"
    return Frame(
        ["who: int", "shift: int", f"out: Annotated[Out, Tile({extent}{pitch})]"],
        ["for part in each(out):", "for i in part:"],
        ["part.start", "len(part)", "i"],
        [store],
        lambda n: {"who": 1, "shift": 0, "out": out(n)},
        spoil=_strays,
    )


def patches(rng):
    out = _output(rng)
    tile, loops = rng.choice(
        [
            ("1, None", ["for i, columns in each(out):", "for j in columns:"]),
            ("None, 1", ["for rows, j in each(out):", "for i in rows:"]),
            ("2, 2", ["for rows, columns in each(out):", "for i in rows:", "for j in columns:"]),
        ]
    )
    return Frame(
        [f"out: Annotated[Out, Tile({tile})]"],
        loops,
        ["j", "i"],
        ["out[i, j] += acc"],
        lambda n: {"out": out(n, 3)},
    )


def listed(rng):
    out, dtype = _output(rng), rng.choice([np.int32, np.int64])

    def spoil(call):
        places = call["places"]
        wrong = [-1, len(call["out"]), places[0]] if len(places) > 1 else []
        return [{**call, "places": np.append(places[:-1], dtype(last))} for last in wrong]

    return Frame(
        ["places: In", 'out: Annotated[Out, Indexed("places")]'],
        ["for i, j in each(out):"],
        ["j", "i"],
        ["out[i] = acc"],
        lambda n: {"places": np.array(rng.sample(range(n + 3), n), dtype), "out": out(n + 3)},
        spoil=spoil,
    )


def with_ids(rng):
    out, size = _output(rng), rng.choice([2, 4, 5])
    strategy, options = rng.choice(
        [
            ("Out", {"block": size}),
            (f"Annotated[Out, Stride({size})]", {}),
            (f"Annotated[Out, Stride({size + 1})]", {"block": size}),
            (f"Annotated[Out, Affine(lambda t, b: {size} * b + {size - 1} - t)]", {"block": size}),
        ]
    )
    names = ["thread_id()", "block_id()", "global_id()", "grid_size()", "i"]
    return Frame(
        [f"out: {strategy}"],
        ["for i in each(out):"],
        rng.sample(names, len(names)),
        ["out[i] = acc"],
        lambda n: {"out": out(n)},
        options,
    )


FRAMES = [linear, linear, linear, linear, box, accumulated, accumulated]
FRAMES += [tiles, patches, listed, with_ids]
