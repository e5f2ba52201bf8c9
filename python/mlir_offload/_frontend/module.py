"""Puts a module together, and turns refusals into the package's exceptions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import FunctionType
from typing import NamedTuple

from .._errors import ArgumentTypeError, CompileError, Diagnostic
from .._structures import Attributes, Constant, Outline, Unsupported, labels, parts
from .._threads import deep_recursion
from .._types import ArgumentType
from . import records
from .aliases import Aliases, written
from .assumptions import Assumption
from .builder import Arithmetic, Builder, Mismatch, Refusal
from .host import Host, Latitude
from .ir import Argument, Block, Location, Op, prune
from .kernels import Kernel
from .launches import check_guesses
from .lifetimes import settle_lifetimes
from .plan import Plan, settle
from .products import BY_COLUMNS
from .scalars import convert
from .signature import Definition, KernelOptions
from .statements import Function
from .stretches import Hint
from .surprises import Surprise, lost_outputs
from .syntax import print_module
from .values import (
    Array,
    ArrayType,
    Fields,
    Record,
    Scalar,
    ScalarType,
    Unusable,
    Value,
    Width,
    checked_dtype,
    defaulting,
    is_array,
    is_number,
    type_of,
)


@contextmanager
def _reporting(b: Builder) -> Iterator[None]:
    try:
        yield
    except Mismatch as error:
        place = b.location
        raise ArgumentTypeError(
            f"{place.file}:{place.line}: {error}", place.file, place.line
        ) from None
    except (Refusal, RecursionError) as error:
        message = str(error) if isinstance(error, Refusal) else "this code is nested too deeply"
        diagnostics: list[Diagnostic] = []
        at: Location | None = b.location
        while at:
            severity, text = ("note", "called from here") if diagnostics else ("error", message)
            diagnostics.append(Diagnostic(severity, text, at.file, at.line, at.column))
            at = at.caller
        raise CompileError(diagnostics) from None


def define(
    function: FunctionType, kernel: KernelOptions | None, arithmetic: Arithmetic
) -> Definition:
    """Reads a function's source and annotations."""
    code = function.__code__
    b = Builder(Location(code.co_filename, code.co_firstlineno, 1))
    with _reporting(b), deep_recursion():
        return Definition(b, function, kernel, arithmetic)


class Structure(NamedTuple):
    outlines: tuple[Outline, ...]
    sought: tuple[str, ...] = ()
    """The attributes that the outlines have, where the objects have them."""


def _whole(
    outline: Outline, label: str, sought: Sequence[str], leaf: Callable[[str], Value]
) -> Value:
    if outline is None:
        return leaf(label)
    if isinstance(outline, Constant):
        return outline.value
    if isinstance(outline, Unsupported):
        if outline.advice:
            return Unusable(f"{outline.description}; {outline.advice}")
        kinds = "a number, an array, a tuple, a function, None or an object"
        return Unusable(f"must be {kinds}, not {outline.description}")
    items = [_whole(*part, sought, leaf) for part in parts(outline, label)]
    if isinstance(outline, Attributes) and outline.rank is not None:
        return Fields(outline.kind, outline.names, tuple(items), rank=outline.rank)
    if isinstance(outline, Attributes):
        return Record(outline.kind, outline.names, tuple(items), sought)
    if unusable := [item for item in items if isinstance(item, Unusable)]:
        return Unusable(f"has an item that {unusable[0].reason}")
    return records.like(outline.kind, items)


def _argument(
    name: str, label: str, position: int, given: ArgumentType, is_by_columns: bool
) -> Array | Scalar:
    if given.dtype == "bfloat16":
        raise Mismatch(
            f"'{label}' has dtype bfloat16, which only a function from compile() takes; "
            "convert it to float32 first"
        )
    # A Python int that only uint64 holds cannot stay weak.
    element = ScalarType(checked_dtype(given.dtype), given.weak and given.dtype != "uint64")
    if given.rank < 0:
        return Scalar(name, element)
    unknown = (None,) * given.rank
    # A known last stride spares the compiler a second version of each kernel.
    strides = (*unknown[1:], 1) if given.unit_stride else unknown
    if is_by_columns and not given.unit_stride:
        strides = (*unknown[2:], 1, None)
    to = ArrayType(element, unknown, None if given.contiguous else strides)
    return Array(name, to, label, width=Width(given.width, frozenset([position])))


def _as_input(value: Value, _: str) -> Value:
    return replace(value, writable=False) if is_array(value) else value


def _unwritten(top: Block, arguments: dict[str, Value]) -> Iterator[str]:
    """The parameters that are arrays, and that host code writes under no name."""
    aliases = Aliases(top, (), ())
    for parameter, value in arguments.items():
        if isinstance(value, Array):
            names = aliases.borrowers(aliases.whole(value.name))
            if not any(name in written(op) for name in names for op in aliases.users[name]):
                yield parameter


def _result(host: Host, value: Value) -> tuple[str, str]:
    """A result's name and type. The type says if it is unsigned, for the caller's sake."""
    b, value = host.b, host.in_memory(value)
    if isinstance(value, Array):
        value, element = host.hand_over(value), value.type.element
    elif is_number(value):
        value, element = convert(b, value, type_of(value)), type_of(value)
    else:
        raise Refusal("a host function returns a number, an array, or a tuple of several of them")
    signless = value.type.mlir
    if element.kind != "u":
        return value.name, signless
    to = "u" + element.mlir
    if isinstance(value, Array):
        to = f"memref<{value.type.contents(to)}>"
    return b.opaque("builtin.unrealized_conversion_cast", (value.name,), (signless, to)), to


