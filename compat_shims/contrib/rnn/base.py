"""The tf-keras classes that cells and decoders build on, and the affine map that most cells share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import tensorflow as tf

from compat_shims.namespace.modules import tf1

Activation: TypeAlias = Callable[[tf.Tensor], tf.Tensor]
# What a cell returns: its output and its next state, each a tensor or a nest of them.
Step: TypeAlias = tuple[Any, Any]

Layer: Any = tf1.layers.Layer
RNNCell: Any = tf1.nn.rnn_cell.RNNCell
LSTMStateTuple: Any = tf1.nn.rnn_cell.LSTMStateTuple
# The base of the cells that make their variables in `build`. tf-keras does not export it.
LayerRNNCell: Any = tf1.nn.rnn_cell.GRUCell.__base__

KERNEL_NAME, BIAS_NAME = "kernel", "bias"


class Linear:
    """`concat(args) @ kernel + bias`, with its variables in the scope where it is made."""

    def __init__(
        self,
        args: Any,
        output_size: int,
        build_bias: bool,
        bias_initializer: Any = None,
        kernel_initializer: Any = None,
    ) -> None:
        parts = [] if args is None else tf.nest.flatten(args)
        if not parts or any(part.shape.rank != 2 for part in parts):
            raise ValueError(f"A linear map takes one or more matrices, not {args!r}.")
        shape, dtype = [sum(depth(part.shape) for part in parts), output_size], parts[0].dtype
        self._weights = tf1.get_variable(KERNEL_NAME, shape, dtype, kernel_initializer)
        self._biases = None
        if build_bias:
            with tf1.variable_scope(tf1.get_variable_scope(), auxiliary_name_scope=False) as scope:
                scope.set_partitioner(None)
                initializer = tf1.zeros_initializer() if bias_initializer is None else bias_initializer
                self._biases = tf1.get_variable(BIAS_NAME, [output_size], dtype, initializer)

    def __call__(self, args: Any) -> tf.Tensor:
        product = tf.matmul(joined(args), self._weights)
        return product if self._biases is None else tf.nn.bias_add(product, self._biases)


def linear(
    args: Any, output_size: int, bias: bool, bias_initializer: Any = None, kernel_initializer: Any = None
) -> tf.Tensor:
    return Linear(args, output_size, bias, bias_initializer, kernel_initializer)(args)


class LinearCell(RNNCell):  # type: ignore[misc]
    """A cell that makes its affine maps on first use and keeps them, which lets it run eagerly too."""

    def __init__(self, reuse: bool | None, initializer: Any = None) -> None:
        super().__init__(_reuse=reuse)
        self._initializer = initializer
        self._maps: dict[str, Linear] = {}

    def _project(self, args: Any, size: int, scope: str = "", bias: bool = True) -> tf.Tensor:
        """Apply the map whose variables are in `scope`, below the cell's own."""
        if scope not in self._maps:
            with tf1.variable_scope(scope or tf1.get_variable_scope(), auxiliary_name_scope=False):
                self._maps[scope] = Linear(args, size, bias, kernel_initializer=self._initializer)
        return self._maps[scope](args)


def require_cell(cell: Any) -> None:
    # The class is asked first, since a property may raise before the cell is built.
    sizes = ("state_size", "output_size")
    if not callable(cell) or not all(hasattr(type(cell), size) or hasattr(cell, size) for size in sizes):
        raise TypeError(f"{cell!r} is not an RNNCell: it must be callable, with state_size and output_size.")


def depth(shape: Any) -> int:
    """Return the size of the last axis, which has to be known when variables are made for it."""
    size: int | None = tf.compat.dimension_value(tf.TensorShape(shape)[-1])
    if size is None:
        raise ValueError(f"The last axis of the input must have a known size, but its shape is {shape}.")
    return size


def size_of(tensor: tf.Tensor, axis: int) -> Any:
    """Return the size of an axis: an int if it is known, and otherwise a tensor."""
    return tf.compat.dimension_value(tensor.shape[axis]) or tf.shape(tensor)[axis]


def joined(tensors: Any) -> tf.Tensor:
    """Concatenate a nest of tensors along their last axis."""
    first, *others = tf.nest.flatten(tensors)
    return tf.concat([first, *others], -1) if others else first


def blend(gate: tf.Tensor, kept: tf.Tensor, replacement: tf.Tensor) -> tf.Tensor:
    return gate * kept + (1 - gate) * replacement


def clipped(tensor: tf.Tensor, limit: float | None) -> tf.Tensor:
    return tensor if limit is None else tf.clip_by_value(tensor, -limit, limit)


def zero_state_tensors(state_size: Any, batch_size: Any, dtype: tf.DType) -> Any:
    """Return a batch of zeros for each size in a nest. A size is an int, a shape or a tensor."""

    def dimensions(size: Any) -> list[Any]:
        if not tf.is_tensor(size):
            return list(tf.TensorShape(size).as_list())
        return [size] if size.shape.rank == 0 else list(tf.unstack(size))

    return tf.nest.map_structure(lambda size: tf.zeros([batch_size, *dimensions(size)], dtype), state_size)


def transpose_batch_time(x: tf.Tensor) -> tf.Tensor:
    """Swap the first two axes, if there are two."""
    rank = x.shape.rank
    if rank is None:
        return tf.transpose(x, tf.concat([[1, 0], tf.range(2, tf.rank(x))], 0))
    return x if rank < 2 else tf.transpose(x, [1, 0, *range(2, rank)])


def best_effort_input_batch_size(flat_input: list[tf.Tensor]) -> Any:
    """Return the batch size of time-major inputs, as an int if any of them knows it."""
    known = (tf.compat.dimension_value(tensor.shape[1]) for tensor in flat_input)
    return next(filter(None, known), None) or tf.shape(flat_input[0])[1]
