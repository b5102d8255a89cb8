"""What a `BasicDecoder` asks at each step: which ids to pick, what to read next, and who has finished."""

import abc
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compat_shims.contrib.seq2seq.sampling import categorical_sample
from compat_shims.namespace.modules import tf1

# Which sequences have finished, and the first inputs.
Start = tuple[tf.Tensor, Any]
# Which sequences have finished, the next inputs, and the next state.
Advance = tuple[tf.Tensor, Any, Any]


class Helper(abc.ABC):
    @property
    @abc.abstractmethod
    def batch_size(self) -> Any: ...

    @property
    @abc.abstractmethod
    def sample_ids_shape(self) -> tf.TensorShape:
        """The shape of what `sample` returns, without the batch."""

    @property
    @abc.abstractmethod
    def sample_ids_dtype(self) -> tf.DType: ...

    @abc.abstractmethod
    def initialize(self, name: str | None = None) -> Start: ...

    @abc.abstractmethod
    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any: ...

    @abc.abstractmethod
    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Advance: ...


class SizedHelper(Helper):
    """Reads its sizes from attributes. Samples are single ids unless a subclass says otherwise."""

    _batch_size: Any = None
    _sample_ids_shape = tf.TensorShape([])
    _sample_ids_dtype = tf.int32

    @property
    def batch_size(self) -> Any:
        if self._batch_size is None:
            raise ValueError("The batch size is not known until initialize has been called.")
        return self._batch_size

    @property
    def sample_ids_shape(self) -> tf.TensorShape:
        return self._sample_ids_shape

    @property
    def sample_ids_dtype(self) -> tf.DType:
        return self._sample_ids_dtype


class CustomHelper(SizedHelper):
    """Leaves each answer to a function."""

    def __init__(
        self,
        initialize_fn: Callable[[], Start],
        sample_fn: Callable[..., Any],
        next_inputs_fn: Callable[..., Advance],
        sample_ids_shape: Any = None,
        sample_ids_dtype: tf.DType | None = None,
    ) -> None:
        self._initialize_fn, self._sample_fn, self._next_inputs_fn = initialize_fn, sample_fn, next_inputs_fn
        self._sample_ids_shape = tf.TensorShape(sample_ids_shape or [])
        self._sample_ids_dtype = sample_ids_dtype or tf.int32

    def initialize(self, name: str | None = None) -> Start:
        with tf1.name_scope(name, "CustomHelperInitialize"):
            finished, inputs = self._initialize_fn()
            if self._batch_size is None:
                self._batch_size = tf.size(finished)
        return finished, inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        with tf1.name_scope(name, "CustomHelperSample"):
            return self._sample_fn(time=time, outputs=outputs, state=state)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Advance:
        with tf1.name_scope(name, "CustomHelperNextInputs"):
            return self._next_inputs_fn(time=time, outputs=outputs, state=state, sample_ids=sample_ids)


class InferenceHelper(SizedHelper):
    """Feeds samples of any shape back in, until `end_fn` says that they end their sequences."""

    def __init__(
        self,
        sample_fn: Callable[[Any], Any],
        sample_shape: Any,
        sample_dtype: tf.DType,
        start_inputs: Any,
        end_fn: Callable[[Any], tf.Tensor],
        next_inputs_fn: Callable[[Any], Any] | None = None,
    ) -> None:
        self._sample_fn, self._end_fn, self._next_inputs_fn = sample_fn, end_fn, next_inputs_fn
        self._sample_ids_shape, self._sample_ids_dtype = tf.TensorShape(sample_shape), sample_dtype
        self._start_inputs = tf.convert_to_tensor(start_inputs)
        self._batch_size = tf.shape(self._start_inputs)[0]

    def initialize(self, name: str | None = None) -> Start:
        return tf.fill([self._batch_size], False), self._start_inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        return self._sample_fn(outputs)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Advance:
        inputs = self._next_inputs_fn(sample_ids) if self._next_inputs_fn else sample_ids
        return self._end_fn(sample_ids), inputs, state


class GreedyEmbeddingHelper(SizedHelper):
    """Feeds the embedding of the likeliest id back in, until that id is `end_token`."""

    def __init__(self, embedding: Any, start_tokens: Any, end_token: Any) -> None:
        self._embedding_fn = as_lookup(embedding)
        self._start_tokens = tensor_of_rank(start_tokens, "start_tokens", 1, tf.int32)
        self._end_token = tensor_of_rank(end_token, "end_token", 0, tf.int32)
        self._batch_size = tf.size(self._start_tokens)
        self._start_inputs = self._embedding_fn(self._start_tokens)

    def initialize(self, name: str | None = None) -> Start:
        return tf.fill([self._batch_size], False), self._start_inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        return tf.argmax(outputs, -1, tf.int32)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Advance:
        finished = tf.equal(sample_ids, self._end_token)
        return (
            finished,
            unless_all(finished, self._start_inputs, lambda: self._embedding_fn(sample_ids)),
            state,
        )


class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    """Draws each id from the softmax of the outputs."""

    def __init__(
        self,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        softmax_temperature: Any = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(embedding, start_tokens, end_token)
        self._softmax_temperature, self._seed = softmax_temperature, seed

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        logits = outputs if self._softmax_temperature is None else outputs / self._softmax_temperature
        return categorical_sample(logits, seed=self._seed)


def as_lookup(embedding: Any) -> Any:
    """Return a function from ids to inputs, given such a function or a table."""
    return embedding if callable(embedding) else lambda ids: tf1.nn.embedding_lookup(embedding, ids)


def tensor_of_rank(value: Any, name: str, rank: int, dtype: tf.DType | None = None) -> tf.Tensor:
    tensor = tf.convert_to_tensor(value, dtype, name=name)
    if tensor.shape.rank != rank:
        raise ValueError(f"{name} must have rank {rank}, but its shape is {tensor.shape}.")
    return tensor


def unless_all(finished: tf.Tensor, filler: Any, compute: Callable[[], Any]) -> Any:
    """Compute the next inputs only if some sequence will read them."""
    return tf1.cond(tf.reduce_all(finished), lambda: filler, compute)
