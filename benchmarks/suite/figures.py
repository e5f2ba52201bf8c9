"""What each figure measures."""

from collections.abc import Iterator
from dataclasses import replace

from .kernels import RESPELLED, SPELLINGS
from .measure import Case
from .problem import RAJAPERF

DEFAULT, LARGE = 1_000_000, 32_000_000
EVEN, ODD = 4000**2, 3977**2
"""The sizes of the spellings. They are squares, and the nearest cubes have sides 252 and 251."""

ON_DEVICE = ("cuda", "cupy", "resident")
WITH_TUNED = ("cuda", "tuned", "cupy", "resident")


def size_of(spelling: str) -> int:
    return ODD if spelling == "sliced" else EVEN


def large() -> Iterator[Case]:
    return (Case(name, LARGE, WITH_TUNED) for name in sorted(RAJAPERF))


def default() -> Iterator[Case]:
    return (Case(name, DEFAULT, WITH_TUNED, RAJAPERF[name].reps) for name in sorted(RAJAPERF))


def transfers() -> Iterator[Case]:
    return (replace(case, columns=("pageable", "pinned", "numpy"), runs=3) for case in default())


def spellings() -> Iterator[Case]:
    for name in RESPELLED:
        yield Case(name, EVEN, ON_DEVICE, runs=3)
        for spelling in SPELLINGS:
            yield Case(f"{name}/{spelling}", size_of(spelling), ON_DEVICE, runs=3)
    yield Case("LTIMES_49", EVEN, ON_DEVICE, runs=3)


def steps() -> Iterator[Case]:
    for name in ("JACOBI_2D_48_F32", "JACOBI_2D_48", "HEAT_3D_48", "FDTD_2D_48"):
        yield Case(name, 8192**2, WITH_TUNED, runs=3, same_bits_as="cupy:O0")


def sparse() -> Iterator[Case]:
    return (Case(name, LARGE, (*WITH_TUNED, "cupy:unchecked")) for name in ("CSR", "CSR_DOT"))


def cpu() -> Iterator[Case]:
    return (Case(name, DEFAULT, ("openmp", "numpy")) for name in sorted(RAJAPERF))


FIGURES = {
    figure.__name__: figure for figure in (large, default, transfers, spellings, steps, sparse, cpu)
}
