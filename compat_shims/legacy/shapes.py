"""Private shape functions that TensorFlow 2 dropped. To do without them, write `tf.TensorShape([...])`."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf


def scalar() -> tf.TensorShape:
    return tf.TensorShape([])


def vector(length: Any) -> tf.TensorShape:
    return tf.TensorShape([length])


def matrix(rows: Any, cols: Any) -> tf.TensorShape:
    return tf.TensorShape([rows, cols])


def unknown_shape(op: tf.Operation) -> list[tf.TensorShape]:
    return [tf.TensorShape(None) for _ in op.outputs]


class RegisterShape:
    """1.15 already took every shape from C++, and never called what this decorator registered."""

    def __init__(self, op_type: str) -> None:
        pass

    def __call__(self, f: Callable[..., Any] | None) -> Callable[..., Any] | None:
        return f
