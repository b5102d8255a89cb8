"""The pipeline that stands for an op which takes from a queue. A batching op gets a pack for each thread."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.values import Const, Container, Dequeue, atoms, exact_items, only, sources_of
from migrate_tfdata.flow.facts import Facts, written_items
from migrate_tfdata.flow.graph import Pack, Pipeline
from migrate_tfdata.flow.queues import USE_TF_DATA, has_keys, thread_inputs
from migrate_tfdata.symbols import curated

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder


def queue_pipeline(builder: Builder, dequeue: Dequeue) -> Pipeline:
    facts = builder.facts
    pipeline = Pipeline(queue=dequeue, has_keys=has_keys(facts, dequeue))
    for _, loop in dequeue.site.loops:
        if isinstance(loop, ast.ListComp) and loop in facts.thread_lists:
            pipeline.readers = _thread_count(facts, loop)
    if dequeue.name in curated.BATCHERS:
        for examples in thread_inputs(facts, dequeue):
            if sources_of(facts.value(examples)):
                pipeline.packs[examples] = _pack(builder, dequeue, examples)
    return pipeline


def _thread_count(facts: Facts, threads: ast.ListComp) -> str:
    counter = threads.generators[0].iter
    assert isinstance(counter, ast.Call)
    count = only(facts.value(counter.args[0]), Const)
    return str(count.value) if count else "AUTOTUNE"


def _pack(builder: Builder, batch: Dequeue, examples: ast.expr) -> Pack:
    """A `keep_input` comes first in each element."""
    facts, node = builder.facts, batch.site.node
    value = facts.value(examples)
    containers = atoms(value, Container)
    has_one_tensor = {len(exact_items((container,)) or ()) == 1 for container in containers}
    if len(has_one_tensor) != 1 or len(containers) < len(value):
        raise facts.refusal(examples, "the tensors that this batches cannot be followed", USE_TF_DATA)
    frames = [one.site.frame for one in facts.trace.dequeues if one.site.node is node]
    keep = batch.arguments["keep_input"].node if "keep_input" in batch.arguments else None
    first = [keep] if keep else []
    if items := written_items(examples):
        return builder.pack(frames, node, [*first, *items])
    if any(atoms(container.members(), Container) for container in containers):
        raise facts.refusal(examples, "this makes one tensor of each list among its tensors", USE_TF_DATA)
    return builder.pack(frames, node, [*first, examples], unwraps=has_one_tensor.pop())
