"""Whether a rule is on at a line, by the flags, the table and the comments together."""

from pathlib import Path
from typing import TYPE_CHECKING

from migrate_tfdata.files.source import Source
from migrate_tfdata.findings import Code
from migrate_tfdata.settings.pyproject import Settings
from migrate_tfdata.settings.selectors import ALWAYS_ON, SettingsError
from migrate_tfdata.terminal import shown

if TYPE_CHECKING:
    from migrate_tfdata.settings.comments import Suppression


class Switches:
    def __init__(self, table: Settings, flags: Settings) -> None:
        select = table.select if flags.select is None else flags.select
        # Code that would crash is rewritten only if someone says so by name, never by leaving a rule out.
        selectable = {code for code in Code if code.value[0] in "NRT"}
        self._off = (table.ignore - (flags.select or set())) | flags.ignore
        self._off |= selectable - (selectable if select is None else select)
        self._comments: dict[str, list[Suppression]] = {}
        self._errors: list[str] = []
        self.suppressed: set[tuple[Code, Path, int]] = set()
        """The findings that were kept from the user."""

    def allows(self, code: Code, source: Source, line: int) -> bool:
        if code in ALWAYS_ON:
            return True
        if code in self._off or any(code in codes and line in lines for codes, lines in self._in(source)):
            if not code.value.startswith("R"):
                self.suppressed.add((code, source.path, line))
            return False
        return True

    def require_valid_comments(self) -> None:
        """Kept for afterwards, since the codemod would take an exception for a bug of its own."""
        if self._errors:
            raise SettingsError(self._errors[0])

    def _in(self, source: Source) -> list["Suppression"]:
        # By text, since the codemod also asks about files that it has half rewritten.
        if source.text not in self._comments:
            self._comments[source.text] = self._read(source) if "migrate-tfdata:" in source.text else []
        return self._comments[source.text]

    def _read(self, source: Source) -> list["Suppression"]:
        from migrate_tfdata.settings.comments import CommentError, suppressions_in

        try:
            return suppressions_in(source.text)
        except CommentError as error:
            self._errors.append(f"{shown(source.path)}:{_place(source, error.line)}: {error}")
            return []


def _place(source: Source, line: int) -> str:
    from migrate_tfdata.files.notebook.source import Notebook

    place = source.place(line) if isinstance(source, Notebook) else None
    return f"cell {place.cell}:{place.line}" if place else str(line)
