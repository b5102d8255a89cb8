"""The one folder that recorder processes may write to. It lasts as long as they do."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path


@cache
def workspace() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="verify-")).resolve()
    atexit.register(remove_tree, folder)
    return folder


@contextmanager
def temporary_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(dir=workspace()))
    try:
        yield folder
    finally:
        remove_tree(folder)


def files_below(folder: Path) -> Iterator[Path]:
    """No link is followed."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return (path for path in paths if not path.is_symlink() and path.is_file())


def remove_tree(folder: Path) -> None:
    """Also where the program, or an overlay, has left folders that forbid it. No link is followed."""
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
