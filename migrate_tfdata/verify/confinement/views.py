"""The files as one run sees them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from migrate_tfdata.verify.confinement.denials import user_may_change
from migrate_tfdata.verify.confinement.workspace import files_below, remove_tree


class View(Protocol):
    remedy: str
    """What the user can do about a write that stays denied."""

    def inside(self, path: Path) -> Path:
        """Where the program finds a real path."""

    def argument(self, text: str) -> str:
        """An argument, with a path in it leading into the view."""

    def environment(self) -> dict[str, str]:
        """The same for the environment variables."""

    def content(self, path: Path, content: bytes) -> bytes:
        """The same for a file of the program."""

    def reset(self, script: Path, replaced: Iterable[Path]) -> None:
        """Forget what the last run wrote. The next one runs `script`, and replaces these files first."""

    def written(self) -> Iterator[tuple[Path, Path]]:
        """The real path of each file that the last run wrote, and where its content lies."""

    def denied(self, path: Path) -> Path | None:
        """For a path at which the last run was refused, the real one, if the view is to blame."""

    def allow(self, paths: Sequence[Path]) -> bool:
        """Try to let later runs change these paths. False if nothing more can be done."""


class Overlay:
    """Everything is at its real path, so there is nothing to lead anywhere."""

    remedy = "move it to a folder that has your user and group, and no mount point below it"

    def __init__(self, layers: Path) -> None:
        self._layers = layers

    def inside(self, path: Path) -> Path:
        return path

    def argument(self, text: str) -> str:
        return text

    def environment(self) -> dict[str, str]:
        return dict(os.environ)

    def content(self, path: Path, content: bytes) -> bytes:
        return content

    def reset(self, script: Path, replaced: Iterable[Path]) -> None:
        remove_tree(self._layers)

    def written(self) -> Iterator[tuple[Path, Path]]:
        for upper in self._layers.glob("*/upper"):
            for file in files_below(upper):
                yield upper.with_name("lower").readlink() / file.relative_to(upper), file

    def denied(self, path: Path) -> Path | None:
        return path if user_may_change(path) else None

    def allow(self, paths: Sequence[Path]) -> bool:
        return False
