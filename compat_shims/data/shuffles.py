"""Seeded shuffles, in the order that they had in TensorFlow 1.15."""

from typing import Any

import numpy as np
import numpy.typing as npt
import tensorflow as tf

from compat_shims.data.annotations import Integer, Transformation
from compat_shims.data.stages import fresh

__all__ = ["shuffle_and_repeat", "shuffle_then_repeat"]

# Elements are reordered in blocks, so that Python runs once per block and not once per element.
_SMALLEST_BLOCK = 1024
# Above this many values, moving a reference to an element is cheaper than copying the element.
_LARGEST_COPIED_ELEMENT = 4096


def shuffle_and_repeat(
    buffer_size: Integer, count: Integer | None = None, seed: Integer | None = None
) -> Transformation:
    """Return a function for `Dataset.apply` with the order of `tf.contrib.data.shuffle_and_repeat`.

    TensorFlow 1.15 draws all epochs from one random stream, where TensorFlow 2 reseeds each epoch.

    Use `.shuffle(buffer_size, seed).repeat(count)` once any repeatable order will do.
    """

    def apply(dataset: tf.data.Dataset) -> tf.data.Dataset:
        if seed is None:
            return dataset.shuffle(buffer_size).repeat(count)
        size = tf.cast(buffer_size, tf.int64)
        tf.debugging.assert_positive(size, message="buffer_size must be greater than zero.")
        if all(_is_cheap_to_copy(spec) for spec in tf.nest.flatten(dataset.element_spec)):
            return _shuffle_from_one_stream(dataset, size, count, seed)
        return _unbox(_shuffle_from_one_stream(_box(dataset), size, count, seed), dataset.element_spec)

    return apply


def shuffle_then_repeat(
    buffer_size: Integer, seed: Integer | None = None, count: Integer | None = None
) -> Transformation:
    """Return a function for `Dataset.apply` with the order that `.shuffle().repeat()` had in 1.15.

    TensorFlow 1.15 fuses the two into `shuffle_and_repeat`, unless `count` is 1.

    Use `.shuffle(buffer_size, seed).repeat(count)` once any repeatable order will do.
    """

    def apply(dataset: tf.data.Dataset) -> tf.data.Dataset:
        def one_epoch() -> tf.data.Dataset:
            return dataset.shuffle(buffer_size, seed)

        if seed is None or count is None:
            return shuffle_and_repeat(buffer_size, count, seed)(dataset)
        return tf.cond(
            tf.equal(count, 1),
            lambda: fresh(one_epoch),
            lambda: shuffle_and_repeat(buffer_size, count, seed)(dataset),
        )

    return apply


def _is_cheap_to_copy(spec: tf.TypeSpec) -> bool:
    return bool(
        isinstance(spec, tf.TensorSpec)
        and spec.shape.is_fully_defined()
        and spec.shape.num_elements() <= _LARGEST_COPIED_ELEMENT
    )


def _box(dataset: tf.data.Dataset) -> tf.data.Dataset:
    """Turn each component into a scalar reference to it, which stacks whatever its shape or class."""
    return dataset.window(1).map(
        lambda *windows: tuple(map(tf.data.experimental.to_variant, tf.nest.flatten(windows)))
    )


def _unbox(boxes: tf.data.Dataset, element_spec: Any) -> tf.data.Dataset:
    def open_boxes(*variants: tf.Tensor) -> tf.data.Dataset:
        parts = list(map(tf.data.experimental.from_variant, variants, tf.nest.flatten(element_spec)))
        return tf.data.Dataset.zip(tf.nest.pack_sequence_as(element_spec, parts))

    return boxes.flat_map(open_boxes)


