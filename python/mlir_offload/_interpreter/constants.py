"""Tells whether a negative index is a constant, which counts from the end.

A value does not show how it was computed, so this reads the source. Where it cannot tell, it says
that the index is a constant, so that a valid program is never reported.
"""

import ast
import functools
import linecache
from collections.abc import Iterator, Sequence
from types import FrameType

from .places import Place, user_frames

_VARYING = {"each", "thread_id", "block_id", "global_id", "grid_size", "shuffle"}
_VARYING |= {"lane_id", "subgroup_id"}
_Function = ast.FunctionDef | ast.Lambda


class _File:
    def __init__(self, text: str) -> None:
        self.parents: dict[ast.AST, ast.AST] = {}
        self.nodes: dict[tuple[int | None, ...], ast.AST] = {}
        for node in ast.walk(ast.parse(text)):
            self.parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
            if isinstance(node, ast.Subscript | ast.Call):
                span = node.lineno, node.end_lineno, node.col_offset, node.end_col_offset
                self.nodes[span] = node

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """What encloses a node, up to its function."""
        while node in self.parents:
            yield (node := self.parents[node])
            if isinstance(node, _Function):
                return


@functools.lru_cache(maxsize=16)
def parse(text: str) -> _File | None:
    try:
        return _File(text)
    except (SyntaxError, ValueError):
        return None


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


class _Call:
    """One call that is under way, with the calls that led to it."""

    def __init__(self, frames: Sequence[FrameType]) -> None:
        self.frame, self.callers = frames[0], frames[1:]
        self.file = parse("".join(linecache.getlines(self.frame.f_code.co_filename)))
        span = Place(self.frame.f_code, self.frame.f_lasti).span
        self.node = self.file.nodes.get(span) if self.file else None
        self.seen: set[ast.AST] = set()

    def varies(self, node: ast.AST) -> bool:
        if node in self.seen:
            return False
        self.seen.add(node)
        match node:
            case ast.Name(name):
                return self._name_varies(node, name)
            case ast.Attribute(attr="ndim" | "dtype"):
                return False
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _VARYING:
                return True
        return any(map(self.varies, ast.iter_child_nodes(node)))

    def _name_varies(self, use: ast.AST, name: str) -> bool:
        code = self.frame.f_code
        if name not in code.co_varnames + code.co_cellvars or not self.file:
            return False
        if getattr(self.frame.f_locals.get(name), "ndim", 0):
            return True
        file, around = self.file, list(self.file.around(use))
        stores = [
            node
            for node in ast.walk(around[-1])
            if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)
        ]
        # The last store that every path to the use passes hides the stores before it.
        certain = [store for store in stores if self._dominates(store, use, around)]
        last = max(certain, key=_end, default=None)
        outer = list(file.around(last)) if last else []
        loops = [x for x in around if isinstance(x, ast.For | ast.While) and x not in outer]
        limit = _end(loops[-1] if loops else use)
        for store in stores:
            if (_end(last) if last else (0, 0)) <= _end(store) <= limit:
                controls = [x for x in file.around(store) if x not in outer and store is not last]
                if self._stored_varies(store) or any(map(self._control_varies, controls)):
                    return True
        return not last and self._argument_varies(around[-1], name)

    def _statement(self, store: ast.AST) -> ast.AST:
        assert self.file
        return next((x for x in self.file.around(store) if isinstance(x, ast.stmt)), store)

    def _dominates(self, store: ast.AST, use: ast.AST, around: list[ast.AST]) -> bool:
        assert self.file
        statement = self._statement(store)
        if isinstance(statement, ast.For):
            return any(x in around for x in statement.body)
        parent = self.file.parents[statement]
        blocks = getattr(parent, "body", []), getattr(parent, "orelse", [])
        block = next((x for x in blocks if isinstance(x, list) and statement in x), [])
        return _end(statement) < _end(use) and any(x in around for x in block if x is not statement)

    def _stored_varies(self, store: ast.AST) -> bool:
        match statement := self._statement(store):
            case ast.For():
                return self._control_varies(statement)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if store in targets:
                pairs = zip(targets, values, strict=False)
                return any(self.varies(value) for target, value in pairs if target is store)
            case ast.AugAssign(target, _, value):
                return self.varies(value) or self.varies(target)
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                return self.varies(value)
        return False

    def _control_varies(self, node: ast.AST) -> bool:
        match node:
            case ast.While() | ast.For(iter=ast.Call(ast.Name("range"))):
                return True
            case ast.For(iter=ast.Tuple()):
                return False  # It is unrolled, and only some of its items may vary.
            case ast.For(iter=test) | ast.If(test=test):
                return self.varies(test)
        return False

    def _argument_varies(self, function: ast.AST, name: str) -> bool:
        if not isinstance(function, _Function):
            return False
        spec = function.args
        names = [argument.arg for argument in spec.posonlyargs + spec.args]
        if not self.callers:
            # A default that the call leaves out is a constant.
            return name in names[: len(names) - len(spec.defaults)]
        caller = _Call(self.callers)
        if not isinstance(call := caller.node, ast.Call):
            return False
        given = dict(zip(names, call.args, strict=False))
        given.update({keyword.arg: keyword.value for keyword in call.keywords if keyword.arg})
        return name in given and caller.varies(given[name])


def is_constant_index(position: int, count: int) -> bool:
    """Whether that one of the `count` indices that the user's code is now using is a constant."""
    call = _Call(list(user_frames()))
    if not isinstance(call.node, ast.Subscript | ast.Call):
        return True
    if isinstance(call.node, ast.Subscript):
        index = call.node.slice
    elif len(call.node.args) > 1:  # An atomic.
        index = call.node.args[1]
    else:
        return True
    if isinstance(index, ast.Tuple) and len(index.elts) == count:
        return not call.varies(index.elts[position])
    return count > 1 or not call.varies(index)
