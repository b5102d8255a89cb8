"""The loop that runs a decoder until every sequence has finished, and the simplest decoder."""

import abc
import contextlib
from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims import internals
from compat_shims.contrib.rnn.base import require_cell, transpose_batch_time
from compat_shims.contrib.seq2seq.helpers import Helper, tensor_of_rank
from compat_shims.namespace.modules import tf1


class Decoder(abc.ABC):
    @property
    def batch_size(self) -> Any:
        raise NotImplementedError

    @property
    def output_size(self) -> Any:
        raise NotImplementedError

    @property
    def output_dtype(self) -> Any:
        raise NotImplementedError

    @property
    def tracks_own_finished(self) -> bool:
        """Whether a row that has finished can come back to life, as when beams change places."""
        return False

    @abc.abstractmethod
    def initialize(self, name: str | None = None) -> tuple[Any, Any, Any]:
        """Return which sequences have finished, the first inputs and the first state."""

    @abc.abstractmethod
    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> tuple[Any, Any, Any, Any]:
        """Return the outputs, the next state, the next inputs, and which sequences have finished."""

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        """Return other time-major outputs and another final state. A decoder need not define this."""
        raise NotImplementedError


class CellDecoder(Decoder):
    """A decoder that runs a cell, and then perhaps a layer."""

    def __init__(self, cell: Any, output_layer: Any) -> None:
        require_cell(cell)
        if output_layer is not None and not hasattr(output_layer, "compute_output_shape"):
            raise TypeError(f"output_layer must be a layer, such as tf.layers.Dense, not {output_layer!r}.")
        self._cell, self._output_layer = cell, output_layer

    def _rnn_output_size(self) -> Any:
        if self._output_layer is None:
            return self._cell.output_size
        batched = tf.nest.map_structure(tf.TensorShape([None]).concatenate, self._cell.output_size)
        return tf.nest.map_structure(
            lambda shape: shape[1:], self._output_layer.compute_output_shape(batched)
        )


class BasicDecoderOutput(NamedTuple):
    rnn_output: Any
    sample_id: Any


class BasicDecoder(CellDecoder):
    def __init__(self, cell: Any, helper: Helper, initial_state: Any, output_layer: Any = None) -> None:
        super().__init__(cell, output_layer)
        if not isinstance(helper, Helper):
            raise TypeError(f"helper must be a Helper, not {helper!r}.")
        self._helper, self._initial_state = helper, initial_state

    @property
    def batch_size(self) -> Any:
        return self._helper.batch_size

    @property
    def output_size(self) -> BasicDecoderOutput:
        return BasicDecoderOutput(self._rnn_output_size(), self._helper.sample_ids_shape)

    @property
    def output_dtype(self) -> BasicDecoderOutput:
        dtype = tf.nest.flatten(self._initial_state)[0].dtype
        dtypes = tf.nest.map_structure(lambda _: dtype, self._rnn_output_size())
        return BasicDecoderOutput(dtypes, self._helper.sample_ids_dtype)

    def initialize(self, name: str | None = None) -> tuple[Any, Any, Any]:
        return *self._helper.initialize(), self._initial_state

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> tuple[Any, Any, Any, Any]:
        with tf1.name_scope(name, "BasicDecoderStep"):
            outputs, state = self._cell(inputs, state)
            if self._output_layer is not None:
                outputs = self._output_layer(outputs)
            seen = {"time": time, "outputs": outputs, "state": state}
            ids = self._helper.sample(**seen)
            finished, inputs, state = self._helper.next_inputs(**seen, sample_ids=ids)
        return BasicDecoderOutput(outputs, ids), state, inputs, finished


class _Progress(NamedTuple):
    time: tf.Tensor
    outputs: Any
    state: Any
    inputs: Any
    finished: tf.Tensor
    lengths: tf.Tensor


