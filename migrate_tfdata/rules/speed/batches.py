"""Where TF2's higher cost for each example outweighs its lower cost for each take."""

from collections.abc import Iterator

from migrate_tfdata.analysis.tensorflow.datasets import BATCHES
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset
from migrate_tfdata.rules.behaviour.pipelines import constant, downstream

SMALLEST_SLOW_BATCH = 16
_BATCHING = BATCHES | {"group_by_window", "map_and_batch"}


def largest_later_batch(trace: Trace, stages: list[Dataset]) -> int:
    """It is 0 unless the stages hand on single examples. A size that is not known counts as a slow one."""
    return max((size for stage in stages for size in _batch_sizes(trace, stage)), default=0)


def _batch_sizes(trace: Trace, stage: Dataset) -> Iterator[int]:
    if stage.is_nested or any(earlier.op in _BATCHING for earlier in stage.upstream()):
        return
    for later in downstream(trace, stage):
        is_fused = stage.op == "map" and later.op == "batch" and stage in later.inputs
        is_fast_enough = is_fused and not any(map(_shuffles_in_step, stage.upstream()))
        if later.op in _BATCHING and not is_fast_enough and not later.is_nested:
            size = constant(later, "batch_size") or constant(later, "first")
            yield size if isinstance(size, int) else SMALLEST_SLOW_BATCH


def _shuffles_in_step(stage: Dataset) -> bool:
    """After a random stage, the order of 1.15 costs time for each element, which a later map can win back."""
    is_seeded = stage.op in ("shuffle", "shuffle_and_repeat") and constant(stage, "seed") is not None
    return is_seeded and any(earlier.is_random for earlier in stage.upstream()[1:])
