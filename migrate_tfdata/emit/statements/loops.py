"""Give a loop its new header, and take away the handler that it no longer needs.

while True:                          for element in dataset:
    try:                                 print(element)
        print(element)        ->     print("done")
    except OutOfRangeError:
        print("done")
        break
"""

import ast
from collections import Counter

from migrate_tfdata.edits.layout import is_about_plumbing
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.emit.statements.parsing import new_clause, parse_statements
from migrate_tfdata.emit.statements.statement import Statement, comment_lines, without_comments
from migrate_tfdata.flow.graph import Ending

# What does nothing as the last statement of each kind of block.
_IDLE_LAST = {"FunctionDef": "return", "For": "continue", "While": "continue"}


def rebuild_loop(edit: LoopEdit, statements: dict[ast.AST, Statement]) -> None:
    old = _OldLoop(edit, statements)
    comments_before = Counter(old.home.all_comments())
    new = old.replace()
    if edit.replaced:
        _take_remark(statements[edit.replaced], new)
    lost = comments_before - Counter(old.home.all_comments())
    new.leading += comment_lines([text for text in lost.elements() if not is_about_plumbing(text)])


def drop_idle_jump(edit: LoopEdit, statements: dict[ast.AST, Statement]) -> None:
    """The `return` or `continue` that left the handler may now end a block, where it does nothing."""
    if edit.loop.handler is None:
        return
    jump = statements[edit.loop.handler.body[-1]]
    block = jump.parent
    if block and block.body[-1:] == [jump] and jump.code == _IDLE_LAST.get(block.keyword):
        jump.remove()


class _OldLoop:
    """A loop, with the `try` that caught the end of its data from inside or from outside."""

    def __init__(self, edit: LoopEdit, statements: dict[ast.AST, Statement]) -> None:
        self.edit, self.plan = edit, edit.loop
        self.loop = statements[self.plan.node]
        self.handler = statements[self.plan.handler] if self.plan.handler else None
        guard = statements[self.plan.guard] if isinstance(self.plan.guard, ast.Try) else None
        is_inside = guard is not None and guard.parent is self.loop
        self.inner_guard = guard if is_inside else None
        self.outer_guard = None if is_inside else guard
        home = (self.outer_guard or self.loop).parent
        assert home
        self.home = home

    def replace(self) -> Statement:
        """Returns the new `for` loop."""
        edit, loop, ending = self.edit, self.loop, self._ending()
        body = self._body()
        if edit.stop:
            body.append(new_clause(f"if {edit.stop}:", parse_statements("break"), loop))
        new = new_clause(edit.header, body, loop)
        if self.plan.ending is Ending.NEXT_EPOCH:
            # The old loop stays, and each of its turns is now a whole pass.
            loop.set_body([new, *ending])
            return new
        new.trailing, new.footer = loop.trailing, loop.footer
        if self.plan.can_break and ending:
            new.set_clauses([new_clause("else:", ending, loop)])
            ending = []
        self._put_in_place(new_clause(f"if {edit.test}:", [new], loop) if edit.test else new, ending)
        return new

    def _ending(self) -> list[Statement]:
        """What runs once the data has ended."""
        last_turn = [statement for code in self.edit.last_turn for statement in parse_statements(code)]
        handled = _without_pass(self.handler.body) if self.handler else []
        jump = "Continue" if self.plan.ending is Ending.NEXT_EPOCH else "Break"
        if self.inner_guard and handled and handled[-1].keyword == jump:
            handled.pop()
        return last_turn + handled

    def _body(self) -> list[Statement]:
        guard = self.inner_guard
        if guard is None:
            return list(self.loop.body)
        otherwise = guard.clause("Else")
        guarded = guard.body + otherwise.body if otherwise else guard.body
        if guarded:
            guarded[0].leading, guard.leading = guard.leading + guarded[0].leading, []
        return _without_pass([*guard.preceding, *guarded, *guard.following])

    def _put_in_place(self, new: Statement, ending: list[Statement]) -> None:
        guard, handler = self.inner_guard or self.outer_guard, self.handler
        if guard and handler and self.plan.catches_more:
            # It catches other errors too, so it stays, round the whole loop.
            handler.set_body([])
            self.loop.replace_with([self.inner_guard or new])
            if self.inner_guard:
                guard.set_body([new])
            guard.insert_after(ending)
        elif self.outer_guard and handler:
            self.loop.replace_with([new])
            self.outer_guard.set_body([*self.outer_guard.body, *ending])
            self.outer_guard.set_clauses([one for one in self.outer_guard.clauses if one is not handler])
        else:
            self.loop.replace_with([new, *ending])


def _without_pass(statements: list[Statement]) -> list[Statement]:
    return [statement for statement in statements if statement.keyword != "Pass"]


def _take_remark(take: Statement, loop: Statement) -> None:
    """The statement that took the element has left its comment at the top of the body."""
    if take.remark and not loop.remark:
        loop.trailing = take.trailing
        if loop.body:
            loop.body[0].leading = without_comments(loop.body[0].leading, [take.remark.rstrip()])
