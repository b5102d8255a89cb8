"""The optimizers of `tf.contrib.opt` that add a step after another optimizer's update."""

from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

from compat_shims.contrib.model_internals import by_checkpoint_name

v1 = tf.compat.v1


class _Wrapper(v1.train.Optimizer):  # type: ignore[misc,name-defined]
    def __init__(self, inner: Any, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._inner = inner

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._inner.compute_gradients(*args, **kwargs)

    def get_slot(self, *args: Any, **kwargs: Any) -> Any:
        return self._inner.get_slot(*args, **kwargs)

    def get_slot_names(self, *args: Any, **kwargs: Any) -> Any:
        return self._inner.get_slot_names(*args, **kwargs)


class MovingAverageOptimizer(_Wrapper):
    """Also keeps a moving average of each variable, which `swapping_saver` saves in the variable's place."""

    def __init__(
        self, opt: Any, average_decay: float = 0.9999, num_updates: Any = None, sequential_update: bool = True
    ) -> None:
        super().__init__(opt, False, "MovingAverage")
        self._averages = v1.train.ExponentialMovingAverage(average_decay, num_updates)
        self._is_sequential = sequential_update
        self._partners: dict[str, str] = {}

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        pairs = list(grads_and_vars)
        update = self._inner.apply_gradients(pairs, global_step, name)
        trained = [variable for gradient, variable in pairs if gradient is not None]
        with tf.control_dependencies([update] if self._is_sequential else []):
            averaging = self._averages.apply(trained)
        names = {variable.op.name: self._averages.average(variable).op.name for variable in trained}
        self._partners = names | {average: plain for plain, average in names.items()}
        return tf.group(update, averaging, name="train_with_avg")

    def swapping_saver(self, var_list: Any = None, name: str = "swapping_saver", **kwargs: Any) -> Any:
        if not self._partners:
            raise RuntimeError("Call minimize or apply_gradients before swapping_saver.")
        if not isinstance(var_list, dict):
            listed = v1.global_variables() if var_list is None else var_list
            var_list = by_checkpoint_name(listed)
        saved = {variable.op.name: variable for variable in tf.nest.flatten(var_list)}

        def partner(variable: Any) -> Any:
            wanted = self._partners.get(variable.op.name, variable.op.name)
            if wanted not in saved:
                raise ValueError(f"var_list has {variable.op.name}, so it also needs {wanted}.")
            return saved[wanted]

        return v1.train.Saver(tf.nest.map_structure(partner, var_list), name=name, **kwargs)


class VariableClippingOptimizer(_Wrapper):
    """Also limits the norm of some variables, along the given axes, after each update."""

    def __init__(
        self,
        opt: Any,
        vars_to_clip_dims: Mapping[Any, Sequence[int]],
        max_norm: Any,
        use_locking: bool = False,
        colocate_clip_ops_with_vars: bool = False,
        name: str = "VariableClipping",
    ) -> None:
        super().__init__(opt, use_locking, name)
        self._axes = {id(variable): list(axes) for variable, axes in vars_to_clip_dims.items()}
        self._max_norm, self._colocates = max_norm, colocate_clip_ops_with_vars

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        pairs = [pair for pair in grads_and_vars if pair[0] is not None]
        with v1.name_scope(name, self.get_name()) as scope:
            update = self._inner.apply_gradients(pairs, global_step)
            with tf.control_dependencies([update]):
                clips = [self._clip(*pair) for pair in pairs if id(pair[1]) in self._axes]
            return tf.group(update, *clips, name=scope)

    def _clip(self, gradient: Any, variable: Any) -> Any:
        axes = self._axes[id(variable)]
        with tf.device(variable.device if self._colocates else ""):
            if isinstance(gradient, tf.IndexedSlices) and 0 not in axes:
                rows = tf.gather(variable, gradient.indices)
                excess = rows - tf.clip_by_norm(rows, self._max_norm, axes)
                return variable.scatter_sub(tf.IndexedSlices(excess, gradient.indices), self._use_locking)
            clipped = tf.clip_by_norm(variable.read_value(), self._max_norm, axes)
            return variable.assign(clipped, self._use_locking)
