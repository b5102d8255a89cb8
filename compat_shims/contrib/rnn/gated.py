"""Gated cells that are neither an LSTM nor a GRU."""

from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import (
    Activation,
    LayerRNNCell,
    LinearCell,
    LSTMStateTuple,
    Step,
    blend,
    depth,
)
from compat_shims.namespace.modules import tf1


class NASCell(LayerRNNCell):  # type: ignore[misc]
    """The cell that neural architecture search found: a binary tree over eight gates."""

    def __init__(
        self,
        num_units: int,
        num_proj: int | None = None,
        use_bias: bool = False,
        reuse: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(_reuse=reuse, **kwargs)
        self._num_units, self._num_proj, self._use_bias = num_units, num_proj, use_bias

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._num_units, self.output_size)

    @property
    def output_size(self) -> int:
        return self._num_proj or self._num_units

    def build(self, inputs_shape: Any) -> None:
        size = 8 * self._num_units
        self.recurrent_kernel = self.add_weight("recurrent_kernel", [self.output_size, size])
        self.kernel = self.add_weight("kernel", [depth(inputs_shape), size])
        if self._use_bias:
            self.bias = self.add_weight("bias", [size], initializer=tf1.zeros_initializer())
        if self._num_proj:
            self.projection_weights = self.add_weight("projection_weights", [self._num_units, self._num_proj])
        self.built = True

    def call(self, inputs: tf.Tensor, state: Any) -> Step:
        memory, output = state
        recurrent = tf.matmul(output, self.recurrent_kernel)
        x = tf.split(tf.matmul(inputs, self.kernel), 8, 1)
        h = tf.split(recurrent + self.bias if self._use_bias else recurrent, 8, 1)
        sigmoid, tanh, relu = tf.sigmoid, tf.tanh, tf.nn.relu
        written = tanh(sigmoid(x[0] + h[0]) * relu(x[1] + h[1]))
        memory = tanh(written + memory) * tanh(sigmoid(x[2] + h[2]) + relu(x[3] * h[3]))
        left = tanh(tanh(x[4] + h[4]) * sigmoid(x[5] + h[5]))
        right = sigmoid(tanh(x[6] + h[6]) + sigmoid(x[7] + h[7]))
        output = tanh(memory * tanh(left + right))
        if self._num_proj:
            output = tf.matmul(output, self.projection_weights)
        return output, LSTMStateTuple(memory, output)


class _UpdateGateCell(LinearCell):
    def __init__(self, num_units: int, initializer: Any, forget_bias: float, reuse: bool | None) -> None:
        super().__init__(reuse, initializer)
        self._num_units, self._forget_bias = num_units, forget_bias

    @property
    def state_size(self) -> int:
        return self._num_units

    @property
    def output_size(self) -> int:
        return self._num_units

    def _update(self, logits: tf.Tensor, old: tf.Tensor, activation: Activation) -> tf.Tensor:
        gate, candidate = tf.split(logits, 2, 1)
        return blend(tf.sigmoid(gate + self._forget_bias), old, activation(candidate))


class UGRNNCell(_UpdateGateCell):
    """A plain RNN with one gate that keeps or replaces its state."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        forget_bias: float = 1.0,
        activation: Activation = tf.tanh,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(num_units, initializer, forget_bias, reuse)
        self._activation = activation

    def call(self, inputs: tf.Tensor, state: tf.Tensor) -> Step:
        state = self._update(self._project([inputs, state], 2 * self._num_units), state, self._activation)
        return state, state


class IntersectionRNNCell(_UpdateGateCell):
    """Has one gate along time, and another from its input to its output."""

    def __init__(
        self,
        num_units: int,
        num_in_proj: int | None = None,
        initializer: Any = None,
        forget_bias: float = 1.0,
        y_activation: Activation = tf.nn.relu,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(num_units, initializer, forget_bias, reuse)
        self._may_project, self._y_activation = bool(num_in_proj), y_activation

    def call(self, inputs: tf.Tensor, state: tf.Tensor) -> Step:
        if depth(inputs.shape) != self._num_units:
            if not self._may_project:
                raise ValueError(f"The input must have {self._num_units} units, unless num_in_proj is set.")
            inputs = self._project(inputs, self._num_units, "in_projection")
        along_time, along_depth = tf.split(self._project([inputs, state], 4 * self._num_units), 2, 1)
        return self._update(along_depth, inputs, self._y_activation), self._update(along_time, state, tf.tanh)
