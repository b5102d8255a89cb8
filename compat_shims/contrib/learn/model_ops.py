"""What a `contrib.learn` model function returns, and the metrics that are computed from it."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow as tf

from compat_shims import tf1
from compat_shims.legacy.mode_keys import LearnModeKeys


class PredictionKey:
    CLASSES = "classes"
    GENERIC = "output"
    LOGISTIC = "logistic"
    LOGITS = "logits"
    PROBABILITIES = "probabilities"
    SCORES = "scores"
    TOP_K = "top_k"


class ProblemType:
    UNSPECIFIED, CLASSIFICATION, LINEAR_REGRESSION, LOGISTIC_REGRESSION = range(4)


@dataclasses.dataclass
class ModelFnOps:
    """`tf.estimator.EstimatorSpec` replaced it."""

    mode: str
    predictions: Any = None
    loss: Any = None
    train_op: Any = None
    eval_metric_ops: Any = None
    output_alternatives: Any = None
    training_chief_hooks: Any = None
    training_hooks: Any = None
    scaffold: Any = None

    def __post_init__(self) -> None:
        LearnModeKeys.validate(self.mode)
        convert = tf1.convert_to_tensor_or_sparse_tensor
        if isinstance(self.predictions, dict):
            self.predictions = {key: convert(value) for key, value in self.predictions.items()}
        elif self.predictions is not None:
            self.predictions = convert(self.predictions)
        if self.loss is not None:
            self.loss = tf.convert_to_tensor(self.loss)
        self.eval_metric_ops = self.eval_metric_ops or {}
        self.training_chief_hooks = self.training_chief_hooks or []
        self.training_hooks = self.training_hooks or []

    def _replace(self, **changes: Any) -> "ModelFnOps":
        return dataclasses.replace(self, **changes)


def parameters_of(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


class MetricSpec:
    """A metric function, and the keys of the predictions, labels and weights to give it."""

    def __init__(
        self,
        metric_fn: Callable[..., Any],
        prediction_key: str | None = None,
        label_key: str | None = None,
        weight_key: str | None = None,
    ) -> None:
        self._metric_fn = metric_fn
        self._keys = prediction_key, label_key, weight_key

    prediction_key = property(lambda self: self._keys[0])
    label_key = property(lambda self: self._keys[1])
    weight_key = property(lambda self: self._keys[2])

    def metric_fn(self, *, labels: Any = None, predictions: Any = None, weights: Any = None) -> Any:
        """Pass each value by the name that the function has for it. Predictions can also go by position."""
        names = parameters_of(self._metric_fn)
        for_labels, for_predictions, for_weights = (
            next((name for name in names if name in usual.split()), None)
            for usual in (
                "label labels target targets",
                "logit logits prediction predictions",
                "weight weights",
            )
        )
        keywords = {} if weights is None else {for_weights or "weights": weights}
        if for_labels == names[0] and not for_predictions:
            return self._metric_fn(labels, predictions, **keywords)
        if for_labels:
            keywords[for_labels] = labels
        if for_predictions:
            return self._metric_fn(**keywords, **{for_predictions: predictions})
        return self._metric_fn(predictions, **keywords)

    def create_metric_ops(self, inputs: Any, labels: Any, predictions: Any) -> Any:
        return self.metric_fn(
            labels=_chosen(labels, self.label_key, "label_key"),
            predictions=_chosen(predictions, self.prediction_key, "prediction_key"),
            weights=inputs[self.weight_key] if self.weight_key else None,
        )


def _chosen(tensors: Any, key: str | None, parameter: str) -> Any:
    if key:
        return tensors[key]
    if isinstance(tensors, dict) and len(tensors) != 1:
        raise ValueError(f"The metric needs a {parameter}, to choose among {sorted(tensors)}.")
    return _alone(tensors)


def _alone(tensors: Any) -> Any:
    return next(iter(tensors.values())) if isinstance(tensors, dict) and len(tensors) == 1 else tensors


def metric_ops(metrics: Mapping[Any, Any], features: Any, labels: Any, predictions: Any) -> dict[str, Any]:
    """A plain function takes predictions and labels. Its name may be a pair, with the key that picks them."""
    ops = {}
    for name, metric in metrics.items():
        if isinstance(metric, MetricSpec):
            ops[name] = metric.create_metric_ops(features, labels, predictions)
        elif isinstance(name, tuple):
            title, key = name
            has_own_labels = isinstance(labels, dict) and key in labels
            ops[title] = metric(predictions[key], labels[key] if has_own_labels else _alone(labels))
        else:
            ops[name] = metric(_chosen(predictions, None, "prediction_key"), _alone(labels))
    return ops
