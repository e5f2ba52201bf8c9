"""Functions and lambdas that are written inside compiled code."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import TYPE_CHECKING

from .builder import Refusal
from .values import Value

if TYPE_CHECKING:
    from .expressions import Expressions

_SCOPES = ast.FunctionDef, ast.Lambda, ast.ListComp, ast.GeneratorExp


@dataclass(frozen=True, eq=False)
class Closure:
    """As in Python, it reads the variables of its `owner` when it is called."""

    tree: ast.FunctionDef | ast.Lambda
    owner: Expressions
    signature: Signature

    @property
    def name(self) -> str:
        return getattr(self.tree, "name", "<lambda>")


def signature_of(
    tree: ast.FunctionDef | ast.Lambda, evaluate: Callable[[ast.expr], Value]
) -> Signature:
    given = tree.args
    is_plain = not (given.posonlyargs or given.vararg or given.kwonlyargs or given.kwarg)
    if not is_plain or (isinstance(tree, ast.FunctionDef) and tree.decorator_list):
        raise Refusal(
            "a function inside compiled code can have only plain parameters, and no decorator; "
            "move it out of the function"
        )
    defaults = [Parameter.empty] * (len(given.args) - len(given.defaults))
    pairs = zip(given.args, [*defaults, *map(evaluate, given.defaults)], strict=True)
    return Signature(
        [Parameter(x.arg, Parameter.POSITIONAL_OR_KEYWORD, default=y) for x, y in pairs]
    )


def own_names(tree: ast.AST) -> Iterator[str]:
    """Those that a function assigns."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.FunctionDef):
            yield node.name
        elif not isinstance(node, _SCOPES):
            yield from own_names(node)
