"""A queue that the program fills by hand becomes a dataset only if all that is done to it is in sight."""

import ast

from migrate_tfdata.analysis.focus import routine_of
from migrate_tfdata.analysis.tensorflow.filled_queues import METHODS, Fill
from migrate_tfdata.analysis.values import Placeholder, Queue, atoms, built_in, leaves, only, sources_of
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts, quoted, word_of
from migrate_tfdata.flow.fillings import FILL_IT_PLAINLY, Fillings
from migrate_tfdata.flow.queues import USE_TF_DATA, producers_of
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.symbols import curated


def select_fed_items(selection: Selection, queue: Queue) -> None:
    """The placeholders through which a queue is filled leave the graph with it."""
    for _, op in Fillings(selection.facts, queue).runs:
        selection.others.update(atoms(sources_of(op.items.value if op.items else ()), Placeholder))


def add_fillings(builder: Builder) -> None:
    for queue in producers_of(builder.selection):
        if queue.name in curated.FIFO_QUEUES:
            _add_fillings_of(builder, queue)


def _add_fillings_of(builder: Builder, queue: Queue) -> None:
    facts, node = builder.facts, queue.site.node
    _check_waiting(facts, queue)
    _check_uses(facts, queue)
    fillings, pipeline = Fillings(facts, queue), builder.graph.replacements[node]
    items = fillings.in_order()
    if pipeline.fillings and pipeline.fillings != items:
        raise facts.refusal(node, "each caller fills this queue in another place", FILL_IT_PLAINLY)
    pipeline.fillings = items
    if not builder.selection.drops_all_plumbing:
        _check_followed(facts, queue)
        _remove_runs(builder, fillings)


def _check_waiting(facts: Facts, queue: Queue) -> None:
    """Without a time limit, a run that has to wait for a queue which no thread serves never returns."""
    if any("timeout_in_ms" in module.syntax.source.text for module in facts.trace.modules):
        reason = "a time limit may end the runs that wait for this queue"
        raise facts.refusal(queue.site.node, reason, "close the queue, and run it without a time limit")


def _holds_fill(facts: Facts, node: ast.AST, queue: Queue) -> bool:
    found = leaves(facts.value(node) or facts.defined_value(node))
    return any(queue in op.of for op in atoms(found, Fill))


def _check_uses(facts: Facts, queue: Queue) -> None:
    """An op such as `group` would run the queue's ops out of sight."""
    for frame in facts.trace.frames:
        for node, value in frame.escapes.items():
            if queue in leaves(value):
                reason = f"{quoted(node)} uses a queue in a way that has no eager form"
                raise facts.refusal(node, reason, USE_TF_DATA)
    calls = [node for node in facts.values if isinstance(node, ast.Call) and node not in facts.runs]
    for call in calls:
        given = (*call.args, *(keyword.value for keyword in call.keywords))
        if any(_holds_fill(facts, one, queue) for one in given) and not facts.callees(call):
            reason = f"{quoted(call)} is given an op that fills or closes a queue"
            raise facts.refusal(call, reason, "run each op of the queue by itself")


def _check_followed(facts: Facts, queue: Queue) -> None:
    """Beside a model, only a part of the program is followed."""
    holders = (word_of(node) for node in facts.definitions if _holds_fill(facts, node, queue))
    words = {*METHODS, *holders} - {"close"}
    followed = {routine_of(frames[0].module, scope.node) for scope, frames in facts.frames.items()}
    for module in queue.site.frame.module.in_one_process:
        for routine in module.summary.routines:
            if routine.mentions & words and (module, routine.line) not in followed:
                reason = f"`{routine.name}` may fill this queue too"
                raise facts.refusal(queue.site.node, reason, FILL_IT_PLAINLY)


def _remove_runs(builder: Builder, fillings: Fillings) -> None:
    """The session stays, so the runs have to go one by one."""
    facts, graph = builder.facts, builder.graph
    for run, _ in fillings.runs:
        node = run.site.node
        ops = [only(call.fetches.value, Fill) for call in facts.runs[node]]
        is_alone = all(op and builder.selection.is_plumbing_atom(op) for op in ops)
        if not is_alone or not isinstance(facts.parent(node), ast.Expr):
            reason = "this does more than fill or close a queue"
            raise facts.refusal(node, reason, "run each op of the queue in a statement of its own")
        graph.rewritten.add(node)
        graph.removal.statements.add(facts.statement(node))
    pipeline = graph.replacements[fillings.queue.site.node]
    items = [item for filling in pipeline.fillings for item in filling.items]
    for item in items:
        if any(built_in(facts.value(part)) for part in ast.walk(item)):
            raise facts.refusal(item, "these items are a tensor of the graph", "enqueue a list or an array")
