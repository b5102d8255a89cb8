"""What the ops that take from a queue give. Each of them makes a stream, and takes from that."""

import ast

from migrate_tfdata.analysis.trace import Run
from migrate_tfdata.analysis.values import (
    Const,
    Container,
    Dequeue,
    Queue,
    Value,
    atoms,
    join,
    only,
)
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.reading import queue_chain
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.symbols import curated

USE_TF_DATA = "read the data with tf.data"


def _has_unread_key(facts: Facts, call: ast.AST) -> bool:
    """For `key, value = reader.read(queue)`, where nothing reads `key`."""
    match facts.parent(call):
        case ast.Assign(targets=[ast.Tuple(elts=[ast.Name() | ast.Attribute() as key, _])]):
            return not facts.readers.get(key)
    return False


def _is_read(dequeue: Dequeue) -> bool:
    return dequeue.name.startswith("read")


def has_keys(facts: Facts, dequeue: Dequeue) -> bool:
    """Whether it is a read whose keys the program uses."""
    call = dequeue.site.node
    return _is_read(dequeue) and taking_node(facts, dequeue) is call and not _has_unread_key(facts, call)


def taking_node(facts: Facts, dequeue: Dequeue) -> ast.AST:
    """In `reader.read(queue)[1]`, the whole expression takes a record."""
    match parent := facts.parent(dequeue.site.node):
        case ast.Subscript(slice=ast.Constant(value=1)) if _is_read(dequeue):
            return parent
    return dequeue.site.node


def without_key(facts: Facts, unit: ast.AST) -> tuple[ast.AST, ast.expr | None]:
    """`key, value = reader.read(queue)` as a value and its target, where the dataset yields no keys."""
    match unit:
        case ast.Assign(targets=[ast.Tuple(elts=[_, target])], value=call) if _has_unread_key(facts, call):
            if any(_is_read(one) for one in facts.trace.dequeues if one.site.node is call):
                return call, target
    return unit, None


def element_of(facts: Facts, dequeue: Dequeue) -> Value:
    if _is_read(dequeue) and not has_keys(facts, dequeue):
        return join(*(pair.items[Const(1)] for pair in atoms(dequeue.result, Container)))
    return dequeue.result


def is_batched(dequeue: Dequeue) -> bool:
    names = (made.name for made in queue_chain(dequeue))
    return any(name in curated.BATCHERS or name.endswith(("_many", "_up_to")) for name in names)


def is_wanted_as_list(facts: Facts, dequeue: Dequeue) -> bool:
    """These ops return a list, where a dataset yields a tuple. That shows unless it is only unpacked."""
    result = only(dequeue.result, Container)
    if result is None or result.kind == "dict" or _is_read(dequeue):
        return False
    users = (facts.parent(node) for node, value in facts.values.items() if result in value)
    if result.changed_at or any(isinstance(user, ast.BinOp) for user in users):
        return True
    return any(_shows(facts, run, result) for run in facts.trace.runs)


def _shows(facts: Facts, run: Run, result: Container) -> bool:
    """Whether a run hands the program a list as it is."""
    fetched = run.fetches.value
    if result not in fetched:
        return any(result in container.members() for container in atoms(fetched, Container))
    holder = facts.parent(run.site.node)
    return not (isinstance(holder, ast.Assign) and isinstance(holder.targets[0], (ast.Tuple, ast.List)))


def is_stacked(facts: Facts, container: Container) -> bool:
    """Whether some batching op has this list or tuple among its tensors, and so makes one tensor of it."""
    for batch in facts.trace.dequeues:
        given = batch.arguments["tensors"].value if "tensors" in batch.arguments else ()
        if "tensors_list" in batch.arguments:
            given = join(*(one.members() for one in atoms(batch.arguments["tensors_list"].value, Container)))
        if any(container in tensors.members() for tensors in atoms(given, Container)):
            return True
    return False


def thread_inputs(facts: Facts, batch: Dequeue) -> list[ast.expr]:
    """One expression for each thread whose tensors differ from the others'."""
    given = batch.arguments.get("tensors_list" if batch.name.endswith("_join") else "tensors")
    if given is None or given.node is None:
        reason = "the tensors that this batches cannot be told apart"
        raise facts.refusal(batch.site.node, reason, USE_TF_DATA)
    if not batch.name.endswith("_join"):
        return [given.node]
    if isinstance(given.node, ast.List):
        return list(given.node.elts)
    for listed, call in facts.thread_lists.items():
        if call is batch.site.node and isinstance(listed, ast.ListComp):
            return [listed.elt]
    raise facts.refusal(batch.site.node, "its threads' tensors are collected at run time", USE_TF_DATA)


def producers_of(selection: Selection) -> list[Queue]:
    """The queues that make their own items, or that the program fills."""
    origins = (*selection.origins, *selection.fed_to_graph)
    made = [one for origin in origins if isinstance(origin, Dequeue) for one in queue_chain(origin)]
    if selection.drops_all_plumbing:
        made += [queue for frame in selection.facts.trace.frames for _, queue in frame.made(Queue)]
    found = (one for one in atoms(dict.fromkeys(made), Queue) if one.name not in curated.READERS)
    return sorted(found, key=lambda one: one.site.time)
