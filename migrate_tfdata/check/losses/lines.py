"""A quick proof, from the lines alone, that a module lost nothing. It spares most files of a large program
the full comparison, since they only import the shim or rename a library's functions."""

import re
from collections import Counter

from migrate_tfdata.check.outline import SHIM

_LIBRARY_IMPORT = re.compile(r"(?:from|import) (?=compat_shims|scipy|tensorflow)(?:[\w. ]+ )?(\w+) *(?:#.*)?")
_USUAL_ALIASES = ("np", "numpy", "tf")
_CONTINUATION = re.compile(r"\n(?<=[,(]\n) *")
_WORD = re.compile(r"\w+|\(")
_NAME = re.compile(r"[\w.]+")
_IMPORTS = ("import ", "from ")


def keeps_every_line(old: str, new: str) -> bool:
    old_lines, new_lines = (_CONTINUATION.sub(" ", text).split("\n") for text in (old, new))
    removed, added = _only_in(old_lines, new_lines), _only_in(new_lines, old_lines)
    imported_anew = set(_imported_names(added).values())
    replaced = {
        line: name
        for line, name in _imported_names(removed).items()
        if name in imported_anew or (_mentions(old, name) > 1 and not _mentions(new, name))
    }
    library_name = re.compile(rf"\b(?:{'|'.join([*_USUAL_ALIASES, *replaced.values()])})(?:\.\w+)+")
    remaining = iter(added)
    for before in (line for line in removed if line not in replaced):
        for after in remaining:
            if _keeps(before, after, library_name):
                break
            if not _is_harmless(after):
                return False
        else:
            return False
    return all(map(_is_harmless, remaining))


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    surplus = Counter(lines)
    surplus.subtract(Counter(others))
    found = []
    for line in reversed(lines):
        if surplus[line] > 0 and line.strip():
            surplus[line] -= 1
            found.append(line)
    return found[::-1]


def _imported_names(lines: list[str]) -> dict[str, str]:
    return {line: found[1] for line in lines if (found := _LIBRARY_IMPORT.fullmatch(line))}


def _mentions(text: str, name: str) -> int:
    return len(re.findall(rf"{name}(?<![\w.]{name})\b", text))


def _is_harmless(line: str) -> bool:
    return line.startswith(_IMPORTS) or line.lstrip().startswith("#") or ".set_printoptions(" in line


def _keeps(before: str, after: str, library_name: re.Pattern[str]) -> bool:
    """Whether the new line has the indentation, the words and the calls of the old one."""
    if after == before.replace("tensorflow.compat.v1", "tensorflow").replace("tensorflow", SHIM, 1):
        return True
    code = before.lstrip()
    if code.startswith(_IMPORTS) or len(before) - len(code) != len(after) - len(after.lstrip()):
        return False
    if code.startswith(("class ", "def ")) and _NAME.sub("", before) != _NAME.sub("", after):
        return False  # Its parameters may have changed.
    words = Counter(_WORD.findall(library_name.sub("", before).replace(".tostring(", ".tobytes(")))
    return words <= Counter(_WORD.findall(after))
