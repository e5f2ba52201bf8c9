"""Translates a kernel for one set of argument types."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from .. import _language as language
from . import (
    arrays,
    flow,
    folds,
    lazy,
    ownership,
    printing,
    ranges,
    scalars,
    structs,
    surprises,
    updates,
    vectors,
)
from .accumulators import Accumulators
from .builder import Builder, Check, Demand, Mismatch, Nest, Refusal
from .cooperation import Cooperation, read_id
from .flow import Path, Variables
from .ir import Block, Cover, Location, Op
from .own_arrays import OwnArrays, writes_of_each
from .prototype import Prototype
from .regions import Region
from .scalars import index_name, is_constant
from .signature import ATOMIC, REDUCE, UNSAFE, Definition
from .source import Source
from .stretches import Hint, Stretch, Stretches
from .surprises import COMPARE, LOAD, STORE, Gathering, Outside, Surprise, Touch
from .target import Target
from .values import (
    INT,
    Array,
    Bordered,
    Each,
    Fields,
    Lazy,
    Narrowing,
    Range,
    Scalar,
    ScalarType,
    Unusable,
    Value,
    describe,
    is_array,
)
from .views import View


@dataclass(frozen=True)
class Sweep:
    """An `each` loop, whose outputs must suit its shape."""

    extents: tuple[Value, ...]
    subject: str
    outputs: tuple[Region, ...]
    """The exclusive regions that its body uses."""
    location: Location
    certain: frozenset[Region]
    """Those that every iteration uses."""
    is_led: bool = False
    """Whether it is over an output's parts after all, so that the compiler compares the sizes."""


def _owner(value: Value) -> Value:
    """An input may be the very array that an output is."""
    return (
        replace(value, writable=True) if isinstance(value, Region) and not value.writable else value
    )


