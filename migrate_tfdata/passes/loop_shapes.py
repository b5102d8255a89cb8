"""A loop, taken apart round the take that begins each of its turns.

while True:
    step += 1                               before
    try:                                    the guard, which may also stand round the loop
        value = sess.run(next_value)        statement
        total += value                      rest
    except tf.errors.OutOfRangeError:
        break                               ending
    print(value)                            after
"""

import ast
from dataclasses import dataclass, field

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import END, Endings, caught_by, end_handler
from migrate_tfdata.flow.facts import header_nodes, word_of
from migrate_tfdata.flow.graph import Ending, Loop
from migrate_tfdata.passes import conditions
from migrate_tfdata.passes.blocks import Remaining

_CLOCKS = ("clock", "monotonic", "now", "perf_counter", "time")


@dataclass
class Shape:
    loop: Loop
    before: list[ast.stmt]
    statement: ast.stmt
    rest: list[ast.stmt]
    after: list[ast.stmt] = field(default_factory=list)
    ending: list[ast.stmt] = field(default_factory=list)

    @property
    def body(self) -> list[ast.stmt]:
        return [*self.before, self.statement, *self.rest, *self.after]

    @property
    def is_guard_inside(self) -> bool:
        return self.loop.guard is not None and contains(self.loop.node, self.loop.guard)


class Shapes:
    def __init__(self, builder: Builder, endings: Endings, remaining: Remaining) -> None:
        self.builder, self.facts, self.removal = builder, builder.facts, builder.graph.removal
        self.endings, self.remaining = endings, remaining

    def of(self, node: ast.For | ast.While, run: ast.Call) -> Shape | None:
        """None unless the take can come first in each turn, and its handler serves that take alone."""
        shape = self._split(node, self.facts.statement(run))
        if shape is None or not all(self._can_wait(one, shape.statement) for one in shape.before):
            return None
        loop = shape.loop
        if loop.handler and not self._add_ending(shape, loop.handler):
            return None
        # A guard that catches more than the end stays, so it can go on catching other ends.
        guard_goes = loop.guard and not loop.catches_more
        if guard_goes and self.endings.may_meet_the_end([shape.statement, *shape.rest], other_than=run):
            return None
        return shape

    def _split(self, node: ast.For | ast.While, statement: ast.stmt) -> Shape | None:
        remaining = self.remaining.of
        body = remaining(node.body)
        holder = next((one for one in body if contains(one, statement)), None)
        if holder is None or remaining(node.orelse):
            return None
        before, after = _round(body, holder)
        if holder is statement:
            guard = self._outer_guard(node)
            handler = end_handler(self.facts, guard) if guard else None
            return Shape(Loop(node, Ending.ERROR, guard, handler), before, statement, rest=after)
        if not isinstance(holder, ast.Try) or statement not in holder.body:
            return None
        handler = end_handler(self.facts, holder)
        if holder.handlers != [handler] or remaining(holder.finalbody):
            return None
        first, rest = _round(remaining(holder.body), statement)
        loop = Loop(node, Ending.ERROR, holder, handler)
        return Shape(loop, before + first, statement, rest, after=remaining(holder.orelse) + after)

    def _outer_guard(self, loop: ast.For | ast.While) -> ast.Try | ast.With | None:
        """A `try` or a monitored session that ends with the loop, or with `with` blocks that do."""
        inner: ast.stmt = loop
        while isinstance(outer := self.facts.parent(inner), (ast.With, ast.Try)) and inner in outer.body:
            preceding, following = _round(self.remaining.of(outer.body), inner)
            if following or self.endings.may_meet_the_end(preceding):
                return None
            handler = end_handler(self.facts, outer)
            if handler or self._suppresses_the_end(outer):
                has_else = isinstance(outer, ast.Try) and self.remaining.of(outer.orelse)
                # Outside a `with` block, nothing could tell whether the loop ran out of data or finished.
                has_distant_ending = inner is not loop and handler and self.remaining.of(handler.body)
                return None if has_else or (has_distant_ending and self._can_finish(loop)) else outer
            inner = outer
        return None

    def _can_finish(self, loop: ast.For | ast.While) -> bool:
        """Whether it may end before its data does."""
        if isinstance(loop, ast.For) or conditions.of(self.builder, loop):
            return True
        return self.remaining.has_jump(loop.body, ast.Break)

    def _suppresses_the_end(self, block: ast.With | ast.Try) -> bool:
        match block:
            case ast.With(items=[ast.withitem(context_expr=ast.Call(func=function, args=[kind]))]):
                if word_of(function) == "suppress":
                    return caught_by(self.facts, kind) == {END}
        return block in self.removal.quiet_ends

    def _add_ending(self, shape: Shape, handler: ast.ExceptHandler) -> bool:
        """Note what the handler does at the end of the data. Says whether that needs no error."""
        caught = caught_by(self.facts, handler.type)
        handing_on = [one for one in handler.body if self._hands_error_to_coordinator(one)]
        shape.loop.catches_more = caught != {END} and not (handing_on and len(handler.body) == 1)
        dropped = [one for one in handing_on if not self.removal.stop_requests[one]]
        shape.ending = [one for one in self.remaining.of(handler.body) if one not in dropped]
        if "" in caught or self._uses_the_error(handler):
            return False
        return not (shape.loop.catches_more and (shape.after or handing_on))

    def _hands_error_to_coordinator(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.Expr(value=ast.Call(args=[_, *_])):
                return statement in self.removal.stop_requests
        return False

    def _uses_the_error(self, handler: ast.ExceptHandler) -> bool:
        reads = self.facts.readers.get(handler, ())
        is_read = any(self.facts.statement(read) not in self.removal.statements for read in reads)
        return is_read or any(isinstance(node, ast.Raise) and not node.exc for node in ast.walk(handler))

    def _can_wait(self, statement: ast.stmt, taking: ast.stmt) -> bool:
        """Whether a statement does the same after the take as before it."""
        if not _only_assigns_names(statement) or statement in self.removal.statements:
            return False
        calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        if not all(word_of(call.func) in _CLOCKS or self._only_makes_a_value(call) for call in calls):
            return False
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        in_take = [node for node in header_nodes(taking) if isinstance(node, ast.Name)]
        stored = {name.id for name in in_take if isinstance(name.ctx, ast.Store)}
        if any(map(self.facts.is_read_by_callback, self.facts.definitions_in(statement))):
            return False
        return not any(name.id in stored or conditions.is_shared(self.facts, name) for name in names)

    def _only_makes_a_value(self, call: ast.Call) -> bool:
        return call not in self.facts.effects and not self.facts.callees(call) and call not in self.facts.ops


def _round(block: list[ast.stmt], statement: ast.stmt) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """What stands before a statement, and what stands after it."""
    index = block.index(statement)
    return block[:index], block[index + 1 :]


def _only_assigns_names(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return all(isinstance(target, ast.Name) for target in statement.targets)
    return isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name)
