"""A module's statements as a tree that can be changed in place. libcst parses it and prints it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, takewhile
from typing import Any

import libcst as cst

from migrate_tfdata.edits.layout import comments, evenly_indented

_PRINTER = cst.Module([])
_EMPTY_BODY = cst.SimpleStatementSuite([cst.Pass()])
BLANK = cst.EmptyLine(indent=False)
Lines = list[cst.EmptyLine]


def comment_lines(texts: Sequence[str]) -> Lines:
    return [cst.EmptyLine(comment=cst.Comment(text)) for text in texts]


_INDENTED_TAIL = re.compile(r"(?m)^[^\s#].*\n((?:[ \t]*\n)*[ \t]+#.*(?:\n[ \t]*(?:#.*)?)*)\Z")


class Statement:
    """A simple statement, or one clause of a compound one. The first clause holds the others."""

    def __init__(self, node: Any, leading: Sequence[cst.EmptyLine] = ()) -> None:
        self.node = node
        self.leading: Lines = list(leading)
        self.trailing = cst.TrailingWhitespace()
        self.line: object = object()
        """Simple statements that share this were written on one line."""
        self.body: list[Statement] = []
        self.clauses: list[Statement] = []
        self.footer: Lines = []
        self.parent: Statement | None = None
        self.is_clause = False

    @property
    def is_simple(self) -> bool:
        return isinstance(self.node, cst.BaseSmallStatement)

    @property
    def keyword(self) -> str:
        """`While`, `Try`, `ExceptHandler`, `Else`, `Break`, `Assign` and so on."""
        return type(self.node).__name__

    @cached_property
    def code(self) -> str:
        """The statement or the clause's header, with no indentation. For a definition, the whole of it."""
        if self.is_simple:
            return _PRINTER.code_for_node(self.node.with_changes(semicolon=cst.MaybeSentinel.DEFAULT))
        if self.keyword in ("Try", "TryStar"):
            return "try:"
        bare = {"orelse": None} if hasattr(self.node, "orelse") else {}
        header = self.node.with_changes(body=_EMPTY_BODY, leading_lines=(), **bare)
        return _PRINTER.code_for_node(header).removesuffix(" pass\n")

    def set_body(self, body: Sequence[Statement]) -> None:
        self.body = list(body)
        for statement in self.body:
            statement.parent, statement.is_clause = self, False

    def set_clauses(self, clauses: Sequence[Statement]) -> None:
        self.clauses = list(clauses)
        for clause in self.clauses:
            clause.parent, clause.is_clause = self, True

    def clause(self, keyword: str) -> Statement | None:
        return next((clause for clause in self.clauses if clause.keyword == keyword), None)

    def walk(self) -> Iterator[Statement]:
        yield self
        for child in (*self.body, *self.clauses):
            yield from child.walk()

    def ancestors(self) -> Iterator[Statement]:
        statement = self.parent
        while statement:
            yield statement
            statement = statement.parent

    @property
    def siblings(self) -> list[Statement]:
        assert self.parent
        return self.parent.clauses if self.is_clause else self.parent.body

    @property
    def following(self) -> list[Statement]:
        return self.siblings[self.siblings.index(self) + 1 :]

    @property
    def preceding(self) -> list[Statement]:
        return self.siblings[: self.siblings.index(self)]

    def indent_like(self, other: Statement | None) -> None:
        """Its blocks get the indentation of another's, for a file that has several."""
        block = getattr(other.node, "body", None) if other else None
        for statement in self.walk() if isinstance(block, cst.IndentedBlock) and block.indent else ():
            if isinstance(own := getattr(statement.node, "body", None), cst.IndentedBlock):
                statement.node = statement.node.with_changes(body=own.with_changes(indent=block.indent))

    def own_comments(self) -> list[str]:
        lines: list[cst.EmptyLine | cst.TrailingWhitespace] = [*self.leading, self.trailing, *self.footer]
        inside = [] if self.keyword in ("Module", "Match") else comments(self.code)
        return [line.comment.value.rstrip() for line in lines if line.comment] + inside

    def all_comments(self) -> list[str]:
        return [text for statement in self.walk() for text in statement.own_comments()]

    def replace_with(self, statements: Sequence[Statement]) -> None:
        """The lines above it stay where they are, in front of whatever comes next."""
        assert self.parent
        parent, above, before = self.parent, self.leading, self.preceding
        after = [statement for statement in self.following if statement not in statements]
        self.leading = []
        parent.set_body([*before, *statements, *after])
        if successor := next(iter([*statements, *after]), None):
            successor.leading = _joined(
                above, successor.leading, is_first=not before and parent.parent is not None
            )
        elif any(line.comment for line in above):
            parent.footer = above + parent.footer

    def insert_before(self, statements: Sequence[Statement]) -> None:
        if statements:
            self.replace_with([*statements, self])

    def insert_after(self, statements: Sequence[Statement]) -> None:
        assert self.parent
        self.parent.set_body([*self.preceding, self, *statements, *self.following])

    def remove(self, also_elsewhere: Sequence[str] = ()) -> None:
        """Its comments stay, unless they have moved along with its code."""
        inner = self.all_comments()[sum(bool(line.comment) for line in self.leading) :]
        lines = self.leading + comment_lines(inner)
        self.leading = [
            line for line in lines if not line.comment or line.comment.value.rstrip() not in also_elsewhere
        ]
        self.replace_with([])

    def unwrap(self) -> None:
        self.leading += comment_lines(
            [*([self.trailing.comment.value] if self.trailing.comment else []), *comments(self.code)]
        )
        if self.footer and (successor := next(iter(self.following), None)):
            successor.leading = self.footer + successor.leading
        elif self.parent:
            self.parent.footer = self.footer + self.parent.footer
        self.replace_with(self.body)


