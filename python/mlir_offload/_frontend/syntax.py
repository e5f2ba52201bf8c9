"""Prints a finished module as MLIR text. No other module knows how an op is spelled."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from .ir import Argument, Block, Location, Op


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def _quote(text: str) -> str:
    raw = text.encode(errors="surrogateescape")
    kept = (chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\{c:02X}" for c in raw)
    return '"' + "".join(kept) + '"'


def _typed(values: Sequence[str], types: Sequence[str]) -> str:
    return f" {', '.join(values)} : {', '.join(types)}" if values else ""


def _plain(op: Op) -> str:
    flags = f" fastmath<{op.attribute}>" if op.attribute else ""
    return f" {', '.join(op.operands)}{flags} : {', '.join(op.types)}" if op.operands else ""


def _cast(op: Op) -> str:
    return f" {op.operands[0]} : {op.types[0]} to {op.types[1]}"


def literal(number: Any, to: str) -> str:
    """The attribute for a Python bool or int, or for one of NumPy's floats or complex numbers."""
    if isinstance(number, bool):
        return "true" if number else "false"
    if isinstance(number, int):
        return f"{number} : {to}"
    if to.startswith("complex"):
        return f"[{listed(literal(part, to[8:-1]) for part in (number.real, number.imag))}]"
    if np.isfinite(number):
        return f"{np.format_float_scientific(np.float64(number), trim='0')} : {to}"
    return f"0x{number.view(f'u{number.itemsize}'):X} : {to}"


def _element(operands: Sequence[str]) -> str:
    return f"{operands[0]}[{', '.join(operands[1:])}]"


def _atomic(op: Op) -> str:
    (value, *place), (element, memref) = op.operands, op.types
    return f" {op.attribute} {value}, {_element(place)} : ({element}, {memref}) -> {element}"


def _neighbor(op: Op) -> str:
    place, rule = op.operands, op.attribute
    if rule == "constant":
        place, rule = place[:-1], f"{rule}({place[-1]})"
    return f" {_element(place)} offset [{listed(0 for _ in place[1:])}] {rule} : {op.types[0]}"


def _subview(op: Op) -> str:
    sizes, steps = op.attribute
    origin, dynamic = op.operands[: len(steps) + 1], iter(op.operands[len(steps) + 1 :])
    extents = listed([next(dynamic) if size is None else size for size in sizes])
    return f" {_element(origin)} [{extents}] [{listed(steps)}] : {op.types[0]} to {op.types[1]}"


def _transpose(op: Op) -> str:
    before, after = (listed(f"d{dim}" for dim in x) for x in (sorted(op.attribute), op.attribute))
    return f" {op.operands[0]} ({before}) -> ({after}) : {op.types[0]} to {op.types[1]}"


def _require(op: Op) -> str:
    condition, *values = op.operands
    return f" {condition}, {_quote(op.attribute)}" + f"({listed(values)})" * bool(values)


def _cover(op: Op) -> str:
    subject, whole_blocks = op.attribute
    return f"({listed(op.operands)}) {_quote(subject)}" + " whole_blocks" * bool(whole_blocks)


def _launch(op: Op) -> str:
    kernel, partial, _ = op.attribute
    arguments, grid = op.operands[: len(op.types)], op.operands[len(op.types) :]
    size = f" grid({listed(grid)})" * bool(grid) + " partial" * partial
    return f" @{kernel}({listed(arguments)}){size}" + f" : {listed(op.types)}" * bool(op.types)


def _keyword(op: Op) -> str:
    return f" {op.attribute}{_typed(op.operands, op.types)}"


def _clauses(op: Op) -> str:
    text, first = "", 0
    for keyword, count in op.attribute:
        taken = slice(first, first := first + count)
        text += f" {keyword}" + f"({_typed(op.operands[taken], op.types[taken])[1:]})" * bool(count)
    return text


def _call(op: Op) -> str:
    """Of a combiner, whose results have the types of half of its operands."""
    results = listed(op.types[: len(op.results)])
    return f" @{op.attribute}({listed(op.operands)}) : ({listed(op.types)}) -> ({results})"


