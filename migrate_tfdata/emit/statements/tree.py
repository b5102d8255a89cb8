"""A module's text as a tree of statements, and that tree as text again."""

import ast
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import libcst as cst

from migrate_tfdata.edits.layout import evenly_indented
from migrate_tfdata.emit.statements.parsing import from_block, parse_statements
from migrate_tfdata.emit.statements.statement import Statement

_INDENTED_TAIL = re.compile(r"(?m)^[^\s#].*\n((?:[ \t]*\n)*[ \t]+#.*(?:\n[ \t]*(?:#.*)?)*)\Z")


class Tree:
    def __init__(self, text: str) -> None:
        # libcst loses a comment that is indented below the last statement, if that statement is not.
        tail = _INDENTED_TAIL.search(text)
        self._text, self._tail = (text[: tail.start(1)], tail[1]) if tail else (text, "")
        try:
            self._module = cst.parse_module(self._text)
        except cst.ParserSyntaxError:
            # Python lets a block go on from spaces to a tab, where libcst does not.
            self._text = evenly_indented(self._text)
            self._module = cst.parse_module(self._text)
        self.root = Statement(self._module)
        self.root.set_body(from_block(self._module.body))
        self.root.footer = list(self._module.footer)
        # At the margin libcst counts an empty line as indented, so it would gain spaces in a new block.
        for statement in self.root.body:
            for clause in (statement, *statement.clauses):
                clause.leading = [
                    one if one.comment else one.with_changes(indent=False) for one in clause.leading
                ]

    def statements_by_origin(self, original: ast.Module) -> dict[ast.AST, Statement]:
        """`original` is the tree of a text that differs from this one only inside statements."""
        return dict(_block_origins(self.root.body, original.body))

    def code(self) -> str:
        printed = self._module.with_changes(body=_to_block(self.root.body), footer=self.root.footer).code
        spellings = self._lost_spellings()
        return "\n".join(spellings.get(line, line) for line in printed.split("\n")) + self._tail

    def _lost_spellings(self) -> dict[str, str]:
        """The lines that libcst changes even where nothing was edited, such as `except A :`."""
        echoed, written = self._module.code.split("\n"), self._text.split("\n")
        if len(echoed) != len(written):
            return {}
        pairs = zip(echoed, written, strict=True)
        return {line: spelling for line, spelling in pairs if line != spelling and line not in written}


def _block_origins(block: list[Statement], nodes: list[ast.stmt]) -> Iterator[tuple[ast.AST, Statement]]:
    for statement, node in zip(block, nodes, strict=True):
        yield from _origins(statement, node)


def _origins(statement: Statement, node: Any) -> Iterator[tuple[ast.AST, Statement]]:
    yield node, statement
    if statement.body:
        yield from _block_origins(statement.body, node.body)
    for index, clause in enumerate(statement.clauses):
        if clause.keyword == "If":
            (node,) = node.orelse
            yield from _origins(clause, node)
        elif clause.keyword == "Else":
            yield from _block_origins(clause.body, node.orelse)
        elif clause.keyword == "Finally":
            yield from _block_origins(clause.body, node.finalbody)
        else:
            yield from _origins(clause, node.handlers[index])


def _to_block(statements: list[Statement]) -> list[Any]:
    nodes: list[Any] = []
    for _, group in groupby(statements, key=lambda statement: statement.line):
        line = list(group)
        if line[0].is_simple:
            nodes.append(cst.SimpleStatementLine(_to_line(line), line[0].leading, line[-1].trailing))
        else:
            nodes.append(_to_compound(line[0], line[0].clauses))
    return nodes


def _to_line(statements: list[Statement]) -> list[Any]:
    """A semicolon at the end stays only where the line ended with it before."""
    *others, last = [statement.node for statement in statements]
    was_followed = isinstance(last.semicolon, cst.Semicolon) and not last.semicolon.whitespace_after.empty
    return [*others, last.with_changes(semicolon=cst.MaybeSentinel.DEFAULT) if was_followed else last]


def _to_compound(first: Statement, later: list[Statement]) -> Any:
    node = first.node.with_changes(leading_lines=first.leading)
    if isinstance(node, cst.Match):
        return node
    changes: dict[str, Any] = {"body": _to_body(first)}
    if isinstance(node, (cst.If, cst.For, cst.While)):
        changes["orelse"] = _to_compound(later[0], later[1:]) if later else None
    elif isinstance(node, (cst.Try, cst.TryStar)):
        clauses = [_to_compound(clause, []) for clause in later]
        changes["handlers"] = [one for one in clauses if not isinstance(one, (cst.Else, cst.Finally))]
        changes["orelse"] = next((one for one in clauses if isinstance(one, cst.Else)), None)
        changes["finalbody"] = next((one for one in clauses if isinstance(one, cst.Finally)), None)
    return node.with_changes(**changes)


def _to_body(clause: Statement) -> Any:
    """A body that stood on its header's line stays there, unless it has gained a line."""
    body = clause.body or parse_statements("pass")
    is_one_line = all(statement.line is clause.line and not statement.leading for statement in body)
    if not clause.block and is_one_line and not clause.footer and not clause.remark:
        return clause.node.body.with_changes(body=_to_line(body), trailing_whitespace=body[-1].trailing)
    indent = clause.block.indent if clause.block else None
    return cst.IndentedBlock(_to_block(body), clause.trailing, indent, clause.footer)
