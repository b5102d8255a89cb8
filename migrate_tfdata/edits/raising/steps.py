"""The raising steps, in order."""

import ast

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.raising.cursors import finish_loop, remove_unread_starts, spell_markers, started
from migrate_tfdata.edits.raising.ends import Catch, end_handler, may_meet_the_end
from migrate_tfdata.edits.raising.liveness import is_seen_elsewhere
from migrate_tfdata.edits.raising.loops import raise_loops
from migrate_tfdata.edits.raising.markers import pulls_in
from migrate_tfdata.emit.tree import Statement, parse_statements


def raise_module(draft: Draft, root: Statement) -> None:
    for statement in _pulling(root):
        _suppress_to_try(statement)
    guards = _pulling(root)
    loops = raise_loops(draft, root)
    # Raising one loop can show that a later one is never reached.
    reachable = set(root.walk())
    for raised in reversed([one for one in loops if one.loop in reachable]):
        finish_loop(draft, raised)
        _drop_idle_jump(raised.loop)
    for statement in list(root.walk()):
        if statement in guards:
            _drop_idle_finally(statement)
            _drop_idle_handler(draft, statement)
        _drop_idle_variable(draft, statement)
    remove_unread_starts(root)
    spell_markers(draft, root)


def _pulling(root: Statement) -> dict[Statement, None]:
    """The statements that hold a pull. Any other handler is there for an error that is not ours."""
    pulls = (statement for statement in root.walk() if statement.parent and pulls_in(statement.tree))
    return dict.fromkeys(outer for statement in pulls for outer in statement.ancestors() if outer.parent)


def _drop_idle_jump(loop: Statement) -> None:
    """A handler's bare `return` or `continue` that now ends its function or loop."""
    idle = {"FunctionDef": "return", "For": "continue", "While": "continue"}
    if loop.parent and [statement.code for statement in loop.following] == [idle.get(loop.parent.keyword)]:
        loop.following[0].remove()


def _drop_idle_variable(draft: Draft, statement: Statement) -> None:
    """One of ours that is returned at once, or that is set to None before it is surely started."""
    name, _, value = statement.code.partition(" = ") if statement.keyword == "Assign" else ("", "", "")
    if name not in draft.new_names or not statement.following:
        return
    following = statement.following[0]
    if value == "None":
        if any((parts := started(later)) and parts[0] == name for later in statement.following):
            statement.remove()
    elif following.code == f"return {name}" and not is_seen_elsewhere(statement, name):
        following.set_code(f"return {value}")
        statement.remove()


def _suppress_to_try(block: Statement) -> None:
    """`with suppress(OutOfRangeError)` round one loop is a handler like any other."""
    items = block.tree.items if isinstance(block.tree, ast.With) else []
    call = items[0].context_expr if len(items) == 1 else None
    if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("suppress") and len(call.args) == 1:
        error = ast.unparse(call.args[0])
        if error.endswith("OutOfRangeError") and block.body[-1].keyword == "While":
            (guard,) = parse_statements(f"try:\n pass\nexcept {error}:\n pass")
            guard.set_body(block.body)
            block.set_body([guard])
            block.unwrap()


def _drop_idle_finally(guard: Statement) -> None:
    """`finally: pass` may be all that is left of a `try`."""
    if guard.keyword == "Try" and [clause.keyword for clause in guard.clauses] == ["Finally"]:
        (clause,) = guard.clauses
        if all(statement.keyword == "Pass" for statement in clause.body) and not clause.all_comments():
            guard.clauses.clear()
            guard.unwrap()


def _drop_idle_handler(draft: Draft, guard: Statement) -> None:
    """A monitored session leaves `except OutOfRangeError: pass`, which a `for` loop does not need."""
    found = end_handler(draft, guard)
    if found and found[1] is Catch.ONLY_THE_END and len(guard.clauses) == 1 and not found[0].all_comments():
        is_empty = all(statement.keyword == "Pass" for statement in found[0].body)
        if is_empty and not may_meet_the_end(draft, guard.body):
            guard.unwrap()
