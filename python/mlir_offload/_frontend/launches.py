"""Works out, in host code, how many threads a kernel needs, and launches it."""

import ast
from collections.abc import Sequence
from functools import partial, reduce

from . import arrays, operators, scalars
from .builder import Builder, Refusal
from .ir import LaunchAttributes, Location
from .kernels import Kernel, Sweep
from .regions import Region
from .scalars import compare, convert, index_name, is_constant
from .values import BOOL, INT, Array, Scalar, Value, type_of


def needs_guards(kernel: Kernel) -> bool:
    """Whether the launch may have more threads than one of the kernel's sweeps."""
    free = [sweep for sweep in kernel.sweeps if not sweep.outputs]
    exclusive = any(region.partition.is_exclusive for region in kernel.prototype.regions)
    return bool(free) and (len(free) > 1 or exclusive or bool(kernel.prototype.block))


class Launch:
    def __init__(self, b: Builder, kernel: Kernel, arguments: Sequence[Value]) -> None:
        self._b, self._kernel, self._site = b, kernel, b.location
        self._arguments: list[Value] = [
            value if isinstance(value, Array) else convert(b, value, type_of(value))
            for value in arguments
        ]
        self._given = {
            parameter.name: argument
            for parameter, argument in zip(
                kernel.prototype.parameters, self._arguments, strict=True
            )
        }

    def emit(self) -> None:
        b, size = self._b, self._size()
        for note in self._kernel.narrowings:
            if note.value.name in self._given:
                self._blame(note.location)
                scalars.narrow(b, self._given[note.value.name], note.to)
        b.location = self._site
        names = [argument.name for argument in self._arguments]
        types = [argument.type.mlir for argument in self._arguments]
        attributes = LaunchAttributes(self._kernel.prototype.symbol, size[0], size[2])
        b.effect("offload.launch", names + size[1], types, attributes)

    def _blame(self, location: Location) -> None:
        self._b.location = location.under(self._site)

    def _on_host(self, values: Sequence[Value]) -> list[Value]:
        """Computes a kernel's values again, from the launch's arguments."""

        def leaf(name: str) -> str:
            if name in self._kernel.prototype.sizes:
                position, dim = self._kernel.prototype.sizes[name]
                return index_name(self._b, arrays.size_of(self._b, self._arguments[position], dim))
            if name not in self._given:
                raise Refusal(
                    "the number of threads must follow from arguments and shapes by plain "
                    "arithmetic, without elements, ids or loops"
                )
            return str(self._given[name].name)

        replay = partial(self._kernel.b.replay, into=self._b, leaf=leaf)
        return [x if is_constant(x) else Scalar(replay(x.name), x.type) for x in values]

    def _extents(self, region: Region) -> list[Value]:
        shape = arrays.shape_of(self._b, self._given[region.name])
        return [shape[dim] for dim in region.partition.divided]

    def _measure(self, sweep: Sweep) -> list[Value]:
        """A sweep's extents, which the outputs in it must have too."""
        self._blame(sweep.location)
        extents = self._on_host(sweep.extents)
        for region in sweep.outputs:
            names = f"'{region.label}'", sweep.subject
            arrays.require_same_shape(self._b, names, self._extents(region), extents)
        return extents

    def _check_if_idle(self, spaces: list[list[Value]]) -> None:
        """An `assert` before the loops must hold even if they are empty, so that no thread runs."""
        b = self._b
        for check in self._kernel.checks:
            self._blame(check.location)
            given = [Scalar(check.condition, BOOL), *(Scalar(name, INT) for name in check.values)]
            passes, *values = self._on_host(given)
            for space in spaces:
                has_threads = scalars.both(b, *(compare(b, "gt", extent, 0) for extent in space))
                passes = scalars.either(b, has_threads, passes)
            scalars.require(b, passes, check.message, *values)

    def _size(self) -> tuple[str, list[str], bool]:
        """The launch's clause. It is empty if the outputs give the size, which allows fusion."""
        b, kernel = self._b, self._kernel
        measured = [(sweep, self._measure(sweep)) for sweep in kernel.sweeps]
        free = [(sweep, extents[::-1]) for sweep, extents in measured if not sweep.outputs]
        if kernel.grid:
            return self._stated_grid(free)
        exclusive = [region for region in kernel.prototype.regions if region.partition.is_exclusive]
        spaces = [axes for _, axes in free] + [self._extents(x)[::-1] for x in exclusive]
        self._check_if_idle(spaces)
        b.location = self._site
        # Threads past an output's edge still have their share of a block's updates to make.
        whole = bool(kernel.prototype.block) and kernel.updates_outside_each
        whole |= kernel.needs_whole_blocks and all(x.partition.is_dense for x in exclusive)
        if exclusive and not free and not whole:
            return "", [], False
        if not exclusive and not free:
            raise Refusal("nothing says how many threads to launch; loop over each(...)")
        for region in exclusive:
            if not region.partition.is_dense:
                raise Refusal(
                    f"cannot tell how many threads suit both the strategy of '{region.label}' and "
                    "the rest of the kernel; use launch_grid(), or two kernels"
                )
        rank = max(1, len(kernel.prototype.block), *map(len, spaces))
        threads = [
            reduce(partial(scalars.maximum, b), along, 0)
            for along in zip(*((*axes, 1, 1, 1)[:rank] for axes in spaces), strict=True)
        ]
        if not kernel.prototype.block:
            return "threads", [index_name(b, count) for count in threads], False
        blocks = [
            operators.count(b, 0, count, size)
            for count, size in zip(threads, (*kernel.prototype.block, 1, 1), strict=False)
        ]
        return "grid", [index_name(b, count) for count in blocks], False

    def _stated_grid(self, free: list[tuple[Sweep, list[Value]]]) -> tuple[str, list[str], bool]:
        b, grid = self._b, self._kernel.grid
        assert grid
        self._blame(grid.location)
        blocks = self._on_host(grid.blocks)
        for sweep, axes in [] if grid.partial else free:
            for axis, count, size, extent in zip(
                "xyz", blocks, (*self._kernel.prototype.block, 1, 1), axes, strict=False
            ):
                threads = operators.binary(b, ast.Mult, count, size)
                message = f"the grid has {{}} threads along {axis}, but {sweep.subject} needs {{}}"
                scalars.require(b, compare(b, "ge", threads, extent), message, threads, extent)
        while (
            len(blocks) > len(self._kernel.prototype.block)
            and is_constant(blocks[-1])
            and blocks[-1] == 1
        ):
            blocks.pop()
        return "grid", [index_name(b, x) for x in blocks], grid.partial
