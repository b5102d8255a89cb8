"""The originals that in-place runs keep. Later releases read this format, which docs/command.md defines."""

import hashlib
import json
import os
import re
import shutil
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from migrate_tfdata.files.atomic import (
    Replacement,
    create,
    remove_temporary_files,
    sync_files,
    sync_folder,
    write_new,
)
from migrate_tfdata.files.errors import PathError
from migrate_tfdata.files.ignore import STORE_NAME

FORMAT = "1"
_RECORD_NAME = re.compile(r"\d{20}-\d+")
_FINISHED, _UNFINISHED = "record.json", "unfinished.json"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _line_checksums(content: bytes) -> set[int]:
    """Git may change line ends when it puts a file back."""
    return set(map(zlib.crc32, filter(bytes.strip, content.splitlines())))


def _described(item: Replacement, name: str) -> dict[str, object]:
    old, new = _line_checksums(item.old), _line_checksums(item.new)
    digests = {"before": digest(item.old), "after": digest(item.new)}
    return {"path": name, **digests, "removed": sorted(old - new), "added": sorted(new - old)}


@dataclass(frozen=True)
class Entry:
    """One rewritten file. `before` and `after` are digests, and `original` holds the old bytes."""

    path: Path
    before: str
    after: str
    original: Path
    removed: frozenset[int] = frozenset()
    added: frozenset[int] = frozenset()
    """Checksums of the lines that only the old file has, and only the new one. Release 0.1.0 kept none."""

    def is_edit_of_original(self, content: bytes) -> bool:
        """Whether someone has taken the rewrite out of the file, and left changes of their own in it."""
        lines = _line_checksums(content)
        if not self.added.isdisjoint(lines):
            return False
        if self.removed:
            return not self.removed.isdisjoint(lines)
        return (
            bool(self.added)
            and self.original.is_file()
            and _line_checksums(self.original.read_bytes()) <= lines
        )

    @property
    def migrated(self) -> Path:
        """Holds the new bytes, if the file was ever overwritten in place."""
        return self.original.with_suffix(".new")


@dataclass(frozen=True)
class Record:
    """Files that were rewritten together. The folders' names sort in the order of the rewrites."""

    folder: Path
    entries: list[Entry]

    def keep_migrated(self, path: Path, content: bytes) -> None:
        """With both versions stored, a torn file can be told from an edited one."""
        entry = next(entry for entry in self.entries if entry.path == path)
        if digest(content) == entry.after:
            create(entry.migrated, content, like=path)

    def finish(self) -> None:
        """Declare that no file of the record is being changed."""
        self._rename(_UNFINISHED, _FINISHED)

    def reopen(self) -> None:
        """Declare that the files are going back, so that the next run carries on after a kill."""
        self._rename(_FINISHED, _UNFINISHED)

    def _rename(self, old: str, new: str) -> None:
        (self.folder / old).replace(self.folder / new)
        sync_folder(self.folder)


