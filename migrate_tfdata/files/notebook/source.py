"""A notebook as a Source: its text is the code cells joined, and `encode` splits new text back into them."""

import ast
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.notebook import CELL, MAGIC
from migrate_tfdata.files.notebook.document import read_document, with_sources
from migrate_tfdata.files.notebook.magics import Magic
from migrate_tfdata.files.notebook.mask import Cell, is_call_of, masked_cell
from migrate_tfdata.files.notebook.repeats import lost_variable
from migrate_tfdata.files.notebook.unmask import unmasked_cell
from migrate_tfdata.files.python_source import MAX_BYTES, MAX_NOTEBOOK_BYTES, Source, parse
from migrate_tfdata.findings import Code

_MARKER = re.compile(rf"^({CELL}\(.*\n)", re.MULTILINE)
_MAGIC_INDEX = re.compile(rf"\b{MAGIC}\((\d+)")


class Place(NamedTuple):
    cell: int
    line: int
    column: int


@dataclass(frozen=True)
class Notebook(Source):
    """One in another language has no cells, and so an empty text."""

    language: str = "python"
    cells: tuple[Cell, ...] = ()
    magics: tuple[Magic, ...] = ()

    def place(self, line: int, column: int = 1) -> Place | None:
        """Where a position in `text` is. Line 1 is a marker, and stands for the whole notebook."""
        if line <= 1 or not self.cells:
            return None
        index = bisect_right(self._marker_lines, line, hi=len(self.cells)) - 1
        cell = self.cells[index]
        origins = cell.origins[: line - self._marker_lines[index]]
        if not origins:
            return Place(cell.number, 1, 1)
        return Place(cell.number, origins[-1].line, origins[-1].column(column))

    @cached_property
    def _marker_lines(self) -> list[int]:
        return list(accumulate((cell.body.count("\n") + 1 for cell in self.cells), initial=1))

    def encode(self, new_text: str) -> bytes:
        if new_text == self.text:
            return self.raw
        if name := lost_variable(parse(self.text), parse(new_text)):
            message = f"the new code would set `{name}` under %timeit, which forgets it; use %time there"
            raise SourceError(Code.FILE_KEPT, message)
        return self.with_text(new_text)

    def with_text(self, new_text: str) -> bytes:
        old = read_document(self.raw).cells
        new = {}
        try:
            for cell, body in self._changed_cells(new_text):
                source = unmasked_cell(cell, body, self.magics)
                if source != cell.source:
                    new[cell.number] = source.replace("\n", "\r\n" if "\r\n" in old[cell.number] else "\n")
            raw = with_sources(self.raw, new)
            # This parses each cell by itself, and rejects one with a mask left in it.
            decode_notebook(self.path, raw)
        except SourceError as error:
            if error.code is not Code.INVALID_SYNTAX:
                raise
            raise _bug("made a cell that is not valid by itself") from error
        return raw

    def _changed_cells(self, new_text: str) -> list[tuple[Cell, str]]:
        top, *parts = _MARKER.split(_with_top_below_imports(new_text.removesuffix("\n") + "\n"))
        markers, bodies = parts[::2], parts[1::2]
        if markers != [cell.marker for cell in self.cells]:
            raise _bug("lost or moved the boundary between two cells")
        if lost := set(range(len(self.magics))) - set(map(int, _MAGIC_INDEX.findall(new_text))):
            raise _bug(f"lost the line `{self.magics[min(lost)].text}`")
        pairs = []
        for cell, body in zip(self.cells, bodies, strict=True):
            # What lands outside a Python cell, such as a comment at the top, goes to the next one.
            top += body
            if cell.is_python:
                pairs += [(cell, top)] * (top != cell.body)
                top = ""
        if top.strip():
            raise _bug("put code after the last Python cell")
        return pairs


def _with_top_below_imports(text: str) -> str:
    """New lines above the first marker may need the notebook's own imports, and its `!pip install`."""
    top, *parts = _MARKER.split(text, maxsplit=1)
    if not top:
        return text
    rest = "".join(parts)
    opening = takewhile(_calls_only_masks, parse(rest).body)
    end = max(
        (node.end_lineno or 0 for node in opening if isinstance(node, ast.Import | ast.ImportFrom)), default=0
    )
    lines = rest.split("\n")
    return "\n".join([*lines[:end], top.rstrip("\n"), *lines[end:]])


def _calls_only_masks(statement: ast.stmt) -> bool:
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return all(is_call_of(CELL, call) or is_call_of(MAGIC, call) for call in calls)


def _bug(what: str) -> SourceError:
    return SourceError(Code.INTERNAL_ERROR, f"a bug in migrate-tfdata {what}")


def decode_notebook(path: Path, raw: bytes, *, parses: bool = True) -> Notebook:
    if len(raw) > MAX_NOTEBOOK_BYTES:
        message = (
            f"the notebook is larger than the limit of {MAX_NOTEBOOK_BYTES >> 20} MiB; clear its outputs"
        )
        raise SourceError(Code.TOO_LARGE, message)
    language, sources, has_python2_kernel = read_document(raw)
    if sum(map(len, sources.values())) > MAX_BYTES:
        raise SourceError(
            Code.TOO_LARGE, f"the notebook's code is larger than the limit of {MAX_BYTES >> 20} MiB"
        )
    magics: list[Magic] = []
    cells = tuple(
        masked_cell(number, source, magics, parses=parses)
        for number, source in sources.items()
        if source.strip()
    )
    text = "".join(cell.marker + cell.body for cell in cells)
    return Notebook(
        path,
        raw,
        text,
        has_python2_kernel=has_python2_kernel,
        language=language,
        cells=cells,
        magics=tuple(magics),
    )
