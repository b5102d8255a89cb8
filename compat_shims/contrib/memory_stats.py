"""`tf.contrib.memory_stats`. Its ops are gone, so these ask the allocator from Python when they run."""

import numpy as np
import tensorflow as tf


def BytesInUse() -> tf.Tensor:
    return _statistic("current", "BytesInUse")


def MaxBytesInUse() -> tf.Tensor:
    return _statistic("peak", "MaxBytesInUse")


def BytesLimit() -> tf.Tensor:
    """It does not change while a process runs. As on 1.15.5, it is -1 for a CPU."""
    device = _device()
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        gpus = (one for one in session.list_devices() if one.device_type == "GPU")
        limit = next((one.memory_limit_bytes for one in gpus if one.name.endswith(device)), -1)
    return tf.constant(limit, tf.int64, name="BytesLimit")


def _device() -> str:
    placed = tf.DeviceSpec.from_string(tf.constant(0).device)
    kind = placed.device_type or ("GPU" if tf.config.list_physical_devices("GPU") else "CPU")
    return f"{kind}:{placed.device_index or 0}"


def _statistic(key: str, name: str) -> tf.Tensor:
    device = _device()

    def read() -> np.int64:
        return np.int64(tf.config.experimental.get_memory_info(device)[key])

    with tf.device("CPU:0"):
        return tf.ensure_shape(tf.numpy_function(read, [], tf.int64), [], name)
