"""Record elements that are taken inside a function, a branch or a loop, where nothing can fetch them."""

from __future__ import annotations

import threading
from typing import Any, Callable, Sequence

import numpy as np
import tensorflow as tf

from . import places
from .encoding import has_values, leaves
from .log import Event, log

# The numbers of the session runs that are under way.
runs: list[int] = []
# Set by each tap, and cleared by `eager_values`.
fired = threading.Event()


def tapped(element: Any, origin: Callable[..., Event], keys: Sequence[Any] = (), **details: Any) -> Any:
    """`origin` is called with the values of the tensors in `keys`, each time an element is taken."""
    named = [(path, tensor) for path, tensor in leaves(element) if has_values(tensor)]
    paths, key_count = [path for path, _ in named], len(keys)
    details.update(at=places.here(), site=places.call_site(), traced=True)
    # What a traced loop makes of each element never leaves it.
    is_hidden = details.setdefault("hidden", is_in_loop())

    def record(*values: Any) -> Any:
        found = origin(*values[:key_count])
        if found["kind"] != "keras":
            fired.set()
            log.take(
                found,
                zip(paths, values[key_count:]),
                run=runs[-1] if runs and not is_hidden else None,
                **details,
            )
        return np.int32(0)

    with tf.device("/cpu:0"):
        done = tf.numpy_function(record, [*keys, *(tensor for _, tensor in named)], tf.int32)
    with tf.control_dependencies([done]):
        return tf.nest.map_structure(_after_tap, element, expand_composites=True)


def is_in_loop() -> bool:
    graph = tf.compat.v1.get_default_graph()
    context = graph._get_control_flow_context()
    if context is not None and context.GetWhileContext() is not None:
        return True
    while graph is not None and "While" not in type(graph).__name__:
        graph = getattr(graph, "outer_graph", None)
    return graph is not None


def _after_tap(tensor: Any) -> Any:
    return tf.identity(tensor) if has_values(tensor) else tensor
