"""Writes a program twice over: as MLIR, and as plain Python that is fast enough for long rows.

An integer is kept as its signed value, so true is -1. An index never wraps, and a float always
holds a small whole number, an infinity or NaN, so that no order of a sum can round.
"""

import math
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from machine import OutOfBounds, Unspecified, calculate
from model import Printer

FORMULAS = {"addi": "{} + {}", "subi": "{} - {}", "muli": "{} * {}", "shli": "{} << {}"}
WRAPPING = set(FORMULAS)
FORMULAS |= {"andi": "{} & {}", "ori": "{} | {}", "xori": "{} ^ {}", "shrsi": "{} >> {}"}
FORMULAS |= {"minsi": "min({}, {})", "maxsi": "max({}, {})"}
FORMULAS |= {"addf": "{} + {}", "subf": "{} - {}", "mulf": "{} * {}"}
FORMULAS |= {f"{end}imumf": f"keep_nan({end}, {{}}, {{}})" for end in ("min", "max")}
FORMULAS |= {f"{end}numf": f"skip_nan({end}, {{}}, {{}})" for end in ("min", "max")}
RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
LETTERS = {"f16": "e", "f32": "f", "f64": "d", "i16": "h", "i32": "i", "i64": "q"}


def fail(error: type[Exception]) -> None:
    raise error


# What the Python side may use.
LIBRARY: dict[str, Any] = {
    "calculate": calculate,
    "fail": fail,
    "OutOfBounds": OutOfBounds,
    "Unspecified": Unspecified,
    "inf": math.inf,
    "nan": math.nan,
    "keep_nan": lambda pick, a, b: math.nan if a != a or b != b else pick(a, b),
    "skip_nan": lambda pick, a, b: b if a != a else a if b != b else pick(a, b),
    "bitcast": lambda value, source, target: struct.unpack(target, struct.pack(source, value))[0],
}


def is_float(type: str) -> bool:
    return type.startswith(("f", "bf"))


def count_bits(type: str) -> int:
    if type.startswith("complex"):
        return 2 * count_bits(type[8:-1])
    if type.startswith("vector"):
        count, element = type[7:-1].split("x")
        return int(count) * count_bits(element)
    return 64 if type == "index" else int(type.lstrip("bfi"))


def wrapped(python: str, type: str) -> str:
    half = 1 << count_bits(type) - 1
    return python if type == "index" else f"(({python}) + {half} & {2 * half - 1}) - {half}"


