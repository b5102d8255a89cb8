"""The changed lines of a file, or of a notebook's cells, with a few lines round them."""

import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from itertools import groupby
from typing import NamedTuple

from migrate_tfdata.files.atomic import Replacement
from migrate_tfdata.files.source import decode_source, is_notebook
from migrate_tfdata.report.alignment import Pair, aligned

CONTEXT_LINES = 3


class Kind(Enum):
    SAME = "same"
    INDENTED = "indented"
    CHANGED = "changed"


class Block(NamedTuple):
    """A run of lines of one kind, as indexes into the old and the new lines."""

    kind: Kind
    old: range
    new: range
    pairs: list[Pair]

    def part(self, lines: slice) -> "Block":
        """Only for a block in which every line has a partner."""
        return Block(self.kind, self.old[lines], self.new[lines], self.pairs[lines])


Hunk = list[Block]


@dataclass(frozen=True)
class Comparison:
    cell: int
    old: list[str]
    new: list[str]
    hunks: list[Hunk]
    _statements: dict[int, range] = field(default_factory=dict)

    @property
    def differing_blocks(self) -> list[Block]:
        return [block for hunk in self.hunks for block in hunk if block.kind is not Kind.SAME]

    @property
    def added(self) -> int:
        return sum(len(block.new) for block in self.differing_blocks)

    @property
    def removed(self) -> int:
        return sum(len(block.old) for block in self.differing_blocks)

    def statement_at(self, index: int) -> range:
        """From an old line to the end of its statement, or of its header if it has a body."""
        if index not in self._statements:
            self._statements[index] = range(index, index + _length_of_statement(self.old, index))
        return self._statements[index]

    def unified(self) -> Iterator[str]:
        """For reading. A patch needs the file's bytes."""
        for hunk in self.hunks:
            cell = f"cell {self.cell}, " if self.cell else ""
            yield f"@@ {cell}line {hunk[0].old.start + 1} @@"
            for block in hunk:
                if block.kind is Kind.SAME:
                    yield from (" " + self.old[index] for index in block.old)
                else:
                    yield from ("-" + self.old[index] for index in block.old)
                    yield from ("+" + self.new[index] for index in block.new)


def compare(item: Replacement) -> list[Comparison]:
    if not is_notebook(item.path):
        return [_compared(0, *(decode_source(item.path, raw).text for raw in (item.old, item.new)))]

    from migrate_tfdata.files.notebook.document import read_document

    old, new = read_document(item.old).cells, read_document(item.new).cells
    pairs = ((cell, old.get(cell, ""), new.get(cell, "")) for cell in sorted({*old, *new}))
    return [_compared(cell, before, after) for cell, before, after in pairs if before != after]


def lines_of(text: str) -> list[str]:
    """Python ends no line at a form feed, as `splitlines` would."""
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def _compared(cell: int, old_text: str, new_text: str) -> Comparison:
    old, new = lines_of(old_text), lines_of(new_text)
    return Comparison(cell, old, new, list(_hunks(list(_blocks(old, new)))))


def _blocks(old: list[str], new: list[str]) -> Iterator[Block]:
    def kind_of(pair: Pair) -> Kind:
        if pair.old is None or pair.new is None:
            return Kind.CHANGED
        if old[pair.old] == new[pair.new]:
            return Kind.SAME
        return Kind.INDENTED if old[pair.old].lstrip() == new[pair.new].lstrip() else Kind.CHANGED

    before = after = range(0)
    for kind, run in groupby(aligned(old, new), kind_of):
        pairs = list(run)
        before = range(before.stop, before.stop + sum(pair.old is not None for pair in pairs))
        after = range(after.stop, after.stop + sum(pair.new is not None for pair in pairs))
        yield Block(kind, before, after, pairs)


def _hunks(blocks: list[Block]) -> Iterator[Hunk]:
    hunk: Hunk = []
    for block in blocks:
        is_first, is_last = block is blocks[0], block is blocks[-1]
        is_short = len(block.pairs) <= 2 * CONTEXT_LINES
        if block.kind is not Kind.SAME or (is_short and not is_first and not is_last):
            hunk.append(block)
            continue
        if not is_first:
            yield [*hunk, block.part(slice(CONTEXT_LINES))]
        hunk = [] if is_last else [block.part(slice(-CONTEXT_LINES, None))]
    if hunk:
        yield hunk


def _length_of_statement(lines: list[str], start: int) -> int:
    """The file need not parse: it may be Python 2, or a cell with magics."""
    following = (f"{lines[index]}\n" for index in range(start, len(lines)))
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(partial(next, following, "")):
            has_no_code = token.start[0] == 1 and token.line.lstrip()[:1] in ("", "#")
            if token.type == tokenize.NEWLINE or has_no_code:
                return token.start[0]
    return 1
