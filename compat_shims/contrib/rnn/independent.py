"""Cells in which each unit sees only its own past."""

from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import Activation, LayerRNNCell, LSTMStateTuple, Step, blend, depth
from compat_shims.contrib.rnn.lstms import next_memory
from compat_shims.namespace.modules import tf1


class _Cell(LayerRNNCell):  # type: ignore[misc]
    def __init__(
        self, num_units: int, activation: Activation | None, reuse: bool | None, **layer: Any
    ) -> None:
        super().__init__(_reuse=reuse, **layer)
        self._num_units, self._activation = num_units, activation or tf.tanh

    @property
    def state_size(self) -> Any:
        return self._num_units

    @property
    def output_size(self) -> int:
        return self._num_units


class _Gates:
    """Logits from a full kernel on the input, and one weight for each unit on the state."""

    def __init__(
        self,
        cell: _Cell,
        input_shape: Any,
        count: int,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        prefix: str = "",
        kernel_name: str = "kernel_w",
    ) -> None:
        size, self._count = count * cell.output_size, count
        self._kernel = cell.add_weight(
            prefix + kernel_name, [depth(input_shape), size], None, kernel_initializer
        )
        self._loop = cell.add_weight(
            f"{prefix}kernel_u", [1, size], None, tf1.random_uniform_initializer(-1, 1)
        )
        self._bias = cell.add_weight(
            f"{prefix}bias", [size], None, bias_initializer or tf1.zeros_initializer()
        )

    def __call__(self, inputs: tf.Tensor, state: tf.Tensor) -> Any:
        logits = tf.matmul(inputs, self._kernel) + tf.tile(state, [1, self._count]) * self._loop + self._bias
        return tf.split(logits, self._count, 1)


class IndRNNCell(_Cell):
    def __init__(
        self,
        num_units: int,
        activation: Activation | None = None,
        reuse: bool | None = None,
        name: str | None = None,
        dtype: tf.DType | None = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype)

    def build(self, inputs_shape: Any) -> None:
        self._gates = _Gates(self, inputs_shape, 1)
        self.built = True

    def call(self, inputs: tf.Tensor, state: tf.Tensor) -> Step:
        state = self._activation(*self._gates(inputs, state))
        return state, state


class IndyGRUCell(_Cell):
    def __init__(
        self,
        num_units: int,
        activation: Activation | None = None,
        reuse: bool | None = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: tf.DType | None = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype)
        self._initializers = kernel_initializer, bias_initializer

    def build(self, inputs_shape: Any) -> None:
        kernel, bias = self._initializers
        self._gates = _Gates(self, inputs_shape, 2, kernel, bias or tf1.ones_initializer(), "gates/")
        self._candidate = _Gates(self, inputs_shape, 1, kernel, bias, "candidate/", "kernel")
        self.built = True

    def call(self, inputs: tf.Tensor, state: tf.Tensor) -> Step:
        reset, update = map(tf.sigmoid, self._gates(inputs, state))
        state = blend(update, state, self._activation(*self._candidate(inputs, reset * state)))
        return state, state


class IndyLSTMCell(_Cell):
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        activation: Activation | None = None,
        reuse: bool | None = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: tf.DType | None = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype)
        self._forget_bias, self._initializers = forget_bias, (kernel_initializer, bias_initializer)

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._num_units, self._num_units)

    def build(self, inputs_shape: Any) -> None:
        self._gates = _Gates(self, inputs_shape, 4, *self._initializers)
        self.built = True

    def call(self, inputs: tf.Tensor, state: Any) -> Step:
        memory, output = state
        admit, candidate, forget, emit = self._gates(inputs, output)
        memory = next_memory(memory, admit, self._activation(candidate), forget + self._forget_bias)
        output = tf.sigmoid(emit) * self._activation(memory)
        return output, LSTMStateTuple(memory, output)


class SRUCell(_Cell):
    """The simple recurrent unit, whose gates depend on the input alone."""

    def __init__(
        self,
        num_units: int,
        activation: Activation | None = None,
        reuse: bool | None = None,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, **kwargs)

    def build(self, inputs_shape: Any) -> None:
        self._kernel = self.add_weight("kernel", [depth(inputs_shape), 4 * self._num_units])
        self._bias = self.add_weight("bias", [2 * self._num_units], initializer=tf1.zeros_initializer())
        self.built = True

    def call(self, inputs: tf.Tensor, state: tf.Tensor) -> Step:
        units = self._num_units
        candidate, gates, bypass = tf.split(tf.matmul(inputs, self._kernel), [units, 2 * units, units], 1)
        keep, emit = tf.split(tf.sigmoid(gates + self._bias), 2, 1)
        state = blend(keep, state, candidate)
        return blend(emit, self._activation(state), bypass), state
