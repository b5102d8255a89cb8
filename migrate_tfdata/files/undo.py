"""Put originals back, newest rewrite first, wherever that loses none of the user's work."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from migrate_tfdata import terminal
from migrate_tfdata.files.atomic import (
    HalfWrittenError,
    Replacement,
    is_behind_link,
    is_torn,
    remove_temporary_files,
    replace_all,
)
from migrate_tfdata.files.errors import PathError, WriteError, reason, refusals
from migrate_tfdata.files.ignore import STORE_NAME, is_tool_folder
from migrate_tfdata.files.lock import has_store, locked
from migrate_tfdata.files.store import Entry, Record, Store, digest
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.wording import counted


@dataclass
class Undone:
    """A file that was edited between two runs is in both: it goes back as far as that edit."""

    restored: set[Path] = field(default_factory=set)
    refused: dict[Path, Finding] = field(default_factory=dict)


def undo(scope: Path) -> Undone:
    """Undo every rewrite of a file at or under `scope`, with the files that were rewritten with it."""
    with locked([scope if scope.is_dir() else scope.parent], writes=True):
        stores = list(_stores(scope))
        undone = _undo(stores, scope)
        for store in stores:
            store.tidy()
        return undone


def recover(roots: Iterable[Path], files: Collection[Path], *, writes: bool) -> None:
    """Take back each half-done group with one of these files, or raise PathError. The caller has the lock."""
    for store in map(Store, roots):
        for record in reversed(store.unfinished()):
            if not any(entry.path in files for entry in record.entries):
                continue
            cut_short = f"an earlier run in {terminal.shown(store.root)} was cut short"
            if not writes:
                raise PathError(f"{cut_short}; run `migrate-tfdata undo`, or migrate in place, first")
            _clear_up([record])
            earlier = {entry.path: [entry.before] for entry in record.entries}
            restored, errors = _restore(record, earlier, is_finished=False)
            if errors:
                raise PathError(
                    f"{cut_short}, and {terminal.shown(errors[0].path)} cannot be put back: {errors[0]}. "
                    f"Put that right, or delete {terminal.shown(record.folder)} to keep the files as they are"
                )
            store.discard(record.folder)
            if restored:
                terminal.tell(f"{cut_short}; put back {counted(len(restored), 'file')} first")
        if writes:
            store.tidy()


def _undo(stores: list[Store], scope: Path) -> Undone:
    stored = [(record, store) for store in stores for record in store.records()]
    finished = {record.folder for record, _ in stored}
    stored += [(record, store) for store in stores for record in store.unfinished()]
    stored.sort(key=lambda pair: pair[0].folder.name)
    _clear_up(
        record for record, _ in stored if any(entry.path.is_relative_to(scope) for entry in record.entries)
    )
    earlier: defaultdict[Path, list[str]] = defaultdict(list)
    for record, _ in stored:
        for entry in record.entries:
            earlier[entry.path].append(entry.before)

    undone = Undone()
    for record, store in reversed(stored):
        paths = [entry.path for entry in record.entries]
        if any(path.is_relative_to(scope) for path in paths):
            restored, errors = _restore(record, earlier, is_finished=record.folder in finished)
            undone.restored.update(restored)
            if errors:
                for finding in refusals(paths, errors, "not restored"):
                    undone.refused.setdefault(finding.path, finding)
            else:
                store.discard(record.folder)
        for path in paths:
            earlier[path].pop()
    return undone


def _clear_up(records: Iterable[Record]) -> None:
    for folder in {entry.path.parent for record in records for entry in record.entries}:
        remove_temporary_files(folder)


def _restore(
    record: Record, earlier: dict[Path, list[str]], *, is_finished: bool
) -> tuple[list[Path], list[WriteError]]:
    """The files that went back, or else every reason why none did."""
    group, errors = [], []
    for entry in record.entries:
        try:
            if step := _step_back(entry, earlier[entry.path], may_be_torn=not is_finished):
                group.append(step)
        except WriteError as error:
            errors.append(error)
    if errors:
        return [], errors
    try:
        if is_finished and group:
            record.reopen()
    except OSError as error:
        return [], [WriteError(group[0].path, f"its record cannot be changed: {reason(error)}")]
    try:
        replace_all(group, lambda item: record.keep_migrated(item.path, item.old))
    except WriteError as error:
        if is_finished and not isinstance(error, HalfWrittenError):
            with suppress(OSError):
                record.finish()
        return [], [error]
    return [item.path for item in group], []


def _step_back(entry: Entry, earlier_digests: list[str], *, may_be_torn: bool) -> Replacement | None:
    """None if the file is already back, through version control, say, or because a run was cut short."""

    def kept(cause: str) -> WriteError:
        message = f"{cause}; the original is {os.path.relpath(entry.original)}"
        return WriteError(entry.path, message, Code.FILE_KEPT)

    if is_behind_link(entry.path):
        raise kept("it is now behind a symbolic link")
    try:
        if not entry.path.is_file():
            raise kept("it was moved or deleted after it was migrated")
        current = entry.path.read_bytes()
        is_migrated = digest(current) == entry.after
        if not is_migrated and digest(current) in earlier_digests:
            return None
        original = _stored(entry.original, entry.before)
        if not is_migrated:
            migrated = _stored(entry.migrated, entry.after) if may_be_torn else None
            if original is None or migrated is None or not is_torn(current, original, migrated):
                if not may_be_torn and entry.is_edit_of_original(current):
                    return None
                raise kept("it was edited after it was migrated")
    except OSError as error:
        raise WriteError(entry.path, reason(error), Code.UNREADABLE_FILE) from error
    if original is None:
        raise WriteError(entry.path, "its stored original is missing or damaged", Code.UNREADABLE_FILE)
    return Replacement(entry.path, current, original)


def _stored(path: Path, expected_digest: str) -> bytes | None:
    content = path.read_bytes() if path.is_file() else None
    return content if content is not None and digest(content) == expected_digest else None


def _stores(scope: Path) -> Iterator[Store]:
    """A run's root can be above the path that it was given, or be any folder under this one."""
    for parent in scope.parents:
        if has_store(parent):
            yield Store(parent)
    for folder, children, _ in os.walk(scope):
        if STORE_NAME in children:
            yield Store(Path(folder))
        children[:] = [name for name in children if not is_tool_folder(Path(folder, name))]
