"""Schedules of training, evaluation and export on one machine. `train_and_evaluate` replaced them."""

import os
import time
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from compat_shims import tf1
from compat_shims.contrib.learn.exports import ExportStrategy
from compat_shims.contrib.learn.model_ops import parameters_of
from compat_shims.contrib.learn.monitors import ValidationMonitor, replace_monitors_with_hooks
from compat_shims.contrib.learn.run_config import require_one_machine


class Experiment:
    """It takes an estimator of `contrib.learn` or `tf.estimator`. Subclasses read its private names."""

    def __init__(
        self,
        estimator: Any,
        train_input_fn: Any,
        eval_input_fn: Any,
        eval_metrics: Any = None,
        train_steps: int | None = None,
        eval_steps: int | None = 100,
        train_monitors: Sequence[Any] | None = None,
        eval_hooks: Sequence[Any] | None = None,
        local_eval_frequency: int | None = None,
        eval_delay_secs: float = 120,
        continuous_eval_throttle_secs: float = 60,
        min_eval_frequency: int | None = None,
        delay_workers_by_global_step: bool = False,
        export_strategies: Any = None,
        train_steps_per_iteration: int | None = None,
        checkpoint_and_export: bool = False,
        saving_listeners: Sequence[Any] | None = None,
        check_interval_secs: float | None = 5,
    ) -> None:
        """`delay_workers_by_global_step` never delayed the first worker, which is the only one here."""
        require_one_machine(estimator.config)
        self._is_core = isinstance(estimator, tf1.estimator.Estimator)
        if (eval_metrics if self._is_core else saving_listeners) is not None:
            raise ValueError("eval_metrics are for contrib.learn, and saving_listeners for tf.estimator.")
        if checkpoint_and_export:
            raise NotImplementedError("For checkpoint_and_export, use tf.estimator.train_and_evaluate.")
        self._estimator, self._saving_listeners = estimator, saving_listeners
        self._train_input_fn, self._train_steps = train_input_fn, train_steps
        self._train_monitors = list(train_monitors or ())
        self._train_steps_per_iteration = train_steps_per_iteration
        self._eval_input_fn, self._eval_steps = eval_input_fn, eval_steps
        self._eval_metrics, self._eval_hooks = eval_metrics, list(eval_hooks or ())
        self._eval_delay_secs, self._throttle_secs = eval_delay_secs, continuous_eval_throttle_secs
        self._min_eval_frequency = 1 if min_eval_frequency is None else min_eval_frequency
        self._local_eval_frequency, self._check_interval_secs = local_eval_frequency, check_interval_secs
        self._export_strategies: tuple[Any, ...] = ()
        self.reset_export_strategies(export_strategies)

    estimator = property(lambda self: self._estimator)
    eval_metrics = property(lambda self: self._eval_metrics)
    eval_steps = property(lambda self: self._eval_steps)
    train_steps = property(lambda self: self._train_steps)

    def extend_train_hooks(self, additional_hooks: Sequence[Any]) -> None:
        self._train_monitors.extend(additional_hooks)

    def reset_export_strategies(self, new_export_strategies: Any = None) -> tuple[Any, ...]:
        old, new = self._export_strategies, new_export_strategies or ()
        self._export_strategies = (new,) if isinstance(new, ExportStrategy) else tuple(new)
        return old

    def train(self, delay_secs: float | None = None) -> Any:
        time.sleep(delay_secs or 0)
        return self._train(max_steps=self._train_steps)

    def evaluate(self, delay_secs: float | None = None, name: str | None = None) -> Any:
        time.sleep(self._eval_delay_secs if delay_secs is None else delay_secs)
        return self._evaluate(name=name or "one_pass")

    def train_and_evaluate(self) -> tuple[Any, list[Any]]:
        return self._train_with_validation(self._min_eval_frequency)

    def local_run(self) -> tuple[Any, list[Any]]:
        return self._train_with_validation(self._local_eval_frequency)

    def test(self) -> Any:
        self._train(steps=1)
        result = self._evaluate(steps=1, name="one_pass")
        self._maybe_export(result)
        return result

    def continuous_train_and_eval(self, continuous_eval_predicate_fn: Any = None) -> tuple[Any, Any]:
        steps = self._train_steps_per_iteration or (self._train_steps // 10 if self._train_steps else 1000)
        result = exports = checkpoint = None
        while self._goes_on(continuous_eval_predicate_fn, result, checkpoint):
            self._train(steps=steps)
            checkpoint = tf.train.latest_checkpoint(self._estimator.model_dir)
            result = self._evaluate(name="one_pass", checkpoint_path=checkpoint)
            exports = self._maybe_export(result)
        return result, exports

    def continuous_eval(
        self,
        delay_secs: float | None = None,
        throttle_delay_secs: float | None = None,
        evaluate_checkpoint_only_once: bool = True,
        continuous_eval_predicate_fn: Any = None,
        name: str = "continuous",
    ) -> None:
        throttle = self._throttle_secs if throttle_delay_secs is None else throttle_delay_secs
        next_start = time.time() + (self._eval_delay_secs if delay_secs is None else delay_secs)
        result: Any = None
        evaluated = None
        while self._goes_on(continuous_eval_predicate_fn, result, evaluated):
            time.sleep(max(0, next_start - time.time()))
            next_start, result = time.time() + throttle, {}
            checkpoint = tf.train.latest_checkpoint(self._estimator.model_dir)
            if checkpoint and not (evaluate_checkpoint_only_once and checkpoint == evaluated):
                evaluated, result = checkpoint, self._evaluate(name=name, checkpoint_path=checkpoint)
                self._maybe_export(result, checkpoint)

    def _train_with_validation(self, frequency: int | None) -> tuple[Any, list[Any]]:
        monitors = self._train_monitors
        if frequency:
            validation = ValidationMonitor(
                input_fn=self._eval_input_fn,
                eval_steps=self._eval_steps,
                every_n_steps=frequency,
                metrics=self._eval_metrics,
                hooks=self._eval_hooks,
                check_interval_secs=self._check_interval_secs,
            )
            self._train_monitors = [*monitors, validation]
        try:
            self.train()
        finally:
            self._train_monitors = monitors
        result = self._evaluate()
        return result, self._maybe_export(result)

    def _goes_on(self, predicate: Any, result: Any, checkpoint: str | None) -> bool:
        if predicate:
            takes_path = "checkpoint_path" in parameters_of(predicate)
            if not (predicate(result, checkpoint_path=checkpoint) if takes_path else predicate(result)):
                return False
        return not self._has_training_stopped(result)

    def _has_training_stopped(self, eval_result: Any) -> bool:
        return bool(eval_result and self._train_steps and eval_result["global_step"] >= self._train_steps)

    def _train(self, **limits: int | None) -> Any:
        hooks = replace_monitors_with_hooks(self._train_monitors, self._estimator)
        if self._is_core:
            listeners = self._saving_listeners
            return self._estimator.train(self._train_input_fn, hooks, saving_listeners=listeners, **limits)
        return self._estimator.fit(input_fn=self._train_input_fn, monitors=hooks, **limits)

    def _evaluate(self, **changes: Any) -> Any:
        arguments = {"input_fn": self._eval_input_fn, "steps": self._eval_steps, "hooks": self._eval_hooks}
        if not self._is_core:
            arguments["metrics"] = self._eval_metrics
        return self._estimator.evaluate(**arguments | changes)

    def _maybe_export(self, eval_result: Any, checkpoint_path: str | None = None) -> list[Any]:
        return [
            strategy.export(
                self._estimator,
                os.fsencode(tf.io.gfile.join(self._estimator.model_dir, "export", strategy.name)),
                checkpoint_path=checkpoint_path,
                eval_result=eval_result,
            )
            for strategy in self._export_strategies
        ]


def run(
    experiment_fn: Callable[..., Experiment],
    output_dir: str | None = None,
    schedule: str | None = None,
    run_config: Any = None,
    hparams: Any = None,
) -> Any:
    """`learn_runner.run`: make the experiment, and call the method that `schedule` names."""
    if (output_dir is None) == (run_config is None) or (output_dir is not None and hparams is not None):
        raise ValueError("Give either an output_dir, or a run_config with any hparams.")
    experiment = (
        experiment_fn(output_dir=output_dir) if run_config is None else experiment_fn(run_config, hparams)
    )
    method = getattr(experiment, schedule or "train_and_evaluate", None)
    if not callable(method):
        raise ValueError(f"The experiment has no schedule named {schedule!r}.")
    return method()
