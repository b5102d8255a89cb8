"""Take one statement out of a text, where that needs no tree of statements."""

import ast

from migrate_tfdata.analysis.scopes import blocks_of, statements_in
from migrate_tfdata.edits.layout import comments, indentation_of
from migrate_tfdata.edits.spans import Edit, Span, Text


def without(text: Text, tree: ast.Module, statement: ast.stmt, keeps_comments: bool = True) -> Edit:
    """It becomes `pass` if its block or its line needs a statement."""
    lines = text.line_span(statement.lineno, statement.end_lineno or 0)
    rest = text.text[text.span(statement).end : lines.end].strip()
    shares_line = not text.starts_its_line(statement) or rest.startswith(";")
    blocks = (block for node in (tree, *statements_in(tree)) for block in blocks_of(node))
    if shares_line or [statement] in blocks:
        return text.edit(statement, "pass")
    if keeps_comments and (kept := comments(text[lines].strip())):
        indent = indentation_of(text.lines[statement.lineno - 1])
        return text.edit(lines, "".join(f"{indent}{comment}\n" for comment in kept))
    is_own_paragraph = text.text.endswith("\n\n", 0, lines.start) and text.text.startswith("\n", lines.end)
    return text.edit(Span(lines.start - 1, lines.end) if is_own_paragraph else lines)
