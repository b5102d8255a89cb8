"""Seeded shuffles, in the order that they had in TensorFlow 1.15."""

import tensorflow as tf

from compat_shims.data import fused
from compat_shims.data.annotations import Integer, Transformation
from compat_shims.data.pipelines import is_replayable, with_options_of

__all__ = ["shuffle_and_repeat", "shuffle_then_repeat"]


def shuffle_and_repeat(
    buffer_size: Integer, count: Integer | None = None, seed: Integer | None = None
) -> Transformation:
    """Return a function for `Dataset.apply` with the order of `tf.contrib.data.shuffle_and_repeat`.

    TensorFlow 1.15 draws all epochs from one random stream, where TensorFlow 2 reseeds each epoch.

    Use `.shuffle(buffer_size, seed).repeat(count)` once any repeatable order will do.
    """
    return _seeded(fused.shuffle_and_repeat, buffer_size, count, seed)


def shuffle_then_repeat(
    buffer_size: Integer, seed: Integer | None = None, count: Integer | None = None
) -> Transformation:
    """Return a function for `Dataset.apply` with the order that `.shuffle().repeat()` had in 1.15.

    TensorFlow 1.15 fuses the two into `shuffle_and_repeat`, unless `count` is 1.

    Use `.shuffle(buffer_size, seed).repeat(count)` once any repeatable order will do.
    """
    return _seeded(fused.shuffle_then_repeat, buffer_size, count, seed)


def _seeded(
    shuffle: fused.Shuffle, buffer_size: Integer, count: Integer | None, seed: Integer | None
) -> Transformation:
    def apply(dataset: tf.data.Dataset) -> tf.data.Dataset:
        if seed is None:
            return dataset.shuffle(buffer_size).repeat(count)
        settings = fused.Settings.of(buffer_size, count, *tf.compat.v1.random.get_seed(seed))
        return with_options_of(dataset, shuffle(dataset, settings, is_replayable(dataset)))

    return apply
