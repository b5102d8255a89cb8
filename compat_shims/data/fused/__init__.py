"""The op that TensorFlow 1.15 fused a seeded `shuffle` and a `repeat` into.

It drew all its epochs from one random stream. TensorFlow 2's kernels start a stream for each epoch, and no
seed makes a stream start in the middle, so the op is rebuilt here from other ops. None of them calls Python.

`stepwise` reads each element just when the op did. `blockwise` gives the same elements many times faster, and
is for sources that cannot tell when they are read.
"""

from collections.abc import Callable
from typing import TypeAlias

import tensorflow as tf

from compat_shims.data.fused import blockwise, stepwise
from compat_shims.data.fused.settings import Settings
from compat_shims.data.pipelines import flat_structure
from compat_shims.data.stages import fresh

__all__ = ["Settings", "Shuffle", "shuffle_and_repeat", "shuffle_then_repeat"]

Shuffle: TypeAlias = Callable[[tf.data.Dataset, Settings, bool], tf.data.Dataset]


def shuffle_and_repeat(dataset: tf.data.Dataset, settings: Settings, is_replayable: bool) -> tf.data.Dataset:
    return blockwise.shuffle(dataset, settings) if is_replayable else stepwise.shuffle(dataset, settings)


def shuffle_then_repeat(dataset: tf.data.Dataset, settings: Settings, is_replayable: bool) -> tf.data.Dataset:
    """TensorFlow 1.15 dropped a `repeat(1)` before it fused anything, also if the 1 was fed."""

    def unfused() -> tf.data.Dataset:
        variant = tf.raw_ops.ShuffleDataset(
            input_dataset=tf.data.experimental.to_variant(dataset),
            buffer_size=settings.buffer_size,
            seed=settings.graph_seed,
            seed2=settings.op_seed,
            **flat_structure(dataset.element_spec),
        )
        return tf.data.experimental.from_variant(variant, dataset.element_spec)

    known_count = tf.get_static_value(settings.count)
    if known_count is not None:
        return fresh(unfused) if known_count == 1 else shuffle_and_repeat(dataset, settings, is_replayable)
    return tf.cond(
        tf.equal(settings.count, 1),
        lambda: fresh(unfused),
        lambda: shuffle_and_repeat(dataset, settings, is_replayable),
    )
