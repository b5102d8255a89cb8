"""What becomes of a comment when its code is replaced or removed."""

import ast
from itertools import takewhile

import libcst as cst

from migrate_tfdata.edits.layout import comments, is_about_plumbing
from migrate_tfdata.edits.spans import Text
from migrate_tfdata.emit.statements.statement import Statement, comment_lines, comment_texts

_MOST_LINES_DROPPED = 2


def drop_plumbing_comments(statement: Statement) -> None:
    """A comment about plumbing goes with it, if it stands directly above it or at the end of its line."""
    above = comment_texts(list(takewhile(lambda line: line.comment, reversed(statement.leading))))
    if len(above) <= _MOST_LINES_DROPPED and is_about_plumbing(" ".join(above)):
        statement.leading = statement.leading[: -len(above)]
    if is_about_plumbing(statement.remark):
        statement.trailing = cst.TrailingWhitespace()


def hand_over_remark(old: Statement, new: Statement, moved: list[str]) -> None:
    """The comment at the end of a line stays on the line that takes its place."""
    has_room = old.is_simple and new.is_simple and not new.remark
    if old.remark and has_room and old.remark.rstrip() not in moved:
        old.trailing, new.trailing = new.trailing, old.trailing


def keep_inner_comments(text: Text, original: ast.AST, statement: Statement, moved: list[str]) -> None:
    """A comment inside an expression that was written anew goes above its statement."""
    parts: list[ast.AST]
    if statement.is_simple:
        parts = [original]
    elif isinstance(original, ast.With):
        parts = [item.context_expr for item in original.items]
    else:
        parts = [part for part in ast.iter_child_nodes(original) if isinstance(part, ast.expr)]
    written = [comment for part in parts for comment in comments(text[part])]
    if written:
        kept = comments(statement.code) + moved
        statement.leading += comment_lines([comment for comment in written if comment not in kept])
