"""A queue can become a dataset only if one reader gets all its elements, and nothing uses its by-products."""

import ast

from migrate_tfdata.analysis.hazards.bad_records import survived_bad_records
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import contains, position
from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import (
    Dequeue,
    Effect,
    Queue,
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


def check_queues(selection: Selection) -> None:
    facts = selection.facts
    dequeues = [
        one for one in facts.trace.dequeues if one in selection.origins or one in selection.fed_to_graph
    ]
    queues = {queue for one in dequeues for queue in _queues_of(one)}
    if not dequeues:
        return
    check_by_products(facts.trace, selection.modules)
    for frame, node, reason, remedy in survived_bad_records(facts.trace):
        if frame.module in selection.modules:
            raise facts.refusal(node, reason, remedy)
    for frame in facts.trace.frames:
        for node, value in frame.escapes.items():
            if queues.intersection(leaves(value)):
                reason = f"{quoted(node)} uses a queue or a reader in a way that has no eager form"
                raise facts.refusal(node, reason, _USE_TF_DATA)
    used: dict[Queue | Dequeue, list[Site]] = {}
    for dequeue in dequeues:
        _check_single_use(facts, dequeue, used)
        _check_inputs(facts, dequeue)
    for run in facts.trace.runs:
        taken, certain = sources_of(run.fetches.value), certain_sources(run.fetches.value)
        # The branches of an `if` may choose between the elements of a queue and their batches.
        choices = {one.site for one in taken - certain}
        if any(
            one.site not in choices or site not in choices
            for one in atoms(taken, Dequeue)
            for site in used.get(one, ())
        ):
            reason = "this run races with a queue runner for the same elements"
            raise facts.refusal(run.site.node, reason, "run only what the last queue gives")


def select_queue_feeds(selection: Selection) -> None:
    for queue in producers_of(selection):
        select_fed_items(selection, queue)


def _queues_of(dequeue: Dequeue) -> list[Queue]:
    return atoms(
        join(dequeue.owners, dequeue.arguments["queue"].value if "queue" in dequeue.arguments else ()), Queue
    )


def _check_single_use(facts: Facts, dequeue: Dequeue, used: dict[Queue | Dequeue, list[Site]]) -> None:
    """Two readers of one queue race for its elements, where two datasets would each yield them all."""
    node, given = dequeue.site.node, dequeue.arguments["queue"].value if "queue" in dequeue.arguments else ()
    if len(_queues_of(dequeue)) < len(join(dequeue.owners, given)):
        raise facts.refusal(
            node, "the queue that this reads comes from code that cannot be followed", _USE_TF_DATA
        )
    loops = {loop for _, loop in dequeue.site.loops if loop not in facts.thread_lists}
    sources: list[Queue | Dequeue] = [*_queues_of(dequeue), *queue_inputs(dequeue)]
    for made in sources:
        is_shared = any(not _exclude_each_other(dequeue.site, other) for other in used.get(made, ()))
        if loops - {loop for _, loop in made.site.loops}:
            reason = "a loop makes several ops that take the elements of one queue"
            raise facts.refusal(node, reason, "make the op once, before the loop, or give each its own queue")
        if is_shared:
            raise facts.refusal(
                node, "several ops race for the elements of one queue", "give each its own queue"
            )
        used.setdefault(made, []).append(dequeue.site)


def _check_inputs(facts: Facts, dequeue: Dequeue) -> None:
    given = [
        *dequeue.arguments.values(),
        *(one for queue in _queues_of(dequeue) for one in queue.arguments.values()),
    ]
    sources, node = sources_of(join(*(argument.value for argument in given))), dequeue.site.node
    if not all(isinstance(source, (Dequeue, Effect)) for source in sources):
        raise facts.refusal(
            node, "its input depends on a placeholder, a variable or an iterator", _USE_TF_DATA
        )
    varies = any(op.name in RANDOM or op.name in PYTHON_CALLS for op in atoms(sources, Effect))
    if dequeue.name not in curated.BATCHERS and (varies or queue_inputs(dequeue)):
        raise facts.refusal(
            node, "its queue computes its items anew each time that it is filled", _USE_TF_DATA
        )


def _exclude_each_other(first: Site, second: Site) -> bool:
    """Whether two places are reached through different branches of one `if`."""
    frame = next((one for one in first.frame.callers() if one in second.frame.callers()), None)
    one, other = (frame.call_towards(site) if frame else None for site in (first, second))
    if not (frame and one and other):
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
        if made := pipeline.queue:
            inputs = (
                thread_inputs(builder.facts, made)
                if isinstance(made, Dequeue) and made.name in curated.BATCHERS
                else []
            )
            examples = {node: "" if node in pipeline.packs else None for node in inputs}
            queue_dataset(draft_of, made, examples, pipeline.has_keys, pipeline.readers, pipeline.fillings)
