"""From a run to the model of its report. It works after the files have been rewritten."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from migrate_tfdata.files.conversion import in_originals
from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.notebook.places import in_cells
from migrate_tfdata.files.notebook.source import Notebook
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.source import Source, is_notebook
from migrate_tfdata.findings import Code, Finding, Location
from migrate_tfdata.report.hunks import lines_of
from migrate_tfdata.report.model import Cause, FileReport, Place, PlacedFlow, Remark, Report
from migrate_tfdata.report.run import FileStatus, Run
from migrate_tfdata.result import Result

_LONGEST_EXCERPT = 200


def gather(run: Run) -> Report:
    files = _Files(run)
    for item in run.replacements:
        files[item.path].replacement = item
    for finding in set(run.findings):
        files[finding.path].findings.append(files.remark(finding))
    for project, result in run.parts:
        _add_flows_and_edits(files, project, result)
    for file in files.values():
        file.flows.sort(key=lambda flow: flow.place)
        for remarks in (file.findings, file.edits):
            remarks.sort(key=lambda remark: (remark.place, remark.code.value, remark.message))
    return Report(
        version("migrate-tfdata"),
        run.base,
        run.status,
        is_pending=run.is_pending,
        files=sorted(files.values(), key=lambda file: file.name),
        file_counts=Counter(files.statuses.values()),
        suppressed=run.suppressed,
        warnings=[
            f"{files.name(path)}: {text}" for project, _ in run.parts for path, text in project.warnings
        ],
    )


class _Files(dict[Path, FileReport]):
    def __init__(self, run: Run) -> None:
        self.base, self.statuses = run.base, run.file_statuses()
        self.original = _originals(run)
        self._conversions = {
            path: one for project, _ in run.parts for path, one in project.conversions.items()
        }
        self._lines = cache(self._lines_of)
        self.name = cache(self._name_of)

    def __missing__(self, path: Path) -> FileReport:
        self[path] = FileReport(self.name(path), self.statuses.get(path, FileStatus.UNCHANGED))
        return self[path]

    def _name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.base)).as_posix()

    def remark(self, finding: Finding) -> Remark:
        place = self._place_of(finding)
        cause = self._cause(finding.cause) if finding.cause else None
        return Remark(place, finding.code, finding.message, self._excerpt(finding.path, place), cause)

    def place(self, location: Location) -> Place:
        """The codemod counts lines in a notebook's joined text, and in Python 2 code once it is converted."""
        path = location.path
        source = self.original(path) if is_notebook(path) else None
        notebooks = {path: source} if isinstance(source, Notebook) else {}
        wordless = Finding(path, location.line, location.column, Code.FLOW_KEPT, "")
        (placed,) = in_originals(in_cells([wordless], notebooks, self.base), self._conversions, self.base)
        return self._place_of(placed)

    def _place_of(self, finding: Finding) -> Place:
        return Place(self.name(finding.path), finding.cell or 0, finding.line, finding.column)

    def _cause(self, location: Location) -> Cause:
        place = self.place(location)
        return Cause(place, self._excerpt(location.path, place))

    def _excerpt(self, path: Path, place: Place) -> str:
        lines = [] if place.is_whole_file else self._lines(path, place.cell)
        return "".join(lines[place.line - 1 : place.line]).strip()[:_LONGEST_EXCERPT]

    def _lines_of(self, path: Path, cell: int) -> list[str]:
        if path in self._conversions:
            return self._conversions[path].line_map(cell).old
        source = self.original(path)
        if isinstance(source, Notebook):
            return next((lines_of(one.source) for one in source.cells if one.number == cell), [])
        return lines_of(source.text) if source else []


def _originals(run: Run) -> Callable[[Path], Source | None]:
    changed = {
        change.source.path: change.source
        for _, result in run.parts
        for group in result.changes
        for change in group
    }
    owners = {path: project for project, _ in run.parts for path in project.targets}

    @cache
    def original(path: Path) -> Source | None:
        if path in changed or path not in owners:
            return changed.get(path)
        with suppress(SourceError):
            return owners[path].read(path)
        return None

    return original


def _add_flows_and_edits(files: _Files, project: Project, result: Result) -> None:
    def is_changed(path: Path) -> bool:
        return path in files and files[path].replacement is not None

    # An edit that could not be written was not made.
    edits = [edit for edit in set(result.edits) if is_changed(edit.path)]
    sources = map(files.original, filter(is_notebook, {edit.path for edit in edits}))
    notebooks = {source.path: source for source in sources if isinstance(source, Notebook)}
    for edit in in_originals(in_cells(edits, notebooks, project.root), project.conversions, project.root):
        files[edit.path].edits.append(files.remark(edit))
    for flow in result.flows:
        place = files.place(Location(flow.path, flow.line, flow.column))
        files[flow.path].flows.append(PlacedFlow(place, flow.outcome, flow.stages))
    for group in result.changes:
        together = [files[change.source.path] for change in group if is_changed(change.source.path)]
        names = tuple(sorted(file.name for file in together))
        for file in together:
            file.group = names
