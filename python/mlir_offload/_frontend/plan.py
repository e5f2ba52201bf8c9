"""What one attempt at translating a function tells the next.

Most functions take one attempt. Three things call for another:

- A number whose type depends on the path is kept in one register, and only later code shows
  whether it also needs a *tag* that says which type it has.
- A long function is first only *surveyed*: work that repeats is counted and not done, so that one
  that is far too long is refused at once.
- The type of a parameter or of a small array is a *guess* that suits most kernels, until a use
  needs another.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")

MAX_SIZE = 1_000_000
_SURVEY_FROM = 3_000


class Again(Exception):  # noqa: N818
    """The attempt must be thrown away. The plan has learnt what the next one needs."""


@dataclass
class LoopMemory:
    """What is remembered of a loop from one translation of the loop around it to the next."""

    forms: dict[str, Any] = field(default_factory=dict)
    inner: dict[Hashable, "LoopMemory"] = field(default_factory=dict)
    visits: Counter[Hashable] = field(default_factory=Counter)

    def enter(self, location: Hashable) -> "LoopMemory":
        """Unrolling makes several loops at one location, each with its own types."""
        self.visits[location] += 1
        return self.inner.setdefault((location, self.visits[location]), LoopMemory())


class Plan:
    """Attempts make the same numbers in the same order, so a number's *site* is a serial number."""

    def __init__(self) -> None:
        self._tagged: set[int] = set()
        self._may_survey = True
        self.sources: dict[Hashable, Any] = {}
        """For a helper and its caller's source, the helper's, which is slow to find."""
        self.revised: dict[Hashable, Any] = {}
        """For each guess that has failed, what has replaced it."""
        self.widths: set[int] = set()
        """The positions of the parameters whose widths have been asked for."""
        self._begin()

    def _begin(self) -> None:
        self.size = 0
        """The statements and expressions so far, counting each copy."""
        self.has_skipped = False
        self.calls: dict[Hashable, tuple[int, Any]] = {}
        """For a helper and its arguments' types, the size and the result of a call."""
        self.tuples: dict[int, tuple[int, Any]] = {}
        """For a tuple's id, its size with all that it nests, and the tuple, to keep the id."""
        self.memory = LoopMemory()
        self._sources: list[list[int]] = []
        self._missed: list[int] = []
        self._codes: dict[Hashable, int] = {}

    @property
    def is_surveying(self) -> bool:
        return self._may_survey and self.size > _SURVEY_FROM

    def new_site(self) -> int:
        self._sources.append([])
        return len(self._sources) - 1

    def derive(self, site: int, source: int) -> None:
        """Notes that one tag follows from another."""
        self._sources[site].append(source)

    def is_tagged(self, site: int) -> bool:
        return site in self._tagged

    def need_tag(self, site: int) -> None:
        if site not in self._tagged:
            self._missed.append(site)

    def code(self, key: Hashable) -> int:
        """A small positive number that stands for `key` throughout the function."""
        return self._codes.setdefault(key, len(self._codes) + 1)

    def revise(self, guesses: dict[Any, Any]) -> NoReturn:
        self.revised |= guesses
        self._tagged.clear()
        self._begin()
        raise Again

    def finish(self) -> None:
        """Ends an attempt, and raises `Again` unless its code is complete."""
        if self.has_skipped:
            self._may_survey = False
        elif self._missed:
            while self._missed:
                if (site := self._missed.pop()) not in self._tagged:
                    self._tagged.add(site)
                    self._missed += self._sources[site]
        else:
            return
        self._begin()
        raise Again


def settle(attempt: Callable[[Plan], T]) -> T:
    """Calls `attempt`, which must start from a new builder, until its code is complete."""
    plan = Plan()
    while True:
        try:
            return attempt(plan)
        except Again:
            pass
