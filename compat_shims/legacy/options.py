"""The dataset options that TensorFlow 2 dropped. None changed the data, so graph scope ignores them."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import tensorflow as tf

from compat_shims.provided.options import DROPPED_OPTIONS, OPTION_GROUPS
from compat_shims.scopes.switches import in_graph_scope


class _Ignored:
    """An option that keeps its value, for graph scope alone."""

    def __init__(self, name: str, make_default: Callable[[], Any]) -> None:
        self._name, self._key, self._make_default = name, f"_ignored_{name}", make_default

    def __get__(self, options: Any, owner: type) -> Any:
        if options is None or not in_graph_scope():
            raise AttributeError(f"{owner.__name__!r} object has no attribute {self._name!r}")
        return vars(options).setdefault(self._key, self._make_default())

    def __set__(self, options: Any, value: Any) -> None:
        vars(options)[self._key] = value


def install() -> None:
    owners = {
        "": tf.data.Options,
        "experimental_distribute": tf.data.experimental.DistributeOptions,
        "experimental_optimization": tf.data.experimental.OptimizationOptions,
    }
    for path in DROPPED_OPTIONS:
        owner, _, name = path.rpartition(".")
        setattr(
            owners[owner], name, _Ignored(name, SimpleNamespace if name in OPTION_GROUPS else lambda: None)
        )
