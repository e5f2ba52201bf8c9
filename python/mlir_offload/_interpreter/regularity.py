"""Tells whether a kernel indexes an output only as its `each` loops do, by reading its source.

Each thread then owns one element. Otherwise the output is watched for races.
"""

import ast
import linecache
from types import FunctionType

from .constants import parse


def _is_each(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "each"


def _rank(loop: ast.For, ranks: dict[str, int]) -> int | None:
    match loop:
        case ast.For(ast.Tuple(names)):
            return len(names)
        case ast.For(_, ast.Call(_, [ast.Name(name)])):
            return ranks.get(name)
        case ast.For(_, ast.Call(_, [ast.Call(ast.Name("len")) | ast.Constant()])):
            return 1
    return None


def _own_loop(index: ast.expr, around: list[ast.AST]) -> ast.For | None:
    """The `each` loop whose variables the index just repeats."""
    for loop in around:
        if isinstance(loop, ast.For) and _is_each(loop.iter):
            names = {x.id for x in ast.walk(loop.target) if isinstance(x, ast.Name)}
            body = (node for statement in loop.body for node in ast.walk(statement))
            stores = {x.id for x in body if isinstance(x, ast.Name) and type(x.ctx) is ast.Store}
            is_plain = "range(" not in ast.unparse(loop.iter) and not names & stores
            return loop if is_plain and ast.unparse(loop.target) == ast.unparse(index) else None
    return None


def is_regular(function: FunctionType, name: str, ranks: dict[str, int]) -> bool:
    """`ranks` has the rank of each argument that is an array."""
    code = function.__code__
    if not (file := parse("".join(linecache.getlines(code.co_filename)))):
        return False
    definitions = (node for node in file.parents if isinstance(node, ast.FunctionDef))
    for tree in definitions:
        if min([tree.lineno, *(x.lineno for x in tree.decorator_list)]) == code.co_firstlineno:
            break
    else:
        return False
    for use in ast.walk(tree):
        if isinstance(use, ast.Name) and use.id == name:
            match list(file.around(use)):
                case [ast.Subscript(_, index), *around] if loop := _own_loop(index, around):
                    if _rank(loop, ranks) != ranks[name]:
                        return False
                case [ast.Attribute(_, "shape" | "dtype" | "ndim" | "size"), *_]:
                    pass
                case [ast.Call(callee) as call, *_] if (
                    _is_each(call) or ast.unparse(callee) == "len"
                ):
                    pass
                case _:
                    return False
    return True
