"""Launches a kernel, after the checks that the language needs. The compiler gives the size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from .._language import Indexed
from . import arrays, scalars
from .builder import Builder, Check, Refusal
from .ir import Block, LaunchAttributes, Location, Op
from .kernels import Kernel
from .regions import Region
from .scalars import compare, convert, index_name, is_constant
from .values import BOOL, INT, Array, Scalar, Value, type_of

WRONG_GUESS = "an output does not have its loop's shape, as this version of the code needs"


@dataclass(frozen=True)
class Guess:
    """A host function's note of a condition, without which it needs kernels for any sizes."""

    condition: str


def check_guesses(b: Builder) -> list[Op]:
    """Tests those that follow from the arguments before anything else, and gives those ops."""
    sizes = {name: x for name, x in b.sizes.items() if x[0] in b.parameters}

    def leaf(name: str) -> str:
        if name not in sizes:
            return name
        array, dim, to = sizes[name]
        return b.optional("memref.dim", (array, index_name(b, dim)), (to,))

    guesses = [note.condition for note in b.top.notes if isinstance(note, Guess)]
    with b.inside(Block()) as entry:
        for name in {b.identity(name): name for name in guesses}.values():
            if b.follows_from(name, {*sizes, *b.parameters}):
                b.require(b.replay(name, b, leaf), WRONG_GUESS)
    b.top.ops[:0] = entry.ops
    return entry.ops


class Launch:
    def __init__(
        self, b: Builder, kernel: Kernel, arguments: Sequence[Value], is_generated: bool
    ) -> None:
        self._is_generated = is_generated
        self._b, self._kernel, self._site = b, kernel, b.location
        self._prototype = kernel.prototype
        self._arguments: list[Value] = [
            value if isinstance(value, Array) else convert(b, value, type_of(value))
            for value in arguments
        ]
        self._given = {
            parameter.name: argument
            for parameter, argument in zip(self._prototype.parameters, self._arguments, strict=True)
        }
        self._exclusive = [
            x
            for x in self._prototype.regions
            if x.partition.is_exclusive and x.name not in self._prototype.omitted
        ]

    def emit(self) -> None:
        b, grid = self._b, self._kernel.grid
        if not (grid or self._exclusive or self._kernel.sweeps):
            raise Refusal("nothing says how many threads to launch; loop over each(...)")
        self._check_shapes()
        if grid:
            self._blame(grid.location)
            blocks = [index_name(b, count) for count in self._on_host(grid.blocks)]
        else:
            blocks = []
            self._check_if_idle()
        self._check_demands()
        self._check_narrowings()
        b.location = self._site
        pairs = zip(self._prototype.parameters, self._arguments, strict=True)
        taken = [(p, x) for p, x in pairs if p.name not in self._prototype.omitted]
        given = [self._passed(p, x) for p, x in taken]
        outputs = [at for at, (p, _) in enumerate(taken) if isinstance(p, Region)]
        names, types = [x.name for x in given], [x.type.mlir for x in given]
        attributes = LaunchAttributes(self._prototype.symbol, bool(grid and grid.partial), outputs)
        b.effect("offload.launch", names + blocks, types, attributes)

    def _blame(self, location: Location) -> None:
        self._b.location = self._site if location == self._site else location.under(self._site)

    def _on_host(self, values: Sequence[Value]) -> list[Value]:
        """Computes a kernel's values again, from the launch's arguments."""

        def leaf(name: str) -> str:
            if name in self._given:
                return str(self._given[name].name)
            position, dim = self._prototype.sizes[name]
            return index_name(self._b, arrays.size_of(self._b, self._arguments[position], dim))

        replay = partial(self._kernel.b.replay, into=self._b, leaf=leaf)
        return [x if is_constant(x) else Scalar(replay(x.name), x.type) for x in values]

    def _sizes(self, region: Region) -> list[Value]:
        """Those that an `each` loop over an output runs through."""
        if isinstance(strategy := region.partition.strategy, Indexed):
            places = self._prototype.arguments[strategy.places]
            return [arrays.size_of(self._b, self._given[places.name], 0)]
        array = self._given[region.name]
        return [arrays.size_of(self._b, array, dim) for dim in region.partition.divided]

    def _check_shapes(self) -> None:
        """The outputs in a loop over a shape must have that shape."""
        for sweep in (sweep for sweep in self._kernel.sweeps if sweep.outputs):
            self._blame(sweep.location)
            extents = self._on_host(sweep.extents)
            for region in sweep.outputs:
                if region.partition.is_plain and not self._is_generated:
                    self._guess_size(region, extents, region in sweep.certain)
                if sweep.is_led:
                    continue
                names = f"'{region.label}'", sweep.subject
                advice = "; to write a part of it, loop over ranges, as in each(range(n))"
                advice *= region.partition.is_plain
                arrays.require_same_shape(self._b, names, self._sizes(region), extents, advice)

    def _guess_size(self, region: Region, extents: Sequence[Value], is_certain: bool) -> None:
        """Most outputs have their loop's shape. One that is certain to be too small is an error."""
        b = self._b
        pairs = zip(self._sizes(region), extents, strict=True)
        unlike = [(x, y) for x, y in pairs if arrays.identity(b, x) != arrays.identity(b, y)]
        holds = scalars.both(b, True, *(compare(b, "eq", x, y) for x, y in unlike))
        for x, y in unlike if is_certain else ():
            holds = scalars.either(b, holds, compare(b, "lt", x, y))
        if holds is not True:
            b.block.notes.append(Guess(convert(b, holds, BOOL).name))

    def _passed(self, parameter: Value, argument: Value) -> Value:
        """Of a reduction that only constant indices reach, the kernel takes the first elements."""
        if not isinstance(parameter, Array):
            return argument
        if not parameter.is_guessed:  # The kernel may have been made for this width.
            return arrays.retype(self._b, argument, parameter.type)
        shape = [size or 1 for size in parameter.type.shape]
        for dim, size in enumerate(shape):
            arrays.require_inside(self._b, replace(argument, label=parameter.label), dim, size - 1)
        return arrays.head(self._b, argument, shape)

    def _runs(self) -> Value:
        """Whether the launch has any thread."""
        b, kernel = self._b, self._kernel
        if kernel.grid:
            loops = [self._on_host(kernel.grid.blocks)]
        else:
            loops = [self._on_host(sweep.extents) for sweep in kernel.sweeps if not sweep.outputs]
            loops += map(self._sizes, self._exclusive)
        filled = [scalars.both(b, *(compare(b, "gt", n, 0) for n in sizes)) for sizes in loops]
        return reduce(partial(scalars.either, b), filled)

    def _check(self, check: Check, excused: Value) -> None:
        self._blame(check.location)
        given = [Scalar(check.condition, BOOL), *(Scalar(name, INT) for name in check.values)]
        passes, *values = self._on_host(given)
        scalars.require(self._b, scalars.either(self._b, excused, passes), check.message, *values)

    def _check_if_idle(self) -> None:
        """An `assert` before the loops must hold even if they are empty, so that no thread runs."""
        runs = self._kernel.checks and self._runs()
        for check in self._kernel.checks:
            self._check(check, runs)

    def _check_demands(self) -> None:
        is_idle = self._kernel.demands and scalars.negate(self._b, self._runs())
        for demand in self._kernel.demands:
            self._check(demand, is_idle)

    def _check_narrowings(self) -> None:
        for note in self._kernel.narrowings:
            if note.value.name in self._given:
                self._blame(note.location)
                scalars.narrow(self._b, self._given[note.value.name], note.to)
