"""Edits to whole statements. They are made after those inside statements, on a tree."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from migrate_tfdata.analysis.scopes import end_position


class Insertion(NamedTuple):
    order: tuple[int, int]
    """Its place among the insertions beside one statement."""
    code: str
    """It has no indentation."""
    is_eager: bool


@dataclass
class Restructuring:
    before: dict[ast.stmt, list[Insertion]] = field(default_factory=dict)
    after: dict[ast.stmt, list[Insertion]] = field(default_factory=dict)
    removed: set[ast.stmt] = field(default_factory=set)
    unwrapped: set[ast.stmt] = field(default_factory=set)
    ends_quietly: set[ast.stmt] = field(default_factory=set)
    """The blocks that swallowed the end of the data."""
    eager: set[ast.stmt] = field(default_factory=set)
    """These go into a `with eager():` block."""
    in_graph_scope: Callable[[ast.stmt], bool] = lambda statement: False
    """Whether new eager code beside a statement needs such a block too."""

    def insert(
        self,
        statement: ast.stmt,
        code: str,
        at: ast.AST | None = None,
        *,
        after: bool = False,
        is_eager: bool = False,
    ) -> None:
        """Code that stands for an expression `at` in the statement keeps that one's order of evaluation."""
        insertions = (self.after if after else self.before).setdefault(statement, [])
        insertions.append(Insertion(end_position(at) if at else (0, 0), code, is_eager))

    def __bool__(self) -> bool:
        return any((self.before, self.after, self.removed, self.unwrapped, self.eager))
