"""What differs between kernels and host functions."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from .builder import Builder
from .flow import Path, Variables
from .signature import Definition
from .values import Array, Bordered, Range, ScalarType, Value


class Target(ABC):
    def __init__(self, b: Builder) -> None:
        self.b = b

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

    def accumulator(self, array: Value) -> Callable[[Value, str, Value], None] | None:
        """If the array's elements can only be updated, what takes an index, ufunc and operand."""
        return None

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
