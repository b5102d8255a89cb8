"""Put the reason for each edit beside the block of changed lines that the edit made.

An edit is at a line of the original, in a statement that it changed, removed or added code beside.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from migrate_tfdata.findings import Code, Severity
from migrate_tfdata.report.hunks import Block, Comparison, Kind
from migrate_tfdata.report.model import FileReport, Remark

_CLAUSE = re.compile(r"(?P<indentation>[ \t]*)(except|finally|else|elif)\b")
_LOOP_OR_TRY = re.compile(r"\s*(for|while|try|except)\b")
_IMPORT = re.compile(r"\s*(from \S+ )?import (?P<names>[\w., ]+)")


@dataclass
class ExplainedBlock:
    comparison: Comparison
    block: Block
    reasons: list[Remark] = field(default_factory=list)

    @property
    def added(self) -> list[str]:
        return [self.comparison.new[index] for index in self.block.new]

    @property
    def removed(self) -> list[str]:
        return [self.comparison.old[index] for index in self.block.old]

    @property
    def needs_a_reason(self) -> bool:
        """Indentation and blank lines only follow from the changes round them."""
        return self.block.kind is Kind.CHANGED and any(line.strip() for line in self.removed + self.added)

    def lines_between(self, statement: range) -> range:
        own = self.block.old
        return range(min(own.stop, statement.stop), max(own.start, statement.start))

    def touches(self, statement: range) -> bool:
        lines = self.comparison.old
        return not any(lines[index].strip() for index in self.lines_between(statement) if index < len(lines))


def explained_blocks(file: FileReport) -> list[ExplainedBlock]:
    """Every block of the file that is not the same on both sides."""
    blocks = [ExplainedBlock(one, block) for one in file.comparisons for block in one.differing_blocks]
    changes = [change for change in blocks if change.needs_a_reason] or blocks
    if not changes:
        return []
    edits = [edit for edit in file.edits if edit.code is not Code.PYTHON_3]
    conversions = [edit for edit in file.edits if edit.code is Code.PYTHON_3]
    _hand_out(edits, changes)
    for change in changes:
        change.reasons += _todos(change, file)
        if not change.reasons:
            change.reasons += _shared_reasons(change, edits) or conversions
    explained = [change for change in changes if change.reasons]
    for change in changes:
        if not change.reasons:
            change.reasons += _borrowed_reasons(change, explained)
    return blocks


def _hand_out(edits: list[Remark], changes: list[ExplainedBlock]) -> None:
    """Each edit goes to the block that holds its line, or else to the nearest."""
    holders = {(one.comparison.cell, index + 1): one for one in changes for index in one.block.old}
    elsewhere = []
    for edit in edits:
        if holder := holders.get((edit.place.cell, edit.place.line)):
            holder.reasons.append(edit)
        else:
            elsewhere.append(edit)
    for edit in elsewhere:
        min(changes, key=partial(_remoteness, edit)).reasons.append(edit)


def _remoteness(edit: Remark, change: ExplainedBlock) -> tuple[int, bool, bool, int]:
    """Of two blocks that touch the statement, the one that no other line explains is its own."""
    if edit.place.cell != change.comparison.cell:
        return abs(edit.place.cell - change.comparison.cell), True, False, 0
    statement = change.comparison.statement_at(edit.place.line - 1)
    touches = change.touches(statement)
    is_taken = touches and any(other.place.line != edit.place.line for other in change.reasons)
    return 0, not touches, is_taken, len(change.lines_between(statement))


def _shared_reasons(change: ExplainedBlock, edits: list[Remark]) -> list[Remark]:
    """One edit can make several blocks, and it was handed to only one of them."""
    comparison = change.comparison
    opening, added = _opening_of_clause(change), {line.strip() for line in change.added} - {""}

    def has_a_part_here(index: int) -> bool:
        was_moved_here = any(line.strip() in added for line in comparison.old[index : index + 1])
        return index == opening or was_moved_here or not change.lines_between(comparison.statement_at(index))

    return [
        edit for edit in edits if edit.place.cell == comparison.cell and has_a_part_here(edit.place.line - 1)
    ]


def _borrowed_reasons(change: ExplainedBlock, explained: list[ExplainedBlock]) -> list[Remark]:
    """Moved code follows from the block that it left, and an import from the first that uses its name."""
    added = {line.strip() for line in change.added} - {""}
    new_names, old_names = _imported_names(change.added), _imported_names(change.removed)
    for other in explained:
        was_moved = not added.isdisjoint(line.strip() for line in other.removed)
        if was_moved or (new_names - old_names) & _words(other.added) or old_names & _words(other.removed):
            return other.reasons
    # What is added or removed at the end of a loop follows from its new header.
    holders = {
        index: one for one in explained if one.comparison is change.comparison for index in one.block.old
    }
    return next((holders[index].reasons for index in _headers_above(change) if index in holders), [])


def _headers_above(change: ExplainedBlock) -> Iterator[int]:
    """The indexes of the loops and `try` statements that a block is in or ends, from the inside out."""
    lines, depth = change.comparison.old, None
    for index in reversed(range(change.block.old.start)):
        indentation = len(lines[index]) - len(lines[index].lstrip())
        if lines[index].strip() and (depth is None or indentation < depth):
            depth = indentation
            if _LOOP_OR_TRY.match(lines[index]):
                yield index


def _imported_names(lines: list[str]) -> set[str]:
    imports = filter(None, map(_IMPORT.match, lines))
    entries = (entry.split() for found in imports for entry in found["names"].split(","))
    return {words[-1].partition(".")[0] for words in entries if words}


def _words(lines: list[str]) -> set[str]:
    return {word for line in lines for word in re.findall(r"\w+", line)}


def _opening_of_clause(change: ExplainedBlock) -> int | None:
    """The index of the `try` or the like, if the block removes one of its later clauses."""
    clause = next(filter(None, map(_CLAUSE.match, change.removed)), None)
    if clause is None:
        return None
    opening = re.compile(rf"{clause['indentation']}(try|if|for|while)\b")
    above = reversed(range(change.block.old.start))
    return next((index for index in above if opening.match(change.comparison.old[index])), None)


def _todos(change: ExplainedBlock, file: FileReport) -> Iterator[Remark]:
    """No edit stands behind a TODO comment. Its reason is the finding in the statement below it."""
    if not any("# TODO(migrate-tfdata)" in line for line in change.added):
        return
    own = change.block.old
    lines = range(own.start, change.comparison.statement_at(own.stop).stop)
    for finding in file.findings:
        is_below = finding.place.cell == change.comparison.cell and finding.place.line - 1 in lines
        if is_below and finding.code.severity is Severity.NEEDS_PERSON:
            yield replace(finding, message="the TODO marks what needs a person")
