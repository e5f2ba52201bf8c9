from collections.abc import Sequence
from typing import Any, final

from ._types import ArgumentType

@final
class Function:
    """A compiled function. It returns None, a scalar, an array, or a tuple of them."""

    @property
    def __name__(self) -> str: ...
    def __call__(self, *args: object, **kwargs: object) -> Any: ...

class Dispatcher:
    """Calls the Function that suits its arguments' types, making each one once.

    `name` and `parameters` serve to report an argument that is neither a scalar nor an array.
    A subclass defines `_specialize` and `_call_with_keywords`.
    """

    def __init__(self, name: str = "", parameters: Sequence[str] = ()) -> None: ...
    def __call__(self, *args: object, **kwargs: object) -> Any: ...

def describe(argument: object, /) -> ArgumentType: ...
