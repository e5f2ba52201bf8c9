"""A kernel's parameters and block, and the op that declares them."""

from collections.abc import Sequence
from dataclasses import replace

from .. import _language as language
from .._language import Combine
from .builder import Builder, Mismatch, Refusal
from .ir import Argument, KernelAttributes, Op, prune
from .regions import Partition, Region
from .signature import LINEAR, REDUCE, KernelOptions, Parameter
from .values import INT, INT32, INT64, Array, ArrayType, Scalar, ScalarType, Value, Width


class Prototype:
    def __init__(
        self,
        b: Builder,
        symbol: str,
        declared: Sequence[Parameter],
        options: KernelOptions,
        types: Sequence[ArrayType | ScalarType],
        widths: Sequence[int],
    ) -> None:
        self._b, self._declared, self._unsafe = b, declared, options.unsafe
        self._names, location = [parameter.name for parameter in declared], b.location
        self.symbol, self.block, self.widths = symbol, options.block, widths
        self.sizes: dict[str, tuple[int, int]] = {}
        """For the name of a parameter's size, the parameter's position and the dimension."""
        self.takes_any_size = options.takes_any_size
        self.unwritten: set[str] = set()
        """The fields of outputs that are taken as inputs, until the kernel writes them."""
        self.parameters = [self._declare(position, to) for position, to in enumerate(types)]
        self.arguments = dict(zip(self._names, self.parameters, strict=True))
        self.regions = [each for each in self.parameters if isinstance(each, Region)]
        self.omitted: set[str] = set()
        """The parameters that the finished kernel does not take."""
        b.location = location
        self._check_strategies()

    def _declare(self, position: int, to: ArrayType | ScalarType) -> Value:
        b, parameter = self._b, self._declared[position]
        b.location, name = parameter.location, b.parameter(parameter.name, position)
        if isinstance(to, ScalarType):
            return Scalar(name, to)
        is_reduction = parameter.strategy == REDUCE or isinstance(parameter.strategy, Combine)
        # Each thread can have a copy of the few elements that constant indices reach.
        guess = is_reduction and None in to.shape and b.plan.revised.get(name, (1,) * to.rank)
        if guess:
            to = replace(to, shape=guess, strides=to.known_strides)
        elif width := b.plan.revised.get(("width", position)):
            to = replace(to, shape=(*to.shape[:-1], width))
        sizes = list[Value](to.shape)
        for dim in range(to.rank):
            if sizes[dim] is None:
                sizes[dim] = Scalar(b.fresh(), INT)
                self.sizes[sizes[dim].name] = position, dim
                if dim == to.rank - 1:
                    b.widths[sizes[dim].name] = Width(self.widths[position], frozenset([position]))
        is_field = parameter.is_part and parameter.role == "output" and parameter.strategy == LINEAR
        if is_field and ("written", name) not in b.plan.revised:
            self.unwritten.add(name)
        if parameter.role != "output" or name in self.unwritten:
            return Array(name, to, parameter.name, False, tuple(sizes))
        return Region(
            name,
            to,
            parameter.name,
            sizes=tuple(sizes),
            roots=frozenset([name]),
            is_guessed=bool(guess),
            alias=f"!{self.symbol}_{position}",
            partition=Partition(b, parameter, to, self._names, b.plan.revised.get(name)),
        )

    def _check_strategies(self) -> None:
        for region in self.regions:
            match region.partition.strategy:
                case language.Stride(strides=strides) if not self.block:
                    self.block = tuple(stride or 1 for stride in reversed(strides))
                case language.Affine():
                    self.need_block("an Affine strategy")
                case language.Indexed(places):
                    found = self.arguments[places]
                    if type(found) is not Array or found.type.element not in (INT32, INT64):
                        raise Mismatch(f"argument '{places}' must be an input of int32 or int64")
                    if found.type.rank != 1:
                        raise Mismatch(f"argument '{places}' must have rank 1")

    def is_given(self, *names: str) -> bool:
        """Whether values follow from the arguments and their shapes."""
        given = {*self.sizes, *self._b.parameters}
        return all(self._b.follows_from(name, given) for name in names)

    def need_given(self, extents: Sequence[Value]) -> None:
        if not self.is_given(*(each.name for each in extents if isinstance(each, Scalar))):
            raise Refusal(
                "the number of threads must follow from arguments and shapes by plain "
                "arithmetic, without elements, ids or loops; "
                "compute it in a @host function, and pass it"
            )

    def need_block(self, what: str) -> None:
        if not self.block:
            raise Refusal(f"{what} needs the shape of a block, as in @kernel(block=256)")

    def _read_sizes(self, used: set[str]) -> list[Op]:
        """Only those that the body uses: any other would keep fusion from dropping a temporary."""
        b = self._b
        read = {name: place for name, place in self.sizes.items() if name in used}
        ops = [
            Op("arith.constant", (), (INT.mlir,), dim, b.location, (f"%dim.{dim}",))
            for dim in sorted({dim for _, dim in read.values()})
        ]
        for name, (position, dim) in read.items():
            array, at = self.parameters[position], self._declared[position].location
            if isinstance(array, Region):
                ops.append(Op("offload.dim", (array.name,), (array.alias,), dim, at, (name,)))
            else:
                operands = array.name, f"%dim.{dim}"
                ops.append(Op("memref.dim", operands, (array.type.mlir,), None, at, (name,)))
        return ops

    def finish(self) -> Op:
        """The kernel, once its body is complete."""
        b, body = self._b, self._b.top
        prune(body, used := set[str]())
        body.ops[:0] = reads = self._read_sizes(used)
        used.update(name for op in reads for name in op.operands)
        pairs = list(zip(self._declared, self.parameters, strict=True))
        self.omitted = {x.name for p, x in pairs if p.is_part} - used
        parameters = [
            Argument(x.name, x.alias if isinstance(x, Region) else x.type.mlir, p.name, p.location)
            for p, x in pairs
            if x.name not in self.omitted
        ]
        buffers = [note for note in body.notes if isinstance(note, Argument)]
        body.arguments = parameters + buffers
        aliases = {
            region.alias: region.partition.mlir
            for region in self.regions
            if region.name not in self.omitted
        }
        attributes = KernelAttributes(self.symbol, aliases, self.block, len(buffers), self._unsafe)
        return Op("offload.kernel", (), (), attributes, b.location, regions=[body])
