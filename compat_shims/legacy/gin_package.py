"""Load `gin.tf`, which reads `tf.estimator` as it is imported, and so fails on TensorFlow 2.16 and later.

It gets the TF1 names, so a configuration's `@tf.nn.dropout` is also the function that it was on 1.15.
"""

import builtins
from typing import Any

from compat_shims.namespace.loaders import load_with
from compat_shims.namespace.modules import tf1


def install() -> None:
    load_with("gin.tf", _import)


def _import(name: str, *args: Any, **kwargs: Any) -> Any:
    return tf1 if name == "tensorflow" else builtins.__import__(name, *args, **kwargs)
