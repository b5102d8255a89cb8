"""From fed values to checked arrays. A prepared run does none of the checks of `Session.run`."""

from typing import Any

import numpy as np
import tensorflow as tf

from compat_shims import internals
from compat_shims.data.feeds import check_feed_shape, feed_array
from compat_shims.data.fetches import to_numpy
from compat_shims.data.tracing import dense_leaves, paired


class Slot:
    """A dense tensor that a run feeds."""

    def __init__(self, tensor: tf.Tensor) -> None:
        self.tensor = tensor
        self._dtype = tensor.dtype.as_numpy_dtype
        self._accepted_shape: tuple[int, ...] | None = None

    def array(self, value: Any) -> Any:
        if type(value) is internals.EagerTensor:
            array = np.asarray(internals.array_view(value), self._dtype)
        elif isinstance(value, internals.TensorHandle):
            array = np.asarray(value.eval(), self._dtype)
        else:
            array = feed_array(value, self._dtype)
        if array.shape != self._accepted_shape:
            check_feed_shape(array.shape, self.tensor.shape, self.tensor.name)
            self._accepted_shape = array.shape
        return array


class Feed:
    """A key of a `feed_dict`: a tensor of any kind, a variable, a name, or a structure of them."""

    def __init__(self, graph: tf.Graph, key: Any) -> None:
        self._key = key
        parts = [part for leaf in tf.nest.flatten(key) for part in internals.feed_expansion(leaf)[1](leaf)]
        self.slots = [Slot(_feedable(graph, part)) for part in parts]
        self._is_dense = len(parts) == 1 and parts[0] is key

    def arrays(self, value: Any) -> list[Any]:
        if self._is_dense:
            return [self.slots[0].array(value)]
        values = [
            part
            for leaf, whole in paired(self._key, value)
            for _, part in internals.feed_expansion(leaf)[0](leaf, _as_fetched(whole))
        ]
        return [slot.array(part) for slot, part in zip(self.slots, values, strict=True)]


def _as_fetched(value: Any) -> Any:
    return to_numpy(value) if isinstance(value, (tf.SparseTensor, tf.RaggedTensor)) else value


def _feedable(graph: tf.Graph, key: Any) -> tf.Tensor:
    try:
        tensor = graph.as_graph_element(key, allow_operation=False)
    except (KeyError, TypeError, ValueError) as error:
        raise TypeError(f"Cannot interpret feed_dict key as Tensor: {error.args[0]}") from None
    if not graph.is_feedable(tensor):
        raise ValueError(f"Tensor {tensor} may not be fed.")
    return tensor


def dense_parts(spec: Any, value: Any) -> list[Any]:
    """Return the values for the placeholders of one leaf of an element spec."""
    if isinstance(spec, tf.TensorSpec):
        return [value]
    if isinstance(value, tf.compat.v1.ragged.RaggedTensorValue):
        return [value.flat_values, *value.nested_row_splits]
    if isinstance(spec, tf.SparseTensorSpec) and isinstance(value, (tuple, list)):
        return list(value)
    return dense_leaves(value)
