"""The names that `compat_shims.v1` adds to `tf.compat.v1` or replaces in it, and what to do about the rest.

The shim is built from these tables. This package imports no TensorFlow, so that tools can read them too.
Names are dotted paths below `tf`, such as `contrib.data.unbatch`.
"""

from compat_shims.provided import estimators, inputs, models, sequences
from compat_shims.provided.replaced import REPLACED
from compat_shims.provided.sources import SLIM
from compat_shims.provided.tf1_names import existed

__all__ = ["ADDED", "REPLACED", "advice", "existed", "needs_slim", "provides"]

# Names that TensorFlow 2 lacks altogether.
ADDED = inputs.ADDED | sequences.ADDED | models.ADDED | estimators.ADDED
_ADVICE = inputs.ADVICE | sequences.ADVICE | models.ADVICE | estimators.ADVICE


def provides(name: str) -> bool:
    """Tell whether the shim has this `contrib` or `estimator` name, or a package that leads to one.

    What lies below a provided name, such as `contrib.slim.conv2d`, counts as provided.
    """
    return _longest_prefix(name, ADDED) is not None or any(row.startswith(f"{name}.") for row in ADDED)


def needs_slim(name: str) -> bool:
    """Tell whether the shim takes this name from the optional package tf-slim."""
    row = _longest_prefix(name, ADDED)
    return row is not None and ADDED[row].startswith(SLIM)


def advice(name: str) -> str | None:
    """Say what to use for a TensorFlow 1.15 name that is gone, or return None if it is not known to be."""
    row = _longest_prefix(name, _ADVICE)
    return None if row is None or provides(name) else _ADVICE[row]


def _longest_prefix(name: str, table: dict[str, str]) -> str | None:
    while name and name not in table:
        name = name.rpartition(".")[0]
    return name or None
