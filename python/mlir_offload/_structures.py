"""Takes tuples, objects, functions and None apart, so that calls pass only numbers and arrays."""

from collections.abc import Callable, Collection, Iterator, Sequence
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native

MAX_ITEMS = 256
_MAX_DEPTH = 8
_CONSTANTS = (
    *(type(None), str, type, FunctionType, BuiltinFunctionType, ModuleType),
    *(np.ufunc, np.dtype, type(np.sum), _native.Dispatcher),
)


class Constant(NamedTuple):
    """A value for which the function is compiled."""

    kind: type
    value: Any


class Items(NamedTuple):
    """A tuple or a list."""

    kind: type
    items: tuple["Outline", ...]


class Attributes(NamedTuple):
    """An object. It has only the attributes that the function is known to use."""

    kind: type
    names: tuple[str, ...]
    items: tuple["Outline", ...]
    rank: int | None = None
    """Of a structured array, whose fields these are."""


class Unsupported(NamedTuple):
    description: str
    advice: str = ""


Outline: TypeAlias = Constant | Items | Attributes | Unsupported | None
"""What the compiled code depends on. None stands for a *leaf*, which is a number or an array."""


def _is_filled_slot(value: Any, name: str) -> bool:
    is_slot = isinstance(getattr(type(value), name, None), MemberDescriptorType)
    return is_slot and hasattr(value, name)


def _field(view: Any, leaves: list[Any]) -> Outline:
    if not view.dtype.names:
        if view.dtype.kind not in "biufc":
            return Unsupported(f"has the dtype {view.dtype}", "only fields of numbers can be used")
        if not view.flags.aligned or any(stride % view.itemsize for stride in view.strides):
            advice = "make the dtype with align=True, and an itemsize that its fields' sizes divide"
            return Unsupported("is not aligned", advice)
    return outline(view, (), leaves)


def outline(value: Any, wanted: Collection[str], leaves: list[Any], depth: int = 0) -> Outline:
    """Adds the value's leaves to the list. `wanted` has the attributes to look for."""
    kind = type(value)
    if _native.is_leaf(value):
        if fields := getattr(getattr(value, "dtype", None), "names", None):
            held = [_field(value[name], leaves) for name in fields]
            return Attributes(kind, fields, tuple(held), value.ndim)
        leaves.append(value)
        return None
    if isinstance(value, _CONSTANTS):
        return Constant(kind, value)
    if depth == _MAX_DEPTH:
        return Unsupported("objects that are nested this deeply")
    if isinstance(value, tuple | list):
        if len(value) > MAX_ITEMS:
            return Unsupported(f"a {kind.__name__} of more than {MAX_ITEMS} items; use an array")
        return Items(kind, tuple([outline(item, wanted, leaves, depth + 1) for item in value]))
    if not (hasattr(value, "__dict__") or hasattr(kind, "__slots__")):
        return Unsupported(kind.__name__)
    own, has_slots = getattr(value, "__dict__", ()), hasattr(kind, "__slots__")
    names = tuple([x for x in wanted if x in own or (has_slots and _is_filled_slot(value, x))])
    items = [outline(getattr(value, name), wanted, leaves, depth + 1) for name in names]
    return Attributes(kind, names, tuple(items))


def parts(whole: Items | Attributes, label: str) -> Iterator[tuple[Outline, str]]:
    """Each item, with the way to it in the source."""
    names = whole.names if isinstance(whole, Attributes) else getattr(whole.kind, "_fields", ())
    for at, item in enumerate(whole.items):
        is_field = isinstance(whole, Attributes) and whole.rank is not None
        key = names[at] if names else at
        yield item, f"{label}.{key}" if names and not is_field else f"{label}[{key}]"


def labels(whole: Outline, label: str) -> Iterator[str]:
    """Of its leaves."""
    if whole is None:
        yield label
    elif isinstance(whole, Items | Attributes):
        for part in parts(whole, label):
            yield from labels(*part)


class Flattened(_native.Dispatcher):
    """Takes the leaves of arguments that have certain outlines."""

    def __init__(
        self,
        name: str,
        parameters: Sequence[str],
        outlines: Sequence[Outline],
        specialize: Callable[..., Any],
        generalize: Callable[..., Any],
        still_hold: Callable[..., bool],
    ) -> None:
        pairs = zip(outlines, parameters, strict=False)
        super().__init__(name, [label for pair in pairs for label in labels(*pair)])
        self._specialize, self._generalize, self._still_hold = specialize, generalize, still_hold
