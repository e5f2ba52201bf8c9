"""The problems: their data, the results that they must give, and the ratio that each aims at.

They are written in what NumPy and PyTorch have in common, so that a GPU makes its own data.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from peers import EPSILON


class Maker:
    """Makes seeded arrays with NumPy, or with PyTorch on the GPU."""

    def __init__(self, xp: Any, small: bool) -> None:
        self.xp, self.small, self.device = xp, small, "cpu" if xp is np else "cuda"
        self.random = np.random.default_rng(1) if xp is np else xp.Generator("cuda").manual_seed(1)

    def size(self, full: int) -> int:
        return min(full, round(8 * full**0.4)) if self.small else full

    def fractions(self, *shape: int) -> Any:
        """Float64s from 0 to 1."""
        if self.xp is np:
            return self.random.random(shape)
        return self.xp.rand(shape, generator=self.random, dtype=self.xp.float64, device="cuda")

    def floats(self, *shape: int) -> Any:
        return self.cast(self.fractions(*shape), "float32")

    def ints(self, size: int, low: int, high: int) -> Any:
        return self.cast(self.xp.floor(low + (high - low) * self.fractions(size)), "int32")

    def zeros(self, dtype: str, *shape: int) -> Any:
        return self.xp.zeros(shape, dtype=getattr(self.xp, dtype), device=self.device)

    def count(self, size: int) -> Any:
        return self.xp.arange(size, device=self.device)

    def cast(self, array: Any, dtype: str = "float64") -> Any:
        return self.xp.asarray(array, dtype=getattr(self.xp, dtype), device=self.device)


@dataclass(frozen=True)
class Problem:
    inputs: Sequence[Any]
    outputs: Sequence[Any]
    # What each output starts with afterwards. A float64 stands for a rounded float32.
    expected: Sequence[Any]
    tolerance: float = 1e-4
    # Whether the result is added to the outputs.
    accumulates: bool = False


@dataclass(frozen=True)
class Case:
    name: str
    # A function of natural.py.
    ours: str
    # A library, and its function in peers.py or Peers.cu.
    peer: tuple[str, str]
    # The greatest ratio that we aim at, or None for a row that only informs.
    goal: float | None
    make: Callable[[Maker], Problem]
    # Whether float results must have the same bits in every run.
    repeats: bool = True


ELEMENTS = 32 << 20
# The longest segment. The second shows how much of the time a few segments take.
LONGEST = {"power-law": 100_000, "capped": 5000}


def total(m: Maker) -> Problem:
    x = m.floats(m.size(ELEMENTS))
    return Problem([x], [m.zeros("float32")], [m.cast(x).sum()])


def dot(m: Maker) -> Problem:
    a, b = m.floats(m.size(1 << 20)), m.floats(m.size(1 << 20))
    return Problem([a, b], [m.zeros("float32")], [(m.cast(a) * b).sum()], accumulates=True)


def argmin(m: Maker) -> Problem:
    x = m.floats(m.size(ELEMENTS))
    x[len(x) // 3 :: len(x) // 5] = -1
    return Problem([x], [m.zeros("int64")], [x.argmin()])


def scan_floats(m: Maker) -> Problem:
    x = m.floats(m.size(ELEMENTS))
    return Problem([x], [m.zeros("float32", len(x))], [m.cast(x).cumsum(0)])


def scan_ints(m: Maker) -> Problem:
    x = m.ints(m.size(ELEMENTS), -50, 51)
    return Problem([x], [m.zeros("int32", len(x))], [x.cumsum(0)])


def compact(m: Maker) -> Problem:
    x = m.floats(m.size(ELEMENTS))
    mask = m.fractions(len(x)) < 0.5
    return Problem([x, mask], [m.zeros("float32", len(x)), m.zeros("int64")], [x[mask], mask.sum()])


def sort_keys(m: Maker) -> Problem:
    keys = m.ints(m.size(ELEMENTS), -(2**31), 2**31)
    expected = np.sort(keys) if m.xp is np else keys.sort().values
    return Problem([keys], [m.zeros("int32", len(keys))], [expected])


def sort_pairs(m: Maker) -> Problem:
    keys = m.ints(m.size(ELEMENTS), -(2**31), 2**31)
    values, order = m.floats(len(keys)), m.xp.argsort(keys, stable=True)
    outputs = [m.zeros("int32", len(keys)), m.zeros("float32", len(keys))]
    return Problem([keys, values], outputs, [keys[order], values[order]])


def draw_keys(m: Maker, bins: int, spread: str) -> Any:
    size = m.size(ELEMENTS)
    if spread == "uniform":
        return m.ints(size, 0, bins)
    if spread == "one-key":
        return m.ints(size, bins // 3, bins // 3 + 1)
    # The key of rank r has a share of about 1 / r. A prime factor scatters the ranks.
    ranks = m.cast((bins + 1.0) ** m.fractions(size), "int64")
    return m.cast(ranks * 7919 % bins, "int32")


def histogram(bins: int, spread: str, m: Maker) -> Problem:
    keys = draw_keys(m, bins := m.size(bins), spread)
    return Problem([keys], [m.zeros("int32", bins)], [m.xp.bincount(keys, minlength=bins)])


def weighted_histogram(bins: int, m: Maker) -> Problem:
    keys = draw_keys(m, bins := m.size(bins), "uniform")
    weights = m.floats(len(keys))
    expected = m.xp.bincount(keys, m.cast(weights), minlength=bins)
    # Atomics may add 100,000 weights to a bin one by one.
    return Problem([keys, weights], [m.zeros("float32", bins)], [expected], tolerance=1e-3)


def draw_offsets(m: Maker, lengths: str) -> Any:
    """Where segments start, with about ELEMENTS elements in all."""
    size = m.size(ELEMENTS)
    if lengths in LONGEST:
        longest = m.size(LONGEST[lengths])
        drawn = (2.5 * (1 - m.fractions(size // 16)) ** (-1 / 1.15) - 2).clip(0, longest)
        drawn[len(drawn) // 16 :: len(drawn) // (2 if m.small else 8)] = longest
    else:
        mean = m.size({"short": 16, "medium": 1024, "long": 262_144}[lengths])
        drawn = m.ints(size // mean, mean // 2, mean + mean // 2 + 1)
    offsets = m.zeros("int32", len(drawn) + 1)
    offsets[1:] = m.cast(drawn, "int64").cumsum(0)
    return offsets


def add_segments(m: Maker, offsets: Any, terms: Any) -> Any:
    running, places = m.zeros("float64", len(terms) + 1), m.cast(offsets, "int64")
    running[1:] = m.cast(terms).cumsum(0)
    return running[places[1:]] - running[places[:-1]]


def segment_sums(lengths: str, m: Maker) -> Problem:
    offsets = draw_offsets(m, lengths)
    x = m.floats(int(offsets[-1]))
    out = m.zeros("float32", len(offsets) - 1)
    return Problem([offsets, x], [out], [add_segments(m, offsets, x)])


def csr_product(entries: int | str, m: Maker) -> Problem:
    """A stencil of 7 or 27 points on a periodic cube, or else a graph with random edges."""
    if isinstance(entries, int):
        side = round((m.size(ELEMENTS) / entries) ** (1 / 3))
        rows, near = side**3, (-1, 0, 1)
        points = [(z, y, x) for z in near for y in near for x in near]
        points = [p for p in points if entries == 27 or p.count(0) >= 2]
        shifts = m.cast([(z * side + y) * side + x for z, y, x in points], "int64")
        offsets = m.cast(m.count(rows + 1) * entries, "int32")
        columns = ((m.count(rows)[:, None] + shifts) % rows).reshape(-1)
    else:
        offsets = draw_offsets(m, entries)
        rows = len(offsets) - 1
        columns = m.cast(m.ints(int(offsets[-1]), 0, rows), "int64")
    values, x = m.floats(len(columns)), m.floats(rows)
    expected = add_segments(m, offsets, m.cast(values) * x[columns])
    inputs = [offsets, m.cast(columns, "int32"), values, x]
    return Problem(inputs, [m.zeros("float32", rows)], [expected])


def softmax(shape: tuple[int, int], m: Maker) -> Problem:
    x = 8 * m.floats(*map(m.size, shape))
    powers = m.xp.exp(m.cast(x))
    expected = powers / powers.sum(1)[:, None]
    return Problem([x], [m.zeros("float32", *x.shape)], [expected])


def layer_norm(shape: tuple[int, int], m: Maker) -> Problem:
    x = m.floats(*map(m.size, shape))
    scale, shift = m.floats(x.shape[1]), m.floats(x.shape[1])
    centred = x - m.cast(x).mean(1)[:, None]
    expected = centred / m.xp.sqrt((centred**2).mean(1) + EPSILON)[:, None] * scale + shift
    return Problem([x, scale, shift], [m.zeros("float32", *x.shape)], [expected], tolerance=1e-3)


def axis_sums(axis: int, shape: tuple[int, int], m: Maker) -> Problem:
    x = m.floats(*map(m.size, shape))
    return Problem([x], [m.zeros("float32", x.shape[1 - axis])], [m.cast(x).sum(axis)])


def make_cases() -> Iterator[Case]:
    yield Case("array/sum", "total", ("CUB", "sum"), 1.1, total)
    yield Case("array/dot-1M", "dot", ("CUDA", "dot"), 1.2, dot)
    yield Case("array/argmin", "argmin", ("CUB", "argmin"), 1.1, argmin)
    yield Case("array/scan-f32", "scan", ("CUB", "scanFloats"), 1.1, scan_floats)
    yield Case("array/scan-i32", "scan", ("CUB", "scanInts"), 1.1, scan_ints)
    yield Case("array/compact", "compact", ("CUB", "compact"), 1.1, compact)
    yield Case("array/sort-keys", "sort", ("CUB", "sortKeys"), 1.3, sort_keys)
    yield Case("array/sort-pairs", "sort_pairs", ("CUB", "sortPairs"), 1.3, sort_pairs)
    for lengths in ("short", "medium", "long", "power-law"):
        make = partial(segment_sums, lengths)
        yield Case(f"segments/{lengths}", "segment_sums", ("CUB", "segmentSums"), 1.1, make)
    for bins in (10, 256, 4096, 1 << 20):
        for spread in ("uniform", "zipf", "one-key"):
            for way in ("reduce", "atomic"):
                name, make = f"histogram/{bins}/{spread}/{way}", partial(histogram, bins, spread)
                yield Case(name, f"histogram_{way}", ("CUB", "histogram"), 1.2, make)
    for way in ("reduce", "atomic"):
        name, make = f"extra/weighted/256/{way}", partial(weighted_histogram, 256)
        peer = ("CUDA", "weightedHistogram")
        yield Case(name, f"weigh_{way}", peer, None, make, repeats=way == "reduce")
    normalised = [(8192, 4096), (262_144, 128), (64, 32_768), (8191, 4099), (333_333, 101)]
    summed = [(8192, 8192), (1 << 20, 64), (64, 1 << 20), (8191, 4099), (1_000_003, 33)]
    rows: dict[str, tuple[Callable[..., Problem], list[tuple[int, int]]]] = {
        "softmax": (softmax, normalised),
        "layer_norm": (layer_norm, normalised),
        "row_sums": (partial(axis_sums, 1), summed),
        "column_sums": (partial(axis_sums, 0), summed),
    }
    for kernel, (function, shapes) in rows.items():
        for shape in shapes:
            group, goal = ("extra", None) if math.prod(shape) % 2 else ("rows", 1.3)
            name = f"{group}/{kernel}/{shape[0]}x{shape[1]}"
            yield Case(name, kernel, ("PyTorch", kernel), goal, partial(function, shape))
    sparse = ("cuSPARSE", "csrProduct")
    for entries in (7, 27, "power-law"):
        yield Case(f"csr/{entries}", "csr_product", sparse, 1.2, partial(csr_product, entries))
    yield Case("extra/csr/capped", "csr_product", sparse, None, partial(csr_product, "capped"))
    yield Case("cpu/scan", "scan", ("NumPy", "scan"), 1.0, scan_ints)
    yield Case("cpu/sort", "sort", ("NumPy", "sort"), 1.0, sort_keys)
    make = partial(histogram, 256, "uniform")
    yield Case("cpu/histogram", "histogram_reduce", ("NumPy", "histogram"), 1.0, make)


CASES = list(make_cases())
# The greatest geometric mean that we aim at, for the groups that have one.
MEAN_GOALS = {"rows": 1.0}
