"""Apply a draft's edits to whole statements."""

import ast

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import comments
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.emit.tree import BLANK, Statement, Tree, comment_lines, new_clause, parse_statements


def restructure(draft: Draft, tree: Tree) -> None:
    plan, statements = draft.restructuring, tree.statements_by_origin(draft.syntax.tree)
    moved = [
        text
        for insertions in (plan.before, plan.after)
        for lines in insertions.values()
        for line in lines
        for text in comments(line)
    ]
    for node in (*plan.before, *plan.after, *plan.removed, *plan.unwrapped, *plan.eager):
        if node not in statements:
            raise RefusalError(
                draft.module, node, "graph code inside a `match` statement cannot be rewritten"
            )
    for original, statement in statements.items():
        _keep_inner_comments(draft, original, statement, moved)

    added: list[Statement] = []
    for node, lines in plan.before.items():
        new = [statement for line in lines for statement in parse_statements(line)]
        _head(statements[node]).insert_before(new)
        if node in plan.removed and new:
            _hand_over_remark(statements[node], new[-1], moved)
        added += new
    for node, lines in plan.after.items():
        statements[node].insert_after([statement for line in lines for statement in parse_statements(line)])
    for node in sorted(plan.ends_quietly - plan.removed, key=lambda node: node.lineno):
        (guard,) = parse_statements(f"try:\n pass\nexcept {draft.tf}.errors.OutOfRangeError:\n pass")
        statements[node].replace_with([guard])
        guard.set_body([statements[node]])
    for node in sorted(plan.removed | plan.unwrapped, key=lambda node: (node.lineno, node.col_offset)):
        statement = statements[node]
        if node not in plan.removed:
            statement.unwrap()
        elif not statement.is_clause:
            statement.remove(moved)
    drop_empty_clauses(tree.root)
    if plan.eager or draft.regions:
        _add_eager_blocks(
            draft, [statements[node] for node in sorted(plan.eager - plan.removed, key=position)], added
        )
    for definition in added:
        if definition.keyword == "FunctionDef":
            _set_apart(definition)


def _hand_over_remark(old: Statement, new: Statement, moved: list[str]) -> None:
    """The comment at the end of a line stays on the line that takes its place."""
    remark = old.trailing.comment
    is_free = old.is_simple and new.is_simple and not new.trailing.comment
    if remark and is_free and remark.value.rstrip() not in moved:
        old.trailing, new.trailing = new.trailing, old.trailing


def _add_eager_blocks(draft: Draft, statements: list[Statement], added: list[Statement]) -> None:
    """Neighbours share one block."""
    blocks = [statement for statement in added if statement.keyword == "With"]
    for statement in statements:
        blocks.append(new_clause(f"with {draft.bridge('eager')}():", []))
        statement.replace_with([blocks[-1]])
        blocks[-1].set_body([statement])
    for block in blocks:
        if block.preceding and (previous := block.preceding[-1]) in blocks:
            block.body[0].leading, block.leading = block.leading, []
            previous.set_body([*previous.body, *block.body])
            block.replace_with([])


def _head(statement: Statement) -> Statement:
    return statement.parent if statement.is_clause and statement.parent else statement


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
