"""What `Session.run` made of a fed value."""

import contextlib
import sys
from typing import Any

import numpy as np
import tensorflow as tf

__all__ = ["fed"]


def fed(value: Any, dtype: Any, shape: Any = None) -> tf.Tensor:
    """Return the eager tensor that a placeholder of this type and shape held when it was fed `value`.

    Use `tf.convert_to_tensor` instead wherever the value is known to have the type and the shape.
    """
    dtype = tf.as_dtype(dtype)
    array = feed_array(value, dtype.as_numpy_dtype)
    check_feed_shape(array.shape, tf.TensorShape(shape), "Placeholder:0")
    with eager_scope():
        return tf.constant(array, dtype)


def feed_array(value: Any, dtype: Any) -> Any:
    """Convert a value as NumPy 1 did, which cuts off fractions and wraps. A lone integer has to fit."""
    if isinstance(value, tf.Tensor):
        if tf.is_symbolic_tensor(value):
            raise TypeError(f"The value of a feed cannot be a tensor of a graph: {value}")
        value = value.numpy()
    try:
        array = np.asarray(value, dtype)
    except OverflowError:
        array = np.asarray(value).astype(dtype)
    if isinstance(value, int) and (array.dtype == object or array.item() != value):
        raise TypeError(f"The fed value {value} does not fit the tensor's type, {tf.as_dtype(dtype).name}.")
    return array


def check_feed_shape(found: tuple[int, ...], expected: tf.TensorShape, name: str) -> None:
    if not expected.is_compatible_with(found):
        raise ValueError(
            f"Cannot feed value of shape {found} for Tensor {name!r}, which has shape {str(expected)!r}"
        )


def eager_scope() -> contextlib.AbstractContextManager[None]:
    """Return `eager()` if the shims are loaded. If they are not, no code is in graph scope."""
    scopes = sys.modules.get("compat_shims.scopes.decorators")
    return scopes.Scope(graph_scope=False) if scopes else contextlib.nullcontext()
