"""A loop that takes an element at the start of each turn becomes a `for` loop.

sess.run(iterator.initializer)              for value in dataset:
while True:                                     print(value)
    try:                                    print("done")
        value = sess.run(next_value)
    except tf.errors.OutOfRangeError:
        print("done")
        break
    print(value)
"""

import ast
from dataclasses import dataclass, field

from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of, contains
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import END, Endings, caught_by, end_handler
from migrate_tfdata.flow.facts import header_nodes, word_of
from migrate_tfdata.flow.graph import Ending, Loop, ModelRun, Reading, Run, Start, Stream
from migrate_tfdata.passes import conditions
from migrate_tfdata.passes.operands import Operands

_CLOCKS = ("clock", "monotonic", "now", "perf_counter", "time")
_LEAVING = (ast.Break, ast.Raise, ast.Return)


@dataclass
class _Shape:
    """A loop, taken apart round its take."""

    loop: Loop
    before: list[ast.stmt]
    statement: ast.stmt
    rest: list[ast.stmt]
    """What follows the take under the same handler."""
    after: list[ast.stmt] = field(default_factory=list)
    ending: list[ast.stmt] = field(default_factory=list)

    @property
    def body(self) -> list[ast.stmt]:
        return [*self.before, self.statement, *self.rest, *self.after]

    @property
    def is_guard_inside(self) -> bool:
        return self.loop.guard is not None and contains(self.loop.node, self.loop.guard)


def raise_loops(builder: Builder, endings: Endings) -> None:
    loops = _Loops(builder, endings)
    for run in (*builder.graph.runs, *builder.graph.model_runs):
        if (loop := loops.round(run)) and all(other.node is not loop.node for other in builder.graph.loops):
            run.loop = loop
            builder.graph.loops.append(loop)
            for start in loop.starts:
                start.is_folded = True
        elif isinstance(run, Run):
            loops.fold_single_takes(run)
    removal = builder.graph.removal
    removal.quiet_ends = {block for block in removal.quiet_ends if endings.may_meet_the_end(block.body)}


