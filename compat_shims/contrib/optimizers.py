"""The update rules of `tf.contrib.opt`.

They fill in the protected methods that `tf.compat.v1.train.Optimizer` leaves to its subclasses.
"""

from collections.abc import Collection, Iterable
from typing import Any

import tensorflow as tf

train = tf.compat.v1.train


class _Rows:
    """The part of a variable, or of its slots, that a gradient covers. Without indices it is all of it."""

    def __init__(self, indices: tf.Tensor | None, use_locking: bool) -> None:
        self.indices, self._use_locking = indices, use_locking

    def of(self, variable: Any) -> Any:
        return variable if self.indices is None else tf.gather(variable, self.indices)

    def assign(self, variable: Any, value: tf.Tensor) -> Any:
        if self.indices is None:
            return variable.assign(value, self._use_locking)
        return variable.scatter_update(tf.IndexedSlices(value, self.indices), self._use_locking)

    def subtract(self, variable: Any, value: tf.Tensor) -> Any:
        if self.indices is None:
            return variable.assign_sub(value, self._use_locking)
        return variable.scatter_sub(tf.IndexedSlices(value, self.indices), self._use_locking)


class _OneRule:
    """Sends dense and sparse gradients, for both kinds of variable, to the single method `_update`."""

    _use_locking: bool

    def _update(self, variable: Any, gradient: tf.Tensor, rows: _Rows) -> list[Any]:
        raise NotImplementedError

    def _resource_apply_sparse(self, grad: tf.Tensor, var: Any, indices: tf.Tensor | None) -> Any:
        return tf.group(self._update(var, grad, _Rows(indices, self._use_locking)))

    def _apply_sparse(self, grad: tf.IndexedSlices, var: Any) -> Any:
        return _OneRule._resource_apply_sparse(self, grad.values, var, grad.indices)

    def _apply_dense(self, grad: tf.Tensor, var: Any) -> Any:
        return _OneRule._resource_apply_sparse(self, grad, var, None)

    _resource_apply_dense = _apply_dense


class _AdamVariant(_OneRule, train.AdamOptimizer):  # type: ignore[misc,name-defined]
    def _settings(self, like: tf.Tensor) -> list[tf.Tensor]:
        """Return the learning rate, both decay rates and epsilon."""
        return [tf.cast(x, like.dtype) for x in (self._lr_t, self._beta1_t, self._beta2_t, self._epsilon_t)]

    def _bias_correction(self, like: tf.Tensor) -> tf.Tensor:
        first, second = (tf.cast(power, like.dtype) for power in self._get_beta_accumulators())
        return tf.sqrt(1 - second) / (1 - first)

    def _moments(self, variable: Any) -> tuple[Any, Any]:
        return self.get_slot(variable, "m"), self.get_slot(variable, "v")


class LazyAdamOptimizer(_AdamVariant):
    """Adam, except that rows which a sparse gradient skips keep their moments and their values."""

    _apply_dense = train.AdamOptimizer._apply_dense
    _resource_apply_dense = train.AdamOptimizer._resource_apply_dense

    def _update(self, variable: Any, gradient: tf.Tensor, rows: _Rows) -> list[Any]:
        rate, beta1, beta2, epsilon = self._settings(gradient)
        means, squares = self._moments(variable)
        mean = _blend(rows.of(means), gradient, beta1)
        square = _blend(rows.of(squares), tf.square(gradient), beta2)
        step = rate * self._bias_correction(gradient) * mean / (tf.sqrt(square) + epsilon)
        return [rows.assign(means, mean), rows.assign(squares, square), rows.subtract(variable, step)]


class NadamOptimizer(_AdamVariant):
    """Adam with Nesterov momentum. All moments decay at each step, but only rows with a gradient move."""

    def _update(self, variable: Any, gradient: tf.Tensor, rows: _Rows) -> list[Any]:
        rate, beta1, beta2, epsilon = self._settings(gradient)
        means, squares = self._moments(variable)
        whole = gradient
        if rows.indices is not None:
            whole = tf.math.unsorted_segment_sum(gradient, rows.indices, tf.shape(variable)[0])
        mean, square = _blend(means, whole, beta1), _blend(squares, tf.square(whole), beta2)
        ahead = _blend(rows.of(mean), gradient, beta1)
        step = rate * self._bias_correction(gradient) * ahead / (tf.sqrt(rows.of(square)) + epsilon)
        return [means.assign(mean), squares.assign(square), rows.subtract(variable, step)]


