"""The runs of a model become calls of named steps, which the loop gives their batches.

    for _ in range(count):                          train_step = model.step(loss, updates=train_op)
        _, value = sess.run([train_op, loss])       for _ in range(count):
                                                        value = train_step(next(iterator))

That needs proof of which runs take an element (`takes.py`). Without it, the iterator becomes a feeder,
and each step finds its own batches when the program runs.
"""

import ast

from migrate_tfdata.analysis.trace import Run
from migrate_tfdata.analysis.values import (
    NONE,
    DataIterator,
    GraphState,
    IteratorKind,
    Session,
    Source,
    Tensor,
    atoms,
    leaves,
    sources_of,
)
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import end_may_be_caught
from migrate_tfdata.flow.facts import own_nodes, word_of
from migrate_tfdata.flow.graph import Graph, ModelRun, Reading
from migrate_tfdata.flow.reading import origins_read_by
from migrate_tfdata.flow.routes import spell_object
from migrate_tfdata.flow.runs import Runs
from migrate_tfdata.flow.selection import origin_of, placeholder_in
from migrate_tfdata.flow.streams import Holding
from migrate_tfdata.passes.blocks import LOOPS, loop_round, starts_its_statement
from migrate_tfdata.passes.model_inputs import add_model_inputs
from migrate_tfdata.passes.step_places import place_of_step
from migrate_tfdata.passes.takes import Model, Takes, reads_collections, unproved

TRAINING_WORDS = frozenset(
    ["minimize", "opt", "optim", "optimize", "optimizer", "solver", "train", "training", "update"]
)


def add_steps(builder: Builder, runs: Runs, model: Model) -> None:
    add_model_inputs(builder, model)
    steps = _Steps(builder, runs, model)
    native = {run.node for run in builder.graph.runs if run.use}
    for node in dict.fromkeys(run.site.node for run in model.runs if run.site.node not in native):
        assert isinstance(node, ast.Call)
        steps.add(node)


def drop_needless_steps(graph: Graph) -> None:
    """A run that only might take an element stays a run, unless a `for` loop or `next` takes that now."""
    graph.model_runs = [
        run for run in graph.model_runs if run.loop or run.readings or run.calls_next or run.is_worth_a_step
    ]


