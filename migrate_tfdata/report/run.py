"""All that one run of the command did, over every project."""

import os
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from migrate_tfdata.files.atomic import Replacement
from migrate_tfdata.files.project import Project
from migrate_tfdata.findings import Code, Finding, Severity
from migrate_tfdata.result import Flow, Result


class FileStatus(Enum):
    """Best first. A file has the worst that applies to it."""

    REWRITTEN = "rewritten"
    UNCHANGED = "unchanged"
    NEEDS_PERSON = "needs a person"
    FAILED = "failed"


class Extent(Enum):
    """How far a changed file was migrated."""

    WHOLLY = auto()
    PARTLY = auto()
    COMMENTS = auto()


@dataclass
class Run:
    parts: list[tuple[Project, Result]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """As the user sees them: placed in cells, and without those that are turned off."""
    replacements: list[Replacement] = field(default_factory=list)
    suppressed: Counter[Code] = field(default_factory=Counter)
    is_pending: bool = False
    """The replacements were only shown."""

    @property
    def targets(self) -> list[Path]:
        return [path for project, _ in self.parts for path in project.targets]

    @property
    def flows(self) -> list[Flow]:
        return [flow for _, result in self.parts for flow in result.flows]

    @property
    def status(self) -> int:
        severities = (finding.code.severity.value for finding in self.findings)
        return max([*severities, int(self.is_pending and bool(self.replacements))])

    @cached_property
    def base(self) -> Path:
        """Where file names start. Patch tools refuse names with "..", so it holds every target."""
        folders = {path.parent for path in self.targets}
        if all(folder.is_relative_to(Path.cwd()) for folder in folders):
            return Path.cwd()
        roots = [project.root for project, _ in self.parts]
        return Path(os.path.commonpath(roots))

    def file_statuses(self) -> dict[Path, FileStatus]:
        statuses = dict.fromkeys(self.targets, FileStatus.UNCHANGED)
        statuses |= {item.path: FileStatus.REWRITTEN for item in self.replacements}
        for severity in (Severity.NEEDS_PERSON, Severity.FAILED):
            paths = (finding.path for finding in self.findings if finding.code.severity is severity)
            statuses |= dict.fromkeys(paths, FileStatus[severity.name])
        return statuses

    def extents(self) -> dict[Path, Extent]:
        statuses = self.file_statuses()
        return {item.path: _extent(item, statuses[item.path]) for item in self.replacements}


def _extent(item: Replacement, status: FileStatus) -> Extent:
    if status is FileStatus.REWRITTEN:
        return Extent.WHOLLY
    return Extent.COMMENTS if _code_lines(item.old) == _code_lines(item.new) else Extent.PARTLY


def _code_lines(content: bytes) -> list[bytes]:
    """In a notebook, each line is in quotes."""
    return [line for line in content.splitlines() if not line.lstrip(b' \t"').startswith(b"#")]
