"""A statement that can be moved, removed or unwrapped in place, and that minds the comments round it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import libcst as cst

from migrate_tfdata.edits.layout import comments

Lines = list[cst.EmptyLine]
"""Blank lines and lines of comments."""
BLANK = cst.EmptyLine(indent=False)
_PRINTER = cst.Module([])
_EMPTY_BODY = cst.SimpleStatementSuite([cst.Pass()])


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
        """The statement or the clause's header, with no indentation."""
        if self.is_simple:
            return _PRINTER.code_for_node(self.node.with_changes(semicolon=cst.MaybeSentinel.DEFAULT))
        if self.keyword in ("Module", "Match"):
            return ""
        if self.keyword in ("Try", "TryStar"):
            return "try:"
        header = self.node.with_changes(body=_EMPTY_BODY, leading_lines=())
        if hasattr(header, "orelse"):
            header = header.with_changes(orelse=None)
        return _PRINTER.code_for_node(header).removesuffix(" pass\n")

    # Its place in the tree.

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

    # Layout.

    @property
    def block(self) -> cst.IndentedBlock | None:
        """The libcst node that holds the indentation of its body."""
        body = getattr(self.node, "body", None)
        return body if isinstance(body, cst.IndentedBlock) else None

    def indent_blocks(self, indent: str | None) -> None:
        """To libcst, None means the indentation of the file's first block."""
        for statement in self.walk():
            if statement.block:
                statement.node = statement.node.with_changes(body=statement.block.with_changes(indent=indent))

    @property
    def remark(self) -> str:
        """The comment at the end of its line."""
        return self.trailing.comment.value if self.trailing.comment else ""

    def all_comments(self) -> list[str]:
        """Those above it, in it and in all the statements that it holds."""
        texts = []
        for statement in self.walk():
            texts += comment_texts([*statement.leading, statement.trailing, *statement.footer])
            texts += comments(statement.code)
        return texts

    # Edits.

    def replace_with(self, statements: Sequence[Statement]) -> None:
        """The lines above it stay where they are, in front of whatever comes next."""
        assert self.parent
        parent, above, before = self.parent, self.leading, self.preceding
        successors = [*statements, *(one for one in self.following if one not in statements)]
        self.leading = []
        parent.set_body([*before, *successors])
        if successors:
            opens_block = not before and parent.parent is not None
            successors[0].leading = _joined(above, successors[0].leading, opens_block)
        elif comment_texts(above):
            parent.footer = above + parent.footer

    def insert_before(self, statements: Sequence[Statement]) -> None:
        if statements:
            self.replace_with([*statements, self])

    def insert_after(self, statements: Sequence[Statement]) -> None:
        assert self.parent
        self.parent.set_body([*self.preceding, self, *statements, *self.following])

    def remove(self, moved_comments: Collection[str] = ()) -> None:
        """Its comments stay, unless they have moved along with its code."""
        inner = self.all_comments()[len(comment_texts(self.leading)) :]
        self.leading = without_comments(self.leading + comment_lines(inner), moved_comments)
        self.replace_with([])

    def unwrap(self) -> None:
        """Its body takes its place."""
        assert self.parent
        self.leading += comment_lines(comment_texts([self.trailing]) + comments(self.code))
        if self.following:
            successor = self.following[0]
            successor.leading = self.footer + successor.leading
        else:
            self.parent.footer = self.footer + self.parent.footer
        self.replace_with(self.body)


def comment_lines(texts: Sequence[str]) -> Lines:
    return [cst.EmptyLine(comment=cst.Comment(text)) for text in texts]


def comment_texts(lines: Sequence[cst.EmptyLine | cst.TrailingWhitespace]) -> list[str]:
    return [line.comment.value.rstrip() for line in lines if line.comment]


def without_comments(lines: Lines, texts: Collection[str]) -> Lines:
    return [line for line in lines if not (line.comment and line.comment.value.rstrip() in texts)]


def leading_blanks(lines: Lines) -> int:
    return next((index for index, line in enumerate(lines) if line.comment), len(lines))


def _joined(upper: Lines, lower: Lines, opens_block: bool) -> Lines:
    """Two runs of blank lines become the longer one, and a block does not come to start with one."""
    blanks_above, blanks_below = leading_blanks(upper[::-1]), leading_blanks(lower)
    if opens_block and not comment_texts(upper):
        return upper + lower[blanks_below:]
    return upper + lower[min(blanks_above, blanks_below) :]
