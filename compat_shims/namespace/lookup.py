"""Find the value of a dotted TF1 name, in the tables of `provided` and in the modules that they name."""

import functools
import importlib
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import tensorflow as tf

from compat_shims import internals, provided
from compat_shims.legacy import keras_classes
from compat_shims.provided import tf1_names
from compat_shims.provided.extras import requirement
from compat_shims.scopes.decorators import Scope

ABSENT = object()
_NEED_KERAS_2 = ("tensorflow_estimator", "tf_keras", "tf_slim")


def find(path: str) -> Any:
    """Return what the shim has under this name, or under another that 1.15 had for the same object."""
    return next((value for value in _candidates(path) if value is not ABSENT), ABSENT)


@functools.cache
def source_of(module: str) -> Any:
    """Return the object that holds the members of a module of the shim, or None if it has only rows."""
    value = find(module) if module else tf.compat.v1
    return None if value is ABSENT else value


def _candidates(path: str) -> Iterator[Any]:
    if path in provided.ROWS:
        yield _load(provided.ROWS[path])
    place = tf1_names.place(path)
    if place is None or place.attributes:
        yield _from_parent(path)
        return
    rows = [provided.ROWS[row] for row in provided.rows_for_twin(place.twin)]
    if not place.is_module:
        yield from map(_load, rows)
    # The public name comes first, since the shim may have mended it, and a private module may be stale.
    if not tf1_names.is_covered(place.twin):
        yield find(place.twin)
    # A package that stands for one of its own modules, as `contrib.eager` does, cannot be found through it.
    names = [
        name for name in dict.fromkeys([path, place.path, place.twin]) if not name.startswith(f"{path}.")
    ]
    yield from map(_from_parent, names)
    yield from map(_load, rows)


def _from_parent(path: str) -> Any:
    """Return an attribute of the parent's source, or a submodule that the source does not import itself."""
    parent, _, name = path.rpartition(".")
    source = source_of(parent)
    if source is None:
        return ABSENT
    value = getattr(source, name, ABSENT)
    if value is not ABSENT or not isinstance(source, ModuleType) or not hasattr(source, "__path__"):
        return value
    # TensorFlow imports all of its public API, and has put the folders of Keras 3 on its path.
    if source.__name__.startswith("tensorflow._api"):
        return ABSENT
    submodule = f"{source.__name__}.{name}"
    try:
        return _import(submodule)
    except ModuleNotFoundError as error:
        if error.name != submodule:
            raise
        return ABSENT


def _load(source: str) -> Any:
    module_name, _, attributes = source.partition(":")
    try:
        module = _import(module_name)
    except ModuleNotFoundError as error:
        if error.name is None or "." in error.name:
            raise
        package = error.name.replace("_", "-")
        raise ImportError(
            f"compat_shims needs the package {package} here: pip install {requirement(error.name)}"
        ) from error
    return functools.reduce(getattr, filter(None, attributes.split(".")), module)


@functools.cache
def _prepare_keras_2() -> None:
    keras_classes.install()
    # tf-keras says so at each line that builds a TF1 layer. The program's own filters come first.
    deprecated = r"`(tf\.(keras|layers|nn)|Model|layer)\.[\w.]+` (is deprecated and )?will be removed"
    warnings.filterwarnings("ignore", deprecated, UserWarning, append=True)


def _import(name: str) -> ModuleType:
    # Libraries run ops and choose classes as they load, and eager code shares them.
    with Scope(graph_scope=False):
        if name.startswith(_NEED_KERAS_2):
            _prepare_keras_2()
        if name.startswith("tf_slim"):
            internals.prepare_for_slim()
        return importlib.import_module(name, "compat_shims")
