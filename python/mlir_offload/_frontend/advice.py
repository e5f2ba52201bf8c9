"""What to write in the place of the constructs and the functions that compiled code lacks."""

import ast
import math
from collections.abc import Hashable

import numpy as np

from .builder import Refusal
from .values import Value

_IN_TUPLE = "use a tuple, a named tuple or an array"
_OUTSIDE = "move it out of the function"
_CONSTRUCTS = {
    "SetComp": ("a comprehension", "use a list comprehension"),
    "DictComp": ("a comprehension", "use a list comprehension"),
    "GeneratorExp": ("a generator that is not a call's first argument", "use a list comprehension"),
    "NamedExpr": ("the operator :=", "assign in a statement of its own"),
    "Dict": ("a dict", _IN_TUPLE),
    "Set": ("a set", _IN_TUPLE),
    "ClassDef": ("a class", _OUTSIDE),
    "ImportFrom": ("`import`", _OUTSIDE),
    "Delete": ("`del`", "leave it out"),
    "Raise": ("`raise`", 'write `assert condition, "message"`'),
    "Try": ("`try`", "test with `if` first"),
    "Match": ("`match`", "use `if` and `elif`"),
    "Global": ("`global`", "pass an array of rank 0, and assign to its [()]"),
    "Nonlocal": ("`nonlocal`", "return the new value"),
    "Yield": ("`yield`", "return a tuple"),
    "YieldFrom": ("`yield`", "return a tuple"),
    "Starred": ("`*` in this place", "use a slice"),
}
_FUNCTIONS: dict[Value, str] = {
    np.unique: "sort it, and select where it differs from its neighbour",
    math.isclose: "use np.isclose, or write abs(a - b) <= tolerance",
}


def unsupported(node: ast.AST) -> Refusal:
    name = type(node).__name__
    what, advice = _CONSTRUCTS.get(name, (f"`{name.lower()}`", _OUTSIDE))
    return Refusal(f"{what} is not supported in compiled code; {advice}")


def for_call(function: Value) -> str:
    """The end of the message that refuses a call."""
    owner = type(getattr(function, "__self__", None)).__module__
    if "random" in f"{owner}.{getattr(function, '__module__', '')}".split("."):
        return (
            ", since threads would share its state; use uniform(seed, i), normal or integers "
            "from mlir_offload.random"
        )
    general = "call it outside and pass the result, or write it as a function of your own"
    return "; " + (_FUNCTIONS.get(function, general) if isinstance(function, Hashable) else general)
