"""The arithmetic of attention. A query is `[batch, depth]`, and a memory is `[batch, time, depth]`."""

import tensorflow as tf

# For fewer units than this, oneDNN takes longer to start a batched product than to compute it.
_LEAST_UNITS_FOR_MATMUL = 128


def additive_scores(
    processed_query: tf.Tensor,
    keys: tf.Tensor,
    attention_v: tf.Tensor,
    attention_g: tf.Tensor | None = None,
    attention_b: tf.Tensor | None = None,
) -> tf.Tensor:
    """Score as Bahdanau does. With a gain and a bias, only the direction of `attention_v` counts."""
    hidden = keys + tf.expand_dims(processed_query, 1)
    if attention_g is not None and attention_b is not None:
        attention_v = attention_g * attention_v * tf.math.rsqrt(tf.reduce_sum(tf.square(attention_v)))
        hidden += attention_b
    return tf.reduce_sum(tf.tanh(hidden) * attention_v, 2)


def dot_scores(query: tf.Tensor, keys: tf.Tensor, scale: tf.Tensor | None) -> tf.Tensor:
    """Score as Luong does."""
    if not query.shape[-1:].is_compatible_with(keys.shape[-1:]):
        raise ValueError(
            f"The query has {query.shape[-1]} units and the keys have {keys.shape[-1]}. "
            "Set the attention's num_units to the cell's output size."
        )
    row = tf.expand_dims(query, 1)
    if _is_narrow(keys):
        scores = tf.reduce_sum(row * keys, 2)
    else:
        scores = tf.squeeze(tf.matmul(row, keys, transpose_b=True), [1])
    return scores if scale is None else scores * scale


def weighted_sum(weights: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """Sum `values` over time, with `weights` of shape `[batch, time]`."""
    if _is_narrow(values):
        return tf.reduce_sum(tf.expand_dims(weights, 2) * values, 1)
    return tf.squeeze(tf.matmul(tf.expand_dims(weights, 1), values), [1])


def _is_narrow(memory: tf.Tensor) -> bool:
    units = tf.compat.dimension_value(memory.shape[-1])
    return units is not None and units < _LEAST_UNITS_FOR_MATMUL
