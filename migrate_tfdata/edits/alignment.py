"""Lines that were aligned with an opening bracket follow it, when an edit in front moves the bracket."""

import ast
from bisect import bisect_left

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import hanging_brackets, indentation_of, lines_inside_strings
from migrate_tfdata.edits.spans import Edit, Span, Text

_HAS_POSITION = (ast.stmt, ast.expr, ast.excepthandler, ast.keyword)


def realign(draft: Draft) -> None:
    realign_edits(draft.text, draft.syntax.tree, draft.edits)


def realign_edits(text: Text, tree: ast.Module, edits: list[Edit]) -> None:
    """Add to the edits of a text those that keep its lines aligned."""
    starts = sorted(edit.span.start for edit in edits)
    pending: list[ast.AST] = list(tree.body) if starts else []
    while pending:
        node = pending.pop()
        if not isinstance(node, _HAS_POSITION) or node.lineno == node.end_lineno:
            continue
        span = text.span(node)
        holds_an_edit = bisect_left(starts, span.start) < bisect_left(starts, span.end)
        if not holds_an_edit:
            continue
        if hasattr(node, "body") and not isinstance(node, ast.expr):
            pending += ast.iter_child_nodes(node)
        else:
            for line, move in _moves(text, edits, span, node.lineno).items():
                _move_line(text, edits, line, move)


def _moves(text: Text, edits: list[Edit], span: Span, first_line: int) -> dict[int, int]:
    """By how many columns each line of a span has to move."""
    edits = [one for one in edits if span.start <= one.span.start < span.end and text[one.span].strip()]
    code = " " * (span.start - text.offset(first_line, 0)) + text[span]
    in_strings = lines_inside_strings(code)
    moves: dict[int, int] = {}
    for row, column, last_row in hanging_brackets(code):
        line = first_line + row
        bracket = text.offset(line, 0) + column
        before = text.render(edits, Span(bracket - column, bracket))
        next_line = text.lines[line]  # That list counts from 0.
        was_aligned = indentation_of(next_line) == " " * (column + 1)
        if not was_aligned or "\n" in before or any(_replaces(text, edit, bracket) for edit in edits):
            continue
        move = len(before) - column + moves.get(line, 0)
        for later in range(row + 1, last_row + 1):
            if later not in in_strings:
                moves[first_line + later] = move
    return moves


def _replaces(text: Text, edit: Edit, offset: int) -> bool:
    """An edit that only appends to its span leaves the text in it where it is."""
    if not edit.span.start < offset < edit.span.end:
        return False
    first = edit.parts[0] if edit.parts else ""
    return isinstance(first, str) or text.span(first) != edit.span


def _move_line(text: Text, edits: list[Edit], line: int, move: int) -> None:
    code, start = text.lines[line - 1], text.offset(line, 0)
    width = len(indentation_of(code))
    if move and width + move > 0 and code.strip():
        indent = Span(start, start + width)
        others = [edit for edit in edits if edit.span != indent]
        edits[:] = [Edit(indent, (" " * (width + move),)), *others]
