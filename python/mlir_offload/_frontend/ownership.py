"""Infers how threads divide a plain `Out` array, from the indices that they use.

The first guess is one element for each thread. The second is a tile of whole dimensions. Any other
output is `disjoint`, and the compiler proves that its indices keep the threads apart.
"""

from collections.abc import Sequence
from typing import NoReturn

from .builder import Builder, Refusal
from .regions import Region
from .signature import DISJOINT
from .values import Scalar, Value
from .views import View


def leave_to_proof(b: Builder, region: Region) -> NoReturn:
    b.plan.revise({region.name: DISJOINT})


def infer(b: Builder, region: Region, at: Sequence[Value], view: View) -> None:
    """Revises the guess at an output's strategy, unless it suits this element."""
    places = [
        [dim for dim, k in enumerate(at) if isinstance(k, Scalar) and k == first]
        for first in view.origin
    ]
    divided = region.partition.divided
    if len(divided) == len(places) and all(map(list.__contains__, places, divided)):
        return
    dims = [found[0] for found in places if found]
    if region.name in b.plan.revised or not dims or len(dims) < len(places) or dims != sorted(dims):
        leave_to_proof(b, region)
    b.plan.revise({region.name: tuple(1 if dim in dims else None for dim in range(len(at)))})


def race_outside_each(region: Region) -> Refusal:
    return Refusal(
        f"threads would race on '{region.label}'; use it inside "
        f"`for i in each({region.label})`, or give it another strategy [one-owner]"
    )
