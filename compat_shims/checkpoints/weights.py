"""The variables of a Keras model or a `tf.Module`, each with the names that lead to it."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import tensorflow as tf


@dataclass(frozen=True)
class Weight:
    variable: Any
    # The names of the layers and modules around the variable, from the outside in.
    scopes: tuple[str, ...]
    # What it is called without those: `("dense", "kernel")` in a Keras layer.
    name: tuple[str, ...]
    trainable: bool

    @property
    def path(self) -> tuple[str, ...]:
        return self.scopes + self.name

    @property
    def type(self) -> str:
        """The dtype and the shape, as in `float32[3, 4]`."""
        return f"{tf.as_dtype(self.variable.dtype).name}{list(self.variable.shape)}"

    def __str__(self) -> str:
        return "/".join(self.path)


def weights_of(model: Any) -> dict[int, Weight]:
    """The variables in a model, layer, module or list of those, by their `id`."""
    weights: dict[int, Weight] = {}
    for weight in _walk(model, (), set()):
        weights.setdefault(id(weight.variable), weight)
    return weights


def _keras_libraries() -> list[Any]:
    # An object of a library that is not imported cannot exist, and importing one takes seconds.
    return [sys.modules[name] for name in ("keras", "tf_keras") if name in sys.modules]


def is_variable(value: Any) -> bool:
    keras = sys.modules.get("keras")
    return isinstance(value, tf.Variable) or (keras is not None and isinstance(value, keras.Variable))


def _is_layer(value: Any) -> bool:
    return any(isinstance(value, library.layers.Layer) for library in _keras_libraries())


def _is_metric(value: Any) -> bool:
    return any(isinstance(value, library.metrics.Metric) for library in _keras_libraries())


def _name_of(variable: Any) -> tuple[str, ...]:
    return tuple(variable.name.partition(":")[0].split("/"))


def _walk(value: Any, scopes: tuple[str, ...], seen: set[int]) -> Iterator[Weight]:
    # `tf.Module.variables` would miss the layers of Keras 3, and would include metrics.
    if id(value) in seen or _is_metric(value):
        return
    seen.add(id(value))
    if is_variable(value):
        yield Weight(value, scopes, _name_of(value), value.trainable)
    elif _is_layer(value):
        trainable = {id(variable) for variable in value.trainable_weights}
        yield from _walk_layer(value, scopes, trainable)
    elif isinstance(value, tf.Module):
        for name, attribute in vars(value).items():
            if name not in value._TF_MODULE_IGNORED_PROPERTIES:
                yield from _walk(attribute, (*scopes, value.name), seen)
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _walk(item, scopes, seen)


def _walk_layer(layer: Any, scopes: tuple[str, ...], trainable: set[int]) -> Iterator[Weight]:
    children = list(layer._flatten_layers(include_self=False, recursive=False))
    inner = {id(variable) for child in children for variable in child.weights}
    for variable in layer.weights:
        if id(variable) not in inner:
            yield Weight(variable, scopes, (layer.name, _name_of(variable)[-1]), id(variable) in trainable)
    for child in children:
        if not _is_metric(child):
            yield from _walk_layer(child, (*scopes, layer.name), trainable)
