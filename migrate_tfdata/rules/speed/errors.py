"""A bad record now costs its whole batch, which only a program that goes on after the error can tell."""

import ast

from migrate_tfdata.analysis.trace import Frame, Trace

SKIPS_BAD_RECORDS = frozenset(["InvalidArgumentError", "OpError", "ignore_errors"])
_CATCH_ALLS = frozenset(["BaseException", "Exception"])
_TAKES_ELEMENTS = frozenset(["eval", "evaluate", "fit", "get_next", "list", "next", "predict", "run"])


def may_catch_parse_errors(trace: Trace) -> bool:
    """By a handler that catches everything. Those that name the error are found by `SKIPS_BAD_RECORDS`."""
    frames = {frame.scope: frame for frame in trace.frames}
    return any(
        _swallows_everything(node) and _may_take_elements(frame, node)
        for frame in frames.values()
        for node in ast.walk(frame.scope.node)
        if isinstance(node, ast.Try)
    )


def _swallows_everything(node: ast.Try) -> bool:
    for handler in node.handlers:
        caught = {getattr(part, "id", "") for part in ast.walk(handler.type)} if handler.type else _CATCH_ALLS
        if caught & _CATCH_ALLS and not isinstance(handler.body[-1], ast.Raise):
            return True
    return False


def _may_take_elements(frame: Frame, node: ast.Try) -> bool:
    return any(
        isinstance(part, (ast.For, ast.comprehension)) or part in frame.callees or _names_a_take(part)
        for statement in node.body
        for part in ast.walk(statement)
    )


def _names_a_take(node: ast.AST) -> bool:
    """A model's step can take its own batch, from a feeder."""
    name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
    return name in _TAKES_ELEMENTS or "step" in name.split("_")
