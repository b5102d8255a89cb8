"""Replace files so that a crash, a full disk or another writer cannot leave half a change."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from migrate_tfdata.files.errors import WriteError, reason

_TEMPORARY = ".migrate-tfdata-{}.tmp"
_SYNCING_THREADS = 8
_CHANGED = "it changed while the command was running"


@dataclass(frozen=True)
class Replacement:
    path: Path
    old: bytes
    new: bytes


class HalfWrittenError(WriteError):
    """A group failed, and this file of it could not be put back."""


def create(path: Path, content: bytes, like: Path | None = None) -> None:
    """Write a file of our own. `like` gives it another file's permissions."""
    with _staged(path.parent, content, like) as staged:
        sync_files([staged])
        staged.replace(path)
    sync_folder(path.parent)


def write_new(path: Path, content: bytes, like: Path | None) -> None:
    """Write a file that does not exist yet. A kill may leave it short, and it is not synced."""
    mode = stat.S_IMODE(like.stat().st_mode) if like else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if like:
            _copy_permissions(like, path)
        file.write(content)


def sync_files(paths: Sequence[Path]) -> None:
    """Make the files' contents survive a power cut. The disk serves many waiting threads with one flush."""
    if len(paths) < _SYNCING_THREADS:
        for path in paths:
            _sync(path)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_SYNCING_THREADS) as threads:
        list(threads.map(_sync, paths))


def require_replaceable(replacement: Replacement) -> None:
    path = replacement.path
    with _blaming(path):
        if is_behind_link(path) or not path.is_file() or path.read_bytes() != replacement.old:
            raise WriteError(path, _CHANGED)
        # The mode is tested as well, because root may write anything.
        if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise WriteError(path, "it is read-only")


def replace_all(group: Sequence[Replacement], before_overwrite: Callable[[Replacement], None]) -> None:
    """Replace every file of the group, or raise WriteError and leave them all as they were.

    `before_overwrite` is called for each file that cannot be renamed into place, and that a kill may tear.
    """
    with ExitStack() as cleanup:
        staged = []
        for item in group:
            require_replaceable(item)
            with _blaming(item.path):
                temporary = cleanup.enter_context(_staged(item.path.parent, item.new, item.path))
                if _can_rename(temporary, item.path):
                    staged.append((item, temporary, True))
                else:
                    temporary.unlink()
                    before_overwrite(item)
                    staged.append((item, temporary, False))
        if temporaries := [temporary for _, temporary, renames in staged if renames]:
            with _blaming(group[0].path):
                sync_files(temporaries)
        with ExitStack() as rollback:
            spares = []
            for item, temporary, renames in staged:
                with _blaming(item.path):
                    require_replaceable(item)
                    if renames:
                        spare = cleanup.enter_context(_second_name(item.path))
                        spares.append((item, spare))
                        rollback.callback(_rename_back, item, temporary, spare)
                        temporary.replace(item.path)
                    else:
                        rollback.callback(_overwrite_back, item)
                        _overwrite(item.path, item.new)
            for item, spare in spares:
                # An editor that had the file open, or saved just before the rename, wrote to the old one.
                with _blaming(item.path):
                    if spare and spare.read_bytes() != item.old:
                        raise WriteError(item.path, _CHANGED)
            rollback.pop_all()
    for folder in {item.path.parent for item in group}:
        sync_folder(folder)


def is_behind_link(path: Path) -> bool:
    """Whether a path that was resolved now goes through a symbolic link."""
    return Path(os.path.realpath(path)) != path


def is_torn(content: bytes, old: bytes, new: bytes) -> bool:
    """Whether overwrites between `old` and `new` that stopped anywhere could have left `content`."""
    return len(content) >= min(len(old), len(new)) and all(
        byte is None or byte in versions for byte, *versions in zip_longest(content, old, new)
    )


def remove_temporary_files(folder: Path) -> None:
    """Clear up after a killed run. The caller holds the lock."""
    if not is_behind_link(folder):
        for path in folder.glob(_TEMPORARY.format("[0-9a-f]" * 16)):
            with suppress(OSError):
                path.unlink()


def sync_folder(folder: Path) -> None:
    """Make a new name survive a power cut, where the system can."""
    with suppress(OSError):
        _sync(folder)


def _sync(path: Path) -> None:
    # Windows syncs only what is open for writing.
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _can_rename(staged: Path, path: Path) -> bool:
    """A rename must not cut hard links or take the file from its owner."""
    ours, theirs = staged.stat(), path.stat()
    return theirs.st_nlink == 1 and (ours.st_uid, ours.st_gid) == (theirs.st_uid, theirs.st_gid)


def _overwrite(path: Path, content: bytes) -> None:
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


def _rename_back(item: Replacement, staged: Path, spare: Path | None) -> None:
    with _blaming(item.path, HalfWrittenError):
        if staged.exists():
            return
        if is_behind_link(item.path) or item.path.read_bytes() != item.new:
            raise HalfWrittenError(item.path, _CHANGED)
        if spare:
            spare.replace(item.path)
        else:
            create(item.path, item.old, like=item.path)


def _overwrite_back(item: Replacement) -> None:
    with _blaming(item.path, HalfWrittenError):
        content = item.path.read_bytes()
        if is_behind_link(item.path) or not is_torn(content, item.old, item.new):
            raise HalfWrittenError(item.path, _CHANGED)
        try:
            if content != item.old:
                _overwrite(item.path, item.old)
        except OSError:
            # What stopped the overwrite stops this too, but often not before the damage is mended.
            if item.path.read_bytes() != item.old:
                raise


@contextmanager
def _second_name(path: Path) -> Iterator[Path | None]:
    """Keeps the old file, so that putting it back needs no space. None without hard links."""
    spare = _temporary_name(path.parent)
    try:
        with suppress(OSError):
            os.link(path, spare)
        yield spare if spare.exists() else None
    finally:
        with suppress(OSError):
            spare.unlink()


def _temporary_name(folder: Path) -> Path:
    return folder / _TEMPORARY.format(os.urandom(8).hex())


@contextmanager
def _staged(folder: Path, content: bytes, like: Path | None) -> Iterator[Path]:
    staged = _temporary_name(folder)
    try:
        write_new(staged, content, like)
        yield staged
    finally:
        with suppress(OSError):
            staged.unlink()


def _copy_permissions(like: Path, staged: Path) -> None:
    # Only root may give a file away, and some file systems have no owners or modes.
    if hasattr(os, "chown"):
        with suppress(OSError):
            owner = like.stat()
            os.chown(staged, owner.st_uid, owner.st_gid)
    with suppress(OSError):
        shutil.copystat(like, staged)
        os.utime(staged)


@contextmanager
def _blaming(path: Path, kind: type[WriteError] = WriteError) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise kind(path, reason(error)) from error