def _joined(upper: Lines, lower: Lines, is_first: bool) -> Lines:
    """Two runs of blank lines become the longer one, and a block does not come to start with one."""
    if any(line.comment for line in upper):
        blanks = len(list(takewhile(lambda line: not line.comment, reversed(upper))))
        return upper + lower[min(blanks, len(list(takewhile(lambda line: not line.comment, lower)))) :]
    blanks = len(list(takewhile(lambda line: not line.comment, lower)))
    return upper + lower[blanks:] if is_first or len(upper) >= blanks else lower


def parse_statements(code: str) -> list[Statement]:
    module = cst.parse_module(code + "\n")
    statements = _from_block(module.body)
    statements[0].leading = [*module.header, *statements[0].leading]
    return statements


def new_clause(header: str, body: Sequence[Statement], like: Statement | None = None) -> Statement:
    """A compound statement or an `else:`, indented as `like` is."""
    (first,) = parse_statements(f"if 1:\n pass\n{header}\n pass" if header == "else:" else f"{header}\n pass")
    clause = first.clauses[0] if header == "else:" else first
    if like and isinstance(like.node.body, cst.IndentedBlock):
        clause.node = clause.node.with_changes(body=like.node.body)
    clause.set_body(body)
    return clause


def _from_block(nodes: Sequence[Any]) -> list[Statement]:
    statements: list[Statement] = []
    for node in nodes:
        if isinstance(node, cst.SimpleStatementLine):
            statements += _from_line(node.body, node.trailing_whitespace, node.leading_lines)
        else:
            statements.append(_from_clause(node))
            statements[-1].set_clauses([_from_clause(clause) for clause in _later_clauses(node)])
    return statements


def _from_line(
    small: Sequence[Any], trailing: cst.TrailingWhitespace, leading: Sequence[cst.EmptyLine]
) -> list[Statement]:
    statements = [Statement(node) for node in small]
    statements[0].leading, statements[-1].trailing = list(leading), trailing
    for statement in statements:
        statement.line = statements[0].line
    return statements


def _from_clause(node: Any) -> Statement:
    clause = Statement(node, node.leading_lines)
    if isinstance(node, cst.Match):
        clause.__dict__.update(code="")
    elif isinstance(node.body, cst.SimpleStatementSuite):
        clause.set_body(_from_line(node.body.body, node.body.trailing_whitespace, ()))
        clause.line = clause.body[0].line
    else:
        clause.set_body(_from_block(node.body.body))
        clause.trailing, clause.footer = node.body.header, list(node.body.footer)
    return clause


def _later_clauses(node: Any) -> list[Any]:
    orelse = getattr(node, "orelse", None)
    if isinstance(orelse, cst.If):
        return [orelse, *_later_clauses(orelse)]
    return [*getattr(node, "handlers", ()), *filter(None, [orelse, getattr(node, "finalbody", None)])]


