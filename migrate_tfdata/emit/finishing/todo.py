"""One searchable comment at each place that needs a person, for as long as it does."""

import ast
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from migrate_tfdata.analysis.scopes import first_line, position, statements_in
from migrate_tfdata.edits.layout import indentation_of, lines_inside_strings
from migrate_tfdata.edits.spans import Text
from migrate_tfdata.files.source import parse

MARKER = "TODO(migrate-tfdata)"
_START = f"# {MARKER}: "
# The conversion of Python 2 writes its own comments, which only a person removes.
_NOT_OURS = f"{_START}in Python 2, "
_WIDTH = 100


class Todo(NamedTuple):
    lines: range
    message: str
    statement: ast.stmt | None
    """The one below it."""


def with_todos(code: str, messages: Iterable[tuple[int, str]]) -> str:
    """Each message goes above the statement that holds its line."""
    text, lines = Text(code), code.split("\n")
    starts = list(filter(text.starts_its_line, statements_in(parse(code))))
    wanted: dict[int, dict[str, None]] = {}
    for line, message in messages:
        holders = [node for node in starts if first_line(node) <= line <= (node.end_lineno or 0)]
        if holders:
            wanted.setdefault(first_line(max(holders, key=position)) - 1, {})[message] = None
    for index, here in sorted(wanted.items(), reverse=True):
        is_continuation = index > 0 and lines[index - 1].endswith("\\")
        if not is_continuation:
            prefix = indentation_of(lines[index]) + "# "
            lines[index:index] = [prefix + part for message in here for part in _wrapped(message, prefix)]
    return "\n".join(lines)


def _wrapped(message: str, prefix: str) -> list[str]:
    width = max(_WIDTH - len(prefix), len(_START))
    return textwrap.wrap(f"{MARKER}: {message}", width, break_long_words=False, break_on_hyphens=False)


def without_todos(code: str) -> str:
    dropped = {line for todo in todos_in(code) for line in todo.lines}
    return "\n".join(line for number, line in enumerate(code.split("\n"), 1) if number not in dropped)


def todos_in(code: str) -> Iterator[Todo]:
    if MARKER not in code:
        return
    lines, in_strings = ["", *code.split("\n"), ""], lines_inside_strings(code)
    statements = sorted(statements_in(parse(code)), key=position)
    for first, line in enumerate(lines):
        is_ours = f"{line.lstrip()} ".startswith(_START) and not line.lstrip().startswith(_NOT_OURS)
        if not is_ours or first - 1 in in_strings:
            continue
        last = first
        while _goes_on(lines[last], lines[last + 1]):
            last += 1
        words = " ".join(part.strip().removeprefix("# ") for part in lines[first : last + 1])
        below = next((node for node in statements if first_line(node) > last), None)
        yield Todo(range(first, last + 1), words.removeprefix(f"{MARKER}: "), below)


def _goes_on(line: str, following: str) -> bool:
    """A line was broken only where the next word had no room. Any other comment is the user's own."""
    words = following.split()
    is_comment = len(words) > 1 and words[0] == "#" and MARKER not in following
    return is_comment and len(f"{line} {words[1]}") > _WIDTH
