"""Let eager and graph-mode tf-keras models live in one process.

Each time tf-keras makes a layer or a model, it rewrites the bases of its class for the current mode, which
breaks the instances made in the other mode. So the classes follow the main thread from scope to scope.
"""

import functools
import sys
import threading
from typing import Any

import tensorflow as tf

from compat_shims import internals
from compat_shims.scopes import state


@functools.cache
def install() -> None:
    from compat_shims.legacy import keras_behaviour  # Its tables load only for a program that has Keras.

    # Rewriting bases is slow, so it is done only if there may be eager instances.
    has_eager_instances = "tf_keras" in sys.modules
    version_utils = internals.keras_version_utils()
    swap_class = version_utils.swap_class
    used_in_graphs: dict[tuple[type, type, type], None] = {}

    def recording_swap(cls: type, eager_base: type, graph_base: type, is_eager: bool) -> Any:
        nonlocal has_eager_instances
        if is_eager:
            has_eager_instances = True
        else:
            used_in_graphs[cls, eager_base, graph_base] = None
        return swap_class(cls, eager_base, graph_base, is_eager)

    def follow_scope() -> None:
        if has_eager_instances and threading.current_thread() is threading.main_thread():
            for classes in list(used_in_graphs):
                swap_class(*classes, tf.executing_eagerly())

    version_utils.swap_class = recording_swap
    state.swap_listeners.append(follow_scope)
    keras_behaviour.install()
