"""The fused shuffle, one element at a time, so errors and side effects come when they did in 1.15."""

from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims.data.fused.settings import Settings, as_written
from compat_shims.data.pipelines import flat_specs

# The op stopped filling its buffer once that held the ends of so many epochs.
_MOST_EPOCH_ENDS = 3
_ELEMENT, _END_OF_EPOCH, _END_OF_INPUT = range(3)


class _Buffer(NamedTuple):
    """It holds the positions from `front` up to `back`. Positions count on across epochs."""

    front: tf.Tensor
    back: tf.Tensor
    epoch_ends: tf.Tensor


class _Step(NamedTuple):
    goes_on: tf.Tensor
    yields: tf.Tensor
    parts: tuple[tf.Tensor, ...]


def shuffle(dataset: tf.data.Dataset, settings: Settings) -> tf.data.Dataset:
    any_shapes = tuple(tf.TensorSpec(None, spec.dtype) for spec in flat_specs(dataset.element_spec))
    events = _events(_seen_as(dataset, any_shapes), settings.count)
    # `scan` would copy a buffer in its state at every step, so each iterator makes itself a table.
    tables = tf.data.Dataset.from_tensors(0).flat_map(as_written(_one_table_for_ever))
    zero = tf.constant(0, tf.int64)
    yielded = (
        tf.data.Dataset.zip(tables, events)
        .scan(
            _Buffer(zero, zero, tf.zeros([0], tf.int64)),
            as_written(lambda buffer, given: _step(settings, buffer, *given)),
        )
        .take_while(as_written(lambda step: step.goes_on))
        .filter(as_written(lambda step: step.yields))
        .map(as_written(lambda step: step.parts))
    )
    return _seen_as(yielded, dataset.element_spec)


def _one_table_for_ever(_: tf.Tensor) -> tf.data.Dataset:
    table = tf.raw_ops.AnonymousMutableHashTable(key_dtype=tf.int64, value_dtype=tf.variant)
    return tf.data.Dataset.from_tensors(table).repeat()


def _seen_as(dataset: tf.data.Dataset, element_spec: Any) -> tf.data.Dataset:
    return tf.data.experimental.from_variant(tf.data.experimental.to_variant(dataset), element_spec)


def _events(elements: tf.data.Dataset, count: tf.Tensor) -> tf.data.Dataset:
    """Pair each element with its kind of event. The other events carry a blank element."""
    blank = tuple(
        tf.raw_ops.OptionalNone() if spec.dtype == tf.variant else tf.zeros([], spec.dtype)
        for spec in elements.element_spec
    )
    epoch = tf.data.Dataset.zip(tf.data.Dataset.from_tensors(_ELEMENT).repeat(), elements)
    epochs = epoch.concatenate(tf.data.Dataset.from_tensors((_END_OF_EPOCH, blank))).repeat(count)
    return epochs.concatenate(tf.data.Dataset.from_tensors((_END_OF_INPUT, blank)).repeat())


def _step(
    settings: Settings, buffer: _Buffer, table: tf.Tensor, event: tuple[tf.Tensor, tuple[tf.Tensor, ...]]
) -> tuple[_Buffer, _Step]:
    """Take in one event, and yield an element if the op would have stopped reading there."""
    (front, back, ends), (kind, parts) = buffer, event
    is_element, ends_epoch, ends_input = tf.unstack(tf.equal(kind, [_ELEMENT, _END_OF_EPOCH, _END_OF_INPUT]))
    incoming = tf.raw_ops.OptionalFromValue(components=parts)
    tf.raw_ops.LookupTableInsertV2(table_handle=table, keys=back, values=incoming)
    back += tf.cast(is_element, tf.int64)

    held = back - front
    is_full = (held >= settings.buffer_size) | (tf.size(ends) >= _MOST_EPOCH_ENDS)
    yields = (is_element & is_full) | ends_input
    is_over = tf.equal(held, 0) & (ends_input | (ends_epoch & tf.equal(back, 0) & (settings.count < 0)))

    # An epoch's elements all leave before any of the next. A step that yields nothing moves nothing.
    finished = tf.reduce_sum(tf.cast((ends <= front) & yields, tf.int32))
    limits = tf.concat([ends, [back]], 0)
    choices = tf.where(yields, tf.maximum(limits[finished] - front, 1), 1)
    chosen = front + settings.draws(front, 1)[0] % choices
    leaving, moved = (
        tf.raw_ops.LookupTableFindV2(table_handle=table, keys=position, default_value=incoming)
        for position in (chosen, front)
    )
    tf.raw_ops.LookupTableInsertV2(table_handle=table, keys=chosen, values=moved)
    front += tf.cast(yields, tf.int64)
    tf.raw_ops.LookupTableRemoveV2(table_handle=table, keys=[front - 1])

    ends = limits[finished : tf.size(ends) + tf.cast(ends_epoch, tf.int32)]
    outgoing = tf.raw_ops.OptionalGetValue(
        optional=leaving, output_types=[part.dtype for part in parts], output_shapes=[None] * len(parts)
    )
    return _Buffer(front, back, ends), _Step(~is_over, yields, tuple(outgoing))