class _Steps:
    def __init__(self, builder: Builder, runs: Runs, model: Model) -> None:
        self.builder, self.facts, self.graph = builder, builder.facts, builder.graph
        self.runs, self.model = runs, model
        self.takes = Takes(builder.facts, model)

    def add(self, node: ast.Call) -> None:
        facts, calls = self.facts, self.facts.runs[node]
        run = _model_run(node, calls)
        is_seen_to_take = any(map(self.takes.of, calls))
        if self.model.needs_proof:
            cannot_get_batches = is_seen_to_take and run is None
            if cannot_get_batches or not all(map(self.takes.are_proved, calls)):
                raise unproved(facts, node)
        if run is None:
            return
        may_take_unseen = self.model.has_feeders and any(map(reads_collections, calls))
        run.takes = is_seen_to_take or may_take_unseen
        run.has_other_end = any(map(self.takes.may_end_elsewhere, calls))
        run.end_is_caught = any(map(end_may_be_caught, calls))
        run.step_at = place_of_step(facts, run)
        if self.model.needs_proof and run.takes:
            run.readings = self._readings(run, calls)
        if loop_round(facts, node):
            is_main_work = may_take_unseen and self._is_in_innermost_loop(run)
            run.is_worth_a_step = is_seen_to_take or is_main_work or self._trains_or_is_fed(run)
        elif len(run.readings) == 1:
            # A step that is made for one call would only add a line.
            run.step_at = None
        if run.takes and run.step_at and self._would_skip_effects(run):
            if self.model.needs_proof:
                raise unproved(facts, node)
            run.has_other_end = True
        if run.readings or (run.step_at and (run.takes or run.is_worth_a_step)):
            run.is_endless = self._is_endless(calls)
            self.graph.model_runs.append(run)

    def _would_skip_effects(self, run: ModelRun) -> bool:
        """A feed was computed before the take, and so even at the end of the data."""
        feed_has_effects = run.feed is not None and not self.facts.effects.isdisjoint(ast.walk(run.feed))
        return run.end_is_caught and feed_has_effects and not starts_its_statement(self.facts, run.node)

    def _is_endless(self, calls: list[Run]) -> bool:
        reads = [(call, origin) for call in calls for origin in origins_read_by(call)]
        return bool(reads) and all(self.builder.readers.is_endless(call, origin) for call, origin in reads)

    def _is_in_innermost_loop(self, run: ModelRun) -> bool:
        loop = self.facts.parent(self.facts.statement(run.node))
        return isinstance(loop, LOOPS) and not any(isinstance(node, LOOPS) for node in own_nodes(loop.body))

    def _trains_or_is_fed(self, run: ModelRun) -> bool:
        fetched = self.facts.value(run.fetches)
        are_all_tensors = all(isinstance(one, Tensor) for one in leaves(fetched))
        if not are_all_tensors or not atoms(sources_of(fetched), GraphState):
            return False
        is_fed = isinstance(run.feed, ast.Dict) and bool(run.feed.keys)
        words = {word for node in ast.walk(run.fetches) for word in word_of(node).lower().split("_")}
        return is_fed or not TRAINING_WORDS.isdisjoint(words)

    def _readings(self, run: ModelRun, calls: list[Run]) -> list[Reading]:
        """The streams whose batches the step is given. One text has to name them for all its calls."""
        found = []
        for call in calls:
            holdings = [self._holding(run, call, take) for take in self.takes.of(call)]
            found.append([self.builder.streams.reading(call.site.frame, one, run.node) for one in holdings])
            for holding in holdings:
                self.runs.note_read(call, holding)
        first, *others = found
        if any(readings != first for readings in others) or (len(first) > 1 and not run.step_at):
            raise unproved(self.facts, run.node)
        return first

    def _holding(self, run: ModelRun, call: Run, take: Source) -> Holding:
        origin, frame = origin_of(take), call.site.frame
        assert origin
        if not (isinstance(origin, DataIterator) and origin.kind is IteratorKind.FROM_HANDLE):
            return self.builder.streams.find(frame, origin, run.node)
        if isinstance(run.feed, ast.Dict):
            for key, value in zip(run.feed.keys, run.feed.values, strict=True):
                if key and placeholder_in(frame.values[key]) is origin.handle:
                    run.handle = key
                    self.graph.rewritten.update([key, value, run.feed])
                    return self.builder.streams.denoted_by(frame, value)
        raise unproved(self.facts, run.node)


def _model_run(node: ast.Call, calls: list[Run]) -> ModelRun | None:
    """None for a run that has to stay as it is."""
    first = calls[0]
    sessions = [session for call in calls for session in call.sessions if session not in NONE]
    are_sessions_known = sessions and all(isinstance(session, Session) for session in sessions)
    if not are_sessions_known or not first.fetches.node or not isinstance(node.func, ast.Attribute):
        return None
    receiver, feed = node.func.value, first.feed.node if first.feed else None
    run = ModelRun(node, first.site.frame.scope, receiver, first.fetches.node, feed)
    keywords = {keyword.arg for keyword in node.keywords}
    run.is_plain = keywords <= {"fetches", "feed_dict", "session"} and len(node.args) <= 2
    if receiver is not run.fetches:
        return run
    # It is `tensor.eval()` or `op.run()`.
    run.session, run.spelled_session = None, _spelled_session(node, calls)
    return run if run.spelled_session and run.is_plain else None


def _spelled_session(node: ast.Call, calls: list[Run]) -> str:
    """How all the calls of this run can name the session that it runs in, if they can."""
    if any(len(call.sessions) != 1 for call in calls):
        return ""
    spelling, *others = {spell_object(call.site.frame, call.sessions[0], node) for call in calls}
    return spelling if spelling and not others else ""
