"""Quote the author's code and edit it, in whichever module a node stands."""

import ast
from collections.abc import Iterable, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import indented, shifted
from migrate_tfdata.edits.spans import Edit, Part, Span, parses
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import Facts, body_of


class Editor:
    """Code passes in and out with no indentation."""

    def __init__(self, facts: Facts, drafts: Mapping[Module, Draft]) -> None:
        self.facts = facts
        self.drafts = drafts

    def draft(self, node: ast.AST) -> Draft:
        return self.drafts[self.facts.module(node)]

    def code(self, node: ast.AST, overrides: Iterable[Edit] = ()) -> str:
        """The text of a node, with the edits that have been made inside it."""
        return self.joined(node, [node], overrides)

    def joined(self, at: ast.AST, parts: Iterable[Part], overrides: Iterable[Edit] = ()) -> str:
        draft, edits = self.draft(at), list(overrides)
        code = "".join(
            part if isinstance(part, str) else shifted(draft.render(part, edits), remove=draft.indent_of(at))
            for part in parts
        )
        needs_parentheses = isinstance(at, ast.expr) and "\n" in code and not parses(code)
        return f"({code})" if needs_parentheses else code

    def definition(self, at: ast.AST, name: str, parameters: Iterable[str], body: Iterable[str]) -> str:
        unit = self.draft(at).indent_unit
        return "\n".join([f"def {name}({', '.join(parameters)}):", *(indented(line, unit) for line in body)])

    def replace(self, node: ast.AST, *parts: Part, place: Span | None = None) -> None:
        draft = self.draft(node)
        indent = draft.indent_of(node)
        placed = (shifted(part, add=indent) if isinstance(part, str) else part for part in parts)
        draft.edits.append(draft.text.edit(place or node, *placed))

    def replace_targets(self, assignment: ast.Assign, value: ast.AST, targets: list[str]) -> None:
        """With no targets, only the value is left."""
        text = self.draft(assignment).text
        front = Span(text.span(assignment).start, text.with_parentheses(value).start)
        self.replace(assignment, f"{', '.join(targets)} = " if targets else "", place=front)

    def insert(self, node: ast.AST, *lines: str, after: bool = False, is_eager: bool = False) -> None:
        """Put statements beside the one that holds a node. For a parameter, they open its function."""
        statement = self.facts.statement(node)
        if isinstance(node, ast.arg):
            statement, after = first_statement(self.facts.scope(node)), False
        while self.facts.is_elif(statement):
            statement = self.facts.statement(self.facts.parent(statement))
        is_ordered = isinstance(node, ast.Return) or not isinstance(node, (ast.stmt, ast.arg))
        at = node if is_ordered else None
        for line in lines:
            self.draft(node).restructuring.insert(statement, line, at, after=after, is_eager=is_eager)

    def explain(self, node: ast.AST, rule: Code, message: str) -> None:
        self.draft(node).explanations.setdefault((node, rule), message)

    def is_in_graph_scope(self, node: ast.AST) -> bool:
        return self.draft(node).restructuring.in_graph_scope(self.facts.statement(node))


def first_statement(scope: Scope) -> ast.stmt:
    """The one after the docstring, if anything follows that."""
    first, *others = body_of(scope)
    has_docstring = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
    return others[0] if has_docstring and others else first
