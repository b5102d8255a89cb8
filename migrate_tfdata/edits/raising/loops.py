"""A loop that takes one element at the start of each turn becomes a `for` loop over the cursor."""

import ast
from collections import Counter
from dataclasses import dataclass, field

from migrate_tfdata.analysis.scopes import COMPREHENSIONS, end_position, position
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.raising.conditions import condition_of, holds_at_first, negated, replace_flag
from migrate_tfdata.edits.raising.cursors import RaisedLoop, only_start
from migrate_tfdata.edits.raising.ends import Catch, calls_any, end_handler, may_meet_the_end, uses_the_error
from migrate_tfdata.edits.raising.liveness import (
    inside,
    is_read_after,
    is_read_in,
    is_seen_elsewhere,
    jumps_in,
    names_in,
    reads,
    writes,
)
from migrate_tfdata.edits.raising.markers import cursor_of, marker_of, pulls_in
from migrate_tfdata.emit.restructure import drop_empty_clauses
from migrate_tfdata.emit.tree import Statement, comment_lines, new_clause, parse_statements

_CLOCKS = (
    "time.time",
    "time.perf_counter",
    "time.monotonic",
    "time.clock",
    "datetime.now",
    "datetime.datetime.now",
    "time",
)


@dataclass
class Shape:
    """A loop, taken apart round its pull."""

    loop: Statement
    before: list[Statement]
    pull: Statement
    rest: list[Statement]
    """What follows the pull under the same handler."""
    after: list[Statement] = field(default_factory=list)
    guard: Statement | None = None
    handler: Statement | None = None
    catch: Catch = Catch.ONLY_THE_END
    is_guard_inside: bool = False

    @property
    def call(self) -> ast.Call:
        return pulls_in(self.pull.tree)[0]

    @property
    def body(self) -> list[Statement]:
        return [*self.before, self.pull, *self.rest, *self.after]


def raise_loops(draft: Draft, root: Statement) -> list[RaisedLoop]:
    raised = []
    for loop in reversed([statement for statement in root.walk() if statement.keyword in ("For", "While")]):
        if any(pulls_in(inner.tree) for inner in inside(loop.body)):
            replace_flag(draft, loop)
            shape = _take_apart(draft, loop)
            if shape and (
                result := (_raise_while if loop.keyword == "While" else _raise_counted)(draft, shape)
            ):
                raised.append(result)
    drop_empty_clauses(root)
    return raised


def _take_apart(draft: Draft, loop: Statement) -> Shape | None:
    first = next(
        statement for statement in loop.body if any(pulls_in(inner.tree) for inner in statement.walk())
    )
    if first.keyword == "Try":
        pull = next((statement for statement in first.body if pulls_in(statement.tree)), None)
        found, otherwise = end_handler(draft, first), first.clause("Else")
        if pull is None or found is None or len(first.clauses) > 1 + bool(otherwise):
            return None
        after = [*(otherwise.body if otherwise else []), *first.following]
        shape = Shape(
            loop,
            first.preceding + pull.preceding,
            pull,
            pull.following,
            after,
            first,
            *found,
            is_guard_inside=True,
        )
    else:
        shape = Shape(loop, first.preceding, first, first.following)
        _find_outer_guard(draft, shape)
    if (
        shape.catch is Catch.UNKNOWN
        or not _is_leading(shape.pull)
        or not all(_can_wait(one, shape.pull) for one in shape.before)
    ):
        return None
    if shape.handler and (
        uses_the_error(shape.handler) or (shape.catch is Catch.THE_END_AND_MORE and shape.after)
    ):
        return None
    later = [*shape.pull.body, *shape.pull.clauses, *shape.rest]
    if (
        shape.handler
        and shape.catch is Catch.ONLY_THE_END
        and (may_meet_the_end(draft, later) or calls_any(shape.pull, draft.pulling_functions))
    ):
        return None
    cursor = cursor_of(shape.call)
    is_shared = is_seen_elsewhere(loop, cursor)
    # A `for` loop holds on to its iterator, and would not notice a new start.
    restarts = any(
        {cursor, cursor.partition(".")[0]} & writes(inner)
        or (is_shared and calls_any(inner, draft.starting_functions))
        for inner in inside(shape.body)
    )
    return None if restarts else shape


def _find_outer_guard(draft: Draft, shape: Shape) -> None:
    """A `try` that ends with the loop, or with `with` blocks that do."""
    inner = shape.loop
    while (
        inner.parent
        and inner.parent.keyword == "With"
        and not inner.following
        and not may_meet_the_end(draft, inner.preceding)
    ):
        inner = inner.parent
    guard = inner.parent
    if guard and not inner.is_clause and (found := end_handler(draft, guard)):
        can_finish = condition_of(shape.loop) is not None or any(
            jump.keyword == "Break" for jump in jumps_in(shape.loop.body)
        )
        if not can_finish and inner is shape.loop and not shape.loop.clauses:
            for unreachable in inner.following:
                unreachable.remove()
        others = [*inner.preceding, *inner.following, *shape.loop.clauses]
        has_more = bool(inner.following or guard.clause("Else")) or (
            inner is not shape.loop and can_finish and bool(_actions(found[0].body))
        )
        if not may_meet_the_end(draft, others) and not has_more:
            shape.guard, (shape.handler, shape.catch) = guard, found


