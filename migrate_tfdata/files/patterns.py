"""Patterns as in .gitignore, for where git cannot be asked."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from pathspec import GitIgnoreSpec

# pathspec lets a pattern match all that lies under a match, where git judges each step of a path by itself.
# So each pattern and each path gets a last step that no real path has.
_FOLDER, _FILE, _EITHER = "/\0d", "/\0f", "/\0?"
_TRAILING_SPACES = re.compile(r"(?<!\\) +$")
_CLASSES = {"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "digit": "0-9", "lower": "a-z", "upper": "A-Z"}
_CLASSES |= {"blank": " \t", "space": " \t\r\n", "xdigit": "0-9a-fA-F"}


class Patterns:
    """Raises ValueError or re.error for a malformed line."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._spec = GitIgnoreSpec.from_lines(filter(None, map(_for_one_step, lines)))

    @classmethod
    def of_valid(cls, lines: Iterable[str]) -> "Patterns":
        """Git passes over a malformed line."""
        valid = []
        for line in lines:
            with suppress(ValueError, re.error):
                cls([line])
                valid.append(line)
        return cls(valid)

    def verdict(self, name: str, *, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches ignores `name`. The folders above it play no part."""
        return self._spec.check_file(_bytewise(name) + (_FOLDER if is_folder else _FILE)).include


def _bytewise(text: str) -> str:
    """To git, `?` is one byte and not one character."""
    return os.fsencode(text).decode("latin-1")


def _for_one_step(line: str) -> str | None:
    line = _TRAILING_SPACES.sub("", _bytewise(line))
    negation = "!" if line.startswith("!") else ""
    body = line.removeprefix("!").removesuffix("/")
    if line.startswith("#") or not body:
        return None
    body = re.sub(r"\[:(\w+):\]", lambda named: _CLASSES.get(named[1], named[0]), body)
    body = "/" + body.removeprefix("/") if "/" in body else "**/" + body
    if body.endswith("/**"):
        body += "/*"
    return negation + body + (_FOLDER if line.endswith("/") else _EITHER)
