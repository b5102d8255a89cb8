"""A quick proof, from the lines alone, that a module lost nothing. It spares most files of a large program
the full comparison, since they only import the shim or rename a library's functions."""

import re
from collections import Counter

from migrate_tfdata.check.version import SHIM

_LIBRARY_NAME = re.compile(r"\b(?:np|numpy|tf)(?:\.\w+)+")
_WORD = re.compile(r"\w+|\(")
_HARMLESS_ADDITIONS = ("import ", "from ")


def keeps_every_line(old: str, new: str) -> bool:
    old_lines, new_lines = old.split("\n"), new.split("\n")
    added = iter(_only_in(new_lines, old_lines))
    for before in _only_in(old_lines, new_lines):
        after = next((line for line in added if _keeps(before, line) or not _is_harmless(line)), None)
        if after is None or not _keeps(before, after):
            return False
    return all(map(_is_harmless, added))


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    counts, found = Counter(others), []
    for line in lines:
        counts[line] -= 1
        if counts[line] < 0 and line.strip():
            found.append(line)
    return found


def _is_harmless(line: str) -> bool:
    return line.startswith(_HARMLESS_ADDITIONS) or ".set_printoptions(" in line


def _keeps(before: str, after: str) -> bool:
    """Whether the new line has the indentation, the words and the calls of the old one."""
    if after == before.replace("tensorflow.compat.v1", "tensorflow").replace("tensorflow", SHIM, 1):
        return True
    is_definition = before.lstrip().startswith(("class ", "def ", *_HARMLESS_ADDITIONS))
    is_in_place = len(before) - len(before.lstrip()) == len(after) - len(after.lstrip())
    words = Counter(_WORD.findall(_LIBRARY_NAME.sub("", before)))
    return is_in_place and not is_definition and words <= Counter(_WORD.findall(after))
