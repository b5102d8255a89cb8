"""The private names that the optimizers, `Network` and the framework utilities use."""

from collections.abc import Iterable
from typing import Any

from tensorflow.python.ops import confusion_matrix
from tensorflow.python.training.saving import saveable_object_util

squeeze_to_same_rank = confusion_matrix.remove_squeezable_dimensions


def by_checkpoint_name(variables: Iterable[Any]) -> dict[str, Any]:
    """Key variables as a `Saver` does. The parts of a partitioned variable share one key."""
    return dict(saveable_object_util.op_list_to_dict(list(variables), convert_variable_to_tensor=False))


def open_layer_scope(layer: Any) -> None:
    """Give a `tf.layers` object its variable scope now, unless it has one. A Keras layer needs none."""
    if hasattr(layer, "_set_scope"):
        layer._set_scope(None)
