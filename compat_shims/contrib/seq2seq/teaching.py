"""The helpers for training, which feed the decoder the right answers, all or part of the time."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import joined, transpose_batch_time
from compat_shims.contrib.seq2seq.helpers import (
    Advance,
    SizedHelper,
    Start,
    as_lookup,
    tensor_of_rank,
    unless_all,
)
from compat_shims.contrib.seq2seq.sampling import bernoulli_sample, categorical_sample
from compat_shims.namespace.modules import tf1


def unstack_steps(inp: tf.Tensor) -> tf.TensorArray:
    return tf.TensorArray(inp.dtype, tf.shape(inp)[0], element_shape=inp.shape[1:]).unstack(inp)


class TrainingHelper(SizedHelper):
    """Reads `inputs` step by step, whatever the decoder predicts."""

    def __init__(
        self, inputs: Any, sequence_length: Any, time_major: bool = False, name: str | None = None
    ) -> None:
        with tf1.name_scope(name, "TrainingHelper"):
            self._inputs = tf.convert_to_tensor(inputs)
            self._sequence_length = tensor_of_rank(sequence_length, "sequence_length", 1)
            self._batch_size = tf.size(self._sequence_length)
            steps = self._inputs if time_major else transpose_batch_time(self._inputs)
            self._input_tas, self._zero_inputs = unstack_steps(steps), tf.zeros_like(steps[0])

    @property
    def inputs(self) -> tf.Tensor:
        return self._inputs

    @property
    def sequence_length(self) -> tf.Tensor:
        return self._sequence_length

    def initialize(self, name: str | None = None) -> Start:
        with tf1.name_scope(name, "TrainingHelperInitialize"):
            return self._read(0)

    # These two leave out parameters of `Helper`, as they did in 1.15. Decoders pass keywords.
    def sample(self, time: Any, outputs: Any, name: str | None = None, **unused_kwargs: Any) -> Any:  # type: ignore[override]
        with tf1.name_scope(name, "TrainingHelperSample"):
            return tf.argmax(outputs, -1, tf.int32)

    def next_inputs(  # type: ignore[override]
        self, time: Any, outputs: Any, state: Any, name: str | None = None, **unused_kwargs: Any
    ) -> Advance:
        with tf1.name_scope(name, "TrainingHelperNextInputs"):
            return *self._read(time + 1), state

    def _read(self, time: Any) -> Start:
        finished = tf.less_equal(tf.cast(self._sequence_length, tf.int32), time)

        def step() -> Any:
            return tf.nest.map_structure(lambda array: array.read(time), self._input_tas)

        return finished, unless_all(finished, self._zero_inputs, step)


class ScheduledEmbeddingTrainingHelper(TrainingHelper):
    """Sometimes feeds an id drawn from the decoder's output. The other rows have -1 as their sample."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        embedding: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: int | None = None,
        scheduling_seed: int | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(inputs, sequence_length, time_major, name)
        self._embedding_fn = as_lookup(embedding)
        self._sampling_probability = _probability(sampling_probability)
        self._seed, self._scheduling_seed = seed, scheduling_seed

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:  # type: ignore[override]
        with tf1.name_scope(name, "ScheduledEmbeddingTrainingHelperSample"):
            chosen = _choose_rows(self._sampling_probability, self.batch_size, outputs, self._scheduling_seed)
            return tf.where(chosen, categorical_sample(outputs, seed=self._seed), -1)

    def next_inputs(  # type: ignore[override]
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Advance:
        finished, taught, state = super().next_inputs(time, outputs, state, name)

        def mix() -> tf.Tensor:
            rows = _rows_where(sample_ids >= 0)
            return tf.tensor_scatter_nd_update(
                taught, rows, self._embedding_fn(tf.gather_nd(sample_ids, rows))
            )

        return finished, unless_all(finished, taught, mix), state


class ScheduledOutputTrainingHelper(TrainingHelper):
    """Sometimes feeds the decoder's own output. The sample is 1 for those rows, and otherwise 0."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: int | None = None,
        next_inputs_fn: Callable[[tf.Tensor], tf.Tensor] | None = None,
        auxiliary_inputs: Any = None,
        name: str | None = None,
    ) -> None:
        self._has_auxiliary_inputs = auxiliary_inputs is not None
        if self._has_auxiliary_inputs:
            inputs = tf.concat([inputs, auxiliary_inputs], -1)
        super().__init__(inputs, sequence_length, time_major, name)
        self._sampling_probability = _probability(sampling_probability)
        self._seed, self._next_inputs_fn = seed, next_inputs_fn

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:  # type: ignore[override]
        with tf1.name_scope(name, "ScheduledOutputTrainingHelperSample"):
            return tf.cast(
                _choose_rows(self._sampling_probability, self.batch_size, outputs, self._seed), tf.int32
            )

    def next_inputs(  # type: ignore[override]
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Advance:
        finished, taught, state = super().next_inputs(time, outputs, state, name)
        chosen = tf.cast(sample_ids, tf.bool)

        def mix() -> tf.Tensor:
            rows = _rows_where(chosen)
            own = tf.gather_nd(outputs, rows)
            if self._next_inputs_fn:
                own = self._next_inputs_fn(own)
            if self._has_auxiliary_inputs:
                own = joined([own, tf.gather_nd(taught, rows)[..., tf.shape(own)[-1] :]])
            return tf.tensor_scatter_nd_update(taught, rows, own)

        return finished, unless_all(tf.reduce_all(finished) | ~chosen, taught, mix), state


def _probability(value: Any) -> tf.Tensor:
    probability = tf.convert_to_tensor(value, name="sampling_probability")
    if probability.shape.rank not in (0, 1):
        raise ValueError(f"sampling_probability must be a scalar or a vector, not {probability.shape}.")
    return probability


def _choose_rows(probability: tf.Tensor, batch_size: Any, outputs: Any, seed: int | None) -> tf.Tensor:
    # Left free, the steps of the loop would race for the seeded draws.
    with tf.control_dependencies(tf.nest.flatten(outputs)):
        return bernoulli_sample(tf.broadcast_to(probability, [batch_size]), dtype=tf.bool, seed=seed)


def _rows_where(mask: tf.Tensor) -> tf.Tensor:
    # In a `cond`, a gather has a gradient only if its indices are int32.
    return tf.cast(tf.where(mask), tf.int32)
