"""Attention mechanisms: each turns a query into weights over the steps of a memory."""

import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import size_of, zero_state_tensors
from compat_shims.contrib.rnn.scores import additive_scores, dot_scores
from compat_shims.namespace.modules import tf1

KeyValueFn = Callable[[Any, Any], tuple[Any, Any]]


class AttentionMechanism:
    @property
    def alignments_size(self) -> Any:
        raise NotImplementedError

    @property
    def state_size(self) -> Any:
        raise NotImplementedError


class BaseAttentionMechanism(AttentionMechanism):
    """Holds a `[batch, time, ...]` memory as keys and values, with its padding masked."""

    def __init__(
        self,
        query_layer: Any,
        memory: Any,
        probability_fn: Callable[[tf.Tensor, Any], tf.Tensor],
        memory_sequence_length: Any = None,
        memory_layer: Any = None,
        check_inner_dims_defined: bool = True,
        score_mask_value: Any = None,
        custom_key_value_fn: KeyValueFn | None = None,
        name: str | None = None,
    ) -> None:
        if not callable(probability_fn):
            raise TypeError(f"probability_fn must be callable, not {probability_fn!r}.")
        self._query_layer, self._memory_layer = query_layer, memory_layer
        with tf1.name_scope(name, "BaseAttentionMechanismInit"):
            values = prepare_memory(memory, memory_sequence_length, None, check_inner_dims_defined)
            keys = values if memory_layer is None else memory_layer(values)
            self._keys, self._values = (
                custom_key_value_fn(keys, values) if custom_key_value_fn else (keys, values)
            )
            self._batch_size, self._alignments_size = size_of(self._keys, 0), size_of(self._keys, 1)
            # Checked here, so that the decoder's loop does not repeat the check.
            lengths = None if memory_sequence_length is None else _positive(memory_sequence_length)
        self.dtype = keys.dtype.name
        fill = -math.inf if score_mask_value is None else score_mask_value

        def masked_probabilities(score: tf.Tensor, previous: Any) -> tf.Tensor:
            if lengths is not None:
                score = mask_score(score, None, tf.sequence_mask(lengths, tf.shape(score)[1]), fill)
            return probability_fn(score, previous)

        self._probability_fn = masked_probabilities

    @property
    def memory_layer(self) -> Any:
        return self._memory_layer

    @property
    def query_layer(self) -> Any:
        return self._query_layer

    @property
    def keys(self) -> Any:
        return self._keys

    @property
    def values(self) -> Any:
        return self._values

    @property
    def batch_size(self) -> Any:
        return self._batch_size

    @property
    def alignments_size(self) -> Any:
        return self._alignments_size

    @property
    def state_size(self) -> Any:
        return self._alignments_size

    def initial_alignments(self, batch_size: Any, dtype: tf.DType) -> Any:
        return zero_state_tensors(self._alignments_size, batch_size, dtype)

    def initial_state(self, batch_size: Any, dtype: tf.DType) -> Any:
        return self.initial_alignments(batch_size, dtype)


class LuongAttention(BaseAttentionMechanism):
    """Multiplicative attention."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        probability_fn: Callable[[tf.Tensor], tf.Tensor] | None = None,
        score_mask_value: Any = None,
        dtype: tf.DType | None = None,
        custom_key_value_fn: KeyValueFn | None = None,
        name: str = "LuongAttention",
    ) -> None:
        super().__init__(
            None,
            memory,
            lambda score, _: (probability_fn or tf.nn.softmax)(score),
            memory_sequence_length,
            projection(num_units, "memory_layer", dtype),
            score_mask_value=score_mask_value,
            custom_key_value_fn=custom_key_value_fn,
            name=name,
        )
        self._num_units, self._scale, self._name = num_units, scale, name

    def __call__(self, query: tf.Tensor, state: Any) -> tuple[tf.Tensor, tf.Tensor]:
        with tf1.variable_scope(None, "luong_attention"):
            score = score_as_luong(query, self._keys, self._scale)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


class BahdanauAttention(BaseAttentionMechanism):
    """Additive attention."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        probability_fn: Callable[[tf.Tensor], tf.Tensor] | None = None,
        score_mask_value: Any = None,
        dtype: tf.DType | None = None,
        custom_key_value_fn: KeyValueFn | None = None,
        name: str = "BahdanauAttention",
    ) -> None:
        super().__init__(
            projection(num_units, "query_layer", dtype),
            memory,
            lambda score, _: (probability_fn or tf.nn.softmax)(score),
            memory_sequence_length,
            projection(num_units, "memory_layer", dtype),
            score_mask_value=score_mask_value,
            custom_key_value_fn=custom_key_value_fn,
            name=name,
        )
        self._num_units, self._normalize, self._name = num_units, normalize, name

    def __call__(self, query: tf.Tensor, state: Any) -> tuple[tf.Tensor, tf.Tensor]:
        with tf1.variable_scope(None, "bahdanau_attention"):
            score = score_as_bahdanau(query, self._keys, self.query_layer, self._num_units, self._normalize)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


