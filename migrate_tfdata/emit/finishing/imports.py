"""Bring a rewritten module's imports in line with the names that it now uses."""

import ast

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scopes, bound_name, find_scopes, first_line, position
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.removal import without
from migrate_tfdata.edits.spans import Span, Text
from migrate_tfdata.emit.finishing.leftovers import Leftovers
from migrate_tfdata.emit.finishing.new_imports import end_of_imports, with_lines, with_new_imports
from migrate_tfdata.files.source import parse

_SCALAR_PRINTING = '.set_printoptions(legacy="1.25")  # NumPy 2 would print np.int64(1) for 1.'


def tidy_imports(draft: Draft, code: str) -> str:
    # Removing one thing can leave another unused, so this goes on until nothing changes.
    rest = Leftovers(draft, _with_setup(draft, code))
    while edits := list(rest.edits()):
        rest = Leftovers(draft, rest.text.render(edits))
    if early := _read_before_import(rest.scopes) - _read_before_import(draft.syntax.scopes):
        return add_imports(draft, _imported_earlier(rest.text, rest.tree, rest.scopes, early))
    return with_new_imports(draft, rest.text, rest.tree, rest.scopes) if draft.imports else rest.text.text


def add_imports(draft: Draft, code: str) -> str:
    if not draft.imports:
        return code
    tree = parse(code)
    return with_new_imports(draft, Text(code), tree, find_scopes(tree))


def _with_setup(draft: Draft, code: str) -> str:
    """The lines that have to run whether or not anything reads a name follow the imports."""
    if not (draft.forced_imports or draft.prints_scalars):
        return code
    tree, lines = parse(code), list(draft.forced_imports)
    end = end_of_imports(tree)
    if draft.prints_scalars:
        lines += ["", draft.numpy + _SCALAR_PRINTING.replace('"', draft.quote)]
        if numpy_import := next((one for one in tree.body if _imports(one, draft.numpy)), None):
            end = max(end, numpy_import.end_lineno or 0)
    return with_lines(code, end, lines)


def _imports(statement: ast.stmt, name: str) -> bool:
    aliases = (node for node in ast.walk(statement) if isinstance(node, ast.alias))
    return not isinstance(statement, (*FUNCTIONS, ast.ClassDef)) and name in map(bound_name, aliases)


def _read_before_import(scopes: Scopes) -> set[str]:
    """The names that the module's own code reads above the import that binds them."""
    firsts = {name: min(nodes, key=position) for name, nodes in scopes.module.bindings.items() if nodes}
    imported_at = {name: position(node) for name, node in firsts.items() if isinstance(node, ast.alias)}
    names = (read.root for read in scopes.module.reads if read.root.id in imported_at)
    return {name.id for name in names if position(name) < imported_at[name.id]}


def _imported_earlier(text: Text, tree: ast.Module, scopes: Scopes, names: set[str]) -> str:
    """A call of something that was imported by itself may now need `tf`, whose import comes later."""
    edits = []
    for name in sorted(names):
        late = scopes.imports[min(scopes.module.bindings[name], key=position)]
        line = min(read.root.lineno for read in scopes.module.reads if read.root.id == name)
        user = next(statement for statement in tree.body if line <= (statement.end_lineno or 0))
        start = text.offset(first_line(user), 0)
        edits.append(text.edit(Span(start, start), f"{text[late]}\n"))
        if late in tree.body:
            edits.append(without(text, tree, late))
    return text.render(dict.fromkeys(edits))
