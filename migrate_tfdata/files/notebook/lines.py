"""Find lines, strings and comments in code that Python's tokenizer would reject."""

import re
from collections.abc import Callable, Iterator

_PIECE = re.compile(
    r"""\#[^\n]* | ("{3}|'{3})(?:\\.|[^\\])*?\1 | (["'])(?:\\.|[^\\\n])*?\2 | \\\n | [()\[\]{}=?\n]""",
    re.DOTALL | re.VERBOSE,
)
_CONTINUED_LINE = re.compile(r"(?:[^\n]*\\\n)*[^\n]*")


def outer_pieces(code: str, start: int) -> Iterator[re.Match[str]]:
    """The comments, strings, line ends, `=` and `?` that are outside brackets."""
    depth = 0
    for piece in _PIECE.finditer(code, start):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if depth <= 0:
            yield piece


def continued_line(code: str, start: int) -> str:
    """A magic goes on after a backslash, whatever brackets and quotes it has."""
    line = _CONTINUED_LINE.match(code, start)
    return line[0] if line else ""


def comments(code: str) -> list[str]:
    return [piece[0] for piece in _PIECE.finditer(code) if piece[0].startswith("#")]


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def reindented(code: str, remove: str = "", add: str = "") -> str:
    return outside_strings(code, lambda line: add + line.removeprefix(remove))


def outside_strings(code: str, changed: Callable[[str], str]) -> str:
    """Change each line. Empty lines and the insides of strings stay as they are."""
    in_strings = {
        piece.start() + line_end.end()
        for piece in _PIECE.finditer(code)
        if piece[1] or piece[2]
        for line_end in re.finditer("\n", piece[0])
    }
    return re.sub(r"(?m)^.+", lambda line: line[0] if line.start() in in_strings else changed(line[0]), code)


def offset(code: str, line: int | None, byte: int | None) -> int:
    """Of a position from `ast`, which counts columns in UTF-8 bytes."""
    *before, own = code.split("\n")[:line]
    return sum(len(text) + 1 for text in before) + len(own.encode()[:byte].decode())
