"""Feed the arrays that a `contrib.learn` estimator is given as `x` and `y`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from compat_shims import tf1
from compat_shims.contrib.columns.makers import infer_real_valued_columns

# Every call of `fit` shuffled with this seed.
_SEED = 42


class ArrayFeeder:
    """An input function of placeholders, and their batches: shuffled without end, or once in order."""

    def __init__(
        self, x: Any, y: Any = None, batch_size: int | None = None, is_training: bool = False
    ) -> None:
        if isinstance(x, Iterator):
            raise NotImplementedError(
                "compat_shims cannot feed an iterator as x. Pass arrays or an input_fn."
            )
        self._features = _each(_as_features, x)
        self._labels = None if y is None else _each(_as_labels, y)
        self._count = len(tf.nest.flatten(self._features)[0])
        self._batches = self._rows(batch_size or self._count, is_training)
        self._arrays: dict[str, Any] = {}

    def input_fn(self) -> tuple[Any, Any]:
        labels = None if self._labels is None else self._placeholders(self._labels, "output")
        return self._placeholders(self._features, "input"), labels

    def feed_fn(self) -> dict[str, Any]:
        """At the end this raises StopIteration, which a monitored session takes for the end of its input."""
        rows = next(self._batches)
        return {name: array[rows] for name, array in self._arrays.items()}

    def _placeholders(self, arrays: Any, name: str) -> Any:
        if isinstance(arrays, dict):
            return {key: self._placeholders(array, f"{name}_{key}") for key, array in arrays.items()}
        placeholder = tf1.placeholder(tf.as_dtype(arrays.dtype), [None, *arrays.shape[1:]], name)
        self._arrays[placeholder.name] = arrays
        return placeholder

    def _rows(self, size: int, is_training: bool) -> Iterator[Any]:
        random = np.random.RandomState(_SEED)
        while True:
            order = random.permutation(self._count) if is_training else np.arange(self._count)
            yield from np.split(order, range(size, self._count, size))
            if not is_training:
                return


def _each(convert: Any, arrays: Any) -> Any:
    return (
        {key: convert(array) for key, array in arrays.items()}
        if isinstance(arrays, dict)
        else convert(arrays)
    )


def _as_features(values: Any) -> Any:
    array = np.asarray(values)
    return array[:, np.newaxis] if array.ndim == 1 else array


def _as_labels(values: Any) -> Any:
    array = np.asarray(values)
    return array[:, 0] if array.shape[1:2] == (1,) else array


def infer_real_valued_columns_from_input_fn(input_fn: Any) -> list[Any]:
    with tf.Graph().as_default():
        return infer_real_valued_columns(input_fn()[0])


def infer_real_valued_columns_from_input(x: Any) -> list[Any]:
    return infer_real_valued_columns_from_input_fn(ArrayFeeder(x).input_fn)


def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Any:
    return tf1.estimator.inputs.numpy_input_fn(
        x, y, batch_size, num_epochs, shuffle, queue_capacity, num_threads
    )


def pandas_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
    target_column: str = "target",
) -> Any:
    return tf1.estimator.inputs.pandas_input_fn(
        x, y, batch_size, num_epochs, shuffle, queue_capacity, num_threads, target_column
    )
