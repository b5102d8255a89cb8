"""Comments and indentation of pieces of code."""

import io
import tokenize
from collections.abc import Iterator
from contextlib import suppress


def _tokens(code: str) -> Iterator[tokenize.TokenInfo]:
    # Inside a bracket, indentation means nothing, so any fragment can be read.
    with suppress(tokenize.TokenError, SyntaxError):
        yield from tokenize.generate_tokens(io.StringIO(f"({code}\n)").readline)


def comments(code: str) -> list[str]:
    if "#" not in code:
        return []
    return [token.string.rstrip() for token in _tokens(code) if token.type == tokenize.COMMENT]


def lines_inside_strings(code: str) -> set[int]:
    return {line for token in _tokens(code) for line in range(token.start[0], token.end[0])}


def hanging_brackets(code: str) -> list[tuple[int, int, int]]:
    """The row and column of each bracket that closes on a later row, and that row. All count from 0."""
    opened, found = [], []
    for token in _tokens(code):
        row, column = token.start[0] - 1, token.start[1] - (token.start[0] == 1)
        if token.type == tokenize.OP and token.string in "([{":
            opened.append((row, column))
        elif token.type == tokenize.OP and token.string in ")]}" and opened:
            found.append((*opened.pop(), row))
    return sorted(bracket for bracket in found if bracket[2] > bracket[0] and bracket[1] >= 0)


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
    return unit + shifted(code, add=unit)


def indentation_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