class Tree:
    def __init__(self, text: str) -> None:
        # libcst loses a comment that is indented below the last statement, if that statement is not.
        tail = _INDENTED_TAIL.search(text)
        text, self._tail = (text[: tail.start(1)], tail[1]) if tail else (text, "")
        try:
            self._module = cst.parse_module(text)
        except cst.ParserSyntaxError:
            # Python lets a block go on from spaces to a tab, where libcst does not.
            text = evenly_indented(text)
            self._module = cst.parse_module(text)
        self._text = text
        self.root = Statement(self._module)
        self.root.set_body(_from_block(self._module.body))
        self.root.footer = list(self._module.footer)
        # At the margin libcst counts an empty line as indented, so it would gain spaces in a new block.
        for statement in (one for top in self.root.body for one in (top, *top.clauses)):
            statement.leading = [
                line if line.comment else line.with_changes(indent=False) for line in statement.leading
            ]

    def statements_by_origin(self, original: ast.Module) -> dict[ast.AST, Statement]:
        """`original` is the tree of a text that differs from this one only inside statements."""
        found: dict[ast.AST, Statement] = {}

        def pair(statements: list[Statement], nodes: list[ast.stmt]) -> None:
            for statement, node in zip(statements, nodes, strict=True):
                found[node] = statement
                pair(statement.body, getattr(node, "body", []))
                owner: Any = node
                handlers = iter(getattr(node, "handlers", []))
                for clause in statement.clauses:
                    if clause.keyword == "If":
                        owner = owner.orelse[0]
                        found[owner] = clause
                    blocks = {
                        "If": getattr(owner, "body", []),
                        "Else": owner.orelse,
                        "Finally": getattr(owner, "finalbody", []),
                    }
                    if clause.keyword not in blocks:
                        handler = next(handlers)
                        found[handler], blocks[clause.keyword] = clause, handler.body
                    pair(clause.body, blocks[clause.keyword])

        pair(self.root.body, original.body)
        return found

    def code(self) -> str:
        printed = self._module.with_changes(body=_to_block(self.root.body), footer=self.root.footer).code
        # libcst changes a few spellings, such as `except A :`, even where nothing was edited.
        echoed, written = self._module.code.split("\n"), self._text.split("\n")
        spellings = dict(zip(echoed, written, strict=True)) if len(echoed) == len(written) else {}
        spellings = (
            {line: spelling for line, spelling in spellings.items() if line not in written}
            if echoed != written
            else {}
        )
        return "\n".join(spellings.get(line, line) for line in printed.split("\n")) + self._tail


def _to_block(statements: list[Statement]) -> list[Any]:
    nodes: list[Any] = []
    for _, same_line in groupby(statements, key=lambda statement: statement.line):
        first, *others = same_line
        if first.is_simple:
            group = [first, *others]
            nodes.append(cst.SimpleStatementLine(_small(group), first.leading, group[-1].trailing))
        else:
            nodes.append(_to_clause(first, first.clauses))
    return nodes


def _small(statements: list[Statement]) -> list[Any]:
    """A semicolon at the end stays only where the line ended with it before."""
    *others, last = [statement.node for statement in statements]
    was_followed = isinstance(last.semicolon, cst.Semicolon) and not last.semicolon.whitespace_after.empty
    return [*others, last.with_changes(semicolon=cst.MaybeSentinel.DEFAULT) if was_followed else last]


def _to_clause(clause: Statement, later: list[Statement]) -> Any:
    node, changes = clause.node, dict[str, Any](leading_lines=clause.leading)
    if isinstance(node, cst.Match):
        return node.with_changes(**changes)
    body = clause.body or parse_statements("pass")
    is_one_line = all(statement.line is clause.line and not statement.leading for statement in body)
    if (
        isinstance(node.body, cst.SimpleStatementSuite)
        and is_one_line
        and not clause.footer
        and not clause.trailing.comment
    ):
        changes["body"] = node.body.with_changes(body=_small(body), trailing_whitespace=body[-1].trailing)
    else:
        indent = getattr(node.body, "indent", None)
        changes["body"] = cst.IndentedBlock(_to_block(body), clause.trailing, indent, clause.footer)
    if isinstance(node, cst.If):
        changes["orelse"] = _to_clause(later[0], later[1:]) if later else None
    elif hasattr(node, "orelse"):
        printed = [_to_clause(other, []) for other in later]
        changes["orelse"] = next((other for other in printed if isinstance(other, cst.Else)), None)
        if hasattr(node, "handlers"):
            changes["handlers"] = [
                other for other in printed if not isinstance(other, (cst.Else, cst.Finally))
            ]
            changes["finalbody"] = next((other for other in printed if isinstance(other, cst.Finally)), None)
    return node.with_changes(**changes)
