"""The activations and losses of `tf.contrib.nn`, and sparsemax."""

import numbers
from typing import Any

import tensorflow as tf

v1 = tf.compat.v1
# The limit of SELU towards minus infinity.
_SELU_FLOOR = -1.7580993408473766


def alpha_dropout(
    x: Any, keep_prob: Any, noise_shape: Any = None, seed: int | None = None, name: str | None = None
) -> tf.Tensor:
    """Dropout that keeps the mean and the variance of SELU activations."""
    if isinstance(keep_prob, numbers.Real) and not 0 < float(keep_prob) <= 1:
        raise ValueError(f"keep_prob must be above 0 and at most 1, not {keep_prob}.")
    with v1.name_scope(name, "alpha_dropout"):
        x = tf.convert_to_tensor(x)
        kept = tf.convert_to_tensor(keep_prob, x.dtype)
        dropped = 1 - kept
        noise = tf.random.uniform(tf.shape(x) if noise_shape is None else noise_shape, 0, 1, x.dtype, seed)
        thinned = tf.where(noise < dropped, tf.constant(_SELU_FLOOR, x.dtype), x)
        return (thinned - dropped * _SELU_FLOOR) * tf.math.rsqrt(kept * (1 + dropped * _SELU_FLOOR**2))


def scaled_softplus(x: Any, alpha: Any, clip: Any = None, name: str | None = None) -> tf.Tensor:
    with v1.name_scope(name, "scaled_softplus"):
        smooth = tf.nn.softplus(tf.convert_to_tensor(x) / alpha) * alpha
        return smooth if clip is None else tf.minimum(smooth, clip)


def sparsemax(logits: Any, name: str | None = None) -> tf.Tensor:
    """Project each row onto the probability simplex, which leaves its small entries at 0."""
    with v1.name_scope(name, "sparsemax"):
        logits = tf.convert_to_tensor(logits)
        ranked = tf.sort(logits, direction="DESCENDING")
        # Keeping the k largest takes the k-th of these off each. The right k has the largest.
        cuts = (tf.cumsum(ranked, -1) - 1) / tf.cumsum(tf.ones_like(ranked), -1)
        return tf.nn.relu(logits - tf.reduce_max(cuts, -1, keepdims=True))


def sampled_sparse_softmax_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str = "sampled_sparse_softmax_loss",
) -> tf.Tensor:
    """`sampled_softmax_loss` for one true class."""
    sampling = (sampled_values, remove_accidental_hits, partition_strategy)
    return v1.nn.sampled_softmax_loss(
        weights, biases, labels, inputs, num_sampled, num_classes, 1, *sampling, name
    )


def deprecated_flipped_softmax_cross_entropy_with_logits(
    logits: Any, labels: Any, dim: int = -1, name: str | None = None
) -> tf.Tensor:
    return tf.nn.softmax_cross_entropy_with_logits(tf.stop_gradient(labels), logits, dim, name)


def deprecated_flipped_sparse_softmax_cross_entropy_with_logits(
    logits: Any, labels: Any, name: str | None = None
) -> tf.Tensor:
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits, name)


def deprecated_flipped_sigmoid_cross_entropy_with_logits(
    logits: Any, targets: Any, name: str | None = None
) -> tf.Tensor:
    return tf.nn.sigmoid_cross_entropy_with_logits(targets, logits, name)
