"""What the methods of datasets and iterators do in graph scope. Each takes TensorFlow's own method first."""

import os
from typing import Any

import tensorflow as tf

from compat_shims import data
from compat_shims.bridges.iterators import graph_iterator
from compat_shims.data import pipelines
from compat_shims.legacy.order import allows_fusion, repeated_eagerly, with_fused_shuffles
from compat_shims.legacy.seeds import counted_as


def make_one_shot_iterator(plain: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    return _make_iterator(2, plain, dataset, *args, **kwargs)


def make_initializable_iterator(plain: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    return _make_iterator(6, plain, dataset, *args, **kwargs)


def _make_iterator(ops_in_tf1: int, plain: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    """`ops_in_tf1` is how many ops 1.15.5 added to the graph for this kind of iterator."""
    if tf.executing_eagerly():
        return plain(data.without_read_ahead(dataset), *args, **kwargs)
    with counted_as(ops_in_tf1):
        if not tf.is_symbolic_tensor(tf.data.experimental.to_variant(dataset)):
            return graph_iterator(next(pipelines.stages(dataset)))
        if allows_fusion(dataset):
            dataset = with_fused_shuffles(dataset)
        return plain(data.without_read_ahead(dataset), *args, **kwargs)


def make_initializer(plain: Any, iterator: Any, dataset: Any, name: str | None = None) -> Any:
    if not tf.is_symbolic_tensor(tf.data.experimental.to_variant(dataset)):
        raise TypeError(
            "An iterator over eager datasets is made by compat_shims.graph_iterator(element_spec)."
        )
    # 1.15.5 did not optimize these datasets. It fused nothing, and two branches shared a stage's random op.
    options = tf.data.Options()
    options.experimental_optimization.apply_default_optimizations = False
    with counted_as(1):
        return plain(iterator, dataset.with_options(options), name)


def initialize_for_replicas(plain: Any, iterator: Any, dataset: Any, *args: Any, **kwargs: Any) -> None:
    """A distribution strategy reads its dataset through an iterator of its own."""
    if not tf.executing_eagerly():
        dataset = data.without_read_ahead(with_fused_shuffles(dataset) if allows_fusion(dataset) else dataset)
    plain(iterator, dataset, *args, **kwargs)


def iterate(plain: Any, dataset: Any) -> Any:
    # tf.data rebuilds the pipeline of each new dataset object, which replays shuffles and drops caches.
    return plain(data.without_read_ahead(dataset) if tf.executing_eagerly() else dataset)


def repeat(plain: Any, dataset: Any, count: Any = None, name: str | None = None) -> Any:
    repeated = plain(dataset, count, name)
    if tf.executing_eagerly():
        fused = repeated_eagerly(dataset, count) if allows_fusion(dataset) else None
        return repeated if fused is None else fused
    # The ops of a mapped function are out of reach by the time the iterator is made.
    return with_fused_shuffles(repeated) if tf.inside_function() else repeated


def map_elements(
    plain: Any, dataset: Any, map_func: Any, num_parallel_calls: Any = None, *args: Any, **kwargs: Any
) -> Any:
    """1.15.5 took the number of calls as an int32 tensor, and TensorFlow 2 wants int64."""
    if tf.is_tensor(num_parallel_calls):
        with counted_as(0):
            num_parallel_calls = tf.cast(num_parallel_calls, tf.int64)
    return plain(dataset, map_func, num_parallel_calls, *args, **kwargs)


def interleave(
    plain: Any, dataset: Any, map_func: Any, cycle_length: Any = None, *args: Any, **kwargs: Any
) -> Any:
    if cycle_length is None or (isinstance(cycle_length, int) and cycle_length == tf.data.AUTOTUNE):
        cycle_length = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return plain(dataset, map_func, cycle_length, *args, **kwargs)
