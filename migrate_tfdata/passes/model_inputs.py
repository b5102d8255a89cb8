"""The takes of a looped flow become the inputs of its model.

    x, y = iterator.get_next()          x, y = inputs(dataset.element_spec)

Where the steps find their own batches, the iterator becomes a feeder instead, and the takes go through that.
"""

import ast

from migrate_tfdata.analysis.tensorflow.iterators import structure_owner
from migrate_tfdata.analysis.values import Dequeue, Pull, atoms
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.graph import Reading
from migrate_tfdata.passes.operands import Operands
from migrate_tfdata.passes.takes import Model, unproved


def add_model_inputs(builder: Builder, model: Model) -> None:
    made = (pair for frame in builder.facts.trace.frames for pair in frame.made(Pull))
    pulls = [(call, pull) for call, pull in made if pull.iterator in model.origins]
    dequeues = atoms(model.origins, Dequeue)
    graph = builder.graph
    if model.has_feeders:
        for origin in model.origins:
            graph.feeders.update(builder.made(origin).stream.datasets or [origin.site.node])
        takes = [*(call for call, _ in pulls), *(dequeue.site.node for dequeue in dequeues)]
        graph.model_inputs.update(dict.fromkeys(takes))
        return
    for call, pull in pulls:
        structure = _structure_of(builder, pull)
        if graph.model_inputs.setdefault(call, structure) != structure:
            raise unproved(builder.facts, call)
        graph.rewritten.add(call)
    for dequeue in dequeues:
        holding, node = builder.made(dequeue), dequeue.site.node
        graph.model_inputs[node] = builder.streams.reading(holding.frame, holding, node)


def _structure_of(builder: Builder, pull: Pull) -> Reading | ast.expr:
    """The dataset that gives the types and shapes of an input. It has to exist where the take stands."""
    frame, call = pull.site[:2]
    assert isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
    if not pull.iterator.kind.is_structure_only:
        holding = builder.streams.denoted_by(frame, call.func.value)
        if holding.stream.is_built:
            raise unproved(builder.facts, call)
        return builder.streams.reading(frame, holding, call)
    owner = structure_owner(pull.iterator)
    if owner is None or not builder.facts.is_variable(owner) or pull.iterator.site.frame is not frame:
        raise unproved(builder.facts, call)
    if builder.selection.is_gone_node(owner) or not Operands(builder.selection).is_stable(owner, call):
        raise unproved(builder.facts, call)
    return owner
