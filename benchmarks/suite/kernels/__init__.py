"""The benchmarks, by name. Importing a module declares those that it has."""

from dataclasses import replace

from ..problem import OTHERS, RAJAPERF
from . import algorithm, apps, basic, elements, lcals, polybench, stream  # noqa: F401

# isort: split
from . import others, respelled_grids, respelled_vectors  # noqa: F401

SPELLINGS = ("flat", "extents", "guard", "sliced")
RESPELLED = [name for name in sorted(RAJAPERF) if f"{name}/flat" in OTHERS]
SLICED = {f"{name}/sliced": replace(RAJAPERF[name], sliced=True) for name in RESPELLED}
# The MLIR of LTIMES takes only contiguous arrays.
SLICED["LTIMES/sliced"] = replace(OTHERS["LTIMES/extents"], sliced=True)
BENCHMARKS = RAJAPERF | OTHERS | SLICED
