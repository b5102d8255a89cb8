"""The private names that contrib's models use: layers, optimizers and their gradients."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

from tensorflow.python.framework import ops
from tensorflow.python.ops import confusion_matrix
from tensorflow.python.training.saving import saveable_object_util

squeeze_to_same_rank = confusion_matrix.remove_squeezable_dimensions


def by_checkpoint_name(variables: Iterable[Any]) -> dict[str, Any]:
    """Key variables as a `Saver` does. The parts of a partitioned variable share one key."""
    return dict(saveable_object_util.op_list_to_dict(list(variables), convert_variable_to_tensor=False))


def wrap_gradient(op_type: str, wrapper: Callable[..., Any]) -> None:
    """Have `wrapper` compute an op's gradients. Its first argument is the registered function."""
    entry = ops._gradient_registry._registry[op_type]
    entry["type"] = functools.partial(wrapper, entry["type"])


def open_layer_scope(layer: Any) -> None:
    """Give a `tf.layers` object its variable scope now, unless it has one. A Keras layer needs none."""
    if hasattr(layer, "_set_scope"):
        layer._set_scope(None)
