"""What a Python expression can stand for, besides an object that is known at compile time."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from types import MethodDescriptorType, WrapperDescriptorType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .builder import Builder, Refusal
from .ir import Block, Location
from .syntax import listed

Value: TypeAlias = Any
"""One of this module's classes, a tuple of values, or any Python object as a constant."""

NUMBERS = (bool, int, float, complex, np.number, np.bool_)

_BITWISE_METHODS = [f"__{r}{name}__" for name in ("and", "or", "xor") for r in ("", "r")]
_ARITHMETIC = "add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow", "lshift", "rshift"
_NUMBER_METHODS = [
    *(f"__{r}{name}__" for name in _ARITHMETIC for r in ("", "r")),
    *(f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs")),
    *(f"__{name}__" for name in ("bool", "int", "index", "float", "complex")),
]
_SEQUENCE_METHODS = [f"__{name}__" for name in ("getitem", "iter", "len", "contains", "eq", "ne")]


def checked_dtype(like: Any) -> np.dtype[Any]:
    try:
        dtype: np.dtype[Any] = np.dtype(like)
    except (TypeError, ValueError):
        raise Refusal(f"{describe(like)} is not a dtype") from None
    if dtype.kind not in "biufc" or dtype.char in "gG" or not dtype.isnative:
        advice = "use bools, integers, floats or complex numbers of up to 64 bits a part"
        advice = "pass such an array as an argument" if dtype.names else advice
        raise Refusal(f"the dtype {dtype} is not supported here; {advice}")
    return dtype


@dataclass(frozen=True)
class ScalarType:
    dtype: np.dtype[Any]
    weak: bool = False
    """One of Python's own types, which takes the precision of a NumPy operand."""
    derived: bool = False
    """A subclass of one, such as an IntEnum. It is weak only among Python's own numbers."""

    @property
    def kind(self) -> str:
        return self.dtype.kind

    @property
    def bits(self) -> int:
        return 1 if self.kind == "b" else 8 * self.dtype.itemsize

    @property
    def part(self) -> ScalarType:
        """The type of a complex number's parts."""
        return ScalarType(np.finfo(self.dtype).dtype, self.weak)

    @cached_property
    def mlir(self) -> str:
        if self.kind == "c":
            return f"complex<{self.part.mlir}>"
        if self.weak and self.kind == "i":
            return "index"
        return f"{'f' if self.kind == 'f' else 'i'}{self.bits}"

    def __str__(self) -> str:
        return type(self.dtype.type(0).item()).__name__ if self.weak else self.dtype.name


BOOL, INT, FLOAT, COMPLEX = (ScalarType(np.dtype(t), True) for t in (bool, int, float, complex))
WEAK = {"b": BOOL, "i": INT, "u": INT, "f": FLOAT, "c": COMPLEX}
INT32, INT64, UINT64, FLOAT32, FLOAT64, NUMPY_BOOL = (
    ScalarType(np.dtype(name)) for name in ("i4", "i8", "u8", "f4", "f8", "?")
)
DERIVED = [ScalarType(np.dtype(name), derived=True) for name in ("i8", "u8", "f8", "c16")]
_is_single = ContextVar("is_single", default=False)


@contextmanager
def defaulting(is_single: bool) -> Iterator[None]:
    """Chooses what `defaulted` does, for the function that is being translated."""
    token = _is_single.set(is_single)
    try:
        yield
    finally:
        _is_single.reset(token)


def defaulted(to: ScalarType, *operands: ScalarType) -> ScalarType:
    """A result's type, unless float32 is the default and no operand asks for a float64."""

    def is_double(each: ScalarType) -> bool:
        return each.dtype.char in "dD"

    if not (_is_single.get() and is_double(to)) or any(
        is_double(x) and not x.weak for x in operands
    ):
        return to
    return ScalarType(np.dtype("F" if to.kind == "c" else "f"))


MAX_INT = 2**63 - 1
SIZES = 0, 2**53
"""The bounds of any size, and of any thread's position."""


@dataclass(frozen=True)
class Scalar:
    name: str
    type: ScalarType
    bounds: tuple[int, int] | None = field(default=None, compare=False, kw_only=True)
    """The least and the greatest value of an integer, if more is known than its type says."""


@dataclass(frozen=True)
class Case:
    """One thing that a number may be: a constant, or any value of a type."""

    type: ScalarType
    text: str = ""
    """A constant's `repr`, which tells 0.0 from -0.0 and finds a NaN equal to itself."""
    constant: Value = field(default=None, compare=False)


@dataclass(frozen=True)
class Mixed(Scalar):
    """A number whose type depends on the path taken.

    `name` and `type` are those of its *register*, which holds the number converted to one type.
    """

    cases: tuple[Case, ...]
    site: int = -1
    details: tuple[str, ...] = ()
    """If its site is tagged: the tag, then a value for each type that the register would alter."""


@dataclass(frozen=True)
class ArrayType:
    element: ScalarType
    shape: tuple[int | None, ...]
    strides: tuple[int | None, ...] | None = None
    """None for C order. Otherwise the offset is dynamic."""
    shared: bool = False

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def known_strides(self) -> tuple[int | None, ...]:
        if self.strides is not None:
            return self.strides
        strides: list[int | None] = []
        stride: int | None = 1
        for size in reversed(self.shape):
            strides.insert(0, stride)
            stride = stride * size if stride and size else None
        return tuple(strides)

    def contents(self, element: str) -> str:
        """What a memref's type and a region's have in common, given its elements' type."""
        text = "".join(f"{'?' if size is None else size}x" for size in self.shape) + element
        if self.strides is not None:
            text += f", strided<[{listed([s or '?' for s in self.strides])}], offset: ?>"
        return text + (", #gpu.address_space<workgroup>" if self.shared else "")

    @cached_property
    def mlir(self) -> str:
        return f"memref<{self.contents(self.element.mlir)}>"


class Width(NamedTuple):
    """The size of an array's last dimension. Code depends on it only where that helps."""

    size: int = 0
    """0 unless it is known and small."""
    origins: frozenset[int] = frozenset()
    """The positions of the parameters from which that follows."""


@dataclass(frozen=True)
class Array:
    name: str
    type: ArrayType
    label: str = field(compare=False)
    """How messages name it."""
    writable: bool = True
    sizes: tuple[Value, ...] | None = field(default=None, compare=False)
    """Its sizes, if they have been computed."""
    owners: frozenset[Block] = frozenset()
    """The blocks at whose end it may be freed. Host code's arrays last while they are used, so
    for those it is the function's body."""
    roots: frozenset[Hashable] = frozenset()
    """In a kernel, the memory that it may lie in and that may change: the name of an output, or the
    location that makes an array."""
    base: str = field(default="", compare=False)
    """The name of the array of which it is certainly a view, if there is one."""
    is_guessed: bool = field(default=False, compare=False)
    """Whether its type has just the elements that constant indices reach."""
    width: Width = Width()

    @property
    def whole(self) -> str:
        return self.base or self.name


@dataclass(frozen=True, eq=False, kw_only=True)
class Lazy:
    """An array that has no memory of its own. The code for an element is made where it is used."""

    shape: tuple[Value, ...]
    element: ScalarType
    label: str
    recipe: tuple[Callable[..., Value], tuple[Value, ...]] | None = None
    """A function and its operands, which make it again in a kernel for host code."""

    def sources(self) -> frozenset[Hashable]:
        """The roots of the memory that it reads."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Vector(Lazy):
    """A small array whose elements have been computed."""

    items: tuple[Value, ...]
    origin: Location | None = None
    """Where it is made. One that depends on the path has none, and cannot change."""
    roots: frozenset[Hashable] = frozenset()
    """The memory of which it is a copy, made at a `moment`, where Python would share it."""
    moment: Any = None

    def sources(self) -> frozenset[Hashable]:
        return self.roots


@dataclass(frozen=True, eq=False)
class Record:
    """An instance of a class, whose attributes cannot be assigned."""

    kind: type
    names: tuple[str, ...]
    items: tuple[Value, ...]
    sought: Sequence[str] | None = None
    """For an argument, the attributes that the call has looked for."""


@dataclass(frozen=True, eq=False)
class Fields(Record):
    """A structured array, or one of its elements. Each item has its dimensions first."""

    rank: int = 0

    @property
    def has_attributes(self) -> bool:
        return issubclass(self.kind, np.recarray | np.record)


@dataclass(frozen=True)
class Formatted:
    """An f-string, which only `print` can use. A part is a text, or a value and its format."""

    parts: tuple[str | tuple[Value, str], ...]


@dataclass(frozen=True)
class Pending:
    """The result of an operation of host code that can write straight into its destination."""

    run: Callable[[Array | None], Value]
    """Takes the array that the result is assigned to, and returns that if it has been filled."""


@dataclass(frozen=True)
class Bordered:
    """An array with a rule for indices past its edges."""

    array: Array
    rule: str
    padding: Value = None


class List(tuple[Value, ...]):
    """A list written in compiled code. It is a tuple, except as an index and in a comparison."""


@dataclass(frozen=True)
class Range:
    start: Value
    stop: Value
    step: Value = 1


@dataclass(frozen=True)
class Walk:
    """An iterator's items, which are made when a loop comes to them."""

    length: Value
    item: Callable[[Value], Value]


class OneShot:
    """What `zip` and `enumerate` return. Python exhausts it, so a second use is refused."""

    def __init__(self, b: Builder, name: str, contents: Value) -> None:
        self._b, self._name, self._contents = b, name, contents
        self._depth, self._is_used = b.loop_depth, False

    def __str__(self) -> str:
        return f"{self._name}(...)"

    def take(self) -> Value:
        if self._is_used or self._b.loop_depth > self._depth:
            raise Refusal(
                f"{self} is an iterator, and an earlier use may have exhausted it; "
                f"call {self._name}() where it is used"
            )
        self._is_used = True
        return self._contents


class Each(OneShot):
    """What `each` returns. It holds the space."""


@dataclass(frozen=True)
class Method:
    receiver: Value
    name: str


@dataclass(frozen=True)
class Narrowing:
    """A kernel's note that it gives a Python int a type that may not hold it."""

    value: Scalar
    to: ScalarType
    location: Location
    checked: bool = False
    """Whether wrapping would give a wrong result, so that the kernel checks if the launch can't."""


@dataclass(frozen=True)
class Unusable:
    """A variable that it is an error to read. `reason` follows its name in the message."""

    reason: str
    remedy: Hashable = None
    """A revision of the plan that would make it usable."""


def check_sequence(value: Value) -> None:
    if isinstance(value, tuple | list) and type(value) not in (tuple, list, List):
        _refuse_overrides(value, _SEQUENCE_METHODS)


MAX_UNROLLED = 16
"""An array of constant shape is *small* if it has at most this many elements."""


def is_small(shape: Sequence[Value]) -> bool:
    return not any(isinstance(size, Scalar) for size in shape) and math.prod(shape) <= MAX_UNROLLED


def is_named_tuple(value: Value) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


def is_number(value: Value) -> bool:
    return isinstance(value, (Scalar, *NUMBERS))


def is_array(value: Value) -> bool:
    return isinstance(value, Array | Lazy)


def _refuse_overrides(value: Value, methods: Iterable[str]) -> None:
    """Compiled code does what the builtin type does."""
    bases = type(value).__mro__
    for name in methods:
        method = next((vars(base)[name] for base in bases if name in vars(base)), None)
        if method and not isinstance(method, WrapperDescriptorType | MethodDescriptorType):
            raise Refusal(
                f"'{type(value).__name__}' overrides {name}, which compiled code cannot call; "
                "convert the value to a builtin type outside the function"
            )


def _derived_type(value: Value, weak: ScalarType) -> ScalarType:
    _refuse_overrides(value, _NUMBER_METHODS)
    if not isinstance(value, enum.Flag):
        _refuse_overrides(value, [*_BITWISE_METHODS, "__invert__"])
    return ScalarType(UINT64.dtype if weak == INT and value > MAX_INT else weak.dtype, derived=True)


def among_python(*types: ScalarType) -> list[ScalarType]:
    """The types of an operator's operands, as it sees them."""
    if all(each.weak or each.derived for each in types):
        return [WEAK[each.kind] for each in types]
    return list(types)


def type_of(value: Value) -> ScalarType:
    if isinstance(value, Scalar):
        return value.type
    if isinstance(value, np.number | np.bool_):
        return ScalarType(checked_dtype(value.dtype))
    for python, weak in ((bool, BOOL), (int, INT), (float, FLOAT), (complex, COMPLEX)):
        if isinstance(value, python):
            return weak if type(value) is python else _derived_type(value, weak)
    raise Refusal(f"expected a number, not {describe(value)}")


def types_of(value: Value) -> list[ScalarType]:
    """The types that a number may have."""
    if isinstance(value, Mixed):
        return list(dict.fromkeys(case.type for case in value.cases))
    return [type_of(value)]


def limits_of(to: ScalarType) -> tuple[int, int]:
    """The least and the greatest value of an integer type."""
    low = -(2 ** (to.bits - 1)) if to.kind == "i" else 0
    return low, low + 2**to.bits - 1


def bounds_of(value: Value) -> tuple[int, int]:
    if isinstance(value, Scalar):
        return value.bounds or limits_of(value.type)
    return int(value), int(value)


def bounded(value: Value, low: int, high: int) -> Value:
    """Notes an integer's bounds, unless they show that it may have wrapped."""
    if type(value) is not Scalar:
        return value
    least, greatest = limits_of(value.type)
    if low < least or high > greatest:
        return value
    return Scalar(value.name, value.type, bounds=(low, high))


def describe(value: Value) -> str:
    if is_number(value):
        return f"a value of type {' or '.join(map(str, types_of(value)))}"
    if isinstance(value, Array | Lazy):
        return f"the array '{value.label}'"
    if isinstance(value, Bordered):
        return describe(value.array)
    if isinstance(value, Each):
        return "each(...), which only a for statement can use"
    if isinstance(value, OneShot):
        return f"the iterator {value}"
    if isinstance(value, Method):
        return f"the method '{value.name}'; call it, as in .{value.name}()"
    if isinstance(value, Formatted):
        return "an f-string, which only print can use"
    if isinstance(value, Fields):
        return "a structured array" if value.rank else "an element of a structured array"
    if isinstance(value, Record):
        return f"an instance of {value.kind.__name__}"
    if value is None:
        return "None"
    name = getattr(value, "__name__", None)
    return f"'{name}'" if isinstance(name, str) else f"a {type(value).__name__.lower()}"
