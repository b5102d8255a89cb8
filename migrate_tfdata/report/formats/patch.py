"""A patch that turns the originals into what an in-place run writes, byte for byte."""

from migrate_tfdata.report.diff import unified_diff
from migrate_tfdata.report.formats import PATCH_HEADING
from migrate_tfdata.report.model import Report


def render(report: Report) -> bytes:
    patch = b"".join(
        unified_diff(file.name, file.replacement.old, file.replacement.new)
        for file in report.files
        if file.replacement
    )
    return PATCH_HEADING + patch if patch else b""
