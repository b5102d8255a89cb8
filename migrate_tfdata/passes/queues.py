"""A queue can become a dataset only if one reader gets all its elements, and nothing uses its by-products."""

import ast

from migrate_tfdata.analysis.hazards.bad_records import survived_bad_records
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import contains, position
from migrate_tfdata.analysis.trace import Run, Site
from migrate_tfdata.analysis.values import (
    Dequeue,
    Effect,
    Queue,
    Value,
    atoms,
    certain_sources,
    join,
    leaves,
    sources_of,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts, quoted
from migrate_tfdata.flow.filled_queues import select_fed_items
from migrate_tfdata.flow.queues import producers_of, thread_inputs
from migrate_tfdata.flow.reading import queue_inputs
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.rules.queues.by_products import check_by_products
from migrate_tfdata.rules.queues.translate import queue_dataset
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.ops import PYTHON_CALLS, RANDOM

_USE_TF_DATA = "read the data with tf.data"
_Takers = dict[Queue | Dequeue, list[Site]]
"""For each queue or queue op, the ops that take its elements."""


def check_queues(selection: Selection) -> None:
    facts = selection.facts
    leaving = selection.origins | selection.fed_to_graph
    dequeues = [dequeue for dequeue in facts.trace.dequeues if dequeue in leaving]
    if not dequeues:
        return
    check_by_products(facts.trace, selection.modules)
    for frame, node, reason, remedy in survived_bad_records(facts.trace):
        if frame.module in selection.modules:
            raise facts.refusal(node, reason, remedy)
    _check_escapes(facts, {queue for dequeue in dequeues for queue in _queues_of(dequeue)})
    takers: _Takers = {}
    for dequeue in dequeues:
        _add_only_taker(facts, dequeue, takers)
        _check_inputs(facts, dequeue)
    for run in facts.trace.runs:
        if _races_with_a_runner(run, takers):
            reason = "this run races with a queue runner for the same elements"
            raise facts.refusal(run.site.node, reason, "run only what the last queue gives")


def select_queue_feeds(selection: Selection) -> None:
    for queue in producers_of(selection):
        select_fed_items(selection, queue)


def _read_by(dequeue: Dequeue) -> Value:
    """The object whose method it is, and the queue that a reader is given."""
    given = dequeue.arguments.get("queue")
    return join(dequeue.owners, given.value if given else ())


def _queues_of(dequeue: Dequeue) -> list[Queue]:
    return atoms(_read_by(dequeue), Queue)


def _check_escapes(facts: Facts, queues: set[Queue]) -> None:
    for frame in facts.trace.frames:
        for node, value in frame.escapes.items():
            if queues.intersection(leaves(value)):
                reason = f"{quoted(node)} uses a queue or a reader in a way that has no eager form"
                raise facts.refusal(node, reason, _USE_TF_DATA)


def _add_only_taker(facts: Facts, dequeue: Dequeue, takers: _Takers) -> None:
    """Two readers of one queue race for its elements, where two datasets would each yield them all."""
    node = dequeue.site.node
    if not all(isinstance(one, Queue) for one in _read_by(dequeue)):
        reason = "the queue that this reads comes from code that cannot be followed"
        raise facts.refusal(node, reason, _USE_TF_DATA)
    loops = {loop for _, loop in dequeue.site.loops if loop not in facts.thread_lists}
    sources: list[Queue | Dequeue] = [*_queues_of(dequeue), *queue_inputs(dequeue)]
    for source in sources:
        if loops - {loop for _, loop in source.site.loops}:
            reason = "a loop makes several ops that take the elements of one queue"
            raise facts.refusal(node, reason, "make the op once, before the loop, or give each its own queue")
        if not all(_exclude_each_other(dequeue.site, other) for other in takers.get(source, ())):
            reason = "several ops race for the elements of one queue"
            raise facts.refusal(node, reason, "give each its own queue")
        takers.setdefault(source, []).append(dequeue.site)


def _races_with_a_runner(run: Run, takers: _Takers) -> bool:
    """Whether the run fetches elements that also fill a later queue."""
    taken = sources_of(run.fetches.value)
    # The branches of an `if` may choose between the elements of a queue and their batches.
    choices = {source.site for source in taken - certain_sources(run.fetches.value)}
    rivals = [(dequeue.site, taker) for dequeue in atoms(taken, Dequeue) for taker in takers.get(dequeue, ())]
    return not all(map(choices.issuperset, rivals))


def _check_inputs(facts: Facts, dequeue: Dequeue) -> None:
    node = dequeue.site.node
    given = [argument.value for argument in dequeue.arguments.values()]
    given += [argument.value for queue in _queues_of(dequeue) for argument in queue.arguments.values()]
    sources = sources_of(join(*given))
    if not all(isinstance(source, (Dequeue, Effect)) for source in sources):
        reason = "its input depends on a placeholder, a variable or an iterator"
        raise facts.refusal(node, reason, _USE_TF_DATA)
    varies = any(op.name in RANDOM or op.name in PYTHON_CALLS for op in atoms(sources, Effect))
    if dequeue.name not in curated.BATCHERS and (varies or queue_inputs(dequeue)):
        reason = "its queue computes its items anew each time that it is filled"
        raise facts.refusal(node, reason, _USE_TF_DATA)


def _exclude_each_other(first: Site, second: Site) -> bool:
    """Whether two places are reached through different branches of one `if`."""
    frame = next((one for one in first.frame.callers() if one in second.frame.callers()), None)
    if frame is None:
        return False
    one, other = frame.call_towards(first), frame.call_towards(second)
    if one is None or other is None:
        return False
    for outer in frame.module.syntax.ancestors(one):
        if isinstance(outer, ast.If) and outer.orelse and contains(outer, other):
            in_else = [position(node) >= position(outer.orelse[0]) for node in (one, other)]
            return in_else[0] != in_else[1]
    return False


def check_translations(builder: Builder) -> None:
    """The rules refuse the arguments that no dataset has."""
    drafts: dict[Module, Draft] = {}

    def draft_of(made: Queue | Dequeue) -> Draft:
        module = made.site.frame.module
        if module not in drafts:
            drafts[module] = Draft(module)
            drafts[module].values = builder.facts.values
        return drafts[module]

    for pipeline in builder.graph.pipelines():
        made = pipeline.queue
        if made is None:
            continue
        examples: dict[ast.expr, str | None] = {}
        if isinstance(made, Dequeue) and made.name in curated.BATCHERS:
            # No code is written yet, so an empty text stands for each dataset of examples.
            inputs = thread_inputs(builder.facts, made)
            examples = {node: "" if node in pipeline.packs else None for node in inputs}
        queue_dataset(draft_of, made, examples, pipeline.has_keys, pipeline.readers, pipeline.fillings)
