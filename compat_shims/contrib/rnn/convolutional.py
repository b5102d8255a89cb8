"""LSTMs whose inputs and states are signals, images or volumes, with the channels last."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import LSTMStateTuple, RNNCell, Step, depth, joined
from compat_shims.contrib.rnn.lstms import next_memory
from compat_shims.namespace.modules import tf1


class ConvLSTMCell(RNNCell):  # type: ignore[misc]
    def __init__(
        self,
        conv_ndims: int,
        input_shape: Sequence[int],
        output_channels: int,
        kernel_shape: Sequence[int],
        use_bias: bool = True,
        skip_connection: bool = False,
        forget_bias: float = 1.0,
        initializers: Any = None,  # It had no effect in 1.15.
        name: str = "conv_lstm_cell",
    ) -> None:
        super().__init__(name=name)
        *extent, input_channels = input_shape
        if len(extent) != conv_ndims:
            raise ValueError(f"input_shape needs {conv_ndims} sizes and the channels, not {input_shape}.")
        self._output_channels, self._kernel_shape = output_channels, list(kernel_shape)
        self._use_bias, self._skip_connection, self._forget_bias = use_bias, skip_connection, forget_bias
        self._memory_size = tf.TensorShape([*extent, output_channels])
        skipped_channels = input_channels if skip_connection else 0
        self._output_size = tf.TensorShape([*extent, output_channels + skipped_channels])

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._memory_size, self._memory_size)

    @property
    def output_size(self) -> tf.TensorShape:
        return self._output_size

    def call(self, inputs: tf.Tensor, state: Any, scope: Any = None) -> Step:
        memory, output = state
        channels, size = joined([inputs, output]), 4 * self._output_channels
        kernel = tf1.get_variable("kernel", [*self._kernel_shape, depth(channels.shape), size], inputs.dtype)
        gates = tf.nn.convolution(channels, kernel, padding="SAME")
        if self._use_bias:
            gates += tf1.get_variable("biases", [size], inputs.dtype, tf1.zeros_initializer())
        admit, candidate, forget, emit = tf.split(gates, 4, -1)
        memory = next_memory(memory, admit, tf.tanh(candidate), forget + self._forget_bias)
        output = tf.sigmoid(emit) * tf.tanh(memory)
        if self._skip_connection:
            output = joined([output, inputs])
        return output, LSTMStateTuple(memory, output)


class Conv1DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_1d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(1, name=name, **kwargs)


class Conv2DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_2d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(2, name=name, **kwargs)


class Conv3DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_3d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(3, name=name, **kwargs)
