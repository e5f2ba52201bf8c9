"""Which elements of its outputs a thread may touch."""

from collections.abc import Sequence

from .._language import Indexed, Tile
from . import arrays, flow
from .builder import Builder, Refusal
from .flow import Path, Variables
from .ir import Argument, Binding, Location
from .operators import add, subtract
from .regions import Region
from .values import INT, Array, Range, Scalar, Value


class View:
    """An `offload.view` of whichever regions its body turns out to use."""

    def __init__(self, b: Builder, space: Value = None) -> None:
        self._b = b
        self.space = space
        """What its `each` loop is over."""
        self.location: Location = b.location
        self.origin: list[Value] = []
        """Where the thread's part starts, in each dimension that is divided."""
        self.has_ids = False
        """Whether the origin is the thread's own ids."""
        self.certain: set[Region] = set()
        """The outputs that every iteration uses."""
        self.is_repeated = False
        """Whether a thread makes several iterations."""
        self.parts: dict[Region, Array] = {}
        self._indices: dict[Region, list[Scalar]] = {}

    def bind(self, region: Region) -> Array:
        if region not in self.parts:
            self.parts[region] = Array(self._b.fresh(), region.partition.part, region.label)
        return self.parts[region]

    def lead(self, region: Region) -> list[Scalar]:
        """Takes the thread's position from a region, and returns the indices that are bound."""
        partition = region.partition
        self.bind(region)
        count = region.type.rank + isinstance(partition.strategy, Indexed)
        indices = self._indices[region] = [Scalar(self._b.fresh(), INT) for _ in range(count)]
        self.origin = [indices[dim] for dim in partition.divided]
        return indices

    def describe_part(self, region: Region, indices: list[Scalar]) -> list[Value]:
        """What `each` yields for the leading region."""
        b, items = self._b, list[Value](indices)
        for dim, extent in enumerate(region.partition.extents):
            if extent is None:
                items[dim] = Range(0, arrays.size_of(b, region, dim))
            elif extent > 1:
                size = arrays.size_of(b, self.parts[region], dim)
                items[dim] = Range(indices[dim], add(b, indices[dim], size))
        return items

    def is_origin(self, at: Sequence[Value]) -> bool:
        return bool(at) and all(isinstance(x, Scalar) for x in at) and list(at) == self.origin

    def locate(self, region: Region, at: list[Value]) -> tuple[Array, list[Value]]:
        """Turns an index of an exclusive region into one of the thread's own part."""
        partition = region.partition
        if len(partition.divided) != len(self.origin):
            raise Refusal(
                f"'{region.label}' is divided among threads in {len(partition.divided)} "
                f"dimension(s), but the each loop in {len(self.origin)} [one-owner]"
            )
        local = list(at)
        for dim, first in zip(partition.divided, self.origin, strict=True):
            if partition.extents[dim] != 1:
                local[dim] = subtract(self._b, at[dim], first)
            elif isinstance(at[dim], Scalar) and at[dim] == first:
                local[dim] = 0
            else:
                raise Refusal(
                    f"another thread may own this element of '{region.label}'; index an output "
                    "with the index that each() yields, or give it another strategy [one-owner]"
                )
        return self.bind(region), local if isinstance(partition.strategy, Tile) else []

    def close(self, first: Path, second: Path) -> Variables:
        """Builds the op, whose owners take the first path, and returns the variables after it."""
        arguments, bindings = [], []
        for region, part in self.parts.items():
            is_tiled = any(extent and extent > 1 for extent in region.partition.extents)
            label = region.label + " (a thread's tile)" * is_tiled
            indices = self._indices.get(region, [])
            arguments.append(Argument(part.name, part.type.mlir, label, self.location))
            arguments += (Argument(index.name, INT.mlir) for index in indices)
            bindings.append(Binding(region.alias, len(indices)))
        first.block.arguments = arguments
        regions = [region.name for region in self.parts]
        return flow.join(self._b, "offload.view", regions, first, second, bindings)
