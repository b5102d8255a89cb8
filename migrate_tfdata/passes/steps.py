"""The runs of a model become calls of named steps, which the loop gives their batches.

    x, y = iterator.get_next()                  x, y = inputs(dataset.element_spec)
    ...                                         train_step = model.step(loss, updates=train_op)
    _, value = sess.run([train_op, loss])       value = train_step(next(iterator))

That needs proof of which runs take an element. Without it, the iterator becomes a feeder, and each step finds
its own batches when the program runs.
"""

import ast
from dataclasses import dataclass

from migrate_tfdata.analysis import trace
from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.tensorflow.iterators import structure_owner
from migrate_tfdata.analysis.values import (
    NONE,
    Container,
    DataIterator,
    Dequeue,
    GraphState,
    Handle,
    Initializer,
    IteratorKind,
    Plumbing,
    Pull,
    Session,
    Source,
    Tensor,
    atoms,
    certain_sources,
    is_take,
    leaves,
    sources_of,
)
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import (
    END,
    Endings,
    caught_by,
    end_handler,
    end_may_be_caught,
    may_end_out_of_sight,
    may_take,
    way_up,
)
from migrate_tfdata.flow.facts import own_nodes, word_of
from migrate_tfdata.flow.graph import Graph, ModelRun, Reading
from migrate_tfdata.flow.reading import origins_read_by
from migrate_tfdata.flow.routes import spell_object
from migrate_tfdata.flow.runs import Runs
from migrate_tfdata.flow.selection import Origin, origin_of, placeholder_in
from migrate_tfdata.flow.streams import Holding
from migrate_tfdata.passes.operands import Operands

TRAINING_WORDS = frozenset(
    ["minimize", "opt", "optim", "optimize", "optimizer", "solver", "train", "training", "update"]
)
_UNSURE = "which runs take an element cannot be proved"


def is_training_run(run: trace.Run) -> bool:
    """Whether a loop feeds a model one batch after another here, and not the same data each time."""
    feed, frame = run.feed.node if run.feed else None, run.site.frame
    loops = {loop for loop in run.site.loops if isinstance(loop[1], (ast.For, ast.While, ast.ListComp))}
    values = feed.values if isinstance(feed, ast.Dict) else [feed] if feed else []
    nodes = [node for value in values for node in ast.walk(value)]
    varies = any(
        loops.intersection(found.site.loops) for node in nodes for found in frame.reaching.get(node, ())
    )
    return varies and bool(atoms(sources_of(run.fetches.value), GraphState))


@dataclass
class Model:
    """What becomes looped in one program."""

    runs: list[trace.Run]
    origins: set[Origin]
    has_feeders: bool
    has_other_inputs: bool
    """Some pipeline stays in the graph."""
    has_late_takes: bool = False
    """Which element some take gets is settled only while the graph runs."""


def add_steps(builder: Builder, runs: Runs, model: Model) -> None:
    steps = _Steps(builder, runs, model)
    steps.add_inputs()
    native = {run.node for run in builder.graph.runs if run.use}
    for node in dict.fromkeys(run.site.node for run in model.runs if run.site.node not in native):
        assert isinstance(node, ast.Call)
        steps.add_run(node)


