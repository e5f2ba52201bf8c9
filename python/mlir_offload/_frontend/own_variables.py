"""Finds where a variable would, in a plain loop, pass a value between iterations.

Only a kernel with a block may assign a variable in an `each` loop and read it later. To gather a
thread's share in it, and combine that after the loop, means the same in threads. To act on it
inside an `each` loop does not.
"""

import ast
from collections.abc import Callable, Iterator, Sequence


def _names(node: ast.AST, context: type[ast.expr_context]) -> list[ast.Name]:
    return [x for x in ast.walk(node) if isinstance(x, ast.Name) and isinstance(x.ctx, context)]


def _assigned(*nodes: ast.AST) -> set[str]:
    return {name.id for node in nodes for name in _names(node, ast.Store)}


def _acts(node: ast.stmt) -> bool:
    """Whether a simple statement does more than assign variables."""
    stores = (x for x in ast.walk(node) if isinstance(x, ast.Subscript))
    return isinstance(node, ast.Expr | ast.Assert) or any(type(x.ctx) is ast.Store for x in stores)


def carried_uses(
    body: Sequence[ast.stmt], is_each: Callable[[ast.For], bool]
) -> Iterator[ast.Name]:
    """The names through which the body of an `each` loop acts on what other iterations left."""

    def reads(node: ast.AST, carried: set[str]) -> list[ast.Name]:
        return [name for name in _names(node, ast.Load) if name.id in carried]

    def walk(
        body: Sequence[ast.stmt], carried: set[str], inside: bool, tested: list[ast.Name]
    ) -> Iterator[ast.Name]:
        for node in body:
            if isinstance(node, ast.For) and is_each(node):
                carried |= _assigned(node)
                carried -= _assigned(node.target)
                yield from walk(node.body, carried, True, tested)
                carried |= _assigned(node)
            elif isinstance(node, ast.For):
                limits = tested + reads(node.iter, carried)
                carried -= _assigned(node.target)
                yield from walk(node.body, carried, inside, limits)
            elif isinstance(node, ast.If | ast.While):
                tests, other = tested + reads(node.test, carried), set(carried)
                yield from walk(node.body, carried, inside, tests)
                yield from walk(node.orelse, other, inside, tests)
                carried |= other
            elif used := reads(node, carried) + tested:
                carried |= _assigned(node)
                if inside and _acts(node):
                    yield used[0]
            elif not isinstance(node, ast.AugAssign):
                carried -= _assigned(node)

    return walk(body, set(), False, [])
