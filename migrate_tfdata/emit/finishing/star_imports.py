"""`from module import *` also brings that module's `tf`, which may now be another package."""

import ast
import re
from collections.abc import Callable
from typing import TypeGuard

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.scopes import bound_name
from migrate_tfdata.analysis.summary import loaded_name
from migrate_tfdata.edits.removal import without
from migrate_tfdata.edits.spans import Edit, Span, Text
from migrate_tfdata.files.source import parse
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.symbols.fates import SHIM

_PACKAGES = ("tensorflow", SHIM)
_Import = ast.Import | ast.ImportFrom


def with_tensorflow_after_stars(module: Module, text_of: Callable[[Module], str]) -> str:
    """The module's text, with its own import of TensorFlow below any star import that would undo it."""
    text = Text(text_of(module))
    tree = parse(text.text)
    edits = []
    for index, statement in enumerate(tree.body):
        match statement:
            case ast.Import(names=[_]) | ast.ImportFrom(names=[_]) if _package_of(statement):
                stars = [star for star in tree.body[index:] if _rebinds(module, star, statement, text_of)]
                if stars:
                    edits += _imported_again(text, tree, statement, stars[-1])
    return text.render(edits)


def star_import_edit(module: Module) -> Finding:
    """The reason for that change, at the module's last star import."""
    statements = parse(module.modules.read(module.path).text).body
    line = max((statement.lineno for statement in statements if _is_star_import(statement)), default=1)
    return Finding(module.path, line, 1, Code.SHIM_IMPORT, "a star import would bind `tf` to another package")


def _package_of(statement: _Import) -> str | None:
    """TensorFlow or the shim, if the statement takes one name from there."""
    dotted = loaded_name(statement.names[0], statement)
    return next((one for one in _PACKAGES if f"{dotted}.".startswith(f"{one}.") and "*" not in dotted), None)


def _rebinds(module: Module, star: ast.stmt, own: _Import, text_of: Callable[[Module], str]) -> bool:
    if not _is_star_import(star):
        return False
    other = re.escape(next(package for package in _PACKAGES if package != _package_of(own)))
    first = _starred(module, "." * star.level + (star.module or ""))
    source_of_name = rf"(import {other}[\w.]* as|from {other}[\w.]* import( \w+ as)?)"
    pattern = rf"(?m)^\s*{source_of_name} {bound_name(own.names[0])}\b(?! as)"
    return any(re.search(pattern, text_of(source)) for source in reachable(first, _all_starred))


def _is_star_import(statement: ast.stmt) -> TypeGuard[ast.ImportFrom]:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"


def _all_starred(module: Module) -> list[Module]:
    return [found for package in module.summary.stars for found in _starred(module, package)]


def _starred(module: Module, package: str) -> list[Module]:
    return module.modules.load(module, package if package.endswith(".") else f"{package}.")[0][-1:]


def _imported_again(text: Text, tree: ast.Module, statement: _Import, star: ast.stmt) -> list[Edit]:
    between = tree.body[tree.body.index(statement) : tree.body.index(star)]
    following = tree.body[tree.body.index(star) :]
    if any(text[later] == text[statement] for later in following):
        return []
    end = text.line_span(1, star.end_lineno or star.lineno).end
    line = f"{text[statement]}  # After the star import, which binds this name too.\n"
    edits = [text.edit(Span(end, end), line if text.text[:end].endswith("\n") else f"\n{line}")]
    if all(isinstance(one, (ast.Import, ast.ImportFrom)) for one in between):
        edits.append(without(text, tree, statement))
    return edits
