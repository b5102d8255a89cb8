"""Run TensorFlow 1 code and eager TensorFlow 2 code in one process.

    v1            the TF1 API; importing it puts the importing module in graph scope
    scopes/       which threads and functions are in graph scope
    bridges/      data that crosses between eager code and graphs
    steps/        a graph model that an eager loop calls step by step
    checkpoints/  loads a TF1 checkpoint into a Keras model or a `tf.Module`
    namespace/    how TF1 names and imports resolve
    legacy/       what 1.15.5 had or did that `tf.compat.v1` does not
    contrib/      the families of `tf.contrib` that no package has
    provided/     the tables of served names, which the codemod reads too
    libraries/    the names that NumPy and SciPy lost
    data/         plain TF2 helpers, which need none of the above

Everything loads on first use, so importing this package does not import TensorFlow.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from compat_shims.bridges.input_functions import as_dataset
    from compat_shims.bridges.iterators import graph_iterator
    from compat_shims.checkpoints.loading import load_tf1_checkpoint
    from compat_shims.namespace.modules import tf1
    from compat_shims.scopes.decorators import eager, graph
    from compat_shims.steps.feeders import Feeder
    from compat_shims.steps.groups import Inputs, inputs
    from compat_shims.steps.model import Model
    from compat_shims.steps.passes import batches

__all__ = [
    "Feeder",
    "Inputs",
    "Model",
    "as_dataset",
    "batches",
    "eager",
    "graph",
    "graph_iterator",
    "inputs",
    "load_tf1_checkpoint",
    "tf1",
]

_HOMES = {
    "Feeder": "steps.feeders",
    "Inputs": "steps.groups",
    "Model": "steps.model",
    "as_dataset": "bridges.input_functions",
    "batches": "steps.passes",
    "eager": "scopes.decorators",
    "graph": "scopes.decorators",
    "graph_iterator": "bridges.iterators",
    "inputs": "steps.groups",
    "load_tf1_checkpoint": "checkpoints.loading",
    "tf1": "namespace.modules",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    importlib.import_module(f"{__name__}.install")
    globals()[name] = value = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value
