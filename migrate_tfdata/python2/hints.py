"""A quick look at a file's text, so that only the few files which may be Python 2 are parsed for signs."""

import re
from collections.abc import Container, Iterable

from migrate_tfdata.files.source import Source
from migrate_tfdata.python2.names import BUILTINS, CALLED_BUILTINS, MEMBERS, METHODS, MODULES


def _word(name: str, after: str = r"\b") -> str:
    """A search is quick only if its pattern starts with fixed text, so the look back comes second."""
    return rf"{name}(?<![\w.]{name}){after}"


def _any(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(names))})"


PYTHON2_FIRST_LINE = re.compile(r"\A(#!.*?)\bpython2(?:\.\d+)*\b")
_LAZY = ("filter", "map", "zip")
_MEMBERS = _any({name.rpartition(".")[2] for name in MEMBERS})
_LIBRARIES = {name.partition(".")[0] for name in MEMBERS}
_BUILTIN_FORMS = {
    **{name: _word(name, r"\b(?! [a-z]{3}|-)") for name in BUILTINS},
    **{name: _word(name, r" *\(") for name in CALLED_BUILTINS},
}
_FORMS = [
    rf"import (?:.*, *)?{_any(MODULES)}\b",
    rf"from (?:{_any(MODULES)}\b|{_any(_LIBRARIES)} import (?:.*\b{_MEMBERS}\b|\())",
    rf"import {_any(_LIBRARIES)} as ",
    *(_word(library, rf"\.{_MEMBERS}\b") for library in _LIBRARIES),
    rf"\.(?:{_any(METHODS)}\(\s*\)|has_key\(|next\(\)|(?:de|en)code\(.(?:base64|hex|string.escape|zlib))",
    r"print(?: *>>| *\(.*\) *[%.+*])",
    r"cmp *=",
    r"range(?<!list\(range)\(.*\) *[+*]",
    *(_word(name, r"\(.*\) *[\[+]") for name in _LAZY),
    r"\.(?:items|keys|values)\(\)(?: *[\[+]|\.)",
    r"[=+] *(?:(?:filter|map|range|zip)\(|[\w.]+\.(?:items|keys|values)\(\))",
    *(
        rf"{user}\((?:(?:filter|map|zip)\(|[\w.]+\.(?:items|keys|values)\(\))"
        for user in ("array", "choice", "shuffle")
    ),
    r"len\((?:filter|map|zip)\(",
]
_DIVISION_IN_RANGE = re.compile(r"range\(.*[^/]/[^/]")
# Most are never compiled, since the text lacks their first word.
_FIRST_WORDS = {form: re.split(r"\W", form)[0] for form in _FORMS}


def may_have_signs(text: str, names: Container[str] | None = None) -> bool:
    """The `names` that the code reads, if they are known, tell the builtin `long` from that word in prose."""
    return (
        any(name in (names or text) and re.search(form, text) for name, form in _BUILTIN_FORMS.items())
        or any(word in text and re.search(form, text) for form, word in _FIRST_WORDS.items())
        or ("from __future__ import division" not in text and _DIVISION_IN_RANGE.search(text) is not None)
    )


def declared_python2(source: Source) -> str | None:
    """The part of the file that asks for Python 2, in words."""
    if source.has_python2_kernel:
        return "the notebook's kernel"
    return "the first line" if PYTHON2_FIRST_LINE.match(source.text) else None