def _subgroup_reduce(op: Op) -> str:
    (kind, width), to = op.attribute, op.types[0]
    return f" {kind} {op.operands[0]}{f' cluster(size = {width})' * bool(width)} : ({to}) -> {to}"


_CASTS = "extf extsi extui fptosi fptoui index_cast index_castui sitofp truncf trunci uitofp"
_IDS = "thread_id", "block_id", "global_id", "grid_dim"

# What follows the name of an op without regions, unless it is `_plain`.
_FORMATS: dict[str, Callable[[Op], str]] = {
    **{f"arith.{name}": _cast for name in _CASTS.split()},
    **{f"gpu.{name}": _keyword for name in (*_IDS, "shuffle")},
    **dict.fromkeys(
        ["arith.cmpi", "arith.cmpf"], lambda op: f" {op.attribute},{_typed(op.operands, op.types)}"
    ),
    **dict.fromkeys(
        ["memref.alloc", "memref.alloca"], lambda op: f"({listed(op.operands)}) : {op.types[0]}"
    ),
    "arith.bitcast": _cast,
    "arith.constant": lambda op: f" {literal(op.attribute, op.types[0])}",
    **dict.fromkeys(
        [f"offload.{name}" for name in ("scan", "sort", "compact", "bincount", "search_sorted")],
        _clauses,
    ),
    "func.call": _call,
    "gpu.subgroup_id": lambda op: " : index",
    "gpu.subgroup_reduce": _subgroup_reduce,
    "offload.ballot": lambda op: f" {op.operands[0]}",
    "builtin.unrealized_conversion_cast": _cast,
    "gpu.printf": lambda op: (
        f" {_quote(op.attribute)}{',' * bool(op.operands)}{_typed(op.operands, op.types)}"
    ),
    "memref.atomic_rmw": _atomic,
    "memref.cast": _cast,
    "memref.collapse_shape": lambda op: (
        f" {op.operands[0]} {[[*x] for x in op.attribute]} : {op.types[0]} into {op.types[1]}"
    ),
    "memref.extract_aligned_pointer_as_index": lambda op: f"{_plain(op)} -> index",
    "memref.extract_strided_metadata": lambda op: (
        f" {op.operands[0]} : {op.types[0]} -> {listed(op.types[1:])}"
    ),
    "memref.get_global": lambda op: f" @{op.attribute[0]} : {op.types[0]}",
    "memref.load": lambda op: f" {_element(op.operands)} : {op.types[0]}",
    "memref.store": lambda op: f" {op.operands[0]}, {_element(op.operands[1:])} : {op.types[0]}",
    "memref.subview": _subview,
    "memref.transpose": _transpose,
    "offload.cover": _cover,
    "offload.dim": lambda op: f" {op.operands[0]}, {op.attribute} : {op.types[0]}",
    "offload.launch": _launch,
    "offload.neighbor": _neighbor,
    "offload.require": _require,
    "offload.update": _keyword,
    "scf.condition": lambda op: f"({op.operands[0]}){_typed(op.operands[1:], op.types)}",
}


def _results(op: Op) -> str:
    return f" -> ({listed(op.types)})" if op.types else ""


def _initial(arguments: Sequence[Argument], values: Sequence[str]) -> str:
    return listed(f"{each.name} = {value}" for each, value in zip(arguments, values, strict=True))


def _for(op: Op) -> str:
    (counter, *carried), (first, end, step, *initial) = op.regions[0].arguments, op.operands
    text = f" {counter.name} = {first} to {end} step {step}"
    if carried:
        text += f" iter_args({_initial(carried, initial)}){_results(op)}"
    return text if counter.type == "index" else f"{text} : {counter.type}"


