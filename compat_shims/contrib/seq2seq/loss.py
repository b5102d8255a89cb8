"""The cross-entropy of a padded batch of sequences."""

from collections.abc import Callable

import tensorflow as tf

from compat_shims.namespace.modules import tf1


def sequence_loss(
    logits: tf.Tensor,
    targets: tf.Tensor,
    weights: tf.Tensor,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Callable[..., tf.Tensor] | None = None,
    name: str | None = None,
) -> tf.Tensor:
    """Reduce the weighted loss of each step.

    An average divides by the sum of the weights, and a "sum" by the number that are not zero.
    If any axis is averaged, none is summed.
    """
    if [tensor.shape.rank for tensor in (logits, targets, weights)] != [3, 2, 2]:
        raise ValueError("logits must be [batch, time, classes], and targets and weights [batch, time].")
    if (average_across_timesteps and sum_over_timesteps) or (average_across_batch and sum_over_batch):
        raise ValueError("An axis cannot be both averaged and summed.")
    averaged = [axis for axis, flag in enumerate([average_across_batch, average_across_timesteps]) if flag]
    summed = [axis for axis, flag in enumerate([sum_over_batch, sum_over_timesteps]) if flag]
    loss_of = softmax_loss_function or tf.nn.sparse_softmax_cross_entropy_with_logits
    with tf1.name_scope(name, "sequence_loss"):
        shape = tf.shape(logits)
        losses = loss_of(labels=tf.reshape(targets, [-1]), logits=tf.reshape(logits, [-1, shape[2]]))
        losses = tf.reshape(losses * tf.reshape(weights, [-1]), shape[:2])
        if not averaged and not summed:
            return losses
        counts = weights if averaged else tf.cast(tf.not_equal(weights, 0), losses.dtype)
        axes = averaged or summed
        return tf.math.divide_no_nan(tf.reduce_sum(losses, axes), tf.reduce_sum(counts, axes))
