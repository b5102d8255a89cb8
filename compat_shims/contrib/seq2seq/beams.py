"""Tensors that have a row for each beam, and the way back through a finished search."""

from typing import Any

import tensorflow as tf

from compat_shims.namespace.modules import tf1


def tile_batch(t: Any, multiplier: Any, name: str | None = None) -> Any:
    """Repeat each row of each tensor in a nest, keeping the copies together."""

    def repeat(tensor: Any) -> tf.Tensor:
        tensor = tf.convert_to_tensor(tensor)
        if not tensor.shape.rank:
            raise ValueError(f"tile_batch needs a known rank of at least 1, but the shape is {tensor.shape}.")
        rows, copies = tf.compat.dimension_value(tensor.shape[0]), tf.get_static_value(multiplier)
        known_rows = None if rows is None or copies is None else rows * copies
        tiled = tf.tile(tf.expand_dims(tensor, 1), [1, multiplier, *(1 for _ in tensor.shape[1:])])
        return regroup(tiled, 2, [tf.shape(tensor)[0] * multiplier], [known_rows])

    with tf1.name_scope(name, "tile_batch"):
        return tf.nest.map_structure(repeat, t)


def regroup(tensor: tf.Tensor, axes: int, sizes: list[Any], known_sizes: list[int | None]) -> tf.Tensor:
    """Reshape the first `axes` axes to `sizes`, and keep what is known of the others."""
    result = tf.reshape(tensor, tf.concat([sizes, tf.shape(tensor)[axes:]], 0))
    result.set_shape(tf.TensorShape(known_sizes).concatenate(tensor.shape[axes:]))
    return result


def gather_tree(
    step_ids: Any, parent_ids: Any, max_sequence_lengths: Any, end_token: Any, name: str | None = None
) -> tf.Tensor:
    """Return the ids along each final beam, with `end_token` after its end. All are `[time, batch, beam]`."""
    with tf1.name_scope(name, "GatherTree"):
        step_ids = tf.convert_to_tensor(step_ids)
        end_token = tf.cast(end_token, step_ids.dtype)
        ids = tf.gather(step_ids, _ancestors(parent_ids, max_sequence_lengths), batch_dims=2)
        ends_before = tf.cumsum(tf.cast(tf.equal(ids, end_token), tf.int32), exclusive=True)
        is_live = _is_within(max_sequence_lengths, step_ids) & tf.equal(ends_before, 0)
        return tf.ensure_shape(tf.where(is_live, ids, end_token), step_ids.shape)


def gather_tree_from_array(t: tf.Tensor, parent_ids: tf.Tensor, sequence_length: tf.Tensor) -> tf.Tensor:
    """Put the steps of `t`, which is `[time, batch * beam, ...]`, in the order of the final beams."""
    shape, lengths = tf.shape(parent_ids), tf.cast(sequence_length, tf.int32)
    is_live = tf.range(shape[0])[:, None, None] < lengths
    sources = tf.where(is_live, _ancestors(parent_ids, tf.reduce_max(lengths, 1)), tf.range(shape[2]))
    by_beam = tf.reshape(t, [shape[0], shape[1], shape[2], -1])
    return tf.reshape(tf.gather(by_beam, sources, batch_dims=2), tf.shape(t))


def _ancestors(parent_ids: Any, lengths: Any) -> tf.Tensor:
    """Return the place that each final beam had at each step."""
    parent_ids = tf.cast(parent_ids, tf.int32)
    places = tf.zeros_like(parent_ids) + tf.range(tf.shape(parent_ids)[2])
    # From its last step on, a search leaves its beams in place.
    moves = tf.where(_is_within(lengths, parent_ids), parent_ids, places)

    def go_back(later: tf.Tensor, move: tf.Tensor) -> tf.Tensor:
        return tf.ensure_shape(tf.gather(move, later, batch_dims=1), later.shape)

    return tf.scan(go_back, tf.concat([moves[1:], places[:1]], 0), places[0], reverse=True)


def _is_within(lengths: Any, steps: tf.Tensor) -> tf.Tensor:
    """Return a `[time, batch, 1]` mask."""
    return tf.expand_dims(tf.transpose(tf.sequence_mask(lengths, tf.shape(steps)[0])), 2)