class AdaMaxOptimizer(_AdamVariant):
    """Adam with the largest recent gradient in place of the second moment."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdaMax",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)

    def _create_slots(self, var_list: list[Any]) -> None:
        # Its checkpoints have no `beta2_power`.
        anchor = min(var_list, key=lambda variable: variable.name)
        self._power = self._create_non_slot_variable(self._beta1, "beta1_power", anchor)
        for variable in var_list:
            for slot in ("m", "v"):
                self._zeros_slot(variable, slot, self.get_name())

    def _update(self, variable: Any, gradient: tf.Tensor, rows: _Rows) -> list[Any]:
        rate, beta1, beta2, epsilon = self._settings(gradient)
        means, peaks = self._moments(variable)
        mean = _blend(rows.of(means), gradient, beta1)
        peak = tf.maximum(beta2 * rows.of(peaks), tf.abs(gradient))
        step = rate / (1 - tf.cast(self._power, gradient.dtype)) * mean / (peak + epsilon)
        return [rows.assign(means, mean), rows.assign(peaks, peak), rows.subtract(variable, step)]

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        with tf.control_dependencies(update_ops):
            return tf.group(self._power.assign(self._power * self._beta1_t), name=name_scope)


class LARSOptimizer(_OneRule, train.Optimizer):  # type: ignore[misc,name-defined]
    """Momentum with a rate for each layer, from the ratio of its weights' norm to its gradient's.

    A sparse gradient gets plain momentum, as in 1.15.
    """

    def __init__(
        self,
        learning_rate: Any,
        momentum: float = 0.9,
        weight_decay: float = 0.0001,
        eeta: float = 0.001,
        epsilon: float = 0.0,
        name: str = "LARSOptimizer",
        skip_list: Collection[str] | None = None,
        use_nesterov: bool = False,
    ) -> None:
        if min(momentum, weight_decay) < 0:
            raise ValueError("momentum and weight_decay cannot be negative.")
        super().__init__(False, name)
        self._rate, self._momentum, self._decay = learning_rate, momentum, weight_decay
        self._trust, self._epsilon = eeta, epsilon
        self._skipped, self._use_nesterov = skip_list or (), use_nesterov

    def _create_slots(self, var_list: list[Any]) -> None:
        for variable in var_list:
            self._zeros_slot(variable, "momentum", self.get_name())

    def _update(self, variable: Any, gradient: tf.Tensor, rows: _Rows) -> list[Any]:
        rate = tf.cast(_current(self._rate), gradient.dtype)
        if rows.indices is None:
            # The velocity of a dense update has the rate in it already.
            gradient, rate = rate * self._adapted(variable, gradient), 1.0
        velocities = self.get_slot(variable, "momentum")
        velocity = self._momentum * rows.of(velocities) + gradient
        step = gradient + self._momentum * velocity if self._use_nesterov else velocity
        return [rows.assign(velocities, velocity), rows.subtract(variable, rate * step)]

    def _adapted(self, variable: Any, gradient: tf.Tensor) -> tf.Tensor:
        if any(part in variable.name for part in self._skipped):
            return gradient
        size, pull = tf.norm(variable), tf.norm(gradient)
        ratio = self._trust * size / (pull + self._decay * size + self._epsilon)
        return tf.where(tf.minimum(size, pull) > 0, ratio, 1) * (gradient + self._decay * variable)


class DecoupledWeightDecayExtension:
    """Makes the optimizer that follows it among the bases shrink each variable before its update."""

    _use_locking: bool

    def __init__(self, weight_decay: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._weight_decay = weight_decay
        self._decayed: set[int] = set()

    @property
    def _base(self) -> Any:
        return super()

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = train.Optimizer.GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
        decay_var_list: Iterable[Any] | None = None,
    ) -> Any:
        """As in 1.15.5, this decays every variable. Only `apply_gradients` obeys `decay_var_list`."""
        how = (gate_gradients, aggregation_method, colocate_gradients_with_ops)
        return self._base.minimize(loss, global_step, var_list, *how, name, grad_loss)

    def apply_gradients(
        self,
        grads_and_vars: Any,
        global_step: Any = None,
        name: str | None = None,
        decay_var_list: Iterable[Any] | None = None,
    ) -> Any:
        self._decayed = set(map(id, decay_var_list or ()))
        return self._base.apply_gradients(grads_and_vars, global_step, name)

    def _after_decay(self, variable: Any, gradient: tf.Tensor, indices: tf.Tensor | None = None) -> Any:
        if self._decayed and id(variable) not in self._decayed:
            return tf.control_dependencies([])
        rows = _Rows(indices, self._use_locking)
        share = tf.cast(_current(self._weight_decay), variable.dtype.base_dtype)
        # In 1.15 the decay raced with the computation of the gradient.
        with tf.control_dependencies([gradient]):
            decay = rows.subtract(variable, share * rows.of(variable))
        return tf.control_dependencies([decay])

    def _apply_dense(self, grad: tf.Tensor, var: Any) -> Any:
        with self._after_decay(var, grad):
            return self._base._apply_dense(grad, var)

    def _resource_apply_dense(self, grad: tf.Tensor, var: Any) -> Any:
        with self._after_decay(var, grad):
            return self._base._resource_apply_dense(grad, var)

    def _apply_sparse(self, grad: tf.IndexedSlices, var: Any) -> Any:
        with self._after_decay(var, grad.values, grad.indices):
            return self._base._apply_sparse(grad, var)

    def _resource_apply_sparse(self, grad: tf.Tensor, var: Any, indices: tf.Tensor) -> Any:
        with self._after_decay(var, grad, indices):
            return self._base._resource_apply_sparse(grad, var, indices)


def extend_with_decoupled_weight_decay(base_optimizer: type) -> type:
    """Return a subclass that takes `weight_decay`, then the base's arguments by keyword."""
    return type("OptimizerWithDecoupledWeightDecay", (DecoupledWeightDecayExtension, base_optimizer), {})


class AdamWOptimizer(DecoupledWeightDecayExtension, train.AdamOptimizer):  # type: ignore[misc,name-defined]
    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdamW",
    ) -> None:
        adam = {"learning_rate": learning_rate, "beta1": beta1, "beta2": beta2, "epsilon": epsilon}
        super().__init__(weight_decay, **adam, use_locking=use_locking, name=name)


class MomentumWOptimizer(DecoupledWeightDecayExtension, train.MomentumOptimizer):  # type: ignore[misc,name-defined]
    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "MomentumW",
        use_nesterov: bool = False,
    ) -> None:
        rule = {"learning_rate": learning_rate, "momentum": momentum, "use_nesterov": use_nesterov}
        super().__init__(weight_decay, **rule, use_locking=use_locking, name=name)


def _blend(average: Any, value: tf.Tensor, decay: tf.Tensor) -> tf.Tensor:
    return decay * average + (1 - decay) * value


def _current(setting: Any) -> Any:
    return setting() if callable(setting) else setting