class _Steps:
    def __init__(self, builder: Builder, runs: Runs, model: Model) -> None:
        self.builder, self.facts, self.graph, self.runs = builder, builder.facts, builder.graph, runs
        self.model, self.looped, self.is_proved = (
            model,
            model.origins,
            bool(builder.selection.dropped_iterators),
        )
        pulls = (pull for frame in self.facts.trace.frames for _, pull in frame.made(Pull))
        self.pulls = [pull for pull in pulls if pull.iterator in self.looped]

    def add_inputs(self) -> None:
        builder, inputs = self.builder, self.graph.model_inputs
        for origin in (one for one in self.looped if not self.is_proved):
            self.graph.feeders.update(builder.made(origin).stream.datasets or [origin.site.node])
        for frame in self.facts.trace.frames:
            for call, pull in frame.made(Pull):
                if pull.iterator in self.looped:
                    found = self._structure(pull) if self.is_proved else None
                    if inputs.setdefault(call, found) != found:
                        raise self.facts.refusal(call, _UNSURE, "")
                    self.graph.rewritten.update([call] if self.is_proved else [])
        for dequeue in atoms(self.looped, Dequeue):
            holding = builder.made(dequeue)
            inputs[dequeue.site.node] = (
                builder.streams.reading(holding.frame, holding, dequeue.site.node) if self.is_proved else None
            )

    def _structure(self, pull: Pull) -> Reading | ast.expr:
        frame, call = pull.site[:2]
        assert isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
        if not pull.iterator.kind.is_structure_only:
            holding = self.builder.streams.denoted_by(frame, call.func.value)
            if not holding.stream.is_built:
                return self.builder.streams.reading(frame, holding, call)
        owner = structure_owner(pull.iterator) if pull.iterator.kind.is_structure_only else None
        operands = Operands(self.builder.selection)
        is_plain = isinstance(owner, (ast.Name, ast.Attribute)) and not self.builder.selection.is_gone_node(
            owner
        )
        if (
            owner is None
            or not is_plain
            or pull.iterator.site.frame is not frame
            or not operands.is_stable(owner, call)
        ):
            raise self.facts.refusal(call, _UNSURE, "")
        return owner

    def add_run(self, node: ast.Call) -> None:
        facts, calls = self.facts, self.facts.runs[node]
        run = self._described(node, calls)
        takes = [self._takes_of(call) for call in calls]
        if (
            self.is_proved
            and any(map(self._is_unsure, calls))
            or (self.is_proved and run is None and any(takes))
        ):
            raise facts.refusal(node, _UNSURE, "")
        if run is None:
            return
        is_hidden = self.model.has_feeders and any(map(self._reads_collections, calls))
        run.takes = any(takes) or is_hidden
        run.has_other_end = any(map(self._has_other_end, calls))
        run.step_at = self._place_of_step(run)
        if self.is_proved and run.takes:
            self._add_readings(run, calls, takes)
        is_in_loop, run.end_is_caught = self._is_in_loop(run), any(map(end_may_be_caught, calls))
        # A step that is made for one call would only add a line.
        if run.readings and len(run.readings) == 1 and not is_in_loop:
            run.step_at = None
        is_main_work = (
            any(takes) or self._updates_or_feeds(run) or (is_hidden and self._is_in_innermost_loop(run))
        )
        run.is_worth_a_step = is_in_loop and is_main_work
        if (
            run.takes
            and run.step_at
            and run.end_is_caught
            and self._feed_has_effects(run)
            and not self._is_leading(run)
        ):
            if self.is_proved:
                raise facts.refusal(node, _UNSURE, "")
            run.has_other_end = True
        if run.readings or (run.step_at and (run.takes or run.is_worth_a_step)):
            origins = [(call, origin) for call in calls for origin in origins_read_by(call)]
            run.is_endless = bool(origins) and all(self.builder.readers.is_endless(*pair) for pair in origins)
            self.graph.model_runs.append(run)

    def _feed_has_effects(self, run: ModelRun) -> bool:
        """A feed was computed before the take, and so even at the end of the data."""
        return run.feed is not None and not self.facts.effects.isdisjoint(ast.walk(run.feed))

    def _is_leading(self, run: ModelRun) -> bool:
        return self.facts.is_unconditional(run.node) and not self.facts.effects_before(run.node)

    def _has_other_end(self, run: trace.Run) -> bool:
        """A feeder's `batches` know nothing of a take inside a branch of the graph, or through a handle."""
        others = [
            one for one in sources_of(run.fetches.value) if is_take(one) and origin_of(one) not in self.looped
        ]
        is_other = any(origin_of(one) or self.model.has_other_inputs for one in others)
        is_late = self.model.has_late_takes or any(
            pull.iterator.handle or _is_called_back(pull.site) for pull in self.pulls
        )
        return is_other or (is_late and not self.is_proved)

    def _described(self, node: ast.Call, calls: list[trace.Run]) -> ModelRun | None:
        """None for a run that has to stay as it is."""
        first, func = calls[0], node.func
        sessions = [one for call in calls for one in call.sessions if one not in NONE]
        names = {keyword.arg for keyword in node.keywords}
        is_plain = names <= {"fetches", "feed_dict", "session"} and len(node.args) <= 2
        if not (
            sessions
            and all(isinstance(one, Session) for one in sessions)
            and first.fetches.node
            and isinstance(func, ast.Attribute)
        ):
            return None
        feed = first.feed.node if first.feed else None
        run = ModelRun(node, first.site.frame.scope, func.value, first.fetches.node, feed, is_plain=is_plain)
        if first.fetches.node is func.value:
            spelled = {
                spell_object(call.site.frame, call.sessions[0], node) if len(call.sessions) == 1 else None
                for call in calls
            }
            run.session, run.spelled_session = None, (spelled.pop() if len(spelled) == 1 else None) or ""
        return run if run.session or (run.spelled_session and is_plain) else None

    def _takes_of(self, run: trace.Run) -> list[Source]:
        sources = (one for one in sources_of(run.fetches.value) if origin_of(one) in self.looped)
        return sorted(sources, key=lambda source: source.site.time)

    @staticmethod
    def _reads_collections(run: trace.Run) -> bool:
        return any(one.may_read_inputs for one in atoms(sources_of(run.fetches.value), GraphState))

    def _is_unsure(self, run: trace.Run) -> bool:
        takes, certain = self._takes_of(run), certain_sources(run.fetches.value)
        keys = atoms(leaves(run.feed.value, with_keys=True), Tensor) if run.feed else []
        is_feed_known = not run.feed or all(
            isinstance(one, Container) and not one.keys or one in NONE for one in run.feed.value
        )
        is_overridden = not is_feed_known or any(any(map(is_take, key.sources)) for key in keys)
        inputs: list[Source] = [*self.pulls, *atoms(self.looped, Dequeue)]
        everything = {one for one in inputs if one.site.frame.module in run.site.frame.module.in_one_process}
        is_known = all(
            isinstance(one, (Tensor, Initializer, Plumbing, Handle)) for one in leaves(run.fetches.value)
        )
        is_open = (not is_known or self._reads_collections(run)) and not everything <= certain
        return (
            is_open or not certain.issuperset(takes) or (bool(takes) and (is_overridden or bool(run.starts)))
        )

    def _add_readings(self, run: ModelRun, calls: list[trace.Run], takes: list[list[Source]]) -> None:
        streams, found = self.builder.streams, []
        for call, sources in zip(calls, takes, strict=True):
            holdings = [self._holding(run, call, source) for source in sources]
            found.append([streams.reading(call.site.frame, holding, run.node) for holding in holdings])
            for holding in holdings:
                self.runs.note_read(call, holding)
        run.readings = found[0]
        if any(readings != found[0] for readings in found) or (len(run.readings) > 1 and not run.step_at):
            raise self.facts.refusal(run.node, _UNSURE, "")

    def _holding(self, run: ModelRun, call: trace.Run, source: Source) -> Holding:
        origin, frame = origin_of(source), call.site.frame
        assert origin
        if not (isinstance(origin, DataIterator) and origin.kind is IteratorKind.FROM_HANDLE):
            return self.builder.streams.find(frame, origin, run.node)
        entries = zip(run.feed.keys, run.feed.values, strict=True) if isinstance(run.feed, ast.Dict) else ()
        for key, value in entries:
            if key and placeholder_in(frame.values[key]) is origin.handle:
                run.handle = key
                self.graph.rewritten.update([key, value, run.feed])
                return self.builder.streams.denoted_by(frame, value)
        raise self.facts.refusal(run.node, _UNSURE, "")

    # Where the step is made.

    def _place_of_step(self, run: ModelRun) -> ast.stmt | None:
        """In front of the outermost loop that changes neither what is fetched nor what is fed."""
        facts = self.facts
        keys = run.feed.keys if isinstance(run.feed, ast.Dict) else []
        is_written_out = run.feed is None or (isinstance(run.feed, ast.Dict) and all(keys))
        code = [one for one in (run.session, run.fetches, *keys) if one]
        nodes = [node for one in code for node in ast.walk(one)]
        if not (run.is_plain and is_written_out) or any(
            isinstance(node, (ast.Call, ast.comprehension)) for node in nodes
        ):
            return None
        found = [definition.site for node in nodes for definition in facts.reaching(node)]
        place: ast.stmt | None = None
        is_certain = True
        for outer in facts.ancestors(run.node):
            is_changed = any(self._happens_in(site, outer) for site in found)
            if isinstance(outer, ast.stmt) and facts.is_elif(outer):
                is_certain = False
            elif is_changed or (place and not is_certain and not self._is_always_there(nodes, outer)):
                break
            elif (
                isinstance(outer, ast.stmt)
                and place is None
                and (is_certain or self._is_always_there(nodes, outer))
            ):
                place = outer
            elif isinstance(outer, (ast.For, ast.While)) and place:
                place = outer
            is_certain &= not isinstance(
                outer, (ast.If, ast.IfExp, ast.BoolOp, ast.For, ast.ExceptHandler)
            ) or outer is facts.statement(run.node)
        is_varying = (
            place is not None and not isinstance(place, (ast.For, ast.While)) and self._is_in_loop(run)
        )
        return None if is_varying else place

    def _happens_in(self, site: trace.Site, block: ast.AST) -> bool:
        callers = (frame.call for frame in site.frame.callers() if frame.call)
        return any(self.facts.is_inside(node, block) for node in (site.node, *callers)) and not isinstance(
            site.node, ast.arg
        )

    def _is_always_there(self, nodes: list[ast.AST], place: ast.AST) -> bool:
        """Whether the fetches exist even on the paths that never run them."""
        facts = self.facts
        for node in nodes:
            owners = atoms(facts.value(node.value), Container) if isinstance(node, ast.Subscript) else []
            is_unknown_item = isinstance(node, ast.Subscript) and (
                not owners or any(one.optional for one in owners)
            )
            if is_unknown_item or any(atom in NONE for atom in leaves(facts.value(node))):
                return False
            definitions = {found.site.node for found in facts.reaching(node) if found.variable}
            branches = (
                one for found in definitions for one in facts.ancestors(found) if isinstance(one, ast.If)
            )
            if len(definitions) == 1 and not all(
                facts.is_inside(place, one) or "__name__" in ast.unparse(one.test) for one in branches
            ):
                return False
        return True

    def _is_in_loop(self, run: ModelRun) -> bool:
        return any(isinstance(one, (ast.For, ast.While)) for one in self.facts.ancestors(run.node))

    def _is_in_innermost_loop(self, run: ModelRun) -> bool:
        loop = self.facts.parent(self.facts.statement(run.node))
        return isinstance(loop, (ast.For, ast.While)) and not any(
            isinstance(one, (ast.For, ast.While)) for one in own_nodes(loop.body)
        )

    def _updates_or_feeds(self, run: ModelRun) -> bool:
        value = self.facts.value(run.fetches)
        is_model = all(isinstance(one, Tensor) for one in leaves(value)) and bool(
            atoms(sources_of(value), GraphState)
        )
        is_fed = isinstance(run.feed, ast.Dict) and bool(run.feed.keys)
        words = {word for node in ast.walk(run.fetches) for word in word_of(node).lower().split("_")}
        return is_model and (is_fed or not TRAINING_WORDS.isdisjoint(words))


