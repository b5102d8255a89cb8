"""A long pipeline that we wrote on one line gets a line for each stage."""

import ast

from migrate_tfdata.analysis.scopes import statements_in
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import LONGEST_LINE, indentation_of
from migrate_tfdata.edits.spans import Span, Text
from migrate_tfdata.files.source import parse

_WIDEST = 120


def break_long_chains(draft: Draft, code: str) -> str:
    text = Text(code)
    too_long = _long_new_lines(draft.text.lines, text.lines)
    if not too_long:
        return code
    edits = []
    for node in statements_in(parse(code)):
        if not (isinstance(node, (ast.Assign, ast.Return)) and node.value and node.lineno in too_long):
            continue
        line, stages = text.lines[node.lineno - 1], _stages(text, node.value)
        is_own_line = node.end_lineno == node.lineno and text.starts_its_line(node)
        has_parentheses = text.with_parentheses(node.value) != text.span(node.value)
        fewest_stages = 2 if len(line) > _WIDEST else 3
        if is_own_line and not has_parentheses and len(stages) >= fewest_stages:
            indent = indentation_of(line)
            lines = "".join(f"{indent}{draft.indent_unit}{text[stage]}\n" for stage in stages)
            edits.append(text.edit(node.value, f"(\n{lines}{indent})"))
    return text.render(edits)


def _long_new_lines(old: list[str], new: list[str]) -> set[int]:
    """An author who writes long lines gets long lines, up to a limit."""
    width = min(max(LONGEST_LINE, *map(len, old)), _WIDEST)
    written = {line.strip() for line in old}
    return {number for number, line in enumerate(new, 1) if len(line) > width and line.strip() not in written}


def _stages(text: Text, node: ast.expr) -> list[Span]:
    """`a.b(1).c(2)` has the stages `a.b(1)` and `.c(2)`."""
    whole = text.span(node)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        earlier = node.func.value
        if isinstance(earlier, ast.Call) and text.span(earlier).start == whole.start:
            return [*_stages(text, earlier), Span(text.span(earlier).end, whole.end)]
    return [whole]