def _is_leading(statement: Statement) -> bool:
    pulls = pulls_in(statement.tree)
    if len(pulls) != 1 or statement.keyword == "While":
        return False
    for node in ast.walk(statement.tree):
        is_conditional = isinstance(node, (*COMPREHENSIONS, ast.Lambda, ast.IfExp, ast.BoolOp))
        runs_earlier = (
            isinstance(node, ast.Call)
            and end_position(node) <= position(pulls[0])
            and not isinstance(statement.tree, ast.Assign)
        )
        if runs_earlier or (
            is_conditional
            and pulls_in(node)
            and not any(pulls_in(g.iter) for g in getattr(node, "generators", [])[:1])
        ):
            return False
    if isinstance(statement.tree, ast.Assign):
        return not any(
            isinstance(node, ast.Call) and end_position(node) <= position(pulls[0])
            for node in ast.walk(statement.tree.value)
        )
    return True


def _can_wait(statement: Statement, pull: Statement) -> bool:
    """Whether a statement does the same after the pull as before it."""
    calls = [ast.unparse(node.func) for node in ast.walk(statement.tree) if isinstance(node, ast.Call)]
    is_assignment = isinstance(statement.tree, (ast.Assign, ast.AugAssign)) and all(
        map(str.isidentifier, writes(statement))
    )
    is_apart = not writes(pull) & (reads(statement) | writes(statement)) and cursor_of(
        pulls_in(pull.tree)[0]
    ) not in writes(statement)
    is_apart = is_apart and reads(statement).isdisjoint(_shared_variables(statement))
    return is_assignment and bool(writes(statement)) and is_apart and all(call in _CLOCKS for call in calls)


def _actions(block: list[Statement]) -> list[Statement]:
    return [statement for statement in block if statement.keyword != "Pass"]


def _last_turn(shape: Shape, ending: list[Statement]) -> list[Statement]:
    """What stood before the pull also ran in the turn that found no element."""
    names = {name for statement in shape.before for name in writes(statement)}
    if any(
        is_read_in(ending, name) or is_read_after(shape.loop, name) or not shape.handler for name in names
    ):
        return [copy for statement in shape.before for copy in parse_statements(statement.code)] + ending
    return ending


def _raise_while(draft: Draft, shape: Shape) -> RaisedLoop | None:
    loop, condition = shape.loop, condition_of(shape.loop)
    ending = _actions(shape.handler.body) if shape.handler else []
    jumps = jumps_in(shape.body)
    if loop.clauses:
        return None
    if shape.is_guard_inside:
        leaves = bool(ending) and (ending[-1].keyword in ("Break", "Return", "Raise"))
        if not leaves:
            return _raise_epochs(shape, ending)
        ending = ending[:-1] if ending[-1].keyword == "Break" else ending
        if jumps_in(ending):
            return None
    elif not shape.handler and not draft.pulls[marker_of(shape.call)].is_endless:
        ending = parse_statements(
            f'raise {draft.tf}.errors.OutOfRangeError(None, None, "End of sequence")'.replace(
                '"', draft.quote
            )
        )
    if condition and any(jump.keyword == "Continue" for jump in jumps):
        return None
    is_endless = not shape.handler and not ending
    ending = [] if is_endless else _last_turn(shape, ending)
    can_break = bool(condition) or any(jump.keyword == "Break" for jump in jumps)
    has_other_clauses = shape.guard is not None and len(shape.guard.clauses) > 1
    if shape.catch is Catch.THE_END_AND_MORE and ending and (can_break or has_other_clauses):
        return None

    is_checked = condition is not None and not holds_at_first(loop, condition)
    with _Rebuilding(shape) as new:
        if condition:
            new.set_body(
                [*new.body, new_clause(f"if {negated(condition)}:", parse_statements("break"), loop)]
            )
        if can_break and ending:
            new.set_clauses([new_clause("else:", ending, loop)])
        _put_in_place(
            shape,
            new_clause(f"if {condition}:", [new], loop) if is_checked else new,
            [] if can_break else ending,
        )
    return RaisedLoop(new, shape.pull)


