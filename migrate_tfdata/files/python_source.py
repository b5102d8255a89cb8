"""A Python file as bytes, as text and as a tree."""

import ast
import codecs
import tokenize
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.findings import Code

MAX_BYTES = 10 * 1024 * 1024
# Most of a notebook is its outputs.
MAX_NOTEBOOK_BYTES = 200 * 1024 * 1024
_WIDE_BOMS = {
    codecs.BOM_UTF32_LE: "UTF-32",  # Before UTF-16, whose mark it starts with.
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}


@dataclass(frozen=True)
class Source:
    """`text` has no BOM, and its lines end in a line feed whatever they end in on disk."""

    path: Path
    raw: bytes
    text: str
    encoding: str = "utf-8"
    bom: bytes = b""
    has_python2_kernel: bool = False

    def encode(self, new_text: str) -> bytes:
        """The file's bytes after an edit. Unchanged lines keep theirs."""
        if new_text == self.text:
            return self.raw
        try:
            encoded = new_text.encode(self.encoding)
        except UnicodeEncodeError as error:
            message = f"the new code holds {new_text[error.start]!r}, which {self.encoding} cannot encode"
            raise SourceError(Code.UNWRITABLE_FILE, message) from error
        raw = self.bom + self._restore_lines(encoded)
        if decode_python(self.path, raw).text != new_text:
            raise SourceError(Code.UNWRITABLE_FILE, f"the new code would not read back as {self.encoding}")
        return raw

    def _restore_lines(self, encoded: bytes) -> bytes:
        body = self.raw.removeprefix(self.bom)
        old = self.text.encode(self.encoding)
        if old == body:
            return encoded
        on_disk = body.splitlines(keepends=True)
        endings = Counter(line[len(line.rstrip(b"\r\n")) :] for line in on_disk if line[-1] in b"\r\n")
        prevailing = endings.most_common(1)[0][0] if endings else b"\n"
        if old.replace(b"\n", prevailing) == body:
            return encoded.replace(b"\n", prevailing)

        # Mixed endings, or a coding such as cp932 that has two spellings for some characters.
        from difflib import SequenceMatcher

        new = encoded.splitlines(keepends=True)
        lines = [line.replace(b"\n", prevailing) for line in new]
        matcher = SequenceMatcher(None, old.splitlines(keepends=True), new, autojunk=False)
        for old_start, new_start, size in matcher.get_matching_blocks():
            lines[new_start : new_start + size] = on_disk[old_start : old_start + size]
        for index in range(1, len(lines)):
            # A lone CR and then an empty LF line would read back as one line end.
            if lines[index] == b"\n" and lines[index - 1].endswith(b"\r"):
                lines[index] = b"\r\n"
        return b"".join(lines)


def decode_python(path: Path, raw: bytes) -> Source:
    _require_text(raw)
    bom = codecs.BOM_UTF8 if raw.startswith(codecs.BOM_UTF8) else b""
    try:
        encoding, _ = tokenize.detect_encoding(iter(raw.splitlines(keepends=True)).__next__)
        encoding = encoding.removesuffix("-sig")
        text = raw.removeprefix(bom).decode(encoding)
    except UnicodeDecodeError as error:
        message = (
            f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding}; "
            "save the file as UTF-8, or name its real encoding in a coding line"
        )
        raise SourceError(Code.UNREADABLE_FILE, message, *_position(error.object, error.start)) from error
    except (SyntaxError, LookupError, UnicodeError) as error:
        message = f"cannot decode the file ({error}); save it as UTF-8, or correct its coding line"
        raise SourceError(Code.UNREADABLE_FILE, message) from error
    return Source(path, raw, text.replace("\r\n", "\n").replace("\r", "\n"), encoding, bom)


def _require_text(raw: bytes) -> None:
    if len(raw) > MAX_BYTES:
        raise SourceError(Code.TOO_LARGE, f"the file is larger than the limit of {MAX_BYTES >> 20} MiB")
    for bom, name in _WIDE_BOMS.items():
        if raw.startswith(bom):
            message = f"the file is {name}, which Python cannot run; save it as UTF-8"
            raise SourceError(Code.UNREADABLE_FILE, message)
    if b"\0" in raw:
        message = "the file holds NUL bytes, so it is binary, damaged, or UTF-16 without a byte order mark"
        raise SourceError(Code.UNREADABLE_FILE, message, *_position(raw, raw.index(b"\0")))


def _position(raw: bytes, offset: int) -> tuple[int, int]:
    lines = raw[: offset + 1].splitlines()
    return len(lines), len(lines[-1])


def parse(text: str) -> ast.Module:
    """Parse any current Python, also where it is newer than the running interpreter."""
    with warnings.catch_warnings():
        # Old code is full of invalid escapes, which are not ours to report.
        warnings.simplefilter("ignore")
        try:
            try:
                return ast.parse(text)
            except SyntaxError as error:
                return _parse_rejected(text, error)
        except (RecursionError, MemoryError) as error:
            raise SourceError(Code.TOO_LARGE, "the code is nested too deeply to parse") from error
        except ValueError as error:
            raise SourceError(Code.INVALID_SYNTAX, f"cannot parse the file: {error}") from error


def syntax_error_in(text: str) -> SourceError | None:
    try:
        parse(text)
    except SourceError as error:
        return error
    return None


def _parse_rejected(text: str, error: SyntaxError) -> ast.Module:
    from migrate_tfdata.files.syntax_errors import known_cause, plain_error

    if cause := known_cause(text, error):
        raise cause from error

    from migrate_tfdata.files.newer_syntax import parse_newer_syntax

    try:
        return parse_newer_syntax(text, error)
    except SyntaxError as remaining:
        raise plain_error(remaining) from error
