"""Builds loops, and carries variables around them."""

from collections.abc import Callable
from dataclasses import replace

from . import flow, mixed
from .builder import Builder
from .flow import Path, Variables
from .ir import Argument, Block
from .values import (
    Array,
    Case,
    Mixed,
    Scalar,
    Unusable,
    Value,
    Vector,
    is_array,
    is_number,
    types_of,
)

PEELED = "peeled"
"""With a loop's location, says that its first iteration is translated on its own."""
FIRST_IN_LOOP = Unusable("is first assigned inside a loop; give it a value before the loop")


def _widened(form: Value) -> Value:
    """A number of one type that has taken a second value will most likely take more."""
    if isinstance(form, Mixed) and not form.name and len(form.cases) > len(types_of(form)) == 1:
        return Scalar("", form.cases[0].type)
    return form


def _anticipate(value: Value, earlier: Value) -> Value:
    """Gives a value the holes that it needed when the loop was last built."""
    if isinstance(earlier, Unusable) or (isinstance(earlier, Scalar | Array) and not earlier.name):
        return flow.unify(value, earlier)
    if isinstance(earlier, Vector):
        return flow.unify(value, earlier)
    now, then = flow.children(value), flow.children(earlier)
    if now is None or then is None or len(now) != len(then):
        return value
    return flow.rebuild(value, list(map(_anticipate, now, then)))


class Loop:
    """Builds a loop's body again until the types of the variables that it carries settle.

    A loop inside another starts from where it last settled. Otherwise the work would double with
    each level.
    """

    def __init__(
        self, b: Builder, before: Variables, assigned: set[str], body: Callable[[Variables], Path]
    ) -> None:
        self._b, self._before, self._location = b, before, b.location
        plan, outer, size = b.plan, b.plan.memory, b.plan.size
        memory = plan.memory = outer.enter(b.location)
        forms = {
            name: mixed.form_of(mixed.cases_of(value))
            for name, value in before.items()
            if name in assigned and is_number(value)
        }
        for name, earlier in memory.forms.items():
            if name in before:
                forms[name] = _widened(_anticipate(forms.get(name, before[name]), earlier))
            elif flow.may_be_absent(name, before):
                forms[name] = earlier
        while True:
            plan.size = size
            memory.visits.clear()
            self._holes = flow.Holes(b, forms)
            self._arguments = [b.fresh() for _ in self._holes.types]
            with b.repeating():
                self._body = body(before | self._holes.fill(self._arguments))
            settled = self._settle(forms)
            if all(name in forms and flow.same(settled[name], forms[name]) for name in settled):
                break
            forms = settled
        memory.forms, plan.memory = forms, outer
        with b.inside(self._body.block):
            b.terminate("scf.yield", self._holes.operands(self._body.variables), self._holes.types)

    def _settle(self, forms: Variables) -> Variables:
        settled = dict(forms)
        for name, value in self._body.variables.items():
            if name not in forms and name in self._before and value is self._before[name]:
                continue
            value = flow.surviving(value, self._body.block)
            if name in forms or name in self._before:
                form = forms[name] if name in forms else self._before[name]
                unified = _widened(flow.unify(form, value))
                is_retyped = is_array(value) and (is_array(form) or is_number(form))
                if isinstance(unified, Unusable) and is_retyped and not self._b.in_kernel:
                    unified = replace(unified, remedy=(PEELED, self._location))
                if unified is not form:
                    settled[name] = unified
            elif flow.may_be_absent(name, self._before):
                settled[name] = flow.loosen(self._b, value)
        return settled

    def _typed(self, names: list[str]) -> list[Argument]:
        return list(map(Argument, names, self._holes.types))

    def _after(self, results: list[str]) -> Variables:
        inner = dict.fromkeys(self._body.variables, FIRST_IN_LOOP)
        return inner | self._before | self._holes.fill(results)

    def as_for(self, counter: Scalar, limits: list[str], runs: Callable[[], Value]) -> Variables:
        """`limits` are the first value, the end and the step. `runs` says if it iterates at all."""
        b, body = self._b, self._body.block
        body.arguments = [Argument(counter.name, counter.type.mlir), *self._typed(self._arguments)]
        operands = limits + self._holes.operands(self._before)
        after = self._after(b.nest("scf.for", operands, self._holes.types, body))
        for name, value in after.items():
            last, first = self._body.variables.get(name), self._before.get(name)
            if not isinstance(value, Mixed) or value is first or first is None:
                continue
            # If every iteration leaves one type, the loop need not carry a tag to tell it.
            if type(last) is Scalar and mixed.is_kept(case := Case(last.type), value.type):
                last = mixed.as_type(b, replace(value, cases=(case,)), last.type)
                after[name] = mixed.choose(b, runs(), last, first, mixed.register_of(value))
        return after

    def as_while(self, test: Callable[[Variables], Scalar]) -> Variables:
        b, types = self._b, self._holes.types
        tested = [b.fresh() for _ in types]
        with b.inside(Block(self._typed(tested))) as head, b.repeating():
            condition = test(self._before | self._holes.fill(tested))
            b.terminate("scf.condition", [condition.name, *tested], types)
        body, initial = self._body.block, self._holes.operands(self._before)
        body.arguments = self._typed(self._arguments)
        return self._after(b.nest("scf.while", initial, types, head, body))