class Store:
    """The records of one root. Whoever changes them holds the root's lock."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / STORE_NAME
        self._last_stamp: int | None = None

    def keep(self, group: Sequence[Replacement]) -> Record:
        """Store the group's originals durably, in an unfinished record."""
        folder = self.folder / f"{self._next_stamp():020d}-{os.getpid()}"
        self._require_no_link(self.folder)
        try:
            self._create()
            folder.mkdir()
            originals = [folder / f"{index}.orig" for index in range(len(group))]
            for original, item in zip(originals, group, strict=True):
                write_new(original, item.old, like=item.path)
            files = [_described(item, item.path.relative_to(self.root).as_posix()) for item in group]
            sync_files(originals)
            # The originals count only once this lists them.
            sync_folder(folder)
            create(folder / _UNFINISHED, json.dumps({"files": files}, indent=2).encode())
        except BaseException:
            self.discard(folder)
            raise
        sync_folder(self.folder)
        return self._read(folder / _UNFINISHED)

    def records(self) -> list[Record]:
        """The finished records, oldest first."""
        self._require_known_format()
        return [self._read(path) for path in self._listings(_FINISHED)]

    def unfinished(self) -> list[Record]:
        """The records of groups that a run or an undo left half done, oldest first."""
        if listings := self._listings(_UNFINISHED):
            self._require_known_format()
        return [self._read(path) for path in listings]

    def discard(self, record_folder: Path) -> None:
        """Drop one record, and the store with its last one."""
        with suppress(OSError):
            for name in (_FINISHED, _UNFINISHED):
                (record_folder / name).unlink(missing_ok=True)
            shutil.rmtree(record_folder)
        self._remove_if_empty()

    def tidy(self) -> None:
        """Remove what a killed run left before it changed any file, or after it had put them all back."""
        with suppress(OSError, PathError):
            self._require_known_format()
            remove_temporary_files(self.folder)
            for folder in self._record_folders():
                if not any(os.path.lexists(folder / name) for name in (_FINISHED, _UNFINISHED)):
                    shutil.rmtree(folder)
            self._remove_if_empty()

    def _remove_if_empty(self) -> None:
        with suppress(OSError):
            if all(path.name in ("format", ".gitignore") for path in self.folder.iterdir()):
                (self.folder / "format").unlink(missing_ok=True)
                (self.folder / ".gitignore").unlink(missing_ok=True)
                self.folder.rmdir()

    def _listings(self, name: str) -> list[Path]:
        return [folder / name for folder in self._record_folders() if (folder / name).is_file()]

    def _next_stamp(self) -> int:
        """The time, or just after the newest record if the clock was set back."""
        if self._last_stamp is None:
            self._require_known_format()
            self._last_stamp = max((int(folder.name[:20]) for folder in self._record_folders()), default=0)
        self._last_stamp = max(time.time_ns(), self._last_stamp + 1)
        return self._last_stamp

    def _create(self) -> None:
        if not (self.folder / "format").exists():
            self.folder.mkdir(exist_ok=True)
            create(self.folder / ".gitignore", b"*\n")
            create(self.folder / "format", f"{FORMAT}\n".encode())
            sync_folder(self.root)

    def _record_folders(self) -> list[Path]:
        if not self.folder.is_dir():
            return []
        return sorted(path for path in self.folder.iterdir() if _RECORD_NAME.fullmatch(path.name))

    def _require_known_format(self) -> None:
        has_records = bool(self._record_folders())
        self._require_no_link(self.folder, *self._record_folders())
        try:
            found = (self.folder / "format").read_text("ascii", "replace").strip()
        except FileNotFoundError:
            if has_records:
                raise PathError(f"{self.folder} is damaged: its format file is missing") from None
            return
        if found != FORMAT:
            raise PathError(
                f"{self.folder} has format {found[:20]!r} and this release reads format {FORMAT}; "
                "upgrade migrate-tfdata"
            )

    def _require_no_link(self, *folders: Path) -> None:
        if any(map(Path.is_symlink, folders)):
            raise PathError(f"{self.folder} must not be or hold a symbolic link")

    def _read(self, listing: Path) -> Record:
        folder = listing.parent
        try:
            files = json.loads(listing.read_bytes())["files"]
            entries = [
                Entry(
                    self._inside(file["path"]),
                    file["before"],
                    file["after"],
                    folder / f"{index}.orig",
                    frozenset(file.get("removed", ())),
                    frozenset(file.get("added", ())),
                )
                for index, file in enumerate(files)
            ]
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise PathError(f"{listing} is damaged: {error}") from error
        return Record(folder, entries)

    def _inside(self, name: str) -> Path:
        path = Path(name)
        # A store can arrive with a clone, and must not reach git's hooks or settings.
        if path.anchor or {"..", ".git"} & {part.lower() for part in path.parts} or "\0" in name:
            raise ValueError(f"{name!r} is not a path inside the project")
        return self.root / path
