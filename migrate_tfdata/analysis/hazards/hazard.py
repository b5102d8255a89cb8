"""A reason for code to keep its graph, and the questions about errors that several kinds of reason ask."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Frame, Site

_CATCH_ALL = ("BaseException", "Exception")
_EXPECTS_ERRORS = re.compile("[Rr]aises|suppress")


class Hazard(NamedTuple):
    frame: Frame
    node: ast.AST
    reason: str
    remedy: str


def caught_round(site: Site) -> set[str]:
    """The classes that the program catches round this place, in its own function and in the callers."""
    caught: set[str] = set()
    for frame in site.frame.callers():
        node = frame.call_towards(site)
        for outer in frame.module.syntax.ancestors(node) if node else ():
            if node and contains(frame.scope.node, outer):
                caught.update(_caught_by(outer, node))
    return caught


def may_catch(site: Site, *errors: str) -> bool:
    return not caught_round(site).isdisjoint((*errors, *_CATCH_ALL))


def _caught_by(block: ast.AST, node: ast.AST) -> Iterator[str]:
    kinds: list[ast.expr | None] = []
    if isinstance(block, ast.Try) and any(contains(statement, node) for statement in block.body):
        kinds = [handler.type for handler in block.handlers]
    elif isinstance(block, ast.With):
        calls = (item.context_expr for item in block.items if isinstance(item.context_expr, ast.Call))
        expecting = (call for call in calls if _EXPECTS_ERRORS.search(ast.unparse(call.func)))
        kinds = [argument for call in expecting for argument in call.args]
    for kind in kinds:
        members = kind.elts if isinstance(kind, ast.Tuple) else [kind]
        yield from (ast.unparse(one).rpartition(".")[2] if one else "BaseException" for one in members)