def _is_called_back(site: trace.Site) -> bool:
    return site.is_deferred or any(frame.caller and not frame.is_direct for frame in site.frame.callers())


def drop_needless_steps(graph: Graph) -> None:
    """A run that only might take an element stays a run, unless a `for` loop or `next` takes that now."""
    graph.model_runs = [
        run for run in graph.model_runs if run.loop or run.readings or run.calls_next or run.is_worth_a_step
    ]


def catch_stop_iteration(builder: Builder, endings: Endings) -> None:
    """Where every end of the data is in sight, `next` can take the elements that no `for` loop takes."""
    facts, graph = builder.facts, builder.graph
    taking: dict[ast.AST, ModelRun] = {
        run.node: run for run in graph.model_runs if run.readings or (run.takes and not run.has_other_end)
    }
    if any(run.scope.owner("next") for run in taking.values()):
        return
    handlers: dict[ast.ExceptHandler, ast.Try] = {}
    caught: set[ast.AST] = set()
    for call in (
        call
        for node, run in taking.items()
        if not run.loop and run.end_is_caught
        for call in facts.runs[node]
    ):
        for frame, node, around in way_up(call):
            blocks = (
                one
                for one in around
                if isinstance(one, ast.Try) and any(contains(part, node) for part in one.body)
            )
            block = next((one for one in blocks if end_handler(facts, one)), None)
            if may_end_out_of_sight(frame, around[: around.index(block)] if block else around):
                return
            if block and (handler := end_handler(facts, block)):
                handlers[handler] = block
                caught.update([call.site.node] if caught_by(facts, handler.type) == {END} else [])
                break
    others = {
        run.site.node
        for run in facts.trace.runs
        if may_take(run) and (run.site.node not in taking or taking[run.site.node].has_other_end)
    }
    for handler, block in handlers.items():
        calls = [node for node in own_nodes(block.body) if isinstance(node, ast.Call)]
        calls += [
            node
            for call in calls
            for callee in facts.callees(call)
            for inner in callee.below()
            for node in inner.effects
            if isinstance(node, ast.Call)
        ]
        has_other_end = any(call in others or word_of(call.func) in ("next", "__next__") for call in calls)
        uses_error = facts.readers.get(handler) or any(
            isinstance(node, ast.Raise) for node in ast.walk(handler)
        )
        if (
            has_other_end
            or uses_error
            or caught_by(facts, handler.type) not in ({END}, {"Exception"}, {"BaseException"})
        ):
            return
    graph.stop_handlers = [one for one in handlers if caught_by(facts, one.type) == {END}]
    for run in taking.values():
        run.end_is_caught, run.calls_next = False, bool(run.readings) or run.node in caught
