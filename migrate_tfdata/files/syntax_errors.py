"""Why a file does not parse, in words that say what to do about it."""

import re

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.findings import Code

_CONFLICT = re.compile(r"^<{7}(?: .*)?\n(?=(?s:.*)^>{7})", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(
    r"""#[^\n]*|("{3}|'{3})(?:\\.|[^\\])*?\1|(["'])(?:\\.|[^\\\n])*?\2""", re.DOTALL
)
_STATEMENT_START = r"(?:^|[:;])\s*"
_PYTHON2_FORMS = {
    "a print statement": _STATEMENT_START + r"print(?:\s+[\w{-]|\s*\")",
    "an exec statement": _STATEMENT_START + r"exec(?:\s+\w|\s*\")",
    # Python 3.14 reads `except A, B` as two classes, so go by the lower-case name.
    "`except Error, name`": r"^\s*except\b\s*(?:[\w.]+|\(.*\))\s*,\s*[a-z_]\w*\s*:",
    "`raise Error, message`": _STATEMENT_START + r"raise\s+[\w.\[\]]+\s*,\s*\S",
    "an octal number without 0o": r"(?<![\w.])(?<![eE][+-])0+[1-7][0-7]*(?![\w.])",
    "a long integer": r"(?<![\w.])(?:\d+|0[xX][\da-fA-F]+)[lL]\b",
    "a ur string": r"\b[uU][rR]\"",
    "the <> operator": r"[\w)\]\"]\s*<>\s*[\w(\[\"-]",
    "backquotes": r"(?:[=(,+%]|\breturn)\s*`[^`]+`",
    "a tuple parameter": r"\blambda\s*\(\s*\w+\s*,|\bdef\s+\w+\s*\((?:[\w\s,]*,)?\s*\(\s*\w+\s*,",
}
_PYTHON3_ONLY = re.compile(r"\b(?:r?f|fr)\"|\)\s*->|:=|\basync\s+def\b|\bnonlocal\s+\w|\byield\s+from\b")


def known_cause(text: str, error: SyntaxError) -> SourceError | None:
    """The cause, where it is one that no newer Python would accept either."""
    line, column = _position(error)
    if "too many nested" in error.msg or "too many levels" in error.msg:
        return SourceError(Code.TOO_LARGE, f"the code is nested too deeply: {error.msg}", line, column)
    code = _STRING_OR_COMMENT.sub(_emptied, text)
    if conflict := _CONFLICT.search(code):
        message = "the file has merge conflict markers; resolve the conflict first"
        return SourceError(Code.INVALID_SYNTAX, message, code.count("\n", 0, conflict.start()) + 1)
    failing = "".join(code.split("\n")[line - 1 : line])
    if re.match(r"\s*(?:%%?|!)[a-z]", failing):
        message = "this is an IPython magic or shell line, not Python; remove it or comment it out"
        return SourceError(Code.INVALID_SYNTAX, message, line, column)
    # A stray print statement among f-strings is a slip in a Python 3 file.
    if not _PYTHON3_ONLY.search(code):
        for form, pattern in _PYTHON2_FORMS.items():
            if re.search(pattern, failing):
                message = f"this is Python 2 code ({form}); `--python2` converts it"
                return SourceError(Code.INVALID_SYNTAX, message, line, column)
        if isinstance(error, TabError):
            message = "tabs and spaces are mixed as only Python 2 allowed; `--python2` converts the file"
            return SourceError(Code.INVALID_SYNTAX, message, line, column)
    return None


def has_python3_syntax(text: str) -> bool:
    """Whether the text has something that Python 2 could not parse."""
    return bool(_PYTHON3_ONLY.search(_STRING_OR_COMMENT.sub(_emptied, text)))


def plain_error(error: SyntaxError) -> SourceError:
    return SourceError(Code.INVALID_SYNTAX, f"cannot parse the file: {error.msg}", *_position(error))


def _position(error: SyntaxError) -> tuple[int, int]:
    return max(error.lineno or 1, 1), max(error.offset or 1, 1)


def _emptied(match: re.Match[str]) -> str:
    """Drop a comment or a string's contents, and keep the line numbers."""
    return "" if match[0].startswith("#") else '"' + "\n" * match[0].count("\n") + '"'
