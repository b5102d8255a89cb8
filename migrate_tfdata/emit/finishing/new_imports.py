"""Add the imports that new code needs, in the places where a tidy author would have them."""

import ast

from migrate_tfdata.analysis.scopes import Scopes, first_line
from migrate_tfdata.analysis.summary import imported_name
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Text
from migrate_tfdata.symbols.fates import SHIM

# Calls of these modules often stand between a file's imports.
_SETUP_MODULES = ("os.", "sys.", "warnings.", "matplotlib.")


def with_new_imports(draft: Draft, text: Text, tree: ast.Module, scopes: Scopes) -> str:
    """Only the names that the finished code still reads are imported."""
    unbound = _unbound_names(scopes)
    libraries, keras = list[str](), list[str]()
    members: dict[str, list[str]] = {}
    for name, (module, member) in sorted(draft.imports.items()):
        if name not in unbound:
            continue
        if member:
            members.setdefault(module, []).append(_aliased(member, name))
        else:
            (keras if "keras" in module else libraries).append(f"import {_aliased(module, name)}")
    text = _joined_to_imports(text, tree, members)
    helpers = [f"from {module} import {', '.join(names)}" for module, names in sorted(members.items())]
    # Libraries go in front of TensorFlow, where sorted imports have them, and our own modules after it.
    before, after = _lines_round_tensorflow(text, tree, scopes)
    return with_lines(with_lines(text.text, after, keras + helpers), before, libraries)


def _aliased(imported: str, name: str) -> str:
    return imported if imported == name else f"{imported} as {name}"


def _unbound_names(scopes: Scopes) -> set[str]:
    reads = ((scope, read.root.id) for scope in scopes.module.walk() for read in scope.reads)
    return {name for scope, name in reads if scope.owner(name) is None}


def _joined_to_imports(text: Text, tree: ast.Module, members: dict[str, list[str]]) -> Text:
    """Names of the shims join an import from their module that is there already, and leave `members`."""
    edits, end = [], end_of_imports(tree)
    for statement in tree.body:
        if not isinstance(statement, ast.ImportFrom) or statement.lineno > end:
            continue
        module, is_one_line = statement.module or "", statement.lineno == statement.end_lineno
        if module.startswith("compat_shims") and module in members and is_one_line:
            names = sorted([*(text[alias] for alias in statement.names), *members.pop(module)])
            edits.append(text.edit(statement, f"from {module} import {', '.join(names)}"))
    return Text(text.render(edits))


def _lines_round_tensorflow(text: Text, tree: ast.Module, scopes: Scopes) -> tuple[int, int]:
    """The line above the first import of TensorFlow, and the last line of the last one."""
    end = end_of_imports(tree)
    while end and not text.lines[end - 1].strip():
        end -= 1
    statements = [
        statement
        for alias, statement in scopes.imports.items()
        if statement in tree.body and statement.lineno <= end and _is_tensorflow(alias, statement)
    ]
    if not statements:
        return end, end
    return min(one.lineno for one in statements) - 1, max(one.end_lineno or end for one in statements)


def _is_tensorflow(alias: ast.AST, statement: ast.Import | ast.ImportFrom) -> bool:
    return isinstance(alias, ast.alias) and imported_name(alias, statement).startswith(("tensorflow", SHIM))


def end_of_imports(tree: ast.Module) -> int:
    """The last line of the imports at the top, or of the docstring."""
    end = 0
    for statement in tree.body:
        is_docstring = statement is tree.body[0] and ast.get_docstring(tree) is not None
        if is_docstring or isinstance(statement, (ast.Import, ast.ImportFrom)):
            end = statement.end_lineno or end
        elif _starts_the_program(statement):
            break
    if not end and tree.body:
        return first_line(tree.body[0]) - 1
    return end


def _starts_the_program(statement: ast.stmt) -> bool:
    has_code = any(
        isinstance(node, (ast.Call, ast.FunctionDef, ast.ClassDef)) for node in ast.walk(statement)
    )
    return has_code and not ast.unparse(statement).startswith(_SETUP_MODULES)


def with_lines(code: str, after_line: int, lines: list[str]) -> str:
    if not lines:
        return code
    offset = Text(code).line_span(1, after_line).end if after_line else 0
    head, tail = code[:offset], code[offset:]
    if head and not head.endswith("\n"):
        head += "\n"
    return head + "".join(f"{line}\n" for line in lines) + tail
