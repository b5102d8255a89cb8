"""What a name is assigned in its own module, for code that the analysis has not followed."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.modules import Syntax


def bindings_of(syntax: Syntax, node: ast.expr) -> list[ast.AST]:
    """For a variable, or for an attribute such as `self.model`."""
    if isinstance(node, ast.Attribute):
        stores = (
            one
            for one in syntax.scopes.attributes
            if one.attr == node.attr and isinstance(one.ctx, ast.Store)
        )
        return [one for one in stores if ast.unparse(one) == ast.unparse(node)]
    if not isinstance(node, ast.Name):
        return []
    scopes = syntax.scopes.by_node
    owner = next(scopes[outer] for outer in syntax.ancestors(node) if outer in scopes).owner(node.id)
    return owner.bindings[node.id] if owner else []


def assigned_values(syntax: Syntax, node: ast.expr) -> Iterator[ast.expr]:
    for binding in bindings_of(syntax, node):
        statement = syntax.parents.get(binding)
        if isinstance(statement, ast.Assign):
            yield statement.value


def resolved(syntax: Syntax, node: ast.expr) -> ast.expr:
    """The expression behind a name that is assigned only once, or else the name itself."""
    seen = {node}
    while len(bindings_of(syntax, node)) == 1:
        value = next(assigned_values(syntax, node), node)
        if value in seen:
            break
        seen.add(node := value)
    return node


def text_of(syntax: Syntax, node: ast.expr | None) -> str | None:
    """The string that an expression is sure to be."""
    value = node and resolved(syntax, node)
    return value.value if isinstance(value, ast.Constant) and isinstance(value.value, str) else None
