"""Make runs on the same files take turns.

The locks are on the folders themselves, so they need no space, leave nothing behind and end with the process.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from migrate_tfdata import terminal
from migrate_tfdata.files.ignore import STORE_NAME


@contextmanager
def locked(folders: Collection[Path], *, writes: bool) -> Iterator[None]:
    """Hold these resolved folders with all under them, and any folder above that has a store."""
    above = {parent for folder in folders for parent in folder.parents}

    def to_write() -> set[Path]:
        return {*folders, *filter(has_store, above)} if writes else set()

    while True:
        exclusive = to_write()
        with ExitStack() as held:
            # Roots can nest, so each run shares the folders above its own. One order rules out deadlock.
            for folder in sorted({*folders, *above}):
                if not _lock_folder(folder, folder in exclusive, held) and (
                    folder in exclusive or folder in folders
                ):
                    held.close()
                    _lock_for_user(held)
                    break
            # The run that we waited for may have made a store above.
            if to_write() <= exclusive:
                yield
                return


def has_store(folder: Path) -> bool:
    return os.path.lexists(folder / STORE_NAME)


def _lock_folder(folder: Path, exclusive: bool, held: ExitStack) -> bool:
    try:
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        held.callback(os.close, descriptor)
        mode = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            terminal.tell(f"waiting for another run in {terminal.shown(folder)}")
            fcntl.flock(descriptor, mode)
    except (ImportError, OSError):
        return False
    return True


def _lock_for_user(held: ExitStack) -> None:
    """Windows and some network file systems cannot lock a folder, so there all of a user's runs queue."""
    import getpass
    import tempfile

    from filelock import FileLock, Timeout

    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    lock = FileLock(Path(tempfile.gettempdir(), f"migrate-tfdata-{user}.lock"))
    try:
        held.enter_context(lock.acquire(blocking=False))
    except Timeout:
        terminal.tell("waiting for another run")
        held.enter_context(lock)
