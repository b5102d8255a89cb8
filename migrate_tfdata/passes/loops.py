"""A loop that takes an element at the start of each turn becomes a `for` loop.

    sess.run(iterator.initializer)              for value in dataset:
    while True:                                     print(value)
        try:                                    print("done")
            value = sess.run(next_value)
        except tf.errors.OutOfRangeError:
            print("done")
            break
        print(value)

Any other loop stays as it is, and its runs take their elements one by one.
"""

import ast

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.tensorflow.session_helpers import run_count
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import Endings
from migrate_tfdata.flow.facts import header_nodes, word_of
from migrate_tfdata.flow.graph import Ending, Loop, ModelRun, Reading, Run
from migrate_tfdata.passes import conditions
from migrate_tfdata.passes.blocks import Remaining, loop_round, starts_its_statement
from migrate_tfdata.passes.loop_shapes import Shape, Shapes
from migrate_tfdata.passes.loop_starts import Starts


def raise_loops(builder: Builder) -> None:
    graph = builder.graph
    loops = _Loops(builder)
    raised: set[ast.AST] = set()
    runs: list[Run | ModelRun] = [*graph.runs, *graph.model_runs]
    for run in runs:
        # `run_n` takes several elements in one call.
        if run_count(builder.facts.runs[run.node][0]):
            continue
        loop = loops.driven_by(run)
        if loop and loop.node not in raised:
            raised.add(loop.node)
            run.loop = loop
            graph.loops.append(loop)
            for start in loop.starts:
                start.is_folded = True
        elif isinstance(run, Run):
            loops.starts.fold_single_takes(run)
    quiet_ends = graph.removal.quiet_ends
    graph.removal.quiet_ends = {block for block in quiet_ends if loops.endings.may_meet_the_end(block.body)}


