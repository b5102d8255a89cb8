"""The strategies of `tf.contrib.training` for `replica_device_setter`."""

import hashlib
from collections.abc import Callable

import tensorflow as tf


class RandomStrategy:
    """Chooses a parameter server by a hash of the op's name, so that all workers agree."""

    def __init__(self, num_ps_tasks: int, seed: int = 0) -> None:
        self._servers, self._seed = num_ps_tasks, seed

    def __call__(self, op: tf.Operation) -> int:
        digest = hashlib.md5(f"{op.name}_{self._seed}".encode(), usedforsecurity=False).digest()
        return int.from_bytes(digest, "big") % self._servers


class GreedyLoadBalancingStrategy:
    """Chooses the parameter server with the least load so far."""

    def __init__(self, num_tasks: int, load_fn: Callable[[tf.Operation], float]) -> None:
        self._loads, self._load_of = [0.0] * num_tasks, load_fn

    def __call__(self, op: tf.Operation) -> int:
        lightest = self._loads.index(min(self._loads))
        self._loads[lightest] += self._load_of(op)
        return lightest


def byte_size_load_fn(op: tf.Operation) -> int:
    [value] = op.outputs
    shape = value.shape if value.shape.is_fully_defined() else tf.TensorShape(op.get_attr("shape"))
    shape.assert_is_fully_defined()
    return int(shape.num_elements() * value.dtype.size)
