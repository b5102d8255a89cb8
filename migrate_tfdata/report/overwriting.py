"""Tell our own reports, of any release, from the user's files. A report may replace only the former."""

import json
import os
import re
from pathlib import Path

from migrate_tfdata.files.errors import PathError
from migrate_tfdata.report.formats import PATCH_HEADING

_HTML = re.compile(rb"\s*<!doctype html>.{,2000}<title>[^<]* \xc2\xb7 migrate-tfdata</title>", re.DOTALL)
_MARKDOWN = re.compile(rb"## migrate-tfdata: (?:The data |\d+ files? |Nothing to change)")
_JSON_KEYS = {"format", "version", "exit_status", "pending", "summary", "files", "checks"}
# Unlike those of git and diff, the patches of release 0.1.0 have no other headers, and no dates.
_BARE_FILE_PATCH = re.compile(
    rb'--- ("?)a/(.*\.(?:py|ipynb)\1\t?)\n\+\+\+ \1b/\2\n(?:@@ [-+, \d]+ @@\n(?:[-+ \\].*\n)+)+'
)
_TENSORFLOW_NAME = re.compile(rb"\b(?:tf|tensorflow)(?:\.\w+)+|\bmake_\w+_iterator\b|\bSession\b")


def require_overwritable(path: Path) -> None:
    """Raise PathError unless nothing of the user's is lost by writing a report to `path`."""
    real = Path(os.path.realpath(path))
    suffix = path.suffix.lower()
    if real.suffix.lower() != suffix or (path.is_symlink() and not real.exists()):
        raise PathError(f"{path} is a symbolic link, and not to a report; choose another name")
    if os.path.lexists(real) and not (real.is_file() and _is_empty_or_report(real.read_bytes(), suffix)):
        raise PathError(
            f"{path} exists, and is not a report of migrate-tfdata; choose another name, or delete it"
        )


def _is_empty_or_report(content: bytes, suffix: str) -> bool:
    if not content:
        return True
    if suffix == ".html":
        return bool(_HTML.match(content))
    if suffix == ".md":
        return bool(_MARKDOWN.match(content))
    if suffix == ".patch":
        return content.startswith(PATCH_HEADING) or _is_first_release_patch(content)
    try:
        document = json.loads(content)
        if suffix == ".sarif":
            return [run["tool"]["driver"]["name"] for run in document["runs"]] == ["migrate-tfdata"]
        return isinstance(document, dict) and document.keys() >= _JSON_KEYS
    except (ValueError, KeyError, TypeError, RecursionError):
        return False


def _is_first_release_patch(content: bytes) -> bool:
    """It had no heading, so it is known by its layout and by being a migration."""
    parts = re.split(rb"(?m)^(?=--- .*\n\+\+\+ )", content)
    if not all(_BARE_FILE_PATCH.fullmatch(part) for part in parts if part):
        return False
    removed, added = (b"\n".join(re.findall(rb"(?m)^[%b].*" % sign, content)) for sign in (b"-", b"+"))
    if any(mark in added and mark not in removed for mark in (b"compat_shims", b"TODO(migrate-tfdata)")):
        return True
    return bool(set(_TENSORFLOW_NAME.findall(removed)) - set(_TENSORFLOW_NAME.findall(added)))
