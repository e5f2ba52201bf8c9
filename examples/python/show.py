"""What the simulations share: their options, a line of progress, and pictures."""

import argparse
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np


def options(description: str | None, **defaults: Any) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    for name, value in defaults.items():
        parser.add_argument(f"--{name}", type=type(value), default=value, help="%(default)s")
    return parser.parse_args()


def progress(steps: int, most: int = 1) -> Iterator[int]:
    """Divides the steps into batches of up to `most`, and reports every few seconds."""
    start = shown = time.monotonic()
    for done in range(0, steps, most):
        if (now := time.monotonic()) > shown + 2:
            shown = now
            print(f"step {done} of {steps}, after {now - start:.0f} s", file=sys.stderr)
        yield min(most, steps - done)


def save(path: str, values: Any) -> None:
    """Saves colours from 0 to 1, or shades other values from dark blue to yellow. Needs Pillow."""
    from PIL import Image

    if values.ndim == 2:
        shade = (values - values.min()) / (np.ptp(values) or 1)
        values = np.stack([shade, shade**2, 0.25 + shade - 1.1 * shade**2], axis=-1)
    Image.fromarray((255 * values.clip(0, 1)).astype(np.uint8)).save(path)
    print(f"saved {path}")


def save_points(path: str, x: Any, y: Any, limits: Any = None) -> None:
    bins = min(400, 3 * int(len(x) ** 0.5))
    save(path, np.log1p(np.histogram2d(-y, x, bins, limits)[0]))
