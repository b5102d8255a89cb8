"""What the migrated project has to install, and how to write that in place of a pin."""

import re
from contextlib import suppress
from typing import NamedTuple

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.project import Project
from migrate_tfdata.findings import Finding
from migrate_tfdata.requirements.pins import Pin, text_of
from migrate_tfdata.result import Result

_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import(?:[ \t]+[\w. ]+,)*)[ \t]+(tf_keras|compat_shims)\b")
_LISTED_EXTRAS = re.compile(r"migrate[-_]tfdata\W*(?:\[|.*\bextras\s*=\s*\[)([^]]*)", re.IGNORECASE)


class Requirement(NamedTuple):
    name: str
    versions: str = ""
    extras: tuple[str, ...] = ()

    def __str__(self) -> str:
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        return self.name + extras + self.versions

    @property
    def for_poetry(self) -> str:
        versions = f'"{self.versions or "*"}"'
        if not self.extras:
            return f"{self.name} = {versions}"
        extras = ", ".join(f'"{extra}"' for extra in self.extras)
        return f"{self.name} = {{version = {versions}, extras = [{extras}]}}"

    @property
    def for_a_shell(self) -> str:
        """Unquoted, `>` is a redirection and `[...]` a pattern."""
        return f'"{self}"' if self.versions or self.extras else self.name


def unlisted_extras(project: Project, extras: dict[str, Finding]) -> list[Finding]:
    if not extras:
        return []
    listed = " ".join(
        found for path in project.requirement_files for found in _LISTED_EXTRAS.findall(text_of(path))
    )
    return [note for extra, note in extras.items() if extra not in listed]


def requirements_of(project: Project, result: Result) -> list[Requirement]:
    """Files that an earlier run migrated count too, so that the advice stays the same."""
    rewritten = {change.source.path: change.text for group in result.changes for change in group}
    imported: set[str] = set()
    for path in project.files:
        with suppress(SourceError):
            imported.update(_IMPORT.findall(rewritten.get(path) or project.read(path).text))
    needed = [Requirement("tensorflow", ">=2.16")]
    if "tf_keras" in imported:
        needed.append(Requirement("tf-keras", ">=2.16"))
    if "compat_shims" in imported or result.extras:
        needed.append(Requirement("migrate-tfdata", extras=tuple(sorted(result.extras))))
    return needed


def advice(pin: Pin, needed: list[Requirement], in_notebook: bool) -> str:
    if pin.is_poetry:
        lines = [requirement.for_poetry for requirement in needed]
    elif in_notebook:
        words = " ".join(requirement.for_a_shell for requirement in needed)
        lines = [f"%pip install {words}" if pin.text.startswith("%") else words]
    else:
        lines = list(map(str, needed))
    first, *others = (f"`{line}`" for line in lines)
    more = f", and add {' and '.join(others)}" if others else ""
    return f"`{pin.text}` asks for TensorFlow 1; for the migrated code, replace it with {first}{more}"
