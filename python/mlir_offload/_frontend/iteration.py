"""Translates `for` and `while`."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from . import (
    arrays,
    flow,
    lazy,
    limits,
    operators,
    ranges,
    scalars,
    subscripts,
)
from .builder import Refusal
from .expressions import Expressions
from .flow import FLAGS, LEAVING, RETURNED, SKIPPING, Path, Variables
from .functions import items, length_of
from .ir import Block, Location
from .loops import PEELED, Loop
from .scalars import compare, convert, index_name, negate
from .source import Source
from .target import Target
from .values import (
    BOOL,
    INT,
    SIZES,
    Each,
    OneShot,
    Range,
    Scalar,
    Unusable,
    Value,
    Walk,
    bounded,
    describe,
    is_array,
)

Body = Sequence[ast.stmt]

_COUNTER, _LEFT = "$counter", "$left"
_CARRIED = Unusable(
    "is assigned in an each loop, whose iterations are separate threads that share no variables; "
    "to combine their values, use a Reduce parameter"
)


def assigned_in(*nodes: ast.AST) -> set[str]:
    return {
        node.id
        for root in nodes
        for node in ast.walk(root)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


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


class Iteration(Expressions):
    def __init__(self, target: Target, source: Source, caller: Location | None) -> None:
        super().__init__(target, source, caller)
        self._loops: list[str] = []
        self._partial: set[str] = set()
        """The variables that one path of a branch has assigned, and the other has not."""

    @abstractmethod
    def _body(self, body: Body) -> None:
        """Translates statements."""

    def _path(self, variables: Variables, build: Callable[[], None], guard: str = "") -> Path:
        outer, self.variables = self.variables, dict(variables)
        with self.b.inside(Block(guard=guard)) as block:
            build()
        path, self.variables = Path(block, self.variables), outer
        return path

    def _join(self, condition: Scalar, first: Path, second: Path) -> None:
        self._partial |= first.variables.keys() ^ second.variables.keys()
        self.variables = flow.branch(self.b, condition, first, second)

    def _iteration(self, kind: str, body: Body) -> None:
        self._loops.append(kind)
        self._body(body)
        self._loops.pop()
        self.variables[SKIPPING] = False

    def _after_loop(self, variables: Variables) -> None:
        left = {_LEFT: variables[LEAVING]}
        self.variables = variables | dict.fromkeys(FLAGS, variables[RETURNED]) | left

    def _unless_left(self, rest: Callable[[], None]) -> None:
        """Translates what follows a loop if no `break` or `return` has ended it."""
        if (left := self.variables[_LEFT]) is False:
            rest()
        elif left is not True:
            going = self._path(self.variables | dict.fromkeys(FLAGS, False), rest, left.name)
            self._join(left, Path(Block(), self.variables), going)

    def _loop(self, node: ast.For | ast.While) -> None:
        if isinstance(node, ast.For):
            self._for(node)
        else:
            runs = partial(self.condition, node.test)
            self._peeled(node, runs, lambda: None, lambda _: self._while(node))
        if node.orelse:
            self._unless_left(lambda: self._body(node.orelse))
        self.variables.pop(_LEFT, None)

    def _peeled(
        self,
        node: ast.For | ast.While,
        runs: Callable[[], Value],
        first: Callable[[], Value],
        loop: Callable[[bool], None],
    ) -> None:
        """If the first iteration gives a variable another type, it comes before the loop."""
        if (PEELED, self.b.location) not in self.b.plan.revised:
            return loop(False)
        message = (
            "this loop must run at least once, since it changes the type of an array or a number"
        )
        scalars.require(self.b, runs(), message)
        self._unroll(node, [first()])
        self._unless_left(lambda: loop(True))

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
        b = self.b

        def loop(is_late: bool) -> None:
            start = operators.add(b, space.start, space.step) if is_late else space.start
            self._counted(node, replace(space, start=start), item)

        runs = partial(compare, b, "lt", space.start, space.stop)
        self._peeled(node, runs, lambda: item(convert(b, space.start, INT)), loop)

    def _counted(self, node: ast.For, space: Range, item: Callable[[Value], Value]) -> None:
        b, assigned = self.b, assigned_in(node)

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

        loop = Loop(b, self.variables, assigned_in(node), lambda v: self._path(v, iterate))
        after = loop.as_while(test)
        endless = isinstance(node.test, ast.Constant) and node.test.value
        if endless and not _leaves(node.body, (ast.Break,)):
            after[RETURNED] = True
        self._after_loop(after)

    def _unroll(self, node: ast.For | ast.While, values: Sequence[Value]) -> None:
        may_skip = _leaves(node.body, (ast.Break, ast.Continue))
        for value in limits.unrolled(self.b, values):

            def iterate(value: Value = value) -> None:
                self.variables |= dict.fromkeys(FLAGS, False)
                if isinstance(node, ast.For):
                    self.assign(node.target, value)
                known, outer, self._partial = set(self.variables), self._partial, set()
                self._iteration("for", node.body)
                if may_skip:
                    # The paths that skipped an assignment go on from here.
                    skipped = (self._partial - known) & self.variables.keys()
                    skipped = {x for x in skipped if not flow.may_be_absent(x, self.variables)}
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
        if node.orelse:
            raise Refusal("an each loop cannot have `else`; write its statements after the loop")
        before = self.variables
        private = assigned_in(node.target if self.target.may_carry_through_each() else node)
        outer = before | {name: _CARRIED for name in private & before.keys()}

        def iterate(index: Value) -> None:
            has_range = any(isinstance(x, Range | range) for x in arrays.as_tuple(space))
            self.assign(node.target, index if has_range else _position(index))
            with self.b.repeating():
                self._iteration("each", node.body)
            # What a thread first assigns here is not that of Python's last iteration.
            for name in assigned_in(node):
                if (flag := flow.PRESENT + name) in outer:
                    self.variables[flag] = outer[flag]
                    if name not in outer:
                        self.variables[name] = _CARRIED

        # A thread may reuse a name from outside the loop, but not change what it holds there.
        self.variables = self.target.each(
            space, outer, lambda index: self._path(outer, lambda: iterate(index))
        )