class _Loops:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.graph = builder, builder.facts, builder.graph
        self.endings = Endings(builder.facts, builder.readers)
        self.remaining = Remaining(builder.facts, builder.graph)
        self.shapes = Shapes(builder, self.endings, self.remaining)
        self.starts = Starts(builder)

    def driven_by(self, run: Run | ModelRun) -> Loop | None:
        """The `for` loop over this run's elements, if the loop round the run can become that."""
        node, readings = loop_round(self.facts, run.node), _readings(run)
        if node is None or not self._can_take_in_header(run, node, readings):
            return None
        shape = self.shapes.of(node, run.node)
        if shape is None or (readings and self._restarts(shape, run, readings)):
            return None
        loop = shape.loop
        loop.starts = [start for one in readings if (start := self.starts.movable_to(node, run, one))]
        if isinstance(node, ast.While):
            is_raised = self._raise_while(node, shape, run)
        else:
            is_raised = self._raise_counted(node, shape, run)
        # A step that takes its own batches has to end with the error that nothing here catches.
        return loop if is_raised and (readings or loop.ending is not Ending.ERROR) else None

    def _can_take_in_header(self, run: Run | ModelRun, loop: ast.AST, readings: list[Reading]) -> bool:
        """Whether the run takes one element of each stream, before its statement does anything else."""
        if len({reading.stream for reading in readings}) < len(readings):
            return False
        # A call in the loop that gives the stream has not been made when the header is reached.
        if any(self.facts.is_inside(reading.stream.node, loop) for reading in readings):
            return False
        if isinstance(run, ModelRun):
            is_step_made_inside = run.step_at and run.step_at is not loop and contains(loop, run.step_at)
            if not run.takes or run.has_other_end or (is_step_made_inside and not readings):
                return False
        elif not readings:
            return False
        feeds = [call.feed.node for call in self.facts.runs[run.node] if call.feed and call.feed.node]
        feed_has_effects = any(node in self.facts.effects for feed in feeds for node in ast.walk(feed))
        return starts_its_statement(self.facts, run.node) and not feed_has_effects

    def _restarts(self, shape: Shape, run: Run | ModelRun, readings: list[Reading]) -> bool:
        """A `for` loop holds on to its iterator, and would not notice a new start."""
        iterators = {iterator for call in self.facts.runs[run.node] for iterator in call.reads}
        if iterators & self.endings.started_in(shape.body):
            return True
        starts = [start for reading in readings for start in self.starts.of(reading.stream)]
        return any(self._is_in_body(start.node, shape) for start in starts)

    def _is_in_body(self, node: ast.AST, shape: Shape) -> bool:
        return any(self.facts.is_inside(node, statement) for statement in shape.body)

    def _raise_while(self, node: ast.While, shape: Shape, run: Run | ModelRun) -> bool:
        loop, has_jump = shape.loop, self.remaining.has_jump
        loop.condition = conditions.of(self.builder, node)
        ending = shape.ending
        if shape.is_guard_inside:
            if not shape.after:
                loop.flag = conditions.ending_flag(self.facts, node, loop.condition, ending)
            if loop.flag:
                loop.condition = []
                ending = [statement for statement in ending if statement is not loop.flag]
            elif ending and self._breaks(ending[-1]):
                ending = ending[:-1]
            elif not ending or not isinstance(ending[-1], (ast.Raise, ast.Return)):
                return self._raise_epochs(node, shape)
            if has_jump(ending, ast.Break) or has_jump(ending, ast.Continue):
                return False
        # The condition is tested at the end of the new body, which `continue` would skip.
        if loop.condition and has_jump(shape.body, ast.Continue):
            return False
        loop.ending = _ending(loop, run)
        if loop.ending is not Ending.NEVER and self._is_before_read_outside(shape):
            loop.repeated = shape.before
        loop.can_break = bool(loop.condition) or has_jump(shape.body, ast.Break)
        loop.holds_at_first = conditions.holds_at_first(self.facts, node, loop.condition)
        if loop.catches_more and (ending or loop.repeated):
            return not loop.can_break and not self._has_other_clauses(loop.guard)
        return True

    def _breaks(self, statement: ast.stmt) -> bool:
        return isinstance(statement, ast.Break) or statement in self.graph.removal.stop_requests

    def _is_before_read_outside(self, shape: Shape) -> bool:
        """What stood before the take also ran in the turn that found no element. Says whether that shows."""
        stored = [name for statement in shape.before for name in self.facts.definitions_in(statement)]
        reads = [read for name in stored for read in self.facts.readers.get(name, ())]
        return not all(self._is_in_body(read, shape) for read in reads)

    def _has_other_clauses(self, guard: ast.Try | ast.With | None) -> bool:
        if not isinstance(guard, ast.Try):
            return False
        return len(guard.handlers) > 1 or bool(self.remaining.of(guard.finalbody))

    def _raise_epochs(self, node: ast.While, shape: Shape) -> bool:
        """The handler starts the next epoch: the `while` stays, round a `for` loop and the handler."""
        loop = shape.loop
        loop.ending, loop.starts = Ending.NEXT_EPOCH, []
        if shape.before or loop.catches_more or self.remaining.has_jump(shape.body, ast.Break):
            return False
        continues = bool(shape.ending) and isinstance(shape.ending[-1], ast.Continue)
        ends_the_turn = continues or self.remaining.of(node.body)[-1] is loop.guard
        return ends_the_turn and not conditions.may_change(self.facts, loop.condition, shape.body)

    def _raise_counted(self, node: ast.For, shape: Shape, run: Run | ModelRun) -> bool:
        """`for step in range(n)` round a take, where running out of data does no more than end the loop."""
        loop, facts = shape.loop, self.facts
        counting, counter = node.iter, node.target
        if not isinstance(counting, ast.Call) or word_of(counting.func) not in ("count", "range", "xrange"):
            return False
        if not isinstance(counter, ast.Name) or loop.catches_more:
            return False
        rebound = [word_of(one) for one in header_nodes(shape.statement) if one in facts.definitions]
        if counter.id in rebound or facts.is_read_by_callback(counter):
            return False
        reads = facts.readers.get(counter, {})
        loop.ending, loop.has_counter = _ending(loop, run), bool(reads)
        has_limit = word_of(counting.func) != "count" and len(counting.args) == 1
        loop.can_take = has_limit and not conditions.may_be_negative(facts, counting.args[0])
        if loop.ending is not Ending.HANDLED:
            return loop.ending is Ending.NEVER
        plain_ending = [ast.Break] if shape.is_guard_inside else []
        only_leaves = [type(statement) for statement in shape.ending] == plain_ending
        return only_leaves and not shape.before and all(facts.is_inside(read, node) for read in reads)


def _readings(run: Run | ModelRun) -> list[Reading]:
    if isinstance(run, ModelRun):
        return run.readings
    return list(run.use.readings.values()) if run.use else []


def _ending(loop: Loop, run: Run | ModelRun) -> Ending:
    if loop.guard:
        return Ending.HANDLED
    return Ending.NEVER if run.is_endless else Ending.ERROR
