"""The functions of `tf.contrib.training` that drop or repeat examples at random."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

v1 = tf.compat.v1
# A class that has not been seen yet counts as seen this often.
_PRIOR_COUNT = 10


def rejection_sample(
    tensors: Sequence[Any],
    accept_prob_fn: Callable[[list[tf.Tensor]], Any],
    batch_size: int,
    queue_threads: int = 1,
    enqueue_many: bool = False,
    prebatch_capacity: int = 16,
    prebatch_threads: int = 1,
    runtime_checks: bool = False,
    name: str | None = None,
) -> list[tf.Tensor]:
    """Batch the examples, keeping each with the probability that `accept_prob_fn` gives it."""
    with v1.variable_scope(name, "rejection_sample"):
        example = [tf.convert_to_tensor(tensor) for tensor in tensors]
        if enqueue_many:
            example = _one_at_a_time(example, prebatch_capacity, prebatch_threads)
        chance = accept_prob_fn(example)
        checks = [v1.assert_non_negative(chance), v1.assert_less_equal(chance, 1.0)] if runtime_checks else []
        with tf.control_dependencies(checks):
            chance = tf.identity(chance)
        return _batch_by_chance(example, chance, batch_size, queue_threads)


def stratified_sample(
    tensors: Sequence[Any],
    labels: Any,
    target_probs: Any,
    batch_size: int,
    init_probs: Any = None,
    enqueue_many: bool = False,
    queue_capacity: int = 16,
    threads_per_queue: int = 1,
    name: str | None = None,
) -> tuple[list[tf.Tensor], tf.Tensor]:
    """Drop examples so that the classes come in the wanted shares. Return a batch and its labels."""
    with v1.name_scope(name, "stratified_sample"):
        rows = [tf.convert_to_tensor(tensor) for tensor in (*tensors, labels)]
        if not enqueue_many:
            rows = [row[tf.newaxis] for row in rows]
        wanted = _shares(target_probs)
        found = _shares_so_far(rows[-1], wanted.shape[0]) if init_probs is None else _shares(init_probs)
        reachable = tf.reduce_all((found > 0) | tf.equal(wanted, 0))
        with tf.control_dependencies([tf.Assert(reachable, ["A wanted class never occurs:", found, wanted])]):
            boost = tf.math.divide_no_nan(wanted, found)
        example = _one_at_a_time(rows, queue_capacity, threads_per_queue)
        chance = tf.gather(boost, example[-1]) / tf.reduce_max(boost)
        *batch, batch_labels = _batch_by_chance(example, chance, batch_size, threads_per_queue)
    return batch, batch_labels


def resample_at_rate(
    inputs: Sequence[Any],
    rates: Any,
    scope: str | None = None,
    seed: int | None = None,
    back_prop: bool = False,
) -> list[tf.Tensor]:
    """Repeat each row a Poisson number of times. No gradient reaches the rates, whatever `back_prop` is."""
    with v1.name_scope(scope, "resample_at_rate"):
        rates = tf.convert_to_tensor(rates)
        copies = tf.cast(tf.random.poisson([], rates, rates.dtype, seed), tf.int32)
        picked = tf.repeat(tf.range(tf.size(copies)), copies)
        return [tf.gather(tensor, picked) for tensor in inputs]


def _shares(probabilities: Any) -> tf.Tensor:
    shares = tf.convert_to_tensor(probabilities, tf.float32)
    shares.shape.assert_has_rank(1)
    adds_up = v1.assert_near(tf.reduce_sum(shares), 1.0, atol=1e-6, message="Shares must add up to 1.")
    with tf.control_dependencies([adds_up, v1.assert_non_negative(shares)]):
        return tf.identity(shares)


def _shares_so_far(labels: tf.Tensor, classes: Any) -> tf.Tensor:
    seen = v1.Variable([_PRIOR_COUNT] * int(classes), trainable=False, name="class_count", dtype=tf.int64)
    arrived = tf.math.unsorted_segment_sum(tf.ones_like(labels, tf.int64), labels, int(classes))
    counts = tf.cast(seen.assign_add(arrived), tf.float32)
    return counts / tf.reduce_sum(counts)


def _one_at_a_time(rows: list[tf.Tensor], capacity: int, threads: int) -> list[tf.Tensor]:
    return [
        part[0] for part in tf.nest.flatten(v1.train.batch(rows, 1, threads, capacity, enqueue_many=True))
    ]


def _batch_by_chance(example: list[tf.Tensor], chance: Any, size: int, threads: int) -> list[tf.Tensor]:
    return list(tf.nest.flatten(v1.train.maybe_batch(example, tf.random.uniform([]) < chance, size, threads)))
