"""Read the code of a Python file or a notebook."""

from pathlib import Path

from migrate_tfdata.files.errors import SourceError, reason
from migrate_tfdata.files.python_source import (
    MAX_BYTES,
    MAX_NOTEBOOK_BYTES,
    Source,
    decode_python,
    parse,
    syntax_error_in,
)
from migrate_tfdata.findings import Code

__all__ = [
    "MAX_BYTES",
    "Source",
    "SourceError",
    "decode_source",
    "is_notebook",
    "parse",
    "read_source",
    "syntax_error_in",
]


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read_source(path: Path, *, parses: bool = True) -> Source:
    try:
        with path.open("rb") as file:
            raw = file.read((MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_BYTES) + 1)
    except OSError as error:
        raise SourceError(Code.UNREADABLE_FILE, f"cannot read the file: {reason(error)}") from error
    return decode_source(path, raw, parses=parses)


def decode_source(path: Path, raw: bytes, *, parses: bool = True) -> Source:
    """Without `parses`, the cells of a notebook need not be valid Python."""
    if is_notebook(path):
        from migrate_tfdata.files.notebook.source import decode_notebook

        return decode_notebook(path, raw, parses=parses)
    return decode_python(path, raw)
