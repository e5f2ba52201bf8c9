"""What only threads have, and a plain loop has not: ids, shared arrays, barriers and shuffles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .. import _language as language
from . import arrays, scalars
from .builder import Builder, Refusal
from .ir import Argument, Location
from .prototype import Prototype
from .scalars import INT32, convert
from .values import INT, SIZES, Array, Scalar, ScalarType, Value, type_of


@dataclass(frozen=True)
class Grid:
    blocks: tuple[Value, ...]
    partial: bool
    location: Location


def read_id(b: Builder, op: str, axis: str) -> Scalar:
    return Scalar(b.opaque(f"gpu.{op}", (), (), axis), INT, bounds=SIZES)


class Cooperation:
    def __init__(self, b: Builder, prototype: Prototype, in_each: Callable[[], bool]) -> None:
        self._b, self._prototype, self._in_each = b, prototype, in_each
        self.is_used = self.places_outside_each = False
        self.grid: Grid | None = None

    def intrinsics(self) -> dict[Value, Callable[..., Value]]:
        ids = "thread_id", "block_id", "global_id", "block_size", "grid_size"
        return {
            **{getattr(language, name): partial(self._geometry, name) for name in ids},
            language.launch_grid: self._launch_grid,
            language.shared: self._shared,
            language.barrier: self._barrier,
            language.shuffle: self._shuffle,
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
        return Array(name, to, "a shared array")

    def _barrier(self) -> None:
        self._cooperate("barrier")
        self._b.effect("gpu.barrier", (), ())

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
