"""`tf.contrib.memory_stats`. Its ops are gone, so these ask the allocator from Python when they run."""

import numpy as np
import tensorflow as tf


def BytesInUse() -> tf.Tensor:
    return _statistic("current", "BytesInUse")


def MaxBytesInUse() -> tf.Tensor:
    return _statistic("peak", "MaxBytesInUse")


def _statistic(key: str, name: str) -> tf.Tensor:
    placed = tf.DeviceSpec.from_string(tf.constant(0).device)
    kind = placed.device_type or ("GPU" if tf.config.list_physical_devices("GPU") else "CPU")
    device = f"{kind}:{placed.device_index or 0}"

    def read() -> np.int64:
        return np.int64(tf.config.experimental.get_memory_info(device)[key])

    with tf.device("CPU:0"):
        return tf.ensure_shape(tf.numpy_function(read, [], tf.int64), [], name)