class Translation(NamedTuple):
    text: str
    assumptions: list[Assumption]
    surprises: list[Surprise]
    widths: set[int]
    """The positions of the leaves on whose widths it depends."""
    guesses: str
    """If it has guessed at sizes, a module like `text` whose function only checks the guesses."""
    hints: list[Hint]


def translate(
    definition: Definition,
    types: Sequence[ArgumentType],
    structure: Structure | None = None,
    latitude: Latitude | None = None,
) -> Translation:
    """A module whose only public function is `definition.symbol`, and takes these leaves."""
    structure = structure or Structure((None,) * len(types))
    with deep_recursion(), defaulting(definition.arithmetic.is_single):
        return settle(partial(_attempt, definition, types, structure, latitude or Latitude()))


def without_idle_twins(
    definition: Definition, types: Sequence[ArgumentType], structure: Structure | None
) -> tuple[ArgumentType, ...]:
    """It does not matter that two arguments are one array, unless one of them may be written."""
    outlines = structure.outlines if structure else (None,) * len(types)
    pairs = zip(definition.parameters, outlines, strict=False)
    roles = [parameter.role for parameter, outline in pairs for _ in labels(outline, "")]
    written = {
        at if given.twin < 0 else given.twin
        for at, (role, given) in enumerate(zip(roles, types, strict=False))
        if role == "output" or (role != "input" and not definition.kernel)
    }
    return tuple(x if x.twin in written else x._replace(twin=-1) for x in types)


def _attempt(
    definition: Definition,
    types: Sequence[ArgumentType],
    structure: Structure,
    latitude: Latitude,
    plan: Plan,
) -> Translation:
    b = Builder(definition.location, definition.arithmetic, plan=plan)
    host, count, leaves = Host(b, latitude), len(structure.outlines), list[Argument]()
    memory: dict[str, Array] = {}
    with _reporting(b):
        definition = definition.current(b, uses_defaults=count < len(definition.parameters))
        parameters = definition.parameters
        if count > len(parameters):
            raise Mismatch(f"{definition.name}() takes {len(parameters)} argument(s), not {count}")

        def leaf(location: Location, label: str) -> Value:
            at = len(leaves)
            name = used = b.parameter(label, at)
            if latitude.joins_twins and (twin := types[at].twin) >= 0:
                latitude.has_joined, used = True, leaves[twin].name
            # The call checks the stride, and asks for more latitude if the guess is wrong.
            is_by_columns = (BY_COLUMNS, used) in plan.revised and not latitude.takes_any_size
            value = _argument(used, label, at, types[at], is_by_columns)
            leaves.append(Argument(name, value.type.mlir, label, location))
            memory.update({used: value} if isinstance(value, Array) else {})
            return value

        given = [
            _whole(outline, parameter.name, structure.sought, partial(leaf, parameter.location))
            for parameter, outline in zip(parameters, structure.outlines, strict=False)
        ]
        arguments = definition.complete(given)
        result, lost = None, list[Surprise]()
        if definition.kernel:
            host.launch(definition, arguments)
        else:
            variables = {}
            for parameter, argument in zip(parameters, arguments, strict=True):
                b.location = parameter.location
                value = parameter.fit(b, argument)
                if parameter.role == "input" and value is not None:
                    value = records.mapped(value, "", _as_input)
                variables[parameter.name] = value
            b.location = definition.location
            body = Function(host, definition.source)
            result = body.run(variables)
            outputs = (p.name for p in parameters if p.role == "output")
            rebound = {name: variables[name] for name in outputs if name in body.rebound}
            # A function with a result has another way to pass on the name's new value.
            if rebound and result is None:
                lost = lost_outputs(body.rebound, _unwritten(b.top, rebound))
        values = result if isinstance(result, tuple) and len(result) > 1 else [result]
        results = [] if result is None else [_result(host, value) for value in values]
        guesses = check_guesses(b)
        result_types = [to for _, to in results]
        b.terminate("return", [name for name, _ in results], result_types)
        settle_lifetimes(host, memory, may_guess=not latitude.takes_any_size)
    prune(b.top, set())
    b.top.arguments = leaves
    symbol = definition.symbol, True
    function = Op("func.func", (), result_types, symbol, b.location, regions=[b.top])
    launched = {op.attribute.kernel for op in b.top.walk() if op.name == "offload.launch"}
    made = dict.fromkeys(note for note in b.block.notes if isinstance(note, Kernel))
    kernels = [kernel for kernel in made if kernel.prototype.symbol in launched]
    callees = [note for note in b.block.notes if isinstance(note, Op)]
    text = print_module([*callees, *(op for kernel in kernels for op in kernel.ops), function])
    surprises = dict.fromkeys([*lost, *(each for kernel in kernels for each in kernel.surprises)])
    checks = Block(leaves, [*guesses, Op("return", (), (), None, b.location)])
    checker = print_module([replace(function, types=(), regions=[checks])]) if guesses else ""
    hints = [hint for kernel in kernels for hint in kernel.hints]
    return Translation(text, b.assumptions.to_list(), list(surprises), plan.widths, checker, hints)
