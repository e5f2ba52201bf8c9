"""Applies an operation to numbers whose types depend on the path taken.

A *choice* is one case of each operand. The choices for which the operation on the operands'
registers provably gives the right result share that code. Each of the others gets its own.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import mixed, primitives
from .builder import Builder, Refusal
from .ir import Block
from .mixed import are_cases, cases_of, is_faithful, is_kept, rank
from .primitives import fold, is_constant
from .values import (
    FLOAT64,
    INT,
    Case,
    Mixed,
    Scalar,
    ScalarType,
    Value,
    describe,
    is_number,
    type_of,
    types_of,
)

Choice = tuple[Case, ...]
Via = Callable[..., Sequence[ScalarType | None]]
"""For some operands, each type such that converting them to it first would change nothing.

None says that only their values matter, and not their types.
"""


def _nothing(*operands: Value) -> Sequence[ScalarType | None]:
    return ()


def _types(choice: Choice) -> tuple[ScalarType, ...]:
    return tuple(case.type for case in choice)


@dataclass
class _Arm:
    """Some choices, and the code that gives their result."""

    choices: list[Choice]
    block: Block
    result: Value


class _Dispatch:
    def __init__(
        self,
        b: Builder,
        operation: Callable[..., Value],
        operands: Sequence[Value],
        via: Via,
        inexact: bool,
    ) -> None:
        self._inexact = inexact
        self._b, self._operation, self._operands, self._via = b, operation, operands, via
        self._registers = [mixed.register_of(operand) for operand in operands]

    def _try(self, operands: Sequence[Value]) -> Value:
        """What the operation would give, or its refusal. No code is kept."""
        b = self._b
        outer, b.block = b.block, Block()
        try:
            result = self._operation(*operands)
            # An int of more than 64 bits is refused here, and so wraps as if it were not known.
            mixed.convert(b, result, type_of(result))
            return result
        except Refusal as refusal:
            return refusal
        finally:
            b.block = outer

    def _stand_ins(self, choice: Choice, constants: bool) -> list[Value]:
        def stand_in(operand: Value, case: Case) -> Value:
            if not isinstance(operand, Mixed):
                return operand
            return case.constant if case.text and constants else Scalar("%0", case.type)

        return list(map(stand_in, self._operands, choice))

    def _folds_alike(self, given: Sequence[Value], result: Value) -> bool:
        """Whether constants give the same result once they are in their registers."""

        def held(constant: Value, to: ScalarType) -> Value:
            number = fold(to.dtype.type, constant)
            return number.item() if to.weak else number

        try:
            other = self._try(list(map(held, given, map(type_of, self._registers))))
            if not is_number(other) or not is_constant(other):
                return False
            to = type_of(other)
            fits = is_kept(cases_of(result)[0], to) or rank(type_of(result)) <= rank(to) > 1
            return fits and repr(held(result, to)) == repr(other)
        except Refusal:
            return False

    def _shares(self, choice: Choice, given: Sequence[Value], result: Value, main: Value) -> bool:
        if type(main) is not Scalar or isinstance(result, Mixed):
            return False
        if self._inexact and rank(type_of(result)) <= 1 < rank(main.type):
            return False
        if is_constant(*given, result):
            return self._folds_alike(given, result)
        if type_of(result).dtype != main.type.dtype:
            return False
        pairs = zip(choice, self._operands, strict=True)
        held = [(case, operand.type) for case, operand in pairs if isinstance(operand, Mixed)]
        if all(case.type == register and is_kept(case, register) for case, register in held):
            return True
        known = [to and to.dtype.char for to in self._via(*self._registers)]
        return any(
            all(is_faithful(*pair, to) if to else is_kept(*pair) for pair in held)
            for to in self._via(*given)
            if (to and to.dtype.char) in known
        )

    def _shared(self, results: dict[Choice, Value]) -> Value:
        b, choices = self._b, list(results)
        value = mixed.recognised(
            b,
            self._operation(*self._registers),
            [cases_of(result)[0] for result in results.values()],
            lambda at: are_cases(b, self._operands, [choices[at]]),
        )
        for operand in self._operands:
            if isinstance(value, Mixed) and isinstance(operand, Mixed):
                b.plan.derive(value.site, operand.site)
        return value

    def _own(self, choices: list[Choice], constants: bool) -> Value:
        """The result for choices that have the same types."""
        b, given = self._b, []
        for operand, cases in zip(self._operands, zip(*choices, strict=True), strict=True):
            case = cases[0]
            if isinstance(operand, Mixed):
                is_known = case.text and len(set(cases)) == 1
                operand = case.constant if is_known else mixed.as_type(b, operand, case.type)
                operand = operand if constants else primitives.convert(b, operand, case.type)
            given.append(operand)
        return self._operation(*given)

    def run(self) -> Value:
        b, main = self._b, self._try(self._registers)
        shared: dict[Choice, Value] = {}
        groups: dict[tuple[tuple[ScalarType, ...], bool], list[Choice]] = {}
        arms: list[_Arm] = []
        refused: dict[Choice, Refusal] = {}
        for choice in itertools.product(*map(cases_of, self._operands)):
            # A constant that is refused may not be the one, so it is treated as not known.
            for constants in (True, False):
                given = self._stand_ins(choice, constants)
                if not isinstance(result := self._try(given), Refusal):
                    break
            if isinstance(result, Refusal):
                refused[choice] = result
            elif self._shares(choice, given, result, main):
                shared[choice] = result
            elif is_constant(*given, result):
                arms.append(_Arm([choice], Block(), result))
            else:
                groups.setdefault((_types(choice), constants), []).append(choice)
        if shared:
            # Too many constants count as any value of their type, which the register cannot hold.
            cases = (cases_of(result)[0] for result in shared.values())
            lost = mixed.altered(mixed.form_of(cases, main.type))
            for choice in [choice for choice, result in shared.items() if type_of(result) in lost]:
                del shared[choice]
                groups.setdefault((_types(choice), True), []).append(choice)
        if not (shared or groups or arms):
            raise next(iter(refused.values()))
        if not (groups or arms or refused):
            return self._shared(shared)
        for choice, refusal in refused.items():
            taken = are_cases(b, self._operands, [choice])
            primitives.require(b, primitives.negate(b, taken), str(refusal).replace("{}", "{ }"))
        for (_, constants), choices in groups.items():
            with b.inside(Block()) as block:
                arms.append(_Arm(choices, block, self._own(choices, constants)))
            # This is `np.sqrt(0)` meeting float32, which should not slow the usual case.
            block.pure &= not (shared and type_of(arms[-1].result) == FLOAT64 != main.type)
        if shared:
            with b.inside(Block()) as block:
                arms.insert(0, _Arm(list(shared), block, self._shared(shared)))
        return self._join(arms)

    def _join(self, arms: list[_Arm]) -> Value:
        b = self._b
        form = mixed.placed(b, mixed.form_of(c for arm in arms for c in cases_of(arm.result)))
        held = [form.type, *mixed.detail_types(b, form)]
        types = [to.mlir for to in held]
        names: list[str] = []
        for arm in arms:
            primitives.make_conditional(b, arm.block)
            with b.inside(arm.block):
                own = mixed.split(b, form, arm.result)
            is_default = len(arms) == 1 or (arm.block.pure and not names)
            taken = is_default or are_cases(b, self._operands, arm.choices)
            if taken is True or arm.block.pure:
                b.inline(arm.block)
                b.block.pure &= arm.block.pure
                names = own if taken is True else mixed.select_names(b, taken, own, names, types)
                continue
            names = names or [primitives.constant(b, 0, to).name for to in held]
            other = Block()
            for block, results in ((arm.block, own), (other, names)):
                with b.inside(block):
                    b.terminate("scf.yield", results, types)
            names = b.nest("scf.if", (taken.name,), types, arm.block, other)
        return mixed.named(b, form, iter(names))


def apply(
    b: Builder,
    operation: Callable[..., Value],
    *operands: Value,
    via: Via = _nothing,
    inexact: bool = False,
) -> Value:
    """Calls an operation from numbers of one type each to a number, with no other effect.

    If it refuses only some of the types, those are errors at run time. `inexact` says that a
    device may round its floats otherwise than Python, so that they cannot stand for integers.
    """
    varied = [operand for operand in operands if isinstance(operand, Mixed)]
    if not varied:
        return operation(*operands)
    if all(types_of(x) == [x.type] for x in varied) and any(len(x.cases) > 1 for x in varied):
        return operation(*map(mixed.register_of, operands))
    return _Dispatch(b, operation, operands, via, inexact).run()


def restricted(b: Builder, value: Value, kinds: str, message: str) -> Value:
    """Makes it an error for a number to be of a type that is not one of `kinds`, if it may be."""
    if not isinstance(value, Mixed) or len({to.kind in kinds for to in types_of(value)}) == 1:
        return value

    def keep(x: Value) -> Value:
        if type_of(x).kind not in kinds:
            raise Refusal(f"{message} {type_of(x)}")
        return x

    return apply(b, keep, value)


def single(b: Builder, value: Value) -> Value:
    """The same value, in one type that holds every case. If none does, the value must fit."""
    if isinstance(value, tuple):
        return tuple(single(b, item) for item in value)
    if not isinstance(value, Mixed):
        return value
    usual = primitives.promote(*types_of(value))
    widest = INT if rank(value.type) == 1 else primitives.promote(usual, FLOAT64)
    for to in (usual, value.type, widest):
        if rank(to) <= rank(value.type) and all(is_kept(case, to) for case in value.cases):
            return mixed.convert(b, value, to)
    to = value.type if rank(value.type) == 1 else widest
    message = f"this is {describe(value)}, and {to} cannot hold it"

    def fit(x: Value) -> Value:
        result = mixed.convert(b, x, to)
        if not is_kept(cases_of(x)[0], to):
            back = primitives.parts(b, result)[0] if to.kind == "c" else result
            back = back if rank(to) == 1 else primitives.convert(b, back, type_of(x))
            same = primitives.compare(b, "eq", back, x)
            primitives.require(b, same, f"{message}; convert it, as in float(...)")
        return result

    return apply(b, fit, value)