def dynamic_decode(
    decoder: Decoder,
    output_time_major: bool = False,
    impute_finished: bool = False,
    maximum_iterations: Any = None,
    parallel_iterations: int = 32,
    swap_memory: bool = False,
    scope: Any = None,
    **kwargs: Any,  # They had no effect on a `Decoder` in 1.15.
) -> tuple[Any, Any, tf.Tensor]:
    """Return the outputs of all steps, the final state, and the length of each sequence."""
    if not isinstance(decoder, Decoder):
        raise TypeError(f"decoder must be a Decoder, not {decoder!r}.")
    with tf1.variable_scope(scope, "decoder") as variables:
        if variables.caching_device is None and internals.may_cache_variables():
            variables.set_caching_device(lambda op: op.device)
        if maximum_iterations is not None:
            maximum_iterations = tensor_of_rank(maximum_iterations, "maximum_iterations", 0, tf.int32)
        end = _Progress(
            *tf1.while_loop(
                lambda *parts: ~tf.reduce_all(_Progress(*parts).finished),
                lambda *parts: tuple(_advance(decoder, _Progress(*parts), impute_finished)),
                tuple(_start(decoder, maximum_iterations)),
                parallel_iterations=parallel_iterations,
                swap_memory=swap_memory,
                maximum_iterations=maximum_iterations,
            )
        )
        outputs, state = tf.nest.map_structure(lambda array: array.stack(), end.outputs), end.state
        with contextlib.suppress(NotImplementedError):
            outputs, state = decoder.finalize(outputs, state, end.lengths)
        if not output_time_major:
            outputs = tf.nest.map_structure(transpose_batch_time, outputs)
    return outputs, state, end.lengths


def _start(decoder: Decoder, maximum_iterations: tf.Tensor | None) -> _Progress:
    finished, inputs, state = decoder.initialize()
    batch_shape = tf.TensorShape([tf.get_static_value(tf.convert_to_tensor(decoder.batch_size))])
    # XLA cannot grow an array.
    is_fixed = tf.__internal__.get_enclosing_xla_context() is not None
    if is_fixed and maximum_iterations is None:
        raise ValueError("Under XLA, dynamic_decode needs maximum_iterations.")

    def empty_array(size: Any, dtype: tf.DType) -> tf.TensorArray:
        shape = batch_shape.concatenate(size) if isinstance(size, tf.TensorShape) and size.rank else None
        length = maximum_iterations if is_fixed else 0
        return tf.TensorArray(dtype, length, dynamic_size=not is_fixed, element_shape=shape)

    outputs = tf.nest.map_structure(empty_array, decoder.output_size, decoder.output_dtype)
    return _Progress(tf.constant(0), outputs, state, inputs, finished, tf.zeros_like(finished, tf.int32))


def _advance(decoder: Decoder, before: _Progress, impute_finished: bool) -> _Progress:
    time, was_finished = before.time, before.finished
    outputs, state, inputs, finished = decoder.step(time, before.inputs, before.state)
    if not decoder.tracks_own_finished:
        finished = tf.logical_or(finished, was_finished)

    def freeze(old: Any, new: Any) -> Any:
        if isinstance(old, tf.TensorArray):
            return new
        new.set_shape(old.shape)
        return new if new.shape.rank == 0 else tf1.where(was_finished, old, new)

    def blank(new: tf.Tensor) -> tf.Tensor:
        new.set_shape(was_finished.shape.concatenate(new.shape[was_finished.shape.rank :]))
        return tf1.where(was_finished, tf.zeros_like(new), new)

    if impute_finished:
        outputs = tf.nest.map_structure(blank, outputs)
        state = tf.nest.map_structure(freeze, before.state, state)
    arrays = tf.nest.map_structure(lambda array, new: array.write(time, new), before.outputs, outputs)
    return _Progress(
        time + 1, arrays, state, inputs, finished, tf.where(was_finished, before.lengths, time + 1)
    )