class Kernel(Target):
    """A translated kernel: its op, and what its launches need to know."""

    def __init__(
        self, b: Builder, prototype: Prototype, body: Callable[["Kernel"], Source | None]
    ) -> None:
        """`body` builds the code, and returns its source if it has one."""
        super().__init__(b)
        self.prototype = prototype
        self._updates_outside_each = False
        self._loops: set[Location] = set()
        self._own, self._accumulators = OwnArrays(b), Accumulators(b, prototype)
        self._stretches = Stretches(b, prototype.is_given)
        self._view: View | None = None
        self._slices: dict[str, tuple[Array, Value, list[Op]]] = {}
        self._outside: tuple[Location, Region] | None = None
        self._ordered: dict[Region, Location] = {}
        self._written: set[str] = set()
        threads = self._threads = Cooperation(self, prototype, lambda: self._view is not None)
        self.surprises: list[Surprise] = []
        source = body(self)
        self._accumulators.finish()
        self._check_ranks()
        if self._outside and not threads.grid:
            b.location, region = self._outside
            raise ownership.race_outside_each(region)
        notes, has_block = b.block.notes, bool(prototype.block)
        acts = any(isinstance(note, Outside | Gathering) for note in notes)
        if has_block and (acts or self._updates_outside_each or threads.places_outside_each):
            # Threads past an output's edge run the code outside its loop.
            self._cover((0, 0, 0), "")
        b.terminate("offload.return")
        self.ops, self.grid = [*self._accumulators.functions, prototype.finish()], threads.grid
        self.demands = [note for note in notes if isinstance(note, Demand)]
        self.sweeps = [note for note in notes if isinstance(note, Sweep)]
        self.hints = [note for note in notes if isinstance(note, Hint)]
        self.narrowings = [note for note in notes if isinstance(note, Narrowing)]
        self.checks = [
            note
            for note in notes
            if type(note) is Check and prototype.is_given(note.condition, *note.values)
        ]
        """Those that the host could make too."""
        self.surprises += surprises.outside_loops(b, has_block, threads.is_used)
        self.surprises += surprises.clashes(b, prototype.is_given, threads.is_used)
        if source and not threads.is_used:
            self.surprises += surprises.carried(b, source, self._loops, has_block)

    def note_rebound(self, rebound: dict[str, Location]) -> None:
        """Takes the places where the body first assigned its variables."""
        unwritten = (x.label for x in self.prototype.regions if x.name not in self._written)
        self.surprises += surprises.lost_outputs(rebound, unwritten)

    def _check_ranks(self) -> None:
        """The dialect's strategies take the threads to have no more dimensions than they use."""
        owned = [x for x in self.prototype.regions if x.partition.is_exclusive]
        rank = max((len(x.partition.divided) for x in owned), default=0)
        for region in owned:
            if region.partition.is_plain and len(region.partition.divided) < rank:
                ownership.leave_to_proof(self.b, region)

    def launch(self, kernel: Definition, arguments: list[Value]) -> None:
        raise Refusal("a kernel cannot launch another; call a plain function, or use @host")

    def may_carry_through_each(self) -> bool:
        return bool(self.prototype.block)

    def each(self, space: Value, before: Variables, body: Callable[[Value], Path]) -> Variables:
        b = self.b
        if self._view:
            raise Refusal("each loops cannot nest; write `for i, j in each(...)`, or use range")
        space = structs.shape_of(self, space) if isinstance(space, Fields) else _owner(space)
        view = self._view = View(b, space)
        self._loops.add(b.location)
        leads = isinstance(space, Region) and space.partition.is_exclusive
        if not leads:
            subject = f"'{space.label}'" if is_array(space) else "the each loop"
            sizes = lazy.shape_of(b, space) if is_array(space) else arrays.as_tuple(space)
            sizes = tuple(Range(x.start, x.stop, x.step) if type(x) is range else x for x in sizes)
            extents = tuple(ranges.length(b, x) if isinstance(x, Range) else x for x in sizes)
            extents = arrays.as_shape(b, extents)
            view.has_ids = True
            outer, extents = extents[:-3], extents[-3:]
        elif space.partition.is_plain and space.name in b.plan.revised:
            ownership.leave_to_proof(b, space)
        else:
            sizes, outer = (), arrays.shape_of(b, space)[:-3] if space.partition.is_plain else ()
            subject, view.has_ids = f"'{space.label}'", space.partition.yields_ids
            extents = tuple(arrays.size_of(b, space, dim) for dim in space.partition.divided)
        if outer and self.prototype.block:
            raise Mismatch("with a block, threads span at most 3 dimensions; reshape the array")
        view.is_repeated = bool(outer)
        with b.inside(Block()) as start:
            if leads:
                items = view.describe_part(space, view.lead(space))[len(outer) :]
            else:
                items = [read_id(b, "global_id", axis) for axis in "xyz"[: len(extents)]][::-1]
                view.origin = items

        def iterate(index: Sequence[Value]) -> Path:
            with b.inside(start):
                pairs = zip_longest(sizes, index)
                index = [ranges.item(b, x, k) if isinstance(x, Range) else k for x, k in pairs]
            return body(index[0] if len(index) == 1 else tuple(index))

        if outer and any(isinstance(x, Range) for x in sizes[: len(outer)]):
            raise Refusal("only the last 3 dimensions of an each loop can be ranges; use range")
        path = self._repeat(outer, items, before, iterate) if outer else iterate(items)
        path.block.ops[:0] = start.ops
        self._note_loop(path, before)
        self._view = None

        def close() -> Variables:
            return view.close(path, Path(Block(), before))

        outputs = tuple(x for x in view.parts if x.partition.is_exclusive and x != space)
        plain = tuple(x for x in outputs if x.partition.is_plain and view.has_ids)
        for region in plain if self.prototype.takes_any_size else ():
            own = [
                arrays.identity(b, arrays.size_of(b, region, d)) for d in region.partition.divided
            ]
            if own != [arrays.identity(b, size) for size in extents]:
                ownership.leave_to_proof(b, region)
        certain = frozenset(view.certain)
        if leads:
            if plain:
                b.block.notes.append(Sweep(extents, subject, plain, b.location, certain, True))
            return close()
        for region in outputs:
            if not region.partition.yields_ids:
                raise Refusal(f"the strategy of '{region.label}' needs each({region.label})")
        self.prototype.need_given(extents)
        b.block.notes.append(Sweep(extents, subject, outputs, b.location, certain))
        if outputs:
            return close()
        if view.parts:
            with b.inside(Block()) as block:
                path = Path(block, close())
        inside = self._cover(extents, subject)
        return flow.join(b, "scf.if", (inside,), path, Path(Block(), before))

    def _repeat(
        self,
        outer: Sequence[Value],
        items: Sequence[Value],
        before: Variables,
        body: Callable[[Value], Path],
    ) -> Path:
        """Threads span three dimensions, and each of them loops over any before those."""
        b = self.b
        with b.inside(Block()) as block, ExitStack() as loops:
            counters = [loops.enter_context(arrays.along(b, size)) for size in outer]
            path = body((*counters, *items))
            b.inline(path.block)
            b.block.trace += path.block.trace
        return Path(block, dict.fromkeys(path.variables, flow.UNASSIGNED) | before)

    def _require(
        self, condition: Value, message: str, values: Sequence[Value], loose: bool, /
    ) -> None:
        """The launch makes the check if it can, since one in a kernel makes the host wait."""
        b, is_given = self.b, self.prototype.is_given
        shown = [scalars.convert(b, value, INT).name for value in values]
        blocks = list(b.block.outwards())[:-1]
        if loose:  # A test of arguments or shapes may be what rules a mismatch out.
            tests = (name for x in blocks if x.guard for name in b.sources(x.guard))
            is_reached = not any(is_given(name) for name in tests if self._is_test(name))
        else:
            is_reached = len(blocks) <= bool(self._view) and not any(x.guard for x in blocks)
        if is_reached and is_given(condition.name, *shown):
            b.block.notes.append(Demand(condition.name, message, shown, b.location))
        else:
            scalars.require(b, condition, message, *values)

    def _is_test(self, name: str) -> bool:
        if op := self.b.definitions.get(name):
            return op.name in ("arith.cmpi", "arith.cmpf")
        return any(x.name == name and x.type.mlir == "i1" for x in self.prototype.parameters)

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
        at = arrays.positions(self.b, array, index)
        if not isinstance(array, Region):
            return act(array, at)
        b, view, partition, array = self.b, self._view, array.partition, _owner(array)
        if partition.is_proved:
            if view and not view.has_ids:
                raise Refusal(
                    f"the loop's strategy does not suit '{array.label}'; give it that strategy "
                    "too, or a loop of its own [one-owner]"
                )
            if not view:
                self._outside = self._outside or (b.location, array)
            at = self._stretches.restated(at)
        elif partition.is_exclusive:
            if partition.is_plain and not view and self.prototype.block:
                ownership.leave_to_proof(b, array)
            if not view:
                raise ownership.race_outside_each(array)
            if partition.is_plain and view.has_ids:
                ownership.infer(b, array, at, view)
            if not any(block.guard for block in b.block.outwards()) and b.loop_depth <= 1:
                view.certain.add(array)
            return act(*view.locate(array, at))
        return self._in_view(lambda view: act(view.bind(array), at))

    def stretch(self, array: Value, part: slice | Range, size: Value) -> Stretch | None:
        is_proved = isinstance(array, Region) and array.partition.is_proved
        return self._stretches.of_slice(part, size, array.label) if is_proved else None

    def counter(self, space: Range, counter: Value, is_item: bool) -> Value:
        self._stretches.note_loop(space, counter, is_item)
        return counter

    def _in_view(self, act: Callable[[View], Value]) -> Value:
        """Calls `act` with a view in which any thread may bind the outputs that have no owners."""
        if self._view:
            return act(self._view)
        self._updates_outside_each = True
        view = View(self.b)
        with self.b.inside(Block()) as block:
            value = act(view)
        other = Path(Block(), {"value": value and value.type.dtype.type(0)})
        return view.close(Path(block, {"value": value}), other)["value"]

    def _check_plain_access(self, array: Array) -> None:
        if not isinstance(array, Region):
            return
        if array.partition.is_reduction:
            name, strategy = array.label, array.partition.strategy
            raise Refusal(
                f"other threads update '{name}' too, so it can only be updated: "
                f"{updates.spelling(name, strategy)} [no-escape]"
            )
        if array.partition.strategy == ATOMIC and array.type.element.kind == "c":
            updates.check_atomic(array)

    def slice_of(self, array: Array) -> tuple[Array, Value] | None:
        if array.name not in self._slices:
            return None
        base, index, ops = self._slices[array.name]
        for op in ops:  # The reads of `base` are checked instead.
            op.serves = array.name
        return base, index

    def load(self, array: Array | Bordered, index: Value) -> Value:
        b = self.b
        if isinstance(array, Bordered):
            return arrays.neighbor(b, array, index)
        if arrays.is_slice(index):
            with b.serving() as ops:
                part = self._own.sliced(array, arrays.subview(b, array, index))
            if part is not array:
                self._slices[part.name] = array, index, ops
            return part
        self._check_plain_access(array)
        self._note_access(array, index, LOAD)
        return self._access(array, index, partial(arrays.load, b))

    def _check_writable(self, array: Array) -> None:
        if array.whole in self.prototype.unwritten:
            self.b.plan.revise({("written", array.whole): True})
        if not array.writable:
            raise Refusal(
                f"'{array.label}' is an input, which all threads share; "
                "to write it, make it a parameter that is annotated as Out [no-escape]"
            )

    def store(self, array: Array, index: Value, value: Value) -> None:
        self._check_writable(array)
        if arrays.is_slice(index):
            return self.assign(lazy.sliced(self, array, index), value)
        if is_array(value):
            value = lazy.only_element(self, value, f"an element of '{array.label}'")
        self._check_plain_access(array)
        self._note_access(array, index, STORE)
        if isinstance(array, Region) and array.partition.strategy in (UNSAFE, ATOMIC):
            self._note_effect(f"this assignment to '{array.label}'", (), is_statement=False)
        self._access(array, index, partial(arrays.store, self.b, value=value))
        self.writes.note(array.roots)

    def assign(self, destination: Value, value: Value) -> None:
        window = lazy.stored(self, destination)
        assert isinstance(base := window.base, Array)
        self._check_writable(replace(base, label=window.label))
        value = vectors.as_operand(self, value)
        lazy.store(self, window, value, lambda at, item: self.store(base, tuple(at), item))

    def elements(self, array: Value) -> list[Value]:
        return lazy.elements(self, array)

    def kept(self, value: Value) -> Value:
        return vectors.kept(self, value)

    def fold(self, how: str, terms: Lazy) -> Value:
        return folds.fold(self, how, terms)

    def allocate(self, shape: Value, element: ScalarType, fill: Value) -> Array:
        b, to = self.b, arrays.static_type(self.b, shape, element.dtype)
        name = b.impure("memref.alloca", (), (to.mlir,))
        memory = frozenset([b.block]), frozenset([b.location])
        array = Array(name, to, "a new array", True, None, *memory)
        if not self._view:
            self._own.add(array)
        if fill is not None:
            with self.writes.unnoticed():
                put = partial(arrays.store, b, array)
                lazy.store(self, lazy.window(self, array), fill, put)
        return array

    def accumulator(self, array: Value) -> Callable[[Value, str, Value], None] | None:
        strategy = array.partition.strategy if isinstance(array, Region) else None
        if strategy == ATOMIC:
            return partial(self._atomic, array)
        return partial(self._reduce, array) if strategy == REDUCE else None

    def _note_access(self, array: Array, index: Value, kind: str) -> None:
        b, at = self.b, arrays.as_tuple(index)
        if kind != LOAD:
            self._written.add(array.name)
        if not isinstance(array, Region):
            self._own.note(array, index, writes=kind != LOAD)
        elif not (array.partition.is_exclusive or array.partition.is_proved):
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
        self._accumulators.reach([region], index)
        combine = self._accumulators.use(region, kind)
        self._note_update(region, index, kind, value, is_statement=True)
        if combine:
            self._combine([region], combine, index, [operand])
        else:
            self._access(region, index, partial(updates.reduce, b, kind, operand))

    def combine(self, outputs: Sequence[Value], index: Value, values: Sequence[Value]) -> None:
        regions: list[Region] = list(outputs)
        combine = regions[0].partition.strategy
        assert isinstance(combine, language.Combine)
        self._accumulators.reach(regions, index)
        for region in regions[1:]:
            if region.type.rank != regions[0].type.rank:
                raise Mismatch(f"'{region.label}' and '{regions[0].label}' must have one rank")
        view = self._view
        if not combine.commutative and not self.prototype.block:
            first = view and self._ordered.setdefault(regions[0], view.location)
            if not view or view.is_repeated or first != view.location:
                raise Refusal(
                    f"threads would not update '{regions[0].label}' in the order of the source; "
                    "use one each loop of up to 3 dimensions, or give Combine commutative=True"
                )
        self._note_update(regions[0], index, "combine", values[0], is_statement=True)
        self._combine(regions, combine, index, values)

    def _combine(
        self,
        regions: list[Region],
        combine: language.Combine,
        index: Value,
        values: Sequence[Value],
    ) -> None:
        def act(view: View) -> None:
            parts = [view.bind(region) for region in regions]
            self._accumulators.combine(regions, combine, parts, at, values)

        self._written.update(region.name for region in regions)
        at = arrays.positions(self.b, regions[0], index)
        self._in_view(act)

    def _atomic(
        self, array: Value, index: Value, ufunc: str, value: Value, is_statement: bool = True
    ) -> Value:
        updates.check_atomic(array)
        kind, operand = updates.prepare(self.b, array, ufunc, value)
        self._note_update(array, index, kind, value, is_statement)
        self.writes.note(array.roots)
        return self._access(array, index, partial(updates.atomic, self.b, kind, operand))

    def _compare_exchange(self, array: Value, index: Value, expected: Value, value: Value) -> Value:
        updates.check_atomic(array)
        self._note_update(array, index, COMPARE, value, is_statement=False)
        self.writes.note(array.roots)
        return self._access(array, index, updates.compare_exchange(self.b, array, expected, value))

    def _border(self, rule: str, array: Value, value: Value = None) -> Bordered:
        if type(array) is not Array:
            raise Refusal(
                f"only an input has neighbours to read, not {describe(array)}; "
                "read from a copy that is annotated as In"
            )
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
