"""`verify --report`: the verdict, above the changes that it is about."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from migrate_tfdata.cli.running import run_codemod
from migrate_tfdata.files.atomic import Replacement
from migrate_tfdata.files.errors import PathError, SourceError
from migrate_tfdata.files.project import Project, find_projects
from migrate_tfdata.files.source import decode_source, read_source
from migrate_tfdata.report.gather import gather
from migrate_tfdata.report.model import Report
from migrate_tfdata.report.run import Run
from migrate_tfdata.report.saving import save_reports
from migrate_tfdata.result import Result
from migrate_tfdata.settings.pyproject import Settings, find_settings
from migrate_tfdata.settings.selectors import SettingsError
from migrate_tfdata.verify.errors import CannotCheckError
from migrate_tfdata.verify.outcome import Outcome
from migrate_tfdata.verify.request import Request
from migrate_tfdata.verify.sides import programs


def save_verdict_reports(request: Request, outcome: Outcome, paths: Iterable[Path]) -> None:
    changes = sorted(_changes(request), key=lambda item: item.path)
    report = _as_migration(changes) or _as_diffs(changes)
    checked_file = os.path.relpath(_new_file(request), report.base)
    report = replace(report, status=outcome.verdict.exit_status, checks=[outcome], checked_file=checked_file)
    save_reports(report, paths).announce()


def _new_file(request: Request) -> Path:
    folder = Path(request.cwd or ".").resolve()
    try:
        return programs.find_program(request.new, folder).file
    except CannotCheckError:
        return folder / request.new


def _changes(request: Request) -> Iterator[Replacement]:
    """The code files that both sides have, and that differ. A recording has none."""
    for path, old in _old_files(request).items():
        if old is not None and path.suffix in (".py", ".ipynb"):
            with suppress(SourceError):
                if decode_source(path, old).raw != (new := read_source(path).raw):
                    yield Replacement(path, old, new)


def _old_files(request: Request) -> dict[Path, bytes | None]:
    folder = Path(request.cwd or ".").resolve()
    # The verdict already says why a side could not be found.
    with suppress(CannotCheckError, PathError, OSError):
        new = programs.find_program(request.new, folder)
        old = programs.find_program(request.old, folder) if request.old else new
        if request.against:
            old = programs.from_revision(old, request.against)
        elif not request.old:
            old = programs.from_kept_originals(old, folder)
        if old.file == new.file:
            return old.earlier
        return {new.file: old.earlier.get(old.file) or old.file.read_bytes()}
    return {}


def _as_migration(changes: list[Replacement]) -> Report | None:
    """Flows and reasons are true only if the codemod, given the old files, writes exactly the new ones."""
    originals = {item.path: item.old for item in changes}
    projects = [replace(project, in_memory=originals) for project in find_projects(originals)]
    with suppress(SettingsError):
        tables = [find_settings(project.root) for project in projects]
        run = run_codemod(projects, tables, Settings(Path.cwd()), in_place=False)
        if run.replacements == changes:
            return gather(run)
    return None


def _as_diffs(changes: list[Replacement]) -> Report:
    projects = (Project(item.path.parent, [item.path], frozenset([item.path])) for item in changes)
    run = Run([(project, Result()) for project in projects], replacements=changes)
    return replace(gather(run), file_counts=Counter())
