"""A queue's ops as nodes of the graph. Each op that takes from a queue makes a stream, and reads that."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.interpreter.containers import exact_items
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    Const,
    Container,
    Dequeue,
    Queue,
    Value,
    atoms,
    join,
    only,
    sources_of,
)
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.filled_queues import add_fillings
from migrate_tfdata.flow.graph import Pack, Pipeline
from migrate_tfdata.flow.reading import queue_chain
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.symbols import curated

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder

_USE_TF_DATA = "read the data with tf.data"


def _key_target(facts: Facts, call: ast.AST) -> ast.expr | None:
    """The `key` of `key, value = reader.read(queue)`, if nothing reads it."""
    match facts.parent(call):
        case ast.Assign(targets=[ast.Tuple(elts=[ast.Name() | ast.Attribute() as key, _])]) if (
            not facts.readers.get(key)
        ):
            return key
    return None


def has_keys(facts: Facts, dequeue: Dequeue) -> bool:
    """Whether it is a read whose keys the program uses."""
    node = dequeue.site.node
    return (
        dequeue.name.startswith("read")
        and taking_node(facts, dequeue) is node
        and not _key_target(facts, node)
    )


def taking_node(facts: Facts, dequeue: Dequeue) -> ast.AST:
    """In `reader.read(queue)[1]`, the whole expression takes a record."""
    match parent := facts.parent(dequeue.site.node):
        case ast.Subscript(slice=ast.Constant(value=1)) if dequeue.name.startswith("read"):
            return parent
    return dequeue.site.node


def without_key(facts: Facts, unit: ast.AST) -> tuple[ast.AST, ast.expr | None]:
    """`key, value = reader.read(queue)` as a value and its target, where the dataset yields no keys."""
    match unit:
        case ast.Assign(targets=[ast.Tuple(elts=[_, target])], value=call) if _key_target(facts, call):
            reads = (one for one in facts.trace.dequeues if one.site.node is call)
            if any(one.name.startswith("read") for one in reads):
                return call, target
    return unit, None


def element_of(facts: Facts, dequeue: Dequeue) -> Value:
    if dequeue.name.startswith("read") and not has_keys(facts, dequeue):
        return join(*(pair.items[Const(1)] for pair in atoms(dequeue.result, Container)))
    return dequeue.result


def is_batched(dequeue: Dequeue) -> bool:
    return any(
        one.name in curated.BATCHERS or one.name.endswith(("_many", "_up_to")) for one in queue_chain(dequeue)
    )


def is_wanted_as_list(facts: Facts, dequeue: Dequeue) -> bool:
    """These ops return a list, where a dataset yields a tuple. That shows unless it is only unpacked."""
    result = only(dequeue.result, Container)
    if result is None or result.kind == "dict" or dequeue.name.startswith("read"):
        return False
    users = (facts.parent(node) for node, value in facts.values.items() if result in value)
    is_added_to = result.changed_at or any(isinstance(user, ast.BinOp) for user in users)
    runs = (run for run in facts.trace.runs if result in (*run.fetches.value, *_members(run.fetches.value)))
    return bool(is_added_to) or any(
        result not in run.fetches.value or not _is_unpacked(facts, run.site.node) for run in runs
    )


def _members(value: Value) -> Value:
    return join(*(container.members() for container in atoms(value, Container)))


def _is_unpacked(facts: Facts, call: ast.AST) -> bool:
    holder = facts.parent(call)
    return isinstance(holder, ast.Assign) and isinstance(holder.targets[0], (ast.Tuple, ast.List))


def pipeline(builder: Builder, dequeue: Dequeue) -> Pipeline:
    facts, node = builder.facts, dequeue.site.node
    found = Pipeline(queue=dequeue, has_keys=has_keys(facts, dequeue))
    for _, loop in dequeue.site.loops:
        if isinstance(loop, ast.ListComp) and loop in facts.thread_lists:
            counter = loop.generators[0].iter
            assert isinstance(counter, ast.Call)
            count = only(facts.value(counter.args[0]), Const)
            found.readers = str(count.value) if count else "AUTOTUNE"
    if dequeue.name in curated.BATCHERS:
        frames = [one.site.frame for one in facts.trace.dequeues if one.site.node is node]
        for examples in thread_inputs(facts, dequeue):
            if sources_of(facts.value(examples)):
                found.packs[examples] = _examples(builder, frames, dequeue, examples)
    return found


def thread_inputs(facts: Facts, batch: Dequeue) -> list[ast.expr]:
    """One expression for each thread whose tensors differ from the others'."""
    given = batch.arguments.get("tensors_list" if batch.name.endswith("_join") else "tensors")
    if given is None or given.node is None:
        raise facts.refusal(
            batch.site.node, "the tensors that this batches cannot be told apart", _USE_TF_DATA
        )
    if not batch.name.endswith("_join"):
        return [given.node]
    if isinstance(given.node, ast.List):
        return list(given.node.elts)
    for listed, call in facts.thread_lists.items():
        if call is batch.site.node and isinstance(listed, ast.ListComp):
            return [listed.elt]
    raise facts.refusal(batch.site.node, "its threads' tensors are collected at run time", _USE_TF_DATA)


def _examples(builder: Builder, frames: list[Frame], batch: Dequeue, node: ast.expr) -> Pack:
    facts, value = builder.facts, builder.facts.value(node)
    lengths = {len(exact_items((atom,)) or ()) == 1 for atom in value if isinstance(atom, Container)}
    if len(lengths) != 1 or len(atoms(value, Container)) < len(value):
        raise facts.refusal(node, "the tensors that this batches cannot be followed", _USE_TF_DATA)
    keep = batch.arguments["keep_input"].node if "keep_input" in batch.arguments else None
    first = [keep] if keep else []
    if isinstance(node, (ast.List, ast.Tuple)) and not any(isinstance(one, ast.Starred) for one in node.elts):
        return builder.pack(frames, batch.site.node, [*first, *node.elts])
    if any(atoms(container.members(), Container) for container in atoms(value, Container)):
        raise facts.refusal(node, "this makes one tensor of each list among its tensors", _USE_TF_DATA)
    return builder.pack(frames, batch.site.node, [*first, node], unwraps=lengths.pop())


def producers_of(selection: Selection) -> list[Queue]:
    """The queues that make their own items, or that the program fills."""
    origins = (*selection.origins, *selection.fed_to_graph)
    made = [one for origin in origins if isinstance(origin, Dequeue) for one in queue_chain(origin)]
    if selection.drops_all_plumbing:
        made += [queue for frame in selection.facts.trace.frames for _, queue in frame.made(Queue)]
    found = (one for one in atoms(dict.fromkeys(made), Queue) if one.name not in curated.READERS)
    return sorted(found, key=lambda one: one.site.time)


def add_producers(builder: Builder) -> None:
    """A producer becomes a dataset where it stands, and travels as its queue did."""
    for queue in producers_of(builder.selection):
        builder.graph.replacements.setdefault(queue.site.node, Pipeline(queue=queue))
        if queue.name in curated.FIFO_QUEUES:
            add_fillings(builder, queue)
