"""Translates expressions."""

import ast
import inspect
import math
import operator
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from types import FunctionType, MethodType

import numpy as np

from .. import _language, random
from . import (
    advice,
    array_functions,
    bits,
    comprehensions,
    dispatch,
    flow,
    functions,
    iterators,
    joins,
    lazy,
    library,
    limits,
    mixed,
    overloads,
    primitives,
    records,
    reductions,
    scalars,
    shapes,
    structs,
    subscripts,
    tables,
)
from .builder import Refusal
from .closures import Closure, signature_of
from .comprehensions import Comprehension
from .flow import Path, Variables
from .functions import items
from .ir import Block, Location
from .loops import FIRST_IN_LOOP
from .scalars import compare, fold, is_constant, negate, truth
from .signature import Decorated, Parameter
from .source import Source
from .target import Target
from .values import (
    FLOAT,
    INT,
    MAX_UNROLLED,
    Array,
    Bordered,
    Case,
    Fields,
    Formatted,
    Lazy,
    List,
    Method,
    Mixed,
    OneShot,
    Pending,
    Range,
    Record,
    Scalar,
    ScalarType,
    Unusable,
    Value,
    check_sequence,
    checked_dtype,
    defaulted,
    describe,
    is_array,
    is_named_tuple,
    is_number,
    type_of,
    types_of,
)

_MAX_COPIES = 16
"""The most combinations of types for which a launch or a `print` is repeated."""


