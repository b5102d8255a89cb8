"""`tf.contrib.crf`: linear-chain conditional random fields.

Potentials are `[batch, time, tags]`, and `transition_params[i, j]` scores a step from tag i to tag j.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from compat_shims.contrib.rnn.base import RNNCell, Step, depth
from compat_shims.namespace.modules import tf1


def crf_log_likelihood(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any = None
) -> tuple[tf.Tensor, Any]:
    """Return the log-likelihood of each sequence of tags, and the transitions, made if not given."""
    if transition_params is None:
        tags = depth(inputs.shape)
        transition_params = tf1.get_variable("transitions", [tags, tags])
    score = crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params)
    return score - crf_log_norm(inputs, sequence_lengths, transition_params), transition_params


def crf_sequence_score(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any
) -> tf.Tensor:
    unary = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return unary + crf_binary_score(tag_indices, sequence_lengths, transition_params)


def crf_multitag_sequence_score(
    inputs: Any, tag_bitmap: Any, sequence_lengths: Any, transition_params: Any
) -> tf.Tensor:
    """Return the log of the summed scores of all sequences that use only the marked tags."""
    allowed = tf.where(tag_bitmap, inputs, tf.constant(-np.inf, inputs.dtype))
    # 1.15 did not look at the lengths of a batch that has one step.
    lengths = tf.where(tf.equal(tf.shape(inputs)[1], 1), 1, tf.cast(sequence_lengths, tf.int32))
    return crf_log_norm(allowed, lengths, transition_params)


def crf_unary_score(tag_indices: Any, sequence_lengths: Any, inputs: Any) -> tf.Tensor:
    shape = tf.shape(inputs)
    starts = tf.reshape(tf.range(shape[0] * shape[1]) * shape[2], shape[:2])
    return _sum_of_entries(inputs, starts + tf.cast(tag_indices, tf.int32), sequence_lengths)


def crf_binary_score(tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> tf.Tensor:
    tags = tf.cast(tag_indices, tf.int32)
    pairs = tags[:, :-1] * tf.shape(transition_params)[0] + tags[:, 1:]
    return _sum_of_entries(transition_params, pairs, tf.cast(sequence_lengths, tf.int32) - 1)


def _sum_of_entries(table: Any, positions: tf.Tensor, lengths: Any) -> tf.Tensor:
    """Sum the first `lengths` entries that each row of `positions` picks from the flattened table."""
    entries = tf.gather(tf.reshape(table, [-1]), positions)
    return tf.reduce_sum(entries * tf.sequence_mask(lengths, tf.shape(positions)[1], entries.dtype), 1)


def crf_log_norm(inputs: Any, sequence_lengths: Any, transition_params: Any) -> tf.Tensor:
    """Return the log of the summed scores of all sequences of tags."""
    lengths = tf.cast(sequence_lengths, tf.int32)
    totals = _forward(inputs, lengths, lambda paths: tf.reduce_logsumexp(paths, 1), transition_params)
    log_norm = tf.reduce_logsumexp(totals[-1], 1)
    return tf.where(lengths > 0, log_norm, tf.zeros_like(log_norm))


def crf_decode(potentials: Any, transition_params: Any, sequence_length: Any) -> tuple[tf.Tensor, tf.Tensor]:
    """Return the best tags of each sequence, padded with zeros, and their score."""
    # As in 1.15, an empty sequence is decoded like its first step.
    lengths = tf.maximum(tf.cast(sequence_length, tf.int32), 1)
    best = _forward(potentials, lengths, lambda paths: tf.reduce_max(paths, 1), transition_params)
    into_tag, last_tags = tf.transpose(transition_params), tf.argmax(best[-1], 1, tf.int32)

    def go_back(next_tags: tf.Tensor, step: Any) -> tf.Tensor:
        time, scores = step
        tags = tf.argmax(scores + tf.gather(into_tag, next_tags), 1, tf.int32)
        return tf.ensure_shape(tf.where(time + 1 < lengths, tags, next_tags), next_tags.shape)

    steps = tf.shape(best)[0]
    tags = tf.transpose(tf.scan(go_back, (tf.range(steps), best), last_tags, reverse=True))
    tags *= tf.sequence_mask(lengths, steps, tf.int32)
    return tf.ensure_shape(tags, tf.TensorShape(potentials.shape)[:2]), tf.reduce_max(best[-1], 1)


def _forward(
    potentials: Any, lengths: tf.Tensor, merge: Callable[[tf.Tensor], tf.Tensor], transitions: Any
) -> tf.Tensor:
    """Return the merged score of the paths into each tag, `[time, batch, tags]`. Padding repeats it."""
    steps = tf.transpose(potentials, [1, 0, 2])
    transitions = tf.convert_to_tensor(transitions, steps.dtype)
    times = tf.range(tf.shape(steps)[0])
    is_move = tf.expand_dims((times[:, None] > 0) & (times[:, None] < lengths), 2)

    def advance(scores: tf.Tensor, step: Any) -> tf.Tensor:
        potential, moves = step
        moved = potential + merge(_paths(scores, transitions))
        return tf.ensure_shape(tf.where(moves, moved, scores), scores.shape)

    return tf.scan(advance, (steps, is_move), steps[0])


def _paths(scores: tf.Tensor, transitions: Any) -> tf.Tensor:
    """Extend the scores of tags to those of each next step, as `[batch, from, to]`."""
    return tf.expand_dims(scores, 2) + transitions


def viterbi_decode(score: Any, transition_params: Any) -> tuple[list[Any], Any]:
    """Return the best tags for one `[time, tags]` NumPy array, and their score."""
    best = np.array(score)
    for time in range(1, len(best)):
        best[time] = score[time] + np.max(best[time - 1][:, None] + transition_params, 0)
    # Plain ints print in a list as NumPy's did before NumPy 2.
    tags = [int(best[-1].argmax())]
    for scores in best[-2::-1]:
        tags.append(int(np.argmax(scores + np.asarray(transition_params)[:, tags[-1]])))
    return tags[::-1], best[-1].max()


class _TransitionCell(RNNCell):  # type: ignore[misc]
    def __init__(self, transition_params: Any) -> None:
        super().__init__()
        self._transitions = tf.convert_to_tensor(transition_params)

    @property
    def state_size(self) -> int:
        return depth(self._transitions.shape)

    @property
    def output_size(self) -> int:
        return self.state_size


class CrfForwardRnnCell(_TransitionCell):
    """One step of the forward algorithm."""

    def __call__(self, inputs: tf.Tensor, state: tf.Tensor, scope: Any = None) -> Step:
        totals = inputs + tf.reduce_logsumexp(_paths(state, self._transitions), 1)
        return totals, totals


class CrfDecodeForwardRnnCell(_TransitionCell):
    """One step of Viterbi's algorithm. It outputs the best previous tag for each tag."""

    def __call__(self, inputs: tf.Tensor, state: tf.Tensor, scope: Any = None) -> Step:
        paths = _paths(state, self._transitions)
        return tf.argmax(paths, 1, tf.int32), inputs + tf.reduce_max(paths, 1)


class CrfDecodeBackwardRnnCell(RNNCell):  # type: ignore[misc]
    """One step back along the outputs of `CrfDecodeForwardRnnCell`."""

    state_size = output_size = 1

    def __init__(self, num_tags: int) -> None:
        super().__init__()
        self._num_tags = num_tags

    def __call__(self, inputs: tf.Tensor, state: tf.Tensor, scope: Any = None) -> Step:
        tags = tf.gather(inputs, state, batch_dims=1)
        return tags, tags
