"""Which input groups, initializers and placeholders a run depends on."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims import internals
from compat_shims.data.tracing import dense_leaves
from compat_shims.steps.feeders import DEMANDS, STARTS, Demand, Start
from compat_shims.steps.groups import GROUPS, InputGroup

_PLACEHOLDERS = ("Placeholder", "PlaceholderV2")


class Needs(NamedTuple):
    groups: list[InputGroup]
    """In the order in which they were made."""
    starts: list[Start]
    awaited: list[Start]
    """The starts that an input group has a control dependency on."""
    demands: list[Demand]
    unfed: list[str]
    """The names of placeholders that are in no group, and that nothing feeds."""


def find_needs(graph: tf.Graph, fetches: Iterable[Any], fed: set[str]) -> Needs:
    reached = _reached(graph, fetches, fed)
    groups = [
        group
        for group in graph.get_collection(GROUPS)
        if any(placeholder.op in reached for placeholder in group.placeholders)
    ]
    demands = [demand for demand in graph.get_collection(DEMANDS) if demand.key.op in reached]
    covered = {placeholder.op for group in groups for placeholder in group.placeholders}
    covered.update(demand.key.op for demand in demands)
    # A placeholder that was made in a branch needs a value only if the branch is taken.
    unfed = [
        op.name for op in reached - covered if op.type in _PLACEHOLDERS and not internals.is_conditional(op)
    ]
    starts = [start for start in graph.get_collection(STARTS) if start.op in reached]
    before_inputs = _reached(graph, dense_leaves([group.tensors for group in groups]), fed)
    awaited = [start for start in starts if start.op in before_inputs]
    return Needs(groups, starts, awaited, demands, sorted(unfed))


def _reached(graph: tf.Graph, fetches: Iterable[Any], fed: set[str]) -> set[tf.Operation]:
    """Walk back from tensors and ops as a session prunes its graph: as far as the fed tensors."""
    starts_by_op = {start.op: start for start in graph.get_collection(STARTS)}
    reached: set[tf.Operation] = set()
    pending = list(fetches)
    while pending:
        op = pending.pop()
        if not isinstance(op, tf.Operation):
            if op.name in fed:
                continue
            op = op.op
        if op in reached or (op.type.startswith("Placeholder") and op.outputs[0].name in fed):
            continue
        reached.add(op)
        pending += [*op.inputs, *op.control_inputs]
        if op in starts_by_op:
            pending += starts_by_op[op].pipeline.tensors
    return reached