class _Printer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.tables: dict[str, Op] = {}
        self._quote_file = cache(_quote)
        # By id, since to hash a location is as slow as to print it. The ops keep them alive.
        self._places: dict[int, str] = {}

    def _place(self, at: Location) -> str:
        if not (text := self._places.get(id(at))):
            text = f"{self._quote_file(at.file)}:{at.line}:{at.column}"
            text = f"callsite({text} at {self._place(at.caller)})" if at.caller else text
            self._places[id(at)] = text
        return text

    def _label(self, argument: Argument) -> str:
        at = argument.location
        return f" loc({_quote(argument.label)}({self._place(at)}))" if at else ""

    def _declared(self, arguments: Sequence[Argument]) -> str:
        return listed(f"{each.name}: {each.type}{self._label(each)}" for each in arguments)

    def _kernel(self, op: Op) -> str:
        symbol, _, block, buffers, unsafe = op.attribute
        arguments = op.regions[0].arguments
        count = len(arguments) - buffers
        text = f" private @{symbol}({self._declared(arguments[:count])})"
        text += f" block({listed(block)})" * bool(block)
        text += f" workgroup({self._declared(arguments[count:])})" * bool(buffers)
        return text + " unsafe" * bool(unsafe)

    def _view(self, op: Op) -> str:
        arguments, bindings = iter(op.regions[0].arguments), []
        for region, (to, count) in zip(op.operands, op.attribute, strict=True):
            part = next(arguments)
            place = _element([region, *(next(arguments).name for _ in range(count))])
            bindings.append(f"{part.name}{self._label(part)} = {place} : {to} as {part.type}")
        return f" {listed(bindings)}{_results(op)}"

    def _header(self, op: Op) -> str:
        """What comes between the name of an op and its first region."""
        arguments = op.regions[0].arguments
        match op.name:
            case "scf.if":
                return f" {op.operands[0]}{_results(op)}"
            case "scf.for":
                return _for(op)
            case "scf.parallel":
                first, end, step, initial = op.operands
                text = f" ({arguments[0].name}) = ({first}) to ({end}) step ({step})"
                return f"{text} init ({initial}){_results(op)}"
            case "scf.reduce":
                return f"({op.operands[0]} : {arguments[0].type})"
            case "scf.while":
                types = listed(op.types)
                return f" ({_initial(arguments, op.operands)}) : ({types}) -> ({types})"
            case "memref.generic_atomic_rmw":
                return f" {_element(op.operands)} : {op.attribute}"
            case "offload.view":
                return self._view(op)
            case "offload.kernel":
                return self._kernel(op)
        assert op.name == "func.func", op.name
        symbol, is_public = op.attribute
        text = f" @{_quote(symbol)}({self._declared(arguments)}) -> ({listed(op.types)})"
        return text if is_public else " private" + text

    def _region(self, op: Op, block: Block, indent: str) -> None:
        labelled = "scf.while", "scf.reduce", "memref.generic_atomic_rmw"
        if op.name in labelled and block is op.regions[-1]:
            self.lines.append(f"{indent}^body({self._declared(block.arguments)}):")
        self.ops(block.ops, indent)

    def ops(self, ops: Sequence[Op], indent: str) -> None:
        add = self.lines.append
        for op in ops:
            line = f"{', '.join(op.results)} = {op.name}" if op.results else op.name
            if op.regions:
                line += self._header(op)
                for block in op.regions:
                    add(f"{indent}{line} {{")
                    self._region(op, block, indent + "  ")
                    line = "} do" if op.name == "scf.while" else "} else"
                line = "}"
            else:
                line += _FORMATS.get(op.name, _plain)(op)
                if op.name == "memref.get_global":
                    self.tables[op.attribute[0]] = op
            add(f"{indent}{line} loc({self._place(op.location)})")


def print_module(ops: Sequence[Op]) -> str:
    printer = _Printer()
    for op in ops:
        if op.name == "offload.kernel":
            printer.lines += (f"{alias} = {to}" for alias, to in op.attribute.aliases.items())
        printer.ops([op], "")
    for symbol, op in printer.tables.items():
        contents = f'dense<"0x{op.attribute[1].hex()}">'
        printer.lines.append(
            f'memref.global "private" constant @{symbol} : {op.types[0]} = {contents}'
        )
    return "\n".join(printer.lines) + "\n"
