"""The heads and wrappers of `tf.contrib.estimator`."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from compat_shims import tf1

_heads = tf1.python.estimator.canned.head
_MEAN = tf1.losses.Reduction.SUM_OVER_BATCH_SIZE

# These are the heads inside the canned Estimators, but there they sum the loss.
multi_class_head = functools.partial(
    _heads._multi_class_head_with_softmax_cross_entropy_loss, loss_reduction=_MEAN
)
binary_classification_head = functools.partial(
    _heads._binary_logistic_head_with_sigmoid_cross_entropy_loss, loss_reduction=_MEAN
)
regression_head = functools.partial(_heads._regression_head, loss_reduction=_MEAN)


def poisson_regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = _MEAN,
    compute_full_loss: bool = True,
    name: str | None = None,
) -> Any:
    def loss(labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.log_poisson_loss(labels, logits, compute_full_loss)

    return _heads._regression_head(weight_column, label_dimension, loss_reduction, loss, tf.exp, name)


def logistic_regression_head(
    weight_column: Any = None, loss_reduction: str = _MEAN, name: str | None = None
) -> Any:
    def loss(labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.sigmoid_cross_entropy_with_logits(_heads._assert_range(labels, n_classes=2), logits)

    return _heads._regression_head(weight_column, 1, loss_reduction, loss, tf.sigmoid, name)


def forward_features(
    estimator: Any,
    keys: str | Sequence[str] | None = None,
    sparse_default_values: Mapping[str, Any] | None = None,
) -> Any:
    """Return an Estimator whose predictions also hold these features, or all of them."""
    chosen = [keys] if isinstance(keys, str) else keys

    def dense(key: str, feature: Any) -> tf.Tensor:
        if not isinstance(feature, tf.SparseTensor):
            return tf.convert_to_tensor(feature)
        if key not in (sparse_default_values or {}):
            raise ValueError(f"The sparse feature {key!r} needs an entry in sparse_default_values.")
        return tf.sparse.to_dense(feature, (sparse_default_values or {})[key])

    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> Any:
        spec = estimator.model_fn(features, labels, mode, config)
        if spec.predictions is None:
            return spec
        forwarded = {key: dense(key, features[key]) for key in (features if chosen is None else chosen)}
        if not isinstance(spec.predictions, dict) or forwarded.keys() & spec.predictions.keys():
            raise ValueError(f"The predictions must be a dict that has none of the keys {list(forwarded)}.")
        for name, output in (spec.export_outputs or {}).items():
            if name in ("predict", "serving_default") and isinstance(
                output, tf1.estimator.export.PredictOutput
            ):
                output.outputs.update(forwarded)
        return spec._replace(predictions=spec.predictions | forwarded)

    return tf1.estimator.Estimator(model_fn, estimator.model_dir, estimator.config)


class _ClippingOptimizer(tf1.train.Optimizer):  # type: ignore[misc]
    def __init__(self, optimizer: Any, clip_norm: float) -> None:
        super().__init__(use_locking=False, name=f"ClipByNorm{optimizer.get_name()}")
        self._optimizer, self._clip_norm = optimizer, clip_norm
        self.compute_gradients, self.variables = optimizer.compute_gradients, optimizer.variables
        self.get_slot, self.get_slot_names = optimizer.get_slot, optimizer.get_slot_names

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        gradients, variables = zip(*grads_and_vars, strict=True)
        clipped, _ = tf.clip_by_global_norm(gradients, self._clip_norm)
        return self._optimizer.apply_gradients(list(zip(clipped, variables, strict=True)), global_step, name)


def clip_gradients_by_norm(optimizer: Any, clip_norm: float) -> Any:
    return _ClippingOptimizer(optimizer, clip_norm)


def export_saved_model_for_mode(
    estimator: Any,
    export_dir_base: str,
    input_receiver_fn: Callable[[], Any],
    assets_extra: Any = None,
    as_text: bool = False,
    checkpoint_path: str | None = None,
    mode: str = tf1.estimator.ModeKeys.PREDICT,
) -> Any:
    return estimator.export_saved_model(
        export_dir_base, input_receiver_fn, assets_extra, as_text, checkpoint_path, mode
    )


def export_all_saved_models(
    estimator: Any,
    export_dir_base: str,
    input_receiver_fn_map: Mapping[str, Callable[[], Any]],
    assets_extra: Any = None,
    as_text: bool = False,
    checkpoint_path: str | None = None,
) -> Any:
    return estimator.experimental_export_all_saved_models(
        export_dir_base, input_receiver_fn_map, assets_extra, as_text, checkpoint_path
    )
