"""Open the projects of a run, and write its changes in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from migrate_tfdata.files.atomic import HalfWrittenError, Replacement, replace_all, require_replaceable
from migrate_tfdata.files.errors import PathError, WriteError, reason, refusals
from migrate_tfdata.files.ignore import Ignoring
from migrate_tfdata.files.lock import has_store, locked
from migrate_tfdata.files.project import Project, find_projects, find_root
from migrate_tfdata.findings import Finding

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
