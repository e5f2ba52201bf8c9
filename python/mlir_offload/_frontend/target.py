"""What differs between kernels and host functions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from . import scalars
from .builder import Builder, Refusal
from .flow import Path, Variables
from .signature import Definition
from .stretches import Stretch
from .values import Array, Bordered, Lazy, Range, ScalarType, Value
from .writes import Writes

ALIASED = "aliased"
"""With a location, says that an array written there may be one that is read, by another name."""


class Target(ABC):
    def __init__(self, b: Builder) -> None:
        self.b, self.writes = b, Writes(b)
        self.transposes: dict[str, tuple[Array, int | None]] = {}
        """What a kernel reads in place of a transposed array, so that the launch can check it."""
        self.passed: dict[str, Array] = {}
        """The arrays that a loop or a branch is given to pass on, by name."""
        b.target = self

    @abstractmethod
    def load(self, array: Array | Bordered, index: Value) -> Value:
        """Gives an element or a slice."""

    @abstractmethod
    def store(self, array: Array, index: Value, value: Value) -> None:
        """Assigns to an element or a slice."""

    @abstractmethod
    def allocate(self, shape: Value, element: ScalarType, fill: Value) -> Array:
        """Makes an array that lasts until the end of the current block. `fill` may be None."""

    @abstractmethod
    def intrinsic(self, function: Value) -> Callable[..., Value] | None:
        """The translation of a function that only this kind of code has."""

    @abstractmethod
    def launch(self, kernel: Definition, arguments: list[Value]) -> None:
        """Calls a kernel."""

    @abstractmethod
    def each(self, space: Value, before: Variables, body: Callable[[Value], Path]) -> Variables:
        """Builds an `each` loop, whose `body` takes the index."""

    @abstractmethod
    def assign(self, destination: Value, value: Value) -> None:
        """Assigns to every element of an array or of a slice."""

    @abstractmethod
    def fold(self, how: str, terms: Lazy) -> Value:
        """Combines all the elements by a ufunc, or finds one if `how` is argmin or argmax."""

    @abstractmethod
    def elements(self, array: Value) -> list[Value]:
        """Those of a small array."""

    def may_alias(self) -> bool:
        """Whether this statement must finish reading its operands before it writes."""
        return (ALIASED, self.b.location) in self.b.plan.revised

    def kept(self, value: Value) -> Value:
        """A value as a variable or a tuple may hold it."""
        return value

    def returned(self, value: Value) -> Value:
        """A value as the outermost function returns it."""
        return value

    def in_memory(self, value: Value) -> Value:
        """The same elements in an `Array`, if this kind of code can make one of any size."""
        return value

    def slice_of(self, array: Array) -> tuple[Array, Value] | None:
        """The array and the index that gave a slice, if it is better to read through those."""
        return None

    def stretch(self, array: Value, part: slice | Range, size: Value) -> Stretch | None:
        """What shows that a slice of one dimension is a thread's own, if that needs a proof."""
        return None

    def counter(self, space: Range, counter: Value, is_item: bool) -> Value:
        """Sees the counter of a loop over a range: its item, or the number of the iteration."""
        return counter

    def scatter(self, array: Value, first: int, indices: Sequence[Value]) -> Any:
        """What writes the elements that arrays of indices select, from dimension `first` on."""
        raise NotImplementedError

    def demand(self, condition: Value, message: str, *values: Value, loose: bool = False) -> None:
        """Checks the operands of an operation on arrays.

        With `loose`, the error may come even if no thread reaches the operation.
        """
        b = self.b
        if not scalars.is_constant(condition):
            key = "demand", b.identity(condition.name)
            b.once(key, lambda: self._require(condition, message, values, loose))
        elif not condition:
            if scalars.is_constant(*values):
                raise Refusal(message.format(*values))
            scalars.require(b, condition, message, *values)

    def _require(self, condition: Value, message: str, values: Sequence[Value], _: bool, /) -> None:
        scalars.require(self.b, condition, message, *values)

    def accumulator(self, array: Value) -> Callable[[Value, str, Value], None] | None:
        """If the array's elements can only be updated, what takes an index, ufunc and operand."""
        return None

    def combine(self, outputs: Sequence[Value], index: Value, values: Sequence[Value]) -> None:
        """Combines values into elements of the outputs that share a `Combine`."""
        raise Refusal("only a kernel can combine values into an output")

    def may_carry_through_each(self) -> bool:
        """Whether the body of an `each` loop may assign the variables around it."""
        return False

    def is_running(self) -> Value:
        """False once an error has been reported, so that a loop can end."""
        return True

    def is_running_at(self, space: Range, counter: Value) -> Value:
        """As `is_running`, for a loop over a range, which need not ask at every iteration."""
        return True

    def counted_stop(self, space: Range) -> Value:
        """The bound of an `scf.for` over a range, or None if the loop must test `is_running`."""
        return space.stop
