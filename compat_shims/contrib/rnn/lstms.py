"""Variants of the LSTM. Kernels hold the gates in the order input, candidate, forget, output."""

from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims.contrib.rnn.base import (
    Activation,
    LinearCell,
    LSTMStateTuple,
    Step,
    blend,
    clipped,
    depth,
    joined,
)
from compat_shims.namespace.modules import tf1


def next_memory(memory: tf.Tensor, admit: tf.Tensor, candidate: tf.Tensor, forget: tf.Tensor) -> tf.Tensor:
    """Update an LSTM's memory. The two gates are logits."""
    return tf.sigmoid(forget) * memory + tf.sigmoid(admit) * candidate


class _LayerNorm(NamedTuple):
    is_on: bool
    gain: float
    shift: float

    def __call__(self, values: tf.Tensor, scope: str) -> tf.Tensor:
        if not self.is_on:
            return values
        shape, dtype = [depth(values.shape)], values.dtype
        gain = tf1.get_variable(f"{scope}/gamma", shape, dtype, tf1.constant_initializer(self.gain))
        shift = tf1.get_variable(f"{scope}/beta", shape, dtype, tf1.constant_initializer(self.shift))
        mean, variance = tf.nn.moments(values, [1], keepdims=True)
        epsilon = 1e-3 if dtype == tf.float16 else 1e-12
        return tf.nn.batch_normalization(values, mean, variance, shift, gain, epsilon)

    def split(self, gates: tf.Tensor, count: int = 4) -> list[tf.Tensor]:
        """Split a matrix into the last `count` gates, and normalize each."""
        scopes = ("input", "transform", "forget", "output")[-count:]
        return [self(gate, scope) for gate, scope in zip(tf.split(gates, count, 1), scopes, strict=True)]


class _LSTM(LinearCell):
    def __init__(
        self, num_units: int, num_proj: int | None, reuse: bool | None, initializer: Any = None
    ) -> None:
        super().__init__(reuse, initializer)
        self._num_units, self._num_proj = num_units, num_proj

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._num_units, self.output_size)

    @property
    def output_size(self) -> int:
        return self._num_proj or self._num_units

    def _gate_logits(self, rows: tf.Tensor, kernel: Any, bias: Any, norm: _LayerNorm) -> tf.Tensor:
        # Normalized gates have their own shift. Some cells save an unused bias all the same.
        logits = tf.matmul(rows, kernel)
        return logits if norm.is_on else tf.nn.bias_add(logits, bias)

    def _vector(self, name: str, dtype: tf.DType, initializer: Any = None, gates: int = 1) -> Any:
        return tf1.get_variable(name, [gates * self._num_units], dtype, initializer or self._initializer)


