"""Small tools for changing syntax trees."""

import ast
import re
from collections.abc import Iterator

Trees = dict[str, ast.Module]
"""A program's files by name. It starts at main.py."""

PLUMBING = re.compile(r"get_next\(|_iterator\(|\.from_structure\(|Dataset\b|_producer\(|batch\(|Session\(")


def expression(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body


def statements(code: str) -> list[ast.stmt]:
    return ast.parse(code).body


def blocks(*roots: ast.AST) -> Iterator[list[ast.stmt]]:
    """Each list of statements, but for the bodies of classes, where a new name would be an attribute."""
    for node in [node for root in roots for node in ast.walk(root) if not isinstance(node, ast.ClassDef)]:
        for _, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                yield value


def uses(root: ast.AST, name: str) -> list[ast.Name]:
    return [node for node in ast.walk(root) if isinstance(node, ast.Name) and node.id == name]


def assigns_plumbing(statement: ast.AST) -> bool:
    """Whether it seems to assign a dataset, a queue, an iterator, an element or a session."""
    return isinstance(statement, ast.Assign) and bool(PLUMBING.search(ast.unparse(statement.value)))


def replace(root: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for parent in list(ast.walk(root)):
        for field, value in ast.iter_fields(parent):
            if value is old:
                setattr(parent, field, new)
            elif isinstance(value, list) and old in value:
                value[value.index(old)] = new


def add_after_imports(scope: ast.Module | ast.FunctionDef, code: str) -> None:
    """A docstring stays first too."""
    position = 0 if ast.get_docstring(scope) is None else 1
    while position < len(scope.body) and isinstance(scope.body[position], (ast.Import, ast.ImportFrom)):
        position += 1
    scope.body[position:position] = statements(code)


def add_import(tree: ast.Module, code: str) -> None:
    if code not in map(ast.unparse, tree.body):
        add_after_imports(tree, code)
