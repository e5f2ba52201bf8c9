"""The `Reduce` and `Combine` outputs of one kernel."""

import math
from collections.abc import Sequence

import numpy as np

from .._language import Combine
from . import arrays, combiners, scalars, updates
from .builder import Builder, Refusal
from .ir import Op
from .prototype import Prototype
from .regions import Region
from .scalars import is_constant
from .values import INT, Array, Scalar, Value

_MAX_GUESS = 64


class Accumulators:
    def __init__(self, b: Builder, prototype: Prototype) -> None:
        self._b, self._prototype = b, prototype
        self._groups: dict[tuple[Region, ...], Op] = {}
        self._kinds: dict[Region, str] = {}

    @property
    def functions(self) -> list[Op]:
        return list(self._groups.values())

    def reach(self, regions: Sequence[Region], index: Value) -> None:
        """Revises the guess at the shapes, unless it has the element at an index."""
        if not (guessed := [region for region in regions if region.is_guessed]):
            return
        at, old = arrays.as_tuple(index), guessed[0].type.shape
        arrays.check_rank(guessed[0].label, len(old), len(at))
        shape = None
        if len(guessed) == len(regions) and all(type(k) is int and k >= 0 for k in at):
            shape = tuple(max(k + 1, size or 1) for k, size in zip(at, old, strict=True))
            shape = shape if math.prod(shape) <= _MAX_GUESS else None
        if any(region.type.shape != shape for region in guessed):
            self._b.plan.revise({region.name: shape for region in guessed})

    def use(self, region: Region, kind: str) -> Combine | None:
        """Notes how a `Reduce` output is updated. Returns the combiner, if it needs one."""
        if self._kinds.setdefault(region, kind) != kind:
            raise Refusal(
                f"every update of the reduction '{region.label}' must use one operation; "
                "use an array for each operation, or Atomic"
            )
        if (to := region.type.element).kind == "c":
            return combiners.of_ufunc(getattr(np, kind), to)
        region.partition.combiner = f"offload.reduce<{kind}>"
        return None

    def _function(self, regions: Sequence[Region], combine: Combine) -> tuple[list[int], str]:
        """The order in which the function takes the regions' values, and its name."""
        group, position = tuple(regions), self._prototype.regions.index
        order = sorted(range(len(group)), key=lambda k: position(group[k]))
        if group not in self._groups:
            if len(set(group)) < len(group) or any(x.partition.combiner for x in group):
                raise Refusal("every update of these outputs must name each once, in one order")
            symbol = f"{self._prototype.symbol}_combiner{len(self._groups)}"
            types = [region.type.element for region in group]
            identities = combiners.identities(combine, len(group))
            self._groups[group] = combiners.define(self._b, combine, symbol, types, order)
            for region, identity, to in zip(group, identities, types, strict=True):
                region.partition.combiner = combiners.attribute(combine, symbol, identity, to)
        return order, self._groups[group].attribute[0]

    def combine(
        self,
        regions: Sequence[Region],
        combine: Combine,
        parts: Sequence[Array],
        at: Sequence[Value],
        values: Sequence[Value],
    ) -> None:
        """Calls the function on a thread's accumulators, which are `parts`, and on the values."""
        b, (order, symbol) = self._b, self._function(regions, combine)
        new = [scalars.narrow(b, values[k], parts[k].type.element) for k in order]
        key = [scalars.convert(b, k, INT) if is_constant(k) else k for k in at]
        operands = [*(arrays.load(b, parts[k], key) for k in order), *new]
        results = [Scalar(b.fresh(), x.type) for x in new]
        names, types = [x.name for x in operands], [x.type.mlir for x in operands]
        b.effect("func.call", names, types, symbol, results=[x.name for x in results])
        for k, result in zip(order, results, strict=True):
            arrays.store(b, parts[k], key, result)

    def finish(self) -> None:
        """An output that nothing updates may as well be a sum."""
        for region in self._prototype.regions:
            is_idle = region.partition.is_reduction and not region.partition.combiner
            kind = updates.kind_of("add", region.type.element)
            if is_idle and (combine := self.use(region, kind)):
                self._function([region], combine)
