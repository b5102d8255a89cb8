"""The comments that keep a risk in sight once the file is Python 3. Each is a finding until it is deleted."""

import ast
import re
from collections.abc import Iterable, Iterator

from migrate_tfdata.analysis.scopes import first_line
from migrate_tfdata.files.conversion import TODO_MARK
from migrate_tfdata.python2.tree import Tree

_TODO = re.compile(rf"[ \t]*{re.escape(TODO_MARK)}(.*)")


def message_of(risk: str) -> str:
    return f"in Python 2, {risk}, and then delete the TODO"


def with_todos(tree: Tree, risks: Iterable[tuple[ast.AST, str]]) -> str:
    """Each goes above the statement that holds its node."""
    lines = tree.text.split("\n")
    present = set(todos_in(tree.text))
    wanted = dict.fromkeys((_line_to_mark(tree, node, lines), risk) for node, risk in risks)
    for line, risk in sorted(wanted, reverse=True):
        if (line, risk) not in present:
            code = lines[line - 1]
            lines.insert(line - 1, code[: len(code) - len(code.lstrip())] + TODO_MARK + risk)
    return "\n".join(lines)


def todos_in(text: str) -> Iterator[tuple[int, str]]:
    """Each risk, with the line of the code below its comment."""
    if TODO_MARK not in text:
        return
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if todo := _TODO.match(line):
            below = (at for at in range(index, len(lines)) if lines[at].strip()[:1] not in ("", "#"))
            yield next(below, index) + 1, todo[1].rstrip()


def _line_to_mark(tree: Tree, node: ast.AST, lines: list[str]) -> int:
    statements = [step for step in (node, *tree.ancestors(node)) if isinstance(step, ast.stmt)]
    for statement in statements:
        line = first_line(statement)
        starts_line = not lines[statement.lineno - 1].encode()[: statement.col_offset].strip()
        if starts_line and not lines[line - 2].endswith("\\"):
            return line
        # After a semicolon, the first statement of the line has the room.
        siblings = (one for one in ast.iter_child_nodes(tree.parents[statement]) if isinstance(one, ast.stmt))
        first = next(one for one in siblings if (one.end_lineno or 0) >= line)
        if first is not statement:
            return _line_to_mark(tree, first, lines)
    return first_line(statements[-1])
