"""`ScipyOptimizerInterface` of `tf.contrib.opt`, which lets SciPy minimize a loss in a graph."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
_SET_BY_THE_INTERFACE = {"bounds", "callback", "constraints", "jac"}


class ScipyOptimizerInterface:
    """Gives `scipy.optimize.minimize` the variables as one vector. Other keywords go to that function."""

    def __init__(
        self,
        loss: tf.Tensor,
        var_list: Sequence[Any] | None = None,
        equalities: Sequence[tf.Tensor] | None = None,
        inequalities: Sequence[tf.Tensor] | None = None,
        var_to_bounds: Mapping[Any, tuple[Any, Any]] | None = None,
        **optimizer_kwargs: Any,
    ) -> None:
        self.optimizer_kwargs = optimizer_kwargs
        self._variables = list(v1.trainable_variables() if var_list is None else var_list)
        self._shapes = [variable.shape.as_list() for variable in self._variables]
        self._loss, self._slope = loss, self._gradient(loss)
        self._constraints = [
            (kind, value, self._gradient(value))
            for kind, values in (("eq", equalities), ("ineq", inequalities))
            for value in values or ()
        ]
        self._bounds = None if var_to_bounds is None else self._bounds_of_each_element(var_to_bounds)
        self._results = [v1.placeholder(variable.dtype.base_dtype) for variable in self._variables]
        self._store = tf.group(list(map(v1.assign, self._variables, self._results)))

    def minimize(
        self,
        session: Any = None,
        feed_dict: Mapping[Any, Any] | None = None,
        fetches: Sequence[Any] | None = None,
        step_callback: Callable[[Any], Any] | None = None,
        loss_callback: Callable[..., Any] | None = None,
        **run_kwargs: Any,
    ) -> None:
        """Trial values are fed, so the variables change only at the end."""
        import scipy.optimize

        if taken := _SET_BY_THE_INTERFACE.intersection(self.optimizer_kwargs):
            raise ValueError(f"ScipyOptimizerInterface sets {', '.join(sorted(taken))} itself.")
        session = session or v1.get_default_session()

        def run_at(point: Any, *wanted: tf.Tensor) -> Any:
            feed = {**dict(zip(self._variables, self._split(point), strict=True)), **(feed_dict or {})}
            return session.run([wanted, list(fetches or ())], feed)

        def objective(point: Any) -> tuple[float, Any]:
            (loss, slope), fetched = run_at(point, self._loss, self._slope)
            if loss_callback is not None:
                loss_callback(*fetched)
            return float(np.squeeze(loss)), slope.astype(np.float64)

        def function_of(tensor: tf.Tensor) -> Callable[[Any], Any]:
            return lambda point: np.asarray(run_at(point, tensor)[0][0], np.float64)

        start = np.concatenate([np.ravel(value) for value in session.run(self._variables)], dtype=np.float64)
        result = scipy.optimize.minimize(
            objective,
            start,
            jac=True,
            bounds=self._bounds,
            callback=step_callback,
            constraints=[
                {"type": kind, "fun": function_of(value), "jac": function_of(slope)}
                for kind, value, slope in self._constraints
            ],
            **{"method": "L-BFGS-B", **self.optimizer_kwargs},
        )
        v1.logging.info("SciPy stopped at a loss of %f: %s", result.fun, result.message)
        session.run(self._store, dict(zip(self._results, self._split(result.x), strict=True)), **run_kwargs)

    def _gradient(self, value: tf.Tensor) -> tf.Tensor:
        parts = tf.gradients(value, self._variables, unconnected_gradients="zero")
        return tf.concat([tf.reshape(part, [-1]) for part in parts], 0)

    def _split(self, point: Any) -> list[Any]:
        ends = np.cumsum([np.prod(shape, dtype=int) for shape in self._shapes])
        return list(map(np.reshape, np.split(point, ends[:-1]), self._shapes))

    def _bounds_of_each_element(self, limits: Mapping[Any, tuple[Any, Any]]) -> list[Any]:
        bounds: list[Any] = []
        for variable, shape in zip(self._variables, self._shapes, strict=True):
            low, high = (np.broadcast_to(end, shape).flat for end in limits.get(variable, (-np.inf, np.inf)))
            bounds += zip(low, high, strict=True)
        return bounds
