"""A Python 2 file that the codemod reads as Python 3, and the way back to the lines that the user knows."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from migrate_tfdata.files.source import decode_source, is_notebook
from migrate_tfdata.findings import Finding

TODO_MARK = "# TODO(migrate-tfdata): in Python 2, "
# Quoted code comes first, so that nothing in it is taken for a position.
_OWN_LINE = re.compile(r"`[^`]*`|(?P<words>\b(?:cell (?P<cell>\d+), )?line )(?P<line>\d+)")


class LineMap:
    """From positions in a converted text to those in its original. Both count from 1."""

    def __init__(self, original: str, converted: str) -> None:
        from difflib import SequenceMatcher

        self.old, self.new = original.split("\n"), converted.split("\n")
        code = [index for index, line in enumerate(self.new) if TODO_MARK not in line]
        matcher = SequenceMatcher(None, self.old, [self.new[index] for index in code], autojunk=False)
        self._origins: dict[int, int] = {}
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            candidates = range(old_start, old_end) or [min(old_start, len(self.old) - 1)]
            for offset, index in enumerate(code[new_start:new_end]):
                if len(candidates) == new_end - new_start:
                    self._origins[index] = candidates[offset]
                else:
                    likeness = {
                        at: SequenceMatcher(None, self.old[at], self.new[index]).ratio() for at in candidates
                    }
                    self._origins[index] = max(likeness, key=likeness.__getitem__)

    def position(self, line: int, column: int = 1) -> tuple[int, int]:
        from difflib import SequenceMatcher

        index = next((at for at in range(line - 1, len(self.new)) if at in self._origins), None)
        if index is None:
            return len(self.old), 1
        origin = self._origins[index]
        matcher = SequenceMatcher(None, self.old[origin], self.new[index], autojunk=False)
        for tag, old_start, _, new_start, new_end in matcher.get_opcodes():
            if new_start < column <= new_end:
                return origin + 1, old_start + (column - new_start if tag == "equal" else 1)
        return origin + 1, 1


@dataclass
class Conversion:
    path: Path
    original: bytes
    converted: bytes
    risks: list[Finding]
    """Already at their places in the original."""
    _maps: dict[int, LineMap] = field(default_factory=dict)

    def line_map(self, cell: int | None) -> LineMap:
        if (cell or 0) not in self._maps:
            self._maps[cell or 0] = LineMap(self._code(self.original, cell), self._code(self.converted, cell))
        return self._maps[cell or 0]

    def _code(self, raw: bytes, cell: int | None) -> str:
        if not is_notebook(self.path):
            return decode_source(self.path, raw).text

        from migrate_tfdata.files.notebook.document import read_document

        return read_document(raw).cells.get(cell or 0, "").replace("\r\n", "\n")


def in_originals(
    findings: Iterable[Finding], conversions: Mapping[Path, Conversion], root: Path
) -> list[Finding]:
    """Takes findings that are already placed in cells. Also rewrites the positions in their messages."""
    placed = []
    for finding in findings:
        message = finding.message
        if own := conversions.get(finding.path):
            message = _with_original_lines(_OWN_LINE, message, own)
            # The start of a file stands for the whole of it.
            if (finding.cell, finding.line, finding.column) != (None, 1, 1):
                line, column = own.line_map(finding.cell).position(finding.line, finding.column)
                finding = replace(finding, line=line, column=column)
        for path, conversion in conversions.items():
            if path.name in message:
                name = re.escape(os.path.relpath(path, root))
                pattern = re.compile(rf"(?<![^\s(])(?P<words>{name}:(?:cell (?P<cell>\d+):)?)(?P<line>\d+)")
                message = _with_original_lines(pattern, message, conversion)
        placed.append(replace(finding, message=message))
    return placed


def _with_original_lines(pattern: re.Pattern[str], message: str, conversion: Conversion) -> str:
    def spelled(match: re.Match[str]) -> str:
        if not match["line"]:
            return match[0]
        line, _ = conversion.line_map(int(match["cell"] or 0)).position(int(match["line"]))
        return f"{match['words']}{line}"

    return pattern.sub(spelled, message)
