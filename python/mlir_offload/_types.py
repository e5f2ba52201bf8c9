"""What the extension tells Python about an argument."""

from typing import NamedTuple


class ArgumentType(NamedTuple):
    """The properties of an argument that a compiled function may depend on."""

    dtype: str
    """NumPy's name. A Python int is int64, or uint64 if only that holds it."""
    rank: int
    """-1 for a scalar."""
    contiguous: bool
    """Whether it is an array in C order, without gaps."""
    weak: bool
    """Whether it is one of Python's own scalars, rather than NumPy's."""
    on_device: bool
