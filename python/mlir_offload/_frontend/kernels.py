"""Translates a kernel for one set of argument types."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .. import _language as language
from . import arrays, flow, printing, scalars, surprises, updates
from .flow import Path, Variables
from .ir import Block, Builder, Check, Location, Mismatch, Nest, Refusal, listed
from .own_arrays import OwnArrays, writes_of_each
from .regions import Partition, Region, View
from .scalars import INT32, INT64, compare, convert, index_name, is_constant
from .signature import ATOMIC, REDUCE, UNSAFE, Definition, KernelOptions
from .statements import Function
from .surprises import COMPARE, LOAD, STORE, Gathering, Outside, Touch
from .target import Target
from .values import (
    INT,
    SIZES,
    Array,
    ArrayType,
    Bordered,
    Each,
    Narrowing,
    Scalar,
    ScalarType,
    Unusable,
    Value,
    describe,
    type_of,
)


@dataclass(frozen=True)
class Sweep:
    """An `each` loop over a shape, rather than over an output's own parts."""

    extents: tuple[Value, ...]
    subject: str
    outputs: tuple[Region, ...]
    """The exclusive regions that its body uses."""
    location: Location


@dataclass(frozen=True)
class Grid:
    blocks: tuple[Value, ...]
    partial: bool
    location: Location


def parameter_name(name: str, position: int) -> str:
    return f"%{name}" if name.isascii() else f"%parameter.{position}"


