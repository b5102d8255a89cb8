"""Give a light `map` room to work ahead, where TF2 would run it slower than TensorFlow 1.15 did.

    records.map(parse).shuffle(1000).batch(128)
    records.map(parse, num_parallel_calls=64).shuffle(1000).batch(128)

TF2 makes a plain `map` parallel, with at most one element under way for each core. Three threads then wake
each other for every element, which takes longer than a few small ops do. With more elements under way, each
thread handles many before it sleeps. The elements and the errors keep their order.
"""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.tensorflow.datasets import BATCHES
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.behaviour.pipelines import constant, downstream
from migrate_tfdata.rules.speed.functions import is_light_and_stateless
from migrate_tfdata.rules.speed.routes import call_of

# With smaller batches, the time that TF2 saves on each take makes up for the map.
FEWEST_CALLS = 16
_MOST_CALLS = 64
_BATCHING = BATCHES | {"group_by_window", "map_and_batch"}
_REASON = "TF2 would hand these elements between threads one at a time, which is slower than 1.15"


def add_parallel_calls(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    places: dict[ast.AST, list[Dataset]] = {}
    for stage in trace.datasets:
        if stage.op == "map" and stage.site.frame.module in drafts:
            places.setdefault(stage.site.node, []).append(stage)
    for stages in places.values():
        draft, call = drafts[stages[0].site.frame.module], call_of(stages[0])
        if not (_is_migrated_now(draft, call) and _is_plain(call)):
            continue
        # No more than about a batch is under way, since an element may be large.
        sizes = (size for stage in stages for size in _batch_sizes(trace, stage))
        calls = min(max(sizes, default=0), _MOST_CALLS)
        is_worthwhile = calls >= FEWEST_CALLS and all(map(_may_be_parallel, stages))
        if is_worthwhile and draft.fixes(call, Code.PARALLEL_CALLS, _REASON):
            (function,) = draft.text.arguments(call).values()
            draft.edits.append(draft.text.edit(function, function, f", num_parallel_calls={calls}"))


def _is_migrated_now(draft: Draft, call: ast.Call) -> bool:
    return draft.module.dialect.builds_graphs and draft.converts(call) and not draft.module.is_bridged


def _is_plain(call: ast.Call) -> bool:
    """It is given its function, and nothing else."""
    if call.args:
        return len(call.args) == 1 and not call.keywords and not isinstance(call.args[0], ast.Starred)
    return [keyword.arg for keyword in call.keywords] == ["map_func"]


def _batch_sizes(trace: Trace, stage: Dataset) -> Iterator[int]:
    """Those of the later batches, if this map takes single examples and is not fused with its batch."""
    if stage.is_nested or any(earlier.op in _BATCHING for earlier in stage.upstream()):
        return
    for later in downstream(trace, stage):
        is_fused = later.op == "batch" and stage in later.inputs
        if later.op in _BATCHING and not is_fused and not later.is_nested:
            size = constant(later, "batch_size") or constant(later, "first")
            yield size if isinstance(size, int) else FEWEST_CALLS


def _may_be_parallel(stage: Dataset) -> bool:
    # Python code could tell that the pipeline reads further ahead.
    return is_light_and_stateless(stage) and not any(earlier.calls_python for earlier in stage.upstream())
