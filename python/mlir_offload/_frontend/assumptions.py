"""What a translation took to be constant, so that a later call can tell if it has changed."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

_FIXED_PACKAGES = ("math", "numpy", __name__.partition(".")[0])
_PLAIN = (bool, int, float, complex, str, np.generic)


class Assumption(NamedTuple):
    """The extension reads these fields by position."""

    owner: Any
    """A dict of globals, a list, or an object with attributes."""
    name: str | None
    """None stands for all the items of a list."""
    value: Any

    def renewed(self) -> "Assumption":
        if type(self.owner) is dict:
            return self._replace(value=self.owner[self.name])
        if self.name is None:
            return self._replace(value=tuple(self.owner))
        return self._replace(value=getattr(self.owner, self.name))


class Assumptions:
    """Collects them during one translation."""

    def __init__(self) -> None:
        self._all: dict[tuple[int, str | None], Assumption] = {}

    def to_list(self) -> list[Assumption]:
        return list(self._all.values())

    def read(self, owner: Any, name: str) -> Any:
        """An item of a dict of globals, or an attribute of anything else."""
        found = Assumption(owner, name, None).renewed()
        if not _is_fixed(owner):
            self._all.setdefault((id(owner), name), found)
            self.watch(found.value)
        return found.value

    def watch(self, value: Any) -> None:
        """Notes the items of every list in a value."""
        if isinstance(value, list):
            if (id(value), None) in self._all:
                return
            self._all[id(value), None] = Assumption(value, None, tuple(value))
        if isinstance(value, tuple | list):
            for item in value:
                self.watch(item)


def _is_fixed(owner: Any) -> bool:
    if isinstance(owner, ModuleType):
        return owner.__name__.partition(".")[0] in _FIXED_PACKAGES
    return isinstance(owner, (*_PLAIN, np.dtype, np.finfo, np.iinfo))


def _is_same(old: Any, new: Any) -> bool:
    if old is new or type(old) is not type(new):
        return old is new
    if type(old) is tuple:
        return len(old) == len(new) and all(map(_is_same, old, new))
    # The bytes tell 0.0 from -0.0, and find that a NaN is itself.
    if isinstance(old, float | complex | np.number):
        return np.array(old).tobytes() == np.array(new).tobytes()
    return isinstance(old, _PLAIN) and bool(old == new)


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
