"""Finds the place in the user's code that is running, and reports errors there."""

import functools
import os
import sys
from collections.abc import Iterator
from types import CodeType, FrameType, TracebackType
from typing import NamedTuple, TypeVar

from .._errors import Error

E = TypeVar("E", bound=Error)

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Place(NamedTuple):
    """An instruction of the user's code."""

    code: CodeType
    offset: int

    @property
    def span(self) -> tuple[int | None, ...]:
        """The first and last line, and then the first and last column."""
        return _spans(self.code)[self.offset // 2]

    @property
    def line(self) -> int:
        return self.span[0] or self.code.co_firstlineno

    def __str__(self) -> str:
        return f"{self.code.co_filename}:{self.line}:{(self.span[2] or 0) + 1}"

    def error(self, kind: type[E], message: str) -> E:
        return kind(f"{self}: {message}", self.code.co_filename, self.line)


@functools.lru_cache(maxsize=256)
def _spans(code: CodeType) -> list[tuple[int | None, ...]]:
    return list(code.co_positions())


def is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(_PACKAGE)


def user_frames() -> Iterator[FrameType]:
    """The calls that are under way in the innermost kernel or host function, the latest first."""
    frame: FrameType | None = sys._getframe(1)
    while frame and is_ours(frame):
        frame = frame.f_back
    while frame and not is_ours(frame):
        yield frame
        frame = frame.f_back


def here() -> Place:
    frame = next(user_frames())
    return Place(frame.f_code, frame.f_lasti)


def call_chain() -> tuple[object, ...]:
    """Tells calls apart, as inlining does. Python may repeat an instruction, but not a span."""
    return tuple((f.f_code, Place(f.f_code, f.f_lasti).span) for f in user_frames())


def raised_at(traceback: TracebackType | None) -> Place | None:
    """The last of the user's instructions in a traceback."""
    place = None
    while traceback:
        if not is_ours(traceback.tb_frame):
            place = Place(traceback.tb_frame.f_code, traceback.tb_lasti)
        traceback = traceback.tb_next
    return place
