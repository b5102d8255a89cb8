"""Turn a cell into plain Python, and remember where each line came from."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.notebook import CELL, MAGIC, REPEAT, SHOW
from migrate_tfdata.files.notebook.lines import continued_line, indentation, offset, outer_pieces, reindented
from migrate_tfdata.files.notebook.magics import Magic, is_bare_magic
from migrate_tfdata.files.python_source import parse
from migrate_tfdata.findings import Code

INDENT = "    "
REPEAT_HEADER = f"for {REPEAT} in {MAGIC}():\n"
_RESERVED = re.compile(rf"\b(?:{CELL}|{MAGIC}|{REPEAT}|{SHOW})\b")
_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
# Colab allows its `#@title` comments above a cell magic.
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(%%\w.*)\n?")
_ASSIGNED_MAGIC = re.compile(r"[ \t]*(?=!|%\w)")
_ESCAPES = tuple("!%?,;/")


class Origin(NamedTuple):
    """A line of the cell, and how far to the right its code is in the module."""

    line: int
    shift: int = 0

    def column(self, in_module: int) -> int:
        return max(in_module - self.shift, 1)


@dataclass
class Cell:
    """`source` is `head`, then the code that `body` stands for, then `tail`. Lines end in a line feed."""

    number: int
    source: str
    head: str = ""
    body: str = ""
    tail: str = ""
    indent: str = ""
    cell_magics: list[Magic] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    # The magics and shell lines, each with the line that it starts on.
    commands: list[tuple[int, str]] = field(default_factory=list)

    @property
    def marker(self) -> str:
        reads = (read.code for magic in self.cell_magics for read in magic.reads)
        return f"{CELL}({', '.join([str(self.number), *reads])})\n"

    @property
    def is_python(self) -> bool:
        return all(magic.runner for magic in self.cell_magics)

    @property
    def repeats(self) -> bool:
        return self.body.startswith(REPEAT_HEADER)


def masked_cell(number: int, source: str, magics: list[Magic], *, parses: bool = True) -> Cell:
    """Adds the cell's line magics to `magics`, and refers to them by their place in it."""
    cell = Cell(number, source.replace("\r\n", "\n").replace("\r", "\n"))
    code = _take_apart(cell)
    first_line = cell.head.count("\n") + 1
    if not cell.is_python:
        if cell.cell_magics[-1].name in ("bash", "script", "sh", "shell", "sx", "system"):
            cell.commands = list(_shell_lines(cell.tail, first_line))
        return cell
    if reserved := _RESERVED.search(code):
        line = first_line + code.count("\n", 0, reserved.start())
        message = f"migrate-tfdata uses the name {reserved[0]} to read notebooks; rename it"
        raise SourceError(Code.INVALID_SYNTAX, message, line, cell=number)
    _mask_lines(cell, code, first_line, magics)
    if not parses:
        return cell
    try:
        tree = parse(cell.body)
    except SourceError as error:
        origin = cell.origins[min(error.line, len(cell.origins)) - 1]
        raise SourceError(
            error.code, error.message, origin.line, origin.column(error.column), number
        ) from error
    if tree.body and any(magic.runner and magic.runner.repeats for magic in cell.cell_magics):
        cell.body = REPEAT_HEADER + reindented(cell.body, add=INDENT)
        cell.origins = [Origin(1), *(Origin(line, shift + len(INDENT)) for line, shift in cell.origins)]
    elif tree.body:
        _mask_displayed(cell, tree.body[-1])
    return cell


def _take_apart(cell: Cell) -> str:
    """Set aside the cell magics, and the blank lines and indentation that IPython ignores."""
    start = 0
    while cell.is_python and (header := _CELL_MAGIC.match(cell.source, start)):
        cell.cell_magics.append(Magic(header[1]))
        start = header.end()
    if blank := _BLANK_LINES.match(cell.source, start):
        start = blank.end()
    cell.head, rest = cell.source[:start], cell.source[start:]
    end = len(rest.rstrip())
    code = rest[:end] + rest[end:].partition("\n")[0] if end and cell.is_python else ""
    cell.tail = rest[len(code) :]
    statements = (line for line in code.split("\n") if line.strip() and not line.lstrip().startswith("#"))
    cell.indent = indentation(next(statements, ""))
    return reindented(code, remove=cell.indent)


