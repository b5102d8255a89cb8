"""The one model that every report is written from."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from migrate_tfdata.files.atomic import Replacement
from migrate_tfdata.files.git import repository_of
from migrate_tfdata.findings import Code, Severity
from migrate_tfdata.report.hunks import Comparison, compare
from migrate_tfdata.report.run import FileStatus
from migrate_tfdata.result import Outcome, Stages
from migrate_tfdata.rules.page import page_of
from migrate_tfdata.wording import counted

if TYPE_CHECKING:
    from migrate_tfdata.verify.outcome import Outcome as Check

MEANINGS = {
    Outcome.NATIVE: "Plain TensorFlow 2, with no session and no graph.",
    Outcome.LOOPED: (
        "A TF2 pipeline and an eager loop that calls named steps. A TF1 graph still runs behind them."
    ),
    Outcome.BRIDGED: "An eager pipeline feeds the old graph model.",
    Outcome.SHIMMED: "The TF1 code as it was, running on compat_shims.",
    Outcome.MANUAL: "Not migrated, until a person deals with the cause.",
}
# They only follow from another finding, so they come after the findings that someone can act on.
_CONSEQUENCES = (Code.FLOW_KEPT, Code.FILE_KEPT)


@dataclass(frozen=True, order=True)
class Place:
    """In the file before the run. `cell` is 0 outside a notebook's cells."""

    file: str
    cell: int
    line: int
    column: int

    @property
    def is_whole_file(self) -> bool:
        return (self.cell, self.line, self.column) == (0, 1, 1)

    @property
    def within_file(self) -> str:
        return f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"

    def __str__(self) -> str:
        return f"{self.file}:cell {self.cell}:{self.line}" if self.cell else f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Cause:
    """The other line that a finding names."""

    place: Place
    excerpt: str


@dataclass(frozen=True)
class Remark:
    """A finding, or the reason for an edit."""

    place: Place
    code: Code
    message: str
    excerpt: str = ""
    cause: Cause | None = None


@dataclass(frozen=True)
class PlacedFlow:
    place: Place
    outcome: Outcome
    stages: Stages


@dataclass
class FileReport:
    name: str
    status: FileStatus
    replacement: Replacement | None = None
    flows: list[PlacedFlow] = field(default_factory=list)
    findings: list[Remark] = field(default_factory=list)
    edits: list[Remark] = field(default_factory=list)
    group: tuple[str, ...] = ()
    """The files of its program, itself included, which are written together or not at all."""

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return compare(self.replacement) if self.replacement else []

    @cached_property
    def codes(self) -> list[Code]:
        return sorted({remark.code for remark in (*self.findings, *self.edits)}, key=lambda code: code.value)

    @property
    def caveats(self) -> list[tuple[Code, list[str]]]:
        """What can behave differently, for each rule that changed the file."""
        applied = {edit.code for edit in self.edits}
        return [(code, page_of(code).caveats) for code in self.codes if code in applied]

    @property
    def added(self) -> int:
        return sum(comparison.added for comparison in self.comparisons)

    @property
    def removed(self) -> int:
        return sum(comparison.removed for comparison in self.comparisons)


@dataclass
class Report:
    """`files` has those with something to show. `file_counts` counts the others too."""

    version: str
    base: Path
    status: int
    is_pending: bool = False
    files: list[FileReport] = field(default_factory=list)
    file_counts: Counter[FileStatus] = field(default_factory=Counter)
    suppressed: Counter[Code] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    checks: list["Check"] = field(default_factory=list)
    checked_file: str = ""
    """The new program of the checks."""

    @cached_property
    def checkout(self) -> Path:
        """Where code hosts expect file names to start, whatever the working directory is."""
        if top := repository_of(self.base):
            return top
        workspace = Path(os.environ.get("GITHUB_WORKSPACE") or self.base).resolve()
        return workspace if self.base.is_relative_to(workspace) else self.base

    def in_checkout(self, name: str) -> str:
        return Path(os.path.relpath(self.base / name, self.checkout)).as_posix()

    @cached_property
    def flow_counts(self) -> Counter[Outcome]:
        return Counter(flow.outcome for file in self.files for flow in file.flows)

    @property
    def findings(self) -> Iterator[Remark]:
        return (finding for file in self.files for finding in file.findings)

    @cached_property
    def for_a_person(self) -> dict[Code, list[Remark]]:
        """Errors first, then causes, then their consequences."""
        found: dict[Code, list[Remark]] = {code: [] for code in sorted(Code, key=_CONSEQUENCES.__contains__)}
        for finding in self.findings:
            found[finding.code].append(finding)
        return {code: some for code, some in found.items() if some and code.severity is not Severity.NOTE}

    @property
    def total_for_a_person(self) -> str:
        places = [finding.place for some in self.for_a_person.values() for finding in some]
        return f"{counted(len(places), 'place')} in {counted(len({place.file for place in places}), 'file')}"

    @cached_property
    def codes(self) -> list[Code]:
        used = {code for file in self.files for code in file.codes}
        return [code for code in Code if code in used]

    @property
    def in_review_order(self) -> list[FileReport]:
        """Files with a flow, then other changed files, then the rest."""
        return sorted(self.files, key=lambda file: (not file.flows, not file.replacement))

    @property
    def headline(self) -> str:
        if verdicts := {check.verdict.value for check in self.checks}:
            if "different" in verdicts:
                return "The data differs"
            return "The data was not checked" if "not checked" in verdicts else "The data is the same"
        failed, manual = self.file_counts[FileStatus.FAILED], self.file_counts[FileStatus.NEEDS_PERSON]
        if manual:
            needs = f"{counted(manual, 'file')} {'needs' if manual == 1 else 'need'} a person"
            return f"{needs}, and {failed} failed" if failed else needs
        if failed:
            return f"{counted(failed, 'file')} failed"
        if changed := self.file_counts[FileStatus.REWRITTEN]:
            return f"{counted(changed, 'file')} {self.label(FileStatus.REWRITTEN)}, and none needs a person"
        return "Nothing to change"

    def label(self, status: FileStatus) -> str:
        return "to rewrite" if self.is_pending and status is FileStatus.REWRITTEN else status.value
