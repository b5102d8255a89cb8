"""How a `contrib.learn` estimator is saved for serving. `tf.estimator.export` replaced this."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims import tf1
from compat_shims.contrib.learn.model_ops import ModelFnOps, PredictionKey, ProblemType, parameters_of

INPUT_ALTERNATIVE = "default_input_alternative"


class InputFnOps(NamedTuple):
    features: Any
    labels: Any
    default_inputs: Any


def build_parsing_serving_input_fn(
    feature_spec: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    return _from_core(
        tf1.estimator.export.build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size)
    )


def build_default_serving_input_fn(
    features: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    return _from_core(tf1.estimator.export.build_raw_serving_input_receiver_fn(features, default_batch_size))


def _from_core(receiver_fn: Callable[[], Any]) -> Callable[[], InputFnOps]:
    def input_fn() -> InputFnOps:
        receiver = receiver_fn()
        return InputFnOps(receiver.features, None, receiver.receiver_tensors)

    return input_fn


def as_receiver(ops: InputFnOps) -> Any:
    return tf1.estimator.export.ServingInputReceiver(ops.features, ops.default_inputs)


def export_outputs(ops: ModelFnOps, inputs: Mapping[str, Any], default_key: str | None) -> dict[str, Any]:
    """Return the signatures, under the names that 1.15 gave them."""
    predictions = (
        ops.predictions if isinstance(ops.predictions, dict) else {PredictionKey.GENERIC: ops.predictions}
    )
    alternatives = ops.output_alternatives or {
        "default_output_alternative": (ProblemType.UNSPECIFIED, predictions)
    }
    if default_key is None and len(alternatives) == 1:
        (default_key,) = alternatives
    if default_key not in alternatives:
        raise ValueError(f"default_output_alternative_key must be one of {list(alternatives)}.")
    outputs = {key: _export_output(kind, tensors, inputs) for key, (kind, tensors) in alternatives.items()}
    named = {f"{INPUT_ALTERNATIVE}:{key}": output for key, output in outputs.items()}
    return named | {tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY: outputs[default_key]}


def _export_output(problem: int, tensors: dict[str, Any], inputs: Mapping[str, Any]) -> Any:
    export = tf1.estimator.export
    alone = next(iter(tensors.values())) if len(tensors) == 1 else None
    if len(inputs) == 1 and problem == ProblemType.LINEAR_REGRESSION and alone is not None:
        return export.RegressionOutput(alone)
    if len(inputs) == 1 and problem in (ProblemType.CLASSIFICATION, ProblemType.LOGISTIC_REGRESSION):
        scores = tensors.get(PredictionKey.SCORES, tensors.get(PredictionKey.PROBABILITIES))
        classes = tensors.get(PredictionKey.CLASSES)
        if classes is not None and classes.dtype != tf.string:
            classes = None
        if scores is None and classes is None and alone is not None:
            scores, classes = (None, alone) if alone.dtype == tf.string else (alone, None)
        if scores is not None or classes is not None:
            return export.ClassificationOutput(scores, classes)
    return export.PredictOutput(tensors)


class ExportStrategy(NamedTuple):
    name: str
    export_fn: Callable[..., Any]
    strip_default_attrs: bool | None = None

    def export(
        self, estimator: Any, export_path: Any, checkpoint_path: str | None = None, eval_result: Any = None
    ) -> Any:
        offered = {
            "checkpoint_path": checkpoint_path,
            "eval_result": eval_result,
            "strip_default_attrs": self.strip_default_attrs,
        }
        wanted = {name: offered[name] for name in parameters_of(self.export_fn) if name in offered}
        return self.export_fn(estimator, export_path, **wanted)


def make_export_strategy(
    serving_input_fn: Callable[[], Any],
    default_output_alternative_key: str | None = None,
    assets_extra: Any = None,
    as_text: bool = False,
    exports_to_keep: int | None = 5,
    strip_default_attrs: bool | None = None,
) -> ExportStrategy:
    def export(estimator: Any, folder: Any, checkpoint_path: str | None, strip_default_attrs: bool) -> Any:
        # A core Estimator has no such parameter.
        key = default_output_alternative_key
        choice = {} if key is None else {"default_output_alternative_key": key}
        path = estimator.export_savedmodel(
            folder,
            serving_input_fn,
            assets_extra=assets_extra,
            as_text=as_text,
            checkpoint_path=checkpoint_path,
            strip_default_attrs=bool(strip_default_attrs),
            **choice,
        )
        if exports_to_keep is not None:
            _keep_newest(os.fsdecode(folder), exports_to_keep)
        return path

    return ExportStrategy("Servo", export, strip_default_attrs)


def _keep_newest(folder: str, count: int) -> None:
    """An export is named by the ten digits of its time."""
    names = (name.rstrip("/") for name in tf.io.gfile.listdir(folder))
    for name in sorted((name for name in names if len(name) == 10 and name.isdigit()), reverse=True)[count:]:
        tf.io.gfile.rmtree(tf.io.gfile.join(folder, name))
