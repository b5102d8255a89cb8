"""Variables that Python 2 let out of their statement, and special methods that are no longer called."""

import ast
import builtins
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import Scope, end_position, position
from migrate_tfdata.python2.risks.kinds import Risk
from migrate_tfdata.python2.tree import Tree

_HOOKS = {"__cmp__": "__lt__", "__div__": "__truediv__", "__getslice__": "__getitem__"}
_HOOKS |= {"__idiv__": "__itruediv__", "__rdiv__": "__rtruediv__"}


def leaked_variables(tree: Tree) -> Iterator[Risk]:
    for node in tree.parents:
        if isinstance(node, ast.ListComp) and (outer := tree.scope_of(node)) is outer.block:
            for name in tree.scopes.by_node[node].bindings:
                if read := _next_read(tree, outer, name, node):
                    yield read, f"`{name}` was the last item of the list comprehension above; set it yourself"
        elif isinstance(node, ast.ExceptHandler) and node.name:
            if read := _next_read(tree, tree.scope_of(node), node.name, node):
                yield read, f"`{node.name}` outlived its `except` block; assign it to another name there"
            for inner in ast.walk(node):
                match inner:
                    case ast.Attribute(ast.Name(name), "message") if name == node.name and _is_builtin(node):
                        yield inner, f"exceptions had a `message`; write `str({name})`"


def _is_builtin(handler: ast.ExceptHandler) -> bool:
    """TensorFlow's errors still have a message."""
    return isinstance(handler.type, ast.Name) and hasattr(builtins, handler.type.id)


def _next_read(tree: Tree, scope: Scope, name: str, after: ast.AST) -> ast.Name | None:
    """The first read that follows, unless the variable is set again before it."""
    start = end_position(after)
    reads = [read.root for read in scope.reads if read.root.id == name and position(read.root) >= start]
    if not reads:
        return None
    first = min(reads, key=position)
    statement = next(step for step in tree.ancestors(after) if isinstance(step, ast.stmt))
    # In `x = [x for x in rows]`, the assignment comes last.
    since = position(statement) if isinstance(statement, ast.Assign) else start
    is_set_again = any(since <= position(one) <= position(first) for one in scope.bindings.get(name, ()))
    return None if is_set_again else first


def lost_hooks(tree: Tree) -> Iterator[Risk]:
    for node, scope in tree.scopes.by_node.items():
        if isinstance(node, ast.ClassDef):
            for old, new in _HOOKS.items():
                for method in scope.bindings.get(old, ()):
                    if isinstance(method, ast.FunctionDef) and new not in scope.bindings:
                        yield method, f"`{old}` was called, which it no longer is; define `{new}`"
