"""Choose the translation of one queue op."""

import ast
from collections.abc import Callable, Sequence

from migrate_tfdata.analysis.values import Dequeue, Queue, atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Part
from migrate_tfdata.rules.queues.batches import batches
from migrate_tfdata.rules.queues.calls import Call
from migrate_tfdata.rules.queues.filled import Filling, filled
from migrate_tfdata.rules.queues.producers import produced
from migrate_tfdata.rules.queues.readers import records
from migrate_tfdata.symbols import curated


def queue_dataset(
    draft_of: Callable[[Queue | Dequeue], Draft],
    made: Queue | Dequeue,
    examples: dict[ast.expr, str | None],
    has_keys: bool,
    readers: str | None,
    fillings: Sequence[Filling],
) -> list[Part]:
    """For a batching op, `examples` has the dataset of each thread's tensors, or None for constants."""
    call = Call(draft_of(made), made.site, made.arguments)
    if made.name in curated.PRODUCERS:
        return produced(call, made.name)
    if isinstance(made, Queue):
        return filled(call, made, fillings)
    if made.name in curated.BATCHERS:
        return batches(call, made.name, examples)
    if made.name.startswith("read"):
        reader = atoms(made.owners, Queue)[0]
        reader_call = Call(draft_of(reader), reader.site, reader.arguments)
        count = f"{call.draft.tf}.data.AUTOTUNE" if readers == "AUTOTUNE" else readers
        return records(call, reader_call, reader.name, has_keys, count)
    return _dequeued(call, made.name)


def _dequeued(call: Call, method: str) -> list[Part]:
    """The queue's variable now holds its dataset."""
    assert isinstance(call.site.node, ast.Call)
    assert isinstance(call.site.node.func, ast.Attribute)
    queue = call.site.node.func.value
    if method == "dequeue":
        return [queue]
    return [queue, ".batch(", *call.count("n"), ", drop_remainder=True)" if method == "dequeue_many" else ")"]
