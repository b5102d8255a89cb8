"""What code reads through the functions that it calls and the lambdas that it names."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Function, Partial, Value, atoms, join, leaves


def reads_through(frame: Frame, node: ast.AST, seen: set[Function]) -> Iterator[tuple[Frame, ast.AST]]:
    """The node itself comes first. `seen` collects the lambdas that were followed."""
    yield frame, node
    reads = list(frame.captured_by_callees(node))
    is_named = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript))
    for function in _lambdas_in(frame.values.get(node, ()) if is_named else ()):
        if function not in seen:
            seen.add(function)
            own = {name for scope in function.scope.walk() for name in scope.bindings}
            for part in ast.walk(function.node):
                if not (isinstance(part, ast.Name) and part.id in own):
                    reads.append((function.closure, part))
    for inner, read in reads:
        yield from reads_through(inner, read, seen)


def _lambdas_in(value: Value) -> list[Function]:
    bound = (join(one.callee, *one.arguments.values()) for one in atoms(leaves(value), Partial))
    functions = atoms(leaves(join(value, *bound)), Function)
    return [function for function in functions if isinstance(function.node, ast.Lambda)]