def spell(number: float, type: str) -> str:
    """A constant as MLIR writes it."""
    if not is_float(type):
        return str(number)
    if math.isfinite(number):
        return f"{number:.1f}"
    digits = struct.pack(">" + LETTERS.get(type, "f"), number).hex().upper()
    return "0x" + digits[: count_bits(type) // 4]


def _operator(name: str) -> Callable[["Value", "Value | float"], "Value"]:
    def apply(a: "Value", b: "Value | float") -> "Value":
        return a.op(name + "f" if is_float(a.type) else name + "i", b)

    return apply


@dataclass(frozen=True)
class Value:
    twin: "Twin"
    mlir: str
    python: str
    type: str

    __add__, __sub__, __mul__ = _operator("add"), _operator("sub"), _operator("mul")
    __and__, __or__, __xor__ = _operator("and"), _operator("or"), _operator("xor")
    __mod__, __floordiv__ = _operator("remu"), _operator("divu")
    __lshift__, __rshift__ = _operator("shl"), _operator("shrs")

    def like(self, other: "Value | float") -> "Value":
        if isinstance(other, Value):
            return other.to(self.type)
        return self.twin.number(other, self.type)

    def op(self, name: str, other: "Value | float", flags: str = "") -> "Value":
        a, b = self.python, (other := self.like(other)).python
        if name in FORMULAS:
            python = FORMULAS[name].format(a, b)
        elif self.type == "index" and name in ("remui", "divui"):
            python = f"{a} % 2**64 {'%' if name == 'remui' else '//'} {b}"
        else:
            python = f"calculate('{name}', {a}, {b}, {count_bits(self.type)})"
        if name in WRAPPING:
            python = wrapped(python, self.type)
        elif (name, self.type) == ("addf", "f16"):
            # Its terms are never negative, so no other order has a larger partial sum.
            python += f" if {python} < 1900 else fail(Unspecified)"
        mlir = f"arith.{name} {self.mlir}, {other.mlir}{flags} : {self.type}"
        return self.twin.define(mlir, python, self.type)

    def test(self, relation: str, other: "Value | float") -> "Value":
        """Compares as signed integers, or as ordered floats."""
        other = self.like(other)
        name = "cmpf o" if is_float(self.type) else "cmpi " + "s" * (relation not in ("eq", "ne"))
        mlir = f"arith.{name}{relation}, {self.mlir}, {other.mlir} : {self.type}"
        return self.twin.define(
            mlir, f"-({self.python} {RELATIONS[relation]} {other.python})", "i1"
        )

    def pick(self, yes: "Value", no: "Value | float") -> "Value":
        no = yes.like(no)
        mlir = f"arith.select {self.mlir}, {yes.mlir}, {no.mlir} : {yes.type}"
        return self.twin.define(mlir, f"{yes.python} if {self.python} else {no.python}", yes.type)

    def to(self, type: str, signed: bool = True) -> "Value":
        source, python = self.type, self.python
        if source == type:
            return self
        if is_float(source) or is_float(type):
            if "index" in (source, type) or (is_float(source) and is_float(type)):
                return self.to("i32").to(type)
            name, python = ("sitofp", "float") if is_float(type) else ("fptosi", "int")
            python += f"({self.python})"
        else:
            narrows = count_bits(type) < count_bits(source)
            name = "trunci" if narrows else "extsi" if signed else "extui"
            if "index" in (source, type):
                name = "index_cast" if signed else "index_castui"
            if narrows:
                python = wrapped(python, type)
            elif not signed and count_bits(type) > count_bits(source):
                python += f" & {2 ** count_bits(source) - 1}"
        return self.twin.define(f"arith.{name} {self.mlir} : {source} to {type}", python, type)

    def bitcast(self, type: str) -> "Value":
        python = f"bitcast({self.python}, '{LETTERS[self.type]}', '{LETTERS[type]}')"
        return self.twin.define(f"arith.bitcast {self.mlir} : {self.type} to {type}", python, type)

    def parts(self) -> list["Value"]:
        """The elements of a vector, or the parts of a complex number."""
        count, _, element = self.type.partition("<")[2][:-1].rpartition("x")
        if count:
            ops = [
                f"vector.extract {self.mlir}[{k}] : {element} from {self.type}"
                for k in range(int(count))
            ]
        else:
            ops = [f"complex.{part} {self.mlir} : {self.type}" for part in ("re", "im")]
        return [self.twin.define(op, f"{self.python}[{k}]", element) for k, op in enumerate(ops)]

    def word(self) -> "Value":
        """An i32 that tells this value from others."""
        if "<" in self.type:
            first, *rest = (part.word() for part in self.parts())
            for part in rest:
                first = first * 8191 + part
            return first
        if is_float(self.type):
            finite = self.op("minnumf", 2.0**15 if count_bits(self.type) == 16 else 2.0**30)
            finite = finite.op("maxnumf", -(2.0**15) if count_bits(self.type) == 16 else -(2.0**30))
            return self.test("eq", self).pick(finite.to("i32"), 77_777)
        return (self + (self >> 32) if count_bits(self.type) > 32 else self).to("i32")


@dataclass(frozen=True)
class Buffer:
    """A memref. All but its name and types are Python expressions."""

    twin: "Twin"
    mlir: str
    type: str
    element: str
    data: str
    offset: str
    sizes: Sequence[str]
    strides: Sequence[str]

    def place(self, at: Sequence[Value]) -> str:
        terms = "".join(f" + {i.python} * {s}" for i, s in zip(at, self.strides, strict=True))
        tests = [f"0 <= {i.python} < {size}" for i, size in zip(at, self.sizes, strict=True)]
        check = f" if {' and '.join(tests)} else fail(OutOfBounds)" * bool(tests)
        return f"{self.data}[{self.offset}{terms}{check}]"

    def spell(self, at: Sequence[Value]) -> str:
        return f"{self.mlir}[{', '.join(i.mlir for i in at)}]"

    def load(self, *at: Value) -> Value:
        mlir = f"memref.load {self.spell(at)} : {self.type}"
        return self.twin.define(mlir, self.place(at), self.element)

    def store(self, value: Value, *at: Value) -> None:
        self.twin.out.line(f"memref.store {value.mlir}, {self.spell(at)} : {self.type}")
        self.twin.say(f"{self.place(at)} = {value.python}")

    def update(self, kind: str, value: Value, *at: Value) -> Value:
        """An atomic update, which gives the old element."""
        types = f"({self.element}, {self.type}) -> {self.element}"
        mlir = f"memref.atomic_rmw {ATOMICS.get(kind, kind)} {value.mlir}, {self.spell(at)}"
        old = self.twin.define(f"{mlir} : {types}", self.place(at), self.element)
        with self.twin.python_only():
            self.store(old.op(kind, value), *at)
        return old

    def size(self, dim: int) -> Value:
        mlir = f"memref.dim {self.mlir}, {self.twin.number(dim).mlir} : {self.type}"
        return self.twin.define(mlir, self.sizes[dim], "index")

    def narrow(self, mlir: str, type: str, at: Sequence[Value | None]) -> "Buffer":
        """The part that has these indices, and all of each dimension that has None."""
        kept = [dim for dim, i in enumerate(at) if i is None]
        terms = "".join(f" + {i.python} * {s}" for i, s in zip(at, self.strides, strict=True) if i)
        sizes, strides = [self.sizes[d] for d in kept], [self.strides[d] for d in kept]
        offset = self.offset + terms
        return replace(self, mlir=mlir, type=type, offset=offset, sizes=sizes, strides=strides)


# Where memref.atomic_rmw and #offload.reduce do not use the name of the arith op.
ATOMICS = {"minsi": "mins", "maxsi": "maxs", "minui": "minu", "maxui": "maxu"}
Values = Sequence[Value]


def list_mlir(values: Values) -> str:
    return ", ".join(value.mlir for value in values)


def list_python(values: Values) -> str:
    return "(" + "".join(f"{value.python}, " for value in values) + ")"


def list_types(values: Values) -> str:
    return ", ".join(value.type for value in values)


class Twin:
    def __init__(self, prefix: str, out: Printer | None = None) -> None:
        self.prefix, self.out = prefix, out or Printer()
        self.python: list[str] = []
        self.depth = 0

    def say(self, line: str) -> None:
        self.python.append(" " * self.depth + line)

    def fresh(self, type: str) -> Value:
        name = self.out.fresh()
        return Value(self, name, self.prefix + name[1:], type)

    def define(self, mlir: str, python: str, type: str) -> Value:
        value = self.fresh(type)
        self.out.line(f"{value.mlir} = {mlir}")
        self.say(f"{value.python} = {python}")
        return value

    def number(self, number: float, type: str = "index") -> Value:
        number = float(number) if is_float(type) else eval(wrapped(str(number), type))
        name = self.out.pure(f"arith.constant {spell(number, type)} : {type}")
        return Value(self, name, f"({number})", type)

    def pack(self, values: Values, type: str) -> Value:
        name = "vector.from_elements" if type.startswith("vector") else "complex.create"
        return self.define(f"{name} {list_mlir(values)} : {type}", list_python(values), type)

    def assign(self, targets: Values, values: Values) -> None:
        self.say(f"{list_python(targets)} = {list_python(values)}")

    def leave(self, terminator: str, values: Values) -> None:
        self.out.line(terminator + f" {list_mlir(values)} : {list_types(values)}" * bool(values))

    @contextmanager
    def indented(self, header: str) -> Iterator[None]:
        self.say(header)
        self.depth += 1
        self.say("pass")
        yield
        self.depth -= 1

    @contextmanager
    def python_only(self) -> Iterator[None]:
        saved = self.out.lines, self.out.known
        self.out.lines, self.out.known = [], {}
        yield
        self.out.lines, self.out.known = saved

    def results(self, like: Values) -> tuple[list[Value], str]:
        values = [self.fresh(value.type) for value in like]
        return values, f"{list_mlir(values)} = " * bool(values)

    def count(self, counter: Value, bounds: Values) -> str:
        return f"for {counter.python} in range{list_python(bounds)}:"

    def loop(self, bounds: Values, initial: Values, body: Callable[..., Values | None]) -> Values:
        """An scf.for from its first, end and step. `body` takes the counter and what it carries."""
        (results, names), (carried, _) = self.results(initial), self.results(initial)
        counter, (first, end, step) = self.fresh(bounds[0].type), bounds
        header = f"{names}scf.for {counter.mlir} = {first.mlir} to {end.mlir} step {step.mlir}"
        if initial:
            pairs = ", ".join(f"{c.mlir} = {i.mlir}" for c, i in zip(carried, initial, strict=True))
            header += f" iter_args({pairs}) -> ({list_types(initial)})"
        header += f" : {counter.type}" * (counter.type != "index")
        self.assign(carried, initial)
        with self.out.region(header), self.indented(self.count(counter, bounds)):
            following = body(counter, *carried) or []
            self.leave("scf.yield", following)
            self.assign(carried, following)
        self.assign(results, carried)
        return results

    def repeat(self, end: Value, body: Callable[[Value], object]) -> None:
        self.loop([self.number(0), end, self.number(1)], [], lambda k: body(k) and None)

    def parallel(
        self,
        ranges: Sequence[Values],
        initial: Values,
        body: Callable[..., Values],
        combiners: Sequence[Callable[[Value, Value], Value]],
    ) -> Values:
        """An scf.parallel, whose `body` takes the counters and gives a term for each combiner."""
        results, names = self.results(initial)
        counters = [self.fresh("index") for _ in ranges]
        first, end, step = (list_mlir(column) for column in zip(*ranges, strict=True))
        header = f"{names}scf.parallel ({list_mlir(counters)}) = ({first}) to ({end}) step ({step})"
        header += f" init ({list_mlir(initial)}) -> ({list_types(initial)})" * bool(initial)
        self.assign(results, initial)
        depth = self.depth
        with self.out.region(header):
            for counter, bounds in zip(counters, ranges, strict=True):
                self.say(self.count(counter, bounds))
                self.depth += 1
            self.say("pass")
            terms = body(*counters)
            opening = "scf.reduce" + f"({list_mlir(terms)} : {list_types(terms)})" * bool(terms)
            if not terms:
                self.out.line(opening)
            for result, term, combine in zip(results, terms, combiners, strict=True):
                with self.out.region(opening):
                    a, b = self.fresh(term.type), self.fresh(term.type)
                    self.out.line(f"^bb0({a.mlir}: {a.type}, {b.mlir}: {b.type}):")
                    self.assign([a, b], [result, term])
                    both = combine(a, b)
                    self.leave("scf.reduce.return", [both])
                    self.assign([result], [both])
                opening = ","
        self.depth = depth
        return results

    def branch(self, condition: Value, otherwise: Values, body: Callable[[], Any]) -> Values:
        """Gives what `body` gives if the condition holds."""
        results, names = self.results(otherwise)
        self.assign(results, otherwise)
        header = f"{names}scf.if {condition.mlir} -> ({list_types(otherwise)})"
        with self.out.region(header), self.indented(f"if {condition.python}:"):
            values = body() or []
            self.leave("scf.yield", values)
            self.assign(results, values)
        if otherwise:
            with self.out.region("else"):
                self.leave("scf.yield", otherwise)
        return results

    def countdown(self, first: Value, value: Value, body: Callable[[Value, Value], Value]) -> Value:
        """An scf.while that carries a value, and a counter that falls to 0."""
        pair = [first, value]
        (results, names), (tested, _), (inside, _) = (self.results(pair) for _ in range(3))
        types = f"({list_types(pair)})"
        start = f"({tested[0].mlir} = {first.mlir}, {tested[1].mlir} = {value.mlir})"
        self.assign(tested, pair)
        with self.indented("while True:"):
            with self.out.region(f"{names}scf.while {start} : {types} -> {types}"):
                more = tested[0].test("gt", 0)
                self.leave(f"scf.condition({more.mlir})", tested)
            self.say(f"if not {more.python}: break")
            self.assign(inside, tested)
            with self.out.region("do"):
                self.out.line(f"^bb0({', '.join(f'{v.mlir}: {v.type}' for v in inside)}):")
                following = [inside[0] - 1, body(*inside)]
                self.leave("scf.yield", following)
                self.assign(tested, following)
        self.assign(results, tested)
        return results[1]
