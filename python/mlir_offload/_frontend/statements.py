"""Translates statements."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from .._language import Combine
from . import (
    dispatch,
    flow,
    lazy,
    limits,
    operators,
    reductions,
    scalars,
    structs,
    subscripts,
    updates,
)
from .advice import unsupported
from .builder import Refusal
from .closures import Closure, own_names
from .flow import FLAGS, LEAVING, RESULT, RETURNED, SKIPPING, Path, Variables
from .functions import items, length_of
from .ir import Block, Location
from .iteration import Body, Iteration
from .regions import Region
from .scalars import compare, is_constant
from .source import Source
from .target import Target
from .values import (
    Fields,
    OneShot,
    Scalar,
    Unusable,
    Value,
    describe,
    is_array,
    is_number,
)

_MAX_ARMS = 200
_MAX_DEPTH = 20
_EXTREMES: dict[Value, str] = {
    min: "fmin",
    max: "fmax",
    **{ufunc: ufunc.__name__ for ufunc in (np.minimum, np.maximum, np.fmin, np.fmax)},
}


def _constants(arguments: Variables) -> Hashable:
    """What may differ from one level of a recursion to the next."""
    outlines = (len(x) if isinstance(x, tuple | list) else x for x in arguments.values())
    return tuple(x if isinstance(x, int | str) else None for x in outlines)


def _is_computed(value: Value) -> bool:
    parts = flow.children(value) or ()
    return isinstance(value, Scalar) or is_array(value) or any(map(_is_computed, parts))


def _exits(body: Body) -> bool:
    """Whether no path reaches the end of the statements."""
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _exits(last.body) and _exits(last.orelse)
    return isinstance(last, ast.Return | ast.Break | ast.Continue)


def _arms(node: ast.If) -> list[ast.If]:
    """An `if`, and each of its `elif`s."""
    arms = [node]
    while len(rest := arms[-1].orelse) == 1 and isinstance(rest[0], ast.If):
        arms.append(rest[0])
    return arms


class Function(Iteration):
    """Translates one call of one function into the builder's current block."""

    def __init__(
        self,
        target: Target,
        source: Source,
        caller: Location | None = None,
        callers: tuple[tuple[Hashable, Hashable], ...] = (),
    ) -> None:
        super().__init__(target, source, caller)
        self._callers = callers
        """Each function that is being inlined, with the constants among its arguments."""
        self._outputs: set[str] = set()
        self.rebound: dict[str, Location] = {}
        """Where each variable is first assigned."""

    def run(self, arguments: Variables) -> Value:
        """Returns what the function returns. The outermost function may raise `Again`."""
        if self.caller:
            return self._run(arguments)
        plan = self.b.plan
        try:
            result = dispatch.single(self.b, self._run(arguments))
        except Refusal as refusal:
            # What a survey skips may be the cause.
            if plan.has_skipped and not isinstance(refusal, limits.TooLong):
                plan.finish()
            raise
        plan.finish()
        return result

    def call(self, *arguments: Value) -> Value:
        """As `run`, for arguments by position."""
        function = self.source.function
        try:
            bound = inspect.signature(function, follow_wrapped=False).bind(*arguments)
        except TypeError as error:
            raise Refusal(f"{function.__name__}(): {error}") from None
        bound.apply_defaults()
        return self.run(dict(bound.arguments))

    def _run(self, arguments: Variables) -> Value:
        tree = self.nested.tree if self.nested else self.source.tree
        self._active = *self._callers, (self.key, _constants(arguments))
        self._outputs = {name for name, value in arguments.items() if isinstance(value, Region)}
        self.variables = arguments | dict.fromkeys(FLAGS, False)
        late = (name for name in sorted(self.locals) if (self.key, name) in self.b.plan.revised)
        self.variables |= {flow.PRESENT + name: False for name in late}
        if isinstance(tree, ast.Lambda):
            return self.evaluate(tree.body)
        self._body(tree.body)
        result = self.variables.get(RESULT)
        if result is not None and self.variables[RETURNED] is not True:
            result = Unusable(
                "is missing on a path that reaches the function's end; end it with a return"
            )
        if isinstance(result, Unusable):
            raise Refusal(f"the result of '{tree.name}' {result.reason}")
        return result

    def _check_depth(self, name: str, key: Hashable, arguments: Variables) -> None:
        earlier = [constants for each, constants in self._active if each == key]
        if _constants(arguments) in earlier or len(earlier) >= _MAX_DEPTH:
            raise Refusal(
                f"'{name}' calls itself; recursion is not supported unless a constant argument "
                f"ends it within {_MAX_DEPTH} calls, so count the levels, or write a loop"
            )

    def inline_nested(self, function: Closure, arguments: Variables) -> Value:
        self._check_depth(function.name, function.tree, arguments)
        for name, parameter in function.signature.parameters.items():
            is_foreign = function.owner.b is not self.b and arguments[name] is parameter.default
            if is_foreign and _is_computed(parameter.default):
                raise Refusal(
                    f"the default of '{name}' is a value of the host function; "
                    "pass it to the kernel"
                )
        callee = Function(self.target, function.owner.source, self.b.location, self._active)
        callee.nested, callee.key = function, function.tree
        callee.locals = {*arguments, *own_names(function.tree)}
        return callee.run(arguments)

    def inline(self, source: Source, arguments: Variables) -> Value:
        self._check_depth(source.function.__name__, source.code, arguments)
        callee = Function(self.target, source, self.b.location, self._active)
        return limits.call(
            self.b, source.function, list(arguments.values()), lambda: callee.run(arguments)
        )

    def _branch(self, condition: Value, first: Body, second: Body) -> None:
        if is_constant(condition):
            return self._body(first if condition else second)
        taken = self._path(self.variables, lambda: self._body(first), condition.name)
        other = self._path(self.variables, lambda: self._body(second), condition.name)
        self._join(condition, taken, other)

    def _long_chain(self, arms: Sequence[ast.If]) -> None:
        """Numbers the arm that is taken, and searches for it, since MLIR cannot nest so deeply."""
        b, bodies, otherwise = self.b, list[Body](), arms[-1].orelse
        chosen: Value = len(arms)
        for arm in arms:
            tests: list[Value] = []

            def test(arm: ast.If = arm, tests: list[Value] = tests) -> Value:
                tests.append(self.condition(arm.test))
                return tests[0]

            taken = self.lazily(True, compare(b, "eq", chosen, len(arms)), test)
            if tests[0] is True:
                otherwise = arm.body
                break
            if tests[0] is not False:
                chosen = scalars.select(b, taken, len(bodies), chosen)
                bodies.append(arm.body)

        def search(first: int, rest: Sequence[Body]) -> None:
            if not (half := len(rest) // 2):
                return self._body(rest[0])
            is_early = compare(b, "lt", chosen, first + half)
            halves = partial(search, first, rest[:half]), partial(search, first + half, rest[half:])
            self._join(is_early, *(self._path(self.variables, x, is_early.name) for x in halves))

        search(0, [*bodies, otherwise])

    def _body(self, body: Body) -> None:
        for at, node in enumerate(body):
            skipping = self.variables[SKIPPING]
            if skipping is True:
                return
            with self.at(node):
                if skipping is not False:
                    return self._unless_skipping(skipping, body[at:])
                if isinstance(node, ast.If) and len(arms := _arms(node)) > _MAX_ARMS:
                    self._long_chain(arms)
                    continue
                if isinstance(node, ast.If) and _exits(node.body) != _exits(node.orelse):
                    # What follows joins the branch that goes on, and so keeps its condition.
                    first, second = (
                        arm if _exits(arm) else [*arm, *body[at + 1 :]]
                        for arm in (node.body, node.orelse)
                    )
                    return self._branch(self.condition(node.test), first, second)
                self._statement(node)

    def _unless_skipping(self, skipping: Scalar, rest: Body) -> None:
        variables = self.variables | dict.fromkeys(FLAGS, False)
        live = self._path(variables, lambda: self._body(rest), skipping.name)
        known = dict.fromkeys([SKIPPING] if self._loops else FLAGS, True)
        self._join(skipping, Path(Block(), self.variables | known), live)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.AnnAssign(value=None):
                pass
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assign([place], value) if self._combine(place, value):
                pass
            case ast.Assign([ast.Subscript() as place], value):
                if not self._accumulate(place, value):
                    # A call in the target could change what the operation is yet to read.
                    may_wait = not any(isinstance(each, ast.Call) for each in ast.walk(place))
                    self.assign(place, self.evaluate(value, may_wait))
            case ast.Assign(places, value):
                self.b.assigning = places[0].id if isinstance(places[0], ast.Name) else ""
                result = self.target.kept(self.evaluate(value))
                self.b.assigning = ""
                for each in places:
                    self.assign(each, result)
            case ast.AnnAssign(place, _, ast.expr() as value):
                self.assign(place, self.target.kept(self.evaluate(value)))
            case ast.AugAssign(place, op, value):
                self._update(place, type(op), value)
            case ast.If(test, body, orelse):
                self._branch(self.condition(test), body, orelse)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.FunctionDef(name):
                self.variables[name] = self.closure(node)
            case ast.Continue():
                self.variables[SKIPPING] = True
            case ast.Break() | ast.Return():
                self._leave(node)
            case ast.Assert(test, message):
                text = self.evaluate(message) if message else ast.unparse(test)
                if not isinstance(text, str):
                    raise Refusal(
                        "the message of an assert must be a constant string; print the values first"
                    )
                text = text.replace("{}", "{ }")
                scalars.require(self.b, self.condition(test), f"assertion failed: {text}")
            case _:
                raise unsupported(node)

    def _leave(self, node: ast.Break | ast.Return) -> None:
        returns = isinstance(node, ast.Return)
        if "each" in (self._loops if returns else self._loops[-1:]):
            raise Refusal(
                "one iteration of an each loop cannot stop the others; `continue` ends this one"
            )
        if isinstance(node, ast.Return):
            result = node.value and self.target.kept(self.evaluate(node.value))
            self.variables[RESULT] = result if self.caller else self.target.returned(result)
        self.variables |= {SKIPPING: True, LEAVING: True, RETURNED: returns}

    def assign(self, place: ast.expr, value: Value) -> None:
        with self.at(place):
            match place:
                case ast.Name(name):
                    if is_number(value) and name in self._outputs:
                        raise Refusal(
                            f"this replaces the name '{name}', and leaves the output as it was; "
                            f"assign to an element, as in {name}[i] = ..."
                        )
                    self.rebound.setdefault(name, self.b.location)
                    if is_array(value) and not value.label.isidentifier():
                        value = replace(value, label=name)
                    self.variables[name] = value
                    if flow.PRESENT + name in self.variables:
                        self.variables[flow.PRESENT + name] = True
                case ast.Tuple(places) | ast.List(places):
                    value = self._rows(value, len(places)) if is_array(value) else value
                    if isinstance(value, Fields) and not value.rank:
                        value = structs.values(self.target, value)
                    has_items = isinstance(value, tuple | list | OneShot)
                    values = items(value) if has_items else ()
                    if len(values) != len(places) or not has_items:
                        given = f"{len(values)} values" if has_items else describe(value)
                        raise Refusal(f"cannot unpack {given} into {len(places)} variables")
                    for inner, item in zip(places, values, strict=True):
                        self.assign(inner, item)
                case ast.Subscript(owner, index):
                    self._store(self.evaluate(owner), self.index(index), value)
                case ast.Attribute(owner, name):
                    whole = self.evaluate(owner)
                    if not (isinstance(whole, Fields) and whole.has_attributes):
                        raise Refusal(
                            "an attribute cannot be assigned in compiled code; make a new object, "
                            "or assign to the elements of an array, as in self.x[:] = ..."
                        )
                    self._store(whole, name, value)
                case _:
                    raise unsupported(place)

    def _rows(self, array: Value, count: int) -> tuple[Value, ...]:
        t, length = self.target, length_of(self.target, array)
        message = f"cannot unpack '{array.label}', which has size {{}}, into {{}} variables"
        lazy.same_size(t, length, count, message)
        array = lazy.of(t, array) if self.b.in_kernel else subscripts.indexable(t, array)
        return tuple(self.subscript(array, k) for k in range(count))

    def _store(self, array: Value, index: Value, value: Value) -> None:
        array, index = structs.place(self.target, array, index)
        if isinstance(array, Fields):
            return structs.store(self.target, array, index, value)
        if not is_array(array):
            what = "a list or a tuple" if isinstance(array, tuple | list) else "this"
            raise Refusal(
                f"cannot assign to an item of {what}; only arrays can change, "
                "so make one with np.array or np.zeros"
            )
        subscripts.store(self.target, array, index, value)

    def _update(self, place: ast.expr, op: type[ast.operator], operand: ast.expr) -> None:
        t, is_item = self.target, isinstance(place, ast.Subscript)
        if isinstance(place, ast.Subscript):
            array, index = structs.place(t, self.evaluate(place.value), self.index(place.slice))
        else:
            array, index = self.evaluate(place), ...
            if not is_array(array):
                new = self.binary(op, array, self.evaluate(operand), in_place=True)
                return self.assign(place, t.kept(new))
        if (update := subscripts.updater(t, array)) and op in operators.BINARY:
            value = self.operand_for(array, self.evaluate(operand))
            return update(index, operators.BINARY[op][0].__name__, value)
        is_masked = subscripts.is_mask(index)
        old = self.subscript(array, index) if is_item and not is_masked else array
        moment, value = t.writes.now(), self.evaluate(operand)
        if is_masked:  # Python has read the elements before it calls anything in the operand.
            t.writes.check(ast.unparse(place), lazy.of(t, array).sources(), moment)
        if is_masked and not (self.b.in_kernel or subscripts.is_choice(array, index, value)):
            is_masked, old = False, self.subscript(array, index)
        new = reductions.binary(t, op, old, value)
        if is_array(old):
            reductions.check_in_place(old, new)
        if is_masked:
            subscripts.update_masked(t, array, index, new, value)
        elif is_item:
            self._store(array, index, new)
        else:
            t.assign(array, new)

    def _combine(self, place: ast.expr, value: ast.expr) -> bool:
        """Translates `a[k], b[k] = f((a[k], b[k]), x)`, if `f` is the outputs' combiner."""
        targets = place.elts if isinstance(place, ast.Tuple) else [place]
        places = [x for x in targets if isinstance(x, ast.Subscript) and type(x.value) is ast.Name]
        owners = [self.variables.get(ast.unparse(x.value)) for x in places]
        found = [x.partition.strategy for x in owners if isinstance(x, Region)]
        if len(found) < len(targets) or not found or not isinstance(combine := found[0], Combine):
            return False
        if not isinstance(value, ast.Call) or len(value.args) != 2 or value.keywords:
            return False
        old, new = value.args
        if combine.commutative and ast.unparse(new) == ast.unparse(place):
            old, new = new, old
        is_alike = ast.unparse(old) == ast.unparse(place) and all(x == combine for x in found)
        if not is_alike or self.evaluate(value.func) is not combine.function:
            return False
        if len({ast.unparse(x.slice) for x in places}) > 1:
            raise Refusal("these outputs must be given one index, written alike")
        index, given = self.index(places[0].slice), self.evaluate(new)
        values = items(given) if isinstance(place, ast.Tuple) else [given]
        if len(values) != len(places):
            raise Refusal(f"expected {len(places)} values to combine, not {len(values)}")
        self.target.combine(owners, index, values)
        return True

    def _accumulate(self, place: ast.Subscript, value: ast.expr) -> bool:
        """Translates `a[k] = max(a[k], x)` and `a[k] = a[k] + x`, if other threads update `a`."""
        owner, text = place.value, ast.unparse(place)
        array = self.evaluate(owner) if isinstance(owner, ast.Name) else None
        if not (update := subscripts.updater(self.target, array)):
            return False
        name, operands = "", list[ast.expr]()
        match value:
            case ast.BinOp(first, op, second) if type(op) in operators.BINARY:
                name, operands = operators.BINARY[type(op)][0].__name__, [first, second]
            case ast.Call(function, [first, second], []):
                callee, operands = self.evaluate(function), [first, second]
                name = next((name for known, name in _EXTREMES.items() if known is callee), "")
        if name and ast.unparse(operands[1]) == text and name != "subtract":
            operands.reverse()
        is_update = bool(name) and ast.unparse(operands[0]) == text
        rest = ast.walk(operands[1] if is_update else value)
        if any(isinstance(x, ast.Subscript) and ast.unparse(x) == text for x in rest):
            raise Refusal(
                f"another thread may change {text} between this read and the write, so it can "
                f"only be updated: {updates.SPELLINGS}; or use atomic.compare_exchange [no-escape]"
            )
        if is_update:
            operand = self.operand_for(array, self.evaluate(operands[1]))
            update(self.index(place.slice), name, operand)
        return is_update
