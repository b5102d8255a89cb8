"""Random draws. With an op seed they are those of TensorFlow 1.15."""

from typing import Any

import tensorflow as tf


def bernoulli_sample(
    probs: Any = None,
    logits: Any = None,
    dtype: tf.DType = tf.int32,
    sample_shape: Any = (),
    seed: int | None = None,
) -> tf.Tensor:
    chances = tf.sigmoid(logits) if probs is None else tf.convert_to_tensor(probs)
    shape = tf.concat([_as_shape(sample_shape), tf.shape(chances)], 0)
    return tf.cast(tf.random.uniform(shape, dtype=chances.dtype, seed=seed) < chances, dtype)


def categorical_sample(
    logits: Any, dtype: tf.DType = tf.int32, sample_shape: Any = (), seed: int | None = None
) -> tf.Tensor:
    logits, sample_shape = tf.convert_to_tensor(logits), _as_shape(sample_shape)
    rows = tf.reshape(logits, [-1, tf.shape(logits)[-1]])
    draws = tf.transpose(tf.random.categorical(rows, tf.reduce_prod(sample_shape), seed=seed))
    return tf.cast(tf.reshape(draws, tf.concat([sample_shape, tf.shape(logits)[:-1]], 0)), dtype)


def _as_shape(sizes: Any) -> tf.Tensor:
    sizes = tf.convert_to_tensor(sizes, tf.int32)
    return tf.expand_dims(sizes, 0) if sizes.shape.rank == 0 else tf.reshape(sizes, [tf.size(sizes)])
