"""Workflow commands, which GitHub Actions shows on the lines of a pull request."""

from collections.abc import Iterator

from migrate_tfdata.findings import Severity
from migrate_tfdata.report.model import Place, Report
from migrate_tfdata.rules.page import page_of

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report) -> Iterator[str]:
    for file in report.files:
        for found in file.findings:
            level = "notice" if found.code.severity is Severity.NOTE else "error"
            title = f"{found.code.value} {page_of(found.code).name}"
            yield _command(report, level, found.place, title, f"{found.code.value} {found.message}")
        # GitHub shows only ten of each level for a step, so a file's edits share one.
        if report.is_pending and file.replacement:
            place = file.edits[0].place if file.edits else Place(file.name, 0, 1, 1)
            codes = ", ".join(sorted({edit.code.value for edit in file.edits}))
            message = "migrate-tfdata would rewrite this file" + (f" ({codes})" if codes else "")
            yield _command(report, "warning", place, "Not migrated yet", message)


def _command(report: Report, level: str, place: Place, title: str, message: str) -> str:
    properties = {"title": title, "file": report.in_checkout(place.file)}
    if not place.cell:
        properties |= {"line": str(place.line), "col": str(place.column)}
    listed = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    # The log shows the message alone, so it repeats the place.
    return f"::{level} {listed}::" + f"{place}:{place.column}: {message}".translate(_IN_MESSAGE)
