"""Run probes in this process, and turn their results into plain values."""

import contextlib
import importlib.util
import io
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from probes import arrays, images, keras_models, keras_parts, signals, text
from probes.probe import KerasProbe, Unsized

PROBES = [
    probe for part in (images, text, arrays, signals, keras_parts, keras_models) for probe in part.PROBES
]


def plain(value):
    """Lists, dicts, and a (dtype, shape, items) for each array."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "dense_shape"):
        return {"sparse": plain([value.indices, value.values, value.dense_shape])}
    if hasattr(value, "row_splits"):
        return {"ragged": plain([value.values, value.row_splits])}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    value = value.numpy() if hasattr(value, "numpy") else value
    array = np.array(value, object) if isinstance(value, (bytes, str)) else np.asarray(value)
    items = array.astype("float32") if array.dtype.name == "bfloat16" else array
    return array.dtype.name, array.shape, items.ravel().tolist()


def load(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _arguments(tf, case):
    def unsized(array):
        shape = [None] * (array.ndim - 1) + [array.shape[-1] if array.ndim > 1 else None]
        return tf.compat.v1.placeholder_with_default(array, shape)

    return {
        name: unsized(value.array) if isinstance(value, Unsized) else value for name, value in case.items()
    }


def in_session(tf, function, case):
    config = tf.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True  # It takes most of the time.
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        return session.run(function(**_arguments(tf, case)))


def eagerly(tf, function, case):
    """Sizes are unknown only in a traced function, as in a dataset's `map`."""
    tf.random.set_seed(None)  # This restarts the ops that have a seed of their own.
    if any(isinstance(value, Unsized) for value in case.values()):
        return tf.function(lambda: function(**_arguments(tf, case)), autograph=False)()
    return function(**case)


def with_keras(module):
    """What it returns in an empty folder, and whether it prints anything."""
    here, printed = Path.cwd(), io.StringIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(printed):
        os.chdir(folder)
        try:
            return [module.probe(), bool(printed.getvalue())]
        finally:
            os.chdir(here)


def results_of(probe, path, run):
    """One for each case. An error is a string."""

    def attempt(case):
        try:
            module = sys.modules.get(path.stem) or load(path)
            return plain(with_keras(module) if isinstance(probe, KerasProbe) else run(module.probe, case))
        except Exception as error:
            return f"{type(error).__name__}: {' '.join(str(error).split())[:150]}"

    return [attempt(case) for case in probe.cases()]
