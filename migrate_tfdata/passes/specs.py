"""A variable whose tensor is only looked at stays, and holds a `TensorSpec`.

    x = iterator.get_next()         x = dataset.element_spec
    print(x.shape)                  print(x.shape)

A traced function needs the specs of its arguments in the same way, and gives those of its results.
"""

import ast

from migrate_tfdata.analysis.values import Dataset, Tensor, leaves
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.graph import Call, Copy, Feed, Op, Stream, Take, Use, Wire
from migrate_tfdata.flow.selection import placeholder_in
from migrate_tfdata.passes.operands import Operands

_ASK_THE_VALUE = "take that from the value that the run returns"


def keep_specs(builder: Builder) -> None:
    graph = builder.graph
    for use in graph.looks:
        _keep(builder, use, len(use.steps), {*use.inputs.values()})
    for use in graph.uses():
        for index, step in enumerate(use.steps):
            if isinstance(step, Call) and step.function.use.is_traced:
                _keep(builder, use, index, set(step.arguments))
    for use in (use for use in graph.uses() if use.is_traced):
        for take in use.takes:
            _check_take(builder, take)
    for function in (function for function in graph.functions if function.use.is_traced):
        nodes = [
            *function.arguments.values(),
            *(
                op.node if isinstance(node, ast.Constant) else node
                for op in function.use.steps
                if isinstance(op, Op)
                for node, wire in op.targets.items()
                if wire in function.use.results
            ),
        ]
        values = (builder.facts.value(node) or builder.facts.defined_value(node) for node in nodes)
        if not all(isinstance(atom, (Tensor, Dataset)) for value in values for atom in leaves(value)):
            reason = "these ops read a value that changes later, and share plain values with other ops"
            raise builder.facts.refusal(
                function.node, reason, "keep that value in a variable that does not change"
            )


def _keep(builder: Builder, use: Use, end: int, wanted: set[Wire]) -> None:
    """Keep the specs of the steps, before index `end`, that the wanted wires come from."""
    for step in reversed([one.take if isinstance(one, Copy) else one for one in use.steps[:end]]):
        if wanted.isdisjoint(step.outputs):
            continue
        wanted = (wanted - set(step.outputs)) | set(step.inputs.values())
        builder.graph.specs[step] = None
        if isinstance(step, Take):
            _check_take(builder, step)
        elif isinstance(step, Feed):
            _check_feed(builder, step)
        elif isinstance(step, Call):
            crossing = step.function.sent_by
            if isinstance(builder.facts.parent(step.node), ast.Dict):
                reason = "this asks about a tensor that is computed inside a dict"
                raise builder.facts.refusal(use.node, reason, "compute it in a statement of its own")
            for body in crossing.senders.values() if crossing else [step.function.use]:
                body.is_traced = True
        elif isinstance(step, Op) and isinstance(builder.facts.parent(step.node), ast.Dict):
            builder.graph.removal.parts.discard(step.node)
        builder.graph.removal.parts -= {alias for alias, wire in use.imports.items() if wire in step.outputs}


def _check_feed(builder: Builder, feed: Feed) -> None:
    for node in builder.facts.definitions if feed.placeholder else ():
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr="set_shape")) if (
                placeholder_in(builder.facts.value(owner)) is feed.placeholder
            ):
                raise builder.facts.refusal(
                    node, "this changes the shape of a placeholder", "give it that shape where it is made"
                )


def _check_take(builder: Builder, take: Take) -> None:
    stream = take.reading.stream if take.reading else None
    if stream and stream.is_built:
        _trace_builders(stream)
    elif stream and stream.structure and stream.structure.builder and stream.home.scope is take.scope:
        stream.structure.builder.use.is_traced = True
    elif not stream or not (stream.has_dataset or stream.is_running or _has_structure(builder, stream, take)):
        reason = "the shapes of this element are needed before there is a dataset to ask"
        raise builder.facts.refusal(take.node, reason, _ASK_THE_VALUE)
    assert take.reading and stream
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