class Kernel(Target):
    """A translated kernel: its text, and what its launches need to know."""

    def __init__(
        self,
        b: Builder,
        symbol: str,
        definition: Definition,
        options: KernelOptions,
        types: Sequence[ArrayType | ScalarType],
        guards: bool,
    ) -> None:
        """Without `guards`, the launch must have exactly the threads of the only sweep."""
        super().__init__(b)
        self.symbol, self.block = symbol, options.block
        self.regions: list[Region] = []
        self.sizes: dict[str, tuple[int, int]] = {}
        """For the name of a parameter's size, the parameter's position and the dimension."""
        self.grid: Grid | None = None
        self.updates_outside_each = False
        self.needs_whole_blocks = False
        """Whether threads past the edge matter, though the compiler would not launch them."""
        self._places_outside_each = self._waits = False
        self._guards = guards
        self._cooperates = False
        """Whether it uses what only threads have, so that no plain loop could mean the same."""
        self._loops: set[Location] = set()
        self._own = OwnArrays(b)
        self._view: View | None = None
        self._prologue: dict[str, str] = {}
        self.parameters = [
            self._declare(definition, position, to) for position, to in enumerate(types)
        ]
        b.location = definition.location
        self._check_parameters(definition)
        names = [parameter.name for parameter in definition.parameters]
        arguments = dict(zip(names, self.parameters, strict=True))
        if Function(self, definition.source).run(arguments) is not None:
            raise Refusal("a kernel cannot return a value; write it to an output")
        b.terminate("offload.return")
        self.sweeps = [note for note in b.block.notes if isinstance(note, Sweep)]
        acts = any(isinstance(note, Outside | Gathering) for note in b.block.notes)
        if self.block and not self._waits:
            self.needs_whole_blocks = acts or self._places_outside_each
        self.narrowings = [note for note in b.block.notes if isinstance(note, Narrowing)]
        self.checks = [
            note
            for note in b.block.notes
            if isinstance(note, Check) and self._is_given(note.condition, *note.values)
        ]
        """Those that the host could make too."""
        self.text = self._print(definition, options)
        self.surprises = [
            *surprises.outside_loops(b, bool(self.block), self._cooperates),
            *surprises.clashes(b, self._is_given, self._cooperates),
        ]
        if not self._cooperates:
            self.surprises += surprises.carried(b, definition.source, self._loops, bool(self.block))

    def _declare(self, definition: Definition, position: int, to: ArrayType | ScalarType) -> Value:
        b, parameter = self.b, definition.parameters[position]
        b.location, name = parameter.location, parameter_name(parameter.name, position)
        if isinstance(to, ScalarType):
            return Scalar(name, to)
        alias, sizes = f"!{self.symbol}_{position}", list[Value](to.shape)
        for dim in range(to.rank):
            if sizes[dim] is None:
                size = sizes[dim] = Scalar(b.fresh(), INT)
                self.sizes[size.name] = position, dim
                op = f"offload.dim {name}, {dim} : {alias}"
                if parameter.role != "output":
                    op = f"memref.dim {name}, %dim.{dim} : {to.mlir}"
                self._prologue[size.name] = b.located(f"{size.name} = {op}")
        if parameter.role != "output":
            return Array(name, to, parameter.name, False, tuple(sizes))
        partition = Partition(b, parameter, to, [each.name for each in definition.parameters])
        self.regions.append(
            Region(name, to, parameter.name, sizes=tuple(sizes), alias=alias, partition=partition)
        )
        return self.regions[-1]

    def _check_parameters(self, definition: Definition) -> None:
        names = [parameter.name for parameter in definition.parameters]
        for region in self.regions:
            match region.partition.strategy:
                case language.Stride(strides=strides) if not self.block:
                    self.block = tuple(stride or 1 for stride in reversed(strides))
                case language.Affine():
                    self._need_block("an Affine strategy")
                case language.Indexed(places):
                    found = self.parameters[names.index(places)]
                    if type(found) is not Array or found.type.element not in (INT32, INT64):
                        raise Mismatch(f"argument '{places}' must be an input of int32 or int64")
                    if found.type.rank != 1:
                        raise Mismatch(f"argument '{places}' must have rank 1")

    def _print(self, definition: Definition, options: KernelOptions) -> list[str]:
        b = self.b
        parameters = [
            f"{value.name}: {value.alias if isinstance(value, Region) else value.type.mlir} "
            + parameter.location.named(parameter.name)
            for parameter, value in zip(definition.parameters, self.parameters, strict=True)
        ]
        header = f"offload.kernel private @{self.symbol}({listed(parameters)})"
        if self.block:
            header += f" block({listed(self.block)})"
        if buffers := [note for note in b.block.notes if isinstance(note, str)]:
            header += f" workgroup({listed(buffers)})"
        # A size that nothing reads would keep fusion from dropping a temporary.
        used = set(re.findall(r"%\d+", "\n".join(b.block.lines)))
        sizes = [line for name, line in self._prologue.items() if name in used]
        dims = sorted({self.sizes[name][1] for name in used & self.sizes.keys()})
        constants = [b.located(f"%dim.{dim} = arith.constant {dim} : index") for dim in dims]
        return [
            *(f"{region.alias} = {region.partition.mlir}" for region in self.regions),
            header + " unsafe" * options.unsafe + " {",
            *Block(constants + sizes + b.block.lines).indented(),
            b.located("}"),
        ]

    def _is_given(self, *names: str) -> bool:
        """Whether values follow from the arguments and their shapes."""
        given = {*self.sizes, *(parameter.name for parameter in self.parameters)}
        return all(self.b.follows_from(name, given) for name in names)

    def _need_block(self, what: str) -> None:
        if not self.block:
            raise Refusal(f"{what} needs the shape of a block, as in @kernel(block=256)")

    def _cooperate(self, name: str) -> None:
        self._need_block(f"{name}()")
        self._cooperates = True

    def launch(self, kernel: Definition, arguments: list[Value]) -> None:
        raise Refusal("a kernel cannot launch another; call a plain function, or use @host")

    def may_carry_through_each(self) -> bool:
        return bool(self.block)

    def each(self, space: Value, before: Variables, body: Callable[[Value], Path]) -> Variables:
        b = self.b
        if self._view:
            raise Refusal("each loops cannot nest; write `for i, j in each(...)`, or use range")
        view = self._view = View(b, space)
        self._loops.add(b.location)
        leads = isinstance(space, Region) and space.partition.is_exclusive
        if not leads:
            is_array = isinstance(space, Array)
            extents = arrays.shape_of(b, space) if is_array else arrays.as_shape(b, space)
            subject = f"'{space.label}'" if is_array else "the each loop"
            if len(extents) > 3:
                raise Mismatch(f"{subject} has {len(extents)} dimensions; threads span at most 3")
        with b.inside(Block()) as start:
            if leads:
                items = view.describe_part(space, view.lead(space))
            else:
                items = [self._id("global_id", axis) for axis in "xyz"[: len(extents)]][::-1]
                view.origin = items
        path = body(items[0] if len(items) == 1 else tuple(items))
        path.block.lines[:0] = start.lines
        self._note_loop(path, before)
        self._view = None

        def close() -> Variables:
            return flow.join(b, view.header, "offload.yield", path, Path(Block(), before))

        if leads:
            return close()
        outputs = tuple(region for region in view.parts if region.partition.is_exclusive)
        for region in outputs:
            if not region.partition.is_dense:
                raise Refusal(f"the strategy of '{region.label}' needs each({region.label})")
        b.block.notes.append(Sweep(extents, subject, outputs, b.location))
        if outputs or (view.parts and not self._guards):
            return close()
        if view.parts:
            with b.inside(Block()) as block:
                path = Path(block, close())
        limits = zip("xyz", (*reversed(extents), 1, 1, 1), strict=False)
        inside = [compare(b, "lt", self._id("global_id", axis), limit) for axis, limit in limits]
        header = f"scf.if {scalars.both(b, *inside).name}"
        return flow.join(b, header, "scf.yield", path, Path(Block(), before))

    def _note_loop(self, path: Path, before: Variables) -> None:
        block, after = self.b.block, path.variables
        loop = Nest("each", [path.block.trace])
        block.trace.append(loop)
        path.block.trace = []
        assigns = any(
            after.get(name, old) is not old and not isinstance(old, Unusable)
            for name, old in before.items()
            if name.isidentifier()
        )
        if assigns or any(writes_of_each(loop)):
            block.notes.append(Gathering())

    def _access(
        self, array: Array, index: Value, act: Callable[[Array, list[Value]], Value]
    ) -> Value:
        """Calls `act` with the memref that holds an element, and the element's place in it."""
        b, at = self.b, arrays.positions(self.b, array, index)
        if not isinstance(array, Region):
            return act(array, at)
        if array.partition.is_exclusive:
            if not self._view:
                raise Refusal(
                    f"threads would race on '{array.label}'; use it inside "
                    f"`for i in each({array.label})`, or give it another strategy [one-owner]"
                )
            return act(*self._view.locate(array, at))
        if self._view:
            return act(self._view.bind(array), at)
        self.updates_outside_each = True
        view = View(b)
        with b.inside(Block()) as block:
            value = act(view.bind(array), at)
        other = Path(Block(), {"value": value and value.type.dtype.type(0)})
        return flow.join(b, view.header, "offload.yield", Path(block, {"value": value}), other)[
            "value"
        ]

    def _refuse_plain_access(self, array: Array) -> None:
        if self.accumulator(array):
            raise Refusal(
                f"other threads update '{array.label}' too, so it can only be updated: "
                f"{updates.SPELLINGS} [no-escape]"
            )

    def load(self, array: Array | Bordered, index: Value) -> Value:
        if isinstance(array, Bordered):
            return arrays.neighbor(self.b, array, index)
        if arrays.is_slice(index):
            if isinstance(array, Region):
                raise Refusal(f"a kernel cannot slice the output '{array.label}'")
            return self._own.sliced(array, arrays.subview(self.b, array, index))
        self._refuse_plain_access(array)
        if not isinstance(array, Region) and 0 < len(arrays.as_tuple(index)) < array.type.rank:
            arrays.check_rank(array, len(arrays.as_tuple(index)), "; for a slice, add `, :`")
        self._note_access(array, index, LOAD)
        return self._access(array, index, partial(arrays.load, self.b))

    def store(self, array: Array, index: Value, value: Value) -> None:
        if not array.writable:
            raise Refusal(
                f"'{array.label}' is an input, which all threads share; "
                "to write it, annotate it as Out [no-escape]"
            )
        self._refuse_plain_access(array)
        self._note_access(array, index, STORE)
        if isinstance(array, Region) and array.partition.strategy == UNSAFE:
            self._note_effect(f"this assignment to '{array.label}'", (), is_statement=False)
        if not arrays.is_slice(index):
            self._access(array, index, partial(arrays.store, self.b, value=value))
        elif isinstance(array, Region) or isinstance(value, Array):
            raise Refusal("a kernel can only do this an element at a time; write the loop")
        else:
            self._fill(arrays.subview(self.b, array, index), [], value)

    def _fill(self, array: Array, at: list[Value], value: Value) -> None:
        b = self.b
        if len(at) == array.type.rank:
            return arrays.store(b, array, at, value)
        first, end, step = (index_name(b, x) for x in (0, arrays.size_of(b, array, len(at)), 1))
        counter = Scalar(b.fresh(), INT)
        with b.inside(Block()) as body:
            self._fill(array, [*at, counter], value)
        b.regions(0, f"scf.for {counter.name} = {first} to {end} step {step}", body)

    def allocate(self, shape: Value, element: ScalarType, fill: Value) -> Array:
        b, to = self.b, arrays.static_type(self.b, shape, element.dtype)
        name = b.impure(f"memref.alloca() : {to.mlir}")
        array = Array(name, to, "a new array", owners=frozenset([b.block]))
        if not self._view:
            self._own.add(array)
        if fill is not None:
            self._fill(array, [], fill)
        return array

    def accumulator(self, array: Value) -> Callable[[Value, str, Value], None] | None:
        strategy = array.partition.strategy if isinstance(array, Region) else None
        if strategy == ATOMIC:
            return partial(self._atomic, array)
        return partial(self._reduce, array) if strategy == REDUCE else None

    def _note_access(self, array: Array, index: Value, kind: str) -> None:
        b, at = self.b, arrays.as_tuple(index)
        if not isinstance(array, Region):
            self._own.note(array, index, writes=kind != LOAD)
        elif not array.partition.is_exclusive:
            b.block.trace.append(Touch(b.location, array, at, kind, self._view))

    def _note_update(
        self, array: Array, index: Value, kind: str, operand: Value, is_statement: bool
    ) -> None:
        # Adding 0 is the way to read atomically.
        if kind.startswith("add") and not is_statement and is_constant(operand) and not operand:
            kind = LOAD
        self._note_access(array, index, kind)
        if isinstance(array, Region) and kind != LOAD:
            operands = *arrays.as_tuple(index), operand
            self._note_effect(f"this update of '{array.label}'", operands, is_statement)

    def _note_effect(self, what: str, operands: Sequence[Value], is_statement: bool = True) -> None:
        """Notes what others can see, if it is outside every `each` loop."""
        if not self._view:
            b, names = self.b, [x.name for x in operands if isinstance(x, Scalar)]
            is_alike = is_statement and b.block is b.top and self._is_given(*names)
            b.block.notes.append(Outside(b.location, what, is_alike))

    def _reduce(self, region: Region, index: Value, ufunc: str, value: Value) -> None:
        b, (kind, operand) = self.b, updates.prepare(self.b, region, ufunc, value)
        if region.partition.combiner not in ("", kind):
            raise Refusal(f"every update of the reduction '{region.label}' must use one operation")
        region.partition.combiner = kind
        self._note_update(region, index, kind, value, is_statement=True)
        self._access(region, index, partial(updates.reduce, b, kind, operand))

    def _atomic(
        self, array: Value, index: Value, ufunc: str, value: Value, is_statement: bool = True
    ) -> Value:
        updates.check_atomic(array)
        kind, operand = updates.prepare(self.b, array, ufunc, value)
        self._note_update(array, index, kind, value, is_statement)
        return self._access(array, index, partial(updates.atomic, self.b, kind, operand))

    def _compare_exchange(self, array: Value, index: Value, expected: Value, value: Value) -> Value:
        updates.check_atomic(array)
        self._note_update(array, index, COMPARE, value, is_statement=False)
        return self._access(array, index, updates.compare_exchange(self.b, array, expected, value))

    def _id(self, op: str, axis: str) -> Scalar:
        return Scalar(self.b.opaque(f"gpu.{op} {axis}"), INT, bounds=SIZES)

    def _geometry(self, name: str, axis: Value = "x") -> Value:
        self._cooperate(name)
        if not isinstance(axis, str) or axis not in ("x", "y", "z"):
            raise Refusal('the axis must be "x", "y" or "z"')
        if name == "block_size":
            return (*self.block, 1, 1)["xyz".index(axis)]
        self._places_outside_each |= not self._view
        return self._id("grid_dim" if name == "grid_size" else name, axis)

    def _launch_grid(self, x: Value, y: Value = 1, z: Value = 1, *, partial: Value = False) -> None:
        self._cooperate("launch_grid")
        if self.grid or self.b.block is not self.b.top:
            raise Refusal("launch_grid() can be called once, outside any loop or branch")
        if not isinstance(partial, bool):
            raise Refusal("`partial` must be True or False")
        self.grid = Grid(arrays.as_shape(self.b, (x, y, z)), partial, self.b.location)

    def _shared(self, shape: Value, dtype: Value) -> Array:
        self._cooperate("shared")
        b, to = self.b, arrays.static_type(self.b, shape, dtype, shared=True)
        name = b.fresh()
        b.block.notes.append(f"{name}: {to.mlir} {b.location.named(b.assigning or 'shared')}")
        return Array(name, to, "a shared array")

    def _barrier(self) -> None:
        self._cooperate("barrier")
        self._waits = True
        self.b.effect("gpu.barrier")

    def _shuffle(self, value: Value, lane: Value, mode: Value = "index") -> Value:
        self._cooperate("shuffle")
        if not isinstance(mode, str) or mode not in ("index", "xor", "up", "down"):
            raise Refusal('the mode of a shuffle must be "index", "xor", "up" or "down"')
        b, to = self.b, type_of(value)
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
        b.effect(
            f"{moved.name}, {b.fresh()} = gpu.shuffle {'idx' if mode == 'index' else mode} "
            f"{given.name}, {offset.name}, {width.name} : {via.mlir}"
        )
        return convert(b, moved, to)

    def _border(self, rule: str, array: Value, value: Value = None) -> Bordered:
        if type(array) is not Array:
            raise Refusal(f"only an input has neighbours to read, not {describe(array)}")
        padding = scalars.narrow(self.b, value, array.type.element) if rule == "constant" else None
        return Bordered(replace(array, writable=False), rule, padding)

    def _print_values(self, *values: Value, sep: Value = " ", end: Value = "\n") -> None:
        self._note_effect("this print", values)
        printing.print_values(self, values, sep, end)

    def intrinsic(self, function: Value) -> Callable[..., Value] | None:
        def atomic(ufunc: str) -> Callable[..., Value]:
            return lambda array, index, value: self._atomic(array, index, ufunc, value, False)

        table: dict[Value, Callable[..., Value]] = {
            language.each: lambda space, /: Each(
                self.b, "each", space.array if isinstance(space, Bordered) else space
            ),
            language.clamped: lambda array, /: self._border("clamp", array),
            language.wrapped: lambda array, /: self._border("wrap", array),
            language.padded: lambda array, value=0, /: self._border("constant", array, value),
            language.launch_grid: self._launch_grid,
            language.shared: self._shared,
            language.barrier: self._barrier,
            language.shuffle: self._shuffle,
            language.atomic.add: atomic("add"),
            language.atomic.min: atomic("fmin"),
            language.atomic.max: atomic("fmax"),
            language.atomic.exchange: atomic("exchange"),
            language.atomic.compare_exchange: self._compare_exchange,
            print: self._print_values,
        }
        for name in ("thread_id", "block_id", "global_id", "block_size", "grid_size"):
            table[getattr(language, name)] = partial(self._geometry, name)
        return next((found for known, found in table.items() if known is function), None)
