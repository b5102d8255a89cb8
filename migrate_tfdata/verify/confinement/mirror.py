"""A view for systems without overlays: the real path /a/b is {folder}/a/b in it.

Paths in the program's arguments, code and settings are rewritten to lead there.
"""

import os
import re
import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from migrate_tfdata.files.ignore import is_tool_folder
from migrate_tfdata.verify.confinement.denials import nearest_existing, user_may_change
from migrate_tfdata.verify.confinement.workspace import files_below, remove_tree, workspace

_MOST_ENTRIES = 20_000
_MOST_COPIED_BYTES = 64 << 20
_LARGEST_SMALL_FILE = 1 << 20
_SETTINGS = (".cfg", ".ini", ".json", ".toml", ".yaml", ".yml")
_PATH_ARGUMENT = re.compile(r"(-[\w.-]+=)?((/[^/]+)/.*)", re.DOTALL)


class Mirror:
    """Code and small files are copies. The rest is links, and the system denies writes through them."""

    remedy = "give the program that path as an argument, so that it leads into the private copy"

    def __init__(self, folder: Path, projects: Sequence[Path]) -> None:
        self._folder, self._projects = folder, projects
        self._places = {*map(str, projects), str(Path.home()), "/tmp", "/var/tmp"} - {os.sep}
        # What earlier runs were denied: by way of the mirror or not, and by a path that did not lead here.
        self._written: set[Path] = set()
        self._missed: set[str] = set()
        self._owned: set[Path] = set()
        self._links: set[Path] = set()
        self._began = folder.with_name("began")

    def inside(self, path: Path) -> Path:
        return self._folder / path.relative_to(path.anchor)

    def argument(self, text: str) -> str:
        found = _PATH_ARGUMENT.fullmatch(text)
        if not found or found[3] in ("/dev", "/proc"):
            return text
        is_path = os.path.isdir(found[3]) or found[3] in self._places  # noqa: PTH112
        return f"{found[1] or ''}{self._folder}{found[2]}" if is_path else text

    def environment(self) -> dict[str, str]:
        def was_missed(value: str) -> bool:
            return len(value) > 1 and any(f"{path}/".startswith(value) for path in self._missed)

        return {
            name: f"{self._folder}{value}" if was_missed(value) else value
            for name, value in os.environ.items()
        }

    def content(self, path: Path, content: bytes) -> bytes:
        if not spells_paths(path):
            return content
        places = b"|".join(re.escape(os.fsencode(place)) for place in sorted(self._places))
        content = re.sub(rb"""(?<=["'])~(?=/)""", lambda _: bytes(Path.home()), content)
        # After a `+`, a string is the end of a path and not its beginning.
        quote = rb"""(?<!\+)(?<!\+ )["'](?=(?:%b)[/"'])""" % places
        return re.sub(quote, lambda found: found[0] + bytes(self._folder), content)

    def reset(self, script: Path, replaced: Iterable[Path]) -> None:
        remove_tree(self._folder)
        self._owned, self._links = set(), set()
        for path in script, *(path.parent for path in replaced), *self._written:
            self._own(path)
        self._copy_small_files([*self._projects, *filter(self._is_narrow_folder, sorted(self._written))])
        self._began.touch()

    def written(self) -> Iterator[tuple[Path, Path]]:
        began = self._began.stat().st_ctime_ns
        return (
            (self._outside(file), file)
            for file in files_below(self._folder)
            if file.stat().st_ctime_ns > began
        )

    def denied(self, path: Path) -> Path | None:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(workspace()):
            return real if user_may_change(path) else None
        # A subprocess may have named it relative to another folder.
        return None if os.path.lexists(real) else self._outside(real)

    def allow(self, paths: Sequence[Path]) -> bool:
        before = len(self._written), len(self._missed)
        known = set(self._written)
        for path in paths:
            if not path.is_relative_to(self._folder):
                self._missed.add(str(path))
                self._places.add(str(Path(*path.parts[:2])))
            real = nearest_existing(self._outside(path))
            self._written |= {real, nearest_existing(self._outside(Path(os.path.realpath(path))))}
            # Shards would otherwise take one run each.
            like = {other for other in known if (other.parent, other.suffix) == (real.parent, real.suffix)}
            if real.is_file() and like - {real}:
                self._written.update(
                    other
                    for other in real.parent.iterdir()
                    if other.suffix == real.suffix and other.is_file()
                )
        return before != (len(self._written), len(self._missed))

    def _outside(self, path: Path) -> Path:
        return "/" / path.relative_to(self._folder) if path.is_relative_to(self._folder) else path

    def _is_narrow_folder(self, path: Path) -> bool:
        """A folder such as the home folder holds much that is none of the program's business."""
        real = Path(os.path.realpath(path))
        broad = (*self._projects, Path.home(), Path("/var/tmp"), Path("/tmp"), workspace())
        return os.path.isdir(real) and not any(other.resolve().is_relative_to(real) for other in broad)  # noqa: PTH112

    def _own(self, path: Path) -> None:
        """Replace the links to real files on the way to `path`."""
        for step in (*reversed(path.parents), path):
            self._own_entry(Path(os.path.normpath(Path(os.path.realpath(step.parent), step.name))))

    def _own_entry(self, real: Path) -> None:
        if real in self._owned or real.is_relative_to(workspace()):
            return
        self._owned.add(real)
        # What cannot be read stays a link, and fails as it would have.
        with suppress(PermissionError, FileNotFoundError):
            if real.is_symlink():
                self._own(_target(real))
            elif real.is_dir():
                self._open_folder(real)
            elif real.is_file() and os.access(real, os.R_OK):
                self._copy_file(real)

    def _open_folder(self, real: Path) -> None:
        self._unlink(real)
        self.inside(real).mkdir(parents=True)
        for child in real.iterdir():
            if child.is_symlink():
                # The user's own links stay within the mirror, where their targets may be another version.
                self.inside(child).symlink_to(self.inside(_target(child)))
            else:
                self.inside(child).symlink_to(child)
                self._links.add(child)

    def _copy_file(self, real: Path) -> None:
        self._unlink(real)
        copy = self.inside(real)
        if spells_paths(real) and _is_small(real):
            copy.write_bytes(self.content(real, real.read_bytes()))
        else:
            shutil.copyfile(real, copy)
        shutil.copystat(real, copy)

    def _unlink(self, real: Path) -> None:
        self._links.discard(real)
        self.inside(real).unlink(missing_ok=True)

    def _copy_small_files(self, folders: Iterable[Path]) -> None:
        """Nearest first, within a budget, since a project can hold its whole data set."""
        pending, entries, room = deque(folders), 0, _MOST_COPIED_BYTES
        while pending and entries < _MOST_ENTRIES:
            folder = Path(os.path.realpath(pending.popleft()))
            self._own(folder)
            for real in users_entries(folder):
                entries += 1
                with suppress(OSError):
                    if real.is_symlink():
                        continue
                    if real.is_dir():
                        pending.append(real)
                    elif real.suffix == ".py":
                        self._own_entry(real)
                    elif _is_small(real) and real.stat().st_size <= room and entries < _MOST_ENTRIES:
                        room -= real.stat().st_size
                        self._own_entry(real)


def _target(link: Path) -> Path:
    return Path(os.path.normpath(link.parent / link.readlink()))


def users_entries(folder: Path) -> list[Path]:
    """What a folder holds, without environments and the folders of tools."""
    with suppress(OSError):
        return [
            child for child in sorted(folder.iterdir()) if child != workspace() and not is_tool_folder(child)
        ]
    return []


def spells_paths(path: Path) -> bool:
    return path.suffix in (".py", *_SETTINGS) or path.name == "checkpoint"


def _is_small(file: Path) -> bool:
    return file.suffix == ".py" or file.stat().st_size <= _LARGEST_SMALL_FILE
