"""Reports of changes that are spelled out, so that their tests do not depend on the codemod."""

from collections import Counter
from pathlib import Path

from migrate_tfdata.files.atomic import Replacement
from migrate_tfdata.findings import Code
from migrate_tfdata.report.formats import rendered
from migrate_tfdata.report.model import FileReport, Place, Remark, Report
from migrate_tfdata.report.run import FileStatus


def changed(name, old, new, edits=()):
    """Each edit is a line and a message."""
    remarks = [Remark(Place(name, 0, line, 1), Code.EAGER_LOOP, message) for line, message in edits]
    replacement = Replacement(Path(name), old.encode(), new.encode())
    return FileReport(name, FileStatus.REWRITTEN, replacement, edits=remarks)


def save(files):
    report = Report("1", Path.cwd(), 0, files=files, file_counts=Counter(file.status for file in files))
    Path("r.html").write_bytes(rendered(report, ".html"))


def shown_files(page):
    return page.locator(".file:not([hidden]) .name").all_text_contents()
