"""Lines that were aligned with an opening bracket follow it, when an edit in front moves the bracket."""

import ast
from bisect import bisect_left

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import hanging_brackets, indentation_of, lines_inside_strings
from migrate_tfdata.edits.spans import Edit, Place, Span


def realign(draft: Draft) -> None:
    starts = sorted(edit.span.start for edit in draft.edits)
    pending: list[ast.AST] = list(draft.syntax.tree.body) if starts else []
    while pending:
        node = pending.pop()
        if getattr(node, "lineno", 0) == getattr(node, "end_lineno", 0):
            continue
        span = draft.text.span(node)
        if bisect_left(starts, span.start) == bisect_left(starts, span.end):
            continue
        if hasattr(node, "body") and not isinstance(node, ast.expr):
            pending += ast.iter_child_nodes(node)
        else:
            _realign(draft, node, span)


def _embedded(edit: Edit) -> list[Place]:
    return [part for part in edit.parts[:1] if not isinstance(part, str)]


def _realign(draft: Draft, node: ast.AST, span: Span) -> None:
    text, first = draft.text, getattr(node, "lineno", 1)
    edits = [
        edit for edit in draft.edits if span.start <= edit.span.start < span.end and text[edit.span].strip()
    ]
    code = " " * (span.start - text.offset(first, 0)) + text[span]
    fixed, moves = lines_inside_strings(code), dict[int, int]()
    for row, column, last_row in hanging_brackets(code):
        start = text.offset(first + row, 0)
        before = text.render(edits, Span(start, start + column))
        around = (edit for edit in edits if edit.span.start < start + column < edit.span.end)
        is_replaced = any(edit.span not in map(text.span, _embedded(edit)) for edit in around)
        if (
            indentation_of(text.lines[first + row]) == " " * (column + 1)
            and not is_replaced
            and "\n" not in before
        ):
            move = len(before) - column + moves.get(row, 0)
            moves.update((later, move) for later in range(row + 1, last_row + 1) if later not in fixed)
    for row, move in moves.items():
        start, width = text.offset(first + row, 0), len(indentation_of(text.lines[first + row - 1]))
        if move and width + move > 0 and text.lines[first + row - 1].strip():
            indent = Span(start, start + width)
            draft.edits[:] = [
                Edit(indent, (" " * (width + move),)),
                *(e for e in draft.edits if e.span != indent),
            ]
