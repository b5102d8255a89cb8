"""What `Session.run` returned for a structure of tensors."""

import copy
from typing import Any

import tensorflow as tf

__all__ = ["to_numpy"]


def to_numpy(fetches: Any) -> Any:
    """Return what `Session.run` returned for this structure of eager values.

    Use `.numpy()` instead wherever the value is known to be one dense tensor.
    """
    if isinstance(fetches, (tf.Tensor, tf.Variable)):
        return fetches.numpy()
    if isinstance(fetches, (tuple, list)):
        values = [to_numpy(item) for item in fetches]
        return type(fetches)(*values) if hasattr(fetches, "_fields") else type(fetches)(values)
    if isinstance(fetches, dict):
        # A copy keeps the type, the key order and a defaultdict's factory.
        fetched = copy.copy(fetches)
        for key, item in fetches.items():
            fetched[key] = to_numpy(item)
        return fetched
    if isinstance(fetches, tf.SparseTensor):
        return tf.compat.v1.SparseTensorValue(
            *to_numpy((fetches.indices, fetches.values, fetches.dense_shape))
        )
    if isinstance(fetches, tf.RaggedTensor):
        return tf.compat.v1.ragged.RaggedTensorValue(to_numpy(fetches.values), fetches.row_splits.numpy())
    if tf.nest.is_nested(fetches):
        return tf.nest.map_structure(to_numpy, fetches)
    return fetches
