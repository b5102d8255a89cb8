"""What `tf.contrib.eager` had beside other names for core functions."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

import tensorflow as tf

from compat_shims.contrib.model_internals import open_layer_scope

v1 = tf.compat.v1


def Iterator(dataset: tf.data.Dataset) -> Any:
    return iter(dataset)


def defun(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    experimental_autograph_options: Any = None,
    experimental_relax_shapes: bool = False,
) -> Any:
    return tf.function(
        func,
        input_signature,
        autograph,
        reduce_retracing=experimental_relax_shapes,
        experimental_autograph_options=experimental_autograph_options,
    )


def list_devices() -> list[str]:
    names = (device.name for device in tf.config.list_logical_devices())
    return [name if name.startswith("/job:") else f"/job:localhost/replica:0/task:0{name}" for name in names]


def get_optimizer_variables(optimizer: Any) -> Any:
    return optimizer.variables()


class Saver:
    """Saves variables under their names, as `tf.train.Saver` does, with no session."""

    def __init__(self, var_list: Any) -> None:
        if not tf.executing_eagerly():
            raise RuntimeError("tfe.Saver needs eager execution. In a graph, use tf.train.Saver.")
        self._saver = v1.train.Saver(var_list)

    def save(self, file_prefix: str, global_step: Any = None) -> Any:
        return self._saver.save(None, file_prefix, global_step, write_meta_graph=False)

    def restore(self, file_prefix: str) -> None:
        self._saver.restore(None, file_prefix)


class Network:
    """A model made of `tf.layers` objects, whose variables are named below its own name.

    A subclass passes its layers to `track_layer`, and defines `call`.
    """

    def __init__(self, name: str | None = None) -> None:
        if name is not None and "/" in name:
            raise ValueError(f"The name of a Network cannot have a slash: {name}")
        self.layers: list[Any] = []
        self._wanted_name = (
            name or re.sub(r"(?<=[a-z])(?=[A-Z])|\B(?=[A-Z][a-z])", "_", type(self).__name__).lower()
        )
        self._outer_scope = v1.get_variable_scope()
        self._own_scope: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self._open_below(self._outer_scope)
        with v1.variable_scope(self._own_scope):
            return self.call(*args, **kwargs)

    apply = __call__

    def call(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define call.")

    def track_layer(self, layer: Any) -> Any:
        if not any(layer is known for known in self.layers):
            self.layers.append(layer)
        return layer

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        if (name is None) == (index is None):
            raise ValueError("get_layer needs a name or an index.")
        for position, layer in enumerate(self.layers):
            if position == index or (name is not None and layer.name == name):
                return layer
        raise ValueError(f"There is no layer {name or index}.")

    @property
    def name(self) -> str:
        return self._wanted_name if self._own_scope is None else self.scope_name.rpartition("/")[2]

    @property
    def scope_name(self) -> str:
        if self._own_scope is None:
            raise ValueError("A Network gets its scope when it is first called.")
        return str(self._own_scope.name)

    @property
    def variables(self) -> list[Any]:
        return [variable for layer in self.layers for variable in layer.variables]

    @property
    def trainable_variables(self) -> list[Any]:
        return [variable for layer in self.layers for variable in layer.trainable_variables]

    @property
    def non_trainable_variables(self) -> list[Any]:
        return [variable for layer in self.layers for variable in layer.non_trainable_variables]

    @property
    def losses(self) -> list[Any]:
        return [loss for layer in self.layers for loss in layer.losses]

    weights, trainable_weights = variables, trainable_variables
    non_trainable_weights = non_trainable_variables

    def _open_below(self, parent: Any) -> None:
        """Name the layers in the order of tracking, which need not be the order in which they run."""
        if self._own_scope is not None:
            return
        with v1.variable_scope(parent), v1.variable_scope(None, self._wanted_name, use_resource=True) as own:
            self._own_scope = own
            for layer in self.layers:
                if isinstance(layer, Network):
                    layer._open_below(own)
                else:
                    open_layer_scope(layer)


class Sequential(Network):
    """A `Network` that applies layers and plain functions in turn."""

    def __init__(self, layers_funcs: Iterable[Any] | None = None, name: str | None = None) -> None:
        super().__init__(name)
        self._steps: list[tuple[Any, bool]] = []
        for step in layers_funcs or ():
            self.add(step)

    def add(self, layer_func: Any) -> None:
        function = self.track_layer(layer_func).call if hasattr(layer_func, "variables") else layer_func
        self._steps.append((layer_func, "training" in inspect.signature(function).parameters))

    def call(self, inputs: Any, training: Any = None) -> Any:
        for step, takes_training in self._steps:
            inputs = (
                step(inputs, training=training) if takes_training and training is not None else step(inputs)
            )
        return inputs
