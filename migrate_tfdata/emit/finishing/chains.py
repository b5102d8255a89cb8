"""A long pipeline that we wrote on one line gets a line for each stage."""

import ast

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import LONGEST_LINE, indentation_of
from migrate_tfdata.edits.spans import Span, Text
from migrate_tfdata.files.source import parse

_WIDEST = 120


def break_long_chains(draft: Draft, code: str) -> str:
    text, before = Text(code), draft.module.syntax.source.text.split("\n")
    authors_lines, width = set(map(str.strip, before)), min(max(LONGEST_LINE, *map(len, before)), _WIDEST)
    too_long = {
        number
        for number, line in enumerate(text.lines, 1)
        if len(line) > width and line.strip() not in authors_lines
    }
    edits = []
    for node in ast.walk(parse(code)) if too_long else ():
        if not (isinstance(node, (ast.Assign, ast.Return)) and node.value and node.lineno in too_long):
            continue
        stages = _stages(text, node.value)
        fewest = 2 if len(text.lines[node.lineno - 1]) > _WIDEST else 3
        is_plain = text.with_parentheses(node.value) == text.span(node.value) and text.starts_its_line(node)
        if node.end_lineno == node.lineno and is_plain and len(stages) >= fewest:
            indent = indentation_of(text.lines[node.lineno - 1])
            lines = "".join(f"{indent}{draft.indent_unit}{text[stage]}\n" for stage in stages)
            edits.append(text.edit(node.value, f"(\n{lines}{indent})"))
    return text.render(edits)


def _stages(text: Text, node: ast.expr) -> list[Span]:
    """`a.b(1).c(2)` has the stages `a.b(1)` and `.c(2)`."""
    whole = text.span(node)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        earlier = node.func.value
        if isinstance(earlier, ast.Call) and text.span(earlier).start == whole.start:
            return [*_stages(text, earlier), Span(text.span(earlier).end, whole.end)]
    return [whole]
