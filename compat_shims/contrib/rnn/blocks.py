"""The block cells, and the cells whose variables match what cuDNN layers saved."""

from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import LayerRNNCell, LSTMStateTuple, Step, blend, depth, joined
from compat_shims.namespace.modules import tf1


class LSTMKernel:
    """The variables of an LSTM, and TensorFlow's one op that runs it over a whole sequence."""

    def __init__(
        self, num_units: int, forget_bias: float, cell_clip: float | None, use_peephole: bool
    ) -> None:
        self._units, self._forget_bias, self._use_peephole = num_units, forget_bias, use_peephole
        self._cell_clip = -1 if cell_clip is None else cell_clip

    def build(self, layer: Any, input_shape: Any) -> None:
        units = self._units
        self.kernel = layer.add_weight("kernel", [depth(input_shape) + units, 4 * units])
        self.bias = layer.add_weight("bias", [4 * units], initializer=tf1.zeros_initializer())
        if self._use_peephole:
            self._peepholes = [layer.add_weight(f"w_{gate}_diag", [units]) for gate in "ifo"]

    def run(self, inputs: tf.Tensor, state: Any, steps: Any) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the memory and the output after each of the first `steps` time-major inputs."""
        memory, output = state
        peepholes = self._peepholes if self._use_peephole else 3 * [tf.zeros([self._units], inputs.dtype)]
        result = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.cast(steps, tf.int64),
            x=inputs,
            cs_prev=memory,
            h_prev=output,
            w=self.kernel,
            b=self.bias,
            wci=peepholes[0],
            wcf=peepholes[1],
            wco=peepholes[2],
            forget_bias=self._forget_bias,
            cell_clip=self._cell_clip,
            use_peephole=self._use_peephole,
        )
        return result.cs, result.h


class LSTMBlockCell(LayerRNNCell):  # type: ignore[misc]
    """An LSTM step in one op, with the variables of `LSTMCell`."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        dtype: tf.DType | None = None,
        reuse: bool | None = None,
        name: str = "lstm_cell",
    ) -> None:
        super().__init__(_reuse=reuse, dtype=dtype, name=name)
        self._num_units = num_units
        self._lstm = LSTMKernel(num_units, forget_bias, cell_clip, use_peephole)

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._num_units, self._num_units)

    @property
    def output_size(self) -> int:
        return self._num_units

    def build(self, inputs_shape: Any) -> None:
        self._lstm.build(self, inputs_shape)
        self._kernel, self._bias = self._lstm.kernel, self._lstm.bias
        self.built = True

    def call(self, inputs: tf.Tensor, state: Any) -> Step:
        # TensorFlow 2 has no gradient for its single-step op, so this runs a sequence of one step.
        sequences = self._lstm.run(tf.expand_dims(inputs, 0), state, 1)
        memory, output = (tf.squeeze(sequence, [0]) for sequence in sequences)
        return output, LSTMStateTuple(memory, output)


class CudnnCompatibleLSTMCell(LSTMBlockCell):
    def __init__(self, num_units: int, reuse: bool | None = None) -> None:
        super().__init__(num_units, forget_bias=0, reuse=reuse, name="cudnn_compatible_lstm_cell")


class GRUBlockCellV2(tf1.nn.rnn_cell.GRUCell):  # type: ignore[misc]
    """A `GRUCell` under another signature. TensorFlow 2 has no gradient for the op that it ran."""

    def __init__(
        self,
        num_units: int | None = None,
        cell_size: int | None = None,
        reuse: bool | None = None,
        name: str = "gru_cell",
    ) -> None:
        if (num_units is None) == (cell_size is None):
            raise ValueError("Pass either num_units or its old name cell_size.")
        super().__init__(num_units or cell_size, reuse=reuse, name=name)


class GRUBlockCell(GRUBlockCellV2):
    """The same cell with older variable names."""

    def add_weight(self, name: str, *args: Any, **kwargs: Any) -> Any:
        old = {
            "gates/kernel": "w_ru",
            "gates/bias": "b_ru",
            "candidate/kernel": "w_c",
            "candidate/bias": "b_c",
        }
        return super().add_weight(old.get(name, name), *args, **kwargs)


class CudnnCompatibleGRUCell(tf1.nn.rnn_cell.GRUCell):  # type: ignore[misc]
    """A GRU that applies its reset gate after the recurrent kernel, as cuDNN does."""

    def __init__(self, num_units: int, reuse: bool | None = None, kernel_initializer: Any = None) -> None:
        super().__init__(num_units, reuse=reuse, kernel_initializer=kernel_initializer)

    def build(self, inputs_shape: Any) -> None:
        units, input_size = self.output_size, depth(inputs_shape)

        def kernel(scope: str, shape: list[int]) -> Any:
            return self.add_weight(f"{scope}/kernel", shape, initializer=self._kernel_initializer)

        def bias(scope: str, size: int, start: float) -> Any:
            return self.add_weight(f"{scope}/bias", [size], initializer=tf1.constant_initializer(start))

        self._gate_kernel = kernel("gates", [input_size + units, 2 * units])
        self._gate_bias = bias("gates", 2 * units, 1)
        self._input_kernel = kernel("candidate/input_projection", [input_size, units])
        self._hidden_kernel = kernel("candidate/hidden_projection", [units, units])
        self._input_bias = bias("candidate/input_projection", units, 0)
        self._hidden_bias = bias("candidate/hidden_projection", units, 0)
        self.built = True

    def call(self, inputs: tf.Tensor, state: tf.Tensor) -> Step:
        affine = tf1.nn.xw_plus_b
        gates = tf.sigmoid(affine(joined([inputs, state]), self._gate_kernel, self._gate_bias))
        reset, update = tf.split(gates, 2, 1)
        from_input = affine(inputs, self._input_kernel, self._input_bias)
        from_state = affine(state, self._hidden_kernel, self._hidden_bias)
        state = blend(update, state, tf.tanh(from_input + reset * from_state))
        return state, state
