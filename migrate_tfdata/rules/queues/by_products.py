"""What a queue puts into its graph besides data. A program that uses any of it keeps its queues."""

import ast
import re
from collections.abc import Collection

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.trace import Run, Trace
from migrate_tfdata.analysis.values import (
    NONE,
    Dequeue,
    Plumbing,
    Queue,
    Session,
    Tensor,
    Value,
    atoms,
    leaves,
)
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.symbols import curated

_SUMMARIES = ("audio", "histogram", "image", "scalar", "text")
_TENSOR_NAME = re.compile(
    r"([\w.-]+/)*(input_producer|(shuffle_)?batch(_join)?|ReaderRead[A-Za-z]*2)(_\d+)?(/[\w/]+)?:\d+"
)


def check_by_products(trace: Trace, modules: Collection[Module]) -> None:
    made = (one for frame in trace.frames for one in frame.allocations.values())
    ops = [one for one in made if isinstance(one, (Dequeue, Queue))]
    if trace.dequeues:
        _check_summaries(modules)
    for module in modules if ops else ():
        _check_runners(module)
        _check_names(module)
    if any(op.arguments["num_epochs"].value != NONE for op in ops if "num_epochs" in op.arguments):
        _check_epochs(trace)


def _check_summaries(modules: Collection[Module]) -> None:
    """Each queue added a summary of its size. With no summary at all, `merge_all` gives None."""
    loaded = reachable(modules, lambda module: module.imported)
    names = {api.name.rpartition(".")[2] for module in loaded for api, _ in module.tensorflow_uses}
    for module in modules if names.isdisjoint(_SUMMARIES) else ():
        for node in (node for node in module.syntax.scopes.attributes if node.attr == "merge_all"):
            raise RefusalError(module, node, "the only summaries that this merges are those of the queues")


def _check_runners(module: Module) -> None:
    """A loop that starts each runner does no harm once there are none."""
    for node in (node for node in module.syntax.scopes.attributes if node.attr == "QUEUE_RUNNERS"):
        statement = module.syntax.statement_of(node)
        is_loop = isinstance(statement, ast.For) and statement.iter is module.syntax.parents[node]
        if not (is_loop and "create_threads" in ast.unparse(statement)):
            raise RefusalError(module, node, "this works with the queues' runners themselves")


def _check_names(module: Module) -> None:
    for node in module.syntax.parents:
        if isinstance(node, ast.Constant) and _TENSOR_NAME.fullmatch(str(node.value)):
            raise RefusalError(module, node, "this names a tensor of a queue")


def _check_epochs(trace: Trace) -> None:
    """A producer counts them in a local variable. Setting that back while it runs adds epochs."""
    for run in trace.runs:
        if _initializes_locals(trace, run.fetches.value) and _has_runners(trace, run):
            reason = "this resets a queue's count of epochs while its runner is counting"
            raise RefusalError(run.site.frame.module, run.site.node, reason)


def _initializes_locals(trace: Trace, fetches: Value) -> bool:
    return any(
        op in trace.local_initializers or _initializes_locals(trace, op.of)
        for op in atoms(leaves(fetches), Plumbing)
    )


def _has_runners(trace: Trace, run: Run) -> bool:
    # A supervisor's session is known only as something that the graph gave.
    return bool(atoms(run.sessions, Tensor)) or any(
        session.kind in curated.MONITORED_SESSIONS
        or run.site.repeats_within(session.site)
        or any(session.site.time < start.time < run.site.time for start in trace.runner_starts)
        for session in atoms(run.sessions, Session)
    )