class LayerNormBasicLSTMCell(_LSTM):
    """An LSTM with layer normalization, and with dropout on its candidate alone."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: int | None = None,  # It had no effect in 1.15.
        activation: Activation = tf.tanh,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: int | None = None,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(num_units, None, reuse)
        self._forget_bias, self._activation = forget_bias, activation
        self._keep_prob, self._seed = dropout_keep_prob, dropout_prob_seed
        self._normalize = _LayerNorm(layer_norm, norm_gain, norm_shift)

    def call(self, inputs: tf.Tensor, state: Any) -> Step:
        memory, output = state
        rows, norm = joined([inputs, output]), self._normalize
        kernel = tf1.get_variable("kernel", [depth(rows.shape), 4 * self._num_units], rows.dtype)
        bias = None if norm.is_on else self._vector("bias", rows.dtype, gates=4)
        admit, candidate, forget, emit = norm.split(self._gate_logits(rows, kernel, bias, norm))
        candidate = self._activation(candidate)
        if tf.is_tensor(self._keep_prob) or self._keep_prob < 1:
            candidate = tf1.nn.dropout(candidate, rate=1 - self._keep_prob, seed=self._seed)
        memory = norm(next_memory(memory, admit, candidate, forget + self._forget_bias), "state")
        output = tf.sigmoid(emit) * self._activation(memory)
        return output, LSTMStateTuple(memory, output)


class LayerNormLSTMCell(_LSTM):
    """`LSTMCell`, with optional layer normalization."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        forget_bias: float = 1.0,
        activation: Activation | None = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(num_units, num_proj, reuse, initializer)
        self._use_peepholes, self._cell_clip, self._proj_clip = use_peepholes, cell_clip, proj_clip
        self._forget_bias, self._activation = forget_bias, activation or tf.tanh
        self._normalize = _LayerNorm(layer_norm, norm_gain, norm_shift)

    def call(self, inputs: tf.Tensor, state: Any) -> Step:
        memory, output = state
        rows, norm, dtype = joined([inputs, output]), self._normalize, inputs.dtype
        kernel = tf1.get_variable(
            "kernel", [depth(rows.shape), 4 * self._num_units], dtype, self._initializer
        )
        bias = self._vector("bias", dtype, tf1.zeros_initializer(), gates=4)
        admit, candidate, forget, emit = norm.split(self._gate_logits(rows, kernel, bias, norm))
        if self._use_peepholes:
            peepholes = {gate: self._vector(f"w_{gate}_diag", dtype) for gate in "fio"}
            admit, forget = admit + peepholes["i"] * memory, forget + peepholes["f"] * memory
        memory = next_memory(memory, admit, self._activation(candidate), forget + self._forget_bias)
        memory = clipped(norm(memory, "state"), self._cell_clip)
        if self._use_peepholes:
            emit += peepholes["o"] * memory
        output = tf.sigmoid(emit) * self._activation(memory)
        if self._num_proj:
            output = clipped(self._project(output, self._num_proj, "projection", bias=False), self._proj_clip)
        return output, LSTMStateTuple(memory, output)


class CoupledInputForgetGateLSTMCell(_LSTM):
    """An LSTM that admits as much as it forgets."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        initializer: Any = None,  # It had no effect in 1.15.
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: int = 1,
        num_proj_shards: int = 1,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Activation = tf.tanh,
        reuse: bool | None = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
    ) -> None:
        super().__init__(num_units, num_proj, reuse)
        self._use_peepholes, self._proj_clip, self._state_is_tuple = use_peepholes, proj_clip, state_is_tuple
        self._num_unit_shards, self._num_proj_shards = num_unit_shards, num_proj_shards
        self._forget_bias, self._activation = forget_bias, activation
        self._normalize = _LayerNorm(layer_norm, norm_gain, norm_shift)

    @property
    def state_size(self) -> Any:
        return super().state_size if self._state_is_tuple else sum(super().state_size)

    def call(self, inputs: tf.Tensor, state: Any) -> Step:
        memory, output = state if self._state_is_tuple else tf.split(state, list(super().state_size), 1)
        rows, norm, dtype = joined([inputs, output]), self._normalize, inputs.dtype
        kernel = _sharded_kernel("W", rows, 3 * self._num_units, self._num_unit_shards)
        bias = self._vector("B", dtype, tf1.zeros_initializer(), gates=3)
        candidate, forget, emit = norm.split(self._gate_logits(rows, kernel, bias, norm), 3)
        if self._use_peepholes:
            peepholes = {gate: self._vector(f"W_{gate}_diag", dtype) for gate in "FO"}
            forget += peepholes["F"] * memory
        memory = blend(tf.sigmoid(forget + self._forget_bias), memory, self._activation(candidate))
        memory = norm(memory, "state")
        if self._use_peepholes:
            emit += peepholes["O"] * memory
        output = tf.sigmoid(emit) * self._activation(memory)
        if self._num_proj:
            projection = _sharded_kernel("W_P", output, self._num_proj, self._num_proj_shards)
            output = clipped(tf.matmul(output, projection), self._proj_clip)
        return output, LSTMStateTuple(memory, output) if self._state_is_tuple else joined([memory, output])


def _sharded_kernel(name: str, inputs: tf.Tensor, columns: int, shard_count: int) -> tf.Tensor:
    """Return a kernel for `inputs` whose rows are spread over several variables."""
    rows = depth(inputs.shape)
    if shard_count > rows:
        raise ValueError(f"A kernel of {rows} rows cannot have {shard_count} shards.")
    heights = [len(range(index, rows, shard_count)) for index in range(shard_count)]
    shards = [
        tf1.get_variable(f"{name}_{i}", [size, columns], inputs.dtype) for i, size in enumerate(heights)
    ]
    return tf.concat(shards, 0)


class GLSTMCell(_LSTM):
    """An LSTM whose inputs and units form groups, each with a kernel of its own."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        num_proj: int | None = None,
        number_of_groups: int = 1,
        forget_bias: float = 1.0,
        activation: Activation = tf.tanh,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(num_units, num_proj, reuse)
        if num_units % number_of_groups or self.output_size % number_of_groups:
            raise ValueError(f"num_units and num_proj must be multiples of {number_of_groups}, the groups.")
        self._groups, self._group_initializer = number_of_groups, initializer
        self._forget_bias, self._activation = forget_bias, activation

    def call(self, inputs: tf.Tensor, state: Any) -> Step:
        memory, output = state
        groups = zip(tf.split(inputs, self._groups, 1), tf.split(output, self._groups, 1), strict=True)
        size = 4 * self._num_units // self._groups
        with tf1.variable_scope(tf1.get_variable_scope(), initializer=self._group_initializer):
            by_group = [
                tf.split(self._project(rows, size, f"group{index}", bias=False), 4, 1)
                for index, rows in enumerate(groups)
            ]
        admit, candidate, forget, emit = (
            joined(parts) + self._vector(f"bias_{letter}", inputs.dtype, tf1.zeros_initializer())
            for letter, *parts in zip("ijfo", *by_group, strict=True)
        )
        memory = next_memory(memory, admit, tf.tanh(candidate), forget + self._forget_bias)
        output = tf.sigmoid(emit) * self._activation(memory)
        if self._num_proj:
            output = self._project(output, self._num_proj, "projection", bias=False)
        return output, LSTMStateTuple(memory, output)


