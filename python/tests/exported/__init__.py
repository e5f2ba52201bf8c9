"""Small models as torch-mlir exports them, and what PyTorch computes for seeded arguments.

To write the files again, with PyTorch and torch-mlir, from the repository's root:

    PYTHONPATH=python/tests python -m exported
"""

import math
import re
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
BATCH = 3
"""For a model that takes any."""


def arguments(name):
    """The input, and then the weights. `RandomState` gives the same numbers in every NumPy."""
    text, random = (FOLDER / f"{name}.mlir").read_text(), np.random.RandomState(0)
    made = []
    for sizes, bits in re.findall(r"%arg\d+: tensor<(.*?)xf(\d+)>", text):
        shape = [BATCH if size == "?" else int(size) for size in sizes.split("x")]
        if len(shape) == 1:  # It may be a variance.
            values = random.uniform(0.25, 1.25, shape)
        else:
            values = random.randn(*shape) * (2 / math.sqrt(math.prod(shape[1:])) if made else 1)
        made.append(values.astype(f"float{bits}"))
    return made


def expected(name):
    """A row for each item of the batch, computed in float64."""
    return np.loadtxt(FOLDER / f"{name}.txt")
