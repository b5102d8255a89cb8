"""One module for each format, with `render(report) -> bytes`. Each is loaded only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from migrate_tfdata.report.model import Report

FORMATS = {".html": "html.page", ".md": "markdown", ".json": "json", ".sarif": "sarif", ".patch": "patch"}
# Patch tools pass over it, and it tells our patch from the user's.
PATCH_HEADING = b"Written by migrate-tfdata.\n\n"


def rendered(report: "Report", suffix: str) -> bytes:
    content: bytes = import_module(f"{__name__}.{FORMATS[suffix]}").render(report)
    return content
