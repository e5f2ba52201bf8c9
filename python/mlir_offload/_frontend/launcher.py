"""Translates the kernels of one host function, and launches them.

A number that a reduction leaves on the device is *fetched* by host code where it is made, but that
code is left out unless the host uses it. A kernel that is given the number, or one that follows
from it, reads it on the device instead.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from . import arrays
from .builder import Arithmetic, Builder, Refusal
from .ir import Location, Op
from .kernels import Kernel
from .launches import Launch
from .plan import Plan, settle
from .prototype import Prototype
from .signature import KernelOptions, Parameter
from .source import Source
from .values import INT, Array, Scalar, ScalarType, Value, defaulting, type_of

_TYPES = {to.mlir: to for to in (*(ScalarType(np.dtype(code)) for code in "?bhilefdFD"), INT)}


@dataclass(frozen=True)
class Template:
    """A kernel, before the types of its arguments are known."""

    name: str
    location: Location
    parameters: Sequence[Parameter]
    body: Callable[[Kernel, list[Value]], Source | None]
    options: KernelOptions = field(default_factory=KernelOptions)
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    key: Hashable = None
    """Templates with the same key share their translations, unless it is None."""
    is_generated: bool = False
    """Whether it does an operation on arrays for host code, which has checked their shapes."""
    sizes: frozenset[str] = frozenset()
    """The names of arguments that may say how many threads there are, so the host gives them."""


def _operand_type(op: Op, at: int) -> ScalarType:
    if op.name == "arith.select" and at == 0:
        return _TYPES["i1"]
    to = _TYPES[op.types[0]]
    return to.part if op.name == "complex.create" else to


class Launcher:
    def __init__(self, b: Builder) -> None:
        self._b = b
        self._kernels: dict[Hashable, list[Kernel]] = {}
        self._symbols: list[str] = []
        self.fetched: dict[str, Array] = {}
        """For each fetched number, the array of rank 0 that holds it, and that never changes."""

    def is_on_device(self, value: Value) -> bool:
        if type(value) is not Scalar or not self.fetched:
            return False
        return any(name in self.fetched for name in self._b.sources(value.name))

    def _leaves(self, numbers: Sequence[Scalar]) -> dict[str, Value]:
        """The arguments from which a kernel can compute the numbers."""
        definitions, leaves = self._b.definitions, dict[str, Value]()
        for name in (name for number in numbers for name in self._b.sources(number.name)):
            if name in self.fetched:
                leaves[name] = self.fetched[name]
            for at, operand in enumerate(definitions[name].operands if name in definitions else ()):
                if operand not in definitions and operand not in self.fetched:
                    leaves[operand] = Scalar(operand, _operand_type(definitions[name], at))
        return leaves

    def launch(self, template: Template, arguments: Sequence[Value]) -> None:
        b, site = self._b, self._b.location
        # The size of a launch may depend on an integer, so a user's kernel gets that from the host.
        computed = {
            at: x
            for at, x in enumerate(arguments)
            if self.is_on_device(x) and (template.is_generated or x.type.kind in "fc")
            if x.name not in template.sizes
        }
        leaves = self._leaves(list(computed.values()))
        passed = [at for at in range(len(arguments)) if at not in computed]
        given = [*(arguments[at] for at in passed), *leaves.values()]
        parameters = [template.parameters[at] for at in passed]
        parameters += (Parameter(f"operand {k}", template.location) for k in range(len(leaves)))

        def body(kernel: Kernel) -> Source | None:
            values = iter(kernel.prototype.parameters)
            inside = {at: next(values) for at in passed}
            names = {
                name: (arrays.load(kernel.b, x, ()) if isinstance(x, Array) else x).name
                for name, x in zip(leaves, values, strict=True)
            }
            for at, x in computed.items():
                inside[at] = Scalar(b.replay(x.name, kernel.b, names.__getitem__), x.type)
            return template.body(kernel, [inside[at] for at in range(len(arguments))])

        types = tuple(x.type if isinstance(x, Array) else type_of(x) for x in given)
        key = (template.key, types) if template.key and not computed else object()
        widths = [x.width.size if isinstance(x, Array) else 0 for x in given]
        for kernel in (known := self._kernels.setdefault(key, [])):
            if all(kernel.prototype.widths[at] == widths[at] for at in kernel.b.plan.widths):
                break
        else:
            try:
                known.append(kernel := self._translate(template, parameters, types, widths, body))
            except Refusal:
                if template.is_generated or not computed:
                    raise
                # It may depend on a float too, as in each(int(total)).
                b.location, sizes = site, frozenset(x.name for x in computed.values())
                return self.launch(replace(template, sizes=sizes), arguments)
        b.plan.widths.update(*(given[at].width.origins for at in kernel.b.plan.widths))
        b.block.notes.append(kernel)
        Launch(b, kernel, given, template.is_generated).emit()

    def symbol(self, name: str, suffix: str) -> str:
        letters = (c for c in name if c.isascii() and (c.isalnum() or c == "_"))
        stem = "".join(letters).lstrip("0123456789") + suffix
        taken = sum(known.startswith(stem) for known in self._symbols)
        self._symbols.append(f"{stem}{taken + 1 if taken else ''}")
        return self._symbols[-1]

    def _translate(
        self,
        template: Template,
        parameters: Sequence[Parameter],
        types: Sequence[Value],
        widths: Sequence[int],
        body: Callable[[Kernel], Source | None],
    ) -> Kernel:
        host, symbol = self._b, self.symbol(template.name, "_kernel")
        arithmetic = template.arithmetic.inside(host.arithmetic)

        def attempt(plan: Plan) -> Kernel:
            b = Builder(template.location, arithmetic, in_kernel=True, plan=plan)
            b.assumptions = host.assumptions
            try:
                prototype = Prototype(b, symbol, parameters, template.options, types, widths)
                return Kernel(b, prototype, body)
            except Refusal:
                is_here = host.location == template.location
                host.location = b.location if is_here else b.location.under(host.location)
                raise

        with defaulting(arithmetic.is_single):
            kernel = settle(attempt)
        if template.is_generated:
            kernel.demands.clear()
        return kernel