class PhasedLSTMCell(_LSTM):
    """Takes `(time, features)`. Each unit changes only during the open part of its own cycle."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        leak: Any = 0.001,
        ratio_on: float = 0.1,
        trainable_ratio_on: bool = True,
        period_init_min: float = 1.0,
        period_init_max: float = 1000.0,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(num_units, None, reuse)
        self._use_peepholes, self._leak = use_peepholes, leak
        self._ratio_on, self._trainable_ratio_on = ratio_on, trainable_ratio_on
        self._period_range = period_init_min, period_init_max

    def call(self, inputs: Any, state: Any) -> Step:
        (time, features), (memory, output) = inputs, state
        units, rows = self._num_units, [features, output]

        def gates(peephole: tf.Tensor, size: int, scope: str) -> tf.Tensor:
            return self._project([*rows, peephole] if self._use_peepholes else rows, size, scope)

        admit, forget = tf.split(gates(memory, 2 * units, "mask_gates"), 2, 1)
        new_memory = next_memory(memory, admit, tf.tanh(self._project(rows, units, "new_input")), forget)
        new_output = tf.sigmoid(gates(new_memory, units, "output_gate")) * tf.tanh(new_memory)
        openness = self._openness(time)
        output = blend(openness, new_output, output)
        return output, LSTMStateTuple(blend(openness, new_memory, memory), output)

    def _openness(self, time: tf.Tensor) -> tf.Tensor:
        def log_uniform(shape: Any, dtype: tf.DType, partition_info: Any = None) -> tf.Tensor:
            return tf.exp(tf.random.uniform(shape, *map(tf.math.log, self._period_range), dtype))

        period = self._vector("period", tf.float32, log_uniform)
        phase = self._vector("phase", tf.float32, tf1.random_uniform_initializer(0.0, period.initial_value))
        start = tf1.constant_initializer(self._ratio_on)
        ratio = tf1.get_variable(
            "ratio_on", [self._num_units], None, start, trainable=self._trainable_ratio_on
        )

        # Times may be float64. The number of whole cycles counts as a constant for the gradient.
        period, elapsed = tf.cast(period, time.dtype), time - tf.cast(phase, time.dtype)
        within_cycle = elapsed + tf.stop_gradient(elapsed % period - elapsed)
        position = tf.cast(within_cycle / period, tf.float32)
        rising = 2 * position / ratio
        return tf.where(position < ratio, tf.where(rising < 1, rising, 2 - rising), self._leak * position)