def _shell_lines(script: str, first_line: int) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(script):
        line = continued_line(script, start)
        yield first_line + script.count("\n", 0, start), line
        start += len(line) + 1


def _mask_lines(cell: Cell, code: str, line: int, magics: list[Magic]) -> None:
    masked = []
    for text, magic in _logical_lines(code):
        count = text.count("\n") + 1
        origins = [Origin(line + index, -len(cell.indent)) for index in range(count)]
        if magic:
            cell.commands.append((line, indentation(text) + magic.target + magic.text))
            text, origins = _mask(magic, len(magics), indentation(text), origins)
            magics.append(magic)
        masked.append(text + "\n")
        cell.origins += origins
        line += count
    cell.body = "".join(masked)


def _logical_lines(code: str) -> Iterator[tuple[str, Magic | None]]:
    start = 0
    while start < len(code):
        line = continued_line(code, start)
        begin = start + len(indentation(line))
        end, escape = _end_or_escape(code, begin)
        if escape is None:
            yield code[start:end], None
        else:
            magic = Magic(continued_line(code, escape), target=code[begin:escape])
            end = escape + len(magic.text)
            yield code[start:end], magic
        start = end + 1


def _end_or_escape(code: str, begin: int) -> tuple[int, int | None]:
    """Where the Python that starts at `begin` ends, and where a magic starts if there is one."""
    if code.startswith(_ESCAPES, begin) or (begin == 0 and is_bare_magic(code)):
        return begin, begin
    for piece in outer_pieces(code, begin):
        if piece[0] == "\n":
            return piece.start(), None
        if piece[0] == "=" and (gap := _ASSIGNED_MAGIC.match(code, piece.end())):
            return gap.end(), gap.end()
        if piece[0] == "?" and not continued_line(code, piece.end()).strip("? \t"):
            return begin, begin
    return len(code), None


def _mask(magic: Magic, index: int, indent: str, origins: list[Origin]) -> tuple[str, list[Origin]]:
    call = f"{MAGIC}({', '.join([str(index), *(read.code for read in magic.reads)])})"
    if not (magic.runner and magic.runs_statement):
        return indent + magic.target + call, origins[: magic.target.count("\n") + 1]
    if magic.runner.repeats:
        header, target = f"for {magic.target.rstrip().removesuffix('=').strip() or REPEAT} in {call}:", ""
    else:
        header, target = f"with {call}:", magic.target
    text = f"{indent}{header}\n{indent}{INDENT}{target}{magic.arguments}"
    shift = origins[0].shift + len(INDENT + target) - len(magic.target + magic.command)
    return text, [origins[0], Origin(origins[0].line, shift), *origins[1:]]


def _mask_displayed(cell: Cell, last: ast.stmt) -> None:
    if isinstance(last, ast.With) and is_call_of(MAGIC, last.items[0].context_expr):
        last = last.body[-1]
    # `print` returns nothing to display, and ends so many cells that it is best left plain.
    if not isinstance(last, ast.Expr) or is_call_of(MAGIC, last.value) or is_call_of("print", last.value):
        return
    body = cell.body
    start, end = (
        offset(body, last.lineno, last.col_offset),
        offset(body, last.end_lineno, last.end_col_offset),
    )
    if not body[end:].lstrip(" \t").startswith(";"):
        cell.body = f"{body[:start]}{SHOW}({body[start:end]}){body[end:]}"
        line, shift = cell.origins[last.lineno - 1]
        cell.origins[last.lineno - 1] = Origin(line, shift + len(SHOW) + 1)


def is_call_of(name: str, node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name