class Expressions(ABC):
    """Translates the expressions of one call of one function."""

    def __init__(self, target: Target, source: Source, caller: Location | None) -> None:
        self.target, self.b = target, target.b
        self.source, self.caller = source, caller
        self.variables: Variables = {}
        self.locals = source.locals
        self.nested: Closure | None = None
        self.key: Hashable = source.code
        """Stands for the function, which may be `nested` in that of the source."""
        self._hidden: list[Variables] = []
        """The variables outside each comprehension that is being translated."""

    @abstractmethod
    def inline_nested(self, function: Closure, arguments: Variables) -> Value:
        """Translates a call of a function that compiled code has defined."""

    @abstractmethod
    def inline(self, source: Source, arguments: Variables) -> Value:
        """Translates a call of a helper function."""

    @abstractmethod
    def assign(self, place: ast.expr, value: Value) -> None:
        """Translates an assignment."""

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        """An exception leaves the location as it is, at the innermost node."""
        outer, file = self.b.location, self.source.location.file
        if file not in (library.__file__, random.__file__):  # Their errors are the user's.
            self.b.location = Location(file, node.lineno, node.col_offset + 1, self.caller)
        limits.spend(self.b, 1)
        yield
        self.b.location = outer

    def evaluate(self, node: ast.expr, may_wait: bool = False) -> Value:
        """With `may_wait`, the result may be `Pending`."""
        with self.at(node):
            check_sequence(value := self._evaluate(node))
            if type(value) is np.ndarray and value.dtype.kind in "biufc":
                return tables.of(self.target, value, ast.unparse(node))
            if isinstance(value, Lazy) and value.label == lazy.UNNAMED:
                text = ast.unparse(node)
                value = replace(value, label=text) if len(text) < 40 and "{" not in text else value
            return value.run(None) if isinstance(value, Pending) and not may_wait else value

    @contextmanager
    def binding(self, place: ast.expr, value: Value) -> Iterator[None]:
        """Gives the variables of a comprehension their values."""
        self._hidden.append(self.variables)
        self.variables = dict(self.variables)
        self.assign(place, value)
        yield
        self.variables = self._hidden.pop()

    def closure(self, node: ast.FunctionDef | ast.Lambda) -> Closure:
        if self._hidden:
            raise Refusal("a comprehension cannot have a lambda; define the function before it")
        return Closure(node, self, signature_of(node, lambda x: self.target.kept(self.evaluate(x))))

    def _evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self._read(name)
            case ast.Tuple(elements):
                return limits.measured(self.b, tuple(self._keep_all(elements)))
            case ast.List(elements):
                return limits.measured(self.b, List(self._keep_all(elements)))
            case ast.ListComp():
                return limits.measured(self.b, List(Comprehension(self, node).unrolled()))
            case ast.Slice(lower, upper, step):
                return slice(*(part and self.evaluate(part) for part in (lower, upper, step)))
            case ast.BinOp(left, op, right):
                return self.binary(type(op), self.evaluate(left), self.evaluate(right))
            case ast.UnaryOp(ast.Not(), operand):
                return negate(self.b, self.condition(operand))
            case ast.UnaryOp(op, operand):
                if method := overloads.unary(self.b, type(op), x := self.evaluate(operand)):
                    return self._call(method.__name__, method, [], {})
                return array_functions.unary(self.target, type(op), x)
            case ast.BoolOp(op, operands):
                return self._short_circuit(isinstance(op, ast.And), operands, self.evaluate)
            case ast.Compare(left, ops, operands):
                return self._chain(self.evaluate(left), ops, operands)
            case ast.IfExp(test, body, orelse):
                return self.choose(
                    self.condition(test), lambda: self.evaluate(body), lambda: self.evaluate(orelse)
                )
            case ast.Attribute(owner, name):
                return self._attribute(self.evaluate(owner), name)
            case ast.Subscript(owner, index):
                return self.subscript(self.evaluate(owner), self.index(index))
            case ast.Lambda():
                return self.closure(node)
            case ast.JoinedStr(parts):
                return Formatted(tuple(map(self._formatted, parts)))
            case ast.Call(function, args, keywords):
                return self._evaluate_call(function, args, keywords)
        raise advice.unsupported(node)

    def binary(self, op: type[ast.operator], x: Value, y: Value, in_place: bool = False) -> Value:
        if found := overloads.binary(self.b, op, x, y, in_place):
            return self._call(found[0].__name__, found[0], [found[1]], {})
        if (joined := overloads.of_sequences(self.b, op, x, y, in_place)) is not None:
            return joined
        return reductions.binary(self.target, op, x, y)

    def _formatted(self, node: ast.expr) -> str | tuple[Value, str]:
        if not isinstance(node, ast.FormattedValue):
            return str(self.evaluate(node))
        spec = node.format_spec.values if isinstance(node.format_spec, ast.JoinedStr) else []
        if node.conversion == ord("a") or not all(isinstance(x, ast.Constant) for x in spec):
            raise Refusal("a format must be written out, as in {x:.3f}")
        value = dispatch.single(self.b, self.evaluate(node.value))
        return value, "".join(map(self.evaluate, spec))

    def _evaluate_call(
        self, function: ast.expr, args: Sequence[ast.expr], keywords: Sequence[ast.keyword]
    ) -> Value:
        callee = self.evaluate(function)
        if args and isinstance(args[0], ast.GeneratorExp):
            given = [Comprehension(self, args[0]), *self._evaluate_all(args[1:])]
        else:
            given = self._evaluate_all(args)
        if any(keyword.arg is None for keyword in keywords):
            raise Refusal("`**` in a call is not supported in compiled code; name each argument")
        named = {str(each.arg): self.evaluate(each.value) for each in keywords}
        if given and comprehensions.is_fold(callee):
            is_alone = len(given) == 1 or callee is sum
            if is_alone and (is_array(given[0]) or isinstance(given[0], Range)):
                given[0] = Comprehension(self, comprehensions.over(args[0]), given[0])
            if isinstance(given[0], Comprehension):
                return given[0].call(callee, *given[1:], **named)
        if given and isinstance(given[0], Comprehension):
            given[0] = OneShot(self.b, "generator", tuple(given[0].unrolled()))
        return self._call(ast.unparse(function), callee, given, named)

    def _keep_all(self, nodes: Sequence[ast.expr]) -> list[Value]:
        return [self.target.kept(value) for node in nodes for value in self._evaluate_all([node])]

    def _evaluate_all(self, nodes: Sequence[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            starred = isinstance(node, ast.Starred) and node.value
            more = items(self.evaluate(starred)) if starred else [self.evaluate(node)]
            limits.spend(self.b, len(more) if starred else 0)
            values += more
        return values

    def index(self, node: ast.expr) -> Value:
        if isinstance(index := self.evaluate(node), List | list):
            if self.b.in_kernel:
                raise Refusal("a list cannot be an index here; for one element, write x[i, j]")
            return (index,)
        return index

    def _read(self, name: str) -> Value:
        scope, variables = self, self.variables
        while name not in scope.locals and name not in variables:
            if not scope.nested:
                return scope.source.lookup(name, self.b.assumptions)
            scope = scope.nested.owner
            variables = (*scope._hidden, scope.variables)[0]
        if scope.b is not self.b:
            raise Refusal(f"'{name}' is a variable of the host function; pass it to the kernel")
        value = variables.get(name, Unusable("is read before it is assigned"))
        if isinstance(value, Unusable):
            remedy = (scope.key, name) if value is FIRST_IN_LOOP else value.remedy
            if remedy and remedy not in self.b.plan.revised:
                self.b.plan.revise({remedy: True})
            raise Refusal(f"'{name}' {value.reason}")
        message = f"'{name}' is read before it is assigned; give it a value before the loop"
        scalars.require(self.b, variables.get(flow.PRESENT + name, True), message)
        return value

    def condition(self, node: ast.expr) -> Value:
        """The truth of an expression, as a Python bool."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                is_and = isinstance(node.op, ast.And)
                return self._short_circuit(is_and, node.values, self.condition)
            value = self.target.kept(self._evaluate(node))
            if is_array(value) and not lazy.rank_of(value):
                value = lazy.only_element(self.target, value, "a condition")
            return truth(self.b, value)

    def choose(
        self, condition: Value, first: Callable[[], Value], second: Callable[[], Value]
    ) -> Value:
        """Evaluates only the operand that `condition` picks."""
        if is_constant(condition):
            return first() if condition else second()
        paths = []
        for operand in (first, second):
            with self.b.inside(Block(guard=condition.name)) as block:
                paths.append(Path(block, {"value": self.target.kept(operand())}))
        value = flow.branch(self.b, condition, *paths)["value"]
        if isinstance(value, Unusable):
            raise Refusal(f"the result {value.reason}")
        return value

    def lazily(self, is_and: bool, first: Value, rest: Callable[[], Value]) -> Value:
        """`first and rest()`, or `first or rest()`."""
        b, decides = self.b, truth(self.b, first)
        if is_constant(decides):
            return rest() if decides == is_and else first
        order = 1 if is_and else -1
        if not _is_bool(first):
            return self.choose(decides, *(rest, lambda: first)[::order])
        with b.inside(Block(guard=decides.name)) as block:
            second = rest()
        primitives.make_conditional(b, block)
        types = types_of(second) if _is_bool(second) else []
        if block.pure and types:
            b.inline(block)
        else:
            # Where `first` is the result, its value is known.
            known = not is_and if first.type.weak else first.type.dtype.type(not is_and)
            skipped = first if isinstance(first, Mixed) else known
            paths = Path(block, {"value": second}), Path(Block(), {"value": skipped})
            second = flow.branch(b, decides, *paths[::order])["value"]
            if isinstance(second, Unusable):
                raise Refusal(f"the result {second.reason}")
            if not types:
                return second
        # The analyses learn from `andi` and `ori`, and not from a choice.
        to = scalars.promote(first.type, type_of(second))
        register = scalars.emit(b, "arith.andi" if is_and else "arith.ori", to, first, second)
        x, y = (second, first)[::order]
        return mixed.choose(b, decides, x, y, register)

    def _short_circuit(
        self, is_and: bool, operands: Sequence[ast.expr], evaluate: Callable[[ast.expr], Value]
    ) -> Value:
        result = evaluate(operands[0])
        for operand in operands[1:]:
            result = self.lazily(is_and, result, partial(evaluate, operand))
        return result

    def _chain(self, left: Value, ops: Sequence[ast.cmpop], operands: Sequence[ast.expr]) -> Value:
        right = self.evaluate(operands[0])
        result = self._compare(ops[0], left, right)
        if len(ops) == 1:
            return result
        return self.lazily(True, result, lambda: self._chain(right, ops[1:], operands[1:]))

    def _compare(self, op: ast.cmpop, x: Value, y: Value) -> Value:
        b = self.b
        if isinstance(op, ast.Is | ast.IsNot):
            if x is not None and y is not None:
                raise Refusal("`is` can only compare with None; use ==")
            return (x is y) == isinstance(op, ast.Is)
        if isinstance(op, ast.In | ast.NotIn):
            limits.spend(b, len(y := items(y)))
            tests = (truth(b, self._compare(ast.Eq(), x, item)) for item in y)
            found = reduce(partial(scalars.either, b), tests, False)
            return found if isinstance(op, ast.In) else negate(b, found)
        predicate = scalars.predicate_of(op)
        if is_array(x) or is_array(y):
            return array_functions.compare(self.target, predicate, x, y)
        if predicate not in ("eq", "ne") or is_number(x) or is_number(y):
            return compare(b, predicate, x, y)
        if isinstance(x, tuple | list) and isinstance(y, tuple | list):
            check_sequence(x)
            check_sequence(y)
            limits.spend(b, len(x))
            alike = isinstance(x, List | list) == isinstance(y, List | list) and len(x) == len(y)
            tests = (truth(b, self._compare(ast.Eq(), p, q)) for p, q in zip(x, y, strict=False))
            equal = scalars.both(b, alike, *tests)
            return equal if predicate == "eq" else negate(b, equal)
        if any(isinstance(each, Bordered | Range | Record) for each in (x, y)):
            raise Refusal(f"cannot compare {describe(x)} with {describe(y)}; compare their parts")
        return truth(b, fold(getattr(operator, predicate), x, y))

    def _attribute(self, owner: Value, name: str) -> Value:
        b = self.b
        if isinstance(owner, tables.Table) and name in tables.PROPERTIES:
            return b.assumptions.read(owner.data, name)
        if is_array(owner) and name in shapes.METHODS:
            return Method(owner, name)
        if is_array(owner):
            return array_functions.attribute(self.target, owner, name)
        if isinstance(owner, Fields):
            return structs.attribute(self.target, owner, name)
        if isinstance(owner, Record) or is_named_tuple(owner):
            return records.attribute(b, owner, name, lambda bound: self._call(name, bound, [], {}))
        if isinstance(owner, Bordered):
            if name in ("shape", "size", "ndim", "dtype"):
                return array_functions.attribute(self.target, owner.array, name)
        elif isinstance(owner, np.ufunc) and name in ("accumulate", "reduce", "at"):
            return Method(owner, name)
        elif isinstance(owner, Scalar):
            match name:
                case "real" | "imag":
                    return functions.part(b, name, owner)
                case "dtype":
                    return functions.dtype_of(owner)
                case "conjugate" | "astype" | "view" | "bit_count":
                    return Method(owner, name)
        elif isinstance(owner, Range):
            if name in ("start", "stop", "step"):
                return getattr(owner, name)
        elif is_number(owner) and name in ("conjugate", "astype", "view", "bit_count"):
            return Method(scalars.convert(b, owner, type_of(owner)), name)
        elif type(owner) is not dict and hasattr(owner, name):
            return records.method(b, owner, name) or b.assumptions.read(owner, name)
        raise Refusal(f"{describe(owner)} has no attribute '{name}' in compiled code")

    def subscript(self, owner: Value, index: Value) -> Value:
        b = self.b
        if isinstance(owner, Bordered):
            return self.target.load(owner, index)
        if is_array(owner):
            return subscripts.load(self.target, owner, index)
        if isinstance(owner, Fields):
            return structs.load(self.target, owner, index)
        if not isinstance(owner, tuple | list):
            raise Refusal(f"cannot index {describe(owner)}; use a tuple or an array")
        if isinstance(index, slice) or is_constant(index):
            found = fold(operator.getitem, tuple(owner), index)
            is_list = isinstance(index, slice) and isinstance(owner, List | list)
            return List(found) if is_list else found
        limits.spend(b, len(owner))
        index = scalars.to_index(b, index, checked=False)
        inside = scalars.both(b, compare(b, "ge", index, 0), compare(b, "lt", index, len(owner)))
        message = f"index {{}} is out of bounds for a tuple of {len(owner)} [in-bounds]"
        scalars.require(b, inside, message, index)
        return self._item(owner, index)

    def _item(self, owner: Sequence[Value], index: Value) -> Value:
        """The index has been checked."""
        b, result = self.b, fold(operator.getitem, owner, 0)
        if (data := tables.from_tuple(owner)) is not None:
            return scalars.convert(b, tables.element(b, data, [index], "a tuple"), type_of(result))
        is_alike = all(type(row) is type(result) in (tuple, list, List) for row in owner)
        if len(owner) > MAX_UNROLLED and is_alike and len(set(map(len, owner))) == 1:
            columns = [self._item(column, index) for column in zip(*owner, strict=True)]
            return records.like(type(result), columns)
        for at in range(1, len(owner)):
            result = self.choose(
                compare(b, "eq", index, at), *(partial(lambda x: x, x) for x in (owner[at], result))
            )
        return result

    def _method(self, method: Method) -> Callable[..., Value]:
        b, receiver = self.b, method.receiver
        if method.name in shapes.METHODS:
            return partial(shapes.METHODS[method.name], self.target, receiver)
        if method.name == "at":
            return partial(subscripts.update_at, self.target, receiver)
        if not is_number(receiver):
            return array_functions.method(self.target, receiver, method.name)
        methods: dict[str, Callable[..., Value]] = {
            "conjugate": lambda: functions.part(b, "conjugate", receiver),
            "astype": lambda dtype: scalars.convert(b, receiver, ScalarType(checked_dtype(dtype))),
            "view": partial(bits.view, b, receiver),
            "bit_count": lambda: scalars.convert(b, bits.count(b, receiver), INT),
        }
        return methods[method.name]

    def _fit(self, parameter: Parameter, value: Value) -> Value:
        return dispatch.apply(self.b, partial(parameter.fit, self.b), self.target.in_memory(value))

    def _for_each_type(self, values: list[Value], act: Callable[[list[Value]], object]) -> None:
        """Does something whose code depends on the types of some numbers, for those they have."""
        b = self.b
        at = next((at for at, value in enumerate(values) if isinstance(value, Mixed)), None)
        if at is None:
            act(values)
            return

        def arm(types: list[ScalarType]) -> None:
            if len(types) == 1:
                value = mixed.as_type(b, values[at], types[0])
                self._for_each_type([*values[:at], value, *values[at + 1 :]], act)
            else:
                taken = mixed.is_case(b, values[at], Case(types[0]))
                self.choose(taken, lambda: arm(types[:1]), lambda: arm(types[1:]))

        arm(types_of(values[at]))

    def _call_decorated(self, function: Decorated, args: list[Value], keywords: Variables) -> Value:
        definition = function._definition.current(self.b)
        pairs = list(zip(definition.parameters, definition.bind(args, keywords), strict=True))
        if not definition.kernel:
            return self.inline(definition.source, {p.name: self._fit(p, a) for p, a in pairs})
        arguments = [self._fit(p, a) if p.type and isinstance(a, Mixed) else a for p, a in pairs]
        if _copies(arguments) > _MAX_COPIES:
            raise Refusal(
                f"the arguments may have more than {_MAX_COPIES} combinations of types; "
                "annotate the kernel's parameters, as in `scale: float`"
            )
        self._for_each_type(arguments, partial(self.target.launch, definition))
        return None

    def operand_for(self, array: Value, value: Value) -> Value:
        """What is combined into an element. An integer array takes `2**k` only if it is an int."""
        if not isinstance(array, Array) or array.type.element.kind not in "iu":
            return value
        message = f"'{array.label}' has dtype {array.type.element}, so it cannot accumulate"
        return dispatch.restricted(self.b, value, "biu", message)

    def _call_intrinsic(
        self, function: Value, translation: Callable[..., Value], *args: Value, **keywords: Value
    ) -> Value:
        b = self.b
        if function is print:
            values = list(args if _copies(args) <= _MAX_COPIES else dispatch.single(b, args))
            return self._for_each_type(values, lambda given: translation(*given, **keywords))
        bound = inspect.signature(translation).bind(*args, **keywords)
        if isinstance(value := bound.arguments.get("value"), Mixed):
            if function is _language.shuffle:
                bound.arguments["value"] = dispatch.single(b, value)
            elif function is not _language.padded:
                bound.arguments["value"] = self.operand_for(bound.arguments.get("array"), value)
        return translation(*bound.args, **bound.kwargs)

    def _call(self, name: str, function: Value, args: list[Value], keywords: Variables) -> Value:
        if isinstance(function, MethodType):
            function, args = function.__func__, [function.__self__, *args]
        if isinstance(function, Decorated):
            return self._call_decorated(function, args, keywords)
        if isinstance(function, Closure):
            try:
                bound = function.signature.bind(*args, **keywords)
            except TypeError as error:
                raise Refusal(f"{name}(): {error}") from None
            bound.apply_defaults()
            given = {name: self.target.kept(value) for name, value in bound.arguments.items()}
            return self.inline_nested(function, given)
        if records.is_class(function):
            keywords = {name: self.target.kept(value) for name, value in keywords.items()}
            args = list(map(self.target.kept, args))
            return records.construct(function, _bind(name, function, args, keywords))
        known = library.REPLACEMENTS | (library.IN_KERNELS if self.b.in_kernel else {})
        function = next((x for y, x in known.items() if y is function), function)
        if isinstance(function, Method):
            translation = self._method(function)
        elif found := self.target.intrinsic(function):
            _bind(name, found, args, keywords)
            return self._call_intrinsic(function, found, *args, **keywords)
        elif found := (
            array_functions.find(function, [*args, *keywords.values()])
            or shapes.find(function)
            or joins.find(function)
            or iterators.find(function)
            or functions.find(function)
        ):
            translation = partial(found, self.target)
        elif getattr(function, "__module__", None) == _language.__name__:
            raise Refusal(
                f"{name}() can only be called in a kernel; move this code to a @kernel function"
            )
        elif any(function is known for known in array_functions.HOST_FUNCTIONS):
            translation = array_functions.on_host(self.target, function)
        elif isinstance(function, FunctionType) and not _is_library(function):
            self.b.assumptions.read_function(function)
            bound = _bind(name, function, args, keywords)
            if function in (random.uniform, random.normal):
                bound.arguments.setdefault("dtype", defaulted(FLOAT).dtype)
            bound.apply_defaults()
            sources, key = self.b.plan.sources, (function, self.source)
            if key not in sources:
                sources[key] = Source(function, self.source)
            arguments = {name: self.target.kept(value) for name, value in bound.arguments.items()}
            return self.inline(sources[key], arguments)
        else:
            raise Refusal(f"{name}() cannot be called in compiled code{advice.for_call(function)}")
        _bind(name, translation, args, keywords)
        return translation(*args, **keywords)


def _is_bool(value: Value) -> bool:
    return is_number(value) and all(to.kind == "b" for to in types_of(value))


def _copies(values: Sequence[Value]) -> int:
    return math.prod(len(types_of(value)) for value in values if isinstance(value, Mixed))


def _is_library(function: FunctionType) -> bool:
    """An error inside one of these would mean little to the user."""
    package = (function.__module__ or "").partition(".")[0]
    file = function.__code__.co_filename
    is_standard = package in sys.stdlib_module_names and file.startswith((sys.base_prefix, "<"))
    return package == "numpy" or is_standard


def _bind(
    name: str, function: Callable[..., Value], args: list[Value], keywords: Variables
) -> inspect.BoundArguments:
    try:
        return inspect.signature(function, follow_wrapped=False).bind(*args, **keywords)
    except TypeError as error:
        raise Refusal(f"{name}(): {error}") from None
