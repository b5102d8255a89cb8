"""How the tables say where a name comes from."""

# A source is "module" or "module:attribute.path". Modules that start with a dot are in `compat_shims`.
V1 = "tensorflow:compat.v1"
KERAS = "tf_keras.api._v1.keras"
RNN_CELLS = f"{KERAS}.__internal__.legacy.rnn_cell"
SLIM = "tf_slim"
ESTIMATOR_MODULES = "tensorflow_estimator.python.estimator"


def rows(prefix: str, source_prefix: str, names: str) -> dict[str, str]:
    return {prefix + name: source_prefix + name for name in names.split()}
