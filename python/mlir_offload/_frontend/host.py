"""Translates host code. It runs in the caller's process, so nothing in it may trap."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from . import (
    algorithms,
    arrays,
    dispatch,
    flow,
    folds,
    lazy,
    operators,
    printing,
    records,
    scalars,
    vectors,
    whole_arrays,
)
from .builder import Builder, Refusal
from .flow import Path, Variables
from .ir import Block, Op
from .kernels import Kernel
from .launcher import Launcher, Template
from .scalars import compare, convert, index_name, is_constant
from .scatters import Scatter
from .signature import LINEAR, Definition, Parameter
from .source import Source
from .statements import Function
from .target import Target
from .values import (
    BOOL,
    Array,
    ArrayType,
    Bordered,
    Lazy,
    Pending,
    Range,
    Scalar,
    ScalarType,
    Value,
    is_array,
    is_number,
)
from .writes import EVERYTHING

_SHORT_LOOP = 1024
_MAX_BYTES = 2.0**47
_TOO_LARGE = "this array is too large for the host's memory"


def _check_writable(array: Array) -> None:
    if not array.writable:
        raise Refusal(f"'{array.label}' is an input; to write it, annotate it as Out")


@dataclass
class Latitude:
    """Which unusual arguments a translation allows for."""

    takes_any_size: bool = False
    """Outputs that do not have their loops' shapes, factors that have gaps both ways, and
    arguments that overlap one that a loop rebinds."""
    joins_twins: bool = True
    """One array as both an input and an output of a kernel, which then has just the output."""
    has_joined: bool = False


@dataclass
class Made:
    """An allocation."""

    array: Array
    sizes: list[tuple[str, str]]
    """Each as it was asked for, and as it is: 0 if the `checks` fail."""
    checks: list[Op]
    launch: Op | None = None
    """The one that fills it with the array `value`."""
    value: Value = None


class Host(Target):
    def __init__(self, b: Builder, latitude: Latitude) -> None:
        super().__init__(b)
        self._latitude = latitude
        self._launcher = Launcher(b)
        self._deallocs: dict[str, Op] = {}
        self.made: dict[str, Made] = {}
        self._algorithms = algorithms.Algorithms(self, self._launcher.symbol, self._fetch).table()
        self._algorithms[print] = self._print

    def intrinsic(self, function: Value) -> Callable[..., Value] | None:
        return next((found for known, found in self._algorithms.items() if known is function), None)

    def each(self, space: Value, before: Variables, body: Callable[[Value], Path]) -> Variables:
        raise Refusal(
            "each() can only be used in a kernel; decorate the function with @kernel, or use range"
        )

    def is_running(self) -> Value:
        return scalars.negate(self.b, Scalar(self.b.impure("offload.has_failed", (), ()), BOOL))

    def is_running_at(self, space: Range, counter: Value) -> Value:
        # Asking costs more than a plain iteration. A launch asks for itself.
        b, period = self.b, _SHORT_LOOP << int(space.step).bit_length()
        phase = operators.binary(b, ast.Mod, operators.subtract(b, counter, space.start), period)
        with b.inside(Block()) as block:
            asked = Path(block, {"value": self.is_running()})
        is_due = convert(b, compare(b, "lt", phase, space.step), BOOL)
        return flow.branch(b, is_due, asked, Path(Block(), {"value": True}))["value"]

    def counted_stop(self, space: Range) -> Value:
        # A short loop stays counted, since placement then fetches only the elements that it reads.
        if is_constant(space.start, space.stop) and space.stop - space.start <= _SHORT_LOOP:
            return scalars.select(self.b, self.is_running(), space.stop, space.start)
        return None

    def launch(self, kernel: Definition, arguments: list[Value]) -> None:
        assert kernel.kernel
        pairs = zip(kernel.parameters, map(self.in_memory, arguments), strict=True)
        fitted = {parameter: parameter.fit(self.b, value) for parameter, value in pairs}
        passed = {p: x for p, x in fitted.items() if is_number(x) or is_array(x)}
        wholes = {p: x for p, x in fitted.items() if p not in passed}

        def collect(whole: Parameter, leaf: Value, label: str) -> None:
            part = Parameter(label, whole.location, is_part=True)
            if whole.role == "output":
                part = replace(part, role=whole.role, strategy=whole.strategy)
            passed[part] = part.fit(self.b, dispatch.single(self.b, self.in_memory(leaf)))

        for parameter, value in wholes.items():
            records.mapped(value, parameter.name, partial(collect, parameter))
        twins = self._find_twins(passed)
        taken = {p: x for p, x in passed.items() if p.name not in twins}

        def body(target: Kernel, given: list[Value]) -> Source:
            named = {parameter.name: x for parameter, x in zip(taken, given, strict=True)}
            named |= {name: replace(named[twin], writable=False) for name, twin in twins.items()}
            variables = {p.name: named[p.name] for p in passed if not p.is_part}
            for p, value in wholes.items():
                variables[p.name] = records.mapped(value, p.name, lambda _, label: named[label])
            function = Function(target, kernel.source)
            if function.run(variables) is not None:
                raise Refusal(
                    "a kernel cannot return a value; "
                    "write it to an output, as in total[()] += x[i] with `total: Reduce`"
                )
            target.note_rebound(function.rebound)
            return kernel.source

        options = replace(kernel.kernel, takes_any_size=self._latitude.takes_any_size)
        parts = kernel.name, kernel.location, list(taken), body, options, kernel.arithmetic
        template = Template(*parts, key=None if wholes else (kernel, *twins.items()))
        self._launcher.launch(template, list(taken.values()))
        self.writes.note([EVERYTHING])

    def _find_twins(self, passed: dict[Parameter, Value]) -> dict[str, str]:
        """For each input that is the very array of a plain output, that output."""
        names = {p: x.name for p, x in passed.items() if isinstance(x, Array)}
        outputs = {
            x: p.name for p, x in names.items() if p.role == "output" and p.strategy == LINEAR
        }
        twins = {
            p.name: outputs[x] for p, x in names.items() if p.role != "output" and x in outputs
        }
        self._latitude.has_joined |= bool(twins)
        return twins if self._latitude.joins_twins else {}

    def _print(
        self, *values: Value, sep: Value = " ", end: Value = "\n", flush: bool = True
    ) -> None:
        """It waits, so the line comes after the work before it, and never after an error."""
        b = self.b
        b.effect("offload.sync", (), ())
        is_running = convert(b, self.is_running(), BOOL)
        with b.inside(Block()) as block:
            printing.print_values(self, values, sep, end)
        flow.branch(b, is_running, Path(block, {}), Path(Block(), {}))

    def elements(self, array: Value) -> list[Value]:
        return lazy.elements(self, array)

    def _guarded(self, array: Array, at: list[Value], act: Callable[[], Value]) -> Value:
        """Runs `act` only if the element exists, which an earlier error would put in doubt."""
        b = self.b
        checks = [arrays.require_inside(b, array, dim, index) for dim, index in enumerate(at)]
        safe = convert(b, scalars.both(b, *checks, self.is_running()), BOOL)
        with b.inside(Block()) as block:
            value = act()
        other = Path(Block(), {"value": value and value.type.dtype.type(0)})
        return flow.branch(b, safe, Path(block, {"value": value}), other)["value"]

    def load(self, array: Array | Bordered, index: Value) -> Value:
        assert isinstance(array, Array)
        if arrays.is_slice(index) or len(arrays.as_tuple(index)) < array.type.rank:
            return arrays.subview(self.b, array, index)
        at = arrays.positions(self.b, array, index)

        def load() -> Value:
            self._update("from", array, at)
            return arrays.load(self.b, array, at)

        return self._guarded(array, at, load)

    def _update(self, direction: str, array: Array, at: list[Value]) -> None:
        """Keeps an element in step with the device, in case the caller has made it resident."""
        if array.name not in self._deallocs:
            part = arrays.around(self.b, array, at)
            self.b.effect("offload.update", (part.name,), (part.type.mlir,), direction)

    def store(self, array: Array, index: Value, value: Value) -> None:
        b = self.b
        _check_writable(array)
        if arrays.is_slice(index) or len(arrays.as_tuple(index)) < array.type.rank:
            return self.assign(arrays.subview(b, array, index), value)
        at = arrays.positions(b, array, index)
        if is_array(value := self.kept(value)):
            value = lazy.only_element(self, value, f"an element of '{array.label}'")
        # A value that does not fit is an error, which must leave the element as it was.
        value = scalars.narrow(b, value, array.type.element)
        self.writes.note([EVERYTHING])
        if self._launcher.is_on_device(value):
            ones = tuple(slice(k, operators.add(b, k, 1)) for k in at)
            for dim, k in enumerate(at):
                arrays.require_inside(b, array, dim, k)
            return self.assign(arrays.subview(b, array, ones), value)

        def store() -> None:
            arrays.store(b, array, at, value)
            self._update("to", array, at)

        self._guarded(array, at, store)

    def assign(self, destination: Value, value: Value, is_new: bool = False) -> None:
        b = self.b
        if not isinstance(destination, Array):
            raise Refusal(f"host code cannot assign to '{destination.label}'; use plain slices")
        _check_writable(destination)
        if isinstance(value, Pending):
            value = value.run(destination)
        if not (isinstance(value, Array) and value.name == destination.name):
            window = lazy.window(self, destination)
            value, _ = lazy.fitted(self, window, vectors.as_operand(self, value))
            if not is_array(value):
                value = scalars.narrow(b, value, destination.type.element)
            may_alias = is_array(value) and self.may_alias() and not is_new
            self._assign(destination, value, not may_alias and lazy.is_apart(b, window, value))
        self.writes.note([EVERYTHING])

    def _assign(self, destination: Array, value: Value, is_apart: Value) -> None:
        """As NumPy does, it goes through a new array if the value may read what it overwrites."""
        if not is_constant(is_apart):
            paths = []
            for case in (True, False):
                with self.b.inside(Block()) as block:
                    self._assign(destination, value, case)
                paths.append(Path(block, {}))
            flow.branch(self.b, convert(self.b, is_apart, BOOL), *paths)
        elif is_apart:
            self.compute(destination, value)
        else:
            held = self.allocate(value.shape, value.element, value)
            self.compute(destination, lazy.of(self, held))

    def kept(self, value: Value) -> Value:
        return value if lazy.is_view(value) else self.in_memory(value)

    def in_memory(self, value: Value) -> Value:
        if isinstance(value, Pending):
            return value.run(None)
        if not isinstance(value, Lazy):
            return value
        if isinstance(value, lazy.Window) and isinstance(value.base, Array) and not value.recipe:
            return value.base
        # A write to the copy of a view would be lost.
        made = self.allocate(value.shape, value.element, value)
        return replace(made, writable=not lazy.is_view(value))

    def fold(self, how: str, terms: Lazy) -> Value:
        if isinstance(terms, lazy.Computed) and not terms.recipe:
            return folds.fold(self, how, terms)
        return self._fetch(whole_arrays.fold(self, self._launcher, how, terms))

    def _fetch(self, array: Array) -> Value:
        with self.b.serving() as ops:
            value = self.load(array, ())
        for op in ops:
            op.serves = value.name
        self._launcher.fetched[value.name] = replace(array, label="a reduction's result")
        return value

    def allocate(self, shape: Value, element: ScalarType, fill: Value) -> Array:
        b, sizes = self.b, arrays.as_shape(self.b, shape)
        width = arrays.width_of(b, sizes[-1] if sizes else 0)
        valid: Value = True
        first, wanted = len(b.block.ops), sizes
        total: Value = float(element.dtype.itemsize)
        for size in sizes:
            natural = compare(b, "ge", size, 0)
            scalars.require(b, natural, "an array cannot have the size {}", size)
            valid = scalars.both(b, valid, natural)
            total = operators.binary(b, ast.Mult, total, size)
        fits = compare(b, "lt", total, _MAX_BYTES)
        scalars.require(b, fits, _TOO_LARGE)
        valid = scalars.both(b, valid, fits)
        sizes = tuple(n if lazy.is_one(n) else scalars.select(b, valid, n, 0) for n in sizes)
        to = ArrayType(element, (None,) * len(sizes))
        names = [(index_name(b, x), index_name(b, y)) for x, y in zip(wanted, sizes, strict=True)]
        name = b.impure("memref.alloc", [size for _, size in names], (to.mlir,))
        exists = compare(b, "ne", arrays.address(b, name, to.mlir), 0)
        exists = scalars.either(b, compare(b, "eq", total, 0), exists)
        scalars.require(b, exists, _TOO_LARGE)
        self._deallocs[name] = Op("memref.dealloc", (name,), (to.mlir,), None, b.location)
        b.block.cleanup.append(self._deallocs[name])
        array = Array(name, to, "a new array", True, sizes, frozenset([b.top]), width=width)
        checks = [op for op in b.block.ops[first:] if op.name == "offload.require"]
        made = self.made[name] = Made(array, names, checks)
        if fill is not None:
            with self.writes.unnoticed():
                self.assign(array, fill, is_new=True)
        if is_array(fill):
            made.launch, made.value = b.block.ops[-1], lazy.of(self, fill)
        return array

    def scatter(self, array: Value, first: int, indices: Sequence[Value]) -> Scatter:
        _check_writable(array)
        return Scatter(self, self._launcher, array, first, indices)

    def compute(self, array: Array, value: Value) -> None:
        """As `assign`, for a value that is known to fit."""
        whole_arrays.assign(self, self._launcher, array, value)

    @contextmanager
    def inserting(self, block: Block, before: Op) -> Iterator[Block]:
        """Adds ops to a finished block. They take nothing for granted of those around them."""
        b, outer = self.b, self.b.block
        b.block, b.location = Block(), before.location
        yield (added := b.block)
        at, b.block = block.ops.index(before), outer
        block.ops[at:at] = added.ops
        b.top.notes += added.notes

    def _own(self, array: Array) -> Array:
        """The array if this block has made it, and otherwise a copy."""
        if self._deallocs.get(array.name) in self.b.block.cleanup:
            return array
        return self.allocate(arrays.shape_of(self.b, array), array.type.element, array)

    def returned(self, value: Value) -> Value:
        """An early `return` gives arrays of their own, so that the rest need not allow for them."""
        if self.b.block is self.b.top:
            return value
        if isinstance(value, tuple):
            return flow.rebuild(value, list(map(self.returned, value)))
        return self._own(self.in_memory(value)) if is_array(value) else value

    def hand_over(self, array: Array) -> Array:
        """Leaves an array for the caller to free."""
        array = self._own(array)
        self.b.block.cleanup.remove(self._deallocs[array.name])
        return replace(array, owners=frozenset())
