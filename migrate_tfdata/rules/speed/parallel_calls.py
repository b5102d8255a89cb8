"""Give a light `map` room to work ahead, where TF2 would run it slower than TensorFlow 1.15 did.

    records.map(parse).shuffle(1000).batch(128)
    records.map(parse, num_parallel_calls=64).shuffle(1000).batch(128)

TF2 makes a plain `map` parallel, with at most one element under way for each core. Three threads then wake
each other for every element, which takes longer than a few small ops do. With more elements under way, each
thread handles many before it sleeps. The elements and the errors keep their order.
"""

import ast

from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.speed.batches import SMALLEST_SLOW_BATCH, largest_later_batch
from migrate_tfdata.rules.speed.functions import is_light_and_stateless
from migrate_tfdata.rules.speed.routes import call_of

_MOST_CALLS = 64
_REASON = "TF2 would hand these elements between threads one at a time, which is slower than 1.15"


def add_parallel_calls(trace: Trace, draft: Draft, stages: list[Dataset]) -> None:
    """`stages` are all that one call of `map` made."""
    call = call_of(stages[0])
    # No more than about a batch is under way, since an element may be large.
    calls = min(largest_later_batch(trace, stages), _MOST_CALLS)
    is_worthwhile = calls >= SMALLEST_SLOW_BATCH and _is_plain(call) and all(map(_may_be_parallel, stages))
    if is_worthwhile and draft.fixes(call, Code.SAME_SPEED, _REASON):
        (function,) = draft.text.arguments(call).values()
        draft.edits.append(draft.text.edit(function, function, f", num_parallel_calls={calls}"))


def _is_plain(call: ast.Call) -> bool:
    """It is given its function, and nothing else."""
    if call.args:
        return len(call.args) == 1 and not call.keywords and not isinstance(call.args[0], ast.Starred)
    return [keyword.arg for keyword in call.keywords] == ["map_func"]


def _may_be_parallel(stage: Dataset) -> bool:
    # Python code could tell that the pipeline reads further ahead.
    return is_light_and_stateless(stage) and not any(earlier.calls_python for earlier in stage.upstream())