def _raise_epochs(shape: Shape, ending: list[Statement]) -> RaisedLoop | None:
    """The handler starts the next epoch: the `while` stays, and runs a `for` loop and then the handler."""
    loop, condition = shape.loop, condition_of(shape.loop)
    continues = bool(ending) and ending[-1].keyword == "Continue"
    test = ast.parse(f"({condition})", mode="eval")
    may_change = (
        any(isinstance(node, (ast.Attribute, ast.Call, ast.Subscript)) for node in ast.walk(test))
        or not names_in(test).isdisjoint(_shared_variables(loop))
        or any(names_in(test) & (writes(inner) | _receivers(inner)) for inner in inside(shape.body))
    )
    assert shape.guard
    has_break = any(jump.keyword == "Break" for jump in jumps_in(shape.body))
    if (
        may_change
        or has_break
        or shape.before
        or shape.catch is not Catch.ONLY_THE_END
        or (shape.guard.following and not continues)
    ):
        return None
    with _Rebuilding(shape) as new:
        new.trailing = type(new.trailing)()
        loop.set_body([new, *(ending[:-1] if continues else ending)])
        loop.footer = []
    return RaisedLoop(new, shape.pull)


def _shared_variables(statement: Statement) -> set[str]:
    """A function may assign to these at any time, even one that the pipeline calls."""
    *_, root = statement.ancestors()
    declarations = (inner.tree for inner in root.walk() if inner.keyword in ("Global", "Nonlocal"))
    return {
        name for node in declarations if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names
    }


def _receivers(statement: Statement) -> set[str]:
    """The variables whose methods it calls, which may change them in place."""
    methods = (node.func for node in ast.walk(statement.tree) if isinstance(node, ast.Call))
    return {ast.unparse(method.value) for method in methods if isinstance(method, ast.Attribute)}


def _raise_counted(draft: Draft, shape: Shape) -> RaisedLoop | None:
    """`for step in range(n)` round a pull, where running out of data does no more than end the loop."""
    loop, header = shape.loop, shape.loop.tree
    assert isinstance(header, ast.For)
    ending = _actions(shape.handler.body) if shape.handler else []
    is_endless = draft.pulls[marker_of(shape.call)].is_endless
    called = ast.unparse(header.iter.func) if isinstance(header.iter, ast.Call) else ""
    if called not in ("range", "xrange", "itertools.count", "count") or not isinstance(
        header.target, ast.Name
    ):
        return None
    only_leaves = (
        shape.handler is not None and [s.keyword for s in ending] == ["Break"] * shape.is_guard_inside
    )
    counter = header.target.id
    if shape.before or loop.clauses or shape.catch is not Catch.ONLY_THE_END or counter in writes(shape.pull):
        return None
    if not (only_leaves and not is_read_after(loop, counter)) and not (is_endless and not shape.handler):
        return None
    if only_start(loop, cursor_of(shape.call), shape.pull) is None:
        return None
    is_counted = any(counter in reads(inner) for inner in inside(shape.body)) or is_read_after(loop, counter)
    with _Rebuilding(shape) as new:
        _put_in_place(shape, new, [])
    assert isinstance(header.iter, ast.Call)
    return RaisedLoop(new, shape.pull, header.iter, counter if is_counted else None)


class _Rebuilding:
    """Gives the new loop, and afterwards puts above it any comment whose statement is gone."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        outermost = shape.guard if shape.guard and not shape.is_guard_inside else shape.loop
        assert outermost.parent
        self.home = outermost.parent
        self.comments = Counter(self.home.all_comments())

    def __enter__(self) -> Statement:
        shape, body = self.shape, self.shape.body
        if shape.is_guard_inside and shape.guard:
            first = shape.guard.body[0]
            first.leading, shape.guard.leading = shape.guard.leading + first.leading, []
        self.new = new_clause(f"for _ in {cursor_of(shape.call)}:", body, shape.loop)
        self.new.trailing, self.new.footer = shape.loop.trailing, shape.loop.footer
        return self.new

    def __exit__(self, *_: object) -> None:
        self.new.leading += comment_lines(
            list((self.comments - Counter(self.home.all_comments())).elements())
        )


def _put_in_place(shape: Shape, new: Statement, ending: list[Statement]) -> None:
    """Replace the loop, and the handler that it no longer needs."""
    loop, guard, handler = shape.loop, shape.guard, shape.handler
    if guard and handler and shape.catch is Catch.THE_END_AND_MORE:
        # It catches other errors too, so it stays, round the whole loop.
        handler.set_body([])
        loop.replace_with([guard if shape.is_guard_inside else new])
        if shape.is_guard_inside:
            guard.set_body([new])
        guard.insert_after(ending)
    elif guard and handler and not shape.is_guard_inside:
        loop.replace_with([new])
        guard.set_body([*guard.body, *ending])
        guard.set_clauses([clause for clause in guard.clauses if clause is not handler])
        if not guard.clauses:
            guard.unwrap()
    else:
        loop.replace_with([new, *ending])
