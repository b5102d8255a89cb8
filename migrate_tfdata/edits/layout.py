"""Comments and indentation of pieces of code."""

import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

LONGEST_LINE = 100
_PLUMBING = re.compile(
    r"(?i)\b(sess(ion)?s?|iterators?|(re-?)?initiali[sz]\w*|coord\w*|threads?|runners?|placeholders?"
    r"|graph|end of (the )?data\w*)\b"
)
_LASTING = re.compile(r"TODO|FIXME|XXX|NOTE|https?:|pylint|noqa|type:|migrate-tfdata|=|\w\(")


def _tokens(code: str) -> Iterator[tokenize.TokenInfo]:
    # Inside a bracket, indentation means nothing, so any fragment can be read.
    with suppress(tokenize.TokenError, SyntaxError):
        yield from tokenize.generate_tokens(io.StringIO(f"({code}\n)").readline)


def comments(code: str) -> list[str]:
    if "#" not in code:
        return []
    return [token.string.rstrip() for token in _tokens(code) if token.type == tokenize.COMMENT]


def lines_inside_strings(code: str) -> set[int]:
    """The rows, counted from 0, that start inside a string."""
    return {line for token in _tokens(code) for line in range(token.start[0], token.end[0])}


def hanging_brackets(code: str) -> list[tuple[int, int, int]]:
    """The row and column of each bracket that closes on a later row, and that row. All count from 0."""
    opened, found = [], []
    for token in _tokens(code):
        row, column = token.start[0] - 1, token.start[1]
        if row == 0:
            column -= 1  # For the bracket that `_tokens` adds.
        if token.type == tokenize.OP and token.string in "([{":
            opened.append((row, column))
        elif token.type == tokenize.OP and token.string in ")]}" and opened:
            found.append((*opened.pop(), row))
    return sorted(
        (row, column, last_row) for row, column, last_row in found if last_row > row and column >= 0
    )


def shifted(code: str, remove: str = "", add: str = "") -> str:
    """Change the indentation of all lines but the first, except inside strings."""
    if "\n" not in code:
        return code
    fixed = lines_inside_strings(code) | {0}
    lines = code.split("\n")
    return "\n".join(
        line if number in fixed or not line.strip() else add + line.removeprefix(remove)
        for number, line in enumerate(lines)
    )


def indented(code: str, unit: str) -> str:
    return unit + shifted(code, add=unit) if code else ""


def indentation_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def evenly_indented(code: str) -> str:
    """Each block gets its parent's indentation, and then what it had of its own or else a tab."""
    lines, margins, starts_line = code.split("\n"), [""], True
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.INDENT:
            extends_margin = token.string.startswith(margins[-1]) and token.string != margins[-1]
            margins.append(token.string if extends_margin else f"{margins[-1]}\t")
        elif token.type == tokenize.DEDENT:
            margins.pop()
        elif token.type not in (tokenize.NL, tokenize.COMMENT, tokenize.ENDMARKER):
            if starts_line:
                lines[token.start[0] - 1] = margins[-1] + lines[token.start[0] - 1].lstrip()
            starts_line = token.type == tokenize.NEWLINE
    return "\n".join(lines)


def is_about_plumbing(comment: str) -> bool:
    """Pragmas and notes to the maintainer are about more than the line below them."""
    return bool(_PLUMBING.search(comment)) and not _LASTING.search(comment)
