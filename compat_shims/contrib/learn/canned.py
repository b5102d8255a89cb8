"""The ready-made models of `contrib.learn`. Those of `tf.estimator` have other losses and variable names."""

from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow as tf

from compat_shims import tf1
from compat_shims.contrib.learn.estimator import Estimator
from compat_shims.contrib.learn.heads import Head, classification_head
from compat_shims.contrib.learn.model_ops import ModelFnOps, PredictionKey
from compat_shims.contrib.learn.towers import Deep, Linear, LinearAlone, Tower
from compat_shims.legacy.mode_keys import LearnModeKeys


class _Canned(Estimator):
    """`input_layer_min_slice_size` chose among parameter servers, so on one machine any value is right."""

    main_output = PredictionKey.SCORES

    def _assemble(
        self,
        head: Head,
        towers: Sequence[Tower],
        model_dir: str | None,
        config: Any,
        feature_engineering_fn: Any,
        enable_centered_bias: bool,
        counts_once: bool = False,
    ) -> None:
        if enable_centered_bias:
            raise NotImplementedError(
                "compat_shims has no enable_centered_bias. The logits have a bias anyway."
            )
        towers = [tower for tower in towers if tower.columns]
        if not towers:
            raise ValueError(f"{type(self).__name__} needs at least one feature column.")

        def train(loss: tf.Tensor) -> Any:
            steps = tf.group([tower.train(loss, counts_step=not counts_once) for tower in towers])
            with tf.control_dependencies([steps]):
                return tf1.assign_add(tf1.train.get_global_step(), 1).op if counts_once else steps

        def model_fn(features: Any, labels: Any, mode: str) -> ModelFnOps:
            named = features if isinstance(features, dict) else {"": features}
            logits = []
            for tower in towers:
                with tower.scope():
                    logits.append(tower.logits(named, head.width, mode == LearnModeKeys.TRAIN))
                    if not isinstance(self, _Combined):
                        # Its scope is part of the names of the optimizer's variables.
                        return head.ops(named, labels, mode, logits[0], train)
            return head.ops(named, labels, mode, tf.add_n(logits), train)

        super().__init__(model_fn, model_dir, config, feature_engineering_fn=feature_engineering_fn)

    def predict(  # type: ignore[override]
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Sequence[str] | None = None,
        as_iterable: bool = True,
    ) -> Any:
        if outputs:
            return super().predict(x, input_fn, batch_size, outputs, as_iterable)
        return self._predict_one(self.main_output, x, input_fn, batch_size, as_iterable)

    def _predict_one(self, key: str, x: Any, input_fn: Any, batch_size: int | None, as_iterable: bool) -> Any:
        predictions = super().predict(x, input_fn, batch_size, [key], as_iterable)
        return (row[key] for row in predictions) if as_iterable else predictions[key]


class _Classifier(_Canned):
    main_output = PredictionKey.CLASSES

    def predict_classes(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        return self._predict_one(PredictionKey.CLASSES, x, input_fn, batch_size, as_iterable)

    def predict_proba(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        return self._predict_one(PredictionKey.PROBABILITIES, x, input_fn, batch_size, as_iterable)


class _Regressor(_Canned):
    def predict_scores(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        return self._predict_one(PredictionKey.SCORES, x, input_fn, batch_size, as_iterable)


class LinearClassifier(_Classifier):
    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: str | None = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        *,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_keys: Sequence[str] | None = None,
    ) -> None:
        head = classification_head(n_classes, weight_column_name, label_keys)
        towers = [LinearAlone(tuple(feature_columns), optimizer, gradient_clip_norm)]
        self._assemble(head, towers, model_dir, config, feature_engineering_fn, enable_centered_bias)


class LinearRegressor(_Regressor):
    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: str | None = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        *,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        head = Head(label_dimension, weight_column_name)
        towers = [LinearAlone(tuple(feature_columns), optimizer, gradient_clip_norm)]
        self._assemble(head, towers, model_dir, config, feature_engineering_fn, enable_centered_bias)


class DNNClassifier(_Classifier):
    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: str | None = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        *,
        input_layer_min_slice_size: int | None = None,
        label_keys: Sequence[str] | None = None,
    ) -> None:
        head = classification_head(n_classes, weight_column_name, label_keys)
        towers = [
            Deep(tuple(feature_columns), optimizer, gradient_clip_norm, hidden_units, activation_fn, dropout)
        ]
        self._assemble(head, towers, model_dir, config, feature_engineering_fn, enable_centered_bias)


class DNNRegressor(_Regressor):
    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: str | None = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_dimension: int = 1,
        *,
        input_layer_min_slice_size: int | None = None,
    ) -> None:
        head = Head(label_dimension, weight_column_name)
        towers = [
            Deep(tuple(feature_columns), optimizer, gradient_clip_norm, hidden_units, activation_fn, dropout)
        ]
        self._assemble(head, towers, model_dir, config, feature_engineering_fn, enable_centered_bias)


class _Combined(_Canned):
    """Unless `fix_global_step_increment_bug` is set, each of the two parts counts a step, as in 1.15."""

    def _combine(
        self,
        head: Head,
        model_dir: str | None,
        *,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = None,
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        input_layer_min_slice_size: int | None = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        if dnn_feature_columns and not dnn_hidden_units:
            raise ValueError("dnn_feature_columns need dnn_hidden_units.")
        layers = dnn_hidden_units or (), dnn_activation_fn or tf.nn.relu, dnn_dropout
        towers = [
            Deep(tuple(dnn_feature_columns or ()), dnn_optimizer, gradient_clip_norm, *layers),
            Linear(tuple(linear_feature_columns or ()), linear_optimizer, gradient_clip_norm),
        ]
        self._assemble(
            head,
            towers,
            model_dir,
            config,
            feature_engineering_fn,
            enable_centered_bias,
            fix_global_step_increment_bug,
        )


class DNNLinearCombinedClassifier(_Combined, _Classifier):
    def __init__(
        self,
        model_dir: str | None = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        *,
        label_keys: Sequence[str] | None = None,
        **settings: Any,
    ) -> None:
        self._combine(classification_head(n_classes, weight_column_name, label_keys), model_dir, **settings)


class DNNLinearCombinedRegressor(_Combined, _Regressor):
    def __init__(
        self,
        model_dir: str | None = None,
        weight_column_name: str | None = None,
        *,
        label_dimension: int = 1,
        **settings: Any,
    ) -> None:
        self._combine(Head(label_dimension, weight_column_name), model_dir, **settings)
