"""Where Keras 2 names are in the installed tf-keras. Its files are read, never imported."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from compat_shims.provided.keras_names import SECOND_NAMES
from migrate_tfdata.symbols.curated import names

# These work on a graph's tensors, or only tf-keras's API for graphs has them.
GRAPH_BOUND = (
    names("function gradients learning_phase placeholder set_learning_phase", "keras.backend.")
    | names("CuDNNGRU CuDNNLSTM", "keras.layers.")
    | names("CuDNNGRU CuDNNLSTM", "keras.layers.cudnn_recurrent.")
    | names("keras.estimator")
)
SESSION_NAMES = names("get_session set_session", "keras.backend.") | names(
    "get_session set_session", "keras.backend.tensorflow_backend."
)
# The shim has the others already, and eager tf-keras does not.
_SECOND_NAMES = SECOND_NAMES | {
    "initializers.normal": "initializers.RandomNormal",
    "initializers.uniform": "initializers.RandomUniform",
    "losses.cosine": "losses.cosine_similarity",
    "losses.cosine_proximity": "losses.cosine_similarity",
}
_MOVED = {"Network": "Model", "get_source_inputs": "utils.get_source_inputs"}
_ARRAY_MODULES = ("datasets.", "preprocessing.image.", "preprocessing.sequence.", "preprocessing.text.")
_ARRAY_FUNCTIONS = names("array_to_img get_file img_to_array load_img pad_sequences to_categorical")


@cache
def keras_name(old: str, on_shim: bool = False) -> str | None:
    """The tf-keras name for `keras.a.b`, without `keras.`. Standalone Keras had more levels of modules."""
    place, found = "", []
    *_, last = parts = old.split(".")
    for part in parts[1:]:
        members = _members(place)
        is_last = part == last
        if members is not None and part not in members:
            part = _SECOND_NAMES.get(f"{place}.{part}".lstrip("."), part).rpartition(".")[2]
        if members is None or part in members or part == "*" or (on_shim and old in GRAPH_BOUND and is_last):
            if not on_shim and place == "optimizers" and part in (_members("optimizers/legacy") or ()):
                found.append("legacy")
            found.append(part)
            place = f"{place}/{part}".lstrip("/")
        elif is_last:
            return _elsewhere(part)
    return ".".join(found)


def _elsewhere(name: str) -> str | None:
    homes = (home for home in ("layers", "models", "utils") if name in (_members(home) or ()))
    return next((f"{home}.{name}" for home in homes if name[0].isupper()), _MOVED.get(name))


@cache
def _members(place: str) -> frozenset[str] | None:
    """None for something that is not a module."""
    spec = find_spec("tf_keras")
    module = Path(spec.origin).parent / place / "__init__.py" if spec and spec.origin else None
    if module is None or not module.is_file():
        return None
    listed = re.findall(r"(?m)^from \S+ import (?:\w+ as )?(\w+)", module.read_text(encoding="utf-8"))
    return frozenset([*listed, "__version__"])


def is_in_tf_keras(old: str) -> bool:
    """Whether tf-keras has it under this very path."""
    return f"keras.{keras_name(old, on_shim=True)}" == old


def works_on_arrays(dotted: str) -> bool:
    """Whether a name of any Keras package only prepares NumPy data, and so builds no op."""
    package, _, name = dotted.partition(".")
    if package not in ("keras", "tf_keras") or name.endswith("_from_directory"):
        return False
    return name.startswith(_ARRAY_MODULES) or name.rpartition(".")[2] in _ARRAY_FUNCTIONS
