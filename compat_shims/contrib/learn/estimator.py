"""`contrib.learn.Estimator`, which hands its training, evaluation and export to `tf.estimator.Estimator`."""

import copy
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from compat_shims import tf1
from compat_shims.contrib.learn.exports import as_receiver, export_outputs
from compat_shims.contrib.learn.feeding import ArrayFeeder
from compat_shims.contrib.learn.model_ops import ModelFnOps, metric_ops, parameters_of
from compat_shims.contrib.learn.monitors import replace_monitors_with_hooks
from compat_shims.contrib.learn.run_config import RunConfig
from compat_shims.legacy.mode_keys import LearnModeKeys
from compat_shims.scopes.decorators import Scope

# Core computes a metric named "loss" itself, and lets no model replace it.
_OWN_LOSS = "loss/of_the_model"


class NotFittedError(ValueError, AttributeError):
    """The model's folder has no checkpoint."""


@Scope(graph_scope=True)
class Estimator:
    def __init__(
        self,
        model_fn: Callable[..., Any] | None = None,
        model_dir: str | None = None,
        config: Any = None,
        params: Any = None,
        feature_engineering_fn: Callable[[Any, Any], tuple[Any, Any]] | None = None,
    ) -> None:
        config = config or RunConfig()
        if model_dir and config.model_dir and model_dir != config.model_dir:
            raise ValueError(f"model_dir is {model_dir!r}, but that of the config is {config.model_dir!r}.")
        if model_fn and params is not None and "params" not in parameters_of(model_fn):
            raise ValueError("The estimator was given params, but its model_fn does not take them.")
        self._config = config.replace(model_dir=model_dir or config.model_dir or tempfile.mkdtemp())
        self._model_fn: Any = model_fn
        self._feature_engineering_fn = feature_engineering_fn
        self._last_labels: Any = None
        self.params = params

    @property
    def config(self) -> Any:
        return copy.deepcopy(self._config)

    @property
    def model_dir(self) -> Any:
        return self._config.model_dir

    def get_variable_names(self) -> list[str]:
        return [name for name, _ in tf.train.list_variables(self.model_dir)]

    def get_variable_value(self, name: str) -> Any:
        return tf.train.load_variable(self.model_dir, name)

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int | None = None,
        batch_size: int | None = None,
        monitors: Sequence[Any] | None = None,
        max_steps: int | None = None,
    ) -> "Estimator":
        input_fn, feed_fn = _inputs(x, y, input_fn, batch_size, is_training=True)
        hooks = [*_feeding(feed_fn), *replace_monitors_with_hooks(monitors, self)]
        self._core().train(lambda: input_fn(), hooks, steps, max_steps)
        return self

    def partial_fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int = 1,
        batch_size: int | None = None,
        monitors: Sequence[Any] | None = None,
    ) -> "Estimator":
        return self.fit(x, y, input_fn, steps, batch_size, monitors)

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        feed_fn: Any = None,
        batch_size: int | None = None,
        steps: int | None = None,
        metrics: dict[Any, Any] | None = None,
        name: str | None = None,
        checkpoint_path: str | None = None,
        hooks: Sequence[Any] | None = None,
        log_progress: bool = True,
    ) -> dict[str, Any]:
        """Progress is logged at the INFO level, whatever `log_progress` says."""
        input_fn, arrays_fn = _inputs(x, y, input_fn, batch_size)
        all_hooks = [*(hooks or ()), *_feeding(arrays_fn or feed_fn)]
        checkpoint = checkpoint_path or self._latest_checkpoint()
        results: dict[str, Any] = self._core(metrics).evaluate(
            lambda: input_fn(), steps, all_hooks, checkpoint, name
        )
        results["loss"] = results.pop(_OWN_LOSS, results["loss"])
        return results

    def predict(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Sequence[str] | None = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Any:
        batches = self._predicted_batches(*_inputs(x, None, input_fn, batch_size), outputs)
        if as_iterable:
            return batches if iterate_batches else (row for batch in batches for row in _rows(batch))
        if x is None:
            return next(batches)
        return tf.nest.map_structure(lambda *parts: np.concatenate(parts), *batches)

    def export_savedmodel(
        self,
        export_dir_base: str,
        serving_input_fn: Callable[[], Any],
        default_output_alternative_key: str | None = None,
        assets_extra: Any = None,
        as_text: bool = False,
        checkpoint_path: str | None = None,
        *,
        strip_default_attrs: bool = False,
    ) -> Any:
        inputs: dict[str, Any] = {}

        def receiver_fn() -> Any:
            receiver = as_receiver(serving_input_fn())
            inputs.update(receiver.receiver_tensors)
            return receiver

        def model_fn(features: Any, mode: str) -> Any:
            ops = self._call_model_fn(features, None, mode)
            outputs = export_outputs(ops, inputs, default_output_alternative_key)
            return tf1.estimator.EstimatorSpec(
                mode, ops.predictions, export_outputs=outputs, scaffold=ops.scaffold
            )

        checkpoint = checkpoint_path or self._latest_checkpoint()
        return tf1.estimator.Estimator(model_fn, config=self._config).export_savedmodel(
            export_dir_base, receiver_fn, assets_extra, as_text, checkpoint, strip_default_attrs
        )

    def _latest_checkpoint(self) -> str:
        checkpoint: str | None = tf.train.latest_checkpoint(self.model_dir)
        if checkpoint is None:
            raise NotFittedError(f"There is no trained model in {self.model_dir}.")
        return checkpoint

    def _call_model_fn(self, features: Any, labels: Any, mode: str, metrics: Any = None) -> ModelFnOps:
        if self._feature_engineering_fn:
            features, labels = self._feature_engineering_fn(features, labels)
        offered = {"mode": mode, "params": self.params, "config": self.config, "model_dir": self.model_dir}
        wanted = {name: offered[name] for name in parameters_of(self._model_fn) if name in offered}
        ops = self._model_fn(features, labels, **wanted)
        if not isinstance(ops, ModelFnOps):
            predictions, loss, train_op = ops
            ops = ModelFnOps(mode, predictions, loss, train_op)
        ops.eval_metric_ops.update(metric_ops(metrics or {}, features, labels, ops.predictions))
        return ops

    def _core(self, metrics: Any = None) -> Any:
        def model_fn(features: Any, labels: Any, mode: str) -> Any:
            self._last_labels = tf.nest.map_structure(_batch_spec, labels)
            ops = self._call_model_fn(features, labels, mode, metrics)
            pairs = {
                _OWN_LOSS if name == "loss" else name: value if _is_pair(value) else (value, tf.no_op())
                for name, value in ops.eval_metric_ops.items()
            }
            return tf1.estimator.EstimatorSpec(
                mode,
                loss=ops.loss,
                train_op=ops.train_op,
                eval_metric_ops={name: tuple(pair) for name, pair in pairs.items()},
                training_chief_hooks=ops.training_chief_hooks,
                training_hooks=ops.training_hooks,
                scaffold=ops.scaffold,
            )

        return tf1.estimator.Estimator(model_fn, config=self._config)

    def _predicted_batches(self, input_fn: Any, feed_fn: Any, outputs: Sequence[str] | None) -> Iterator[Any]:
        checkpoint = self._latest_checkpoint()
        with tf.Graph().as_default() as graph:
            tf1.set_random_seed(self._config.tf_random_seed)
            tf1.train.create_global_step()
            inputs = input_fn()
            features = inputs[0] if isinstance(inputs, list | tuple) else inputs
            # Old model functions build their loss in every mode, so they get labels that are never fed.
            labels = tf.nest.map_structure(_placeholder, self._last_labels)
            ops = self._call_model_fn(features, labels, LearnModeKeys.INFER)
            fetches = ops.predictions
            if outputs:
                fetches = {key: value for key, value in fetches.items() if key in outputs}
                if not fetches:
                    raise ValueError(f"The model has none of the outputs {outputs}.")
            creator = tf1.train.ChiefSessionCreator(
                ops.scaffold, config=self._config.session_config, checkpoint_filename_with_path=checkpoint
            )
            session = tf1.train.MonitoredSession(creator)
        # 1.15 took any other input for a constant, even an iterator, and ran it once.
        goes_on = bool(feed_fn or graph.get_collection(tf1.GraphKeys.QUEUE_RUNNERS))
        return _results(session, fetches, feed_fn, goes_on)


class SKCompat:
    """An estimator with the methods of scikit-learn's."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator

    def fit(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        max_steps: int | None = None,
        monitors: Sequence[Any] | None = None,
    ) -> "SKCompat":
        self._estimator.fit(x, y, None, steps, batch_size, monitors, max_steps)
        return self

    def score(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        metrics: Any = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        return self._estimator.evaluate(x, y, batch_size=batch_size, steps=steps, metrics=metrics, name=name)

    def predict(self, x: Any, batch_size: int = 128, outputs: Sequence[str] | None = None) -> Any:
        # This gives all the outputs even of a canned model, whose own `predict` picks one.
        return Estimator.predict(self._estimator, x, None, batch_size, outputs, as_iterable=False)


def _inputs(
    x: Any, y: Any, input_fn: Any, batch_size: int | None, is_training: bool = False
) -> tuple[Any, Any]:
    """Return an input function, and the function that feeds it if it needs one."""
    if input_fn is None and x is not None:
        feeder = ArrayFeeder(x, y, batch_size, is_training)
        return feeder.input_fn, feeder.feed_fn
    if input_fn is None or x is not None or y is not None or batch_size is not None:
        raise ValueError("Give either an input_fn, or x with y and batch_size.")
    return input_fn, None


def _feeding(feed_fn: Any) -> list[Any]:
    return [tf1.train.FeedFnHook(feed_fn)] if feed_fn else []


def _results(session: Any, fetches: Any, feed_fn: Any, goes_on: bool) -> Iterator[Any]:
    with session:
        while not session.should_stop():
            yield session.run(fetches, feed_fn() if feed_fn else None)
            if not goes_on:
                return


def _rows(batch: Any) -> Iterator[Any]:
    if not isinstance(batch, dict):
        return (row for row in batch)
    count = len(next(iter(batch.values())))
    return ({key: values[index] for key, values in batch.items()} for index in range(count))


def _is_pair(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def _batch_spec(tensor: Any) -> Any:
    if tensor is None:
        return None
    kind = tf.SparseTensorSpec if isinstance(tensor, tf.SparseTensor) else tf.TensorSpec
    return kind(
        tf.TensorShape([None]).concatenate(tensor.shape[1:]) if tensor.shape.rank else None, tensor.dtype
    )


def _placeholder(spec: Any) -> Any:
    if spec is None:
        return None
    if isinstance(spec, tf.SparseTensorSpec):
        return tf1.sparse_placeholder(spec.dtype)
    return tf1.placeholder(spec.dtype, spec.shape)
