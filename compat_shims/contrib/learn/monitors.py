"""Callbacks for `fit`. Session run hooks replaced them."""

import time
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from compat_shims.contrib.learn.model_ops import parameters_of

_v1 = tf.compat.v1


class BaseMonitor:
    """Steps count from 1. `step_begin` returns what to fetch, and `step_end` whether to stop."""

    run_on_all_workers = False
    _estimator: Any = None

    def set_estimator(self, estimator: Any) -> None:
        self._estimator = estimator

    def begin(self, max_steps: int | None = None) -> None:
        pass

    def step_begin(self, step: int) -> list[Any]:
        return []

    def step_end(self, step: int, output: dict[Any, Any]) -> bool:
        return False

    def post_step(self, step: int, session: Any) -> None:
        pass

    def end(self, session: Any = None) -> None:
        pass


class EveryN(BaseMonitor):
    """Calls its `every_n_` methods on the first steps, and then at intervals."""

    def __init__(self, every_n_steps: int = 100, first_n_steps: int = 1) -> None:
        self._every_n_steps, self._first_n_steps = every_n_steps, first_n_steps
        self._last_active_step = self._last_step = 0
        self._is_active = False

    def every_n_step_begin(self, step: int) -> list[Any]:
        return []

    def every_n_step_end(self, step: int, outputs: dict[Any, Any]) -> bool:
        return False

    def every_n_post_step(self, step: int, session: Any) -> None:
        pass

    def step_begin(self, step: int) -> list[Any]:
        self._is_active = step <= self._first_n_steps or step - self._last_active_step >= self._every_n_steps
        return self.every_n_step_begin(step) if self._is_active else []

    def step_end(self, step: int, output: dict[Any, Any]) -> bool:
        return self._is_active and self.every_n_step_end(step, output)

    def post_step(self, step: int, session: Any) -> None:
        self._last_step = step
        if self._is_active:
            self._last_active_step = step
            self.every_n_post_step(step, session)

    def end(self, session: Any = None) -> None:
        if self._last_step != self._last_active_step:
            self.every_n_post_step(self._last_step, session)


class ValidationMonitor(EveryN):
    """Evaluates each new checkpoint that it notices, and can stop training once a metric stops improving."""

    def __init__(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        eval_steps: int | None = None,
        every_n_steps: int = 100,
        metrics: Any = None,
        hooks: Sequence[Any] | None = None,
        early_stopping_rounds: int | None = None,
        early_stopping_metric: str = "loss",
        early_stopping_metric_minimize: bool = True,
        name: str | None = None,
        check_interval_secs: float | None = 5,
    ) -> None:
        super().__init__(every_n_steps, first_n_steps=0)
        if x is None and input_fn is None:
            raise ValueError("A ValidationMonitor needs x or an input_fn.")
        arguments = {"x": x, "y": y, "input_fn": input_fn, "batch_size": batch_size, "metrics": metrics}
        # A core Estimator takes only some of them.
        self._arguments = {key: value for key, value in arguments.items() if value is not None}
        self._arguments.update(steps=eval_steps, hooks=hooks, name=name)
        self.early_stopping_rounds, self.early_stopping_metric = early_stopping_rounds, early_stopping_metric
        self._sign = 1 if early_stopping_metric_minimize else -1
        self._check_interval, self._next_check = check_interval_secs or 0, 0.0
        self._evaluated: str | None = None
        self.early_stopped = False
        self.best_step: Any = None
        self.best_value: Any = None
        self.best_metrics: Any = None

    def every_n_step_end(self, step: int, outputs: dict[Any, Any]) -> bool:
        if time.time() < self._next_check:
            return False
        self._next_check = time.time() + self._check_interval
        checkpoint = tf.train.latest_checkpoint(self._estimator.model_dir)
        if checkpoint in (None, self._evaluated):
            return False
        self._evaluated = checkpoint
        results = self._estimator.evaluate(**self._arguments)
        _v1.logging.info("Validation (step %d): %s", step, results)
        if self.early_stopping_rounds is None:
            return False
        value = results[self.early_stopping_metric]
        if self.best_value is None or self._sign * value < self._sign * self.best_value:
            self.best_step, self.best_value, self.best_metrics = step, value, results
        self.early_stopped = bool(step - self.best_step >= self.early_stopping_rounds)
        return self.early_stopped


class _MonitorsHook(_v1.train.SessionRunHook):  # type: ignore[misc,name-defined]
    def __init__(self, monitors: list[Any]) -> None:
        self._monitors = monitors

    def begin(self) -> None:
        self._global_step = _v1.train.get_global_step()
        for monitor in self._monitors:
            monitor.begin(max_steps=None)

    def before_run(self, run_context: Any) -> Any:
        # Fetched along with the training op, the step could be read before or after it grows.
        self._step = run_context.session.run(self._global_step) + 1
        self._wanted = [fetch for monitor in self._monitors for fetch in monitor.step_begin(self._step) or ()]
        return _v1.train.SessionRunArgs([_tensor_name(fetch) for fetch in self._wanted])

    def after_run(self, run_context: Any, run_values: Any) -> None:
        output = dict(zip(self._wanted, run_values.results or (), strict=True))
        for monitor in self._monitors:
            if monitor.step_end(self._step, output):
                run_context.request_stop()
        for monitor in self._monitors:
            monitor.post_step(self._step, run_context.session)

    def end(self, session: Any) -> None:
        for monitor in self._monitors:
            monitor.end(**{"session": session} if "session" in parameters_of(monitor.end) else {})


def _tensor_name(fetch: Any) -> Any:
    """The name of an op stands for its first output."""
    return f"{fetch}:0" if isinstance(fetch, str) and ":" not in fetch else fetch


def replace_monitors_with_hooks(monitors_or_hooks: Sequence[Any] | None, estimator: Any) -> list[Any]:
    hooks = [one for one in monitors_or_hooks or () if isinstance(one, _v1.train.SessionRunHook)]
    monitors = [one for one in monitors_or_hooks or () if one not in hooks]
    for monitor in monitors:
        monitor.set_estimator(estimator)
    return [*hooks, _MonitorsHook(monitors)] if monitors else hooks
