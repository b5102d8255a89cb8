"""The first step of a conversion, which gives text that Python 3 can parse."""

import re

from fissix.pgen2 import token
from fissix.pygram import python_symbols

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.notebook.lines import outside_strings
from migrate_tfdata.files.source import parse
from migrate_tfdata.python2.fixers import Captures, Node, fixed

_FIXERS = (
    "except",
    "exec",
    "ne",
    "numliterals",
    "paren",
    "print",
    "raise",
    "repr",
    "tuple_params",
    "unicode",
)
_PYTHON2_TAB_SIZE = 8


def with_python3_syntax(text: str) -> str:
    text = fixed(text, _FIXERS, _permits)
    try:
        parse(text)
    except SourceError as error:
        if isinstance(error.__cause__, IndentationError):
            return outside_strings(text, _with_spaces_for_tabs)
    return text


def _permits(fixer: str, node: Node, captures: Captures) -> bool:
    if fixer == "unicode":
        # A `u` prefix is valid, and tells text from bytes in the next step.
        return node.type == token.STRING and bool(re.match(r"[uU][rR]|['\"]", node.value))
    if fixer == "print" and len(arguments := node.children[1:]) == 1 and "bare" not in captures:
        # Whoever wrote `print(a, b)` did not mean to print a tuple.
        return not (arguments[0].type == python_symbols.atom and arguments[0].children[0].type == token.LPAR)
    if fixer == "exec":
        return not str(captures["a"]).lstrip().startswith("(")
    return True


def _with_spaces_for_tabs(line: str) -> str:
    """For a file that mixes the two, which Python 3 refuses."""
    code = line.lstrip(" \t")
    return line.removesuffix(code).expandtabs(_PYTHON2_TAB_SIZE) + code
