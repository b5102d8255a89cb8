"""Apply a draft's edits to whole statements: insert, remove, rebuild loops, unwrap, and add eager blocks."""

import ast
from collections.abc import Sequence

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import comments
from migrate_tfdata.edits.restructuring import Insertion
from migrate_tfdata.emit.statements.comments import (
    drop_plumbing_comments,
    hand_over_remark,
    keep_inner_comments,
)
from migrate_tfdata.emit.statements.eager_blocks import add_eager_scopes
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.emit.statements.loops import drop_idle_jump, rebuild_loop
from migrate_tfdata.emit.statements.parsing import parse_statements
from migrate_tfdata.emit.statements.statement import BLANK, Statement, comment_lines, leading_blanks
from migrate_tfdata.emit.statements.tree import Tree


def restructured(draft: Draft, code: str, loops: Sequence[LoopEdit]) -> str:
    """`code` is the module's text, with the edits inside its statements already made."""
    tree = Tree(code)
    editor = _Editor(draft, tree.statements_by_origin(draft.syntax.tree))
    editor.keep_inner_comments()
    editor.insert()
    editor.catch_quiet_ends()
    editor.remove(loops)
    for edit in sorted(loops, key=lambda edit: position(edit.loop.node), reverse=True):
        rebuild_loop(edit, editor.statements)
    editor.unwrap(loops)
    _drop_empty_clauses(tree.root)
    for edit in loops:
        drop_idle_jump(edit, editor.statements)
    add_eager_scopes(draft, tree.root, editor.eager)
    for statement in editor.added:
        if statement.keyword == "FunctionDef":
            _set_apart(statement)
    return tree.code()


class _Editor:
    def __init__(self, draft: Draft, statements: dict[ast.AST, Statement]) -> None:
        self.draft, self.plan, self.statements = draft, draft.restructuring, statements
        self.added: list[Statement] = []
        self.eager = {statements[node] for node in self.plan.eager - self.plan.removed}
        insertions = (one for some in (*self.plan.before.values(), *self.plan.after.values()) for one in some)
        self._moved = [comment for insertion in insertions for comment in comments(insertion.code)]
        """The comments that new code has taken along."""

    def keep_inner_comments(self) -> None:
        for node, statement in self.statements.items():
            keep_inner_comments(self.draft.text, node, statement, self._moved)

    def insert(self) -> None:
        for node, insertions in self.plan.before.items():
            new = self._parsed(node, insertions)
            self.statements[node].insert_before(new)
            if node in self.plan.removed:
                hand_over_remark(self.statements[node], new[-1], self._moved)
        for node, insertions in self.plan.after.items():
            self.statements[node].insert_after(self._parsed(node, insertions))

    def _parsed(self, beside: ast.stmt, insertions: list[Insertion]) -> list[Statement]:
        new: list[Statement] = []
        for insertion in sorted(insertions, key=lambda insertion: insertion.order):
            statements = parse_statements(insertion.code)
            if beside in self.plan.eager or (insertion.is_eager and self.plan.in_graph_scope(beside)):
                self.eager.update(statements)
            new += statements
        # A file may have several indentations, so new code takes that of the block which it joins.
        parent = self.statements[beside].parent
        indent = parent.block.indent if parent and parent.block else self.draft.indent_unit
        for statement in new:
            statement.indent_blocks(indent)
        self.added += new
        return new

    def catch_quiet_ends(self) -> None:
        for node in sorted(self.plan.ends_quietly, key=position):
            (guard,) = parse_statements(f"try:\n pass\nexcept {self.draft.tf}.errors.OutOfRangeError:\n pass")
            self.statements[node].replace_with([guard])
            guard.set_body([self.statements[node]])

    def remove(self, loops: Sequence[LoopEdit]) -> None:
        flags = {edit.loop.flag for edit in loops if edit.loop.flag}
        for node in sorted(self.plan.removed | flags, key=position):
            statement = self.statements[node]
            if statement.is_clause:
                continue
            is_replaced = node in self.plan.before
            if not is_replaced:
                drop_plumbing_comments(statement)
            statement.remove(self._moved)

    def unwrap(self, loops: Sequence[LoopEdit]) -> None:
        """This covers the `with` statements that only suppressed the end of a loop's data."""
        guards = (edit.loop.guard for edit in loops)
        suppressing = {guard for guard in guards if isinstance(guard, ast.With) and len(guard.items) == 1}
        for node in sorted((self.plan.unwrapped | suppressing) - self.plan.removed, key=position):
            drop_plumbing_comments(self.statements[node])
            self.statements[node].unwrap()


def _set_apart(definition: Statement) -> None:
    """A new function gets blank lines on both sides: two in a module, and one in a block."""
    assert definition.parent
    wanted = 1 if definition.parent.parent else 2
    for statement in (definition, *definition.following[:1]):
        if statement.preceding:
            missing = wanted - leading_blanks(statement.leading)
            statement.leading = [BLANK] * missing + statement.leading


def _drop_empty_clauses(root: Statement) -> None:
    for statement in reversed(list(root.walk())):
        clauses = statement.clauses
        while clauses and clauses[-1].keyword in ("Else", "Finally") and not clauses[-1].body:
            lost = clauses.pop().all_comments()
            last = clauses[-1] if clauses else statement
            last.footer += comment_lines(lost)
        if statement.keyword == "Try" and not clauses:
            statement.unwrap()
