"""A variable whose tensor is only looked at stays, and holds a `TensorSpec`.

    x = iterator.get_next()         x = dataset.element_spec
    print(x.shape)                  print(x.shape)

A traced function needs the specs of its arguments in the same way, and gives those of its results.
"""

import ast

from migrate_tfdata.analysis.values import Dataset, Tensor, leaves
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.graph import Call, Copy, Feed, Function, Op, Stream, Take, Use, Wire
from migrate_tfdata.flow.selection import placeholder_in
from migrate_tfdata.passes.operands import Operands

_NO_DATASET = "the shapes of this element are needed before there is a dataset to ask"
_ASK_THE_VALUE = "take that from the value that the run returns"


def keep_specs(builder: Builder) -> None:
    graph = builder.graph
    for use in graph.looks:
        _keep(builder, use, len(use.steps), {*use.inputs.values()})
    for use in graph.uses():
        for index, step in enumerate(use.steps):
            if isinstance(step, Call) and step.function.use.is_traced:
                _keep(builder, use, index, set(step.arguments))
    for use in graph.uses():
        if use.is_traced:
            for take in use.takes:
                _keep_stream(builder, take)
    for function in graph.functions:
        if function.use.is_traced:
            _check_signature(builder, function)


def _check_signature(builder: Builder, function: Function) -> None:
    """Tracing would turn the plain values among its arguments and its results into tensors."""
    facts, body = builder.facts, function.use
    nodes = list(function.arguments.values())
    for op in body.steps:
        assert isinstance(op, Op)
        results = [node for node, wire in op.targets.items() if wire in body.results]
        # The target of an entry of a dict is its key.
        nodes += [op.node if isinstance(node, ast.Constant) else node for node in results]
    values = [facts.value(node) or facts.defined_value(node) for node in nodes]
    if not all(isinstance(atom, (Tensor, Dataset)) for value in values for atom in leaves(value)):
        reason = "these ops read a value that changes later, and share plain values with other ops"
        raise facts.refusal(function.node, reason, "keep that value in a variable that does not change")


def _keep(builder: Builder, use: Use, end: int, wanted: set[Wire]) -> None:
    """Keep the specs of the steps, before index `end`, that the wanted wires come from."""
    for step in reversed([one.take if isinstance(one, Copy) else one for one in use.steps[:end]]):
        if wanted.isdisjoint(step.outputs):
            continue
        wanted = (wanted - set(step.outputs)) | set(step.inputs.values())
        builder.graph.specs[step] = None
        if isinstance(step, Take):
            _keep_stream(builder, step)
        elif isinstance(step, Feed):
            _check_feed(builder, step)
        elif isinstance(step, Call):
            _trace_function(builder, use, step)
        elif isinstance(step, Op) and isinstance(builder.facts.parent(step.node), ast.Dict):
            builder.graph.removal.parts.discard(step.node)
        builder.graph.removal.parts -= {alias for alias, wire in use.imports.items() if wire in step.outputs}


def _trace_function(builder: Builder, use: Use, call: Call) -> None:
    if isinstance(builder.facts.parent(call.node), ast.Dict):
        reason = "this asks about a tensor that is computed inside a dict"
        raise builder.facts.refusal(use.node, reason, "compute it in a statement of its own")
    crossing = call.function.sent_by
    bodies = list(crossing.senders.values()) if crossing else [call.function.use]
    for body in bodies:
        body.is_traced = True


def _check_feed(builder: Builder, feed: Feed) -> None:
    if feed.placeholder is None:
        return
    facts = builder.facts
    for node in facts.definitions:
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr="set_shape")):
                if placeholder_in(facts.value(owner)) is feed.placeholder:
                    reason = "this changes the shape of a placeholder"
                    raise facts.refusal(node, reason, "give it that shape where it is made")


def _keep_stream(builder: Builder, take: Take) -> None:
    """The spec of a take comes from its stream, which therefore has to be there."""
    if take.reading is None:
        raise builder.facts.refusal(take.node, _NO_DATASET, _ASK_THE_VALUE)
    stream = take.reading.stream
    if stream.is_built:
        _trace_builders(stream)
    elif stream.structure and stream.structure.builder and stream.home.scope is take.scope:
        stream.structure.builder.use.is_traced = True
    elif not (stream.has_dataset or stream.is_running or _has_structure(builder, stream, take)):
        raise builder.facts.refusal(take.node, _NO_DATASET, _ASK_THE_VALUE)
    stream.is_stored |= take.reading.route.is_stored
    stream.is_read_elsewhere |= take.scope is not stream.home.scope


def _has_structure(builder: Builder, stream: Stream, take: Take) -> bool:
    owner = stream.structure.dataset if stream.structure else None
    if owner is None or builder.selection.is_gone_node(owner) or stream.home.scope is not take.scope:
        return False
    return Operands(builder.selection).is_stable(owner, take.node)


def _trace_builders(stream: Stream) -> None:
    for pipeline in stream.datasets.values():
        assert pipeline.builder
        pipeline.builder.use.is_traced = True
    for earlier in stream.before:
        _trace_builders(earlier)
