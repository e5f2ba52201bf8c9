"""Refuses to compute an array from memory that has been written since Python would have read it."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from .builder import Builder, Refusal

EVERYTHING = "everything"
"""A root that every array has."""
_ADVICE = "use it before that, or store it in an array first"


class Moment(NamedTuple):
    time: int
    loop_depth: int


class Writes:
    """Follows the order of the source. A write in one branch counts for the next as well."""

    def __init__(self, b: Builder) -> None:
        self._b, self._time, self._is_muted = b, 0, False
        self._last: dict[Hashable, tuple[int, int]] = {}
        """For a root, the time and the line of its last write."""

    @contextmanager
    def unnoticed(self) -> Iterator[None]:
        """For writes that are noted once they are all done, or that nothing else can see."""
        outer, self._is_muted = self._is_muted, True
        yield
        self._is_muted = outer

    def now(self) -> Moment:
        return Moment(self._time, self._b.loop_depth)

    def note(self, roots: Iterable[Hashable]) -> None:
        self._time += 1
        for root in () if self._is_muted else roots:
            self._last[root] = self._time, self._b.location.line
            if label := next((loop[root] for loop in self._b.loops if root in loop), ""):
                raise Refusal(
                    f"'{label}' is computed where it is used, and this changes its elements for "
                    f"the loop's next iteration; {_ADVICE}"
                )

    def check(self, label: str, roots: Iterable[Hashable], made: Moment) -> None:
        for root in (*roots, EVERYTHING):
            time, line = self._last.get(root, (0, 0))
            if time > made.time:
                raise Refusal(
                    f"'{label}' is computed where it is used, and line {line} may have changed "
                    f"its elements by now; {_ADVICE}"
                )
            if self._b.loop_depth > made.loop_depth:
                self._b.loops[made.loop_depth][root] = label
