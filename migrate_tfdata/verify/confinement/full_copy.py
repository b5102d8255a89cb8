"""A view for systems that cannot confine a program at all."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from migrate_tfdata.verify.confinement.denials import nearest_existing
from migrate_tfdata.verify.confinement.mirror import Mirror, spells_paths, users_entries
from migrate_tfdata.verify.errors import CannotCheckError

_QUOTED_PATH = re.compile(rb"""["']((?:/|\.\./)[^"'\n\0]*)""")
_QUOTED_NAME = re.compile(rb"""["']/?(\.?\w[\w.-]{0,100})["'/]""")
_FINDS_HOME = re.compile(rb"expanduser|\.home\(|\bHOME\b")


class FullCopy(Mirror):
    """With nothing to deny a write, no link may lead back: all that the program names is copied."""

    def __init__(self, folder: Path, projects: Sequence[Path], working_directory: Path) -> None:
        super().__init__(folder, projects)
        self._working_directory = working_directory
        self._named = {Path.home() / ".keras"}

    def argument(self, text: str) -> str:
        led = super().argument(text)
        self._name(led.partition("=")[2] if led.startswith("-") else led, self._working_directory)
        return led

    def environment(self) -> dict[str, str]:
        return {**super().environment(), "HOME": str(self.inside(Path.home()))}

    def content(self, path: Path, content: bytes) -> bytes:
        content = super().content(path, content)
        if path.suffix == ".py" and _FINDS_HOME.search(content):
            self._named.update(Path.home() / os.fsdecode(name) for name in _QUOTED_NAME.findall(content))
        for name in _QUOTED_PATH.findall(content) if spells_paths(path) else ():
            for folder in self._working_directory, path.parent:
                self._name(os.fsdecode(name), folder)
        return content

    def _name(self, name: str, folder: Path) -> None:
        if name.startswith((str(self._folder), "../")):
            self._named.add(nearest_existing(self._outside(folder / name)))

    def reset(self, script: Path, replaced: Iterable[Path]) -> None:
        super().reset(script, replaced)
        room = shutil.disk_usage(self._folder).free // 2

        pending, seen = {*self._projects, *self._written}, set[Path]()
        while pending := (pending | self._named) - seen:
            seen |= pending
            paths, pending = pending, set()
            for path in paths:
                real = Path(os.path.realpath(path))
                if real in self._projects or self._is_narrow_folder(real):
                    pending.update(users_entries(real))
                elif os.path.isfile(real) and real not in self._owned:  # noqa: PTH113
                    room -= real.stat().st_size
                if room < 0:
                    raise CannotCheckError(
                        f"nothing here can confine a program, so its files are copied, and {real} does not "
                        "fit; set TMPDIR to a larger disk, or use less data"
                    )
                self._own(path)
        for real in list(self._links):
            self._unlink(real)
        self._began.touch()
