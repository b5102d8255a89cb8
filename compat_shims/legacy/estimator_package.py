"""Load `tensorflow-estimator` 2.15, the last release, on a TensorFlow that has moved on.

Its modules get an `__import__` of their own, so they see the TensorFlow that they expect and nothing changes
for other code.
"""

import builtins
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

import tensorflow as tf

from compat_shims.legacy import keras_classes
from compat_shims.namespace.loaders import OwnImportLoader, load_with
from compat_shims.namespace.missing import Missing, MissingNameError
from compat_shims.namespace.modules import tf1
from compat_shims.scopes.decorators import Scope

_PACKAGE = "tensorflow_estimator"
_MODULES = f"{_PACKAGE}.python.estimator"
# These build graphs, so they run in graph scope whoever calls them.
_ENTRY_POINTS = {
    f"{_MODULES}.estimator": "Estimator",
    f"{_MODULES}.keras_lib": "model_to_estimator",
    f"{_MODULES}.tpu.tpu_estimator": "TPUEstimator",
    f"{_MODULES}.training": "train_and_evaluate",
}


def install() -> None:
    load_with(_PACKAGE, _import, _Loader)


class _Loader(OwnImportLoader):
    def exec_module(self, module: ModuleType) -> None:
        names = vars(module)
        with Scope(graph_scope=False):
            keras_classes.install()
            super().exec_module(module)
        if entry_point := _ENTRY_POINTS.get(self.name):
            names[entry_point] = Scope(graph_scope=True)(names[entry_point])


def _import(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Mapping[str, Any] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> Any:
    if name == f"{_MODULES}.estimator_export":
        return SimpleNamespace(estimator_export=_NoExport)
    if level or name.partition(".")[0] != "tensorflow":
        return builtins.__import__(name, globals, locals, fromlist or (), level)
    if fromlist:
        return SimpleNamespace(**{member: _private_member(name, member) for member in fromlist})
    import tf_keras

    with_keras_2 = {"keras": tf_keras, "estimator": tf1.estimator}
    compat = _View(tf.compat, v1=tf1, v2=_View(tf.compat.v2, **with_keras_2))
    return _View(tf, compat=compat, dtypes=_View(tf.dtypes, as_dtype=_as_dtype), **with_keras_2)


def _as_dtype(type_value: Any) -> tf.DType:
    """From pandas 3, a column of text has a type of pandas's own."""
    return tf.string if getattr(type_value, "type", None) is str else tf.as_dtype(type_value)


def _private_member(module: str, name: str) -> Any:
    if name == "estimator_training":
        return _WithoutCoordinator
    try:
        return getattr(builtins.__import__(module, fromlist=[name]), name)
    except (AttributeError, ModuleNotFoundError):
        if not module.startswith("tensorflow.python.tpu"):
            raise
        return Missing(f"{module}.{name}", "TPUEstimator runs only with use_tpu=False.")


class _View:
    """A module with some of its members replaced."""

    def __init__(self, module: ModuleType, **replacements: Any) -> None:
        vars(self).update(replacements)
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)


class _NoExport:
    """The real decorator would register each name with TensorFlow, and mark TensorFlow's hooks deprecated."""

    def __init__(self, *names: str, v1: Sequence[str] | None = None) -> None:
        pass

    def __call__(self, target: Callable[..., Any]) -> Callable[..., Any]:
        return target

    def export_constant(self, module: str, name: str) -> None:
        pass


class _WithoutCoordinator:
    """Stands in for the module that ran a distribution strategy over several machines."""

    @staticmethod
    def should_run_distribute_coordinator(config: Any) -> bool:
        return False

    @staticmethod
    def init_run_config(config: Any, tf_config: Mapping[str, Any]) -> None:
        jobs = tf_config.get("cluster", {})
        if config._experimental_distribute or (config._train_distribute and jobs and "master" not in jobs):
            raise MissingNameError(
                "An Estimator can use a distribution strategy on one machine only, since TensorFlow 2 has no "
                "distribute coordinator. Use parameter servers without a strategy, or train a Keras model."
            )
        config._distribute_coordinator_mode = None
        config._init_distributed_setting_from_environment_var(tf_config)
        config._maybe_overwrite_session_config_for_distributed_training()
