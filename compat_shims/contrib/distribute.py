"""The strategies of `tf.contrib.distribute` whose arguments differ from those of `tf.distribute`."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf


class MirroredStrategy(tf.compat.v1.distribute.MirroredStrategy):  # type: ignore[misc]
    """Each replica takes a whole batch, as it does under an Estimator with either strategy.

    `auto_shard_dataset` divided the input among machines, so on one machine any value is right.
    """

    def __init__(
        self,
        devices: Sequence[str] | None = None,
        num_gpus: int | None = None,
        num_gpus_per_worker: int | None = None,
        cross_device_ops: Any = None,
        auto_shard_dataset: bool = False,
        cross_tower_ops: Any = None,
    ) -> None:
        counts = [count for count in (num_gpus, num_gpus_per_worker) if count is not None]
        if len(counts) > 1 or (counts and devices is not None):
            raise ValueError("Give only one of devices, num_gpus and num_gpus_per_worker.")
        if counts:
            devices = [f"/device:GPU:{index}" for index in range(counts[0])] or ["/device:CPU:0"]
        super().__init__(devices, cross_device_ops or cross_tower_ops)

    def make_dataset_iterator(self, dataset: Any) -> Any:
        return self.make_input_fn_iterator(lambda context: dataset)


def AllReduceCrossDeviceOps(all_reduce_alg: str = "nccl", num_packs: int = 1) -> Any:
    kinds = {
        "hierarchical_copy": tf.distribute.HierarchicalCopyAllReduce,
        "nccl": tf.distribute.NcclAllReduce,
    }
    if all_reduce_alg not in kinds:
        raise ValueError(f"all_reduce_alg must be one of {list(kinds)}.")
    return kinds[all_reduce_alg](num_packs)
