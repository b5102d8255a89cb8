"""Choose the translation of one queue op."""

import ast
from collections.abc import Callable

from migrate_tfdata.analysis.values import Dequeue, Queue, atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Part
from migrate_tfdata.rules.queues.batches import batches
from migrate_tfdata.rules.queues.calls import Call
from migrate_tfdata.rules.queues.producers import produced
from migrate_tfdata.rules.queues.readers import records
from migrate_tfdata.symbols import curated


def queue_dataset(
    draft_of: Callable[[Queue | Dequeue], Draft],
    made: Queue | Dequeue,
    examples: dict[ast.expr, str | None],
    has_keys: bool,
    readers: str | None,
) -> list[Part]:
    """For a batching op, `examples` has the dataset of each thread's tensors, or None for constants."""
    call = Call(draft_of(made), made.site, made.arguments)
    if made.name in curated.PRODUCERS:
        return produced(call, made.name)
    assert isinstance(made, Dequeue) and isinstance(made.site.node, ast.Call)
    if made.name in curated.BATCHERS:
        return batches(call, made.name, examples)
    if made.name.startswith("read"):
        reader = atoms(made.owners, Queue)[0]
        count = f"{call.draft.tf}.data.AUTOTUNE" if readers == "AUTOTUNE" else readers
        return records(
            call, Call(draft_of(reader), reader.site, reader.arguments), reader.name, has_keys, count
        )
    assert isinstance(made.site.node.func, ast.Attribute)
    queue = made.site.node.func.value
    dropping = ", drop_remainder=True" if made.name == "dequeue_many" else ""
    return [queue] if made.name == "dequeue" else [queue, ".batch(", *call.count("n"), f"{dropping})"]
