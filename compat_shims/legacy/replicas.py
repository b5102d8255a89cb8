"""A distribution strategy reads its dataset through an iterator of its own, which gets 1.15.5's order too."""

import functools
from typing import Any

import tensorflow as tf

from compat_shims import data, internals
from compat_shims.legacy.order import allows_fusion, with_fused_shuffles
from compat_shims.scopes.switches import in_graph_scope


def install() -> None:
    plain = internals.MultiDeviceIterator.__init__

    @functools.wraps(plain)
    def initialize(iterator: Any, dataset: Any, *args: Any, **kwargs: Any) -> None:
        if in_graph_scope() and not tf.executing_eagerly():
            dataset = data.without_read_ahead(
                with_fused_shuffles(dataset) if allows_fusion(dataset) else dataset
            )
        plain(iterator, dataset, *args, **kwargs)

    internals.MultiDeviceIterator.__init__ = initialize
