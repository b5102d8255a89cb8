"""Hooks on TensorFlow's dataset and iterator classes. Outside graph scope they step aside."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compat_shims import internals
from compat_shims.scopes.switches import in_graph_scope

_v1 = tf.compat.v1.data


def install() -> None:
    _hook(_v1.Dataset, internals.ONE_SHOT_METHOD, "make_one_shot_iterator")
    _hook(_v1.Dataset, internals.INITIALIZABLE_METHOD, "make_initializable_iterator")
    _hook(_v1.Iterator, "make_initializer", "make_initializer")
    _hook(internals.MultiDeviceIterator, "__init__", "initialize_for_replicas")
    _hook(_v1.Dataset, "interleave", "interleave")
    _hook(_v1.Dataset, "map", "map_elements")
    _hook(_v1.Dataset, "map_with_legacy_function", "map_elements")
    _hook(tf.data.Dataset, "map", "map_elements")
    _hook(tf.data.Dataset, "repeat", "repeat")
    _hook(tf.data.Dataset, "__iter__", "iterate")
    for name in ("make_initializable_iterator", "make_one_shot_iterator"):
        _lend(name, lambda dataset, name=name: functools.partial(getattr(_v1, name), dataset))
    for name in ("output_classes", "output_shapes", "output_types"):
        _lend(name, functools.partial(_call, "compat_shims.data", name))


def _call(module: str, function: str, /, *args: Any, **kwargs: Any) -> Any:
    """The module loads on first use, since a program without datasets should not wait for it."""
    return getattr(importlib.import_module(module), function)(*args, **kwargs)


def _hook(owner: type, name: str, method: str) -> None:
    plain = getattr(owner, name)
    replacement = functools.partial(_call, "compat_shims.legacy.dataset_methods", method)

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