def _shuffle_from_one_stream(
    dataset: tf.data.Dataset, buffer_size: tf.Tensor, count: Integer | None, seed: Integer
) -> tf.data.Dataset:
    """Shuffle and repeat elements of one fixed shape."""
    seeds = tf.compat.v1.random.get_seed(seed)
    no_rows = tf.nest.map_structure(_no_rows, dataset.element_spec)

    def reorder(state: tuple[Any, tf.Tensor], block: Any) -> tuple[tuple[Any, tf.Tensor], Any]:
        held, drawn = state
        held_count, new_count = _row_count(held), _row_count(block)
        total = held_count + new_count
        # An empty block ends an epoch, whose elements all leave before any of the next epoch.
        ready = tf.where(tf.equal(new_count, 0), total, tf.maximum(total - buffer_size, 0))
        draws = _random_draws(seeds, drawn, ready)
        places = tf.numpy_function(_shuffled_places, [draws, total, buffer_size], tf.int32, stateful=False)
        places = tf.split(tf.ensure_shape(places, [None]), [held_count, new_count])
        rows = tf.nest.map_structure(lambda old, new: tf.dynamic_stitch(places, [old, new]), held, block)
        leaving = tf.nest.map_structure(lambda part: part[:ready], rows)
        staying = tf.nest.map_structure(lambda part: part[ready:], rows)
        return (staying, drawn + ready), (leaving, total > 0)

    return (
        _blocks(dataset, tf.maximum(buffer_size // 4, _SMALLEST_BLOCK))
        .concatenate(tf.data.Dataset.from_tensors(no_rows))
        .repeat(count)
        .scan((no_rows, tf.constant(0, tf.int64)), reorder)
        .take_while(lambda _, epoch_has_rows: epoch_has_rows)
        .map(lambda leaving, _: leaving)
        .unbatch()
    )


def _blocks(dataset: tf.data.Dataset, size: tf.Tensor) -> tf.data.Dataset:
    """Batch `dataset`, but keep the elements before a bad one, which `batch` would drop."""
    # tf.data skips the call of a key function that only returns its argument, so the keys are zipped in.
    zeros = tf.data.Dataset.from_tensors(np.zeros(_SMALLEST_BLOCK, np.int64)).repeat()
    # A window that is cancelled as it closes never closes again, and would take in all the rest. This
    # function call fails once the iterator is cancelled, which stops that.
    keys = zeros.flat_map(tf.data.Dataset.from_tensor_slices)
    keyed = tf.data.Dataset.zip(keys, dataset)
    return keyed.group_by_window(lambda key, _: key, lambda _, window: window.batch(size), size).map(
        lambda _, block: block
    )


def _no_rows(spec: tf.TensorSpec) -> tf.Tensor:
    if spec.dtype == tf.variant:
        # A variant has no zero value, so cut a one-row tensor down.
        return tf.raw_ops.OptionalNone()[tf.newaxis][:0]
    return tf.zeros([0, *spec.shape], spec.dtype)


def _row_count(rows: Any) -> tf.Tensor:
    return tf.shape(tf.nest.flatten(rows)[0], tf.int64)[0]


def _random_draws(seeds: tuple[Integer, Integer], start: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
    """Return a stretch of the Philox stream that dataset ops draw from. One counter step gives four draws."""
    graph_seed, op_seed = (tf.cast(seed, tf.int64) for seed in seeds)
    draws = tf.raw_ops.StatelessRandomUniformFullIntV2(
        shape=[start % 4 + length],
        key=tf.cast([graph_seed], tf.uint64),
        counter=tf.cast([start // 4, op_seed], tf.uint64),
        alg=tf.random.Algorithm.PHILOX.value,
        dtype=tf.uint32,
    )
    return tf.cast(draws, tf.int64)[start % 4 :]


def _shuffled_places(draws: npt.NDArray[np.int64], total: int, buffer_size: int) -> npt.NDArray[np.int32]:
    """Return where each row ends up after one Fisher-Yates step per draw, within `buffer_size` rows."""
    steps = np.arange(len(draws))
    choices = steps + draws % np.minimum(buffer_size, total - steps)
    order = list(range(total))
    for step, choice in enumerate(choices.tolist()):
        order[step], order[choice] = order[choice], order[step]
    places = np.empty(total, np.int32)
    places[order] = np.arange(total)
    return places
