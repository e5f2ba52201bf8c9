"""Translates statements."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from types import CodeType

import numpy as np

from .._language import Combine
from . import (
    arrays,
    dispatch,
    flow,
    lazy,
    limits,
    operators,
    ranges,
    reductions,
    scalars,
    structs,
    subscripts,
    updates,
)
from .advice import unsupported
from .builder import Refusal
from .expressions import Expressions
from .flow import FLAGS, LEAVING, RESULT, RETURNED, SKIPPING, Path, Variables
from .functions import items, length_of
from .ir import Block, Location
from .loops import Loop
from .regions import Region
from .scalars import compare, convert, index_name, is_constant, negate
from .source import Source
from .target import Target
from .values import (
    BOOL,
    INT,
    SIZES,
    Each,
    Fields,
    OneShot,
    Range,
    Scalar,
    Unusable,
    Value,
    Walk,
    bounded,
    describe,
    is_array,
    is_number,
)

Body = Sequence[ast.stmt]

_COUNTER = "$counter"
_MAX_ARMS = 200
_EXTREMES: dict[Value, str] = {
    min: "fmin",
    max: "fmax",
    **{ufunc: ufunc.__name__ for ufunc in (np.minimum, np.maximum, np.fmin, np.fmax)},
}
_CARRIED = Unusable(
    "is assigned in an each loop, whose iterations are separate threads that share no variables; "
    "to combine their values, use a Reduce parameter"
)


def _assigned(*nodes: ast.AST) -> set[str]:
    return {
        node.id
        for root in nodes
        for node in ast.walk(root)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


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


def _leaves(body: Body, kinds: tuple[type[ast.stmt], ...]) -> bool:
    """Whether the body of a loop has a `return`, or a `break` of its own, among `kinds`."""
    for node in body:
        if isinstance(node, ast.For | ast.While):
            own = _leaves(node.body, tuple(kind for kind in kinds if kind is ast.Return))
            found = own or _leaves(node.orelse, kinds)
        elif isinstance(node, ast.If):
            found = _leaves([*node.body, *node.orelse], kinds)
        else:
            found = isinstance(node, kinds)
        if found:
            return True
    return False


def _position(index: Value) -> Value:
    """Notes the bounds of what an `each` loop yields."""
    if isinstance(index, Range):
        return Range(_position(index.start), _position(index.stop))
    return tuple(map(_position, index)) if isinstance(index, tuple) else bounded(index, *SIZES)


class Function(Expressions):
    """Translates one call of one function into the builder's current block."""

    def __init__(
        self,
        target: Target,
        source: Source,
        caller: Location | None = None,
        callers: tuple[CodeType, ...] = (),
    ) -> None:
        super().__init__(target, source, caller)
        self._active = (*callers, source.code)
        self._loops: list[str] = []
        self._outputs: set[str] = set()
        self._partial: set[str] = set()
        """The variables that one path of a branch has assigned, and the other has not."""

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
        tree = self.source.tree
        self._outputs = {name for name, value in arguments.items() if isinstance(value, Region)}
        self.variables = arguments | dict.fromkeys(FLAGS, False)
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

    def inline(self, source: Source, arguments: Variables) -> Value:
        if source.code in self._active:
            raise Refusal(f"'{source.function.__name__}' calls itself; recursion is not supported")
        callee = Function(self.target, source, self.b.location, self._active)
        return limits.call(
            self.b, source.function, list(arguments.values()), lambda: callee.run(arguments)
        )

    def _path(self, variables: Variables, build: Callable[[], None], guard: str = "") -> Path:
        outer, self.variables = self.variables, dict(variables)
        with self.b.inside(Block(guard=guard)) as block:
            build()
        path, self.variables = Path(block, self.variables), outer
        return path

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

    def _join(self, condition: Scalar, first: Path, second: Path) -> None:
        self._partial |= first.variables.keys() ^ second.variables.keys()
        self.variables = flow.branch(self.b, condition, first, second)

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
            case ast.For(orelse=[_, *_]) | ast.While(orelse=[_, *_]):
                raise Refusal(
                    "`else` after a loop is not supported in compiled code; "
                    "set a flag before `break`, and test it"
                )
            case ast.For():
                self._for(node)
            case ast.While():
                self._while(node)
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
                    if is_array(value) and not value.label.isidentifier():
                        value = replace(value, label=name)
                    self.variables[name] = value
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
        new = reductions.binary(t, op, old, value := self.evaluate(operand))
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

    def _iteration(self, kind: str, body: Body) -> None:
        self._loops.append(kind)
        self._body(body)
        self._loops.pop()
        self.variables[SKIPPING] = False

    def _after_loop(self, variables: Variables) -> None:
        self.variables = variables | dict.fromkeys(FLAGS, variables[RETURNED])

    def _for(self, node: ast.For) -> None:
        space = self.evaluate(node.iter)
        if isinstance(space, Each):
            return self._each(node, space.take())
        if isinstance(space := space.take() if isinstance(space, OneShot) else space, Walk):
            return self._count(node, Range(0, space.length), space.item)
        if isinstance(space, tuple | list):
            return self._unroll(node, items(space))
        if is_array(space):
            array, length = subscripts.indexable(self.target, space), length_of(self.target, space)
            rest = (...,) * (lazy.rank_of(array) > 1)
            return self._count(node, Range(0, length), lambda k: self.subscript(array, (k, *rest)))
        if isinstance(space, range):
            space = Range(space.start, space.stop, space.step)
        if not isinstance(space, Range):
            raise Refusal(f"cannot loop over {describe(space)}; loop over a range, and index it")
        b, counter = self.b, partial(self.target.counter, space)
        if ranges.is_direct(space):
            return self._count(node, space, partial(counter, is_item=True))
        steps = Range(0, ranges.iterations(b, space))
        self._count(node, steps, lambda k: ranges.item(b, space, counter(k, is_item=False)))

    def _count(self, node: ast.For, space: Range, item: Callable[[Value], Value]) -> None:
        """A loop over a range whose step is a positive constant."""
        b, assigned = self.b, _assigned(node)

        def iterate(counter: Value) -> None:
            self.assign(node.target, item(ranges.inside(space, counter)))
            self._iteration("for", node.body)

        leaves = _leaves(node.body, (ast.Break, ast.Return))
        if (stop := None if leaves else self.target.counted_stop(space)) is not None:
            counter = Scalar(b.fresh(), INT)
            ends = [index_name(b, x) for x in (space.start, stop, space.step)]
            loop = Loop(
                b, self.variables, assigned, lambda v: self._path(v, lambda: iterate(counter))
            )
            runs = partial(compare, b, "lt", space.start, space.stop)
            return self._after_loop(loop.as_for(counter, ends, runs))

        key = f"{_COUNTER}{len(self._loops)}"

        def advance() -> None:
            counter = self.variables[key]
            self.variables |= dict.fromkeys(FLAGS, False)
            iterate(counter)
            self.variables[key] = operators.add(b, counter, space.step)

        def test(variables: Variables) -> Scalar:
            more = compare(b, "lt", variables[key], space.stop)
            stays = negate(b, variables[LEAVING])
            running = self.target.is_running_at(space, variables[key])
            return convert(b, scalars.both(b, more, stays, running), BOOL)

        before = self.variables | {key: convert(b, space.start, INT)}
        after = Loop(b, before, assigned | {key}, lambda v: self._path(v, advance)).as_while(test)
        del after[key]
        self._after_loop(after)

    def _while(self, node: ast.While) -> None:
        b = self.b

        def iterate() -> None:
            self.variables |= dict.fromkeys(FLAGS, False)
            self._iteration("while", node.body)

        def test(variables: Variables) -> Scalar:
            outer, self.variables = self.variables, variables
            more = self.lazily(
                True, negate(b, variables[LEAVING]), lambda: self.condition(node.test)
            )
            self.variables = outer
            return convert(b, scalars.both(b, more, self.target.is_running()), BOOL)

        loop = Loop(b, self.variables, _assigned(node), lambda v: self._path(v, iterate))
        after = loop.as_while(test)
        endless = isinstance(node.test, ast.Constant) and node.test.value
        if endless and not _leaves(node.body, (ast.Break,)):
            after[RETURNED] = True
        self._after_loop(after)

    def _unroll(self, node: ast.For, values: Sequence[Value]) -> None:
        may_skip = _leaves(node.body, (ast.Break, ast.Continue))
        for value in limits.unrolled(self.b, values):

            def iterate(value: Value = value) -> None:
                self.variables |= dict.fromkeys(FLAGS, False)
                self.assign(node.target, value)
                known, outer, self._partial = set(self.variables), self._partial, set()
                self._iteration("for", node.body)
                if may_skip:
                    # The paths that skipped an assignment go on from here.
                    skipped = (self._partial - known - {RESULT}) & self.variables.keys()
                    self.variables |= dict.fromkeys(skipped, flow.UNASSIGNED)
                self._partial |= outer

            leaving = self.variables[LEAVING]
            if leaving is False:
                iterate()
            elif leaving is True:
                break
            else:
                left = Path(Block(), self.variables | {LEAVING: True})
                self._join(leaving, left, self._path(self.variables, iterate, leaving.name))
        self._after_loop(self.variables)

    def _each(self, node: ast.For, space: Value) -> None:
        before = self.variables
        private = _assigned(node.target if self.target.may_carry_through_each() else node)
        outer = before | {name: _CARRIED for name in private & before.keys()}

        def iterate(index: Value) -> None:
            has_range = any(isinstance(x, Range | range) for x in arrays.as_tuple(space))
            self.assign(node.target, index if has_range else _position(index))
            with self.b.repeating():
                self._iteration("each", node.body)

        # A thread may reuse a name from outside the loop, but not change what it holds there.
        self.variables = self.target.each(
            space, outer, lambda index: self._path(outer, lambda: iterate(index))
        )
