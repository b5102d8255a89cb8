"""Monotonic attention, which moves through the memory from left to right and never goes back."""

import functools
from typing import Any

import numpy as np
import tensorflow as tf

from compat_shims.contrib.seq2seq.attention import (
    BaseAttentionMechanism,
    projection,
    score_as_bahdanau,
    score_as_luong,
)
from compat_shims.namespace.modules import tf1


def safe_cumprod(x: Any, *args: Any, **kwargs: Any) -> tf.Tensor:
    """`cumprod` of probabilities, in log space so that a zero has a gradient."""
    x = tf.convert_to_tensor(x)
    logs = tf.math.log(tf.clip_by_value(x, np.finfo(x.dtype.as_numpy_dtype).tiny, 1))
    return tf.exp(tf.cumsum(logs, *args, **kwargs))


def monotonic_attention(p_choose_i: Any, previous_attention: Any, mode: str) -> tf.Tensor:
    """Return the chance of stopping at each step: that of reaching it, times that of choosing it."""
    choose, previous = tf.convert_to_tensor(p_choose_i), tf.convert_to_tensor(previous_attention)
    if mode == "parallel":
        passed = safe_cumprod(1 - choose, axis=1, exclusive=True)
        return choose * passed * tf.cumsum(previous / tf.clip_by_value(passed, 1e-10, 1), axis=1)
    if mode == "hard":
        allowed = choose * tf.cumsum(previous, axis=1)
        return allowed * tf.math.cumprod(1 - allowed, axis=1, exclusive=True)
    if mode != "recursive":
        raise ValueError(f"mode must be 'recursive', 'parallel' or 'hard', not {mode!r}.")

    def advance(before: Any, step: Any) -> Any:
        (_, moving_on), (chance, starting_here) = before, step
        reached = moving_on + starting_here
        return tuple(
            tf.ensure_shape(part, nobody.shape) for part in (reached * chance, reached * (1 - chance))
        )

    nobody = tf.zeros_like(choose[:, 0])
    stopped, _ = tf.scan(advance, (tf.transpose(choose), tf.transpose(previous)), (nobody, nobody))
    return tf.transpose(stopped)


def monotonic_probability_fn(
    score: tf.Tensor, previous_alignments: Any, sigmoid_noise: float, mode: str, seed: int | None = None
) -> tf.Tensor:
    if sigmoid_noise > 0:
        score += sigmoid_noise * tf.random.normal(tf.shape(score), dtype=score.dtype, seed=seed)
    choose = tf.cast(score > 0, score.dtype) if mode == "hard" else tf.sigmoid(score)
    return monotonic_attention(choose, previous_alignments, mode)


class BaseMonotonicAttentionMechanism(BaseAttentionMechanism):
    def initial_alignments(self, batch_size: Any, dtype: tf.DType) -> tf.Tensor:
        """Start at the first step of the memory."""
        return tf.one_hot(tf.zeros([batch_size], tf.int32), self._alignments_size, dtype=dtype)


class BahdanauMonotonicAttention(BaseMonotonicAttentionMechanism):
    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: int | None = None,
        score_bias_init: Any = 0.0,
        mode: str = "parallel",
        dtype: tf.DType | None = None,
        name: str = "BahdanauMonotonicAttention",
    ) -> None:
        super().__init__(
            projection(num_units, "query_layer", dtype),
            memory,
            _probability_fn(sigmoid_noise, mode, sigmoid_noise_seed),
            memory_sequence_length,
            projection(num_units, "memory_layer", dtype),
            score_mask_value=score_mask_value,
            name=name,
        )
        self._num_units, self._normalize, self._name = num_units, normalize, name
        self._score_bias_init = score_bias_init

    def __call__(self, query: tf.Tensor, state: Any) -> tuple[tf.Tensor, tf.Tensor]:
        with tf1.variable_scope(None, "bahdanau_monotonic_attention"):
            score = score_as_bahdanau(query, self._keys, self.query_layer, self._num_units, self._normalize)
            score = _with_bias(score, self._score_bias_init)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


class LuongMonotonicAttention(BaseMonotonicAttentionMechanism):
    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: int | None = None,
        score_bias_init: Any = 0.0,
        mode: str = "parallel",
        dtype: tf.DType | None = None,
        name: str = "LuongMonotonicAttention",
    ) -> None:
        super().__init__(
            None,
            memory,
            _probability_fn(sigmoid_noise, mode, sigmoid_noise_seed),
            memory_sequence_length,
            projection(num_units, "memory_layer", dtype),
            score_mask_value=score_mask_value,
            name=name,
        )
        self._num_units, self._scale, self._name = num_units, scale, name
        self._score_bias_init = score_bias_init

    def __call__(self, query: tf.Tensor, state: Any) -> tuple[tf.Tensor, tf.Tensor]:
        with tf1.variable_scope(None, "luong_monotonic_attention"):
            score = _with_bias(score_as_luong(query, self._keys, self._scale), self._score_bias_init)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


def _probability_fn(sigmoid_noise: float, mode: str, seed: int | None) -> Any:
    return functools.partial(monotonic_probability_fn, sigmoid_noise=sigmoid_noise, mode=mode, seed=seed)


def _with_bias(score: tf.Tensor, initializer: Any) -> tf.Tensor:
    return score + tf1.get_variable("attention_score_bias", dtype=score.dtype, initializer=initializer)