def projection(units: int, name: str, dtype: Any) -> Any:
    return tf1.layers.Dense(units, use_bias=False, name=name, dtype=dtype or tf.float32)


def score_as_luong(query: tf.Tensor, keys: tf.Tensor, scale: bool) -> tf.Tensor:
    gain = tf1.get_variable("attention_g", [], query.dtype, tf1.ones_initializer()) if scale else None
    return dot_scores(query, keys, gain)


def score_as_bahdanau(
    query: tf.Tensor, keys: tf.Tensor, query_layer: Any, units: int, normalize: bool
) -> tf.Tensor:
    query, dtype = query_layer(query) if query_layer else query, query.dtype
    direction = tf1.get_variable("attention_v", [units], dtype)
    if not normalize:
        return additive_scores(query, keys, direction)
    gain = tf1.get_variable("attention_g", [], dtype, tf1.constant_initializer(math.sqrt(1 / units)))
    bias = tf1.get_variable("attention_b", [units], dtype, tf1.zeros_initializer())
    return additive_scores(query, keys, direction, gain, bias)


def hardmax(logits: Any, name: str | None = None) -> tf.Tensor:
    """Give all the weight to the highest score."""
    with tf1.name_scope(name, "Hardmax"):
        logits = tf.convert_to_tensor(logits)
        return tf.one_hot(tf.argmax(logits, -1), size_of(logits, -1), dtype=logits.dtype)


def prepare_memory(
    memory: Any,
    memory_sequence_length: Any = None,
    memory_mask: Any = None,
    check_inner_dims_defined: bool = True,
) -> Any:
    """Set the padding to zero in each tensor of `memory`."""

    def prepare(values: Any) -> tf.Tensor:
        values = tf.convert_to_tensor(values)
        if check_inner_dims_defined and not values.shape[2:].is_fully_defined():
            raise ValueError(f"Only the batch and time of a memory may be unknown, but it is {values.shape}.")
        mask = _mask_for(values, memory_sequence_length, memory_mask)
        if mask is None:
            return values
        rank = values.shape.rank or tf.rank(values)
        shape = tf.concat([tf.shape(mask), tf.ones([rank - 2], tf.int32)], 0)
        return tf.ensure_shape(values * tf.reshape(tf.cast(mask, values.dtype), shape), values.shape)

    return tf.nest.map_structure(prepare, memory)


def mask_score(
    score: tf.Tensor,
    memory_sequence_length: Any = None,
    memory_mask: Any = None,
    score_mask_value: Any = None,
) -> tf.Tensor:
    """Put `score_mask_value` in the place of the padding's scores."""
    lengths = None if memory_sequence_length is None else _positive(memory_sequence_length)
    mask = _mask_for(score, lengths, memory_mask)
    return score if mask is None else tf1.where(mask, score, tf.ones_like(score) * score_mask_value)


def _mask_for(sequences: tf.Tensor, lengths: Any, mask: Any) -> Any:
    if lengths is None:
        return mask
    if mask is not None:
        raise ValueError("Pass either memory_sequence_length or memory_mask.")
    return tf.sequence_mask(lengths, tf.shape(sequences)[1])


def _positive(lengths: Any) -> tf.Tensor:
    check = tf1.assert_positive(lengths, message="Each memory_sequence_length must be greater than zero.")
    with tf.control_dependencies([check]):
        return tf.identity(lengths)
