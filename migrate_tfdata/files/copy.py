"""Write a migrated copy of the given paths to another folder."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from migrate_tfdata.files.atomic import Replacement
from migrate_tfdata.files.errors import PathError, reason
from migrate_tfdata.files.ignore import is_tool_folder
from migrate_tfdata.files.project import identity


def require_unused(out: Path) -> None:
    # Resolved, since `missing/../src` does not exist, and yet leads to a folder that does.
    real = Path(os.path.realpath(out))
    if (out.is_symlink() or os.path.lexists(real)) and (not real.is_dir() or any(real.iterdir())):
        raise PathError(f"{out} already exists; --out needs a new or empty folder")


def write_copy(paths: Sequence[Path], out: Path, replacements: Iterable[Replacement]) -> None:
    """`out` takes the place of the paths' common folder. A copy that fails is removed again."""
    require_unused(out)
    out = out.resolve()
    given = [path.resolve() for path in paths]
    base = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in given]))
    # Listed before anything is made, since `out` may lie inside a given folder.
    copies = {path: out / path.relative_to(base) for top in given for path in _contents(top, out)}
    migrated = {identity(item.path): item.new for item in replacements}
    existed = out.exists()
    try:
        for path, copy in copies.items():
            try:
                _copy(path, copy, copies, migrated)
            except OSError as error:
                raise PathError(f"cannot copy {path} to {copy}: {reason(error)}") from error
    except BaseException:
        shutil.rmtree(out, ignore_errors=True)
        if existed:
            out.mkdir(exist_ok=True)
        raise


def _contents(top: Path, out: Path) -> Iterator[Path]:
    """Files that git ignores are included, since programs need their data."""
    yield top
    if top.is_dir() and not top.is_symlink():
        for child in sorted(top.iterdir()):
            # The .git of a submodule or a linked work tree is a file, and would tie the copy to it.
            if child != out and not is_tool_folder(child):
                yield from _contents(child, out)


def _copy(path: Path, copy: Path, copies: dict[Path, Path], migrated: dict[object, bytes]) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    if path.is_symlink():
        real = Path(os.path.realpath(path))
        link = os.path.relpath(copies[real], copy.parent) if real in copies else real
        copy.symlink_to(link, target_is_directory=real.is_dir())
    elif path.is_dir():
        copy.mkdir(exist_ok=True)
    elif identity(path) in migrated:
        copy.write_bytes(migrated[identity(path)])
        shutil.copymode(path, copy)
    elif path.is_file():
        shutil.copy2(path, copy)
