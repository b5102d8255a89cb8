"""From libcst's nodes, which cannot be changed in place, to statements."""

from collections.abc import Sequence
from typing import Any

import libcst as cst

from migrate_tfdata.emit.statements.statement import Statement


def parse_statements(code: str) -> list[Statement]:
    module = cst.parse_module(code + "\n")
    statements = from_block(module.body)
    statements[0].leading = [*module.header, *statements[0].leading]
    return statements


def new_clause(header: str, body: Sequence[Statement], like: Statement) -> Statement:
    """A compound statement or an `else:`, indented as `like` is."""
    if header == "else:":
        (clause,) = parse_statements("if 1:\n pass\nelse:\n pass")[0].clauses
    else:
        (clause,) = parse_statements(f"{header}\n pass")
    if like.block:
        clause.node = clause.node.with_changes(body=like.block)
    clause.set_body(body)
    return clause


def from_block(nodes: Sequence[Any]) -> list[Statement]:
    statements: list[Statement] = []
    for node in nodes:
        if isinstance(node, cst.SimpleStatementLine):
            statements += _from_line(node.body, node.trailing_whitespace, node.leading_lines)
        else:
            statement = _from_clause(node)
            statement.set_clauses([_from_clause(clause) for clause in _later_clauses(node)])
            statements.append(statement)
    return statements


def _from_line(
    nodes: Sequence[Any], trailing: cst.TrailingWhitespace, leading: Sequence[cst.EmptyLine] = ()
) -> list[Statement]:
    statements = [Statement(node) for node in nodes]
    statements[0].leading, statements[-1].trailing = list(leading), trailing
    for statement in statements:
        statement.line = statements[0].line
    return statements


def _from_clause(node: Any) -> Statement:
    clause = Statement(node, node.leading_lines)
    if isinstance(node, cst.Match):
        # It has cases in place of a body, and is kept whole.
        return clause
    if isinstance(node.body, cst.SimpleStatementSuite):
        clause.set_body(_from_line(node.body.body, node.body.trailing_whitespace))
        clause.line = clause.body[0].line
    else:
        clause.set_body(from_block(node.body.body))
        clause.trailing, clause.footer = node.body.header, list(node.body.footer)
    return clause


def _later_clauses(node: Any) -> list[Any]:
    if isinstance(node, (cst.Try, cst.TryStar)):
        return [clause for clause in (*node.handlers, node.orelse, node.finalbody) if clause]
    if isinstance(node, (cst.If, cst.For, cst.While)) and node.orelse:
        return [node.orelse, *_later_clauses(node.orelse)]
    return []
