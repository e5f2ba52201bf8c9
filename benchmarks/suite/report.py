"""Tables and a chart of a run's results."""

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from .figures import size_of
from .kernels import RESPELLED, SPELLINGS
from .measure import Result

Figure = dict[str, Result]

TITLES = {
    "large": "32 million elements",
    "default": "RAJAPerf's default sizes",
    "transfers": "Default sizes, with the transfers",
    "spellings": "Spellings",
    "steps": "48 time steps",
    "sparse": "A CSR product",
    "cpu": "On the CPU",
}
BASELINES = {
    "cuda": "plain CUDA",
    "tuned": "tuned CUDA",
    "pageable": "pageable cudaMemcpy",
    "pinned": "pinned cudaMemcpy",
    "openmp": "OpenMP",
}


@dataclass
class Results:
    machine: str
    figures: dict[str, Figure] = field(default_factory=dict)


def our_time(result: Result) -> float:
    """On whichever kind of array is slower. A benchmark with a failure has no time."""
    times = [result.microseconds.get(column, 0) for column in ("numpy", "cupy", "resident")]
    return math.nan if result.failures else max(times)


def ratio(result: Result, baseline: str) -> float:
    return our_time(result) / result.microseconds.get(baseline, math.nan)


def ratios(figure: Figure, baseline: str) -> dict[str, float]:
    every = {name: ratio(result, baseline) for name, result in figure.items()}
    return {name: value for name, value in every.items() if not math.isnan(value)}


def columns_of(figure: Figure) -> list[str]:
    return list(dict.fromkeys(c for result in figure.values() for c in result.microseconds))


def number(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.{3 if value < 0.01 else 2}f}"


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = [head, ["---"] + ["--:"] * (len(head) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def summary_row(title: str, count: int, values: dict[str, float]) -> list[str]:
    worst = max(values, key=values.__getitem__)
    mean, median = statistics.geometric_mean(values.values()), statistics.median(values.values())
    cells = [number(mean), number(median), f"{values[worst]:.2f} ({worst})"]
    return [title, f"{len(values)} of {count}", *cells]


def summary(results: Results) -> str:
    rows = []
    for name in ("large", "default", "transfers", "cpu"):
        figure = results.figures.get(name, {})
        for column in columns_of(figure):
            if values := ratios(figure, column):
                title = BASELINES.get(column, column if ":" in column else None)
                if title:
                    rows.append(summary_row(f"{TITLES[name]}, to {title}", len(figure), values))
    return table(["Our time as a ratio", "Kernels", "Geometric mean", "Median", "Worst"], rows)


def times(figure: Figure) -> str:
    columns = columns_of(figure)
    baselines = [column for column in columns if column in BASELINES or ":" in column]
    rows = (
        [
            name,
            *(number(result.microseconds.get(column, math.nan)) for column in columns),
            *(number(ratio(result, column)) for column in baselines),
        ]
        for name, result in figure.items()
    )
    return table(["", *(f"{c}, µs" for c in columns), *(f"To {c}" for c in baselines)], rows)


def spellings(figure: Figure) -> str:
    """Each spelling's time for an element, as a ratio to that of the fastest."""
    rows = []
    for name in RESPELLED:
        keys = {"original": name} | {spelling: f"{name}/{spelling}" for spelling in SPELLINGS}
        costs = [
            our_time(figure[key]) / size_of(spelling) if key in figure else math.nan
            for spelling, key in keys.items()
        ]
        if known := [cost for cost in costs if not math.isnan(cost)]:
            rows.append([name, *(number(cost / min(known)) for cost in costs)])
    return table(["To the fastest", "original", *SPELLINGS], rows) + "\n" + times(figure)


def markdown(results: Results) -> str:
    about = f"On {results.machine}. A time is that of one repetition."
    parts = ["# RAJAPerf's figures\n", f"{about} [Method](performance.md#method).\n"]
    parts.append(summary(results))
    for name, figure in results.figures.items():
        draw: Callable[[Figure], str] = spellings if name == "spellings" else times
        parts += [f"## {TITLES[name]}\n", draw(figure)]
        failures = [(key, text) for key, result in figure.items() for text in result.failures]
        if failures:
            parts.append("".join(f"- {key}: {' '.join(text.split())}\n" for key, text in failures))
    return "\n".join(parts)


def chart(results: Results) -> str:
    """For each kernel, a bar for the large size and a dot for the default."""
    large, default = (ratios(results.figures.get(k, {}), "cuda") for k in ("large", "default"))
    names = sorted(large, key=large.__getitem__)
    rows, unit, most = math.ceil(len(names) / 2), 150, 1.3
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="840" height="{15 * rows + 64}" '
        'font-family="sans-serif" font-size="11"><rect width="100%" height="100%" fill="white"/>',
        '<text x="420" y="20" font-size="13" text-anchor="middle">'
        f"Time as a share of plain CUDA's, on {results.machine}</text>",
        '<text x="420" y="38" text-anchor="middle">Bars and numbers: 32 million elements. '
        "Dots: RAJAPerf's default sizes. Grey: plain CUDA.</text>",
    ]
    for index, name in enumerate(names):
        x, y = 175 + 410 * (index // rows), 52 + 15 * (index % rows)
        width = min(large[name], most) * unit
        parts += [
            f'<text x="{x - 6}" y="{y + 10}" text-anchor="end">{name}</text>',
            f'<rect x="{x}" y="{y}" width="{unit}" height="12" fill="#e4e4e4"/>',
            f'<rect x="{x}" y="{y + 2}" width="{width:.0f}" height="8" fill="#2b6cb0"/>',
            f'<text x="{x + most * unit + 6:.0f}" y="{y + 10}">{number(large[name])}</text>',
        ]
        if name in default:
            centre = x + min(default[name], most) * unit
            parts.append(f'<circle cx="{centre:.0f}" cy="{y + 6}" r="3" fill="#dd6b20"/>')
    return "\n".join([*parts, "</svg>\n"])
