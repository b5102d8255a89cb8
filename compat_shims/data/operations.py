"""Ops and functions whose results changed between TensorFlow 1.15 and 2."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

__all__ = [
    "central_crop",
    "numpy_function_on_copies",
    "per_image_standardization",
    "predict_classes",
    "switch",
    "tf_record_iterator",
]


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


def central_crop(image: Any, central_fraction: float) -> tf.Tensor:
    """Crop as TensorFlow 1.15 did. TensorFlow 2 rounds the fraction to float32 if the size is not known yet.

    Use `tf.image.central_crop` with a float64 fraction.
    """
    return tf.image.central_crop(image, np.float64(central_fraction))


def tf_record_iterator(path: Any, options: Any = None) -> Iterator[bytes]:
    """Yield a file's records. It ends after a `DataLossError`, and at a header that is cut short.

    Use `tf.data.TFRecordDataset` once the files are whole.
    """
    yield from tf.compat.v1.io.tf_record_iterator(path, options)


def switch(condition: Any, then_expression: Any, else_expression: Any) -> Any:
    """Choose as `keras.backend.switch` did, where a vector of conditions picks rows.

    Use tf-keras's function if the condition is a scalar, or has the shape of the values.
    """
    from tf_keras import backend

    if backend.ndim(condition) == 1:
        then_expression = then_expression() if callable(then_expression) else then_expression
        for _ in range(backend.ndim(then_expression) - 1):
            condition = tf.expand_dims(condition, -1)
    return backend.switch(condition, then_expression, else_expression)


def predict_classes(model: Any, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
    """Do what `Sequential.predict_classes` did: choose the best class, or compare a lone output with a half.

    Use whichever of the two fits the model.
    """
    scores = model.predict(x, batch_size=batch_size, verbose=verbose)
    return (scores > 0.5).astype("int32") if scores.shape[-1] == 1 else scores.argmax(axis=-1)
