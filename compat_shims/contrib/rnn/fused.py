"""Layers that take a whole time-major sequence: a `[time, batch, depth]` tensor, or a list of its steps."""

import abc
from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import Layer, LSTMStateTuple, Step, size_of
from compat_shims.contrib.rnn.blocks import LSTMKernel
from compat_shims.namespace.modules import tf1


class FusedRNNCell(abc.ABC):
    @abc.abstractmethod
    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: tf.DType | None = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> Step:
        """Return the outputs, in the form of `inputs`, and the final state."""


class FusedRNNCellAdaptor(FusedRNNCell):
    """Runs an ordinary cell over the sequence."""

    def __init__(self, cell: Any, use_dynamic_rnn: bool = False) -> None:
        self._cell, self._use_dynamic_rnn = cell, use_dynamic_rnn

    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: tf.DType | None = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> Step:
        options = {"initial_state": initial_state, "dtype": dtype, "sequence_length": sequence_length}
        if self._use_dynamic_rnn:
            outputs, state = tf1.nn.dynamic_rnn(
                self._cell, _as_tensor(inputs), time_major=True, scope=scope, **options
            )
        else:
            outputs, state = tf1.nn.static_rnn(self._cell, _as_list(inputs), scope=scope, **options)
        return _in_form_of(inputs, outputs), state


class TimeReversedFusedRNN(FusedRNNCell):
    """Runs a fused cell from the end of each sequence to its start."""

    def __init__(self, cell: Any) -> None:
        self._cell = cell

    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: tf.DType | None = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> Step:
        def backwards(steps: Any) -> Any:
            # As in 1.15, a list is reversed whole, padding included.
            if isinstance(steps, list) or sequence_length is None:
                return steps[::-1]
            return tf.reverse_sequence(steps, sequence_length, seq_axis=0, batch_axis=1)

        outputs, state = self._cell(
            backwards(inputs),
            initial_state=initial_state,
            dtype=dtype,
            sequence_length=sequence_length,
            scope=scope,
        )
        return backwards(outputs), state


class LSTMBlockFusedCell(Layer):  # type: ignore[misc]
    """An LSTM over the whole sequence in one op."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        reuse: bool | None = None,
        dtype: tf.DType | None = None,
        name: str = "lstm_fused_cell",
    ) -> None:
        super().__init__(_reuse=reuse, name=name, dtype=dtype)
        self.num_units = num_units
        self._lstm = LSTMKernel(num_units, forget_bias, cell_clip, use_peephole)

    def build(self, input_shape: Any) -> None:
        self._lstm.build(self, input_shape[0] if isinstance(input_shape, list) else input_shape)
        self.built = True

    def call(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: tf.DType | None = None,
        sequence_length: Any = None,
    ) -> Step:
        sequence = _as_tensor(inputs)
        steps, batch_size = size_of(sequence, 0), size_of(sequence, 1)
        if initial_state is None:
            if dtype is None:
                raise ValueError("Pass initial_state or dtype.")
            initial_state = 2 * [tf.zeros([batch_size, self.num_units], dtype)]
        if sequence_length is None:
            memories, outputs = self._lstm.run(sequence, initial_state, steps)
            return _in_form_of(inputs, outputs), LSTMStateTuple(memories[-1], outputs[-1])

        lengths = tf.cast(sequence_length, tf.int32)
        memories, outputs = self._lstm.run(sequence, initial_state, tf.reduce_max(lengths))
        outputs *= tf.expand_dims(tf.transpose(tf.sequence_mask(lengths, steps, outputs.dtype)), 2)
        ends = tf.stack([lengths, tf.range(batch_size)], 1)
        final_state = (
            tf.gather_nd(tf.concat([[start], later], 0), ends)
            for start, later in zip(initial_state, (memories, outputs), strict=True)
        )
        return _in_form_of(inputs, outputs), LSTMStateTuple(*final_state)


def _as_tensor(steps: Any) -> tf.Tensor:
    return tf.stack(steps) if isinstance(steps, list) else steps


def _as_list(steps: Any) -> Any:
    return steps if isinstance(steps, list) else tf.unstack(steps)


def _in_form_of(inputs: Any, outputs: Any) -> Any:
    return _as_list(outputs) if isinstance(inputs, list) else _as_tensor(outputs)
