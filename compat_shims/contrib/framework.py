"""The small utilities of `tf.contrib.framework` that tf-slim left out."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from compat_shims.contrib.model_internals import squeeze_to_same_rank
from compat_shims.data import numpy_function_on_copies

v1 = tf.compat.v1


def load_checkpoint(filepattern: str) -> Any:
    return tf.train.load_checkpoint(filepattern)


def load_variable(checkpoint_dir: str, name: str) -> Any:
    return tf.train.load_variable(checkpoint_dir, name)


def list_variables(checkpoint_dir: str) -> Any:
    return tf.train.list_variables(checkpoint_dir)


def init_from_checkpoint(checkpoint_dir: str, assignment_map: dict[str, Any]) -> None:
    v1.train.init_from_checkpoint(checkpoint_dir, assignment_map)


def get_name_scope() -> str:
    return str(v1.get_default_graph().get_name_scope())


def get_placeholders(graph: tf.Graph) -> list[tf.Tensor]:
    if not isinstance(graph, tf.Graph):
        raise TypeError(f"get_placeholders needs a Graph, not {graph!r}.")
    return [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]


def reduce_sum_n(tensors: Sequence[tf.Tensor], name: str | None = None) -> tf.Tensor:
    """Add up all the elements of all the tensors."""
    return tf.add_n([tf.reduce_sum(tensor) for tensor in tensors], name=name or "reduce_sum_n")


def assert_scalar_int(tensor: Any, name: str | None = None) -> tf.Tensor:
    tensor = tf.convert_to_tensor(tensor)
    v1.assert_integer(tensor)
    return v1.assert_scalar(tensor, name)


def remove_squeezable_dimensions(predictions: Any, labels: Any, name: str | None = None) -> tuple[Any, Any]:
    """Where one of the two has one more axis, of size 1, drop it."""
    labels, predictions = squeeze_to_same_rank(labels, predictions, name=name)
    return predictions, labels


def with_shape(expected_shape: Any, tensor: tf.Tensor) -> tf.Tensor:
    """Check the shape, at once if it is known. A size of -1 in a shape tensor stands for any."""
    if isinstance(tensor, tf.SparseTensor):
        raise ValueError("with_shape takes no SparseTensor.")
    if tf.is_tensor(expected_shape):
        actual = tf.shape(tensor)
        wanted = tf.where(tf.equal(expected_shape, -1), actual, expected_shape)
        same_rank = v1.assert_rank(tensor, tf.size(expected_shape))
        with tf.control_dependencies([same_rank, v1.assert_equal(actual, wanted, message="Wrong shape.")]):
            return tf.identity(tensor)
    shape = tf.TensorShape(expected_shape)
    if shape.rank == 0 and tensor.shape.rank != 0:
        return tf.reshape(tensor, [])
    shape.assert_is_compatible_with(tensor.shape)
    return tensor if tensor.shape.is_fully_defined() else tf.ensure_shape(tensor, shape)


def with_same_shape(expected_tensor: tf.Tensor, tensor: tf.Tensor) -> tf.Tensor:
    shape = expected_tensor.shape
    return with_shape(shape if shape.is_fully_defined() else tf.shape(expected_tensor), tensor)


def py_func(
    func: Callable[..., Any],
    args: Sequence[Any] = (),
    kwargs: dict[str, Any] | None = None,
    output_types: Any = None,
    output_shapes: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """`tf.py_func` for nested arguments and results. Types and shapes may be functions of the arguments."""
    if not isinstance(args, list | tuple):
        raise TypeError(f"args must be a list or a tuple, not {args!r}.")
    keywords = kwargs or {}
    types, shapes = (
        spec(*args, **keywords) if callable(spec) else spec for spec in (output_types, output_shapes)
    )

    def call(*values: Any) -> Any:
        positional, named = tf.nest.pack_sequence_as((args, keywords), values)
        return tf.nest.flatten(func(*positional, **named))

    inputs = tf.nest.flatten((args, keywords))
    results = numpy_function_on_copies(call, inputs, tf.nest.flatten(types), stateful, name)
    if shapes is not None:
        for result, shape in zip(results, tf.__internal__.nest.flatten_up_to(types, shapes), strict=True):
            result.set_shape(shape)
    return tf.nest.pack_sequence_as(types, results)
