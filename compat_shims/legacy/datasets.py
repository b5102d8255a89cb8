"""Hooks on TensorFlow's dataset and iterator classes. Outside graph scope they step aside."""

import functools
import os
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compat_shims import data, internals
from compat_shims.bridges.iterators import graph_iterator
from compat_shims.data import pipelines
from compat_shims.legacy.order import allows_fusion, repeated_eagerly, with_fused_shuffles
from compat_shims.legacy.seeds import counted_as
from compat_shims.scopes.switches import in_graph_scope

_v1 = tf.compat.v1.data


def install() -> None:
    _hook(_v1.Dataset, internals.ONE_SHOT_METHOD, functools.partial(_make_iterator, 2))
    _hook(_v1.Dataset, internals.INITIALIZABLE_METHOD, functools.partial(_make_iterator, 6))
    _hook(_v1.Iterator, "make_initializer", _make_initializer)
    _hook(_v1.Dataset, "interleave", _interleave)
    _hook(tf.data.Dataset, "repeat", _repeat)
    _hook(tf.data.Dataset, "__iter__", _iterate)
    for name in ("make_initializable_iterator", "make_one_shot_iterator"):
        _lend(name, lambda dataset, name=name: functools.partial(getattr(_v1, name), dataset))
    for name in ("output_classes", "output_shapes", "output_types"):
        _lend(name, getattr(data, name))


def _hook(owner: type, name: str, replacement: Callable[..., Any]) -> None:
    plain = getattr(owner, name)

    @functools.wraps(plain)
    def choose(*args: Any, **kwargs: Any) -> Any:
        return replacement(plain, *args, **kwargs) if in_graph_scope() else plain(*args, **kwargs)

    setattr(owner, name, choose)


def _lend(name: str, get: Callable[..., Any]) -> None:
    """Give TF2 datasets a TF1 member. `enumerate` returns one, and eager code passes them in."""

    class InGraphScope:
        def __get__(self, dataset: Any, owner: type) -> Any:
            if dataset is None or not in_graph_scope():
                raise AttributeError(f"{owner.__name__!r} object has no attribute {name!r}")
            return get(dataset)

    setattr(tf.data.Dataset, name, InGraphScope())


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


def _make_initializer(plain: Any, iterator: Any, dataset: Any, name: str | None = None) -> Any:
    if not tf.is_symbolic_tensor(tf.data.experimental.to_variant(dataset)):
        raise TypeError(
            "An iterator over eager datasets is made by compat_shims.graph_iterator(element_spec)."
        )
    # 1.15.5 did not optimize these datasets, so it fused nothing.
    with counted_as(1):
        return plain(iterator, data.without_read_ahead(dataset), name)


def _iterate(plain: Any, dataset: Any) -> Any:
    # tf.data rebuilds the pipeline of each new dataset object, which replays shuffles and drops caches.
    return plain(data.without_read_ahead(dataset) if tf.executing_eagerly() else dataset)


def _repeat(plain: Any, dataset: Any, count: Any = None, name: str | None = None) -> Any:
    repeated = plain(dataset, count, name)
    if tf.executing_eagerly():
        fused = repeated_eagerly(dataset, count) if allows_fusion(dataset) else None
        return repeated if fused is None else fused
    # The ops of a mapped function are out of reach by the time the iterator is made.
    return with_fused_shuffles(repeated) if tf.inside_function() else repeated


def _interleave(
    plain: Any, dataset: Any, map_func: Any, cycle_length: Any = None, *args: Any, **kwargs: Any
) -> Any:
    if cycle_length is None or (isinstance(cycle_length, int) and cycle_length == tf.data.AUTOTUNE):
        cycle_length = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return plain(dataset, map_func, cycle_length, *args, **kwargs)
