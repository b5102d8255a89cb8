"""`tf.contrib.eager.metrics`: objects that are called with each batch, and then asked for `result()`."""

import re
from typing import Any

import tensorflow as tf

from compat_shims import tf1

v1 = tf.compat.v1


class Metric(tf.__internal__.tracking.AutoTrackable):  # type: ignore[misc]
    """A subclass makes its variables in `build`, updates them in `call`, and reads them in `result`."""

    def __init__(self, name: str | None = None, use_global_variables: bool = False) -> None:
        name = name or type(self).__name__
        scope_name = re.sub(r"[^A-Za-z0-9.]", "_", name)
        with v1.variable_scope(scope_name, use_resource=True, reuse=False) as scope:
            self.name, self._scope = name, scope
        kind = v1.GraphKeys.GLOBAL_VARIABLES if use_global_variables else v1.GraphKeys.LOCAL_VARIABLES
        self._collections = (kind, v1.GraphKeys.METRIC_VARIABLES)
        self._starts: list[tuple[Any, Any]] = []
        self._update: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._update is None:
            with tf.init_scope(), v1.variable_scope(self._scope):
                if not self._starts:
                    self.build(*args, **kwargs)
            # In a graph, running what a function returns runs its assignments too.
            self._update = self.call if tf.executing_eagerly() else tf.function(self.call)
        return self._update(*args, **kwargs)

    def build(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define build.")

    def call(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define call.")

    def result(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define result.")

    def value(self) -> Any:
        return self.result if tf.executing_eagerly() else self.result()

    @property
    def variables(self) -> list[Any]:
        return [variable for variable, _ in self._starts]

    def add_variable(self, name: str, shape: Any = None, dtype: Any = None, initializer: Any = None) -> Any:
        collections = None if tf.executing_eagerly() else list(self._collections)
        variable = v1.get_variable(name, shape, dtype, initializer, trainable=False, collections=collections)
        self._starts.append((variable, variable.read_value() if tf.executing_eagerly() else None))
        return variable

    def init_variables(self) -> Any:
        if not tf.executing_eagerly():
            return v1.variables_initializer(self.variables)
        for variable, start in self._starts:
            variable.assign(start)
        return None

    def aggregate(self, metrics: list["Metric"]) -> None:
        if any(type(metric) is not type(self) for metric in metrics):
            raise TypeError(f"Only a {type(self).__name__} can be added to a {type(self).__name__}.")
        for own, *others in zip(self.variables, *(metric.variables for metric in metrics), strict=True):
            own.assign_add(tf.add_n(others))


class Mean(Metric):
    def __init__(
        self, name: str | None = None, dtype: tf.DType = tf.float64, use_global_variables: bool = False
    ) -> None:
        super().__init__(name, use_global_variables)
        self.dtype = dtype

    def build(self, *args: Any, **kwargs: Any) -> None:
        self.numer, self.denom = (
            self.add_variable(name, (), self.dtype, v1.zeros_initializer()) for name in ("numer", "denom")
        )

    def call(self, values: Any, weights: Any = None) -> Any:
        if weights is None:
            passed_on = total = tf.reduce_sum(values)
            count = tf.size(values)
        else:
            weights = tf.cast(weights, self.dtype)
            passed_on = (weights * tf.cast(values, self.dtype), weights)
            total, count = map(tf.reduce_sum, passed_on)
        self.numer.assign_add(tf.cast(total, self.dtype))
        self.denom.assign_add(tf.cast(count, self.dtype))
        return passed_on

    def result(self, write_summary: Any = True) -> tf.Tensor:
        mean = self.numer / self.denom

        def recorded() -> tf.Tensor:
            tf1.contrib.summary.scalar(self.name, mean)
            return mean

        tf.__internal__.smart_cond.smart_cond(write_summary, recorded, lambda: mean, name="")
        return mean


class Accuracy(Mean):
    """The share of predictions that equal their labels."""

    def __init__(self, name: str | None = None, dtype: tf.DType = tf.float64) -> None:
        super().__init__(name, dtype)

    def call(self, labels: Any, predictions: Any, weights: Any = None) -> Any:  # type: ignore[override]
        pair = self._comparable(labels, predictions)
        v1.assert_equal(*map(tf.shape, pair), message="Labels and predictions differ in shape.")
        super().call(tf.cast(tf.equal(*pair), self.dtype), weights)
        return pair if weights is None else (*pair, weights)

    def _comparable(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return labels, predictions


class CategoricalAccuracy(Accuracy):
    """For one-hot labels, and a score for each class."""

    def _comparable(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return tf.argmax(labels, -1), tf.argmax(predictions, -1)


class SparseAccuracy(Accuracy):
    """For class numbers, and a score for each class."""

    def _comparable(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return tf.cast(labels, tf.int64), tf.argmax(predictions, -1)


class BinaryAccuracy(Accuracy):
    """For two classes. A score above the threshold predicts the second."""

    def __init__(self, threshold: float, name: str | None = None, dtype: tf.DType = tf.float64) -> None:
        super().__init__(name, dtype)
        self.threshold = threshold

    def _comparable(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return tf.cast(labels, tf.bool), tf.greater(predictions, self.threshold)
