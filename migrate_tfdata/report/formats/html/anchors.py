"""The names that links use. They are made from paths, so they mean the same in the next report."""

import os
from urllib.parse import quote

from migrate_tfdata.report.model import Place, Report


class Anchors:
    def __init__(self, report: Report) -> None:
        self._files = {file.name for file in report.files}
        self._findings = {self.of_finding(finding.place) for finding in report.findings}

    def of_file(self, name: str) -> str:
        return f"file/{quote(os.fsencode(name))}"

    def of_finding(self, place: Place) -> str:
        cell = f":cell-{place.cell}" if place.cell else ""
        return f"{self.of_file(place.file)}{cell}:{place.line}"

    def of_cause(self, place: Place, seen_from: str) -> str | None:
        """The finding at that line, or else its file, if that is another file of the report."""
        if self.of_finding(place) in self._findings:
            return self.of_finding(place)
        return self.of_file(place.file) if place.file in self._files and place.file != seen_from else None
