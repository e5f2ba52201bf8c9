"""Translates a kernel for one set of argument types."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from .. import _language as language
from . import arrays, flow, printing, scalars, surprises, updates
from .builder import Builder, Check, Mismatch, Nest, Refusal
from .cooperation import Cooperation, read_id
from .flow import Path, Variables
from .ir import Block, Cover, Location
from .own_arrays import OwnArrays, writes_of_each
from .prototype import Prototype
from .regions import Region
from .scalars import index_name, is_constant
from .signature import ATOMIC, REDUCE, UNSAFE, Definition
from .statements import Function
from .surprises import COMPARE, LOAD, STORE, Gathering, Outside, Touch
from .target import Target
from .values import (
    Array,
    Bordered,
    Each,
    Narrowing,
    Scalar,
    ScalarType,
    Unusable,
    Value,
    describe,
)
from .views import View


@dataclass(frozen=True)
class Sweep:
    """An `each` loop over a shape, rather than over an output's own parts."""

    extents: tuple[Value, ...]
    subject: str
    outputs: tuple[Region, ...]
    """The exclusive regions that its body uses."""
    location: Location


class Kernel(Target):
    """A translated kernel: its op, and what its launches need to know."""

    def __init__(self, b: Builder, definition: Definition, prototype: Prototype) -> None:
        super().__init__(b)
        self.prototype = prototype
        self._updates_outside_each = False
        self._loops: set[Location] = set()
        self._own = OwnArrays(b)
        self._view: View | None = None
        threads = self._threads = Cooperation(b, prototype, lambda: self._view is not None)
        if Function(self, definition.source).run(prototype.arguments) is not None:
            raise Refusal("a kernel cannot return a value; write it to an output")
        notes, has_block = b.block.notes, bool(prototype.block)
        acts = any(isinstance(note, Outside | Gathering) for note in notes)
        if has_block and (acts or self._updates_outside_each or threads.places_outside_each):
            # Threads past an output's edge run the code outside its loop.
            self._cover((0, 0, 0), "")
        b.terminate("offload.return")
        self.op, self.grid = prototype.finish(), threads.grid
        self.sweeps = [note for note in notes if isinstance(note, Sweep)]
        self.narrowings = [note for note in notes if isinstance(note, Narrowing)]
        self.checks = [
            note
            for note in notes
            if isinstance(note, Check) and prototype.is_given(note.condition, *note.values)
        ]
        """Those that the host could make too."""
        self.surprises = [
            *surprises.outside_loops(b, has_block, threads.is_used),
            *surprises.clashes(b, prototype.is_given, threads.is_used),
        ]
        if not threads.is_used:
            self.surprises += surprises.carried(b, definition.source, self._loops, has_block)

    def launch(self, kernel: Definition, arguments: list[Value]) -> None:
        raise Refusal("a kernel cannot launch another; call a plain function, or use @host")

    def may_carry_through_each(self) -> bool:
        return bool(self.prototype.block)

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
                items = [read_id(b, "global_id", axis) for axis in "xyz"[: len(extents)]][::-1]
                view.origin = items
        path = body(items[0] if len(items) == 1 else tuple(items))
        path.block.ops[:0] = start.ops
        self._note_loop(path, before)
        self._view = None

        def close() -> Variables:
            return view.close(path, Path(Block(), before))

        if leads:
            return close()
        outputs = tuple(region for region in view.parts if region.partition.is_exclusive)
        for region in outputs:
            if not region.partition.yields_ids:
                raise Refusal(f"the strategy of '{region.label}' needs each({region.label})")
        self.prototype.need_given(extents)
        b.block.notes.append(Sweep(extents, subject, outputs, b.location))
        if outputs:
            return close()
        if view.parts:
            with b.inside(Block()) as block:
                path = Path(block, close())
        inside = self._cover(extents, subject)
        return flow.join(b, "scf.if", (inside,), path, Path(Block(), before))

    def _cover(self, extents: Sequence[Value], subject: str) -> str:
        """Asks for a thread for each index of a shape. The result says if this is one of them."""
        operands = [index_name(self.b, extent) for extent in reversed(extents)]
        cover = Cover(subject, whole_blocks=bool(self.prototype.block))
        return self.b.impure("offload.cover", operands, (), cover)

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
        self._updates_outside_each = True
        view = View(b)
        with b.inside(Block()) as block:
            value = act(view.bind(array), at)
        other = Path(Block(), {"value": value and value.type.dtype.type(0)})
        return view.close(Path(block, {"value": value}), other)["value"]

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
        with arrays.along(b, array, len(at)) as counter:
            self._fill(array, [*at, counter], value)

    def allocate(self, shape: Value, element: ScalarType, fill: Value) -> Array:
        b, to = self.b, arrays.static_type(self.b, shape, element.dtype)
        name = b.impure("memref.alloca", (), (to.mlir,))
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
            is_alike = is_statement and b.block is b.top and self.prototype.is_given(*names)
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
            **self._threads.intrinsics(),
            language.atomic.add: atomic("add"),
            language.atomic.min: atomic("fmin"),
            language.atomic.max: atomic("fmax"),
            language.atomic.exchange: atomic("exchange"),
            language.atomic.compare_exchange: self._compare_exchange,
            print: self._print_values,
        }
        return next((found for known, found in table.items() if known is function), None)
