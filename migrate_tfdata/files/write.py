"""Check the codemod's changes, and write them in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from migrate_tfdata.files.atomic import HalfWrittenError, Replacement, replace_all, require_replaceable
from migrate_tfdata.files.errors import PathError, SourceError, WriteError, reason, refusals
from migrate_tfdata.files.ignore import Ignoring
from migrate_tfdata.files.lock import has_store, locked
from migrate_tfdata.files.project import Project, find_projects, find_root
from migrate_tfdata.files.source import syntax_error_in
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.result import Change
from migrate_tfdata.workers import in_background

if TYPE_CHECKING:
    from migrate_tfdata.files.store import Store

Group = list[Replacement]


@contextmanager
def open_projects(paths: Sequence[Path], *, writes: bool) -> Iterator[list[Project]]:
    """The projects, with no other run writing to them and no program in them half rewritten."""
    ignoring = Ignoring()
    with locked({find_root(path.resolve(), ignoring) for path in paths if path.exists()}, writes=writes):
        projects = find_projects(paths, ignoring)
        files = {path for project in projects for path in project.files}
        folders = {above for folder in {path.parent for path in files} for above in (folder, *folder.parents)}
        if roots := sorted(filter(has_store, folders)):
            from migrate_tfdata.files.undo import recover

            recover(roots, files, writes=writes)
        yield projects


def prepare(project: Project, changes: list[list[Change]], jobs: int) -> tuple[list[Group], list[Finding]]:
    """Turn changes into bytes. A group with one bad change is dropped whole, with findings."""
    groups: list[Group] = []
    findings: list[Finding] = []
    texts = [change.text for together in changes for change in together]
    with in_background(_invalid_line, texts, jobs) as lines:
        invalid_lines = dict(zip(texts, lines or map(_invalid_line, texts), strict=True))
    for together in changes:
        real = [
            one for one in together if one.text != one.source.text or one.source.path in project.conversions
        ]
        try:
            if real:
                groups.append([_checked(project, change, invalid_lines[change.text]) for change in real])
        except WriteError as error:
            findings += refusals([change.source.path for change in real], [error], "not rewritten")
    return groups, findings


def write_in_place(root: Path, groups: list[Group]) -> tuple[list[Group], list[Finding]]:
    """Returns the groups that were written, and findings for the others."""
    if not groups:
        return [], []

    from migrate_tfdata.files.store import Store

    store = Store(root)
    written: list[Group] = []
    findings: list[Finding] = []
    for group in groups:
        try:
            _write_group(store, group)
        except WriteError as error:
            findings += refusals([item.path for item in group], [error], "not rewritten")
        else:
            written.append(group)
    return written, findings


def _write_group(store: "Store", group: Group) -> None:
    for item in group:
        require_replaceable(item)
    try:
        record = store.keep(group)
    except (OSError, PathError) as error:
        cause = reason(error) if isinstance(error, OSError) else error
        raise WriteError(group[0].path, f"its original cannot be kept: {cause}") from error
    try:
        replace_all(group, lambda item: record.keep_migrated(item.path, item.new))
    except HalfWrittenError as error:
        cause = f"{error}; its program is half rewritten until the next run or undo"
        raise WriteError(error.path, cause) from error
    except WriteError:
        store.discard(record.folder)
        raise
    except KeyboardInterrupt:
        # A second interrupt can stop the rollback, and then the next run needs the record.
        if all(item.path.read_bytes() == item.old for item in group):
            store.discard(record.folder)
        raise
    try:
        record.finish()
    except OSError as error:
        replace_all([Replacement(item.path, item.new, item.old) for item in group], lambda item: None)
        store.discard(record.folder)
        raise WriteError(group[0].path, f"its original cannot be kept: {reason(error)}") from error


def _invalid_line(text: str) -> int | None:
    error = syntax_error_in(text)
    return error.line if error else None


def _checked(project: Project, change: Change, invalid_line: int | None) -> Replacement:
    source = change.source
    if source.path not in project.targets:
        raise WriteError(source.path, "it is outside the given paths", Code.INTERNAL_ERROR)
    if invalid_line is not None:
        cause = f"a bug in migrate-tfdata made line {invalid_line} of the new code invalid"
        raise WriteError(source.path, cause, Code.INTERNAL_ERROR)
    conversion = project.conversions.get(source.path)
    try:
        return Replacement(
            source.path, conversion.original if conversion else source.raw, source.encode(change.text)
        )
    except SourceError as error:
        raise WriteError(source.path, error.message, error.code) from error
