"""What only threads have, and a plain loop has not: ids, shared arrays, barriers and subgroups."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .. import _language as language
from . import arrays, scalars
from .builder import Builder, Refusal
from .ir import Argument, Location
from .prototype import Prototype
from .scalars import INT32, convert
from .target import Target
from .values import BOOL, INT, SIZES, Array, Scalar, ScalarType, Value, type_of

_VOTES = "any", "all", "ballot"
# The operation for floats, for signed integers and for unsigned ones.
_REDUCTIONS = {
    "sum": ("add", "add", "add"),
    "min": ("minnumf", "minsi", "minui"),
    "max": ("maxnumf", "maxsi", "maxui"),
}


@dataclass(frozen=True)
class Grid:
    blocks: tuple[Value, ...]
    partial: bool
    location: Location


def read_id(b: Builder, op: str, axis: str) -> Scalar:
    return Scalar(b.opaque(f"gpu.{op}", (), (), axis), INT, bounds=SIZES)


class Cooperation:
    def __init__(self, t: Target, prototype: Prototype, in_each: Callable[[], bool]) -> None:
        self._b, self._writes, self._prototype, self._in_each = t.b, t.writes, prototype, in_each
        self.is_used = self.places_outside_each = False
        self.grid: Grid | None = None
        common = (x for x in prototype.regions if not x.partition.is_exclusive)
        self._roots: set[Hashable] = {region.name for region in common}
        """What other threads may write."""

    def intrinsics(self) -> dict[Value, Callable[..., Value]]:
        ids = "thread_id", "block_id", "global_id", "block_size", "grid_size"
        return {
            **{getattr(language, name): partial(self._geometry, name) for name in ids},
            language.launch_grid: self._launch_grid,
            language.shared: self._shared,
            language.barrier: self._barrier,
            language.shuffle: self._shuffle,
            language.lane_id: partial(self._place, "lane_id"),
            language.subgroup_id: partial(self._place, "subgroup_id"),
            **{getattr(language.subgroup, x): partial(self._reduce, x) for x in _REDUCTIONS},
            **{getattr(language.subgroup, x): partial(self._vote, x) for x in _VOTES},
        }

    def _cooperate(self, name: str) -> None:
        self._prototype.need_block(f"{name}()")
        self.is_used = True

    def _geometry(self, name: str, axis: Value = "x") -> Value:
        self._cooperate(name)
        if not isinstance(axis, str) or axis not in ("x", "y", "z"):
            raise Refusal('the axis must be "x", "y" or "z"')
        if name == "block_size":
            return (*self._prototype.block, 1, 1)["xyz".index(axis)]
        self.places_outside_each |= not self._in_each()
        return read_id(self._b, "grid_dim" if name == "grid_size" else name, axis)

    def _launch_grid(self, x: Value, y: Value = 1, z: Value = 1, *, partial: Value = False) -> None:
        self._cooperate("launch_grid")
        if self.grid or self._b.block is not self._b.top:
            raise Refusal("launch_grid() can be called once, outside any loop or branch")
        if not isinstance(partial, bool):
            raise Refusal("`partial` must be True or False")
        self.grid = Grid(arrays.as_shape(self._b, (x, y, z)), partial, self._b.location)
        self._prototype.need_given(self.grid.blocks)

    def _shared(self, shape: Value, dtype: Value) -> Array:
        self._cooperate("shared")
        b, to = self._b, arrays.static_type(self._b, shape, dtype, shared=True)
        name = b.fresh()
        b.block.notes.append(Argument(name, to.mlir, b.assigning or "shared", b.location))
        self._roots.add(b.location)
        return Array(name, to, "a shared array", roots=frozenset([b.location]))

    def _barrier(self) -> None:
        self._cooperate("barrier")
        self._b.effect("gpu.barrier", (), ())
        self._writes.note(self._roots)

    def _shuffle(self, value: Value, lane: Value, mode: Value = "index") -> Value:
        self._cooperate("shuffle")
        if not isinstance(mode, str) or mode not in ("index", "xor", "up", "down"):
            raise Refusal('the mode of a shuffle must be "index", "xor", "up" or "down"')
        b, to = self._b, type_of(value)
        if to.kind == "c":
            parts = scalars.parts(b, convert(b, value, to))
            real, imaginary = (self._shuffle(part, lane, mode) for part in parts)
            return scalars.make_complex(b, real, imaginary, to)
        via = ScalarType(np.dtype(f"{'f' if to.kind == 'f' else 'i'}{max(to.dtype.itemsize, 4)}"))
        given = convert(b, convert(b, value, to), via)
        # An offset of 32 reaches no lane in any mode, as a huge one must not by wrapping.
        lane = scalars.to_index(b, lane)
        lane = scalars.select(b, scalars.holds(b, INT32, lane), lane, 32)
        offset, width = (convert(b, x, INT32) for x in (lane, 32))
        # A thread whose source is missing reads itself. Using the flag would quiet the sanitizer.
        moved = Scalar(b.fresh(), via)
        operands, mode = (given.name, offset.name, width.name), "idx" if mode == "index" else mode
        b.effect("gpu.shuffle", operands, (via.mlir,), mode, results=(moved.name, b.fresh()))
        return convert(b, moved, to)

    def _place(self, name: str) -> Value:
        self._cooperate(name)
        self.places_outside_each |= not self._in_each()
        return Scalar(self._b.opaque(f"gpu.{name}", (), ()), INT, bounds=(0, 31))

    def _reduce(self, name: str, value: Value, width: Value = 32) -> Value:
        self._cooperate(f"subgroup.{name}")
        b, to = self._b, type_of(value)
        if type(width) is not int or width not in (1, 2, 4, 8, 16, 32):
            raise Refusal("the width must be a constant power of two, up to 32")
        if to.kind == "b" or (to.kind == "c" and name != "sum"):
            raise Refusal(f"subgroup.{name} does not take {to}; convert it, or use subgroup.any")
        if to.kind == "c":
            parts = scalars.parts(b, convert(b, value, to))
            real, imaginary = (self._reduce(name, part, width) for part in parts)
            return scalars.make_complex(b, real, imaginary, to)
        via = ScalarType(np.dtype(f"{to.kind}{max(to.dtype.itemsize, 4)}"))
        given = convert(b, convert(b, value, to), via)
        attribute = _REDUCTIONS[name]["fiu".index(to.kind)], width % 32
        result = b.impure("gpu.subgroup_reduce", (given.name,), (via.mlir,), attribute)
        return convert(b, Scalar(result, via), to)

    def _vote(self, name: str, test: Value) -> Value:
        self._cooperate(f"subgroup.{name}")
        b, test = self._b, scalars.truth(self._b, test)
        # A lane that the block lacks gives 0, so `all` asks for the exceptions.
        test = convert(b, scalars.negate(b, test) if name == "all" else test, BOOL)
        bits = Scalar(b.impure("offload.ballot", (test.name,), ()), ScalarType(np.dtype("u4")))
        if name == "ballot":
            return bits
        return scalars.truth(b, scalars.compare(b, "eq" if name == "all" else "ne", bits, 0))
