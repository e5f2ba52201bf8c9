"""RAJAPerf's Apps group, apart from its finite elements.

The seven kernels in MLIR have RAJAPerf's own inputs, so that they give its published checksums.
"""

from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import numpy as np

from mlir_offload import Atomic, In, Indexed, Out, each

from ..problem import (
    RAJAPERF,
    Argument,
    Array,
    Fill,
    Floor,
    benchmark,
    kernel,
    read,
    side,
    updated,
    written,
    zeros,
)

HERE = Path(__file__).parent
SMALL, LARGE = 0.1 * 1.1 / 1.12345, 0.2 * 1.1 / 1.12345
"""RAJAPerf's scalars. Their scale alternates, as that of its arrays does."""


def ramp(*scales: float) -> Fill:
    """RAJAPerf's usual input: a row for each scale."""

    def fill(xp: ModuleType, count: int, seed: int) -> Any:
        i = xp.arange(count // len(scales), dtype=np.float64)
        return (xp.asarray(scales)[:, None] * (i + 1.1) / (i + 1.12345)).ravel()

    return fill


def ramps(n: int, *scales: float) -> list[Array]:
    return [read(n, fill=ramp(scale)) for scale in scales]


def mesh_side(n: int, rank: int) -> int:
    """A mesh has two layers of halo round its zones."""
    return side(n, rank) + 4


def coordinates(m: int, *steps: float) -> list[Array]:
    """Where the nodes of a mesh are, with an array for each axis."""

    def along(axis: int, step: float) -> Fill:
        return lambda xp, count, _: (xp.arange(count) // m**axis % m).astype(np.float64) * step

    return [read(m ** len(steps), fill=along(*each)) for each in enumerate(steps)]


def zones(m: int, rank: int) -> Array:
    """The list of the zones inside the halo."""

    def fill(xp: ModuleType, count: int, seed: int) -> Any:
        return xp.arange(m**rank).reshape(rank * (m,))[rank * (slice(2, -2),)].ravel()

    return read((m - 4) ** rank, fill=fill, dtype=np.int64)


def del_dot_vec_2d(n: int) -> list[Argument]:
    m = mesh_side(n, 2)
    fields = [*coordinates(m, 0.2, 0.1), *ramps(m * m, 0.1, 0.2)]
    return [zones(m, 2), *fields, updated(m * m, fill=zeros), m]


def energy(n: int) -> list[Argument]:
    before, after = ramps(n, 0.1, 0.2, 0.1, 0.2), ramps(n, *4 * [0.2, 0.1], 0.2)
    return [written(n), *before, written(n), *after, SMALL, LARGE, Floor(SMALL), LARGE]


def fir(n: int) -> list[Argument]:
    def taps(xp: ModuleType, count: int, seed: int) -> Any:
        return xp.asarray([-1.0 if j % 5 else 3.0 for j in range(count)])

    return [read(16, fill=taps), read(n + 15), written(n)]


def ltimes(n: int, moments: int = 25) -> list[Argument]:
    z, groups, directions = max(round(n / 2048), 1), 32, 64
    return [
        updated(z, groups, moments, fill=zeros),
        read(moments, directions, fill=ramp(0.1)),
        read(z, groups, directions, fill=ramp(0.2)),
    ]


def matvec_3d_stencil(n: int) -> list[Argument]:
    m = mesh_side(n, 3)
    lower = read(14, m**3, fill=ramp(*7 * [0.2, 0.1]))
    return [zones(m, 3), updated(m**3, fill=zeros), *ramps(m**3, 0.1), lower, m]


def pressure(n: int) -> list[Argument]:
    scalars: list[Argument] = [SMALL, LARGE, Floor(SMALL), LARGE]
    return [*ramps(n, 0.2), written(n), written(n), *ramps(n, 0.1, 0.2), *scalars]


def hexahedra(n: int) -> list[Argument]:
    """The nodes, a result for each zone, the side, the first zone and the number of zones."""
    m = mesh_side(n, 3)
    first = m * m + m + 1
    nodes = coordinates(m, 0.3, 0.2, 0.1)
    return [*nodes, updated(m**3, fill=zeros), m, first, (m - 3) * first + 1]


benchmark("DEL_DOT_VEC_2D", 100, del_dot_vec_2d)(HERE / "del_dot_vec_2d.mlir")
benchmark("ENERGY", 130, energy)(HERE / "energy.mlir")
benchmark("FIR", 160, fir)(HERE / "fir.mlir")
benchmark("LTIMES", 50, ltimes)(HERE / "ltimes.mlir")
benchmark("MATVEC_3D_STENCIL", 100, matvec_3d_stencil)(HERE / "matvec_3d_stencil.mlir")
benchmark("PRESSURE", 700, pressure)(HERE / "pressure.mlir")
benchmark("VOL3D", 100, hexahedra)(HERE / "vol3d.mlir")


@kernel
def ltimes_noview(phi: Out, ell: In, psi: In, directions: int) -> None:
    for z, g, m in each(phi):
        for d in range(directions):
            phi[z, g, m] += ell[m * directions + d] * psi[(z * phi.shape[1] + g) * directions + d]


RAJAPERF["LTIMES_NOVIEW"] = replace(
    RAJAPERF["LTIMES"],
    step=ltimes_noview,
    adapt=lambda phi, ell, psi: (phi, ell.ravel(), psi.ravel(), ell.shape[1]),
)


def corners(zone: int, m: int) -> tuple[int, ...]:
    north, above = zone + m, zone + m * m
    return zone, zone + 1, north, north + 1, above, above + 1, above + m, above + m + 1


def accumulation(n: int) -> list[Argument]:
    m = mesh_side(n, 3)
    return [updated(m**3), read(m**3), zones(m, 3), m]


@benchmark("NODAL_ACCUMULATION_3D", 100, accumulation)
@kernel
def spread_to_nodes(x: Atomic, volume: In, real: In, m: int) -> None:
    for k in each(real):
        share = 0.125 * volume[real[k]]
        for node in corners(real[k], m):
            x[node] += share


@benchmark("ZONAL_ACCUMULATION_3D", 100, accumulation)
@kernel
def gather_to_zones(volume: Annotated[Out, Indexed("real")], x: In, real: In, m: int) -> None:
    for zone, _ in each(volume):
        total = 0.0
        for node in corners(zone, m):
            total += x[node]
        volume[zone] = 0.125 * total
