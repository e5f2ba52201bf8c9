"""What a translation took to be constant, so that a later call can tell if it has changed."""

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple, cast

import numpy as np

_PLAIN = (bool, int, float, complex, str, bytes, np.generic)


class Assumption(NamedTuple):
    """The extension reads these fields by position."""

    owner: Any
    """A dict, a list, or an object with attributes."""
    name: str | None
    """None stands for all the items of a list."""
    value: Any
    """NotImplemented stands for a key that the dict lacks."""

    def renewed(self) -> "Assumption":
        if type(self.owner) is dict:
            return self._replace(value=self.owner.get(self.name, NotImplemented))
        if self.name is None:
            return self._replace(value=tuple(self.owner))
        return self._replace(value=getattr(self.owner, self.name))


class _Computed:
    """Presents the result of a call as an attribute, which the extension can check."""

    __slots__ = ("_compute",)

    def __init__(self, compute: Callable[[], Any]) -> None:
        self._compute = compute

    @property
    def result(self) -> Any:
        return self._compute()


class _Contents:
    """Presents an array's bytes as an attribute, which stays one object while they are the same."""

    def __init__(self, array: Any) -> None:
        self._array, self._known = array, array.tobytes()

    @property
    def result(self) -> Any:
        now = self._array.tobytes()
        return self._known if now == self._known else now


class Assumptions:
    """Collects them during one translation."""

    def __init__(self) -> None:
        self._all: dict[tuple[int, str | None], Assumption] = {}

    def to_list(self) -> list[Assumption]:
        return list(self._all.values())

    def read(self, owner: Any, name: str) -> Any:
        """An item of a dict, or an attribute of anything else."""
        found = Assumption(owner, name, None).renewed()
        if not _is_fixed(owner):
            self._all.setdefault((id(owner), name), found)
            self.watch(found.value)
        return found.value

    def compute(self, compute: Callable[[], Any]) -> Any:
        """The result of a call, which every call of the compiled function then repeats."""
        return self.read(_Computed(compute), "result")

    def read_contents(self, array: Any) -> None:
        if (id(array), None) not in self._all:
            self._all[id(array), None] = Assumption(_Contents(array), "result", None).renewed()

    def read_function(self, function: FunctionType) -> None:
        """Notes the parts of a function that a notebook's autoreload replaces in place."""
        self.read(function, "__code__")
        self.read(function, "__defaults__")
        defaults = self.read(function, "__kwdefaults__")
        for name in defaults or ():
            self.read(defaults, name)

    def read_name(self, function: FunctionType, name: str) -> Any:
        """A name that is not local to a function. Raises KeyError or ValueError if it is unset."""
        code, scope = function.__code__, function.__globals__
        if name in code.co_freevars and function.__closure__:
            return self.read(function.__closure__[code.co_freevars.index(name)], "cell_contents")
        if name not in scope:
            # A global that is defined later hides the builtin.
            if type(scope) is dict:
                self.read(scope, name)
            else:
                self.compute(partial(scope.__contains__, name))
            scope = cast(Any, function).__builtins__
        if name not in scope:
            raise KeyError(name)
        if type(scope) is dict:
            return self.read(scope, name)
        return self.compute(partial(scope.__getitem__, name))

    def watch(self, value: Any) -> None:
        """Notes the items of every list in a value."""
        if isinstance(value, list):
            if (id(value), None) in self._all:
                return
            self._all[id(value), None] = Assumption(value, None, tuple(value))
        if isinstance(value, tuple | list):
            for item in value:
                self.watch(item)


def _is_immutable(value: Any) -> bool:
    # An instance of a subclass may have attributes of its own.
    return isinstance(value, _PLAIN) and not hasattr(value, "__dict__")


def _is_fixed(owner: Any) -> bool:
    return _is_immutable(owner) or isinstance(owner, np.dtype | np.finfo | np.iinfo)


def _is_same(old: Any, new: Any) -> bool:
    if old is new or type(old) is not type(new):
        return old is new
    if type(old) is tuple:
        return len(old) == len(new) and all(map(_is_same, old, new))
    if not _is_immutable(old):
        return False
    # The bytes tell 0.0 from -0.0, and find that a NaN is itself.
    if isinstance(old, float | complex | np.number):
        return np.array(old).tobytes() == np.array(new).tobytes()
    return bool(old == new)


def still_hold(assumptions: list[Assumption]) -> bool:
    """Whether every object that was replaced has an equal in its place, which is then noted."""
    for at, old in enumerate(assumptions):
        try:
            new = old.renewed()
        except Exception:  # Translating again reports it, at the user's line.
            return False
        if not _is_same(old.value, new.value):
            return False
        assumptions[at] = new
    return True
