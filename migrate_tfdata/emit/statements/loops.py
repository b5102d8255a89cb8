"""Give a loop its new header, and take away the handler that it no longer needs."""

import ast
from collections import Counter

from migrate_tfdata.edits.layout import is_about_plumbing
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.emit.statements.tree import Statement, comment_lines, new_clause, parse_statements
from migrate_tfdata.flow.graph import Ending

_IDLE_LAST = {"FunctionDef": "return", "For": "continue", "While": "continue"}


def rebuild_loop(edit: LoopEdit, statements: dict[ast.AST, Statement]) -> None:
    plan, loop = edit.loop, statements[edit.loop.node]
    guard = statements[plan.guard] if isinstance(plan.guard, ast.Try) else None
    handler = statements[plan.handler] if plan.handler else None
    is_inside = guard is not None and guard.parent is loop
    home = (guard if guard and not is_inside else loop).parent
    assert home
    before = Counter(home.all_comments())
    ending = [one for one in handler.body if one.keyword != "Pass"] if handler else []
    if (
        is_inside
        and ending
        and ending[-1].keyword == ("Continue" if plan.ending is Ending.NEXT_EPOCH else "Break")
    ):
        ending.pop()
    ending = [*(one for code in edit.last_turn for one in parse_statements(code)), *ending]
    new = new_clause(edit.header, _body(loop, guard if is_inside else None), loop)
    if edit.stop:
        new.set_body([*new.body, new_clause(f"if {edit.stop}:", parse_statements("break"), loop)])
    if plan.ending is Ending.NEXT_EPOCH:
        loop.set_body([new, *ending])
    else:
        new.trailing, new.footer = loop.trailing, loop.footer
        if plan.can_break and ending:
            new.set_clauses([new_clause("else:", ending, loop)])
            ending = []
        _put_in_place(
            edit,
            loop,
            new_clause(f"if {edit.test}:", [new], loop) if edit.test else new,
            guard,
            handler,
            ending,
        )
    if edit.replaced and (remark := statements[edit.replaced].trailing).comment and not new.trailing.comment:
        new.trailing, text = remark, remark.comment.value
        for statement in new.body[:1]:
            statement.leading = [
                line for line in statement.leading if not line.comment or line.comment.value != text
            ]
    lost = (before - Counter(home.all_comments())).elements()
    new.leading += comment_lines([text for text in lost if not is_about_plumbing(text)])
    if new.parent and [one.code for one in new.following] == [_IDLE_LAST.get(new.parent.keyword)]:
        new.following[0].remove()


def _body(loop: Statement, guard: Statement | None) -> list[Statement]:
    if guard is None:
        return loop.body
    otherwise = guard.clause("Else")
    inner = [*guard.body, *(otherwise.body if otherwise else [])]
    if inner:
        inner[0].leading, guard.leading = guard.leading + inner[0].leading, []
    return [one for one in (*guard.preceding, *inner, *guard.following) if one.keyword != "Pass"]


def _put_in_place(
    edit: LoopEdit,
    loop: Statement,
    new: Statement,
    guard: Statement | None,
    handler: Statement | None,
    ending: list[Statement],
) -> None:
    is_inside = guard is not None and guard.parent is loop
    if guard and handler and edit.loop.catches_more:
        # It catches other errors too, so it stays, round the whole loop.
        handler.set_body([])
        loop.replace_with([guard if is_inside else new])
        if is_inside:
            guard.set_body([new])
        guard.insert_after(ending)
    elif guard and handler and not is_inside:
        loop.replace_with([new])
        guard.set_body([*guard.body, *ending])
        guard.set_clauses([clause for clause in guard.clauses if clause is not handler])
    else:
        loop.replace_with([new, *ending])
