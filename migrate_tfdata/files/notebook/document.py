"""A notebook's JSON: read its code cells, and replace their source without touching another byte."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.findings import Code

_BOM = "\ufeff"
_DECODER = json.JSONDecoder()
_PUNCTUATION = re.compile(r"[\s,:]*")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NON_ASCII_ESCAPE = re.compile(r"(?<!\\)\\u(?!00[0-7])[0-9a-fA-F]{4}")
# Some writers escape these as well, so that the file can be embedded in a web page.
_OPTIONAL_ESCAPES = {"/": r"\/"} | {character: f"\\u{ord(character):04x}" for character in "<>&'="}
_PYTHON3_KERNEL = {
    ("kernelspec", "name"): "python3",
    ("kernelspec", "display_name"): "Python 3",
    ("language_info", "version"): "3",
}


class Document(NamedTuple):
    """`cells` has the source of each Python cell, by its number among all cells, counted from 1."""

    language: str
    cells: dict[int, str]
    has_python2_kernel: bool = False


def read_document(raw: bytes) -> Document:
    # Editors make a new notebook as an empty file.
    if not raw.strip():
        return Document("python", {})
    notebook = _load(raw)
    version = _lookup(notebook, "nbformat")
    language = _language(notebook)
    if not _is_python(language):
        return Document(language, {})
    if version in (1, 2, 3):
        message = (
            f"the notebook is in the old format {version}; "
            "convert it with `jupyter nbconvert --to notebook --inplace`"
        )
        raise SourceError(Code.UNREADABLE_FILE, message)
    if not isinstance(_lookup(notebook, "cells"), list):
        raise SourceError(
            Code.UNREADABLE_FILE, "the file is JSON, but not a notebook: it has no list of cells"
        )
    if version not in (4, None):
        raise SourceError(Code.UNREADABLE_FILE, f"the notebook is in format {version!r}, and only 4 is known")
    return Document("python", dict(_python_cells(notebook["cells"])), _has_python2_kernel(notebook))


def _load(raw: bytes) -> Any:
    try:
        return json.loads(raw.decode().removeprefix(_BOM))
    except UnicodeDecodeError as error:
        message = "the notebook is not UTF-8, which Jupyter needs; save it as UTF-8"
        raise SourceError(Code.UNREADABLE_FILE, message, raw.count(b"\n", 0, error.start) + 1) from error
    except json.JSONDecodeError as error:
        if raw.startswith(b"version https://git-lfs"):
            message = "the file is a Git LFS pointer; fetch the notebook with `git lfs pull`"
        elif error.doc.startswith("<<<<<<<", error.pos):
            message = "the notebook has merge conflict markers; resolve the conflict first"
        else:
            message = f"the notebook is not valid JSON: {error.msg.removesuffix(' at')}"
        raise SourceError(Code.UNREADABLE_FILE, message, error.lineno, error.colno) from error
    except (RecursionError, ValueError) as error:
        message = "the notebook's JSON is nested too deeply, or has too long a number"
        raise SourceError(Code.TOO_LARGE, message) from error


def _lookup(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _language(notebook: Any) -> str:
    places = (("kernelspec", "language"), ("language_info", "name"), ("language",))
    return str(next(filter(None, (_lookup(notebook, "metadata", *keys) for keys in places)), "python"))


def _has_python2_kernel(notebook: Any) -> bool:
    """A kernel can have any name. Then the version that last ran the notebook tells."""
    name = str(_lookup(notebook, "metadata", "kernelspec", "name"))
    version = str(_lookup(notebook, "metadata", "language_info", "version"))
    return name.startswith("python2") or (version.startswith("2.") and not name.startswith("python3"))


def with_python3_kernel(raw: bytes) -> bytes:
    """Jupyter brings the rest of the metadata up to date when it next saves the notebook."""
    text = raw.decode()
    notebook = _load(raw)
    for (table, key), value in _PYTHON3_KERNEL.items():
        if _lookup(notebook, "metadata", table, key) is not None:
            metadata = _member(text, text.index("{"), "metadata")
            old = _member(text, _member(text, metadata.start, table).start, key)
            text = text[: old.start] + json.dumps(value) + text[old.stop :]
    return text.encode()


def _is_python(language: str) -> bool:
    return "python" in language.lower()


def _python_cells(cells: list[Any]) -> Iterator[tuple[int, str]]:
    for number, cell in enumerate(cells, 1):
        kind, source = _lookup(cell, "cell_type"), _lookup(cell, "source")
        if kind is None:
            raise SourceError(Code.UNREADABLE_FILE, "the cell has no cell_type", cell=number)
        if kind == "code" and _is_python(str(_lookup(cell, "metadata", "vscode", "languageId") or "python")):
            lines = source if isinstance(source, list) else [source]
            if not all(isinstance(line, str) for line in lines):
                raise SourceError(Code.UNREADABLE_FILE, "the cell's source is not text", cell=number)
            yield number, "".join(lines)


def with_sources(raw: bytes, sources: Mapping[int, str]) -> bytes:
    """`raw` is a notebook that `read_document` accepts, and the cells to replace are not empty in it."""
    text = raw.decode()
    cells = _items(text, _member(text, text.index("{"), "cells").start)
    style = _Style(text)
    pieces, done = [], 0
    for number, source in sorted(sources.items()):
        old = _member(text, cells[number - 1].start, "source")
        pieces += [text[done : old.start], style.like(text[old], source)]
        done = old.stop
    return "".join([*pieces, text[done:]]).encode()


def _items(text: str, opening: int) -> list[slice]:
    """Where the items of a list are, or the keys and values of an object in turn."""
    items, end = [], opening + 1
    while (gap := _PUNCTUATION.match(text, end)) and text[gap.end()] not in "]}":
        _, end = _DECODER.raw_decode(text, gap.end())
        items.append(slice(gap.end(), end))
    return items


def _member(text: str, opening: int, name: str) -> slice:
    items = _items(text, opening)
    return {json.loads(text[key]): value for key, value in zip(items[::2], items[1::2], strict=True)}[name]


class _Style:
    """How the program that saved the notebook writes strings and lists."""

    def __init__(self, text: str) -> None:
        self._is_ascii = text.isascii() and bool(_NON_ASCII_ESCAPE.search(text))
        self._comma = ", " if '"cells": ' in text else ","
        self._escapes = {
            ord(character): escape
            for character, escape in _OPTIONAL_ESCAPES.items()
            if escape in text and character not in text.replace(escape, "")
        }

    def like(self, old: str, source: str) -> str:
        if old.startswith('"'):
            return self._string(source)
        if not source:
            return "[]"
        items = _items(old, 0)
        spellings = {json.loads(old[item]): old[item] for item in items}
        opening, closing = old[: items[0].start], old[items[-1].stop :]
        if len(items) > 1:
            comma = old[items[0].stop : items[1].start]
        else:
            comma = "," + opening[1:] if opening[1:] else self._comma
        lines = (spellings.get(line) or self._string(line) for line in _LINE.findall(source))
        return opening + comma.join(lines) + closing

    def _string(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=self._is_ascii).translate(self._escapes)
