"""From logits to the predictions, loss and metrics of the canned `contrib.learn` models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from compat_shims import tf1
from compat_shims.contrib.learn.model_ops import ModelFnOps, PredictionKey, ProblemType
from compat_shims.legacy.mode_keys import LearnModeKeys

_THRESHOLD = 0.5


@dataclass
class Head:
    width: int
    weight_column_name: str | None

    scope = "regression_head"
    problem = ProblemType.LINEAR_REGRESSION

    def ops(
        self, features: Any, labels: Any, mode: str, logits: tf.Tensor, train: Callable[[Any], Any]
    ) -> ModelFnOps:
        with tf1.variable_scope(None, self.scope):
            predictions = self.predictions(logits)
            served = {None: (self.problem, self.served(predictions))}
            if mode == LearnModeKeys.INFER:
                return ModelFnOps(mode, predictions, output_alternatives=served)
            labels, weights = _as_matrix(labels), None
            losses = self.losses(labels, logits)
            loss = average = tf.reduce_mean(losses)
            if self.weight_column_name:
                weights = _as_matrix(tf.cast(features[self.weight_column_name], tf.float32))
                spread = tf.broadcast_to(weights, tf.shape(losses))
                loss = tf.reduce_mean(losses * spread)
                average = tf.reduce_sum(losses * spread) / tf.reduce_sum(spread)
            if mode == LearnModeKeys.EVAL:
                metrics = {"loss": tf1.metrics.mean(average), **self.metrics(labels, predictions, weights)}
                return ModelFnOps(mode, predictions, loss, eval_metric_ops=metrics)
            with tf1.name_scope("train_op"):
                return ModelFnOps(mode, predictions, loss, train(loss))

    def predictions(self, logits: tf.Tensor) -> dict[str, Any]:
        return {PredictionKey.SCORES: tf.squeeze(logits, 1) if self.width == 1 else logits}

    def served(self, predictions: dict[str, Any]) -> dict[str, Any]:
        return predictions

    def losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        logits.shape.assert_is_compatible_with(labels.shape)
        return tf.math.squared_difference(logits, tf.cast(labels, tf.float32))

    def metrics(self, labels: tf.Tensor, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        return {}


@dataclass
class _ManyClasses(Head):
    label_keys: Sequence[str] | None = None

    scope = "multi_class_head"
    problem = ProblemType.CLASSIFICATION

    def predictions(self, logits: tf.Tensor) -> dict[str, Any]:
        classes = tf.argmax(logits, 1)
        return {
            PredictionKey.LOGITS: logits,
            PredictionKey.PROBABILITIES: tf.nn.softmax(logits),
            PredictionKey.CLASSES: tf.gather(self.label_keys, classes) if self.label_keys else classes,
        }

    def served(self, predictions: dict[str, Any]) -> dict[str, Any]:
        probabilities = predictions[PredictionKey.PROBABILITIES]
        names = self.label_keys or [str(index) for index in range(max(self.width, 2))]
        classes = tf.tile([list(names)], [tf.shape(probabilities)[0], 1])
        return {PredictionKey.PROBABILITIES: probabilities, PredictionKey.CLASSES: classes}

    def losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        if self.label_keys:
            labels = tf1.contrib.lookup.index_table_from_tensor(self.label_keys).lookup(labels)
        return tf.nn.sparse_softmax_cross_entropy_with_logits(tf.reshape(labels, [-1]), logits)[:, tf.newaxis]

    def metrics(self, labels: tf.Tensor, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        return {"accuracy": tf1.metrics.accuracy(labels, predictions[PredictionKey.CLASSES], weights)}


class _TwoClasses(_ManyClasses):
    scope = "binary_logistic_head"
    problem = ProblemType.LOGISTIC_REGRESSION

    def predictions(self, logits: tf.Tensor) -> dict[str, Any]:
        of_both = super().predictions(tf.concat([tf.zeros_like(logits), logits], 1))
        return of_both | {PredictionKey.LOGITS: logits, PredictionKey.LOGISTIC: tf.sigmoid(logits)}

    def losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(labels, tf.float32), logits)

    def metrics(self, labels: tf.Tensor, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        metrics, chance, truth = tf1.metrics, predictions[PredictionKey.LOGISTIC], tf.cast(labels, tf.bool)
        label_mean = metrics.mean(tf.cast(labels, tf.float32), weights)
        precision, precision_update = metrics.precision_at_thresholds(truth, chance, [_THRESHOLD], weights)
        recall, recall_update = metrics.recall_at_thresholds(truth, chance, [_THRESHOLD], weights)
        return super().metrics(labels, predictions, weights) | {
            "accuracy/baseline_label_mean": label_mean,
            f"accuracy/threshold_{_THRESHOLD:f}_mean": metrics.accuracy(truth, chance >= _THRESHOLD, weights),
            "auc": metrics.auc(truth, chance, weights),
            "auc_precision_recall": metrics.auc(truth, chance, weights, curve="PR"),
            "labels/actual_label_mean": label_mean,
            "labels/prediction_mean": metrics.mean(chance, weights),
            f"precision/positive_threshold_{_THRESHOLD:f}_mean": (precision[0], precision_update),
            f"recall/positive_threshold_{_THRESHOLD:f}_mean": (recall[0], recall_update),
        }


def classification_head(
    n_classes: int, weight_column_name: str | None, label_keys: Sequence[str] | None
) -> Head:
    if n_classes < 2 or (label_keys and (n_classes == 2 or len(label_keys) != n_classes)):
        raise ValueError("n_classes must be 2 or more. With label_keys it must be their number, and above 2.")
    if n_classes == 2:
        return _TwoClasses(1, weight_column_name)
    return _ManyClasses(n_classes, weight_column_name, label_keys)


def _as_matrix(values: Any) -> tf.Tensor:
    tensor = tf.convert_to_tensor(values)
    return tensor[:, tf.newaxis] if tensor.shape.rank == 1 else tensor
