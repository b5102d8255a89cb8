"""Apply a draft's edits to whole statements."""

import ast
from collections.abc import Sequence
from itertools import groupby, takewhile

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.edits.draft import Draft, Insertion
from migrate_tfdata.edits.layout import comments, is_about_plumbing
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.emit.statements.loops import rebuild_loop
from migrate_tfdata.emit.statements.tree import (
    BLANK,
    Statement,
    Tree,
    comment_lines,
    new_clause,
    parse_statements,
)


def restructured(draft: Draft, code: str, loops: Sequence[LoopEdit]) -> str:
    tree, plan = Tree(code), draft.restructuring
    statements = tree.statements_by_origin(draft.syntax.tree)
    insertions = [one for planned in (plan.before, plan.after) for ones in planned.values() for one in ones]
    moved = [text for one in insertions for text in comments(one.code)]
    for original, statement in statements.items():
        _keep_inner_comments(draft, original, statement, moved)
    eager = [statements[node] for node in plan.eager - plan.removed]
    added: list[Statement] = []
    for is_after, planned in enumerate((plan.before, plan.after)):
        for node, ones in planned.items():
            new = _parsed(draft, node, ones, eager)
            for statement in new:
                statement.indent_like(statements[node].parent)
            (statements[node].insert_after if is_after else statements[node].insert_before)(new)
            if node in plan.removed and not is_after:
                _hand_over_remark(statements[node], new[-1], moved)
            added += new
    for node in sorted(plan.ends_quietly, key=position):
        (guard,) = parse_statements(f"try:\n pass\nexcept {draft.tf}.errors.OutOfRangeError:\n pass")
        statements[node].replace_with([guard])
        guard.set_body([statements[node]])
    gone = {edit.loop.flag for edit in loops if edit.loop.flag}
    for node in sorted(plan.removed | gone, key=position):
        if not statements[node].is_clause:
            _remove(statements[node], moved, has_successor=node in plan.before)
    for edit in sorted(loops, key=lambda edit: position(edit.loop.node), reverse=True):
        rebuild_loop(edit, statements)
    suppressing = {
        edit.loop.guard
        for edit in loops
        if isinstance(edit.loop.guard, ast.With) and len(edit.loop.guard.items) == 1
    }
    for node in sorted((plan.unwrapped | suppressing) - plan.removed, key=position):
        _drop_plumbing_comments(statements[node])
        statements[node].unwrap()
    drop_empty_clauses(tree.root)
    _add_eager_blocks(draft, tree.root, set(eager))
    for definition in (one for one in added if one.keyword == "FunctionDef"):
        _set_apart(definition)
    return tree.code()


def _parsed(
    draft: Draft, node: ast.stmt, insertions: list[Insertion], eager: list[Statement]
) -> list[Statement]:
    new: list[Statement] = []
    plan = draft.restructuring
    for insertion in sorted(insertions, key=lambda one: one.order):
        statements = parse_statements(insertion.code)
        if node in plan.eager or (insertion.is_eager and plan.in_graph_scope(node)):
            eager += statements
        new += statements
    return new


def _remove(statement: Statement, moved: list[str], has_successor: bool) -> None:
    if not has_successor:
        _drop_plumbing_comments(statement)
    statement.remove(moved)


def _drop_plumbing_comments(statement: Statement) -> None:
    """A comment about plumbing goes with it, if it stands directly above it or at the end of its line."""
    above = list(takewhile(lambda line: line.comment, reversed(statement.leading)))
    if is_about_plumbing(" ".join(line.comment.value for line in above if line.comment)) and len(above) <= 2:
        statement.leading = statement.leading[: -len(above)]
    if statement.trailing.comment and is_about_plumbing(statement.trailing.comment.value):
        statement.trailing = type(statement.trailing)()


def _hand_over_remark(old: Statement, new: Statement, moved: list[str]) -> None:
    """The comment at the end of a line stays on the line that takes its place."""
    remark = old.trailing.comment
    is_free = old.is_simple and new.is_simple and not new.trailing.comment
    if remark and is_free and remark.value.rstrip() not in moved:
        old.trailing, new.trailing = new.trailing, old.trailing


def _add_eager_blocks(draft: Draft, parent: Statement, eager: set[Statement]) -> None:
    """Neighbours share one block."""
    body: list[Statement] = []
    for is_eager, group in groupby(parent.body, key=eager.__contains__):
        statements = list(group)
        if is_eager and not all(
            one.keyword == "FunctionDef" and not one.node.decorators for one in statements
        ):
            block = new_clause(f"with {draft.bridge('eager')}():", statements, parent)
            block.leading, statements[0].leading = statements[0].leading, []
            statements = [block]
        else:
            for inner in (part for one in statements for part in (one, *one.clauses)):
                _add_eager_blocks(draft, inner, eager)
        body += statements
    parent.set_body(body)


def _keep_inner_comments(draft: Draft, node: ast.AST, statement: Statement, moved: list[str]) -> None:
    """A comment inside an expression that was written anew goes above its statement."""
    parts = (
        [node]
        if statement.is_simple
        else [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    )
    if isinstance(node, ast.With):
        parts = [item.context_expr for item in node.items]
    written = [text for part in parts for text in comments(draft.text[part])]
    if written:
        statement.leading += comment_lines(
            [text for text in written if text not in comments(statement.code) + moved]
        )


def _set_apart(definition: Statement) -> None:
    assert definition.parent
    wanted = 1 if definition.parent.parent else 2
    for statement in (definition, *definition.following[:1]):
        blanks = next(
            (index for index, line in enumerate(statement.leading) if line.comment), len(statement.leading)
        )
        if statement.preceding:
            statement.leading = [BLANK] * (wanted - blanks) + statement.leading


def drop_empty_clauses(root: Statement) -> None:
    for statement in reversed(list(root.walk())):
        while (
            statement.clauses
            and not statement.clauses[-1].body
            and statement.clauses[-1].keyword in ("Else", "Finally")
        ):
            clause = statement.clauses.pop()
            (statement.clauses or [statement])[-1].footer += comment_lines(clause.all_comments())
        if statement.keyword == "Try" and not statement.clauses:
            statement.unwrap()
