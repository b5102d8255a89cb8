"""A pass that one loop or one run alone reads can start there, and needs no variable for its iterator.

sess.run(iterator.initializer)              print("first:")
print("first:")                             value = next(iter(dataset))
value = sess.run(next_value)
"""

import ast

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.graph import ModelRun, Reading, Run, Start, Stream
from migrate_tfdata.passes.blocks import LOOPS
from migrate_tfdata.passes.operands import Operands


class Starts:
    def __init__(self, builder: Builder) -> None:
        self.facts, self.operands = builder.facts, Operands(builder.selection)
        graph = builder.graph
        self._by_stream: dict[Stream, list[Start]] = {}
        for start in (*graph.starts, *(start for run in graph.runs for start in run.starts)):
            self._by_stream.setdefault(start.reading.stream, []).append(start)
        self._runs: dict[ast.AST, Run] = {run.node: run for run in graph.runs}

    def of(self, stream: Stream) -> list[Start]:
        return self._by_stream.get(stream, [])

    def fold_single_takes(self, run: Run) -> None:
        if not run.use or not self.facts.is_unconditional(run.node):
            return
        streams = [reading.stream for reading in run.use.readings.values()]
        for reading in run.use.readings.values():
            if streams.count(reading.stream) == 1 and (start := self.movable_to(run.node, run, reading)):
                start.is_folded = True
                run.peeks[reading] = start

    def movable_to(self, place: ast.AST, run: Run | ModelRun, reading: Reading) -> Start | None:
        """The start of a pass that this run alone reads, if starting it at `place` comes to the same."""
        starts = [start for start in self.of(reading.stream) if run.node in start.readers]
        if len(starts) != 1 or reading.stream.is_running:
            return None
        start = starts[0]
        if start.readers != {run.node} or self.facts.scope(start.node) is not run.scope:
            return None
        if place is not run.node and contains(place, start.node):
            return None
        return start if self._runs_once_before(start, place) and self._can_wait(start, place) else None

    def _runs_once_before(self, start: Start, place: ast.AST) -> bool:
        """Whether each way to the place passes the start, and passes it again before it comes back."""
        round_start = [] if isinstance(start.node, ast.arg) else self.facts.ancestors(start.node)
        loops = [outer for outer in self.facts.ancestors(place) if isinstance(outer, LOOPS)]
        if any(loop not in round_start for loop in loops):
            return False
        # A stream that each branch makes for itself arrives whichever is taken.
        is_on_all_branches = start.node is start.reading.stream.node
        for outer in round_start:
            if not contains(outer, place):
                if isinstance(outer, (ast.If, ast.Try, *LOOPS)) and not is_on_all_branches:
                    return False
            elif isinstance(outer, ast.If) and _is_in_else(outer, start.node) != _is_in_else(outer, place):
                return False
        return True

    def _can_wait(self, start: Start, place: ast.AST) -> bool:
        """Whether what the start is given can be evaluated later."""
        feeds = start.builder or ()
        if any(feed.checks_shape for feed in feeds):
            return False
        given = [start.dataset]
        if starter := self._runs.get(start.node):
            given += [starter.fed[feed].node for feed in feeds]
        return all(self.operands.can_wait(node, place) for node in given if node)


def _is_in_else(branching: ast.If, node: ast.AST) -> bool:
    return any(contains(statement, node) for statement in branching.orelse)