class _Loops:
    def __init__(self, builder: Builder, endings: Endings) -> None:
        self.builder, self.facts, self.graph, self.endings = builder, builder.facts, builder.graph, endings
        starts = [*self.graph.starts, *(start for run in self.graph.runs for start in run.starts)]
        self.starts: dict[Stream, list[Start]] = {}
        for start in starts:
            self.starts.setdefault(start.reading.stream, []).append(start)
        self._runs: dict[ast.AST, Run] = {run.node: run for run in self.graph.runs}
        self._busy = {
            self.facts.statement(start.node) for start in starts if not isinstance(start.node, ast.arg)
        }
        self._busy |= {self.facts.statement(one.node) for one in self.graph.functions} | set(
            self.graph.removal.stop_requests
        )
        self._busy |= set(map(self.facts.statement, self.graph.removal.kept_calls))
        self._busy |= {
            self.facts.statement(call) for stream in self.graph.streams for call in stream.datasets
        }

    def kept(self, block: list[ast.stmt]) -> list[ast.stmt]:
        removed = self.graph.removal.statements
        return [
            one
            for one in block
            if not isinstance(one, ast.Pass) and (one not in removed or one in self._busy)
        ]

    def round(self, run: Run | ModelRun) -> Loop | None:
        readings = (
            run.readings if isinstance(run, ModelRun) else list(run.use.readings.values()) if run.use else []
        )
        takes = run.takes and not run.has_other_end if isinstance(run, ModelRun) else bool(readings)
        node = next(
            (one for one in self.facts.ancestors(run.node) if isinstance(one, (ast.For, ast.While))), None
        )
        if (
            not takes
            or node is None
            or len({one.stream for one in readings}) < len(readings)
            or not self._is_first(run)
        ):
            return None
        if (
            isinstance(run, ModelRun)
            and run.step_at
            and not readings
            and contains(node, run.step_at)
            and run.step_at is not node
        ):
            return None
        shape = self._take_apart(node, run)
        if shape is None or (readings and self._restarts(shape, run, readings)):
            return None
        shape.loop.starts = list(filter(None, (self._only_start(run, node, one) for one in readings)))
        is_raised = (
            self._raise_while(shape, run) if isinstance(node, ast.While) else self._raise_counted(shape, run)
        )
        # A step that takes its own batches still ends with the error that nothing here catches.
        return shape.loop if is_raised and (readings or shape.loop.ending is not Ending.ERROR) else None

    def fold_single_takes(self, run: Run) -> None:
        """A pass of which one run takes one element needs no variable for its iterator."""
        readings = (
            list(run.use.readings.values()) if run.use and self.facts.is_unconditional(run.node) else []
        )
        for reading in (
            one for one in readings if sum(other.stream is one.stream for other in readings) == 1
        ):
            if start := self._only_start(run, run.node, reading):
                start.is_folded = True
                run.peeks[reading] = start

    def _is_first(self, run: Run | ModelRun) -> bool:
        """Whether nothing that its statement does comes before the take."""
        facts, calls = self.facts, self.facts.runs[run.node]
        given = [call.feed.node for call in calls if call.feed and call.feed.node]
        has_effects = any(not facts.effects.isdisjoint(ast.walk(node)) for node in given)
        return facts.is_unconditional(run.node) and not facts.effects_before(run.node) and not has_effects

    def _take_apart(self, node: ast.For | ast.While, run: Run | ModelRun) -> _Shape | None:
        statement, body = self.facts.statement(run.node), self.kept(node.body)
        first = next((one for one in body if contains(one, statement)), None)
        if first is None or self.kept(node.orelse):
            return None
        index, loop = body.index(first), Loop(node, Ending.ERROR)
        if first is statement:
            shape = _Shape(loop, body[:index], statement, body[index + 1 :])
            self._find_outer_guard(shape)
        elif (
            isinstance(first, ast.Try)
            and statement in first.body
            and len(first.handlers) == 1
            and not self.kept(first.finalbody)
        ):
            inner = self.kept(first.body)
            at = inner.index(statement)
            shape = _Shape(
                loop,
                body[:index] + inner[:at],
                statement,
                inner[at + 1 :],
                self.kept(first.orelse) + body[index + 1 :],
            )
            loop.guard, loop.handler = first, end_handler(self.facts, first)
            if loop.handler is None:
                return None
        else:
            return None
        return (
            shape
            if all(self._can_wait(one, statement) for one in shape.before)
            and self._settle_handler(shape, run)
            else None
        )

    def _find_outer_guard(self, shape: _Shape) -> None:
        """A `try` or a monitored session that ends with the loop, or with `with` blocks that do."""
        facts, loop = self.facts, shape.loop
        can_finish = (
            isinstance(loop.node, ast.For)
            or bool(conditions.of(self.builder, loop.node))
            or self._jumps(loop.node.body, ast.Break)
        )
        inner: ast.stmt = loop.node
        while isinstance(outer := facts.parent(inner), (ast.With, ast.Try)) and inner in outer.body:
            block = self.kept(outer.body)
            preceding, following = block[: block.index(inner)], block[block.index(inner) + 1 :]
            handler = end_handler(facts, outer)
            if self.endings.may_meet_the_end(preceding) or following:
                return
            if handler or self._suppresses_the_end(outer):
                if not (isinstance(outer, ast.Try) and self.kept(outer.orelse)) and (
                    inner is loop.node or not can_finish or not (handler and self.kept(handler.body))
                ):
                    loop.guard, loop.handler = outer, handler
                return
            inner = outer

    def _suppresses_the_end(self, block: ast.With | ast.Try) -> bool:
        match block:
            case ast.With(items=[ast.withitem(context_expr=ast.Call(func=function, args=[kind]))]) if (
                word_of(function) == "suppress"
            ):
                return caught_by(self.facts, kind) == {END}
        return block in self.graph.removal.quiet_ends

    def _settle_handler(self, shape: _Shape, run: Run | ModelRun) -> bool:
        loop, handler = shape.loop, shape.loop.handler
        if handler:
            caught = caught_by(self.facts, handler.type)
            passes_on = [
                one
                for one in handler.body
                if one in self.graph.removal.stop_requests
                and isinstance(one, ast.Expr)
                and isinstance(one.value, ast.Call)
                and one.value.args
            ]
            loop.catches_more = caught != {END} and not (passes_on and len(handler.body) == 1)
            shape.ending = [
                one
                for one in self.kept(handler.body)
                if one not in passes_on or self.graph.removal.stop_requests[one]
            ]
            reads = (
                read
                for read in self.facts.readers.get(handler, ())
                if self.facts.statement(read) not in self.graph.removal.statements
            )
            uses_error = any(reads) or any(
                isinstance(one, ast.Raise) and not one.exc for one in ast.walk(handler)
            )
            if "" in caught or uses_error or (loop.catches_more and (shape.after or passes_on)):
                return False
        later = [shape.statement, *shape.rest]
        return not (
            loop.guard and not loop.catches_more and self.endings.may_meet_the_end(later, other_than=run.node)
        )

    def _can_wait(self, statement: ast.stmt, taking: ast.stmt) -> bool:
        """Whether a statement does the same after the take as before it."""
        calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        stored = {
            node.id
            for node in header_nodes(taking)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        targets = (
            statement.targets
            if isinstance(statement, ast.Assign)
            else [statement.target]
            if isinstance(statement, ast.AugAssign)
            else []
        )
        return (
            bool(targets)
            and statement not in self.graph.removal.statements
            and all(isinstance(target, ast.Name) for target in targets)
            and all(word_of(call.func) in _CLOCKS or self._only_makes_a_value(call) for call in calls)
            and stored.isdisjoint(name.id for name in names)
            and not any(conditions.is_shared(self.facts, name) for name in names)
        )

    def _only_makes_a_value(self, call: ast.Call) -> bool:
        return call not in self.facts.effects and not self.facts.callees(call) and call not in self.facts.ops

    def _restarts(self, shape: _Shape, run: Run | ModelRun, readings: list[Reading]) -> bool:
        """A `for` loop holds on to its iterator, and would not notice a new start."""
        read = {iterator for call in self.facts.runs[run.node] for iterator in call.reads}
        streams = {reading.stream for reading in readings}
        starts = (start for stream in streams for start in self.starts.get(stream, ()))
        is_inside = any(self.facts.is_inside(start.node, one) for start in starts for one in shape.body)
        return bool(read & self.endings.started_in(shape.body)) or is_inside

    def _only_start(self, run: Run | ModelRun, loop: ast.AST, reading: Reading) -> Start | None:
        """The start of a pass that this loop alone reads, if starting it at the loop comes to the same."""
        facts = self.facts
        starts = [one for one in self.starts.get(reading.stream, ()) if run.node in one.readers]
        if (
            len(starts) != 1
            or starts[0].readers != {run.node}
            or reading.stream.is_running
            or facts.scope(starts[0].node) is not run.scope
        ):
            return None
        start = starts[0]
        own = [] if isinstance(start.node, ast.arg) else facts.ancestors(start.node)
        holders = [one for one in facts.ancestors(loop) if one not in own]
        branches = [
            one
            for one in own
            if isinstance(one, (ast.If, ast.For, ast.While, ast.Try)) and not contains(one, loop)
        ]
        is_merged = start.node is reading.stream.node
        if (
            (branches and not is_merged)
            or any(isinstance(one, (ast.For, ast.While)) for one in holders)
            or (loop is not run.node and contains(loop, start.node))
        ):
            return None
        if any(
            isinstance(one, ast.If) and contains(one, loop) and _in_other_branch(one, start.node, loop)
            for one in own
        ):
            return None
        starter = self._runs.get(start.node)
        given = [start.dataset, *(starter.fed[feed].node for feed in start.builder or () if starter)]
        operands = Operands(self.builder.selection)
        is_checked = any(feed.checks_shape for feed in start.builder or ())
        return (
            start
            if not is_checked
            and all(operands.is_stable(one, loop) and not operands.has_effects(one) for one in given if one)
            else None
        )

    def _jumps(self, block: list[ast.stmt], kind: type[ast.stmt]) -> bool:
        """Whether the block has such a statement that belongs to the loop round it."""
        pending = self.kept(block)
        while pending:
            statement = pending.pop()
            is_request = kind is ast.Break and self.graph.removal.stop_requests.get(statement)
            if isinstance(statement, kind) or is_request:
                return True
            if isinstance(statement, (ast.For, ast.While)):
                pending += self.kept(statement.orelse)
            elif not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
                pending += (inner for block in blocks_of(statement) for inner in self.kept(block))
        return False

    def _raise_while(self, shape: _Shape, run: Run | ModelRun) -> bool:
        loop, ending = shape.loop, shape.ending
        assert isinstance(loop.node, ast.While)
        loop.condition = conditions.of(self.builder, loop.node)
        if shape.is_guard_inside and not shape.after:
            loop.flag = conditions.ending_flag(self.facts, loop.node, loop.condition, ending)
            loop.condition = [] if loop.flag else loop.condition
            ending = [one for one in ending if one is not loop.flag]
        if shape.is_guard_inside and not loop.flag:
            is_request = bool(ending) and ending[-1] in self.graph.removal.stop_requests
            if not ending or not (isinstance(ending[-1], _LEAVING) or is_request):
                return self._raise_epochs(shape)
            ending = ending[:-1] if isinstance(ending[-1], ast.Break) or is_request else ending
        if shape.is_guard_inside and (self._jumps(ending, ast.Break) or self._jumps(ending, ast.Continue)):
            return False
        if loop.condition and self._jumps(shape.body, ast.Continue):
            return False
        loop.ending = Ending.HANDLED if loop.guard else Ending.NEVER if run.is_endless else Ending.ERROR
        stored = (part for one in shape.before for part in self.facts.definitions_in(one))
        readers = [read for part in stored for read in self.facts.readers.get(part, ())]
        if loop.ending is not Ending.NEVER and any(
            not any(self.facts.is_inside(read, one) for one in shape.body) for read in readers
        ):
            loop.repeated = shape.before
        loop.can_break = bool(loop.condition) or self._jumps(shape.body, ast.Break)
        loop.holds_at_first = conditions.holds_at_first(self.facts, loop.node, loop.condition)
        has_other_clauses = isinstance(loop.guard, ast.Try) and (
            len(loop.guard.handlers) > 1 or bool(self.kept(loop.guard.finalbody))
        )
        return not (loop.catches_more and (ending or loop.repeated) and (loop.can_break or has_other_clauses))

    def _raise_epochs(self, shape: _Shape) -> bool:
        """The handler starts the next epoch: the `while` stays, and runs a `for` loop and then the handler."""
        loop = shape.loop
        assert isinstance(loop.node, ast.While) and isinstance(loop.guard, ast.Try)
        continues = bool(shape.ending) and isinstance(shape.ending[-1], ast.Continue)
        is_last = self.kept(loop.node.body)[-1] is loop.guard
        loop.ending, loop.starts = Ending.NEXT_EPOCH, []
        return (
            not (shape.before or loop.catches_more or self._jumps(shape.body, ast.Break))
            and (is_last or continues)
            and not conditions.may_change(self.facts, loop.condition, shape.body)
        )

    def _raise_counted(self, shape: _Shape, run: Run | ModelRun) -> bool:
        """`for step in range(n)` round a take, where running out of data does no more than end the loop."""
        loop, facts = shape.loop, self.facts
        assert isinstance(loop.node, ast.For)
        counting, counter = loop.node.iter, loop.node.target
        if not (
            isinstance(counting, ast.Call)
            and word_of(counting.func) in ("count", "range", "xrange")
            and isinstance(counter, ast.Name)
        ):
            return False
        readers = facts.readers.get(counter, {})
        only_leaves = loop.guard and [type(one) for one in shape.ending] == (
            [ast.Break] if shape.is_guard_inside else []
        )
        is_read_later = any(not facts.is_inside(read, loop.node) for read in readers)
        is_rebound = any(
            word_of(node) == counter.id for node in header_nodes(shape.statement) if node in facts.definitions
        )
        if loop.catches_more or is_rebound or (shape.before and not (run.is_endless and not loop.guard)):
            return False
        loop.ending = Ending.HANDLED if loop.guard else Ending.NEVER
        loop.has_counter = bool(readers)
        loop.can_take = (
            word_of(counting.func) != "count"
            and len(counting.args) == 1
            and not conditions.may_be_negative(facts, counting.args[0])
        )
        return bool(only_leaves and not is_read_later) or (run.is_endless and not loop.guard)


def _in_other_branch(branching: ast.If, one: ast.AST, other: ast.AST) -> bool:
    return any(contains(part, one) for part in branching.orelse) != any(
        contains(part, other) for part in branching.orelse
    )
