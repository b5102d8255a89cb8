"""The rows of a side-by-side diff, with the reasons for each change below it."""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from migrate_tfdata.findings import Code
from migrate_tfdata.report.alignment import Pair
from migrate_tfdata.report.formats.html.highlight import Highlighter, Token
from migrate_tfdata.report.formats.html.text import visible
from migrate_tfdata.report.hunks import Block, Kind
from migrate_tfdata.report.model import FileReport
from migrate_tfdata.report.reasons import explained_blocks

_Tokens = dict[int, list[Token]]


class Side(NamedTuple):
    number: int
    code: Markup


Row = tuple[Side | None, Side | None]


class Stretch(NamedTuple):
    """The rows of one block."""

    kind: Kind
    rows: list[Row]
    reasons: list[tuple[Code, str]]


class Section(NamedTuple):
    heading: str
    stretches: list[Stretch]


def sections(file: FileReport) -> Iterator[Section]:
    # They come in the order of the blocks below.
    explained = iter(explained_blocks(file))
    for comparison in file.comparisons:
        old_source, new_source = Highlighter(comparison.old), Highlighter(comparison.new)
        for hunk in comparison.hunks:
            old = old_source.tokens(range(hunk[0].old.start, hunk[-1].old.stop))
            stretches = []
            for block in hunk:
                if block.kind is Kind.SAME:
                    stretches.append(Stretch(block.kind, list(_same_rows(block, old)), []))
                    continue
                new = new_source.tokens(block.new)
                rows = [_row(pair, block.kind, old, new) for pair in block.pairs]
                reasons = dict.fromkeys((one.code, one.message) for one in next(explained).reasons)
                stretches.append(Stretch(block.kind, rows, list(reasons)))
            line = f"line {hunk[0].old.start + 1}"
            yield Section(f"cell {comparison.cell}, {line}" if comparison.cell else line, stretches)


def _same_rows(block: Block, old: _Tokens) -> Iterator[Row]:
    for before, after in zip(block.old, block.new, strict=True):
        side = _side(before, old[before])
        yield side, Side(after + 1, side.code)


def _row(pair: Pair, kind: Kind, old: _Tokens, new: _Tokens) -> Row:
    removed: set[int] = set()
    added: set[int] = set()
    if kind is Kind.CHANGED and pair.old is not None and pair.new is not None:
        before, after = ([token.text for token in tokens] for tokens in (old[pair.old], new[pair.new]))
        for tag, old_start, old_stop, new_start, new_stop in SequenceMatcher(
            None, before, after
        ).get_opcodes():
            if tag != "equal":
                removed.update(range(old_start, old_stop))
                added.update(range(new_start, new_stop))
    return (
        None if pair.old is None else _side(pair.old, old[pair.old], removed),
        None if pair.new is None else _side(pair.new, new[pair.new], added),
    )


def _side(index: int, tokens: list[Token], marked: Collection[int] = ()) -> Side:
    if tokens and tokens[0].text.isspace():
        marked = set(marked) - {0}
    pieces = []
    for (style, is_marked), run in groupby(
        enumerate(tokens), lambda item: (item[1].style, item[0] in marked)
    ):
        piece = visible("".join(token.text for _, token in run))
        piece = f'<span class="{style}">{piece}</span>' if style else piece
        pieces.append(f"<mark>{piece}</mark>" if is_marked else piece)
    return Side(index + 1, Markup("".join(pieces)))
