"""The end of the data: which statements can meet it, and which handlers catch it."""

import ast
from collections.abc import Sequence
from enum import Enum, auto

from migrate_tfdata.edits.draft import ANY_CALL, Draft
from migrate_tfdata.edits.raising.liveness import inside, reads
from migrate_tfdata.edits.raising.markers import pulls_in
from migrate_tfdata.emit.tree import Statement


class Catch(Enum):
    ONLY_THE_END = auto()
    THE_END_AND_MORE = auto()
    OTHER_ERRORS = auto()
    UNKNOWN = auto()


def _catch_of(draft: Draft, handler: ast.ExceptHandler) -> Catch:
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    spelled = (ast.unparse(kind) if kind else "Exception" for kind in kinds)
    names = {(draft.outside_name(name) or name).rpartition(".")[2] for name in spelled}
    if names == {"OutOfRangeError"}:
        return Catch.ONLY_THE_END
    if names & {"BaseException", "Exception", "OpError", "OutOfRangeError"}:
        return Catch.THE_END_AND_MORE
    is_known = all(
        name.endswith(("Error", "Interrupt", "Iteration", "Exit")) and "Range" not in name for name in names
    )
    return Catch.OTHER_ERRORS if is_known else Catch.UNKNOWN


def end_handler(draft: Draft, block: Statement) -> tuple[Statement, Catch] | None:
    """The first clause of a `try` that may catch the end."""
    for clause in block.clauses if block.keyword == "Try" else []:
        if (
            isinstance(clause.tree, ast.ExceptHandler)
            and (catch := _catch_of(draft, clause.tree)) is not Catch.OTHER_ERRORS
        ):
            return clause, catch
    return None


def uses_the_error(handler: Statement) -> bool:
    name = getattr(handler.tree, "name", None)
    return any(
        name in reads(inner) or (isinstance(inner.tree, ast.Raise) and not inner.tree.exc)
        for inner in inside(handler.body)
    )


def calls_any(statement: Statement, functions: set[str]) -> bool:
    nodes = list(ast.walk(statement.tree))
    if ANY_CALL in functions and any(
        isinstance(node, (ast.Call, ast.For, ast.comprehension)) for node in nodes
    ):
        return True
    return any(
        getattr(node, "id", None) in functions or getattr(node, "attr", None) in functions for node in nodes
    )


def may_meet_the_end(draft: Draft, block: Sequence[Statement]) -> bool:
    """Whether an OutOfRangeError may come out of these statements."""
    for statement in block:
        if statement.keyword == "FunctionDef":
            continue
        is_raise = isinstance(statement.tree, ast.Raise) and (
            not statement.tree.exc or "OutOfRange" in statement.code
        )
        if is_raise or pulls_in(statement.tree) or calls_any(statement, draft.pulling_functions):
            return True
        found = end_handler(draft, statement)
        is_caught = found is not None and found[1] is not Catch.UNKNOWN
        if may_meet_the_end(draft, [*([] if is_caught else statement.body), *statement.clauses]):
            return True
    return False
