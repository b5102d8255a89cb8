"""Cells that add a step before or after another cell."""

import math
from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import Activation, LinearCell, Step, depth, joined, require_cell
from compat_shims.contrib.rnn.scores import additive_scores, weighted_sum
from compat_shims.namespace.modules import tf1


class _Wrapper(LinearCell):
    """Has the sizes and the state of the cell inside it."""

    def __init__(self, cell: Any, reuse: bool | None = None) -> None:
        super().__init__(reuse)
        require_cell(cell)
        self._cell = cell

    @property
    def state_size(self) -> Any:
        return self._cell.state_size

    @property
    def output_size(self) -> Any:
        return self._cell.output_size

    def zero_state(self, batch_size: Any, dtype: tf.DType) -> Any:
        return self._cell.zero_state(batch_size, dtype)


class EmbeddingWrapper(_Wrapper):
    """Takes ids, and gives the cell their embeddings."""

    def __init__(
        self,
        cell: Any,
        embedding_classes: int,
        embedding_size: int,
        initializer: Any = None,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(cell, reuse)
        if min(embedding_classes, embedding_size) < 1:
            raise ValueError(f"An embedding cannot have the shape {[embedding_classes, embedding_size]}.")
        self._shape = [embedding_classes, embedding_size]
        self._initializer = initializer

    def call(self, inputs: tf.Tensor, state: Any) -> Any:
        unit_variance = tf1.random_uniform_initializer(-math.sqrt(3), math.sqrt(3))
        initializer = self._initializer or tf1.get_variable_scope().initializer or unit_variance
        dtype = tf.nest.flatten(state)[0].dtype
        with tf1.device("/cpu:0"):
            table = tf1.get_variable("embedding", self._shape, dtype, initializer)
            embedded = tf1.nn.embedding_lookup(table, tf.reshape(inputs, [-1]))
        return self._cell(embedded, state)


class InputProjectionWrapper(_Wrapper):
    def __init__(
        self,
        cell: Any,
        num_proj: int,
        activation: Activation | None = None,
        input_size: int | None = None,  # It had no effect in 1.15.
        reuse: bool | None = None,
    ) -> None:
        super().__init__(cell, reuse)
        self._num_proj, self._activation = num_proj, activation

    def call(self, inputs: Any, state: Any) -> Any:
        projected = self._project(inputs, self._num_proj)
        return self._cell(self._activation(projected) if self._activation else projected, state)


class OutputProjectionWrapper(_Wrapper):
    def __init__(
        self, cell: Any, output_size: int, activation: Activation | None = None, reuse: bool | None = None
    ) -> None:
        super().__init__(cell, reuse)
        if output_size < 1:
            raise ValueError(f"output_size must be positive, not {output_size}.")
        self._output_size, self._activation = output_size, activation

    @property
    def output_size(self) -> int:
        return self._output_size

    def call(self, inputs: Any, state: Any) -> Step:
        output, state = self._cell(inputs, state)
        projected = self._project(output, self._output_size)
        return self._activation(projected) if self._activation else projected, state


class HighwayWrapper(_Wrapper):
    """Mixes the cell's input into its output through learned gates."""

    def __init__(
        self, cell: Any, couple_carry_transform_gates: bool = True, carry_bias_init: float = 1.0
    ) -> None:
        super().__init__(cell)
        self._is_coupled, self._carry_bias = couple_carry_transform_gates, carry_bias_init

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Step:
        # This wrapper has no scope of its own: its variables join the caller's.
        outputs, state = self._cell(inputs, state, scope=scope)
        return tf.nest.map_structure(self._mix, inputs, outputs), state

    def _mix(self, carried: tf.Tensor, output: tf.Tensor) -> tf.Tensor:
        carried.shape.assert_is_compatible_with(output.shape)
        size = depth(carried.shape)

        def gate(name: str, start: float) -> tf.Tensor:
            kernel = tf1.get_variable(f"{name}_w", [size, size])
            bias = tf1.get_variable(f"{name}_b", [size], initializer=tf1.constant_initializer(start))
            return tf.sigmoid(tf.matmul(carried, kernel) + bias)

        carry = gate("carry", self._carry_bias)
        transform = 1 - carry if self._is_coupled else gate("transform", -self._carry_bias)
        return carry * carried + transform * output


class AttentionCellWrapper(LinearCell):
    """Attends to a window of its own last `attn_length` outputs.

    The state is that of the cell, the last context, and the window as one row.
    """

    def __init__(
        self,
        cell: Any,
        attn_length: int,
        attn_size: int | None = None,
        attn_vec_size: int | None = None,
        input_size: int | None = None,
        state_is_tuple: bool = True,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(reuse)
        require_cell(cell)
        if attn_length < 1:
            raise ValueError(f"attn_length must be positive, not {attn_length}.")
        if not state_is_tuple and tf.nest.is_nested(cell.state_size):
            raise ValueError("The cell's state is a tuple, so state_is_tuple must be True.")
        self._cell, self._input_size, self._state_is_tuple = cell, input_size, state_is_tuple
        self._attn_length = attn_length
        self._attn_size: int = attn_size or cell.output_size
        self._attn_vec_size = attn_vec_size or self._attn_size
        self._part_sizes = (cell.state_size, self._attn_size, attn_length * self._attn_size)

    @property
    def state_size(self) -> Any:
        return self._part_sizes if self._state_is_tuple else sum(self._part_sizes)

    @property
    def output_size(self) -> int:
        return self._attn_size

    def call(self, inputs: tf.Tensor, state: Any) -> Step:
        cell_state, context, window = state if self._state_is_tuple else tf.split(state, self._part_sizes, 1)
        inputs = self._project([inputs, context], self._input_size or depth(inputs.shape))
        cell_output, cell_state = self._cell(inputs, cell_state)
        context = self._attend(cell_state, tf.reshape(window, [-1, self._attn_length, self._attn_size]))
        output = self._project([cell_output, context], self._attn_size, "attn_output_projection")
        parts = cell_state, context, joined([window[:, self._attn_size :], output])
        return output, parts if self._state_is_tuple else joined(parts)

    def _attend(self, query: Any, window: tf.Tensor) -> tf.Tensor:
        kernel = tf1.get_variable("attention/attn_w", [1, 1, self._attn_size, self._attn_vec_size])
        direction = tf1.get_variable("attention/attn_v", [self._attn_vec_size])
        keys = tf.matmul(window, tf.squeeze(kernel, [0, 1]))
        query = self._project(query, self._attn_vec_size, "attention")
        return weighted_sum(tf.nn.softmax(additive_scores(query, keys, direction)), window)
