"""Ops whose results changed between TensorFlow 1.15 and 2."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

__all__ = ["numpy_function_on_copies", "per_image_standardization"]


def numpy_function_on_copies(
    func: Callable[..., Any], inp: Sequence[Any], Tout: Any, stateful: bool = True, name: str | None = None
) -> Any:
    """Call `func` as `tf.py_func` did, on arrays that it may change in place.

    Use `tf.numpy_function` once `func` leaves its arguments as they are.
    """

    def on_copies(*arguments: Any) -> Any:
        return func(*(value.copy() if isinstance(value, np.ndarray) else value for value in arguments))

    def call() -> Any:
        return tf.numpy_function(on_copies, inp, Tout, stateful=stateful, name=name)

    # Called eagerly, numpy_function passes 0-d arrays for scalars and takes no notice of Tout.
    return tf.function(call, autograph=False)() if tf.executing_eagerly() else call()


def per_image_standardization(image: Any) -> tf.Tensor:
    """Standardize as TensorFlow 1.15 did: the result has the dtype of `image`, saturated if it is an integer.

    Use `tf.image.per_image_standardization` for float32 images, or once a float32 result is wanted.
    """
    image = tf.convert_to_tensor(image)
    pixels = image if image.dtype == tf.float16 else tf.image.convert_image_dtype(image, tf.float32)
    axes = [-1, -2, -3]
    pixel_count = tf.cast(tf.reduce_prod(tf.shape(pixels)[-3:]), pixels.dtype)
    spread = tf.maximum(tf.math.reduce_std(pixels, axes, keepdims=True), tf.math.rsqrt(pixel_count))
    standardized = (pixels - tf.reduce_mean(pixels, axes, keepdims=True)) / spread
    return tf.image.convert_image_dtype(standardized, image.dtype, saturate=True)
