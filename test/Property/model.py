"""Programs as trees that print themselves as MLIR, and run themselves in Python.

Variables can be assigned again; printing turns that into results and loop-carried values.
Running a statement is a generator, which yields at each barrier.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from machine import BITS, Buffer, OutOfBounds, Unspecified, calculate, compare, largest, wrap


class Printer:
    def __init__(self, variables: Sequence["Var"] = ()) -> None:
        self.lines: list[str] = []
        self.ids, self.depth = count(), 1
        # The SSA value that each variable in scope has now, and the pure ops in scope.
        self.names = {variable: f"%{variable.name}" for variable in variables}
        self.known: dict[str, str] = {}

    def line(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    def fresh(self) -> str:
        return f"%{next(self.ids)}"

    def value(self, operation: str) -> str:
        name = self.fresh()
        self.line(f"{name} = {operation}")
        return name

    def pure(self, operation: str) -> str:
        if operation not in self.known:
            self.known[operation] = self.value(operation)
        return self.known[operation]

    def list(self, values: Sequence["Expr"]) -> str:
        return ", ".join(value.emit(self) for value in values)

    def block(self, body: "Body") -> None:
        for statement in body:
            statement.emit(self)

    @contextmanager
    def region(self, header: str, arguments: dict["Var", str] | None = None) -> Iterator[None]:
        self.line(f"{header} {{")
        saved = self.names, self.known
        self.names, self.known = self.names | (arguments or {}), dict(self.known)
        self.depth += 1
        yield
        self.depth -= 1
        self.names, self.known = saved
        self.line("}")

    def carried(self, body: "Body") -> dict["Var", str]:
        """New names for the variables from outside that `body` assigns."""
        assigned = (node.target for node in walk(body) if isinstance(node, Assign))
        return {variable: self.fresh() for variable in assigned if variable in self.names}

    def leave(self, terminator: str, variables: Sequence["Var"]) -> None:
        operands = f" {self.list(variables)} : {types(variables)}" if variables else ""
        self.line(terminator + operands)

    def define(self, results: dict["Var", str]) -> str:
        return f"{', '.join(results.values())} = " if results else ""

    def initial(self, arguments: dict["Var", str]) -> str:
        return ", ".join(f"{name} = {self.names[var]}" for var, name in arguments.items())


@dataclass
class Thread:
    values: dict[str, Any]
    number: int = 0
    # Host code checks nothing, so a loop that would wrap has no meaning there.
    on_host: bool = False
    iterations_left: int = 400
    # A loop came near enough to wrapping for a kernel to be allowed to refuse it.
    may_fail: bool = False

    def run(self, body: "Body") -> Iterator["Barrier"]:
        for statement in body:
            yield from statement.run(self) or ()

    def finish(self, body: "Body") -> None:
        for _ in self.run(body):
            raise AssertionError("a barrier needs a block of threads")

    def all(self, values: Sequence["Expr"]) -> list[int]:
        return [value.evaluate(self) for value in values]

    def iterate(self) -> None:
        self.iterations_left -= 1
        if self.iterations_left < 0:
            raise Unspecified


class Node:
    pass


def types(values: Sequence["Expr"]) -> str:
    return ", ".join(value.type for value in values)


# Expressions


class Expr(Node):
    type: str

    def __add__(self, other: "Expr | int") -> "Expr":
        return binary("addi", self, other)

    def __sub__(self, other: "Expr | int") -> "Expr":
        return binary("subi", self, other)

    def __mul__(self, other: "Expr | int") -> "Expr":
        return binary("muli", self, other)


@dataclass(frozen=True)
class Const(Expr):
    number: int
    type: str = "index"

    def emit(self, out: Printer) -> str:
        return out.pure(f"arith.constant {wrap(self.number, BITS[self.type])} : {self.type}")

    def evaluate(self, thread: Thread) -> int:
        return wrap(self.number, BITS[self.type])


@dataclass(frozen=True)
class Var(Expr):
    name: str
    type: str = "index"

    def emit(self, out: Printer) -> str:
        return out.names[self]

    def evaluate(self, thread: Thread) -> Any:
        return thread.values[self.name]


@dataclass(frozen=True)
class Binary(Expr):
    op: str
    a: Expr
    b: Expr
    type: str

    def emit(self, out: Printer) -> str:
        return out.pure(f"arith.{self.op} {out.list([self.a, self.b])} : {self.type}")

    def evaluate(self, thread: Thread) -> int:
        return calculate(self.op, self.a.evaluate(thread), self.b.evaluate(thread), BITS[self.type])


@dataclass(frozen=True)
class Compare(Expr):
    predicate: str
    a: Expr
    b: Expr
    type = "i1"

    def emit(self, out: Printer) -> str:
        operands = out.list([self.a, self.b])
        return out.pure(f"arith.cmpi {self.predicate}, {operands} : {self.a.type}")

    def evaluate(self, thread: Thread) -> int:
        a, b = self.a.evaluate(thread), self.b.evaluate(thread)
        return -compare(self.predicate, a, b, BITS[self.a.type])


@dataclass(frozen=True)
class Cast(Expr):
    a: Expr
    type: str
    signed: bool

    def emit(self, out: Printer) -> str:
        if "index" in (self.a.type, self.type):
            op = "index_cast" if self.signed else "index_castui"
        elif BITS[self.type] < BITS[self.a.type]:
            op = "trunci"
        else:
            op = "extsi" if self.signed else "extui"
        return out.pure(f"arith.{op} {self.a.emit(out)} : {self.a.type} to {self.type}")

    def evaluate(self, thread: Thread) -> int:
        number = self.a.evaluate(thread)
        return wrap(number if self.signed else number % (1 << BITS[self.a.type]), BITS[self.type])


@dataclass(frozen=True)
class Select(Expr):
    """Evaluates both choices, unlike an `If` that assigns one."""

    condition: Expr
    a: Expr
    b: Expr
    type: str

    def emit(self, out: Printer) -> str:
        return out.pure(f"arith.select {out.list([self.condition, self.a, self.b])} : {self.type}")

    def evaluate(self, thread: Thread) -> int:
        condition, a, b = thread.all([self.condition, self.a, self.b])
        return a if condition else b


def element(out: Printer, buffer: Var, indices: Sequence[Expr]) -> str:
    return f"{buffer.emit(out)}[{out.list(indices)}]"


def each_lane(thread: Thread, indices: Sequence[Expr], lanes: int) -> list[list[int]]:
    *outer, last = thread.all(indices)
    return [[*outer, last + lane] for lane in range(lanes)]


@dataclass(frozen=True)
class Load(Expr):
    """With several lanes, the sum of a vector."""

    buffer: Var
    indices: tuple[Expr, ...]
    lanes: int = 1
    type: str = "i32"

    def emit(self, out: Printer) -> str:
        at = f"{element(out, self.buffer, self.indices)} : {self.buffer.type}"
        if self.lanes == 1:
            return out.value(f"memref.load {at}")
        vector = f"vector<{self.lanes}x{self.type}>"
        loaded = out.value(f"vector.load {at}, {vector}")
        return out.value(f"vector.reduction <add>, {loaded} : {vector} into {self.type}")

    def evaluate(self, thread: Thread) -> int:
        buffer, lanes = self.buffer.evaluate(thread), each_lane(thread, self.indices, self.lanes)
        return wrap(sum(buffer.load(at, thread.number) for at in lanes), BITS[self.type])


def like(a: Expr, b: Expr | int) -> Expr:
    return Const(b, a.type) if isinstance(b, int) else cast(b, a.type)


def binary(op: str, a: Expr, b: Expr | int) -> Expr:
    return Binary(op, a, like(a, b), a.type)


def test(predicate: str, a: Expr, b: Expr | int) -> Expr:
    return Compare(predicate, a, like(a, b))


def cast(a: Expr, type: str, signed: bool = True) -> Expr:
    return a if a.type == type else Cast(a, type, signed)


# Statements

Body = tuple[Node, ...]


@dataclass(frozen=True)
class Assign(Node):
    target: Var
    value: Expr

    def emit(self, out: Printer) -> None:
        out.names[self.target] = self.value.emit(out)

    def run(self, thread: Thread) -> None:
        thread.values[self.target.name] = self.value.evaluate(thread)


@dataclass(frozen=True)
class Store(Node):
    """With several lanes, stores the value in each."""

    buffer: Var
    indices: tuple[Expr, ...]
    value: Expr
    lanes: int = 1

    def emit(self, out: Printer) -> None:
        value, type = self.value.emit(out), self.value.type
        at = f"{element(out, self.buffer, self.indices)} : {self.buffer.type}"
        if self.lanes == 1:
            return out.line(f"memref.store {value}, {at}")
        vector = f"vector<{self.lanes}x{type}>"
        spread = out.pure(f"vector.broadcast {value} : {type} to {vector}")
        out.line(f"vector.store {spread}, {at}, {vector}")

    def run(self, thread: Thread) -> None:
        buffer, number = self.buffer.evaluate(thread), self.value.evaluate(thread)
        for at in each_lane(thread, self.indices, self.lanes):
            buffer.store(at, number, thread.number)


@dataclass(frozen=True)
class AtomicAdd(Node):
    buffer: Var
    indices: tuple[Expr, ...]
    value: Expr

    def emit(self, out: Printer) -> None:
        operands = f"{self.value.emit(out)}, {element(out, self.buffer, self.indices)}"
        out.value(f"memref.atomic_rmw addi {operands} : (i32, {self.buffer.type}) -> i32")

    def run(self, thread: Thread) -> None:
        buffer, at = self.buffer.evaluate(thread), thread.all(self.indices)
        total = buffer.load(at, thread.number, "atomic") + self.value.evaluate(thread)
        buffer.store(at, total, thread.number, "atomic")


@dataclass(frozen=True)
class Window(Node):
    """A subview along the last dimension, at one index of each other dimension."""

    name: str
    buffer: Var
    indices: tuple[Expr, ...]
    size: Expr
    stride: int = 1

    @property
    def target(self) -> Var:
        space = ", #gpu.address_space<workgroup>" * ("workgroup" in self.buffer.type)
        return Var(self.name, f"memref<?xi32, strided<[{self.stride}], offset: ?>{space}>")

    def emit(self, out: Printer) -> None:
        ones = "1, " * (len(self.indices) - 1)
        out.names[self.target] = out.value(
            f"memref.subview {element(out, self.buffer, self.indices)}"
            f" [{ones}{self.size.emit(out)}] [{ones}{self.stride}]"
            f" : {self.buffer.type} to {self.target.type}"
        )

    def run(self, thread: Thread) -> None:
        buffer, size = self.buffer.evaluate(thread), self.size.evaluate(thread)
        if size <= 0:
            raise Unspecified
        *outer, first = thread.all(self.indices)
        buffer.locate([*outer, first + (size - 1) * self.stride])
        offset = buffer.locate([*outer, first])
        thread.values[self.name] = Buffer(buffer.memory, [size], [self.stride], offset)


@dataclass(frozen=True)
class ByteView(Node):
    """Rows of 4 elements in a buffer of bytes, whose `Buffer` counts words."""

    name: str
    buffer: Var
    shift: Expr
    rows: int
    element: str

    @property
    def target(self) -> Var:
        shape = f"{self.rows}x4x{self.element}"
        return Var(self.name, f"memref<{shape}, #gpu.address_space<workgroup>>")

    def emit(self, out: Printer) -> None:
        source = element(out, self.buffer, [self.shift])
        out.names[self.target] = out.value(
            f"memref.view {source}[] : {self.buffer.type} to {self.target.type}"
        )

    def run(self, thread: Thread) -> None:
        buffer, shift = self.buffer.evaluate(thread), self.shift.evaluate(thread)
        width = BITS[self.element] // 32
        if shift % (4 * width):
            raise OutOfBounds
        first = buffer.locate([shift // 4])
        buffer.locate([first + self.rows * 4 * width - 1])
        view = Buffer(buffer.memory, [self.rows, 4], [4 * width, width], first, width)
        thread.values[self.name] = view


@dataclass(frozen=True)
class Barrier(Node):
    def emit(self, out: Printer) -> None:
        out.line("gpu.barrier")

    def run(self, thread: Thread) -> Iterator["Barrier"]:
        yield self


@dataclass(frozen=True)
class If(Node):
    condition: Expr
    body: Body
    otherwise: Body = ()

    def emit(self, out: Printer) -> None:
        results = out.carried(self.body + self.otherwise)
        header = f"{out.define(results)}scf.if {self.condition.emit(out)} -> ({types(results)})"
        for opening, body in (header, self.body), ("else", self.otherwise):
            if opening == header or body or results:
                with out.region(opening):
                    out.block(body)
                    out.leave("scf.yield", results)
        out.names |= results

    def run(self, thread: Thread) -> Iterator[Barrier]:
        return thread.run(self.body if self.condition.evaluate(thread) else self.otherwise)


@dataclass(frozen=True)
class For(Node):
    """`kind` is "signed", "unsigned" or "affine". The step of an affine loop is a constant."""

    counter: Var
    first: Expr
    end: Expr
    step: Expr
    body: Body
    kind: str = "signed"

    def emit(self, out: Printer) -> None:
        results, arguments = out.carried(self.body), out.carried(self.body)
        counter, dialect = out.fresh(), "affine" if self.kind == "affine" else "scf"
        header = f"{out.define(results)}{dialect}.for{' unsigned' * (self.kind == 'unsigned')}"
        header += f" {counter} = {self.first.emit(out)} to {self.end.emit(out)}"
        header += f" step {self.step.number if self.kind == 'affine' else self.step.emit(out)}"
        if results:
            header += f" iter_args({out.initial(arguments)}) -> ({types(results)})"
        if self.counter.type != "index":
            header += f" : {self.counter.type}"
        with out.region(header, arguments | {self.counter: counter}):
            out.block(self.body)
            out.leave(f"{dialect}.yield", results)
        out.names |= results

    def run(self, thread: Thread) -> Iterator[Barrier]:
        numbers, bits = thread.all([self.first, self.end, self.step]), BITS[self.counter.type]
        unsigned, constant = self.kind == "unsigned", isinstance(self.step, Const)
        first, end, step = [number % (1 << bits) for number in numbers] if unsigned else numbers
        if step <= 0 and (constant or unsigned or thread.on_host):
            raise Unspecified
        if first >= end:
            return
        if step <= 0:
            raise OutOfBounds
        if end + step - 1 > (2**bits - 1 if unsigned else largest(self.counter.type)):
            if thread.on_host:
                raise Unspecified
            thread.may_fail |= not unsigned and (bits < 64 or not constant)
        for number in range(first, end, step):
            thread.iterate()
            thread.values[self.counter.name] = wrap(number, bits)
            yield from thread.run(self.body)


@dataclass(frozen=True)
class While(Node):
    """Runs `before` ahead of each test of the condition."""

    condition: Expr
    body: Body
    before: Body = ()

    def emit(self, out: Printer) -> None:
        tested, received, results = (out.carried(self.before + self.body) for _ in range(3))
        # The two regions take their values in opposite orders, so that positions cannot be mixed.
        received, results = dict(reversed(received.items())), dict(reversed(results.items()))
        header = f"{out.define(results)}scf.while ({out.initial(tested)})"
        with out.region(f"{header} : ({types(tested)}) -> ({types(results)})", tested):
            out.block(self.before)
            out.leave(f"scf.condition({self.condition.emit(out)})", results)
        with out.region("do", received):
            out.line(f"^body({', '.join(f'{n}: {v.type}' for v, n in received.items())}):")
            out.block(self.body)
            out.leave("scf.yield", tested)
        out.names |= results

    def run(self, thread: Thread) -> Iterator[Barrier]:
        yield from thread.run(self.before)
        while self.condition.evaluate(thread):
            thread.iterate()
            yield from thread.run(self.body + self.before)


# Walking and changing trees


def walk(tree: Any) -> Iterator[Node]:
    pending = [tree]
    while pending:
        tree = pending.pop()
        if isinstance(tree, tuple):
            pending += reversed(tree)
        elif isinstance(tree, Node):
            yield tree
            pending += reversed(vars(tree).values())


def sites(tree: Any, put: Callable = lambda new: new) -> Iterator[tuple[Node, Callable]]:
    """Gives each node, with a function that gives the whole tree with that node replaced.

    A statement may be replaced by a tuple of them. What is assigned or indexed is not a site.
    """
    if isinstance(tree, tuple):
        for i, node in enumerate(tree):

            def splice(new: Any, i: int = i) -> Any:
                return put(tree[:i] + (new if isinstance(new, tuple) else (new,)) + tree[i + 1 :])

            yield from sites(node, splice)
    elif isinstance(tree, Node):
        yield tree, put
        for key, child in vars(tree).items():
            if key not in ("target", "counter", "buffer"):
                yield from sites(child, lambda new, key=key: put(replace(tree, **{key: new})))
